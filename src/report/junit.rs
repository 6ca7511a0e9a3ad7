//! JUnit XML, for CI servers: a suite for each solution, and a test case for each entry.
//!
//! It is written here because quick-junit holds the whole report in memory, which came to 350 MB
//! for a million passing cases. Here the cases wait in spools, which spill to the disk.

use std::collections::HashSet;
use std::io::{self, Write};

use maud::html;
use xxhash_rust::xxh3::xxh3_64;

use super::{Format, Out, complaint, grade};
use crate::judge::Verdict;
use crate::record::{About, Entry, Expected, Mark, Objection, PackageResult, Summary};
use crate::store::blob::Spool;
use crate::text::show::plain;
use crate::text::value::Value;

struct Junit {
    out: Out,
    suites: Vec<Suite>,
    /// Hashes of the ids of rows so far. GitLab keeps only the first of two cases with one name.
    row_ids: HashSet<u64>,
}

#[derive(Default)]
struct Suite {
    solution: Option<String>,
    /// The totals come first in the file, so the cases wait here.
    cases: Spool,
    totals: Totals,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    tests: u64,
    failures: u64,
    nanos: u64,
}

struct Failure {
    kind: &'static str,
    message: String,
}

enum Status {
    Passed,
    Skipped,
    /// The failure of a solution that may be meant to fail.
    Noted(String),
    Failed(Failure),
}

impl From<Option<Failure>> for Status {
    fn from(failure: Option<Failure>) -> Status {
        failure.map_or(Status::Passed, Status::Failed)
    }
}

pub fn start(out: Out) -> io::Result<Box<dyn Format>> {
    Ok(Box::new(Junit { out, suites: Vec::new(), row_ids: HashSet::new() }))
}

fn seconds(nanos: u64) -> String {
    format!("{}.{:09}", nanos / 1_000_000_000, nanos % 1_000_000_000)
}

impl Totals {
    fn attributes(self, name: &str) -> String {
        let (name, time) = (html! { (plain(name)) }.0, seconds(self.nanos));
        let Totals { tests, failures, .. } = self;
        format!(r#"name="{name}" tests="{tests}" failures="{failures}" errors="0" time="{time}""#)
    }
}

impl Suite {
    fn add(&mut self, class: &str, name: &str, nanos: u64, status: Status) -> io::Result<()> {
        self.totals.tests += 1;
        self.totals.failures += u64::from(matches!(status, Status::Failed(_)));
        self.totals.nanos = self.totals.nanos.saturating_add(nanos);
        let case = html! {
            testcase classname=(plain(class)) name=(plain(name)) time=(seconds(nanos)) {
                @match status {
                    Status::Passed => {}
                    Status::Skipped => skipped {},
                    Status::Noted(note) => system-out { (plain(&note)) },
                    Status::Failed(Failure { kind, message }) => {
                        failure type=(kind) message=(plain(&message)) { (kind) ": " (plain(&message)) }
                    }
                }
            }
            "\n"
        };
        self.cases.write_all(case.0.as_bytes())
    }
}

impl Junit {
    fn suite(&mut self, solution: Option<&str>) -> &mut Suite {
        let known = self.suites.iter().rposition(|suite| suite.solution.as_deref() == solution);
        let at = known.unwrap_or_else(|| {
            self.suites.push(Suite { solution: solution.map(str::to_owned), ..Suite::default() });
            self.suites.len() - 1
        });
        &mut self.suites[at]
    }

    fn unique_name(&mut self, entry: &Entry) -> String {
        let name = entry.test.name();
        let (Some(Value::Text(_)), Some(line)) = (&entry.test.case, entry.test.line) else {
            return name;
        };
        let key = format!("{name}\0{}", entry.solution().unwrap_or_default());
        if self.row_ids.insert(xxh3_64(key.as_bytes())) {
            name
        } else {
            format!("{name} (line {line})")
        }
    }

    /// A case for each expectation, and one for each other error.
    fn add_package(&mut self, package: &PackageResult) -> io::Result<()> {
        for solution in &package.solutions {
            let kind = solution.expectation.name();
            let failure = (solution.expectation != Expected::Met)
                .then(|| Failure { kind, message: solution.reason.clone() });
            let suite = format!("{}/{}", package.name, solution.name);
            self.suite(Some(&suite)).add(&suite, "expectation", 0, failure.into())?;
        }
        for (error, number) in package.errors().zip(1..) {
            let failure = Failure { kind: "error", message: error.to_string() };
            self.suite(Some(&package.name)).add(
                &package.name,
                &format!("error {number}"),
                0,
                Status::Failed(failure),
            )?;
        }
        Ok(())
    }

    /// A low score is no failure; a submission that got none is.
    fn add_mark(&mut self, mark: &Mark, problem: &PackageResult) -> io::Result<()> {
        let mut message = grade::outcome(mark, problem);
        if !mark.reason().is_empty() {
            message += &format!(": {}", mark.reason());
        }
        let (name, status) = match (&mark.result, mark.score()) {
            (None, _) => (&mark.contestant, Status::Skipped),
            (Some(result), Some(_)) => (&result.name, Status::Noted(message)),
            (Some(result), None) => {
                (&result.name, Status::Failed(Failure { kind: mark.status(), message }))
            }
        };
        let suite = format!("{}/{name}", problem.name);
        self.suite(Some(&suite)).add(&suite, "score", 0, status)
    }

    /// Cases for what concerns the run as a whole.
    fn add_overall(&mut self, about: &About, summary: &Summary) -> io::Result<()> {
        let only = if let [only] = &self.suites[..] { only.solution.clone() } else { None };
        // The status of the case for a comparison, if the run has one.
        let mut comparison = about.comparison.as_ref().map(|_| Status::Passed);
        for (objection, number) in summary.objections(about).into_iter().zip(1..) {
            let failure = Failure { kind: objection.name(), message: objection.to_string() };
            match objection {
                Objection::InPackage(_) => {}
                Objection::Stopped(_) | Objection::Other(_) => {
                    let name = format!("the whole run ({number})");
                    self.suite(only.as_deref()).add(
                        "dpbatch",
                        &name,
                        0,
                        Status::Failed(failure),
                    )?;
                }
                _ => comparison = Some(Status::Failed(failure)),
            }
        }
        comparison.map_or(Ok(()), |status| {
            self.suite(only.as_deref()).add("dpbatch", "overall", 0, status)
        })
    }
}

impl Format for Junit {
    fn add(&mut self, entry: &Entry) -> io::Result<()> {
        let failure =
            entry.failed().then(|| Failure { kind: entry.outcome(), message: complaint(entry) });
        let (name, nanos) = (self.unique_name(entry), entry.time_ns().unwrap_or(0));
        let Some(solution) = entry.solution().filter(|_| entry.is_trial()) else {
            return self.suite(entry.solution()).add(
                &entry.test.source,
                &name,
                nanos,
                failure.into(),
            );
        };
        let suite = format!("{}/{solution}", entry.test.problem.as_deref().unwrap_or_default());
        let status = match entry.verdict() {
            Verdict::Skipped => Status::Skipped,
            Verdict::Accepted => Status::Passed,
            verdict => Status::Noted(format!("{}: {}", verdict.name(), entry.message())),
        };
        self.suite(Some(&suite)).add(&suite, &name, nanos, status)
    }

    fn finish(mut self: Box<Self>, about: &About, summary: &Summary) -> io::Result<Out> {
        for package in &about.packages {
            self.add_package(package)?;
            let mut marks = about.marks.iter().filter(|mark| mark.problem == package.name);
            marks.try_for_each(|mark| self.add_mark(mark, package))?;
        }
        self.add_overall(about, summary)?;
        let Junit { mut out, mut suites, .. } = *self;
        if suites.is_empty() {
            suites.push(Suite::default());
        }
        let run = format!("dpbatch {}", about.command);
        let sum = |part: fn(&Totals) -> u64| suites.iter().map(|suite| part(&suite.totals)).sum();
        let whole = Totals {
            tests: sum(|own| own.tests),
            failures: sum(|own| own.failures),
            nanos: about.wall_ns,
        };
        writeln!(
            out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>",
            whole.attributes(&run)
        )?;
        let is_alone = suites.len() == 1;
        for suite in suites {
            let attributes = match &suite.solution {
                _ if is_alone && about.packages.is_empty() => whole.attributes(&run),
                Some(solution) => suite.totals.attributes(solution),
                None => suite.totals.attributes(&run),
            };
            writeln!(out, "<testsuite {attributes}>")?;
            suite.cases.finish().write_to(&mut out)?;
            writeln!(out, "</testsuite>")?;
        }
        writeln!(out, "</testsuites>").map(|()| out)
    }
}
