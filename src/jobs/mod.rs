//! What each command does with the engine's results.

pub mod bench;
pub mod check;
pub mod explain;
pub mod generate;
pub mod grade;
pub mod rebuild;
pub mod regen;
pub mod scores;
pub mod solve;
pub mod stress;
pub mod validate;
pub mod verify;
