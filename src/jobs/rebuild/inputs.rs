//! Making inputs, and holding them to the validators.

use std::io;

use super::generators::{Generated, describe, generation};
use super::{Generators, made, mismatch};
use crate::engine::{Engine, in_slots};
use crate::exec::Built;
use crate::judge::{Validator, Validity};
use crate::package::{Access, Generation};
use crate::record::Listener;
use crate::store::scratch::SharedFolder;
use crate::support::path::Shown;
use crate::text::compare::Comparison;
use crate::text::pieces::Spacing;

/// Which inputs to make.
#[derive(Clone, Copy, PartialEq)]
pub enum Inputs {
    Missing,
    /// Also those that the package has, to see whether they differ.
    All,
}

impl Inputs {
    /// Their positions.
    pub fn of(self, engine: &Engine) -> Vec<usize> {
        let inputs = &engine.package.files.inputs;
        let is_wanted = |&test: &usize| self == Inputs::All || inputs[test].source.is_missing();
        let count = if engine.package.definition.is_some() { inputs.len() } else { 0 };
        (0..count).filter(|&test| generation(engine, test).is_some()).filter(is_wanted).collect()
    }
}

pub fn make_inputs(
    engine: &mut Engine,
    generators: &mut Generators,
    which: Inputs,
    listener: &mut impl Listener,
) -> io::Result<()> {
    let tests = which.of(engine);
    if tests.is_empty() {
        return Ok(());
    }
    let folder = SharedFolder::default();
    let replace = |test, generated| replacement(engine, &folder, test, generated);
    for (test, access) in generators.run(engine, &tests, 0, listener, replace)? {
        if let Some(access) = access {
            engine.package.files.inputs[test].source.access = access;
        }
    }
    Ok(())
}

/// What takes the place of the test's file. `None` if that is right as it is.
fn replacement(
    engine: &Engine,
    folder: &SharedFolder,
    position: usize,
    generated: Generated,
) -> io::Result<Option<Access>> {
    let test = engine.package.file_test(position);
    let input = match generated {
        Ok(input) => input,
        Err(cause) => return Ok(Some(Access::Unmade(cause.into()))),
    };
    if let Some(hashes) = &test.rules.hashes
        && let Some(cause) = mismatch(hashes.input.as_deref(), input.reader())?
    {
        let cause = format!("what {} gives {cause}", describe(engine, position));
        return Ok(Some(Access::Unmade(cause.into())));
    }
    if test.input.source.is_missing() {
        return made(input, None, folder).map(Some);
    }
    let stored = engine.context.reader.load_input(test)??.bytes;
    if stored.has_same_bytes(&input)? {
        return Ok(None);
    }
    let exactly = Comparison { spacing: Spacing::Exact, ..Comparison::default() };
    let difference = exactly.first_difference(|| input.reader(), || stored.reader())?;
    let line = difference.map_or(1, |difference| difference.line);
    let difference =
        format!("{} gives another input, from line {line} on", describe(engine, position));
    made(input, Some(difference), folder).map(Some)
}

/// Marks each input that is not fit to be saved or solved. `built` starts with the validators.
pub fn validate_inputs(
    engine: &mut Engine,
    built: Vec<Built>,
    allows_empty: bool,
    listener: &mut impl Listener,
) -> io::Result<()> {
    let Some(definition) = &engine.package.definition else { return Ok(()) };
    let mut validators = Vec::new();
    for (own, built) in definition.validators.iter().zip(built) {
        let program = built.map_err(|error| error.stopping(&own.code.path.shown()))?;
        validators.push(Validator::of(program, own));
    }
    let tests: Vec<usize> = (0..engine.package.files.inputs.len()).collect();
    let faults = in_slots(&engine.context, &tests, listener, |&position| {
        let test = engine.package.file_test(position);
        let Ok(input) = engine.context.reader.input_to_validate(test)? else { return Ok(None) };
        let is_generated = matches!(test.input.source.access, Access::Made(_))
            && matches!(generation(engine, position), Some(Generation::Run { .. }));
        if is_generated && input.len() == 0 && !allows_empty && test.rules.hashes.is_none() {
            let command = describe(engine, position);
            return Ok(Some(format!(
                "{command} gives an empty input; --allow-empty saves it all the same"
            )));
        }
        let arguments =
            &engine.package.test_definition(position).expect("it has one").validator_arguments;
        for (validator, arguments) in validators.iter().zip(arguments) {
            match validator.check(&*engine.context.executor, &input, test.rules, arguments)? {
                Validity::Valid => {}
                Validity::Invalid(cause) | Validity::Unknown(cause) => return Ok(Some(cause)),
            }
        }
        Ok(None)
    })?;
    for (input, fault) in engine.package.files.inputs.iter_mut().zip(faults) {
        if let Some(cause) = fault {
            input.source.access = Access::Unmade(cause.into());
        }
    }
    Ok(())
}
