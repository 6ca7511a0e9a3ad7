//! The HTML report: one file that needs nothing else.

mod cases;
mod comparison;
mod matrix;
mod package;
mod plot;
mod ranking;
mod selection;
mod submissions;
mod table;
mod times;
mod trend;

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::selection::Selection;
use self::submissions::Submissions;
use super::matrix::Matrices;
use super::trend::Trend;
use super::{Format, Mood, Out, conclusions, facts, headline, mood, notes, tally};
use crate::record::{About, Entry, Ranking, Summary};
use crate::text::show;

const MOST_NOTES: usize = 50;

struct Html {
    out: Out,
    selection: Selection,
    matrices: Matrices,
    submissions: Submissions,
}

pub(super) fn start(out: Out) -> io::Result<Box<dyn Format>> {
    Ok(Box::new(Html {
        out,
        selection: Selection::new(),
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
            None => body(about, summary, &self.selection, std::mem::take(&mut self.matrices)),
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

fn header(about: &About, summary: &Summary) -> Markup {
    let class = match mood(about, summary) {
        Mood::Good => "good",
        Mood::Warning => "warn",
        Mood::Bad => "bad",
    };
    html! { header.(class) {
        p.kicker { "dpbatch " (text(&about.command)) " · " (text(about.name())) }
        h1 { (headline(about, summary)) }
        p { (tally(about, summary)) "." }
        @for sentence in conclusions(about) { p { (lines(&sentence)) } }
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
            section { h2 { "Problems" } @for problem in ranking.problems { (package::problem(problem)) } }
        }
        (parts.sections)
        (footer(about, summary))
    }
}

fn body(about: &About, summary: &Summary, selection: &Selection, matrices: Matrices) -> Markup {
    let matrices: Vec<_> = matrices.worth_showing().collect();
    let chosen = cases::choose(selection, summary);
    html! {
        (header(about, summary))
        (asides(&notes(about, summary)))
        (matrix::standings(summary))
        @if about.packages.len() > 1 { (package::overview(about)) }
        @for (package, number) in about.packages.iter().zip(1..) {
            (package::package(package, number, about))
            @for matrix in matrices.iter().filter(|own| own.problem.as_ref() == Some(&package.name)) {
                (matrix::matrix(matrix, package.time_limit.as_ref().map(|limit| limit.nanos)))
            }
        }
        @if about.packages.is_empty() {
            @if summary.failed() > 0 { (cases::failures(&chosen, summary)) }
            @if let Some(own) = Trend::of(&about.trend) { (trend::trend(&own)) }
            @if let Some(own) = &about.comparison { (comparison::comparison(own, &selection.changes, summary)) }
            @for matrix in &matrices { (matrix::matrix(matrix, None)) }
            (times::times(summary, selection))
            (cases::table(&chosen, summary))
        }
        (footer(about, summary))
    }
}
