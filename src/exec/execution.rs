//! One run of one program, described as data.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::Serialize;

use super::{Confinement, End, Interacted, Interaction, Limits, Reuse, Usage};
use crate::store::blob::Blob;
use crate::text::show;

/// The characters of standard error that a message shows.
const SHOWN_ERRORS: usize = 600;

pub trait Executor: Send + Sync {
    /// Whatever the program does is in [`Finished`]. An error is never the program's doing: it
    /// could not be started, the scratch space failed, or the run was cancelled.
    fn run(&self, execution: &Execution) -> io::Result<Finished>;

    fn interact(&self, interaction: &Interaction) -> io::Result<Interacted>;

    /// The result, if it is known without a run.
    fn recall(&self, _execution: &Execution) -> io::Result<Option<Finished>> {
        Ok(None)
    }

    /// How many bytes of results later runs of dpbatch could recall.
    fn cache_capacity(&self) -> u64 {
        0
    }
}

/// Each run has a private folder, which holds only `files`, `folders` and `links` at its start.
#[derive(Clone)]
pub struct Execution {
    /// What errors call the program.
    pub name: String,
    /// The program, then its arguments.
    pub words: Vec<Word>,
    /// Further arguments, which make it quicker and change nothing else.
    pub speedup_arguments: Vec<OsString>,
    /// Added to the environment that it would have.
    pub variables: Vec<(String, String)>,
    pub stdin: Blob,
    pub files: Vec<(String, Blob)>,
    pub folders: Vec<String>,
    /// Symbolic links, with their absolute targets.
    pub links: Vec<(String, PathBuf)>,
    /// The files of the private folder to read back at the end. `name/` stands for all below a
    /// folder, and `/` for all.
    pub collect: Vec<String>,
    /// Where to run, in place of the private folder.
    pub workdir: Option<PathBuf>,
    /// The scratch folder with the program's own files, which is another in each run of dpbatch.
    pub own_folder: Option<PathBuf>,
    /// The folder that its messages should name in place of the copy of its sources.
    pub origin: Option<PathBuf>,
    pub limits: Limits,
    pub sharing: Sharing,
    pub confinement: Option<Arc<Confinement>>,
    /// `None` if it must really be run.
    pub reuse: Option<Reuse>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    Literal(OsString),
    /// The absolute path of this name in the private folder.
    Private(String),
    /// With nothing between them.
    Joined(Vec<Word>),
}

impl Word {
    pub fn resolve(&self, private_folder: &Path) -> OsString {
        match self {
            Word::Literal(text) => text.clone(),
            Word::Private(name) => private_folder.join(name).into(),
            Word::Joined(parts) => parts.iter().map(|part| part.resolve(private_folder)).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Sharing {
    /// Other runs may go on meanwhile.
    SideBySide,
    /// It has the machine to itself, so that its time can be trusted.
    Alone,
}

impl Execution {
    /// A run with no input, in an empty folder.
    pub fn new(name: &str, words: impl IntoIterator<Item = OsString>, limits: Limits) -> Execution {
        Execution {
            name: name.into(),
            words: words.into_iter().map(Word::Literal).collect(),
            speedup_arguments: Vec::new(),
            variables: Vec::new(),
            stdin: Blob::default(),
            files: Vec::new(),
            folders: Vec::new(),
            links: Vec::new(),
            collect: Vec::new(),
            workdir: None,
            own_folder: None,
            origin: None,
            limits,
            sharing: Sharing::SideBySide,
            confinement: None,
            reuse: None,
        }
    }

    pub fn add_arguments(&mut self, arguments: &[String]) {
        self.words.extend(arguments.iter().map(|argument| Word::Literal(argument.into())));
    }
}

#[derive(Clone)]
pub struct Finished {
    pub end: End,
    pub usage: Usage,
    pub stdout: Blob,
    /// The start and the end of standard error, which is all of it unless it is very long.
    pub stderr: String,
    /// Those of the files to collect that exist as regular files.
    pub collected: Vec<(String, Blob)>,
    /// The names of some of what the program made in its private folder.
    pub made: Vec<String>,
    pub ended_at: SystemTime,
    /// Whether it comes from an earlier run of dpbatch.
    pub is_reused: bool,
}

impl Finished {
    pub fn file(&self, name: &str) -> Option<&Blob> {
        self.collected.iter().find(|(own, _)| own == name).map(|(_, contents)| contents)
    }

    pub fn stderr_tail(&self) -> String {
        show::clip_start(self.stderr.trim(), SHOWN_ERRORS).into_owned()
    }

    /// How it ended, with the end of standard error.
    pub fn describe(&self, limits: &Limits) -> String {
        let end = self.end.describe(limits, &self.usage);
        match &*self.stderr_tail() {
            "" => end,
            words => format!("{end}; standard error ends: {words}"),
        }
    }
}
