//! Building and measuring one package after another, and making one run of them.

use std::collections::BTreeSet;
use std::io;

use super::Measuring;
use crate::cli::progress::Meter;
use crate::cli::session::{Session, input_bytes};
use crate::engine::{Engine, Lineup, Request};
use crate::exec::Toolchain;
use crate::jobs::bench::{
    Bench, Measured, Method, OldSide, Revision, accepted_solutions, build_rivals, countable_isa,
};
use crate::jobs::rebuild::make_missing;
use crate::judge::Submission;
use crate::package::{Choice, Code};
use crate::record::{About, Run};
use crate::regression::is_steady;

use crate::text::show;

/// How each package is measured.
pub struct BenchPlan<'a> {
    pub measuring: &'a Measuring,
    pub choice: Choice,
    pub method: Method<'a>,
    pub revision: Option<Revision>,
}

/// What the packages so far have given.
#[derive(Default)]
pub struct Gathered {
    measured: Measured,
    bytes: u64,
    own_solutions: usize,
    toolchains: BTreeSet<Toolchain>,
    /// The solutions that build to the same program as their old side.
    unchanged: Vec<String>,
    /// The packages of which no solution was chosen.
    pub passed_over: Vec<String>,
}

impl BenchPlan<'_> {
    pub fn measure(
        &self,
        session: &mut Session,
        engine: &mut Engine,
        gathered: &mut Gathered,
    ) -> io::Result<()> {
        let Measuring { running, vs, .. } = self.measuring;
        let mut solutions = Vec::new();
        // The one old side of --vs can stand against only one solution, the main one.
        if let Some(definition) = &engine.package.definition
            && definition.main_solution().is_some()
            && running.exec.is_empty()
            && vs.is_none()
        {
            solutions = accepted_solutions(definition, &self.choice);
            if solutions.is_empty() {
                gathered.passed_over.push(definition.name.clone());
                return Ok(());
            }
        }
        session.rebuild(engine, |engine, listener| make_missing(engine, listener))?;
        let (lineup, rivals) = self.build(session, engine, &solutions)?;

        // Each input is read more than once, and counts once.
        gathered.bytes += input_bytes(&engine.package);
        gathered.own_solutions += solutions.len();
        for (solver, rival) in lineup.solvers.iter().zip(&rivals) {
            let Some(Submission { program, .. }) = solver.submission() else { continue };
            gathered.toolchains.extend(program.toolchain.clone());
            if rival.as_ref().is_some_and(|rival| program.is_same_as(&rival.program)) {
                gathered.unchanged.push(program.name.clone());
            }
        }

        let meter = Meter::new(session.quiet);
        let set_progress = |share: f64| meter.set(share, format_args!("{:.0}%", share * 100.0));
        set_progress(0.0);
        meter.show();
        let bench = Bench {
            engine,
            solvers: &lineup.solvers,
            rivals: &rivals,
            judge: &lineup.judge,
            method: self.method,
            runs: self.measuring.runs,
            fail_fast: session.recorder.fail_fast,
            progress: &set_progress,
        };
        bench.measure(&mut gathered.measured)
    }

    /// The programs, and the old side of each solver.
    fn build<'e>(
        &self,
        session: &mut Session,
        engine: &'e Engine,
        own_solutions: &[Code],
    ) -> io::Result<(Lineup<'e>, Vec<Option<Submission>>)> {
        let Measuring { running, expecting, vs, .. } = self.measuring;
        let (rival, answers) = (vs.as_deref(), expecting.answers());
        let request = Request {
            own_solutions,
            rival,
            answers,
            trusts_solver: true,
            ..expecting.judging.request()
        };
        let mut lineup = session.lineup(engine, running, request)?;
        let mut rivals = vec![lineup.rival.take()];
        if let Some(revision) = &self.revision {
            let builder = running.builder(&engine.context)?;
            let old_side = OldSide { revision, builder: &builder, package: &engine.package };
            let recipes = match running.exec.first() {
                Some(command) => vec![Some(old_side.of_command(command)?)],
                None => old_side.of_solutions(own_solutions)?,
            };
            let (context, solvers) = (&engine.context, &lineup.solvers);
            rivals = build_rivals(context, &builder, recipes, solvers, &mut session.announcer())?;
        }
        rivals.resize_with(lineup.solvers.len(), || None);
        Ok((lineup, rivals))
    }

    /// The run so far, with what a reader should know about it.
    pub fn run_of(&self, gathered: Gathered, session: &mut Session) -> io::Result<Run> {
        let Gathered { measured: Measured { entries, pace_ns }, bytes, .. } = gathered;
        let entries = entries.finish();
        let mut about = About { pace_ns, bytes, ..std::mem::take(&mut session.about) };
        if gathered.own_solutions > 1 {
            about.program = Some("the accepted solutions".into());
        }
        // Nothing more can be run once the run is cancelled.
        for toolchain in gathered.toolchains.iter().filter(|_| about.stopped.is_none()) {
            about.toolchains.push(toolchain.describe(&*session.context.executor)?);
        }
        let mut notes = Vec::new();
        if self.measuring.vs.is_some() && about.program.is_none() {
            notes.push("The built-in solver is measured on solving alone, and the old program as a whole process.".into());
        }
        if let Some(listed) = show::listing("solution", gathered.unchanged.into_iter()) {
            notes.push(format!(
                "Both sides build to the same program, so any difference is noise, for {listed}."
            ));
        }
        if let Some(listed) = show::listing("package", gathered.passed_over.into_iter()) {
            notes.push(format!("No solution was chosen in {listed}."));
        }
        if let Some(Revision { name, missing, .. }) = &self.revision
            && let Some(listed) = show::listing("path", missing.iter().cloned())
        {
            notes.push(format!(
                "git lacks part of {name}, so the old side was built without {listed}."
            ));
        }
        if let Method::Counting(valgrind) = self.method {
            about.isa = countable_isa(session.context.reader.isa).to_string();
            about.toolchains.extend(valgrind.toolchains());
            notes.push("These are counts of instructions, not times. They cannot see cache misses, mispredicted branches, waiting, or work in the operating system.".into());
            let mut varying = 0;
            for entry in entries.iter() {
                varying += u64::from(entry?.samples().is_some_and(|own| !is_steady(&own.new)));
            }
            match varying {
                0 => {}
                count => notes.push(format!(
                    "The count varies from run to run on {}, as with random seeds or threads.",
                    show::count(count, "input")
                )),
            }
        }
        about.notes.extend(notes);
        Ok(Run { about, entries })
    }
}
