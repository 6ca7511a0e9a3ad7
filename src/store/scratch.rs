//! dpbatch's own space in the temporary folder.

use std::fmt::Display;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{env, io};

use crate::support::interrupt::Cleanup;
use crate::support::lock;
use crate::support::path::Shown;

const PREFIX: &str = "dpbatch-";

/// A failure of the scratch space. It ends the run, and is never a verdict or an answer.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the temporary folder {}: {cause}", .folder.shown())]
pub struct ScratchError {
    folder: PathBuf,
    cause: String,
}

impl ScratchError {
    pub fn caused(error: &io::Error) -> bool {
        error.get_ref().is_some_and(|cause| cause.is::<ScratchError>())
    }
}

pub fn failure(cause: impl Display) -> io::Error {
    io::Error::other(ScratchError { folder: env::temp_dir(), cause: cause.to_string() })
}

/// Whether `path` seems to be in a [`ScratchFolder`].
pub fn holds(path: &Path) -> bool {
    path.strip_prefix(env::temp_dir()).is_ok_and(|own| own.to_string_lossy().starts_with(PREFIX))
}

/// A folder that only this user can open, and that goes when this does.
pub struct ScratchFolder {
    path: PathBuf,
    _removal: Cleanup,
}

impl ScratchFolder {
    pub fn new() -> io::Result<ScratchFolder> {
        let made = Cleanup::guard(|| {
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let folder = builder.prefix(PREFIX).tempdir()?;
            io::Result::Ok((path::absolute(folder.path())?, move || drop(folder)))
        });
        let (path, _removal) = made.map_err(failure)?;
        Ok(ScratchFolder { path, _removal })
    }

    /// An absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// A scratch folder that is made when it is first needed, and lasts until its last user goes.
#[derive(Default)]
pub struct SharedFolder(Mutex<Option<Arc<ScratchFolder>>>);

impl SharedFolder {
    pub fn get(&self) -> io::Result<Arc<ScratchFolder>> {
        match &mut *lock(&self.0) {
            Some(folder) => Ok(folder.clone()),
            none => Ok(none.insert(Arc::new(ScratchFolder::new()?)).clone()),
        }
    }
}
