//! Bytes that are kept: for the length of a run, in the cache, or in the user's files.

pub mod atomic;
pub mod blob;
pub mod cache;
pub mod destination;
pub mod digest;
mod flush;
pub mod leftovers;
pub mod openness;
pub mod scratch;
pub mod stamp;
mod zip;
