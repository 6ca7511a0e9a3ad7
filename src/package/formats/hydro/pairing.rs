//! The tests of a package whose configuration lists none.

use std::io;

use regex_lite::Regex;

use super::{Case, Kind, Listed};
use crate::package::draft::Draft;

/// With no cases listed, Hydro pairs numbered files: `7.in`, or `2-7.in` for one of subtask 2.
pub fn with_found_cases(draft: &Draft, mut listed: Vec<Listed>) -> io::Result<Vec<Listed>> {
    let numbered =
        Regex::new(r"^([\w.-]*?(?:(\d*)[-_])?(\d+))\.(?:in|IN|txt|TXT|in\.txt|IN\.TXT)$")
            .expect("it is valid");
    let others =
        Regex::new(r"^(?:(\D*)\.(?:in|IN)(\d+)|((\d+)[-_].*)\.(?:in|IN))$").expect("it is valid");
    let mut found = Vec::new();
    for folder in ["", "input"] {
        for node in draft.finder().list(folder)?.values() {
            let number = |digits: Option<regex_lite::Match>| {
                digits.and_then(|own| own.as_str().parse::<i64>().ok())
            };
            let with_endings = |stem: &str| {
                ["out", "OUT", "out.txt", "ans", "ANS", "ans.txt"]
                    .map(|own| format!("{stem}.{own}"))
                    .to_vec()
            };
            let (subtask, position, mut answers) =
                if let Some(parts) = numbered.captures(&node.name) {
                    (number(parts.get(2)), number(parts.get(3)), with_endings(&parts[1]))
                } else if let Some(parts) = others.captures(&node.name) {
                    let answers = match parts.get(3) {
                        Some(stem) => with_endings(stem.as_str()),
                        None => ["ou", "out", "OU", "OUT"]
                            .map(|own| format!("{}.{own}{}", &parts[1], &parts[2]))
                            .to_vec(),
                    };
                    (None, number(parts.get(2).or(parts.get(4))), answers)
                } else {
                    continue;
                };
            answers.push(node.name.clone());
            let in_folder = answers.iter().map(|answer| {
                if folder.is_empty() { answer.clone() } else { format!("{folder}/{answer}") }
            });
            let answers: Vec<String> = in_folder
                .flat_map(|own| [own.replace("input", "output"), own])
                .filter(|own| *own != node.within)
                .collect();
            let existing =
                answers.iter().find(|answer| matches!(draft.finder().find(answer), Ok(Some(_))));
            // An input whose answer is yet to be written is a test all the same.
            if let Some(answer) =
                existing.or(answers.first().filter(|_| node.name.ends_with(".in")))
            {
                found.push((subtask, position, node.within.clone(), answer.clone()));
            }
        }
    }
    found.sort_by_key(|(subtask, position, ..)| (subtask.unwrap_or(1), *position));
    listed.retain(|subtask| subtask.id.is_some());
    for (subtask, _, input, output) in found {
        let id = Some(subtask.unwrap_or(1));
        if listed.iter().all(|own| own.id != id) {
            draft.count_subtasks("subtasks", listed.len() + 1)?;
            listed.push(Listed {
                id,
                kind: if subtask.is_some() { Kind::Min } else { Kind::Sum },
                ..Listed::default()
            });
        }
        let case = Case { input: Some(input), output: Some(output), ..Case::default() };
        listed.iter_mut().find(|own| own.id == id).expect("it is there").cases.push(case);
    }
    Ok(listed)
}
