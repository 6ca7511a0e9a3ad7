//! Holding inputs to the judge's own limits and to tidy formatting.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};
use std::io::{self, BufRead};
use std::path::Path;

use super::Sink;
use crate::engine::{Engine, Refusal, Test, Weigh};
use crate::package::{Found, Input, Search, Source, table::Row};
use crate::problem::Limit;
use crate::record::{Hash, Record, Verdict};
use crate::text::{clean::Text, show};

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

    let rules = search.conventions();
    let looks_like_output = |path: &&Path| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        !name.starts_with(b".")
            && rules
                .iter()
                .flat_map(|rule| &rule.outputs)
                .any(|output| output.capture(name).is_some())
    };
    let mut orphans: Vec<_> = found
        .passed_over
        .iter()
        .map(Path::new)
        .filter(looks_like_output)
        .map(|path| path.display().to_string())
        .collect();
    orphans.sort();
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
    notes.extend(show::listing("orphaned output", orphans.into_iter()));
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
    if test.row.is_none() {
        findings
            .faults
            .extend(untidiness(&test.input.source).map_err(|error| test.unreadable(error))?);
    }
    if let Some(first) = findings.faults.first_mut() {
        *first = test.refuse(&first).message;
    }
    Ok(findings)
}

fn untidiness(source: &Source) -> io::Result<Vec<String>> {
    let mut bytes = Text::verbatim(source.open()?)?;
    let mark = encoding_rs::Encoding::for_bom(bytes.fill_buf()?).map(|(encoding, _)| encoding);
    if let Some(wide) = mark.filter(|&encoding| encoding != encoding_rs::UTF_8) {
        return Ok(vec![format!(
            "it is in {} with a byte-order mark (BOM), not plain ASCII",
            wide.name()
        )]);
    }
    let (mut returns, mut last) = (false, None);
    while let chunk @ [.., end] = bytes.fill_buf()? {
        (returns, last) = (returns || memchr::memchr(b'\r', chunk).is_some(), Some(*end));
        let length = chunk.len();
        bytes.consume(length);
    }
    let faults = [
        (mark.is_some(), "it starts with a byte-order mark (BOM)"),
        (returns, "its lines end in CRLF or CR, not LF"),
        (last != Some(b'\n'), "it does not end with a final newline"),
    ];
    Ok(faults.iter().filter(|(found, _)| *found).map(|(_, fault)| fault.to_string()).collect())
}
