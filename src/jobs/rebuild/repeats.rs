//! Whether the generators give the same inputs again.

use std::collections::HashMap;
use std::io;

use super::generators::{describe, generation};
use super::hashes::sha256;
use super::{Generators, Inputs};
use crate::engine::Engine;
use crate::package::{Access, Generation};
use crate::record::Listener;
use crate::store::blob::Blob;

/// What is wrong with the making of one input. Each text starts with the input's name.
pub enum Repeat {
    Fails(String),
    /// Each run gives another input.
    Varies(String),
    /// The generator repeats, and the package holds another input.
    IsStale(String),
}

/// Generates each input again, and compares it with the one in use.
///
/// If a stored input differs, either the generator varies or the file is stale. A second run tells
/// which: it agrees with the first only if the file is stale.
pub fn repeats(
    engine: &Engine,
    generators: &mut Generators,
    listener: &mut impl Listener,
) -> io::Result<Vec<Repeat>> {
    let source = |test: usize| &engine.package.files.inputs[test].source;
    let is_made = |test: &usize| matches!(source(*test).access, Access::Made(_));
    let mut tests = Inputs::All.of(engine);
    // There is no need to repeat an input that was just made as a copy, or with its published hash.
    tests.retain(|test| {
        let is_known = engine.package.file_test(*test).rules.hashes.is_some()
            || matches!(generation(engine, *test), Some(Generation::Copy(_)));
        source(*test).fault().is_none() && !(is_made(test) && is_known)
    });
    // For each input: `None` if it is the same again, and else its hash or the generator's failure.
    let first = generators.run(engine, &tests, 1, listener, |test, made| {
        let in_use = engine.context.reader.load_input(engine.package.file_test(test))??.bytes;
        Ok(match made {
            Ok(input) if input.has_same_bytes(&in_use)? => None,
            Ok(input) => Some(Ok(sha256(input.reader())?)),
            Err(cause) => Some(Err(cause)),
        })
    })?;
    let mut differing: Vec<_> =
        first.into_iter().filter_map(|(test, other)| Some((test, other?))).collect();
    differing.sort();

    let stored: Vec<usize> = differing
        .iter()
        .filter(|(test, hash)| hash.is_ok() && !is_made(test))
        .map(|own| own.0)
        .collect();
    let hash =
        |_, made: Result<_, _>| made.ok().map(|input: Blob| sha256(input.reader())).transpose();
    let second: HashMap<_, _> =
        generators.run(engine, &stored, 2, listener, hash)?.into_iter().collect();
    let fault = |(test, hash): (usize, Result<String, String>)| {
        let (name, command) = (source(test).name(), describe(engine, test));
        match hash {
            Err(cause) => Repeat::Fails(format!("{name}: {cause}")),
            Ok(hash) if second.get(&test).is_some_and(|own| own.as_ref() == Some(&hash)) => {
                Repeat::IsStale(name.into())
            }
            Ok(_) => Repeat::Varies(format!(
                "{name}: {command} does not repeat: each run gives another input"
            )),
        }
    };
    Ok(differing.into_iter().map(fault).collect())
}
