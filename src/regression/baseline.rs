//! A saved run as the old side, and which of its inputs stands for which new one.

use std::collections::{HashMap, HashSet};

use super::CompareError;
use super::inputs::{Timed, per_input};
use crate::record::{About, Metric, Run};
use crate::text::hash::Hash;

pub struct Baseline {
    pub(super) about: About,
    pub(super) inputs: Vec<Timed>,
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
        Ok(Baseline { about: run.about, inputs: per_input(run.entries) })
    }

    pub(super) fn matching(&self, new: &[&Timed]) -> Matching<'_> {
        let old: Vec<&Timed> = self.inputs.iter().collect();
        let sides = [&old[..], new];
        let mut matching = Matching {
            by_package: sides.iter().any(|side| has_several(side, Timed::package)),
            by_solution: sides.iter().any(|side| has_several(side, Timed::solution_in_package)),
            old: HashMap::new(),
        };
        matching.old =
            old.iter().rev().filter_map(|&own| Some((matching.key(own)?, own))).collect();
        matching
    }
}

fn has_several(inputs: &[&Timed], name: fn(&Timed) -> Option<&str>) -> bool {
    inputs.iter().filter_map(|own| name(own)).collect::<HashSet<_>>().len() > 1
}

/// An input's content, then its package and its solution where those count.
pub(super) type Key = (Hash, Option<String>, Option<String>);

/// Names count only where there are several, so that a lone program or package may be renamed.
pub(super) struct Matching<'a> {
    by_package: bool,
    by_solution: bool,
    old: HashMap<Key, &'a Timed>,
}

impl<'a> Matching<'a> {
    pub fn key(&self, input: &Timed) -> Option<Key> {
        let package = input.package().filter(|_| self.by_package);
        let solution = input.solution_in_package().filter(|_| self.by_solution);
        Some((input.test.input_hash?, package.map(Into::into), solution.map(Into::into)))
    }

    pub fn old_side_of(&self, input: &Timed) -> Option<&'a Timed> {
        self.old.get(&self.key(input)?).copied()
    }

    /// What the lists of added and removed inputs call it.
    pub fn name(&self, input: &Timed) -> String {
        input.test.name_with(input.judgement.solution.as_deref().filter(|_| self.by_solution))
    }
}
