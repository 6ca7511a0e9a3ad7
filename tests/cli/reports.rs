use std::collections::HashSet;

use crate::sandbox::*;

fn csv_rows(text: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

#[test]
fn every_format_tells_of_the_same_run_and_can_be_rendered_again_from_the_json() {
    let sandbox = Sandbox::with(&[("t/1.in", ROADS), ("t/1.out", "34 92 0"), ("t/2.in", "x")]);
    sandbox.run(&format!("check t -j 3 --label nightly {ALL_REPORTS}")).exits(1);

    let rows = csv_rows(&sandbox.read("r.csv"));
    assert_eq!(
        rows[0][..8].join(","),
        "source,case,problem,answer,expected,verdict,time_ns,message"
    );
    assert_eq!(rows[3][1..6], ["3", "easy2048", "116", "0", "wrong-answer"]);
    assert_eq!(rows[4][1..7], ["", "", "", "", "invalid-input", ""]);
    let saved = sandbox.json("r.json");
    assert_eq!((&saved["format_version"], &saved["run"]["threads"]), (&2.into(), &3.into()));
    assert_eq!(saved["run"]["tool_version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(saved["run"]["isa"], dpbatch::Isa::default().to_string());
    assert!(sandbox.read("r.md").starts_with("## dpbatch check (nightly): Failed\n\n4 cases: 2 accepted, 1 wrong-answer, 1 invalid-input."));
    assert!(sandbox.read("r.xml").contains(r#"tests="4" failures="2""#));
    assert!(sandbox.read("r.html").contains("<h1>Failed</h1>"));

    sandbox.run(&format!("report r.json {}", ALL_REPORTS.replace("r.", "again."))).exits(1);
    for format in ["csv", "json", "md", "html", "xml"] {
        assert_eq!(sandbox.read(&format!("again.{format}")), sandbox.read(&format!("r.{format}")));
    }
}

#[test]
fn report_paths_are_checked_before_the_run() {
    let sandbox =
        Sandbox::with(&[("t/rows.csv", "values\n2\n"), ("t/1.in", ROAD), ("old.json", "")]);
    let before = sandbox.files(".");
    for (report, cause) in [
        ("r.txt", "must end in"),
        ("no/r.csv", "cannot write"),
        ("t/../t/rows.csv", "one of the inputs"),
        ("./old.json", "twice"),
    ] {
        sandbox
            .run(&format!("regen t --report old.json --report {report}"))
            .exits(2)
            .prints("")
            .says(cause);
        assert_eq!(sandbox.files("."), before);
    }
    sandbox.run("solve t/1.in --report t/rows.csv").exits(2).says("is a table of cases");
}

#[test]
fn users_text_stays_text_in_every_format() {
    let ids = [
        "=1+1",
        "@SUM(A1)",
        " +cmd",
        "-5",
        "</td><script>alert(1)</script>",
        "\x1b[2J\u{202e}",
        "a|b ![x](y)",
    ];
    let rows: String = ids.iter().map(|id| format!("{id},2,{id}\n")).collect();
    let sandbox = Sandbox::with(&[("t.csv", &format!("id,values,expected\n{rows}"))]);
    let ran = sandbox.run(&format!("check t.csv {ALL_REPORTS}")).exits(1);

    let rows = csv_rows(&sandbox.read("r.csv"));
    assert_eq!(
        rows[1..5].iter().map(|row| &row[1]).collect::<Vec<_>>(),
        ["'=1+1", "'@SUM(A1)", "'+cmd", "-5"]
    );
    assert_eq!(
        rows[1..5].iter().map(|row| &row[4]).collect::<Vec<_>>(),
        ["'=1+1", "'@SUM(A1)", "' +cmd", "-5"]
    );
    let pages = ["r.html", "r.md", "r.xml"].map(|name| sandbox.read(name));
    assert!(
        pages
            .iter()
            .all(|page| !page.contains("<script>alert") && page.contains("&lt;script&gt;alert"))
    );
    assert!(
        pages.iter().chain([&ran.out, &ran.err]).all(|text| !text.contains(['\x1b', '\u{202e}']))
    );
    assert!(pages[1].contains(r"a\|b !\[x\](y)"));
}

#[test]
fn a_page_stays_small_and_needs_nothing_else() {
    let rows: String =
        (0..30_000).map(|at| format!("{},2,{}\n", "<".repeat(400), at % 3)).collect();
    let sandbox = Sandbox::with(&[("t.csv", &format!("id,values,expected\n{rows}"))]);
    sandbox.run("check -q t.csv --report r.html").exits(1);
    let page = sandbox.read("r.html");
    assert!(
        page.len() < 5_000_000
            && page.contains("of 30,000")
            && !page.contains("http://")
            && !page.contains("src=")
    );
}

#[test]
fn shards_merge_into_what_one_run_gives() {
    let sandbox = Sandbox::with(&[("t/rows.csv", "values\n2\n4\n"), ("t/bad.in", "x")]);
    sandbox.run("gen easy2048 --files 30 --cases 2 --size 5 --out t").exits(0);
    sandbox.run("check t --report whole.csv").exits(1);
    for index in 1..=3 {
        assert!(
            !sandbox
                .run(&format!("check t --shard {index}/3 --report {index}.json"))
                .out
                .is_empty()
        );
    }
    sandbox.run("report 3.json 1.json 2.json --report merged.csv").exits(1).says("32 files");
    let without_times = |name| {
        csv_rows(&sandbox.read(name))
            .iter()
            .map(|row| [&row[..6], &row[7..]].concat())
            .collect::<Vec<_>>()
    };
    assert_eq!(without_times("merged.csv"), without_times("whole.csv"));

    sandbox.run("report 1.json 3.json").exits(2).says("shard 2/3 is missing");
    sandbox
        .run("report 1.json 2.json 3.json 2.json")
        .exits(2)
        .says("shard 2/3 is given more than once");
    sandbox.write("t/new.in", ROAD);
    sandbox.run("check t --shard 2/3 --report 2.json");
    sandbox.run("report 1.json 2.json 3.json").exits(2).says("their inputs");
}

#[test]
fn a_shard_may_be_empty() {
    let sandbox = Sandbox::with(&[("1.in", ROAD)]);
    let printed: String = (1..=4)
        .map(|index| sandbox.run(&format!("solve . --shard {index}/4")).exits(0).out)
        .collect();
    assert_eq!(printed, "./1.in\t1\t34\n");
}

#[test]
fn rows_with_one_id_get_different_junit_names() {
    let sandbox = Sandbox::with(&[("t.csv", "id,values\nx,2\nx,4\nx,8\n")]);
    sandbox.run("solve t.csv --report r.xml").exits(0);
    let report = sandbox.read("r.xml");
    let cases = report.lines().filter(|line| line.starts_with("<testcase"));
    let names: HashSet<_> = cases.map(|case| case.split(" time=").next()).collect();
    assert_eq!(names.len(), 3, "{report}");
}

#[test]
fn a_case_number_in_markdown_is_no_link_to_an_issue() {
    let sandbox = Sandbox::with_road(&[("t/1.ans", "35")]);
    sandbox.run("check t --report r.md").exits(1);
    // GitHub links `#1` even after a backslash.
    let report = sandbox.read("r.md");
    assert!(report.contains("t/1.in") && !report.contains("#1"), "{report}");
}

#[test]
fn a_full_width_formula_is_guarded_in_csv() {
    let sandbox = Sandbox::with(&[("rows.csv", "id,values\n＝1+1,2 2\n")]);
    sandbox.run("solve rows.csv --report r.csv").exits(0);
    assert!(sandbox.read("r.csv").contains(",'＝1+1,"));
}
