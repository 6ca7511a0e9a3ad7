//! Making the answers that a package lacks, with its main solution.

use std::io;

use super::{made, mismatch};
use crate::engine::{Engine, Lineup, Request, in_slots, is_recoverable};
use crate::judge::Solver;
use crate::package::{Access, Package, Rules};
use crate::record::Listener;
use crate::store::scratch::SharedFolder;

/// A main solution that is too slow here still gives the answers. Judging then shows its time.
const EXTRA_TIME: u32 = 10;

/// Raises the time limit of the tests that have published hashes. An answer with that hash is
/// right, even if it took longer here than on the judge.
pub fn allow_for_slow_machine(package: &mut Package) {
    package.change_rules(|rules| {
        if rules.hashes.is_some() {
            rules.time_limit *= EXTRA_TIME;
        }
    });
}

pub fn make_answers(engine: &mut Engine, listener: &mut impl Listener) -> io::Result<()> {
    let Some(definition) = engine.package.definition.as_ref().filter(|own| own.format.is_built())
    else {
        return Ok(());
    };
    let inputs = &engine.package.files.inputs;
    let lacks_answer = |&test: &usize| {
        inputs[test].expected().is_some_and(|answer| answer.is_missing())
            && inputs[test].source.fault().is_none()
    };
    let tests: Vec<usize> = (0..inputs.len()).filter(lacks_answer).collect();
    let has_output =
        !definition.judging.is_dialogue() || definition.judging.final_checker.is_some();
    if tests.is_empty() || !has_output || !definition.unsupported.is_empty() {
        return Ok(());
    }
    let Some(main) = definition.main_solution().map(|own| &own.code.name) else { return Ok(()) };

    let builder = || Ok(engine.context.builder(&definition.languages).reusing_runs());
    let request = Request { judges_nothing: true, ..Request::default() };
    let answers = match Lineup::build(engine, builder, request, listener) {
        Ok(lineup) => {
            let folder = SharedFolder::default();
            in_slots(&engine.context, &tests, listener, |&test| {
                answer(engine, &lineup, main, &folder, test)
            })?
        }
        Err(error) if !is_recoverable(&error) => return Err(error),
        Err(_) => {
            let cause = format!("it cannot be made without {main}, which cannot be run");
            vec![Access::Unmade(cause.into()); tests.len()]
        }
    };
    for (test, access) in tests.into_iter().zip(answers) {
        engine.package.files.inputs[test].expected_mut().expect("it is missing").access = access;
    }
    Ok(())
}

fn answer(
    engine: &Engine,
    lineup: &Lineup,
    main: &str,
    folder: &SharedFolder,
    position: usize,
) -> io::Result<Access> {
    let Solver::Program(submission) = &lineup.solvers[0] else { unreachable!("it has been built") };
    let (context, test) = (&*engine.context, engine.package.file_test(position));
    let rules = Rules {
        time_limit: test.rules.time_limit * EXTRA_TIME,
        overtime: 1.0,
        ..test.rules.clone()
    };
    let run = submission.run(context, &rules, submission.load(context, test)??)?;
    let output = match run.into_output() {
        Ok(output) => output,
        Err((verdict, message)) => {
            let cause =
                format!("it cannot be made, since {main} gets {}: {message}", verdict.name());
            return Ok(Access::Unmade(cause.into()));
        }
    };
    let output = lineup.judge.tidy(&rules, &output)?;
    if let Some(hashes) = &rules.hashes
        && let Some(cause) = mismatch(hashes.answer.as_deref(), output.reader())?
    {
        return Ok(Access::Unmade(format!("what {main} gives {cause}").into()));
    }
    made(output, None, folder)
}
