//! No merge of saved runs loses a failure.

use crate::sandbox::*;

#[test]
fn one_programs_pass_does_not_cover_anothers_failure() {
    let sandbox = Sandbox::with_road(&[]);
    sandbox.run("check t --exec 'echo 35' --report a.json").exits(1);
    sandbox.run("check t --exec 'echo 34' --report b.json").exits(0);
    sandbox.run("report a.json b.json").exits(1).says("1 wrong-answer").says("echo 35");
}

#[test]
fn a_later_run_of_fewer_tests_does_not_cover_a_failure() {
    let sandbox = Sandbox::with_road(&[("t/4.in", BOARD), ("t/4.ans", "9")]);
    sandbox.run("check t --report a.json").exits(1);
    sandbox.run("check t/1.in --report b.json").exits(0);
    sandbox.run("report a.json b.json").exits(1).says("1 wrong-answer");
}

#[test]
fn a_repeat_of_the_same_run_stands_for_it_and_mentions_its_failure() {
    let sandbox = Sandbox::with_road(&[("s.sh", "echo 35")]);
    sandbox.run("check t --exec 'sh s.sh' --report a.json --label before").exits(1);
    sandbox.write("s.sh", "echo 34");
    sandbox.run("check t --exec 'sh s.sh' --report b.json").exits(0);
    sandbox.run("report b.json a.json").exits(0).says("before did not pass");
}

#[test]
fn shards_that_were_slower_than_their_baseline_fail_together_too() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run("gen easy2048 --files 8 --cases 1 --size 20 --out t").exits(0);
    sandbox.run("bench t --runs 5 --report base.json").exits(0);
    // No real run comes near a picosecond.
    let mut baseline = sandbox.json("base.json");
    for case in baseline["cases"].as_array_mut().unwrap() {
        case["samples_ns"] = vec![0.001; 5].into();
    }
    sandbox.write("base.json", baseline.to_string());
    for shard in [1, 2] {
        let options = format!("--baseline base.json --shard {shard}/2 --report {shard}.json");
        sandbox.run(&format!("bench t --runs 5 {options}")).exits(1);
    }
    sandbox.run("report 1.json 2.json --report whole.json").exits(1).never_says("8 same");
    sandbox.run("report whole.json").exits(1);
}

#[test]
fn shards_that_were_judged_differently_are_not_merged() {
    let sandbox = Sandbox::with_road(&[]);
    let shard = |number: u32, options: &str| {
        let common = format!("--exec 'echo 34' --shard {number}/2 --report {number}.json");
        sandbox.run(&format!("check t {common} {options}")).exits(0);
    };
    shard(1, "");
    for options in ["--tolerance 1000", "--compare lines", "--time-limit 1m", "--reference"] {
        shard(2, options);
        let cause = format!("shard 1/2 has no such option, and shard 2/2 has {options}");
        sandbox.run("report 1.json 2.json").exits(2).says(&cause);
    }
    shard(1, "--time-limit 60s -j 1");
    shard(2, "--time-limit 1m");
    sandbox.run("report 1.json 2.json").exits(0);

    shard(2, "");
    let mut older = sandbox.json("2.json");
    older["run"].as_object_mut().unwrap().remove("shard_options").unwrap();
    sandbox.write("2.json", older.to_string());
    sandbox.run("report 1.json 2.json").exits(0);
}
