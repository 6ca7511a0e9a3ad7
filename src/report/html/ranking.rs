//! The ranked table of `grade`, and the sections that its cells lead to.

use maud::{Markup, html};

use super::submissions::Submissions;
use super::table::{Cell, HtmlTable, Kind};
use crate::record::{Mark, PackageResult, Ranked, Ranking, short_score};
use crate::report::grade::{Points, legend, outcome};
use crate::text::show;

const MOST_CELLS: usize = 15_000;
/// No section is started once they take this much.
const SECTION_BYTES: usize = 8_000_000;

pub struct Parts {
    pub table: Markup,
    pub sections: Markup,
}

pub fn ranking(ranking: &Ranking, submissions: &Submissions) -> Parts {
    let Ranking { problems, rows } = ranking;
    let names = problems.iter().map(|problem| (&*problem.name, Kind::Tile));
    let columns = [("#", Kind::Figure), ("contestant", Kind::Name)].into_iter().chain(names);
    let mut table = HtmlTable::new(columns.chain([("total", Kind::Figure)]));
    let best: Vec<f64> = (0..problems.len()).map(|column| best_score(ranking, column)).collect();
    let shown = &rows[..rows.len().min(MOST_CELLS / problems.len().max(1))];
    let (mut sections, mut unlinked) = (Markup::default(), 0);
    for (at, row) in shown.iter().enumerate() {
        let mut cells = vec![Cell::text(&row.rank.to_string()), Cell::text(row.contestant)];
        for (column, (&mark, problem)) in row.marks.iter().zip(*problems).enumerate() {
            let id = format!("s{}-{}", at + 1, column + 1);
            let mut link = None;
            if sections.0.len() >= SECTION_BYTES {
                unlinked += u64::from(mark.is_some_and(|mark| mark.result.is_some()));
            } else if let Some(own) = mark.and_then(|mark| submissions.section(mark, problem, &id))
            {
                sections.0 += &own.0;
                link = Some(&*id);
            }
            cells.push(cell(mark, problem, best[column], link));
        }
        let total = short_score(row.total);
        cells.push(Cell::new(html! { strong { (total) } }, &total));
        table.push(cells);
    }
    let table = html! { section #ranking { h2 { "Ranking" }
        @if shown.len() < rows.len() { p.note {
            "These are the first " (show::grouped(shown.len() as u64)) " of "
            (show::count(rows.len() as u64, "contestant")) ". The CSV report has them all."
        } }
        @if unlinked > 0 { p.note {
            "Left out to keep this page small: the tests of the last "
            (show::count(unlinked, "submission")) ". The JSON report has them all."
        } }
        (table.render())
        p.note { "A score leads to its tests. " @if let Some(legend) = legend(ranking) { "Signs: " (legend) "." } }
    } };
    Parts { table, sections }
}

/// The most that a problem gives or, if it sets no bound, the most that anyone got.
fn best_score(ranking: &Ranking, column: usize) -> f64 {
    let score = |row: &Ranked| row.marks[column]?.score();
    let highest = || ranking.rows.iter().filter_map(score).fold(0.0, f64::max);
    ranking.problems[column].best_score.unwrap_or_else(highest)
}

fn cell(mark: Option<&Mark>, problem: &PackageResult, best: f64, link: Option<&str>) -> Cell {
    let points = Points::of(mark, problem);
    let words =
        html! { (points.score) @if !points.verdict.is_empty() { " " small { (points.verdict) } } };
    let content = match link {
        Some(id) => html! { a id={ "cell-" (id) } href={ "#" (id) } { (words) } },
        None => words,
    };
    let (mood, share) = match mark.filter(|mark| mark.result.is_some()).and_then(Mark::score) {
        Some(score) if best > 0.0 => ("share", (score / best).clamp(0.0, 1.0)),
        Some(_) => ("share", 0.0),
        None => ("calm", 0.0),
    };
    let title = mark.map_or("not graded".into(), |mark| outcome(mark, problem));
    Cell::tile(content, &points.text(), mood, share).titled(&title)
}
