//! The program as its users run it, each test in a folder of its own.

#[cfg(unix)]
mod background;
mod check;
#[cfg(unix)]
mod checkers;
mod discovery;
#[cfg(unix)]
mod exec;
mod explain;
#[cfg(unix)]
mod export;
#[cfg(unix)]
mod folders;
mod generate;
#[cfg(unix)]
mod interrupts;
#[cfg(unix)]
mod languages;
#[cfg(unix)]
mod links;
mod manual;
#[cfg(unix)]
mod merging;
#[cfg(unix)]
mod overwriting;
#[cfg(unix)]
mod pty;
#[cfg(unix)]
mod raw_bytes;
mod regen;
mod regression;
mod reports;
mod sandbox;
mod snapshots;
#[cfg(unix)]
mod solutions;
mod solve;
#[cfg(unix)]
mod stress;
mod tables;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod tolerance;
#[cfg(target_os = "linux")]
mod usage;
mod validate;
mod wrong_programs;
