//! All that differs between systems about running a program.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod cage;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "no_cage.rs"]
mod cage;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "linux")]
mod spawn;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::Path;

pub use cage::{check_confinement, is_crowded};
use serde::{Deserialize, Serialize};
pub use system::{
    SEES_USAGE, Tree, apart, become_launcher, is_executable, is_nearly_full, link, parent_is_gone,
    reserve_stack, signal_name, stderr_is_closed, widen_pipe,
};

use crate::store::blob::Blob;
use crate::support::path::{check_name, folder_of};

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Takes what a program prints, as it comes.
pub type Printed<'a> = &'a mut dyn FnMut(Stream, &[u8]) -> io::Result<()>;

/// How a program is started. Its standard error goes to a pipe.
pub struct Launch<'a> {
    pub words: &'a [OsString],
    pub variables: &'a [(String, String)],
    pub folder: &'a Path,
    /// With one, standard output goes to a pipe too. Without, both are the launcher's own.
    pub stdin: Option<File>,
    #[cfg_attr(windows, expect(dead_code, reason = "the stack is set in the program's file"))]
    pub memory_limit: u64,
    pub cage: Option<&'a Cage>,
}

/// The confinement of one run.
#[derive(Serialize, Deserialize)]
pub struct Cage {
    pub readable: Vec<OsString>,
    pub writable: OsString,
    pub environment: Vec<(OsString, OsString)>,
    /// In all the files below `writable`.
    pub most_bytes: u64,
}

#[cfg(not(target_os = "linux"))]
impl Launch<'_> {
    fn command(self) -> std::process::Command {
        use std::process::{Command, Stdio};
        assert!(self.cage.is_none(), "nothing is confined here");
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).current_dir(self.folder).stderr(Stdio::piped());
        command.envs(self.variables.iter().cloned());
        if let Some(stdin) = self.stdin {
            command.stdin(stdin).stdout(Stdio::piped());
        }
        command
    }
}

/// Neither a zip nor the cache keeps the modes of files, so any may be a program.
pub fn write_runnable(folder: &Path, name: &str, contents: &Blob) -> io::Result<()> {
    check_name(name.as_ref()).map_err(|cause| io::Error::other(format!("{name}: {cause}")))?;
    let path = folder.join(name);
    if name.contains('/') {
        fs::create_dir_all(folder_of(&path))?;
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
    contents.write_to(&mut options.write(true).create(true).truncate(true).open(path)?)
}
