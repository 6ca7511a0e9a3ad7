//! The parts of `problem.xml` that can change a verdict.

use std::error::Error;
use std::{io, iter};

use quick_xml::events::Event;
use serde::Deserialize;

use crate::package::config::{self, Keys, Parsed};
use crate::package::tree::{Node, fault};

const MOST_DEPTH: usize = 64;
/// Most of the file is about statements and the like, so only a slip is worth a note.
pub const KEYS: Keys = Keys {
    read: "@input-file @output-file @run-count test-count input-path-pattern answer-path-pattern \
        tests @cmd @from-file @group @points @sample groups @points-policy dependencies assets \
        checker interactor validators solutions",
    harmless: "*",
};

#[derive(Deserialize)]
pub struct Problem {
    pub judging: Judging,
    #[serde(default)]
    pub files: Files,
    #[serde(default)]
    pub assets: Assets,
}

/// The children of an element that only holds a list.
#[derive(Deserialize)]
pub struct List<T> {
    #[serde(rename = "$value", default = "Vec::new")]
    pub items: Vec<T>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        List { items: Vec::new() }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Judging {
    #[serde(rename = "@input-file")]
    pub input_file: String,
    #[serde(rename = "@output-file")]
    pub output_file: String,
    #[serde(rename = "@run-count")]
    pub run_count: Option<u32>,
    #[serde(rename = "@treat-points-from-checker-as-percent")]
    pub points_are_percent: bool,
    #[serde(rename = "testset")]
    pub testsets: Vec<Testset>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Testset {
    #[serde(rename = "@name")]
    pub name: String,
    /// In milliseconds.
    pub time_limit: String,
    /// In bytes.
    pub memory_limit: String,
    pub test_count: Option<usize>,
    pub input_path_pattern: Option<String>,
    pub output_path_pattern: Option<String>,
    pub answer_path_pattern: Option<String>,
    pub tests: List<Test>,
    pub groups: List<Group>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Test {
    #[serde(rename = "@cmd")]
    pub command: Option<String>,
    /// The file that the command writes it to, if it does not print it.
    #[serde(rename = "@from-file")]
    pub from_file: Option<String>,
    #[serde(rename = "@group")]
    pub group: Option<String>,
    #[serde(rename = "@points")]
    pub points: f64,
    #[serde(rename = "@sample")]
    pub is_sample: bool,
    /// In a test of the checker or of a validator.
    #[serde(rename = "@verdict")]
    pub verdict: String,
    #[serde(rename = "@testset")]
    pub testset: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Group {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "@points")]
    pub points: Option<f64>,
    #[serde(rename = "@points-policy")]
    pub policy: Policy,
    pub dependencies: List<Dependency>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    #[default]
    EachTest,
    CompleteGroup,
}

#[derive(Deserialize)]
pub struct Dependency {
    #[serde(rename = "@group")]
    pub group: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Files {
    pub resources: List<File>,
    pub executables: List<Program>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct File {
    #[serde(rename = "@path")]
    pub path: String,
    /// Such as `cpp.g++17`.
    #[serde(rename = "@type")]
    pub language: String,
    /// The programs that a resource is built into, and their languages, such as `cpp.*`.
    pub assets: List<Asset>,
    #[serde(rename = "@for-types")]
    pub for_languages: String,
}

#[derive(Deserialize)]
pub struct Asset {
    #[serde(rename = "@name")]
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Assets {
    pub checker: Option<Program>,
    pub interactor: Option<Program>,
    /// Older packages have one validator, and no list.
    pub validator: Option<Program>,
    pub validators: List<Program>,
    pub solutions: List<Program>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Program {
    /// That of a standard checker, such as `std::wcmp.cpp`.
    #[serde(rename = "@name")]
    pub name: String,
    /// What is expected of a solution.
    #[serde(rename = "@tag")]
    pub tag: String,
    pub source: File,
    pub testset: Testset,
}

pub fn parse(file: &Node) -> io::Result<Parsed<Problem>> {
    let text = config::text(file)?;
    let refuse = |offset: u64, cause: String| {
        let line = config::line_at(&text, offset as usize);
        fault(&file.path, format_args!("near line {line}: {cause}"))
    };
    if let Some(offset) = too_deep_at(&text) {
        return Err(refuse(offset, format!("XML may be nested at most {MOST_DEPTH} deep")));
    }
    let mut reader = quick_xml::de::Deserializer::from_str(&text);
    Parsed::deserialize(&mut reader).map_err(|error| {
        // The error itself says no more than "ill-formed XML".
        let causes = iter::successors(Some(&error as &dyn Error), |&own| own.source());
        let cause = causes.last().unwrap_or(&error).to_string();
        refuse(reader.get_ref().get_ref().buffer_position(), cause)
    })
}

fn too_deep_at(text: &str) -> Option<u64> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0);
    while depth <= MOST_DEPTH {
        match reader.read_event().ok()? {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Eof => return None,
            _ => {}
        }
    }
    Some(reader.buffer_position())
}
