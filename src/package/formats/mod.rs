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
use super::tree::{Node, Tree, fault};
use super::{Found, Package, config};
use crate::exec::Languages;
use crate::support::path::Shown;
use crate::text::show;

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

/// Whether `file` has the name of a configuration, or nearly.
pub fn is_marker(file: &Path) -> bool {
    file.file_name().and_then(|name| marker_meant(name.to_str()?)).is_some()
}

fn marker_meant(name: &str) -> Option<&'static str> {
    // Nearly all of a folder's files are tests, and the first letter rules most of them out cheaply.
    // So a typo in that letter goes unseen.
    let starts_as = |marker: &&str| {
        name.as_bytes().first().is_some_and(|own| own.eq_ignore_ascii_case(&marker.as_bytes()[0]))
    };
    MARKERS.iter().any(starts_as).then(|| config::name_meant(name, &MARKERS))?
}

/// Tells of the files among loose tests that are named as a configuration is.
pub fn note_on_markers(files: &Found) -> Option<String> {
    let markers = files.passed_over.iter().filter(|file| is_marker(file));
    let markers: Vec<String> = markers.map(|file| file.shown().into()).collect();
    let listed = show::listing("configuration", markers.into_iter())?;
    Some(format!("No package is made of {listed}. Its limits and scores are not used."))
}

pub fn has_marker(folder: &Path) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).is_file())
}

impl PackageFormat {
    /// The format of the folder that holds `nodes`, and its configuration.
    ///
    /// Other tools also have files of these names, so each must show a sign of its judge.
    pub(super) fn of(nodes: &[Node]) -> Option<(PackageFormat, &Node)> {
        let exact = MARKERS.iter().filter_map(|name| nodes.iter().find(|node| node.name == *name));
        let near = nodes.iter().filter(|node| !MARKERS.contains(&&*node.name));
        exact.chain(near).find_map(|file| Some((PackageFormat::shown_by(file, nodes)?, file)))
    }

    /// A `file` with a slip in its name counts too, so that it is refused and not passed over.
    fn shown_by(file: &Node, beside: &[Node]) -> Option<PackageFormat> {
        let has = |names: &[&str]| beside.iter().any(|node| names.contains(&&*node.name));
        // One that cannot be read must be refused, and not leave its tests without their rules.
        let shows = |sign: fn(&str) -> bool| {
            config::text(file).map_or(!file.is_folder(), |text| sign(&text))
        };
        Some(match marker_meant(&file.name)? {
            icpc::MARKER if has(&["data", "submissions"]) => PackageFormat::Icpc,
            "problem.xml" if shows(|text| text.contains("<judging")) => PackageFormat::Polygon,
            "info.toml" if shows(library_checker::is_config) => PackageFormat::LibraryChecker,
            "problem.conf" if shows(uoj::is_config) => PackageFormat::Uoj,
            "task.yaml" | "task.yaml.orig" if has(&["gen", "input"]) => PackageFormat::Cms,
            "config.yaml" if shows(hydro::is_config) => PackageFormat::Hydro,
            "config.yaml" if shows(luogu::is_config) => PackageFormat::Luogu,
            _ => return None,
        })
    }

    /// What its configuration may be called, the usual name first.
    fn file_names(self) -> &'static [&'static str] {
        match self {
            PackageFormat::Icpc => &[icpc::MARKER],
            PackageFormat::Polygon => &["problem.xml"],
            PackageFormat::LibraryChecker => &["info.toml"],
            PackageFormat::Hydro => &["config.yaml", "config.yml"],
            PackageFormat::Uoj => &["problem.conf"],
            PackageFormat::Cms => &["task.yaml", "task.yaml.orig"],
            PackageFormat::Luogu => &["config.yml"],
            PackageFormat::Loose => unreachable!("no file marks loose tests"),
        }
    }

    pub(super) fn read(
        self,
        tree: &Tree,
        config: &Node,
        languages: &Languages,
    ) -> io::Result<Package> {
        if !self.file_names().contains(&&*config.name) {
            let (format, name) = (self.name(), self.file_names()[0]);
            let cause =
                format!("in the {format} format this file must be called {name}; rename it");
            return Err(fault(&config.path, cause));
        }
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
        match self {
            PackageFormat::Icpc => "ICPC",
            PackageFormat::Polygon => "Polygon",
            PackageFormat::LibraryChecker => "Library Checker",
            PackageFormat::Hydro => "Hydro",
            PackageFormat::Uoj => "UOJ",
            PackageFormat::Cms => "CMS",
            PackageFormat::Luogu => "Luogu",
            PackageFormat::Loose => "loose",
        }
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
