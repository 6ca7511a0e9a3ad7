//! What the copy of a problem package holds besides its tests, and where its tests go.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::engine::Engine;
use crate::jobs::verify::judge_solutions;
use crate::package::convert::{self, Conversion, Observed};
use crate::package::naming::Layout;
use crate::package::{Access, Definition, Input, PackageFormat, Source};
use crate::record::{Event, Listener};
use crate::store::blob::Blob;
use crate::store::destination::Destination;
use crate::support::path::Shown;

/// The default suits loose tests, which have no other files and no places of their own.
#[derive(Default)]
pub struct Arrangement {
    /// By the paths of a test's files. `None` if tests are named as loose ones are.
    places: Option<HashMap<Vec<PathBuf>, Vec<[String; 2]>>>,
    /// Files that are not in the package's folder, such as a converted configuration.
    new_files: Vec<(String, Blob)>,
    /// The package's own files, if it is copied in its own format.
    own_files: Vec<(String, Source)>,
}

enum CopyKind {
    /// It stays in its format.
    Whole,
    Converted(PackageFormat),
    /// Its tests get the names of a judge whose configuration we do not write.
    TestsOnly,
}

impl CopyKind {
    fn of(definition: &Definition, layout: Option<Layout>) -> CopyKind {
        match layout.map(|layout| layout.format) {
            None => CopyKind::Whole,
            Some(Some(format)) if format == definition.format => CopyKind::Whole,
            Some(Some(format)) if convert::TARGETS.contains(&format) => CopyKind::Converted(format),
            Some(_) => CopyKind::TestsOnly,
        }
    }
}

/// What a copy in `layout` would lack, that changes verdicts or scores.
pub fn losses(definition: &Definition, layout: Option<Layout>) -> io::Result<Vec<String>> {
    Ok(match CopyKind::of(definition, layout) {
        CopyKind::Whole => Vec::new(),
        CopyKind::Converted(target) => {
            convert::convert(definition, target, &HashMap::new())?.losses
        }
        CopyKind::TestsOnly => {
            vec!["its limits, scores and checker, since this layout has only the tests".into()]
        }
    })
}

fn key(input: &Input) -> Vec<PathBuf> {
    input.sources().map(|source| source.path.clone()).collect()
}

impl Arrangement {
    pub fn of(
        engine: &mut Engine,
        layout: Option<Layout>,
        listener: &mut impl Listener,
    ) -> io::Result<Arrangement> {
        let Some(definition) = &engine.package.definition else {
            return Ok(Arrangement::default());
        };
        let (inputs, mut places) = (&engine.package.files.inputs, HashMap::<_, Vec<_>>::new());
        match CopyKind::of(definition, layout) {
            CopyKind::TestsOnly => Ok(Arrangement::default()),
            CopyKind::Whole => {
                for input in inputs {
                    let answer = input.relative_expected_path().unwrap_or_default();
                    let names =
                        [input.relative_path(), &answer].map(|path| path.shown().into_owned());
                    places.insert(key(input), vec![names]);
                }
                // The tests of other shards are theirs to write.
                let others: Vec<PathBuf> =
                    engine.package.files.others.iter().flat_map(key).collect();
                let mut own_files = definition.all_files()?;
                own_files.retain(|(_, source)| !others.contains(&source.path));
                Ok(Arrangement {
                    places: Some(places),
                    new_files: definition.outside_files.clone(),
                    own_files,
                })
            }
            CopyKind::Converted(target) => {
                let keys: Vec<_> = inputs.iter().map(key).collect();
                let Conversion { places: of_tests, files, notes, .. } =
                    converted(engine, target, listener)?;
                notes.iter().try_for_each(|note| listener(Event::Note(note)))?;
                keys.into_iter()
                    .zip(of_tests)
                    .for_each(|(key, own)| places.entry(key).or_default().extend(own));
                Ok(Arrangement { places: Some(places), new_files: files, own_files: Vec::new() })
            }
        }
    }

    /// The names of the input and the answer, in each place that the test has in the copy.
    pub(super) fn places(&self, input: &Input) -> Option<&[[String; 2]]> {
        self.places.as_ref().map(|places| &places[&key(input)][..])
    }

    /// Whether `source` only stands for an empty file that the package does not have. A copy that
    /// keeps the configuration needs no such file either.
    pub(super) fn leaves_out(&self, source: &Source) -> bool {
        !self.own_files.is_empty() && matches!(source.access, Access::Empty)
    }

    /// Adds every file but the tests, which must have been added already.
    pub(super) fn add_other_files(&self, destination: &mut Destination) -> io::Result<()> {
        for (name, contents) in &self.new_files {
            destination.add_keeping_programs_runnable(name.as_ref(), contents)?;
        }
        for (name, source) in &self.own_files {
            if !destination.has(Path::new(name)) {
                let unreadable =
                    |error| io::Error::other(format!("cannot read {}: {error}", source.name()));
                let contents = Blob::read_from(source.open().map_err(unreadable)?)?;
                destination.add_keeping_programs_runnable(name.as_ref(), &contents)?;
            }
        }
        Ok(())
    }
}

/// Runs the solutions whose place in the target depends on how they do.
fn converted(
    engine: &mut Engine,
    target: PackageFormat,
    listener: &mut impl Listener,
) -> io::Result<Conversion> {
    let positions = convert::solutions_to_observe(
        engine.package.definition.as_ref().expect("it is converted"),
        target,
    );
    let mut observed = HashMap::new();
    if !positions.is_empty() {
        let result = judge_solutions(engine, &positions, listener)?;
        for solution in result.solutions {
            let Some(class) = solution.verdict.class() else { continue };
            let groups = result.groups.iter().zip(&solution.groups);
            let passed = groups
                .filter(|(_, own)| own.verdict.is_accepted())
                .map(|(name, _)| name.clone())
                .collect();
            let (is_perfect, score) = (solution.verdict.passed(), solution.score.unwrap_or(0.0));
            observed.insert(solution.name, Observed { class, is_perfect, score, passed });
        }
    }
    convert::convert(
        engine.package.definition.as_ref().expect("it is converted"),
        target,
        &observed,
    )
}
