//! Counts and timing statistics, gathered in constant memory as the records go by.

use std::collections::BTreeMap;

use hdrhistogram::Histogram;
use serde::Serialize;

use super::{About, Comparison, Record, Speed, Verdict};
use crate::text::show;

const SLOWEST: usize = 10;
const KEPT_FAILURES: usize = 200;

/// The totals of a run.
#[derive(Default)]
pub struct Summary {
    verdicts: [u64; Verdict::ALL.len()],
    speeds: [u64; Speed::ALL.len()],
    times: Vec<(Option<String>, Times)>,
    slowest: Vec<Record<'static>>,
    /// The time that a case must pass to be among the slowest.
    slow_ns: u64,
    failed: u64,
    failures: Vec<Record<'static>>,
    peak_memory: Option<u64>,
}

struct Times {
    histogram: Histogram<u64>,
    min: u64,
    max: u64,
    sum: u128,
    squares: u128,
}

/// The solve times of one problem, in nanoseconds. Percentiles are good to three digits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Timing {
    /// The problem's name, or `program` for an outside program.
    pub problem: String,
    /// The number of cases timed.
    pub count: u64,
    /// The least time.
    pub min: f64,
    /// The middle time, or the lower of the middle two.
    pub median: f64,
    /// The arithmetic mean.
    pub mean: f64,
    /// The time that 95% of the cases do not pass.
    pub p95: f64,
    /// The time that 99% of the cases do not pass.
    pub p99: f64,
    /// The greatest time.
    pub max: f64,
    /// The sample standard deviation.
    pub std_dev: f64,
}

impl Timing {
    pub(crate) const HEADINGS: [&str; 9] =
        ["problem", "cases", "min", "median", "mean", "p95", "p99", "max", "std dev"];

    pub(crate) fn cells(&self) -> Vec<String> {
        let times = [self.min, self.median, self.mean, self.p95, self.p99, self.max, self.std_dev];
        [self.problem.clone(), show::grouped(self.count)]
            .into_iter()
            .chain(times.map(|time| show::nanos(time.round())))
            .collect()
    }
}

impl Summary {
    #[inline]
    pub(crate) fn add(&mut self, record: &Record) {
        self.verdicts[record.verdict as usize] += 1;
        if let Some(change) = &record.change {
            self.speeds[change.speed as usize] += 1;
        }
        if record.failed() {
            self.failed += 1;
            self.failures.extend((self.failures.len() < KEPT_FAILURES).then(|| record.owned()));
        }
        if let Some(usage) = record.usage {
            self.peak_memory = self.peak_memory.max(Some(usage.memory_bytes));
        }
        let Some(nanos) = record.time_ns else { return };
        let problem = record.problem.as_deref();
        let at =
            self.times.iter().position(|(own, _)| own.as_deref() == problem).unwrap_or_else(|| {
                let histogram = Histogram::new(3).expect("3 digits is a valid precision");
                self.times.push((
                    problem.map(str::to_owned),
                    Times { histogram, min: u64::MAX, max: 0, sum: 0, squares: 0 },
                ));
                self.times.len() - 1
            });
        let times = &mut self.times[at].1;
        // Only a damaged saved run has a time beyond the histogram's range.
        let _ = times.histogram.record(nanos);
        (times.min, times.max) = (times.min.min(nanos), times.max.max(nanos));
        times.sum += u128::from(nanos);
        times.squares = times.squares.saturating_add(u128::from(nanos).pow(2));
        if nanos >= self.slow_ns {
            let rank = self.slowest.partition_point(|slower| slower.time_ns >= record.time_ns);
            self.slowest.insert(rank, record.owned());
            self.slowest.truncate(SLOWEST);
            self.slow_ns = self
                .slowest
                .get(SLOWEST - 1)
                .and_then(|last| last.time_ns)
                .map_or(0, |last| last.saturating_add(1));
        }
    }

    /// The number of records.
    pub fn cases(&self) -> u64 {
        self.verdicts.iter().sum()
    }

    /// The number of records that failed.
    pub fn failed(&self) -> u64 {
        self.failed
    }

    /// The number of records with each verdict that occurred.
    pub fn verdicts(&self) -> BTreeMap<Verdict, u64> {
        Verdict::ALL.into_iter().zip(self.verdicts).filter(|&(_, count)| count > 0).collect()
    }

    /// The statistics of each problem, in the order of their names.
    pub fn timings(&self) -> Vec<Timing> {
        let timing = |(problem, times): &(Option<String>, Times)| {
            let count = times.histogram.len();
            let mean = times.sum as f64 / count.max(1) as f64;
            let spread = times.squares as f64 - mean * times.sum as f64;
            let quantile =
                |share| times.histogram.value_at_quantile(share).clamp(times.min, times.max) as f64;
            Timing {
                problem: problem.as_deref().unwrap_or("program").to_owned(),
                count,
                min: times.min as f64,
                median: quantile(0.5),
                mean,
                p95: quantile(0.95),
                p99: quantile(0.99),
                max: times.max as f64,
                std_dev: (spread.max(0.0) / (count.max(2) - 1) as f64).sqrt(),
            }
        };
        let mut timings: Vec<Timing> = self.times.iter().map(timing).collect();
        timings.sort_by(|a, b| a.problem.cmp(&b.problem));
        timings
    }

    /// The ten slowest cases, slowest first.
    pub fn slowest(&self) -> &[Record<'static>] {
        &self.slowest
    }

    /// The first failures.
    pub(crate) fn failures(&self) -> &[Record<'static>] {
        &self.failures
    }

    pub(crate) fn peak_memory(&self) -> Option<u64> {
        self.peak_memory
    }

    /// Each problem's times, as the upper ends of narrow bins with their counts.
    pub(crate) fn distribution(&self) -> impl Iterator<Item = (Option<&str>, u64, u64)> {
        self.times.iter().flat_map(|(problem, times)| {
            times
                .histogram
                .iter_recorded()
                .map(|bin| (problem.as_deref(), bin.value_iterated_to(), bin.count_at_value()))
        })
    }

    /// Whether the run as a whole passed.
    pub(crate) fn passed(&self, about: &About) -> bool {
        self.failed == 0 && !about.comparison.as_ref().is_some_and(Comparison::is_slower)
    }

    /// The counts in a line: `12 cases: 11 accepted, 1 wrong-answer`.
    pub(crate) fn tally(&self) -> String {
        let verdicts = self.verdicts().into_iter().map(|(verdict, count)| (verdict.name(), count));
        let speeds = Speed::ALL.map(|speed| (speed.name(), self.speeds[speed as usize]));
        let listed = |counts: &mut dyn Iterator<Item = (&str, u64)>| {
            let parts = counts
                .filter(|&(_, count)| count > 0)
                .map(|(name, count)| format!("{} {name}", show::grouped(count)));
            parts.collect::<Vec<_>>().join(", ")
        };
        let mut tally = show::count(self.cases(), "case");
        for (lead, part) in
            [(": ", listed(&mut { verdicts })), ("; ", listed(&mut speeds.into_iter()))]
        {
            tally.extend([lead, &part].into_iter().filter(|_| !part.is_empty()));
        }
        tally
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_of_1_to_1000() {
        let mut summary = Summary::default();
        for step in 1..=1000 {
            summary.add(&Record { time_ns: Some(step * 7 % 1000 + 1), ..Record::default() });
        }
        let Timing { count, min, median, mean, p95, p99, max, std_dev, .. } = summary.timings()[0];
        assert_eq!(
            (count, min, median, mean, p95, p99, max),
            (1000, 1.0, 500.0, 500.5, 950.0, 990.0, 1000.0)
        );
        // The sample variance of 1..=n is n(n + 1) / 12.
        assert!((std_dev - (1000.0_f64 * 1001.0 / 12.0).sqrt()).abs() < 1e-6);
        assert!(summary.slowest().iter().map(|slow| slow.time_ns.unwrap()).eq((991..=1000).rev()));
    }
}
