//! Grading a class.

use crate::problem::*;
use crate::sandbox::*;

/// `sum` has groups of 30 and 70 points, `easy` is pass-fail, and `loose` is four loose tests.
fn contest(class: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.modern("sum", "type: scoring").two_groups().solved();
    sandbox.legacy("easy", "").tests("secret/1 secret/2");
    for number in 1..=4 {
        for extension in ["in", "out"] {
            sandbox.write(format!("loose/{number}.{extension}"), format!("{number}\n"));
        }
    }
    class.iter().for_each(|(name, text)| sandbox.write(format!("class/{name}"), text));
    sandbox
}

impl Sandbox {
    fn grade(&self, arguments: &str) -> Ran {
        self.run(&format!("grade --submissions class {arguments}"))
    }
}

impl Ran {
    #[track_caller]
    fn marks(self, lines: &[&str]) -> Ran {
        let printed: Vec<String> = self.out.lines().map(|line| line.replace('\t', " ")).collect();
        assert_eq!(printed, lines, "{}", self.err);
        self
    }
}

#[test]
fn every_contestant_is_scored_on_every_problem_and_low_scores_fail_nothing() {
    let sandbox = contest(&[
        ("ann/sum.sh", RIGHT),
        ("ann/easy.sh", RIGHT),
        ("ann/LOOSE/Loose.SH", RIGHT),
        ("bo/sum.sh", &wrong_on("4")),
        ("bo/easy.sh", &on("2", CRASHES)),
        ("bo/loose.sh", &wrong_on("2")),
        ("李雷/sum.sh", "if"),
        ("李雷/notes.txt", ""),
        ("李雷/easy.out", ""),
    ]);
    let ran = sandbox.grade("sum easy loose --report s.csv").exits(0).marks(&[
        "ann sum accepted 100",
        "ann easy accepted 100",
        "ann loose accepted 100",
        "bo sum wrong-answer 30",
        "bo easy runtime-error 0",
        "bo loose wrong-answer 75",
        "李雷 sum compile-error 0",
        "李雷 easy missing 0",
        "李雷 loose missing 0",
    ]);
    ran.notes(&["class/李雷/easy.out", "class/李雷/notes.txt"]);
    let table = "\u{feff}rank,contestant,sum,easy,loose,total\n\
        1,ann,100,100,100,300\n2,bo,30,0,75,105\n3,李雷,0,0,0,0\n";
    assert_eq!(sandbox.score_table("s.csv"), table);
}

#[test]
fn what_cannot_be_graded_is_a_failure_and_stops_no_one_else() {
    let sandbox = contest(&[
        ("-first/easy.sh", RIGHT),
        ("kills/easy.sh", "kill -9 $PPID; sleep 5"),
        ("ruby/easy.rb", ""),
        ("twice/easy.sh", RIGHT),
        ("twice/easy/easy.sh", RIGHT),
    ]);
    sandbox.link("class/links/easy.sh", "../-first/easy.sh");
    sandbox.legacy("broken", "limits: [").tests("secret/1");
    let ran = sandbox.grade("easy broken --unconfined").exits(1);
    let easy: Vec<&str> =
        ran.out.lines().filter_map(|line| Some(line.split_once("\teasy\t")?.1)).collect();
    assert_eq!(easy, ["accepted\t100", "not-run\t", "not-run\t", "not-run\t", "not-run\t"]);
    ran.blames(&["class/twice/easy/easy.sh", "class/twice/easy.sh", "same problem"])
        .blames(&["class/links/easy.sh", "link"])
        .blames(&["class/ruby/easy.rb", "no language"])
        .blames(&["class/kills/easy.sh", "was killed"])
        .blames(&["broken/problem.yaml"]);
    sandbox.grade("broken").exits(2);
}

#[test]
fn a_late_submission_is_all_that_is_run() {
    let sandbox = contest(&[]);
    let hand_in = |name: &str, script: &str| {
        sandbox
            .write(format!("class/{name}/easy.sh"), format!("{}; {script}", sandbox.logging(name)))
    };
    hand_in("right", RIGHT);
    hand_in("wrong", &wrong_on("1"));
    sandbox.grade("easy --unconfined").exits(0);
    sandbox.logged();
    hand_in("late", RIGHT);
    sandbox.grade("easy --unconfined").exits(0).says("Reused");
    assert_eq!(sandbox.logged(), ["late", "late"]);
}

#[test]
fn shards_merge_into_the_table_of_one_run() {
    let wrong = wrong_on("3");
    let sandbox = contest(&[("a/sum.sh", &wrong), ("b/sum.sh", RIGHT), ("c/easy.sh", RIGHT)]);
    let whole = sandbox.grade("sum easy --report whole.csv --report whole.json").exits(0);
    for shard in 1..=4 {
        let ran =
            sandbox.grade(&format!("sum easy --shard {shard}/4 --report {shard}.json")).exits(0);
        assert_eq!(ran.out.lines().count(), if shard < 4 { 2 } else { 0 });
    }
    sandbox
        .run("report 4.json 2.json 3.json 1.json --report merged.csv --report merged.json")
        .exits(0)
        .prints(&whole.out);
    assert_eq!(sandbox.read("merged.csv"), sandbox.read("whole.csv"));
    sandbox.run("report 1.json 2.json").exits(2).says("missing");
    for total in ["files", "bytes"] {
        assert_eq!(
            sandbox.json("merged.json")["run"][total],
            sandbox.json("whole.json")["run"][total]
        );
    }
    sandbox.grade("sum easy --shard 4/4 --report 4.json --time-limit 5s").exits(0);
    sandbox.run("report 1.json 2.json 3.json 4.json").exits(2).says("4/4 has --time-limit 5s");
}

#[test]
fn options_say_how_loose_tests_are_judged() {
    let sandbox = contest(&[
        ("files/loose.sh", "cat loose.in > loose.out"),
        ("near/loose.sh", "read n; echo $n.001"),
        ("plus/loose.sh", "read n; echo +$n"),
    ]);
    sandbox.write("check.sh", CHECKER);
    sandbox.write("half.sh", "echo 0.5");
    sandbox.write("talk.sh", "cat $1; read said; [ \"$said\" = +$(cat $1) ] && exit 42; exit 43");
    for (options, scores) in [
        ("", ["0", "0", "0"]),
        ("--file-io loose", ["100", "0", "0"]),
        ("--tolerance 0.01", ["0", "100", "100"]),
        ("--checker check.sh", ["0", "0", "100"]),
        ("--checker half.sh --checker-style cms", ["0", "50", "50"]),
        ("--interactor talk.sh", ["0", "0", "100"]),
    ] {
        assert_eq!(
            sandbox.grade(&format!("loose {options}")).exits(0).column(3),
            scores,
            "{options}"
        );
    }
}

#[test]
fn the_time_limit_comes_from_the_jury_and_never_from_a_contestant() {
    let sandbox = contest(&[("loops/sum.sh", LOOPS)]);
    sandbox.remove("sum/domjudge-problem.ini");
    sandbox
        .grade("sum")
        .exits(0)
        .marks(&["loops sum time-limit 0"])
        .says("Time limit 1 s, inferred");
}

#[test]
fn sources_and_names_are_read_however_they_were_saved() {
    let sandbox = contest(&[("crlf/E\u{301}TE\u{301}.sh", "\u{feff}read n\r\necho $n\r\n")]);
    sandbox.write("class/utf16/été.sh", utf16(RIGHT));
    sandbox.legacy("été", "").tests("secret/1");
    sandbox.grade("été").exits(0).marks(&["crlf été accepted 100", "utf16 été accepted 100"]);

    sandbox.zip(
        "class.zip",
        &[
            (b"7b/ann/easy.sh", RIGHT),
            (b"7b/bo/easy/easy.sh", CRASHES),
            (b"7b/none/", ""),
            (b"readme.txt", ""),
        ],
    );
    let ran = sandbox.run("grade easy --submissions class.zip").exits(0);
    ran.marks(&["ann easy accepted 100", "bo easy runtime-error 0", "none easy missing 0"]);
}

#[test]
fn names_and_sources_that_are_not_utf8_are_kept_apart_and_read() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = contest(&[]);
    for (name, script) in
        [(b"\xd5\xc5\xc8\xfd", &b"echo \xc8\xfd"[..]), (b"\xc0\xee\xcb\xc4", b"echo 2")]
    {
        let folder = std::path::Path::new("class").join(std::ffi::OsStr::from_bytes(name));
        sandbox.write(folder.join("one.sh"), script);
    }
    sandbox.legacy("one", "").case("secret/1", "1\n", "三\n");
    sandbox
        .grade("one --encoding gbk")
        .exits(0)
        .marks(&["张三 one accepted 100", "李四 one wrong-answer 0"]);
}

#[test]
fn each_problem_may_have_files_of_its_own_name() {
    let sandbox =
        contest(&[("a/loose.sh", "cp loose.in loose.out"), ("a/easy.sh", "cp easy.in easy.out")]);
    assert_eq!(sandbox.grade("loose easy --file-io {problem}").exits(0).column(3), ["100", "100"]);
}

#[test]
fn after_ctrl_c_everyone_is_still_listed() {
    let sandbox = contest(&[("b/sum.sh", RIGHT)]);
    sandbox.write("class/a/easy.sh", format!("{}; exec sleep 600", sandbox.logging("started")));
    let mut command = sandbox.command("grade easy sum --submissions class --unconfined");
    let child = command
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    wait_until(|| sandbox.path("log").exists());
    assert!(signal("INT", child.id()));
    Ran::from(child.wait_with_output().unwrap()).exits(130).marks(&[
        "a easy not-run ",
        "a sum missing 0",
        "b easy missing 0",
        "b sum not-run ",
    ]);
}

#[test]
fn a_source_over_the_packages_limit_is_a_compile_error() {
    let sandbox = contest(&[("long/short.sh", &format!("{RIGHT} {}", "#".repeat(2000)))]);
    sandbox.legacy("short", "limits: {code: 1}").tests("secret/1");
    sandbox.grade("short").exits(0).marks(&["long short compile-error 0"]);
}

#[test]
fn what_leaves_nothing_to_grade_by_is_refused() {
    let sandbox = contest(&[("ann/loose.sh", RIGHT)]);
    sandbox.legacy("other/Easy", "").tests("secret/1");
    sandbox.grade("easy other/Easy").exits(2).says("the same name");
    sandbox.run("grade easy --submissions loose").exits(2).says("no folder of a contestant");
    sandbox.write("loose/1.ans", "another\n");
    sandbox.grade("loose").exits(2).says("disagrees");
    sandbox.remove("loose/1.ans");
    sandbox.remove("loose/2.out");
    sandbox.grade("loose").exits(1).marks(&["ann loose not-run "]).blames(&["loose/2.out"]);
}

#[test]
fn the_example_class_gets_what_the_readme_shows() {
    let sandbox = Sandbox::empty();
    let mut command =
        sandbox.command("grade examples/divisors --submissions examples/class --time-limit 60s");
    Ran::from(command.current_dir(repository("")).output().unwrap()).exits(0).marks(&[
        "team-1 divisors runtime-error 30",
        "team-2 divisors accepted 100",
        "team-3 divisors missing 0",
    ]);
}

#[test]
fn reports_quote_samples_and_no_secret_test_unless_asked() {
    let sandbox = contest(&[
        ("echoes/p.sh", "read n; echo $n >&2; exit 7"),
        ("wrong/p.sh", "read n; echo $n"),
        ("breaks/p.sh", "echo break"),
        ("breaks/talk.sh", "read n; echo $n"),
    ]);
    let checker = r#"read said; [ $said = break ] && { cat "$2" >&2; exit 3; }
        cat "$1" "$2" > "$3judgemessage.txt"; exit 43"#;
    let secret_test = ["SECRET-input\n", "SECRET-answer\n"];
    sandbox
        .modern("p", "type: scoring")
        .checker(checker)
        .case("sample/1", "open\n", "open\n")
        .case("secret/1", secret_test[0], secret_test[1]);
    let interactor = r#"cat "$1"; read said; exit 3"#;
    let talk = sandbox.modern("talk", "type: interactive").checker(interactor);
    talk.case("secret/1", secret_test[0], secret_test[1]);
    sandbox.write("loose/1.ans", secret_test[1]);

    let reports = ["r.csv", "r.json", "r.md", "r.html", "r.xml"];
    let ran = sandbox.grade(&format!("p talk loose {ALL_REPORTS}")).exits(1);
    ran.says("< SECRET-input").says("the checker failed: exit code 3").says("disagrees");
    for report in reports {
        let text = sandbox.read(report);
        assert!(!text.contains("SECRET") && text.contains("--quote-secret-tests"), "{text}");
    }
    for kept in ["exit code 7; standard error ends: open", "exit code 7; reports give"] {
        assert!(sandbox.read("r.html").contains(kept), "no {kept}");
    }
    sandbox.grade(&format!("p talk loose {ALL_REPORTS} --quote-secret-tests")).exits(1);
    assert!(reports.iter().all(|report| sandbox.read(report).contains("SECRET")));
}
