//! `dpbatch regen`

mod printer;
mod prompt;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::bail;

use self::printer::{Printer, describe};
use self::prompt::ask_to_overwrite;
use super::console;
use super::options::{self, BatchOptions, JudgingOptions, ProgramOptions};
use super::session::{Needs, Session, input_bytes};
use super::{CommandResult, Exit, progress};
use crate::engine::{Engine, Lineup, Request, Workload};
use crate::jobs::rebuild::{Inputs, Rebuild, allow_for_slow_machine, make_valid_inputs};
use crate::jobs::regen::{Arrangement, Consent, Counts, Export, Regen, Tally, losses};
use crate::judge::{AnswerSource, Judge, Solver};
use crate::package::naming::Layout;
use crate::package::{PackageFormat, Rules, is_stream};
use crate::problem::registry::Problems;
use crate::record::Event;
use crate::store::destination::Mode;
use crate::support::path::Shown;
use crate::text::show;

#[derive(clap::Args)]
#[command(mut_arg("overwrite", |arg| arg.help("Replace outputs that differ, and other files in the way, without asking").help_heading(None)), after_help = "\
Examples:
  dpbatch regen tests --dry-run
  dpbatch regen tests --exec std.cpp --overwrite
  dpbatch regen package
  dpbatch regen package.zip --out upload.zip --layout icpc")]
pub struct Args {
    /// Judge-format files, CSV or TSV files, folders, problem packages, or zips (with --out)
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    batch: BatchOptions,
}

#[derive(clap::Args)]
struct Writing {
    /// Show what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Save what a program prints even if it is empty
    #[arg(long)]
    allow_empty: bool,
    /// Write the inputs and fresh outputs to this new folder or zip, and leave the data alone
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Write --out for this judge: a package with its configuration, or loose tests under its names
    #[arg(long, value_name = "JUDGE", requires = "out", conflicts_with = "shard", value_parser = options::layout())]
    layout: Option<Layout>,
    /// Write the package even if that judge would give other verdicts or scores
    #[arg(long, requires = "layout")]
    accept_loss: bool,
    #[command(flatten)]
    judging: JudgingOptions,
    #[command(flatten)]
    running: ProgramOptions,
}

pub fn run(Args { paths, writing, batch }: Args, problems: Problems) -> CommandResult {
    if let Some(stream) = paths.iter().find(|path| is_stream(path)) {
        bail!(
            "{} is not a file or a folder, so it has no place for an output; use solve",
            stream.shown()
        );
    }
    let Writing { running, judging, .. } = &writing;
    running.refuse_several()?;
    let given = if batch.reporting.overwrite { Consent::Replace } else { Consent::CreateOnly };
    let change_rules = |rules: &mut Rules| {
        running.limiting.apply(rules);
        judging.apply(rules);
    };
    let needs = Needs::judging(&change_rules, running.languages.as_deref());
    let mut session = Session::open("regen", &paths, batch, problems, needs)?;
    session.about.judged_by = judging.description();
    session.record_options([judging.given(), running.given()].concat());
    if writing.out.is_some() && session.packages.len() > 1 {
        bail!("--out takes one problem package at a time, or only loose tests");
    }
    let mut inputs = session.packages.iter().flatten().flat_map(|package| &package.files.inputs);
    let mut definitions = session.packages.iter().flatten().flat_map(|package| &package.definition);
    let zipped = definitions.find(|own| own.is_zipped()).map(|own| &*own.path);
    let zip = inputs.find_map(|input| input.source.archive()).or(zipped);
    if let Some(zip) = zip.filter(|_| writing.out.is_none() && !writing.dry_run) {
        bail!(
            "{} is a zip, which is never changed in place; write a new copy with --out",
            zip.shown()
        );
    }

    // Every judge but those of the ICPC must be told the limit.
    let needs_limit = writing
        .layout
        .is_some_and(|layout| layout.format.is_some_and(|own| own != PackageFormat::Icpc));
    session.infers_time_limit = needs_limit && running.limiting.time_limit.is_none();
    let mut tally = Tally::default();
    let work = session.for_each_package(|session, engine| {
        let bytes_before = session.context.reader.bytes_read.load(Relaxed);
        tally.add(regenerate(session, engine, &writing, given)?);
        // A copy reads each input twice, and it counts once.
        if writing.out.is_some() {
            let bytes = bytes_before + input_bytes(&engine.package);
            session.context.reader.bytes_read.store(bytes, Relaxed);
        }
        Ok(())
    });
    if let Some(out) = writing.out.as_ref().filter(|_| tally.is_withheld) {
        let cause = if tally.outputs.failed == 0 && tally.outputs.differing > 0 {
            "its outputs differ from the existing ones; --overwrite takes the new ones"
        } else {
            "it would not be whole"
        };
        session
            .about
            .failures
            .push(format!("Nothing was written to {}, since {cause}.", out.shown()));
    }
    let quiet = session.quiet;
    let exit = session.finish(work)?;
    if !quiet {
        if tally.inputs != Counts::default() {
            console::tell(&describe("Inputs", &tally.inputs, writing.dry_run));
        }
        console::tell(&describe("Outputs", &tally.outputs, writing.dry_run));
    }
    tally.error.map_or(Ok(()), Err)?;
    let changes: u64 =
        [tally.inputs, tally.outputs].iter().map(|own| own.written + own.overwritten).sum();
    Ok(if writing.dry_run && changes > 0 { Exit::Failed } else { exit })
}

/// Plans, confirms and applies.
fn regenerate(
    session: &mut Session,
    engine: &mut Engine,
    writing: &Writing,
    given: Consent,
) -> io::Result<Tally> {
    let arrangement = prepare_package(session, engine, writing)?;
    let engine = &*engine;
    let (solvers, judge) = solvers_and_judge(session, engine, writing)?;
    let mode = if writing.dry_run { Mode::DryRun } else { Mode::Write };
    let regen = Regen {
        engine,
        solver: solvers.first(),
        judge: &judge,
        mode,
        allow_empty: writing.allow_empty,
    };
    let workload = Workload::of(&solvers, judge.checker.is_some());
    session.show_progress(engine, workload, 1);

    let can_ask = mode == Mode::Write && io::stdin().is_terminal() && io::stderr().is_terminal();
    let mut printer = Printer::new(mode, session.quiet);
    let listener = |event: Event| {
        printer.print(event)?;
        if workload == Workload::Processes {
            printer.out.flush()?;
        }
        session.recorder.handle(event)
    };
    let plan = match &writing.out {
        Some(out) => regen.plan_copy(
            Export {
                out,
                layout: writing.layout,
                arrangement: &arrangement,
                search: &session.search,
            },
            listener,
        ),
        None => {
            let most = if can_ask { Consent::Replace } else { given };
            regen.plan_in_place(&session.search.conventions(), most, listener)
        }
    };
    printer.out.flush()?;
    progress::clear();
    let plan = plan?;

    let is_agreed = can_ask && given == Consent::CreateOnly && ask_to_overwrite(&plan, engine);
    let tally = plan.apply(if is_agreed { Consent::Replace } else { given }, |event: Event| {
        printer.print(event)?;
        session.recorder.handle(event)
    })?;
    if tally.outputs.held_back > 0 {
        session.about.failures.push(why_held_back(engine, tally.outputs.held_back));
    }
    if !tally.is_withheld {
        printer.print_copied()?;
    }
    printer.out.flush().map(|()| tally)
}

fn why_held_back(engine: &Engine, count: u64) -> String {
    let package = engine.package.definition.as_ref();
    format!(
        "The solver disagrees with existing answers{}, so it is not trusted with {}. \
         Mend the solver or, if it is right, give --overwrite to take all its outputs.",
        package.map(|own| format!(" of {}", own.name)).unwrap_or_default(),
        show::count(count, "missing answer"),
    )
}

/// There is no solver if the answers are copied as they are.
fn solvers_and_judge<'e>(
    session: &mut Session,
    engine: &'e Engine,
    writing: &Writing,
) -> io::Result<(Vec<Solver>, Judge<'e>)> {
    if keeps_answers(engine, writing)? {
        let note = "The package has no solution, so its answers are copied as they are.";
        session.about.program = Some("none".into());
        session.about.notes.push(note.into());
        return Ok((Vec::new(), Judge::new(&engine.context, AnswerSource::Stored)));
    }
    // The checker is not needed for an answer that is missing, or that has a published hash.
    let mut tests = (0..engine.package.files.inputs.len()).map(|at| engine.package.file_test(at));
    let judges_nothing = tests.all(|test| !test.answer().exists() || test.rules.hashes.is_some());
    let request = Request { trusts_solver: true, judges_nothing, ..writing.judging.request() };
    let Lineup { solvers, judge, .. } = session.lineup(engine, &writing.running, request)?;
    Ok((solvers, judge))
}

/// Makes a problem package's inputs, and finds out what its copy would hold.
fn prepare_package(
    session: &mut Session,
    engine: &mut Engine,
    writing: &Writing,
) -> io::Result<Arrangement> {
    let Some(definition) = &engine.package.definition else { return Ok(Arrangement::default()) };
    definition.refuse_unsupported()?;
    let (name, losses) = (&definition.name, losses(definition, writing.layout)?);
    if !losses.is_empty() && !writing.accept_loss {
        return Err(io::Error::other(format!(
            "nothing was written, since that judge would give other results for {name}. It cannot express:\n  {}\n\
             --accept-loss writes the package without that.",
            losses.join("\n  ")
        )));
    }
    session.about.notes.extend(losses.iter().map(|loss| format!("The copy lacks {loss}.")));

    // A copy has the inputs that the judge had, so none is made again for it.
    let which = if writing.out.is_some() { Inputs::Missing } else { Inputs::All };
    let mut notes = Vec::new();
    let arrangement = session.rebuild(engine, |engine, listener| {
        let needs_solution = writing.running.exec.is_empty();
        let rebuild = Rebuild { which, allows_empty: writing.allow_empty, needs_solution };
        make_valid_inputs(engine, rebuild, &mut *listener)?;
        if writing.out.is_none() {
            return Ok(Arrangement::default());
        }
        Arrangement::of(engine, writing.layout, &mut |event: Event| match event {
            Event::Note(note) => {
                notes.push(note.to_owned());
                Ok(())
            }
            event => listener(event),
        })
    })?;
    session.about.notes.append(&mut notes);
    engine.package.drop_repeats();
    if writing.running.limiting.time_limit.is_none() {
        allow_for_slow_machine(&mut engine.package);
    }
    Ok(arrangement)
}

/// Whether the package is being copied and has no solver at all, so that its answers go as they are.
fn keeps_answers(engine: &Engine, writing: &Writing) -> io::Result<bool> {
    let definition = engine.package.definition.as_ref();
    let lacks_solution = definition.is_some_and(|own| own.main_solution().is_none())
        && writing.running.exec.is_empty();
    Ok(lacks_solution && writing.out.is_some() && !engine.has_built_in_problem()?)
}
