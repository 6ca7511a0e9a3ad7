//! Each test's files, read once, and which tests are the same by their bytes.

use std::io;

use crate::engine::Engine;
use crate::package::tidy::tidied;
use crate::package::{Access, Definition, Rules, Source, Tidying};
use crate::store::blob::Blob;
use crate::store::digest::{self, Digest};
use crate::store::scratch::SharedFolder;
use crate::store::stamp::Stamp;
use crate::support::alike;

/// A longer file is read again by each run that the cache does not answer.
const MOST_IN_MEMORY: u64 = 1 << 10;

pub struct Contents {
    /// Tidied, if the package's judge does that. `None` for one that could not be made.
    pub inputs: Vec<Option<Blob>>,
    /// `None` where the answer is missing.
    pub answers: Vec<Option<Blob>>,
    /// Of each test's input with the files that come with it, and of its answer.
    pub input_digests: Vec<Digest>,
    pub answer_digests: Vec<Option<Digest>>,
    /// The sets of tests that give a solution the same input and limits, so that one run serves each.
    pub runs: Vec<Vec<usize>>,
    /// For each test, the position of its set in `runs`.
    pub run_of: Vec<usize>,
}

impl Contents {
    pub fn read(engine: &Engine, definition: &Definition) -> io::Result<Contents> {
        let tests = || (0..definition.tests.len()).map(|at| engine.package.file_test(at));
        let inputs = tests().map(|test| (Some(&test.input.source), test.rules.tidying));
        let answers = tests().map(|test| (test.input.expected(), test.rules.tidying));
        let mut inputs = load_all(engine, &inputs.chain(answers).collect::<Vec<_>>())?;
        let answers = inputs.split_off(definition.tests.len());

        let (mut input_digests, mut answer_digests) = (Vec::new(), Vec::new());
        for ((test, input), answer) in tests().zip(&inputs).zip(&answers) {
            // An input that could not be made goes by its name, so that it equals no other.
            let name = || Blob::from(&*test.input.source.name());
            input_digests.push(input_digest(&input.clone().unwrap_or_else(name), test.rules)?);
            answer_digests.push(answer.as_ref().map(Blob::digest).transpose()?);
        }
        let runs = alike(0..inputs.len(), |test| {
            let rules = &definition.tests[test].rules;
            let judging = definition
                .judging
                .is_dialogue()
                .then_some((answer_digests[test], &rules.checker_arguments));
            let limits = (rules.time_limit, rules.memory_limit, rules.output_limit);
            (input_digests[test], &rules.arguments, limits, judging)
        });
        let mut run_of = vec![0; inputs.len()];
        for (run, tests) in runs.iter().enumerate() {
            tests.iter().for_each(|&test| run_of[test] = run);
        }
        Ok(Contents { inputs, answers, input_digests, answer_digests, runs, run_of })
    }

    /// Nothing is run on a test whose input could not be made.
    pub fn input(&self, test: usize) -> Blob {
        self.inputs[test].clone().expect("it has been made")
    }

    /// It is empty if the file is missing, as it may be in an interactive problem.
    pub fn answer(&self, test: usize) -> Blob {
        self.answers[test].clone().unwrap_or_default()
    }
}

pub fn input_digest(input: &Blob, rules: &Rules) -> io::Result<Digest> {
    let files = rules.files.iter().map(|(name, contents)| Ok((name, contents.digest()?)));
    Ok(digest::of_value(&(input.digest()?, files.collect::<io::Result<Vec<_>>>()?)))
}

/// A file that links give several names is read once.
fn load_all(
    engine: &Engine,
    files: &[(Option<&Source>, Tidying)],
) -> io::Result<Vec<Option<Blob>>> {
    let is_there =
        |&at: &usize| files[at].0.is_some_and(|own| !own.is_missing() && own.fault().is_none());
    let names = alike((0..files.len()).filter(is_there), |at| {
        let (source, tidying) = files[at];
        let plain = source.filter(|own| matches!(own.access, Access::File | Access::Link));
        let inode = plain.and_then(|own| Stamp::of(&own.path.metadata().ok()?).inode);
        (inode.ok_or(at), tidying == Tidying::On)
    });
    let folder = SharedFolder::default();
    let load = |source: &Source, tidying| {
        let mut bytes = source.load(MOST_IN_MEMORY)?;
        if tidying == Tidying::On {
            bytes = tidied(&bytes, engine.context.reader.encoding)?.unwrap_or(bytes);
        }
        // A blob keeps its digest, so it is worked out here, in parallel.
        bytes.digest()?;
        bytes.set_aside(MOST_IN_MEMORY, &folder)
    };
    let work = |same: &'_ Vec<usize>| {
        let (source, tidying) = files[same[0]];
        let source = source.expect("it is there");
        let placed = |error| io::Error::other(format!("cannot read {}: {error}", source.name()));
        (load(source, tidying).map_err(placed), size_of::<Blob>())
    };
    let (mut loaded, mut each) = (vec![None; files.len()], names.iter());
    engine.context.pool.in_order(names.iter(), work, |bytes| {
        let bytes = bytes?;
        each.next().into_iter().flatten().for_each(|&at| loaded[at] = Some(bytes.clone()));
        io::Result::Ok(())
    })?;
    Ok(loaded)
}
