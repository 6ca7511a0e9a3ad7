//! What a solution's folder and `submissions.yaml` expect of it, and the time limit that follows.

use crate::problem::*;
use crate::sandbox::*;

const BOTH: &str = "read n; case $n in 1) echo wrong;; 2) exit 1;; *) echo $n;; esac";

#[test]
fn each_usual_folder_holds_its_solutions_to_its_verdict() {
    let sandbox = Sandbox::empty();
    for p in [sandbox.legacy("old", ""), sandbox.modern("new", "")] {
        p.tests("secret/1 secret/2");
        let folders = ["accepted", "wrong_answer", "run_time_error", "time_limit_exceeded"];
        for folder in folders {
            p.solution(&format!("{folder}/1"), RIGHT)
                .solution(&format!("{folder}/2"), &wrong_on("2"))
                .solution(&format!("{folder}/3"), &on("2", CRASHES));
        }
        let ran = p.verify("").exits(1);
        let met = ran.column(1).into_iter().zip(ran.column(4)).filter(|(_, is)| *is == "met");
        assert_eq!(
            met.map(|(name, _)| &name["submissions/".len()..]).collect::<Vec<_>>(),
            ["accepted/1.sh", "run_time_error/3.sh", "wrong_answer/2.sh"]
        );
    }
}

#[test]
fn rejected_takes_any_failure_and_brute_force_no_wrong_answer() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").solved();
    p.solution("rejected/a", RIGHT).solution("rejected/b", &wrong_on("1"));
    p.solution("brute_force/c", CRASHES).solution("brute_force/d", &wrong_on("1"));
    p.verify("--skip right.sh").exits(1).grades(&[
        "a accepted unmet",
        "b wrong-answer met",
        "c runtime-error met",
        "d wrong-answer unmet",
    ]);
}

#[test]
fn all_tests_finds_a_verdict_that_is_not_permitted_after_the_first_failure() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1 secret/2").solved();
    p.solution("wrong_answer/both", BOTH).verify("").exits(0);
    p.verify("--all-tests").exits(1).blames(&["both.sh", "runtime-error", "secret/2.in"]);
    p.expecting("wrong_answer:\n  permitted: [AC, WA, RTE]").verify("--all-tests").exits(0);
    // A glob adds to what the folder expects.
    p.expecting("wrong_answer/*:\n  permitted: [AC, WA, RTE]").verify("--all-tests").exits(1);
}

#[test]
fn a_required_verdict_is_looked_for_past_other_failures() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1 secret/2").solved();
    p.solution("mixed/both", BOTH);
    p.expecting("mixed:\n  required: [RTE]").verify("").exits(0);
    p.expecting("mixed:\n  required: [TLE]").verify("").exits(1).blames(&["both.sh", "TLE"]);
}

#[test]
fn globs_pick_solutions_and_tests() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "type: scoring").two_groups().solved();
    p.solution("rejected/x", &wrong_on("4"));
    for (yaml, code) in [
        ("rejected/{x,y}.sh:\n  secret/a:\n    permitted: [AC]", 0),
        ("rejected/{x,y}.sh:\n  secret/b:\n    permitted: [AC]", 1),
        ("rejected/{y,z}.sh:\n  secret/b:\n    permitted: [AC]", 0),
        ("'*/x.*':\n  secret/*/4:\n    required: [WA]", 0),
        ("'*/x.*':\n  secret/*/{1,3}:\n    required: [WA]", 1),
        ("rejected:\n  sample:\n    required: [WA]", 1),
        ("rejected:\n  secret/a:", 0),
        ("rejected:\n  score: 30", 0),
        ("rejected:\n  score: [10, 30]", 0),
        ("rejected:\n  score: [30.5, 100]", 1),
        ("rejected:\n  secret/a:\n    score: 30\n  secret/b:\n    score: 0", 0),
        ("rejected:\n  secret/b:\n    score: 70", 1),
        ("rejected:\n  authors: A. Uthor <a@example.com>\n  unheard_of: [1]", 0),
    ] {
        let ran = p.expecting(yaml).verify("--only x.sh");
        assert_eq!(ran.code, code, "{yaml}\n{ran:#?}");
    }
    let ran = p.expecting("rejected:\n  secret/c:\n    permitted: [AC]").verify("");
    ran.notes(&["secret/c", "matches no test"]);
    let ran = p.expecting("rejected/gone.sh:\n  score: 5").verify("");
    ran.notes(&["rejected/gone.sh", "matches no solution"]);
}

#[test]
fn a_message_must_be_in_some_judge_message() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1 secret/2").checker(CHECKER).solved();
    p.solution("wrong_answer/x", "echo 9");
    p.expecting("wrong_answer:\n  message: is not 2").verify("").exits(0);
    p.expecting("wrong_answer:\n  message: IS NOT 2").verify("").exits(1).blames(&["IS NOT 2"]);
}

#[test]
fn a_language_and_an_entry_point_may_be_declared() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1");
    p.file("submissions/accepted/plain.txt", RIGHT)
        .solution("accepted/two/a", CRASHES)
        .solution("accepted/two/b", RIGHT)
        .expecting("accepted/plain.txt:\n  language: bash\naccepted/two:\n  entrypoint: b.sh");
    p.verify("").exits(0).grades(&["plain accepted met", "two accepted met"]);
}

#[test]
fn a_solution_that_cannot_be_built_or_run_fails_alone() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "").tests("secret/1").solved().solution("rejected/typo", "if");
    p.file("submissions/accepted/far.sno", "END").file("submissions/accepted/notes.txt", "");
    p.verify("")
        .exits(1)
        .grades(&["right accepted met", "typo compile-error unmet", "far not-run not-run"])
        .notes(&["notes.txt"]);
    p.verify("--skip typo.sh").exits(1);
    p.verify("--skip typo.sh --skip '*.sno'").exits(0);
}

#[test]
fn the_limits_on_code_and_output_hold() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "limits:\n  code: 1\n  output: 1").tests("secret/1").solved();
    p.check("head -c 2000000 /dev/zero", "").judges(&["output-limit"]);
    p.solution("accepted/long", &format!("{RIGHT} #{}", "x".repeat(1024)));
    p.verify("").exits(1).blames(&["long.sh", "limits.code"]);
}

/// Uses that many hundredths of a second of CPU time on any machine, since it reads its own clock.
#[cfg(target_os = "linux")]
fn busy(hundredths: u32) -> String {
    format!(
        "while read -a stat < /proc/$$/stat; (( stat[13] + stat[14] < {hundredths} )); do :; done; {RIGHT}"
    )
}

#[test]
fn an_inferred_limit_is_rounded_up_to_the_resolution() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "limits:\n  time_resolution: 7").tests("secret/1").solved();
    p.without("domjudge-problem.ini").verify("").exits(0).says("Time limit 7 s, inferred");
    p.verify("--time-limit 9s").exits(0).says("Time limit 9 s, given");
    let p = sandbox.modern("p", "limits:\n  time_limit: 8");
    p.verify("").exits(0).says("Time limit 8 s, declared").says("Below it by");
}

#[cfg(target_os = "linux")]
#[test]
fn the_limit_follows_from_the_slowest_solution_that_counts_for_it() {
    let sandbox = Sandbox::empty();
    let inferred = |p: Problem| {
        p.verify("--report r.json").exits(0);
        let limit = sandbox.json("r.json")["run"]["packages"][0]["time_limit"].clone();
        let seconds = |nanos: &serde_json::Value| nanos.as_f64().unwrap() / 1e9;
        let slowest = limit["below"]["solution"].as_str().unwrap().to_owned();
        (seconds(&limit["nanos"]), seconds(&limit["below"]["nanos"]), slowest)
    };
    let limits = "limits:\n  time_resolution: 5\n  time_multipliers:\n    ac_to_time_limit: 40";
    for (p, times, step) in [
        (sandbox.legacy("old", ""), 5.0, 1.0),
        (sandbox.legacy("older", "limits:\n  time_multiplier: 11"), 11.0, 1.0),
        (sandbox.modern("new", limits), 40.0, 5.0),
    ] {
        p.without("domjudge-problem.ini").tests("secret/1").solved();
        let (limit, time, slowest) = inferred(p.solution("accepted/slow", &busy(30)));
        assert!(slowest.ends_with("slow.sh") && time >= 0.29, "{slowest} {time}");
        assert_eq!(limit, (time * times / step).ceil() * step);
    }
    let p = sandbox.modern("new", limits).without("domjudge-problem.ini");
    p.without("submissions/accepted/slow.sh").solution("other/slow", &busy(30));
    for (entry, slowest) in [
        ("permitted: [AC]", "slow.sh"),
        ("permitted: [AC]\n  use_for_time_limit: false", "right.sh"),
        ("permitted: [AC, TLE]", "right.sh"),
        ("use_for_time_limit: lower", "slow.sh"),
    ] {
        assert!(
            inferred(p.expecting(&format!("other:\n  {entry}"))).2.ends_with(slowest),
            "{entry}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_thin_margin_is_a_note() {
    let sandbox = Sandbox::empty();
    let limits = "limits:\n  time_limit: 60\n  time_multipliers:\n    ac_to_time_limit: 1000";
    let p = sandbox.modern("p", limits).tests("secret/1").solution("accepted/slow", &busy(10));
    p.verify("").exits(0).notes(&["thin margin", "slow.sh"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_narrow_miss_of_the_limit_is_run_again() {
    let sandbox = Sandbox::empty();
    let once = format!("[ -e '{}' ] && exec cat", sandbox.path("log").display());
    let script = format!("{once}; {}; {}", sandbox.logging("slow"), busy(105));
    let p = sandbox.modern("p", "limits:\n  time_limit: 1").tests("secret/1");
    p.solution("accepted/crowded", &script).verify("-j 2 --unconfined").exits(0);
    assert_eq!(sandbox.logged(), ["slow"]);
}

#[test]
fn a_solution_that_must_be_too_slow_gives_the_margin_above() {
    let sandbox = Sandbox::empty();
    let p = sandbox.modern("p", "limits:\n  time_limit: 0.1").tests("secret/1").solved();
    p.solution("time_limit_exceeded/loops", LOOPS);
    let ran = p.verify("--only loops.sh").exits(0).grades(&["loops time-limit met"]);
    ran.says("Above it").never_says("thin margin");
    p.solution("other/quick", RIGHT).expecting("other:\n  use_for_time_limit: upper");
    p.verify("--only quick.sh --time-limit 60s").exits(1).blames(&["quick.sh", "TLE"]);
}

#[test]
fn a_package_needs_an_accepted_solution() {
    let sandbox = Sandbox::empty();
    let p = sandbox.legacy("p", "").tests("secret/1").without("domjudge-problem.ini");
    p.verify("").exits(1).blames(&["no accepted solution"]);
    let ran = p.solution("time_limit_exceeded/loops", LOOPS).verify("").exits(1);
    ran.grades(&["loops not-run not-run"]).blames(&["--time-limit"]);
}
