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
use crate::package::tree::Tree;
use crate::package::{Definition, Package, PackageFormat};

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
        notes_on_tests: data.notes,
        notes_on_programs: notes,
    };
    Ok(Package::defined(data.inputs, metadata.rules, definition))
}
