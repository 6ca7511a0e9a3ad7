//! Several solutions in one `check`, and `--fail-fast`.

use crate::background::GATED;
use crate::sandbox::*;

#[test]
fn a_compile_error_is_one_solutions_verdict_in_every_report() {
    let sandbox = Sandbox::with(&[
        ("t/1.in", "1"),
        ("t/1.out", "1"),
        ("t/2.in", "2"),
        ("t/2.out", "2"),
        ("bad.rs", "fn main() { oops }"),
    ]);
    let ran =
        sandbox.run(&format!("check t --exec cat --exec bad.rs --exec 'echo 1' {ALL_REPORTS}"));
    let verdicts =
        ["accepted", "compile-error", "accepted", "accepted", "compile-error", "wrong-answer"];
    let solutions = ["cat", "bad.rs", "echo 1"].repeat(2);
    assert_eq!(ran.exits(1).judges(&verdicts).says("`oops`").column(6), solutions);

    let mut table = csv::Reader::from_path(sandbox.path("r.csv")).unwrap();
    let header: Vec<String> = table.headers().unwrap().iter().map(String::from).collect();
    assert_eq!(header[header.len() - 4..], ["solution", "group", "score", "cached"]);
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    let saved = sandbox.json("r.json");
    assert_eq!(rows.len(), 6);
    for (at, row) in rows.iter().enumerate() {
        assert_eq!([&row[5], &row[header.len() - 4]], [verdicts[at], solutions[at]]);
        assert_eq!(saved["cases"][at]["verdict"], verdicts[at]);
        assert_eq!(saved["cases"][at]["solution"], solutions[at]);
    }
    for (report, parts) in [
        ("r.md", ["| test | cat | bad.rs | echo 1 |", "| bad.rs | 0 of 2 |"]),
        ("r.xml", [r#"name="bad.rs" tests="2" failures="2""#, r#"type="compile-error""#]),
        ("r.html", ["<h1>Failed</h1>", "compile-error on t/1.in"]),
    ] {
        let text = sandbox.read(report);
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    }

    sandbox.run(&format!("report r.json {}", ALL_REPORTS.replace("r.", "again."))).exits(1);
    for format in ["csv", "json", "md", "html", "xml"] {
        assert_eq!(sandbox.read(&format!("again.{format}")), sandbox.read(&format!("r.{format}")));
    }
}

#[test]
fn regen_takes_only_one_solution() {
    let sandbox = Sandbox::with_road(&[]);
    sandbox.run("regen t --exec cat --exec 'echo 34'").exits(2).says("--exec");
}

#[test]
fn fail_fast_stops_at_the_first_failure_without_waiting_for_the_rest() {
    for jobs in [1, 2] {
        let sandbox = Sandbox::with_answered_gated_tests(4);
        sandbox.write("t/2.out", "wrong");
        sandbox.hold(3);
        sandbox.hold(4);
        let ran = sandbox.run(&format!("check t {GATED} -j {jobs} --fail-fast --report r.json"));
        ran.exits(1).judges(&["accepted", "wrong-answer"]).says("stopped at its first failure");
        sandbox.run("report r.json").exits(1);
    }
}

#[test]
fn fail_fast_changes_nothing_in_a_run_that_passes() {
    Sandbox::with_road(&[]).run("check t --fail-fast").exits(0).never_says("stopped");
}
