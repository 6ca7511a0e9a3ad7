//! From bytes to text to numbers, and from values back to text that people read.

pub mod clean;
pub mod compare;
pub mod numbers;
mod scan;
pub mod show;
pub mod table;
