//! The program as its users run it, each test in a folder of its own.

#[cfg(unix)]
mod background;
#[cfg(unix)]
mod bad_packages;
mod check;
#[cfg(unix)]
mod checkers;
mod discovery;
#[cfg(unix)]
mod exec;
#[cfg(unix)]
mod expectations;
mod explain;
#[cfg(unix)]
mod export;
#[cfg(unix)]
mod folders;
mod generate;
#[cfg(unix)]
mod groups;
#[cfg(unix)]
mod interactive;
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
mod packages;
#[cfg(unix)]
mod problem;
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
#[cfg(unix)]
mod validators;
#[cfg(unix)]
mod verify;
mod wrong_programs;
