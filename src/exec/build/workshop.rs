//! What all the builds of one run share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, io};

use super::precompiled::Headers;
use crate::exec::caching::{Dependencies, Purpose};
use crate::exec::installation::{self, VersionManager};
use crate::exec::{Confinement, End, Execution, Executor, Hidden, Limits, Reuse};
use crate::support::lock;

#[derive(Default)]
pub struct Workshop {
    /// `None` if nothing is confined.
    hidden: Option<Hidden>,
    real_tools: Memo<PathBuf, PathBuf>,
    records: Memo<Vec<PathBuf>, Arc<[PathBuf]>>,
    confinements: Memo<[Vec<PathBuf>; 2], Arc<Confinement>>,
    pub(super) headers: Headers,
}

/// Works out each value once, while those who want it too wait.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = lock(&self.0).entry(key).or_default().clone();
        cell.get_or_init(make).clone()
    }
}

impl Workshop {
    pub fn confining(hidden: Hidden) -> Workshop {
        Workshop { hidden: Some(hidden), ..Workshop::default() }
    }

    pub(super) fn confinement(
        &self,
        tools: &[PathBuf],
        others: &[PathBuf],
    ) -> Option<Arc<Confinement>> {
        let hidden = self.hidden.as_ref()?;
        let make = || Arc::new(hidden.confinement(tools, others));
        Some(self.confinements.get([tools.into(), others.into()], make))
    }

    pub(super) fn records(&self, tools: &[PathBuf]) -> Arc<[PathBuf]> {
        self.records.get(tools.into(), || installation::records(tools).into())
    }

    /// What a version manager's stand-in would start. Keys must follow that, and it starts sooner.
    pub(super) fn real_tool(&self, executor: &dyn Executor, tool: PathBuf) -> PathBuf {
        let ask = || ask(executor, &VersionManager::of(&tool)?, &tool).ok().flatten();
        self.real_tools.get(tool.clone(), || ask().unwrap_or(tool.clone()))
    }
}

fn ask(
    executor: &dyn Executor,
    manager: &VersionManager,
    tool: &Path,
) -> io::Result<Option<PathBuf>> {
    let name = tool.file_name().unwrap_or_default().into();
    let (words, here) =
        ([manager.program.clone().into(), "which".into(), name], env::current_dir()?);
    let mut execution = Execution::new(&manager.name, words, Limits::JURY);
    // pyenv takes 50 ms to answer, which is as long as all the rest of a run that reuses everything.
    if manager.name == "pyenv" {
        let chosen = here.ancestors().map(|folder| folder.join(".python-version"));
        let own = ["version", "versions", "shims"].map(|name| manager.root.join(name));
        let reads: Vec<PathBuf> = chosen.chain(own).collect();
        execution.reuse = Some(Reuse::new(Purpose::Preparation(Dependencies::Known), reads));
    }
    execution.workdir = Some(here);
    let run = executor.run(&execution)?;
    let real = PathBuf::from(String::from_utf8_lossy(&run.stdout.head(4096)?).trim());
    Ok((run.end == End::Exited(0) && real.is_absolute() && real.is_file()).then_some(real))
}
