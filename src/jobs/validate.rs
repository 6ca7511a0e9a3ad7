//! Holding inputs to a built-in problem's limits and to tidy formatting, or to validators.

use std::collections::{BTreeMap, HashMap, hash_map};
use std::io;
use std::sync::atomic::Ordering::Relaxed;

use crate::engine::{Arrival, Engine, Weigh};
use crate::judge::{Validator, Validity};
use crate::package::{Input, Reader, Refusal, Shard, Test, Tests, table::Row};
use crate::problem::{Limit, formatting};
use crate::record::{Entry, Event, Finding, Listener, Subject};
use crate::support::slots;
use crate::text::hash::Hash;
use crate::text::show;

#[derive(Default)]
struct Inspection {
    problem: Option<&'static str>,
    hash: Option<Hash>,
    faults: Vec<String>,
    /// Each limit, with what was found widened over all the cases.
    limits: Vec<Limit>,
}

impl Weigh for Inspection {
    fn weight(&self) -> usize {
        size_of_val(&self.limits[..])
    }
}

/// Emits an entry for each file or row, and then notes on the data as a whole.
///
/// The engine's reader must hash the inputs, to find duplicates. A shard has no notes on the limits
/// that no test reaches, since another shard's may.
pub fn validate(
    engine: &Engine,
    shard: Option<Shard>,
    mut listener: impl Listener,
) -> io::Result<()> {
    let mut first_with = HashMap::new();
    let (mut duplicates, mut reached) = (Vec::new(), BTreeMap::<_, Vec<Limit>>::new());
    let inspect = |test: Test| {
        let refused = |Refusal { problem, message }| Inspection {
            problem,
            faults: vec![message],
            ..Inspection::default()
        };
        Ok(inspect(&engine.context.reader, test).unwrap_or_else(refused))
    };
    engine.each(inspect, |test, Inspection { problem, hash, faults, limits }| {
        if let Some(hash) = hash {
            let own = (test.input, test.row.map(Row::line));
            match first_with.entry(hash) {
                hash_map::Entry::Occupied(first) => duplicates.push([own, *first.get()]),
                hash_map::Entry::Vacant(slot) => _ = slot.insert(own),
            }
        }
        if let Some(problem) = problem {
            widen(reached.entry(problem).or_default(), limits);
        }
        let faults = (!faults.is_empty()).then(|| faults.join("; ").into());
        let test = Subject { problem: problem.map(Into::into), ..Subject::of(test) };
        listener(Event::Finished(&Entry { test, finding: Finding::Validated(faults) }))
    })?;

    let place = |(input, line): (&Input, Option<u64>)| {
        format!(
            "{}{}",
            input.source.name(),
            line.map(|line| format!(":{line}")).unwrap_or_default()
        )
    };
    let duplicates =
        duplicates.iter().map(|&[own, first]| format!("{} (as {})", place(own), place(first)));
    let mut notes = Vec::from_iter(show::listing("duplicate input", duplicates));
    let is_whole = shard.is_none() && !engine.context.cancellation.is_cancelled();
    for (problem, limits) in reached.iter().filter(|_| is_whole) {
        for Limit { name, found, allowed, .. } in limits.iter().filter(|limit| limit.worth_reaching)
        {
            let low = (found.start() > allowed.start()).then_some((
                "lower",
                allowed.start(),
                found.start(),
            ));
            let high =
                (found.end() < allowed.end()).then_some(("upper", allowed.end(), found.end()));
            notes.extend(low.into_iter().chain(high).map(|(end, limit, nearest)| {
                format!("No {problem} test reaches the {end} limit of {limit} for {name}; the nearest is {nearest}.")
            }));
        }
    }
    notes.iter().try_for_each(|note| listener(Event::Note(note)))
}

/// Emits an entry for each file or row, by what the `validators` say of it.
///
/// A package's own validator comes with its position there, by which each test gives it arguments.
pub fn validate_by_programs(
    engine: &Engine,
    validators: &[(Option<usize>, Validator)],
    mut listener: impl Listener,
) -> io::Result<()> {
    let Engine { context, package, tests_done } = engine;
    let validity = |tests: &Tests| {
        let test = tests.iter().next().expect("there is one test at a time");
        let input = match context.reader.input_to_validate(test)? {
            Ok(input) => input,
            Err(refusal) => return Ok(Validity::Invalid(refusal.message)),
        };
        let mut found = Validity::Valid;
        for (position, validator) in validators {
            let own = package.test_definition(tests.position).zip(*position);
            let arguments =
                own.map_or(&[][..], |(test, position)| &test.validator_arguments[position]);
            match validator.check(&*context.executor, &input, test.rules, arguments)? {
                Validity::Invalid(cause) => {
                    return Ok(Validity::Invalid(test.refuse(cause).message));
                }
                Validity::Unknown(cause) => found = Validity::Unknown(cause),
                Validity::Valid => {}
            }
        }
        io::Result::Ok(found)
    };
    let work = |tests| ((validity(&tests), tests), 0);
    slots::in_order(context.pool.threads(), package.tests(&context.reader, 1), work, |arrival| {
        let Arrival::InTurn((validity, tests)) = arrival else { return Ok(()) };
        let validity = validity?;
        tests_done.fetch_add(1, Relaxed);
        let told = |test| {
            listener(Event::Finished(&Entry {
                test: Subject::of(test),
                finding: Finding::of_validity(&validity),
            }))
        };
        tests.iter().try_for_each(told).inspect_err(|_| context.cancellation.cancel())
    })
}

fn widen(all: &mut Vec<Limit>, limits: Vec<Limit>) {
    for (all, own) in all.iter_mut().zip(&limits) {
        all.found =
            *all.found.start().min(own.found.start())..=*all.found.end().max(own.found.end());
    }
    if all.is_empty() {
        *all = limits;
    }
}

fn inspect(reader: &Reader, test: Test) -> Result<Inspection, Refusal> {
    let mut batches = reader.cases(test)?;
    let mut inspection =
        Inspection { problem: Some(batches.kind().name()), ..Inspection::default() };
    let (mut number, mut broken) = (0, Vec::new());
    for batch in &mut batches {
        let cases = batch.map_err(|invalid| test.place(invalid))?;
        for limits in (0..cases.len()).map(|index| cases.limits(index)) {
            number += 1;
            for Limit { name, found, allowed, .. } in &limits {
                let outside =
                    [found.start(), found.end()].into_iter().find(|value| !allowed.contains(value));
                if let Some(value) = outside.filter(|_| !broken.contains(name)) {
                    broken.push(name);
                    let (low, high) = (allowed.start(), allowed.end());
                    let range = if low == high {
                        format!("only {low}")
                    } else {
                        format!("{low} to {high}")
                    };
                    inspection.faults.push(format!(
                        "{name} is {value}, and the judge allows {range} (case {number})"
                    ));
                }
            }
            widen(&mut inspection.limits, limits);
        }
    }
    inspection.hash = batches.hash().map(Hash);
    if let Some(first) = inspection.faults.first_mut() {
        *first = test.refuse(&first).message;
    }
    if test.row.is_none() {
        let fault =
            formatting::first_fault(batches.kind(), reader.isa, || test.input.source.open());
        let fault = fault.map_err(|error| test.unreadable(error))?;
        inspection.faults.extend(fault.map(|fault| test.place(fault).message));
    }
    Ok(inspection)
}
