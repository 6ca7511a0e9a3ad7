//! The files of a program, held apart from wherever they came from.
//!
//! A package's programs are built from a copy: it may be a zip, it may add files of its own to
//! each solution, and nothing may be written into it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::language::Language;
use super::platform;
use super::sources::Sources;
use crate::store::blob::Blob;
use crate::support::path::{folder_of, has_extension};

#[derive(Clone)]
pub struct Bundle {
    /// The folder that messages say the files are in.
    pub origin: PathBuf,
    /// By their relative paths, in order.
    pub files: Vec<(String, Blob)>,
    pub method: Method,
}

/// How the files become a program.
#[derive(Clone)]
pub enum Method {
    /// `entry` is the file or the class that it starts in, where that is not left to be found.
    Language { language: Box<Language>, entry: Option<String> },
    /// A script called `build`, if there is one, and then a program called `run`.
    Scripts,
    /// It is in the language of this name, which the table lacks.
    Unknown(String),
    /// The package names it, and lacks its source.
    Missing,
}

impl Bundle {
    pub(super) fn write_into(&self, folder: &Path) -> io::Result<()> {
        for (name, contents) in &self.files {
            let path = folder.join(name);
            fs::create_dir_all(folder_of(&path))?;
            let mut file = File::create(&path)?;
            contents.write_to(&mut file)?;
            // A zip may have lost the modes of the scripts.
            if matches!(self.method, Method::Scripts) {
                platform::make_executable(&file)?;
            }
        }
        Ok(())
    }

    /// The sources, once they are in `folder`.
    pub(super) fn sources(
        &self,
        folder: &Path,
        language: &Language,
        entry: Option<&String>,
    ) -> Sources {
        let paths = self.files.iter().map(|(name, _)| folder.join(name));
        let mut files: Vec<PathBuf> =
            paths.clone().filter(|path| language.has_extension_of(path)).collect();
        // The language may have been declared for files that are not named for it.
        if files.is_empty() {
            files = paths.collect();
        }
        let mut sources = Sources { language: language.clone(), files, entry: entry.cloned() };
        if sources.main().is_err() && !language.uses("{class}") {
            sources.entry = sources.files.first().map(|first| first.to_string_lossy().into_owned());
        }
        sources
    }

    /// What the program may want to open as it runs.
    pub(super) fn data_files(&self, language: &Language) -> Vec<(String, Blob)> {
        let is_code = |name: &str| {
            language.has_extension_of(Path::new(name))
                || has_extension(name, &["h", "hh", "hpp", "ctd"])
        };
        self.files.iter().filter(|(name, _)| !is_code(name)).cloned().collect()
    }
}
