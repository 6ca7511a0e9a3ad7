//! Picks out the passed-over files that were probably meant to be tests.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::Search;
use super::folder::{File, Folder, is_hidden};
use super::naming::{Casing, Convention, file_name};
use super::walk::Walk;
use crate::package::{Access, archive, order};
use crate::support::path::{Shown, ZIP_EXTENSIONS, has_extension};
use crate::text::show;

/// Nothing but an input is called so.
const INPUT_EXTENSIONS: &[&str] = &["inp", "input"];
/// These mark an input only beside an answer of the same name.
const DATA_EXTENSIONS: &[&str] = &["txt", "dat", "data"];
const COMPILED_PROGRAM: &str = "a.out";
/// Folders that split a set of tests into inputs and answers.
const SPLIT_FOLDERS: &[&str] = &["in", "out", "input", "output"];

/// Each list is in the natural order of its paths.
#[derive(Debug, Default)]
pub struct Overlooked {
    /// Tests that are lost to a wrong name, such as `3.inp` beside `3.out`.
    pub misnamed_inputs: Vec<Misnamed>,
    /// Answers with no input, misnamed or not.
    pub orphaned_answers: Vec<PathBuf>,
    /// Zips with tests in them. A zip is searched only if it is an argument.
    pub zips: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Misnamed {
    pub path: PathBuf,
    /// Why it looks like an input, such as `beside 3.out`.
    pub reason: String,
}

impl Overlooked {
    pub(super) fn among(unused: &[(&Folder, &File)], walk: &Walk, search: &Search) -> Overlooked {
        let conventions = walk.conventions();
        let mut found = Overlooked::default();
        let mut answers = Vec::new();
        let mut inputs = HashMap::new();
        for &(folder, file) in unused.iter().filter(|(_, file)| !is_hidden(&file.name)) {
            if is_answer_name(&file.name, conventions) {
                if !has_input_beside(folder, file) {
                    answers.push(folder.join(&file.name));
                }
            } else if has_extension(&file.name, ZIP_EXTENSIONS) {
                if holds_tests(folder, file, conventions, search) {
                    found.zips.push(folder.join(&file.name));
                }
            } else if search.convention.is_none() && has_extension(&file.name, INPUT_EXTENSIONS) {
                inputs.insert(folder.join(&file.name), "named like an input".to_owned());
            }
        }

        if !answers.is_empty() {
            let candidates = Candidates::new(unused, conventions);
            for answer in answers {
                let name = answer.file_name().unwrap_or_default();
                if let Some(input) = candidates.input_of(&answer, conventions) {
                    inputs.insert(input.clone(), format!("beside {}", name.display()));
                } else if name != COMPILED_PROGRAM {
                    found.orphaned_answers.push(answer);
                }
            }
        }
        found.misnamed_inputs = walk.mistyped_tables.clone();
        found
            .misnamed_inputs
            .extend(inputs.into_iter().map(|(path, reason)| Misnamed { path, reason }));
        found.forget_used_elsewhere(unused, walk);

        let key = |path: &Path| order::key(path.as_os_str().as_encoded_bytes());
        found.misnamed_inputs.sort_by_cached_key(|input| key(&input.path));
        found.orphaned_answers.sort_by_cached_key(|path| key(path));
        found.zips.sort_by_cached_key(|path| key(path));
        found
    }

    /// One line for each kind that was found.
    pub fn notes(&self) -> Vec<String> {
        let show = |path: &PathBuf| path.shown().into_owned();
        let inputs = self
            .misnamed_inputs
            .iter()
            .map(|input| format!("{} ({})", show(&input.path), input.reason));
        let notes = [
            show::listing("misnamed input", inputs),
            show::listing("orphaned output", self.orphaned_answers.iter().map(show)),
            show::listing("unsearched zip", self.zips.iter().map(show)),
        ];
        notes.into_iter().flatten().collect()
    }

    /// A link or another argument may have made a test of a file under some other name.
    fn forget_used_elsewhere(&mut self, unused: &[(&Folder, &File)], walk: &Walk) {
        if self.misnamed_inputs.is_empty()
            && self.orphaned_answers.is_empty()
            && self.zips.is_empty()
        {
            return;
        }
        let unused_at: HashMap<PathBuf, PathBuf> = unused
            .iter()
            .map(|(folder, file)| (folder.real.join(&file.name), folder.join(&file.name)))
            .collect();
        let walked_as: HashMap<&Path, &Path> =
            unused.iter().map(|(folder, _)| (&*folder.real, &*folder.path)).collect();
        let mut used = HashSet::new();
        for folder in walk.folders.all() {
            // This is how a zip that was also an argument shows.
            used.extend(unused_at.get(&folder.real));
            let is_second_name =
                walked_as.get(&*folder.real).is_some_and(|path| *path != folder.path);
            if folder.has_links || is_second_name {
                for file in folder.files.iter().filter(|file| file.is_used()) {
                    used.extend(unused_at.get(&walk.folders.real_path(&folder.source(file))));
                }
            }
        }
        self.misnamed_inputs.retain(|input| !used.contains(&input.path));
        self.orphaned_answers.retain(|path| !used.contains(path));
        self.zips.retain(|path| !used.contains(path));
    }
}

fn is_answer_name(name: &OsStr, conventions: &[Convention]) -> bool {
    let mut patterns = conventions.iter().flat_map(|convention| &convention.outputs);
    patterns.any(|pattern| pattern.capture(name.as_encoded_bytes()).is_some())
}

/// In an ICPC package `1.out` is not the answer of `1.in`, but it is no orphan either.
fn has_input_beside(folder: &Folder, file: &File) -> bool {
    let input = Path::new(&file.name).with_extension("in");
    folder.named(input.as_os_str().as_encoded_bytes()).any(|input| input.is_input.get())
}

fn holds_tests(folder: &Folder, zip: &File, conventions: &[Convention], search: &Search) -> bool {
    if !matches!(zip.access, Access::File | Access::Link) {
        return false;
    }
    let Ok(listing) = archive::list(&folder.join(&zip.name), search.encoding) else { return false };
    let fits = |path: &Path, convention: &Convention| {
        let name = path.file_name().unwrap_or_default();
        let in_its_folder = match &convention.input.folder {
            Some(wanted) => folder_name(path).eq_ignore_ascii_case(wanted),
            None => true,
        };
        convention.sure
            && in_its_folder
            && !is_hidden(name)
            && convention.input.capture(name.as_encoded_bytes()).is_some()
    };
    listing
        .files
        .iter()
        .any(|(name, _)| conventions.iter().any(|convention| fits(Path::new(name), convention)))
}

fn folder_name(path: &Path) -> &OsStr {
    path.parent().and_then(Path::file_name).unwrap_or_default()
}

/// The files that an answer's input may be, filed so that no answer is compared with them all.
struct Candidates {
    /// Those that may hold data, by their set of tests and their name without its extension.
    by_stem: HashMap<PathBuf, PathBuf>,
    /// Those with a number, by their set of tests and their digits.
    by_number: HashMap<PathBuf, Vec<PathBuf>>,
}

impl Candidates {
    fn new(unused: &[(&Folder, &File)], conventions: &[Convention]) -> Candidates {
        let mut all = Candidates { by_stem: HashMap::new(), by_number: HashMap::new() };
        for (folder, file) in unused {
            let is_backup = file.name.as_encoded_bytes().ends_with(b"~");
            if is_backup || is_hidden(&file.name) || is_answer_name(&file.name, conventions) {
                continue;
            }
            let path = folder.join(&file.name);
            let name = file.name.as_encoded_bytes();
            // A name without an extension is more likely a compiled program, unless it is a number.
            if has_extension(&path, INPUT_EXTENSIONS)
                || has_extension(&path, DATA_EXTENSIONS)
                || name.iter().all(u8::is_ascii_digit)
            {
                all.by_stem.insert(stem_key(&path), path.clone());
            }
            if let Some(key) = number_key(&path) {
                all.by_number.entry(key).or_default().push(path);
            }
        }
        all
    }

    /// A data file with the stem of `answer`, or a file one slip from the name of its input.
    fn input_of(&self, answer: &Path, conventions: &[Convention]) -> Option<&PathBuf> {
        if let Some(input) = self.by_stem.get(&stem_key(answer)) {
            return Some(input);
        }
        let numbered = self.by_number.get(&number_key(answer)?)?;
        let mut wanted = Vec::new();
        for convention in conventions {
            for pattern in &convention.outputs {
                let Some(captures) = pattern.capture(answer.file_name()?.as_encoded_bytes()) else {
                    continue;
                };
                convention.input.fill(&captures, Casing::AsWritten, &mut wanted);
                let wanted = lower_case(&file_name(&wanted));
                let is_slip = |path: &&PathBuf| {
                    strsim::osa_distance(&lower_case(path.file_name().unwrap_or_default()), &wanted)
                        <= 1
                };
                if let Some(input) = numbered.iter().find(is_slip) {
                    return Some(input);
                }
            }
        }
        None
    }
}

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

/// The folder of the set of tests that `path` is in, which is the same for `in/1` and `out/1`.
fn test_set(path: &Path) -> &Path {
    let is_split = SPLIT_FOLDERS.iter().any(|name| folder_name(path).eq_ignore_ascii_case(name));
    path.ancestors().nth(if is_split { 2 } else { 1 }).unwrap_or(path)
}

fn stem_key(path: &Path) -> PathBuf {
    test_set(path).join(lower_case(path.file_stem().unwrap_or_default()))
}

fn number_key(path: &Path) -> Option<PathBuf> {
    let digits: String = path.file_name()?.to_string_lossy().matches(char::is_numeric).collect();
    (!digits.is_empty()).then(|| test_set(path).join(digits))
}
