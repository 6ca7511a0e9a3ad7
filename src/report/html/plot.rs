//! Axes and frames for the charts.

use maud::{Markup, html};

/// The class that gives a series its colour.
pub fn series(index: usize) -> String {
    format!("s{}", index % 4)
}

/// A map from values to pixels.
#[derive(Clone, Copy)]
pub struct Scale {
    low: f64,
    high: f64,
    logarithmic: bool,
    pub from: f64,
    pub to: f64,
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

    /// The pixel of `value`, kept within the axis.
    pub fn at(&self, value: f64) -> f64 {
        let share = match self.logarithmic {
            true => (value.max(self.low) / self.low).ln() / (self.high / self.low).ln(),
            false => value / self.high,
        };
        ((self.from + share.min(1.0) * (self.to - self.from)) * 10.0).round() / 10.0
    }

    /// A few round values along the axis.
    pub fn ticks(&self) -> Vec<f64> {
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

/// Grid lines across `other`, with labels at the left.
pub fn y_axis(y: &Scale, other: &Scale, label: impl Fn(f64) -> String) -> Markup {
    html! { @for tick in y.ticks() {
        line.grid x1=(other.from) x2=(other.to) y1=(y.at(tick)) y2=(y.at(tick)) {}
        text.axis.end x=(other.from - 8.0) y=(y.at(tick) + 4.0) { (label(tick)) }
    } }
}

/// Grid lines from `top` to `bottom`, with labels below.
pub fn x_axis(x: &Scale, [bottom, top]: [f64; 2], label: impl Fn(f64) -> String) -> Markup {
    html! { @for tick in x.ticks() {
        line.grid x1=(x.at(tick)) x2=(x.at(tick)) y1=(top) y2=(bottom) {}
        text.axis.middle x=(x.at(tick)) y=(bottom + 18.0) { (label(tick)) }
    } }
}

pub fn frame(width: f64, height: f64, description: &str, marks: Markup) -> Markup {
    html! { svg.chart viewBox=(format!("0 0 {width} {height}")) role="img" aria-label=(description) { (marks) } }
}
