//! Going through folders, zips and named files for the inputs in them.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Search;
use super::folder::{File, Folder, Folders};
use super::naming::Convention;
use super::pairing::{conventions_for, pair};
use crate::package::{Access, Format, Input, Source, archive, table};
use crate::support::path::{TABLE_EXTENSIONS, has_extension};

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

pub struct Walk<'s> {
    search: &'s Search,
    /// Made when first needed, which standard input never does.
    conventions: Vec<Convention>,
    pub folders: Folders,
    walked: Vec<Rc<Folder>>,
    /// The real paths of the folders walked, which ends loops of links.
    seen: HashSet<PathBuf>,
    pub inputs: Vec<Input>,
}

impl<'s> Walk<'s> {
    pub fn new(search: &'s Search) -> Self {
        let (conventions, folders, walked, seen, inputs) = Default::default();
        Walk { search, conventions, folders, walked, seen, inputs }
    }

    pub fn standard_input(&mut self) {
        self.inputs.push(alone(Source { path: "-".into(), access: Access::Stdin }));
    }

    pub fn archive(&mut self, zip: &Path) -> io::Result<()> {
        self.folders.mount(zip, archive::list(zip, self.search.encoding)?)?;
        self.tree(zip)
    }

    pub fn tree(&mut self, root: &Path) -> io::Result<()> {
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
        last_resort: &[Convention],
        given: usize,
    ) {
        if self.conventions.is_empty() {
            self.conventions = self.search.conventions();
        }
        let icpc = (self.search.convention.is_none() && self.is_in_icpc_package(folder))
            .then(Convention::of_icpc_package);
        let conventions: Vec<&Convention> = icpc
            .iter()
            .chain(conventions_for(folder, &self.conventions))
            .chain(last_resort)
            .collect();
        let pairs = pair(&mut self.folders, folder, files, &conventions, self.search.paired);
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
        for file in folder
            .unused_files()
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
    pub fn named_files(&mut self, mut paths: Vec<&Path>, look_beside: bool) {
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
                    &Convention::for_any_file(),
                    folder.path.components().count(),
                );
            }
        }
    }

    /// The files in the folders walked that are neither inputs nor expected outputs.
    pub fn passed_over(&self) -> Vec<PathBuf> {
        let unused = self
            .walked
            .iter()
            .flat_map(|folder| folder.unused_files().map(|file| folder.join(&file.name)));
        unused.collect()
    }
}
