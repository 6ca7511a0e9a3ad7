//! The reports of `grade`, made from saved runs.

use serde_json::{Value, json};

use crate::sandbox::*;

/// A saved run of `grade` that is being made up.
struct Class {
    run: Value,
    cases: Vec<Value>,
    tests: usize,
}

impl Class {
    fn new(problems: &[&str], tests: usize) -> Class {
        let package = |name: &&str| {
            json!({
                "name": name, "path": name, "is_scored": true, "best_score": 100, "groups": ["secret"],
                "solutions": [], "remarks": [], "toolchains": [],
            })
        };
        let mut run = saved_run("grade");
        run["packages"] = problems.iter().map(package).collect();
        run["marks"] = json!([]);
        Class { run, cases: Vec::new(), tests }
    }

    /// A submission that ran has its verdict on its last test, and passes the others.
    fn mark(&mut self, contestant: &str, problem: &str, verdict: &str, score: Option<f64>) {
        let name = format!("{contestant}/{problem}.cpp");
        let has_run = score.is_some();
        let groups = Vec::from_iter(has_run.then(|| json!({ "verdict": verdict, "score": score })));
        let result = (verdict != "missing").then(|| {
            json!({
                "name": name, "verdict": verdict, "score": score, "expectation": "met", "groups": groups,
                "reason": if has_run { "" } else { "why <not>\n  ^" },
            })
        });
        let mark = json!({ "contestant": contestant, "problem": problem, "result": result });
        self.run["marks"].as_array_mut().unwrap().push(mark);
        for test in (1..=self.tests).filter(|_| has_run) {
            let verdict = if test == self.tests { verdict } else { "accepted" };
            self.cases.push(json!({
                "source": format!("{problem}/data/secret/{test}.in"), "problem": problem,
                "verdict": verdict, "time_ns": 2_000_000, "solution": name, "trial": true,
                "message": if verdict == "accepted" { "" } else { "found 1, expected 2" },
            }));
        }
    }

    fn save(&self, sandbox: &Sandbox, name: &str) {
        let saved = json!({ "format_version": 2, "run": self.run, "cases": self.cases });
        sandbox.write(name, saved.to_string());
    }

    fn report(&self, options: &str, exit_code: i32) -> Sandbox {
        let sandbox = Sandbox::with(&[]);
        self.save(&sandbox, "saved.json");
        sandbox.run(&format!("report saved.json {options}")).exits(exit_code);
        sandbox
    }
}

fn small_class() -> Class {
    let mut class = Class::new(&["sum", "1001"], 2);
    class.mark("007", "sum", "wrong-answer", Some(37.5));
    class.mark("007", "1001", "missing", None);
    class.mark("张三", "sum", "accepted", Some(100.0));
    class.mark("张三", "1001", "compile-error", None);
    class
}

fn large_class(contestants: usize, tests: usize) -> Class {
    let problems = ["a", "b", "c"];
    let mut class = Class::new(&problems, tests);
    for contestant in 0..contestants {
        for problem in problems {
            class.mark(&format!("s{contestant}"), problem, "wrong-answer", Some(50.0));
        }
    }
    class
}

const SCORE_TABLE: &str =
    "\u{feff}rank,contestant,sum,'1001,total\n1,张三,100,0,100\n2,'007,37.5,0,37.5\n";

#[test]
fn low_scores_are_ranked_and_fail_nothing() {
    let sandbox = small_class().report(ALL_REPORTS, 0);
    assert_eq!(sandbox.score_table("r.csv"), SCORE_TABLE);
    let markdown = sandbox.read("r.md");
    let start =
        "## dpbatch grade: Graded\n\n2 contestants, 2 problems: 3 submissions graded, 1 missing.";
    assert!(markdown.starts_with(start), "{markdown}");
    assert!(markdown.contains("| 1 | 张三 | 100 | 0 CE | 100 |\n| 2 | 007 | 37.5 WA | - | 37.5 |"));
    let junit = sandbox.read("r.xml");
    assert!(!junit.contains("<failure") && junit.contains("wrong-answer, 37.5 of 100"), "{junit}");
}

#[test]
fn a_score_table_is_replaced_and_a_teachers_own_is_not() {
    let sandbox = small_class().report("--report r.csv", 0);
    sandbox.run("report saved.json --report r.csv").exits(0);
    sandbox.write("r.csv", "rank,contestant,homework,total\n");
    sandbox.run("report saved.json --report r.csv").exits(2).says("--overwrite");
}

#[test]
fn a_score_table_that_has_been_edited_needs_overwrite() {
    let sandbox = small_class().report("--report r.csv", 0);
    let table = sandbox.read("r.csv");
    for edited in
        [table.replace("37.5", "40"), table.replace(",sum", ",A"), table.clone() + "3,x\n"]
    {
        sandbox.write("r.csv", &edited);
        sandbox.run("report saved.json --report r.csv").exits(2).says("has been edited");
        assert_eq!(sandbox.read("r.csv"), edited);
    }
    sandbox.run("report saved.json --report r.csv --overwrite").exits(0);
    assert_eq!(sandbox.read("r.csv"), table);
}

#[test]
fn shards_merge_into_one_score_table() {
    let sandbox = Sandbox::with(&[]);
    for (index, contestant) in [(1, "007"), (2, "张三")] {
        let mut shard = small_class();
        shard.run["marks"].as_array_mut().unwrap().retain(|mark| mark["contestant"] == contestant);
        shard.cases.retain(|case| case["solution"].as_str().unwrap().starts_with(contestant));
        shard.run["shard"] = json!({ "index": index, "count": 2, "roster": "0123456789abcdef" });
        shard.save(&sandbox, &format!("{index}.json"));
    }
    sandbox.run("report 1.json 2.json --report r.csv").exits(0);
    assert_eq!(sandbox.score_table("r.csv"), SCORE_TABLE);
}

#[test]
fn what_was_not_graded_is_no_zero_and_the_table_says_so() {
    let mut class = small_class();
    class.mark("eve", "sum", "not-run", None);
    class.run["failures"] = json!(["eve/sum.cpp was not graded."]);
    class.run["stopped"] = json!("fail-fast");
    let sandbox = class.report(ALL_REPORTS, 1);
    let end = "3,eve,,,0\nstopped,The run stopped at its first failure.,,,\n\
               failed,eve/sum.cpp was not graded.,,,\n";
    assert_eq!(sandbox.score_table("r.csv"), format!("{SCORE_TABLE}{end}"));
    assert!(sandbox.read("r.html").contains("<h1>Not fully graded</h1>"));
    assert!(
        sandbox
            .read("r.xml")
            .contains(r#"name="score" time="0.000000000"><failure type="not-run""#)
    );
}

#[test]
fn a_cell_leads_to_its_tests_or_its_compile_error() {
    let page = small_class().report("--report r.html", 0).read("r.html");
    let section_of = |cell: &str| {
        let id = page.split_once(&format!("\">{cell}</a>")).unwrap().0.rsplit('#').next().unwrap();
        let rest = page.split_once(&format!("<section id=\"{id}\">")).unwrap().1;
        rest.split_once("</section>").unwrap().0
    };
    let wrong = section_of("37.5 <small>WA</small>");
    for part in ["007 on sum: 37.5 of 100", "37.5 WA", "2.in", "2.00 ms", "found 1, expected 2"] {
        assert!(wrong.contains(part), "no {part} in {wrong}");
    }
    assert!(section_of("0 <small>CE</small>").contains("<pre>why &lt;not&gt;\n  ^</pre>"));
}

#[test]
fn a_class_of_100_is_shown_whole() {
    let sandbox = large_class(100, 20).report("--report r.html --report r.md", 0);
    let page = sandbox.read("r.html");
    assert_eq!(page.matches(".in</td>").count(), 6000);
    assert!(!page.contains("Left out"));
    assert_eq!(sandbox.read("r.md").matches("| 150 |").count(), 100);
}

#[test]
fn a_far_larger_page_is_bounded_and_says_what_it_leaves_out() {
    let page = large_class(5100, 2).report("--report r.html", 0).read("r.html");
    assert!(page.len() < 12_000_000, "{}", page.len());
    for notice in ["the first 5,000 of 5,100 contestants", "the tests of the last "] {
        assert!(page.contains(notice), "no {notice}");
    }
    let page = large_class(41, 100).report("--report r.html", 0).read("r.html");
    assert_eq!(page.matches("found 1, expected 2").count(), 123);
    assert_eq!(page.matches("Left out to keep this page small: 99 of 100 tests").count(), 3);
}
