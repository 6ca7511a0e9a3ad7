//! How the latest of a series of runs stands.

use super::or_blank;
use crate::record::{Metric, TrendPoint};

/// Runs of one program on different days drift apart by about this factor.
const DRIFT: f64 = 1.1;

pub const HEADINGS: [&str; 7] =
    ["#", "run", "result", "started", "geometric mean", "against previous", "against first"];

pub struct Trend<'a> {
    /// At least two, the earliest first.
    pub points: &'a [TrendPoint],
}

impl<'a> Trend<'a> {
    pub fn of(points: &'a [TrendPoint]) -> Option<Trend<'a>> {
        (points.len() > 1).then_some(Trend { points })
    }

    fn metric(&self) -> Metric {
        self.latest().mean.metric()
    }

    fn latest(&self) -> &TrendPoint {
        &self.points[self.points.len() - 1]
    }

    /// The runs to hold the latest against, with its ratio to each and what to call each.
    fn bases(&self) -> Vec<(f64, &'static str, &TrendPoint)> {
        let mut bases = vec![("the run before", &self.points[self.points.len() - 2])];
        if self.points.len() > 2 {
            bases.push(("the first run", &self.points[0]));
        }
        let ratio = |base: &TrendPoint| self.latest().mean.value() / base.mean.value();
        bases.into_iter().map(|(role, base)| (ratio(base), role, base)).collect()
    }

    /// The ratio to the run before if that is more than drift, or else to the first run if that is.
    fn change(&self) -> Option<(f64, &'static str)> {
        let mut changes = self.bases().into_iter().map(|(ratio, role, _)| (ratio, role));
        // Counts do not drift.
        let least =
            if self.metric().is_time() { DRIFT } else { 1.0 + self.metric().default_threshold() };
        changes.find(|(ratio, _)| ratio.max(ratio.recip()) > least)
    }

    pub fn is_slower(&self) -> bool {
        self.change().is_some_and(|(ratio, _)| ratio > 1.0)
    }

    pub fn headline(&self) -> String {
        match self.change() {
            Some((ratio, base)) if ratio > 1.0 => {
                format!("{} slower than {base}", self.metric().show_ratio(ratio))
            }
            Some((ratio, base)) => {
                format!("{} faster than {base}", self.metric().show_ratio(ratio.recip()))
            }
            None => "About as fast as before".into(),
        }
    }

    pub fn sentence(&self) -> String {
        let against = |(ratio, role, base): (f64, &str, &TrendPoint)| {
            format!(
                "{} the {} of {role} ({})",
                self.metric().show_ratio(ratio),
                self.metric().name(),
                base.name
            )
        };
        let ratios = Vec::from_iter(self.bases().into_iter().map(against)).join(", and ");
        let (count, name) = (self.points.len(), &self.latest().name);
        format!("The latest of {count} runs ({name}) took {ratios}.")
    }

    /// The cells under [`HEADINGS`], the latest run first.
    pub fn rows(&self) -> impl Iterator<Item = [String; 7]> {
        self.points.iter().enumerate().rev().map(|(at, point)| {
            let against = |base: &TrendPoint| {
                self.metric().show_ratio(point.mean.value() / base.mean.value())
            };
            [
                (at + 1).to_string(),
                point.name.clone(),
                or_blank(point.passed.map(|passed| if passed { "passed" } else { "failed" })),
                point.started.clone(),
                self.metric().show(point.mean.value()),
                or_blank(self.points[..at].last().map(against)),
                against(&self.points[0]),
            ]
        })
    }
}
