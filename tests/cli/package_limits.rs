//! A small package that asks for much is refused at a stated limit, within 512 MiB.

use std::io::Write;
use std::process::Command;

use crate::configurations::{FORMATS, package};
use crate::judges::*;
use crate::sandbox::*;

/// Some line of the refusal has all the `words`.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, path: &str, words: &[&str]) {
    let mut capped = Command::new("sh");
    capped.args(["-c", r#"ulimit -d 524288; exec "$0" "$@""#, env!("CARGO_BIN_EXE_dpbatch")]);
    capped
        .args(["verify", path])
        .current_dir(sandbox.path(""))
        .env("DPBATCH_CACHE", sandbox.cache());
    let ran = Ran::from(capped.output().unwrap()).exits(2).blames(words);
    assert!(ran.err.len() < 1000, "the message has {} bytes", ran.err.len());
}

/// The same, for the package of `format` with `more` at the end of its `file`.
#[track_caller]
fn assert_addition_refused(format: &str, file: &str, more: &str, words: &[&str]) {
    let (sandbox, path) = (Sandbox::empty(), format!("p/{file}"));
    package(&sandbox, format);
    let own = std::fs::read_to_string(sandbox.path(&path)).unwrap_or_default();
    sandbox.write(path, format!("{own}\n{more}"));
    assert_refused(&sandbox, "p", words);
}

fn lines(numbers: std::ops::RangeInclusive<usize>, line: impl Fn(usize) -> String) -> String {
    numbers.map(|number| line(number) + "\n").collect()
}

#[test]
fn nested_aliases() {
    let tenfold = |n: usize| format!("a{n}: &a{n} [{}]", format!("*a{},", n - 1).repeat(10));
    let bomb = format!("a0: &a0 x\n{}", lines(1..=9, tenfold));
    assert_addition_refused("icpc", "problem.yaml", &bomb, &["p/problem.yaml", "1,000,000 items"]);
}

#[test]
fn deep_nesting() {
    let yaml = format!("z: {}{}", "{secret: ".repeat(9999), "}".repeat(9999));
    for (format, file) in [
        ("icpc", "problem.yaml"),
        ("icpc", "data/secret/test_group.yaml"),
        ("icpc", "submissions/submissions.yaml"),
        ("hydro", "config.yaml"),
        ("cms", "task.yaml"),
        ("luogu", "config.yml"),
    ] {
        assert_addition_refused(format, file, &yaml, &[file, "line", "at most 64 deep"]);
    }
    let xml = "<a>".repeat(9999) + &"</a>".repeat(9999);
    assert_addition_refused("polygon", "problem.xml", &xml, &["problem.xml", "line", "64 deep"]);
    for toml in [format!("z = {}", "[".repeat(9999)), "z.".repeat(9999) + "z = 1"] {
        let words = ["info.toml", "line", "80 deep"];
        assert_addition_refused("library-checker", "info.toml", &toml, &words);
    }
    let test = format!("data/secret/{}1.in", "g/".repeat(40));
    assert_addition_refused("icpc", &test, "", &["data/secret/g/g", "30 folders"]);
}

#[test]
fn a_huge_file() {
    let blank = "\n".repeat(4 << 20);
    for (format, file) in FORMATS.into_iter().chain([("cms", "gen/GEN")]) {
        let limit = if file == "info.toml" { "256 KiB" } else { "4 MiB" };
        assert_addition_refused(format, file, &blank, &[file, limit]);
    }
    for file in ["data/secret/test_group.yaml", "submissions/submissions.yaml"] {
        assert_addition_refused("icpc", file, &blank, &[file, "256 KiB"]);
    }
}

#[test]
fn a_billion_tests() {
    let most = "at most 100,000 tests";
    assert_addition_refused("uoj", "problem.conf", "n_tests 1000000000", &["n_tests", most]);
    let tests = "[[tests]]\nname = 'count.sh'\nnumber = 1000000000";
    assert_addition_refused("library-checker", "info.toml", tests, &["count.sh", most]);
    assert_addition_refused("cms", "gen/GEN", &"1\n".repeat(100_000), &["GEN: line", most]);
    let sandbox = Sandbox::empty();
    sandbox.cms("c", "n_input: 1000000000", "");
    assert_refused(&sandbox, "c", &["task.yaml: n_input", most]);
    sandbox.polygon("p", "<test-count>1000000000</test-count>", "");
    assert_refused(&sandbox, "p", &["problem.xml: test-count", most]);
}

#[test]
fn too_many_subtasks() {
    let most = "at most 10,000 subtasks";
    assert_addition_refused("uoj", "problem.conf", "n_subtasks 10001", &["n_subtasks", most]);
    assert_addition_refused("cms", "gen/GEN", &"#ST: 1\n".repeat(10_001), &["GEN: line", most]);
    let subtasks = format!("subtasks: [{{cases: [{{}}]}}, {}]", "{},".repeat(10_000));
    assert_addition_refused("hydro", "config.yaml", &subtasks, &["config.yaml", most]);
}

#[test]
fn subtasks_that_all_depend_on_each_other() {
    let most = "at most 1,000,000 dependencies";
    let strict = lines(1..=2000, |n| format!("subtask_end_{n} {n}\nsubtask_dependence_{n} strict"));
    let conf = format!("n_tests 2000\nn_subtasks 2000\n{strict}");
    for kind in ["packed", "min"] {
        let conf = format!("{conf}subtask_type {kind}");
        assert_addition_refused("uoj", "problem.conf", &conf, &["subtask_dependence", most]);
    }
    assert_addition_refused("cms", "gen/GEN", &"#ST: 1\n#STDEP: *\n1\n".repeat(2000), &[most]);
}

#[test]
fn what_every_test_would_repeat() {
    let prefix = format!("input_pre {}", "a".repeat(300));
    assert_addition_refused("uoj", "problem.conf", &prefix, &["aaa", "255 bytes"]);
    assert_addition_refused("cms", "gen/GEN", &format!("#STNAME: {prefix}"), &["GEN", "255 bytes"]);
    let filename = format!("filename: {prefix}");
    assert_addition_refused("hydro", "config.yaml", &filename, &["filename", "255 bytes"]);
    let arguments = format!("args: {}", "a ".repeat(3000));
    let file = "data/secret/test_group.yaml";
    assert_addition_refused("icpc", file, &arguments, &[file, "4 KiB"]);
}

#[test]
fn long_or_many_patterns() {
    let file = "submissions/submissions.yaml";
    let long = format!("? '{}'\n: {{}}", "?*".repeat(100_000));
    assert_addition_refused("icpc", file, &long, &[file, "1,000 bytes"]);
    let many = lines(0..=2000, |number| format!("accepted/{number}*:"));
    assert_addition_refused("icpc", file, &many, &[file, "2,000 patterns"]);
    let sandbox = Sandbox::empty();
    let p = sandbox.cms("p", "", &format!("#ST: 1\n{}", "1\n".repeat(2000)));
    p.file("sol/a.sh", &"# @check-accepted: *\n".repeat(1000));
    assert_refused(&sandbox, "p", &["sol/a.sh", "1,000,000"]);
}

#[test]
fn sources_that_grow() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", &format!("constants: {{a: {}}}", "x".repeat(2000)));
    p.tests("secret/1").solution("accepted/long", &"{{a}}".repeat(1000));
    assert_refused(&sandbox, "p", &["p/submissions/accepted/long.sh", "1 MiB"]);

    let h = sandbox.hydro("h", 1, "").file("std.cpp", "#include \"0.h\"");
    (0..600).for_each(|n| _ = h.file(&format!("{n}.h"), &format!("#include \"{}.h\"", n + 1)));
    assert_refused(&sandbox, "h", &["h/500.h", "500 headers"]);

    let solutions = tagged(&[("accepted", "big.cpp"); 200]);
    let many = sandbox.polygon("many", "<test-count>1</test-count>", &solutions);
    many.file("solutions/big.cpp", &format!("//{}", "x".repeat(1 << 20)));
    assert_refused(&sandbox, "many", &["big.cpp", "128 MiB"]);
}

#[test]
fn links_that_multiply_folders() {
    let sandbox = Sandbox::empty();
    let p = package(&sandbox, "icpc").tests("secret/20/1");
    for level in 0..20 {
        for name in ["a", "b"] {
            p.link(&format!("data/secret/{level}/{name}"), &format!("../{}", level + 1));
        }
    }
    assert_refused(&sandbox, "p", &["p/data/secret/0", "10,000 folders"]);
}

#[test]
fn a_cycle_of_links_in_a_zip() {
    for (format, input) in [
        ("icpc", "data/secret/1.in"),
        ("polygon", "tests/01"),
        ("library-checker", "in/count_00.in"),
        ("hydro", "1.in"),
        ("uoj", "input1.txt"),
        ("cms", "input/input0.txt"),
        ("luogu", "1.in"),
    ] {
        let sandbox = Sandbox::empty();
        package(&sandbox, format).file(input, input.rsplit('/').next().unwrap());
        let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
        for (name, bytes) in sandbox.files("p") {
            // The input holds its own name, and so becomes a link to itself.
            let mode = if name == input { 0o120_777 } else { 0o100_644 };
            let (mut entry, config) =
                archive.new_file(&*name).unix_permissions(mode).start().unwrap();
            let mut writer = config.wrap(&mut entry);
            writer.write_all(&bytes).unwrap();
            let (_, descriptor) = writer.finish().unwrap();
            entry.finish(descriptor).unwrap();
        }
        sandbox.write("p.zip", archive.finish().unwrap());
        assert_refused(&sandbox, "p.zip", &[input, "cycle", "40 links"]);
    }
}

#[test]
fn a_deep_zip() {
    let sandbox = Sandbox::empty();
    sandbox.zip("p.zip", &[(("a/".repeat(30_000) + "1.in").as_bytes(), "")]);
    assert_refused(&sandbox, "p.zip", &["p.zip", "64 folders"]);
}
