//! Building outside programs, and running them under limits.
//!
//! A run is data, an [`Execution`]. Compilers, generators, solutions and checkers all go through
//! one [`Executor`], so that limits and private folders exist once.

mod build;
mod bundle;
mod command;
mod compiler;
mod execution;
mod interaction;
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

pub use build::{BuildError, Builder, Built, Recipe};
pub use bundle::{Bundle, Method};
pub use command::split as split_command;
pub use execution::{Execution, Executor, Finished, Sharing, Word};
pub use interaction::{Interacted, Interaction, Side};
pub use language::{Language, Languages};
pub use limits::{End, Limits, Overflow, Usage};
pub use program::{Program, Toolchain};
