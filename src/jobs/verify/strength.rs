//! Notes on how strong the tests are. None of them fails a run.

use super::Work;
use super::candidate::Candidate;
use crate::judge::Verdict;
use crate::record::{PackageResult, Remark, short_name};
use crate::support::alike;
use crate::text::show;

/// A note on the tests that have the same input. Links to one file do not count, nor does a sample
/// that is also a secret test, since both are shared on purpose.
pub fn duplicates(work: &Work) -> Option<Remark> {
    let tests = &work.definition.tests;
    let mut files: Vec<usize> = alike(0..tests.len(), |test| &tests[test].real_input)
        .iter()
        .map(|names| names[0])
        .collect();
    files.sort_unstable();
    let is_sample = |test: usize| tests[test].is_sample;
    let key =
        |test| (is_sample(test), work.contents.input_digests[test], &tests[test].rules.arguments);
    let mut sets = alike(files.into_iter(), key);
    sets.retain(|same| same.len() > 1);
    if sets.is_empty() {
        return None;
    }
    let named = |same: &Vec<usize>| first_few(same.iter().map(|&test| work.test_name(test)), " = ");
    let count = show::count(sets.len() as u64, "duplicate test");
    let listed = format!("{count}: {}", first_few(sets.iter().map(named), ", "));
    Some(Remark::note(
        format!("The same input is in several files, for {listed}"),
        "Remove one, or make it a link.",
    ))
}

/// A package whose links were copied as files has hundreds of duplicates.
fn first_few(names: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    const SHOWN: usize = 3;
    let more = (names.len() > SHOWN).then(|| "…".to_owned());
    names.take(SHOWN).chain(more).collect::<Vec<_>>().join(separator)
}

/// A note on a wrong solution that only one test catches. It must have been run on every test.
pub fn caught_once(work: &Work, candidate: &Candidate) -> Option<Remark> {
    if candidate.solution.expectation.must_be_right() || work.contents.runs.len() < 2 {
        return None;
    }
    let fails = |test: &usize| {
        candidate.trials[*test].as_ref().is_some_and(|trial| !trial.verdict().is_accepted())
    };
    let mut failing =
        work.contents.runs.iter().filter_map(|tests| tests.iter().copied().find(fails));
    let only = failing.next().filter(|_| failing.next().is_none())?;
    let text = format!(
        "Only one test catches {}: {}",
        short_name(&candidate.solution.code.name),
        work.test_name(only)
    );
    Some(Remark::note(text, "Add another like it."))
}

/// A note for each set of groups of which every solution passes all or none.
pub fn indistinct_groups(result: &PackageResult) -> Vec<Remark> {
    let secret = (0..result.groups.len()).filter(|&at| result.groups[at] != "sample");
    let judged = || result.solutions.iter().filter(|solution| !solution.groups.is_empty());
    // In a pass-fail problem, groups after the first failure are not run, and say nothing.
    let complete = || {
        judged().filter(|own| {
            result.is_scored || own.groups.iter().all(|group| group.verdict != Verdict::Skipped)
        })
    };
    if judged().count() == 0 || complete().count() < judged().count() {
        return Vec::new();
    }
    let passes = |at: usize| {
        judged().map(|solution| solution.groups[at].verdict.passed()).collect::<Vec<_>>()
    };
    let note = |same: Vec<usize>| {
        let names: Vec<&str> = same.iter().map(|&at| &*result.groups[at]).collect();
        let text = format!("No solution tells apart the groups {}", names.join(", "));
        Remark::note(text, "Add a solution that passes only some of them.")
    };
    alike(secret, passes).into_iter().filter(|same| same.len() > 1).map(note).collect()
}
