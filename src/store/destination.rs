//! A set of new files, in a folder or a zip, that is written whole or not at all.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::{Path, PathBuf};

use super::atomic::{self, Staged, StagedFolder, Version, cannot_write};
use super::blob::{Blob, same_bytes};
use super::leftovers::Sweeper;
use super::openness::Openness;
use super::zip::ZipWriter;
use crate::support::path::{Shown, ZIP_EXTENSIONS, check_name, folder_of, has_extension, resolve};

/// Whether contents are staged for writing, or only compared with what is there.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Write,
    DryRun,
}

/// Takes the files. Nothing is in place before [`Prepared::commit`].
pub struct Destination {
    real: PathBuf,
    mode: Mode,
    openness: Openness,
    names: HashSet<PathBuf>,
    /// The same in lower case, where a folder does not tell cases apart.
    folded_names: HashSet<String>,
    zip: Option<(ZipWriter, Version)>,
    sweeper: Sweeper,
    prepared: Prepared,
}

/// All the files of a [`Destination`], ready to be put in place.
#[derive(Default)]
pub struct Prepared {
    path: PathBuf,
    /// The files that exist with other contents, and that committing would replace.
    pub in_the_way: Vec<PathBuf>,
    files: Vec<Staged>,
    new_folder: Option<StagedFolder>,
}

impl Destination {
    pub fn new(path: &Path, mode: Mode, openness: Openness) -> io::Result<Destination> {
        Destination::start(path, mode, openness).map_err(|error| cannot_write(path, error))
    }

    fn start(path: &Path, mode: Mode, openness: Openness) -> io::Result<Destination> {
        let real = resolve(path)?;
        let found = Version::of(&real);
        let mut prepared = Prepared { path: path.into(), ..Prepared::default() };
        let mut zip = None;
        if has_extension(path, ZIP_EXTENSIONS) {
            let file = if mode == Mode::DryRun {
                tempfile::tempfile()?
            } else {
                let (staged, file) = Staged::create_within(&real, found, openness)?;
                prepared.files.push(staged);
                file
            };
            zip = Some((ZipWriter::new(file), found));
        } else if real.is_file() {
            return Err(io::Error::other("it is a file, not a folder"));
        } else if found == Version::Absent && mode == Mode::Write {
            prepared.new_folder = Some(StagedFolder::create(&real, openness)?);
        }
        let mut sweeper = Sweeper::default();
        if mode == Mode::Write {
            sweeper.sweep(if zip.is_some() { folder_of(&real) } else { &real });
        }
        let (names, folded_names) = (HashSet::new(), HashSet::new());
        Ok(Destination { real, mode, openness, names, folded_names, zip, sweeper, prepared })
    }

    /// Adds a file at `name`, a relative path without `..`.
    pub fn add(&mut self, name: &Path, contents: &Blob) -> io::Result<()> {
        self.add_as(name, contents, false)
    }

    /// The same, and a script or a compiled program is marked as executable.
    pub fn add_keeping_programs_runnable(
        &mut self,
        name: &Path,
        contents: &Blob,
    ) -> io::Result<()> {
        let start = contents.head(4)?;
        self.add_as(name, contents, start.starts_with(b"#!") || start == b"\x7fELF")
    }

    fn add_as(&mut self, name: &Path, contents: &Blob, is_executable: bool) -> io::Result<()> {
        let fill = |mut file: File| {
            contents.write_to(&mut file)?;
            if is_executable { mark_executable(&file) } else { Ok(()) }
        };
        let added = if !self.names.insert(name.into()) {
            Err(io::Error::other("two tests would get this name; --layout numbers them"))
        } else if let Some((zip, _)) = &mut self.zip {
            zip.add(name, contents.reader(), is_executable)
        } else if let Err(error) = self.check_for_folder(name) {
            let cause = format!("{error}; a zip can hold it");
            Err(io::Error::other(cause))
        } else if let Some(folder) = &mut self.prepared.new_folder {
            folder.add(name).and_then(fill)
        } else {
            self.add_among_others(name, contents, fill)
        };
        added.map_err(|error| cannot_write(&self.prepared.path.join(name), error))
    }

    fn check_for_folder(&mut self, name: &Path) -> io::Result<()> {
        let ignores_case = cfg!(any(windows, target_os = "macos"));
        if ignores_case && !self.folded_names.insert(name.shown().to_lowercase()) {
            return Err(io::Error::other("another file has this name, but for its letter case"));
        }
        check_name(name)
    }

    pub fn has(&self, name: &Path) -> bool {
        self.names.contains(name)
    }

    fn add_among_others(
        &mut self,
        name: &Path,
        contents: &Blob,
        fill: impl FnOnce(File) -> io::Result<()>,
    ) -> io::Result<()> {
        let target = resolve(&self.real.join(name))?;
        if !target.starts_with(&self.real) {
            return Err(io::Error::other("a link leads out of the folder"));
        }
        if has_extension(name, &["out"])
            && target.with_extension("ans").exists()
            && !self.has(&name.with_extension("ans"))
        {
            return Err(io::Error::other("the .ans file beside it would be a second answer"));
        }
        let found = Version::of(&target);
        if found != Version::Absent {
            // Leaving alone what is right already lets a run be repeated.
            if holds(&target, contents.reader())? {
                return Ok(());
            }
            self.prepared.in_the_way.push(self.prepared.path.join(name));
        }
        if self.mode == Mode::Write {
            self.sweeper.sweep(folder_of(&target));
            let (staged, file) = Staged::create_within(&target, found, self.openness)?;
            fill(file)?;
            self.prepared.files.push(staged);
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<Prepared> {
        let mut prepared = self.prepared;
        if let Some((zip, found)) = self.zip {
            let is_in_place = zip.finish().and_then(|mut file| {
                file.rewind()?;
                Ok(found != Version::Absent && holds(&self.real, BufReader::new(file))?)
            });
            if is_in_place.map_err(|error| cannot_write(&prepared.path, error))? {
                prepared.files.clear();
            } else if found != Version::Absent {
                prepared.in_the_way.push(prepared.path.clone());
            }
        }
        Ok(prepared)
    }
}

/// Whoever may read it may then run it.
#[cfg(unix)]
fn mark_executable(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = file.metadata()?.permissions().mode();
    file.set_permissions(PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(not(unix))]
fn mark_executable(_file: &File) -> io::Result<()> {
    Ok(())
}

fn holds(path: &Path, contents: impl io::BufRead) -> io::Result<bool> {
    Ok(path.is_file() && same_bytes(contents, BufReader::new(File::open(path)?))?)
}

impl Prepared {
    /// One file, staged over what `found` says was there.
    pub fn single(path: &Path, staged: Staged, found: Version) -> Prepared {
        let mut prepared = Prepared { path: path.into(), ..Prepared::default() };
        if !staged.is_in_place() {
            if found != Version::Absent {
                prepared.in_the_way.push(path.into());
            }
            prepared.files.push(staged);
        }
        prepared
    }

    /// Fails, by name, if committing would replace anything.
    pub fn refuse_replacing(&self) -> io::Result<()> {
        let Some(first) = self.in_the_way.first() else { return Ok(()) };
        let others = match self.in_the_way.len() - 1 {
            0 => String::new(),
            more => format!(", as do {more} more"),
        };
        let cause = format!("it exists with other contents{others}; --overwrite replaces it");
        Err(cannot_write(first, io::Error::other(cause)))
    }

    /// Puts everything in place, and replaces whatever is [in the way](Prepared::in_the_way).
    pub fn commit(self) -> io::Result<()> {
        if let Some(folder) = self.new_folder {
            return folder.commit().map_err(|error| cannot_write(&self.path, error));
        }
        if let Some(overtaken) = self.files.iter().find(|file| file.is_overtaken()) {
            return Err(cannot_write(overtaken.target(), atomic::changed()));
        }
        atomic::commit_all(self.files)?.into_iter().collect()
    }
}
