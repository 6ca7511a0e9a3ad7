//! Where programs run, and how the words of a command find their files from there.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::sandbox::*;

#[test]
fn runs_side_by_side_do_not_share_their_temporary_files() {
    let sandbox = Sandbox::with(&[("s.sh", "ls -A; cat >tmp.txt; sort tmp.txt")]);
    (1..=40).for_each(|test| sandbox.write(format!("t/{test}.in"), format!("b{test}\na{test}\n")));
    sandbox.run("regen t -j 4 --exec 'sh s.sh'").exits(0);
    for test in 1..=40 {
        assert_eq!(sandbox.read(&format!("t/{test}.out")), format!("a{test}\nb{test}\n"));
    }
    assert!(!sandbox.path("tmp.txt").exists());
}

#[test]
fn a_program_that_writes_a_file_harms_no_answer_and_gets_a_hint() {
    let sandbox =
        Sandbox::with(&[("sum.in", "1 2\n"), ("sum.out", "3\n"), ("s.sh", "echo 4 >sum.out")]);
    let before = sandbox.files(".");
    for command in ["check", "regen --overwrite"] {
        sandbox.run(&format!("{command} . --exec 'sh s.sh'")).exits(1).says("--file-io sum");
    }
    assert_eq!(sandbox.files("."), before);
}

#[test]
fn words_that_name_files_or_folders_still_work() {
    let sandbox = Sandbox::with_road(&[("answer.txt", "34"), ("build/answer", "34")]);
    for (script, word) in [
        ("cat $1", "answer.txt"),
        ("cat $1", "build/answer"),
        ("cat $1/answer", "build"),
        ("cat ${1#--from=}", "--from=build/answer"),
    ] {
        sandbox.write("s.sh", format!("{script} | tee x.out"));
        sandbox.run(&format!("check t --exec 'sh s.sh {word}'")).exits(0);
        sandbox.run(&format!("check t --exec 'sh s.sh {word}' --file-io x")).exits(0);
    }
}

#[test]
fn a_word_that_names_a_file_by_chance_is_not_changed() {
    let sandbox = Sandbox::with_road(&[("34", "")]);
    sandbox.run("check t --exec 'echo 34'").exits(0);
}

#[test]
fn workdir_gives_a_program_the_files_that_it_opens_by_itself() {
    let sandbox = Sandbox::with_road(&[("home/table", "34"), ("s.sh", "cat table")]);
    sandbox.run("check t --exec 'sh s.sh'").exits(1).says("--workdir");
    sandbox.run("check t --exec 'sh s.sh' --workdir home").exits(0);
    sandbox.run("check t --exec 'sh s.sh' --workdir away").exits(2).says("away is not a folder");
}

#[test]
fn under_file_io_nothing_arrives_on_standard_input() {
    let sandbox = Sandbox::with(&[("t/1.in", "7\n"), ("t/1.out", "7\n"), ("s.sh", "cat >x.out")]);
    sandbox.run("check t --exec 'sh s.sh' --file-io x").judges(&["wrong-answer"]);
}

#[test]
fn a_name_that_is_both_here_and_on_the_path_is_refused() {
    let sandbox = Sandbox::with(&[("t/1.in", ROAD), ("sum", "#!/bin/sh\necho 34")]);
    std::fs::set_permissions(sandbox.path("sum"), PermissionsExt::from_mode(0o755)).unwrap();
    let installed = which::which("sum").unwrap().display().to_string();
    sandbox.run("regen t --exec sum").exits(2).says("./sum").says(&installed);
    assert_eq!(sandbox.names("t"), ["1.in"]);
    sandbox.run("regen t --exec ./sum").exits(0);
    assert_eq!(sandbox.read("t/1.out"), "34\n");
}

#[test]
fn a_full_temporary_folder_is_neither_an_answer_nor_a_verdict() {
    let sandbox = Sandbox::with_road(&[]);
    for command in ["regen --overwrite", "check"] {
        // A limit on the size of files stands in for a full disk.
        let script =
            format!("trap '' XFSZ; ulimit -f 256; exec \"$0\" {command} t --exec 'seq 100000'");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_dpbatch")]).current_dir(sandbox.path(""));
        Ran::from(shell.output().unwrap()).exits(2).prints("").says("temporary folder");
        assert_eq!(sandbox.read("t/1.ans"), "34\n");
    }
}

#[test]
fn a_missing_temporary_folder_is_named() {
    let ran = Sandbox::with_road(&[]).run_with(("TMPDIR", "gone"), "check t --exec cat");
    ran.exits(2).prints("").says("temporary folder gone");
}
