//! `stress` with a generator that misbehaves.

use crate::sandbox::*;

fn stress(generator: &str, solution: &str) -> (Sandbox, Ran) {
    let sandbox = Sandbox::with(&[("gen.sh", generator)]);
    let options = "--generator 'sh gen.sh' --reference-exec cat --seed 0 --cases 20 --out f.in";
    let ran = sandbox.run(&format!("stress --exec '{solution}' {options}"));
    (sandbox, ran)
}

#[test]
fn a_counterexample_outlives_a_later_failure_of_the_generator() {
    let (sandbox, ran) = stress("[ $1 -lt 5 ] && seq $((9 - $1))", "head -n 1");
    ran.exits(1).says("the generator failed on seed 5");
    assert_eq!(sandbox.read("f.in"), "1\n2\n3\n4\n5\n");
}

#[test]
fn only_distinct_inputs_are_counted() {
    stress("echo $(($1 % 3))", "cat").1.exits(0).says("3 distinct inputs");
}

#[test]
fn a_generator_must_follow_its_seed() {
    stress("true", "cat").1.exits(2).says("the same input for 20 seeds");
    stress("echo $$", "cat").1.exits(2).says("two inputs for seed 0");
}
