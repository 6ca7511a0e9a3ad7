//! JUnit XML, for CI servers: a test case for each record.

use std::io::{self, Write};

use maud::html;

use super::{Format, Out, complaint, overall};
use crate::record::{About, Record, Summary};
use crate::store::spool::Spool;
use crate::text::show::plain;

struct Junit {
    out: Out,
    /// The totals come first in the file, so the cases wait here.
    cases: Spool,
}

pub fn start(out: Out) -> io::Result<Box<dyn Format>> {
    Ok(Box::new(Junit { out, cases: Spool::default() }))
}

fn seconds(nanos: u64) -> String {
    format!("{}.{:09}", nanos / 1_000_000_000, nanos % 1_000_000_000)
}

impl Junit {
    /// `failure` is its type and its message.
    fn case(
        &mut self,
        class: &str,
        name: &str,
        nanos: u64,
        failure: Option<(&str, String)>,
    ) -> io::Result<()> {
        let case = html! {
            testcase classname=(plain(class)) name=(plain(name)) time=(seconds(nanos)) {
                @if let Some((kind, message)) = failure {
                    failure type=(kind) message=(plain(&message)) { (kind) ": " (plain(&message)) }
                }
            }
            "\n"
        };
        self.cases.write_all(case.0.as_bytes())
    }
}

impl Format for Junit {
    fn add(&mut self, record: &Record) -> io::Result<()> {
        let failure = record.failed().then(|| (record.outcome(), complaint(record)));
        self.case(&record.source, &record.name(), record.time_ns.unwrap_or(0), failure)
    }

    fn finish(mut self: Box<Self>, about: &About, summary: &Summary) -> io::Result<Out> {
        let (mut tests, mut failures) = (summary.cases(), summary.failed());
        if let Some((comparison, sentence)) = about.comparison.as_ref().zip(overall(about)) {
            self.case(
                "dpbatch",
                "overall",
                0,
                comparison.is_slower().then_some(("slower", sentence)),
            )?;
            (tests, failures) = (tests + 1, failures + u64::from(comparison.is_slower()));
        }
        let name = html! { "dpbatch " (plain(&about.command)) }.0;
        let time = seconds(about.wall_ns);
        let totals = format!(
            r#"name="{name}" tests="{tests}" failures="{failures}" errors="0" time="{time}""#
        );
        writeln!(
            self.out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n<testsuite {totals}>"
        )?;
        io::copy(&mut self.cases.reader()?, &mut self.out)?;
        writeln!(self.out, "</testsuite>\n</testsuites>").map(|()| self.out)
    }
}
