//! The rule that decides whether something became slower.
//!
//! All estimates are of the logarithm of a time, a count or a ratio. A change counts when it is at
//! least the threshold and its confidence interval leaves out no change at all. Runs from
//! different moments also differ by drift that no sample of either shows, so both tests then
//! move out by a margin. Nothing is called the same unless its interval lies within the threshold.

use std::collections::HashMap;

use super::counts::{SLACK, log_count};
use super::log_time;
use crate::record::{Change, Comparison, Metric, Samples, Sides, Speed};
use crate::support::stats::{Estimate, Trim, mean, student_t};
use crate::text::show;

/// Other work on the machine only ever adds time, so a time is taken from the faster half.
pub const UNDISTURBED: Trim = Trim(0.0, 0.5);
/// In a ratio of two runs side by side, either may be the one disturbed.
const BALANCED: Trim = Trim(0.2, 0.2);
/// The chance that the overall interval misses, and the chance that any input's does.
const RISK: f64 = 0.005;
/// The part of it that the looks during a run share. The last test has the rest.
pub const EARLY_RISK: f64 = 0.001;
const OVERALL_DRIFT: f64 = 0.07;
/// One input also varies with where its code and data happen to lie in memory.
const INPUT_DRIFT: f64 = 0.25;

pub struct Gate {
    threshold: f64,
    risk: f64,
    metric: Metric,
    /// Student's t by degrees of freedom and number of comparisons, which is slow to work out.
    quantiles: HashMap<(usize, usize), f64>,
}

impl Gate {
    pub fn new(threshold: f64) -> Gate {
        Gate::with_risk(threshold, RISK - EARLY_RISK)
    }

    pub fn with_risk(threshold: f64, risk: f64) -> Gate {
        Gate { threshold, risk, metric: Metric::Time, quantiles: HashMap::new() }
    }

    /// Sets each input's change from its two series of samples, which were taken side by side.
    pub fn judge_paired(mut self, mut inputs: Vec<&mut Samples>) -> Comparison {
        let (count, mut ratios, mut sides) = (inputs.len(), Vec::new(), Vec::new());
        for input in &mut inputs {
            let rounds = input.new.iter().zip(&input.old);
            let ratios_by_round: Vec<f64> = rounds.map(|(new, old)| (new / old).ln()).collect();
            let ratio = Estimate::new(&ratios_by_round, BALANCED);
            let times = [log_time(&input.old), log_time(&input.new)];
            input.change = Some(self.judge(&ratio, &times, count, 0.0));
            ratios.push(ratio);
            sides.push(times);
        }
        let means = Estimate::mean_of(&ratios.iter().collect::<Vec<_>>()).zip(mean_times(&sides));
        let overall = means.map(|(ratio, times)| self.judge(&ratio, &times, 1, 0.0));
        self.comparison(overall, [0.0; 2])
    }

    /// The same for old and new samples from separate runs, whose `paces` show how the machine changed.
    pub fn judge_apart(
        mut self,
        inputs: Vec<([Vec<f64>; 2], &mut Samples)>,
        paces: [&[f64]; 2],
    ) -> Comparison {
        let pace = match paces {
            [[], _] | [_, []] => 0.0,
            [old, new] => log_time(new).value - log_time(old).value,
        };
        let count = inputs.len();
        // Programs do not follow the machine's pace exactly as the loop does.
        let drifts = [OVERALL_DRIFT, if count == 1 { OVERALL_DRIFT } else { INPUT_DRIFT }]
            .map(|drift| drift.ln_1p() + pace.abs() / 2.0);
        let mut compare = |times: &[Estimate; 2], comparisons: usize, drift: f64| {
            let mut ratio = times[1].minus(&times[0]);
            ratio.value -= pace;
            self.judge(&ratio, times, comparisons, drift)
        };
        let mut sides = Vec::new();
        for (samples, input) in inputs {
            let times = samples.map(|samples| log_time(&samples));
            input.change = Some(compare(&times, count, drifts[1]));
            sides.push(times);
        }
        let overall = mean_times(&sides).map(|times| compare(&times, 1, drifts[0]));
        let mut comparison = self.comparison(overall, drifts);
        if pace.abs() > 0.02 {
            let pace = show::ratio(pace.exp());
            comparison.notes.push(format!("The machine's pace has changed: a fixed loop took {pace} its earlier time. The ratios allow for that."));
        }
        comparison
    }

    /// The same for old and new counts of instructions, which do not drift from run to run.
    pub fn judge_counts(mut self, inputs: Vec<([Vec<f64>; 2], &mut Samples)>) -> Comparison {
        self.metric = Metric::Instructions;
        let (count, mut sides, mut slacks) = (inputs.len(), Vec::new(), Vec::new());
        for (samples, input) in inputs {
            let counts = samples.map(|samples| log_count(&samples));
            let slack = (SLACK / counts[0].value.exp()).ln_1p();
            input.change = Some(self.judge(&counts[1].minus(&counts[0]), &counts, count, slack));
            sides.push(counts);
            slacks.push(slack);
        }
        let overall = mean_times(&sides)
            .map(|counts| self.judge(&counts[1].minus(&counts[0]), &counts, 1, mean(&slacks)));
        self.comparison(overall, [0.0; 2])
    }

    fn comparison(&self, overall: Option<Change>, drifts: [f64; 2]) -> Comparison {
        let least_change = drifts.map(|drift| (self.threshold.ln_1p() + drift).exp_m1());
        Comparison { threshold: self.threshold, least_change, overall, ..Comparison::default() }
    }

    /// The risk is shared out among `comparisons` (Bonferroni's correction).
    fn judge(
        &mut self,
        ratio: &Estimate,
        times: &[Estimate; 2],
        comparisons: usize,
        drift: f64,
    ) -> Change {
        let interval = (ratio.freedom() > 0).then(|| {
            let t = self.quantiles.entry((ratio.freedom(), comparisons));
            let reach = *t
                .or_insert_with(|| student_t(ratio.freedom(), self.risk / comparisons as f64))
                * ratio.standard_error();
            // Beyond this an interval says nothing, and would not fit a number.
            [ratio.value - reach.min(14.0), ratio.value + reach.min(14.0)]
        });
        let threshold = self.threshold.ln_1p();
        let least = threshold + drift;
        let speed = match interval {
            Some([low, _]) if ratio.value >= least && low > drift => Speed::Slower,
            Some([_, high]) if ratio.value <= -least && high < -drift => Speed::Faster,
            Some([low, high]) if -threshold < low && high < threshold => Speed::Same,
            _ => Speed::Inconclusive,
        };
        Change {
            sides: Sides::new(self.metric, times.each_ref().map(|time| time.value.exp())),
            ratio: ratio.value.exp(),
            interval: interval.map(|ends| ends.map(f64::exp)),
            speed,
        }
    }
}

/// The geometric means of the old and of the new times.
fn mean_times(sides: &[[Estimate; 2]]) -> Option<[Estimate; 2]> {
    let side =
        |at: usize| Estimate::mean_of(&sides.iter().map(|pair| &pair[at]).collect::<Vec<_>>());
    Some([side(0)?, side(1)?])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::rng::Rng;

    /// Times near `level`, within 2%, of which one in ten is disturbed.
    fn noisy(rng: &mut Rng, level: f64, count: usize) -> Vec<f64> {
        let mut draw =
            || f64::from(rng.between(980, 1020)) * if rng.chance(10) { 1.7 } else { 1.0 };
        (0..count).map(|_| level * draw()).collect()
    }

    fn paired(levels: &[f64], rounds: usize, seed: u64) -> (Speed, Vec<Speed>) {
        let rng = &mut Rng::new(seed, 0);
        let record = |&level| Samples {
            new: noisy(rng, level, rounds),
            old: noisy(rng, 1.0, rounds),
            ..Samples::default()
        };
        let mut records: Vec<Samples> = levels.iter().map(record).collect();
        let overall = Gate::new(0.05).judge_paired(records.iter_mut().collect()).overall.unwrap();
        (
            overall.speed,
            records.iter().map(|record| record.change.as_ref().unwrap().speed).collect(),
        )
    }

    fn apart(level: f64, pace: f64, rounds: usize) -> Speed {
        let (rng, mut record) = (&mut Rng::new(1, 0), Samples::default());
        let input = ([noisy(rng, 1.0, rounds), noisy(rng, level, rounds)], &mut record);
        Gate::new(0.05).judge_apart(vec![input], [&[1.0], &[pace]]).overall.unwrap().speed
    }

    #[test]
    fn a_change_must_be_both_sure_and_large_enough() {
        let verdicts = [0.8, 1.0, 1.02, 1.1].map(|level| paired(&[level; 5], 40, 1).0);
        assert_eq!(verdicts, [Speed::Faster, Speed::Same, Speed::Same, Speed::Slower]);
        assert_eq!(paired(&[1.1], 2, 1).0, Speed::Inconclusive);
    }

    #[test]
    fn many_inputs_raise_no_false_alarm() {
        assert!((0..100).all(|seed| !paired(&[1.0; 50], 20, seed).1.contains(&Speed::Slower)));
    }

    #[test]
    fn one_slow_input_in_fifty_is_singled_out() {
        let mut levels = [1.0; 50];
        levels[17] = 2.0;
        let (overall, each) = paired(&levels, 30, 1);
        let slower: Vec<usize> = (0..50).filter(|&at| each[at] == Speed::Slower).collect();
        assert_eq!((overall, slower), (Speed::Same, vec![17]));
    }

    #[test]
    fn a_baseline_allows_for_drift_and_for_the_pace_of_the_machine() {
        assert_eq!(apart(1.01, 1.0, 30), Speed::Same);
        assert_eq!(apart(1.08, 1.0, 30), Speed::Inconclusive);
        assert_eq!(apart(1.25, 1.0, 30), Speed::Slower);
        assert_eq!(apart(1.25, 1.25, 30), Speed::Same);
    }

    fn counted(old: &[f64], new: &[f64]) -> Speed {
        let input = ([old.to_vec(), new.to_vec()], &mut Samples::default());
        Gate::new(0.01).judge_counts(vec![input]).overall.unwrap().speed
    }

    #[test]
    fn counts_that_repeat_need_no_margin() {
        let verdicts = [0.98e6, 1e6, 1.009e6, 1.011e6].map(|new| counted(&[1e6; 2], &[new; 2]));
        assert_eq!(verdicts, [Speed::Faster, Speed::Same, Speed::Same, Speed::Slower]);
    }

    #[test]
    fn counts_that_vary_or_are_tiny_raise_no_alarm() {
        let varying = [0.97e6, 1.08e6, 1.01e6, 0.99e6, 1.06e6, 1.02e6];
        assert_eq!(counted(&[1e6; 2], &varying), Speed::Inconclusive);
        assert_eq!(counted(&[1e6; 2], &varying.map(|count| count * 1.5)), Speed::Slower);
        assert_eq!(counted(&[500.0; 2], &[530.0; 2]), Speed::Inconclusive);
    }

    #[test]
    fn single_samples_claim_nothing() {
        assert_eq!(apart(3.0, 1.0, 1), Speed::Inconclusive);
    }
}
