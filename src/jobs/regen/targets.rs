//! Where each expected output really is, and whether it is safe to write there.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::package::{Access, Found, Input, Source, naming::Convention};
use crate::store::atomic::{folder_of, resolve};

/// Resolves paths, at the cost of one look at the disk for each folder.
#[derive(Default)]
pub struct Resolver(HashMap<OsString, Option<PathBuf>>);

impl Resolver {
    /// `None` for what is not on the disk.
    pub fn real_path(&mut self, source: &Source) -> Option<PathBuf> {
        match source.access {
            Access::Link => resolve(&source.path).ok(),
            Access::File | Access::Missing => {
                let folder = folder_of(&source.path);
                let real = self.0.entry(folder.into()).or_insert_with(|| resolve(folder).ok());
                Some(real.as_ref()?.join(source.path.file_name()?))
            }
            _ => None,
        }
    }
}

pub struct Targets {
    /// The real path of each expected output, by the path of its input.
    real: HashMap<OsString, PathBuf>,
    inputs: HashSet<OsString>,
    shared: HashSet<OsString>,
}

impl Targets {
    pub fn new(found: &Found, conventions: &[Convention]) -> Targets {
        let mut resolver = Resolver::default();
        let mut targets =
            Targets { real: HashMap::new(), inputs: HashSet::new(), shared: HashSet::new() };
        let mut readers = HashMap::<OsString, Option<PathBuf>>::new();
        for input in found.inputs.iter().chain(&found.others) {
            let own = resolver.real_path(&input.source);
            targets.inputs.extend(own.clone().map(OsString::from));
            if let Some(target) = input.expected().and_then(|expected| resolver.real_path(expected))
            {
                if *readers.entry(target.clone().into()).or_insert_with(|| own.clone()) != own {
                    targets.shared.insert(target.clone().into());
                }
                // A link may also lead to an input that is no part of this run.
                let name = target.file_name().unwrap_or_default().as_encoded_bytes();
                let is_link = matches!(input.expected(), Some(Source { access: Access::Link, .. }));
                let is_input = |convention: &Convention| {
                    convention.sure
                        && convention.input.folder.is_none()
                        && convention.input.capture(name).is_some()
                };
                if is_link && conventions.iter().any(is_input) {
                    targets.inputs.insert(target.clone().into());
                }
                targets.real.insert(input.source.path.clone().into(), target);
            }
        }
        targets
    }

    pub fn path(&self, input: &Input) -> Option<&Path> {
        self.real.get(input.source.path.as_os_str()).map(PathBuf::as_path)
    }

    /// The path to write the expected output of `input` to.
    pub fn writable(&self, input: &Input) -> io::Result<&Path> {
        match self.path(input) {
            None => Err(io::Error::other("it has no place on the disk")),
            Some(path) if self.inputs.contains(path.as_os_str()) => {
                Err(io::Error::other("it is a link to an input"))
            }
            Some(path) if self.shared.contains(path.as_os_str()) => {
                Err(io::Error::other("another input has the same file as its expected output"))
            }
            Some(path) => Ok(path),
        }
    }
}
