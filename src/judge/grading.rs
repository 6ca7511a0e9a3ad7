//! From the results of tests to those of groups, and of the whole problem.
//!
//! The tests are walked in the format's order, as a judge with one core would run them. So the
//! result does not depend on which other tests happen to have been run, or in what order.

use std::collections::HashMap;
use std::io;
use std::sync::Mutex;

use super::Verdict;
use crate::exec::{End, Executor, Limits, Program};
use crate::package::{
    Class, Definition, Grading, GradingRule, Member, OnFailure, ScoreRule, Style, VerdictRule,
    Worth,
};
use crate::support::lock;
use crate::text::show;

/// The codes that graders use, from the worst.
const CODES: [(&str, Verdict); 7] = [
    ("JE", Verdict::CheckerFailed),
    ("RTE", Verdict::RuntimeError),
    ("MLE", Verdict::MemoryLimit),
    ("TLE", Verdict::TimeLimit),
    ("OLE", Verdict::OutputLimit),
    ("WA", Verdict::WrongAnswer),
    ("AC", Verdict::Accepted),
];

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
    /// Whether every test in it was accepted, whatever its verdict says.
    pub is_clean: bool,
}

pub struct Walk {
    /// The tests that count, in order. One with no result yet is taken to pass.
    pub reached: Vec<usize>,
    /// `None` for a group that was not reached, or whose requirements failed.
    pub groups: Vec<Option<Grade>>,
    /// What the grader did wrong, if anything.
    pub fault: Option<String>,
}

/// The package's own grader, which is asked each question once.
pub struct Grader {
    program: Program,
    answers: Mutex<HashMap<Question, Answer>>,
}

/// The arguments, and the text on standard input.
type Question = (Vec<String>, String);
/// A verdict and a score, or what the grader did wrong.
type Answer = Result<(Verdict, f64), String>;

/// Gives the verdict and the score of a test, if it has been run.
pub type Results<'a> = &'a dyn Fn(usize) -> Option<(Verdict, Option<f64>)>;

pub fn walk(
    definition: &Definition,
    grader: Option<(&Grader, &dyn Executor)>,
    results: Results,
) -> io::Result<Walk> {
    let walk =
        Walk { reached: Vec::new(), groups: vec![None; definition.groups.len()], fault: None };
    let mut walker =
        Walker { definition, grader, results, walk, unknown: 0, blocked: HashMap::new() };
    walker.group(0)?;
    Ok(walker.walk)
}

struct Walker<'a> {
    definition: &'a Definition,
    grader: Option<(&'a Grader, &'a dyn Executor)>,
    results: Results<'a>,
    walk: Walk,
    /// The tests so far that have no result.
    unknown: usize,
    /// The groups whose requirements failed, with the verdict that they failed by.
    blocked: HashMap<usize, Verdict>,
}

impl Walker<'_> {
    fn group(&mut self, position: usize) -> io::Result<Grade> {
        let group = &self.definition.groups[position];
        let failure = |required: &usize| match self.walk.groups[*required] {
            Some(grade) => (!grade.is_clean).then_some(grade.verdict),
            None => Some(self.blocked.get(required).copied().unwrap_or(Verdict::Skipped)),
        };
        if let Some(verdict) = group.requires.iter().find_map(failure) {
            self.blocked.insert(position, verdict);
            return Ok(Grade { verdict, score: 0.0, is_clean: false });
        }
        let (mut members, unknown_before) = (Vec::new(), self.unknown);
        for member in &group.members {
            let grade = match *member {
                Member::Test(test) => self.test(test),
                Member::Group(inner) => self.group(inner)?,
            };
            members.push(grade);
            if !grade.verdict.is_accepted() && group.on_failure == OnFailure::Stop {
                break;
            }
        }
        let unjudged = members
            .iter()
            .find(|member| member.verdict.class().is_none() && member.verdict != Verdict::Skipped);
        let (verdict, score) = match (unjudged, &group.grading, self.grader) {
            (Some(member), ..) => (member.verdict, 0.0),
            (_, Grading::Rule(rule), _) => by_rule(rule, &members),
            (_, Grading::Program { arguments }, Some((grader, executor)))
                if self.unknown == unknown_before =>
            {
                grader.grade(executor, arguments, &members)?.unwrap_or_else(|fault| {
                    self.walk.fault.get_or_insert(fault);
                    (Verdict::CheckerFailed, 0.0)
                })
            }
            _ => (Verdict::Accepted, 0.0),
        };
        let grade =
            Grade { verdict, score, is_clean: members.iter().all(|member| member.is_clean) };
        self.walk.groups[position] = Some(grade);
        Ok(grade)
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
        // Only a checker for Kattis has accepted an output that gets a part of the credit.
        let is_clean = verdict.is_accepted()
            && (verdict != Verdict::Partial || self.definition.judging.style == Style::Kattis);
        Grade { verdict, score: score.unwrap_or(otherwise), is_clean }
    }
}

/// `members` is never empty.
fn by_rule(rule: &GradingRule, members: &[Grade]) -> (Verdict, f64) {
    let members = if rule.only_last { &members[members.len() - 1..] } else { members };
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
    // The small sum keeps 0.29 times 100 from becoming 28.
    let rounded = |score: f64, is_whole| if is_whole { (score + 1e-9).floor() } else { score };
    let scores = members.iter().map(|member| {
        let is_scaled = matches!(rule.score, ScoreRule::ScaledMin(_));
        rounded(member.score, rule.rounds_down && member.verdict == Verdict::Partial && !is_scaled)
    });
    let is_clean = members.iter().all(|member| member.is_clean);
    let score = match rule.score {
        ScoreRule::SumUnlessPerfect(points) if is_clean => points,
        ScoreRule::Sum | ScoreRule::SumUnlessPerfect(_) => scores.sum(),
        ScoreRule::Mean => scores.sum::<f64>() / members.len() as f64,
        ScoreRule::Min => scores.fold(f64::INFINITY, f64::min),
        ScoreRule::Max => scores.fold(f64::NEG_INFINITY, f64::max),
        ScoreRule::ScaledMin(points) => {
            rounded(points * scores.fold(1.0, f64::min), rule.rounds_down && !is_clean)
        }
        ScoreRule::AllOrNothing(points) if is_clean => points,
        ScoreRule::Penalty(points) if !is_clean => -points,
        ScoreRule::AllOrNothing(_) | ScoreRule::Penalty(_) => 0.0,
    };
    let partial = verdicts().find(|verdict| *verdict == Verdict::Partial);
    // To six decimals, as the judge's grader prints it. Thirds then add up to a whole.
    (failure.or(partial).unwrap_or(Verdict::Accepted), (score * 1e6).round() / 1e6)
}

impl Grader {
    pub fn new(program: Program) -> Grader {
        Grader { program, answers: Mutex::default() }
    }

    fn grade(
        &self,
        executor: &dyn Executor,
        arguments: &[String],
        members: &[Grade],
    ) -> io::Result<Answer> {
        let line = |member: &Grade| {
            let code =
                CODES.iter().find(|(_, own)| *own == member.verdict).map_or("AC", |(code, _)| code);
            format!("{code} {:?}\n", member.score)
        };
        let question = (arguments.to_vec(), members.iter().map(line).collect::<String>());
        if let Some(answer) = lock(&self.answers).get(&question) {
            return Ok(answer.clone());
        }
        let mut execution = self.program.execution(Limits::JURY);
        execution.add_arguments(arguments);
        execution.stdin = question.1.as_str().into();
        let run = executor.run(&execution)?;
        let printed = String::from_utf8_lossy(&run.stdout.head(1000)?).into_owned();
        let read = || {
            let [code, score] = printed.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            let (_, verdict) = CODES[1..].iter().find(|(own, _)| *own == code)?;
            Some((*verdict, score.parse().ok().filter(|score: &f64| score.is_finite())?))
        };
        let answer = match (run.end, read()) {
            (End::Exited(0), Some(answer)) => Ok(answer),
            (End::Exited(0), None) => Err(format!(
                "printed {}, expected a verdict and a score",
                show::word(printed.trim().as_bytes())
            )),
            _ => Err(format!("failed: {}", run.describe(&Limits::JURY))),
        };
        let answer = answer.map_err(|cause| format!("the grader {} {cause}", self.program.name));
        lock(&self.answers).insert(question, answer.clone());
        Ok(answer)
    }
}
