#[cfg(target_os = "linux")]
use std::process::Stdio;

use crate::sandbox::*;

/// One test whose input is `hello` and whose expected output is the same, with a shell script.
fn echo_test(script: &str) -> Sandbox {
    Sandbox::with(&[("t/1.in", "hello\n"), ("t/1.out", "hello\n"), ("s.sh", script)])
}

/// The saved record of checking it, whose verdict must also be the one on the screen.
fn judged(script: &str, options: &str) -> serde_json::Value {
    let sandbox = echo_test(script);
    let ran = sandbox.run(&format!("check t --exec 'sh s.sh' --report r.json {options}"));
    let record = sandbox.json("r.json")["cases"][0].clone();
    assert_eq!(
        (ran.column(2)[0], ran.code),
        (record["verdict"].as_str().unwrap(), i32::from(record["verdict"] != "accepted"))
    );
    record
}

#[cfg(target_os = "linux")]
fn is_running(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{}/stat", pid.trim()))
        .is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn the_program_gets_clean_text_and_no_name_meets_a_shell() {
    let sandbox = Sandbox::with(&[("my dir/a b.sh", "cat")]);
    sandbox.write("t/$(touch x); y.in", utf16("é 1\r\n2\r\n\x1a"));
    sandbox
        .run(r#"solve 't/$(touch x); y.in' --exec "sh 'my dir/a b.sh'""#)
        .exits(0)
        .prints("é 1\n2\n");
    sandbox
        .run("solve t --exec 'echo $HOME; *'")
        .exits(0)
        .prints("t/$(touch x); y.in\t1\t$HOME; *\n");
    assert!(!sandbox.path("x").exists());
}

#[test]
fn rows_are_sent_in_the_judges_format() {
    let sandbox = Sandbox::with(&[(
        "t.csv",
        "values,grid,walls,input\n\"2,8\",,,\n,1 2 0 4 5,1 2,\n,,,any text\n",
    )]);
    assert_eq!(
        sandbox.run("solve t.csv --exec cat").exits(0).column(2),
        ["1 2 2 8", "1 1 2 0 4 5 1 1 2", "any text"]
    );
}

#[test]
fn source_files_are_compiled_and_their_errors_shown() {
    let sandbox = echo_test("");
    sandbox.write("a b.rs", r#"fn main() { println!("hello") }"#);
    sandbox.write("bad.rs", "fn main() { oops }");
    sandbox.run("check t --exec 'a b.rs'").exits(0);
    sandbox.run("check t --exec bad.rs").exits(2).says("cannot find value `oops`");
}

#[test]
fn a_program_that_cannot_start_is_one_error() {
    let sandbox =
        Sandbox::with(&[("1.in", ""), ("2.in", ""), ("3.in", ""), ("plain", "not a program")]);
    for command in ["no-such-program", "./plain", "missing.py"] {
        let ran = sandbox.run(&format!("check . --exec {command}")).exits(2).prints("");
        assert_eq!(ran.err.matches("cannot start").count(), 1, "{ran:?}");
    }
}

#[test]
fn file_io_runs_in_a_fresh_folder() {
    assert_eq!(
        judged("test ! -e mark && touch mark && cp game.in game.out", "--file-io game")["verdict"],
        "accepted"
    );
    assert_eq!(judged("cat", "--file-io game")["message"], "it did not write game.out");
    let sandbox = echo_test("ls > game.out.new; mv game.out.new game.out; touch litter");
    sandbox.write("t/2.in", "");
    assert_eq!(
        sandbox.run("solve t -j 1 --exec 'sh s.sh' --file-io game").column(2),
        ["game.in", "game.out.new"].repeat(2)
    );
}

#[test]
fn a_crash_shows_its_code_or_signal_and_the_end_of_standard_error() {
    let failed = judged(
        "cat; head -c 3000000 /dev/zero | tr '\\0' x >&2; echo ' last words' >&2; exit 3",
        "",
    );
    let message = failed["message"].as_str().unwrap();
    assert!(
        failed["verdict"] == "runtime-error"
            && message.starts_with("exit code 3")
            && message.ends_with("last words")
            && message.len() < 1000
    );
    assert_eq!(judged("kill -SEGV $$", "")["message"], "killed by signal 11 (SIGSEGV)");
}

#[test]
fn the_time_limit_is_on_cpu_time_with_a_backstop() {
    let napping = judged("sleep 0.3; cat", "--time-limit 200ms");
    assert!(
        napping["verdict"] == "accepted"
            && napping["usage"]["wall_ns"].as_u64() > Some(300_000_000)
    );
    assert_eq!(napping["time_ns"], napping["usage"]["cpu_ns"]);
    assert_eq!(judged("(while :; do :; done); cat", "--time-limit 100ms")["verdict"], "time-limit");
    assert_eq!(judged("sleep 1000", "--time-limit 50ms")["verdict"], "time-limit");
}

#[cfg(target_os = "linux")]
#[test]
fn a_narrow_miss_is_run_again_alone() {
    let slow_once = r#"fn main() {
        let used = || std::fs::read_to_string("/proc/self/schedstat").unwrap().split(' ').next().unwrap().parse::<u64>().unwrap();
        let first = std::fs::File::create_new("mark").is_ok();
        while first && used() < 330_000_000 {}
        println!("hello");
    }"#;
    let sandbox = echo_test("");
    sandbox.write("slow.rs", slow_once);
    sandbox.run("check t --exec slow.rs --time-limit 300ms --workdir . -j 2").exits(0);
    std::fs::remove_file(sandbox.path("mark")).unwrap();
    sandbox
        .run("check t --exec slow.rs --time-limit 300ms --workdir . -j 1")
        .exits(1)
        .says("time-limit");
}

#[test]
fn large_endless_and_binary_outputs_are_all_judged() {
    assert_eq!(judged("yes", "--output-limit 1M")["verdict"], "output-limit");
    assert_eq!(judged("printf '\\377\\376\\375'", "")["verdict"], "wrong-answer");
    let sandbox = Sandbox::with(&[
        ("1.in", &"word\n".repeat(1_000_000)),
        ("1.out", &"word\n".repeat(1_000_000)),
    ]);
    sandbox.run("check . --exec cat").exits(0);
    sandbox
        .run("check . --exec 'head -n 999999'")
        .exits(1)
        .says("line 1000000: found nothing more");
}

#[cfg(target_os = "linux")]
#[test]
fn a_runaway_allocation_is_stopped() {
    assert_eq!(judged("tail /dev/zero", "--memory-limit 50M")["verdict"], "memory-limit");
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_outlives_its_run() {
    let strays = "sleep 1000 & echo $! > a; setsid sleep 1000 & echo $! > b; (true &) ; ";
    for (ending, verdict) in [("cat", "accepted"), ("sleep 1000", "time-limit")] {
        let sandbox = echo_test(&format!("{strays}{ending}"));
        sandbox.run("check t --exec 'sh s.sh' --time-limit 100ms --workdir .").says(verdict);
        assert!(!is_running(&sandbox.read("a")) && !is_running(&sandbox.read("b")));
    }
    for (name, code) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let sandbox = echo_test(&format!("{strays}touch ready; sleep 1000"));
        std::fs::create_dir(sandbox.path("tmp")).unwrap();
        let mut command =
            sandbox.command("check t --exec 'sh s.sh' --time-limit 1h --workdir . --report r.json");
        let child = command
            .env("TMPDIR", sandbox.path("tmp"))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until(|| sandbox.path("ready").exists());
        assert!(signal(name, child.id()));
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stdout), (code, Vec::new()));
        let all_gone = || {
            !is_running(&sandbox.read("a"))
                && !is_running(&sandbox.read("b"))
                && sandbox.path("tmp").read_dir().unwrap().count() == 0
        };
        assert!(name == "KILL" || all_gone());
        wait_until(all_gone);
        if name == "KILL" {
            assert!(!sandbox.path("r.json").exists());
        } else {
            assert_eq!(sandbox.json("r.json")["run"]["stopped"], "interrupted");
        }
    }
}

#[test]
fn regen_never_saves_the_output_of_a_failed_run() {
    for script in ["echo 1; exit 1", "echo 1; kill -ABRT $$", "echo 1; sleep 1000", "yes", "echo"] {
        let sandbox = echo_test(script);
        sandbox.write("t/2.in", "");
        let before = sandbox.files("t");
        sandbox
            .run("regen t --overwrite --exec 'sh s.sh' --time-limit 50ms --output-limit 1M")
            .exits(1);
        assert_eq!(sandbox.files("t"), before, "{script}");
    }
    let sandbox = echo_test("");
    sandbox.run("regen t --overwrite --exec true --allow-empty").exits(0);
    assert_eq!(sandbox.read("t/1.out"), "");
}

#[test]
fn the_built_in_solver_can_be_the_reference() {
    let sandbox =
        Sandbox::with(&[("1.in", ROAD), ("2.in", BOARD), ("2.out", "34"), ("3.in", "hello")]);
    assert_eq!(
        sandbox.run("check . --exec 'echo 34' --reference").exits(1).column(2),
        ["accepted", "wrong-answer", "invalid-input"]
    );
}

#[test]
fn testlib_and_kattis_checkers_are_told_apart_and_obeyed() {
    // Both accept any output that holds the answer.
    let testlib =
        r#"test -f "$3" || exit 3; grep -qf "$3" "$2" || { echo "not there" >&2; exit 1; }"#;
    let kattis = r#"grep -qf "$2" && exit 42; echo "not there" > "$3/judgemessage.txt"; exit 43"#;
    for checker in [testlib, kattis] {
        let sandbox = echo_test(checker);
        sandbox.run("check t --exec 'echo oh hello' --checker 'sh s.sh'").exits(0);
        sandbox
            .run("check t --exec 'echo bye' --checker 'sh s.sh'")
            .exits(1)
            .says("wrong-answer")
            .says("not there");
    }
    let python_crash = echo_test("echo 'Traceback (most recent call last):' >&2; exit 1");
    python_crash.run("check t --exec cat --checker 'sh s.sh'").exits(2).says("Traceback");
    echo_test("exit 3")
        .run("check t --exec cat --checker 'sh s.sh' --checker-style testlib")
        .exits(1)
        .says("checker-failed");
    echo_test("")
        .run("check t --exec cat --checker true --checker-style kattis")
        .exits(1)
        .says("checker-failed");
}

#[test]
fn stress_takes_any_generator_and_keeps_the_smallest_failure() {
    let sandbox = Sandbox::with(&[("gen.sh", "seq $((30 - $1))")]);
    let options = "--generator 'sh gen.sh' --reference-exec cat --seed 0 --cases 29";
    sandbox.run(&format!("stress --exec cat {options}")).exits(0).says("29 distinct inputs");
    sandbox
        .run(&format!("stress --exec 'head -n 3' {options} --out f.in"))
        .exits(1)
        .says("seed 26");
    assert_eq!(sandbox.read("f.in"), "1\n2\n3\n4\n");
    sandbox
        .run(&format!("stress --exec 'head -n 1' {options} --out f.in"))
        .exits(1)
        .says("Saved as f-2.in");
    assert_eq!([sandbox.read("f.in"), sandbox.read("f-2.in")], ["1\n2\n3\n4\n", "1\n2\n"]);
    sandbox
        .run("stress --exec cat --generator false --reference-exec cat")
        .exits(2)
        .says("the generator failed");
}

#[test]
fn a_rival_is_timed_in_balanced_order_and_must_give_the_same_answers() {
    let sandbox = echo_test("printf $1 >> log; cat");
    sandbox.run("bench t --exec 'sh s.sh A' --vs 'sh s.sh B' --runs 4 --workdir . --threshold 1000% --report r.json").exits(0);
    assert_eq!(sandbox.read("log"), "ABBAABBAAB");
    assert_eq!(sandbox.json("r.json")["cases"][0]["old_samples_ns"].as_array().unwrap().len(), 4);
    sandbox
        .run("bench t --exec cat --vs 'echo other' --runs 2")
        .exits(1)
        .says("the answer has changed");
    sandbox
        .run("bench t --exec cat --vs false --runs 2")
        .exits(1)
        .says("the old program: exit code 1");
}
