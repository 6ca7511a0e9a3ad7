//! The solve times: their statistics, their charts, and the slowest cases.

use maud::{Markup, html};

use super::plot::{ACROSS, Scale, UP, bar, chart, percent, round_figure, strip, x_axis, y_axis};
use super::selection::Selection;
use super::table::{Cell, HtmlTable, Kind};
use super::text;
use crate::record::{Entry, Summary, Timing};
use crate::report::figure;
use crate::text::show;

const BINS: usize = 38;
const COLOURS: usize = 4;
const MOST_DOTS: usize = 2000;
const MOST_SERIES: usize = 50;

/// The series of a run, whose order gives them their colours.
struct Times<'a> {
    summary: &'a Summary,
    timings: Vec<Timing>,
}

pub fn times(summary: &Summary, selection: &Selection) -> Markup {
    let times = Times { summary, timings: summary.timings() };
    html! { @if !times.timings.is_empty() {
        section #times { h2 { (summary.metric.title()) }
            (times.statistics())
            div.pair { (times.histogram()) (times.scatter(selection)) }
        }
        section #slowest { h2 { "Slowest cases" } (times.slowest()) }
    } }
}

fn colour(series: usize) -> String {
    format!("s{}", series % COLOURS)
}

/// Short enough for an axis: `500`, `20k`, `1M`.
fn round_count(count: f64) -> String {
    let units = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, letter) = units.into_iter().find(|(unit, _)| count >= *unit).unwrap_or((1.0, ""));
    format!("{}{letter}", show::score(count / unit))
}

impl Times<'_> {
    fn series_named(&self, name: &str) -> usize {
        self.timings.partition_point(|timing| *timing.problem < *name)
    }

    fn colour_of(&self, entry: &Entry) -> String {
        let name = self.summary.series_name(entry.test.problem.as_deref(), entry.solution());
        colour(self.series_named(name))
    }

    fn statistics(&self) -> Markup {
        let kinds = [Kind::Name].into_iter().chain(std::iter::repeat(Kind::Figure));
        let mut table = HtmlTable::new(Timing::HEADINGS.into_iter().zip(kinds));
        for timing in self.timings.iter().take(MOST_SERIES) {
            let (name, series) = (text(&timing.problem), self.series_named(&timing.problem));
            let key = html! { span.key.(colour(series)) {} (name) };
            let mut cells = vec![Cell::new(key, &format!("   {name}"))];
            cells
                .extend(timing.cells(self.summary.metric)[1..].iter().map(|cell| Cell::text(cell)));
            table.push(cells);
        }
        html! {
            (table.render())
            @if self.timings.len() > MOST_SERIES { p.note { "And " (self.timings.len() - MOST_SERIES) " more." } }
        }
    }

    fn histogram(&self) -> Markup {
        let all = self.summary.distribution().map(|(_, nanos, _)| nanos.max(1) as f64);
        let (x, width) = (Scale::logarithmic(all, ACROSS), 100.0 / BINS as f64);
        let mut bins = vec![[0; COLOURS]; BINS];
        for (name, nanos, count) in self.summary.distribution() {
            let bin = (x.at(nanos as f64) / width) as usize;
            bins[bin.min(BINS - 1)][self.series_named(name) % COLOURS] += count;
        }
        let highest = bins.iter().map(|bin| bin.iter().sum::<u64>()).max().unwrap_or(0);
        let y = Scale::linear(highest as f64, UP);
        let marks = html! {
            (y_axis(&y, round_count))
            (x_axis(&x, |value| round_figure(self.summary.metric, value)))
            @for (at, bin) in bins.iter().enumerate() {
                @for (series, &count) in bin.iter().enumerate().filter(|&(_, &count)| count > 0) {
                    @let below: u64 = bin[..series].iter().sum();
                    // A lone slow case among a million must still show.
                    @let height = (y.at(below as f64) - y.at((below + count) as f64)).max(1.5);
                    rect.(colour(series)) x=(percent(at as f64 * width)) y=(y.at(below as f64) - height) width=(percent(width * 0.9)) height=(height) {
                        title { (show::count(count, "case")) }
                    }
                }
            }
        };
        let metric = self.summary.metric;
        let title = format!("Histogram of {}", metric.title().to_lowercase());
        html! { figure { figcaption { "Cases by " (metric.name()) } (chart(&title, marks)) } }
    }

    fn scatter(&self, selection: &Selection) -> Markup {
        let step = selection.sample().count().div_ceil(MOST_DOTS).max(1);
        let drawn: Vec<&Entry> = selection.sample().step_by(step).collect();
        let dots = drawn.iter().filter_map(|&entry| {
            Some((entry.test.size?.max(1) as f64, entry.figure()?.max(1) as f64, entry))
        });
        let x = Scale::logarithmic(dots.clone().map(|dot| dot.0).chain([1.0, 10.0]), ACROSS);
        let y = Scale::logarithmic(dots.clone().map(|dot| dot.1), UP);
        let marks = html! {
            (y_axis(&y, |value| round_figure(self.summary.metric, value)))
            (x_axis(&x, round_count))
            @for (size, nanos, entry) in dots.clone() {
                circle.dot.(self.colour_of(entry)) cx=(percent(x.at(size))) cy=(y.at(nanos)) r="3.5" {
                    title { (text(&show::clip_start(&self.summary.name_of(entry), 60))) ": size " (size) ", " (figure(entry)) }
                }
            }
        };
        let shown = dots.count() as u64;
        let caption = format!(
            "{} against input size",
            if self.summary.metric.is_time() { "Time" } else { "Instructions" }
        );
        html! { @if shown > 0 { figure {
            figcaption {
                (caption)
                @if (drawn.len() as u64) < self.summary.cases() { ", for a sample of " (show::count(shown, "case")) }
            }
            (chart(&caption, marks))
        } } }
    }

    fn slowest(&self) -> Markup {
        let nanos = |entry: &Entry| entry.figure().unwrap_or(0) as f64;
        let x = Scale::linear(self.summary.slowest().first().map_or(0.0, nanos), ACROSS);
        let mut table = HtmlTable::new([
            ("case", Kind::Name),
            (self.summary.metric.name(), Kind::Figure),
            ("", Kind::Plot),
        ]);
        for entry in self.summary.slowest() {
            table.push([
                Cell::text(&self.summary.name_of(entry)),
                Cell::text(&figure(entry)),
                strip(bar(&self.colour_of(entry), x.at(nanos(entry)))),
            ]);
        }
        table.render()
    }
}
