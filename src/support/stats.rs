//! Trimmed means and their confidence intervals (Yuen's method), which shrug off outliers.

use std::f64::consts::FRAC_PI_2;

/// The shares of the lowest and of the highest samples that are set aside.
#[derive(Clone, Copy)]
pub struct Trim(pub f64, pub f64);

/// A trimmed mean, with what is needed to tell how sure it is.
#[derive(Clone, Debug)]
pub struct Estimate {
    pub value: f64,
    /// Each sample's pull on the value, in the order of the samples. Their squares sum to its variance.
    pulls: Vec<f64>,
    freedom: usize,
}

impl Estimate {
    /// `samples` must not be empty.
    pub fn new(samples: &[f64], Trim(low, high): Trim) -> Estimate {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let count = samples.len() as f64;
        let kept = &sorted[(count * low) as usize..samples.len() - (count * high) as usize];
        let winsorized: Vec<f64> =
            samples.iter().map(|s| s.clamp(kept[0], kept[kept.len() - 1])).collect();
        let (centre, freedom) = (mean(&winsorized), kept.len() - 1);
        let scale = ((kept.len() * freedom.max(1)) as f64).sqrt();
        Estimate {
            value: mean(kept),
            pulls: winsorized.iter().map(|s| (s - centre) / scale).collect(),
            freedom,
        }
    }

    /// A value that is known without error.
    pub fn exact(value: f64) -> Estimate {
        // Enough that it never widens the interval of an estimate that it is combined with.
        Estimate { value, pulls: Vec::new(), freedom: 1000 }
    }

    /// The difference from an independent estimate, with Welch's degrees of freedom.
    pub fn minus(&self, other: &Estimate) -> Estimate {
        let pulls = [&self.pulls[..], &other.pulls].concat();
        let [(own, own_freedom), (theirs, their_freedom)] =
            [self, other].map(|side| (side.standard_error().powi(2), side.freedom as f64));
        let welch =
            (own + theirs).powi(2) / (own * own / own_freedom + theirs * theirs / their_freedom);
        // With no spread, or a single sample on one side, that is not a number and counts as 0.
        let freedom = (welch as usize).max(self.freedom.min(other.freedom));
        Estimate { value: self.value - other.value, pulls, freedom }
    }

    pub fn freedom(&self) -> usize {
        self.freedom
    }

    pub fn standard_error(&self) -> f64 {
        self.pulls.iter().map(|pull| pull * pull).sum::<f64>().sqrt()
    }
}

/// A sum of estimates whose samples come from the same rounds, and so may err together.
#[derive(Default)]
pub struct Pool {
    count: usize,
    value: f64,
    pulls: Vec<f64>,
    least_freedom: Option<usize>,
}

impl Pool {
    pub fn add(&mut self, part: &Estimate) {
        self.count += 1;
        self.value += part.value;
        self.pulls.resize(self.pulls.len().max(part.pulls.len()), 0.0);
        self.pulls.iter_mut().zip(&part.pulls).for_each(|(sum, pull)| *sum += pull);
        self.least_freedom = self.least_freedom.into_iter().chain([part.freedom]).min();
    }

    /// `None` if it is empty.
    pub fn mean(&self) -> Option<Estimate> {
        let (count, freedom) = (self.count as f64, self.least_freedom?);
        let pulls = self.pulls.iter().map(|pull| pull / count).collect();
        Some(Estimate { value: self.value / count, pulls, freedom })
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The `t` that Student's distribution passes, on either side, with probability `risk`.
pub fn student_t(freedom: usize, risk: f64) -> f64 {
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        if share_within(freedom, middle) < 1.0 - risk { low = middle } else { high = middle }
    }
    (freedom as f64).sqrt() * high.tan()
}

/// The probability that |T| < √freedom · tan(angle): Abramowitz and Stegun, 26.7.3 and 26.7.4.
fn share_within(freedom: usize, angle: f64) -> f64 {
    let (sin, cos) = angle.sin_cos();
    let odd = freedom % 2;
    let (mut term, mut series) = (cos.powi(odd as i32), 0.0);
    for power in (odd..freedom - 1).step_by(2) {
        series += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    if odd == 1 { (angle + sin * series) / FRAC_PI_2 } else { sin * series }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::rng::Rng;

    #[test]
    fn student_t_matches_the_printed_tables() {
        for (freedom, risk, t) in [
            (1, 0.05, 12.706),
            (2, 0.01, 9.925),
            (5, 0.05, 2.571),
            (10, 0.001, 4.587),
            (120, 0.01, 2.617),
        ] {
            assert!((student_t(freedom, risk) - t).abs() < 1e-3, "{freedom} {risk}");
        }
    }

    #[test]
    fn a_trimmed_mean_worked_by_hand() {
        // Kept: 2, 4, 6. Winsorized: 2, 2, 4, 6, 6, whose squared deviations sum to 16.
        let estimate = Estimate::new(&[6.0, 1000.0, 2.0, -50.0, 4.0], Trim(0.2, 0.2));
        assert_eq!((estimate.value, estimate.freedom), (4.0, 2));
        assert!((estimate.standard_error() - (16.0_f64 / 6.0).sqrt()).abs() < 1e-12);
    }

    #[test]
    fn intervals_miss_the_true_value_about_as_often_as_they_should() {
        let mut rng = Rng::new(5, 0);
        let mut misses = 0;
        for _ in 0..4000 {
            let mut draw =
                || f64::from(rng.between(-1000, 1000) * if rng.chance(10) { 30 } else { 1 });
            let estimate = Estimate::new(&[(); 20].map(|()| draw()), Trim(0.2, 0.2));
            misses += usize::from(
                estimate.value.abs()
                    > student_t(estimate.freedom, 0.05) * estimate.standard_error(),
            );
        }
        assert!((120..=280).contains(&misses), "{misses} of 4000");
    }
}
