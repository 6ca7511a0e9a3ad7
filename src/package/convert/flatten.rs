//! From a tree of groups to the list of subtasks that gives the same scores.

use std::collections::HashMap;
use std::ops::Range;

use crate::package::scheme::{Points, Scheme, Subtask};
use crate::package::{
    Definition, Grading, GradingRule, Group, Member, OnFailure, ScoreRule, VerdictRule, Worth,
};

/// The scheme, and what it lacks of the original.
pub fn flatten(definition: &Definition) -> (Scheme, Vec<String>) {
    if definition.scoring.is_none() {
        return (Scheme::pass_fail(definition.tests.len()), Vec::new());
    }
    let scheme = Scheme::scored(Vec::new());
    let mut flattener = Flattener { definition, scheme, spans: HashMap::new(), losses: Vec::new() };
    flattener.add(0, Vec::new());
    flattener.losses.dedup();
    (flattener.scheme, flattener.losses)
}

struct Flattener<'a> {
    definition: &'a Definition,
    scheme: Scheme,
    /// The subtasks that each group has become.
    spans: HashMap<usize, Range<usize>>,
    losses: Vec<String>,
}

impl Flattener<'_> {
    fn lose(&mut self, group: &Group, what: &str) {
        let name = if group.name.is_empty() { "of all tests" } else { &group.name };
        self.losses.push(format!("the group {name}, which {what}"));
    }

    /// Adds the subtasks for the group at `position`, each of which `requires` these earlier ones.
    fn add(&mut self, position: usize, mut requires: Vec<usize>) {
        let (group, start) = (&self.definition.groups[position], self.scheme.subtasks.len());
        requires.extend(
            group.requires.iter().filter_map(|other| self.spans.get(other).cloned()).flatten(),
        );
        let rule = match group.grading {
            Grading::Rule(rule) => rule,
            Grading::Program { .. } => {
                self.lose(group, "is scored by a grader");
                GradingRule::default()
            }
        };
        self.scheme.rounds_down |= rule.rounds_down;
        if let ScoreRule::SumUnlessPerfect(points) = rule.score {
            self.scheme.perfect_score = Some(points);
        }
        let is_sum = matches!(rule.score, ScoreRule::Sum | ScoreRule::SumUnlessPerfect(_));
        // The least, the greatest and the mean of one score are all that score.
        let is_wrapper = group.members.len() == 1
            && matches!(rule.score, ScoreRule::Min | ScoreRule::Max | ScoreRule::Mean);
        if group.subgroups().next().is_some() && (is_sum || is_wrapper) {
            self.add_members(group, rule, requires);
        } else {
            let tests = self.tests_in(group);
            let points = self.points(group, rule, &tests);
            self.scheme
                .subtasks
                .push(Subtask { requires, ..Subtask::new(&group.name, tests, points) });
        }
        let span = start..self.scheme.subtasks.len();
        self.spans.insert(position, span.clone());
        // What requires a part of a group that became one subtask must take all of that.
        group.subgroups().for_each(|inner| _ = self.spans.entry(inner).or_insert(span.clone()));
    }

    fn add_members(&mut self, group: &Group, rule: GradingRule, mut requires: Vec<usize>) {
        for (at, member) in group.members.iter().enumerate() {
            let (start, is_last) = (self.scheme.subtasks.len(), at + 1 == group.members.len());
            match *member {
                Member::Group(inner) => self.add(inner, requires.clone()),
                Member::Test(test) => {
                    let points = Points::Each(vec![self.worth(group, test)]);
                    let subtask =
                        Subtask::new(format!("{}/{}", group.name, at + 1), vec![test], points);
                    self.scheme.subtasks.push(Subtask { requires: requires.clone(), ..subtask });
                }
            }
            if rule.only_last && !is_last {
                self.scheme.subtasks[start..]
                    .iter_mut()
                    .for_each(|own| own.points = Points::Least(0.0));
            }
            if group.on_failure == OnFailure::Stop && !is_last {
                if matches!(*member, Member::Group(inner) if self.forgives(&self.definition.groups[inner]))
                {
                    self.lose(group, "stops only at a part that fails altogether");
                }
                requires.extend(start..self.scheme.subtasks.len());
            }
        }
    }

    /// Whether it may be accepted though one of its tests fails.
    fn forgives(&self, group: &Group) -> bool {
        let is_lenient = |rule: &GradingRule| {
            (rule.accepts_any && group.members.len() > 1)
                || matches!(rule.verdict, VerdictRule::AlwaysAccepted)
        };
        matches!(&group.grading, Grading::Rule(rule) if is_lenient(rule))
            || group.subgroups().any(|inner| self.forgives(&self.definition.groups[inner]))
    }

    fn tests_in(&self, group: &Group) -> Vec<usize> {
        let of = |member: &Member| match *member {
            Member::Test(test) => vec![test],
            Member::Group(inner) => self.tests_in(&self.definition.groups[inner]),
        };
        group.members.iter().flat_map(of).collect()
    }

    fn worth(&mut self, group: &Group, test: usize) -> f64 {
        let Worth::Points { accepted, rejected, .. } = self.definition.tests[test].rules.worth
        else {
            return 0.0;
        };
        if rejected != 0.0 {
            self.lose(group, "gives points for a failed test");
        }
        if accepted.is_none() {
            self.lose(group, "has its points from the checker");
        }
        accepted.unwrap_or(0.0)
    }

    /// Whether each group within it scores the least of its members, and so of its tests.
    fn has_only_minima(&self, group: &Group) -> bool {
        group.subgroups().map(|inner| &self.definition.groups[inner]).all(|inner| {
            matches!(inner.grading, Grading::Rule(rule) if rule.score == ScoreRule::Min)
                && self.has_only_minima(inner)
        })
    }

    fn points(&mut self, group: &Group, rule: GradingRule, tests: &[usize]) -> Points {
        let worths: Vec<f64> = tests.iter().map(|&test| self.worth(group, test)).collect();
        let (last, others) = worths.split_last().expect("a group has tests");
        let is_flat = group.subgroups().next().is_none();
        let stops = group.on_failure == OnFailure::Stop && !others.is_empty();
        match rule.score {
            ScoreRule::AllOrNothing(points) => Points::AllOrNothing(points),
            ScoreRule::Penalty(points) => Points::Penalty(points),
            ScoreRule::ScaledMin(points) => Points::Least(points),
            ScoreRule::Min if self.has_only_minima(group) => {
                Points::Least(worths.iter().copied().fold(*last, f64::min))
            }
            ScoreRule::Sum if stops && others.iter().all(|&worth| worth == 0.0) => {
                Points::AllOrNothing(*last)
            }
            score => {
                if !is_flat {
                    self.lose(group, "does not add up the scores of its parts");
                } else if stops && worths.iter().any(|&worth| worth != 0.0) {
                    self.lose(group, "stops at its first failure and keeps the points so far");
                }
                match score {
                    ScoreRule::Max => Points::Best(worths),
                    ScoreRule::Mean => Points::Each(
                        worths.iter().map(|worth| worth / tests.len() as f64).collect(),
                    ),
                    _ => Points::Each(worths),
                }
            }
        }
    }
}
