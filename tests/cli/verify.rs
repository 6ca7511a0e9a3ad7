//! `verify` as a whole: where it finds packages, what it prints, and how its work is divided.

use std::io::Write;

use crate::problem::*;
use crate::sandbox::*;

/// The packages `contest/a` and `contest/b`. The second has an accepted solution that is wrong.
fn contest() -> Sandbox {
    let sandbox = Sandbox::empty();
    let a = sandbox.legacy("contest/a", "").tests("sample/1 secret/2").solved();
    a.solution("wrong_answer/two", &wrong_on("2"));
    let b = sandbox.modern("contest/b", "type: scoring").two_groups().solved();
    b.solution("accepted/mistaken", &wrong_on("3")).solution("wrong_answer/one", &wrong_on("1"));
    sandbox
}

/// Zips `folder` with its links as links, each name after `prefix`.
fn zip(sandbox: &Sandbox, folder: &str, prefix: &str, name: &str) {
    sandbox.write(name, "");
    let file = std::fs::File::create(sandbox.path(name)).unwrap();
    let mut archive = rawzip::ZipArchiveWriter::new(file);
    for (name, bytes) in sandbox.files(folder) {
        let (mode, bytes) = match sandbox.path(folder).join(&name).read_link() {
            Ok(target) => (0o120777, target.into_os_string().into_encoded_bytes()),
            Err(_) => (0o100644, bytes),
        };
        let name = format!("{prefix}{name}");
        let (mut entry, config) = archive.new_file(&*name).unix_permissions(mode).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(&bytes).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
}

#[test]
fn a_pipe_gets_five_fields_for_each_solution_of_a_contest() {
    let ran = contest().run("verify contest").exits(1);
    let fields = |line: &str| line.split('\t').take(5).collect::<Vec<_>>().join("|");
    assert_eq!(
        ran.out.lines().map(fields).collect::<Vec<_>>(),
        [
            "a|submissions/accepted/right.sh|accepted||met",
            "a|submissions/wrong_answer/two.sh|wrong-answer||met",
            "b|submissions/accepted/mistaken.sh|wrong-answer|30|unmet",
            "b|submissions/accepted/right.sh|accepted|100|met",
            "b|submissions/wrong_answer/one.sh|wrong-answer|70|met",
        ]
    );
    ran.blames(&["contest/b/submissions/accepted/mistaken.sh", "data/secret/b/3.in", "Mend"]);
}

#[test]
fn a_package_is_named_for_its_folder_however_it_is_reached() {
    let sandbox = contest();
    for (folder, path) in [("contest/a", "."), ("contest/a/data", ".."), (".", "contest/a/")] {
        let mut command = sandbox.command(&format!("verify {path}"));
        let ran = Ran::from(command.current_dir(sandbox.path(folder)).output().unwrap());
        assert_eq!(ran.exits(0).column(0), ["a", "a"]);
    }
}

#[test]
fn a_zip_is_judged_as_its_folder_with_its_links_and_scripts() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "type: scoring").two_groups().share("a/2", "b").solved();
    p.solution("wrong_answer/two", &wrong_on("2")).solution("wrong_answer/four", &wrong_on("4"));
    p.file("output_validator/run", &format!("#!/bin/sh\n{CHECKER}"));
    for prefix in ["", "p/"] {
        zip(&sandbox, "p", prefix, "p.zip");
        let ran = sandbox.run("verify p.zip").exits(0).never_says("duplicate");
        assert_eq!(ran.column(0), ["p"; 3]);
        ran.grades(&[
            "right accepted 100 met",
            "two wrong-answer 0 met",
            "four wrong-answer 30 met",
        ]);
        sandbox.write("mine.sh", wrong_on("4"));
        sandbox.run("check p.zip --exec mine.sh").exits(1).says("Score 30 of 100");
    }
}

#[test]
fn a_contest_may_be_one_zip_or_a_folder_of_zips() {
    let sandbox = contest();
    zip(&sandbox, "contest", "", "whole.zip");
    zip(&sandbox, "contest/a", "", "zips/a.zip");
    zip(&sandbox, "contest/b", "", "zips/b.zip");
    let unzipped = sandbox.run("verify contest");
    for path in ["whole.zip", "zips", "zips/a.zip contest/b"] {
        let ran = sandbox.run(&format!("verify {path}")).exits(1);
        assert_eq!((ran.column(0), ran.rows()), (unzipped.column(0), unzipped.rows()));
    }
}

#[test]
fn a_damaged_zip_is_one_failure_of_a_contest() {
    let sandbox = contest();
    zip(&sandbox, "contest/a", "", "zips/b.zip");
    sandbox.write("zips/a.zip", "PK cut short");
    for paths in ["zips", "zips/a.zip zips/b.zip"] {
        let ran = sandbox.run(&format!("verify {paths}")).exits(1).blames(&["a.zip"]);
        assert_eq!(ran.column(0), ["b", "b"]);
    }
    sandbox.run("verify zips/a.zip").exits(2).says("a.zip");
}

#[test]
fn nothing_is_written_into_the_package() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1");
    let litter = r#"touch here "$(dirname "$0")/beside""#;
    p.solution("accepted/litters", &format!("{litter}; {RIGHT}"))
        .file("input_validators/number.sh", &format!("{litter}; {VALIDATOR}"))
        .executable("output_validator/build", "touch built")
        .executable("output_validator/run", &format!("{litter}; {CHECKER}"));
    let before = sandbox.files(".");
    p.verify("").exits(0);
    assert_eq!(sandbox.files("."), before);
}

#[test]
fn only_and_skip_choose_solutions_and_validators() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").solved();
    p.solution("accepted/mistaken", &wrong_on("1")).solution("wrong_answer/one", &wrong_on("1"));
    p.file("input_validators/strict.sh", "exit 43");
    p.verify("--only 'wrong_answer/*'").exits(0).grades(&["one wrong-answer met"]);
    p.verify("--only submissions/accepted --skip '*/mistaken.sh'")
        .exits(0)
        .grades(&["right accepted met"]);
    p.verify("--skip mistaken.sh").exits(1).blames(&["strict.sh"]);
    p.verify("--skip mistaken.sh --skip input_validators/strict.sh").exits(0);
    p.verify("--only input_validators/number.sh").exits(0).prints("");
    p.verify("--only nothing").exits(2).says("--only");
    p.verify("--only '{a'").exits(2).says("--only");
}

#[test]
fn shards_share_the_work_and_merge_into_the_whole() {
    let sandbox = contest();
    let whole = sandbox.run("verify contest --report whole.json");
    let outcomes = |name: &str| {
        let report = sandbox.read(name);
        let mut lines: Vec<String> = report
            .lines()
            .map(|line| line.split(',').collect::<Vec<_>>())
            .map(|fields| [fields[0], fields[5], fields[fields.len() - 4]].join(" "))
            .collect();
        lines.sort();
        lines
    };
    sandbox.run("report whole.json --report whole.csv").exits(1);
    for count in [2, 3, 7] {
        let (mut rows, mut saved, mut failed) = (Vec::new(), String::new(), 0);
        for index in 1..=count {
            let name = format!("{index}-of-{count}.json");
            let ran =
                sandbox.run(&format!("verify contest --shard {index}/{count} --report {name}"));
            assert!(ran.code < 2, "{ran:#?}");
            failed += ran.code;
            rows.extend(ran.rows());
            saved += &format!(" {name}");
        }
        rows.sort();
        assert_eq!((rows, failed), (whole.rows(), 1));
        let merged = sandbox.run(&format!("report {saved} --report merged.csv")).exits(1);
        merged.says("2 packages, 1 error;").says("5 solutions: 4 met, 1 unmet");
        assert_eq!(outcomes("merged.csv"), outcomes("whole.csv"));
    }
    sandbox.run("report 1-of-3.json 3-of-3.json").exits(2).says("2/3");
}

#[test]
fn merged_shards_have_the_margin_of_the_slowest_solution_of_all() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").solved().solution("accepted/slow", RIGHT);
    p.verify("--shard 1/2 --report 1.json").exits(0);
    p.verify("--shard 2/2 --report 2.json").exits(0);
    let mut second = sandbox.json("2.json");
    second["run"]["packages"][0]["time_limit"]["below"]["nanos"] = 59_000_000_000_u64.into();
    sandbox.write("2.json", second.to_string());
    sandbox.run("report 1.json 2.json --report r.md").exits(0);
    assert!(sandbox.read("r.md").contains("accepted/slow.sh (59.0 s)"));
}

#[test]
fn report_tells_why_a_saved_run_has_failed() {
    let sandbox = contest();
    sandbox.run("verify contest --report r.json").exits(1);
    sandbox.run("report r.json").exits(1).blames(&["mistaken.sh"]);
}

#[test]
fn fail_fast_leaves_the_later_packages_alone() {
    let sandbox = Sandbox::empty();
    sandbox.modern("a", "").tests("secret/1").solution("accepted/mistaken", &wrong_on("1"));
    sandbox.modern("b", "").tests("secret/1").solution("accepted/later", &sandbox.logging("ran"));
    let ran = sandbox.run("verify a b --fail-fast").exits(1).blames(&["mistaken.sh"]);
    ran.grades(&["mistaken wrong-answer unmet"]);

    sandbox.modern("a", "").solution("accepted/mistaken", RIGHT).case("secret/1", "x\n", "x\n");
    sandbox.run("verify a b --fail-fast").exits(1).blames(&["secret/1.in"]);
    assert_eq!(sandbox.logged(), [""; 0]);
}

#[test]
fn ctrl_c_ends_every_program_and_marks_the_report() {
    for kind in ["pass-fail", "interactive"] {
        let sandbox = Sandbox::empty();
        let waits = format!("{}; exec sleep 600", sandbox.logging("$$"));
        let p = sandbox.modern("p", &format!("type: {kind}")).tests("secret/1");
        p.solution("accepted/waits", &waits);
        let programs = if kind == "interactive" { 2 } else { 1 };
        if programs == 2 {
            p.checker(&waits);
        }
        sandbox.write("log", "");
        let run = sandbox.start("verify p --report r.json --unconfined");
        wait_until(|| sandbox.read("log").lines().count() == programs);
        run.stop("INT").exits(130).never_says("Passed").never_says("\tmet");
        sandbox.assert_nothing_left_behind();
        assert!(sandbox.logged().iter().all(|pid| !signal("0", pid)));
        assert_eq!(sandbox.json("r.json")["run"]["stopped"], "interrupted");
        sandbox.run("report r.json --report r.html").exits(1);
        assert!(!sandbox.read("r.html").contains(">ready<"));
    }
}

#[test]
fn notes_tell_how_strong_the_tests_are_and_fail_nothing() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "type: scoring").two_groups().solved();
    p.tests("secret/c/5").group("secret/c", "max_score: 0").case("secret/b/again", "4\n", "4\n");
    p.solution("wrong_answer/once", &wrong_on("1"))
        .solution("wrong_answer/twice", &wrong_on("1|2"));
    p.verify("").exits(0).never_says("Only one test");
    p.verify("--all-tests")
        .exits(0)
        .notes(&["Only one test", "once.sh", "secret/a/1.in"])
        .never_says("catches wrong_answer/twice.sh")
        .notes(&["tells apart", "secret/b, secret/c"])
        .never_says("secret/a, ")
        .notes(&["duplicate", "secret/b/4.in", "secret/b/again.in"]);
}

#[test]
fn a_sample_that_is_repeated_in_secret_is_no_duplicate() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("sample/1 secret/1 secret/2").solved();
    p.verify("").exits(0).never_says("duplicate");
}

#[test]
fn the_sample_package_passes_with_rust_alone() {
    let example = repository("examples/divisors");
    let sandbox = Sandbox::empty();
    let ran = sandbox.run(&format!("verify '{}' --report r.json", example.display())).exits(0);
    ran.grades(&[
        "pairs accepted 100 met",
        "tries_all time-limit 30 met",
        "counts_root_twice wrong-answer 0 met",
    ]);
    let toolchains = &sandbox.json("r.json")["run"]["packages"][0]["toolchains"];
    let [only] = &toolchains.as_array().unwrap()[..] else { panic!("{toolchains}") };
    assert!(only.as_str().unwrap().starts_with("Rust"));
}

#[test]
fn the_note_on_duplicates_names_only_a_few() {
    let sandbox = Sandbox::empty();
    let p = sandbox.legacy("p", "").solved();
    for group in ["a", "b", "c", "d"] {
        (1..=4).for_each(|test| _ = p.tests(&format!("secret/{group}/{test}")));
    }
    let ran = p.verify("").exits(0).notes(&["4 duplicate tests", "c/3.in = …, …"]);
    ran.never_says("d/1.in").never_says("a/4.in");
}
