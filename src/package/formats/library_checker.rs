//! Library Checker: `info.toml`, with generators in `gen` and solutions in `sol`.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;

use crate::package::config::{self, Keys, Parsed, SECONDS};
use crate::package::draft::Draft;
use crate::package::finder::stem;
use crate::package::scheme::Scheme;
use crate::package::tree::{Node, fault};
use crate::package::{Class, Expectation, Generation, Hashes, Package, Requirement, Solution};
use crate::support::path::has_extension;

const MAIN_SOLUTION: &str = "correct.cpp";
/// The folder of the headers that all its problems share.
const COMMON: &str = "common";
const MEMORY_LIMIT: u64 = 1 << 30;
const KEYS: Keys = Keys {
    read: "timelimit tests solutions params checker verifier expect allow_wa allow_re allow_tle function",
    harmless: "title forum wrong",
};

#[derive(Deserialize)]
struct Info {
    timelimit: toml::Value,
    #[serde(default)]
    tests: Vec<Tests>,
    #[serde(default)]
    solutions: Vec<Listed>,
    #[serde(default)]
    params: BTreeMap<String, toml::Value>,
    checker: Option<String>,
    verifier: Option<String>,
}

#[derive(Deserialize)]
struct Tests {
    name: String,
    number: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    name: String,
    expect: Option<String>,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
    /// Whether it is a function for the grader to call.
    function: bool,
}

pub fn is_config(text: &str) -> bool {
    text.contains("timelimit") || text.contains("[[tests]]") && text.contains("number")
}

fn parse(file: &Node) -> io::Result<Parsed<Info>> {
    let text = config::short_text(file)?;
    toml::from_str(&text).map_err(|error| {
        // The crate's own message shows the whole line, however long.
        let line = config::line_at(&text, error.span().map_or(0, |span| span.start));
        let cause = match error.message() {
            own if own.contains("recurs") => "TOML may be nested at most 80 deep",
            own => own,
        };
        fault(
            &file.path,
            format_args!("{cause} at line {line}{}", config::quoted_line(&text, line)),
        )
    })
}

pub fn read(mut draft: Draft, file: &Node) -> io::Result<Package> {
    let Parsed { value: mut info, stray_keys } = parse(file)?;
    draft.config.note_stray_keys(stray_keys, &KEYS);
    let time = match &info.timelimit {
        toml::Value::Integer(seconds) => seconds.to_string(),
        toml::Value::Float(seconds) => seconds.to_string(),
        other => other.as_str().unwrap_or(other.type_str()).into(),
    };
    draft.rules.time_limit = draft.config.time("timelimit", &time, SECONDS)?;
    draft.rules.memory_limit = MEMORY_LIMIT;
    // What a generator prints may depend on the standard.
    draft.loader.languages.use_cpp_standard("c++17");
    provide_headers(&mut draft, &info.params)?;

    let checker = draft.finder().require(info.checker.as_deref().unwrap_or("checker.cpp"))?;
    draft.definition.judging.checker = Some(draft.loader.load(&checker)?);
    let verifier = match &info.verifier {
        Some(named) => Some(draft.finder().require(named)?),
        None => draft.finder().find("verifier.cpp")?,
    };
    verifier.iter().try_for_each(|verifier| draft.add_validator(verifier))?;

    let hashes = published_hashes(&draft)?;
    info.tests.iter().try_for_each(|tests| add_tests(&mut draft, tests, hashes.as_ref()))?;
    if info.solutions.iter().all(|listed| listed.name != MAIN_SOLUTION) {
        info.solutions.insert(0, Listed { name: MAIN_SOLUTION.into(), ..Listed::default() });
    }
    info.solutions.iter().try_for_each(|listed| add_solution(&mut draft, listed))?;
    let scheme = Scheme::pass_fail(draft.test_count());
    draft.finish(scheme)
}

fn provide_headers(draft: &mut Draft, params: &BTreeMap<String, toml::Value>) -> io::Result<()> {
    let mut header = String::new();
    for (name, value) in params {
        header += &match value {
            toml::Value::Integer(number) => format!("#define {name} (long long){number}\n"),
            toml::Value::Float(number) => format!("#define {name} {number:?}\n"),
            toml::Value::String(text) => format!("#define {name} \"{text}\"\n"),
            _ => return Err(draft.refuse(name, "a parameter must be a number or a string")),
        };
    }
    draft.loader.provided.insert("params.h".into(), header.as_str().into());
    draft.loader.include_folders = vec![COMMON.into(), "grader".into()];
    if draft.finder().find(COMMON)?.is_some() {
        return Ok(());
    }
    // A problem lies in the folder of its category, which lies beside the common one.
    let outer = std::iter::successors(draft.finder().tree.above(), |tree| tree.above());
    for tree in outer.take(2) {
        let Ok(Some(folder)) = tree.find(COMMON) else { continue };
        let headers =
            tree.list(&folder)?.into_iter().filter(|node| has_extension(&node.name, &["h", "hpp"]));
        for node in headers {
            let (path, contents) = (format!("{COMMON}/{}", node.name), node.read()?);
            draft.loader.provided.insert(path.clone(), contents.clone());
            draft.definition.outside_files.push((path, contents));
        }
        break;
    }
    Ok(())
}

fn published_hashes(draft: &Draft) -> io::Result<Option<BTreeMap<String, String>>> {
    let Some(file) = draft.finder().find("hash.json")? else { return Ok(None) };
    serde_json::from_str(&config::text(&file)?).map_err(|error| fault(&file.path, error))
}

fn add_tests(
    draft: &mut Draft,
    tests: &Tests,
    hashes: Option<&BTreeMap<String, String>>,
) -> io::Result<()> {
    let (generator, is_by_hand) = (draft.definition.generators.len(), tests.name.ends_with(".in"));
    if !is_by_hand {
        let source = draft.finder().require(&format!("gen/{}", tests.name))?;
        draft.definition.generators.push(draft.loader.load(&source)?);
    }
    for number in 0..draft.count(&tests.name, tests.number)? {
        let name = format!("{}_{number:02}", stem(&tests.name));
        let generation = if is_by_hand {
            Generation::Copy(draft.finder().require(&format!("gen/{name}.in"))?.existing_source()?)
        } else {
            Generation::Run { generator, arguments: vec![number.to_string()], files: Vec::new() }
        };
        let test = draft.add_test(&format!("in/{name}.in"), &format!("out/{name}.out"))?;
        test.generation = Some(generation);
        test.is_sample = stem(&tests.name) == "example";
        test.shows_answer = true;
        test.rules.hashes = hashes.map(|hashes| {
            let of = |extension| hashes.get(&format!("{name}.{extension}")).cloned();
            Box::new(Hashes { input: of("in"), answer: of("out") })
        });
    }
    Ok(())
}

fn add_solution(draft: &mut Draft, listed: &Listed) -> io::Result<()> {
    let required = match listed.expect.as_deref() {
        None | Some("AC") => None,
        Some("WA") => Some(Class::WrongAnswer),
        Some("RE") => Some(Class::RuntimeError),
        Some("TLE") => Some(Class::TimeLimit),
        Some(other) => {
            return Err(
                draft.refuse("expect", format_args!("found {other}, expected WA, RE or TLE"))
            );
        }
    };
    let allowed = [
        (listed.allow_wa, Class::WrongAnswer),
        (listed.allow_re, Class::RuntimeError),
        (listed.allow_tle, Class::TimeLimit),
    ];
    let mut permitted: Vec<Class> = required.into_iter().collect();
    permitted
        .extend(allowed.iter().filter(|own| own.0 && Some(own.1) != required).map(|own| own.1));
    let expectation =
        Expectation::of(Requirement::failing("info.toml", &permitted, required.as_slice()));

    let source = draft.finder().require(&format!("sol/{}", listed.name))?;
    let grader =
        listed.function.then(|| draft.finder().require("grader/grader.cpp")).transpose()?;
    let language = draft.loader.languages.of_file(&source.path).cloned();
    let code = draft.loader.load_in(language, &source, grader.as_slice())?;
    draft.definition.solutions.push(Solution {
        code,
        expectation,
        is_model: listed.name == MAIN_SOLUTION,
    });
    Ok(())
}
