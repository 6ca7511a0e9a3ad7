//! From the paths on a command line to a sorted list of inputs.

use std::collections::HashSet;
use std::path::PathBuf;
use std::str::FromStr;
use std::{fs, io};

use encoding_rs::Encoding;
use xxhash_rust::xxh3::xxh3_64;

use super::folder::Folders;
use super::naming::Convention;
use super::walk::Walk;
use crate::package::{Access, Input, order};
use crate::support::path::{ZIP_EXTENSIONS, has_extension};

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("no inputs found in {}; for files that no judge would name so, give --input-pattern", .0)]
    NoInputs(String),
}

/// Share number `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match parts {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Shard { index, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/4"),
        }
    }
}

/// How to look for inputs.
#[derive(Default)]
pub struct Search {
    /// In place of the judges' conventions.
    pub convention: Option<Convention>,
    pub encoding: Option<&'static Encoding>,
    /// The columns that make a table an input.
    pub columns: Vec<&'static [&'static str]>,
    pub shard: Option<Shard>,
    /// Whether the expected outputs are needed.
    pub paired: bool,
    /// Whether a file counts under each name that links give it, as a copy needs.
    pub every_name: bool,
}

#[derive(Default)]
pub struct Found {
    pub inputs: Vec<Input>,
    /// Files in the folders searched that are neither inputs nor their expected outputs.
    pub passed_over: Vec<PathBuf>,
    /// A hash of the names of all inputs, those of other shards included.
    pub roster: u64,
    /// The inputs and outputs that this run leaves to other shards, or has under another name.
    pub others: Vec<Input>,
}

impl Search {
    pub fn conventions(&self) -> Vec<Convention> {
        self.convention.clone().map_or_else(Convention::of_judges, |own| vec![own])
    }

    pub fn run(&self, paths: &[PathBuf]) -> Result<Found, SearchError> {
        let (mut walk, mut named) = (Walk::new(self), Vec::new());
        for path in paths {
            let unreadable = |error| SearchError::Unreadable(path.clone(), error);
            if path.as_os_str() == "-" {
                walk.standard_input();
            } else if fs::metadata(path).map_err(unreadable)?.is_dir() {
                walk.tree(path).map_err(unreadable)?;
            } else if has_extension(path, ZIP_EXTENSIONS) {
                walk.archive(path).map_err(unreadable)?;
            } else {
                named.push(path.as_path());
            }
        }
        walk.named_files(named, self.paired || paths.len() > 1);
        if walk.inputs.is_empty() {
            let names: Vec<_> = paths.iter().take(3).map(|path| path.to_string_lossy()).collect();
            return Err(SearchError::NoInputs(names.join(", ")));
        }

        let mut found =
            Found { passed_over: walk.passed_over(), inputs: walk.inputs, ..Found::default() };
        found.sort();
        if found.inputs.len() > 1 && (paths.len() > 1 || found.inputs.iter().any(is_link)) {
            found.set_aside_repeats(&walk.folders, self.every_name);
        }
        if let Some(shard) = self.shard {
            found.keep_share(shard);
        }
        Ok(found)
    }
}

fn is_link(input: &Input) -> bool {
    matches!(input.source.access, Access::Link)
}

impl Found {
    fn sort(&mut self) {
        self.inputs.sort_by_cached_key(|input| {
            order::key(input.source.path.as_os_str().as_encoded_bytes())
        });
    }

    fn set_aside_repeats(&mut self, folders: &Folders, by_name: bool) {
        // A file goes by its own name rather than by a link's.
        self.inputs.sort_by_key(is_link);
        let mut seen = HashSet::new();
        self.others.extend(self.inputs.extract_if(.., |Input { source, .. }| {
            !seen.insert(if by_name { source.path.clone() } else { folders.real_path(source) })
        }));
        self.sort();
    }

    /// A hash of the name keeps each file in its shard when others come and go.
    fn keep_share(&mut self, Shard { index, count }: Shard) {
        self.others.extend(self.inputs.extract_if(.., |input| {
            let name = input.relative_path().to_string_lossy().replace('\\', "/");
            let hash = xxh3_64(name.as_bytes());
            self.roster = self.roster.wrapping_add(hash);
            hash % count != index - 1
        }));
    }
}
