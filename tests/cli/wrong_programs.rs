//! `gen --suite` and `stress` against the programs of tests/fixtures/wrong.rs.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::sandbox::*;

/// The mistakes that have been seen in public programs.
const PUBLISHED_MISTAKES: [&str; 4] =
    ["misses-entry-cell", "last-row-only", "no-walls-among-beans", "cap-forgets-4"];

const SNAKE_MISTAKES: &str = "no-walls no-walls-in-first-row no-walls-in-last-row no-walls-in-small-boards \
    no-walls-in-large-boards no-lone-wall no-outer-walls walls-must-be-sorted at-most-200-walls one-wall-a-row \
    wall-off-by-one walls-stop-only-leftwards walls-stop-only-rightwards cap-of-5000 cap-of-10n 8-bit-cells \
    starts-at-3 starts-at-5 starts-anywhere dead-at-0 order-ignored scores-fatal-brick must-end-at-0 \
    leaves-where-it-stops leaves-anywhere never-turns turns-once never-a-whole-row left-before-right \
    right-before-left keeps-longest keeps-best-score keeps-best-sum unreached-is-0";

const EASY2048_MISTAKES: &str = "take-all take-first greedy beam too-few-bits 16-bit-scores short-array voluntary-run \
    no-new-run keeps-the-rest merges-past-smaller merges-once stops-at-2048 top-only state-left-over";

/// The `--exec` option for a program with this mistake.
fn exec(problem: &str, mistake: &str) -> String {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        // Test runners may give each test a process of its own.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep();
        let path = folder.join("wrong").with_extension(std::env::consts::EXE_EXTENSION);
        let source = repository("tests/fixtures/wrong.rs");
        assert!(
            Command::new("rustc")
                .args(["-O", "--edition=2021", "-o"])
                .args([&path, &source])
                .status()
                .unwrap()
                .success()
        );
        path
    });
    format!("--exec \"'{}' {problem} {mistake}\"", PROGRAM.display())
}

fn assert_suite_tells_right_from_wrong(problem: &str, mistakes: &[&str]) {
    let sandbox = Sandbox::with(&[]);
    sandbox.run(&format!("gen {problem} --suite --out t")).exits(0);
    let inputs: Vec<String> =
        sandbox.names("t").into_iter().filter(|name| name.ends_with(".in")).collect();
    assert!(inputs.len() <= 40);
    assert!(!sandbox.run("validate t").exits(0).err.contains("note"));
    sandbox.run(&format!("check t --time-limit 10m {}", exec(problem, "none"))).exits(0);

    let is_caught = |mistake: &str| {
        let verdict = |input| {
            sandbox.run(&format!("check t/{input} --time-limit 10m {}", exec(problem, mistake))).out
        };
        inputs.iter().any(|input| verdict(input).contains("wrong-answer"))
    };
    let missed: Vec<_> = mistakes.iter().filter(|mistake| !is_caught(mistake)).collect();
    assert!(missed.is_empty(), "the suite passes {missed:?}");
}

#[test]
fn the_snake_suite_fails_every_wrong_program() {
    assert_suite_tells_right_from_wrong(
        "snake",
        &SNAKE_MISTAKES.split_whitespace().chain(PUBLISHED_MISTAKES).collect::<Vec<_>>(),
    );
}

#[test]
fn the_easy2048_suite_fails_every_wrong_program() {
    assert_suite_tells_right_from_wrong(
        "easy2048",
        &EASY2048_MISTAKES.split_whitespace().collect::<Vec<_>>(),
    );
}

#[test]
fn stress_shrinks_each_published_mistake_to_a_few_valid_rows() {
    for mistake in PUBLISHED_MISTAKES {
        let (sandbox, exec) = (Sandbox::with(&[]), exec("snake", mistake));
        let ran =
            sandbox.run(&format!("stress snake {exec} --seed 1 --cases 3000 --out f.in")).exits(1);
        let input = sandbox.read("f.in");
        ran.says("seed 1").says(&input).says("no single step");
        assert!(input.lines().next().unwrap().parse::<u32>().unwrap() <= 4, "{mistake}:\n{input}");
        sandbox.run("validate f.in").exits(0);
        sandbox.run(&format!("check f.in --reference {exec}")).exits(1).says("wrong-answer");
    }
}

#[test]
fn stress_finds_state_left_over_between_cases_and_passes_a_right_program() {
    let sandbox = Sandbox::with(&[]);
    sandbox
        .run(&format!(
            "stress easy2048 {} --seed 1 --cases 500 --out f.in",
            exec("easy2048", "state-left-over")
        ))
        .exits(1);
    assert_eq!(sandbox.read("f.in"), "2\n1\n2\n1\n2\n");
    sandbox
        .run(&format!("stress snake {} --cases 40 --time-limit 1m", exec("snake", "none")))
        .exits(0)
        .says("40 distinct inputs");
}
