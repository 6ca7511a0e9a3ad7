//! Running compilers and build scripts, and telling what they complain of.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::build::{Built, cannot_start};
use super::placeholders::Values;
use super::program::Toolchain;
use super::sources::Sources;
use super::{BuildError, End, Execution, Executor, Limits, Program, platform};
use crate::store::scratch::{self, ScratchFolder};

/// The lines of a complaint that are kept.
const SHOWN_LINES: usize = 30;

pub struct Compiler<'a> {
    pub executor: &'a dyn Executor,
    pub workdir: PathBuf,
    /// Each path that the compiler sees, with the one that the user knows.
    pub shown_paths: Vec<(PathBuf, PathBuf)>,
}

impl Compiler<'_> {
    pub fn build(
        mut self,
        program: Program,
        sources: &Sources,
        folder: ScratchFolder,
    ) -> io::Result<Built> {
        let language = &sources.language;
        let values = Values::new(sources, folder.path())
            .map_err(|error| cannot_start(&program.name, error))?;
        let [compile, start] = match [&language.compile, &language.run].map(|own| values.fill(own))
        {
            [Ok(compile), Ok(start)] => [compile, start],
            [Err(missing), _] | [_, Err(missing)] => return Ok(Err(missing)),
        };
        let toolchain = Toolchain::new(language, compile.first().unwrap_or(&start[0]));
        if !compile.is_empty() {
            self.shown_paths.splice(..0, values.files.iter().cloned().zip(sources.files.clone()));
            if let Some(rejected) = self.run(compile, Some(&language.name))? {
                return Ok(Err(rejected));
            }
            platform::reserve_stack(&values.program).map_err(scratch::failure)?;
        }
        Ok(Ok(Program {
            start,
            toolchain: Some(toolchain),
            extra_memory: language.extra_memory_mb << 20,
            out_of_memory: language.out_of_memory.clone(),
            build: Some(folder),
            ..program
        }))
    }

    pub fn run_scripts(self, mut program: Program, folder: ScratchFolder) -> io::Result<Built> {
        let [build, run] = ["build", "run"].map(|name| self.workdir.join(name));
        if build.exists()
            && let Some(rejected) = self.run(vec![build.into()], None)?
        {
            return Ok(Err(rejected));
        }
        if !run.is_file() || (cfg!(unix) && !platform::is_executable(&run)) {
            let said = "error: it made no executable file called run".into();
            return Ok(Err(BuildError::Rejected { tool: "build".into(), said }));
        }
        // A validator's script may count on finding its own files in the folder that it runs in.
        for entry in self.workdir.read_dir()? {
            let entry = entry?;
            program.arguments.links.push((entry.file_name().display().to_string(), entry.path()));
        }
        Ok(Ok(Program { start: vec![run.into()], build: Some(folder), ..program }))
    }

    fn run(&self, words: Vec<OsString>, language: Option<&str>) -> io::Result<Option<BuildError>> {
        let tool = Path::new(&words[0]).file_name().unwrap_or_default().display().to_string();
        let workdir = Some(self.workdir.clone());
        let execution = Execution { workdir, ..Execution::new(&tool, words, Limits::COMPILER) };
        let run = self.executor.run(&execution)?;
        if run.end == End::Exited(0) {
            return Ok(None);
        }
        // A version manager leaves a stand-in on the PATH for a tool that is not there.
        if run.end == End::Exited(127)
            && let Some(language) = language
        {
            return Ok(Some(BuildError::NoToolchain { language: language.into(), tool }));
        }
        let mut said = run.stderr.clone() + &String::from_utf8_lossy(&run.stdout.head(1 << 16)?);
        if said.contains("No space left on device") {
            return Err(scratch::failure(format_args!("{tool} found no space left")));
        }
        // As GCC and Clang say it.
        if said.contains("testlib.h: No such file") || said.contains("'testlib.h' file not found") {
            return Ok(Some(BuildError::NoTestlib));
        }
        if !matches!(run.end, End::Exited(_)) || said.trim().is_empty() {
            let end = run.end.describe(&Limits::COMPILER, &run.usage);
            said = format!("error: the compiler did not finish: {end}\n{said}");
        }
        for (compiled, shown) in &self.shown_paths {
            said = said.replace(&*compiled.to_string_lossy(), &shown.to_string_lossy());
        }
        // The first error may come after a page of warnings.
        let lines: Vec<&str> = said.trim().lines().collect();
        let first_error = lines.iter().position(|line| is_error(line)).unwrap_or(0);
        let skipped = if first_error < SHOWN_LINES / 2 { 0 } else { first_error };
        let said = lines.into_iter().skip(skipped).take(SHOWN_LINES).collect::<Vec<_>>().join("\n");
        Ok(Some(BuildError::Rejected { tool, said }))
    }
}

pub fn is_error(line: &str) -> bool {
    let line = line.to_lowercase();
    ["error:", "error[", "fatal:", "undefined reference", "multiple definition"]
        .iter()
        .any(|mark| line.contains(mark))
}
