//! When a timed comparison has enough samples.
//!
//! Testing again and again at one risk would add up false alarms. So the samples are looked at
//! only after the rounds in `LOOKS`, which are fixed beforehand, and each look has its own share of
//! `EARLY_RISK`. The chance that any look's interval misses is then at most the sum of the shares,
//! however the looks depend on each other (the union bound). The last test has the rest of the risk.
//!
//! A look also asks for more than the last test: the whole interval, and not just its middle, must
//! lie on one side of the threshold.

use std::io;
use std::time::Duration;

use super::baseline::Names;
use super::gate::{EARLY_RISK, Gate, LAST_RISK, Sampling};
use super::{Baseline, Timed};
use crate::record::{Change, Metric, RunComparison, Speed};

/// All are even, so that each side has gone first equally often.
const LOOKS: [u32; 14] = [10, 16, 24, 36, 54, 80, 120, 180, 270, 400, 600, 900, 1400, 2000];
/// Against a baseline, a slow spell of the machine falls on the new side alone, and may outlast
/// many rounds. So a run lasts at least this long, and only this great a slowdown ends it early,
/// not counting the time spent waiting for a CPU.
const SHORTEST_APART: Duration = Duration::from_secs(1);
const LEAST_RATIO_APART: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct Stopping<'a> {
    pub threshold: f64,
    /// How many packages are timed, each by itself. They share the risk.
    pub packages: usize,
    /// `None` if the old side is timed in the same rounds.
    pub baseline: Option<&'a Baseline>,
}

impl Stopping<'_> {
    /// Whether the samples are to be tested after this many rounds.
    pub fn looks_after(&self, rounds: u32, elapsed: Duration) -> bool {
        LOOKS.contains(&rounds) && (self.baseline.is_none() || elapsed >= SHORTEST_APART)
    }

    /// Whether each of `inputs` needs more samples.
    ///
    /// `busy_share` is the part of their time so far in which they had a CPU.
    pub fn needs_more(
        &self,
        inputs: &[&Timed],
        pace_ns: &[f64],
        busy_share: f64,
    ) -> io::Result<Vec<bool>> {
        let risk = EARLY_RISK / (LOOKS.len() * self.packages) as f64;
        let (comparison, changes) = self.judge(risk, inputs, pace_ns)?;
        let least_slowdown = if self.baseline.is_some() {
            LEAST_RATIO_APART / busy_share.min(1.0) - 1.0
        } else {
            0.0
        };
        // An input with no old side gains nothing from more samples, so it counts as settled.
        let clear = |change: &Option<Change>, least: f64| match change {
            Some(change) => clear_verdict(change, least, least.max(least_slowdown)),
            None => Speed::Same,
        };
        let overall = clear(&comparison.overall, comparison.least_change.overall);
        let each: Vec<Speed> =
            changes.iter().map(|own| clear(own, comparison.least_change.input)).collect();

        // With several packages the run goes by the mean of them all, so a slower mean here fails
        // it for sure only together with a slower input.
        let has_failed =
            overall == Speed::Slower && (self.packages == 1 || each.contains(&Speed::Slower));
        let is_clear = overall != Speed::Inconclusive && !each.contains(&Speed::Inconclusive);
        if has_failed || is_clear {
            return Ok(vec![false; inputs.len()]);
        }
        // A mean that is in doubt needs more samples of every input. So does a baseline, since the
        // correction for pace is taken over all the rounds, and each input must have been in them.
        let needs_all = overall == Speed::Inconclusive || self.baseline.is_some();
        Ok(each.iter().map(|&speed| needs_all || speed == Speed::Inconclusive).collect())
    }

    /// Whether each of `inputs` would fail the run as it stands, and only for want of samples.
    ///
    /// Since it has failed already, more samples of it cannot add a false alarm.
    pub fn is_gravely_in_doubt(&self, inputs: &[&Timed], pace_ns: &[f64]) -> io::Result<Vec<bool>> {
        let (comparison, changes) = self.judge(LAST_RISK, inputs, pace_ns)?;
        let gross = comparison.gross_ratios().input;
        let is_in_doubt = |own: &Change| own.is_in_doubt() && own.ratio >= gross;
        Ok(changes.iter().map(|own| own.as_ref().is_some_and(is_in_doubt)).collect())
    }

    /// The comparison so far, and each input's change.
    fn judge(
        &self,
        risk: f64,
        inputs: &[&Timed],
        pace_ns: &[f64],
    ) -> io::Result<(RunComparison, Vec<Option<Change>>)> {
        let (sampling, sides): (_, Vec<Option<[Vec<f64>; 2]>>) = match self.baseline {
            None => (Sampling::Paired, inputs.iter().map(|input| input.paired_values()).collect()),
            Some(baseline) => {
                let mut names = Names::default();
                inputs.iter().for_each(|input| names.add(input));
                let matching = baseline.matching(&names)?;
                let sides = inputs.iter().map(|input| {
                    Ok(matching.old_side_of(input)?.and_then(|own| input.values_beside(&own)))
                });
                let sampling = Sampling::apart(Metric::Time, [&baseline.about.pace_ns, pace_ns]);
                (sampling, sides.collect::<io::Result<_>>()?)
            }
        };
        let mut gate =
            Gate::new(self.threshold, sampling, sides.iter().flatten().count()).with_risk(risk);
        let judge = |own: Option<[Vec<f64>; 2]>| own.map(|[old, new]| gate.judge_input(&old, &new));
        let changes = sides.into_iter().map(judge).collect();
        Ok((gate.finish(), changes))
    }
}

/// The verdict that holds for every ratio in the interval.
fn clear_verdict(change: &Change, least_gain: f64, least_slowdown: f64) -> Speed {
    match change.interval {
        Some([low, _]) if low > 1.0 + least_slowdown => Speed::Slower,
        Some([_, high]) if high < 1.0 / (1.0 + least_gain) => Speed::Faster,
        _ if change.speed == Speed::Same => Speed::Same,
        _ => Speed::Inconclusive,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::Judgement;
    use crate::record::{About, Entries, Run, Samples, Subject};
    use crate::support::rng::Rng;
    use crate::text::hash::Hash;
    use crate::text::value::Value;

    const ALONE: Stopping = Stopping { threshold: 0.02, packages: 1, baseline: None };

    fn input(number: usize) -> Timed {
        Timed {
            test: Subject { input_hash: Some(Hash(number as u64)), ..Subject::default() },
            judgement: Judgement { answer: Some(Value::Number(1)), ..Judgement::default() },
            samples: Samples::default(),
        }
    }

    /// Whether the run fails, and the rounds that each input got of at most 200.
    ///
    /// An input is its true ratio and its noise in thousandths. One time in ten is also disturbed.
    fn simulate(stopping: Stopping, truths: &[(f64, i32)], seed: u64) -> (bool, Vec<usize>) {
        let mut rng = Rng::new(seed, 0);
        let mut draw = |noise: i32| {
            f64::from(rng.between(1000 - noise, 1000 + noise))
                * if rng.chance(10) { 1.7 } else { 1.0 }
        };
        let mut inputs: Vec<Timed> = (0..truths.len()).map(input).collect();
        let mut needed = vec![true; truths.len()];
        for round in 1..=200 {
            for (at, &(ratio, noise)) in truths.iter().enumerate().filter(|&(at, _)| needed[at]) {
                inputs[at].samples.new.push(ratio * draw(noise));
                inputs[at].samples.old.push(draw(noise));
            }
            if stopping.looks_after(round, Duration::ZERO) && needed.contains(&true) {
                needed = stopping.needs_more(&inputs.iter().collect::<Vec<_>>(), &[], 1.0).unwrap();
            }
        }
        let (RunComparison { overall, .. }, changes) =
            stopping.judge(LAST_RISK, &inputs.iter().collect::<Vec<_>>(), &[]).unwrap();
        let changes = changes.into_iter().chain([overall]);
        let fails = changes.flatten().any(|change| change.speed == Speed::Slower);
        (fails, inputs.iter().map(|own| own.samples.new.len()).collect())
    }

    #[test]
    fn looking_early_keeps_false_alarms_within_the_risk() {
        // With no threshold, nothing but the intervals holds an alarm back. The risk allows 5.
        let bare = Stopping { threshold: 0.0, ..ALONE };
        let alarms = (0..1000).filter(|&seed| simulate(bare, &[(1.0, 50); 2], seed).0).count();
        assert!(alarms <= 5, "{alarms} of 1000");
    }

    #[test]
    fn inputs_that_leave_early_raise_no_alarm_over_the_rest() {
        let truths = [(1.0, 5), (1.0, 5), (1.0, 10), (1.0, 60)];
        assert!((0..200).all(|seed| !simulate(ALONE, &truths, seed).0));
    }

    #[test]
    fn a_slowdown_of_twice_the_threshold_is_caught() {
        assert!((0..100).all(|seed| simulate(ALONE, &[(1.04, 50); 3], seed).0));
    }

    #[test]
    fn a_clear_verdict_ends_the_run_early() {
        for (ratio, fails) in [(2.0, true), (1.0, false), (0.5, false)] {
            let (failed, rounds) = simulate(ALONE, &[(ratio, 5); 3], 1);
            assert!(failed == fails && rounds.iter().all(|&own| own <= 36), "{ratio} {rounds:?}");
        }
    }

    #[test]
    fn the_rest_of_the_budget_goes_to_the_input_in_doubt() {
        let (_, rounds) = simulate(ALONE, &[(1.0, 5), (1.0, 5), (1.0, 5), (1.02, 20)], 1);
        assert!(rounds[..3].iter().all(|&own| own <= 54) && rounds[3] == 200, "{rounds:?}");
    }

    #[test]
    fn only_a_gross_ratio_that_may_be_noise_is_gravely_in_doubt() {
        let inputs = [[0.5e6, 8e6], [0.5e6, 2e6], [2e6, 2.001e6]].map(|times| {
            let samples =
                Samples { new: times.repeat(5), old: vec![1e6; 10], ..Samples::default() };
            Timed { samples, ..input(0) }
        });
        assert_eq!(
            ALONE.is_gravely_in_doubt(&inputs.each_ref(), &[]).unwrap(),
            [true, false, false]
        );
    }

    #[test]
    fn against_a_baseline_only_a_gross_slowdown_or_a_pass_ends_the_run_early() {
        let timed = |level: f64| {
            let new = (0..24).map(|round| level * f64::from(1000 + round)).collect();
            Timed { samples: Samples { new, ..Samples::default() }, ..input(0) }
        };
        let entries = Entries::collect([Ok(timed(1.0).into())]).unwrap();
        let baseline =
            Baseline::new(Run { about: About::default(), entries }, Metric::Time).unwrap();
        let stopping = Stopping { threshold: 0.05, packages: 1, baseline: Some(&baseline) };
        let goes_on = [1.0, 1.3, 2.0]
            .map(|level| stopping.needs_more(&[&timed(level)], &[], 0.9).unwrap()[0]);
        assert_eq!(goes_on, [false, true, false]);
        assert!(stopping.needs_more(&[&timed(3.0)], &[], 0.33).unwrap()[0]);
        assert!(!stopping.looks_after(24, SHORTEST_APART / 2));
    }
}
