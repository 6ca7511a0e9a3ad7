//! Nothing of the user's is replaced unasked, even if it appears during the run.

use crate::background::GATED;
use crate::sandbox::*;

#[test]
fn a_file_that_is_saved_during_the_run_is_kept() {
    for (options, file) in [
        ("", "t/1.out"),
        ("--overwrite", "t/1.out"),
        ("--out copy", "copy/1.out"),
        ("--out copy.zip", "copy.zip"),
        ("--report notes.md", "notes.md"),
    ] {
        let sandbox = Sandbox::with_gated_tests(2);
        sandbox.hold(2);
        let run = sandbox.start(&format!("regen t -j 1 {GATED} {options}"));
        sandbox.wait_for_start(2);
        sandbox.write(file, "mine");
        sandbox.release(2);
        let ran = run.finish();
        assert!(ran.code != 0 && sandbox.read(file) == "mine", "{options}: {ran:#?}");
        sandbox.assert_nothing_left_behind();
    }
}

#[test]
fn an_answer_that_is_saved_while_its_own_test_runs_is_kept() {
    let sandbox = Sandbox::with(&[("t/1.in", ROAD), ("s.sh", "echo mine >t/1.out; echo 34")]);
    sandbox.run("regen t --exec 'sh s.sh' --workdir .").exits(1).says("t/1.out").prints("");
    assert_eq!(sandbox.read("t/1.out"), "mine\n");
}

#[test]
fn only_an_answer_that_was_written_is_listed_as_new() {
    let script = "echo mine >t/1.out; echo 34";
    let sandbox = Sandbox::with(&[("t/1.in", ROAD), ("t/2.in", ROAD), ("s.sh", script)]);
    sandbox.run("regen t --exec 'sh s.sh' --workdir .").exits(1).prints("new\tt/2.out\t34\n");
}

#[test]
fn a_table_that_is_edited_during_the_run_is_kept() {
    let edit = "echo 2, >>rows.csv; echo 1";
    let sandbox = Sandbox::with(&[("rows.csv", "input,expected\n1,\n"), ("s.sh", edit)]);
    let ran = sandbox.run("regen rows.csv --exec 'sh s.sh' --workdir .").says("during the run");
    assert_ne!(ran.code, 0);
    ran.prints("");
    assert_eq!(sandbox.read("rows.csv"), "input,expected\n1,\n2,\n");
}

#[test]
fn a_second_run_does_not_harm_one_that_is_still_going() {
    let sandbox = Sandbox::with_gated_tests(3);
    sandbox.hold(3);
    let first = sandbox.start(&format!("regen t -j 1 {GATED} --report t/r.json"));
    sandbox.wait_for_start(3);
    // The report and the first two outputs.
    wait_until(|| sandbox.staged("t").len() == 3);
    let staged = sandbox.staged("t");
    sandbox.run("regen t --exec cat --report t/r.json").exits(0);
    assert_eq!(sandbox.staged("t"), staged);

    sandbox.release(3);
    first.finish().exits(0);
    sandbox.run("check t --exec cat").exits(0).says("3 accepted");
    sandbox.assert_nothing_left_behind();
}

#[test]
fn a_report_replaces_only_an_earlier_report() {
    for name in ["README.md", "grades.csv", "package.json", "index.html", "pom.xml"] {
        let sandbox = Sandbox::with_road(&[(name, "name,grade\nAda,100\n")]);
        let check = format!("check t --report {name}");
        sandbox.run(&check).exits(2).prints("").says(name).says("--overwrite");
        assert_eq!(sandbox.read(name), "name,grade\nAda,100\n");
        sandbox.run(&format!("{check} --overwrite")).exits(0);
        sandbox.run(&check).exits(0);
    }
}

#[test]
fn report_and_compare_never_replace_a_saved_run() {
    let sandbox = Sandbox::with_road(&[]);
    sandbox.run("check t --report a.json --report b.json --report c.json").exits(0);
    let before = sandbox.files(".");
    for command in ["report", "report --overwrite", "compare", "compare --overwrite"] {
        let ran = sandbox.run(&format!("{command} --report a.json b.json c.json"));
        ran.exits(2).says("a.json: it is a saved run");
    }
    assert_eq!(sandbox.files("."), before);
}

#[test]
fn only_bench_replaces_a_baseline_unasked() {
    let sandbox = Sandbox::with_road(&[]);
    for _ in 0..2 {
        sandbox.run("bench t --runs 1 --report base.json").exits(0);
    }
    for baseline in [sandbox.read("base.json"), sandbox.json("base.json").to_string()] {
        sandbox.write("base.json", &baseline);
        sandbox.run("check t --report base.json").exits(2).says("baseline; --overwrite");
        assert_eq!(sandbox.read("base.json"), baseline);
    }
    sandbox.run("check t --report base.json --overwrite").exits(0);
}
