//! What users read, whole: each command's output and each report format. Times are masked.
//!
//! After a change that is meant, `INSTA_UPDATE=always cargo test` writes the snapshots again.

use crate::sandbox::*;

const MASKS: &[(&str, &str)] = &[
    (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "[date]"),
    (r"\([\d,]+ cases/s, [^)]*\)", "([rates])"),
    (r"(?m)^(slowest| {7}) +[\d.]+ [nµm]?s  .*\n", ""),
    (r" *[\d.]+ (ns|µs|ms|s)\b", " [time]"),
    (r"[\d.]+ [KM]iB", "[size]"),
    (r"avx512|avx2|sse4\.2|sse2|neon", "[isa]"),
    // Each system has its own words for it.
    (r": [\w .]+ \(os error 2\)", ": No such file or directory (os error 2)"),
    (r"(?m)^problem +cases.*$", "[headings of the times]"),
];

fn tests() -> Sandbox {
    Sandbox::with(&[
        ("t/1.in", ROADS),
        ("t/1.out", "34\n93\n116\n"),
        ("t/2.in", BOARD),
        ("t/3.in", "1\n2\n2 6\n"),
        ("t/rows.csv", "id,values,expected\na,2 8 4 8,34\nb,2,\n"),
    ])
}

fn assert_transcript(name: &str, sandbox: &Sandbox, commands: &[&str]) {
    let mut transcript = String::new();
    for command in commands {
        let Ran { code, out, err } = sandbox.run(command);
        transcript +=
            &format!("$ dpbatch {command}\n{out}-- standard error\n{err}-- exit {code}\n\n");
    }
    insta::with_settings!({ filters => MASKS.to_vec(), omit_expression => true }, {
        insta::assert_snapshot!(name, transcript);
    });
}

#[test]
fn solve() {
    assert_transcript("solve", &tests(), &["solve t -j 1", "solve t/1.in -j 1", "solve missing"]);
}

#[test]
fn check() {
    assert_transcript("check", &tests(), &["check t -j 1", "check t -q"]);
}

#[cfg(unix)]
#[test]
fn programs() {
    let commands = [
        "solve t -j 1 --exec 'head -n 2'",
        "check t -j 1 --exec 'echo 34'",
        "check t/1.in -q --exec 'sh -c \"echo oops >&2; exit 3\"'",
    ];
    assert_transcript("programs", &tests(), &commands);
}

#[test]
fn validate() {
    assert_transcript("validate", &tests(), &["validate t -j 1"]);
}

#[test]
fn regen() {
    let commands = [
        "regen t -j 1 --dry-run",
        "regen t -j 1",
        "regen t -j 1 --overwrite",
        "regen t/1.in t/2.in -j 1 --out copy --layout icpc",
    ];
    assert_transcript("regen", &tests(), &commands);
}

#[test]
fn gen_and_explain() {
    let commands = ["gen snake --files 2 --out new", "explain t/1.in", "explain t/2.in --json"];
    assert_transcript("gen_and_explain", &tests(), &commands);
}

#[cfg(unix)]
#[test]
fn stress() {
    let command = "stress easy2048 --exec 'echo 2' --seed 1 -j 1";
    assert_transcript("stress", &tests(), &[command]);
}

#[test]
fn bench() {
    assert_transcript("bench", &tests(), &["bench t --runs 2"]);
}

/// A saved run has fixed times, so nothing that is made from one needs a mask.
fn saved_runs() -> Sandbox {
    let read = |name| std::fs::read_to_string(repository("tests/fixtures").join(name)).unwrap();
    Sandbox::with(&[
        ("bench.json", &read("run-v1.json")),
        ("check.json", &read("check-v1.json")),
        ("verify.json", &read("verify-v2.json")),
    ])
}

#[test]
fn compare_and_report() {
    let commands = ["compare bench.json bench.json", "report check.json"];
    assert_transcript("compare_and_report", &saved_runs(), &commands);
}

#[test]
fn report_formats() {
    assert_formats("check.json", "");
}

#[test]
fn report_formats_of_verify() {
    assert_formats("verify.json", "verify_");
}

fn assert_formats(saved_run: &str, prefix: &str) {
    let sandbox = saved_runs();
    for format in ["csv", "json", "md", "html", "xml"] {
        sandbox.run(&format!("report {saved_run} --report r.{format}")).exits(1);
        let report = sandbox.read(&format!("r.{format}")).replace("><", ">\n<");
        let filters = vec![(r"(?s)<(style|script|svg)\b.*?</(style|script|svg)>", "[$1]")];
        insta::with_settings!({ filters => filters, omit_expression => true }, {
            insta::assert_snapshot!(format!("{prefix}{format}"), report);
        });
    }
}
