//! From a command, a source file or a folder of sources to a program that is ready to run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::command::{self, Arguments};
use super::language::{Language, Languages};
use super::placeholders::Values;
use super::sources::Sources;
use super::{End, Execution, Executor, Limits, Program, platform};
use crate::store::scratch::{self, ScratchFolder};
use crate::text::show;

/// The lines of a compiler's complaint that are kept.
const SHOWN_LINES: usize = 30;

/// Why sources did not become a program. Unlike an `io::Error`, this is about them alone.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("{language} needs {tool}, which is not installed or not on the PATH")]
    NoToolchain { language: String, tool: String },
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
        let is_error = |line: &&str| {
            let line = line.to_lowercase();
            ["error:", "error[", "fatal:"].iter().any(|mark| line.contains(mark))
        };
        let mut lines = said.lines().filter(|line| !line.starts_with('#'));
        let first = said.lines().find(is_error).or_else(|| lines.next());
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
}

impl Recipe {
    /// The language to compile, if there is anything to compile.
    pub fn compiles(&self) -> Option<&str> {
        match &self.kind {
            Kind::Sources(sources) if !sources.language.compile.0.is_empty() => {
                Some(&sources.language.name)
            }
            _ => None,
        }
    }
}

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
        command::find_program(first).map(Kind::Executable)
    }

    pub fn build(
        &self,
        executor: &dyn Executor,
        recipe: &Recipe,
    ) -> io::Result<Result<Program, BuildError>> {
        let program = Program {
            name: recipe.name.clone(),
            arguments: recipe.arguments.clone(),
            workdir: self.workdir.clone(),
            ..Program::default()
        };
        let sources = match &recipe.kind {
            Kind::Executable(path) => {
                return Ok(Ok(Program { start: vec![path.into()], ..program }));
            }
            Kind::Sources(sources) => sources,
        };
        let (language, folder) = (&sources.language, ScratchFolder::new()?);
        let values = Values::new(sources, folder.path())
            .map_err(|error| cannot_start(&recipe.name, error))?;
        let [compile, start] = match [&language.compile, &language.run].map(|own| values.fill(own))
        {
            [Ok(compile), Ok(start)] => [compile, start],
            [Err(missing), _] | [_, Err(missing)] => return Ok(Err(missing)),
        };
        if !compile.is_empty() {
            if let Some(rejected) = run_compiler(executor, compile, &values)? {
                return Ok(Err(rejected));
            }
            platform::reserve_stack(&values.program).map_err(scratch::failure)?;
        }
        Ok(Ok(Program {
            start,
            extra_memory: language.extra_memory_mb << 20,
            out_of_memory: language.out_of_memory.clone(),
            build: Some(folder),
            ..program
        }))
    }
}

fn run_compiler(
    executor: &dyn Executor,
    words: Vec<OsString>,
    values: &Values,
) -> io::Result<Option<BuildError>> {
    let tool = Path::new(&words[0]).file_name().unwrap_or_default().display().to_string();
    // It runs here, where the relative paths in the user's flags lead.
    let workdir = Some(env::current_dir()?);
    let execution = Execution { workdir, ..Execution::new(&tool, words, Limits::COMPILER) };
    let run = executor.run(&execution)?;
    if run.end == End::Exited(0) {
        return Ok(None);
    }
    let mut said = run.stderr.clone() + &String::from_utf8_lossy(&run.stdout.head(1 << 16)?);
    if said.contains("No space left on device") {
        return Err(scratch::failure(format_args!("{tool} found no space left")));
    }
    if !matches!(run.end, End::Exited(_)) || said.trim().is_empty() {
        let end = run.end.describe(&Limits::COMPILER, &run.usage);
        said = format!("error: the compiler did not finish: {end}\n{said}");
    }
    for (compiled, given) in values.files.iter().zip(&values.sources.files) {
        said = said.replace(&*compiled.to_string_lossy(), &given.to_string_lossy());
    }
    let said = said.trim().lines().take(SHOWN_LINES).collect::<Vec<_>>().join("\n");
    Ok(Some(BuildError::Rejected { tool, said }))
}

fn cannot_start(command: &str, cause: io::Error) -> io::Error {
    io::Error::other(format!("cannot start {command}: {cause}"))
}

fn runs_by_itself(file: &Path, language: &Language) -> bool {
    let has_shebang = || fs::read(file).is_ok_and(|text| text.starts_with(b"#!"));
    language.shebang && platform::is_executable(file) && has_shebang()
}
