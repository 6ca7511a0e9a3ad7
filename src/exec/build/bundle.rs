//! The files of a program, held apart from wherever they came from.
//!
//! A package's programs are built from a copy: it may be a zip, it may add files of its own to
//! each solution, and nothing may be written into it.

use std::path::{Path, PathBuf};

use super::sources::Sources;
use crate::exec::Language;
use crate::store::blob::Blob;
use crate::support::path::{check_name, has_extension};

/// The folder of the copy. Messages get the bundle's origin wherever they have this name.
pub const SOURCES: &str = "dpbatch-sources";

#[derive(Clone)]
pub struct Bundle {
    /// The folder that messages say the files are in.
    pub origin: PathBuf,
    /// By their relative paths, in order.
    pub files: Vec<(String, Blob)>,
    pub method: BuildMethod,
}

/// How the files become a program.
#[derive(Clone)]
pub enum BuildMethod {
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
    /// Most of testlib goes unused, which a compiler that sees the whole program can drop at once.
    /// With that and `-O1` it compiles in a third of the time, and reads and checks as fast.
    pub fn build_testlib_quickly(&mut self) {
        let BuildMethod::Language { language, .. } = &mut self.method else { return };
        let names = || self.files.iter().map(|(name, _)| name);
        let sources = names().filter(|name| language.has_extension_of(name.as_ref())).count();
        if let Some(at) = language.compile.0.iter().position(|flag| flag == "-O2")
            && sources == 1
            && names().any(|name| name == "testlib.h")
        {
            language.compile.0.splice(at..=at, ["-O1", "-fwhole-program"].map(String::from));
            language.precompiled.clear();
        }
    }

    /// Why it cannot be built here, though it may be on another system.
    pub(super) fn unfit_for_this_system(&self) -> Option<String> {
        if cfg!(windows) && matches!(self.method, BuildMethod::Scripts) {
            return Some("it has a `build` or a `run` script, which Windows cannot start".into());
        }
        self.files.iter().find_map(|(name, _)| {
            check_name(name.as_ref()).err().map(|cause| format!("{name}: {cause}"))
        })
    }

    /// The files by their paths in the copy.
    pub(super) fn copy(&self) -> Vec<(String, Blob)> {
        self.files.iter().map(|(name, own)| (format!("{SOURCES}/{name}"), own.clone())).collect()
    }

    /// The sources, by their paths in the copy.
    pub(super) fn sources(&self, language: &Language, entry: Option<&String>) -> Sources {
        let paths = self.copy().into_iter().map(|(path, _)| PathBuf::from(path));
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
