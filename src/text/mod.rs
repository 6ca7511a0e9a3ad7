//! From bytes to text to numbers, and from values back to text that people read.

pub mod cell;
pub mod clean;
pub mod compare;
pub mod fault;
pub mod hash;
pub mod numbers;
pub mod pieces;
mod scan;
pub mod show;
pub mod table;
pub mod value;
