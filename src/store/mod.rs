//! Bytes that are kept: for the length of a run, or in the user's files.

pub mod atomic;
pub mod blob;
pub mod destination;
mod flush;
pub mod leftovers;
pub mod scratch;
mod zip;
