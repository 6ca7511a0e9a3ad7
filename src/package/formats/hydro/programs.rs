//! The programs that `config.yaml` names, and how outputs are judged.

use std::io;

use super::Config;
use crate::package::draft::Draft;
use crate::package::yaml::Loose;
use crate::package::{Code, Style, ValidatorDefinition, standard};
use crate::text::pieces::Spacing;

pub fn add_programs(draft: &mut Draft, config: &Config) -> io::Result<()> {
    let load = |draft: &Draft, key: &str, named: &Option<Loose>| -> io::Result<Code> {
        let name =
            file_of(named).ok_or_else(|| draft.refuse(key, "it is needed, and names no file"))?;
        let mut code = draft.loader.load(&draft.finder().require(name)?)?;
        for node in config.judge_extra_files.iter().map(|name| draft.finder().require(name)) {
            let (node, files) = (node?, &mut code.bundle.files);
            if !draft.loader.is_source(&node) && files.iter().all(|(own, _)| *own != node.name) {
                files.push((node.name.clone(), node.read()?));
            }
        }
        Ok(code)
    };
    let checker_type = config.checker_type.as_deref().unwrap_or("default");
    let standard = file_of(&config.checker).filter(|name| !name.contains('.'));
    match (config.kind.as_deref().unwrap_or("default"), checker_type, standard) {
        ("interactive", ..) => {
            draft.definition.judging.checker = Some(load(draft, "interactor", &config.interactor)?);
            draft.definition.judging.is_interactive = true;
        }
        ("default", "default", _) => draft.rules.comparison.spacing = Spacing::Lines,
        ("default", "strict", _) => draft.rules.comparison.spacing = Spacing::LineEnds,
        ("default", "testlib", Some(name)) => match standard::comparison(name) {
            Some(comparison) => draft.rules.comparison = comparison,
            None => draft.unsupported("checker", &format!("the standard checker {name} is")),
        },
        ("default", "testlib" | "kattis" | "hustoj" | "lemon", _) => {
            let (_, style) =
                Style::ALL.into_iter().find(|(name, _)| *name == checker_type).expect("it is one");
            draft.definition.judging.checker = Some(load(draft, "checker", &config.checker)?);
            draft.definition.judging.style = style;
        }
        ("default", other, _) => draft.unsupported("checker_type", &format!("{other} is")),
        (other, ..) => draft.unsupported("type", &format!("{other} problems are")),
    }
    if file_of(&config.validator).is_some() {
        let code = load(draft, "validator", &config.validator)?;
        draft.definition.validators.push(ValidatorDefinition {
            code,
            valid_codes: &[0],
            input_file: None,
        });
    }
    for name in &config.user_extra_files {
        let node = draft.finder().require(name)?;
        if ["compile.sh", "execute.sh"].contains(&node.name.as_str()) {
            draft.unsupported("user_extra_files", &format!("a script such as {name} is"));
        } else if !draft.loader.is_source(&node) {
            // Without such a script, no further source is compiled.
            draft.definition.additions.for_others.push((node.name.clone(), node.read()?));
        }
    }
    draft.add_standard_solution()
}

/// A program is named by its file, or by a map with `file`.
fn file_of(named: &Option<Loose>) -> Option<&str> {
    match named.as_ref().map(|named| {
        if let Loose::Map(entries) = named { entries.get("file") } else { Some(named) }
    }) {
        Some(Some(Loose::Text(name))) if !name.is_empty() => Some(name),
        _ => None,
    }
}
