//! Which tests are the same, by their bytes, so that nothing is run twice.

use std::collections::HashMap;
use std::hash::Hash;
use std::io::{self, Read};

use xxhash_rust::xxh3::Xxh3;

use crate::engine::Engine;
use crate::package::{Definition, Rules, Source};

pub type Digest = u128;

pub struct Contents {
    /// Of each test's input, with the files that come with it.
    pub inputs: Vec<Digest>,
    /// `None` where the answer is missing.
    pub answers: Vec<Option<Digest>>,
    /// The tests on which a solution does the same, and the position here of each test.
    pub runs: Vec<Vec<usize>>,
    pub run_of: Vec<usize>,
}

impl Contents {
    pub fn read(engine: &Engine, definition: &Definition) -> io::Result<Contents> {
        let (mut inputs, mut answers) = (Vec::new(), Vec::new());
        let of_source = |source: &Source, rules: Option<&Rules>| {
            if source.fault().is_some() {
                return digest(source.name().as_bytes(), None);
            }
            let digest = source.open().and_then(|bytes| digest(bytes, rules));
            digest.map_err(|error| {
                io::Error::other(format!("cannot read {}: {error}", source.name()))
            })
        };
        let work = |position| {
            let test = engine.package.file_test(position);
            let answer = test.input.expected().filter(|file| !file.is_missing());
            (
                (
                    of_source(&test.input.source, Some(test.rules)),
                    answer.map(|file| of_source(file, None)),
                ),
                64,
            )
        };
        engine.context.pool.in_order(0..definition.tests.len(), work, |(input, answer)| {
            inputs.push(input?);
            answers.push(answer.transpose()?);
            io::Result::Ok(())
        })?;

        let runs = alike(0..inputs.len(), |test| {
            let rules = &definition.tests[test].rules;
            let judging = definition
                .judging
                .is_dialogue()
                .then_some((answers[test], &rules.checker_arguments));
            let limits = (rules.time_limit, rules.memory_limit, rules.output_limit);
            (inputs[test], &rules.arguments, limits, judging)
        });
        let mut run_of = vec![0; inputs.len()];
        for (run, tests) in runs.iter().enumerate() {
            tests.iter().for_each(|&test| run_of[test] = run);
        }
        Ok(Contents { inputs, answers, runs, run_of })
    }
}

pub fn digest(mut bytes: impl Read, rules: Option<&Rules>) -> io::Result<Digest> {
    let mut hasher = Xxh3::new();
    let mut add = |bytes: &mut dyn Read| {
        let (mut buffer, mut length) = ([0; 32 << 10], 0);
        while let count @ 1.. = bytes.read(&mut buffer)? {
            hasher.update(&buffer[..count]);
            length += count as u64;
        }
        hasher.update(&length.to_le_bytes());
        io::Result::Ok(())
    };
    add(&mut bytes)?;
    for (name, contents) in rules.iter().flat_map(|rules| &rules.files) {
        add(&mut name.as_bytes())?;
        add(&mut contents.reader())?;
    }
    Ok(hasher.digest128())
}

/// The items that share a key, in the order in which each key first comes.
pub fn alike<K: Hash + Eq>(
    items: impl Iterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<Vec<usize>> {
    let (mut positions, mut sets) = (HashMap::new(), Vec::<Vec<usize>>::new());
    for item in items {
        let position = *positions.entry(key(item)).or_insert(sets.len());
        sets.resize_with(sets.len().max(position + 1), Vec::new);
        sets[position].push(item);
    }
    sets
}
