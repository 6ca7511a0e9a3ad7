//! The ratios of new to old, each with its interval drawn beside it.

use maud::{Markup, html};

use super::cases::badge;
use super::plot::{ACROSS, Scale, percent, ruler, strip};
use super::table::{Cell, HtmlTable, Kind};
use crate::record::{Change, RunComparison, Summary};
use crate::report::worst::Worst;
use crate::text::show;

const MOST_INPUTS: usize = 25;

pub fn comparison(comparison: &RunComparison, changes: &Worst, summary: &Summary) -> Markup {
    let overall = comparison.overall.iter().map(|change| {
        let speed = change.speed.name();
        (Cell::new(html! { strong { "Overall" } }, "Overall"), Cell::badge(speed, speed), change)
    });
    let inputs = changes.entries().take(MOST_INPUTS).filter_map(|entry| {
        Some((Cell::text(&summary.name_of(entry)), badge(entry), entry.change()?))
    });
    let rows: Vec<(Cell, Cell, &Change)> = overall.chain(inputs).collect();
    if rows.is_empty() {
        return Markup::default();
    }

    let band =
        [1.0 / (1.0 + comparison.least_change.overall), 1.0 + comparison.least_change.overall];
    // A very wide interval runs off the chart, and does not squeeze the others.
    let reach = |change: &Change| {
        let ends = change.interval.unwrap_or([change.ratio; 2]);
        ends.map(|end| end.max(change.ratio / 1.5).min(change.ratio * 1.5))
    };
    let ends = rows.iter().flat_map(|(.., change)| reach(change));
    let x = Scale::logarithmic(ends.chain(band), ACROSS);

    let figures = ["old", "new", "ratio", "interval"].map(|heading| (heading, Kind::Figure));
    let columns = [("input", Kind::Name), ("verdict", Kind::Word)].into_iter().chain(figures);
    let mut table = HtmlTable::new(columns.chain([("", Kind::Plot)]));
    for (name, verdict, change) in rows {
        let mut cells = vec![name, verdict];
        cells.extend(change.cells()[..figures.len()].iter().map(|cell| Cell::text(cell)));
        cells.push(plot(change, &x, band));
        table.push(cells);
    }
    table.push_last(ruler(&x, |ratio| format!("{}×", show::score(ratio))));
    html! { section #comparison { h2 { "New over old" }
        p.note {
            "Lines are confidence intervals, and an overall change inside the shaded band does not count."
            @if summary.compared() > MOST_INPUTS as u64 {
                " Of " (show::count(summary.compared(), "input")) ", these are the " (MOST_INPUTS)
                " that changed most: the slower, then the faster, then the rest."
            }
        }
        (table.render())
    } }
}

fn plot(change: &Change, x: &Scale, [low, high]: [f64; 2]) -> Cell {
    let at = |ratio: f64| percent(x.at(ratio));
    strip(html! {
        rect.band x=(at(low)) width=(percent(x.at(high) - x.at(low))) height="100%" {}
        line.base x1=(at(1.0)) x2=(at(1.0)) y2="100%" {}
        g.(change.speed.name()) {
            @if let Some([low, high]) = change.interval { line.interval x1=(at(low)) x2=(at(high)) y1="50%" y2="50%" {} }
            circle cx=(at(change.ratio)) cy="50%" r="4" {}
        }
    })
}
