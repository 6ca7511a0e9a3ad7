//! The checks that keep a copy from harming the data, or from passing for whole when it is not.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Export;
use super::targets::Resolver;
use crate::package::{Found, Package, Search, SearchError};
use crate::store::atomic::cannot_write;
use crate::store::destination::Destination;
use crate::support::path::{Shown, TABLE_EXTENSIONS, ZIP_EXTENSIONS, has_extension, resolve};
use crate::text::show;

/// A copy that lacks a test looks just like one that is whole.
pub fn refuse_losing_tests(found: &Found, export: &Export) -> io::Result<()> {
    if export.search.shard.is_some() && has_extension(export.out, ZIP_EXTENSIONS) {
        return Err(io::Error::other("a zip of one shard would not be whole; give --out a folder"));
    }
    // A table with a nearly right column name is often about something else, so it is no reason to stop.
    let misnamed = found.overlooked().misnamed_inputs.iter().map(|input| &input.path);
    let names: Vec<_> = misnamed.filter(|path| !has_extension(path, TABLE_EXTENSIONS)).collect();
    match show::listing("misnamed input", names.iter().map(|path| path.shown().into_owned())) {
        Some(listed) => {
            Err(io::Error::other(format!("the copy would lack {listed}; rename or remove each")))
        }
        None => Ok(()),
    }
}

/// A copy must not land on what it is made from.
pub fn refuse_overlap(package: &Package, out: &Path) -> io::Result<()> {
    let (found, real, mut resolver) = (&package.files, resolve(out)?, Resolver::default());
    let refuse = |name: &str| {
        let out = out.shown();
        Err(io::Error::other(format!(
            "{out} holds {name}, which this run reads; give --out a new place"
        )))
    };
    // A package within a zip is on the disk as that zip.
    let on_disk =
        package.definition.as_ref().and_then(|own| own.path.ancestors().find(|path| path.exists()));
    if let Some(path) = on_disk.filter(|path| resolve(path).is_ok_and(|own| own.starts_with(&real)))
    {
        return refuse(&path.shown());
    }
    let mut last_archive = None;
    for source in found.inputs.iter().chain(&found.others).flat_map(|input| input.sources()) {
        let path = match source.archive() {
            Some(archive) if last_archive.replace(archive) != Some(archive) => {
                resolve(archive).ok()
            }
            _ => resolver.real_path(source).filter(|_| !source.is_missing()),
        };
        if path.is_some_and(|path| path.starts_with(&real)) {
            return refuse(&source.name());
        }
    }
    Ok(())
}

/// A judge would take what an earlier copy left behind as part of this one.
pub fn refuse_other_tests(
    found: &Found,
    destination: &Destination,
    export: &Export,
) -> io::Result<()> {
    if !export.out.is_dir() {
        return Ok(());
    }
    let search = Search {
        convention: export.search.convention.clone().filter(|_| export.layout.is_none()),
        columns: export.search.columns.clone(),
        every_name: true,
        ..Search::default()
    };
    let there = match search.run(&[export.out.into()]) {
        Err(SearchError::NoInputs { .. }) => return Ok(()),
        there => there.map_err(io::Error::other)?,
    };
    let other_shards = found.others.iter().map(|input| input.relative_path());
    let other_shards: HashSet<&Path> = other_shards.collect();
    let is_ours = |name| {
        destination.has(name) || (export.search.shard.is_some() && other_shards.contains(name))
    };
    let others = there.inputs.iter().filter(|input| !is_ours(input.relative_path()));
    let names: Vec<String> = others.map(|input| input.source.name().into_owned()).collect();
    refuse_holding(export.out, "other test", names)
}

/// In a package, any file may count: a solution that has since been removed, or another checker.
pub fn refuse_other_files(found: &Found, destination: &Destination, out: &Path) -> io::Result<()> {
    if !out.is_dir() {
        return Ok(());
    }
    let mut other_shards = HashSet::<PathBuf>::new();
    for input in &found.others {
        other_shards.insert(input.relative_path().into());
        other_shards.extend(input.relative_expected_path());
    }
    let (mut others, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(out.join(&folder))? {
            let entry = entry?;
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            let name = folder.join(entry.file_name());
            if entry.file_type()?.is_dir() {
                folders.push(name);
            } else if !destination.has(&name) && !other_shards.contains(&name) {
                others.push(out.join(name).shown().into_owned());
            }
        }
    }
    others.sort();
    refuse_holding(out, "other file", others)
}

fn refuse_holding(out: &Path, noun: &str, names: Vec<String>) -> io::Result<()> {
    let Some(listed) = show::listing(noun, names.into_iter()) else { return Ok(()) };
    let cause = format!("it holds {listed}; remove them, or give --out a new place");
    Err(cannot_write(out, io::Error::other(cause)))
}
