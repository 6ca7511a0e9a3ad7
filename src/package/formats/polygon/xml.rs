//! The parts of `problem.xml` that can change a verdict.

use std::io;

use serde::Deserialize;

use crate::package::tree::{Node, fault};
use crate::package::yaml;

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
    pub time_limit: f64,
    /// In bytes.
    pub memory_limit: f64,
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

pub fn parse(config: &Node) -> io::Result<Problem> {
    let text = yaml::text(config)?;
    let mut reader = quick_xml::de::Deserializer::from_str(&text);
    Problem::deserialize(&mut reader).map_err(|error| {
        let end = reader.get_ref().get_ref().buffer_position() as usize;
        let line = 1 + text.bytes().take(end).filter(|&byte| byte == b'\n').count();
        fault(&config.path, format_args!("near line {line}: {error}"))
    })
}
