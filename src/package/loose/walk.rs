//! Going through folders, zips and named files for the inputs in them.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Search;
use super::folder::{File, Folder, Folders, is_hidden};
use super::naming::Convention;
use super::overlooked::Misnamed;
use super::pairing::{conventions_for, pair};
use crate::package::table::{self, Contents};
use crate::package::{Access, Format, Input, Source, archive};
use crate::support::path::{Shown, TABLE_EXTENSIONS, has_extension};
use crate::text::show;

/// How much links may lead to again below one argument. A chain of n folders, each with two links
/// to the next, gives the last one 2ⁿ names.
const MOST_REPEATED_FOLDERS: u64 = 10_000;
const MOST_REPEATED_FILES: u64 = 1_000_000;

/// An input without a folder to look for its expected output in.
fn alone(source: Source) -> Input {
    let is_table = has_extension(&source.path, TABLE_EXTENSIONS);
    let format = if is_table { Format::Table } else { Format::Judge { expected: None } };
    Input { given: source.path.components().count().saturating_sub(1), source, format }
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
        Some(
            "files" | "statements" | "statement-sections" | "solutions" | "scripts" | "stresses"
            | "materials",
        ) => parent.has_file("problem.xml"),
        // ICPC keeps the files that a program finds in its folder in `1.files`, beside `1.in`.
        Some(name) if name.ends_with(".files") => {
            let input = Path::new(name).with_extension("in");
            parent.named(input.as_os_str().as_encoded_bytes()).next().is_some()
                || parent.real.ancestors().any(is_icpc_group)
        }
        _ => false,
    }
}

fn is_icpc_group(path: &Path) -> bool {
    path.ends_with("data/sample") || path.ends_with("data/secret")
}

/// The folders that one argument has led to, while every name counts.
#[derive(Default)]
struct Visits {
    real_paths: HashSet<PathBuf>,
    repeated_folders: u64,
    repeated_files: u64,
}

impl Visits {
    /// Counts a visit to `folder`, and tells whether it closes a loop of links.
    fn closes_loop(&mut self, folder: &Folder, folders: &Folders) -> io::Result<bool> {
        if self.real_paths.insert(folder.real.clone()) {
            return Ok(false);
        }
        self.repeated_folders += 1;
        self.repeated_files += folder.files.len() as u64;
        if self.repeated_folders > MOST_REPEATED_FOLDERS
            || self.repeated_files > MOST_REPEATED_FILES
        {
            return Err(io::Error::other(format!(
                "links may repeat at most {} folders and {} files, and {} goes beyond that",
                show::grouped(MOST_REPEATED_FOLDERS),
                show::grouped(MOST_REPEATED_FILES),
                folder.path.shown()
            )));
        }
        let mut above =
            std::iter::successors(folders.parent(&folder.path), |own| folders.parent(&own.path));
        Ok(above.any(|own| own.real == folder.real))
    }
}

pub struct Walk<'s> {
    search: &'s Search,
    /// Made when first needed, which standard input never does.
    conventions: Vec<Convention>,
    pub folders: Folders,
    /// Each folder under the first of its names, with how many parts of that were given.
    walked: Vec<(Rc<Folder>, usize)>,
    /// The real paths of the folders walked, which ends loops of links.
    seen: HashSet<PathBuf>,
    pub inputs: Vec<Input>,
    /// The tables that would be inputs but for a slip in the header.
    pub mistyped_tables: Vec<Misnamed>,
}

impl<'s> Walk<'s> {
    pub fn new(search: &'s Search) -> Self {
        Walk {
            search,
            conventions: Vec::new(),
            folders: Folders::default(),
            walked: Vec::new(),
            seen: HashSet::new(),
            inputs: Vec::new(),
            mistyped_tables: Vec::new(),
        }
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
        let mut visits = Visits::default();
        while let Some(path) = queue.pop_front() {
            let folder = match self.folders.get(&path) {
                Ok(folder) => folder,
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
            let is_new = self.seen.insert(folder.real.clone());
            let is_wanted = if self.search.every_name {
                !visits.closes_loop(&folder, &self.folders)?
            } else {
                is_new
            };
            if !is_wanted {
                continue;
            }
            let mut inside: Vec<_> = folder.folders.iter().collect();
            inside.sort();
            for (name, linked) in inside {
                if is_hidden(name) || holds_no_tests(&folder, name) {
                    continue;
                }
                // Links wait until the end, so that a folder goes by its own name.
                if *linked {
                    queue.push_back(folder.join(name));
                } else {
                    queue.push_front(folder.join(name));
                }
            }
            let visible = folder.files.iter().filter(|file| !is_hidden(&file.name)).collect();
            self.judge_files(&folder, visible, &[], given);
            self.other_files(&folder, given, is_new);
            if is_new {
                self.walked.push((folder, given));
            }
        }
        Ok(())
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
        self.inputs.extend(pairs.into_iter().map(|(file, format)| {
            let is_table = has_extension(&file.name, TABLE_EXTENSIONS);
            let format = if is_table { Format::Table } else { format };
            Input { source: folder.input_source(file), format, given }
        }));
    }

    fn is_in_icpc_package(&mut self, folder: &Folder) -> bool {
        let Some(depth) = folder.real.ancestors().position(is_icpc_group) else { return false };
        // A zip's folders are known by the path that was given, and the disk's by any path.
        [&folder.path, &folder.real].iter().filter_map(|path| path.ancestors().nth(depth + 2)).any(
            |package| {
                self.folders.get(package).is_ok_and(|package| package.has_file("problem.yaml"))
            },
        )
    }

    /// Takes the inputs that their names alone do not give away: tables, and Polygon's tests.
    fn other_files(&mut self, folder: &Rc<Folder>, given: usize, is_new: bool) {
        let mut numbered = Vec::new();
        for file in folder.unused_files().filter(|file| !is_hidden(&file.name)) {
            if file.name.as_encoded_bytes().iter().all(u8::is_ascii_digit) {
                numbered.push(file);
            } else if has_extension(&file.name, TABLE_EXTENSIONS) {
                let source = folder.input_source(file);
                let Search { encoding, columns, .. } = self.search;
                match source.open().and_then(|bytes| table::contents(bytes, *encoding, columns)) {
                    // One that cannot be read may be an input, so the run is left to report it.
                    Ok(Contents::Cases) | Err(_) => {
                        file.is_input.set(true);
                        self.inputs.push(Input { source, format: Format::Table, given });
                    }
                    Ok(Contents::Mistyped(slip)) if is_new => {
                        let reason = slip.to_string();
                        self.mistyped_tables.push(Misnamed { path: source.path, reason });
                    }
                    Ok(_) => {}
                }
            }
        }
        if !numbered.is_empty()
            && self.search.convention.is_none()
            && self.is_polygon_test_set(folder)
        {
            self.judge_files(folder, numbered, &[Convention::of_polygon_test_set()], given);
        }
    }

    fn is_polygon_test_set(&mut self, folder: &Folder) -> bool {
        let above = if folder.path.file_name().is_some() { &folder.path } else { &folder.real };
        let Some(Ok(package)) = above.parent().map(|parent| self.folders.get(parent)) else {
            return false;
        };
        package.named(b"problem.xml").next().is_some()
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

    /// Makes a failing input of each broken link, since it may stand for any number of tests.
    /// This comes last, as only then is it known which of them are answers yet to be written.
    pub fn broken_links(&mut self) {
        for (folder, given) in self.walked.iter().filter(|(folder, _)| folder.has_links) {
            for file in folder.unused_files().filter(|file| file.is_broken_link) {
                if !is_hidden(&file.name) && !holds_no_tests(folder, &file.name) {
                    file.is_input.set(true);
                    let (source, format) =
                        (folder.input_source(file), Format::Judge { expected: None });
                    self.inputs.push(Input { source, format, given: *given });
                }
            }
        }
    }

    /// The files in the folders walked that are neither inputs nor answers.
    pub fn unused_files(&self) -> Vec<(&Folder, &File)> {
        let mut unused = Vec::new();
        for (folder, _) in &self.walked {
            unused.extend(folder.unused_files().map(|file| (&**folder, file)));
        }
        unused
    }

    pub fn conventions(&self) -> &[Convention] {
        &self.conventions
    }
}
