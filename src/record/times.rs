//! Statistics of times, gathered in constant memory.

use hdrhistogram::Histogram;
use serde::Serialize;

use super::Metric;
use crate::text::show;

pub(super) struct Times {
    histogram: Histogram<u64>,
    min: u64,
    max: u64,
    sum: u128,
    squares: u128,
}

impl Times {
    pub fn new() -> Times {
        let histogram = Histogram::new(3).expect("3 digits is a valid precision");
        Times { histogram, min: u64::MAX, max: 0, sum: 0, squares: 0 }
    }

    #[inline]
    pub fn add(&mut self, nanos: u64) {
        // Only a damaged saved run has a time beyond the histogram's range.
        let _ = self.histogram.record(nanos);
        (self.min, self.max) = (self.min.min(nanos), self.max.max(nanos));
        self.sum += u128::from(nanos);
        self.squares = self.squares.saturating_add(u128::from(nanos).pow(2));
    }

    pub fn timing(&self, name: &str) -> Timing {
        let count = self.histogram.len();
        let mean = self.sum as f64 / count.max(1) as f64;
        let spread = self.squares as f64 - mean * self.sum as f64;
        let quantile =
            |share| self.histogram.value_at_quantile(share).clamp(self.min, self.max) as f64;
        Timing {
            problem: name.to_owned(),
            count,
            min: self.min as f64,
            median: quantile(0.5),
            mean,
            p95: quantile(0.95),
            p99: quantile(0.99),
            max: self.max as f64,
            std_dev: (spread.max(0.0) / (count.max(2) - 1) as f64).sqrt(),
        }
    }

    /// The upper ends of narrow bins, with their counts.
    pub fn bins(&self) -> impl Iterator<Item = (u64, u64)> {
        self.histogram.iter_recorded().map(|bin| (bin.value_iterated_to(), bin.count_at_value()))
    }
}

/// The solve times of one problem, in nanoseconds. Percentiles are good to three digits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Timing {
    /// The problem's name, `program` for an outside program, or its own name among several.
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

    pub(crate) fn cells(&self, metric: Metric) -> Vec<String> {
        let times = [self.min, self.median, self.mean, self.p95, self.p99, self.max, self.std_dev];
        [self.problem.clone(), show::grouped(self.count)]
            .into_iter()
            .chain(times.map(|time| metric.show(time.round())))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_of_1_to_1000() {
        let mut times = Times::new();
        (1..=1000).for_each(|step| times.add(step * 7 % 1000 + 1));
        let Timing { count, min, median, mean, p95, p99, max, std_dev, .. } = times.timing("");
        assert_eq!(
            (count, min, median, mean, p95, p99, max),
            (1000, 1.0, 500.0, 500.5, 950.0, 990.0, 1000.0)
        );
        // The sample variance of 1..=n is n(n + 1) / 12.
        assert!((std_dev - (1000.0_f64 * 1001.0 / 12.0).sqrt()).abs() < 1e-6);
    }
}
