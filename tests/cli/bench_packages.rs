//! `bench` on the solutions of packages. No verdict here depends on a real time.

use crate::problem::*;
use crate::sandbox::*;

const PLUS: &str = "read n; echo +$n";

fn library() -> Sandbox {
    let sandbox = Sandbox::empty();
    for name in ["lib/p", "lib/q"] {
        let package = sandbox.modern(name, "").tests("secret/1").checker(CHECKER).solved();
        package.solution("accepted/plus", PLUS).solution("wrong_answer/no", "echo no");
    }
    sandbox
}

#[test]
fn every_accepted_solution_is_timed_under_its_packages_checker() {
    let sandbox = library();
    let ran = sandbox.run("bench lib --runs 2").exits(0).says("4 accepted");
    let names = ["p", "q"]
        .map(|own| ["plus", "right"].map(|name| format!("{own}/submissions/accepted/{name}.sh")));
    assert_eq!(ran.column(6), names.concat());
    sandbox.package("lib/q").solution("accepted/plus", "echo 7");
    sandbox.run("bench lib --runs 2").exits(1).says("7 is not 1").says("3 accepted");
}

#[test]
fn solutions_can_be_chosen_and_one_that_does_not_build_fails_alone() {
    let sandbox = library();
    sandbox.package("lib/p").solution("accepted/broken", "if");
    sandbox.run("bench lib --runs 2").exits(1).says("4 accepted, 1 compile-error");
    sandbox.run("bench lib --runs 2 --skip broken.sh").exits(0).says("4 accepted");
    sandbox.run("bench lib --runs 2 --only 'p*.sh'").exits(0).says("2 accepted");
    sandbox.run("bench lib --only nothing").exits(2).says("no accepted solution is left");
}

#[test]
fn a_baseline_is_matched_by_package_and_solution_from_any_folder() {
    let sandbox = library();
    sandbox.run("bench lib --runs 3 --report old.json").exits(0);
    let mut old = sandbox.json("old.json");
    for (at, case) in old["cases"].as_array_mut().unwrap().iter_mut().enumerate() {
        case["samples_ns"] = vec![1e12 * (at + 1) as f64; 3].into();
    }
    sandbox.write("old.json", old.to_string());
    sandbox
        .package("lib/p")
        .without("submissions/accepted/plus.sh")
        .solution("accepted/new", RIGHT);

    let ran = sandbox.run("bench ./lib/q lib/../lib/p --runs 3 --baseline old.json").exits(0);
    assert_eq!(ran.column(2)[..4], ["3000 s", "4000 s", "", "2000 s"]);
    assert_eq!([ran.column(6)[2], ran.column(6)[4]], ["added", "removed"]);
    ran.says("1 removed input: p/submissions/accepted/plus.sh on lib/p/data/secret/1.in");
}

#[test]
fn a_test_that_groups_share_is_timed_once() {
    let sandbox = Sandbox::empty();
    sandbox.modern("p", "").tests("secret/a/1").share("a/1", "b").solved();
    sandbox.run("bench p --runs 3 --report r.json").exits(0).says("2 accepted");
    let cases = &sandbox.json("r.json")["cases"];
    assert_eq!(cases[0]["samples_ns"].as_array().unwrap().len(), 3);
    assert_eq!(cases[0]["samples_ns"], cases[1]["samples_ns"]);
}
