//! File names and paths.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub const TABLE_EXTENSIONS: &[&str] = &["csv", "tsv"];
pub const ZIP_EXTENSIONS: &[&str] = &["zip", "kpp"];

/// A path for a message or a report. `Path::display` would differ from one system to the next.
pub trait Shown {
    /// With `/` between folders.
    fn shown(&self) -> Cow<'_, str>;
}

impl Shown for Path {
    #[inline(always)]
    fn shown(&self) -> Cow<'_, str> {
        // The strict conversion is several times faster, which shows on millions of rows.
        let text = match self.to_str() {
            Some(text) => Cow::Borrowed(text),
            None => self.to_string_lossy(),
        };
        if cfg!(windows) { with_slashes(&text).into() } else { text }
    }
}

/// A Windows path as anyone would type it. One whose links were resolved starts with `\\?\`.
fn with_slashes(path: &str) -> String {
    let path = path.replace('\\', "/");
    match path.strip_prefix("//?/") {
        Some(rest) => rest.strip_prefix("UNC/").map_or(rest.into(), |share| format!("//{share}")),
        None => path,
    }
}

/// Fails if this system cannot give a file the relative path `name`, which may come from a zip.
pub fn check_name(name: &Path) -> io::Result<()> {
    if cfg!(windows) && !name.shown().split('/').all(suits_windows) {
        return Err(io::Error::other("Windows allows no file of this name"));
    }
    Ok(())
}

/// Windows takes `a:b` for a drive or a hidden stream, `a.` for `a`, and `con.in` for a device.
fn suits_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON"
            | b"PRN"
            | b"AUX"
            | b"NUL"
            | [b'C', b'O', b'M', b'1'..=b'9']
            | [b'L', b'P', b'T', b'1'..=b'9']
    );
    let is_forbidden = |c: char| c < ' ' || "<>:\"|?*".contains(c);
    !is_device && !name.contains(is_forbidden) && !name.ends_with(['.', ' '])
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_has_names_that_no_file_can_take() {
        for name in ["con.in", "AUX", "com1.tar.gz", "a:b", "a.", "a ", "why?.in", "a\n"] {
            assert!(!suits_windows(name), "{name}");
        }
        assert!(["contest.in", "com10", "a.con", "甲 1.in", ".a"].into_iter().all(suits_windows));
    }

    #[test]
    fn windows_paths_are_shown_plainly() {
        let paths = [r"t\甲 1.in", r"\\?\C:\t\1.in", r"\\?\UNC\host\t", r"\\host\t"];
        assert_eq!(paths.map(with_slashes), ["t/甲 1.in", "C:/t/1.in", "//host/t", "//host/t"]);
    }
}
