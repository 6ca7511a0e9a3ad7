//! The tables of a run of several solutions.

use maud::{Markup, html};

use super::package::mood;
use super::table::{Cell, HtmlTable, Kind};
use super::text;
use crate::record::{Standing, Summary, short_name};
use crate::report::matrix::{self, MOST_CELLS, Matrix};
use crate::text::show;

/// As many solutions as fit side by side on a laptop. Others go on in another table.
const MOST_COLUMNS: usize = 12;

pub fn standings(summary: &Summary) -> Markup {
    use Kind::{Figure, Name, Prose};
    let mut table =
        HtmlTable::new(Standing::HEADINGS.into_iter().zip([Name, Figure, Figure, Figure, Prose]));
    for standing in summary.standings() {
        table.push(standing.cells().iter().map(|cell| Cell::text(cell)));
    }
    html! { @if !summary.standings().is_empty() { section { h2 { "Solutions" } (table.render()) } } }
}

/// Times are coloured against the limit if there is one, and else against the longest.
pub fn matrix(matrix: &Matrix, limit_ns: Option<u64>) -> Markup {
    let columns = Vec::from_iter(0..matrix.solutions.len());
    let rows = &matrix.rows[..matrix.rows.len().min(MOST_CELLS.div_ceil(columns.len()))];
    let cells = rows.iter().flat_map(|row| columns.iter().filter_map(|&at| row.cell(at)));
    let is_counted = cells.clone().any(|cell| !cell.metric.is_time());
    let longest = limit_ns.or(cells.filter_map(|cell| cell.figure).max()).unwrap_or(0).max(1);
    let table = |columns: &[usize]| {
        let names = columns.iter().map(|&at| (short_name(&matrix.solutions[at]), Kind::Tile));
        let mut table = HtmlTable::new([("test", Kind::Name)].into_iter().chain(names));
        for row in rows {
            let tile = |&at: &usize| row.cell(at).map(|own| tile(own, longest)).unwrap_or_default();
            table.push([Cell::path(&row.test)].into_iter().chain(columns.iter().map(tile)));
        }
        table.render()
    };
    let tables = columns.len().div_ceil(MOST_COLUMNS);
    html! { section { h2 { (text(&matrix.title())) }
        p.note {
            @if is_counted { "A deeper colour is a higher count." } @else { "A deeper colour is a longer time." }
            @if (rows.len() as u64) < matrix.tests {
                " These are the first " (show::grouped(rows.len() as u64)) " tests of " (show::grouped(matrix.tests)) "."
            }
        }
        @for columns in columns.chunks(columns.len().div_ceil(tables)) { (table(columns)) }
    } }
}

fn tile(cell: &matrix::Cell, longest: u64) -> Cell {
    let heat = (cell.figure.unwrap_or(0) as f64 / longest as f64).min(1.0);
    // A line may break after the verdict, but not between a number and its unit.
    let words = cell.to_string().replace(' ', "\u{a0}").replacen('\u{a0}', " ", 1);
    Cell::tile(html! { (words) }, &words, mood(cell.verdict), heat).titled(&format!(
        "{} {}",
        cell.verdict.name(),
        cell.message.replace('\n', " ")
    ))
}
