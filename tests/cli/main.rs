//! The program as its users run it, each test in a folder of its own.

#[cfg(unix)]
mod background;
#[cfg(unix)]
mod bad_packages;
#[cfg(unix)]
mod bench_packages;
#[cfg(unix)]
mod cache;
mod check;
#[cfg(unix)]
mod checkers;
#[cfg(unix)]
mod cms;
#[cfg(unix)]
mod configurations;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod confinement;
#[cfg(unix)]
mod conversion;
#[cfg(target_os = "linux")]
mod counting;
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
#[cfg(target_os = "linux")]
mod grade;
mod grade_reports;
#[cfg(unix)]
mod groups;
#[cfg(unix)]
mod hydro;
#[cfg(unix)]
mod interactive;
#[cfg(unix)]
mod interrupts;
#[cfg(unix)]
mod judges;
#[cfg(unix)]
mod languages;
#[cfg(unix)]
mod library_checker;
#[cfg(unix)]
mod links;
#[cfg(unix)]
mod luogu;
mod manual;
#[cfg(unix)]
mod merging;
#[cfg(unix)]
mod overwriting;
#[cfg(unix)]
mod package_limits;
#[cfg(unix)]
mod packages;
mod pages;
#[cfg(unix)]
mod polygon;
mod portable;
#[cfg(unix)]
mod problem;
#[cfg(unix)]
mod pty;
#[cfg(unix)]
mod raw_bytes;
#[cfg(unix)]
mod rebuilding;
mod regen;
mod regression;
mod reports;
#[cfg(unix)]
mod revisions;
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
#[cfg(unix)]
mod uoj;
#[cfg(target_os = "linux")]
mod usage;
mod validate;
#[cfg(unix)]
mod validators;
#[cfg(unix)]
mod verify;
mod wrong_programs;
