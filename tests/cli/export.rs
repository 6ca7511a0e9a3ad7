//! A copy is whole and right or is not written, and publishes only the samples.

use crate::sandbox::*;

/// The inputs that an ICPC copy would make public, when the folder `p` has `inputs` and `others`.
fn published(inputs: &[&str], others: &[(&str, &str)]) -> Vec<String> {
    let sandbox = Sandbox::with(others);
    inputs.iter().for_each(|name| sandbox.write(format!("p/{name}"), format!("{name}\n")));
    let ran = sandbox.run("regen p --exec cat --out copy --layout icpc --accept-loss").exits(0);
    let mut samples = Vec::new();
    for file in sandbox.names("copy").iter().filter(|file| file.ends_with(".in")) {
        let name = sandbox.read(&format!("copy/{file}")).trim().to_owned();
        if file.starts_with("data/sample/") {
            let note = ran.err.lines().find(|line| line.contains("public")).unwrap();
            assert!(note.contains(&name), "{note}");
            samples.push(name);
        }
    }
    samples
}

#[test]
fn in_loose_data_a_sample_has_that_word_as_its_whole_name_or_folder() {
    let inputs =
        ["01-sample.in", "downsample.in", "example_00.in", "sample-killer.in", "sample/1.in"];
    assert_eq!(published(&inputs, &[]), ["01-sample.in", "example_00.in", "sample/1.in"]);
}

#[test]
fn a_folders_name_never_publishes_every_test() {
    assert_eq!(published(&["example/1.in", "example/sample.in"], &[]), ["example/sample.in"]);
    let sandbox = Sandbox::with(&[("example/1.in", ROAD)]);
    sandbox
        .run("regen example --out copy --layout icpc")
        .exits(0)
        .says("none would be left secret");
    assert_eq!(sandbox.names("copy"), ["data/secret/001.ans", "data/secret/001.in"]);
}

#[test]
fn in_a_package_a_sample_is_what_the_package_says() {
    let icpc = ["data/sample/1.in", "data/secret/anti-sample-hardcode.in", "data/secret/sample.in"];
    assert_eq!(published(&icpc, &[("p/problem.yaml", "")]), ["data/sample/1.in"]);
    let uoj = ["input1.txt", "ex_input1.txt", "ex_input2.txt"];
    let conf =
        ("p/problem.conf", "use_builtin_checker wcmp\nn_tests 1\nn_ex_tests 2\nn_sample_tests 1\n");
    assert_eq!(published(&uoj, &[conf]), ["ex_input1.txt"]);
}

#[test]
fn a_copy_that_contradicts_the_answers_needs_overwrite() {
    let sandbox = Sandbox::with_road(&[]);
    sandbox.run("regen t --exec 'echo 1' --out w.zip").exits(1).says("34 → 1").says("--overwrite");
    assert_eq!(sandbox.names("."), ["t/1.ans", "t/1.in"]);
    sandbox.run("regen t --exec 'echo 1' --out w.zip --overwrite").exits(0);
    sandbox.run("check w.zip --exec 'echo 1'").exits(0);
}

#[test]
fn a_solution_that_fails_on_any_test_makes_no_copy_and_spoils_none() {
    let sandbox = Sandbox::with(&[("t/1.in", "1\n"), ("t/2.in", "2\n"), ("t/3.in", "3\n")]);
    sandbox.run("regen t --exec cat --out good.zip").exits(0);
    sandbox.run("regen t --exec cat --out good --layout luogu").exits(0);
    let before = sandbox.files(".");
    for out in ["new", "new.zip", "good", "good.zip"] {
        for solution in ["'grep -v 2'", "false"] {
            let options = format!("--exec {solution} --out {out} --layout luogu --overwrite");
            sandbox.run(&format!("regen t {options}")).exits(1).says("Nothing was written");
        }
    }
    assert_eq!(sandbox.files("."), before);
    assert!(!sandbox.path("new").exists());
}

#[test]
fn other_tests_in_the_destination_stop_a_copy_by_name() {
    for layout in ["", "--layout luogu"] {
        let sandbox = Sandbox::with_road(&[("t/2.in", BOARD)]);
        sandbox.run(&format!("regen t --out copy {layout}")).exits(0);
        sandbox.remove("t/2.in");
        let before = sandbox.files(".");
        sandbox.run(&format!("regen t --out copy {layout} --overwrite")).exits(2).says("copy/2.in");
        assert_eq!(sandbox.files("."), before);
    }
}

#[test]
fn a_file_that_a_package_no_longer_has_stops_its_copy() {
    let sandbox = Sandbox::empty();
    let p = sandbox.legacy("p", "").tests("secret/1 secret/2 secret/3").solved();
    p.solution("wrong_answer/old", "echo 0");
    sandbox.write("copy/.git/HEAD", "");
    for options in ["--shard 1/2", "--shard 2/2", "--shard 1/2", ""] {
        p.regen(&format!("--out copy {options}")).exits(0);
    }
    let ran = p.without("submissions/wrong_answer/old.sh").regen("--out copy --overwrite");
    ran.exits(2).says("1 other file: copy/submissions/wrong_answer/old.sh");
}

#[test]
fn each_new_name_is_printed_beside_the_old_one() {
    let sandbox = Sandbox::with(&[("t/big.in", BOARD), ("t/small.in", ROAD)]);
    let ran = sandbox.run("regen t --out copy --layout luogu").exits(0);
    assert_eq!(ran.column(1), ["copy/1.out", "copy/2.out"]);
    assert_eq!(ran.column(3), ["t/big.in", "t/small.in"]);
}

#[test]
fn the_entries_of_a_zip_are_marked_as_regular_files() {
    let sandbox = Sandbox::with_road(&[]);
    sandbox.run("regen t --out w.zip").exits(0);
    let zip = std::fs::read(sandbox.path("w.zip")).unwrap();
    // In a central directory header, the Unix mode is the upper half of the field at offset 38.
    let headers = zip.windows(42).filter(|header| header.starts_with(b"PK\x01\x02"));
    let modes: Vec<u16> =
        headers.map(|header| u16::from_le_bytes([header[40], header[41]])).collect();
    assert_eq!(modes, [0o100_644; 2]);
}
