//! From a command, a source file or a folder of sources to a program that is ready to run.
//!
//! A compiler is run like any other program: it leaves the build in its private folder, from which
//! that is collected. So builds are confined and cached as runs are.

mod bundle;
pub(super) mod command;
mod compiler;
mod error;
mod flags;
pub(super) mod java;
mod placeholders;
mod precompiled;
pub(super) mod prologue;
mod recipe;
mod scripts;
mod sources;
mod workshop;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

pub(super) use self::bundle::SOURCES;
pub use self::bundle::{BuildMethod, Bundle};
pub use self::error::BuildError;
pub use self::flags::PATH_OPTIONS;
pub(super) use self::precompiled::PROLOGUE;
pub use self::recipe::Recipe;
use self::recipe::{Author, Kind};
pub use self::workshop::Workshop;
use super::caching::Purpose;
use super::{Confinement, Executor, Languages, Program, Reuse};

pub type Built = Result<Program, BuildError>;

#[derive(Clone)]
pub struct Builder {
    pub languages: Languages,
    /// The absolute path at which the user's programs run, in place of private folders.
    pub workdir: Option<PathBuf>,
    /// Whether a run of a package's program may be answered from the cache.
    reuses_runs: bool,
    workshop: Arc<Workshop>,
}

/// How far to go for a program.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Compile nothing.
    Recall,
    /// Do not compile without a precompiled header that is just being made.
    Patient,
    Full,
}

/// One program that is being built.
struct Job<'a> {
    builder: &'a Builder,
    executor: &'a dyn Executor,
    recipe: &'a Recipe,
    effort: Effort,
}

impl Builder {
    pub fn new(languages: Languages, workshop: Arc<Workshop>) -> Builder {
        Builder { languages, workdir: None, reuses_runs: false, workshop }
    }

    pub fn reusing_runs(self) -> Builder {
        Builder { reuses_runs: true, ..self }
    }

    /// `None` if it takes more than `effort`.
    pub fn try_build(
        &self,
        executor: &dyn Executor,
        recipe: &Recipe,
        effort: Effort,
    ) -> io::Result<Option<Built>> {
        if let Kind::Bundle(bundle) = &recipe.kind
            && let Some(cause) = bundle.unfit_for_this_system()
        {
            return Ok(Some(Err(BuildError::Unusable(cause))));
        }
        let job = Job { builder: self, executor, recipe, effort };
        let built = match &recipe.kind {
            Kind::Executable(path) => Ok(Program { start: vec![path.into()], ..job.program() }),
            Kind::Sources(sources) => return job.compile(sources, None),
            Kind::Bundle(bundle) => match &bundle.method {
                BuildMethod::Language { language, entry } => {
                    return job.compile(&bundle.sources(language, entry.as_ref()), Some(bundle));
                }
                BuildMethod::Scripts => return job.run_scripts(bundle),
                BuildMethod::Missing => Err(BuildError::NoSource),
                BuildMethod::Unknown(language) => Err(BuildError::NoLanguage(language.clone())),
            },
        };
        Ok(Some(built))
    }
}

impl Job<'_> {
    /// What is known of the program before it is built.
    fn program(&self) -> Program {
        let Recipe { name, arguments, author, .. } = self.recipe;
        let workdir = self.builder.workdir.clone().filter(|_| *author == Author::User);
        Program { name: name.clone(), arguments: arguments.clone(), workdir, ..Program::default() }
    }

    fn confinement(&self, tools: &[PathBuf], others: &[PathBuf]) -> Option<Arc<Confinement>> {
        let is_foreign = self.recipe.author == Author::Other;
        is_foreign.then(|| self.builder.workshop.confinement(tools, others))?
    }

    /// Says how the runs of `program` are confined and reused. They use `tools`, and read `others`.
    fn ready(&self, program: Program, tools: &[PathBuf], others: &[PathBuf]) -> Program {
        // The user's own program may read anything, and so is always run.
        let is_reused = self.builder.reuses_runs && self.recipe.author == Author::Other;
        let reuse = program.fingerprint.filter(|_| is_reused).map(|fingerprint| {
            let reads = [&self.builder.workshop.records(tools)[..], others].concat();
            Reuse::new(Purpose::Run(fingerprint), reads)
        });
        Program { reuse, confinement: self.confinement(tools, others), ..program }
    }
}
