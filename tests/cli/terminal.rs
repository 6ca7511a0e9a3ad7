//! What a user sees and types at a terminal of 80 columns.

use crate::background::GATED;
use crate::problem::*;
use crate::pty::{CTRL_C, Terminal};
use crate::sandbox::*;

/// The words of the line that ends with `test`.
#[track_caller]
fn row<'a>(screen: &'a str, test: &str) -> Vec<&'a str> {
    let line = screen.lines().find(|line| line.trim_end().ends_with(test));
    line.unwrap_or_else(|| panic!("no {test} in\n{screen}")).split_whitespace().collect()
}

#[test]
fn a_row_appears_with_time_and_memory_as_soon_as_its_test_has_finished() {
    let sandbox = Sandbox::with_answered_gated_tests(2);
    sandbox.hold(2);
    let mut terminal = Terminal::start(&sandbox, &format!("check t -j 1 {GATED}"));
    let screen = terminal.wait_for("t/1.in");
    let ["accepted", time, "µs" | "ms" | "s", memory, "KiB" | "MiB", _] =
        row(&screen, "t/1.in")[..]
    else {
        panic!("{screen}")
    };
    assert!([time, memory].iter().all(|figure| figure.parse::<f64>().unwrap() > 0.0));
    sandbox.release(2);
    assert!(terminal.exits(0).contains("2 accepted"));
}

#[test]
fn a_slow_test_does_not_hold_back_the_rows_of_later_ones() {
    let sandbox = Sandbox::with_answered_gated_tests(3);
    sandbox.hold(1);
    let mut terminal = Terminal::start(&sandbox, &format!("check t -j 2 {GATED}"));
    terminal.wait_for("t/3.in");
    sandbox.release(1);
    let screen = terminal.exits(0);
    assert_eq!(screen.lines().filter(|line| line.starts_with("accepted")).count(), 3, "{screen}");
}

#[test]
fn progress_counts_tests_whatever_their_size_and_then_leaves_the_screen() {
    let sandbox = Sandbox::with_answered_gated_tests(4);
    sandbox.write("t/4.in", format!("4\n{}", "padding\n".repeat(100_000)));
    sandbox.hold(4);
    let mut terminal = Terminal::start(&sandbox, &format!("check t -j 1 {GATED}"));
    terminal.wait_for("3 of 4 tests");
    sandbox.release(4);
    assert!(!terminal.exits(0).contains("of 4 tests"));
}

#[test]
fn a_line_names_what_is_being_compiled_while_that_goes_on() {
    let languages =
        "[slow]\nname = 'Slow'\nextensions = ['slow']\ncompile = 'sh {main}'\nrun = 'echo 34'";
    let sandbox = Sandbox::with_road(&[
        ("languages.toml", languages),
        ("sol.slow", "while [ -e hold ]; do sleep 0.01; done"),
        ("hold", ""),
    ]);
    let mut terminal =
        Terminal::start(&sandbox, "check t --exec sol.slow --languages languages.toml");
    terminal.wait_for("Compiling sol.slow (Slow)");
    sandbox.remove("hold");
    terminal.exits(0);
}

#[test]
fn long_names_and_messages_fit_the_width() {
    let folder = format!("t/{}", "a-group-with-a-long-name/".repeat(4));
    let sandbox = Sandbox::with_road(&[
        (&format!("{folder}2.in"), ROADS),
        (&format!("{folder}2.ans"), &"9".repeat(200)),
        (&format!("t/{}.in", "测试".repeat(30)), ROAD),
        ("crash.sh", "seq -s ' ' 300 >&2; exit 1"),
    ]);
    for arguments in [
        "check t",
        "check t --exec cat",
        "check t --exec 'sh crash.sh'",
        "check t --exec cat --exec 'sh crash.sh' --exec 'echo 34'",
    ] {
        Terminal::start(&sandbox, arguments).exits(1);
    }
}

#[test]
fn the_rows_of_regen_fit_the_width() {
    let sandbox = Sandbox::with_road(&[("t/a-rather-long-name-for-a-test.in", ROAD)]);
    sandbox.write("t/1.ans", "123456 ".repeat(100));
    for options in ["--dry-run", "--dry-run --out a-copy-of-the-tests"] {
        Terminal::start(&sandbox, &format!("regen t --exec 'seq 100000 100100' {options}"))
            .exits(1);
    }
}

#[test]
fn several_solutions_share_a_row_for_each_test() {
    let sandbox = Sandbox::with_road(&[]);
    let screen = Terminal::start(&sandbox, "check t --exec 'echo 34' --exec 'echo 35'").exits(1);
    assert!(matches!(row(&screen, "t/1.in")[..], ["AC", _, _, "WA", _, _, _]), "{screen}");
}

#[test]
fn a_long_crash_report_keeps_its_first_and_last_lines() {
    let script = "{ echo 'first words'; seq 20; echo 'last words'; } >&2; exit 1";
    let sandbox = Sandbox::with_road(&[("s.sh", script)]);
    let screen = Terminal::start(&sandbox, "check t --exec 'sh s.sh'").exits(1);
    assert!(screen.contains("first words") && screen.contains("last words"), "{screen}");
    assert!(screen.lines().count() < 20, "{screen}");
}

#[test]
fn among_several_solutions_a_compile_error_is_explained_once() {
    let sandbox = Sandbox::with_road(&[("t/2.in", BOARD), ("bad.rs", "fn main() { oops }")]);
    let screen = Terminal::start(&sandbox, "check t --exec cat --exec bad.rs").exits(1);
    assert_eq!(screen.matches("`oops`").count(), 1, "{screen}");
}

#[test]
fn ctrl_c_keeps_the_finished_rows_and_writes_the_report() {
    let sandbox = Sandbox::with_answered_gated_tests(3);
    sandbox.hold(2);
    let mut terminal = Terminal::start(&sandbox, &format!("check t -j 1 {GATED} --report r.json"));
    terminal.wait_for("1 of 3 tests");
    terminal.press(CTRL_C);
    let screen = terminal.exits(130);
    assert_eq!(row(&screen, "t/1.in")[0], "accepted");
    assert!(screen.contains("Interrupted") && !screen.contains("Passed"), "{screen}");
    assert!(!screen.contains("of 3 tests"), "{screen}");
    assert_eq!(sandbox.json("r.json")["cases"].as_array().unwrap().len(), 1);
}

#[test]
fn only_a_yes_at_the_prompt_overwrites() {
    for (keys, code, answer) in
        [("y\n", 0, "34\n"), ("n\n", 1, "99\n"), ("\n", 1, "99\n"), (CTRL_C, 130, "99\n")]
    {
        let sandbox = Sandbox::with_road(&[("t/1.ans", "99\n")]);
        let mut terminal = Terminal::start(&sandbox, "regen t");
        assert!(terminal.wait_for("Overwrite 1 differing output? [y/N]").contains("99 → 34"));
        terminal.press(keys);
        terminal.exits(code);
        assert_eq!(sandbox.read("t/1.ans"), answer);
        assert_eq!(sandbox.names("t"), ["1.ans", "1.in"]);
    }
}

#[test]
fn a_yes_does_not_cover_an_edit_made_while_the_prompt_waited() {
    let sandbox = Sandbox::with_road(&[("t/1.ans", "99\n")]);
    let mut terminal = Terminal::start(&sandbox, "regen t");
    terminal.wait_for("[y/N]");
    sandbox.write("t/1.ans", "my edit\n");
    terminal.press("y\n");
    terminal.exits(1);
    assert_eq!(sandbox.read("t/1.ans"), "my edit\n");
}

/// The words of the line that starts with `solution`, up to its time.
#[track_caller]
fn board_row(screen: &str, solution: &str) -> String {
    let line = screen.lines().find(|line| line.starts_with(solution));
    let words = Vec::from_iter(line.unwrap_or_else(|| panic!("{screen}")).split_whitespace());
    words[1..words.len() - 3].join(" ")
}

#[test]
fn verify_shows_each_solution_by_groups_as_soon_as_it_is_judged() {
    let sandbox = Sandbox::with(&[("hold", "")]);
    let held = format!("while [ -e '{}' ]; do sleep 0.01; done", sandbox.path("hold").display());
    let p = sandbox.modern("p", "type: scoring").two_groups().solved();
    p.solution("accepted/mistaken", &on("4", &held));
    let mut terminal = Terminal::start(&sandbox, "verify p -j 2");
    terminal.wait_for(" met");
    sandbox.remove("hold");
    let screen = terminal.exits(1);
    assert_eq!(
        row(&screen, "slowest"),
        ["solution", "sample", "a", "b", "all", "score", "slowest"]
    );
    assert_eq!(board_row(&screen, "accepted/right.sh"), "AC 30 70 AC 100");
    assert_eq!(board_row(&screen, "accepted/mistaken.sh"), "AC 30 WA WA 30");
    assert!(screen.find("unmet") < screen.find("error: p/submissions/accepted/mistaken.sh"));
}

#[test]
fn the_table_of_verify_fits_whatever_the_names_and_the_number_of_groups() {
    for count in [3, 7, 8, 9, 20, 60] {
        let sandbox = Sandbox::empty();
        let p = sandbox.modern("p", "type: scoring").solved();
        p.solution(&format!("wrong_answer/{}", "long_名前_".repeat(5)), &wrong_on("2"));
        for group in 1..=count {
            let name = format!("secret/{group:02}-a-group-with-a-long-name");
            p.tests(&format!("{name}/{group}")).group(&name, "max_score: 1.25");
        }
        let screen = Terminal::start(&sandbox, "verify p").exits(0);
        let ends = screen.lines().filter_map(|line| line.trim_end().strip_suffix(" met"));
        let widths: Vec<usize> = ends.map(unicode_width::UnicodeWidthStr::width).collect();
        assert!(matches!(widths[..], [first, second] if first == second), "{screen}");
        assert!(count < 9 || screen.contains(" .W......."), "{screen}");
    }
}
