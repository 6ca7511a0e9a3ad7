//! Writes that leave a file wholly old or wholly new, whenever the process or the power stops.
//!
//! New contents are staged in a hidden file beside the target, flushed to the disk, and renamed
//! over it. Staging many files and flushing once is what makes thousands of durable writes cheap.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempPath;
use xxhash_rust::xxh3::xxh3_64;

use crate::support::interrupt::{self, Cleanup};

const MARK: &str = ".dpbatch-";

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

/// What shows that a file has been saved again.
#[derive(Clone, Copy, PartialEq)]
pub struct Version(u64, Option<SystemTime>);

impl Version {
    pub fn of(path: &Path) -> Option<Version> {
        fs::metadata(path).ok().as_ref().map(Version::from)
    }
}

impl From<&fs::Metadata> for Version {
    fn from(metadata: &fs::Metadata) -> Version {
        Version(metadata.len(), metadata.modified().ok())
    }
}

pub fn changed() -> io::Error {
    io::Error::other("it has changed since it was read")
}

/// How the names of files staged for `target` begin.
fn staging_prefix(target: &Path) -> String {
    let name = target.file_name().unwrap_or_default();
    format!("{MARK}{:016x}-", xxh3_64(name.as_encoded_bytes()))
}

/// Contents that wait to take the place of a file. Dropping them leaves no trace.
pub struct Staged {
    temporary: TempPath,
    target: PathBuf,
    /// That of the file to be replaced, when the staging began.
    replaces: Option<Version>,
    cleanup: Cleanup,
}

impl Staged {
    /// Starts the contents for `target`, a [`resolve`]d path, with the mode and owner that it has.
    pub fn create(target: &Path) -> io::Result<(Staged, File)> {
        let old = fs::metadata(target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let ((file, temporary), cleanup) = Cleanup::guard(|| {
            let mut builder = tempfile::Builder::new();
            let prefix = staging_prefix(target);
            let made = builder
                .prefix(&prefix)
                .make_in(folder_of(target), |path| File::create_new(path))?;
            let path = made.path().to_owned();
            io::Result::Ok((made.into_parts(), move || drop(fs::remove_file(path))))
        })?;
        if let Some(old) = &old {
            // Only root may give a file away, and the contents matter more than the owner.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
                    .or_else(|_| fchown(&file, None, Some(old.gid())));
            }
            file.set_permissions(old.permissions())?;
        }
        Ok((
            Staged {
                temporary,
                target: target.to_owned(),
                replaces: old.as_ref().map(Version::from),
                cleanup,
            },
            file,
        ))
    }

    /// Stages what `fill` writes.
    pub fn write(
        target: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Staged> {
        let (staged, file) = Staged::create(target)?;
        let mut file = BufWriter::new(file);
        fill(&mut file)?;
        file.flush()?;
        Ok(staged)
    }

    /// The paths of the new and the old contents, if there are old ones.
    pub fn replacement(&self) -> Option<[&Path; 2]> {
        self.replaces.map(|_| [&*self.temporary, &self.target])
    }

    /// Puts the contents in place, durably, and removes what killed runs staged for this file.
    pub fn commit(self) -> io::Result<()> {
        let target = self.target.clone();
        commit_all(vec![self])?;
        Litter::default().sweep(&target);
        Ok(())
    }

    fn rename(self) -> io::Result<()> {
        interrupt::exit_if_interrupted();
        // A file that has appeared or been saved again since staging is somebody's work.
        let renamed = match self.replaces {
            Some(old) if Version::of(&self.target).is_some_and(|now| now != old) => {
                return Err(cannot_write(&self.target, changed()));
            }
            Some(_) => self.temporary.persist(&self.target),
            None => self.temporary.persist_noclobber(&self.target),
        };
        renamed.map_err(|failed| cannot_write(&self.target, failed.error))?;
        self.cleanup.cancel();
        Ok(())
    }
}

/// `error`, saying which file it kept from being written.
pub fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    const LEAD: &str = "cannot write ";
    match error.to_string() {
        said if said.starts_with(LEAD) => error,
        cause => io::Error::new(error.kind(), format!("{LEAD}{}: {cause}", path.display())),
    }
}

/// Puts all of `files` in place, durably.
pub fn commit_all(files: Vec<Staged>) -> io::Result<()> {
    let folders: BTreeSet<&Path> = files.iter().map(|file| folder_of(&file.target)).collect();
    let folders: Vec<PathBuf> = folders.into_iter().map(Path::to_owned).collect();
    // One flush of a whole file system costs about as much as a few of single files.
    #[cfg(target_os = "linux")]
    if files.len() > 8 {
        flush_file_systems(&folders)?;
        files.into_iter().try_for_each(Staged::rename)?;
        return flush_file_systems(&folders);
    }
    let flush =
        |path: &Path| File::options().read(true).write(cfg!(windows)).open(path)?.sync_all();
    files.iter().try_for_each(|file| {
        flush(&file.temporary).map_err(|error| cannot_write(&file.target, error))
    })?;
    files.into_iter().try_for_each(Staged::rename)?;
    // Windows cannot open a folder, and journals a rename by itself.
    let mut folders = folders.iter().filter(|_| cfg!(unix));
    folders.try_for_each(|folder| flush(folder).map_err(|error| cannot_write(folder, error)))
}

#[cfg(target_os = "linux")]
fn flush_file_systems(folders: &[PathBuf]) -> io::Result<()> {
    let mut devices = BTreeSet::new();
    let mut flush = |folder: &Path| {
        if devices.insert(rustix::fs::stat(folder)?.st_dev) {
            rustix::fs::syncfs(File::open(folder)?)?;
        }
        Ok(())
    };
    folders.iter().try_for_each(|folder| flush(folder).map_err(|error| cannot_write(folder, error)))
}

/// Staged files that killed runs left behind, listed once for each folder.
#[derive(Default)]
pub struct Litter(HashMap<OsString, HashMap<String, Vec<PathBuf>>>);

impl Litter {
    /// Removes those for `target`. Those for other files may belong to a run that is still going.
    pub fn sweep(&mut self, target: &Path) {
        let folder = folder_of(target);
        let found = self.0.entry(folder.into()).or_insert_with(|| list_staged(folder));
        if !found.is_empty() {
            for path in found.remove(&staging_prefix(target)).unwrap_or_default() {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn list_staged(folder: &Path) -> HashMap<String, Vec<PathBuf>> {
    let mut found = HashMap::<_, Vec<_>>::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if let Some(name) = entry.file_name().to_str().filter(|name| name.starts_with(MARK)) {
            let prefix = name.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
            found.entry(prefix.to_owned()).or_default().push(entry.path());
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_appears_after_staging_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("1.out");
        let staged = Staged::write(&target, |out| out.write_all(b"ours")).unwrap();
        fs::write(&target, "theirs").unwrap();
        assert!(staged.commit().is_err());
        assert_eq!(fs::read_to_string(&target).unwrap(), "theirs");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_is_edited_after_staging_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("1.out");
        fs::write(&target, "old").unwrap();
        let staged = Staged::write(&target, |out| out.write_all(b"ours")).unwrap();
        fs::write(&target, "theirs").unwrap();
        assert!(staged.commit().is_err());
        assert_eq!(fs::read_to_string(&target).unwrap(), "theirs");
    }

    #[test]
    fn a_sweep_leaves_what_is_staged_for_other_files() {
        let folder = tempfile::tempdir().unwrap();
        let stage = |name| Staged::write(&folder.path().join(name), |_| Ok(())).unwrap();
        let (mine, theirs) = (stage("1.out"), stage("2.out"));
        Litter::default().sweep(&mine.target);
        assert!(!mine.temporary.exists() && theirs.temporary.exists());
    }
}
