//! Outside programs and packages on every system. These need no tool but Rust.

use std::fs::{self, File};
use std::path::MAIN_SEPARATOR_STR;

use crate::sandbox::*;

const ACTOR: &str = include_str!("../fixtures/actor.rs");

/// With tests/fixtures/actor.rs, and one test whose input and answer are 7.
fn sandbox() -> Sandbox {
    Sandbox::with(&[("actor.rs", ACTOR), ("t/1.in", "7\n"), ("t/1.ans", "7\n")])
}

/// `check` with the actor in this part.
fn check(sandbox: &Sandbox, part: &str, options: &str) -> Ran {
    sandbox.run(&format!("check t --exec \"actor.rs {part}\" {options}"))
}

/// The actor's part that holds a lock on the file `lock`.
fn locking(sandbox: &Sandbox, part: &str) -> String {
    format!("{part} '{}'", sandbox.path("lock").display()).replace('\\', "/")
}

fn wait_for_the_lock(sandbox: &Sandbox) {
    let file = File::open(sandbox.path("lock")).unwrap();
    wait_until(|| file.try_lock().is_ok());
}

/// Copies a folder of the repository to `to`, with each text changed.
fn copy_example(sandbox: &Sandbox, from: &str, to: &str, change: fn(&str, String) -> String) {
    for (name, bytes) in sandbox.files(repository(from).to_str().unwrap()) {
        sandbox.write(format!("{to}/{name}"), change(&name, String::from_utf8(bytes).unwrap()));
    }
}

#[test]
fn each_limit_gives_its_verdict() {
    let sandbox = sandbox();
    check(&sandbox, "echo", "").exits(0).judges(&["accepted"]);
    check(&sandbox, "sleep", "--time-limit 100ms").judges(&["time-limit"]).says("still running");
    check(&sandbox, "flood", "--output-limit 1M").judges(&["output-limit"]);
    check(&sandbox, "hoard", "--memory-limit 200M --time-limit 1m").judges(&["memory-limit"]);

    check(&sandbox, "spin", "--time-limit 1s --report r.json").judges(&["time-limit"]);
    let run = &sandbox.json("r.json")["cases"][0];
    assert!(run["time_ns"].as_u64().unwrap() > 0, "{run}");
}

#[test]
fn the_stack_is_as_deep_as_on_a_judge() {
    check(&sandbox(), "recurse", "--memory-limit 256M").exits(0);
}

#[test]
fn a_crash_is_told_from_an_exit_code() {
    let sandbox = sandbox();
    let crash = if cfg!(windows) { "crashed with status 0xC" } else { "SIGABRT" };
    check(&sandbox, "abort", "").judges(&["runtime-error"]).says(crash);
    check(&sandbox, "exit", "").judges(&["runtime-error"]).says("exit code");
    // To this style of checker, any exit code but 0 is a wrong answer.
    let checker = "--checker 'actor.rs abort' --checker-style hustoj";
    check(&sandbox, "echo", checker).judges(&["checker-failed"]);
}

#[test]
fn a_child_does_not_outlive_the_program() {
    let sandbox = sandbox();
    check(&sandbox, &locking(&sandbox, "leave-child"), "--time-limit 1m").exits(0);
    wait_for_the_lock(&sandbox);
}

#[test]
fn a_program_does_not_outlive_a_killed_dpbatch() {
    let sandbox = sandbox();
    let part = locking(&sandbox, "linger");
    let mut command =
        sandbox.command(&format!("check t -q --exec \"actor.rs {part}\" --time-limit 1h"));
    let mut dpbatch = command.spawn().unwrap();
    wait_until(|| sandbox.path("lock.held").exists());
    dpbatch.kill().unwrap();
    dpbatch.wait().unwrap();
    wait_for_the_lock(&sandbox);
}

#[test]
fn nothing_is_left_in_the_temporary_folder() {
    let sandbox = sandbox();
    fs::create_dir(sandbox.path("temp")).unwrap();
    let mut command = sandbox.command("check t --exec 'actor.rs echo'");
    command.envs(["TMPDIR", "TMP"].map(|name| (name, sandbox.path("temp"))));
    Ran::from(command.output().unwrap()).exits(0);
    assert_eq!(fs::read_dir(sandbox.path("temp")).unwrap().count(), 0);
}

#[test]
fn checkers_and_interactors_give_their_verdicts() {
    let sandbox = sandbox();
    let interactor = "--interactor 'actor.rs ask'";
    check(&sandbox, "double", interactor).exits(0).judges(&["accepted"]);
    check(&sandbox, "repeat", interactor).exits(1).judges(&["wrong-answer"]);

    sandbox.write("t/1.ans", "8\n");
    let checker = "--checker 'actor.rs same-length'";
    check(&sandbox, "echo", checker).judges(&["accepted"]);
    check(&sandbox, "double", checker).judges(&["wrong-answer"]);
}

#[test]
fn long_outputs_follow_one_another_on_a_pipe_or_in_a_file() {
    let (sandbox, long) = (sandbox(), "7\n".repeat(600_000));
    for name in ["t/1.in", "t/1.ans", "t/2.in", "t/2.ans", "t/3.in", "t/3.ans"] {
        sandbox.write(name, &long);
    }
    check(&sandbox, "echo", "-j 1").exits(0).judges(&["accepted"; 3]);
    check(&sandbox, "copy", "-j 1 --file-io a").exits(0).judges(&["accepted"; 3]);
}

#[test]
fn a_program_gets_lf_and_on_windows_its_own_crlf_is_not_saved() {
    let sandbox =
        Sandbox::with(&[("actor.rs", &ACTOR.replace('\n', "\r\n")), ("t/1.in", "7\r\n8\r\n")]);
    sandbox.run("regen t --exec 'actor.rs echo'").exits(0);
    assert_eq!(sandbox.read("t/1.out"), "7\n8\n");
    sandbox.write("t/1.in", "7\n8\n");
    check(&sandbox, "text-mode", "").exits(0);
    check(&sandbox, "text-mode", "--compare exact").exits(if cfg!(windows) { 0 } else { 1 });
}

#[test]
fn names_in_any_script_are_reported_with_forward_slashes() {
    let (source, input) = ("мои решения/解 答.rs", "测试 数据/группа 1/ünï 🙂.in");
    let sandbox = Sandbox::with(&[(source, ACTOR), (input, "7\n")]);
    let typed =
        |path: &str| shlex::try_quote(&path.replace('/', MAIN_SEPARATOR_STR)).unwrap().into_owned();
    let arguments =
        format!("{} --exec {}", typed("测试 数据/группа 1"), typed(&format!("'{source}' echo")));
    sandbox.run(&format!("regen {arguments}")).exits(0).says("группа 1/ünï 🙂.");
    let ran = sandbox.run(&format!("check {arguments} {ALL_REPORTS}")).exits(0);
    assert_eq!(ran.column(0), [input]);
    assert_eq!(sandbox.json("r.json")["cases"][0]["source"], input);
    for report in ["r.json", "r.csv", "r.xml"].map(|name| sandbox.read(name)) {
        assert!(report.contains(input) && !report.contains('\\'), "{report}");
    }
    sandbox.run(&format!("regen {arguments} --out '副 本.zip'")).exits(0);
    let ran = sandbox.run(&format!("check '副 本.zip' --exec \"'{source}' echo\""));
    assert_eq!(ran.exits(0).column(0), ["副 本.zip/ünï 🙂.in"]);
}

#[test]
fn a_package_saved_with_crlf_is_verified_graded_and_cached() {
    let sandbox = Sandbox::with(&[]);
    // Its validator holds the inputs to LF.
    let crlf = |name: &str, text: String| {
        if name.ends_with(".in") { text } else { text.replace('\n', "\r\n") }
    };
    copy_example(&sandbox, "examples/divisors", "比赛 1/divisors", crlf);
    copy_example(&sandbox, "examples/class/team-2", "класс 7/张 三", crlf);
    copy_example(
        &sandbox,
        "examples/divisors/submissions/wrong_answer",
        "класс 7/Ёж/divisors",
        crlf,
    );
    fs::remove_dir_all(sandbox.path("比赛 1/divisors/submissions/time_limit_exceeded")).unwrap();
    sandbox.remove("比赛 1/divisors/submissions/submissions.yaml");

    let verify = "verify '比赛 1' --time-limit 20s --report r.json";
    sandbox.run(verify).exits(0).says("2 solutions: 2 met").never_says("Reused 3");
    let report = sandbox.read("r.json");
    assert!(
        report.contains("比赛 1/divisors/data/secret/1-small/3-one.in") && !report.contains("\\\\"),
        "{report}"
    );
    sandbox.run(verify).exits(0).says("Reused 3 of 3 builds");

    let grade = "grade '比赛 1' --submissions 'класс 7' --time-limit 20s";
    if !cfg!(target_os = "linux") {
        sandbox.run(grade).exits(2).says("cannot be confined").says("--unconfined").prints("");
    }
    let ran = sandbox.run(&format!("{grade} --unconfined")).exits(0);
    assert_eq!([ran.column(0), ran.column(3)], [["Ёж", "张 三"], ["0", "100"]]);
}

#[test]
fn names_that_a_folder_cannot_hold_are_read_from_a_zip_and_not_written() {
    let sandbox = Sandbox::with(&[]);
    sandbox.zip("t.zip", &[(b"con.in", ROAD), (b"a/c:1.in", ROAD), (b"b./1.in", ROAD)]);
    sandbox.run("solve t.zip").exits(0).says("3 solved");
    sandbox.run("regen t.zip --out copy.zip").exits(0);
    let copied = sandbox.run("regen t.zip --out copy");
    assert_eq!(sandbox.path("copy").exists(), !cfg!(windows), "{copied:?}");
    if cfg!(windows) {
        copied.exits(2).says("Windows allows no file of this name");
    }
    if cfg!(any(windows, target_os = "macos")) {
        sandbox.zip("u.zip", &[(b"a.in", ROAD), (b"A.in", BOARD)]);
        sandbox.run("regen u.zip --out cases").exits(2).says("but for its letter case");
    }
}
