//! Filling in a language's commands for one build.

use std::path::{Path, PathBuf};
use std::{env, io};

use super::flags::Named;
use super::sources::Sources;
use super::{BuildError, command, java};
use crate::exec::installation::find_tool;
use crate::exec::language::Template;
use crate::exec::{Language, Word};
use crate::store::blob::Blob;
use crate::support::path::{Shown, folder_of};

/// The folder that a compiler leaves the build in.
pub const BUILD: &str = "build";

/// What the placeholders stand for in one command.
#[derive(Clone)]
pub struct Values<'a> {
    pub language: &'a Language,
    pub sources: Vec<Word>,
    main: Word,
    class: String,
    /// Its name in the private folder.
    pub program: String,
    /// Copies of sources under other names, with the paths of their originals.
    pub renamed: Vec<(String, Blob, PathBuf)>,
}

/// A command with all its placeholders filled in.
pub struct Filled {
    pub words: Vec<Word>,
    /// `None` if it starts with the program itself.
    pub tool: Option<PathBuf>,
    pub named: Named,
}

impl<'a> Values<'a> {
    /// `word` gives what a command calls a source, and `read` gives its text.
    pub fn new(
        sources: &'a Sources,
        word: &dyn Fn(&Path) -> io::Result<Word>,
        read: &dyn Fn(&Path) -> io::Result<Vec<u8>>,
    ) -> io::Result<Values<'a>> {
        let language = &sources.language;
        let mut values = Values {
            language,
            sources: sources.files.iter().map(|file| word(file)).collect::<Result<_, _>>()?,
            main: Word::Joined(Vec::new()),
            class: String::new(),
            program: format!("{BUILD}/program{}", env::consts::EXE_SUFFIX),
            renamed: Vec::new(),
        };
        if language.uses("{main}") {
            values.main = word(sources.main()?)?;
        }
        if language.uses("{class}") {
            values.name_after_classes(sources, read)?;
        }
        if language.dependency_flags.0.iter().any(|flag| flag == "-MD") {
            values.name_in_ascii(sources, read)?;
        }
        Ok(values)
    }

    /// Gives GCC a copy of each source whose path may be garbled. Headers are left where they are.
    fn name_in_ascii(
        &mut self,
        sources: &Sources,
        read: &dyn Fn(&Path) -> io::Result<Vec<u8>>,
    ) -> io::Result<()> {
        for (at, file) in sources.files.iter().enumerate() {
            if !may_be_garbled(&self.sources[at]) {
                continue;
            }
            let extension = file.extension().unwrap_or_default().display();
            let copy = format!("renamed-{at}/source.{extension}");
            self.sources[at] = Word::Private(copy.clone());
            self.renamed.push((copy, read(file)?.into(), file.clone()));
            self.sources.push(Word::Literal(format!("-iquote{}", folder_of(file).shown()).into()));
        }
        Ok(())
    }

    /// javac wants each file named after its public class, so one that is not is compiled from a copy.
    fn name_after_classes(
        &mut self,
        sources: &Sources,
        read: &dyn Fn(&Path) -> io::Result<Vec<u8>>,
    ) -> io::Result<()> {
        let mut main_classes = Vec::new();
        for (at, file) in sources.files.iter().enumerate() {
            let text = read(file)?;
            let outline = java::outline(&String::from_utf8_lossy(&text));
            main_classes.extend(outline.main_class);
            let is_misnamed = |class: &String| file.file_stem() != Some(class.as_ref());
            let needs_copy =
                |class: &String| is_misnamed(class) || may_be_garbled(&self.sources[at]);
            if let Some(class) = outline.public_class.filter(needs_copy) {
                let copy = format!("renamed-{at}/{class}.java");
                self.sources[at] = Word::Private(copy.clone());
                self.renamed.push((copy, text.into(), file.clone()));
            }
        }
        let is_main = |class: &&String| class.rsplit('.').next() == Some("Main");
        let class =
            sources.entry.as_ref().or(main_classes.iter().find(is_main)).or(main_classes.first());
        self.class = class.map_or("Main", String::as_str).into();
        Ok(())
    }

    /// `real` gives the program that a tool on the PATH stands for.
    pub fn fill(
        &self,
        Template(template): &Template,
        real: &dyn Fn(PathBuf) -> PathBuf,
    ) -> Result<Filled, BuildError> {
        let flags = variable_words(&self.language.flags_variable);
        let literal = |text: &String| Word::Literal(text.into());
        // Each with whether it is a flag, and not one of the program's own files.
        let (mut words, mut tool) = (Vec::<(Word, bool)>::new(), None);
        for word in template {
            match word.as_str() {
                _ if words.is_empty() && !word.contains('{') => {
                    let (path, arguments) = self.tool(word)?;
                    words.push((Word::Literal(tool.insert(real(path)).clone().into()), false));
                    words.extend(arguments.iter().map(|own| (literal(own), true)));
                }
                "{sources}" => words.extend(self.sources.iter().map(|own| (own.clone(), false))),
                "{flags}" => words.extend(flags.iter().map(|own| (literal(own), true))),
                _ if is_overridden(word, &flags) => {}
                _ => words.push((self.fill_word(word), !word.contains('{'))),
            }
        }
        let named = Named::anchor(words.iter_mut().filter(|own| own.1).map(|own| &mut own.0));
        Ok(Filled { words: words.into_iter().map(|(word, _)| word).collect(), tool, named })
    }

    fn fill_word(&self, word: &str) -> Word {
        let values = [
            ("{main}", self.main.clone()),
            ("{program}", Word::Private(self.program.clone())),
            ("{build}", Word::Private(BUILD.into())),
            ("{class}", Word::Literal((&self.class).into())),
        ];
        for (placeholder, value) in values {
            if let Some((before, after)) = word.split_once(placeholder) {
                return Word::Joined(vec![self.fill_word(before), value, self.fill_word(after)]);
            }
        }
        Word::Literal(word.into())
    }

    /// The tool that is usually called `usual`, and any arguments that the environment gives it.
    fn tool(&self, usual: &str) -> Result<(PathBuf, Vec<String>), BuildError> {
        let language = self.language;
        let own_tool = language.compile.0.iter().chain(&language.run.0).next();
        let mut words = variable_words(&language.tool_variable);
        if words.is_empty() || own_tool.is_none_or(|own| own != usual) {
            words = vec![usual.to_owned()];
        }
        let name = words.remove(0);
        match find_tool(&name) {
            Some(path) => Ok((path, words)),
            None => Err(BuildError::NoToolchain { language: language.name.clone(), tool: name }),
        }
    }
}

/// On Windows, GCC and javac get their arguments in the system's code page, which lacks most scripts.
fn may_be_garbled(path: &Word) -> bool {
    cfg!(windows) && !path.resolve(Path::new("")).is_ascii()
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
