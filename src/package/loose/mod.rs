//! Loose tests: inputs and answers in folders and zips, paired by their names alone.

mod discover;
mod folder;
pub mod naming;
mod overlooked;
mod pairing;
mod samples;
mod walk;
mod zip_tree;

pub use discover::{Found, Search, SearchError, Shard};
pub use samples::SampleTests;
pub(super) use zip_tree::ZipTree;

#[cfg(test)]
mod tests;
