//! From the paths on a command line to a sorted list of inputs.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::str::FromStr;
use std::{fs, io};

use encoding_rs::Encoding;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::folder::{Folders, full_name};
use super::naming::Convention;
use super::overlooked::Overlooked;
use super::walk::Walk;
use crate::package::{Input, order};
use crate::support::path::{Shown, ZIP_EXTENSIONS, has_extension};

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("cannot read {}: {}", .0.shown(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("no inputs found in {paths}; {advice}")]
    NoInputs { paths: String, advice: String },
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
    /// Whether a file counts under each name that links give it, each with its own answer.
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
    overlooked: Overlooked,
    /// The names of the files that have several, each with a number that stands for its file.
    shared_files: HashMap<PathBuf, usize>,
    /// That of the names in zips.
    pub(super) encoding: Option<&'static Encoding>,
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
        walk.broken_links();
        let unused = walk.unused_files();
        let overlooked = Overlooked::among(&unused, &walk, self);
        if walk.inputs.is_empty() {
            let names: Vec<_> = paths.iter().take(3).map(|path| path.shown()).collect();
            let mut advice =
                vec!["for files that no judge would name so, give --input-pattern".into()];
            advice.extend(overlooked.notes());
            return Err(SearchError::NoInputs {
                paths: names.join(", "),
                advice: advice.join("; "),
            });
        }

        let mut found = Found {
            passed_over: unused.iter().map(|(folder, file)| folder.join(&file.name)).collect(),
            inputs: walk.inputs,
            overlooked,
            encoding: self.encoding,
            ..Found::default()
        };
        found.sort();
        // Without every name, the walk has already taken each folder only once.
        let has_links = walk.folders.have_links()
            && (self.every_name
                || found.inputs.iter().any(|input| walk.folders.is_link(&input.source)));
        if found.inputs.len() > 1 && (paths.len() > 1 || has_links) {
            if self.every_name {
                found.group_by_file(&walk.folders);
            } else {
                found.keep_one_name(&walk.folders);
            }
        }
        if let Some(shard) = self.shard {
            found.keep_share(shard);
        }
        Ok(found)
    }
}

impl Found {
    /// The files among those passed over that look like tests or answers.
    pub fn overlooked(&self) -> &Overlooked {
        &self.overlooked
    }

    /// The groups of two or more indices into `inputs` that are names of one file. Both the
    /// groups and their indices ascend. There are none without [`Search::every_name`].
    pub fn same_files(&self) -> Vec<Vec<usize>> {
        if self.shared_files.is_empty() {
            return Vec::new();
        }
        let mut by_file = HashMap::<usize, Vec<usize>>::new();
        for (index, input) in self.inputs.iter().enumerate() {
            if let Some(&file) = self.shared_files.get(&input.source.path) {
                by_file.entry(file).or_default().push(index);
            }
        }
        let mut groups: Vec<_> = by_file.into_values().filter(|group| group.len() > 1).collect();
        groups.sort();
        groups
    }

    fn sort(&mut self) {
        order::sort(&mut self.inputs, |input| input.source.path.as_os_str().as_encoded_bytes());
    }

    fn keep_one_name(&mut self, folders: &Folders) {
        // A file goes by its own name rather than by a link's.
        self.inputs.sort_by_key(|input| folders.is_link(&input.source));
        let mut seen = HashSet::new();
        let is_repeat = |input: &mut Input| !seen.insert(folders.real_path(&input.source));
        self.others.extend(self.inputs.extract_if(.., is_repeat));
        self.sort();
    }

    /// Notes which inputs are one file, and sets aside those that only spell a name again.
    fn group_by_file(&mut self, folders: &Folders) {
        let mut by_file = HashMap::<PathBuf, SmallVec<[usize; 2]>>::new();
        for (index, input) in self.inputs.iter().enumerate() {
            by_file.entry(folders.real_path(&input.source)).or_default().push(index);
        }
        let mut is_repeat = vec![false; self.inputs.len()];
        for group in by_file.values().filter(|group| group.len() > 1) {
            let mut names = HashSet::new();
            for &index in group {
                let path = &self.inputs[index].source.path;
                is_repeat[index] = !names.insert(full_name(path));
                self.shared_files.insert(path.clone(), group[0]);
            }
        }
        let mut is_repeat = is_repeat.into_iter();
        self.others.extend(self.inputs.extract_if(.., |_| is_repeat.next() == Some(true)));
    }

    /// A hash of the name keeps each file in its shard when others come and go.
    pub(in crate::package) fn keep_share(&mut self, Shard { index, count }: Shard) {
        self.others.extend(self.inputs.extract_if(.., |input| {
            let name = input.relative_path().to_string_lossy().replace('\\', "/");
            let hash = xxh3_64(name.as_bytes());
            self.roster = self.roster.wrapping_add(hash);
            hash % count != index - 1
        }));
    }
}
