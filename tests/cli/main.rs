//! The program as its users run it, each test in a folder of its own.

#[cfg(unix)]
mod background;
mod check;
mod discovery;
#[cfg(unix)]
mod exec;
mod explain;
mod generate;
mod manual;
mod regen;
mod regression;
mod reports;
mod sandbox;
mod snapshots;
mod solve;
mod tables;
mod validate;
mod wrong_programs;
