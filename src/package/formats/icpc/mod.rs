//! The format of the ICPC, Kattis and DOMjudge, in its versions `legacy` and `2025-09`.

mod data;
mod groups;
mod metadata;
mod programs;
mod settings;
mod submissions;

use std::io;

use self::data::Data;
use self::metadata::Metadata;
use self::programs::Programs;
use crate::exec::Languages;
use crate::package::config::name_meant;
use crate::package::tree::{Node, Tree};
use crate::package::{Definition, Package, PackageFormat};
use crate::support::path::Shown;

pub const MARKER: &str = "problem.yaml";

pub fn read(tree: &Tree, languages: &Languages) -> io::Result<Package> {
    let mut languages = languages.clone();
    // Kattis runs Python under PyPy, and time limits are set for that.
    languages.prefer("pypy3", "python3");
    languages.prefer("checktestdata", "pyctd");

    let metadata = Metadata::read(tree)?;
    let mut programs = Programs::new(tree, &metadata, &languages)?;
    let (judging, validators) = (programs.judging()?, programs.validators()?);
    let data = Data::read(tree, &metadata, &programs.additions, &judging, &validators)?;
    let solutions = submissions::read(tree, &data, &mut programs)?;

    let Programs { additions, notes, unsupported, .. } = programs;
    let definition = Definition {
        name: tree.name(),
        path: tree.path.clone(),
        format: PackageFormat::Icpc,
        tree: tree.clone(),
        outside_files: Vec::new(),
        generators: Vec::new(),
        scoring: data.scoring,
        tests: data.tests,
        groups: data.groups,
        probes: data.probes,
        timing: metadata.timing,
        code_limit: Some(metadata.code_limit),
        judging,
        validators,
        solutions,
        additions,
        languages,
        unsupported: [metadata.unsupported, unsupported, data.unsupported].concat(),
        notes_on_tests: [metadata.notes, data.notes].concat(),
        notes_on_programs: notes,
    };
    Ok(Package::defined(data.inputs, metadata.rules, definition))
}

/// A note for each of `nodes` that is not read, and is a slip away from one of the `names`.
fn note_misnamed<'n>(
    nodes: impl Iterator<Item = &'n Node>,
    names: &[&str],
    notes: &mut Vec<String>,
) {
    for node in nodes.filter(|node| !names.contains(&&*node.name)) {
        if let Some(meant) = name_meant(&node.name, names) {
            notes.push(format!("{} is not read. Is {meant} meant?", node.path.shown()));
        }
    }
}
