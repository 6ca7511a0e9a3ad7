//! The private folder of a run: filling it, reading from it, and emptying it for the next.

use std::fs::{self, DirEntry, File, Permissions};
use std::io::{self, Seek, SeekFrom, Write};
use std::iter;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::exec::confinement::MOST_FILES;
use crate::exec::{End, Execution, platform};
use crate::store::blob::Blob;
use crate::support::path::folder_of;

/// How many of the names that a program made are told of.
const MOST_MADE: usize = 8;
/// An output up to this long is copied to memory.
pub const COPIED_BYTES: u64 = 1 << 20;

pub struct PrivateFolder {
    pub path: PathBuf,
    permissions: Permissions,
    /// Counts the folders that have been used up.
    serial: u64,
}

impl PrivateFolder {
    pub fn create(scratch: &Path, serial: u64) -> io::Result<PrivateFolder> {
        let path = scratch.join(format!("run-{serial}"));
        fs::create_dir(&path)?;
        Ok(PrivateFolder { permissions: path.metadata()?.permissions(), path, serial })
    }

    pub fn fill(&self, execution: &Execution) -> io::Result<()> {
        for name in &execution.folders {
            fs::create_dir_all(self.path.join(name))?;
        }
        for (name, contents) in &execution.files {
            platform::write_runnable(&self.path, name, contents)?;
        }
        for (name, target) in &execution.links {
            if !execution.collect.contains(name) && !self.path.join(name).exists() {
                platform::link(target, &self.path.join(name))?;
            }
        }
        Ok(())
    }

    /// `name` itself, or the names below it if it ends in a slash.
    pub fn files_named(&self, name: &str) -> Vec<String> {
        let Some(folder) = name.strip_suffix('/') else { return vec![name.into()] };
        let paths = walk(&self.path.join(folder)).take(MOST_FILES).flatten().map(|own| own.path());
        let within = |path: PathBuf| {
            Some(path.strip_prefix(&self.path).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/"))
        };
        let mut names: Vec<String> = paths.filter_map(within).collect();
        names.sort();
        names
    }

    /// The contents of `name`, unless it is anything but a regular file. A link is not followed.
    pub fn collect(&self, name: &str) -> io::Result<Option<Blob>> {
        let path = self.path.join(name);
        let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != self.path);
        if folders.any(Path::is_symlink) || !path.symlink_metadata().is_ok_and(|own| own.is_file())
        {
            return Ok(None);
        }
        let Ok(file) = File::open(&path) else { return Ok(None) };
        // A long one stays in its file, which outlasts the folder for as long as it is open.
        let contents = match file.metadata()?.len() {
            length if length > COPIED_BYTES => Blob::of_file(file, length),
            _ => Blob::read_from(file)?,
        };
        // A file that cannot grow has met a full disk, a quota or a limit on size, and may be cut short.
        if let Ok(mut file) = File::options().write(true).open(&path) {
            // Windows would not shorten a file that was opened to append.
            let grown = file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(&[0; 8192]));
            file.set_len(contents.len()).and(grown)?;
        }
        Ok(Some(contents))
    }

    /// Leaves an empty folder, and tells what the program made in the old one.
    pub fn reset(&mut self, execution: &Execution) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let mut names =
            entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).peekable();
        let is_intact = self.path.metadata().is_ok_and(|now| now.permissions() == self.permissions);
        if is_intact && names.peek().is_none() {
            return Ok(Vec::new());
        }
        let was_given = |name: &String| {
            execution.files.iter().any(|(own, _)| own == name)
                || execution.links.iter().any(|(own, _)| own == name)
                || execution.folders.contains(name)
        };
        let mut made: Vec<String> = names.filter(|name| !was_given(name)).take(MOST_MADE).collect();
        made.sort();
        // The next folder has a new name, so whatever will not go cannot reach another run.
        let _ = fs::remove_dir_all(&self.path);
        *self = PrivateFolder::create(folder_of(&self.path), self.serial + 1)?;
        Ok(made)
    }
}

/// The limit that a confined program has passed in its folder. Hiding what it keeps counts too.
pub fn overfull(folder: &Path, most_bytes: u64) -> Option<End> {
    let mut bytes = 0;
    for (files_before, entry) in walk(folder).enumerate() {
        match entry.and_then(|own| own.metadata()).map_err(|error| error.kind()) {
            Ok(metadata) => bytes += metadata.len(),
            // It may be removing things meanwhile.
            Err(io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
            Err(_) => return Some(End::OverOutput),
        }
        if bytes > most_bytes {
            return Some(End::OverOutput);
        }
        if files_before >= MOST_FILES {
            return Some(End::OverFiles);
        }
    }
    None
}

/// All that is below `folder`, without following any link in it.
fn walk(folder: &Path) -> impl Iterator<Item = io::Result<DirEntry>> + use<> {
    let (mut waiting, mut entries) = (vec![folder.to_owned()], None::<fs::ReadDir>);
    iter::from_fn(move || {
        loop {
            if let Some(entry) = entries.as_mut().and_then(Iterator::next) {
                let folder =
                    entry.iter().filter(|own| own.file_type().is_ok_and(|own| own.is_dir()));
                waiting.extend(folder.map(DirEntry::path));
                return Some(entry);
            }
            match fs::read_dir(waiting.pop()?) {
                Ok(next) => entries = Some(next),
                Err(error) => return Some(Err(error)),
            }
        }
    })
}
