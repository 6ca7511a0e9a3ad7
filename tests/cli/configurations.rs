//! Every format's configuration as people save it, and with their slips.

use crate::judges::*;
use crate::problem::*;
use crate::sandbox::*;

/// Each format with its configuration.
pub const FORMATS: [(&str, &str); 7] = [
    ("icpc", "problem.yaml"),
    ("polygon", "problem.xml"),
    ("library-checker", "info.toml"),
    ("hydro", "config.yaml"),
    ("uoj", "problem.conf"),
    ("cms", "task.yaml"),
    ("luogu", "config.yml"),
];

/// The package `p`, with one test and a time limit of 60 s.
pub fn package<'a>(sandbox: &'a Sandbox, format: &str) -> Problem<'a> {
    match format {
        "icpc" => sandbox.modern("p", "limits:\n  time_limit: 60\n").tests("secret/1").solved(),
        "polygon" => sandbox.polygon("p", r#"<tests><test cmd="gen 1"/></tests>"#, ""),
        "library-checker" => sandbox
            .package("p")
            .file(
                "info.toml",
                "timelimit = 60\nchecker = 'check.sh'\n[[tests]]\nname = 'count.sh'\nnumber = 1\n",
            )
            .file("check.sh", HALVING)
            .file("gen/count.sh", "echo $1")
            .file("sol/correct.cpp", RIGHT_CPP)
            .numbered([0], "in/count_0#.in", "out/count_0#.out"),
        "hydro" => sandbox.hydro("p", 1, ""),
        "uoj" => sandbox.uoj("p", 1, "use_builtin_checker ncmp"),
        "cms" => sandbox.cms("p", "", "#ST: 100\n1\n"),
        "luogu" => sandbox.luogu("p", "", &[(0, 100)]),
        _ => unreachable!(),
    }
}

/// The package of `format`, with `new` in place of `old` in its configuration.
fn edited<'a>(sandbox: &'a Sandbox, format: &str, old: &str, new: &str) -> Problem<'a> {
    let (_, file) = FORMATS.into_iter().find(|(own, _)| *own == format).unwrap();
    let (p, text) = (package(sandbox, format), sandbox.read(&format!("p/{file}")));
    assert!(text.contains(old), "{text}");
    p.file(file, &text.replace(old, new))
}

/// The time limit in seconds, as `verify` reports it.
fn time_limit(sandbox: &Sandbox) -> f64 {
    sandbox.run("verify p --skip '*.cpp' --report r.json").never_says("panicked");
    sandbox.json("r.json")["run"]["packages"][0]["time_limit"]["nanos"].as_f64().unwrap() / 1e9
}

#[test]
fn it_is_read_however_it_was_saved() {
    for (format, file) in FORMATS {
        let (sandbox, path) = (Sandbox::empty(), format!("p/{file}"));
        let p = package(&sandbox, format);
        let comment = if format == "polygon" { "<!-- 时间, é -->" } else { "# 时间, é" };
        let text = format!("{}\n{comment}\n", sandbox.read(&path));
        for bytes in [
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            utf16(&text),
            encoding_rs::GBK.encode(&text).0.into_owned(),
        ] {
            sandbox.write(&path, bytes);
            p.check(RIGHT, "").exits(0).judges(&[AC]).never_says(file);
            assert_eq!(time_limit(&sandbox), 60.0, "{format}");
        }
    }
}

#[test]
fn a_limit_may_have_a_unit_and_is_noted_where_the_judge_takes_none() {
    for (format, old, new) in [
        ("icpc", "time_limit: 60", "time_limit: 45000ms"),
        ("polygon", "60000", "45 s"),
        ("library-checker", "= 60", "= '45s'"),
        ("hydro", "60s", "45000"),
        ("hydro", "60s", "45000 MS"),
        ("uoj", "time_limit 60", "time_limit 45000 ms"),
        ("cms", "time_limit: 60", "time_limit: 45s"),
        ("luogu", "60000", "45s"),
    ] {
        let sandbox = Sandbox::empty();
        let ran = edited(&sandbox, format, old, new).check(RIGHT, "").exits(0);
        assert_eq!(ran.err.contains("bare number"), format != "hydro", "{format}: {ran:#?}");
        assert_eq!(time_limit(&sandbox), 45.0, "{format}");
    }
}

#[test]
fn a_number_may_be_in_quotes() {
    let sandbox = Sandbox::empty();
    let subtasks = "subtasks:\n- {id: '1', score: '30', cases: [{input: 1.in, output: 1.out}]}
- {id: '2', if: ['1'], cases: [{input: 2.in, output: 2.out}]}";
    let p = sandbox.hydro("h", 2, subtasks);
    assert_eq!(["1", "2"].map(|test| p.score(&wrong_on(test))), ["0 of 100", "30 of 100"]);
    edited(&sandbox, "icpc", "time_limit: 60", "time_limit: '45'");
    assert_eq!(time_limit(&sandbox), 45.0);
}

#[test]
fn one_anchor_may_serve_hundreds_of_tests() {
    let sandbox = Sandbox::empty();
    let aliases: String = (2..=200).map(|number| format!("{number}.in: *all\n")).collect();
    let p = sandbox.luogu("p", "", &[(0, 1); 200]);
    p.file("config.yml", &format!("1.in: &all {{timeLimit: 45000}}\n{aliases}"));
    assert_eq!(time_limit(&sandbox), 45.0);
}

#[test]
fn a_character_that_passes_for_a_space_is_named() {
    let sandbox = Sandbox::empty();
    edited(&sandbox, "icpc", "limit: ", "limit:\u{a0}").is_refused(&["line 3", "U+00A0"]);
}

#[test]
fn a_slip_in_problem_yaml_is_refused_as_its_own_tool_does() {
    let sandbox = Sandbox::empty();
    edited(&sandbox, "icpc", "time_limit", "time_limt").is_refused(&["time_limt", "time_limit"]);
    edited(&sandbox, "icpc", "limits:\n  ", "").is_refused(&["time_limit", "in that place"]);
    let p = edited(&sandbox, "icpc", "limits:", "license: cc0\ncolour: red\nlimits:");
    p.check(RIGHT, "").exits(0).notes(&["problem.yaml", "colour"]).never_says("license");
}

#[test]
fn a_key_that_a_judge_passes_over_is_named() {
    for (format, old, new, words) in [
        ("polygon", "cmd=", "pionts=\"5\" cmd=", ["@pionts", "@points"]),
        ("library-checker", "number = 1", "number = 1\n[parms]", ["parms", "params"]),
        ("hydro", "time: 60s", "time: 60s\nsubtasks: [{id: 1, scroe: 5}]", ["scroe", "score"]),
        ("hydro", "time: 60s", "time: 60s\nmemory_limit: 5", ["unknown", "memory_limit"]),
        ("uoj", "n_tests 1", "n_tests 1\npoint_scor_1 5", ["point_scor ", "point_score"]),
        ("cms", "name: p", "memoryLimit: 5", ["memoryLimit", "memory_limit"]),
        ("luogu", "subtaskId: 0", "subtask_id: 0", ["subtask_id", "subtaskId"]),
    ] {
        edited(&Sandbox::empty(), format, old, new).check(RIGHT, "").exits(0).notes(&words);
    }
    let sandbox = Sandbox::empty();
    let p = package(&sandbox, "icpc").group("secret", "output_validator_arg: [case_sensitive]");
    let ran = p.expecting("accepted: {permited: [AC]}").verify("").exits(0);
    ran.notes(&["test_group.yaml", "output_validator_args"]).notes(&["permited", "permitted"]);
}

#[test]
fn a_wrongly_named_configuration_is_refused() {
    for (format, wrong) in [
        ("icpc", "problem.yml"),
        ("icpc", "Problem.yaml"),
        ("icpc", "problem.yaml.txt"),
        ("icpc", "problme.yaml"),
        ("hydro", "confg.yaml"),
        ("polygon", "problem.XML"),
        ("library-checker", "info.toml.txt"),
        ("hydro", "Config.yaml"),
        ("uoj", "problem.conf.txt"),
        ("cms", "task.yml"),
        ("luogu", "config.yaml"),
    ] {
        let (_, right) = FORMATS.into_iter().find(|(own, _)| *own == format).unwrap();
        let sandbox = Sandbox::empty();
        let (p, text) = (package(&sandbox, format), sandbox.read(&format!("p/{right}")));
        let words = [&*format!("p/{wrong}"), &*format!("called {right}")];
        p.without(right).file(wrong, &text).is_refused(&words);
        sandbox.run("verify .").exits(2).blames(&words);
    }
}

#[test]
fn a_contests_list_of_problems_is_no_misnamed_configuration() {
    let sandbox = Sandbox::with(&[("problems.yaml", "- id: p"), ("submissions/1/a.txt", "")]);
    package(&sandbox, "icpc");
    sandbox.run("verify .").exits(0);
}

#[test]
fn a_configuration_that_is_not_used_gets_a_note() {
    let sandbox = Sandbox::with_road(&[("t/problem.conf", "")]);
    sandbox.run("check t").exits(0).notes(&["t/problem.conf", "not used"]);
    sandbox.run("solve t").exits(0).never_says("not used");
    let p = package(&sandbox, "icpc").file("data/secret/test_group.yml", "");
    let ran = p.file("submissions/submissions.yml", "").verify("");
    ran.notes(&["test_group.yml", "test_group.yaml"]).notes(&["submissions.yml", "not read"]);
}

#[test]
fn a_constant_is_not_filled_into_another() {
    let sandbox = Sandbox::empty();
    let p =
        sandbox.modern("p", "constants: {a: '{{b}}', b: 2}").case("secret/1", "1\n", "{{b}} {2}");
    p.check("echo '{{a}} {{{b}}}'", "").exits(0).judges(&[AC]);
}
