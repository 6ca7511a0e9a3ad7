use std::fs;

use crate::sandbox::*;

fn mixed() -> Sandbox {
    Sandbox::with(&[
        ("t/1.in", ROAD),
        ("t/1.ans", "34 \r\n"),
        ("t/2.in", ROADS),
        ("t/2.ans", "34\n90\n116\n"),
        ("t/3.in", BOARD),
        ("t/notes.txt", "mine"),
    ])
}

#[test]
fn missing_outputs_are_written_only_once_none_differs() {
    let sandbox = mixed();
    let modified = || fs::metadata(sandbox.path("t/1.ans")).unwrap().modified().unwrap();
    let (mut wanted, time) = (sandbox.files("t"), modified());
    sandbox.run("regen t").exits(1).says("t/2.ans\t34 90 116 → 34 92 116");
    assert_eq!(sandbox.files("t"), wanted);

    sandbox.run("regen t --overwrite").exits(0).says("1 written, 1 unchanged, 1 overwritten");
    wanted.insert("2.ans".into(), ROADS_OUT.into());
    wanted.insert("3.ans".into(), b"8\n".into());
    assert_eq!((sandbox.files("t"), modified()), (wanted, time));
    sandbox.run("regen t --dry-run").exits(0).prints("");
}

#[test]
fn a_solver_that_contradicts_an_answer_fills_no_file_and_no_cell() {
    for (answer, cell) in [("35", "34"), ("34", "35")] {
        let table = format!("values,expected\n2 2,\n2 8 4 8,{cell}\n");
        let sandbox =
            Sandbox::with_road(&[("t/0.in", BOARD), ("t/1.ans", answer), ("t/rows.csv", &table)]);
        let before = sandbox.files(".");
        for options in ["", "--dry-run", "-q"] {
            let ran = sandbox.run(&format!("regen t {options}")).exits(1);
            assert_eq!(ran.column(0), ["differs"]);
            ran.says("not trusted with 2 missing answers").says("give --overwrite");
        }
        assert_eq!(sandbox.files("."), before);
    }
}

#[test]
fn a_dry_run_shows_it_all_and_writes_nothing() {
    let sandbox = mixed();
    let before = sandbox.files(".");
    for options in ["--overwrite", "--out copy --overwrite"] {
        sandbox.run(&format!("regen t --dry-run {options}")).exits(1).says("2.ans").says("3.ans");
    }
    // A copy that would be withheld has no files to list.
    sandbox.run("regen t --dry-run --out copy").exits(1).says("2.ans").never_says("3.ans");
    assert_eq!(sandbox.files("."), before);
}

#[test]
fn an_empty_output_differs_and_an_invalid_input_writes_nothing() {
    let sandbox = Sandbox::with(&[
        ("1.in", ROAD),
        ("1.out", ""),
        ("2.in", "2\n1\n2\n"),
        ("3.in", "x"),
        ("3.out", "kept"),
    ]);
    let before = sandbox.files(".");
    sandbox.run("regen .").exits(1).says("(empty) → 34");
    assert_eq!(sandbox.files("."), before);
    sandbox.run("regen . --overwrite").exits(1);
    assert_eq!((sandbox.read("3.out"), sandbox.names(".").len()), ("kept".into(), 5));
}

#[test]
fn a_copy_has_clean_inputs_and_fresh_outputs_in_any_layout() {
    let sandbox = mixed();
    sandbox.write("t/sample.in", utf16(&ROAD.replace('\n', "\r\n")));
    let before = sandbox.files("t");
    sandbox.run("regen t --out copy --overwrite").exits(0);
    assert_eq!(
        sandbox.names("copy"),
        ["1.ans", "1.in", "2.ans", "2.in", "3.ans", "3.in", "sample.ans", "sample.in"]
    );
    assert_eq!([sandbox.read("copy/2.ans"), sandbox.read("copy/sample.in")], [ROADS_OUT, ROAD]);
    for (layout, one_input) in [
        ("icpc", "data/sample/001.in"),
        ("luogu", "4.in"),
        ("uoj", "ex_input1.txt"),
        ("polygon", "tests/01"),
        ("cms", "input/input0.txt"),
        ("library-checker", "in/1.in"),
    ] {
        sandbox.run(&format!("regen t --out {layout}.zip --layout {layout} --overwrite")).exits(0);
        sandbox
            .run(&format!("check {layout}.zip --compare exact"))
            .exits(0)
            .says("6 accepted")
            .says(&format!(".zip/{one_input}\t"));
    }
    assert_eq!(sandbox.files("t"), before);
}

#[test]
fn a_copy_of_a_table_is_a_filled_table_or_a_file_a_row() {
    let sandbox = Sandbox::with(&[("rows.csv", "values,expected\n2 8 4 8,0\n")]);
    sandbox.run("regen rows.csv --out same --overwrite").exits(0);
    sandbox.run("regen rows.csv --out files --layout luogu --overwrite").exits(0);
    assert_eq!(sandbox.read("same/rows.csv"), "values,expected\n2 8 4 8,34\n");
    assert_eq!([sandbox.read("files/1.in"), sandbox.read("files/1.out")], [ROAD, "34\n"]);
}

#[test]
fn a_copy_never_lands_on_other_files_unasked_or_on_its_own_source() {
    let sandbox = mixed();
    sandbox.write("copy/3.in", "mine");
    sandbox.zip("z.zip", &[(b"1.in", ROAD)]);
    let before = sandbox.files(".");
    sandbox.run("regen t/3.in --out copy").exits(2).says("--overwrite");
    sandbox.run("regen t --out t --overwrite").exits(2).says("which this run reads");
    sandbox.run("regen z.zip --out z.zip --overwrite").exits(2).says("which this run reads");
    sandbox
        .run("regen t --out part --layout luogu --shard 1/2")
        .exits(2)
        .says("cannot be used with '--shard");
    sandbox.run("regen z.zip").exits(2).says("--out");
    assert_eq!(sandbox.files("."), before);
}

#[test]
fn no_entry_name_writes_outside_the_copy() {
    let sandbox = Sandbox::with(&[]);
    sandbox.zip("z.zip", &[(b"../up.in", ROAD), (b"/root.in", ROAD), (b"a/..\\..\\b.in", ROAD)]);
    sandbox.run("regen z.zip --out deep/copy").exits(0);
    let outside: Vec<String> =
        sandbox.names(".").into_iter().filter(|name| !name.starts_with("deep/copy/")).collect();
    assert_eq!((outside, sandbox.names("deep").len()), (vec!["z.zip".to_owned()], 6));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;

    use super::*;
    use crate::background::GATED;

    #[test]
    fn modes_are_kept_and_links_are_written_through() {
        let sandbox = Sandbox::with(&[("t/1.in", ROAD), ("store/old", "0"), ("t/2.in", BOARD)]);
        fs::set_permissions(sandbox.path("store/old"), PermissionsExt::from_mode(0o440)).unwrap();
        symlink("../store/old", sandbox.path("t/1.out")).unwrap();
        symlink("../store/new", sandbox.path("t/2.out")).unwrap();
        sandbox.run("regen t --overwrite").exits(0);
        let mode = |name| mode(&sandbox, name);
        assert_eq!([sandbox.read("store/old"), sandbox.read("store/new")], ["34\n", "8\n"]);
        assert_eq!([mode("store/old"), mode("store/new")], [0o440, mode("t/1.in")]);
        assert!(sandbox.path("t/1.out").is_symlink() && sandbox.path("t/2.out").is_symlink());
    }

    fn set_mode(sandbox: &Sandbox, name: &str, mode: u32) {
        fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }

    fn mode(sandbox: &Sandbox, name: &str) -> u32 {
        fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn an_answer_is_no_more_open_than_its_input() {
        let sandbox = Sandbox::with_road(&[("t/1.ans", "0"), ("t/2.in", ROAD), ("t/3.in", ROAD)]);
        set_mode(&sandbox, "t/1.in", 0o600);
        set_mode(&sandbox, "t/2.in", 0o600);
        sandbox.run("regen t --overwrite").exits(0);
        let modes = ["t/1.ans", "t/2.ans", "t/3.ans"].map(|name| mode(&sandbox, name));
        assert_eq!(modes, [0o600, 0o600, mode(&sandbox, "t/3.in")]);
    }

    #[test]
    fn a_copy_is_no_more_open_than_any_of_its_sources() {
        for private in ["p", "p/data/secret", "p/data/secret/1.ans", "p/submissions"] {
            let sandbox = Sandbox::empty();
            let p = sandbox.legacy("p", "").tests("secret/1").solved();
            p.regen("--out open").exits(0);
            assert_eq!(mode(&sandbox, "open/problem.yaml"), mode(&sandbox, "p/problem.yaml"));
            set_mode(&sandbox, private, 0o700);
            fs::create_dir(sandbox.path("there")).unwrap();
            for out in ["new", "there", "new.zip"] {
                p.regen(&format!("--out {out}")).exits(0);
            }
            sandbox.run("regen new.zip --out unzipped").exits(0);
            for folder in ["new", "new/data", "there/data", "unzipped"] {
                assert_eq!(mode(&sandbox, folder), 0o700, "{folder} of {private}");
            }
            for file in ["new/data/secret/1.in", "there/problem.yaml", "new.zip"] {
                assert_eq!(mode(&sandbox, file), 0o600, "{file} of {private}");
            }
        }
    }

    #[test]
    fn a_link_cannot_lead_a_write_onto_an_input_or_another_tests_output() {
        let sandbox =
            Sandbox::with(&[("1.in", ROAD), ("2.in", BOARD), ("2.out", "8\n"), ("3.in", ROAD)]);
        symlink("2.in", sandbox.path("1.out")).unwrap();
        symlink("2.out", sandbox.path("3.out")).unwrap();
        let before = sandbox.files(".");
        sandbox
            .run("regen . --overwrite")
            .exits(1)
            .says("a link to an input")
            .says("another input has the same file");
        assert_eq!(sandbox.files("."), before);
    }

    #[test]
    fn a_link_cannot_lead_a_write_onto_an_input_outside_the_run() {
        let sandbox = Sandbox::with(&[("1.in", ROAD), ("2.in", BOARD)]);
        symlink("2.in", sandbox.path("1.out")).unwrap();
        sandbox.run("regen 1.in --overwrite").exits(1).says("a link to an input");
        assert_eq!(sandbox.read("2.in"), BOARD);
    }

    #[test]
    fn a_copy_keeps_every_name_that_links_give_a_test() {
        let sandbox = Sandbox::with(&[("t/a/1.in", ROAD), ("t/b/2.in", BOARD)]);
        for (target, link) in [("../a/1.in", "t/b/1.in"), ("a", "t/c"), ("..", "t/a/up")] {
            symlink(target, sandbox.path(link)).unwrap();
        }
        sandbox.run("regen t --out copy").exits(0);
        assert_eq!(
            sandbox.names("copy").join(" "),
            "a/1.in a/1.out b/1.in b/1.out b/2.in b/2.out c/1.in c/1.out"
        );
    }

    /// Tests whose outputs are all stale.
    fn stale() -> Sandbox {
        let sandbox = Sandbox::with_gated_tests(5);
        (1..=5).for_each(|test| sandbox.write(format!("t/{test}.out"), "old"));
        sandbox
    }

    fn outputs(sandbox: &Sandbox) -> [String; 5] {
        [1, 2, 3, 4, 5].map(|test| sandbox.read(&format!("t/{test}.out")))
    }

    #[track_caller]
    fn assert_a_second_run_finishes_and_tidies(sandbox: &Sandbox) {
        assert!(!sandbox.staged("t").is_empty(), "the killed run was not part way");
        sandbox.run("regen t --overwrite --exec cat").exits(0);
        assert_eq!(outputs(sandbox), ["1\n", "2\n", "3\n", "4\n", "5\n"]);
        assert_eq!(sandbox.names("t").len(), 10);
    }

    #[test]
    fn a_kill_while_outputs_are_staged_leaves_them_all_old() {
        let sandbox = stale();
        sandbox.hold(3);
        let run = sandbox.start(&format!("regen t --overwrite -j 1 {GATED}"));
        sandbox.wait_for_start(3);
        wait_until(|| !sandbox.staged("t").is_empty());
        run.kill();
        assert_eq!(outputs(&sandbox), ["old"; 5]);
        assert_a_second_run_finishes_and_tidies(&sandbox);
    }

    #[test]
    fn a_kill_between_two_renames_leaves_each_output_old_or_new() {
        let sandbox = stale();
        // A run locks each file that it replaces, so it gets no further than this one.
        let third = fs::File::open(sandbox.path("t/3.out")).unwrap();
        third.lock().unwrap();
        let run = sandbox.start("regen t --overwrite --exec cat");
        wait_until(|| sandbox.read("t/2.out") != "old");
        run.kill();
        third.unlock().unwrap();
        assert_eq!(outputs(&sandbox), ["1\n", "2\n", "old", "old", "old"]);
        assert_a_second_run_finishes_and_tidies(&sandbox);
    }

    #[test]
    fn a_write_that_fails_half_way_leaves_the_old_output() {
        let many = format!("9000\n{}", "1\n16\n".repeat(9000));
        let sandbox = Sandbox::with(&[("1.in", &many), ("1.out", "old"), ("2.in", ROAD)]);
        // A limit on the size of files stands in for a full disk.
        let script = "trap '' XFSZ; ulimit -f 4; exec \"$0\" regen . --overwrite";
        let output = Command::new("sh")
            .args(["-c", script, env!("CARGO_BIN_EXE_dpbatch")])
            .current_dir(sandbox.path(""))
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains("cannot write ./1.out"),
            "{output:?}"
        );
        assert_eq!(
            (sandbox.read("1.out"), sandbox.names(".")),
            ("old".into(), ["1.in", "1.out", "2.in", "2.out"].map(String::from).into())
        );
    }
}
