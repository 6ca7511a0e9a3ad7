//! A program that is ready to run.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::command::Arguments;
use super::caching::{Dependencies, Purpose};
use super::installation::{self, find_tool};
use super::{Confinement, End, Execution, Executor, Finished, Language, Limits, Reuse, platform};
use crate::store::blob::Blob;
use crate::store::digest::{self, Digest};
use crate::store::scratch::{self, ScratchFolder};

/// The most stack that a virtual machine is told to take. Java refuses more than 1 GiB.
const MOST_MANAGED_STACK: u64 = 512 << 20;

#[derive(Default)]
pub struct Program {
    /// As the user knows it.
    pub name: String,
    /// What starts it. `{memory_mb}` and `{stack_kb}` are filled in for each run.
    pub(super) start: Vec<OsString>,
    pub toolchain: Option<Toolchain>,
    /// What each run finds in its folder.
    pub(super) files: Vec<(String, Blob)>,
    pub(super) arguments: Arguments,
    pub(super) workdir: Option<PathBuf>,
    pub(super) origin: Option<PathBuf>,
    pub(super) extra_memory: u64,
    pub(super) out_of_memory: Option<String>,
    pub(super) build: Option<Installed>,
    /// Of what was built. `None` for what is run where it lies, and so may read more.
    pub(super) fingerprint: Option<Digest>,
    pub(super) confinement: Option<Arc<Confinement>>,
    pub(super) reuse: Option<Reuse>,
}

/// A program's own files, in a scratch folder.
pub(super) struct Installed {
    folder: ScratchFolder,
    pub digest: Digest,
}

impl Installed {
    pub fn new(files: &[(String, Blob)]) -> io::Result<Installed> {
        let (folder, mut digests) = (ScratchFolder::new()?, Vec::new());
        for (name, contents) in files {
            platform::write_runnable(folder.path(), name, contents).map_err(scratch::failure)?;
            digests.push((name, contents.digest()?));
        }
        digests.sort();
        Ok(Installed { folder, digest: digest::of_value(&digests) })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// The compiler or the interpreter of a program.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Toolchain {
    language: String,
    tool: PathBuf,
    version_argument: String,
}

impl Toolchain {
    pub(super) fn new(language: &Language, tool: &Path) -> Toolchain {
        let version_argument = language.version_argument.as_deref().unwrap_or("--version").into();
        Toolchain { language: language.name.clone(), tool: tool.into(), version_argument }
    }

    /// The language and the tool, as in `C++: g++`.
    pub fn name(&self) -> String {
        format!("{}: {}", self.language, installation::tool_name(&self.tool))
    }

    /// The same, with what the tool says of its version.
    pub fn describe(&self, executor: &dyn Executor) -> io::Result<String> {
        let words = [self.tool.clone().into(), self.version_argument.clone().into()];
        let reads = installation::records(std::slice::from_ref(&self.tool));
        let reuse = Some(Reuse::new(Purpose::Preparation(Dependencies::Known), reads));
        let run = executor
            .run(&Execution { reuse, ..Execution::new(&self.language, words, Limits::JURY) })?;
        let said = String::from_utf8_lossy(&run.stdout.head(1000)?).into_owned() + &run.stderr;
        Ok(
            match said
                .lines()
                .find(|line| !line.is_empty() && !line.contains("warning"))
                .filter(|_| run.end == End::Exited(0))
            {
                Some(version) => format!("{}, {}", self.name(), version.trim()),
                None => self.name(),
            },
        )
    }
}

impl Program {
    /// A run of it, with no input.
    pub fn execution(&self, limits: Limits) -> Execution {
        // Half leaves room on the real stack for the virtual machine's own frames.
        let stack = (limits.memory / 2).min(MOST_MANAGED_STACK);
        let fill = |word: &OsString| match word.to_str() {
            Some(text) if text.contains('{') => text
                .replace("{memory_mb}", &(limits.memory >> 20).to_string())
                .replace("{stack_kb}", &(stack >> 10).to_string())
                .into(),
            _ => word.clone(),
        };
        let words = self.start.iter().map(fill).chain(self.arguments.words.iter().cloned());
        let limits = Limits { memory: limits.memory.saturating_add(self.extra_memory), ..limits };
        Execution {
            files: self.files.clone(),
            links: self.arguments.links.clone(),
            workdir: self.workdir.clone(),
            own_folder: self.build.as_ref().map(|build| build.path().into()),
            origin: self.origin.clone(),
            confinement: self.confinement.clone(),
            reuse: self.reuse.clone(),
            ..Execution::new(&self.name, words, limits)
        }
    }

    /// Whether both were built to the same bytes, and get the same arguments and files.
    pub fn is_same_as(&self, other: &Program) -> bool {
        let files = |own: &Program| -> Vec<_> {
            own.files
                .iter()
                .map(|(name, contents)| (name.clone(), contents.digest().ok()))
                .collect()
        };
        self.fingerprint.is_some()
            && self.fingerprint == other.fingerprint
            && self.arguments.words == other.arguments.words
            && files(self) == files(other)
    }

    /// The position in an execution's words at which the program's own arguments start.
    ///
    /// In `python3 v.py a b` they start after the script. `None` if nothing shows where, as in
    /// `java -cp build Main a b`.
    pub fn arguments_start(&self) -> Option<usize> {
        let is_installed = |program: &OsString| {
            let name = Path::new(program).file_name().and_then(|name| name.to_str());
            name.and_then(find_tool).is_some()
        };
        match &self.start[..] {
            [program] if self.build.is_none() && is_installed(program) => {
                let script = self.arguments.words.iter().position(|word| Path::new(word).is_file());
                script.map(|at| at + 2)
            }
            start => Some(start.len()),
        }
    }

    /// Whether a run crashed because its virtual machine reached the memory limit.
    pub fn ran_out_of_memory(&self, run: &Finished) -> bool {
        self.out_of_memory.as_ref().is_some_and(|said| run.stderr.contains(said))
    }

    #[cfg(test)]
    pub fn stand_in(command: &str) -> Program {
        let mut words = command.split(' ').map(OsString::from);
        let start = Vec::from_iter(words.next());
        let arguments = Arguments { words: words.collect(), links: Vec::new() };
        Program { name: command.into(), start, arguments, ..Program::default() }
    }
}
