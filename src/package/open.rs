//! Finding the problem packages that a path holds, and reading each in its format.

use std::io;
use std::path::{Path, PathBuf};

use super::formats::{has_marker, icpc, is_marker, note_on_markers};
use super::tree::{Node, Tree, fault};
use super::{Definition, Package, PackageFormat, Rules, Search, SearchError, archive, order};
use crate::exec::Languages;
use crate::support::path::{ZIP_EXTENSIONS, has_extension};

/// How far below an argument a package may lie, as in `year/round/day/problem`.
const MOST_DEPTH: usize = 6;
const HYDRO_TESTS: &str = "testdata";

/// Where a package is. It is read only when its turn comes.
pub struct Location {
    tree: Tree,
    /// Its format and its configuration, or what is wrong with its zip.
    contents: Result<(PackageFormat, Node), String>,
}

/// Whether the zips that lie in a folder are looked into for packages.
#[derive(Clone, Copy, PartialEq)]
pub enum Zips {
    Searched,
    Skipped,
}

impl Location {
    /// The package at `path`, or else those below it.
    pub fn find(path: &Path, zips: Zips) -> io::Result<Vec<Location>> {
        let mut found = Vec::new();
        if path.metadata().map_err(|error| fault(path, error))?.is_dir() {
            search_below(Tree::on_disk(path)?, 0, zips, &mut found)?;
        } else if has_extension(path, ZIP_EXTENSIONS) {
            match archive::list(path, None) {
                Ok(listing) => {
                    search_below(Tree::in_zip(path, listing), 0, Zips::Skipped, &mut found)?
                }
                Err(error) => found.push(Location {
                    tree: Tree::on_disk(path)?,
                    contents: Err(error.to_string()),
                }),
            }
        }
        Ok(found)
    }

    /// The package that `tree` is, if it is one.
    fn at(tree: &Tree, nodes: &[Node]) -> Option<Location> {
        let (format, config) = PackageFormat::of(nodes)
            .map(|(format, config)| (format, config.clone()))
            .or_else(|| {
                // Hydro exports a whole problem with its tests in a folder of their own.
                nodes.iter().find(|node| node.name == icpc::MARKER)?;
                let inner = tree.list_at(HYDRO_TESTS).ok()?;
                let (format, config) = PackageFormat::of(&inner)?;
                (format == PackageFormat::Hydro).then(|| (format, config.clone()))
            })?;
        Some(Location { tree: tree.clone(), contents: Ok((format, config)) })
    }

    pub fn path(&self) -> &Path {
        &self.tree.path
    }

    pub fn name(&self) -> String {
        self.tree.name()
    }

    /// Other judges also have a file called `problem.yaml`.
    fn has_tests(&self) -> bool {
        let has = |folder| matches!(self.tree.find(folder), Ok(Some(_)));
        self.contents.as_ref().is_ok_and(|(format, _)| {
            *format != PackageFormat::Icpc || has("data/secret") || has("data/sample")
        })
    }

    pub fn read(&self, languages: &Languages) -> io::Result<Package> {
        let (format, config) = self.contents.as_ref().map_err(|cause| fault(self.path(), cause))?;
        let inner = self.tree.find(HYDRO_TESTS)?;
        let mut package = match inner.filter(|folder| config.path.starts_with(&folder.path)) {
            Some(folder) => {
                format.read(&self.tree.below(&folder), config, languages)?.into_part_of(&self.tree)
            }
            None => format.read(&self.tree, config, languages)?,
        };
        package.definition.iter_mut().for_each(Definition::favour_quick_builds);
        Ok(package)
    }
}

/// The problem packages among `paths`, and then all the loose tests as one more.
pub fn gather(
    paths: &[PathBuf],
    search: &Search,
    languages: impl FnOnce() -> io::Result<Languages>,
) -> io::Result<Vec<io::Result<Package>>> {
    let located = |paths: &[PathBuf]| {
        let found =
            paths.iter().flat_map(|path| Location::find(path, Zips::Skipped).unwrap_or_default());
        found.filter(Location::has_tests).collect::<Vec<_>>()
    };
    let is_package = |path: &PathBuf| {
        has_marker(path) && located(std::slice::from_ref(path)).iter().any(|own| own.path() == path)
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
        // Their tests may be yet to be made.
        Some(Err(error @ SearchError::NoInputs { .. })) => {
            let unbuilt = located(&others);
            if unbuilt.is_empty() {
                return Err(io::Error::other(error));
            }
            locations.extend(unbuilt);
            None
        }
        searched => searched.transpose().map_err(|error: SearchError| io::Error::other(error))?,
    };
    let mut packages = Vec::new();
    if !locations.is_empty() {
        let languages = languages()?;
        packages.extend(locations.iter().map(|location| location.read(&languages)));
    }
    packages.extend(loose.map(|files| {
        Ok(Package { note: note_on_markers(&files), ..Package::loose(files, Rules::default()) })
    }));
    Ok(packages)
}

fn search_below(tree: Tree, depth: usize, zips: Zips, found: &mut Vec<Location>) -> io::Result<()> {
    let (mut nodes, found_before) = (tree.list(&tree.top())?, found.len());
    if let Some(location) = Location::at(&tree, &nodes) {
        found.push(location);
        return Ok(());
    }
    nodes.sort_by_cached_key(|node| order::key(node.name.as_bytes()));
    for node in nodes.iter().filter(|_| depth < MOST_DEPTH) {
        let path: &PathBuf = &node.path;
        if node.is_folder() && tree.is_direct(node) {
            search_below(tree.below(node), depth + 1, zips, found)?;
        } else if tree.is_zipped() {
            continue;
        } else if path.is_dir() && has_marker(path) {
            // A contest may be a folder of links to its problems.
            let linked = Tree::on_disk(path)?;
            found.extend(Location::at(&linked, &linked.list(&linked.top())?));
        } else if zips == Zips::Searched && has_extension(path, ZIP_EXTENSIONS) {
            found.extend(Location::find(path, Zips::Skipped)?);
        }
    }
    // An argument with nothing but this file is read all the same, which tells what it lacks.
    if let Some(config) = nodes.into_iter().find(|node| node.name == icpc::MARKER)
        && depth == 0
        && found.len() == found_before
    {
        found.push(Location { tree, contents: Ok((PackageFormat::Icpc, config)) });
    }
    Ok(())
}
