#[cfg(unix)]
use std::process::Command;

use crate::sandbox::*;

const COMMANDS: [&str; 15] = [
    "solve",
    "check",
    "regen",
    "validate",
    "verify",
    "grade",
    "cache",
    "gen",
    "explain",
    "stress",
    "bench",
    "compare",
    "report",
    "completions",
    "man",
];

#[test]
fn every_help_has_an_example() {
    for command in COMMANDS {
        let help = Sandbox::with(&[]).run(&format!("{command} --help")).exits(0).out;
        let about = format!(" {}\n", help.lines().next().unwrap());
        assert!(Sandbox::with(&[]).run("--help").out.contains(&about), "{help}");
        assert!(
            help.split_once("Example")
                .is_some_and(|(_, rest)| rest.contains(&format!("  dpbatch {command} "))),
            "{help}"
        );
    }
}

#[test]
fn completions_and_man_pages_cover_the_commands_and_their_options() {
    let sandbox = Sandbox::with(&[]);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        sandbox.run(&format!("completions {shell}")).exits(0).says("dry-run");
    }
    sandbox.run("man").exits(0).says(".TH dpbatch 1");
    sandbox.run("man --out pages").exits(0);
    // The others are for dpbatch itself, `cache dir` and `cache clean`.
    assert_eq!(sandbox.names("pages").len(), COMMANDS.len() + 3);
    assert!(sandbox.read("pages/dpbatch-regen.1").contains(r"dry\-run"));
}

/// Makes every time in a saved run an hour, which no load on the machine makes a regression of.
#[cfg(unix)]
fn slow_down(sandbox: &Sandbox, saved_run: &str) {
    let mut run = sandbox.json(saved_run);
    for case in run["cases"].as_array_mut().unwrap() {
        case["samples_ns"].as_array_mut().unwrap().fill(3.6e12.into());
    }
    sandbox.write(saved_run, run.to_string());
}

/// Runs each `dpbatch` or `cargo run` line of the README's code blocks, in order, on a copy of the data.
#[cfg(unix)]
#[test]
fn the_commands_in_the_readme_work() {
    let sandbox = Sandbox::with(&[]);
    assert!(
        Command::new("cp")
            .arg("-r")
            .args(["data", "examples"].map(repository))
            .arg(sandbox.path(""))
            .status()
            .unwrap()
            .success()
    );
    sandbox.write(
        "sol.rs",
        format!(
            "fn main() {{ std::process::Command::new({:?}).arg(\"solve\").status().unwrap(); }}",
            env!("CARGO_BIN_EXE_dpbatch")
        ),
    );
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let blocks = readme.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
    let commands: Vec<&str> = blocks
        .flat_map(str::lines)
        .filter_map(|line| {
            line.strip_prefix("dpbatch ").or(line.strip_prefix("cargo run --release -- "))
        })
        .collect();
    assert!(commands.len() >= 8);
    for command in commands {
        let mut words = command.split_whitespace().skip_while(|word| *word != "--baseline");
        words.nth(1).into_iter().for_each(|baseline| slow_down(&sandbox, baseline));
        let brief = if command.starts_with("bench") {
            "--runs 2"
        } else if command.starts_with("stress") {
            "--cases 20"
        } else {
            ""
        };
        sandbox.run(&format!("{} {brief}", command.split('#').next().unwrap())).exits(0);
    }
}
