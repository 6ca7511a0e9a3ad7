//! Filling in a language's commands for one build.

use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use super::language::Template;
use super::sources::Sources;
use super::{BuildError, command, java};

/// What the placeholders stand for in one build. All paths are absolute.
pub struct Values<'a> {
    pub sources: &'a Sources,
    pub files: Vec<PathBuf>,
    main: PathBuf,
    class: String,
    build: &'a Path,
    pub program: PathBuf,
}

impl<'a> Values<'a> {
    pub fn new(sources: &'a Sources, build: &'a Path) -> io::Result<Values<'a>> {
        let mut values = Values {
            sources,
            files: sources.files.iter().map(path::absolute).collect::<Result<_, _>>()?,
            main: PathBuf::new(),
            class: String::new(),
            build,
            program: build.join("program").with_extension(env::consts::EXE_EXTENSION),
        };
        if sources.language.uses("{main}") {
            values.main = path::absolute(sources.main()?)?;
        }
        if sources.language.uses("{class}") {
            values.name_after_classes()?;
        }
        Ok(values)
    }

    /// javac wants each file named after its public class, so one that is not is compiled from a copy.
    fn name_after_classes(&mut self) -> io::Result<()> {
        let mut main_classes = Vec::new();
        for (at, file) in self.files.iter_mut().enumerate() {
            let outline = java::outline(&String::from_utf8_lossy(&fs::read(&file)?));
            main_classes.extend(outline.main_class);
            if let Some(class) =
                outline.public_class.filter(|own| file.file_stem() != Some(own.as_ref()))
            {
                let folder = self.build.join(format!("source-{at}"));
                let copy = folder.join(format!("{class}.java"));
                fs::create_dir(folder).and_then(|()| fs::copy(&file, &copy))?;
                *file = copy;
            }
        }
        let is_main = |class: &&String| class.rsplit('.').next() == Some("Main");
        let class = self
            .sources
            .entry
            .as_ref()
            .or(main_classes.iter().find(is_main))
            .or(main_classes.first());
        self.class = class.map_or("Main", String::as_str).into();
        Ok(())
    }

    /// The words of `template`, starting with the absolute path of the tool.
    pub fn fill(&self, Template(template): &Template) -> Result<Vec<OsString>, BuildError> {
        let language = &self.sources.language;
        let flags = variable_words(&language.flags_variable);
        let mut words: Vec<OsString> = Vec::new();
        for word in template {
            match word.as_str() {
                _ if words.is_empty() && !word.contains('{') => words.extend(self.tool(word)?),
                "{sources}" => words.extend(self.files.iter().map(OsString::from)),
                "{flags}" => words.extend(flags.iter().map(OsString::from)),
                _ if is_overridden(word, &flags) => {}
                _ => words.push(self.fill_word(word)),
            }
        }
        Ok(words)
    }

    fn fill_word(&self, word: &str) -> OsString {
        let values: [(&str, &OsStr); 4] = [
            ("{main}", self.main.as_ref()),
            ("{program}", self.program.as_ref()),
            ("{build}", self.build.as_ref()),
            ("{class}", self.class.as_ref()),
        ];
        for (placeholder, value) in values {
            if let Some((before, after)) = word.split_once(placeholder) {
                return [&self.fill_word(before), value, &self.fill_word(after)]
                    .join(OsStr::new(""));
            }
        }
        word.into()
    }

    /// The words that start `usual`, or what the environment names in its place.
    fn tool(&self, usual: &str) -> Result<Vec<OsString>, BuildError> {
        let language = &self.sources.language;
        let own_tool = language.compile.0.iter().chain(&language.run.0).next();
        let mut words = variable_words(&language.tool_variable);
        if words.is_empty() || own_tool.is_none_or(|own| own != usual) {
            words = vec![usual.to_owned()];
        }
        let name = words.remove(0);
        let Some(path) = command::find_tool(&name) else {
            return Err(BuildError::NoToolchain { language: language.name.clone(), tool: name });
        };
        Ok([path.into()].into_iter().chain(words.into_iter().map(OsString::from)).collect())
    }
}

fn variable_words(name: &Option<String>) -> Vec<String> {
    let value = name.as_ref().and_then(|name| env::var(name).ok());
    value.and_then(|value| command::split(&value).ok()).unwrap_or_default()
}

/// Whether the user's `flags` set the same option as `ours`, which rustc refuses to have twice.
fn is_overridden(ours: &str, flags: &[String]) -> bool {
    let Some((option, _)) = ours.split_once('=').filter(|_| ours.starts_with('-')) else {
        return false;
    };
    flags.iter().any(|flag| flag.split('=').next() == Some(option))
}
