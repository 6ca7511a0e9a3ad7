//! Groups of tests: their scores, their order, what they require, and which tests are run for them.

use crate::problem::*;
use crate::sandbox::*;

const SCORING: &str = "type: scoring";

#[test]
fn a_group_gives_all_or_nothing_a_sum_or_a_minimum() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", SCORING).solved();
    p.tests(
        "sample/0 secret/a/1 secret/a/2 secret/b/3 secret/b/4 secret/b/5 secret/c/6 secret/c/7",
    )
    .group("secret/a", "max_score: 20")
    .group("secret/b", "max_score: 30\nscore_aggregation: sum")
    .group("secret/c", "max_score: 50\nscore_aggregation: min");
    for test in ["0", "2", "3", "7"] {
        p.solution(&format!("rejected/on{test}"), &wrong_on(test));
    }
    let ran = p.verify("").exits(0);
    assert_eq!(ran.column(3), ["100", "100", "80", "90", "50"]);
}

#[test]
fn tests_with_no_groups_share_100_points() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", SCORING).tests("secret/1 secret/2 secret/more/3 secret/more/4");
    p.check(&wrong_on("1"), "").exits(1).says("Score 75 of 100");
    p.without("data/secret/1.in").check(RIGHT, "").exits(0).says("Score 100 of 100");
}

#[test]
fn a_group_worth_nothing_stays_so() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", SCORING).tests("secret/a/1 secret/b/2").solved();
    p.group("secret/a", "max_score: 0").group("secret/b", "max_score: 100");
    p.solution("wrong_answer/two", &wrong_on("2"));
    p.verify("").exits(0).grades(&["right accepted 100 met", "two wrong-answer 0 met"]);

    let old = sandbox.legacy("old", SCORING).tests("secret/a/1 secret/b/2").solved();
    old.legacy_group("secret", "accept_score: 9").legacy_group("secret/a", "accept_score: 0");
    old.verify("").exits(0).grades(&["right accepted 9 met"]);
}

#[test]
fn a_checker_gives_points_or_a_share_of_them() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", SCORING).tests("secret/1 secret/2");
    let writes = |files: &str| format!("cd $3; {files}; exit 42");
    p.checker(&writes("echo 0.25 > score_multiplier.txt")).check(RIGHT, "").says("Score 25 of 100");
    p.checker(&writes("echo 7.5 > score.txt")).check(RIGHT, "").says("Score 15 of 100");
    for wrong in [
        "echo 51 > score.txt",
        "echo -1 > score.txt",
        "echo nan > score.txt",
        "echo many > score.txt",
        "echo 1.5 > score_multiplier.txt",
        "echo 1 | tee score.txt > score_multiplier.txt",
        "echo 1 > score.txt; exit 43",
        "echo 1 > score_multiplier.txt; exit 43",
    ] {
        let ran = p.checker(&writes(wrong)).check(RIGHT, "").exits(1);
        assert_eq!(ran.column(2)[0], "checker-failed", "{wrong}");
    }
}

#[test]
fn an_unbounded_score_must_come_from_the_checker() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", SCORING).tests("secret/300 secret/400").solved();
    p.group("secret", "max_score: unbounded");
    p.checker(&CHECKER.replace("exit 42", r#"echo $answer > "$3score.txt" && exit 42"#));
    p.verify("").exits(0).grades(&["right accepted 700 met"]);
    p.checker(CHECKER).verify("").exits(1).grades(&["right checker-failed unmet"]);
}

#[test]
fn groups_that_add_up_to_too_much_are_an_error() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", SCORING).two_groups().group("secret/a", "max_score: 31").solved();
    p.verify("").exits(1).blames(&["101", "data/secret"]);
}

#[test]
fn dependencies_are_transitive_for_any_number_of_threads() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", SCORING).solved();
    p.tests("sample/0 secret/a/1 secret/b/2 secret/c/3 secret/d/4")
        .group("secret/a", "max_score: 10\nrequire_pass: sample")
        .group("secret/b", "max_score: 20\nrequire_pass: secret/a")
        .group("secret/c", "max_score: 30\nrequire_pass: [secret/b]")
        .group("secret/d", "max_score: 40");
    for test in ["0", "1", "2", "3"] {
        p.solution(&format!("wrong_answer/on{test}"), &wrong_on(test));
    }
    for options in ["-j 1", "-j 4", "-j 4 --all-tests"] {
        assert_eq!(p.verify(options).exits(0).column(3), ["100", "40", "40", "50", "70"]);
    }
    p.check(&wrong_on("1"), "-j 4").exits(1).says("Score 40 of 100");

    p.group("secret", "require_pass: sample");
    assert_eq!(p.verify("--only on0.sh").exits(0).column(3), ["0"]);
}

#[test]
fn the_first_failure_in_lexicographic_order_is_the_verdict() {
    let sandbox = Sandbox::empty();
    // With several threads, test 2 fails before test 10 does.
    let script = "read n; case $n in 10) sleep 0.2; exit 1;; 2) echo wrong;; *) echo $n;; esac";
    for p in [sandbox.legacy("old", ""), sandbox.modern("new", "")] {
        p.tests("secret/1 secret/2 secret/10").solved().solution("rejected/both", script);
        for options in ["-j 1", "-j 4", "-j 4 --all-tests"] {
            p.verify(options).exits(0).grades(&["right accepted met", "both runtime-error met"]);
        }
    }
}

#[test]
fn the_saved_results_do_not_depend_on_the_threads() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", SCORING).two_groups().share("a/2", "b").solved();
    p.solution("wrong_answer/one", &wrong_on("1")).solution("rejected/late", &on("3|4", CRASHES));
    let results = |threads: u32| {
        p.verify(&format!("-j {threads} --report r.json")).exits(0);
        let keys = ["source", "solution", "verdict", "score", "message"];
        let cases = sandbox.json("r.json")["cases"].as_array().unwrap().clone();
        cases.iter().map(|case| keys.map(|key| case[key].clone())).collect::<Vec<_>>()
    };
    assert_eq!(results(1), results(4));
}

#[test]
fn a_settled_group_stops_but_a_test_that_it_shares_runs_for_the_next() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", SCORING).solved();
    p.tests("secret/a/1 secret/a/2 secret/a/3 secret/b/4").share("a/3", "b");
    p.group("secret/a", "max_score: 30").group("secret/b", "max_score: 70");
    let script = format!("read n; {}; [ $n = 1 ] || echo $n", sandbox.logging("$n"));
    p.solution("wrong_answer/one", &script);
    let rows = ["right accepted 100 met", "one wrong-answer 70 met"];
    p.verify("-j 1 --unconfined --fresh").exits(0).grades(&rows);
    assert_eq!(sandbox.logged(), ["1", "3", "4"]);
    p.verify("-j 4 --all-tests --unconfined --fresh").exits(0).grades(&rows);
    assert_eq!(sandbox.logged(), ["1", "2", "3", "4"]);
}

#[test]
fn each_distinct_input_is_run_once_and_judged_by_each_answer() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", SCORING).two_groups().share("a/1", "b");
    p.solution("accepted/counted", &format!("{RIGHT}; {}", sandbox.logging("$n")));
    p.case("secret/b/copy", "2\n", "2\n").verify("-j 4 --unconfined --fresh").exits(0);
    assert_eq!(sandbox.logged(), ["0", "1", "2", "3", "4"]);
    let ran = p.case("secret/b/copy", "2\n", "5\n").verify("-j 1 --unconfined --fresh").exits(1);
    ran.grades(&["counted wrong-answer 30 unmet"]).blames(&["copy.in"]);
    assert_eq!(sandbox.logged(), ["0", "1", "2", "3", "4"]);
}

#[test]
fn the_legacy_grader_follows_its_flags() {
    let sandbox = Sandbox::empty();
    let p = sandbox.legacy("p", SCORING).tests("secret/1 secret/2 secret/3 secret/4");
    p.solution("accepted/s", "read n; case $n in 2) echo no;; 3) exit 1;; *) echo $n;; esac");
    p.legacy_group(".", "grader_flags: always_accept");
    for (settings, result) in [
        ("on_reject: break\ngrader_flags: always_accept", "accepted 12"),
        ("on_reject: continue\ngrader_flags: always_accept", "accepted 24"),
        ("on_reject: continue\ngrader_flags: accept_if_any_accepted avg", "accepted 6"),
        ("on_reject: continue\ngrader_flags: always_accept max min", "accepted 2"),
        ("on_reject: continue\ngrader_flags: always_accept max", "accepted 10"),
    ] {
        p.legacy_group("secret", &format!("accept_score: 10\nreject_score: 2\n{settings}"));
        p.verify("").grades(&[&format!("s {result} unmet")]);
    }
    p.legacy_group(".", "on_reject: continue");
    for (flags, verdict) in [("worst_error", "runtime-error"), ("first_error", "wrong-answer")] {
        p.legacy_group("secret", &format!("grader_flags: {flags}"));
        assert_eq!(p.verify("").column(2), [verdict]);
    }
}

#[test]
fn a_legacy_olympiad_problem_ignores_its_samples_and_holds_scores_to_their_range() {
    let sandbox = Sandbox::empty();
    let p =
        sandbox.legacy("p", SCORING).tests("sample/0 secret/a/1 secret/a/2 secret/b/3").solved();
    let group = |points| format!("on_reject: break\naccept_score: {points}\ngrader_flags: min");
    p.legacy_group(".", "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample")
        .legacy_group("secret", "grader_flags: first_error accept_if_any_accepted")
        .legacy_group("secret/a", &group(30))
        .legacy_group("secret/b", &group(70))
        .solution("partially_accepted/small", &wrong_on("0|3"));
    p.verify("").exits(0).grades(&["right accepted 100 met", "small accepted 30 met"]);
    p.check(&wrong_on("3"), "").says("Score 30 of 100");
    p.solution("partially_accepted/small", RIGHT).verify("").exits(1).blames(&["small.sh"]);
    p.legacy_group("secret/b", &group(71)).verify("--only right.sh").exits(1).blames(&["101"]);
}

#[test]
fn a_custom_graders_reply_decides_whether_the_next_group_is_run() {
    let sandbox = Sandbox::empty();
    let p = sandbox.legacy("p", SCORING).tests("secret/a/1 secret/a/2 secret/b/3").solved();
    let inner = "grading: custom\non_reject: continue\naccept_score: 1";
    p.legacy_group("secret", "grading: custom\non_reject: break")
        .legacy_group("secret/a", inner)
        .legacy_group("secret/b", inner)
        .solution("partially_accepted/one", &wrong_on("1"))
        .solution("wrong_answer/both", &wrong_on("1|2"));
    // A group passes if it has any points.
    p.file("graders/g.sh", r#"awk '{ sum += $2 } END { print (sum ? "AC" : "WA"), sum }'"#);
    for jobs in ["-j 1", "-j 4"] {
        let rows = ["right accepted 3 met", "one accepted 2 met", "both wrong-answer 0 met"];
        p.verify(jobs).exits(0).grades(&rows);
    }
    p.check(&wrong_on("1"), "").says("Score 2");
    p.check(&wrong_on("1|2"), "").says("Score 0");
}

#[test]
fn a_custom_grader_gets_each_result_and_its_flags() {
    let sandbox = Sandbox::empty();
    let p = sandbox.legacy("p", SCORING).tests("secret/1 secret/2 secret/3").solved();
    let settings = "grading: custom\non_reject: continue\ngrader_flags: 7\naccept_score: 2";
    p.legacy_group("secret", settings).solution("partially_accepted/two", &wrong_on("2"));
    p.file(
        "graders/g.sh",
        r#"awk -v by=$1 '$1 == "AC" { sum += $2 } END { print "AC", sum * by }'"#,
    );
    p.verify("").exits(0).grades(&["right accepted 42 met", "two accepted 28 met"]);
    p.check(&wrong_on("1|2"), "").says("Score 14");
    for broken in ["echo AC", "echo FINE 1", "echo AC 1; exit 1", ":"] {
        let ran = p.file("graders/g.sh", broken).verify("--only right.sh").exits(1);
        ran.blames(&["graders/g.sh"]).grades(&["right checker-failed unmet"]);
    }
    p.file("graders/g.sh", "if")
        .verify("--only right.sh")
        .exits(1)
        .grades(&["right not-run not-run"]);
    p.without("graders/g.sh").verify("").exits(2).says("secret/testdata.yaml: grading");
}

#[test]
fn a_legacy_checker_scores_when_the_package_says_so() {
    let sandbox = Sandbox::empty();
    let p = sandbox.legacy("p", "type: scoring\nvalidation: custom score").solved();
    p.tests("secret/3 secret/4").legacy_checker(
        &CHECKER.replace("exit 42", r#"echo $answer.5 > "$3score.txt" && exit 42"#),
    );
    p.verify("").exits(0).grades(&["right accepted 8 met"]);
}
