//! A saved run as the old side, and the matching of new inputs to its own by their contents.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io;

use super::CompareError;
use super::inputs::{Timed, per_input};
use crate::record::{About, Entries, Metric, Run, Span};

pub struct Baseline {
    pub(super) about: About,
    inputs: Inputs,
}

impl Baseline {
    /// For a new run that measures `metric`.
    pub fn new(run: Run, metric: Metric) -> Result<Baseline, CompareError> {
        if run.about.stopped.is_some() {
            return Err(CompareError::PartialBaseline);
        }
        if run.about.metric != metric {
            return Err(CompareError::OtherMetric { old: run.about.metric, new: metric });
        }
        Ok(Baseline { inputs: Inputs::of(run.entries)?, about: run.about })
    }

    pub(super) fn matching(&self, new: &Names) -> io::Result<Matching<'_>> {
        let sides = [&self.inputs.names, new];
        let mut matching = Matching {
            by_package: sides.iter().any(|side| side.packages.len() > 1),
            by_solution: sides.iter().any(|side| side.solutions.len() > 1),
            hasher: RandomState::new(),
            old: &self.inputs,
            spans: HashMap::new(),
        };
        for spanned in self.inputs.entries.with_spans() {
            let (span, entry) = spanned?;
            if let Some(key) = matching.key(&entry.into()) {
                matching.spans.entry(key).or_insert(span);
            }
        }
        Ok(matching)
    }
}

/// One side of a comparison, with one entry an input.
pub(super) struct Inputs {
    entries: Entries,
    pub names: Names,
}

impl Inputs {
    pub fn of(cases: Entries) -> io::Result<Inputs> {
        let mut names = Names::default();
        let inputs = per_input(&cases).map(|input| input.inspect(|own| names.add(own)));
        Ok(Inputs { entries: Entries::collect(inputs.map(|input| Ok(input?.into())))?, names })
    }

    pub fn iter(&self) -> impl Iterator<Item = io::Result<Timed>> {
        self.entries.iter().map(|entry| entry.map(Timed::from))
    }
}

/// The packages and the solutions of one side.
#[derive(Default)]
pub(super) struct Names {
    packages: HashSet<String>,
    solutions: HashSet<String>,
}

impl Names {
    pub fn add(&mut self, input: &Timed) {
        self.packages.extend(input.package().map(Into::into));
        self.solutions.extend(input.solution_in_package().map(Into::into));
    }
}

/// A hash of an input's content, and of its package and its solution where those count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(u64);

/// The inputs that both sides have.
pub(super) struct Overlap {
    keys: HashSet<Key>,
    /// How many of the new inputs have a time or a count on both sides. The gate divides its risk
    /// by this, so it must be known before the first of them is judged.
    pub measured: usize,
}

impl Overlap {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }
}

/// Finds the old side of a new input.
///
/// The names of packages and of solutions must match only where a run has several, so that a lone
/// program or package may be renamed.
pub(super) struct Matching<'a> {
    by_package: bool,
    by_solution: bool,
    hasher: RandomState,
    old: &'a Inputs,
    spans: HashMap<Key, Span>,
}

impl Matching<'_> {
    fn key(&self, input: &Timed) -> Option<Key> {
        let package = input.package().filter(|_| self.by_package);
        let solution = input.solution_in_package().filter(|_| self.by_solution);
        Some(Key(self.hasher.hash_one((input.test.input_hash?, package, solution))))
    }

    pub fn overlap(&self, new: &Inputs) -> io::Result<Overlap> {
        let mut overlap = Overlap { keys: HashSet::new(), measured: 0 };
        for input in new.iter() {
            let input = input?;
            if let Some(before) = self.old_side_of(&input)? {
                overlap.keys.extend(self.key(&input));
                overlap.measured += usize::from(input.values_beside(&before).is_some());
            }
        }
        Ok(overlap)
    }

    /// The names of the inputs that only the old side has.
    pub fn removed(&self, overlap: &Overlap) -> io::Result<Vec<String>> {
        let mut removed = Vec::new();
        if overlap.keys.len() == self.spans.len() {
            return Ok(removed);
        }
        for before in self.old.iter() {
            let before = before?;
            if self.key(&before).is_some_and(|key| !overlap.keys.contains(&key)) {
                removed.push(self.name(&before));
            }
        }
        Ok(removed)
    }

    pub fn old_side_of(&self, input: &Timed) -> io::Result<Option<Timed>> {
        let span = self.key(input).and_then(|key| self.spans.get(&key));
        let entry = span.and_then(|span| self.old.entries.at(span.clone()).next());
        Ok(entry.transpose()?.map(Timed::from))
    }

    /// What the lists of added and removed inputs call it.
    pub fn name(&self, input: &Timed) -> String {
        input.test.name_with(input.judgement.solution.as_deref().filter(|_| self.by_solution))
    }
}
