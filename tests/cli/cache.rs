//! What is reused, and that it is never stale.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;

use proptest::prelude::*;

use crate::problem::*;
use crate::sandbox::*;

const PRINTS_N: &str = "#include <stdio.h>\n#include \"n.h\"\nint main() { printf(\"%d\\n\", N); }";

impl Sandbox {
    fn cache_files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.cache().join("by-content")).unwrap();
        let paths = entries.map(|entry| entry.unwrap().path());
        paths.filter(|path| path.file_name().unwrap().len() == 64).collect()
    }

    /// Changes a file and puts its time back, as `cp -p` and unzipping may.
    fn edit_unseen(&self, name: &str, text: &str) {
        let before = self.path(name).metadata().and_then(|own| own.modified());
        self.write(name, text);
        if let Ok(time) = before {
            File::open(self.path(name)).unwrap().set_modified(time).unwrap();
        }
    }

    /// Three tests, and two solutions that note their runs.
    fn logging_package(&self) -> Problem<'_> {
        let noting =
            |name: &str| format!("read n; {}; echo $n", self.logging(&format!("{name} $n")));
        let problem = self.legacy("p", "").tests("secret/1 secret/2 secret/3");
        problem.solution("accepted/a", &noting("a")).solution("accepted/b", &noting("b"))
    }
}

#[test]
fn only_what_has_changed_is_run_again_and_the_rest_is_shown_as_reused() {
    let sandbox = Sandbox::empty();
    let problem = sandbox.logging_package();
    problem.verify("--unconfined").exits(0).never_says("Reused");
    assert_eq!(sandbox.logged().len(), 6);

    problem.verify("--unconfined").exits(0).says("Reused 3 of 3 builds and 9 of 9 runs");
    assert!(sandbox.logged().is_empty());

    problem.tests("secret/4").verify("--unconfined --report r.csv --report r.json").exits(0);
    assert_eq!(sandbox.logged(), ["a 4", "b 4"]);
    let report = sandbox.read("r.csv");
    let rows = report.lines().filter(|row| row.contains(".in,") && row.contains("a.sh"));
    let cached: Vec<&str> = rows.map(|row| row.rsplit(',').next().unwrap()).collect();
    assert_eq!(cached, ["true", "true", "true", "false"]);
    sandbox.run("report r.json").exits(0).says("Reused 3 of 3 builds and 9 of 12 runs");

    problem.verify("--unconfined --fresh").exits(0).never_says("Reused");
    assert_eq!(sandbox.logged().len(), 8);
}

#[test]
fn a_package_that_has_moved_is_reused_and_its_messages_name_its_new_place() {
    let sandbox = Sandbox::empty();
    sandbox.legacy("old", "").tests("secret/1").solution("accepted/a", "echo $0 >&2; exit 3");
    sandbox.run("verify old").exits(1).says("ends: old/submissions/accepted/a.sh");
    fs::rename(sandbox.path("old"), sandbox.path("new")).unwrap();
    sandbox
        .run("verify new")
        .exits(1)
        .says("2 of 2 runs")
        .says("ends: new/submissions/accepted/a.sh");
}

#[test]
fn check_and_regen_reuse_the_build_and_always_run_the_solution() {
    let sandbox = Sandbox::empty();
    sandbox.logging_package().verify("--unconfined").exits(0);
    sandbox.logged();
    for command in ["check", "check", "regen"] {
        sandbox.run(&format!("{command} p --unconfined")).exits(0).says("Reused 1 of 1 build");
        assert_eq!(sandbox.logged(), ["a 1", "a 2", "a 3"]);
    }
}

#[test]
fn a_time_out_says_nothing_of_a_higher_limit_and_a_pass_nothing_of_a_lower_one() {
    let sandbox = Sandbox::empty();
    let problem = sandbox.legacy("p", "").tests("secret/1");
    problem.solution("accepted/slow", &format!("sleep 1.5; {RIGHT}"));
    problem.verify("--time-limit 100ms").grades(&["slow time-limit unmet"]);
    problem.verify("--time-limit 60s").grades(&["slow accepted met"]);
    problem.verify("--time-limit 50s").grades(&["slow accepted met"]).says("2 of 2 runs");
    problem.verify("--time-limit 100ms").grades(&["slow time-limit unmet"]);
}

#[test]
fn a_build_follows_its_headers_and_its_flags() {
    if !has_tool("gcc") {
        return;
    }
    let sandbox =
        Sandbox::with(&[("1.in", ""), ("a b/s.c", PRINTS_N), ("inc/n.h", "#define N 1\n")]);
    let solve = |flags| sandbox.run_with(("CFLAGS", flags), "solve 1.in --exec 'a b/s.c'");
    solve("-Iinc").prints("1\n").says("Compiling");
    solve("-Iinc").prints("1\n").never_says("Compiling").says("Reused 1 of 1 build");
    sandbox.edit_unseen("inc/n.h", "#define N M\n");
    solve("-Iinc -DM=2").prints("2\n");
    solve("-Iinc -DM=3").prints("3\n");
    sandbox.edit_unseen("inc/n.h", "#define N 4\n");
    solve("-Iinc -DM=3").prints("4\n");
    // This one is now found first.
    sandbox.write("a b/n.h", "#define N K\n");
    solve("-Iinc -DM=3").exits(2).says("undeclared");
}

#[test]
fn a_build_follows_its_compiler_and_what_a_wrapper_script_reads() {
    if !has_tool("gcc") {
        return;
    }
    let sandbox = Sandbox::with(&[("1.in", ""), ("s.c", PRINTS_N), ("n.h", ""), ("n", "-DN=1")]);
    sandbox.package(".").executable("cc", "exec gcc $(cat n) \"$@\"");
    let solve = || sandbox.run_with(("CC", "./cc"), "solve 1.in --exec s.c");
    solve().prints("1\n");
    sandbox.edit_unseen("n", "-DN=2");
    solve().prints("2\n");

    sandbox
        .write("l.toml", "[c]\ncompile = './cc {sources} -o {program}'\nreads_only_sources = true");
    let solve = || sandbox.run("solve 1.in --exec s.c --languages l.toml");
    solve().prints("2\n");
    solve().prints("2\n").says("Reused");
    sandbox.package(".").executable("cc", "exec gcc -DN=5 \"$@\"");
    solve().prints("5\n");
}

#[test]
fn a_packages_build_follows_a_header_from_outside_it() {
    if !has_tool("gcc") {
        return;
    }
    let sandbox = Sandbox::empty();
    sandbox.legacy("p", "").tests("secret/1").file("submissions/accepted/s.c", PRINTS_N);
    let verify = || sandbox.run_with(("CFLAGS", "-Iinc"), "verify p");
    sandbox.write("inc/other.h", "");
    verify().grades(&["s compile-error unmet"]);
    sandbox.write("inc/n.h", "#define N 1\n");
    verify().grades(&["s accepted met"]);
    sandbox.edit_unseen("inc/n.h", "#define N 2\n");
    verify().grades(&["s wrong-answer unmet"]);
}

#[test]
fn a_build_follows_what_no_compiler_lists() {
    if !has_tool("gcc") {
        return;
    }
    let source = "#include <stdio.h>\n#if __has_include(\"n.h\")\n#include \"n.h\"\n#endif\n\
        int main() { printf(\"%d\", N); }";
    let sandbox = Sandbox::with(&[("1.in", ""), ("s.c", source), ("flags", "-DN=1")]);
    let solve = |flags| sandbox.run_with(("CFLAGS", flags), "solve 1.in --exec s.c");
    solve("@flags").prints("1");
    sandbox.edit_unseen("flags", "-DN=2");
    solve("@flags").prints("2");
    solve("-DN=3").prints("3");
    solve("-DN=3").says("Reused");
    sandbox.write("n.h", "#undef N\n#define N 4\n");
    solve("-DN=3").prints("4");
}

#[test]
fn a_python_run_follows_an_installed_module_that_is_edited() {
    if !has_tool("python3") {
        return;
    }
    let sandbox = Sandbox::with(&[("l.toml", "[python]\ncompile = ''\nrun = 'bin/python {main}'")]);
    let mut venv = std::process::Command::new("python3");
    assert!(
        venv.args(["-m", "venv", "--without-pip"])
            .arg(sandbox.path(""))
            .status()
            .unwrap()
            .success()
    );
    let version = fs::read_dir(sandbox.path("lib")).unwrap().next().unwrap().unwrap().file_name();
    let module = format!("lib/{}/site-packages/mine/__init__.py", version.display());
    let problem = sandbox.legacy("p", "").tests("secret/1");
    problem.file("submissions/accepted/s.py", "import sys, mine\nprint(mine.N)");
    sandbox.write(&module, "N = 1");
    problem.verify("--languages l.toml").grades(&["s accepted met"]);
    sandbox.edit_unseen(&module, "N = 2");
    problem.verify("--languages l.toml").grades(&["s wrong-answer unmet"]);
    if cfg!(target_os = "linux") {
        // The environment is the working folder, whose other files stay closed.
        problem.file("submissions/accepted/s.py", "import sys\nopen(sys.prefix + '/l.toml')");
        problem.verify("--languages l.toml").says("PermissionError");
    }
}

#[test]
fn a_rust_build_follows_its_modules_and_the_variables_that_it_reads() {
    let main = "mod n; fn main() { println!(\"{}\", n::N) }";
    let sandbox = Sandbox::with(&[("1.in", ""), ("s.rs", main), ("n.rs", "pub const N: u8 = 1;")]);
    let solve = |value| sandbox.run_with(("SEED", value), "solve 1.in --exec s.rs");
    solve("").prints("1\n");
    solve("").prints("1\n").says("Reused");
    sandbox.edit_unseen("n.rs", "pub const N: &str = env!(\"SEED\");");
    solve("2").prints("2\n");
    solve("3").prints("3\n");
}

#[test]
fn a_compiler_that_does_not_say_what_it_read_is_always_run() {
    let table = "[text]\nextensions = ['txt']\nrun = 'cat {program}'\n\
        compile = \"sh -c 'cat $0 more > $1' {main} {program}\"";
    let sandbox =
        Sandbox::with(&[("1.in", ""), ("l.toml", table), ("s.txt", "1"), ("more", "2\n")]);
    sandbox.run("solve 1.in --exec s.txt --languages l.toml").prints("12\n");
    sandbox.edit_unseen("more", "3\n");
    sandbox.run("solve 1.in --exec s.txt --languages l.toml").prints("13\n");
}

#[test]
fn a_precompiled_header_is_used_and_changes_no_meaning() {
    if !has_tool("g++") || cfg!(not(target_os = "linux")) {
        return;
    }
    let sandbox = Sandbox::with(&[("1.in", "")]);
    // With -H, GCC marks a precompiled header that it takes with `!`.
    sandbox.package(".").executable("cxx", "exec g++ -H \"$@\" 2>> said");
    let solve = |source: &str| -> Ran {
        sandbox.write("s.cpp", source);
        sandbox.write("said", "");
        let mut command = sandbox.command("solve 1.in --exec s.cpp --cache-size 1G");
        command.env("CXX", "./cxx").output().unwrap().into()
    };
    let uses_one = || sandbox.read("said").lines().any(|line| line.starts_with("! "));
    solve("#include <iostream>\n#include <iostream>\nint main() { std::cout << __LINE__; }")
        .prints("3");
    assert!(uses_one());
    solve("#include <iostream>\nint main() { std::vector<int> missing; }").exits(2);
    assert!(uses_one());
    let with_macro = "#define _GLIBCXX_USE_CXX11_ABI 0\n#include <iostream>\n\
        int main() { std::cout << sizeof(std::string) / sizeof(void *); }";
    solve(with_macro).prints("1");
    assert!(!uses_one());
}

#[test]
fn a_generator_that_does_not_repeat_is_caught_from_the_cache_too() {
    let sandbox = Sandbox::empty();
    let problem = sandbox.package("p").file("task.yaml", "time_limit: 60\nmemory_limit: 512\n");
    problem
        .file("gen/GEN", "1\n")
        .file("gen/generator.sh", "date +%s")
        .file("sol/solution.sh", RIGHT);
    problem.verify("").exits(1).says("does not repeat");
    problem.verify("").exits(1).says("does not repeat").says("3 of 3 runs");
}

#[test]
fn damaged_entries_are_made_again() {
    let sandbox = Sandbox::empty();
    let long = "7 ".repeat(5000) + "\n";
    let problem = sandbox.legacy("p", "").case("secret/1", "1\n", &long);
    problem.solution("accepted/a", "yes 7 | head -n 5000");
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes.iter_mut().filter(|byte| **byte == b'7').for_each(|byte| *byte = b'8'),
    ];
    for damage in damages {
        problem.verify("").exits(0);
        for path in sandbox.cache_files() {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        fs::write(sandbox.cache().join("by-content/size"), "junk").unwrap();
        problem.verify("").exits(0).never_says("2 of 2 runs");
        problem.verify("").exits(0).says("2 of 2 runs");
    }
}

#[test]
fn it_is_private_and_bounded_and_cleaning_it_spares_the_users_files() {
    let sandbox = Sandbox::empty();
    let names: Vec<String> = (0..60).map(|number| format!("secret/{number}")).collect();
    let problem = sandbox.legacy("p", "").tests(&names.join(" ")).solved();
    problem.verify("--cache-size 100K").exits(0);
    let files = sandbox.cache_files();
    assert!((1..=25).contains(&files.len()), "{} files of 4K each", files.len());
    for path in files.iter().chain([&sandbox.cache(), &sandbox.cache().join("by-content")]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }

    fs::write(sandbox.cache().join("mine"), "").unwrap();
    sandbox.run("cache dir").exits(0).prints(&format!("{}\n", sandbox.cache().display()));
    sandbox.run("cache clean").exits(0).says("Removed");
    assert!(sandbox.cache_files().is_empty() && sandbox.cache().join("mine").exists());
    problem.verify("").exits(0).never_says("Reused");
}

#[test]
fn without_a_cache_that_can_be_written_everything_still_works() {
    let sandbox = Sandbox::with(&[("file", "")]);
    sandbox.legacy("p", "").tests("secret/1").solved();
    let ran = sandbox.run_with(("DPBATCH_CACHE", "file/cache"), "verify p").exits(0);
    ran.grades(&["right accepted met"]).says("nothing was cached").says("file/cache");
}

#[test]
fn runs_that_are_killed_or_go_on_at_once_leave_right_results() {
    let sandbox = Sandbox::empty();
    let names: Vec<String> = (0..40).map(|number| format!("secret/{number}")).collect();
    let problem = sandbox.legacy("p", "").tests(&names.join(" ")).solved();
    problem.solution("wrong_answer/late", &wrong_on("9"));
    let start = |options: &str| {
        let mut command = sandbox.command(&format!("verify p {options}"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let mut killed = start("");
    wait_until(|| sandbox.cache().join("by-content").exists() && sandbox.cache_files().len() > 9);
    killed.kill().and_then(|()| killed.wait()).unwrap();

    let together = ["", "", "--fresh", "--cache-size 100K"].map(start);
    sandbox.run("cache clean").exits(0);
    for child in together.into_iter().chain([start("")]) {
        let ran = Ran::from(child.wait_with_output().unwrap()).exits(0);
        ran.grades(&["right accepted met", "late wrong-answer met"]);
    }
}

/// Each file that an edit may change, with the texts that it may get. The first is its own.
const EDITS: &[(&str, &[&str])] = &[
    ("data/secret/a/1.in", &["1\n", "2\n", "x\n"]),
    ("data/secret/a/1.ans", &["1\n", "2\n", "A\n"]),
    ("data/secret/b/2.in", &["2\n", "1\n", "3\n"]),
    ("data/secret/b/2.ans", &["2\n", "1\n", "3\n"]),
    ("data/secret/a/testdata.yaml", &["", "accept_score: 7", "output_validator_flags: lax"]),
    ("data/secret/b/testdata.yaml", &["", "input_validator_flags: 2", "on_reject: continue"]),
    (
        "problem.yaml",
        &[
            "type: scoring\nvalidation: custom",
            "type: scoring\nvalidation: custom\nvalidator_flags: lax",
            "type: scoring\nvalidation: custom\nlimits: {output: 1}",
            "type: scoring",
        ],
    ),
    ("input_validators/number.sh", &[VALIDATOR, "read n; [ \"$n\" = \"$1\" ] && exit 43; exit 42"]),
    (
        "output_validators/c/c.sh",
        &["[ \"$4\" = lax ] || cmp -s - $2 && exit 42; exit 43", CHECKER, "exit 43"],
    ),
    (
        "submissions/accepted/one.sh",
        &[RIGHT, "echo 1", "echo 2", "read n; printf '%2000000s\\n' $n", "if"],
    ),
    ("submissions/accepted/two/main.sh", &["read n; echo $((n + $(cat offset)))", CRASHES]),
    ("submissions/accepted/two/offset", &["0", "1"]),
    ("submissions/wrong_answer/three/build", &["#!/bin/sh\ncp text run", "#!/bin/sh\nexit 1"]),
    (
        "submissions/wrong_answer/three/text",
        &["#!/bin/sh\necho 1", "#!/bin/sh\necho 2", "#!/bin/sh\ncat"],
    ),
];

/// All that a user is told, but for times and for what was reused.
fn findings(ran: Ran) -> (i32, String, Vec<String>) {
    let remarks =
        ran.err.lines().filter(|line| line.starts_with("error") || line.starts_with("note"));
    (ran.code, ran.out, remarks.map(str::to_owned).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, max_shrink_iters: 20, ..ProptestConfig::default() })]

    #[test]
    fn after_any_edits_the_cache_gives_what_a_fresh_run_gives(
        edits in prop::collection::vec((0..EDITS.len(), any::<prop::sample::Index>()), 12),
    ) {
        let sandbox = Sandbox::empty();
        let problem = EDITS.iter().fold(sandbox.legacy("p", ""), |own, (name, texts)| own.file(name, texts[0]));
        problem.verify("").exits(0);
        for (file, text) in edits {
            let (name, texts) = EDITS[file];
            sandbox.edit_unseen(&format!("p/{name}"), text.get::<&str>(texts));
            let fresh = sandbox.run_with(("DPBATCH_CACHE", "unused"), "verify p --fresh");
            prop_assert_eq!(findings(problem.verify("")), findings(fresh), "after {}", name);
        }
    }
}
