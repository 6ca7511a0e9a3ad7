//! The small programs that let one judge use what was written for another.

use std::path::PathBuf;

use super::Writer;
use crate::exec::{BuildMethod, Bundle};
use crate::package::code::Files;
use crate::package::finder::stem;
use crate::package::{Code, Definition, Scale, ValidatorDefinition};
use crate::text::compare::Comparison;

/// `template` with each `@NAME@` replaced.
fn fill(template: &str, values: &[(&str, String)]) -> Vec<u8> {
    let replace =
        |text: String, (name, value): &(&str, String)| text.replace(&format!("@{name}@"), value);
    values.iter().fold(template.to_owned(), replace).into_bytes()
}

/// A checker in the style of testlib that judges as `comparison` does.
pub fn comparing(comparison: Comparison, rejection_code: i32, definition: &Definition) -> Code {
    let tolerance = comparison.tolerance.unwrap_or_default();
    let source = fill(
        include_str!("templates/compare.cpp"),
        &[
            ("SPACING", format!("{:?}", comparison.spacing)),
            ("IGNORES_CASE", comparison.ignores_case.to_string()),
            ("HAS_TOLERANCE", comparison.tolerance.is_some().to_string()),
            ("ABSOLUTE", format!("{:e}", tolerance.absolute)),
            ("RELATIVE", format!("{:e}", tolerance.relative)),
            ("REJECTION_CODE", rejection_code.to_string()),
        ],
    );
    let language = Box::new(definition.languages.with_key("cpp").expect("it is built in").clone());
    let (name, size) = ("compare.cpp".to_owned(), source.len() as u64);
    let files = vec![(name.clone(), source.into())];
    let bundle = Bundle {
        origin: PathBuf::new(),
        files,
        method: BuildMethod::Language { language, entry: None },
    };
    Code { path: name.clone().into(), name, bundle, size }
}

/// The files of `check`, given a checker in C++ for testlib.
pub fn checker_for_cms(checker: &Code, scale: Scale) -> Files {
    const ORIGINAL: &str = "for_testlib.h";
    let values = [
        ("CHECKER", ORIGINAL.into()),
        ("POINTS_ARE_PERCENT", (scale == Scale::Percent).to_string()),
    ];
    let mut files = checker.bundle.files.clone();
    files[0].0 = ORIGINAL.into();
    files.push(("checker.cpp".into(), fill(include_str!("templates/for_cms.cpp"), &values).into()));
    files
}

impl Writer<'_> {
    /// The files of an output validator that calls `checker`, which may be the interactor.
    pub(super) fn checker_for_icpc(&mut self, checker: &Code) -> Files {
        let judging = &self.definition.judging;
        let (first, lead) = if judging.is_interactive {
            ("interactor", "")
        } else {
            ("checker", "cat > \"$output\"\n")
        };
        let mut programs = vec![(first, checker)];
        programs.extend(judging.final_checker.as_ref().map(|code| ("checker", code)));
        let style = if judging.checker.is_some() { judging.style.name() } else { "testlib" };
        let calls: Vec<String> =
            programs.iter().map(|(name, _)| format!("as_{style} {name}")).collect();
        let values = [
            ("CALLS", lead.to_owned() + &calls.join("\n")),
            ("POINTS_ARE_PERCENT", u8::from(judging.scale == Scale::Percent).to_string()),
            ("ROUNDS_DOWN", u8::from(self.scheme.rounds_down).to_string()),
        ];
        self.scripted(include_str!("templates/checker_for_icpc.sh"), &programs, &values)
    }

    pub(super) fn validator_for_icpc(&mut self, validator: &ValidatorDefinition) -> Files {
        let file = if validator.input_file.is_some() { " /dev/stdin" } else { "" };
        let values = [("CALLS", format!("validator{file} \"$@\""))];
        self.scripted(
            include_str!("templates/validator_for_icpc.sh"),
            &[("validator", &validator.code)],
            &values,
        )
    }

    /// A folder for each program, a script that builds them all, and `run` with a function for each.
    fn scripted(
        &mut self,
        run: &str,
        programs: &[(&str, &Code)],
        values: &[(&str, String)],
    ) -> Files {
        let (mut files, mut functions) = (Files::new(), Vec::new());
        let mut build = "#!/bin/sh\nset -e\nhere=$(dirname \"$0\")\n".to_owned();
        for (name, code) in programs {
            files.extend(
                code.bundle
                    .files
                    .iter()
                    .map(|(own, contents)| (format!("{name}/{own}"), contents.clone())),
            );
            let Some(language) = code.language() else {
                self.lose(format!("{}, whose source is in no known language", code.name));
                continue;
            };
            if language.uses("{program}") || language.uses("{build}") {
                build += &format!("{}\n", command(&language.compile.0, name, code));
            }
            functions.push(format!(
                "{name}() {{\n    {} \"$@\"\n}}",
                command(&language.run.0, name, code)
            ));
        }
        let run = fill(run, &[values, &[("PROGRAMS", functions.join("\n\n"))]].concat());
        files.extend([("build".into(), build.into_bytes().into()), ("run".into(), run.into())]);
        files
    }
}

/// A command of a language as a line of shell, for a program in `$here/FOLDER`.
fn command(template: &[String], folder: &str, code: &Code) -> String {
    let quoted = |text: &str| shlex::try_quote(text).map(String::from).unwrap_or_default();
    let place = |name: &str| format!("\"$here\"/{}", quoted(&format!("{folder}/{name}")));
    let (main, _) = &code.bundle.files[0];
    let is_source =
        |name: &&String| code.language().is_some_and(|own| own.has_extension_of(name.as_ref()));
    let sources: Vec<String> = code
        .bundle
        .files
        .iter()
        .map(|(name, _)| name)
        .filter(is_source)
        .map(|name| place(name))
        .collect();
    let values = [
        ("{sources}", sources.join(" ")),
        ("{main}", place(main)),
        ("{program}", place("program")),
        ("{build}", place("")),
        ("{class}", quoted(stem(main))),
        ("{memory_mb}", "1024".into()),
        ("{stack_kb}", "65536".into()),
    ];
    let word = |word: &String| {
        let filled =
            values.iter().fold(word.clone(), |word, (name, value)| word.replace(name, value));
        let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "+-=_./:".contains(c));
        if filled != *word || is_plain { filled } else { quoted(word) }
    };
    template.iter().filter(|own| *own != "{flags}").map(word).collect::<Vec<_>>().join(" ")
}
