//! The charts, as inline SVG.

use maud::{Markup, html};

use super::plot::{Scale, frame, series, x_axis, y_axis};
use super::text;
use crate::record::{Change, Comparison, Entry, Summary, TrendPoint};
use crate::text::show;

/// The pixel ranges of a chart that takes half the page.
const X: [f64; 2] = [62.0, 480.0];
const Y: [f64; 2] = [230.0, 10.0];
const BINS: usize = 38;
const MOST_DOTS: usize = 2000;
const MOST_RATIOS: usize = 25;

fn series_of(name: &str, problems: &[&str]) -> usize {
    problems.iter().position(|own| *own == name).unwrap_or(0)
}

/// A time on an axis, without needless zeros.
fn round_time(nanos: f64) -> String {
    show::nanos(nanos)
        .split_once(' ')
        .map(|(number, unit)| format!("{} {unit}", number.parse::<f64>().unwrap_or_default()))
        .unwrap_or_default()
}

fn round_count(count: f64) -> String {
    show::grouped(count.round() as u64)
}

pub fn histogram(summary: &Summary, problems: &[&str]) -> Markup {
    let x = Scale::logarithmic(summary.distribution().map(|(_, nanos, _)| nanos.max(1) as f64), X);
    let width = (X[1] - X[0]) / BINS as f64;
    let mut bins = vec![[0; 4]; BINS];
    for (problem, nanos, count) in summary.distribution() {
        let bin = ((x.at(nanos as f64) - X[0]) / width) as usize;
        bins[bin.min(BINS - 1)][series_of(problem, problems) % 4] += count;
    }
    let y =
        Scale::linear(bins.iter().map(|bin| bin.iter().sum::<u64>()).max().unwrap_or(0) as f64, Y);
    frame(
        500.0,
        256.0,
        "Histogram of solve times",
        html! {
            (y_axis(&y, &x, round_count))
            (x_axis(&x, [Y[0], Y[0] - 4.0], round_time))
            @for (at, bin) in bins.iter().enumerate() {
                @for (index, &count) in bin.iter().enumerate().filter(|&(_, &count)| count > 0) {
                    @let below: u64 = bin[..index].iter().sum();
                    // A lone slow case among a million must still show.
                    @let height = (y.at(below as f64) - y.at((below + count) as f64)).max(1.5);
                    rect.(series(index)) x=(X[0] + at as f64 * width) y=(y.at(below as f64) - height) width=(width - 1.0) height=(height) {
                        title { (show::count(count, "case")) }
                    }
                }
            }
        },
    )
}

pub fn scatter(summary: &Summary, entries: &[&Entry], problems: &[&str]) -> Markup {
    let dots = entries.iter().filter_map(|&entry| {
        Some((entry.test.size?.max(1) as f64, entry.time_ns()?.max(1) as f64, entry))
    });
    let dots: Vec<_> = dots.step_by(entries.len().div_ceil(MOST_DOTS).max(1)).collect();
    let x = Scale::logarithmic(dots.iter().map(|dot| dot.0).chain([1.0, 10.0]), X);
    let y = Scale::logarithmic(dots.iter().map(|dot| dot.1), Y);
    frame(
        500.0,
        256.0,
        "Solve time against input size",
        html! {
            (y_axis(&y, &x, round_time))
            (x_axis(&x, Y, round_count))
            @for (size, nanos, entry) in dots {
                circle.dot.(series(series_of(summary.series_name(entry.test.problem.as_deref(), entry.solution()), problems))) cx=(x.at(size)) cy=(y.at(nanos)) r="3.5" {
                    title { (text(&show::clip_start(&summary.name_of(entry), 60))) ": size " (size) ", " (show::nanos(nanos)) }
                }
            }
        },
    )
}

pub fn ratios(summary: &Summary, comparison: &Comparison, entries: &[&Entry]) -> Markup {
    let mut compared: Vec<&Entry> =
        entries.iter().copied().filter(|entry| entry.change().is_some()).collect();
    compared.sort_by_key(|entry| std::cmp::Reverse(entry.notability()));
    let inputs = compared
        .iter()
        .take(MOST_RATIOS)
        .filter_map(|entry| Some((summary.name_of(entry), entry.change()?)));
    let rows: Vec<(String, &Change)> = comparison
        .overall
        .iter()
        .map(|overall| ("Overall".to_owned(), overall))
        .chain(inputs)
        .collect();

    let band = [1.0 / (1.0 + comparison.least_change[0]), 1.0 + comparison.least_change[0]];
    // A very wide interval runs off the chart, and does not squeeze the others.
    let reach = |change: &Change| {
        change
            .interval
            .unwrap_or([change.ratio; 2])
            .map(|end| end.clamp(change.ratio / 1.5, change.ratio * 1.5))
    };
    let x = Scale::logarithmic(
        rows.iter().flat_map(|(_, change)| reach(change)).chain(band),
        [330.0, 830.0],
    );
    let bottom = 12.0 + 24.0 * rows.len() as f64;
    let chart = frame(
        1000.0,
        bottom + 26.0,
        "Ratios of new to old time, with their intervals",
        html! {
            rect.band x=(x.at(band[0])) y="4" width=(x.at(band[1]) - x.at(band[0])) height=(bottom - 4.0) {}
            (x_axis(&x, [bottom, 4.0], show::ratio))
            line.base x1=(x.at(1.0)) x2=(x.at(1.0)) y1="4" y2=(bottom) {}
            @for (at, (name, change)) in rows.iter().enumerate() {
                @let y = 20.0 + 24.0 * at as f64;
                g.(change.speed.name()).overall[at == 0] {
                    title { (text(name)) ": " (change) }
                    text.end x="316" y=(y + 4.0) { (text(&show::clip_start(name, 42))) }
                    @if let Some([low, high]) = change.interval { line.interval x1=(x.at(low)) x2=(x.at(high)) y1=(y) y2=(y) {} }
                    circle cx=(x.at(change.ratio)) cy=(y) r=(if at == 0 { 6 } else { 4 }) {}
                    text.end x="895" y=(y + 4.0) { (show::ratio(change.ratio)) }
                    text.speed x="907" y=(y + 4.0) { (change.speed.name()) }
                }
            }
        },
    );
    html! {
        p.note {
            "Lines are confidence intervals, and an overall change inside the shaded band does not count."
            @if compared.len() > MOST_RATIOS { " These are the " (MOST_RATIOS) " inputs that changed most." }
        }
        div.scroll.wide { (chart) }
    }
}

pub fn trend(points: &[TrendPoint]) -> Markup {
    let first = points[0].mean_ns;
    let y = Scale::logarithmic(
        points.iter().flat_map(|point| point.spread.map(|ratio| ratio * first)),
        [240.0, 24.0],
    );
    let across = Scale::linear(1.0, [70.0, 990.0]);
    let x = |at: usize| (130.0 + 800.0 * at as f64 / (points.len() - 1) as f64).round();
    let path = |value: &dyn Fn(&TrendPoint) -> f64| -> Vec<String> {
        points
            .iter()
            .enumerate()
            .map(|(at, point)| format!("{},{} ", x(at), y.at(value(point))))
            .collect()
    };
    let (lows, highs) =
        (path(&|point| point.spread[0] * first), path(&|point| point.spread[1] * first));
    let chart = frame(
        1000.0,
        270.0,
        "Solve time from run to run",
        html! {
            polygon.band points=(lows.into_iter().chain(highs.into_iter().rev()).collect::<String>()) {}
            (y_axis(&y, &across, round_time))
            polyline.trend points=(path(&|point| point.mean_ns).concat()) {}
            @for (at, point) in points.iter().enumerate() {
                circle.s0 cx=(x(at)) cy=(y.at(point.mean_ns)) r="5" {
                    title { (text(&point.name)) ": " (show::nanos(point.mean_ns)) ", started " (text(&point.started)) }
                }
                @if at.is_multiple_of(points.len().div_ceil(6)) {
                    text.middle x=(x(at)) y=(y.at(point.mean_ns) - 12.0) { (show::ratio(point.mean_ns / first)) }
                    text.axis.middle x=(x(at)) y="262" { (text(&show::clip(&point.name, 20))) }
                }
            }
        },
    );
    html! { div.scroll.wide { (chart) } }
}
