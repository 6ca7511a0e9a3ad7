//! The batch tasks of CMS and task-maker.

use crate::judges::*;
use crate::problem::*;
use crate::sandbox::*;

pub const TWO_SUBTASKS: &str =
    "#ST: 25\n#STNAME: small\n1\n2\n\n# A comment\n#ST: 75\n#STNAME: large\n3 # last\n";
/// An answer with a plus sign gets half the credit.
pub const CMS_CHECKER: &str = r#"read answer < "$2"; read said < "$3"
case $said in "$answer") echo 1.0;; "+$answer") echo 0.5;; *) echo 0.0;; esac"#;

#[test]
fn a_subtask_gets_the_least_credit_of_its_tests_unrounded() {
    let sandbox = Sandbox::empty();
    let p = sandbox.cms("p", "", TWO_SUBTASKS).file("check/checker.sh", CMS_CHECKER);
    assert_eq!([p.score(&wrong_on("2")), p.score(&half_on("1"))], ["75 of 100", "87.5 of 100"]);
}

#[test]
fn a_subtask_includes_the_tests_of_those_that_it_depends_on() {
    let sandbox = Sandbox::empty();
    let p = sandbox.cms("p", "", &format!("{TWO_SUBTASKS}#STDEP: small\n"));
    p.executable("cor/correttore", CMS_CHECKER);
    assert_eq!([p.score(&half_on("1")), p.score(&wrong_on("3"))], ["50 of 100", "25 of 100"]);
}

#[test]
fn finished_tests_are_scored_as_task_yaml_says() {
    let sandbox = Sandbox::empty();
    for (yaml, score) in [
        ("", "75 of 100"),
        ("total_value: 40", "30 of 40"),
        ("score_type: Sum\nscore_type_parameters: 5", "15 of 20"),
        ("score_type: GroupMin\nscore_type_parameters: [[10, 1], [30, 2], [60, 1]]", "70 of 100"),
        ("score_type: GroupMin\nscore_type_parameters: [[40, '00[03]'], [60, '.*']]", "40 of 100"),
    ] {
        let p = sandbox.cms("p", &format!("n_input: 4\n{yaml}"), "").without("gen/GEN");
        p.numbered(0..4, "input/input#.txt", "output/output#.txt");
        assert_eq!(p.score(&wrong_on("1")), score, "{yaml}");
    }
}

#[test]
fn solutions_use_files_unless_the_names_are_empty() {
    let sandbox = Sandbox::empty();
    let copies = "cat input.txt > output.txt";
    let p = sandbox
        .cms("p", "", "1\n")
        .file("task.yaml", "timeout: 60")
        .file("sol/solution.sh", copies);
    p.check(copies, "").exits(0).judges(&[AC]);
    p.check("cat input.txt", "").judges(&[WA]);
}

#[test]
fn white_space_counts_only_between_lines() {
    let sandbox = Sandbox::empty();
    let p = sandbox.cms("p", "", "1\n").file("sol/solution.sh", "echo 1 2");
    assert_eq!(p.taken(&[r" 1\t2\r\n \n", r"1\n2\n", r"\n1 2\n"]), [r" 1\t2\r\n \n"]);
}

#[test]
fn the_validator_gets_the_variables_and_the_constraints_of_task_maker() {
    let sandbox = Sandbox::empty();
    let validator =
        r#"echo "got $TM_SUBTASK $TM_TESTCASE $TM_SUBTASK_NAME $(cat limiti.yaml)"; exit 1"#;
    let p = sandbox.cms("p", "", TWO_SUBTASKS).file("gen/limiti.yaml", "most: 9");
    p.file("gen/validator.sh", validator).numbered(0..3, "input/input#.txt", "output/output#.txt");
    for options in ["", "--unconfined"] {
        let ran = sandbox.run(&format!("validate p {options}")).exits(1);
        ran.says("got 0 1 small most: 9").says("got 1 2 large most: 9");
    }
}

#[test]
fn the_validator_gets_the_file_and_the_number_of_the_subtask() {
    let sandbox = Sandbox::empty();
    let validator = sandbox.logging("$(cat $1) in $2");
    sandbox.cms("p", "", TWO_SUBTASKS).file("gen/validator.sh", &validator);
    sandbox.run("validate p --unconfined").exits(0);
    assert_eq!(sandbox.logged(), ["1 in 1", "2 in 1", "3 in 2"]);
}

#[test]
fn comments_in_a_solution_say_what_it_gets_on_each_subtask() {
    let sandbox = Sandbox::empty();
    let checked =
        |wrong| format!("# @check-accepted: small\n# @check-wrong-answer: l*\n{}", wrong_on(wrong));
    let p = sandbox.cms("p", "", TWO_SUBTASKS).file("sol/slow.sh", &checked("3"));
    p.verify("").exits(0).grades(&["solution accepted 100 met", "slow wrong-answer 25 met"]);
    p.file("sol/slow.sh", &checked("1|3")).verify("").exits(1).says("@check-accepted: small");
}

#[test]
fn a_grader_imports_a_solution_by_the_name_of_the_task() {
    if !has_tool("python3") {
        return;
    }
    let sandbox = Sandbox::empty();
    let p = sandbox.cms("task", "", TWO_SUBTASKS).without("sol/solution.sh");
    p.file("sol/grader.py", "from p import same\nprint(same(int(input())))")
        .file("sol/solution.py", "def same(n): return n")
        .file("sol/small.py", "def same(n): return min(n, 2)")
        .file("sol/template.py", "def same(n): pass");
    p.verify("").exits(0).grades(&["solution accepted 100 met", "small wrong-answer 25 met"]);
}

#[test]
fn what_is_not_followed_gives_no_verdict() {
    let sandbox = Sandbox::empty();
    sandbox.cms("p", "output_only: true", "1\n").is_not_run("output_only");
    sandbox.cms("p", "output_only_testcases: 0", "1\n").is_not_run("output_only_testcases");
    sandbox.cms("p", "score_type: GroupThreshold", "1\n").is_not_run("score_type");
    sandbox.cms("p", "", "1\n").file("check/manager.cpp", "").is_not_run("manager.cpp");
}

#[test]
fn a_bad_configuration_is_refused() {
    let sandbox = Sandbox::empty();
    for (yaml, plan, word) in [
        ("", "#ST: many\n1", "line 1"),
        ("", "1\n#ST: 100\n2", "line 2"),
        ("", "#ST: 50\n#ST: 50\n1", "no tests"),
        ("", "#ST: 100\n#STDEP: gone\n1", "gone"),
        ("", "#COPY: gen/gone.txt", "gone.txt"),
        ("", "", "no tests"),
        ("memory_limit: 0", "1", "memory_limit"),
        ("score_type: GroupMin\nscore_type_parameters: [[100, 5]]", "1", "score_type_parameters"),
    ] {
        sandbox.cms("p", yaml, plan).is_refused(&[word]);
    }
}
