//! What `verify` or `grade` found in one package.

use maud::{Markup, html};

use super::plot::{Scale, frame, x_axis};
use super::{breakable, text};
use crate::judge::Verdict;
use crate::record::{Expected, PackageResult, Severity, SolutionResult};
use crate::text::show;

const MOST_REMARKS: usize = 100;

/// A run that was stopped may have left checks undone, and so finds no package ready.
pub fn package(package: &PackageResult, was_stopped: bool) -> Markup {
    let has_errors = package.errors().next().is_some();
    html! { section {
        h2 {
            (text(&package.name)) " "
            @if was_stopped && !has_errors { span.badge.calm { "no errors so far" } }
            @else { (badge(!has_errors, "ready", "not ready")) }
        }
        (remarks(package))
        @if !package.solutions.is_empty() { (solutions(package)) }
        @if let Some(limit) = &package.time_limit {
            figure { figcaption { "Slowest time of each solution. " (text(&limit.to_string())) } (chart(package, limit.nanos)) }
        }
        @if !package.toolchains.is_empty() { p.note { (show::plain(&package.toolchains.join(" · "))) } }
    } }
}

/// A problem of `grade`.
pub fn problem(problem: &PackageResult) -> Markup {
    html! { section { h2 { "Problem " (text(&problem.name)) }
        (remarks(problem))
        p.note {
            @if let Some(best) = problem.best_score { "Worth " (show::score(best)) ". " }
            @if let Some(limit) = &problem.time_limit { (text(&limit.to_string())) " " }
            (show::plain(&problem.toolchains.join(" · ")))
        }
    } }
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
                @if !remark.detail.is_empty() { pre { (remark.detail) } }
            }
        }
        @if package.remarks.len() > MOST_REMARKS { p.note { "And " (package.remarks.len() - MOST_REMARKS) " more." } }
    }
}

fn badge(is_good: bool, good: &str, bad: &str) -> Markup {
    html! { @if is_good { span.badge.good { (good) } } @else { span.badge.bad { (bad) } } }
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
    html! { div.scroll tabindex="0" { table.matrix {
        thead { tr {
            th { "solution" } th { "expectation" } th { "verdict" }
            @if package.is_scored { th { "score" } }
            @for group in &package.groups { th { (text(group.rsplit('/').next().unwrap_or_default())) } }
        } }
        tbody { @for solution in &package.solutions { tr {
            td.name { (breakable(&text(solution.short_name()))) }
            @let expectation = solution.expectation.name();
            td.middle { (badge(solution.expectation == Expected::Met, expectation, expectation)) }
            td.middle { (solution.verdict.name()) }
            @if package.is_scored { td.middle { (solution.score.map(show::score).unwrap_or_default()) } }
            @for group in &solution.groups { td.cell.(mood(group.verdict)) title=(group.verdict.name()) { (group) } }
            @for _ in solution.groups.len()..package.groups.len() { td {} }
        } } }
    } } }
}

/// Each name stands above its bar, so that the chart also fits a narrow screen.
fn chart(package: &PackageResult, limit_ns: u64) -> Markup {
    const WIDTH: f64 = 360.0;
    const ROW: f64 = 30.0;
    let timed: Vec<(&SolutionResult, u64)> =
        package.solutions.iter().filter_map(|own| Some((own, own.slowest_ns?))).collect();
    let longest = timed.iter().map(|&(_, nanos)| nanos).fold(limit_ns, u64::max);
    let x = Scale::linear(longest as f64, [12.0, WIDTH - 12.0]);
    let (bottom, limit) = (20.0 + ROW * timed.len() as f64, x.at(limit_ns as f64));
    let marks = html! {
        (x_axis(&x, [bottom, 16.0], |nanos| format!("{} s", show::score(nanos / 1e9))))
        line.limit x1=(limit) x2=(limit) y1="16" y2=(bottom) {}
        text.axis.middle x=(limit.min(WIDTH - 20.0)) y="11" { "limit" }
        @for (at, (solution, nanos)) in timed.iter().enumerate() {
            @let y = 20.0 + ROW * at as f64;
            @let is_late = *nanos > limit_ns || solution.verdict == Verdict::TimeLimit;
            text x=(x.from) y=(y + 12.0) { (text(&show::clip_start(solution.short_name(), 38))) ", " (show::nanos(*nanos as f64)) }
            rect.bar.(if is_late { "late" } else { mood(solution.verdict) }) x=(x.from) y=(y + 17.0) width=((x.at(*nanos as f64) - x.from).max(1.5)) height="7" {}
        }
    };
    html! { div.narrow { (frame(WIDTH, bottom + 24.0, "Slowest time of each solution against the limit", marks)) } }
}
