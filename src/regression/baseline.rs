//! A saved run as the old side, and which of its inputs stands for which new one.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io;

use super::CompareError;
use super::inputs::{Timed, per_input};
use crate::record::{About, Entries, Metric, Place, Run};

pub struct Baseline {
    pub(super) about: About,
    pub(super) inputs: Inputs,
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
            old: &self.inputs.entries,
            places: HashMap::new(),
        };
        for placed in self.inputs.entries.with_places() {
            let (place, entry) = placed?;
            if let Some(key) = matching.key(&entry.into()) {
                matching.places.entry(key).or_insert(place);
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
pub(super) struct Key(u64);

/// Names count only where there are several, so that a lone program or package may be renamed.
pub(super) struct Matching<'a> {
    by_package: bool,
    by_solution: bool,
    hasher: RandomState,
    old: &'a Entries,
    places: HashMap<Key, Place>,
}

impl Matching<'_> {
    pub fn key(&self, input: &Timed) -> Option<Key> {
        let package = input.package().filter(|_| self.by_package);
        let solution = input.solution_in_package().filter(|_| self.by_solution);
        Some(Key(self.hasher.hash_one((input.test.input_hash?, package, solution))))
    }

    /// How many different inputs the old side has.
    pub fn old_count(&self) -> usize {
        self.places.len()
    }

    pub fn old_side_of(&self, input: &Timed) -> io::Result<Option<Timed>> {
        let place = self.key(input).and_then(|key| self.places.get(&key));
        let entry = place.and_then(|place| self.old.at(place.clone()).next());
        Ok(entry.transpose()?.map(Timed::from))
    }

    /// What the lists of added and removed inputs call it.
    pub fn name(&self, input: &Timed) -> String {
        input.test.name_with(input.judgement.solution.as_deref().filter(|_| self.by_solution))
    }
}
