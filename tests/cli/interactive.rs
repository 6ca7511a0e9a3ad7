//! Solutions that talk to an interactor, or are run in several passes.

use crate::problem::*;
use crate::sandbox::*;

/// Says the input, and wants to hear it back.
const KATTIS: &str = r#"read n < "$1"; echo $n; read said
[ "$said" = $n ] && exit 42
echo "heard $said" > "$3judgemessage.txt"; exit 43"#;
const TESTLIB: &str = r#"read n < "$1"; echo $n; read said; echo "$said" > "$2"
[ "$said" = $n ] && exit 0
echo "wrong answer heard $said" >&2; exit 1"#;
const WAITS: &str = "read n; read more";

#[track_caller]
fn assert_verdict(interactor: &str, solution: &str, limit: &str, verdict: &str) {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "type: interactive").tests("secret/1").checker(interactor);
    p.check(solution, &format!("--time-limit {limit}")).judges(&[verdict]);
}

#[test]
fn both_versions_verify_an_interactive_problem() {
    let sandbox = Sandbox::empty();
    let old = sandbox.legacy("old", "validation: custom interactive").legacy_checker(KATTIS);
    for p in [old, sandbox.modern("new", "type: interactive").checker(KATTIS)] {
        p.tests("secret/1 secret/2").solved().solution("wrong_answer/two", &wrong_on("2"));
        p.verify("").exits(0).grades(&["right accepted met", "two wrong-answer met"]);
        let ran = p.solution("accepted/mistaken", &wrong_on("2")).verify("").exits(1);
        ran.blames(&["mistaken.sh", "heard wrong"]).says("< 2\n").says("> wrong\n");
    }
}

#[test]
fn a_crash_after_the_rejection_is_a_wrong_answer() {
    assert_verdict(KATTIS, "read n; echo wrong; read more || exit 1", "60s", "wrong-answer");
    assert_verdict(KATTIS, &format!("echo wrong; {LOOPS}"), "60s", "wrong-answer");
}

#[test]
fn a_crash_before_the_rejection_is_a_runtime_error() {
    assert_verdict(KATTIS, "read n; exit 1", "60s", "runtime-error");
}

#[test]
fn an_interactor_that_dies_of_a_broken_pipe_means_a_wrong_answer() {
    assert_verdict("exec yes", "exit 0", "60s", "wrong-answer");
}

#[test]
fn a_solution_that_never_flushes_runs_out_of_time() {
    assert_verdict(KATTIS, WAITS, "0.1s", "time-limit");
}

#[test]
fn a_crash_or_a_loop_after_the_acceptance_counts() {
    assert_verdict(KATTIS, &format!("{RIGHT}; read more; exit 1"), "60s", "runtime-error");
    assert_verdict(KATTIS, &format!("{RIGHT}; read more; {LOOPS}"), "0.2s", "time-limit");
}

#[test]
fn an_interactor_that_fails_gives_no_verdict_on_the_solution() {
    assert_verdict("exit 0", "read n; exit 1", "60s", "checker-failed");
    assert_verdict("echo 1; read said; kill -SEGV $$", RIGHT, "60s", "checker-failed");
}

#[cfg(target_os = "linux")]
#[test]
fn the_interactors_time_is_not_the_solutions() {
    let busy = "while read -a stat < /proc/$$/stat; (( stat[13] + stat[14] < 70 )); do :; done";
    assert_verdict(&format!("{busy}; {KATTIS}"), RIGHT, "0.5s", "accepted");
}

#[test]
fn the_pipes_carry_each_byte_as_it_is() {
    let interactor = r#"printf '\xef\xbb\xbfa \r\n\n'
[ "$(head -c 8 | od -An -tx1 | tr -d ' ')" = efbbbf61200d0a0a ] && exit 42; exit 43"#;
    assert_verdict(interactor, "head -c 8", "60s", "accepted");
}

#[test]
fn the_interactor_may_read_to_the_end_and_have_a_last_word() {
    let reads_all = r#"echo 1; [ "$(cat)" = 1 ] || exit 43; echo bye; exit 42"#;
    assert_verdict(reads_all, RIGHT, "60s", "accepted");
}

#[test]
fn an_interactor_may_score() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "type: [scoring, interactive]").tests("secret/1 secret/2");
    p.checker(&KATTIS.replace("exit 42", r#"echo 0.5 > "$3score_multiplier.txt" && exit 42"#));
    p.check(&wrong_on("1"), "").says("Score 25 of 100");
}

#[test]
fn regen_gives_the_interactor_an_empty_answer_where_it_has_none() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "type: interactive").tests("secret/1 secret/2").checker(KATTIS);
    p.solved().without("data/secret/2.ans").verify("").exits(0).notes(&["regen"]);
    sandbox.run("regen p").exits(0);
    assert_eq!(
        ["1", "2"].map(|test| sandbox.read(&format!("p/data/secret/{test}.ans"))),
        ["1\n", ""]
    );
}

#[test]
fn loose_tests_take_an_interactor_of_either_style() {
    for interactor in [KATTIS, TESTLIB] {
        let sandbox = Sandbox::with(&[("t/1.in", "1\n"), ("t/2.in", "2\n"), ("i.sh", interactor)]);
        sandbox.write("s.sh", wrong_on("2"));
        let command = "check t --exec s.sh --interactor i.sh";
        let ran = sandbox.run(command).exits(1).judges(&["accepted", "wrong-answer"]);
        ran.says("heard wrong").never_says("> wrong");
        let ran = sandbox.run(&format!("{command} --show-exchange")).exits(1);
        ran.judges(&["accepted", "wrong-answer"]).says("< 2\n").says("> wrong\n").never_says("< 1");
    }
}

#[test]
fn a_checker_judges_what_a_testlib_interactor_leaves() {
    let sandbox = Sandbox::with(&[
        ("t/1.in", "1\n"),
        ("t/1.ans", "1\n"),
        ("t/2.in", "2\n"),
        ("t/2.ans", "3\n"),
        ("i.sh", TESTLIB),
        ("c.sh", r#"cmp -s "$2" "$3""#),
        ("s.sh", RIGHT),
    ]);
    sandbox
        .run("check t --exec s.sh --interactor i.sh --checker c.sh --checker-style testlib")
        .judges(&["accepted", "wrong-answer"]);
}

#[test]
fn stress_finds_an_input_that_the_interactor_rejects() {
    for interactor in [KATTIS, TESTLIB] {
        let sandbox = Sandbox::with(&[("g.sh", "echo $1"), ("i.sh", interactor), ("s.sh", RIGHT)]);
        let command = "stress --generator g.sh --interactor i.sh --exec s.sh --cases 3 \
                       --time-limit 60s --out found.in";
        sandbox.run(command).exits(0);
        sandbox.write("s.sh", wrong_on("*"));
        sandbox.run(command).exits(1).says("heard wrong");
        assert!(sandbox.read("found.in").trim().parse::<u64>().is_ok());
    }
}

/// The end of a checker that has read `n` and `said`, and counts down to 1 in passes.
const COUNTS_DOWN: &str = r#"echo $n >> "$3seen"
[ -e "$3nextpass.in" ] && exit 1
[ "$said" = $n ] || exit 43
[ $n -gt 1 ] && echo $((n - 1)) > "$3nextpass.in" && exit 42
[ $(wc -l < "$3seen") = $(cat "$2") ] && exit 42; exit 1"#;

#[test]
fn each_pass_gets_the_input_and_the_feedback_that_the_last_left() {
    for (kind, start) in [
        ("multi-pass", r#"read n < "$1"; read said"#),
        ("[multi-pass, interactive]", r#"read n < "$1"; echo $n; read said"#),
    ] {
        let sandbox = Sandbox::empty();
        let yaml = |passes: u32| format!("type: {kind}\nlimits:\n  validation_passes: {passes}");
        let p = sandbox.modern("p", &yaml(3)).checker(&format!("{start}\n{COUNTS_DOWN}"));
        p.tests("secret/3").solved().solution("wrong_answer/last", &wrong_on("1"));
        p.solution("run_time_error/second", &on("2", CRASHES));
        p.solution("accepted/forgets", &format!("[ -e memo ] && exit 1; touch memo; {RIGHT}"));
        p.verify("").exits(0).grades(&[
            "right accepted met",
            "forgets accepted met",
            "last wrong-answer met",
            "second runtime-error met",
        ]);
        p.check(&wrong_on("2"), "").says("pass 2");
        sandbox.modern("p", &yaml(2)).check(RIGHT, "").judges(&["checker-failed"]);
        p.checker(&format!("{start}; echo 1 > \"$3nextpass.in\"; exit 43"));
        p.check(RIGHT, "").judges(&["checker-failed"]);
    }
}

#[test]
fn no_solution_inherits_unbuffered_python() {
    let sandbox = Sandbox::with_road(&[("s.sh", "echo 34$PYTHONUNBUFFERED")]);
    sandbox.run_with(("PYTHONUNBUFFERED", "1"), "check t --exec s.sh").exits(0);
    sandbox.write("s.sh", "read n; echo $n$PYTHONUNBUFFERED");
    sandbox.modern("p", "type: interactive").tests("secret/1").checker(KATTIS);
    sandbox.run_with(("PYTHONUNBUFFERED", "1"), "check p --exec s.sh").exits(0);
}

#[test]
fn a_silent_rejection_is_put_down_to_the_interactor() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "type: interactive").tests("secret/1").checker("exit 43");
    p.check("exit 0", "").exits(1).says("the interactor rejects").never_says("checker");
}
