//! Holding inputs to the judge's own limits and to tidy formatting.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};
use std::io;

use super::Sink;
use crate::engine::{Engine, Refusal, Test, Weigh};
use crate::package::{Found, Input, Search, table::Row};
use crate::problem::{Limit, formatting};
use crate::record::{Hash, Record, Verdict};
use crate::text::show;

#[derive(Default)]
struct Findings {
    problem: Option<&'static str>,
    hash: Option<Hash>,
    faults: Vec<String>,
    /// Each limit, with what was found widened over all the cases.
    limits: Vec<Limit>,
}

impl Weigh for Findings {
    fn weight(&self) -> usize {
        size_of_val(&self.limits[..])
    }
}

/// Sends a record for each file or row, and returns the notes on the data as a whole.
/// `engine` must be hashing. A shard has no notes on what the whole would hold.
pub fn validate(
    engine: &Engine,
    found: &Found,
    search: &Search,
    sink: Sink,
) -> io::Result<Vec<String>> {
    let mut first_with = HashMap::new();
    let (mut duplicates, mut reached) = (Vec::new(), BTreeMap::<_, Vec<Limit>>::new());
    let inspect = |test: Test| {
        let refused = |Refusal { problem, message }| Findings {
            problem,
            faults: vec![message],
            ..Findings::default()
        };
        Ok(inspect(engine, test).unwrap_or_else(refused))
    };
    engine.each(&found.inputs, inspect, |test, Findings { problem, hash, faults, limits }| {
        let verdict = if faults.is_empty() { Verdict::Accepted } else { Verdict::InvalidInput };
        let record = Record {
            problem: problem.map(Into::into),
            verdict,
            message: faults.join("; ").into(),
            ..test.record()
        };
        if let Some(hash) = hash {
            let own = (test.input, test.row.map(Row::line));
            match first_with.entry(hash) {
                Entry::Occupied(first) => duplicates.push([own, *first.get()]),
                Entry::Vacant(slot) => _ = slot.insert(own),
            }
        }
        if let Some(problem) = problem {
            widen(reached.entry(problem).or_default(), limits);
        }
        sink(&record)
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
    notes.extend(found.overlooked().notes());
    for (problem, limits) in reached.iter().filter(|_| search.shard.is_none()) {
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
    Ok(notes)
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

fn inspect(engine: &Engine, test: Test) -> Result<Findings, Refusal> {
    let mut reader = engine.cases(test)?;
    let mut findings = Findings { problem: Some(reader.kind().name()), ..Findings::default() };
    let (mut number, mut broken) = (0, Vec::new());
    for batch in &mut reader {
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
                    findings.faults.push(format!(
                        "{name} is {value}, and the judge allows {range} (case {number})"
                    ));
                }
            }
            widen(&mut findings.limits, limits);
        }
    }
    findings.hash = reader.hash().map(Hash);
    if let Some(first) = findings.faults.first_mut() {
        *first = test.refuse(&first).message;
    }
    if test.row.is_none() {
        let fault = formatting::first_fault(reader.kind(), engine.isa, || test.input.source.open());
        let fault = fault.map_err(|error| test.unreadable(error))?;
        findings.faults.extend(fault.map(|fault| test.place(fault).message));
    }
    Ok(findings)
}
