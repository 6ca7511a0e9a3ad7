//! Scales and axes for the charts.
//!
//! A chart is never scaled as a picture, which would shrink its text on a narrow screen. Its
//! places are pixels from the top, and percentages of its width from the left.

use maud::{Markup, html};

use super::table::Cell;
use crate::record::Metric;

pub const BOTTOM: f64 = 220.0;
/// The ranges of a horizontal and of a vertical scale.
pub const ACROSS: [f64; 2] = [0.0, 100.0];
pub const UP: [f64; 2] = [BOTTOM, 10.0];
/// The percentage of a phone's chart that one label takes.
const LABEL_WIDTH: f64 = 21.0;

/// A map from values to places.
#[derive(Clone, Copy)]
pub struct Scale {
    low: f64,
    high: f64,
    logarithmic: bool,
    from: f64,
    to: f64,
}

impl Scale {
    /// From 0 to a little over `high`.
    pub fn linear(high: f64, [from, to]: [f64; 2]) -> Scale {
        Scale { low: 0.0, high: high.max(1.0) * 1.05, logarithmic: false, from, to }
    }

    /// Holds all of `values`, with a margin.
    pub fn logarithmic(values: impl Iterator<Item = f64>, [from, to]: [f64; 2]) -> Scale {
        let ends = values.map(|value| value.clamp(1e-9, 1e18)).map(|value| (value, value));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((1.0, 1.0));
        let margin = (high / low).powf(0.05).max(if high / low < 1.05 { 1.1 } else { 1.01 });
        Scale { low: low / margin, high: high * margin, logarithmic: true, from, to }
    }

    /// The place of `value`, kept within the axis.
    pub fn at(&self, value: f64) -> f64 {
        let share = match self.logarithmic {
            true => (value.max(self.low) / self.low).ln() / (self.high / self.low).ln(),
            false => value / self.high,
        };
        ((self.from + share.min(1.0) * (self.to - self.from)) * 10.0).round() / 10.0
    }

    /// A few round values along the axis.
    fn ticks(&self) -> Vec<f64> {
        let span = self.high / self.low;
        let round = |multiples: &'static [f64]| {
            (-9..19).flat_map(move |power| multiples.iter().map(move |m| m * 10_f64.powi(power)))
        };
        let ticks: Vec<f64> = if self.logarithmic && span > 5.0 {
            round(if span > 150.0 { &[1.0] } else { &[1.0, 2.0, 5.0] }).collect()
        } else {
            let least =
                ((self.high - self.low) / 6.0).max(if self.logarithmic { 0.0 } else { 1.0 });
            let step = round(&[1.0, 2.0, 5.0]).find(|&step| step >= least).unwrap_or(least);
            (0..8).map(|index| ((self.low / step).ceil() + f64::from(index)) * step).collect()
        };
        let inside: Vec<f64> =
            ticks.into_iter().filter(|tick| (self.low..=self.high).contains(tick)).collect();
        inside.iter().copied().step_by(inside.len().div_ceil(7).max(1)).collect()
    }
}

pub fn percent(place: f64) -> String {
    format!("{place:.1}%")
}

/// A figure on an axis, without needless zeros.
pub fn round_figure(metric: Metric, amount: f64) -> String {
    let figure = metric.show(amount);
    match figure.split_once(' ').map(|(number, unit)| (number.parse::<f64>(), unit)) {
        Some((Ok(number), unit)) => format!("{number} {unit}"),
        _ => figure,
    }
}

/// The ticks of a horizontal scale whose labels do not run into each other.
fn spaced_ticks(x: &Scale) -> Vec<f64> {
    let mut ticks = x.ticks();
    ticks.dedup_by(|next, kept| x.at(*next) - x.at(*kept) < LABEL_WIDTH);
    ticks
}

/// Grid lines, with labels at the left.
pub fn y_axis(y: &Scale, label: impl Fn(f64) -> String) -> Markup {
    html! { @for tick in y.ticks() {
        line.grid x2="100%" y1=(y.at(tick)) y2=(y.at(tick)) {}
        text.axis.end x="-8" y=(y.at(tick) + 4.0) { (label(tick)) }
    } }
}

/// Grid lines, with labels below.
pub fn x_axis(x: &Scale, label: impl Fn(f64) -> String) -> Markup {
    html! { @for tick in spaced_ticks(x) {
        @let at = percent(x.at(tick));
        line.grid x1=(at) x2=(at) y1=(UP[1]) y2=(BOTTOM) {}
        text.axis.middle x=(at) y=(BOTTOM + 21.0) { (label(tick)) }
    } }
}

pub fn chart(description: &str, marks: Markup) -> Markup {
    html! { div.chart { svg height=(BOTTOM + 26.0) role="img" aria-label=(description) { (marks) } } }
}

/// A chart of one row of a table, whose other cells give its figures.
pub fn strip(marks: Markup) -> Cell {
    Cell::new(html! { svg height="20" aria-hidden="true" { (marks) } }, "a chart")
}

/// The axis below a column of strips.
pub fn ruler(x: &Scale, label: impl Fn(f64) -> String) -> Cell {
    strip(html! { @for tick in spaced_ticks(x) {
        @let at = percent(x.at(tick));
        line.base x1=(at) x2=(at) y2="4" {}
        text.axis.middle x=(at) y="17" { (label(tick)) }
    } })
}

/// A bar in a strip, in the colour of the class `colour`.
pub fn bar(colour: &str, end: f64) -> Markup {
    html! { rect.bar.(colour) y="6" width=(percent(end.max(0.5))) height="8" rx="2" {} }
}
