//! A package's input validators and output validator, and the tests that it has for them.

use crate::problem::*;
use crate::sandbox::*;

const AT_MOST: &str = r#"read n; [ $n -le ${1:-1000} ] && exit 42; echo "over $1"; exit 43"#;

#[test]
fn every_validator_sees_each_inputs_own_bytes() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").solved();
    p.case("secret/crlf", "2\r\n", "2\n").case("secret/bom", "\u{feff}3\n", "\u{feff}3\n");
    p.file("input_validators/any.sh", "exit 42");
    p.verify("")
        .exits(1)
        .blames(&["secret/crlf.in", "number.sh", "no number"])
        .blames(&["secret/bom.in"])
        .never_says("secret/1.in");
    sandbox.run("validate p").exits(1).says("crlf.in").says("bom.in");
    sandbox.run("validate p --skip number.sh").exits(0);
    sandbox.run("validate p --validator true").exits(0);
}

#[test]
fn a_validator_for_loose_tests_sees_their_own_bytes_and_may_exit_with_0_or_42() {
    let sandbox = Sandbox::with(&[("t/1.in", "1\n"), ("v.sh", VALIDATOR)]);
    sandbox.write("zero.sh", VALIDATOR.replace("42", "0"));
    for validator in ["v.sh", "zero.sh"] {
        let command = format!("validate t --validator {validator}");
        sandbox.write("t/2.in", "2\n");
        sandbox.run(&command).exits(0);
        for bytes in [b"2\r\n".to_vec(), "\u{feff}2\n".into(), utf16("2\n")] {
            sandbox.write("t/2.in", bytes);
            sandbox.run(&command).exits(1).says("t/2.in").says("no number");
        }
    }
    sandbox.run("validate t --validator no-such-program").exits(2).says("no-such-program");
}

#[test]
fn a_shared_test_is_held_to_the_arguments_of_each_group() {
    let sandbox = Sandbox::empty();
    for (p, file, key, forms) in [
        (
            sandbox.legacy("old", ""),
            "testdata.yaml",
            "input_validator_flags",
            ["4", "{name: most, flags: '4'}"],
        ),
        (
            sandbox.modern("new", ""),
            "test_group.yaml",
            "input_validator_args",
            ["['4']", "{most: ['4'], number: ['0']}"],
        ),
    ] {
        p.tests("secret/a/5 secret/b/4").share("a/5", "b").solved();
        p.file("input_validators/most.sh", AT_MOST).file(&format!("data/secret/a/{file}"), "");
        for form in forms {
            p.file(&format!("data/secret/b/{file}"), &format!("{key}: {form}"));
            let ran = p.verify("").exits(1).blames(&["secret/b/5.in", "over 4"]);
            ran.never_says("a/5.in").never_says("b/4.in");
        }
    }
    sandbox.run("validate old").exits(1).says("over 4");
    sandbox.modern("new", "").file("data/secret/b/5.yaml", "input_validator_args: ['5']");
    sandbox.run("validate new").exits(0);
}

#[test]
fn a_validator_that_gives_no_answer_has_not_rejected_the_input() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").solved().file("data/invalid_input/x.in", "x");
    for script in ["if", "no-such-program"] {
        let ran = p.file("input_validators/number.sh", script).verify("").exits(1);
        ran.blames(&["number.sh"]).never_says("rejects it").grades(&["right accepted met"]);
        assert_ne!(sandbox.run("validate p").never_says("rejects it").code, 0);
    }
    p.file("input_validators/number.sh", "exit 0").verify("").exits(1).blames(&["42"]);
}

#[test]
fn some_validator_must_reject_each_invalid_input() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").solved();
    p.file("input_validators/most.sh", AT_MOST).file("data/invalid_input/word.in", "-1\n");
    p.file("data/invalid_input/nine.in", "9\n");
    p.verify("").exits(1).blames(&["invalid_input/nine.in"]).never_says("word.in");
    p.file("data/invalid_input/nine.yaml", "input_validator_args: ['8']").verify("").exits(0);
    p.verify("--skip most.sh").exits(0);
}

#[test]
fn valid_and_invalid_outputs_hold_the_checker_and_the_default_comparison() {
    let sandbox = Sandbox::empty();
    let custom = sandbox.modern("custom", "").checker(CHECKER);
    for (p, right) in [(custom, "+5\n"), (sandbox.modern("default", ""), " 5")] {
        p.tests("secret/1 valid_output/5 invalid_output/5").solved();
        let outputs = |valid, invalid| {
            p.file("data/valid_output/5.out", valid).file("data/invalid_output/5.out", invalid)
        };
        outputs(right, "6\n").verify("").exits(0);
        let ran = outputs("6\n", right).verify("").exits(1);
        ran.blames(&["/valid_output/5.out", "accepted"]).blames(&["invalid_output/5.out"]);
        outputs(right, "6\n").file("data/invalid_output/5.in", "five\n");
        p.verify("").exits(1).blames(&["invalid_output/5.in"]);
    }
}

#[test]
fn a_checker_must_accept_the_answers_and_reject_junk() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("sample/1 secret/2 secret/3").solved();
    p.checker("exit 42").verify("").exits(1).blames(&["output_validator", "junk"]);
    let crashes = format!("said=$(cat); [[ $said = [0-9] ]] || exit 1; {{ {CHECKER}; }} <<< $said");
    p.checker(&crashes).verify("").exits(1).blames(&["output_validator", "junk"]);
    p.checker(&CHECKER.replace("$2", "$1")).verify("").exits(0);
    let ran = p.file("data/secret/3.ans", "4\n").verify("").exits(1);
    ran.blames(&["secret/3.ans", "4 is not 3"]).grades(&["right accepted met"]);
}

#[test]
fn a_checker_that_exits_with_0_has_failed() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").solved().checker("exit 0");
    p.solution("rejected/one", &wrong_on("1"));
    p.verify("").exits(1).grades(&["right checker-failed unmet", "one checker-failed unmet"]);
}

#[test]
fn a_checker_gets_the_flags_of_the_problem_and_of_the_group() {
    let sandbox = Sandbox::empty();
    let script = format!("{}; {CHECKER}", sandbox.logging("${*:4}"));
    let old = sandbox.legacy("old", "validation: custom\nvalidator_flags: a b").tests("secret/1");
    old.legacy_checker(&script).legacy_group("secret", "output_validator_flags: c");
    old.check("echo +1", "--unconfined").exits(0);
    assert_eq!(sandbox.logged(), ["a b c"]);
    let new = sandbox.modern("new", "").tests("secret/1").checker(&script);
    new.group("secret", "output_validator_args: [d, 1e-6, '007']")
        .check("echo +1", "--unconfined")
        .exits(0);
    assert_eq!(sandbox.logged(), ["d 1e-6 007"]);
}

#[test]
fn the_default_comparison_follows_its_flags() {
    let sandbox = Sandbox::empty();
    for (flags, answer, output, is_right) in [
        ("", "Yes 1\n", "  yES\n\n1", true),
        ("", "1.0\n", "1", false),
        ("", "1\n", "1 1", false),
        ("", "1 2\n", "1\x0b\x0c2\r\n", true),
        ("case_sensitive", "Yes\n", "yes\n", false),
        ("space_change_sensitive", "a b\n", "A B\n", true),
        ("space_change_sensitive", "a b\n", "a  b\n", false),
        ("space_change_sensitive", "a b\n", "a b", false),
        ("float_tolerance 0.01", "100 0 yes\n", "1.009e2 0.009 YES", true),
        ("float_tolerance 0.01", "1\n", "nan", false),
        ("float_tolerance 0.01", "inf\n", "0", false),
        ("float_absolute_tolerance 0.01", "100\n", "100.5", false),
        ("float_relative_tolerance 0.01", "100\n", "100.5", true),
        ("float_relative_tolerance 0.01", "0\n", "0.001", false),
    ] {
        let list = flags.replace(' ', ", ");
        let new = sandbox.modern("new", "");
        new.group("secret", &format!("output_validator_args: [{list}]"));
        for p in [new, sandbox.legacy("old", &format!("validator_flags: {flags}"))] {
            let ran = p.case("secret/1", output, answer).check("cat", "");
            assert_eq!(ran.code, i32::from(!is_right), "{flags}: {output:?}\n{ran:#?}");
        }
    }
}

#[test]
fn build_and_run_scripts_make_a_program() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").solution("accepted/plus", "echo +1");
    p.file("output_validator/body", &format!("#!/bin/sh\n{CHECKER}"))
        .executable("output_validator/build", "cp body run && chmod +x run")
        .file("input_validators/own/code", "42")
        .executable("input_validators/own/run", "exit $(cat code)");
    p.verify("").exits(0).grades(&["plus accepted met"]);
    for (script, cause) in [("echo no compiler >&2; exit 1", "no compiler"), (":", "run")] {
        let ran = p.executable("output_validator/build", script).verify("").exits(1);
        ran.blames(&["output_validator", cause]).grades(&["plus not-run not-run"]);
    }
}
