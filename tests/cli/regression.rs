//! The gate on fixed samples: those of a saved run, edited.

use serde_json::Value;

use crate::sandbox::*;

/// A sandbox with the saved version 1 run as `old.json`, and as `new.json` after `edit`.
fn edited(edit: impl FnOnce(&mut Value)) -> Sandbox {
    let text = std::fs::read_to_string(repository("tests/fixtures/run-v1.json")).unwrap();
    let mut run: Value = serde_json::from_str(&text).unwrap();
    edit(&mut run);
    Sandbox::with(&[("old.json", &text), ("new.json", &run.to_string())])
}

fn scale(case: &mut Value, factor: f64) {
    case["samples_ns"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|sample| *sample = (sample.as_f64().unwrap() * factor).into());
}

fn scale_all(run: &mut Value, factor: f64) {
    run["cases"].as_array_mut().unwrap().iter_mut().for_each(|case| scale(case, factor));
}

#[test]
fn a_version_1_run_opens_whole() {
    let sandbox = edited(|_| {});
    sandbox.run("report old.json --report again.json").exits(0).says("3 cases: 3 accepted");
    for part in ["cases", "run"] {
        assert_eq!(sandbox.json("again.json")[part], sandbox.json("old.json")[part]);
    }
}

#[test]
fn a_version_2_run_opens_whole() {
    let text = std::fs::read_to_string(repository("tests/fixtures/check-v2.json")).unwrap();
    let sandbox = Sandbox::with(&[("old.json", &text)]);
    let ran = sandbox.run("report old.json --report again.json").exits(1);
    ran.says("6 cases: 2 accepted, 1 wrong-answer, 1 partial, 2 compile-error");
    assert_eq!(sandbox.json("old.json")["format_version"], 2);
    for part in ["cases", "run"] {
        assert_eq!(sandbox.json("again.json")[part], sandbox.json("old.json")[part]);
    }
}

#[test]
fn a_newer_or_damaged_run_is_refused() {
    edited(|run| *run = serde_json::json!({ "format_version": 3 }))
        .run("report new.json")
        .exits(2)
        .says("format version 3");
    edited(|run| run["cases"][0]["verdict"] = 7.into())
        .run("compare old.json new.json")
        .exits(2)
        .says("new.json: it is damaged");
    edited(|run| scale_all(run, -1.0))
        .run("compare old.json new.json")
        .exits(2)
        .says("not a possible time");
    let unpaired = edited(|run| run["cases"][0]["old_samples_ns"] = vec![1.0].into());
    unpaired.run("report new.json").exits(2).says("do not pair up");
    let sandbox = edited(|_| {});
    sandbox.write("cut.json", &sandbox.read("old.json")[..500]);
    sandbox.run("report cut.json").exits(2).says("damaged");
}

#[test]
fn a_slowdown_fails_and_a_speed_up_or_no_change_passes() {
    for (factor, code, verdict) in [(1.0, 0, "same"), (1.25, 1, "slower"), (0.5, 0, "faster")] {
        let ran = edited(|run| scale_all(run, factor)).run("compare old.json new.json").exits(code);
        assert_eq!((ran.column(4)[3], ran.column(6)[3]), (&*format!("{factor:.2}×"), verdict));
    }
    edited(|run| scale_all(run, 1.25)).run("compare old.json new.json --threshold 30%").exits(0);
}

#[test]
fn the_slow_input_is_named_in_every_report() {
    let sandbox = edited(|run| scale(&mut run["cases"][1], 2.0));
    let ran = sandbox.run("compare old.json new.json --report r.xml --report r.md --report r.html --report r.json").exits(1);
    assert_eq!(ran.column(6)[..3], ["same", "slower", "same"]);
    assert!(
        sandbox.read("r.xml").contains(r#"<failure type="slower" message="2.00× the old time"#)
    );
    assert!(
        sandbox.read("r.md").contains("| tests/2.in | slower |")
            && sandbox.read("r.html").contains("<h1>Regression</h1>")
    );
    sandbox.run("report r.json").exits(1).says("1 slower");
}

#[test]
fn a_changed_answer_always_fails() {
    edited(|run| run["cases"][2]["answer"] = 1.into())
        .run("compare old.json new.json")
        .exits(1)
        .says("the answer has changed");
}

#[test]
fn a_different_machine_is_said_plainly() {
    let sandbox =
        edited(|run| (run["run"]["cpu"], run["run"]["threads"]) = ("Z80".into(), 8.into()));
    sandbox
        .run("compare -q old.json new.json")
        .exits(0)
        .says("different CPU")
        .says("thread count: 1 before, 8 now");
}

#[test]
fn inputs_are_matched_by_content_and_single_samples_claim_nothing() {
    let sandbox = Sandbox::with(&[
        ("a/1.in", ROADS),
        ("a/2.in", BOARD),
        ("b/moved.in", &ROADS.replace('\n', "\r\n")),
        ("b/x.in", ROAD),
    ]);
    sandbox.run("solve a --report a.json").exits(0);
    sandbox.run("bench b --runs 3 --report b.json").exits(0);
    assert_eq!(sandbox.json("b.json")["cases"][0]["samples_ns"].as_array().unwrap().len(), 3);
    // The exit code depends on how the single old time happens to compare.
    let ran = sandbox.run("compare a.json b.json").says("too few samples");
    assert_eq!(ran.column(0), ["b/moved.in", "b/x.in", "a/2.in", "overall"]);
    assert_eq!(ran.column(6), ["inconclusive", "added", "removed", "inconclusive"]);
    sandbox.run("bench b/x.in --runs 2 --baseline a.json").exits(2).says("no input in common");
    sandbox.run("bench b --baseline a.json --report a.json").exits(2).says("one of the inputs");
}

#[test]
fn a_gross_slowdown_never_passes_for_lack_of_samples() {
    for samples in [vec![1.0], vec![1.0, 50.0]] {
        let sandbox = edited(|run| {
            for case in run["cases"].as_array_mut().unwrap() {
                let slow = case["time_ns"].as_f64().unwrap() * 95.0;
                case["samples_ns"] = samples.iter().map(|factor| slow * factor).collect();
            }
        });
        sandbox.run("compare old.json new.json").exits(1);
    }
}

#[test]
fn an_input_that_is_surely_a_quarter_slower_is_not_called_the_same() {
    let ran = edited(|run| scale(&mut run["cases"][1], 1.25)).run("compare old.json new.json");
    assert_eq!(ran.column(4)[1], "1.25×");
    assert_ne!(ran.column(6)[1], "same");
}

#[test]
fn bench_checks_the_answers() {
    Sandbox::with(&[("1.in", ROAD), ("1.out", "35")])
        .run("bench . --runs 2")
        .exits(1)
        .says("wrong-answer");
}

#[test]
fn several_runs_of_the_same_inputs_make_a_trend() {
    let sandbox = edited(|run| {
        (run["run"]["label"], run["run"]["started"]) =
            ("later".into(), "2999-01-01T00:00:00.000Z".into());
        scale_all(run, 1.5);
    });
    sandbox.run("report new.json old.json --report r.md --report r.html").exits(0);
    assert!(
        sandbox
            .read("r.md")
            .lines()
            .any(|line| line.starts_with("| later |") && line.ends_with("| 1.50× |"))
    );
    assert!(sandbox.read("r.html").contains("class=\"trend\""));
}

#[test]
fn a_table_too_long_for_one_part_has_every_row_measured_in_order() {
    let rows: String = (1..=25_001).map(|id| format!("r{id},2 2\n")).collect();
    let sandbox = Sandbox::with(&[("t.csv", &format!("id,values\n{rows}"))]);
    let ran = sandbox.run("bench t.csv --runs 2 --report run.json").exits(0).says("(2 rounds)");
    assert!(ran.column(1).into_iter().eq((1..=25_001).map(|id| format!("r{id}"))));
    let run = sandbox.json("run.json");
    let mut cases = run["cases"].as_array().unwrap().iter();
    assert!(cases.all(|case| case["samples_ns"].as_array().unwrap().len() == 2));
}
