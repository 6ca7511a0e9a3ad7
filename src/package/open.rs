//! Finding the problem packages that a path holds, and reading each in its format.

use std::io;
use std::path::{Path, PathBuf};

use super::tree::{Tree, fault};
use super::{Package, Rules, Search, SearchError, archive, icpc, order};
use crate::exec::Languages;
use crate::support::path::{ZIP_EXTENSIONS, has_extension};

/// How far below an argument a package may lie, as in `year/round/day/problem`.
const MOST_DEPTH: usize = 6;

/// Where a package is. It is read only when its turn comes, and so is the fault of a damaged zip told.
pub struct Location(Tree, Option<String>);

/// Whether a file of this name makes its folder a package.
fn is_marker(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name == icpc::MARKER)
}

impl Location {
    /// The package at `path`, or else those below it. A zip among them is looked into if `in_zips`.
    pub fn find(path: &Path, in_zips: bool) -> io::Result<Vec<Location>> {
        let mut found = Vec::new();
        if path.metadata().map_err(|error| fault(path, error))?.is_dir() {
            search_below(Tree::on_disk(path)?, 0, in_zips, &mut found)?;
        } else if has_extension(path, ZIP_EXTENSIONS) {
            match archive::list(path, None) {
                Ok(listing) => search_below(Tree::in_zip(path, listing), 0, false, &mut found)?,
                Err(error) => found.push(Location(Tree::on_disk(path)?, Some(error.to_string()))),
            }
        }
        Ok(found)
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    pub fn name(&self) -> String {
        self.0.name()
    }

    /// Other judges also have a file called `problem.yaml`.
    fn has_tests(&self) -> bool {
        ["data/secret", "data/sample"]
            .iter()
            .any(|folder| matches!(self.0.find(folder), Ok(Some(_))))
    }

    pub fn read(&self, languages: &Languages) -> io::Result<Package> {
        match &self.1 {
            Some(damage) => Err(fault(self.path(), damage)),
            None => icpc::read(&self.0, languages),
        }
    }
}

/// The problem packages among `paths`, and then all the loose tests as one more.
pub fn gather(
    paths: &[PathBuf],
    search: &Search,
    languages: impl FnOnce() -> io::Result<Languages>,
) -> io::Result<Vec<io::Result<Package>>> {
    let located = |paths: &[PathBuf]| {
        let found = paths.iter().flat_map(|path| Location::find(path, false).unwrap_or_default());
        found.filter(Location::has_tests).collect::<Vec<_>>()
    };
    let is_package = |path: &PathBuf| {
        path.join(icpc::MARKER).is_file() && !located(std::slice::from_ref(path)).is_empty()
    };
    let (named, others): (Vec<PathBuf>, Vec<PathBuf>) = paths.iter().cloned().partition(is_package);
    let mut locations = located(&named);
    // Looking for packages in a folder of a million loose files would read it twice.
    let loose = match (!others.is_empty()).then(|| search.run(&others)) {
        Some(Ok(mut files)) if files.passed_over.iter().any(|file| is_marker(file)) => {
            locations.extend(located(&others));
            let is_outside =
                |path: &Path| !locations.iter().any(|location| path.starts_with(location.path()));
            files.inputs.retain(|input| is_outside(&input.source.path));
            files.others.retain(|input| is_outside(&input.source.path));
            files.passed_over.retain(|path| is_outside(path));
            Some(files).filter(|files| !files.inputs.is_empty() || locations.is_empty())
        }
        searched => searched.transpose().map_err(|error: SearchError| io::Error::other(error))?,
    };
    let mut packages = Vec::new();
    if !locations.is_empty() {
        let languages = languages()?;
        packages.extend(locations.iter().map(|location| location.read(&languages)));
    }
    packages.extend(loose.map(|files| Ok(Package::loose(files, Rules::default()))));
    Ok(packages)
}

fn search_below(
    tree: Tree,
    depth: usize,
    in_zips: bool,
    found: &mut Vec<Location>,
) -> io::Result<()> {
    let mut nodes = tree.list(&tree.top())?;
    let has = |name: &str| nodes.iter().any(|node| node.name == name);
    // Below an argument, a file of that name may be some tool's own configuration.
    if has(icpc::MARKER) && (depth == 0 || has("data") || has("submissions")) {
        found.push(Location(tree, None));
        return Ok(());
    }
    nodes.sort_by_cached_key(|node| order::key(node.name.as_bytes()));
    for node in nodes.iter().filter(|_| depth < MOST_DEPTH) {
        let path: &PathBuf = &node.path;
        if node.is_folder() && tree.is_direct(node) {
            search_below(tree.below(node), depth + 1, in_zips, found)?;
        } else if tree.is_zipped() {
            continue;
        } else if path.join(icpc::MARKER).exists() {
            // A contest may be a folder of links to its problems.
            found.push(Location(Tree::on_disk(path)?, None));
        } else if in_zips && has_extension(path, ZIP_EXTENSIONS) {
            found.extend(Location::find(path, false)?);
        }
    }
    Ok(())
}
