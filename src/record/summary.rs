//! The totals of a run, gathered in constant memory as its entries go by.

use super::times::{Times, Timing};
use super::{
    About, Change, Entry, Finding, Metric, Objection, PackageResult, RunComparison, Speed,
};
use crate::judge::{Cost, Judgement, Verdict};
use crate::text::show;

const SLOWEST: usize = 10;
/// With too few samples for an interval, a ratio is taken to be right within this factor.
const WITHOUT_INTERVAL: f64 = 10.0;

#[derive(Default)]
pub struct Summary {
    /// Whether its figures are times or counts of instructions. No run has both.
    pub metric: Metric,
    verdicts: [u64; Verdict::ALL.len()],
    unsaved: u64,
    /// The results of a package's own solutions, which are counted apart.
    trials: u64,
    speeds: [u64; Speed::ALL.len()],
    /// The greatest ratio of an input that has too few samples for an interval.
    unsampled_ratio: f64,
    /// The greatest ratio of an input whose interval is inconclusive.
    unsure_ratio: f64,
    series: Vec<Series>,
    solutions: Vec<Standing>,
    slowest: Vec<Entry<'static>>,
    /// The time that a case must reach to be among the slowest.
    slow_ns: u64,
    failed: u64,
    peak_memory: Option<u64>,
}

/// The times of one problem or one solution.
struct Series {
    problem: Option<String>,
    solution: Option<String>,
    times: Times,
}

/// How one solution did on all its tests.
#[derive(Default)]
pub struct Standing {
    pub solution: String,
    pub tests: u64,
    pub passed: u64,
    pub first_failure: Option<Entry<'static>>,
    pub metric: Metric,
    pub longest: Option<u64>,
    pub peak_memory: Option<u64>,
}

impl Standing {
    pub const HEADINGS: [&str; 5] = ["solution", "passed", "slowest", "memory", "first failure"];

    pub fn cells(&self) -> Vec<String> {
        let failure = |entry: &Entry| format!("{} on {}", entry.outcome(), entry.test.name());
        vec![
            self.solution.clone(),
            format!("{} of {}", show::grouped(self.passed), show::grouped(self.tests)),
            self.longest.map(|figure| self.metric.show(figure as f64)).unwrap_or_default(),
            self.peak_memory.map(|bytes| show::bytes(bytes as f64)).unwrap_or_default(),
            self.first_failure.as_ref().map(failure).unwrap_or_default(),
        ]
    }
}

impl Summary {
    #[inline(always)]
    pub fn add(&mut self, entry: &Entry) {
        // The fast path, for the millions of cases that a built-in solver may get right.
        if let Finding::Judged(Judgement {
            solution: None,
            verdict,
            cost: Cost::Solving { nanos },
            ..
        }) = entry.finding
            && matches!(verdict, Verdict::Solved | Verdict::Accepted)
        {
            self.verdicts[verdict as usize] += 1;
            self.add_time(entry, None, nanos);
        } else {
            self.add_any(entry);
        }
    }

    fn add_any(&mut self, entry: &Entry) {
        if entry.is_trial() {
            self.trials += u64::from(entry.verdict() != Verdict::Skipped);
            return;
        }
        if entry.is_unsaved() {
            self.unsaved += 1;
        } else {
            self.verdicts[entry.verdict() as usize] += 1;
        }
        self.failed += u64::from(entry.failed());
        if entry.instructions().is_some() {
            self.metric = Metric::Instructions;
        }
        if let Some(change) = entry.change() {
            self.add_change(change);
        }
        if let Some(usage) = entry.usage() {
            self.peak_memory = self.peak_memory.max(Some(usage.memory_bytes));
        }
        if let Some(solution) = entry.solution() {
            self.add_to_standing(solution, entry);
        }
        if let Some(figure) = entry.figure() {
            self.add_time(entry, entry.solution(), figure);
        }
    }

    #[inline(always)]
    fn add_time(&mut self, entry: &Entry, solution: Option<&str>, nanos: u64) {
        let problem = entry.test.problem.as_deref();
        let is_its =
            |own: &Series| own.problem.as_deref() == problem && own.solution.as_deref() == solution;
        let at = self.series.iter().position(is_its).unwrap_or_else(|| self.add_series(entry));
        self.series[at].times.add(nanos);
        if nanos >= self.slow_ns {
            self.add_slow(entry);
        }
    }

    #[cold]
    fn add_change(&mut self, change: &Change) {
        self.speeds[change.speed as usize] += 1;
        if change.interval.is_none() {
            self.unsampled_ratio = self.unsampled_ratio.max(change.ratio);
        } else if change.is_in_doubt() {
            self.unsure_ratio = self.unsure_ratio.max(change.ratio);
        }
    }

    #[cold]
    fn add_to_standing(&mut self, solution: &str, entry: &Entry) {
        let at =
            self.solutions.iter().position(|own| own.solution == solution).unwrap_or_else(|| {
                self.solutions.push(Standing { solution: solution.into(), ..Standing::default() });
                self.solutions.len() - 1
            });
        let standing = &mut self.solutions[at];
        standing.tests += 1;
        if entry.failed() {
            standing.first_failure.get_or_insert_with(|| entry.owned());
        } else {
            standing.passed += 1;
        }
        standing.longest = standing.longest.max(entry.figure());
        standing.metric = self.metric;
        standing.peak_memory =
            standing.peak_memory.max(entry.usage().map(|usage| usage.memory_bytes));
    }

    #[cold]
    fn add_series(&mut self, entry: &Entry) -> usize {
        let [problem, solution] =
            [entry.test.problem.as_deref(), entry.solution()].map(|name| name.map(str::to_owned));
        self.series.push(Series { problem, solution, times: Times::new() });
        self.series.len() - 1
    }

    #[cold]
    fn add_slow(&mut self, entry: &Entry) {
        let rank = self.slowest.partition_point(|slower| slower.figure() >= entry.figure());
        self.slowest.insert(rank, entry.owned());
        self.slowest.truncate(SLOWEST);
        let last = self.slowest.get(SLOWEST - 1).and_then(Entry::figure);
        self.slow_ns = last.map_or(0, |last| last.saturating_add(1));
    }

    pub fn cases(&self) -> u64 {
        self.verdicts.iter().sum::<u64>() + self.unsaved
    }

    pub fn trials(&self) -> u64 {
        self.trials
    }

    pub fn failed(&self) -> u64 {
        self.failed
    }

    pub fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts[verdict as usize]
    }

    /// Whether every test was answered rightly, however slowly.
    pub fn is_right(&self) -> bool {
        self.count(Verdict::Solved) + self.count(Verdict::Accepted) == self.cases()
    }

    /// Each [status](Entry::status) that occurred, and how often.
    pub fn statuses(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        let verdicts = Verdict::ALL.map(|(_, name, _)| name).into_iter().zip(self.verdicts);
        verdicts.chain([(Entry::NOT_SAVED, self.unsaved)]).filter(|&(_, count)| count > 0)
    }

    /// One for each solution, if the run has several. Otherwise it is empty.
    pub fn standings(&self) -> &[Standing] {
        if self.solutions.len() > 1 { &self.solutions } else { &[] }
    }

    /// What reports call an entry: its test, and its solution if there are several.
    pub fn name_of(&self, entry: &Entry) -> String {
        entry.test.name_with(entry.solution().filter(|_| self.solutions.len() > 1))
    }

    /// What reports call the times of this problem and this solution.
    pub fn series_name<'a>(&self, problem: Option<&'a str>, solution: Option<&'a str>) -> &'a str {
        solution.filter(|_| self.solutions.len() > 1).or(problem).unwrap_or("program")
    }

    fn named_series(&self) -> impl Iterator<Item = (&str, &Times)> {
        self.series.iter().map(|own| {
            (self.series_name(own.problem.as_deref(), own.solution.as_deref()), &own.times)
        })
    }

    /// In the order of their names.
    pub fn timings(&self) -> Vec<Timing> {
        let mut timings: Vec<_> =
            self.named_series().map(|(name, times)| times.timing(name)).collect();
        timings.sort_by(|a, b| a.problem.cmp(&b.problem));
        timings
    }

    /// The times of each series, as the upper ends of narrow bins with their counts.
    pub fn distribution(&self) -> impl Iterator<Item = (&str, u64, u64)> {
        self.named_series()
            .flat_map(|(name, times)| times.bins().map(move |(nanos, count)| (name, nanos, count)))
    }

    /// The ten slowest cases, slowest first.
    pub fn slowest(&self) -> &[Entry<'static>] {
        &self.slowest
    }

    /// The cases that have an old time beside the new.
    pub fn compared(&self) -> u64 {
        self.speeds.iter().sum()
    }

    pub fn peak_memory(&self) -> Option<u64> {
        self.peak_memory
    }

    pub fn passed(&self, about: &About) -> bool {
        self.failed == 0 && self.objections(about).is_empty()
    }

    pub fn objections<'a>(&self, about: &'a About) -> Vec<Objection<'a>> {
        let mut objections = Vec::from_iter(about.stopped.map(Objection::Stopped));
        objections.extend(about.comparison.as_ref().and_then(|own| self.objection_to(own)));
        objections.extend(about.failures.iter().map(|sentence| Objection::Other(sentence)));
        objections.extend(
            about.packages.iter().flat_map(PackageResult::errors).map(Objection::InPackage),
        );
        objections
    }

    fn objection_to<'a>(&self, comparison: &'a RunComparison) -> Option<Objection<'a>> {
        let Some(overall) = &comparison.overall else {
            let has_untimed = self.failed == 0 && self.cases() > comparison.added.len() as u64;
            return has_untimed.then_some(Objection::TooFewSamples);
        };
        let gross = comparison.gross_ratios();
        if overall.speed == Speed::Slower {
            Some(Objection::SlowerOverall(overall))
        } else if self.unsampled_ratio * WITHOUT_INTERVAL > 1.0 + comparison.threshold {
            Some(Objection::TooFewSamples)
        } else if overall.speed == Speed::Inconclusive && overall.ratio >= gross.overall {
            Some(Objection::Unsure(overall.ratio, self.metric))
        } else if self.unsure_ratio >= gross.input {
            Some(Objection::Unsure(self.unsure_ratio, self.metric))
        } else {
            None
        }
    }

    /// The counts in a line: `12 cases: 11 accepted, 1 wrong-answer`.
    pub fn tally(&self) -> String {
        let speeds = Speed::ALL.map(|speed| (speed.name(), self.speeds[speed as usize]));
        let mut tally = show::count(self.cases(), "case");
        for (lead, counts) in [(": ", listed(self.statuses())), ("; ", listed(speeds.into_iter()))]
        {
            if !counts.is_empty() {
                tally += &format!("{lead}{counts}");
            }
        }
        tally
    }
}

fn listed(counts: impl Iterator<Item = (&'static str, u64)>) -> String {
    let occurring = counts.filter(|&(_, count)| count > 0);
    let parts: Vec<_> =
        occurring.map(|(name, count)| format!("{} {name}", show::grouped(count))).collect();
    parts.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::{Cost, Judgement};
    use crate::record::{Finding, Subject};

    #[test]
    fn the_slowest_are_kept_slowest_first() {
        let mut summary = Summary::default();
        for step in 1..=1000 {
            let cost = Cost::Solving { nanos: step * 7 % 1000 + 1 };
            let finding = Finding::Judged(Judgement { cost, ..Judgement::default() });
            summary.add(&Entry { test: Subject::default(), finding });
        }
        assert!(
            summary.slowest().iter().map(|slow| slow.time_ns().unwrap()).eq((991..=1000).rev())
        );
    }
}
