//! Each submission of `grade`, test by test.

use std::collections::HashMap;

use maud::{Markup, html};

use super::package::mood;
use super::table::{Cell, HtmlTable, Kind};
use super::{lines, text};
use crate::judge::Verdict;
use crate::record::{Entry, Mark, PackageResult, SolutionResult, short_score};
use crate::report::grade::score_of_best;
use crate::report::or_blank;
use crate::text::show;

/// Beyond this many tests in all, only the first failure of each submission is kept.
const MOST_TESTS: usize = 12_000;

#[derive(Default)]
pub struct Submissions {
    /// By problem and solution.
    all: HashMap<(String, String), Tests>,
    kept: usize,
}

#[derive(Default)]
struct Tests {
    kept: Vec<Test>,
    count: u64,
    has_failed: bool,
}

struct Test {
    source: String,
    verdict: Verdict,
    score: Option<f64>,
    time_ns: Option<u64>,
    memory_bytes: Option<u64>,
    message: String,
}

impl Submissions {
    pub fn add(&mut self, entry: &Entry) {
        let (Some(problem), Some(solution)) = (&entry.test.problem, entry.solution()) else {
            return;
        };
        let tests = self.all.entry((problem.to_string(), solution.into())).or_default();
        let verdict = entry.verdict();
        let is_first_failure =
            !tests.has_failed && !verdict.passed() && verdict != Verdict::Skipped;
        tests.has_failed |= is_first_failure;
        tests.count += 1;
        if self.kept < MOST_TESTS || is_first_failure {
            self.kept += 1;
            tests.kept.push(Test {
                source: entry.test.name(),
                verdict,
                score: entry.score(),
                time_ns: entry.time_ns(),
                memory_bytes: entry.usage().map(|usage| usage.memory_bytes),
                message: show::clip(entry.message(), 1000).into(),
            });
        }
    }

    /// `None` if nothing was handed in. The section's id is `id`, and that of its cell `cell-{id}`.
    pub fn section(&self, mark: &Mark, problem: &PackageResult, id: &str) -> Option<Markup> {
        let result = mark.result.as_ref()?;
        let tests = self.all.get(&(problem.name.clone(), result.name.clone()));
        Some(html! { section id=(id) {
            h2 {
                (text(&mark.contestant)) " on " (text(&problem.name)) ": " (score_of_best(mark, problem)) " "
                span.badge.(mood(result.verdict)) { (mark.status()) }
            }
            p.note { code { (text(&result.name)) } " · " a href={ "#cell-" (id) } { "Back to the ranking" } }
            @if !mark.reason().is_empty() { pre { (lines(mark.reason())) } }
            (groups(result, problem))
            @if let Some(tests) = tests { (tests.table(problem)) }
        } })
    }
}

fn groups(result: &SolutionResult, problem: &PackageResult) -> Markup {
    let mut table = HtmlTable::new(problem.groups.iter().map(|group| (&**group, Kind::Tile)));
    if !result.groups.is_empty() && !problem.groups.is_empty() {
        table.push(result.groups.iter().map(|group| {
            let score = or_blank(group.score.map(|score| short_score(score) + " "));
            let words = score + group.verdict.abbreviation();
            Cell::tile(html! { (words) }, &words, mood(group.verdict), 0.25)
                .titled(group.verdict.name())
        }));
    }
    table.render()
}

impl Tests {
    fn table(&self, problem: &PackageResult) -> Markup {
        let mut table = HtmlTable::new([
            ("test", Kind::Name),
            ("verdict", Kind::Word),
            ("score", Kind::Figure),
            ("time", Kind::Figure),
            ("memory", Kind::Figure),
            ("message", Kind::Prose),
        ]);
        let folder = format!("{}/", problem.path.trim_end_matches('/'));
        for test in &self.kept {
            let name = test.source.strip_prefix(&folder).unwrap_or(&test.source);
            table.push([
                Cell::text(name.strip_prefix("data/").unwrap_or(name)),
                Cell::badge(test.verdict.name(), mood(test.verdict)),
                Cell::text(&or_blank(test.score.map(short_score))),
                Cell::text(&or_blank(test.time_ns.map(|nanos| show::nanos(nanos as f64)))),
                Cell::text(&or_blank(test.memory_bytes.map(|bytes| show::bytes(bytes as f64)))),
                Cell::lines(&test.message),
            ]);
        }
        let left_out = self.count - self.kept.len() as u64;
        html! {
            (table.render())
            @if left_out > 0 { p.note {
                "Left out to keep this page small: " (show::grouped(left_out)) " of "
                (show::count(self.count, "test")) ". The JSON report has them all."
            } }
        }
    }
}
