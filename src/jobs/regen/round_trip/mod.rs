//! A package that is converted without a loss is judged as before, whatever a solution does.
//!
//! Each test's input is its number, by which it is known again wherever a conversion puts it.

mod model;
mod sources;
mod written;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Mutex;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use self::model::{MOST_TESTS, Model, models};
use self::sources::{CHECKER, IcpcVersion};
use self::written::Written;
use crate::exec::Languages;
use crate::package::PackageFormat;
use crate::package::convert::{TARGETS, convert};
use crate::support::lock;

const CASES: u32 = 100;

/// Names and texts.
type Files = Vec<(String, String)>;
fn assert_same_comparison(before: &Written, after: &Written, files: &Files) {
    let has = |text: &str| files.iter().any(|(_, own)| own.contains(text));
    let comparison = before.definition.tests[0].rules.comparison;
    match [before, after].map(|own| own.definition.judging.checker.is_some()) {
        [true, has_checker] => assert!(has_checker && has(CHECKER)),
        [false, false] => after
            .definition
            .tests
            .iter()
            .for_each(|own| assert_eq!(own.rules.comparison, comparison)),
        [false, true] => {
            assert!(has(&format!("SPACING = {:?};", comparison.spacing)));
            assert!(has(&format!("IGNORES_CASE = {};", comparison.ignores_case)));
            assert!(has(&format!("HAS_TOLERANCE = {};", comparison.tolerance.is_some())));
        }
    }
}

/// Converts packages that `write` makes of random models to each of the other formats.
fn assert_round_trips(write: fn(&Model) -> Files) {
    let no_changes = tempfile::NamedTempFile::new().unwrap();
    let languages = Languages::load(Some(no_changes.path())).unwrap();
    let lossless = Mutex::new(BTreeMap::<&str, u32>::new());
    let credits = vec(select(vec![1.0, 1.0, 1.0, 1.0, 0.0, 0.5, 0.25]), MOST_TESTS);
    let config = Config {
        cases: CASES,
        max_shrink_iters: 300,
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&(models(), vec(credits, 8)), |(model, mut solutions)| {
        let folder = tempfile::tempdir().unwrap();
        let before = Written::new(&folder.path().join("source"), &write(&model), &languages);
        let source = &before.definition;
        solutions.push(vec![1.0; MOST_TESTS]);
        for failed in 0..model.limits.len() {
            solutions.push((0..MOST_TESTS).map(|test| f64::from(test != failed)).collect());
        }
        if source.judging.checker.is_none() || source.scoring.is_none() {
            solutions.iter_mut().flatten().for_each(|credit| *credit = credit.floor());
        }
        let rounds_down = matches!(
            source.format,
            PackageFormat::Hydro | PackageFormat::Uoj | PackageFormat::Luogu
        );
        for target in TARGETS.into_iter().filter(|&own| own != source.format) {
            let conversion = convert(source, target, &HashMap::new()).unwrap();
            let (files, name) = (before.files_of(&conversion), target.name());
            // Even with a loss, what is written must be a package with all the tests.
            let after = Written::new(&folder.path().join(name), &files, &languages);
            prop_assert_eq!(after.definition.format, target);
            prop_assert_eq!(
                BTreeSet::from_iter(&after.numbers),
                BTreeSet::from_iter(&before.numbers)
            );
            let has_samples = matches!(target, PackageFormat::Icpc | PackageFormat::Uoj);
            prop_assert_eq!(
                after.samples(),
                if has_samples { before.samples() } else { BTreeSet::new() }
            );
            *lock(&lossless).entry(name).or_default() += u32::from(conversion.losses.is_empty());
            if !conversion.losses.is_empty() {
                continue;
            }
            prop_assert_eq!(after.limits(), before.limits(), "{}", name);
            assert_same_comparison(&before, &after, &files);
            for credits in &solutions {
                let [old, new] = [&before, &after].map(|own| own.grade(credits, rounds_down));
                let is_same_score = source.scoring.is_none() || (old.1 - new.1).abs() < 1e-4;
                prop_assert!(
                    old.0 == new.0 && is_same_score,
                    "{name}: {old:?}, then {new:?}, for {credits:?}"
                );
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
    let lossless = lock(&lossless);
    assert!(lossless.values().all(|&count| count >= CASES / 10), "{lossless:?}");
    assert!(lossless.values().sum::<u32>() >= CASES * lossless.len() as u32 / 3, "{lossless:?}");
}

#[test]
fn from_hydro() {
    assert_round_trips(Model::hydro);
}

#[test]
fn from_uoj() {
    assert_round_trips(Model::uoj);
}

#[test]
fn from_luogu() {
    assert_round_trips(Model::luogu);
}

#[test]
fn from_cms() {
    assert_round_trips(Model::cms);
}

#[test]
fn from_polygon() {
    assert_round_trips(Model::polygon);
}

#[test]
fn from_legacy_icpc() {
    assert_round_trips(|model| model.icpc(IcpcVersion::Legacy));
}

#[test]
fn from_modern_icpc() {
    assert_round_trips(|model| model.icpc(IcpcVersion::Modern));
}
