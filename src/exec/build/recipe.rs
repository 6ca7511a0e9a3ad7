//! Finding what a command names: a program, a source file or a folder of sources.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::command::{self, Arguments};
use super::error::cannot_start;
use super::sources::Sources;
use super::{BuildMethod, Builder, Bundle};
use crate::exec::installation::find_tool;
use crate::exec::{Language, platform};

/// What a command has been found to name.
pub struct Recipe {
    pub name: String,
    pub(super) kind: Kind,
    pub(super) arguments: Arguments,
    pub(super) author: Author,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    User,
    /// It comes from a package or a contestant, and so is confined.
    Other,
}

pub(super) enum Kind {
    Executable(PathBuf),
    Sources(Box<Sources>),
    Bundle(Bundle),
}

impl Recipe {
    pub fn of_bundle(name: &str, bundle: Bundle) -> Recipe {
        let (kind, arguments) = (Kind::Bundle(bundle), Arguments::default());
        Recipe { name: name.into(), kind, arguments, author: Author::Other }
    }

    /// Orders builds by how long they are likely to take.
    pub fn bulk(&self) -> (bool, u64) {
        let Kind::Bundle(bundle) = &self.kind else { return (true, 0) };
        let is_interpreted = matches!(&bundle.method, BuildMethod::Language { language, .. } if language.runs_sources());
        (!is_interpreted, bundle.files.iter().map(|(_, contents)| contents.len()).sum())
    }

    /// The language to compile, if there is anything to compile.
    pub fn compiles(&self) -> Option<&str> {
        let language = match &self.kind {
            Kind::Sources(sources) => &sources.language,
            Kind::Bundle(Bundle { method: BuildMethod::Language { language, .. }, .. }) => language,
            Kind::Bundle(Bundle { method: BuildMethod::Scripts, .. }) => {
                return Some("build script");
            }
            _ => return None,
        };
        (!language.compile.0.is_empty()).then_some(&language.name)
    }

    /// The language of its sources, if it is to be built from any where they are.
    pub fn language(&self) -> Option<&Language> {
        if let Kind::Sources(sources) = &self.kind { Some(&sources.language) } else { None }
    }

    /// The file or the folder that the command starts with.
    pub fn path(&self) -> io::Result<PathBuf> {
        Ok(command::split(&self.name)?.into_iter().next().unwrap_or_default().into())
    }

    /// The same command, built from `bundle`.
    pub fn with_bundle(self, bundle: Bundle) -> Recipe {
        Recipe { kind: Kind::Bundle(bundle), ..self }
    }
}

impl Builder {
    /// Finds what `command` names, and builds nothing yet.
    pub fn recipe(&self, command: &str) -> io::Result<Recipe> {
        let find = || {
            let words = command::split(command)?;
            let (first, rest) =
                words.split_first().ok_or_else(|| io::Error::other("the command is empty"))?;
            let arguments =
                Arguments::anchor(first, rest, self.workdir.as_deref(), &self.languages);
            let kind = self.kind(first, rest)?;
            let name = command::with_slashes(command);
            Ok(Recipe { name, kind, arguments, author: Author::User })
        };
        find().map_err(|error: io::Error| cannot_start(command, error))
    }

    fn kind(&self, first: &str, arguments: &[String]) -> io::Result<Kind> {
        let path = Path::new(first);
        let on_path = find_tool(first).filter(|_| command::is_bare(first));
        // In `java -cp java Main`, a folder called java is not the program.
        if path.is_dir() && (on_path.is_none() || arguments.is_empty()) {
            return match (Sources::find(path, &self.languages)?, on_path) {
                (Some(_), Some(there)) => Err(command::ambiguous(first, &there)),
                (Some(sources), None) => Ok(Kind::Sources(Box::new(sources))),
                (None, Some(there)) => Ok(Kind::Executable(there)),
                (None, None) => Err(io::Error::other("it is a folder with no source files")),
            };
        }
        let is_source = self.languages.of_file(path).is_some_and(|language| {
            (path.exists() || on_path.is_none()) && !runs_by_itself(path, language)
        });
        if is_source && let Some(sources) = Sources::find(path, &self.languages)? {
            return Ok(Kind::Sources(Box::new(sources)));
        }
        let program = command::find_program(first)?;
        if let Some(extension) = program.extension().filter(|_| !platform::is_executable(&program))
        {
            return Err(io::Error::other(format!(
                "it is not executable, and no language has the extension .{}; --languages can add one",
                extension.display()
            )));
        }
        Ok(Kind::Executable(program))
    }
}

fn runs_by_itself(file: &Path, language: &Language) -> bool {
    let has_shebang = || fs::read(file).is_ok_and(|text| text.starts_with(b"#!"));
    language.shebang && platform::is_executable(file) && has_shebang()
}
