//! Building outside programs, and running them under limits.
//!
//! A run is data, an [`Execution`]. Compilers, generators, solutions and checkers all go through
//! one [`Executor`], so that limits, private folders, confinement and the cache exist once.

mod build;
mod caching;
mod confinement;
mod execution;
mod installation;
mod interaction;
mod language;
pub mod launcher;
mod limits;
mod platform;
mod program;
#[cfg(test)]
pub mod stand_in;

pub use build::command::{split as split_command, with_slashes as command_with_slashes};
pub use build::{
    BuildError, BuildMethod, Builder, Built, Bundle, Effort, PATH_OPTIONS, Recipe, Workshop,
};
pub use caching::{CacheSettings, Caching, Reuse, Reused};
pub use confinement::{Confinement, Hidden};
pub use execution::{Execution, Executor, Finished, Sharing, Word};
pub use interaction::{Interacted, Interaction, Side};
pub use language::{Language, Languages};
pub use limits::{End, Limits, Overflow, Usage};
pub use platform::check_confinement;
pub use program::{Program, Toolchain};

#[cfg(fuzzing)]
pub mod fuzzing {
    pub use super::build::{java::outline, prologue::standard_headers};
    pub use super::caching::external::{prerequisites, unlisted_names};
}
