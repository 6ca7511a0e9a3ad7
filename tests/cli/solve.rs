use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::sandbox::*;

#[test]
fn standard_input_and_one_file_print_what_the_judge_expects() {
    let sandbox = Sandbox::with(&[("roads.txt", ROADS)]);
    sandbox.feed("solve", ROADS).exits(0).prints(ROADS_OUT);
    sandbox.feed("solve -", BOARD).exits(0).prints("8\n");
    sandbox.feed("solve", "0\n").exits(0).prints("");
    sandbox.run("solve roads.txt").exits(0).prints(ROADS_OUT);
}

#[test]
fn a_folder_is_listed_in_natural_order_with_each_problem_detected() {
    let sandbox = Sandbox::with(&[("t/10.in", BOARD), ("t/2.in", ROADS), ("t/1.in", ROAD)]);
    let listing = "t/1.in\t1\t34\nt/2.in\t1\t34\nt/2.in\t2\t92\nt/2.in\t3\t116\nt/10.in\t1\t8\n";
    let ran = sandbox
        .run("solve t")
        .exits(0)
        .prints(listing)
        .says("5 cases: 5 solved")
        .says("p99")
        .says("slowest");
    assert!(!ran.err.contains(['\x1b', '\r']), "a pipe gets no colours and no progress bar");
    assert_eq!(sandbox.run("solve -q t/10.in t/2.in t/1.in").prints(listing).err, "");
}

#[test]
fn the_output_is_the_same_for_any_number_of_threads() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run("gen easy2048 --cases 200000 --size 9 --out t/big").exits(0);
    sandbox.run("gen easy2048 --cases 5000 --size 9 --out t/rows.csv").exits(0);
    sandbox.run("gen snake --files 300 --size 9 --out t/many").exits(0);
    let alone = sandbox.run("solve t -j 1").exits(0).out;
    assert_eq!(alone.lines().count(), 205_300);
    for threads in [2, 7] {
        assert!(sandbox.run(&format!("solve t -j {threads}")).exits(0).out == alone);
    }
    assert!(sandbox.run("solve t/big/1.in").out == sandbox.read("t/big/1.out"));
}

#[test]
fn a_file_gives_the_same_answers_however_it_was_saved() {
    let sandbox = Sandbox::with(&[]);
    for (clean, answers) in [(ROADS, ROADS_OUT), (BOARD, "8\n")] {
        let crlf = clean.replace('\n', "\r\n");
        let forms = [
            format!("\u{feff}{crlf}"),
            clean.replace(' ', "\t"),
            clean.replace('\n', " \n\n"),
            clean.trim().into(),
            format!("{clean}\x1a"),
        ];
        for form in forms.map(String::into_bytes).into_iter().chain([utf16(&crlf)]) {
            sandbox.feed("solve", form).exits(0).prints(answers);
        }
    }
}

#[test]
fn a_bad_file_is_placed_and_explained_and_the_batch_goes_on() {
    for (text, message) in [
        ("1\n8\n2 4 8 2 6 2 2 2\n", "3:9: found 6, expected 2, 4, 8 or 16 (case 1, value 5 of 8)"),
        (
            "2\n1\n2\n3\n2 4",
            "5:4: found the end of the input, expected 2, 4, 8 or 16 (case 2, value 3 of 3)",
        ),
        ("1\n1\n2\n4\n", "4:1: found 4, expected the end of the input (after the last case)"),
        ("1\n100001\n2\n", "2:1: found 100001, expected a length from 1 to 100000 (case 1)"),
        ("1\n2\n2 4294967298\n", "3:3: found 4294967298, expected 2, 4, 8 or 16"),
        ("1\n2\n2 4.0\n", "3:3: found \"4.0\", expected 2, 4, 8 or 16"),
        (
            "1000000000000000000\n1\n2\n",
            "3:2: found the end of the input, expected a length from 1 to 100000 (case 2)",
        ),
        (
            "99999999999999999999\n1\n2\n",
            "1:1: found 99999999999999999999, expected the number of cases",
        ),
        (
            "1\n0 0 0 0 0\n1\n1 5\n",
            "4:3: found 5, expected a wall's column from 1 to 4 (wall 1 of 1)",
        ),
        ("1\n0 0 0 0 0\n1\n2 1\n", "4:1: found 2, expected a wall's row from 1 to 1 (wall 1 of 1)"),
        (
            "1\n0 0 0 -1000000001 0\n0\n",
            "2:7: found -1000000001, expected a cell from -1000000000 to 500000 (row 1, column 4)",
        ),
        (
            "1\n500000 0 0 0 1\n0\n",
            "2:14: found 1, expected at most 0, since the beans may total at most 500000",
        ),
        ("5001\n0 0 0 0 0\n0\n", "1:1: found 5001, expected the number of rows from 1 to 5000"),
        ("", "1:1: found an empty file"),
        ("\x7fELF\0\0\x01", "1:1: found binary data"),
    ] {
        let sandbox = Sandbox::with(&[("t/1.in", text), ("t/2.in", ROAD)]);
        sandbox
            .run("solve t")
            .exits(1)
            .prints("t/2.in\t1\t34\n")
            .says(&format!("t/1.in:{message}"))
            .says("invalid-input");
    }
}

#[test]
fn a_fault_at_the_end_of_a_large_file_holds_back_all_its_answers() {
    let text = format!("300001\n{}1\n3\n", "1\n2\n".repeat(300_000));
    Sandbox::with(&[]).feed("solve", text).exits(1).prints("").says("-:600003:1: found 3");
}

#[test]
fn a_file_that_fits_both_problems_needs_the_problem_named() {
    // As roads: eight twos, then five. As a board: two rows of beans, and two walls.
    let both = "2\n8 2 2 2 2\n2 2 2 2 5\n2\n2 2 2 2\n";
    let sandbox = Sandbox::with(&[]);
    sandbox.feed("solve", both).exits(1).says("fits both").says("--problem");
    sandbox.feed("solve --problem snake", both).exits(0).prints("0\n");
    sandbox.feed("solve --problem easy2048", both).exits(0).prints("64\n26\n");
}

#[test]
fn the_limits_themselves_are_accepted() {
    let sandbox = Sandbox::with(&[]);
    sandbox.feed("solve", "1\n0 0 500000 -500004 -1000000000\n0\n").exits(0).prints("500004\n");
    let repeated_walls = format!("1\n0 -1 0 -4 0\n40000\n{}", "1 3\n".repeat(40_000));
    sandbox.feed("solve", repeated_walls).exits(0).prints("1\n");
}

#[test]
fn a_run_that_cannot_be_done_exits_2() {
    let sandbox = Sandbox::with(&[("empty/notes.txt", ""), ("1.in", ROAD)]);
    sandbox.run("solve missing").exits(2).says("cannot read missing");
    sandbox.run("solve empty").exits(2).says("no inputs found");
    sandbox.run("solve 1.in --problem chess").exits(2).says("easy2048, snake");
    sandbox.run("solve 1.in --isa z80").exits(2).says("this CPU has");
}

#[test]
fn a_forced_instruction_set_is_used_and_reported() {
    for isa in dpbatch::Isa::available() {
        Sandbox::with(&[])
            .feed(&format!("solve --isa {isa}"), ROADS)
            .prints(ROADS_OUT)
            .says(&format!(", {isa}\n"));
    }
}

#[test]
fn a_closed_pipe_ends_the_output_quietly_and_spares_the_report() {
    let sandbox = Sandbox::with(&[("rows.csv", &format!("values\n{}", "2 2\n".repeat(50_000)))]);
    for arguments in ["solve -q rows.csv", "solve -q rows.csv --report all.csv"] {
        let mut child = sandbox
            .command(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (&*first, output.status.code(), &*output.stderr),
            ("rows.csv\t1\t8", Some(0), &b""[..])
        );
    }
    assert_eq!(sandbox.read("all.csv").lines().count(), 50_001);
}

#[test]
fn files_that_are_solved_in_groups_keep_their_order_around_a_table_and_a_bad_file() {
    let sandbox = Sandbox::with(&[("t/300.csv", "values\n16\n"), ("t/301.in", "1\n1\n3\n")]);
    let value = |number: u32| if number == 300 { 16 } else { 2 << (number % 3) };
    let numbers = || (1..=800).filter(|&number| number != 301);
    for number in numbers().filter(|&number| number != 300) {
        sandbox.write(format!("t/{number}.in"), format!("1\n1\n{}\n", value(number)));
    }
    let ran = sandbox.run("solve t").exits(1).says("t/301.in:3:1");
    assert!(ran.column(2).into_iter().eq(numbers().map(|number| value(number).to_string())));
}
