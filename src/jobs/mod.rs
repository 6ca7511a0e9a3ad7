//! What each command does with the engine's results.

pub mod batch;
pub mod bench;
pub mod check;
pub mod checker;
pub mod explain;
pub mod generate;
pub mod regen;
pub mod stress;
pub mod validate;

use std::io;

use crate::record::Record;

/// Where a job sends its records, in order.
pub type Sink<'a> = &'a mut (dyn FnMut(&Record) -> io::Result<()> + Send);
