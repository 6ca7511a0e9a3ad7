//! A series of runs, as a chart and as a table that names them.

use maud::{Markup, html};

use super::plot::{BOTTOM, Scale, UP, chart, percent, round_figure, y_axis};
use super::table::{Cell, HtmlTable, Kind};
use super::text;
use crate::record::TrendPoint;
use crate::report::trend::{HEADINGS, Trend};

/// As many numbers as fit side by side on a phone.
const MOST_LABELS: usize = 12;

pub fn trend(trend: &Trend) -> Markup {
    use Kind::{Figure, Name, Word};
    let mut table = HtmlTable::new(
        HEADINGS.into_iter().zip([Figure, Name, Word, Word, Figure, Figure, Figure]),
    );
    for row in trend.rows() {
        table.push(row.iter().zip(HEADINGS).map(|(cell, heading)| match (heading, &**cell) {
            ("result", "passed") => Cell::badge(cell, "good"),
            ("result", "failed") => Cell::badge(cell, "bad"),
            _ => Cell::text(cell),
        }));
    }
    html! { section #trend { h2 { "Trend" }
        p.note {
            "The geometric mean over the inputs that all runs share, by the number of the run. "
            "A bar reaches from the input that sped up most since the first run to the one that slowed most."
        }
        (line_chart(trend.points))
        (table.render())
    } }
}

fn line_chart(points: &[TrendPoint]) -> Markup {
    let metric = points[0].mean.metric();
    let spread = |point: &TrendPoint| point.spread.map(|ratio| ratio * points[0].mean.value());
    let y = Scale::logarithmic(points.iter().flat_map(spread), UP);
    let x = |at: usize| percent(100.0 * (at as f64 + 0.5) / points.len() as f64);
    let step = points.len().div_ceil(MOST_LABELS);
    let marks = html! {
        (y_axis(&y, |value| round_figure(metric, value)))
        @for (at, pair) in points.windows(2).enumerate() {
            line.trend x1=(x(at)) y1=(y.at(pair[0].mean.value())) x2=(x(at + 1)) y2=(y.at(pair[1].mean.value())) {}
        }
        @for (at, point) in points.iter().enumerate() {
            @let [low, high] = spread(point);
            line.spread x1=(x(at)) x2=(x(at)) y1=(y.at(low)) y2=(y.at(high)) {}
            circle.s0 cx=(x(at)) cy=(y.at(point.mean.value())) r="5" {
                title { (text(&point.name)) ": " (metric.show(point.mean.value())) }
            }
            @if (points.len() - 1 - at).is_multiple_of(step) { text.axis.middle x=(x(at)) y=(BOTTOM + 21.0) { (at + 1) } }
        }
    };
    chart(&format!("{} from run to run", metric.title()), marks)
}
