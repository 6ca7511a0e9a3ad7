use crate::sandbox::*;

#[test]
fn a_seed_gives_the_same_bytes_for_any_number_of_threads() {
    let sandbox = Sandbox::with(&[]);
    for (folder, options) in [("a", "--seed 5 -j 1"), ("b", "--seed 5 -j 4"), ("c", "--seed 6")] {
        for out in ["files", "all.zip", "rows.csv"] {
            sandbox
                .run(&format!("gen easy2048 --files 3 --cases 90 --out {folder}/{out} {options}"))
                .exits(0);
            sandbox.run(&format!("check {folder}/{out}")).exits(0).says("270 accepted");
        }
    }
    assert!(sandbox.files("a") == sandbox.files("b") && sandbox.files("a") != sandbox.files("c"));
}

/// data/ was written on one machine and is compared on every other.
#[test]
fn the_generators_still_make_the_data_in_the_repository() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run("gen snake --suite --out snake").exits(0);
    sandbox.run("gen easy2048 --files 9 --cases 9 --out easy2048/full").exits(0);
    for (name, bytes) in sandbox.files(".") {
        assert!(std::fs::read(repository("data").join(&name)).unwrap() == bytes, "{name}");
    }
}

#[test]
fn cases_keep_to_the_judges_limits_unless_a_size_is_given() {
    let sandbox = Sandbox::with(&[]);
    for (problem, beyond) in [("easy2048", 501), ("snake", 201)] {
        sandbox.run(&format!("gen {problem} --files 18 --out {problem}")).exits(0);
        sandbox.run(&format!("validate {problem}")).exits(0);
        sandbox
            .run(&format!("gen {problem} --files 1 --size {beyond} --out big-{problem}"))
            .exits(0);
        sandbox.run(&format!("validate big-{problem}")).exits(1).says(&format!("is {beyond}"));
        sandbox.run(&format!("gen {problem} --size 100001 --out huge")).exits(2).says("--size");
    }
}

#[test]
fn nothing_is_overwritten_unasked() {
    let sandbox = Sandbox::with(&[("t/7.in", "mine"), ("t.zip", "mine"), ("t.csv", "mine")]);
    let before = sandbox.files(".");
    for out in ["t", "t.zip", "t.csv"] {
        sandbox.run(&format!("gen snake --out {out}")).exits(2).says("--overwrite");
    }
    assert_eq!(sandbox.files("."), before);
    sandbox.run("gen snake --out t --overwrite").exits(0);
    sandbox.run("check t").exits(0).says("10 accepted");
    sandbox.write("t/3.ans", "0");
    sandbox.run("gen snake --out t --overwrite").exits(2).says("the .ans file beside it");
}

#[test]
fn shapes_are_listed_and_chosen_by_name() {
    let sandbox = Sandbox::with(&[]);
    let help = sandbox.run("gen --help").out;
    for shape in [
        "uniform", "heavy", "light", "pairs", "short", "contest", "dense", "arcade", "boulders",
        "hoard", "knapsack",
    ] {
        assert!(help.contains(&format!("  {shape} ")), "{shape}");
    }
    sandbox.run("gen easy2048 --shape pairs --files 1 --out t").exits(0);
    assert!(
        sandbox.read("t/1.in").split_whitespace().skip(2).all(|value| ["8", "16"].contains(&value))
    );
    sandbox.run("gen snake --shape pairs --out u").exits(2).says("it has contest");
}
