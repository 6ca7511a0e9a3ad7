//! From the results of tests to those of groups, and of the whole problem.
//!
//! The tests are walked in the format's order, as a judge with one core would run them. So the
//! result does not depend on which other tests happen to have been run, or in what order.

use super::Verdict;
use super::grader::{CODES, Grader, Question};
use crate::package::{
    Class, Definition, Grading, GradingRule, Member, OnFailure, ScoreRule, Style, VerdictRule,
    Worth,
};
use std::collections::HashMap;

/// What stands in for the result of a group that the grader has not given yet.
const PENDING: (Verdict, f64) = (Verdict::Accepted, 0.0);

impl Verdict {
    /// `None` for a verdict that says nothing of the solution.
    pub fn class(self) -> Option<Class> {
        match self {
            Verdict::Solved | Verdict::Accepted | Verdict::Partial => Some(Class::Accepted),
            Verdict::WrongAnswer => Some(Class::WrongAnswer),
            Verdict::TimeLimit => Some(Class::TimeLimit),
            Verdict::RuntimeError | Verdict::MemoryLimit | Verdict::OutputLimit => {
                Some(Class::RuntimeError)
            }
            _ => None,
        }
    }

    /// Whether a group goes on after it, which partial credit allows.
    pub fn is_accepted(self) -> bool {
        self.class() == Some(Class::Accepted)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grade {
    pub verdict: Verdict,
    pub score: f64,
    /// Whether every test in it passed. A group's rule may accept it even if some did not.
    pub all_passed: bool,
}

/// The result of grading one solution, as far as its tests have been run.
pub struct Walk {
    /// The tests that count, in order. One with no result yet is taken to pass.
    pub reached: Vec<usize>,
    /// `None` for a group that was not reached, or whose requirements failed.
    pub groups: Vec<Option<Grade>>,
    /// What the grader did wrong, if anything.
    pub fault: Option<String>,
    /// The first question that the grader has yet to be asked. Until then, its group is taken to pass.
    pub question: Option<Question>,
}

impl Walk {
    /// The grade of the whole problem.
    pub fn overall(&self) -> Grade {
        self.groups[0].expect("the group of all the tests has no requirements")
    }
}

/// Gives the verdict and the score of a test, if it has been run.
pub type TestResults<'a> = &'a dyn Fn(usize) -> Option<(Verdict, Option<f64>)>;

/// Grades every group. It runs nothing, and takes only the replies that `grader` has already given.
pub fn walk(definition: &Definition, grader: Option<&Grader>, results: TestResults) -> Walk {
    let groups = vec![None; definition.groups.len()];
    let walk = Walk { reached: Vec::new(), groups, fault: None, question: None };
    let mut walker =
        Walker { definition, grader, results, walk, unknown: 0, blocked: HashMap::new() };
    walker.group(0);
    walker.walk
}

struct Walker<'a> {
    definition: &'a Definition,
    grader: Option<&'a Grader>,
    results: TestResults<'a>,
    walk: Walk,
    /// How many of the tests and groups so far have no result yet.
    unknown: usize,
    /// The groups whose requirements failed, with the verdict that they failed by.
    blocked: HashMap<usize, Verdict>,
}

impl Walker<'_> {
    fn group(&mut self, position: usize) -> Grade {
        let group = &self.definition.groups[position];
        let failure = |required: &usize| match self.walk.groups[*required] {
            Some(grade) => (!grade.all_passed).then_some(grade.verdict),
            None => Some(self.blocked.get(required).copied().unwrap_or(Verdict::Skipped)),
        };
        if let Some(verdict) = group.requires.iter().find_map(failure) {
            self.blocked.insert(position, verdict);
            return Grade { verdict, score: 0.0, all_passed: false };
        }
        let (mut members, unknown_before) = (Vec::new(), self.unknown);
        for member in &group.members {
            let grade = match *member {
                Member::Test(test) => self.test(test),
                Member::Group(inner) => self.group(inner),
            };
            members.push(grade);
            if !grade.verdict.is_accepted() && group.on_failure == OnFailure::Stop {
                break;
            }
        }
        // A member that could not be judged, as when the checker fails, leaves the group without a score.
        let unjudged = members
            .iter()
            .find(|member| member.verdict.class().is_none() && member.verdict != Verdict::Skipped);
        let (verdict, score) = match (unjudged, &group.grading) {
            (Some(member), _) => (member.verdict, 0.0),
            (None, Grading::Rule(rule)) => by_rule(rule, &members),
            // A grader is asked only about members whose results are all known.
            (None, Grading::Program { .. }) if self.unknown > unknown_before => PENDING,
            (None, Grading::Program { arguments }) => self.by_grader(arguments, &members),
        };
        let grade =
            Grade { verdict, score, all_passed: members.iter().all(|member| member.all_passed) };
        self.walk.groups[position] = Some(grade);
        grade
    }

    fn by_grader(&mut self, arguments: &[String], members: &[Grade]) -> (Verdict, f64) {
        let Some(grader) = self.grader else { return PENDING };
        let question = Question::new(arguments, members.iter().map(|own| (own.verdict, own.score)));
        match grader.reply_to(&question) {
            Some(Ok(result)) => result,
            Some(Err(fault)) => {
                self.walk.fault.get_or_insert(fault);
                (Verdict::CheckerFailed, 0.0)
            }
            None => {
                self.walk.question.get_or_insert(question);
                self.unknown += 1;
                PENDING
            }
        }
    }

    fn test(&mut self, position: usize) -> Grade {
        self.walk.reached.push(position);
        let result = (self.results)(position);
        self.unknown += usize::from(result.is_none());
        let (verdict, score) = result.unwrap_or((Verdict::Accepted, None));
        let otherwise = match self.definition.tests[position].rules.worth {
            Worth::Points { rejected, .. } => rejected,
            _ => 0.0,
        };
        // Partial credit counts as a pass only from a checker for Kattis, which gives it by accepting.
        let all_passed = verdict.is_accepted()
            && (verdict != Verdict::Partial || self.definition.judging.style == Style::Kattis);
        Grade { verdict, score: score.unwrap_or(otherwise), all_passed }
    }
}

/// `members` is never empty.
fn by_rule(rule: &GradingRule, members: &[Grade]) -> (Verdict, f64) {
    let members = if rule.only_last { &members[members.len() - 1..] } else { members };
    // To six decimals, as the judge's grader prints it. Thirds then add up to a whole.
    (verdict_by_rule(rule, members), (score_by_rule(rule, members) * 1e6).round() / 1e6)
}

fn verdict_by_rule(rule: &GradingRule, members: &[Grade]) -> Verdict {
    let verdicts = || members.iter().map(|member| member.verdict);
    let mut failures = verdicts().filter(|verdict| !verdict.is_accepted());
    let failure = match rule.verdict {
        _ if rule.accepts_any && verdicts().any(Verdict::is_accepted) => None,
        VerdictRule::FirstFailure => failures.next(),
        VerdictRule::WorstFailure => {
            failures.min_by_key(|verdict| CODES.iter().position(|(_, own)| own == verdict))
        }
        VerdictRule::AlwaysAccepted => None,
    };
    let partial = verdicts().find(|verdict| *verdict == Verdict::Partial);
    failure.or(partial).unwrap_or(Verdict::Accepted)
}

fn score_by_rule(rule: &GradingRule, members: &[Grade]) -> f64 {
    // Under `ScaledMin` a member's score is a share of 1, so only the product is rounded.
    let rounds_each = rule.rounds_down && !matches!(rule.score, ScoreRule::ScaledMin(_));
    let scores = members.iter().map(|member| {
        if rounds_each && member.verdict == Verdict::Partial {
            round_down(member.score)
        } else {
            member.score
        }
    });
    let all_passed = members.iter().all(|member| member.all_passed);
    match rule.score {
        ScoreRule::SumUnlessPerfect(points) if all_passed => points,
        ScoreRule::Sum | ScoreRule::SumUnlessPerfect(_) => scores.sum(),
        ScoreRule::Mean => scores.sum::<f64>() / members.len() as f64,
        ScoreRule::Min => scores.fold(f64::INFINITY, f64::min),
        ScoreRule::Max => scores.fold(f64::NEG_INFINITY, f64::max),
        ScoreRule::ScaledMin(points) => {
            let score = points * scores.fold(1.0, f64::min);
            if rule.rounds_down && !all_passed { round_down(score) } else { score }
        }
        ScoreRule::AllOrNothing(points) if all_passed => points,
        ScoreRule::Penalty(points) if !all_passed => -points,
        ScoreRule::AllOrNothing(_) | ScoreRule::Penalty(_) => 0.0,
    }
}

/// In binary, 0.29 times 100 is just under 29, which must not become 28.
fn round_down(score: f64) -> f64 {
    (score + 1e-9).floor()
}
