//! Scoring as most judges have it: one list of subtasks, whose points add up.

use super::{Grading, GradingRule, Group, Member, OnFailure, ScoreRule, Worth};

#[derive(Clone, Debug, Default)]
pub struct Scheme {
    /// A test may be in several, if each of them scores by [`Points::Least`].
    pub subtasks: Vec<Subtask>,
    pub is_scored: bool,
    /// Whether partial credit is rounded down to whole points.
    pub rounds_down: bool,
    /// What a solution that passes every subtask scores, whatever their sum is.
    pub perfect_score: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Subtask {
    pub name: String,
    pub tests: Vec<usize>,
    pub points: Points,
    /// Earlier subtasks that must pass every test.
    pub requires: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Points {
    /// The sum of what its tests get, of these points each.
    Each(Vec<f64>),
    /// The greatest of the same.
    Best(Vec<f64>),
    /// These, times the least credit that one of its tests gets.
    Least(f64),
    AllOrNothing(f64),
    /// None, and these are taken away if a test fails. It comes last.
    Penalty(f64),
}

impl Points {
    pub fn most(&self) -> f64 {
        match self {
            Points::Each(points) => points.iter().sum(),
            Points::Best(points) => points.iter().copied().fold(0.0, f64::max),
            Points::Least(points) | Points::AllOrNothing(points) => *points,
            Points::Penalty(_) => 0.0,
        }
    }
}

impl Subtask {
    pub fn new(name: impl Into<String>, tests: Vec<usize>, points: Points) -> Subtask {
        Subtask { name: name.into(), tests, points, requires: Vec::new() }
    }
}

impl Scheme {
    /// Without a score, all that counts is whether every one of `count` tests passes.
    pub fn pass_fail(count: usize) -> Scheme {
        let all = Subtask::new("tests", (0..count).collect(), Points::AllOrNothing(100.0));
        Scheme { subtasks: vec![all], ..Scheme::default() }
    }

    pub fn scored(subtasks: Vec<Subtask>) -> Scheme {
        Scheme { subtasks, is_scored: true, ..Scheme::default() }
    }

    pub fn total(&self) -> f64 {
        let sum: f64 = self.subtasks.iter().map(|subtask| subtask.points.most()).sum();
        (sum * 1e6).round() / 1e6
    }

    /// All that the subtask at `position` requires, directly or not, in order.
    pub fn all_required(&self, position: usize) -> Vec<usize> {
        let mut is_required = vec![false; position + 1];
        is_required[position] = true;
        for at in (0..=position).rev() {
            if is_required[at] {
                self.subtasks[at].requires.iter().for_each(|&other| is_required[other] = true);
            }
        }
        (0..position).filter(|&at| is_required[at]).collect()
    }

    /// Puts each subtask after those that it requires. The error names one that is in a cycle.
    pub fn sort(&mut self) -> Result<(), String> {
        let (mut order, mut places) = (Vec::new(), vec![None; self.subtasks.len()]);
        let mut waiting: Vec<usize> = (0..self.subtasks.len()).rev().collect();
        while let Some(&first) = waiting.last() {
            let is_ready = |&at: &usize| {
                self.subtasks[at].requires.iter().all(|&other| places[other].is_some())
            };
            let ready = waiting.iter().rposition(is_ready);
            let next = waiting.remove(ready.ok_or_else(|| self.subtasks[first].name.clone())?);
            places[next] = Some(order.len());
            order.push(self.subtasks[next].clone());
        }
        for required in order.iter_mut().flat_map(|subtask| &mut subtask.requires) {
            *required = places[*required].expect("each has its place");
        }
        self.subtasks = order;
        Ok(())
    }

    /// The groups that grade it, and the first subtask and the worth of each of `count` tests.
    pub(super) fn groups(&self, count: usize) -> (Vec<Group>, Vec<Option<(usize, Worth)>>) {
        const BEFORE_SUBTASKS: usize = 2;
        let on_failure = if self.is_scored { OnFailure::GoOn } else { OnFailure::Stop };
        let rounds_down = self.rounds_down;
        let by = |score| Grading::Rule(GradingRule { score, rounds_down, ..Default::default() });
        let sum = self.perfect_score.map_or(ScoreRule::Sum, ScoreRule::SumUnlessPerfect);
        let mut groups = vec![
            Group { members: vec![Member::Group(1)], on_failure, ..Group::pass_fail("") },
            Group { on_failure, grading: by(sum), ..Group::pass_fail("subtasks") },
        ];
        // A test that serves several subtasks can only be worth a share, which each of them scales.
        let are_shared = self.subtasks.iter().map(|own| own.tests.len()).sum::<usize>() > count;
        let mut worths = vec![None; count];
        for (position, subtask) in self.subtasks.iter().enumerate() {
            let each = |points: f64| vec![points; subtask.tests.len()];
            let (score, on_failure, points) = match &subtask.points {
                Points::Each(points) => (ScoreRule::Sum, OnFailure::GoOn, points.clone()),
                Points::Best(points) => (ScoreRule::Max, OnFailure::GoOn, points.clone()),
                &Points::Least(points) if are_shared => {
                    (ScoreRule::ScaledMin(points), OnFailure::Stop, each(1.0))
                }
                &Points::Least(points) => (ScoreRule::Min, OnFailure::Stop, each(points)),
                &Points::AllOrNothing(points) => {
                    (ScoreRule::AllOrNothing(points), OnFailure::Stop, Vec::new())
                }
                &Points::Penalty(points) => {
                    (ScoreRule::Penalty(points), OnFailure::Stop, Vec::new())
                }
            };
            for (at, &test) in subtask.tests.iter().enumerate() {
                let worth =
                    points.get(at).filter(|_| self.is_scored).map(|&points| Worth::Points {
                        accepted: Some(points),
                        rejected: 0.0,
                        from_checker: Some([0.0, f64::INFINITY]),
                    });
                worths[test].get_or_insert((position, worth.unwrap_or(Worth::NotCounted)));
            }
            let parent = usize::from(!matches!(subtask.points, Points::Penalty(_)));
            groups[parent].members.push(Member::Group(BEFORE_SUBTASKS + position));
            groups.push(Group {
                members: subtask.tests.iter().copied().map(Member::Test).collect(),
                on_failure,
                grading: by(score),
                requires: subtask.requires.iter().map(|other| BEFORE_SUBTASKS + other).collect(),
                ..Group::pass_fail(&subtask.name)
            });
        }
        (groups, worths)
    }
}
