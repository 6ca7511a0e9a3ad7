//! Making a package's tests with its generators.

use crate::judges::*;
use crate::polygon::TWO_TESTS;
use crate::problem::*;
use crate::sandbox::*;

#[test]
fn only_regen_writes_into_a_package() {
    let sandbox = Sandbox::empty();
    let p = sandbox.polygon("p", TWO_TESTS, "");
    let before = sandbox.files("p");
    p.verify("").exits(0).grades(&["right accepted met"]);
    p.check(RIGHT, "").exits(0).judges(&[AC, AC]);
    sandbox.run("validate p").exits(0);
    p.regen("--dry-run").exits(1).says("Inputs: 2 to write").says("Outputs: 2 to write");
    p.regen("--out copy").exits(0);
    assert_eq!(sandbox.files("p"), before);
    assert!(!sandbox.path("p/tests").exists());

    p.regen("").exits(0);
    assert_eq!(sandbox.names("p/tests"), ["01", "01.a", "02", "02.a"]);
    assert_eq!(["02", "02.a"].map(|own| sandbox.read(&format!("p/tests/{own}"))), ["2\n", "2\n"]);
    p.regen("--dry-run").exits(0).prints("");
}

#[test]
fn an_input_that_differs_is_left_alone_with_its_answer() {
    let sandbox = Sandbox::empty();
    let p = sandbox.polygon("p", TWO_TESTS, "").numbered([5], "tests/01", "tests/01.a");
    let first = || ["01", "01.a"].map(|own| sandbox.read(&format!("p/tests/{own}")));
    p.file("tests/09", "stray").verify("").exits(0).notes(&["something else", "tests/01"]);
    p.regen("").exits(1).says("--overwrite");
    assert_eq!(first(), ["5\n", "5\n"]);
    // The old answer to an old input says nothing against the solver.
    assert_eq!(sandbox.read("p/tests/02.a"), "2\n");
    p.regen("--overwrite --dry-run");
    assert_eq!(first(), ["5\n", "5\n"]);
    p.regen("--overwrite").exits(0);
    assert_eq!(first(), ["1\n", "1\n"]);
    assert_eq!(sandbox.read("p/tests/09"), "stray");
}

#[test]
fn a_solver_that_contradicts_an_answer_holds_back_only_the_answers_of_its_package() {
    let sandbox = Sandbox::empty();
    sandbox.polygon("p", TWO_TESTS, "").file("tests/01", "1\n").file("tests/01.a", "5\n");
    sandbox.polygon("q", TWO_TESTS, "");
    sandbox.run("regen p q").exits(1).says("answers of p, so it is not trusted with 1 missing");
    assert_eq!(sandbox.names("p/tests"), ["01", "01.a", "02"]);
    assert_eq!(sandbox.names("q/tests"), ["01", "01.a", "02", "02.a"]);
}

#[test]
fn an_input_that_is_left_alone_never_gets_the_answer_of_another() {
    let sandbox = Sandbox::empty();
    sandbox.polygon("p", TWO_TESTS, "").file("tests/01", "5\n").regen("").exits(1);
    let answer = std::fs::read_to_string(sandbox.path("p/tests/01.a"));
    assert!(answer.as_ref().map_or(true, |own| own == "5\n"), "{answer:?}");
    assert_eq!(sandbox.read("p/tests/01"), "5\n");
}

#[test]
fn nothing_is_written_of_an_input_that_fails_is_invalid_or_is_empty() {
    for (script, cause) in
        [("echo 2; exit 3", "gen.sh 2 failed"), ("echo 22", "too great"), (":", "--allow-empty")]
    {
        let sandbox = Sandbox::empty();
        let generator = format!("if [ $1 = 2 ]; then {script}; else echo $1; fi");
        let p = sandbox.polygon("p", TWO_TESTS, "").file("files/gen.sh", &generator);
        p.regen("--out copy").exits(1).says(cause);
        assert!(!sandbox.path("copy").exists());
        p.regen("").exits(1).blames(&["tests/02", cause]);
        assert_eq!(sandbox.names("p/tests"), ["01", "01.a"]);
        p.numbered([2], "tests/02", "tests/02.a").regen("--overwrite").exits(1);
        assert_eq!(
            ["02", "02.a"].map(|own| sandbox.read(&format!("p/tests/{own}"))),
            ["2\n", "2\n"]
        );
    }
}

#[test]
fn an_input_is_not_replaced_unless_its_answer_can_be() {
    let sandbox = Sandbox::empty();
    let p = sandbox.polygon("p", TWO_TESTS, "").numbered([5], "tests/02", "tests/02.a");
    p.file("solutions/right.sh", &on("2", CRASHES));
    p.regen("--overwrite").exits(1).says("tests/02").says("left as it is");
    assert_eq!(["02", "02.a"].map(|own| sandbox.read(&format!("p/tests/{own}"))), ["5\n", "5\n"]);
}

#[test]
fn a_program_that_cannot_be_built_writes_nothing() {
    for name in ["files/gen.sh", "files/val.sh", "solutions/right.sh"] {
        let sandbox = Sandbox::empty();
        let p = sandbox.polygon("p", TWO_TESTS, "").file(name, "if then");
        assert_ne!(p.regen("").says(name).code, 0);
        assert!(!sandbox.path("p/tests").exists(), "{name}");
        p.verify("").exits(1).says(name);
    }
}

#[test]
fn one_run_of_a_generator_may_write_several_tests() {
    let sandbox = Sandbox::empty();
    let test = |file| format!(r#"<test cmd="gen many" from-file="{file}"/>"#);
    let tests = format!("<tests>{}{}{}</tests>", test("1"), test("2"), test("3"));
    let generator = format!("{}; echo 7 > 1; echo 8 > 02", sandbox.logging("$1"));
    let p = sandbox.polygon("p", &tests, "").file("files/gen.sh", &generator);
    p.regen("--unconfined").exits(1).blames(&["tests/03", "did not write"]);
    assert_eq!(sandbox.logged(), ["many"]);
    assert_eq!(
        ["01", "02", "02.a"].map(|own| sandbox.read(&format!("p/tests/{own}"))),
        ["7\n", "8\n", "8\n"]
    );
}

#[test]
fn a_plan_for_cms_copies_and_generates_in_its_order() {
    let sandbox = Sandbox::empty();
    let p = sandbox.cms("p", "", "#ST: 0\n#COPY: gen/sample.txt\n#ST: 100\n4 5 # why\n");
    p.file("gen/sample.txt", "9\n")
        .file("gen/generator.sh", "echo $(($1 * $2))")
        .regen("")
        .exits(0);
    let names = ["input/input0", "input/input1", "output/output0", "output/output1"];
    assert_eq!(
        names.map(|own| sandbox.read(&format!("p/{own}.txt"))),
        ["9\n", "20\n", "9\n", "20\n"]
    );
}

#[test]
fn verify_catches_a_generator_that_does_not_repeat() {
    let sandbox = Sandbox::empty();
    let counts = format!("{}; wc -l < '{}'", sandbox.logging("run"), sandbox.path("log").display());
    for (folder, generator) in [("counts", &*counts), ("clock", "date +%s")] {
        let p = sandbox.cms(folder, "", "1\n").file("gen/generator.sh", generator);
        p.verify("--unconfined").exits(1).blames(&["input0.txt", "does not repeat"]);
        p.regen("--unconfined").exits(0);
        p.file("input/input0.txt", "0\n").file("output/output0.txt", "0\n");
        p.verify("--unconfined").exits(1).blames(&["input0.txt", "does not repeat"]);
    }
}
