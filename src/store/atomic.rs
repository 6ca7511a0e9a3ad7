//! Writes that leave a file wholly old or wholly new, whenever the process or the power stops.
//!
//! New contents are staged in a hidden file beside the target, flushed to the disk, and renamed
//! over it. Staging many files and flushing once is what makes thousands of durable writes cheap.
//! Each write says what it expects to find, and lands only if that is still what is there.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::TempPath;

use super::blob::same_bytes;
use super::flush;
use super::leftovers::{Sweeper, staging_prefix};
use super::openness::Openness;
use crate::support::interrupt::Cleanup;
use crate::support::path::{Shown, folder_of};

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Absent,
    /// Enough to show that the file has been saved again, or that another has taken its place.
    Present {
        length: u64,
        modified: Option<SystemTime>,
        inode: u64,
    },
}

impl Version {
    pub fn of(path: &Path) -> Version {
        let Ok(metadata) = fs::metadata(path) else { return Version::Absent };
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Version::Present { length: metadata.len(), modified: metadata.modified().ok(), inode }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", .path.shown())]
struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

/// `cause`, saying which file it kept from being written.
pub fn cannot_write(path: &Path, cause: io::Error) -> io::Error {
    if cause.get_ref().is_some_and(|inner| inner.is::<WriteError>()) {
        return cause;
    }
    io::Error::new(cause.kind(), WriteError { path: path.into(), cause })
}

pub fn changed() -> io::Error {
    io::Error::other("it was saved by something else during the run, and is left as it is")
}

/// Windows does not replace a file that is open, as a table often is in a spreadsheet.
fn with_hint(error: io::Error) -> io::Error {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    if cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION)) {
        return io::Error::new(error.kind(), format!("{error}; is it open in another program?"));
    }
    error
}

/// The folder in which to stage for `target`. Missing folders are made only when a write lands.
fn staging_folder(target: &Path) -> &Path {
    target.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(Path::new("."))
}

/// Contents that wait to take the place of a file. Dropping them leaves no trace.
pub struct Staged {
    temporary: TempPath,
    target: PathBuf,
    expected: Version,
    openness: Openness,
    cleanup: Cleanup,
}

impl Staged {
    /// Starts the contents for `target`, a resolved path, with the mode and owner that it has.
    pub fn create(target: &Path, expected: Version) -> io::Result<(Staged, File)> {
        Staged::create_within(target, expected, Openness::ANY)
    }

    /// The same, and neither the file nor any folder made for it allows more than `openness`.
    pub fn create_within(
        target: &Path,
        expected: Version,
        openness: Openness,
    ) -> io::Result<(Staged, File)> {
        let old = fs::metadata(target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let ((file, temporary), cleanup) = Cleanup::guard(|| {
            let made = tempfile::Builder::new()
                .prefix(staging_prefix())
                .make_in(staging_folder(target), |path| openness.create_file(path))?;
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
            openness.impose(&file)?;
        }
        Ok((Staged { temporary, target: target.to_owned(), expected, openness, cleanup }, file))
    }

    /// Stages what `fill` writes.
    pub fn write(
        target: &Path,
        expected: Version,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Staged> {
        let (staged, file) = Staged::create(target, expected)?;
        let mut file = BufWriter::new(file);
        fill(&mut file)?;
        file.flush()?;
        Ok(staged)
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    pub fn expect(&mut self, version: Version) {
        self.expected = version;
    }

    /// Whether the target has these contents already.
    pub fn is_in_place(&self) -> bool {
        let open = |path: &Path| File::open(path).map(BufReader::new);
        let same = || same_bytes(open(&self.temporary)?, open(&self.target)?);
        self.target.is_file() && same().unwrap_or(false)
    }

    /// Whether something else has been saved at the target, so that this write will not land.
    pub fn is_overtaken(&self) -> bool {
        let now = Version::of(&self.target);
        now != self.expected && now != Version::Absent && !self.is_in_place()
    }

    /// Puts the contents in place, durably, and removes what killed runs left beside it.
    pub fn commit(self) -> io::Result<()> {
        let folder = folder_of(&self.temporary).to_owned();
        commit_all(vec![self])?.remove(0)?;
        Sweeper::default().sweep(&folder);
        Ok(())
    }

    fn land(self) -> io::Result<()> {
        // Keeps another run from landing between the look and the rename. Not every system locks.
        let old =
            (cfg!(unix) && self.expected != Version::Absent).then(|| File::open(&self.target));
        let _lock = old.and_then(Result::ok).inspect(|old| _ = old.lock());
        if self.is_overtaken() {
            return Err(changed());
        }
        if folder_of(&self.temporary) != folder_of(&self.target) {
            self.openness.create_folders(folder_of(&self.target))?;
        }
        let landed = match self.expected {
            Version::Absent => self.temporary.persist_noclobber(&self.target),
            Version::Present { .. } => self.temporary.persist(&self.target),
        };
        match landed {
            Ok(()) => self.cleanup.cancel(),
            Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => {
                return Err(with_hint(failed.error));
            }
            // Another run may have just written the same.
            Err(failed) => {
                if !(Staged { temporary: failed.path, ..self }).is_in_place() {
                    return Err(changed());
                }
            }
        }
        Ok(())
    }
}

/// Puts `files` in place, durably, and tells how each fared. One that fails does not stop the rest.
pub fn commit_all(files: Vec<Staged>) -> io::Result<Vec<io::Result<()>>> {
    let targets: Vec<PathBuf> = files.iter().map(|file| file.target.clone()).collect();
    let Some(first) = targets.first() else { return Ok(Vec::new()) };
    let unflushed = |error| cannot_write(first, error);
    let temporaries: Vec<&Path> = files.iter().map(|file| &*file.temporary).collect();
    flush::contents(&temporaries).map_err(unflushed)?;
    let (mut results, mut landed) = (Vec::new(), Vec::new());
    for (file, target) in files.into_iter().zip(&targets) {
        let result = file.land().map_err(|error| cannot_write(target, error));
        if result.is_ok() {
            landed.push(target.as_path());
        }
        results.push(result);
    }
    flush::names(&landed).map_err(unflushed)?;
    Ok(results)
}

/// A folder that does not exist yet, and appears with all its files or not at all.
pub struct StagedFolder {
    temporary: PathBuf,
    target: PathBuf,
    files: Vec<PathBuf>,
    openness: Openness,
    cleanup: Cleanup,
}

impl StagedFolder {
    pub fn create(target: &Path, openness: Openness) -> io::Result<StagedFolder> {
        Sweeper::default().sweep(staging_folder(target));
        let (temporary, cleanup) = Cleanup::guard(|| {
            let mut builder = tempfile::Builder::new();
            let path = builder.prefix(staging_prefix()).tempdir_in(staging_folder(target))?.keep();
            io::Result::Ok((path.clone(), move || drop(fs::remove_dir_all(path))))
        })?;
        openness.impose_on_folder(&temporary)?;
        Ok(StagedFolder { temporary, target: target.into(), files: Vec::new(), openness, cleanup })
    }

    pub fn add(&mut self, name: &Path) -> io::Result<File> {
        let path = self.temporary.join(name);
        if self.files.last().is_none_or(|last| last.parent() != path.parent()) {
            self.openness.create_folders(folder_of(&path))?;
        }
        let file = self.openness.create_file(&path)?;
        self.files.push(path);
        Ok(file)
    }

    pub fn commit(self) -> io::Result<()> {
        let files: Vec<&Path> = self.files.iter().map(PathBuf::as_path).collect();
        flush::contents(&files)?;
        flush::names(&files)?;
        self.openness.create_folders(folder_of(&self.target))?;
        // The system itself refuses if anything but an empty folder has appeared.
        fs::rename(&self.temporary, &self.target)
            .map_err(|error| if self.target.exists() { changed() } else { error })?;
        self.cleanup.cancel();
        flush::names(&[&self.target])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stages `ours` over `before`, saves `meanwhile`, and gives whether it landed and what is left.
    fn race(before: Option<&str>, meanwhile: &str) -> (bool, String) {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("1.out");
        before.inspect(|text| fs::write(&target, text).unwrap());
        let expected = Version::of(&target);
        fs::write(&target, meanwhile).unwrap();
        let staged = Staged::write(&target, expected, |out| out.write_all(b"ours")).unwrap();
        let landed = staged.commit().is_ok();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        (landed, fs::read_to_string(&target).unwrap())
    }

    #[test]
    fn a_file_that_appears_or_is_edited_after_it_was_looked_at_is_kept() {
        assert_eq!(race(None, "theirs"), (false, "theirs".into()));
        assert_eq!(race(Some("old"), "theirs"), (false, "theirs".into()));
    }

    #[test]
    fn another_run_writing_the_same_is_no_conflict() {
        assert_eq!(race(None, "ours"), (true, "ours".into()));
        assert_eq!(race(Some("old"), "ours"), (true, "ours".into()));
    }

    #[cfg(windows)]
    #[test]
    fn a_file_that_another_program_holds_is_kept_and_the_cause_is_named() {
        use std::os::windows::fs::OpenOptionsExt;
        const SHARE_FOR_READING: u32 = 1;
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("rows.csv");
        fs::write(&target, "old").unwrap();
        let _held = File::options().read(true).share_mode(SHARE_FOR_READING).open(&target).unwrap();
        let staged = Staged::write(&target, Version::of(&target), |out| out.write_all(b"new"));
        let error = staged.unwrap().commit().unwrap_err().to_string();
        assert!(error.contains("open in another program"), "{error}");
        assert_eq!(fs::read_to_string(&target).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn no_folder_is_made_for_a_write_that_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("a/b/1.out");
        let stage = || Staged::write(&target, Version::Absent, |out| out.write_all(b"1")).unwrap();
        drop(stage());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
        stage().commit().unwrap();
        assert_eq!(fs::read_to_string(&target).unwrap(), "1");
    }
}
