//! Picks out the inputs of one folder and finds the expected output of each.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::rc::Rc;

use super::folder::{File, Folder, Folders};
use super::naming::{Captures, Casing, Convention, Pattern, file_name};
use crate::package::{Access, Format, Source};

/// One way to name an output, and how many inputs have theirs named so.
struct Naming<'r> {
    pattern: &'r Pattern,
    casing: Casing,
    folder_path: PathBuf,
    folder: Option<Rc<Folder>>,
    uses: usize,
}

impl Naming<'_> {
    /// The output that an input would have if it were written now.
    fn planned(&self, captures: &Captures, name: &mut Vec<u8>) -> Source {
        self.pattern.fill(captures, self.casing, name);
        Source { path: self.folder_path.join(file_name(name)), access: Access::Missing }
    }
}

/// Those of `conventions` that can hold in `folder`.
pub fn conventions_for<'r>(
    folder: &Folder,
    conventions: &'r [Convention],
) -> impl Iterator<Item = &'r Convention> {
    let names =
        [&folder.path, &folder.real].map(|path| path.file_name().unwrap_or_default().to_owned());
    let fits = move |wanted: &String| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
    conventions.iter().filter(move |convention| convention.input.folder.as_ref().is_none_or(&fits))
}

/// Each of `files` that one of `conventions` takes as an input, with its answers if `paired`.
pub fn pair<'f>(
    folders: &mut Folders,
    folder: &Rc<Folder>,
    mut files: Vec<&'f File>,
    conventions: &[&Convention],
    paired: bool,
) -> Vec<(&'f File, Format)> {
    let mut inputs = Vec::new();
    for convention in conventions {
        let mut matched = Vec::new();
        files.retain(|&file| {
            let captures = convention.input.capture(file.name.as_encoded_bytes());
            captures.map(|captures| matched.push((file, captures))).is_none()
        });
        let elsewhere = convention.outputs.iter().any(|output| output.folder.is_some());
        let all_inputs = matched.len() == folder.files.len();
        if matched.is_empty() || (!paired && all_inputs && !elsewhere && convention.sure) {
            for (file, _) in matched {
                file.is_input.set(true);
                inputs.push((file, Format::Judge { expected: None }));
            }
            continue;
        }
        let mut namings = namings(folders, folder, convention);
        let mut name = Vec::new();
        let outputs: Vec<_> = matched
            .iter()
            .map(|(file, captures)| find(&mut namings, file, captures, &mut name))
            .collect();
        if !convention.sure && outputs.iter().all(Option::is_none) {
            files.extend(matched.into_iter().map(|(file, _)| file));
            continue;
        }
        for (file, _) in &matched {
            // A loose pattern may fit the outputs too.
            if !file.is_output.get() {
                file.is_input.set(true);
            }
        }
        let with_leftovers = with_leftovers(&namings);
        // The last of the most used: with no outputs yet, that is the convention's own default.
        let usual =
            namings.iter().max_by_key(|naming| (naming.uses, naming.casing == Casing::AsWritten));
        for ((file, captures), output) in matched.into_iter().zip(outputs) {
            if file.is_output.get() {
                continue;
            }
            let others = find_others(&with_leftovers, &captures, &mut name);
            let format = match output {
                _ if !paired => Format::Judge { expected: None },
                None => {
                    let planned = usual.map(|usual| usual.planned(&captures, &mut name));
                    Format::Judge { expected: planned }
                }
                Some(_) if others.is_empty() => Format::Judge { expected: output },
                Some(first) => {
                    Format::JudgeWithAnswers([first].into_iter().chain(others).collect())
                }
            };
            inputs.push((file, format));
        }
    }
    inputs
}

fn namings<'r>(
    folders: &mut Folders,
    folder: &Rc<Folder>,
    convention: &'r Convention,
) -> Vec<Naming<'r>> {
    let mut namings = Vec::new();
    for pattern in &convention.outputs {
        let (folder_path, listed) = match (&pattern.folder, &convention.input.folder) {
            (None, _) => (folder.path.clone(), Some(folder.clone())),
            (Some(name), own) => {
                let path = if own.is_some() {
                    folder.sibling(name)
                } else {
                    folder.join(OsStr::new(name))
                };
                let path = folders.as_spelled(path);
                let listed = folders.get(&path).ok();
                (path, listed)
            }
        };
        namings.extend(Casing::ALL.map(|casing| Naming {
            pattern,
            casing,
            folder_path: folder_path.clone(),
            folder: listed.clone(),
            uses: 0,
        }));
    }
    namings
}

fn find(
    namings: &mut [Naming],
    input: &File,
    captures: &Captures,
    name: &mut Vec<u8>,
) -> Option<Source> {
    namings.iter_mut().find_map(|naming| {
        let folder = naming.folder.as_ref()?;
        naming.pattern.fill(captures, naming.casing, name);
        let file = folder.named(name).find(|file| !std::ptr::eq(*file, input))?;
        file.is_output.set(true);
        naming.uses += 1;
        Some(folder.source(file))
    })
}

/// The namings that some unused file fits. There are seldom any, which saves looking for a
/// second answer to every input.
fn with_leftovers<'n, 'r>(namings: &'n [Naming<'r>]) -> Vec<&'n Naming<'r>> {
    let mut found = Vec::new();
    for casings in namings.chunks(Casing::ALL.len()) {
        let Naming { pattern, folder: Some(folder), .. } = &casings[0] else { continue };
        if folder.unused_files().any(|file| pattern.capture(file.name.as_encoded_bytes()).is_some())
        {
            found.extend(casings);
        }
    }
    found
}

/// The answers of one input that are still unused once every input has its first.
fn find_others(namings: &[&Naming], captures: &Captures, name: &mut Vec<u8>) -> Vec<Source> {
    let mut others = Vec::new();
    for naming in namings {
        let Some(folder) = &naming.folder else { continue };
        naming.pattern.fill(captures, naming.casing, name);
        if let Some(file) = folder.named(name).find(|file| !file.is_used() && !file.is_broken_link)
        {
            file.is_output.set(true);
            others.push(folder.source(file));
        }
    }
    others
}
