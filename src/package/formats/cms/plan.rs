//! `gen/GEN`: a line for each test, under the subtask that it is in.

use std::io;

use crate::package::config;
use crate::package::draft::{MOST_SUBTASKS, MOST_TESTS, at_most};
use crate::package::finder::LONGEST_NAME;
use crate::package::tree::{Node, fault};

#[derive(Default)]
pub struct Plan {
    pub tests: Vec<Line>,
    /// Empty if the file names none.
    pub subtasks: Vec<Section>,
}

pub enum Line {
    /// The arguments of the generator.
    Generate(Vec<String>),
    /// The path of a file of the package.
    Copy(String),
}

#[derive(Default)]
pub struct Section {
    pub points: f64,
    pub name: Option<String>,
    pub tests: Vec<usize>,
    /// The names of the subtasks whose tests it also has, or `*` for all.
    pub includes: Vec<String>,
}

pub fn parse(file: &Node) -> io::Result<Plan> {
    let mut plan = Plan::default();
    for (line, number) in config::text(file)?.lines().zip(1..) {
        let refuse = |cause: &str| fault(&file.path, format_args!("line {number}: {cause}"));
        let words = |text: &str| -> Vec<String> {
            text.split('#')
                .next()
                .unwrap_or_default()
                .split_whitespace()
                .map(String::from)
                .collect()
        };
        let directive = line.trim_start().strip_prefix('#').and_then(|rest| rest.split_once(':'));
        let test = match directive.map(|(key, value)| (key.trim(), words(value))) {
            Some(("ST", value)) => {
                if plan.subtasks.is_empty() && !plan.tests.is_empty() {
                    return Err(refuse("the tests above this are in no subtask"));
                }
                let points = value
                    .concat()
                    .parse()
                    .map_err(|_| refuse("#ST: must be followed by its points"))?;
                at_most(MOST_SUBTASKS, "subtasks", plan.subtasks.len() + 1)
                    .map_err(|cause| refuse(&cause))?;
                plan.subtasks.push(Section { points, ..Section::default() });
                continue;
            }
            Some((key @ ("STNAME" | "STDEP"), value)) => {
                let subtask =
                    plan.subtasks.last_mut().ok_or_else(|| refuse("#ST: must come first"))?;
                if key == "STDEP" {
                    subtask.includes.extend(value)
                } else if value.concat().len() > LONGEST_NAME {
                    return Err(refuse(&format!("a name may have at most {LONGEST_NAME} bytes")));
                } else {
                    subtask.name = Some(value.concat())
                }
                continue;
            }
            Some(("COPY", path)) => Line::Copy(path.join(" ")),
            None if line.trim_start().starts_with("#ST ") => {
                return Err(refuse("#ST lacks its colon"));
            }
            _ if words(line).is_empty() => continue,
            _ => Line::Generate(words(line)),
        };
        plan.subtasks
            .last_mut()
            .into_iter()
            .for_each(|subtask| subtask.tests.push(plan.tests.len()));
        plan.tests.push(test);
        at_most(MOST_TESTS, "tests", plan.tests.len()).map_err(|cause| refuse(&cause))?;
    }
    Ok(plan)
}
