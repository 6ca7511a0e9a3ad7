//! From the paths on a command line to a sorted list of inputs.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::str::FromStr;
use std::{fs, io};

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::folder::{File, Folder, Folders};
use super::naming::Rule;
use super::pairing::{pair, rules_for};
use super::{Access, Format, Input, Source, TABLE_EXTENSIONS, ZIP_EXTENSIONS};
use super::{archive, has_extension, order, table};

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("no inputs found{}; for files that no judge would name so, give --input-pattern", .0)]
    NoInputs(String),
}

/// Share number `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
    /// In place of the judges' rules.
    pub rule: Option<Rule>,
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
    pub fn rules(&self) -> Vec<Rule> {
        self.rule.clone().map_or_else(Rule::of_judges, |own| vec![own])
    }

    pub fn run(&self, paths: &[PathBuf]) -> Result<Found, SearchError> {
        let mut walk = Walk {
            search: self,
            rules: Vec::new(),
            folders: Folders::default(),
            walked: Vec::new(),
            seen: HashSet::new(),
            inputs: Vec::new(),
        };
        let mut named = Vec::new();
        for path in paths {
            let unreadable = |error| SearchError::Unreadable(path.clone(), error);
            if path == "-" {
                walk.inputs.push(alone(Source { path: path.clone(), access: Access::Stdin }));
            } else if fs::metadata(path).map_err(unreadable)?.is_dir() {
                walk.tree(path).map_err(unreadable)?;
            } else if has_extension(path, ZIP_EXTENSIONS) {
                let files = archive::list(path, self.encoding);
                files
                    .and_then(|files| walk.folders.mount(path, files))
                    .and_then(|()| walk.tree(path))
                    .map_err(unreadable)?;
            } else {
                named.push(path.as_path());
            }
        }
        walk.named_files(named, self.paired || paths.len() > 1);
        let found = walk.finish(paths.len() > 1);
        if found.inputs.is_empty() && found.others.is_empty() {
            let names: Vec<_> = paths.iter().take(3).map(|path| path.to_string_lossy()).collect();
            return Err(SearchError::NoInputs(format!(" in {}", names.join(", "))));
        }
        Ok(found)
    }
}

/// An input without a folder to look for its expected output in.
fn alone(source: Source) -> Input {
    let is_table = has_extension(&source.path, TABLE_EXTENSIONS);
    let format = if is_table { Format::Table } else { Format::Judge { expected: None } };
    Input { given: source.path.components().count().saturating_sub(1), source, format }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Whether the folder `name` in `parent` is known to hold other things, whatever they are called.
fn holds_no_tests(parent: &Folder, name: &OsStr) -> bool {
    let is_icpc_package = || parent.has_folder("data") && parent.has_file("problem.yaml");
    match name.to_str() {
        Some(
            "__MACOSX" | "invalid_input" | "invalid_inputs" | "invalid_answer" | "invalid_output"
            | "valid_output",
        ) => true,
        // Library Checker keeps hand-made inputs here, and copies them to `in`.
        Some("gen") if parent.has_file("hash.json") || parent.has_file("info.toml") => true,
        Some(
            "attachments" | "generators" | "submissions" | "include" | "statement"
            | "problem_statement" | "input_validators" | "output_validator" | "output_validators",
        ) => is_icpc_package(),
        _ => false,
    }
}

struct Walk<'s> {
    search: &'s Search,
    rules: Vec<Rule>,
    folders: Folders,
    walked: Vec<Rc<Folder>>,
    /// The real paths of the folders walked, which ends loops of links.
    seen: HashSet<PathBuf>,
    inputs: Vec<Input>,
}

impl Walk<'_> {
    fn tree(&mut self, root: &Path) -> io::Result<()> {
        self.folders.get(root)?;
        let given = root.components().count();
        let mut queue = VecDeque::from([root.to_owned()]);
        while let Some(path) = queue.pop_front() {
            let folder = match self.folders.get(&path) {
                Ok(folder) if self.is_new(&folder) => folder,
                Ok(_) => continue,
                Err(error) => {
                    let source = Source { path, access: Access::Refused(error.to_string().into()) };
                    self.inputs.push(Input {
                        source,
                        format: Format::Judge { expected: None },
                        given,
                    });
                    continue;
                }
            };
            let mut inside: Vec<_> = folder.folders.iter().collect();
            inside.sort();
            for (name, linked) in inside {
                // Links wait until the end, so that a folder goes by its own name.
                match is_hidden(name) || holds_no_tests(&folder, name) {
                    true => {}
                    false if *linked => queue.push_back(folder.join(name)),
                    false => queue.push_front(folder.join(name)),
                }
            }
            let visible = folder.files.iter().filter(|file| !is_hidden(&file.name)).collect();
            self.judge_files(&folder, visible, &[], given);
            self.tables(&folder, given);
            self.walked.push(folder);
        }
        Ok(())
    }

    fn is_new(&mut self, folder: &Folder) -> bool {
        let mut above = std::iter::successors(self.folders.parent(&folder.path), |own| {
            self.folders.parent(&own.path)
        });
        let is_loop = self.search.every_name && above.any(|own| own.real == folder.real);
        self.seen.insert(folder.real.clone()) || (self.search.every_name && !is_loop)
    }

    fn judge_files(
        &mut self,
        folder: &Rc<Folder>,
        files: Vec<&File>,
        last_resort: &[Rule],
        given: usize,
    ) {
        if self.rules.is_empty() {
            self.rules = self.search.rules();
        }
        let icpc = (self.search.rule.is_none() && self.is_in_icpc_package(folder))
            .then(Rule::of_icpc_package);
        let rules: Vec<&Rule> =
            icpc.iter().chain(rules_for(folder, &self.rules)).chain(last_resort).collect();
        let pairs = pair(&mut self.folders, folder, files, &rules, self.search.paired);
        self.inputs.extend(pairs.into_iter().map(|(file, expected)| {
            let source = folder.source(file);
            let is_table = has_extension(&file.name, TABLE_EXTENSIONS);
            Input {
                source,
                format: if is_table { Format::Table } else { Format::Judge { expected } },
                given,
            }
        }));
    }

    fn is_in_icpc_package(&mut self, folder: &Folder) -> bool {
        let is_group = |path: &Path| path.ends_with("data/sample") || path.ends_with("data/secret");
        let Some(depth) = folder.real.ancestors().position(is_group) else { return false };
        // A zip's folders are known by the path that was given, and the disk's by any path.
        [&folder.path, &folder.real].iter().filter_map(|path| path.ancestors().nth(depth + 2)).any(
            |package| {
                self.folders.get(package).is_ok_and(|package| package.has_file("problem.yaml"))
            },
        )
    }

    fn tables(&mut self, folder: &Folder, given: usize) {
        let candidates =
            folder.files.iter().filter(|file| !file.is_input.get() && !file.is_output.get());
        for file in candidates
            .filter(|file| has_extension(&file.name, TABLE_EXTENSIONS) && !is_hidden(&file.name))
        {
            let source = folder.source(file);
            let opened = source.open().and_then(|bytes| {
                table::Table::open(bytes, self.search.encoding, &self.search.columns)
                    .map(|table| table.is_some())
            });
            // One that cannot be read may be an input, so the run is left to report it.
            if opened.unwrap_or(true) {
                file.is_input.set(true);
                self.inputs.push(Input { source, format: Format::Table, given });
            }
        }
    }

    /// Files given by name are inputs whatever they are called, unless they are outputs of others.
    fn named_files(&mut self, mut paths: Vec<&Path>, look_beside: bool) {
        paths.sort_by_key(|path| path.parent());
        for paths in paths.chunk_by(|a, b| a.parent() == b.parent()) {
            let folder = paths[0]
                .parent()
                .filter(|_| look_beside)
                .and_then(|parent| self.folders.get(parent).ok());
            let mut files = Vec::new();
            for &path in paths {
                let name = path.file_name().unwrap_or_default().as_encoded_bytes();
                let listed = folder.as_ref().and_then(|folder| folder.named(name).next());
                match listed.filter(|file| matches!(file.access, Access::File | Access::Link)) {
                    Some(file) => files.push(file),
                    None => {
                        self.inputs.push(alone(Source { path: path.into(), access: Access::Link }))
                    }
                }
            }
            if let Some(folder) = &folder {
                self.judge_files(
                    folder,
                    files,
                    &Rule::for_any_file(),
                    folder.path.components().count(),
                );
            }
        }
    }

    fn finish(self, several_paths: bool) -> Found {
        let Walk { mut inputs, folders, .. } = self;
        let is_link = |input: &Input| matches!(input.source.access, Access::Link);
        let mut others = Vec::new();
        sort(&mut inputs);
        if inputs.len() > 1 && (several_paths || inputs.iter().any(is_link)) {
            // A file goes by its own name rather than by a link's.
            inputs.sort_by_key(is_link);
            let mut seen = HashSet::new();
            let identity = |source: &Source| {
                if self.search.every_name { source.path.clone() } else { folders.real_path(source) }
            };
            others.extend(inputs.extract_if(.., |input| !seen.insert(identity(&input.source))));
            sort(&mut inputs);
        }
        let mut roster = 0;
        if let Some(Shard { index, count }) = self.search.shard {
            others.extend(inputs.extract_if(.., |input| {
                let hash =
                    xxh3_64(input.relative_path().to_string_lossy().replace('\\', "/").as_bytes());
                roster = hash.wrapping_add(roster);
                hash % count != index - 1
            }));
        }
        let unused = |folder: &Rc<Folder>| -> Vec<PathBuf> {
            let files =
                folder.files.iter().filter(|file| !file.is_input.get() && !file.is_output.get());
            files.map(|file| folder.join(&file.name)).collect()
        };
        Found { inputs, passed_over: self.walked.iter().flat_map(unused).collect(), roster, others }
    }
}

fn sort(inputs: &mut [Input]) {
    inputs.sort_by_cached_key(|input| order::key(input.source.path.as_os_str().as_encoded_bytes()));
}
