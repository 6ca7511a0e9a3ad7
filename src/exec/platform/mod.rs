//! All that differs between systems about a tree of processes.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{SEES_USAGE, Tree, apart, become_launcher, parent_is_gone, signal_name};
