//! Ctrl-C and its relatives: what had finished is kept, and nothing is taken for a pass.

use crate::background::GATED;
use crate::sandbox::*;

#[test]
fn every_report_holds_the_finished_tests_and_is_marked_as_interrupted() {
    for name in ["INT", "TERM", "HUP"] {
        let sandbox = Sandbox::with_answered_gated_tests(4);
        sandbox.hold(3);
        let run = sandbox.start(&format!("check t -j 1 {GATED} {ALL_REPORTS}"));
        sandbox.wait_for_start(3);
        run.stop(name).exits(130).judges(&["accepted"; 2]).never_says("Passed");
        sandbox.assert_nothing_left_behind();

        for report in ["r.csv", "r.json", "r.md", "r.html", "r.xml"] {
            let text = sandbox.read(report);
            assert!(text.contains("interrupted") && text.contains("t/2.in"), "{report}: {text}");
        }
        assert_eq!(sandbox.json("r.json")["summary"]["passed"], false);
        assert!(!sandbox.read("r.xml").contains(r#"failures="0" errors="0""#));
        sandbox.run("report r.json").exits(1).says("interrupted");
        sandbox.run("compare r.json r.json").exits(2).says("stopped early");
    }
}

#[test]
fn a_test_that_finished_ahead_of_its_turn_is_kept() {
    let sandbox = Sandbox::with_answered_gated_tests(3);
    sandbox.hold(1);
    sandbox.hold(3);
    let run = sandbox.start(&format!("check t -j 2 {GATED}"));
    sandbox.wait_for_start(3);
    assert_eq!(run.stop("INT").exits(130).column(0), ["t/2.in"]);
}

#[test]
fn an_interrupt_while_compiling_leaves_a_marked_report_and_no_build_folder() {
    for name in ["INT", "HUP"] {
        let sandbox = Sandbox::with_road(&[
            ("l.toml", "[slow]\nextensions = ['slow']\ncompile = 'sh {main}'\nrun = 'echo 34'"),
            ("sol.slow", "touch compiling; while [ -e compiling ]; do sleep 0.01; done"),
        ]);
        let run = sandbox.start("check t --exec sol.slow --languages l.toml --report r.json");
        wait_until(|| sandbox.path("compiling").exists());
        run.stop(name).exits(130).prints("").never_says("Passed");
        sandbox.assert_nothing_left_behind();
        assert_eq!(sandbox.json("r.json")["run"]["stopped"], "interrupted");
    }
}

#[test]
fn regen_saves_the_outputs_that_had_finished() {
    let sandbox = Sandbox::with_gated_tests(3);
    sandbox.hold(2);
    let run = sandbox.start(&format!("regen t -j 1 {GATED}"));
    sandbox.wait_for_start(2);
    run.stop("INT").exits(130).says("1 written");
    assert_eq!(sandbox.names("t"), ["1.in", "1.out", "2.in", "3.in"]);
    assert_eq!(sandbox.read("t/1.out"), "1\n");
}

#[test]
fn regen_saves_the_rows_of_a_table_that_had_finished() {
    let sandbox = Sandbox::with_gated_tests(0);
    sandbox.write("rows.csv", "input,expected\n1,\n2,\n3,\n4,\n");
    sandbox.hold(3);
    let run = sandbox.start(&format!("regen rows.csv -j 1 {GATED}"));
    sandbox.wait_for_start(3);
    run.stop("INT").exits(130);
    assert_eq!(sandbox.read("rows.csv"), "input,expected\n1,1\n2,2\n3,\n4,\n");
    sandbox.assert_nothing_left_behind();
}

#[test]
fn an_interrupted_copy_is_not_written() {
    for out in ["copy", "copy.zip"] {
        let sandbox = Sandbox::with_gated_tests(3);
        sandbox.hold(3);
        let run = sandbox.start(&format!("regen t -j 1 {GATED} --out {out}"));
        sandbox.wait_for_start(3);
        run.stop("INT").exits(130).says("Nothing was written");
        assert!(!sandbox.path(out).exists());
        sandbox.assert_nothing_left_behind();
    }
}

#[test]
fn a_test_that_the_same_signal_cuts_off_gets_no_verdict() {
    // The program alone, and the program with its launcher.
    for others in ["$$", "$PPID $$"] {
        let sandbox = Sandbox::with_answered_gated_tests(2);
        let script = format!(
            "read n; [ $n = 1 ] && exec echo 1
            until [ -s pid ]; do sleep 0.01; done; kill -TERM $(cat pid) {others}"
        );
        sandbox.write("gated.sh", script);
        let run = sandbox.start(&format!("check t -j 1 {GATED} --report r.json"));
        sandbox.write("pid", run.id().to_string());
        run.finish().exits(130).judges(&["accepted"]);
        assert_eq!(sandbox.json("r.json")["run"]["stopped"], "interrupted");
    }
}
