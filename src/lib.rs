//! Solves, checks, regenerates and benchmarks programming-contest test data in parallel.
//!
//! Most users want the `dpbatch` program; see the README. The library offers three things:
//!
//! - **Solve one case** in a reusable workspace: [`Problem::solve`], as shown for [`Easy2048`].
//! - **Run a batch** of files, folders, zips and CSV tables: [`Batch`].
//! - **Add a problem**: implement [`Problem`], and pass it in [`Problems`] to a [`Batch`], or to
//!   [`run_cli`] for a program with every command.

// Each module imports only from those above it.
mod support;

mod text;

mod problem;

mod store;

mod exec;

mod package;

mod judge;

mod record;

mod engine;

mod regression;

mod jobs;

mod report;

mod cli;

mod library;

#[cfg(fuzzing)]
#[path = "../tests/fuzz/checks.rs"]
pub mod fuzzing;

pub use cli::run_cli;
pub use library::{Batch, Record, Summary, Verdict};
pub use problem::easy2048::{Easy2048, Road};
pub use problem::registry::Problems;
pub use problem::snake::{Board, Snake};
pub use problem::{Cells, Limit, Play, Problem, Shape};
pub use record::Timing;
pub use support::{isa::Isa, rng::Rng};
pub use text::fault::Fault;
pub use text::numbers::Numbers;
pub use text::value::Value;
