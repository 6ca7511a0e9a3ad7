//! Loose tests: inputs and answers in folders and zips, paired by their names alone.

mod discover;
mod folder;
pub mod naming;
mod pairing;
mod walk;

pub use discover::{Found, Search, Shard};
