//! UOJ's `problem.conf`, judged as its built-in judger does.

use crate::judges::*;
use crate::problem::*;
use crate::sandbox::*;

const NCMP: &str = "use_builtin_checker ncmp";
const THREE_SUBTASKS: &str = "n_subtasks 3\nsubtask_end_1 2\nsubtask_score_1 21
subtask_end_2 3\nsubtask_score_2 30\nsubtask_end_3 4\nsubtask_score_3 49";

#[test]
fn points_are_whole_and_passing_everything_gives_100() {
    let sandbox = Sandbox::empty();
    let p = sandbox.uoj("p", 3, NCMP);
    assert_eq!([p.score(RIGHT), p.score(&wrong_on("3"))], ["100 of 100", "66 of 100"]);
    let p = sandbox.uoj("p", 3, &format!("{NCMP}\npoint_score_1 10"));
    assert_eq!(p.score(&wrong_on("3")), "43 of 100");
}

/// The judger reads only `ok` and `points`, and rounds the points to hundredths.
#[test]
fn credit_is_a_whole_percentage_and_pc_gives_none() {
    let sandbox = Sandbox::empty();
    for (said, score) in [("points 0.499", 50), ("points 0.004", 0), ("partially correct (50)", 0)]
    {
        let p = sandbox.uoj("p", 1, "").file("chk.sh", &format!("echo '{said}' >&2"));
        assert_eq!(p.score(RIGHT), format!("{score} of 100"), "{said}");
    }
    sandbox.run("regen p --out copy --layout icpc").exits(2).says("_pc");
}

#[test]
fn extra_tests_take_three_points_from_a_full_score_only() {
    let sandbox = Sandbox::empty();
    let p = sandbox.uoj("p", 2, &format!("{NCMP}\nn_ex_tests 1"));
    p.file("ex_input1.txt", "9\n").file("ex_output1.txt", "9\n");
    assert_eq!(["9", "9|1"].map(|tests| p.score(&wrong_on(tests))), ["97 of 100", "50 of 100"]);
}

#[test]
fn a_packed_subtask_needs_all_its_credit_and_its_dependencies() {
    let sandbox = Sandbox::empty();
    let needs = "subtask_dependence_2 1\nsubtask_dependence_3 many\nsubtask_dependence_3_1 2";
    let p = sandbox.uoj("p", 4, &format!("{THREE_SUBTASKS}\n{needs}")).file("chk.sh", HALVING);
    for (solution, score) in [(wrong_on("2"), 0), (wrong_on("3"), 21), (half_on("4"), 51)] {
        assert_eq!(p.score(&solution), format!("{score} of 100"), "{solution}");
    }
}

#[test]
fn the_least_credit_of_a_min_subtask_carries_over_to_another() {
    let sandbox = Sandbox::empty();
    let conf = format!("{THREE_SUBTASKS}\nsubtask_type min\nsubtask_dependence_3 1");
    let p = sandbox.uoj("p", 4, &conf).file("chk.sh", HALVING);
    // 10 + 30 + 24
    assert_eq!([p.score(&half_on("1")), p.score(&wrong_on("2"))], ["64 of 100", "30 of 100"]);
}

/// The judger skips only packed subtasks, and keeps a least credit only for `min` ones.
#[test]
fn a_min_subtask_is_not_held_back_by_a_packed_one() {
    let sandbox = Sandbox::empty();
    let needs = "subtask_type_2 min\nsubtask_dependence_2 1\nsubtask_dependence_3 2";
    let p = sandbox.uoj("p", 4, &format!("{NCMP}\n{THREE_SUBTASKS}\n{needs}"));
    p.check(&wrong_on("1"), "").says("Score 79 of 100").notes(&["subtask_dependence_2"]);
    assert_eq!(p.score(&wrong_on("3")), "21 of 100");
}

#[test]
fn a_test_may_have_its_own_names_and_limits() {
    if !has_tool("python3") {
        return;
    }
    let sandbox = Sandbox::empty();
    let names = "input_pre a\ninput_suf in\noutput_pre b\noutput_suf ans";
    let p = sandbox.uoj("p", 2, &format!("{NCMP}\n{names}\ntime_limit_2 1")).without("input1.txt");
    p.numbered(1..=2, "a#.in", "b#.ans").check(&taking(1.1), "").judges(&[AC, "time-limit"]);
}

#[test]
fn standard_checkers_become_comparisons() {
    let sandbox = Sandbox::empty();
    let outputs = [r"YES 2\n", r"YES 2\r\n\n", r" YES  2\n", r"YES\n2"];
    for (name, taken) in [("bcmp", 1), ("fcmp", 2), ("lcmp", 3), ("wcmp", 4)] {
        let p = sandbox.uoj("p", 1, &format!("use_builtin_checker {name}"));
        assert_eq!(p.file("output1.txt", "YES 2\n").taken(&outputs), outputs[..taken], "{name}");
    }
    let p = sandbox.uoj("p", 1, "use_builtin_checker rcmp4").file("output1.txt", "100\n");
    assert_eq!(p.taken(&["100.009", "100.011", "nan"]), ["100.009"]);
}

#[test]
fn an_interactor_and_a_validator_are_found_by_their_names() {
    let sandbox = Sandbox::empty();
    let p = sandbox.uoj("p", 2, "interaction_mode on").file("interactor.sh", INTERACTOR);
    p.check(&wrong_on("1"), "").judges(&[WA, AC]);
    p.file("val.sh", BELOW_TEN).file("input2.txt", "12\n");
    sandbox.run("validate p").exits(1).says("input2.txt").says("too great");
}

#[test]
fn the_implementer_is_built_into_each_solution() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::with(&[("mine.cpp", SAME_CPP)]);
    let p = sandbox.uoj("p", 1, &format!("{NCMP}\nwith_implementer on"));
    p.file("require/implementer.cpp", GRADER_CPP).file("require/same.h", SAME_H);
    sandbox.run("check p --exec mine.cpp").exits(0).judges(&[AC]);
}

#[test]
fn a_checker_that_lacks_testlib_is_told_how_to_get_it() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::empty();
    let p = sandbox.uoj("p", 1, "").file("chk.cpp", "#include \"testlib.h\"\nint main() {}");
    p.is_refused(&["testlib.h", "CXXFLAGS"]);
}

#[test]
fn what_is_not_followed_gives_no_verdict() {
    let sandbox = Sandbox::empty();
    sandbox.uoj("p", 1, "use_builtin_judger off").is_not_run("use_builtin_judger");
    sandbox.uoj("p", 1, "use_builtin_checker uncmp").is_not_run("uncmp");
    sandbox.uoj("p", 1, &format!("{NCMP}\nsubmit_answer on")).is_not_run("submit_answer");
}

#[test]
fn a_bad_configuration_is_refused_by_its_key() {
    let sandbox = Sandbox::empty();
    let two = "n_subtasks 2\nsubtask_end_1 1\nsubtask_end_2 2";
    for (conf, word) in [
        ("n_tests many".into(), "n_tests"),
        ("n_tests 99999999999".into(), "n_tests"),
        ("n_tests 0".into(), "no tests"),
        ("n_tests 3".into(), "input3.txt"),
        ("time_limit 0".into(), "time_limit"),
        ("point_score_1 nan".into(), "points"),
        ("with_implementer on".into(), "implementer"),
        ("n_subtasks 2\nsubtask_end_1 5".into(), "subtask_end_1"),
        (format!("{two}\nsubtask_dependence_1 2"), "subtask_dependence_1"),
        (format!("{two}\nsubtask_type_1 best"), "subtask_type"),
    ] {
        sandbox.uoj("p", 2, &format!("{NCMP}\n{conf}")).is_refused(&["problem.conf", word]);
    }
    sandbox.uoj("p", 2, "").is_refused(&["chk.cpp"]);
    let p = sandbox.uoj("p", 0, &format!("{NCMP}\nn_ex_tests 1")).file("ex_input1.txt", "1\n");
    p.is_refused(&["problem.conf", "no tests but extra"]);
}
