//! Which files and folders decide how open the new ones may be.

use std::collections::HashSet;
use std::path::Path;

use crate::package::{Access, Package, Source};
use crate::store::openness::Openness;
use crate::support::path::folder_of;

/// For `file`, which is the answer to `input` or, if that has been generated, `input` itself.
pub fn in_place(package: &Package, input: &Source, file: &Source) -> Openness {
    let mut sources = vec![&*input.path];
    if folder_of(&input.path) != folder_of(&file.path) {
        sources.push(folder_of(&input.path));
    }
    if let (Access::Made(_), Some(definition)) = (&input.access, &package.definition) {
        sources.extend(definition.generators.iter().map(|code| &*code.path));
    }
    Openness::of(sources)
}

/// A copy renames and merges files, so all of it is as private as the most private of its sources.
pub fn of_copy(package: &Package) -> Openness {
    // A package whose files cannot all be listed may still be converted, and its tests then decide.
    let files =
        package.definition.as_ref().and_then(|own| own.all_files().ok()).unwrap_or_default();
    let mut sources = HashSet::new();
    for (name, file) in &files {
        sources.extend(guards(file, Path::new(name)));
    }
    for input in &package.files.inputs {
        sources.extend(input.sources().flat_map(|file| guards(file, input.relative_path())));
    }
    Openness::of(sources)
}

/// What keeps others from reading `file`: its zip, or itself and the folders that `name` is below.
fn guards<'a>(file: &'a Source, name: &Path) -> Vec<&'a Path> {
    match file.archive() {
        Some(zip) => vec![zip],
        None => file.path.ancestors().take(name.components().count() + 1).collect(),
    }
}
