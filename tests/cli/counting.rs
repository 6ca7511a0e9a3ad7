//! `bench --metric instructions`. Counts repeat, so these tests can hold the gate to real ones.

use crate::problem::*;
use crate::sandbox::*;

const COUNT: &str = "bench t --metric instructions";

/// It prints its input, after `steps` turns of a loop.
fn looping(steps: u32) -> String {
    format!(
        "#include <stdio.h>\nint main() {{ int n; scanf(\"%d\", &n);\n\
         for (volatile int i = 0; i < {steps}; i++);\nprintf(\"%d\\n\", n); }}\n"
    )
}

/// With the counts of the built-in solver on `t` saved as `counts.json`.
fn counted() -> Option<Sandbox> {
    has_tool("valgrind").then(|| {
        let sandbox = Sandbox::with_road(&[("t/2.in", BOARD)]);
        sandbox.run(&format!("{COUNT} --report counts.json")).exits(0).says("cache misses");
        sandbox
    })
}

#[test]
fn two_percent_more_instructions_fail_against_a_baseline_from_another_shell() {
    if !has_tool("valgrind") || !has_tool("gcc") {
        return;
    }
    let sandbox = Sandbox::with(&[("t/1.in", "1"), ("a.c", &looping(500_000))]);
    sandbox.run(&format!("{COUNT} --exec a.c --report old.json")).exits(0);
    let against = format!("{COUNT} --exec a.c --baseline old.json");
    let mut command = sandbox.command(&against);
    command.envs((0..200).map(|at| (format!("OTHER_{at}"), "x")));
    let ran = Ran::from(command.output().unwrap()).exits(0).says("The threshold is 1%");
    assert_eq!((ran.column(4)[0], ran.column(6)[0]), ("1.000×", "same"));
    sandbox.write("a.c", looping(511_000));
    sandbox.run(&against).exits(1).says("Overall slower: 1.02");
}

#[test]
fn the_processes_of_a_script_are_counted_and_its_interactor_is_not() {
    if !has_tool("valgrind") {
        return;
    }
    let work = "i=0; while [ $i -lt 2000 ]; do i=$((i+1)); done";
    let sandbox = Sandbox::with(&[("a.sh", RIGHT), ("b.sh", &format!("sh -c '{work}'; {RIGHT}"))]);
    let talk = sandbox.modern("t", "type: interactive").case("secret/1", "1\n", "5\n");
    talk.checker(&format!("{work}; echo 5; {CHECKER}"));
    let ran =
        sandbox.run(&format!("{COUNT} --exec 'sh b.sh' --vs 'sh a.sh' --runs 1 --report r.json"));
    ran.exits(1).says("1 accepted; 1 slower");
    assert!(sandbox.json("r.json")["cases"][0]["change"]["ratio"].as_f64().unwrap() > 5.0);
}

#[test]
fn a_built_in_solve_is_counted_alone_whatever_is_counted_with_it() {
    let Some(sandbox) = counted() else { return };
    // Starting dpbatch takes more than this.
    assert!(sandbox.json("counts.json")["cases"][0]["instructions"].as_u64().unwrap() < 200_000);
    let ran = sandbox.run("bench t/2.in --metric instructions --baseline counts.json").exits(0);
    assert_eq!(ran.column(6), ["same", "removed", "same"]);
}

#[test]
fn counts_and_times_never_meet() {
    let Some(sandbox) = counted() else { return };
    sandbox.run("bench t --runs 3 --report times.json").exits(0);
    for command in [
        "compare counts.json times.json",
        "compare times.json counts.json",
        "bench t --baseline counts.json",
        "bench t --baseline times.json --metric instructions",
        "report times.json counts.json",
    ] {
        sandbox.run(command).exits(2).says("counts are never");
    }
}

#[test]
fn every_report_calls_a_count_a_count() {
    let Some(sandbox) = counted() else { return };
    let mut old = sandbox.json("counts.json");
    old["run"]["started"] = "2000-01-01T00:00:00.000Z".into();
    for case in old["cases"].as_array_mut().unwrap() {
        case["samples_instructions"] = vec![case["instructions"].as_f64().unwrap() * 2.0; 2].into();
    }
    sandbox.write("old.json", old.to_string());
    for (command, sentence) in [
        ("report old.json counts.json", "took 0.500× the instructions of the run before"),
        ("compare old.json counts.json", "Overall faster: 0.500× the old count"),
    ] {
        sandbox.run(&format!("{command} {ALL_REPORTS}")).exits(0).says(sentence);
        for page in ["r.md", "r.html"].map(|name| sandbox.read(name)) {
            assert!(page.contains("Instruction counts") && page.contains(" instr"));
            assert!(!page.contains("Solve time") && !page.contains("µs"));
        }
        let (json, csv) = (sandbox.json("r.json"), sandbox.read("r.csv"));
        let (case, lines) = (&json["cases"][0], Vec::from_iter(csv.lines()));
        assert!(case["time_ns"].is_null() && json["summary"].get("times_ns").is_none());
        assert!(lines[0].ends_with(",cached,instructions,old_instructions"));
        let cells = Vec::from_iter(lines[1].split(','));
        assert_eq!([cells[6], cells[11], cells[20]], ["", "", &case["instructions"].to_string()]);
        sandbox.run("report r.json").exits(0).says(sentence);
        sandbox.remove("r.json");
    }
}

#[test]
fn a_change_of_toolchain_is_noted_and_one_of_machine_is_not() {
    let Some(sandbox) = counted() else { return };
    let mut old = sandbox.json("counts.json");
    (old["run"]["toolchains"][0], old["run"]["cpu"]) = ("valgrind-1.0".into(), "Z80".into());
    sandbox.write("old.json", old.to_string());
    let ran = sandbox.run("compare old.json counts.json").exits(0).never_says("Z80");
    ran.says("different toolchain: valgrind-1.0 before, valgrind-3.");
}

#[test]
fn without_valgrind_it_says_how_to_install_it() {
    let ran = Sandbox::with_road(&[]).run_with(("PATH", "/nowhere"), COUNT);
    ran.exits(2).says("apt install valgrind");
}
