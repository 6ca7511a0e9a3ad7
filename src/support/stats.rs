//! Trimmed means and their confidence intervals (Yuen's method), which outliers hardly move.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The shares of the lowest and of the highest samples that are set aside.
#[derive(Clone, Copy)]
pub struct Trim(pub f64, pub f64);

/// A trimmed mean, with what is needed to tell how sure it is.
#[derive(Clone, Debug)]
pub struct Estimate {
    pub value: f64,
    /// How far each winsorized sample is from their mean, in the order of the samples. They are
    /// scaled so that their squares sum to the variance of `value`.
    residuals: Vec<f64>,
    /// The degrees of freedom.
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
            residuals: winsorized.iter().map(|s| (s - centre) / scale).collect(),
            freedom,
        }
    }

    /// A value that is known without error.
    pub fn exact(value: f64) -> Estimate {
        // Enough that it never widens the interval of an estimate that it is combined with.
        Estimate { value, residuals: Vec::new(), freedom: 1000 }
    }

    /// The difference from an independent estimate, with Welch's degrees of freedom.
    pub fn minus(&self, other: &Estimate) -> Estimate {
        let residuals = [&self.residuals[..], &other.residuals].concat();
        let [(own, own_freedom), (theirs, their_freedom)] =
            [self, other].map(|side| (side.standard_error().powi(2), side.freedom as f64));
        let welch =
            (own + theirs).powi(2) / (own * own / own_freedom + theirs * theirs / their_freedom);
        // With no spread, or a single sample on one side, that is not a number and counts as 0.
        let freedom = (welch as usize).max(self.freedom.min(other.freedom));
        Estimate { value: self.value - other.value, residuals, freedom }
    }

    pub fn freedom(&self) -> usize {
        self.freedom
    }

    pub fn standard_error(&self) -> f64 {
        self.residuals.iter().map(|residual| residual * residual).sum::<f64>().sqrt()
    }
}

/// A sum of estimates whose samples come from the same rounds.
///
/// A slow round slows them all, so their errors are not independent. Adding their residuals round
/// by round, before squaring, takes that into account.
#[derive(Default)]
pub struct EstimateSum {
    count: usize,
    value: f64,
    residuals: Vec<f64>,
    least_freedom: Option<usize>,
}

impl EstimateSum {
    pub fn add(&mut self, part: &Estimate) {
        self.count += 1;
        self.value += part.value;
        self.residuals.resize(self.residuals.len().max(part.residuals.len()), 0.0);
        self.residuals.iter_mut().zip(&part.residuals).for_each(|(sum, residual)| *sum += residual);
        self.least_freedom = self.least_freedom.into_iter().chain([part.freedom]).min();
    }

    /// `None` if it is empty.
    pub fn mean(&self) -> Option<Estimate> {
        let (count, freedom) = (self.count as f64, self.least_freedom?);
        let residuals = self.residuals.iter().map(|residual| residual / count).collect();
        Some(Estimate { value: self.value / count, residuals, freedom })
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The two-sided critical value of Student's t: |T| exceeds it with probability `risk`.
/// `freedom` must be at least 1.
pub fn student_t(freedom: usize, risk: f64) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, freedom as f64).expect("the freedom is positive");
    -distribution.inverse_cdf(risk / 2.0)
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
    fn student_t_is_finite_and_large_at_the_risk_that_one_of_many_inputs_gets() {
        for freedom in (1..40).chain([1000, 100_000]) {
            for risk in [1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10] {
                let t = student_t(freedom, risk);
                assert!(t.is_finite() && t > student_t(freedom, 1e-4), "{freedom} {risk}: {t}");
            }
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
