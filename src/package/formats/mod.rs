//! The formats of problem packages: telling them apart, and reading each into the one model.

mod cms;
mod hydro;
pub(super) mod icpc;
mod library_checker;
pub(super) mod luogu;
mod polygon;
mod uoj;

use std::io;
use std::path::Path;

use super::draft::Draft;
use super::tree::{Node, Tree};
use super::{Package, yaml};
use crate::exec::Languages;

/// The files that may make their folder a package.
const MARKERS: [&str; 8] = [
    icpc::MARKER,
    "problem.xml",
    "info.toml",
    "problem.conf",
    "task.yaml.orig",
    "task.yaml",
    "config.yaml",
    "config.yml",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PackageFormat {
    Icpc,
    Polygon,
    LibraryChecker,
    Hydro,
    Uoj,
    Cms,
    Luogu,
    /// Tests with no configuration, which only `grade` takes for a problem.
    Loose,
}

pub fn is_marker(file: &Path) -> bool {
    file.file_name().is_some_and(|name| MARKERS.iter().any(|marker| name == *marker))
}

pub fn has_marker(folder: &Path) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).is_file())
}

impl PackageFormat {
    /// The format of the folder that holds `nodes`, and its configuration.
    ///
    /// Other tools also have files of these names, so each must show a sign of its judge.
    pub(super) fn of(nodes: &[Node]) -> Option<(PackageFormat, &Node)> {
        let named = |name: &str| nodes.iter().find(|node| node.name == name);
        let has = |names: &[&str]| names.iter().any(|name| named(name).is_some());
        MARKERS.into_iter().filter_map(named).find_map(|config| {
            // One that cannot be read must be refused, and not leave its tests without their rules.
            let shows = |sign: fn(&str) -> bool| {
                yaml::text(config).map_or(!config.is_folder(), |text| sign(&text))
            };
            let format = match config.name.as_str() {
                icpc::MARKER if has(&["data", "submissions"]) => PackageFormat::Icpc,
                "problem.xml" if shows(|text| text.contains("<judging")) => PackageFormat::Polygon,
                "info.toml" if shows(|text| text.contains("timelimit")) => {
                    PackageFormat::LibraryChecker
                }
                "problem.conf" if shows(uoj::is_config) => PackageFormat::Uoj,
                "task.yaml" | "task.yaml.orig" if has(&["gen", "input"]) => PackageFormat::Cms,
                "config.yaml" | "config.yml" if shows(hydro::is_config) => PackageFormat::Hydro,
                "config.yml" if shows(luogu::is_config) => PackageFormat::Luogu,
                _ => return None,
            };
            Some((format, config))
        })
    }

    pub(super) fn read(
        self,
        tree: &Tree,
        config: &Node,
        languages: &Languages,
    ) -> io::Result<Package> {
        let draft = || Draft::new(tree, self, config, languages);
        match self {
            PackageFormat::Icpc => icpc::read(tree, languages),
            PackageFormat::Polygon => polygon::read(draft(), config),
            PackageFormat::LibraryChecker => library_checker::read(draft(), config),
            PackageFormat::Hydro => hydro::read(draft(), config),
            PackageFormat::Uoj => uoj::read(draft(), config),
            PackageFormat::Cms => cms::read(draft(), config),
            PackageFormat::Luogu => luogu::read(draft(), config),
            PackageFormat::Loose => unreachable!("no file marks loose tests"),
        }
    }

    pub fn name(self) -> &'static str {
        ["ICPC", "Polygon", "Library Checker", "Hydro", "UOJ", "CMS", "Luogu", "loose"]
            [self as usize]
    }

    /// Whether its packages hold the programs that make their tests, in place of the tests.
    pub fn is_built(self) -> bool {
        matches!(self, PackageFormat::Polygon | PackageFormat::LibraryChecker | PackageFormat::Cms)
    }

    /// Where the right solution goes. `None` if a package is whole without one.
    pub fn place_of_solution(self) -> Option<&'static str> {
        match self {
            PackageFormat::Icpc => Some("to submissions/accepted"),
            PackageFormat::Polygon => Some("with the tag main"),
            PackageFormat::LibraryChecker => Some("as sol/correct.cpp"),
            _ => None,
        }
    }

    pub fn place_of_validator(self) -> Option<&'static str> {
        match self {
            PackageFormat::Icpc => Some("to input_validators"),
            PackageFormat::Polygon => Some("to the validators of problem.xml"),
            PackageFormat::LibraryChecker => Some("as verifier.cpp"),
            PackageFormat::Hydro => Some("as the validator of config.yaml"),
            PackageFormat::Uoj => Some("as val.cpp"),
            PackageFormat::Cms => Some("as gen/validator.py"),
            PackageFormat::Luogu | PackageFormat::Loose => None,
        }
    }
}
