//! Bytes that are kept: for a while, or in the user's files.

pub mod atomic;
pub mod destination;
pub mod spool;
