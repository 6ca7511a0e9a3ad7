use crate::sandbox::*;

fn verdicts(expected: impl AsRef<[u8]>, options: &str) -> String {
    let sandbox = Sandbox::with(&[("1.in", ROADS)]);
    sandbox.write("1.out", expected);
    let ran = sandbox.run(&format!("check . {options}"));
    let initials: String = ran.column(2).iter().map(|verdict| &verdict[..1]).collect();
    assert_eq!(ran.code, i32::from(initials != "aaa"));
    initials
}

#[test]
fn the_data_in_the_repository_passes() {
    let (sandbox, data) = (Sandbox::with(&[]), repository("data"));
    for command in ["check", "validate"] {
        assert!(
            sandbox.command(command).arg(&data).output().unwrap().status.success(),
            "{command}"
        );
    }
}

#[test]
fn each_case_has_its_verdict_with_expected_beside_actual() {
    let sandbox = Sandbox::with(&[("1.in", ROADS), ("1.out", "34\n93\n116\n")]);
    sandbox
        .run("check -q 1.in")
        .exits(1)
        .prints("1.in\t2\twrong-answer\t92\t93\tline 2: found 92, expected 93\n");
}

#[test]
fn too_few_or_too_many_expected_answers_are_wrong() {
    assert_eq!(verdicts("34\n92\n", ""), "aaw");
    assert_eq!(verdicts("34\n92\n116\n0\n", ""), "aaw");
    assert_eq!(verdicts("", ""), "www");
    Sandbox::with(&[("1.in", "0\n"), ("1.out", "5\n")])
        .run("check .")
        .exits(1)
        .says("wrong-answer");
}

#[test]
fn the_rules_ignore_what_they_should() {
    let rules = ["", "--compare lines", "--compare exact"];
    assert_eq!(rules.map(|rule| verdicts(ROADS_OUT, rule)), ["aaa", "aaa", "aaa"]);
    assert_eq!(rules.map(|rule| verdicts("34\n92\n116", rule)), ["aaa", "aaa", "aaw"]);
    assert_eq!(
        rules.map(|rule| verdicts(utf16("34 \r\n92\r\n116\r\n\r\n"), rule)),
        ["aaa", "aaa", "www"]
    );
    assert_eq!(rules.map(|rule| verdicts("34 92 116\n", rule)), ["aaa", "www", "www"]);
}

#[test]
fn a_missing_expected_output_fails_the_run() {
    let sandbox = Sandbox::with(&[
        ("t/1.in", ROAD),
        ("t/2.in", "0\n"),
        ("t/rows.csv", "values,expected\n2,\n"),
    ]);
    assert_eq!(
        sandbox.run("check t").exits(1).says("t/1.out does not exist").column(2),
        ["no-expected"; 3]
    );
}
