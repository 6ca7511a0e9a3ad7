//! The executor that runs nothing twice.
//!
//! The [`key`] of a result follows from the execution, with what it reads [`outside`] its folder.
//! Limits on time are kept in the [`entry`] instead, since a result may hold under others too.

mod entry;
pub(super) mod external;
mod key;
mod reused;

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use serde::Serialize;

use self::entry::{Entry, KeptRun};
use self::external::ExternalFiles;
pub use self::reused::Reused;
use self::reused::Share;
use super::build::SOURCES;
use super::{End, Execution, Executor, Finished, Interacted, Interaction, Side};
use crate::store::cache::{self, Cache};
use crate::store::digest::{self, Digest};
use crate::support::lock;
use crate::support::path::Shown;

/// The room for what is needed twice in one run, where there is no cache to keep it in.
const TEMPORARY_BYTES: u64 = 256 << 20;

/// All that a result depends on, and that the execution does not hold.
#[derive(Clone)]
pub struct Reuse {
    pub(super) purpose: Purpose,
    /// Files and folders outside its own. Of a folder, only the names in it count.
    pub(super) reads: Arc<[PathBuf]>,
    /// Tells apart runs that are meant to be made twice.
    pub repetition: u8,
}

#[derive(Clone)]
pub(super) enum Purpose {
    /// A run of the program with this fingerprint.
    Run(Digest),
    Build(Dependencies),
    /// Something that the user has not asked for, and is not told of.
    Preparation(Dependencies),
}

#[derive(Clone)]
pub(super) enum Dependencies {
    Known,
    /// It prints what else it has read as rules for `make`, after looking in these folders.
    Printed {
        searched: Vec<PathBuf>,
    },
}

impl Reuse {
    pub(super) fn new(purpose: Purpose, reads: impl Into<Arc<[PathBuf]>>) -> Reuse {
        Reuse { purpose, reads: reads.into(), repetition: 0 }
    }

    pub(super) fn also_reads(&mut self, paths: &[PathBuf]) {
        self.reads = [&self.reads[..], paths].concat().into();
    }
}

#[derive(Clone, Copy)]
pub struct CacheSettings {
    pub most_bytes: u64,
    /// Whether what earlier runs have left is passed over, and replaced.
    pub is_fresh: bool,
}

impl Default for CacheSettings {
    fn default() -> CacheSettings {
        CacheSettings { most_bytes: 2 << 30, is_fresh: false }
    }
}

pub struct Caching {
    inner: Box<dyn Executor>,
    pub settings: CacheSettings,
    /// It is opened when it is first needed.
    cache: OnceLock<Option<Cache>>,
    trouble: OnceLock<String>,
    external: ExternalFiles,
    /// Tells our entries from those of other runs of dpbatch.
    author: u64,
    reused: Mutex<Reused>,
}

/// The runs of one execution or of one interaction.
struct Results {
    runs: Vec<Finished>,
    dialogue: Option<(Side, String)>,
}

impl Caching {
    pub fn new(inner: impl Executor + 'static) -> Caching {
        Caching {
            inner: Box::new(inner),
            settings: CacheSettings::default(),
            cache: OnceLock::new(),
            trouble: OnceLock::new(),
            external: ExternalFiles::default(),
            author: RandomState::new().hash_one(std::process::id()),
            reused: Mutex::default(),
        }
    }

    /// `None` if nothing has come from an earlier run.
    pub fn reused(&self) -> Option<Reused> {
        Some(*lock(&self.reused)).filter(|own| own.builds.reused + own.runs.reused > 0)
    }

    /// Why nothing is kept for later runs, if there was something to keep.
    pub fn trouble(&self) -> Option<&str> {
        self.trouble.get().map(String::as_str)
    }

    fn cache(&self) -> Option<&Cache> {
        let open = || {
            let location = cache::location()?;
            let placed = |error| io::Error::other(format!("{}: {error}", location.shown()));
            Cache::open(&location, self.settings.most_bytes).map_err(placed)
        };
        let temporary = |error: io::Error| {
            self.trouble.get_or_init(|| error.to_string());
            Cache::temporary(TEMPORARY_BYTES)
        };
        self.cache.get_or_init(|| open().or_else(temporary).ok()).as_ref()
    }

    /// `None` unless every one of them may be reused.
    fn key(&self, executions: &[&Execution], rest: &impl Serialize) -> io::Result<Option<Digest>> {
        let mut keys = Vec::new();
        for execution in executions {
            let Some((reuse, cache)) =
                execution.reuse.as_ref().and_then(|own| Some((own, self.cache()?)))
            else {
                return Ok(None);
            };
            keys.push(key::of(execution, reuse, &self.external.digest(&reuse.reads, cache))?);
        }
        Ok(Some(digest::of_value(&(keys, rest))))
    }

    fn find(&self, key: Option<Digest>, executions: &[&Execution]) -> Option<Results> {
        let (key, cache) = (key?, self.cache()?);
        let entry: Entry = postcard::from_bytes(&cache.record(&key)?).ok()?;
        let is_reused = entry.author != self.author;
        let holds = entry.runs.iter().zip(executions).all(|(run, own)| run.holds_under(own.limits));
        if (is_reused && self.settings.is_fresh) || !holds {
            return None;
        }
        if let Some((listed, digest)) = &entry.listed
            && self.external.digest_of_listed(listed, searched(executions[0])?, cache) != *digest
        {
            return None;
        }
        let runs = entry.runs.into_iter().map(|run| run.restore(cache, is_reused));
        let results = Results { runs: runs.collect::<Option<_>>()?, dialogue: entry.dialogue };
        if is_reused {
            self.count(executions[0], Share { reused: 1, needed: 1 });
        }
        Some(results)
    }

    /// `None` if the results are not fit to be kept, or the cache has no room for them.
    fn keep(
        &self,
        key: Digest,
        executions: &[&Execution],
        results: &Results,
        started: SystemTime,
    ) -> Option<()> {
        let (cache, first) = (self.cache()?, executions[0]);
        let mut listed = None;
        if let Some(searched) = searched(first) {
            let paths = external::listed_by(&results.runs[0], first, searched)?;
            let digest = self.external.digest_of_listed(&paths, searched, cache);
            listed = Some((paths, digest));
        }
        // What is saved while it is being compiled may or may not be in the build.
        let reuse = first.reuse.as_ref()?;
        let mut read = reuse.reads.iter().chain(listed.iter().flat_map(|(paths, _)| paths));
        if !matches!(reuse.purpose, Purpose::Run(_))
            && !read.all(|path| self.external.is_unchanged(path, started))
        {
            return None;
        }
        let ended_first = results.dialogue.as_ref().map_or(0, |(side, _)| *side as usize);
        if depends_on_the_moment(&results.runs[ended_first]) {
            return None;
        }
        let runs = results.runs.iter().zip(executions);
        let runs = runs.map(|(run, own)| KeptRun::keep(run, own.limits, cache).ok());
        let (author, dialogue) = (self.author, results.dialogue.clone());
        let entry = Entry { author, runs: runs.collect::<Option<_>>()?, dialogue, listed };
        cache.add_record(&key, &postcard::to_stdvec(&entry).ok()?).ok()
    }

    fn count(&self, execution: &Execution, added: Share) {
        let mut reused = lock(&self.reused);
        let share = match execution.reuse.as_ref().map(|reuse| &reuse.purpose) {
            Some(Purpose::Run(_)) => &mut reused.runs,
            Some(Purpose::Build(_)) => &mut reused.builds,
            Some(Purpose::Preparation(_)) | None => return,
        };
        *share = share.plus(added);
    }

    fn find_or_run(
        &self,
        executions: &[&Execution],
        rest: &impl Serialize,
        run: impl FnOnce() -> io::Result<Results>,
    ) -> io::Result<Results> {
        let started = SystemTime::now();
        let key = self.key(executions, rest)?;
        if let Some(results) = self.find(key, executions) {
            return Ok(results.with_origin_paths(executions));
        }
        let results = run()?;
        if let Some(key) = key {
            self.count(executions[0], Share { reused: 0, needed: 1 });
            self.keep(key, executions, &results, started);
        }
        Ok(results.with_origin_paths(executions))
    }
}

impl Executor for Caching {
    fn run(&self, execution: &Execution) -> io::Result<Finished> {
        let run = || Ok(Results { runs: vec![self.inner.run(execution)?], dialogue: None });
        Ok(self.find_or_run(&[execution], &(), run)?.runs.remove(0))
    }

    fn interact(&self, interaction: &Interaction) -> io::Result<Interacted> {
        let Interaction { solution, interactor, acceptance, is_recorded } = interaction;
        let run = || {
            let Interacted { solution, interactor, ended_first, exchange } =
                self.inner.interact(interaction)?;
            Ok(Results {
                runs: vec![solution, interactor],
                dialogue: Some((ended_first, exchange)),
            })
        };
        let Results { mut runs, dialogue } =
            self.find_or_run(&[solution, interactor], &(acceptance, is_recorded), run)?;
        let (ended_first, exchange) = dialogue.expect("its key is that of an interaction");
        Ok(Interacted {
            solution: runs.remove(0),
            interactor: runs.remove(0),
            ended_first,
            exchange,
        })
    }

    fn recall(&self, execution: &Execution) -> io::Result<Option<Finished>> {
        let found = self.find(self.key(&[execution], &())?, &[execution]);
        Ok(found.map(|results| results.with_origin_paths(&[execution]).runs.remove(0)))
    }

    fn cache_capacity(&self) -> u64 {
        self.cache().filter(|_| !self.settings.is_fresh).map_or(0, Cache::cache_capacity)
    }
}

impl Results {
    /// What is kept names no package, since the same program may come from another next time.
    fn with_origin_paths(mut self, executions: &[&Execution]) -> Results {
        for (run, execution) in self.runs.iter_mut().zip(executions) {
            if let Some(origin) = &execution.origin {
                run.stderr = run.stderr.replace(&format!("{SOURCES}/"), &origin.join("").shown());
            }
        }
        self
    }
}

/// `None` unless it prints what it has read.
fn searched(execution: &Execution) -> Option<&[PathBuf]> {
    match &execution.reuse.as_ref()?.purpose {
        Purpose::Build(Dependencies::Printed { searched })
        | Purpose::Preparation(Dependencies::Printed { searched }) => Some(searched),
        _ => None,
    }
}

/// Whether the run says more about the machine just then than about the program.
fn depends_on_the_moment(run: &Finished) -> bool {
    /// SIGHUP, SIGINT, SIGKILL and SIGTERM, which come from outside.
    const FROM_OUTSIDE: [i32; 4] = [1, 2, 9, 15];
    match run.end {
        End::Signalled(signal) => FROM_OUTSIDE.contains(&signal),
        End::OverWall => run.usage.was_busy(),
        // A tool was not found, or the disk was full, or the system killed a part of a compiler.
        End::Exited(127) => true,
        End::Exited(0) => false,
        _ => {
            ["No space left on device", "Killed signal"].iter().any(|own| run.stderr.contains(own))
        }
    }
}
