//! The private folder of a run: filling it, reading from it, and emptying it for the next.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::exec::{Execution, platform};
use crate::store::blob::Blob;
use crate::support::path::folder_of;

/// How many of the names that a program made are told of.
const MOST_MADE: usize = 8;
const MOST_COLLECTED: usize = 1000;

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
            let path = self.path.join(name);
            if name.contains('/') {
                fs::create_dir_all(folder_of(&path))?;
            }
            contents.write_to(&mut File::create(path)?)?;
        }
        for (name, target) in &execution.links {
            if !execution.collect.contains(name) && !self.path.join(name).exists() {
                platform::link(target, &self.path.join(name))?;
            }
        }
        Ok(())
    }

    /// `name` itself, or the names within it if it ends in a slash.
    pub fn files_named(&self, name: &str) -> Vec<String> {
        let Some(folder) = name.strip_suffix('/').map(|folder| self.path.join(folder)) else {
            return vec![name.into()];
        };
        let entries =
            fs::read_dir(&folder).into_iter().filter(|_| !folder.is_symlink()).flatten().flatten();
        entries
            .take(MOST_COLLECTED)
            .map(|entry| format!("{name}{}", entry.file_name().display()))
            .collect()
    }

    /// The contents of `name`, unless it is anything but a regular file. A link is not followed.
    pub fn collect(&self, name: &str) -> io::Result<Option<Blob>> {
        let path = self.path.join(name);
        if !path.symlink_metadata().is_ok_and(|found| found.is_file()) {
            return Ok(None);
        }
        let Ok(file) = File::open(&path) else { return Ok(None) };
        let contents = Blob::read_from(file)?;
        // A file that cannot grow has met a full disk, a quota or a limit on size, and may be cut short.
        if let Ok(mut file) = File::options().append(true).open(&path) {
            let grown = file.write_all(&[0; 8192]);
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
