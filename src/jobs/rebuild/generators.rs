//! Building a package's generators, and running them.

use std::collections::HashMap;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crate::engine::{Engine, build_all, in_slots};
use crate::exec::{Built, End, Execution, Executor, Finished, Limits, Recipe};
use crate::package::tidy::tidied;
use crate::package::{Code, Generation, Tidying};
use crate::record::Listener;
use crate::store::blob::Blob;
use crate::support::{alike, lock};

const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(120),
    wall: Duration::from_secs(360),
    memory: 4 << 30,
    output: 2 << 30,
    ..Limits::JURY
};

/// An input, or why there is none.
pub type Generated = Result<Blob, String>;

/// A package's generators. Each is built once, when a test first needs it.
#[derive(Default)]
pub struct Generators {
    built: HashMap<usize, Built>,
    /// For each repetition, when its latest run ended. A cached run keeps the time at which it was made.
    last_runs: Mutex<HashMap<u8, SystemTime>>,
}

pub(super) fn generation(engine: &Engine, position: usize) -> Option<&Generation> {
    engine.package.test_definition(position)?.generation.as_ref()
}

impl Generators {
    /// Builds those that `tests` need, side by side with the `others`, which are returned.
    pub fn build(
        &mut self,
        engine: &Engine,
        tests: &[usize],
        others: &[&Code],
        listener: &mut impl Listener,
    ) -> io::Result<Vec<Built>> {
        let Some(definition) = &engine.package.definition else { return Ok(Vec::new()) };
        let mut needed = Vec::new();
        for generation in tests.iter().filter_map(|&test| generation(engine, test)) {
            if let Generation::Run { generator, .. } = *generation
                && !self.built.contains_key(&generator)
                && !needed.contains(&generator)
            {
                needed.push(generator);
            }
        }
        let codes =
            others.iter().copied().chain(needed.iter().map(|&at| &definition.generators[at]));
        let recipes: Vec<Recipe> = codes.map(Code::recipe).collect();
        let builder = engine.context.builder(&definition.languages).reusing_runs();
        let (mut built, []) = build_all(&engine.context, &builder, &recipes, [], listener)?;
        self.built.extend(needed.into_iter().zip(built.split_off(others.len())));
        Ok(built)
    }

    /// Makes the input of each of `tests`, and gives what `take` makes of it, in any order.
    ///
    /// The cache keeps each `repetition` apart, and each starts in a later second than the one before,
    /// so that a generator that is seeded with the time gives another input.
    pub(super) fn run<R: Send>(
        &mut self,
        engine: &Engine,
        tests: &[usize],
        repetition: u8,
        listener: &mut impl Listener,
        take: impl Fn(usize, Generated) -> io::Result<R> + Sync,
    ) -> io::Result<Vec<(usize, R)>> {
        self.build(engine, tests, &[], listener)?;
        // One command may write the files of several tests.
        let runs = alike(tests.iter().copied(), |test| match generation(engine, test) {
            Some(Generation::Run { generator, arguments, files }) if !files.is_empty() => {
                Ok((generator, arguments))
            }
            _ => Err(test),
        });
        let results = in_slots(&engine.context, &runs, listener, |tests| {
            let mut results = Vec::new();
            for (&test, mut made) in tests.iter().zip(self.run_once(engine, tests, repetition)?) {
                if let Ok(input) = &mut made
                    && engine.package.file_test(test).rules.tidying == Tidying::On
                    && let Some(tidy) = tidied(input, None)?
                {
                    *input = tidy;
                }
                results.push((test, take(test, made)?));
            }
            Ok(results)
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// `tests` have the same command.
    fn run_once(
        &self,
        engine: &Engine,
        tests: &[usize],
        repetition: u8,
    ) -> io::Result<Vec<Generated>> {
        let files_of = |&test: &usize| match generation(engine, test) {
            Some(Generation::Run { files, .. }) => &files[..],
            _ => &[],
        };
        let (generator, arguments) =
            match generation(engine, tests[0]).expect("only such tests are made") {
                Generation::Run { generator, arguments, .. } => (generator, arguments),
                Generation::Copy(source) => return Ok(vec![Ok(Blob::read_from(source.open()?)?)]),
            };
        let command = describe(engine, tests[0]);
        let program = match &self.built[generator] {
            Ok(program) => program,
            Err(error) => {
                return Ok(vec![
                    Err(format!("{command} cannot be built: {}", error.brief()));
                    tests.len()
                ]);
            }
        };
        let mut execution = program.execution(LIMITS);
        execution.add_arguments(arguments);
        execution.collect = tests.iter().flat_map(files_of).cloned().collect();
        let run = self.execute(&*engine.context.executor, execution, repetition)?;
        let input = |files: &[String]| match files {
            _ if run.end != End::Exited(0) => {
                Err(format!("{command} failed: {}", run.describe(&LIMITS)))
            }
            [] => Ok(run.stdout.clone()),
            [named, ..] => {
                let written = files.iter().find_map(|name| run.file(name)).cloned();
                written.ok_or_else(|| format!("{command} did not write the file {named}"))
            }
        };
        Ok(tests.iter().map(files_of).map(input).collect())
    }

    fn execute(
        &self,
        executor: &dyn Executor,
        mut execution: Execution,
        repetition: u8,
    ) -> io::Result<Finished> {
        execution.reuse.iter_mut().for_each(|reuse| reuse.repetition = repetition);
        let run = match executor.recall(&execution)? {
            Some(run) => run,
            None => {
                let before = repetition.checked_sub(1);
                let last_run = before.and_then(|own| lock(&self.last_runs).get(&own).copied());
                if let Some(time) = last_run {
                    wait_for_the_second_after(time);
                }
                executor.run(&execution)?
            }
        };
        let mut last_runs = lock(&self.last_runs);
        let last_run = last_runs.entry(repetition).or_insert(run.ended_at);
        *last_run = run.ended_at.max(*last_run);
        Ok(run)
    }
}

/// What makes the input of `test`, as in `gen/random.cpp 3`.
pub(super) fn describe(engine: &Engine, test: usize) -> String {
    match (generation(engine, test), &engine.package.definition) {
        (Some(Generation::Run { generator, arguments, .. }), Some(definition)) => {
            [std::slice::from_ref(&definition.generators[*generator].name), arguments]
                .concat()
                .join(" ")
        }
        (Some(Generation::Copy(source)), _) => source.name().into(),
        _ => String::new(),
    }
}

/// A generator that is seeded with the time repeats until the clock's seconds change.
fn wait_for_the_second_after(time: SystemTime) {
    // `time()` reads a coarse clock, which may lag by a tick.
    const LAG: Duration = Duration::from_millis(20);
    let since_epoch =
        |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let next = Duration::from_secs(since_epoch(time).as_secs() + 1) + LAG;
    let left = next.saturating_sub(since_epoch(SystemTime::now()));
    std::thread::sleep(left.min(Duration::from_secs(2)));
}
