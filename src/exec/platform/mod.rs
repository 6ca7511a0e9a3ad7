//! All that differs between systems about running a program.

#[cfg(target_os = "linux")]
mod linux;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io;

pub use system::{
    SEES_USAGE, Tree, apart, become_launcher, is_executable, is_nearly_full, link, make_executable,
    parent_is_gone, reserve_stack, signal_name, stderr_is_closed, widen_pipe,
};

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Takes what a program prints, as it comes.
pub type Printed<'a> = &'a mut dyn FnMut(Stream, &[u8]) -> io::Result<()>;
