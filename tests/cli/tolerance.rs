//! `--tolerance` and `--ignore-case`.

use crate::sandbox::*;

/// Under `cat`, its output is `output`.
fn test(output: &str, answer: &str) -> Sandbox {
    Sandbox::with(&[("t/1.in", output), ("t/1.ans", answer)])
}

#[test]
fn numbers_may_differ_absolutely_or_relatively() {
    for (output, answer, verdict) in [
        ("0.0009", "0", "accepted"),
        ("0.0011", "0", "wrong-answer"),
        ("1000900", "1000000", "accepted"),
        ("1001100", "1000000", "wrong-answer"),
        ("area 1.5e2", "area 150.0", "accepted"),
        ("Area 150", "area 150", "wrong-answer"),
        ("nan", "1", "wrong-answer"),
        ("inf", "1", "wrong-answer"),
        ("1 1", "1", "wrong-answer"),
    ] {
        test(output, answer).run("check t --exec cat --tolerance 1e-3").judges(&[verdict]);
    }
    test("1.0", "1").run("check t --exec cat").judges(&["wrong-answer"]);
}

#[test]
fn letter_case_may_differ() {
    test("Yes", "YES").run("check t --exec cat").judges(&["wrong-answer"]);
    test("Yes", "YES").run("check t --exec cat --ignore-case").judges(&["accepted"]);
    test("No", "YES").run("check t --exec cat --ignore-case").judges(&["wrong-answer"]);
}

#[test]
fn a_tolerance_must_be_a_number_that_is_not_negative() {
    for tolerance in ["-1", "nan", "tiny"] {
        let ran = test("1", "1").run(&format!("check t --exec cat --tolerance={tolerance}"));
        ran.exits(2).says("invalid value").says("--tolerance");
    }
}

#[test]
fn regen_keeps_an_equivalent_answer_in_place_and_in_a_copy() {
    for (output, answer, option) in
        [("0.3333\n", "0.333333\n", "--tolerance 1e-3"), ("yes\n", "YES\n", "--ignore-case")]
    {
        let sandbox = test(output, answer);
        sandbox.run("regen t --exec cat").exits(1).says("1 differing");
        sandbox.run(&format!("regen t --exec cat {option} --overwrite")).exits(0);
        sandbox.run(&format!("regen t --exec cat {option} --out copy")).exits(0);
        assert_eq!([sandbox.read("t/1.ans"), sandbox.read("copy/1.ans")], [answer; 2]);
    }
}
