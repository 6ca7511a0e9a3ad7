//! File names and paths.

use std::path::{Path, PathBuf};
use std::{fs, io};

pub const TABLE_EXTENSIONS: &[&str] = &["csv", "tsv"];
pub const ZIP_EXTENSIONS: &[&str] = &["zip", "kpp"];

/// Whether the name of `path` ends in one of `extensions`, in any letter case.
pub fn has_extension(path: impl AsRef<Path>, extensions: &[&str]) -> bool {
    path.as_ref()
        .extension()
        .is_some_and(|own| extensions.iter().any(|other| own.eq_ignore_ascii_case(other)))
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The absolute path that a write to `path` reaches, through any links. It need not exist yet.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (fs::canonicalize(path), path.file_name()) {
        (Err(error), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
            match fs::read_link(path) {
                Ok(target) => resolve(&folder_of(path).join(target)),
                Err(_) => Ok(resolve(folder_of(path))?.join(name)),
            }
        }
        (resolved, _) => resolved,
    }
}

/// What is in `folder`, as far as that can be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
