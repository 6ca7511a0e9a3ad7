//! Writing a package for another judge, and judging what was written.

use crate::cms::{CMS_CHECKER, TWO_SUBTASKS};
use crate::hydro::subtasks;
use crate::judges::*;
use crate::polygon::TWO_TESTS;
use crate::problem::*;
use crate::sandbox::*;

/// Converts the package `p` to a folder that is named for the layout.
#[track_caller]
fn converted<'a>(sandbox: &'a Sandbox, layout: &'a str) -> Problem<'a> {
    sandbox.run(&format!("regen p --out {layout} --layout {layout}")).exits(0);
    sandbox.package(layout)
}

#[track_caller]
fn assert_scores(problem: Problem, scores: &[(String, f64)]) {
    for (solution, score) in scores {
        assert_eq!(problem.score(solution), format!("{score} of 100"), "{solution}");
    }
}

#[test]
fn groups_and_dependencies_score_as_before() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::empty();
    sandbox
        .polygon("p", POLYGON_GROUPS, &asset("checker", "check.cpp"))
        .file("check.cpp", &HALVING_CPP.replace("points 0.5\", stderr), 7", "ok\", stderr), 0"));
    let scores = [(half_on("2"), 100.0), (wrong_on("3"), 0.0), (wrong_on("4"), 80.0)];
    for layout in ["icpc", "hydro", "uoj", "cms"] {
        assert_scores(converted(&sandbox, layout), &scores);
    }
}

#[test]
fn partial_credit_is_rounded_down_as_before() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::empty();
    let listed = subtasks(&[("score: 25", &[1, 2]), ("score: 75, type: sum", &[3, 4])]);
    let yaml = format!("checker_type: testlib\nchecker: chk.cpp\n{listed}");
    sandbox.hydro("p", 4, &yaml).file("chk.cpp", HALVING_CPP);
    // 12 + 18 + 38, and 25 + 37
    let scores = [(half_on("1|3"), 68.0), (wrong_on("4"), 62.0)];
    for layout in ["icpc", "uoj", "luogu"] {
        assert_scores(converted(&sandbox, layout), &scores);
    }
    sandbox.run("regen p --out cms --layout cms").exits(2).says("rounded down");
    sandbox.run("regen p --out cms --layout cms --accept-loss").exits(0);
    assert_scores(sandbox.package("cms"), &[(half_on("1|3"), 69.0), (wrong_on("4"), 62.0)]);
}

#[test]
fn the_adapter_for_icpc_calls_each_style_of_checker() {
    let sandbox = Sandbox::empty();
    sandbox.cms("p", "", TWO_SUBTASKS).file("check/checker.sh", CMS_CHECKER);
    assert_scores(converted(&sandbox, "icpc"), &[(half_on("1"), 87.5), (wrong_on("3"), 25.0)]);
    for (kind, checker) in [
        ("hustoj", r#"[ "+$(cat $2)" = "$(cat $3)" ]"#),
        ("lemon", r#"[ "+$(cat $3)" = "$(cat $2)" ] && echo $4 > $5 || echo 0 > $5"#),
        ("kattis", r#"[ "+$(cat $2)" = "$(cat)" ] && exit 42; exit 43"#),
    ] {
        let sandbox = Sandbox::empty();
        sandbox
            .hydro("p", 3, &format!("checker_type: {kind}\nchecker: chk.sh"))
            .file("chk.sh", checker);
        assert_scores(converted(&sandbox, "icpc"), &[(half_on("3"), 34.0)]);
    }
}

#[test]
fn a_checker_that_fails_has_still_failed_behind_an_adapter() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::empty();
    let fails = HALVING_CPP.replace("wrong answer other\", stderr), 1", "FAIL jury\", stderr), 3");
    sandbox.polygon("p", TWO_TESTS, &asset("checker", "check.cpp")).file("check.cpp", &fails);
    for layout in ["icpc", "cms"] {
        converted(&sandbox, layout).check(&wrong_on("2"), "").judges(&[AC, "checker-failed"]);
    }
}

#[test]
fn a_checker_that_crashes_has_not_rejected_behind_an_adapter() {
    if !has_tool("python3") {
        return;
    }
    let sandbox = Sandbox::empty();
    let p = sandbox.polygon("p", TWO_TESTS, &asset("checker", "check.py"));
    p.file("check.py", "import sys\nint(open(sys.argv[2]).read())");
    for problem in [p, converted(&sandbox, "icpc")] {
        problem.check(&wrong_on("2"), "").judges(&[AC, "checker-failed"]);
    }
    let sandbox = Sandbox::empty();
    let p = sandbox.hydro("p", 2, "checker_type: hustoj\nchecker: chk.sh");
    p.file("chk.sh", "cmp -s $2 $3 || no-such-command");
    for problem in [p, converted(&sandbox, "icpc")] {
        problem.check(&wrong_on("2"), "").judges(&[AC, "checker-failed"]);
    }
}

#[test]
fn an_interactor_judges_as_before() {
    let sandbox = Sandbox::empty();
    sandbox
        .uoj("p", 2, "interaction_mode on")
        .file("interactor.sh", INTERACTOR)
        .file("std.sh", RIGHT);
    for layout in ["icpc", "hydro"] {
        let copy = converted(&sandbox, layout);
        copy.check(&wrong_on("2"), "").judges(&[AC, WA]).says("Score 50 of 100");
        copy.check("exit 0", "").judges(&[WA, WA]);
    }
    sandbox.run("regen p --out cms --layout cms").exits(2).says("an interactor");
}

#[test]
fn an_icpc_judge_runs_the_checker_after_the_interactor() {
    let sandbox = Sandbox::empty();
    let assets = asset("checker", "check.sh") + &asset("interactor", "talk.sh");
    let p = sandbox.polygon("p", TWO_TESTS, &assets).file("check.sh", HALVING);
    p.file("talk.sh", r#"cat "$1"; read said; echo "$said" > "$2""#);
    converted(&sandbox, "icpc").check(&wrong_on("2"), "").judges(&[AC, WA]);
}

#[test]
fn validators_and_solutions_go_with_an_icpc_package() {
    let sandbox = Sandbox::empty();
    let solutions =
        tagged(&[("main", "right.sh"), ("rejected", "some.sh"), ("wrong-answer", "none.sh")]);
    let p = sandbox.polygon("p", POLYGON_GROUPS, &solutions);
    p.file("solutions/some.sh", &wrong_on("5")).file("solutions/none.sh", "echo 0");
    p.file("files/val.sh", r#"read n; [ $4 != a ] || [ $n -lt 4 ]"#);
    let copy = converted(&sandbox, "icpc");
    let folders = ["accepted/right.sh", "partially_accepted/some.sh", "wrong_answer/none.sh"];
    assert_eq!(sandbox.names("icpc/submissions"), folders);
    assert_eq!(copy.verify("").exits(0).column(3), ["100", "50", "0"]);
    copy.file("data/secret/2-a/001.in", "4\n");
    sandbox.run("validate icpc").exits(1).says("2-a/001.in");
}

/// Each of `outputs` is a test, with a solution that prints it. Those that pass come first.
#[track_caller]
fn assert_compares(yaml: &str, layout: &str, answer: &str, outputs: &[&str], taken: usize) {
    let sandbox = Sandbox::empty();
    let p = match yaml.strip_prefix("uoj ") {
        Some(name) => {
            sandbox.uoj("p", outputs.len(), &format!("use_builtin_checker {name}\nn_subtasks 1"))
        }
        None => sandbox.hydro("p", outputs.len(), yaml),
    };
    for (output, number) in outputs.iter().zip(1..) {
        p.file(&format!("{number}.in"), output).file(&format!("input{number}.txt"), output);
        p.file(&format!("{number}.out"), answer).file(&format!("output{number}.txt"), answer);
        if !yaml.starts_with("uoj ") {
            p.without(&format!("input{number}.txt")).without(&format!("output{number}.txt"));
        }
    }
    let verdicts = [vec![AC; taken], vec![WA; outputs.len() - taken]].concat();
    p.check("cat", "").judges(&verdicts);
    let copy = converted(&sandbox, layout);
    assert!(sandbox.names(layout).iter().any(|name| name.ends_with(".cpp")));
    copy.check("cat", "").judges(&verdicts);
}

#[test]
fn a_comparison_that_the_judge_lacks_becomes_a_checker() {
    if !has_tool("g++") {
        return;
    }
    let outputs = [
        "a b\nc\n",
        "a b\r\nc",
        "a b\nc\n\n",
        "a b \nc\n",
        " a\tb\nc\n \n",
        "a\nb c\n",
        "a b\nC\n",
        "a b\n",
        "a b\nc\nd\n",
        "",
    ];
    for (source, layout, taken) in [
        ("uoj bcmp", "hydro", 1),
        ("checker_type: strict", "uoj", 2),
        ("uoj fcmp", "cms", 3),
        ("", "icpc", 4),
        ("uoj lcmp", "luogu", 5),
        ("uoj yesno", "luogu", 7),
    ] {
        assert_compares(source, layout, outputs[0], &outputs, taken);
    }
    let numbers =
        ["1000.09 0.00009", "1e3\n-0", "1000.11 0", "1000 0.00011", "nan 0", "0x3e8 0", "1000x 0"];
    assert_compares("uoj rcmp4", "luogu", "1000 0\n", &numbers, 2);
}

#[test]
fn a_grader_is_built_into_solutions_as_before() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::with(&[("mine.cpp", SAME_CPP)]);
    let p = sandbox.uoj("p", 1, "use_builtin_checker lcmp\nwith_implementer on");
    p.file("require/implementer.cpp", GRADER_CPP)
        .file("require/same.h", SAME_H)
        .file("std.cpp", SAME_CPP);
    for layout in ["cms", "icpc"] {
        converted(&sandbox, layout);
        sandbox.run(&format!("check {layout} --exec mine.cpp")).exits(0).judges(&[AC]);
    }
    sandbox.run("regen cms --out uoj --layout uoj").exits(0);
    sandbox.run("verify uoj").grades(&["std accepted 100 met"]);
    sandbox.run("regen p --out hydro --layout hydro").exits(2).says("graders");
}

#[test]
fn a_loss_is_named_and_nothing_is_written_unless_it_is_accepted() {
    let own_limit =
        "cases: [{input: 1.in, output: 1.out, time: 50s}, {input: 2.in, output: 2.out}]";
    for (yaml, layout, loss) in [
        ("filename: a".into(), "icpc", "file I/O through a.in and a.out"),
        (own_limit.into(), "cms", "limits that differ"),
        (own_limit.replace("50s", "50500ms"), "uoj", "whole number of seconds"),
        (subtasks(&[("score: 10", &[1, 2])]), "uoj", "a full score of 10"),
        (subtasks(&[("type: max", &[1, 2])]), "luogu", "its best test"),
        (subtasks(&[("id: 1", &[1]), ("id: 2, if: [1]", &[2])]), "luogu", "subtask 2 on 1"),
        (subtasks(&[("score: 0.5", &[1]), ("score: 99.5", &[2])]), "luogu", "whole numbers"),
        ("".into(), "lemon", "only the tests"),
    ] {
        let sandbox = Sandbox::empty();
        let (p, options) = (sandbox.hydro("p", 2, &yaml), format!("--out copy --layout {layout}"));
        p.regen(&options).exits(2).says(loss).says("--accept-loss");
        assert!(!sandbox.path("copy").exists());
        p.regen(&format!("{options} --accept-loss")).exits(0).says(loss);
        assert!(sandbox.files("copy").values().any(|text| text == b"2\n"), "{layout}");
    }
}

#[test]
fn testlib_goes_with_a_checker_to_a_judge_that_lacks_it() {
    let sandbox = Sandbox::with(&[("headers/testlib.h", "// A stand-in.")]);
    sandbox.uoj("p", 1, "").file("chk.cpp", "#include \"testlib.h\"\nint main() {}");
    for (layout, folder) in [("icpc", "output_validators/checker/checker"), ("cms", "check")] {
        let command = format!("regen p --out {layout} --layout {layout}");
        sandbox.run_with(("CXXFLAGS", ""), &command).exits(2).says("testlib.h").says("CXXFLAGS");
        let flags = format!("-I{}", sandbox.path("headers").display());
        sandbox.run_with(("CXXFLAGS", &flags), &command).exits(0);
        assert_eq!(sandbox.read(&format!("{layout}/{folder}/testlib.h")), "// A stand-in.");
    }
}

/// UOJ reads only `ok` and `points` from a checker.
#[test]
fn credit_that_uoj_would_not_read_is_a_loss() {
    let sandbox = Sandbox::empty();
    let p = sandbox.hydro("p", 1, "checker_type: testlib\nchecker: chk.cpp");
    p.file("chk.cpp", &HALVING_CPP.replace("points 0.5", "partially correct (50)"));
    p.regen("--out copy --layout uoj").exits(2).says("_pc");
}

#[test]
fn tests_by_hand_lose_their_carriage_returns_for_a_judge_that_keeps_them() {
    let sandbox = Sandbox::empty();
    let p = sandbox.polygon("p", r#"<tests><test method="manual"/></tests>"#, "");
    p.file("tests/01", "7\r\n").file("tests/01.a", "7\r\n");
    converted(&sandbox, "hydro");
    assert_eq!([sandbox.read("hydro/1.in"), sandbox.read("hydro/1.out")], ["7\n", "7\n"]);
}

#[test]
fn an_icpc_package_keeps_its_groups_on_other_judges() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "type: scoring").two_groups().solved().share("a/1", "b");
    p.group("secret", "output_validator_args: [case_sensitive]");
    p.group("sample", "output_validator_args: [case_sensitive]");
    for layout in ["hydro", "uoj"] {
        assert_scores(converted(&sandbox, layout), &[(wrong_on("1"), 0.0), (wrong_on("2"), 70.0)]);
    }
}

#[test]
fn what_is_not_followed_is_never_converted_in_silence() {
    let sandbox = Sandbox::empty();
    let ran =
        sandbox.hydro("p", 1, "multi_pass: 2").regen("--out copy --layout uoj").says("multi_pass");
    assert!(ran.code != 0 && !sandbox.path("copy").exists(), "{ran:#?}");
}

/// Hydro does not run a `min` or a `max` subtask that is worth nothing.
#[test]
fn a_subtask_worth_nothing_still_holds_others_back_on_hydro() {
    let sandbox = Sandbox::empty();
    let conf = "use_builtin_checker wcmp\nn_subtasks 2\nsubtask_end_1 1\nsubtask_score_1 0
        subtask_end_2 2\nsubtask_score_2 100\nsubtask_dependence_2 1";
    sandbox.uoj("p", 2, conf);
    assert_scores(converted(&sandbox, "hydro"), &[(wrong_on("1"), 0.0)]);
    assert!(sandbox.read("hydro/config.yaml").contains("score: 0\n    type: sum"));
}

#[test]
fn tests_that_are_shared_or_have_no_file_are_all_written() {
    let sandbox = Sandbox::empty();
    let listed =
        subtasks(&[("score: 20", &[1]), ("score: 30", &[1, 2]), ("score: 40, type: sum", &[2, 3])]);
    let yaml = format!("checker_type: testlib\nchecker: lcmp\n{listed}\n  - {{cases: [{{}}]}}");
    sandbox.hydro("p", 3, &yaml);
    for layout in ["uoj", "cms"] {
        assert_scores(converted(&sandbox, layout), &[(wrong_on("1"), 50.0), (wrong_on("2"), 50.0)]);
    }
}

#[test]
fn only_tests_that_are_marked_become_samples() {
    let sandbox = Sandbox::empty();
    sandbox.polygon(
        "p",
        r#"<tests><test cmd="gen 1"/><test cmd="gen 2" sample="true"/></tests>"#,
        "",
    );
    converted(&sandbox, "icpc");
    let inputs = |folder| -> Vec<Vec<u8>> {
        sandbox
            .files(folder)
            .into_iter()
            .filter(|own| own.0.ends_with(".in"))
            .map(|own| own.1)
            .collect()
    };
    assert_eq!([inputs("icpc/data/sample"), inputs("icpc/data/secret")], [[b"2\n"], [b"1\n"]]);
    converted(&sandbox, "uoj");
    assert!(sandbox.read("uoj/problem.conf").contains("n_sample_tests 1\n"));
    assert_eq!(sandbox.read("uoj/ex_input1.txt"), "2\n");

    let sandbox = Sandbox::empty();
    sandbox.hydro("p", 1, "").numbered([2], "sample#.in", "sample#.out");
    converted(&sandbox, "icpc");
    assert!(!sandbox.path("icpc/data/sample").exists());
}

#[test]
fn a_copy_in_the_same_format_keeps_every_file() {
    let sandbox = Sandbox::empty();
    let p = sandbox.cms("p", "", TWO_SUBTASKS).file("statement/text.md", "Print it.");
    p.executable("check/checker", CMS_CHECKER).file(".hidden", "kept");
    p.regen("--out plain").exits(0);
    p.regen("--out named --layout cms").exits(0);
    p.regen("").exits(0);
    for copy in ["plain", "named"] {
        assert_eq!(sandbox.files(copy), sandbox.files("p"));
    }
    assert_scores(sandbox.package("plain"), &[(half_on("3"), 62.5)]);
}

#[test]
fn a_zip_can_be_written_and_converted_again() {
    let sandbox = Sandbox::empty();
    sandbox.polygon("p", POLYGON_GROUPS, "").regen("--out one.zip --layout hydro").exits(0);
    sandbox.package("one.zip").regen("--out two.zip --layout icpc").exits(0);
    assert_scores(sandbox.package("two.zip"), &[(wrong_on("2"), 0.0), (wrong_on("5"), 50.0)]);
}
