//! Picks out the inputs of one folder and finds the expected output of each.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::rc::Rc;

use super::folder::{File, Folder, Folders};
use super::naming::{Captures, Casing, Pattern, Rule, file_name};
use crate::package::{Access, Source};

/// One way to name an output, and how many inputs have theirs named so.
struct Naming<'r> {
    pattern: &'r Pattern,
    casing: Casing,
    folder_path: PathBuf,
    folder: Option<Rc<Folder>>,
    uses: usize,
}

/// Those of `rules` that can hold in `folder`.
pub fn rules_for<'r>(folder: &Folder, rules: &'r [Rule]) -> impl Iterator<Item = &'r Rule> {
    let names =
        [&folder.path, &folder.real].map(|path| path.file_name().unwrap_or_default().to_owned());
    let fits = move |wanted: &String| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
    rules.iter().filter(move |rule| rule.input.folder.as_ref().is_none_or(&fits))
}

/// Each of `files` that one of `rules` takes as an input, with its expected output if `paired`.
pub fn pair<'f>(
    folders: &mut Folders,
    folder: &Rc<Folder>,
    mut files: Vec<&'f File>,
    rules: &[&Rule],
    paired: bool,
) -> Vec<(&'f File, Option<Source>)> {
    let mut inputs = Vec::new();
    for rule in rules {
        let mut matched = Vec::new();
        files.retain(|&file| {
            let captures = rule.input.capture(file.name.as_encoded_bytes());
            captures.map(|captures| matched.push((file, captures))).is_none()
        });
        let elsewhere = rule.outputs.iter().any(|output| output.folder.is_some());
        let all_inputs = matched.len() == folder.files.len();
        if matched.is_empty() || (!paired && all_inputs && !elsewhere && rule.sure) {
            inputs.extend(matched.into_iter().map(|(file, _)| (file, None)));
            continue;
        }
        let mut namings = namings(folders, folder, rule);
        let mut name = Vec::new();
        let outputs: Vec<_> = matched
            .iter()
            .map(|(file, captures)| find(&mut namings, file, captures, &mut name))
            .collect();
        if !rule.sure && outputs.iter().all(Option::is_none) {
            files.extend(matched.into_iter().map(|(file, _)| file));
            continue;
        }
        // The last of the most used: with no outputs yet, that is the rule's own default.
        let usual =
            namings.iter().max_by_key(|naming| (naming.uses, naming.casing == Casing::AsWritten));
        for ((file, captures), output) in matched.into_iter().zip(outputs) {
            let planned = || {
                let usual = usual?;
                usual.pattern.fill(&captures, usual.casing, &mut name);
                Some(Source {
                    path: usual.folder_path.join(file_name(&name)),
                    access: Access::Missing,
                })
            };
            // A loose pattern may fit the outputs too.
            if !file.is_output.get() {
                inputs.push((file, if paired { output.or_else(planned) } else { None }));
            }
        }
    }
    inputs.iter().for_each(|(file, _)| file.is_input.set(true));
    inputs
}

fn namings<'r>(folders: &mut Folders, folder: &Rc<Folder>, rule: &'r Rule) -> Vec<Naming<'r>> {
    let mut namings = Vec::new();
    for pattern in &rule.outputs {
        let (folder_path, listed) = match (&pattern.folder, &rule.input.folder) {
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
