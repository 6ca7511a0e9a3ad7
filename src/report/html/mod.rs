//! The HTML report: one file that needs nothing else.

mod charts;
mod matrix;
mod package;
mod plot;
mod ranking;
mod selection;
mod submissions;
mod table;

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::selection::Selection;
use self::submissions::Submissions;
use super::matrix::Matrices;
use super::{
    Format, Out, complaint, facts, headline, notes, or_blank, overall, scores, tally, time,
};
use crate::record::{About, Entry, Ranking, Summary, Timing};
use crate::text::show;
use crate::text::value::Value;

const MOST_NOTES: usize = 50;
const SHOWN_FAILURES: usize = 10;
/// The rows of the table that show before the reader asks for more.
const PAGE_ROWS: usize = 25;
/// What the table may take, which keeps the whole file under 5 MB.
const TABLE_BYTES: usize = 3_000_000;

struct Html {
    out: Out,
    selection: Selection,
    matrices: Matrices,
    submissions: Submissions,
}

pub(super) fn start(out: Out) -> io::Result<Box<dyn Format>> {
    Ok(Box::new(Html {
        out,
        selection: Selection::default(),
        matrices: Matrices::default(),
        submissions: Submissions::default(),
    }))
}

impl Format for Html {
    fn add(&mut self, entry: &Entry) -> io::Result<()> {
        if entry.is_trial() {
            self.submissions.add(entry);
        } else {
            self.selection.add(entry);
        }
        self.matrices.add(entry);
        Ok(())
    }

    fn finish(mut self: Box<Self>, about: &About, summary: &Summary) -> io::Result<Out> {
        let title = format!("{}: dpbatch {}", headline(about, summary), about.command);
        let body = match about.ranking() {
            Some(ranking) => grades(about, summary, &ranking, &self.submissions),
            None => body(
                about,
                summary,
                &self.selection.entries(summary.slowest()),
                std::mem::take(&mut self.matrices),
            ),
        };
        self.out.write_all(page(&title, body).as_bytes()).map(|()| self.out)
    }
}

/// A whole page in the report's style.
pub fn page(title: &str, body: Markup) -> String {
    let policy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { (text(title)) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { main { (body) } }
        }
    };
    markup.into_string()
}

/// Users' text, on one line and of bounded length.
fn text(text: &str) -> String {
    show::plain(&show::clip(text, 300)).into_owned()
}

/// The same, but with its lines kept, as a traceback or a compiler's error needs.
fn lines(message: &str) -> String {
    let message = show::clip(message.trim_end(), 2000).replace('\t', "    ");
    message.lines().map(show::plain).collect::<Vec<_>>().join("\n")
}

/// Lets a line break between the parts of a path.
fn breakable(text: &str) -> Markup {
    html! { @for part in text.split_inclusive('/') { (part) @if part.ends_with('/') { wbr; } } }
}

fn badge(entry: &Entry) -> Markup {
    let speed =
        entry.change().filter(|_| entry.verdict().passed()).map(|change| change.speed.name());
    let name = speed.unwrap_or(entry.outcome());
    let mood = if entry.failed() {
        "bad"
    } else if ["same", "inconclusive"].contains(&name) {
        "calm"
    } else {
        "good"
    };
    html! { span.badge.(mood) { (name) } }
}

fn header(about: &About, summary: &Summary) -> Markup {
    html! { header.(if summary.passed(about) { "good" } else { "bad" }) {
        p.kicker { "dpbatch " (text(&about.command)) " · " (text(about.name())) }
        h1 { (headline(about, summary)) }
        p { (tally(about, summary)) "." }
        @for score in scores(about) { p { (text(&score)) } }
        @if let Some(sentence) = overall(about) { p { (text(&sentence)) } }
    } }
}

fn asides(notes: &[String]) -> Markup {
    html! {
        @for note in notes.iter().take(MOST_NOTES) { p.aside { (lines(note)) } }
        @if notes.len() > MOST_NOTES { p.aside { "And " (notes.len() - MOST_NOTES) " more." } }
    }
}

fn footer(about: &About, summary: &Summary) -> Markup {
    html! { footer { dl { @for (name, value) in facts(about, summary) { div { dt { (name) } dd { (text(&value)) } } } } } }
}

fn grades(about: &About, summary: &Summary, ranking: &Ranking, tests: &Submissions) -> Markup {
    let parts = ranking::ranking(ranking, tests);
    let objections = summary.objections(about);
    html! {
        (header(about, summary))
        // One is enough to warn, and more would push the ranking off the screen.
        @if let Some(first) = objections.first() { p.aside {
            (lines(&first.to_string()))
            @if objections.len() > 1 { " " a href="#remarks" { "And " (objections.len() - 1) " more" } }
        } }
        (parts.table)
        div #remarks {
            (asides(&notes(about, summary)))
            @for problem in ranking.problems { (package::problem(problem)) }
        }
        (parts.sections)
        (footer(about, summary))
    }
}

fn body(about: &About, summary: &Summary, entries: &[&Entry], matrices: Matrices) -> Markup {
    let timings = summary.timings();
    let problems: Vec<&str> = timings.iter().map(|timing| &*timing.problem).collect();
    let matrices: Vec<_> = matrices.worth_showing().collect();
    let sampled = (entries.len() as u64) < summary.cases();
    html! {
        (header(about, summary))
        (asides(&notes(about, summary)))
        (matrix::standings(summary))
        @for package in &about.packages {
            (package::package(package, about.stopped.is_some()))
            @for matrix in matrices.iter().filter(|own| own.problem.as_ref() == Some(&package.name)) {
                (matrix::matrix(matrix, package.time_limit.as_ref().map(|limit| limit.nanos)))
            }
        }
        @for matrix in matrices.iter().filter(|_| about.packages.is_empty()) { (matrix::matrix(matrix, None)) }
        @if summary.failed() > 0 && about.packages.is_empty() { (failures(summary)) }
        @if about.trend.len() > 1 {
            section { h2 { "Trend" }
                p.note { "The geometric mean over the inputs that all runs share. The band reaches from the input that sped up most to the one that slowed most." }
                (charts::trend(&about.trend))
            }
        }
        @if let Some(comparison) = &about.comparison {
            section { h2 { "New time over old" } (charts::ratios(summary, comparison, entries)) }
        }
        @if !timings.is_empty() {
            section { h2 { "Solve times" }
                div.scroll { table {
                    thead { tr { @for (at, name) in Timing::HEADINGS.iter().enumerate() { th.n[at > 0] { (name) } } } }
                    tbody { @for (series, timing) in timings.iter().enumerate().take(50) { tr {
                        td { span.key.(plot::series(series)) {} (text(&timing.problem)) }
                        @for cell in &timing.cells()[1..] { td.n { (cell) } }
                    } } }
                } }
                div.pair {
                    figure { figcaption { "Cases by time" } (charts::histogram(summary, &problems)) }
                    figure {
                        figcaption { "Time against input size" @if sampled { ", for a sample" } }
                        (charts::scatter(summary, entries, &problems))
                    }
                }
            }
            (slowest(summary))
        }
        @if about.packages.is_empty() { (cases(entries, summary, about.comparison.is_some())) }
        (footer(about, summary))
        @if about.packages.is_empty() { script { (PreEscaped(include_str!("table.js"))) } }
    }
}

fn failures(summary: &Summary) -> Markup {
    let more = summary.failed().saturating_sub(SHOWN_FAILURES as u64);
    html! { section { h2 { "Failures" }
        div.scroll { table {
            thead { tr { th { "case" } th { "verdict" } th { "what went wrong" } } }
            tbody { @for entry in summary.failures().iter().take(SHOWN_FAILURES) { tr {
                td.name { (text(&summary.name_of(entry))) }
                td { (badge(entry)) }
                td.wrap {
                    (show::plain(&show::clip(&complaint(entry), 1000)))
                    @if entry.expected().is_some() && !entry.verdict().passed() {
                        span.note { "answer " code { (Value::brief(entry.answer())) } ", expected " code { (Value::brief(entry.expected())) } }
                    }
                }
            } } }
        } }
        @if more > 0 { p.note { a #more-failures href="#cases" { "And " (show::grouped(more)) " more" } } }
    } }
}

fn slowest(summary: &Summary) -> Markup {
    let longest = summary.slowest().first().and_then(|entry| entry.time_ns()).unwrap_or(1).max(1);
    html! { section { h2 { "Slowest cases" }
        div.scroll { table { tbody { @for entry in summary.slowest() { tr {
            @let percent = entry.time_ns().unwrap_or(0) as f64 * 100.0 / longest as f64;
            td.name { (text(&summary.name_of(entry))) }
            td.n { (time(entry)) }
            td.meter { span style=(format!("width:{percent:.1}%")) {} }
        } } } } }
    } }
}

fn cases(entries: &[&Entry], summary: &Summary, compared: bool) -> Markup {
    let has_expected = entries.iter().any(|entry| entry.expected().is_some());
    let has_usage = entries.iter().any(|entry| entry.usage().is_some());
    let has_message = entries.iter().any(|entry| !entry.message().is_empty());
    let row = |at: usize, entry: &Entry| {
        html! { tr hidden[at >= PAGE_ROWS] data-failed[entry.failed()] {
            td.name { (text(&summary.name_of(entry))) }
            td { (badge(entry)) }
            td.n { (Value::brief(entry.answer())) }
            @if has_expected { td.n { (Value::brief(entry.expected())) } }
            td.n data-sort=[entry.test.size] { (or_blank(entry.test.size.map(show::grouped))) }
            td.n data-sort=[entry.time_ns()] { (time(entry)) }
            @if has_usage {
                @let memory = entry.usage().map(|usage| usage.memory_bytes);
                td.n data-sort=[memory] { (or_blank(memory.map(|bytes| show::bytes(bytes as f64)))) }
            }
            @if compared {
                @let change = entry.change();
                td.n data-sort=[change.map(|c| c.ratio)] { (or_blank(change.map(|c| show::ratio(c.ratio)))) }
                td.n { (or_blank(change.map(|c| c.interval_text()))) }
            }
            @if has_message { td.wrap { (text(entry.message())) } }
        } }
    };
    let mut bytes = 0;
    let rows = entries.iter().enumerate().map(|(at, entry)| row(at, entry));
    let rows: Vec<Markup> = rows
        .take_while(|row| {
            bytes += row.0.len();
            bytes < TABLE_BYTES
        })
        .collect();
    let headings = [
        ("case", false, true),
        ("verdict", false, true),
        ("answer", true, true),
        ("expected", true, has_expected),
        ("size", true, true),
        ("time", true, true),
        ("memory", true, has_usage),
        ("ratio", true, compared),
        ("interval", true, compared),
        ("message", false, has_message),
    ];
    html! { section #cases { h2 { "Cases" }
        @if (rows.len() as u64) < summary.cases() {
            p.note {
                (show::grouped(rows.len() as u64)) " of " (show::grouped(summary.cases()))
                ": the first failures, the slowest cases and an even sample. The CSV and JSON reports have them all."
            }
        }
        div.controls {
            input #filter type="search" placeholder="Filter by name, verdict or message" aria-label="Filter the cases";
            label { input #failed-only type="checkbox"; " Failures only" }
            span #count .note aria-live="polite" {}
        }
        div.scroll { table {
            thead { tr { @for (name, numeric, _) in headings.iter().filter(|(.., shown)| *shown) {
                th.n[*numeric] { button type="button" { (name) } }
            } } }
            tbody data-page=(PAGE_ROWS) { @for row in rows { (row) } }
        } }
        button #more type="button" hidden { "Show more" }
        noscript { style { "tr[hidden] { display: table-row } .controls { display: none }" } }
    } }
}
