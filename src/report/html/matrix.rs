//! The tables of a run of several solutions.

use maud::{Markup, html};

use super::package::mood;
use super::{breakable, text};
use crate::record::{Standing, Summary, short_name};
use crate::report::matrix::{Cell, Matrix};
use crate::text::show;

pub fn standings(summary: &Summary) -> Markup {
    let is_number = |column: usize| (1..=3).contains(&column);
    html! { @if !summary.standings().is_empty() { section { h2 { "Solutions" }
        div.scroll { table {
            thead { tr { @for (at, name) in Standing::HEADINGS.iter().enumerate() { th.n[is_number(at)] { (name) } } } }
            tbody { @for standing in summary.standings() { tr {
                @for (at, cell) in standing.cells().iter().enumerate() { td.n[is_number(at)].wrap[!is_number(at)] { (text(cell)) } }
            } } }
        } }
    } } }
}

/// Times are coloured against the limit if there is one, and else against the longest.
pub fn matrix(matrix: &Matrix, limit_ns: Option<u64>) -> Markup {
    let columns = || 0..matrix.solutions.len();
    let cells = matrix.rows.iter().flat_map(|row| columns().filter_map(|at| row.cell(at)));
    let longest = limit_ns.or(cells.filter_map(|cell| cell.time_ns).max()).unwrap_or(0).max(1);
    html! { section { h2 { (text(&matrix.title())) }
        p.note {
            "A deeper colour is a longer time."
            @if (matrix.rows.len() as u64) < matrix.tests {
                " These are the first " (show::grouped(matrix.rows.len() as u64)) " tests of " (show::grouped(matrix.tests)) "."
            }
        }
        div.scroll tabindex="0" { table.matrix {
            thead { tr { th { "test" } @for solution in &matrix.solutions { th { (breakable(&text(short_name(solution)))) } } } }
            tbody { @for row in &matrix.rows { tr {
                td.name { (breakable(&text(&row.test))) }
                @for at in columns() { (row.cell(at).map_or(html! { td {} }, |own| cell(own, longest))) }
            } } }
        } }
    } }
}

fn cell(cell: &Cell, longest_ns: u64) -> Markup {
    let heat = (cell.time_ns.unwrap_or(0) as f64 / longest_ns as f64).min(1.0);
    let title = format!("{} {}", cell.verdict.name(), text(&cell.message));
    html! { td.cell.(mood(cell.verdict)) style=(format!("--heat:{heat:.2}")) title=(title.trim_end()) { (cell) } }
}
