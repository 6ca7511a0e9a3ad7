//! The record of a run: what every command produces, and every report is made from.

mod about;
mod entry;
pub mod saved;
mod summary;

pub use about::{About, Change, Comparison, Share, Speed, TrendPoint};
pub use entry::{Hash, Record, Value, Verdict};
pub use summary::{Summary, Timing};

/// A whole run in memory. Batches pass their records on one by one instead.
pub struct Run {
    pub about: About,
    pub records: Vec<Record<'static>>,
}
