//! What every batch command does before and after its own work.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Instant, SystemTime};

use super::options::{BatchOptions, GeneralOptions, Given, ProgramOptions, ReportOptions, given};
use super::recorder::{Recorder, paths_read_by};
use super::{CommandResult, console, progress};
use crate::engine::{Engine, Lineup, Request, is_recoverable, none_if_cancelled};
use crate::exec::Languages;
use crate::jobs::verify::infer_time_limit;
use crate::judge::{Context, Solver, Verdict};
use crate::package::{self, Package, Rules, Search, Shard, is_stream, naming::Convention};
use crate::problem::registry::Problems;
use crate::record::{About, ShardId, Stop};
use crate::report::Report;
use crate::report::earlier::Replacing;
use crate::support::{interrupt, lock, machine};
use crate::text::hash::Hash;
use crate::text::show;

pub struct Session {
    pub context: Arc<Context>,
    /// The loose tests are one package among them.
    pub packages: Vec<io::Result<Package>>,
    pub search: Search,
    pub recorder: Recorder,
    pub about: About,
    pub quiet: bool,
    /// Whether a package that declares no time limit gets one from its solutions.
    pub infers_time_limit: bool,
    start: Instant,
}

/// What a command needs beyond its options.
#[derive(Default)]
pub struct Needs<'a> {
    /// Changes the rules of each test as far as the options say.
    pub change_rules: Option<&'a dyn Fn(&mut Rules)>,
    /// Whether a problem package is taken as such, and not as loose tests.
    pub packages: bool,
    pub languages: Option<&'a Path>,
    /// Whether inputs are paired with their answers.
    pub expected_outputs: bool,
    /// Whether a file counts under each name that links give it.
    pub every_name: bool,
    /// Whether inputs are hashed even if no saved run is written.
    pub hashes: bool,
    /// Another file that the run reads, and so no report may replace.
    pub also_reads: Option<&'a Path>,
}

impl<'a> Needs<'a> {
    /// The needs of a command that judges a solver on packages or on loose tests.
    pub fn judging(change_rules: &'a dyn Fn(&mut Rules), languages: Option<&'a Path>) -> Self {
        Needs {
            change_rules: Some(change_rules),
            packages: true,
            languages,
            expected_outputs: true,
            every_name: true,
            ..Needs::default()
        }
    }

    /// A package that cannot be read is an error only if it is the only one.
    fn find_packages(
        &self,
        paths: &[PathBuf],
        search: &Search,
    ) -> anyhow::Result<Vec<io::Result<Package>>> {
        let mut packages = if self.packages && search.convention.is_none() {
            package::gather(paths, search, || Languages::load(self.languages))?
        } else {
            vec![Ok(Package::loose(search.run(paths)?, Rules::default()))]
        };
        if let [Err(_)] = packages[..] {
            packages.remove(0)?;
        }
        if let Some(change) = self.change_rules {
            packages.iter_mut().flatten().for_each(|package| package.change_rules(change));
        }
        Ok(packages)
    }
}

/// The size of a package's inputs, for the commands that read each of them many times.
pub fn input_bytes(package: &Package) -> u64 {
    package.files.inputs.iter().filter_map(|input| input.source.size()).sum()
}

impl Session {
    pub fn open(
        command: &str,
        paths: &[PathBuf],
        batch: BatchOptions,
        problems: Problems,
        needs: Needs,
    ) -> anyhow::Result<Session> {
        let start = Instant::now();
        let BatchOptions {
            reading,
            input_pattern,
            output_pattern,
            shard,
            fail_fast,
            executing,
            reporting,
            general,
        } = batch;
        let mut context = general.context(problems, reading.problem.as_deref())?;
        let reader = &mut context.reader;
        reader.encoding = reading.encoding;
        reader.hashing =
            needs.hashes || reporting.report.iter().any(|path| Report::is_saved_run(path));

        let search = Search {
            convention: Convention::custom(input_pattern, output_pattern)
                .map_err(anyhow::Error::msg)?,
            encoding: reader.encoding,
            columns: reader.problems.columns(),
            shard,
            paired: needs.expected_outputs,
            every_name: needs.every_name,
        };
        let packages = needs.find_packages(paths, &search)?;
        let read = paths_read_by(packages.iter().flatten()).chain(needs.also_reads);
        let replacing = Replacing { is_baseline: command == "bench", ..reporting.replacing() };
        let mut recorder = Recorder::new(&reporting, replacing, read, &reader.problems)?;
        recorder.fail_fast = fail_fast;
        executing.set_up_cache(&mut context);
        if packages.iter().flatten().any(|package| package.definition.is_some()) {
            executing.confine_or_warn(&mut context, paths);
        }
        // Ctrl-C normally cancels the run and lets it report. A read from a stream may block for ever,
        // so there it must end the process at once.
        if !paths.iter().any(|path| is_stream(path)) {
            interrupt::wind_down(&context.cancellation);
        }
        let mut session = Session {
            packages,
            search,
            start,
            ..Session::new(command, context, recorder, reporting, &general, shard)
        };
        session.record_options([
            given("problem", reading.problem),
            given("encoding", reading.encoding.map(|own| own.name())),
        ]);
        Ok(session)
    }

    /// Notes options that can change results, so that shards which differ in them are not merged.
    pub fn record_options(&mut self, options: impl IntoIterator<Item = Given>) {
        if let Some(recorded) = &mut self.about.shard_options {
            recorded.extend(options.into_iter().flatten());
        }
    }

    /// A session with no packages yet.
    pub fn new(
        command: &str,
        context: Context,
        recorder: Recorder,
        reporting: ReportOptions,
        general: &GeneralOptions,
        shard: Option<Shard>,
    ) -> Session {
        let about = About {
            tool_version: env!("CARGO_PKG_VERSION").into(),
            command: command.into(),
            label: reporting.label,
            started: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            cpu: if context.reader.hashing || recorder.has_reports() {
                machine::cpu_name()
            } else {
                String::new()
            },
            isa: context.reader.isa.to_string(),
            shard: shard.map(|shard| ShardId {
                index: shard.index,
                count: shard.count,
                roster: Hash(0),
            }),
            shard_options: shard.map(|_| BTreeSet::new()),
            ..About::default()
        };
        Session {
            context: Arc::new(context),
            packages: Vec::new(),
            search: Search::default(),
            recorder,
            about,
            quiet: general.quiet,
            infers_time_limit: false,
            start: Instant::now(),
        }
    }

    /// Does `work` on each package in turn. Among several, one that cannot be done is one failure.
    pub fn for_each_package(
        &mut self,
        mut work: impl FnMut(&mut Session, &mut Engine) -> io::Result<()>,
    ) -> io::Result<()> {
        let is_alone = self.packages.len() == 1;
        for package in std::mem::take(&mut self.packages) {
            self.context.cancellation.check()?;
            let done = package.and_then(|package| {
                let mut engine = self.engine_for(package)?;
                let done = work(self, &mut engine);
                // The process is about to end, which frees a long list of files faster than dropping it.
                if is_alone && engine.package.definition.is_none() {
                    std::mem::forget(engine);
                }
                done
            });
            progress::clear();
            match done {
                Err(error) if !is_alone && is_recoverable(&error) => {
                    self.about.failures.push(error.to_string())
                }
                done => done?,
            }
        }
        Ok(())
    }

    /// Also infers the time limit if need be, takes the shard, and counts the files.
    fn engine_for(&mut self, package: Package) -> io::Result<Engine> {
        let mut engine = Engine::new(self.context.clone(), package);
        if let Some(definition) = &engine.package.definition {
            let is_timed = definition.has_timed_solution();
            let name = definition.name.clone();
            if self.infers_time_limit && definition.timing.limit.is_none() && is_timed {
                let cause = "no accepted solution runs in time, so no time limit can be inferred; give --time-limit";
                let limit = infer_time_limit(&mut engine, self.announcer())?;
                let limit = limit.ok_or_else(|| io::Error::other(format!("{name}: {cause}")))?;
                engine.package.change_rules(|rules| rules.time_limit = limit);
                let seconds = limit.as_secs_f64();
                self.about.notes.push(format!(
                    "The time limit of {name} is {seconds} s, inferred from its solutions."
                ));
            }
            if let Some(shard) = self.search.shard {
                engine.package.keep_share(shard);
            }
        }
        let (about, files) = (&mut self.about, &engine.package.files);
        about.files += files.inputs.len() as u64;
        about.passed_over += files.passed_over.len() as u64;
        about.notes.extend(files.overlooked().notes());
        about.notes.extend(engine.package.note.clone());
        about
            .notes
            .extend(engine.package.definition.iter().flat_map(|own| own.notes_on_tests.clone()));
        if let Some(share) = &mut about.shard {
            share.roster.0 = share.roster.0.wrapping_add(files.roster);
        }
        Ok(engine)
    }

    /// Builds the programs for one package.
    pub fn lineup<'e>(
        &mut self,
        engine: &'e Engine,
        running: &ProgramOptions,
        request: Request,
    ) -> io::Result<Lineup<'e>> {
        self.about.program = running.program().or(self.about.program.take());
        let request = Request { solutions: &running.exec, ..request };
        let lineup = Lineup::build(
            engine,
            || running.builder(&engine.context),
            request,
            &mut self.announcer(),
        )?;
        if request.rival.is_none() {
            running.warn_if_unused(&lineup.solvers);
        }
        if let Some(own) =
            lineup.solvers.first().and_then(Solver::name).filter(|_| running.exec.is_empty())
        {
            self.about.program = Some(
                self.about.program.take().map_or(own.into(), |others| format!("{others}, {own}")),
            );
        }
        if engine.package.definition.is_some()
            && (lineup.judge.is_lenient(engine.package.file_rules()))
        {
            self.about.judged_by.get_or_insert_with(|| "the package's rules".into());
        }
        Ok(lineup)
    }

    /// Fills in what is known once the work has ended, whether it was done or stopped.
    pub fn conclude(&mut self, work: io::Result<()>) -> io::Result<()> {
        progress::clear();
        none_if_cancelled(work)?;
        let (about, context) = (&mut self.about, &self.context);
        about.wall_ns = self.start.elapsed().as_nanos() as u64;
        about.bytes = context.reader.bytes_read.load(Relaxed);
        // Asking the system for the number of cores takes time, so a plain run of the built-in solvers
        // gives only the threads that it has used.
        let is_worth_asking =
            context.reader.hashing || self.recorder.has_reports() || about.program.is_some();
        about.threads =
            if is_worth_asking { context.pool.threads() } else { context.pool.threads_used() };
        if context.cancellation.is_cancelled() {
            about.stopped =
                Some(if interrupt::is_interrupted() { Stop::Interrupted } else { Stop::FailFast });
        }
        about.notes.append(&mut self.recorder.notes);
        about.reused = context.executor.reused();
        if let Some(cause) = context.executor.trouble().filter(|_| !self.quiet) {
            console::warning(&format!("nothing was cached for later runs: {cause}"));
        }
        let tidied = lock(&context.reader.tidied);
        if let Some(listed) = show::listing("input", tidied.iter().cloned()) {
            about.notes.push(format!(
                "Line ends or encoding were tidied, as a judge would not, in {listed}. --compare exact turns that off."
            ));
        }
        let summary = &self.recorder.summary;
        if about.program.is_none()
            && summary.cases() > 1
            && summary.count(Verdict::InvalidInput) == summary.cases()
        {
            let what = if about.command == "validate" {
                "validator with --validator"
            } else {
                "solution with --exec"
            };
            about
                .notes
                .push(format!("No input is for a built-in problem. For any other, name a {what}."));
        }
        Ok(())
    }

    pub fn finish(mut self, work: io::Result<()>) -> CommandResult {
        self.conclude(work)?;
        self.recorder.finish(&self.about, self.quiet)
    }
}
