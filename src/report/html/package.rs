//! What `verify` or `grade` found in one package.

use maud::{Markup, html};

use super::plot::{ACROSS, Scale, bar, percent, ruler, strip};
use super::table::{Cell, HtmlTable, Kind};
use super::{breakable, lines, text};
use crate::judge::Verdict;
use crate::record::{About, Expected, PackageResult, Severity};
use crate::report::or_blank;
use crate::text::show;

const MOST_REMARKS: usize = 100;

/// A run that was stopped may have left checks undone, and so finds no package ready.
fn readiness(package: &PackageResult, about: &About) -> (&'static str, &'static str) {
    if package.errors().next().is_some() {
        ("not ready", "bad")
    } else if about.stopped.is_some() {
        ("no errors so far", "calm")
    } else {
        ("ready", "good")
    }
}

/// Which packages of a contest are ready, before the long account of each.
pub fn overview(about: &About) -> Markup {
    let mut table = HtmlTable::new([
        ("package", Kind::Name),
        ("state", Kind::Word),
        ("errors", Kind::Figure),
        ("as expected", Kind::Figure),
    ]);
    for (package, number) in about.packages.iter().zip(1..) {
        let (name, (state, mood)) = (text(&package.name), readiness(package, about));
        let met = package.solutions.iter().filter(|own| own.expectation == Expected::Met).count();
        table.push([
            Cell::new(html! { a href={ "#package-" (number) } { (name) } }, &name),
            Cell::badge(state, mood),
            Cell::text(&package.errors().count().to_string()),
            Cell::text(&format!("{met} of {}", package.solutions.len())),
        ]);
    }
    html! { section { h2 { "Packages" } (table.render()) } }
}

/// `number` is its position in the run, from 1.
pub fn package(package: &PackageResult, number: usize, about: &About) -> Markup {
    let (state, mood) = readiness(package, about);
    html! { section id={ "package-" (number) } {
        h2 { (text(&package.name)) " " span.badge.(mood) { (state) } }
        (remarks(package))
        (solutions(package))
        @if let Some(limit) = &package.time_limit {
            figure { figcaption { "Slowest time of each solution; the dashed line is the limit. " (text(&limit.to_string())) } (chart(package, limit.nanos)) }
        }
        @if !package.toolchains.is_empty() { p.note { (show::plain(&package.toolchains.join(" · "))) } }
    } }
}

/// A problem of `grade`.
pub fn problem(problem: &PackageResult) -> Markup {
    html! {
        h3 { (text(&problem.name)) }
        (remarks(problem))
        p.note {
            @if let Some(best) = problem.best_score { "Worth " (show::score(best)) ". " }
            @if let Some(limit) = &problem.time_limit { (text(&limit.to_string())) " " }
            (show::plain(&problem.toolchains.join(" · ")))
        }
    }
}

fn remarks(package: &PackageResult) -> Markup {
    let folder = format!("{}/", package.path);
    html! {
        @for remark in package.remarks.iter().take(MOST_REMARKS) {
            @let is_error = remark.severity == Severity::Error;
            div.remark.(if is_error { "bad" } else { "calm" }) {
                span.badge { @if is_error { "error" } @else { "note" } } " "
                @let sentences = remark.to_string().replace('\n', " ");
                (breakable(&show::plain(&show::clip(sentences.strip_prefix(&folder).unwrap_or(&sentences), 1500))))
                @if !remark.detail.is_empty() { pre { (lines(&remark.detail)) } }
            }
        }
        @if package.remarks.len() > MOST_REMARKS { p.note { "And " (package.remarks.len() - MOST_REMARKS) " more." } }
    }
}

pub fn mood(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Solved | Verdict::Accepted => "good",
        Verdict::Skipped | Verdict::NotRun => "calm",
        Verdict::TimeLimit => "late",
        Verdict::Partial => "part",
        Verdict::RuntimeError | Verdict::MemoryLimit | Verdict::OutputLimit => "crash",
        _ => "bad",
    }
}

fn solutions(package: &PackageResult) -> Markup {
    let own = [
        ("solution", Kind::Name),
        ("expectation", Kind::Word),
        ("verdict", Kind::Word),
        ("score", Kind::Figure),
    ];
    let groups = package.groups.iter().map(|group| group.rsplit('/').next().unwrap_or_default());
    let mut table = HtmlTable::new(own.into_iter().chain(groups.map(|name| (name, Kind::Tile))));
    for solution in &package.solutions {
        let is_met = solution.expectation == Expected::Met;
        let own = [
            Cell::path(solution.short_name()),
            Cell::badge(solution.expectation.name(), if is_met { "good" } else { "bad" }),
            Cell::text(solution.verdict.name()),
            Cell::text(&or_blank(solution.score.filter(|_| package.is_scored).map(show::score))),
        ];
        table.push(own.into_iter().chain(solution.groups.iter().map(|group| {
            let words = group.to_string();
            Cell::tile(html! { (words) }, &words, mood(group.verdict), 0.25)
                .titled(group.verdict.name())
        })));
    }
    table.render()
}

fn chart(package: &PackageResult, limit_ns: u64) -> Markup {
    let timed = || package.solutions.iter().filter_map(|own| Some((own, own.slowest_ns?)));
    let longest = timed().map(|(_, nanos)| nanos).fold(limit_ns, u64::max);
    let x = Scale::linear(longest as f64, ACROSS);
    let limit = percent(x.at(limit_ns as f64));
    let mut table =
        HtmlTable::new([("solution", Kind::Name), ("slowest", Kind::Figure), ("", Kind::Plot)]);
    for (solution, nanos) in timed() {
        let colour = if nanos > limit_ns { "late" } else { mood(solution.verdict) };
        table.push([
            Cell::path(solution.short_name()),
            Cell::text(&show::nanos(nanos as f64)),
            strip(html! { (bar(colour, x.at(nanos as f64))) line.limit x1=(limit) x2=(limit) y2="100%" {} }),
        ]);
    }
    if timed().next().is_some() {
        table.push_last(ruler(&x, |nanos| format!("{} s", show::score(nanos / 1e9))));
    }
    table.render()
}
