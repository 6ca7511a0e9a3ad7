//! Building outside programs, and running them under limits.
//!
//! A run is data, an [`Execution`]. Compilers, generators, solutions and checkers all go through
//! one [`Executor`], so that limits and private folders exist once.

mod build;
mod command;
mod execution;
mod java;
mod language;
pub mod launcher;
mod limits;
mod placeholders;
mod platform;
mod program;
mod sources;
#[cfg(test)]
pub mod stand_in;

pub use build::{BuildError, Builder};
pub use execution::{Execution, Executor, Finished, Sharing, Word};
pub use language::Languages;
pub use limits::{End, Limits, Usage};
pub use program::Program;
