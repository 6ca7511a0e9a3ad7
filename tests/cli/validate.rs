use crate::sandbox::*;

#[test]
fn inputs_are_held_to_the_judges_limits_and_to_tidy_formatting() {
    for (text, fault) in [
        (
            format!("2\n1\n2\n501\n{}\n", "2 ".repeat(501)),
            "L is 501, and the judge allows 1 to 500 (case 2)",
        ),
        ("1\n0 11 0 0 0\n0\n".into(), "a cell is 11"),
        ("1\n0 0 1 0 0\n0\n".into(), "cell (1,3) is 1"),
        (format!("1\n0 0 0 0 0\n9\n{}", "1 1\n".repeat(9)), "m is 9, and the judge allows 0 to 4"),
        (ROAD.replace('\n', "\r\n"), "CRLF"),
        (format!("\u{feff}{ROAD}"), "BOM"),
        (ROAD.trim().into(), "final newline"),
    ] {
        let sandbox = Sandbox::with(&[("1.in", &text), ("2.in", BOARD)]);
        sandbox.run("solve .").exits(0);
        assert_eq!(sandbox.run("validate .").exits(1).says(fault).column(0), ["./1.in"]);
    }
}

#[test]
fn notes_on_the_whole_do_not_fail_the_run() {
    let sandbox =
        Sandbox::with(&[("t/1.in", ROAD), ("t/1.out", "34"), ("t/2.in", ROAD), ("t/9.ans", "1")]);
    let ran = sandbox.run("validate t").exits(0).says("1 duplicate input: t/2.in (as t/1.in)");
    ran.says("1 orphaned output: t/9.ans").says("upper limit of 500 for L; the nearest is 4");
}

#[test]
fn a_fault_in_the_formatting_has_its_line_and_column() {
    for (text, fault) in [
        ("1\n04\n2 8 4 8\n", "2:1: found 04, expected 4"),
        ("1\n4\n2 8 +4 8\n", "3:5: found +4, expected 4"),
        ("1\n0 -0 0 0 0\n0\n", "2:3: found -0, expected 0"),
        ("1\n4\n2  8 4 8\n", "3:3: found a second space, expected a number"),
        ("1\n4\n2 8 4 8 \n", "3:8: found a trailing space"),
        ("1\n4\n 2 8 4 8\n", "3:1: found a leading space"),
        ("1\n4\n2\t8 4 8\n", "3:2: found a tab"),
        ("1\n\n4\n2 8 4 8\n", "2:1: found a blank line, expected a number"),
        ("1\n4\n2 8 4 8\n\n", "4:1: found a blank line, expected the end of the file"),
        ("1\n4 2 8 4 8\n", "2:2: found a space, expected a line break"),
        ("1\n4\n2 8\n4 08\n", "3:4: found a line break, expected a space"),
        ("1\n4\r\n2 8 4 8\n", "2:2: found a line that ends in CRLF"),
        ("\u{feff}1\n4\n2 8 4 8\n", "1:1: found a byte-order mark"),
        ("1\n4\n2 8 4 8", "3:8: found the end of the file, expected a final newline"),
        ("1\n4\n2 8 4 8\n\x1a", "4:1: found Ctrl-Z"),
        (&format!("50001\n{}1 2\n", "1\n2\n".repeat(50_000)), "100002:2: found a space"),
    ] {
        let sandbox = Sandbox::with(&[("t/1.in", text)]);
        sandbox.run("validate t").exits(1).says(&format!("\tt/1.in:{fault}"));
    }
}

#[test]
fn walls_may_repeat_and_come_in_any_order() {
    let sandbox = Sandbox::with(&[
        ("t/1.in", "1\n0 0 0 0 0\n3\n1 4\n1 1\n1 4\n"),
        ("t/2.in", "0\n"),
        ("many.in", &format!("1\n0 0 0 0 0\n50\n{}", "1 1\n".repeat(50))),
    ]);
    sandbox.run("validate t").exits(0);
    let ran = sandbox.run("validate many.in").exits(1);
    assert_eq!(ran.column(3), ["many.in: m is 50, and the judge allows 0 to 4 (case 1)"]);
}

#[test]
fn another_problems_input_is_not_explained_as_a_broken_board() {
    let sandbox = Sandbox::with(&[("1.in", "3 2\n900000 1 2\n"), ("1.out", "1\n")]);
    let ran = sandbox.run("check 1.in").exits(1).says("--exec runs your own program");
    ran.says("1.in:2:1: found 900000, so this is not an input of easy2048 or snake");
    sandbox.run("check 1.in --problem snake").exits(1).says("beans");
}
