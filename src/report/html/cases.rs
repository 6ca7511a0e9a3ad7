//! The worst failures, and the table of cases to sort and filter.

use maud::{Markup, PreEscaped, html};

use super::lines;
use super::selection::{Chosen, Selection};
use super::table::{Cell, HtmlTable, Kind};
use crate::record::{Entry, Summary};
use crate::report::excerpts::excerpts;
use crate::report::{complaint, figure, or_blank};
use crate::text::show;

const SHOWN_FAILURES: usize = 10;
/// The rows of the table that show before the reader asks for more.
const PAGE_ROWS: usize = 25;
/// What the table may take, which keeps the whole file under 5 MB.
const TABLE_BYTES: usize = 3_800_000;

pub fn badge(entry: &Entry) -> Cell {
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
    Cell::badge(name, mood)
}

pub fn choose<'a>(selection: &'a Selection, summary: &Summary) -> Chosen<'a> {
    selection.choose(TABLE_BYTES, |entry| row(entry, summary).iter().map(Cell::bytes).sum())
}

pub fn failures(chosen: &Chosen, summary: &Summary) -> Markup {
    let mut table = HtmlTable::new([
        ("case", Kind::Name),
        ("verdict", Kind::Word),
        ("what went wrong", Kind::Prose),
    ]);
    let listed = chosen.entries.iter().take_while(|entry| entry.failed());
    for entry in listed.clone().take(SHOWN_FAILURES) {
        let (complaint, [answer, expected]) = (complaint(entry), excerpts(entry));
        let content = html! {
            (lines(&complaint))
            @if !expected.is_empty() && !entry.verdict().passed() {
                span.note { "answer " code { (answer) } ", expected " code { (expected) } }
            }
        };
        let what = Cell::new(content, &(complaint + &expected));
        table.push([Cell::text(&summary.name_of(entry)), badge(entry), what]);
    }
    let (listed, failed) = (listed.count() as u64, summary.failed());
    let more = failed.saturating_sub(SHOWN_FAILURES as u64);
    html! { section #failures { h2 { "Failures" }
        (table.render())
        @if more > 0 { p.note {
            @if listed < failed {
                "And " (show::grouped(more)) " more. This page lists "
                a #more-failures href="#cases" { (show::grouped(listed)) " of the " (show::grouped(failed)) }
                "; the CSV and JSON reports have them all."
            } @else {
                a #more-failures href="#cases" { "And " (show::grouped(more)) " more" }
            }
        } }
    } }
}

fn row(entry: &Entry, summary: &Summary) -> [Cell; 11] {
    let [answer, expected] = excerpts(entry);
    let (size, memory) = (entry.test.size, entry.usage().map(|usage| usage.memory_bytes));
    let [old, new, ratio, interval] = match entry.change() {
        Some(change) => {
            let low = change.interval.map(|[low, _]| low);
            let [old, new] = change.sides.values();
            let values = [Some(old), Some(new), Some(change.ratio), low];
            let cells = change.cells();
            std::array::from_fn(|at| Cell::text(&cells[at]).sorted_by(values[at]))
        }
        None => {
            let figure = Cell::text(&figure(entry)).sorted_by(entry.figure());
            [Cell::default(), figure, Cell::default(), Cell::default()]
        }
    };
    [
        Cell::text(&summary.name_of(entry)),
        badge(entry),
        Cell::text(&answer),
        Cell::text(&expected),
        Cell::text(&or_blank(size.map(show::grouped))).sorted_by(size),
        old,
        new,
        Cell::text(&or_blank(memory.map(|bytes| show::bytes(bytes as f64)))).sorted_by(memory),
        ratio,
        interval,
        Cell::lines(entry.message()),
    ]
}

pub fn table(chosen: &Chosen, summary: &Summary) -> Markup {
    let mut table = HtmlTable::new([
        ("case", Kind::Name),
        ("verdict", Kind::Word),
        ("answer", Kind::Answer),
        ("expected", Kind::Answer),
        ("size", Kind::Figure),
        ("old", Kind::Figure),
        (if chosen.changed > 0 { "new" } else { summary.metric.name() }, Kind::Figure),
        ("memory", Kind::Figure),
        ("ratio", Kind::Figure),
        ("interval", Kind::Figure),
        ("message", Kind::Prose),
    ]);
    for entry in &chosen.entries {
        table.push_marked(row(entry, summary), entry.failed());
    }
    let listed = chosen.entries.len() as u64;
    let left_out = summary.cases().saturating_sub(listed);
    html! { @if listed > 0 { section #cases data-left-out=(left_out) {
        h2 { @if left_out > 0 { "A sample of the cases" } @else { "Cases" } }
        @if left_out > 0 { p.note {
            (show::grouped(listed)) " of " (show::grouped(summary.cases())) ": "
            @if summary.failed() > 0 { "the worst failures, " }
            @if chosen.slowest > 0 { "the " (chosen.slowest) " slowest, " }
            @if chosen.changed > 0 { "the " (chosen.changed) " most changed, " }
            "and an even sample. Beyond those, sorting and filtering see only the sample. "
            "The CSV and JSON reports have every case."
        } }
        div.controls {
            input #filter type="search" placeholder="Filter by name, verdict or message" aria-label="Filter the cases";
            label { input #failed-only type="checkbox"; " Failures only" }
            span #count .note aria-live="polite" {}
        }
        (table.render_sortable(PAGE_ROWS))
        button #more type="button" hidden { "Show more" }
        noscript { style { "tr[hidden] { display: var(--row) } .controls { display: none }" } }
        script { (PreEscaped(include_str!("table.js"))) }
    } } }
}
