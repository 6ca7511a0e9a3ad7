//! Checker programs: finding their style, partial credit, and their own failures.

use crate::sandbox::*;

const CHECKER: &str = "--checker 'sh c.sh'";

/// In each judge's style, a checker that accepts any output with the line `34`.
const STYLES: [(&str, &str); 5] = [
    ("testlib", r#"grep -qx 34 "$2" || exit 1"#),
    ("kattis", "grep -qx 34 && exit 42; exit 43"),
    ("cms", r#"grep -qx 34 "$3" && echo 1.0 || echo 0.0"#),
    ("hustoj", r#"grep -qx 34 "$3" || exit 1"#),
    ("lemon", r#"if grep -qx 34 "$2"; then echo "$4"; else echo 0; fi >"$5""#),
];

/// A testlib checker that accepts 34, does `on_35` for 35, and rejects the rest.
fn testlib_with(on_35: &str) -> Sandbox {
    let script = format!("case $(cat \"$2\") in 34) exit 0;; 35) {on_35};; *) exit 1;; esac");
    Sandbox::with_road(&[("c.sh", &script)])
}

#[test]
fn each_style_is_obeyed_whether_it_is_named_or_found() {
    for (style, script) in STYLES {
        let sandbox = Sandbox::with_road(&[("c.sh", script)]);
        for option in [String::new(), format!("--checker-style {style}")] {
            sandbox
                .run(&format!("check t --exec 'seq 33 35' --exec 'echo 35' {CHECKER} {option}"))
                .exits(1)
                .judges(&["accepted", "wrong-answer"]);
        }
    }
}

#[test]
fn a_checker_that_accepts_or_rejects_everything_is_refused() {
    for script in ["exit 0", "exit 42", "echo 1.0", "exit 1"] {
        let sandbox = Sandbox::with_road(&[("c.sh", script)]);
        let ran = sandbox.run(&format!("check t --exec 'echo 35' {CHECKER}"));
        ran.exits(2).prints("").says("--checker-style");
    }
}

#[test]
fn a_kattis_validator_that_exits_0_by_mistake_fails_in_any_order_of_tests() {
    let script = "case $(cat) in 34) exit 42;; 35) exit 0;; *) exit 43;; esac";
    let sandbox = Sandbox::with(&[
        ("c.sh", script),
        ("a.in", "34"),
        ("a.ans", "34"),
        ("b.in", "35"),
        ("b.ans", "34"),
    ]);
    for tests in ["a.in b.in", "b.in a.in", "b.in"] {
        let ran = sandbox.run(&format!("check {tests} -j 1 --exec cat {CHECKER}")).exits(1);
        ran.says("b.in\t\tchecker-failed").never_says("wrong-answer");
    }
}

#[test]
fn partial_credit_is_a_score() {
    // What testlib prints and exits with for `quitp(x)` and for `quitf(_pc(n), …)`.
    for (on_35, verdict, score) in [
        ("echo 'points 1.0 fine' >&2; exit 7", "accepted", 1.0),
        ("echo 'points 0.25 some' >&2; exit 7", "partial", 0.25),
        ("echo 'partially correct (50) half' >&2; exit 50", "partial", 0.5),
        ("echo 'partially correct (0) none' >&2; exit 0", "wrong-answer", 0.0),
    ] {
        let sandbox = testlib_with(on_35);
        let ran = sandbox.run(&format!("check t --exec 'echo 35' {CHECKER} --report r.json"));
        ran.judges(&[verdict]).exits(i32::from(verdict != "accepted"));
        assert_eq!(sandbox.json("r.json")["cases"][0]["score"], score);
    }
}

#[test]
fn kattis_flags_come_after_the_three_paths() {
    let script = r#"[ -d "$3" ] && [ "$4 $5" = "float_tolerance 1e-6" ] || exit 1
        grep -qx 34 && exit 42; exit 43"#;
    let sandbox = Sandbox::with_road(&[("c.sh", script)]);
    sandbox.run("check t --exec 'echo 34' --checker 'sh c.sh float_tolerance 1e-6'").exits(0);
}

#[test]
fn a_checker_that_is_killed_is_not_the_programs_fault() {
    let ran = testlib_with("kill -SEGV $$").run(&format!("check t --exec 'echo 35' {CHECKER}"));
    ran.exits(1).judges(&["checker-failed"]).says("SIGSEGV");
}

#[test]
fn a_checker_that_hangs_ends_the_run_before_any_test() {
    let sandbox = Sandbox::with_road(&[("c.sh", "sleep 1000")]);
    let ran = sandbox.run(&format!("check t --exec 'echo 34' {CHECKER}"));
    ran.exits(2).prints("").says("still running");
}

#[test]
fn a_python_checker_that_crashes_is_not_the_programs_fault() {
    if !has_tool("python3") {
        return;
    }
    let long_traceback = "import sys\noutput = open(sys.argv[2]).read()\n\
        if output == '35\\n': raise ValueError('x' * 100000)\nsys.exit(output != '34\\n')";
    let sandbox = Sandbox::with_road(&[("broken.py", "def f(:\n"), ("long.py", long_traceback)]);
    for checker in ["broken.py", "'python3 broken.py'"] {
        let ran = sandbox.run(&format!("check t --exec 'echo 34' --checker {checker}"));
        ran.exits(2).prints("").says("SyntaxError");
    }
    for checker in ["'python3 broken.py'", "long.py"] {
        let options = format!("--checker {checker} --checker-style testlib");
        sandbox.run(&format!("check t --exec 'echo 35' {options}")).judges(&["checker-failed"]);
    }
}

#[test]
fn a_java_validator_that_throws_is_not_the_programs_fault() {
    if !has_tool("javac") {
        return;
    }
    let validator = "public class V { public static void main(String[] args) {
        System.exit(new java.util.Scanner(System.in).nextInt() == 34 ? 42 : 43); } }";
    Sandbox::with_road(&[("V.java", validator)])
        .run("check t --exec 'echo 34' --exec 'echo 35' --exec 'echo x' --checker V.java")
        .judges(&["accepted", "wrong-answer", "checker-failed"]);
}

#[test]
fn regen_leaves_alone_an_answer_that_the_checker_finds_equivalent() {
    let sandbox = Sandbox::with_road(&[("c.sh", STYLES[0].1)]);
    sandbox
        .run(&format!("regen t --exec 'seq 33 35' {CHECKER} --overwrite"))
        .exits(0)
        .says("1 unchanged");
    sandbox.run(&format!("regen t --exec 'echo 35' {CHECKER}")).exits(1).says("1 differing");
    assert_eq!(sandbox.read("t/1.ans"), "34\n");
}

#[test]
fn bench_lets_the_checker_say_whether_an_answer_has_changed() {
    let sandbox = Sandbox::with_road(&[("c.sh", STYLES[0].1), ("varies.sh", "echo 34; echo $$")]);
    let bench = format!("bench t --runs 3 {CHECKER} --exec 'sh varies.sh'");
    sandbox.run(&format!("{bench} --report old.json")).exits(0);
    for other in ["--vs 'echo 34'", "--baseline old.json"] {
        // The times decide the exit code, and they may be anything.
        sandbox
            .run(&format!("{bench} {other}"))
            .says("1 accepted")
            .never_says("answer has changed");
    }
}
