//! From a command, a source file or a folder of sources to a program that is ready to run.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::bundle::{Bundle, Method};
use super::command::{self, Arguments};
use super::compiler::{Compiler, is_error};
use super::language::{Language, Languages};
use super::sources::Sources;
use super::{Executor, Program, platform};
use crate::store::scratch::{self, ScratchFolder};
use crate::text::show;

pub type Built = Result<Program, BuildError>;

/// Why sources did not become a program. Unlike an `io::Error`, this is about them alone.
#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildError {
    #[error("{language} needs {tool}, which is not installed or not on the PATH")]
    NoToolchain { language: String, tool: String },
    #[error("there is no language for {0}, unless --languages adds one")]
    NoLanguage(String),
    #[error("its source file is missing")]
    NoSource,
    #[error(
        "it needs testlib.h, which was not found; set CXXFLAGS=-IFOLDER, for a folder that has it"
    )]
    NoTestlib,
    #[error("{tool} failed:\n{said}")]
    Rejected { tool: String, said: String },
}

impl BuildError {
    /// As the error of a run that cannot do without the program called `name`.
    pub fn stopping(self, name: &str) -> io::Error {
        cannot_start(name, io::Error::other(self))
    }

    /// On one line: the compiler's first error.
    pub fn brief(&self) -> String {
        let BuildError::Rejected { said, .. } = self else { return self.to_string() };
        let mut lines = said.lines().filter(|line| !line.starts_with('#'));
        let first = said.lines().find(|line| is_error(line)).or_else(|| lines.next());
        show::clip(first.unwrap_or_default().trim(), 300).into_owned()
    }
}

/// What a command has been found to name.
pub struct Recipe {
    pub name: String,
    kind: Kind,
    arguments: Arguments,
}

enum Kind {
    Executable(PathBuf),
    Sources(Box<Sources>),
    Bundle(Bundle),
}

impl Recipe {
    pub fn of_bundle(name: &str, bundle: Bundle) -> Recipe {
        Recipe { name: name.into(), kind: Kind::Bundle(bundle), arguments: Arguments::default() }
    }

    /// The language to compile, if there is anything to compile.
    pub fn compiles(&self) -> Option<&str> {
        let language = match &self.kind {
            Kind::Sources(sources) => &sources.language,
            Kind::Bundle(Bundle { method: Method::Language { language, .. }, .. }) => language,
            Kind::Bundle(Bundle { method: Method::Scripts, .. }) => return Some("build script"),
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

#[derive(Clone)]
pub struct Builder {
    pub languages: Languages,
    /// The absolute path at which programs run, in place of private folders.
    pub workdir: Option<PathBuf>,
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
            Ok(Recipe { name: command.into(), kind: self.kind(first, rest)?, arguments })
        };
        find().map_err(|error: io::Error| cannot_start(command, error))
    }

    fn kind(&self, first: &str, arguments: &[String]) -> io::Result<Kind> {
        let path = Path::new(first);
        let on_path = command::find_tool(first).filter(|_| command::is_bare(first));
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
        if let Some(extension) =
            program.extension().filter(|_| cfg!(unix) && !platform::is_executable(&program))
        {
            return Err(io::Error::other(format!(
                "it is not executable, and no language has the extension .{}; --languages can add one",
                extension.display()
            )));
        }
        Ok(Kind::Executable(program))
    }

    pub fn build(&self, executor: &dyn Executor, recipe: &Recipe) -> io::Result<Built> {
        let program = Program {
            name: recipe.name.clone(),
            arguments: recipe.arguments.clone(),
            workdir: self.workdir.clone(),
            ..Program::default()
        };
        let compiler = |workdir| Compiler { executor, workdir, shown_paths: Vec::new() };
        match &recipe.kind {
            Kind::Executable(path) => Ok(Ok(Program { start: vec![path.into()], ..program })),
            // It compiles here, where the relative paths in the user's flags lead.
            Kind::Sources(sources) => {
                compiler(env::current_dir()?).build(program, sources, ScratchFolder::new()?)
            }
            Kind::Bundle(bundle) => {
                let folder = ScratchFolder::new()?;
                let copy = folder.path().join("source");
                bundle.write_into(&copy).map_err(scratch::failure)?;
                let shown_paths = vec![(copy.clone(), bundle.origin.clone())];
                match &bundle.method {
                    Method::Language { language, entry } => {
                        let (files, shown_sources) =
                            (bundle.data_files(language), shown_paths.first().cloned());
                        let program = Program { files, shown_sources, ..program };
                        let sources = bundle.sources(&copy, language, entry.as_ref());
                        Compiler { shown_paths, ..compiler(env::current_dir()?) }
                            .build(program, &sources, folder)
                    }
                    Method::Scripts => {
                        Compiler { shown_paths, ..compiler(copy) }.run_scripts(program, folder)
                    }
                    Method::Missing => Ok(Err(BuildError::NoSource)),
                    Method::Unknown(language) => Ok(Err(BuildError::NoLanguage(language.clone()))),
                }
            }
        }
    }
}

pub(super) fn cannot_start(command: &str, cause: io::Error) -> io::Error {
    io::Error::other(format!("cannot start {command}: {cause}"))
}

fn runs_by_itself(file: &Path, language: &Language) -> bool {
    let has_shebang = || fs::read(file).is_ok_and(|text| text.starts_with(b"#!"));
    language.shebang && platform::is_executable(file) && has_shebang()
}
