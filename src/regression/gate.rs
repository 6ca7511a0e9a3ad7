//! The rule that decides whether something became slower.
//!
//! All estimates are of the logarithm of a time, a count or a ratio. A change counts when it is at
//! least the threshold and its confidence interval does not include a ratio of 1. Runs from
//! different moments also differ by drift that no sample of either shows, so both conditions then
//! get a margin. Nothing is called the same unless its interval lies within the threshold.

use std::collections::HashMap;

use super::counts::{SLACK, log_count};
use super::log_time;
use crate::record::{Change, Margins, Metric, RunComparison, Sides, Speed};
use crate::support::stats::{Estimate, EstimateSum, Trim, student_t};
use crate::text::show;

/// Other work on the machine only ever adds time, so a time is taken from the faster half.
pub const UNDISTURBED: Trim = Trim(0.0, 0.5);
/// In a ratio of two runs side by side, either may be the one disturbed.
const BALANCED: Trim = Trim(0.2, 0.2);
/// The chance that the overall interval misses, and the chance that any input's does.
const RISK: f64 = 0.005;
/// The part of `RISK` that is spent on the tests during a run, which may [stop](super::stopping) it.
pub const EARLY_RISK: f64 = 0.001;
/// The rest, for the test at the end.
pub const LAST_RISK: f64 = RISK - EARLY_RISK;
/// The margin between separate runs, as a fraction of the mean time.
const OVERALL_DRIFT: f64 = 0.07;
/// One input also varies with where its code and data happen to lie in memory.
const INPUT_DRIFT: f64 = 0.25;

/// The most that an interval reaches to each side: a factor of e^14, or about a million. A wider
/// one says no more, and its ends could overflow.
const WIDEST: f64 = 14.0;

/// How the old and the new samples were taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Sampling {
    /// Times, side by side in the same rounds.
    Paired,
    /// Times from separate runs. `pace` is the logarithm of how much slower the machine has become.
    Apart { pace: f64 },
    /// Counts of instructions, which do not drift from run to run.
    Counted,
}

impl Sampling {
    pub fn paired(metric: Metric) -> Sampling {
        if metric.is_time() { Sampling::Paired } else { Sampling::Counted }
    }

    /// `paces` are the times of a fixed loop during the old and during the new run.
    pub fn apart(metric: Metric, paces: [&[f64]; 2]) -> Sampling {
        match paces {
            _ if !metric.is_time() => Sampling::Counted,
            [[], _] | [_, []] => Sampling::Apart { pace: 0.0 },
            [old, new] => Sampling::Apart { pace: log_time(new).value - log_time(old).value },
        }
    }

    fn metric(self) -> Metric {
        if self == Sampling::Counted { Metric::Instructions } else { Metric::Time }
    }

    fn pace(self) -> f64 {
        if let Sampling::Apart { pace } = self { pace } else { 0.0 }
    }

    /// The margins for drift, as logarithms, in a run of so many `inputs`.
    fn drifts(self, inputs: usize) -> Margins {
        let Sampling::Apart { pace } = self else { return Margins::default() };
        let input = if inputs == 1 { OVERALL_DRIFT } else { INPUT_DRIFT };
        // Programs do not follow the machine's pace exactly as the loop does.
        Margins { overall: OVERALL_DRIFT, input }.map(|drift| drift.ln_1p() + pace.abs() / 2.0)
    }
}

/// Judges one input after another, and then all of them together.
pub struct Gate {
    threshold: f64,
    risk: f64,
    sampling: Sampling,
    /// How many will be judged.
    inputs: usize,
    /// Student's t by degrees of freedom and number of comparisons, which is slow to work out.
    quantiles: HashMap<(usize, usize), f64>,
    /// The sums over the inputs so far, of the old side and of the new.
    sides: [EstimateSum; 2],
    paired_ratios: EstimateSum,
    /// The sum of the inputs' margins for [`SLACK`].
    total_slack: f64,
}

impl Gate {
    pub fn new(threshold: f64, sampling: Sampling, inputs: usize) -> Gate {
        Gate {
            threshold,
            risk: LAST_RISK,
            sampling,
            inputs,
            quantiles: HashMap::new(),
            sides: Default::default(),
            paired_ratios: EstimateSum::default(),
            total_slack: 0.0,
        }
    }

    pub fn with_risk(self, risk: f64) -> Gate {
        Gate { risk, ..self }
    }

    pub fn judge_input(&mut self, old: &[f64], new: &[f64]) -> Change {
        let is_counted = self.sampling == Sampling::Counted;
        let sides = [old, new].map(if is_counted { log_count } else { log_time });
        self.sides.iter_mut().zip(&sides).for_each(|(sum, side)| sum.add(side));
        let ratio = if self.sampling == Sampling::Paired {
            let by_round: Vec<f64> =
                new.iter().zip(old).map(|(new, old)| (new / old).ln()).collect();
            let ratio = Estimate::new(&by_round, BALANCED);
            self.paired_ratios.add(&ratio);
            ratio
        } else {
            self.unpaired_ratio(&sides)
        };
        let slack = if is_counted { (SLACK / sides[0].value.exp()).ln_1p() } else { 0.0 };
        self.total_slack += slack;
        let mut margin = self.sampling.drifts(self.inputs).input + slack;
        // Jitter evens out in the mean, so only single inputs have this margin.
        if let Sampling::Apart { .. } = self.sampling {
            margin = margin.max((Change::JITTER_NS / sides[0].value.exp()).ln_1p());
        }
        self.judge(&ratio, &sides, self.inputs, margin)
    }

    /// The overall change is that of the geometric means.
    pub fn finish(mut self) -> RunComparison {
        let drifts = self.sampling.drifts(self.inputs);
        let overall = self.sides[0].mean().zip(self.sides[1].mean()).map(|(old, new)| {
            let sides = [old, new];
            let ratio = self.paired_ratios.mean().unwrap_or_else(|| self.unpaired_ratio(&sides));
            self.judge(&ratio, &sides, 1, drifts.overall + self.total_slack / self.inputs as f64)
        });
        let mut notes = Vec::new();
        if self.sampling.pace().abs() > 0.02 {
            let pace = show::ratio(self.sampling.pace().exp());
            notes.push(format!("The machine's pace has changed: a fixed loop took {pace} its earlier time. The ratios allow for that."));
        }
        let threshold = self.threshold;
        let least_change = drifts.map(|drift| (threshold.ln_1p() + drift).exp_m1());
        RunComparison { threshold, least_change, overall, notes, ..RunComparison::default() }
    }

    fn unpaired_ratio(&self, [old, new]: &[Estimate; 2]) -> Estimate {
        let mut ratio = new.minus(old);
        ratio.value -= self.sampling.pace();
        ratio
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
            let risk = self.risk / comparisons as f64;
            let known = self.quantiles.entry((ratio.freedom(), comparisons));
            let t = *known.or_insert_with(|| student_t(ratio.freedom(), risk));
            let half_width = (t * ratio.standard_error()).min(WIDEST);
            [ratio.value - half_width, ratio.value + half_width]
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
            sides: Sides::new(
                self.sampling.metric(),
                times.each_ref().map(|time| time.value.exp()),
            ),
            ratio: ratio.value.exp(),
            interval: interval.map(|ends| ends.map(f64::exp)),
            speed,
        }
    }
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
        let mut gate = Gate::new(0.05, Sampling::Paired, levels.len());
        let judge = |&level| {
            let new = noisy(rng, level, rounds);
            gate.judge_input(&noisy(rng, 1.0, rounds), &new).speed
        };
        let each = levels.iter().map(judge).collect();
        (gate.finish().overall.unwrap().speed, each)
    }

    fn overall(mut gate: Gate, old: &[f64], new: &[f64]) -> Speed {
        gate.judge_input(old, new);
        gate.finish().overall.unwrap().speed
    }

    fn apart(level: f64, pace: f64, rounds: usize) -> Speed {
        let (rng, sampling) =
            (&mut Rng::new(1, 0), Sampling::apart(Metric::Time, [&[1.0], &[pace]]));
        overall(Gate::new(0.05, sampling, 1), &noisy(rng, 1.0, rounds), &noisy(rng, level, rounds))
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

    #[test]
    fn against_a_baseline_a_few_nanoseconds_count_only_in_the_mean() {
        let rng = &mut Rng::new(1, 0);
        let mut gate = Gate::new(0.05, Sampling::Apart { pace: 0.0 }, 3);
        // Levels are in microseconds.
        let each = [(0.03, 0.3), (0.03, 3.0), (5.0, 10.0)]
            .map(|(old, new)| gate.judge_input(&noisy(rng, old, 30), &noisy(rng, new, 30)));
        let speeds = each.each_ref().map(|own| own.speed);
        assert_eq!(speeds, [Speed::Inconclusive, Speed::Slower, Speed::Slower]);
        assert!(!each[0].is_in_doubt());
        let mean = Gate::new(0.05, Sampling::Apart { pace: 0.0 }, 1);
        assert_eq!(overall(mean, &noisy(rng, 0.03, 30), &noisy(rng, 0.06, 30)), Speed::Slower);
    }

    fn counted(old: &[f64], new: &[f64]) -> Speed {
        overall(Gate::new(0.01, Sampling::Counted, 1), old, new)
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
