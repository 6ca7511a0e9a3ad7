//! What the HTML and Markdown reports choose to show. `.ci/pages` checks how it looks.

use serde_json::{Value, json};

use crate::sandbox::*;

fn case(at: u64, nanos: u64) -> Value {
    json!({
        "source": format!("{at}.in"), "problem": "snake", "answer": 1, "verdict": "accepted",
        "time_ns": nanos, "size": 10, "input_hash": format!("{at:016x}"),
    })
}

fn changed(at: u64, ratio: f64, speed: &str) -> Value {
    let mut case = case(at, 1000);
    case["change"] = json!({
        "old_ns": 777.0, "new_ns": 777.0 * ratio, "ratio": ratio, "interval": [ratio, ratio], "speed": speed,
    });
    case
}

fn saved(run: &Value, cases: &[Value]) -> String {
    json!({ "format_version": 2, "run": run, "cases": cases }).to_string()
}

/// The page and the Markdown of a run.
fn reports(run: &Value, cases: &[Value]) -> [String; 2] {
    let sandbox = Sandbox::with(&[("run.json", &saved(run, cases))]);
    sandbox.run("report run.json --report r.html --report r.md");
    ["r.html", "r.md"].map(|name| sandbox.read(name))
}

fn comparison() -> Value {
    let mut run = saved_run("bench");
    run["comparison"] = json!({
        "old": "main", "threshold": 0.05, "least_change": [0.05, 0.05], "added": [], "removed": [], "notes": [],
    });
    run
}

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    let rest = page.split_once(&format!("<section id=\"{id}\"")).unwrap().1;
    rest.split_once("</section>").unwrap().0
}

/// The numbers of the inputs that a section lists, in its order.
fn inputs(section: &str) -> Vec<u64> {
    let names = section.split("<td class=\"name\">").skip(1);
    names.filter_map(|rest| rest.split_once(".in<")?.0.parse().ok()).collect()
}

#[test]
fn a_late_wrong_answer_comes_before_slowdowns_and_those_go_by_size() {
    let mut cases: Vec<_> = (0..2000).map(|at| changed(at, 2.0 + at as f64, "slower")).collect();
    cases.push(case(2000, 1));
    cases[2000]["verdict"] = "wrong-answer".into();
    let [page, markdown] = reports(&comparison(), &cases);
    assert!(inputs(section(&page, "failures")).into_iter().eq((1991..=2000).rev()));
    assert!(markdown.contains("---|\n| 2000.in | wrong-answer |"), "{markdown}");
}

#[test]
fn the_inputs_that_changed_most_are_taken_from_all() {
    // Odd positions are the first that an even sample drops.
    let ratio = |at: u64| if at % 240 == 1 { 0.5 } else { 1.0 };
    let cases: Vec<_> = (0..6000).map(|at| changed(at, ratio(at), "inconclusive")).collect();
    let [page, _] = reports(&comparison(), &cases);
    assert!(inputs(section(&page, "comparison")).into_iter().eq((1..6000).step_by(240)));
    assert!(page.contains("Of 6,000 inputs, these are the 25"));
    let table = section(&page, "cases");
    assert!(table.contains(">old</button>") && table.contains(">777 ns<"));
}

#[test]
fn a_sample_says_so_and_holds_the_slowest_500() {
    let nanos = |at: u64| if at % 12 == 1 { 5000 } else { 100 };
    let cases: Vec<_> = (0..6000).map(|at| case(at, nanos(at))).collect();
    let [page, _] = reports(&saved_run("check"), &cases);
    let table = section(&page, "cases");
    assert_eq!(inputs(table).iter().filter(|&&at| nanos(at) == 5000).count(), 500);
    assert!(
        table.contains("data-left-out=\"2500\"")
            && table.contains("3,500 of 6,000: the 500 slowest")
    );

    let [page, _] = reports(&saved_run("check"), &cases[..3000]);
    assert!(section(&page, "cases").contains("<h2>Cases</h2>"));
    assert!(section(&page, "times").contains("for a sample of 1,500 cases"));
}

#[test]
fn the_link_to_more_failures_tells_how_many_it_leads_to() {
    let mut cases: Vec<_> = (0..6000).map(|at| case(at, 100)).collect();
    cases.iter_mut().for_each(|case| case["verdict"] = "wrong-answer".into());
    let [page, _] = reports(&saved_run("check"), &cases);
    assert_eq!(page.matches(" data-failed>").count(), 3750);
    assert!(section(&page, "failures").contains(">3,750 of the 6,000</a>"));
}

#[test]
fn a_failure_shows_its_lines_and_where_the_answers_part() {
    let (mut late, same) = (case(1, 100), "7\n".repeat(60));
    (late["answer"], late["expected"]) = (format!("{same}1").into(), format!("{same}2").into());
    (late["verdict"], late["message"]) = ("wrong-answer".into(), "Traceback:\n  line 2".into());
    let [page, markdown] = reports(&saved_run("check"), &[late]);
    for part in [section(&page, "failures"), section(&page, "cases"), &markdown] {
        assert!(part.contains("7 7 1") && part.contains("7 7 2"), "{part}");
    }
    assert_eq!(page.matches("Traceback:\n  line 2").count(), 2);
}

#[test]
fn a_slow_case_has_the_colour_of_its_problem() {
    let mut cases = [case(1, 900), case(2, 100)];
    cases[1]["problem"] = "easy2048".into();
    let [page, _] = reports(&saved_run("check"), &cases);
    assert!(page.contains("<span class=\"key s1\"></span>snake"));
    let bars = section(&page, "slowest").split("class=\"bar ").skip(1);
    assert!(bars.map(|bar| &bar[..2]).eq(["s1", "s0"]));
}

/// The page of a trend of runs with these labels and times, saved as `0.json`, `1.json` and so on.
fn trend(runs: &[(Option<&str>, u64)]) -> String {
    let (sandbox, mut command) = (Sandbox::with(&[]), "report --report r.html".to_owned());
    for (at, &(label, nanos)) in runs.iter().enumerate() {
        let mut run = saved_run("bench");
        (run["label"], run["started"]) = (json!(label), format!("2027-01-0{}", at + 1).into());
        sandbox.write(format!("{at}.json"), saved(&run, &[case(1, nanos)]));
        command += &format!(" {at}.json");
    }
    sandbox.run(&command).exits(0);
    sandbox.read("r.html")
}

#[test]
fn a_trend_opens_with_how_the_latest_run_stands() {
    for (times, mood, headline) in [
        ([100, 100, 397], "warn", "3.97× slower than the run before"),
        ([100, 200, 201], "warn", "2.01× slower than the first run"),
        ([100, 100, 50], "good", "2.00× faster than the run before"),
        ([100, 99, 103], "good", "About as fast as before"),
    ] {
        let page = trend(&times.map(|nanos| (None, nanos)));
        assert!(page.contains(&format!("<h1>{headline}</h1>")), "no {headline}");
        assert!(page.contains(&format!("<header class=\"{mood}\">")), "{headline}");
    }
}

#[test]
fn each_run_of_a_trend_has_a_name_of_its_own() {
    let long = "nightly build of the main branch, with the new parser";
    let page = trend(&[(None, 1), (Some("ci"), 1), (Some("ci"), 1), (Some(long), 1)]);
    for name in ["0.json", "ci, 1.json", "ci, 2.json", long] {
        assert!(section(&page, "trend").contains(&format!(">{name}</td>")), "no {name}");
    }
}
