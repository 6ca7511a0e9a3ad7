//! Library Checker's `info.toml`, and the hashes that it publishes.

use sha2::{Digest, Sha256};

use crate::judges::*;
use crate::problem::*;
use crate::sandbox::*;

const TESTS: [(&str, &str); 3] = [("example_00", "7\n"), ("count_00", "0\n"), ("count_01", "1\n")];

fn problem<'a>(sandbox: &'a Sandbox, folder: &'a str, more: &str) -> Problem<'a> {
    let info = format!(
        "timelimit = 60.0\nchecker = 'checker.sh'\nverifier = 'verifier.sh'
        [[tests]]\nname = 'example.in'\nnumber = 1\n[[tests]]\nname = 'count.sh'\nnumber = 2\n{more}"
    );
    let mut hashes = serde_json::Map::new();
    for (name, text) in TESTS {
        let hash: String = Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect();
        hashes.extend(["in", "out"].map(|own| (format!("{name}.{own}"), hash.clone().into())));
    }
    sandbox
        .package(folder)
        .file("info.toml", &info)
        .file("hash.json", &serde_json::to_string(&hashes).unwrap())
        .file("checker.sh", HALVING)
        .file("verifier.sh", BELOW_TEN)
        .file("gen/example_00.in", "7\n")
        .file("gen/count.sh", "echo $1")
        .file("sol/correct.cpp", RIGHT_CPP)
}

#[test]
fn tests_are_rebuilt_to_their_hashes() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::empty();
    let p = problem(&sandbox, "p", "");
    p.regen("").exits(0);
    for (name, text) in TESTS {
        assert_eq!(sandbox.read(&format!("p/in/{name}.in")), text);
        assert_eq!(sandbox.read(&format!("p/out/{name}.out")), text);
    }
    // The checker would take this answer.
    p.file("out/count_01.out", "1 \n").verify("").exits(1).blames(&["count_01.out", "hash.json"]);
    p.regen("").exits(1).says("hash.json");
    p.regen("--overwrite").exits(0);
    assert_eq!(sandbox.read("p/out/count_01.out"), "1\n");
}

#[test]
fn a_file_with_another_hash_is_never_written() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::empty();
    let p = problem(&sandbox, "p", "").file("gen/count.sh", "echo $(($1 * 2))");
    p.file("sol/correct.cpp", &RIGHT_CPP.replace(", n)", ", n % 7)"));
    p.regen("--overwrite")
        .exits(1)
        .blames(&["count_01.in", "hash.json"])
        .blames(&["example_00", "hash.json"]);
    assert!(!sandbox.path("p/in/count_01.in").exists());
    assert_eq!(sandbox.names("p/out"), ["count_00.out"]);
}

#[test]
fn solutions_are_held_to_what_they_expect_or_allow() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::empty();
    let with = |keys: &[(&str, &str)]| {
        let listed =
            keys.iter().map(|(name, key)| format!("[[solutions]]\nname = '{name}.sh'\n{key}\n"));
        let p = problem(&sandbox, "p", &listed.collect::<String>());
        p.file("sol/wa.sh", &wrong_on("1")).file("sol/re.sh", CRASHES).file("sol/ac.sh", RIGHT)
    };
    with(&[("wa", "expect = 'WA'"), ("re", "allow_re = true"), ("ac", "allow_tle = true")])
        .verify("")
        .exits(0)
        .grades(&[
            "correct accepted met",
            "ac accepted met",
            "wa wrong-answer met",
            "re runtime-error met",
        ]);
    let ran =
        with(&[("wa", ""), ("re", "expect = 'WA'"), ("ac", "expect = 'RE'")]).verify("").exits(1);
    assert_eq!(ran.column(4).iter().filter(|own| **own == "met").count(), 1, "{ran:#?}");
}

#[test]
fn programs_get_the_parameters_and_the_common_headers_and_so_does_a_copy() {
    if !has_tool("g++") {
        return;
    }
    let sandbox = Sandbox::with(&[("all/common/zero.h", "#define ZERO 0")]);
    let includes = "#include \"zero.h\"\n#include \"../params.h\"\n";
    let solution = includes.to_owned() + &RIGHT_CPP.replace(", n)", ", int(n * ONE + ZERO))");
    let p = problem(&sandbox, "all/math/p", "[params]\nONE = 1").file("sol/correct.cpp", &solution);
    p.regen("--out copy").exits(0);
    sandbox.run("verify copy").exits(0).grades(&["correct accepted met"]);
}

#[test]
fn a_bad_configuration_is_refused() {
    let sandbox = Sandbox::empty();
    for (more, word) in [
        ("[[tests]]\nname = 'gone.cpp'\nnumber = 1", "gone.cpp"),
        ("[[tests]]\nname = 'count.sh'\nnumber = -1", "info.toml"),
        ("[[tests]]\nname = 'count.sh'\nnumber = 999999999", "at most"),
        ("[[solutions]]\nname = 'correct.cpp'\nexpect = 'OK'", "expect"),
        ("[params]\nLIST = [1]", "LIST"),
    ] {
        problem(&sandbox, "p", more).is_refused(&[word]);
    }
    problem(&sandbox, "p", "").file("hash.json", "{").is_refused(&["hash.json"]);
}
