//! The summary at the end of a run. Its colours are for the caller to keep or strip.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{headline, overall, scores, tally, time};
use crate::record::{About, Standing, Summary, Timing};
use crate::text::show;
use crate::text::table::{Align, Table};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTE: Style = AnsiColor::Yellow.on_default().bold();

pub fn notes(about: &About, summary: &Summary) -> String {
    super::notes(about, summary)
        .iter()
        .map(|note| format!("{NOTE}note{NOTE:#}: {}\n", show::plain(note)))
        .collect()
}

/// `width` is that of the terminal, if there is one.
pub fn summary(about: &About, summary: &Summary, width: Option<u16>) -> String {
    let style = if summary.passed(about) { GOOD } else { BAD };
    let mut text =
        format!("{style}{}{style:#}  {}\n", headline(about, summary), tally(about, summary));
    text.extend(
        scores(about)
            .into_iter()
            .chain(overall(about))
            .map(|sentence| format!("{}\n", show::plain(&sentence))),
    );

    let _ = write!(text, "{}", show::count(about.files, "file"));
    if about.passed_over > 0 {
        let _ = write!(text, " ({} passed over)", show::count(about.passed_over, "other"));
    }
    let _ = write!(
        text,
        ", {} in {}",
        show::bytes(about.bytes as f64),
        show::nanos(about.wall_ns as f64)
    );
    if !about.pace_ns.is_empty() {
        let _ = write!(text, " ({})", show::count(about.pace_ns.len() as u64, "round"));
    } else if about.program.is_none() {
        let rate = |amount: u64| amount as f64 * 1e9 / about.wall_ns.max(1) as f64;
        let _ = write!(
            text,
            " ({} cases/s, {}/s)",
            show::grouped(rate(summary.cases()).round() as u64),
            show::bytes(rate(about.bytes).round())
        );
    }
    let _ = write!(text, ", {}", show::count(about.threads as u64, "thread"));
    if let Some(peak) = summary.peak_memory() {
        let _ = write!(text, ", peak memory {}", show::bytes(peak as f64));
    } else if about.program.is_none() {
        let _ = write!(text, ", {}", show::plain(&about.isa));
    }
    if summary.trials() > 0 {
        let _ = write!(text, ", {} of solutions", show::count(summary.trials(), "result"));
    }
    text.push('\n');

    if !summary.standings().is_empty() {
        let is_text = |name| ["solution", "first failure"].contains(&name);
        let align = |name| (name, if is_text(name) { Align::Left } else { Align::Right });
        let mut table = Table::new(&Standing::HEADINGS.map(align)).within(width);
        summary.standings().iter().for_each(|standing| table.push(standing.cells()));
        return format!("{text}{table}");
    }
    let timings = summary.timings();
    if !timings.is_empty() {
        let mut table = Table::new(
            &Timing::HEADINGS
                .map(|name| (name, if name == "problem" { Align::Left } else { Align::Right })),
        );
        timings.iter().for_each(|timing| table.push(timing.cells()));
        let _ = write!(text, "{table}");
        for (entry, lead) in summary.slowest().iter().zip(["slowest", "", ""]) {
            let figures = format!("{lead:7} {:>8}  ", time(entry));
            let room = width.map_or(usize::MAX, usize::from).saturating_sub(show::width(&figures));
            let _ = writeln!(text, "{figures}{}", show::fit(&summary.name_of(entry), room));
        }
    }
    text
}
