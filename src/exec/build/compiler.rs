//! Building a program in one of the table's languages.

use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use super::error::cannot_start;
use super::placeholders::{BUILD, Filled, Values};
use super::precompiled::{self, COMPILED, PROLOGUE, State};
use super::sources::Sources;
use super::{BuildError, Built, Bundle, Effort, Job, SOURCES, prologue};
use crate::exec::caching::{Dependencies, Purpose};
use crate::exec::language::{Language, Template};
use crate::exec::program::{Installed, Toolchain};
use crate::exec::{End, Execution, Finished, Limits, Program, Reuse, Word, installation, platform};
use crate::store::blob::Blob;
use crate::store::scratch;
use crate::support::path::{Shown, folder_of, has_extension};

/// The sources of one build.
struct Unit<'a> {
    sources: &'a Sources,
    /// `None` for the user's own files, which are compiled where they are.
    bundle: Option<&'a Bundle>,
    copy: Vec<(String, Blob)>,
}

impl Unit<'_> {
    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        if self.bundle.is_none() {
            return fs::read(file);
        }
        let found = self.copy.iter().find(|(name, _)| Path::new(name) == file);
        found.ok_or(io::ErrorKind::NotFound)?.1.head(u64::MAX)
    }

    /// `in_copy` gives what a command calls a file of the copy.
    fn values(&self, in_copy: fn(String) -> Word) -> io::Result<Values<'_>> {
        let word = |file: &Path| match self.bundle {
            Some(_) => Ok(in_copy(file.shown().into_owned())),
            None => Ok(Word::Literal(path::absolute(file)?.into())),
        };
        Values::new(self.sources, &word, &|file| self.read(file))
    }
}

impl Job<'_> {
    pub(super) fn compile(
        &self,
        sources: &Sources,
        bundle: Option<&Bundle>,
    ) -> io::Result<Option<Built>> {
        let unit = Unit { sources, bundle, copy: bundle.map(Bundle::copy).unwrap_or_default() };
        let language = &sources.language;
        // With relative paths, the same sources give the same program wherever they are compiled.
        let [to_compile, to_run] = [|path: String| Word::Literal(path.into()), Word::Private]
            .map(|word| unit.values(word).map_err(|error| cannot_start(&self.recipe.name, error)));
        let (values, to_run) = (to_compile?, to_run?);
        let (compile, start) =
            match (self.fill(&values, &language.compile), self.fill(&to_run, &language.run)) {
                (Ok(compile), Ok(start)) => (compile, start),
                (Err(missing), _) | (_, Err(missing)) => return Ok(Some(Err(missing))),
            };

        let mut files = if language.runs_sources() { unit.copy.clone() } else { Vec::new() };
        if !compile.words.is_empty() {
            let Some(run) = self.run_compiler(&unit, &values, &compile, &start)? else {
                return Ok(None);
            };
            if run.end != End::Exited(0) {
                return complaint(&run, &unit, &values, &compile).map(|error| Some(Err(error)));
            }
            files.extend(run.collected);
        }
        let installed = Installed::new(&files)?;
        platform::reserve_stack(&installed.path().join(&values.program))
            .map_err(scratch::failure)?;
        let is_whole = bundle.is_some() || !language.runs_sources();
        let tool = compile.tool.as_ref().or(start.tool.as_ref());
        let mut modules = Vec::new();
        for tool in start.tool.iter().filter(|_| bundle.is_some()) {
            modules.extend(installation::imported_modules(tool, &unit.copy)?);
        }
        let program = Program {
            start: start.words.iter().map(|word| word.resolve(installed.path())).collect(),
            toolchain: tool.map(|tool| Toolchain::new(language, tool)),
            files: bundle.map(|bundle| bundle.data_files(language)).unwrap_or_default(),
            origin: bundle.map(|bundle| bundle.origin.clone()),
            extra_memory: language.extra_memory_mb << 20,
            out_of_memory: language.out_of_memory.clone(),
            fingerprint: is_whole.then_some(installed.digest),
            build: Some(installed),
            ..self.program()
        };
        // A program may load libraries from its compiler's folders, and from those of its flags.
        let mut others = compile.named.files;
        others.retain(|file| has_extension(file, &["so", "dylib"]));
        others.extend(start.named.files);
        let tools: Vec<PathBuf> = compile.tool.into_iter().chain(start.tool).collect();
        let mut program = self.ready(program, &tools, &others);
        program.reuse.iter_mut().for_each(|reuse| reuse.also_reads(&modules));
        Ok(Some(Ok(program)))
    }

    fn fill(&self, values: &Values, template: &Template) -> Result<Filled, BuildError> {
        values.fill(template, &|tool| self.builder.workshop.real_tool(self.executor, tool))
    }

    /// `None` if that takes more than the job's effort.
    fn run_compiler(
        &self,
        unit: &Unit,
        values: &Values,
        compile: &Filled,
        start: &Filled,
    ) -> io::Result<Option<Finished>> {
        let mut execution = self.compiler_execution(unit, compile, start.tool.as_ref());
        execution.files = unit.copy.clone();
        execution.files.extend(values.renamed.iter().map(|own| (own.0.clone(), own.1.clone())));
        (execution.folders, execution.collect) = (vec![BUILD.into()], vec![format!("{BUILD}/")]);
        match unit.bundle {
            Some(bundle) => execution.origin = Some(bundle.origin.clone()),
            None => {
                // It runs here, where the user's tools expect to.
                execution.workdir = Some(env::current_dir()?);
                let sources: Vec<_> = unit.sources.files.iter().flat_map(path::absolute).collect();
                execution.reuse.iter_mut().for_each(|reuse| reuse.also_reads(&sources));
            }
        }
        if compile.tool.as_deref().is_some_and(|tool| is_wrapper(values.language, tool)) {
            execution.reuse = None;
        }
        let known = self.executor.recall(&execution)?;
        if known.is_some() || self.effort == Effort::Recall {
            return Ok(known);
        }
        let header = self.precompiled_header(unit, values, compile)?;
        match &header {
            State::Pending if self.effort == Effort::Patient => return Ok(None),
            State::Ready(folder) => {
                execution.speedup_arguments = precompiled::flags(folder.path());
                execution.own_folder = Some(folder.path().into());
            }
            State::Pending | State::Unavailable => {}
        }
        self.executor.run(&execution).map(Some)
    }

    /// With no files yet. `runner` is the language's other tool, which a compiler may itself need.
    fn compiler_execution(
        &self,
        unit: &Unit,
        compile: &Filled,
        runner: Option<&PathBuf>,
    ) -> Execution {
        let (language, Filled { words, tool, named }) = (&unit.sources.language, compile);
        let tools: Vec<PathBuf> = tool.iter().chain(runner).cloned().collect();
        let mut execution = Execution::new(&tool_name(compile), [], Limits::COMPILER);
        execution.words = words.clone();
        execution.add_arguments(&language.dependency_flags.0);
        execution.confinement = self.confinement(&tools, &named.readable());

        let is_closed = unit.bundle.is_some() && named.folders.is_empty();
        let dependencies = if named.has_more_flags {
            None
        } else if !language.dependency_flags.0.is_empty() {
            Some(Dependencies::Printed { searched: named.folders.clone() })
        } else {
            (language.reads_only_sources || is_closed).then_some(Dependencies::Known)
        };
        let reads = [&self.builder.workshop.records(&tools)[..], &named.files].concat();
        execution.reuse = dependencies.map(|own| Reuse::new(Purpose::Build(own), reads));
        execution
    }

    fn precompiled_header(
        &self,
        unit: &Unit,
        values: &Values,
        compile: &Filled,
    ) -> io::Result<State> {
        let language = values.language;
        let is_forced = |word: &Word| {
            let flags = ["-include", "-imacros", "-Wp,"];
            matches!(word, Word::Literal(own) if flags.iter().any(|flag| own.as_encoded_bytes().starts_with(flag.as_bytes())))
        };
        // Flags that name a scratch folder never come again.
        let is_passing = compile.named.folders.iter().any(|folder| scratch::holds(folder));
        if language.precompiled.is_empty() || is_passing || compile.words.iter().any(is_forced) {
            return Ok(State::Unavailable);
        }
        let mut included = Vec::new();
        for source in &unit.sources.files {
            // What a header in another folder includes would be looked for there.
            let beside = |name: &str| {
                (!name.contains('/')).then(|| unit.read(&folder_of(source).join(name)).ok())?
            };
            included.push(prologue::standard_headers(&unit.read(source)?, &beside));
        }
        let is_in_all = |header: &str| included.iter().all(|own| own.contains(header));
        let mut sets = language.precompiled.iter().map(|set| set.split_whitespace());
        let Some(set) = sets.find(|set| set.clone().all(is_in_all)) else {
            return Ok(State::Unavailable);
        };

        let sources = ["-c", "-x", "c++-header", PROLOGUE, "-x", "none"];
        let mut values = values.clone();
        values.sources = sources.map(|word| Word::Literal(word.into())).into();
        values.program = COMPILED.into();
        let Ok(compile) = self.fill(&values, &language.compile) else {
            return Ok(State::Unavailable);
        };
        let mut precompiling = self.compiler_execution(unit, &compile, None);
        let lines: String = set.map(|header| format!("#include <{header}>\n")).collect();
        (precompiling.files, precompiling.collect) =
            (vec![(PROLOGUE.into(), lines.as_str().into())], vec![COMPILED.into()]);
        let Some(reuse) = &mut precompiling.reuse else { return Ok(State::Unavailable) };
        reuse.purpose =
            Purpose::Preparation(Dependencies::Printed { searched: compile.named.folders });
        self.builder.workshop.headers.get(self.executor, &precompiling)
    }
}

/// Whether the user has put a script in a compiler's place. It may read flags or choose a compiler
/// in ways that no key can follow.
fn is_wrapper(language: &Language, tool: &Path) -> bool {
    let is_chosen = language.tool_variable.as_ref().is_some_and(|name| env::var_os(name).is_some());
    is_chosen && installation::is_script(tool)
}

fn tool_name(command: &Filled) -> String {
    command.tool.as_deref().map(installation::tool_name).unwrap_or_default()
}

/// What the compiler said, with the paths that the user knows.
fn complaint(
    run: &Finished,
    unit: &Unit,
    values: &Values,
    compile: &Filled,
) -> io::Result<BuildError> {
    let mut said = run.stderr.clone();
    if values.language.dependency_flags.0.is_empty() {
        said += &String::from_utf8_lossy(&run.stdout.head(1 << 16)?);
    }
    for (copy, _, original) in &values.renamed {
        said = said.replace(copy, &original.shown());
    }
    match unit.bundle {
        Some(bundle) => {
            said = said.replace(&format!("{SOURCES}/"), &bundle.origin.join("").shown())
        }
        None => {
            for file in &unit.sources.files {
                said = said.replace(&*path::absolute(file)?.to_string_lossy(), &file.shown());
            }
        }
    }
    BuildError::of(run, said, tool_name(compile), Some(&values.language.name))
}
