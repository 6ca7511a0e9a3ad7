//! Plumbing that knows nothing of problems or runs.

pub mod interrupt;
pub mod isa;
pub mod machine;
pub mod path;
pub mod pool;
pub mod rng;
pub mod stats;
