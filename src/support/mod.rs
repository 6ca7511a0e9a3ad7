//! Plumbing that knows nothing of problems or runs.

pub mod atomic;
pub mod interrupt;
pub mod isa;
pub mod machine;
pub mod pool;
pub mod rng;
pub mod spool;
pub mod stats;
