//! Estimating a count of instructions from a few runs.

use crate::support::stats::{Estimate, Trim, mean};

/// Counts within this share of each other are taken to be exact.
const STEADY: f64 = 1e-4;
/// Copying and clearing memory take a few instructions more or fewer with its alignment.
pub const SLACK: f64 = 100.0;

/// Whether a program does the same on every run. One with random seeds or threads does not.
pub fn is_steady(counts: &[f64]) -> bool {
    counts.iter().all(|count| (count - counts[0]).abs() <= counts[0] * STEADY)
}

/// Nothing else on the machine adds to a count, so none is trimmed.
pub fn log_count(counts: &[f64]) -> Estimate {
    let logs: Vec<f64> = counts.iter().map(|count| count.ln()).collect();
    if is_steady(counts) {
        Estimate::exact(mean(&logs))
    } else {
        Estimate::new(&logs, Trim(0.0, 0.0))
    }
}
