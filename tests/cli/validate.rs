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
