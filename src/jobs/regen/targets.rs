//! Where each answer really is, what is there before the run, and whether it is safe to write there.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::package::naming::Convention;
use crate::package::{Access, Found, Source};
use crate::store::atomic::Version;
use crate::support::path::{folder_of, resolve};

/// Resolves paths, at the cost of one look at the disk for each folder.
#[derive(Default)]
pub struct Resolver(HashMap<OsString, Option<PathBuf>>);

impl Resolver {
    /// `None` for what is not on the disk.
    pub fn real_path(&mut self, source: &Source) -> Option<PathBuf> {
        match source.access {
            Access::Link | Access::Made(_) => resolve(&source.path).ok(),
            Access::File | Access::Missing => {
                let folder = folder_of(&source.path);
                let real = self.0.entry(folder.into()).or_insert_with(|| resolve(folder).ok());
                Some(real.as_ref()?.join(source.path.file_name()?))
            }
            _ => None,
        }
    }
}

/// A file as it was before any test was solved.
pub struct Before {
    pub real: PathBuf,
    pub version: Version,
}

#[derive(Default)]
pub struct Targets {
    /// Every input and answer on the disk, by its path as found.
    files: HashMap<OsString, Before>,
    /// Real paths that no answer may be written to: inputs, and answers of several inputs.
    inputs: HashSet<OsString>,
    shared: HashSet<OsString>,
}

impl Targets {
    pub fn new(found: &Found, conventions: &[Convention]) -> Targets {
        let (mut targets, mut resolver) = (Targets::default(), Resolver::default());
        let mut inputs_by_answer = HashMap::<OsString, Option<PathBuf>>::new();
        for input in found.inputs.iter().chain(&found.others) {
            let own = resolver.real_path(&input.source);
            if let Some(own) = &own {
                targets.inputs.insert(own.into());
                targets.note(&input.source, own.clone());
            }
            for answer in input.sources().skip(1) {
                let Some(real) = resolver.real_path(answer) else { continue };
                if *inputs_by_answer.entry(real.clone().into()).or_insert_with(|| own.clone())
                    != own
                {
                    targets.shared.insert(real.clone().into());
                }
                // A link may also lead to an input that is no part of this run.
                if matches!(answer.access, Access::Link) && is_named_as_input(&real, conventions) {
                    targets.inputs.insert(real.clone().into());
                }
                targets.note(answer, real);
            }
        }
        targets
    }

    fn note(&mut self, source: &Source, real: PathBuf) {
        // A file that was missing when the tests were listed counts as absent. If it has appeared
        // since, the write then fails and does not replace it.
        let is_missing = match &source.access {
            Access::Made(made) => made.difference.is_none(),
            access => matches!(access, Access::Missing),
        };
        let version = if is_missing { Version::Absent } else { Version::of(&real) };
        self.files.insert(source.path.clone().into(), Before { real, version });
    }

    pub fn before(&self, source: &Source) -> io::Result<&Before> {
        let before = self.files.get(source.path.as_os_str());
        before.ok_or_else(|| io::Error::other("it has no place on the disk"))
    }

    /// Where to write `answer`.
    pub fn writable(&self, answer: &Source) -> io::Result<&Before> {
        let before = self.before(answer)?;
        if self.inputs.contains(before.real.as_os_str()) {
            return Err(io::Error::other("it is a link to an input"));
        }
        if self.shared.contains(before.real.as_os_str()) {
            return Err(io::Error::other("another input has the same file as its expected output"));
        }
        Ok(before)
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.files.values().map(|before| folder_of(&before.real))
    }
}

fn is_named_as_input(path: &Path, conventions: &[Convention]) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    conventions
        .iter()
        .any(|own| own.sure && own.input.folder.is_none() && own.input.capture(name).is_some())
}
