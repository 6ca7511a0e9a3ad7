//! A package as another judge must have it: where each test goes, and all the other files.
//!
//! The groups are first [flattened](flatten) to a list of subtasks, which each writer then puts in
//! its own format. Whatever would make that judge give another verdict or score is a loss.

mod adapters;
mod cms;
mod flatten;
mod hydro;
mod icpc;
mod luogu;
mod uoj;
mod writer;

use std::collections::HashMap;
use std::io;

use self::writer::Writer;
use super::code::Files;
use super::{Class, Definition, PackageFormat};

#[derive(Default)]
pub struct Conversion {
    /// For each test, the paths of its input and its answer. It may be needed in several places.
    pub places: Vec<Vec<[String; 2]>>,
    pub files: Files,
    /// What would change verdicts or scores.
    pub losses: Vec<String>,
    pub notes: Vec<String>,
}

/// How a solution has done on the original.
pub struct Observed {
    pub class: Class,
    pub is_perfect: bool,
    pub score: f64,
    /// The names of the groups that it passes.
    pub passed: Vec<String>,
}

/// The formats that can be written.
pub const TARGETS: [PackageFormat; 5] = [
    PackageFormat::Icpc,
    PackageFormat::Hydro,
    PackageFormat::Uoj,
    PackageFormat::Luogu,
    PackageFormat::Cms,
];

/// The solutions that must be run before it is known where they go, by their positions.
pub fn solutions_to_observe(definition: &Definition, target: PackageFormat) -> Vec<usize> {
    let is_unplaced =
        |&at: &usize| icpc::expected_folder(definition, &definition.solutions[at]).is_none();
    (0..definition.solutions.len())
        .filter(|at| target == PackageFormat::Icpc && is_unplaced(at))
        .collect()
}

/// `target` is one of [`TARGETS`]. `observed` is by the names of the solutions.
pub fn convert(
    definition: &Definition,
    target: PackageFormat,
    observed: &HashMap<String, Observed>,
) -> io::Result<Conversion> {
    let mut writer = Writer::new(definition, target)?;
    match target {
        PackageFormat::Icpc => icpc::write(&mut writer, observed)?,
        PackageFormat::Hydro => hydro::write(&mut writer)?,
        PackageFormat::Uoj => uoj::write(&mut writer)?,
        PackageFormat::Luogu => luogu::write(&mut writer)?,
        PackageFormat::Cms => cms::write(&mut writer)?,
        PackageFormat::Polygon | PackageFormat::LibraryChecker | PackageFormat::Loose => {
            unreachable!("it is not a target")
        }
    }
    Ok(writer.out)
}
