//! UOJ: `problem.conf`, which has a key and a value on each line.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::str::FromStr;

use crate::package::config::{self, Keys, MIB, SECONDS};
use crate::package::draft::Draft;
use crate::package::finder::stem;
use crate::package::scheme::{Points, Scheme, Subtask};
use crate::package::tree::Node;
use crate::package::{Package, Scale, standard};
use crate::text::show;

/// What a solution that passes all the tests loses by failing an extra one.
const PENALTY: f64 = 3.0;
/// Without the numbers of tests and subtasks that some of them end in.
const KEYS: Keys = Keys {
    read: "use_builtin_judger use_builtin_checker n_tests n_ex_tests n_sample_tests n_subtasks \
        input_pre input_suf output_pre output_suf time_limit memory_limit output_limit point_score \
        subtask_end subtask_score subtask_type subtask_dependence interaction_mode \
        with_implementer submit_answer token",
    harmless: "checker_* interactor_* judger_* standard_* validator_* show_* readable* stack_limit \
        validate_input_before_test",
};

struct Conf(HashMap<String, String>);

impl Conf {
    fn parse(text: &str) -> Conf {
        let pair = |line: &str| {
            let mut words = line.split_whitespace();
            let (key, mut value) = (words.next()?.to_owned(), words.next()?.to_owned());
            // `1000 ms` must not be taken for 1000 s.
            let is_unit = |word: &&str| word.len() <= 3 && word.ends_with(['s', 'b', 'B']);
            value.extend(words.next().filter(|word| key.contains("_limit") && is_unit(word)));
            Some((key, value))
        };
        Conf(
            text.lines()
                .filter(|line| !line.trim_start().starts_with(['#', '/']))
                .filter_map(pair)
                .collect(),
        )
    }

    fn stray_keys(&self) -> BTreeSet<String> {
        let unnumbered = |key: &String| {
            key.trim_end_matches(|c: char| c.is_ascii_digit() || "_-".contains(c)).to_owned()
        };
        let is_stray = |key: &String| !KEYS.read.split_whitespace().any(|own| own == key);
        self.0
            .keys()
            .map(unnumbered)
            .filter(is_stray)
            .map(|key| show::clip(&key, 80).into())
            .collect()
    }

    fn text<'a>(&'a self, key: &str, usual: &'a str) -> &'a str {
        self.0.get(key).map_or(usual, String::as_str)
    }

    fn number<T: FromStr>(&self, draft: &Draft, key: &str, usual: T) -> io::Result<T> {
        let Some(text) = self.0.get(key) else { return Ok(usual) };
        text.parse()
            .map_err(|_| draft.refuse(key, format_args!("found {text:?}, expected a number")))
    }

    /// `KEY_7` if that is set, and otherwise `KEY`.
    fn key_for(&self, key: &str, number: impl std::fmt::Display) -> String {
        Some(format!("{key}_{number}")).filter(|own| self.0.contains_key(own)).unwrap_or(key.into())
    }
}

pub fn is_config(text: &str) -> bool {
    Conf::parse(text).0.keys().any(|key| key == "n_tests" || key.starts_with("use_builtin_"))
}

pub fn read(mut draft: Draft, file: &Node) -> io::Result<Package> {
    let conf = Conf::parse(&config::text(file)?);
    draft.config.note_stray_keys(conf.stray_keys(), &KEYS);
    draft.definition.judging.scale = Scale::RoundedShare;
    add_programs(&mut draft, &conf)?;
    let count = |key, usual| draft.count(key, conf.number(&draft, key, usual)?);
    let (tests, extra) = (count("n_tests", 10)?, count("n_ex_tests", 0)?);
    let samples = count("n_sample_tests", 0)?;
    let subtasks = draft.count_subtasks("n_subtasks", conf.number(&draft, "n_subtasks", 0)?)?;
    // Extra tests go by negative numbers.
    for number in (1..=tests as i64).chain((1..=extra as i64).map(|number| -number)) {
        let limit = |key, usual| conf.text(&conf.key_for(key, number), usual);
        let (rules, config) = (&mut draft.rules, &mut draft.config);
        rules.time_limit = config.time("time_limit", limit("time_limit", "1"), SECONDS)?;
        rules.memory_limit = config.size("memory_limit", limit("memory_limit", "256"), MIB)?;
        rules.output_limit = config.size("output_limit", limit("output_limit", "64"), MIB)?;
        let [input, answer] = ["input", "output"].map(|kind| {
            let (start, end) = (format!("{kind}_pre"), format!("{kind}_suf"));
            let lead = if number < 0 { "ex_" } else { "" };
            format!("{lead}{}{}.{}", conf.text(&start, kind), number.abs(), conf.text(&end, "txt"))
        });
        draft.add_test(&input, &answer)?.is_sample = (-(samples as i64)..0).contains(&number);
    }
    let mut subtasks =
        if tests == 0 { Vec::new() } else { self::subtasks(&mut draft, &conf, tests, subtasks)? };
    if extra > 0 {
        let own = Subtask::new("extra", (tests..tests + extra).collect(), Points::Penalty(PENALTY));
        subtasks.push(Subtask { requires: (0..subtasks.len()).collect(), ..own });
    }
    draft.finish(Scheme {
        rounds_down: true,
        perfect_score: Some(100.0),
        ..Scheme::scored(subtasks)
    })
}

fn add_programs(draft: &mut Draft, conf: &Conf) -> io::Result<()> {
    let is_on = |key| conf.text(key, "") == "on";
    if !is_on("use_builtin_judger")
        && (conf.0.contains_key("use_builtin_judger") || draft.finder().find("Makefile")?.is_some())
    {
        draft.unsupported("use_builtin_judger", "a judger of the problem's own is");
        return Ok(());
    }
    for (key, what) in
        [("submit_answer", "output-only problems are"), ("token", "a token in the output is")]
    {
        if !matches!(conf.text(key, "off"), "off") {
            draft.unsupported(key, what);
        }
    }
    let program = |draft: &Draft, stem: &str| match draft.loader.find_source("", &[stem])? {
        Some(source) => draft.loader.load(&source),
        None => draft.loader.load(&draft.finder().require(&format!("{stem}.cpp"))?),
    };
    if is_on("interaction_mode") {
        draft.definition.judging.checker = Some(program(draft, "interactor")?);
        draft.definition.judging.is_interactive = true;
    } else if let Some(name) = conf.0.get("use_builtin_checker") {
        match standard::comparison(name) {
            Some(comparison) => draft.rules.comparison = comparison,
            None => {
                draft.unsupported("use_builtin_checker", &format!("the standard checker {name} is"))
            }
        }
    } else {
        draft.definition.judging.checker = Some(program(draft, "chk")?);
    }
    if let Some(validator) = draft.loader.find_source("", &["val"])? {
        draft.add_validator(&validator)?;
    }
    let required = draft.finder().list("require")?;
    let is_linked = |node: &Node| is_on("with_implementer") && stem(&node.name) == "implementer";
    if is_on("with_implementer") && !required.values().any(is_linked) {
        return Err(
            draft.refuse("with_implementer", "it is on, and there is no require/implementer.cpp")
        );
    }
    let files = required
        .values()
        .filter(|node| !node.is_folder() && (is_linked(node) || !draft.loader.is_source(node)));
    let files =
        files.map(|node| Ok((node.name.clone(), node.read()?))).collect::<io::Result<_>>()?;
    draft.definition.additions.add_by_extension(files, &draft.loader.languages);
    draft.add_standard_solution()
}

fn subtasks(
    draft: &mut Draft,
    conf: &Conf,
    tests: usize,
    count: usize,
) -> io::Result<Vec<Subtask>> {
    let kind =
        |number: usize| conf.text(&conf.key_for("subtask_type", number), "packed").to_owned();
    if count == 0 {
        let score =
            |number| conf.number(draft, &conf.key_for("point_score", number), (100 / tests) as f64);
        let points = Points::Each((1..=tests).map(score).collect::<io::Result<_>>()?);
        return Ok(vec![Subtask::new("tests", (0..tests).collect(), points)]);
    }
    if count == 1 && kind(1) == "packed" {
        return Ok(vec![Subtask::new("1", (0..tests).collect(), Points::AllOrNothing(100.0))]);
    }
    let (mut subtasks, mut start) = (Vec::<Subtask>::new(), 0);
    for number in 1..=count {
        let key = format!("subtask_end_{number}");
        let end = conf.number(draft, &key, 0)?;
        if !(start + 1..=tests).contains(&end) {
            return Err(draft.refuse(
                &key,
                format_args!(
                    "found {end}, expected over {start} and at most n_tests, which is {tests}"
                ),
            ));
        }
        let score =
            conf.number(draft, &conf.key_for("subtask_score", number), (100 / count) as f64)?;
        let mut subtask =
            Subtask::new(number.to_string(), (start..end).collect(), Points::AllOrNothing(score));
        subtask.requires = dependencies(draft, conf, number)?;
        draft.count_references("subtask_dependence", subtask.requires.len())?;
        match kind(number).as_str() {
            "packed" => {}
            "min" => subtask.points = Points::Least(score),
            other => {
                return Err(draft.refuse(
                    "subtask_type",
                    format_args!("found {other}, expected packed or min"),
                ));
            }
        }
        // The least credit of a `min` subtask carries over to another, as if that had its tests.
        if matches!(subtask.points, Points::Least(_)) {
            let is_min = |other: &mut usize| matches!(subtasks[*other].points, Points::Least(_));
            let key = format!("subtask_dependence_{number}");
            // A judger that has no `strict` keeps no such credit for a packed subtask.
            if conf.text(&key, "") != "strict"
                && subtask.requires.extract_if(.., |other| !is_min(other)).count() > 0
            {
                draft.note(format_args!(
                    "{key}: on UOJ, a packed subtask that fails takes nothing from a min one."
                ));
            }
            for other in subtask.requires.extract_if(.., is_min).collect::<Vec<_>>() {
                let Subtask { tests, requires, .. } = &subtasks[other];
                draft.count_references(&key, tests.len() + requires.len())?;
                subtask.tests.extend(tests);
                subtask.requires.extend(requires);
            }
            subtask.requires.sort();
            subtask.requires.dedup();
            subtask.tests.sort_by_key(|&test| (test < start, test));
            subtask.tests.dedup();
        }
        subtasks.push(subtask);
        start = end;
    }
    Ok(subtasks)
}

/// The positions of the subtasks that subtask `number` depends on.
fn dependencies(draft: &Draft, conf: &Conf, number: usize) -> io::Result<Vec<usize>> {
    let key = format!("subtask_dependence_{number}");
    let keys = match conf.text(&key, "none") {
        "none" | "0" => Vec::new(),
        "strict" => return Ok((0..number - 1).collect()),
        "many" => (1..)
            .map(|at| format!("{key}_{at}"))
            .take_while(|own| conf.text(own, "0") != "0")
            .collect(),
        _ => vec![key],
    };
    let position = |key: &String| match conf.number(draft, key, 0)? {
        other if (1..number).contains(&other) => Ok(other - 1),
        other => Err(draft.refuse(key, format_args!("found {other}, expected an earlier subtask"))),
    };
    keys.iter().map(position).collect()
}
