//! `dpbatch validate`

use std::io;
use std::path::PathBuf;

use super::CommandResult;
use super::listing::Listing;
use super::options::{BatchOptions, FilterOptions, given, given_languages};
use super::session::{Needs, Session};
use crate::engine::{Engine, Workload, build_all};
use crate::exec::{Languages, Recipe};
use crate::jobs::rebuild::{Generators, Inputs, make_inputs};
use crate::jobs::validate::{validate, validate_by_programs};
use crate::judge::Validator;
use crate::package::{Choice, is_stream};
use crate::problem::registry::Problems;
use crate::record::Event;
use crate::support::path::Shown;
use crate::text::table::Align::Left;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch validate tests
  dpbatch validate tests --validator validator.cpp
  dpbatch validate package")]
pub struct Args {
    /// Judge-format files, CSV or TSV files, folders, zips or problem packages
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A program that reads an input, and exits with 0 or 42 if it is valid [default: the package's]
    #[arg(long, value_name = "CMD", help_heading = "Programs")]
    validator: Option<String>,
    /// A TOML file of changes to how languages are built and run
    #[arg(long, value_name = "FILE", help_heading = "Programs")]
    languages: Option<PathBuf>,
    #[command(flatten)]
    choosing: FilterOptions,
    #[command(flatten)]
    batch: BatchOptions,
}

pub fn run(
    Args { paths, validator, languages, choosing, batch }: Args,
    problems: Problems,
) -> CommandResult {
    anyhow::ensure!(
        !paths.iter().any(|path| is_stream(path)),
        "validate reads its input twice, so it needs a file"
    );
    let languages = languages.as_deref();
    let needs = Needs {
        packages: true,
        languages,
        expected_outputs: true,
        hashes: true,
        ..Needs::default()
    };
    let mut session = Session::open("validate", &paths, batch, problems, needs)?;
    session.record_options([given("validator", validator.as_ref()), given_languages(languages)]);
    session.record_options(choosing.given());
    let (choice, mut listing) =
        (choosing.choice(), Listing::new(&[("verdict", Left), ("message", Left)]));
    let work = session.for_each_package(|session, engine| {
        session.rebuild(engine, |engine, mut listener| {
            make_inputs(engine, &mut Generators::default(), Inputs::Missing, &mut listener)
        })?;
        let validators = match (&validator, &engine.package.definition) {
            (Some(command), _) => vec![build_given(session, command, Languages::load(languages)?)?],
            (None, Some(_)) => build_own(session, engine, &choice)?,
            (None, None) => Vec::new(),
        };
        if let Some(definition) =
            engine.package.definition.as_ref().filter(|_| validators.is_empty())
            && !engine.has_built_in_problem()?
        {
            let path = definition.path.shown();
            return Err(io::Error::other(format!(
                "{path} has no validator; name one with --validator"
            )));
        }
        if !validators.is_empty() {
            session.about.program =
                Some(validator.clone().unwrap_or("the packages' own validators".into()));
        }
        session.show_progress(
            engine,
            if validators.is_empty() { Workload::InProcess } else { Workload::Processes },
            1,
        );
        let shard = session.search.shard;
        let listener = |event: Event| {
            if let Event::Finished(entry) = event
                && entry.failed()
            {
                listing.entry(entry, &[entry.status(), entry.message()])?;
            }
            session.recorder.handle(event)
        };
        if validators.is_empty() {
            validate(engine, shard, listener)
        } else {
            validate_by_programs(engine, &validators, listener)
        }
    });
    let work = listing.finish().and(work);
    session.finish(work)
}

/// A validator, with its position in the package.
type Placed = (Option<usize>, Validator);

fn build_given(session: &Session, command: &str, languages: Languages) -> io::Result<Placed> {
    let builder = session.context.builder(&languages);
    let recipe = Some(builder.recipe(command)?);
    let (_, [program]) =
        build_all(&session.context, &builder, &[], [recipe], &mut session.announcer())?;
    Ok((None, Validator::in_any_style(program.expect("it has a recipe"))))
}

fn build_own(session: &Session, engine: &Engine, choice: &Choice) -> io::Result<Vec<Placed>> {
    let Some(definition) =
        engine.package.definition.as_ref().filter(|own| !own.validators.is_empty())
    else {
        return Ok(Vec::new());
    };
    let chosen: Vec<_> = definition
        .validators
        .iter()
        .enumerate()
        .filter(|(_, own)| choice.takes(&own.code.name))
        .collect();
    if chosen.is_empty() {
        return Err(io::Error::other(format!(
            "--only and --skip leave {} with no validator",
            definition.path.shown()
        )));
    }
    let recipes: Vec<Recipe> = chosen.iter().map(|(_, own)| own.code.recipe()).collect();
    let builder = session.context.builder(&definition.languages).reusing_runs();
    let (built, []) =
        build_all(&session.context, &builder, &recipes, [], &mut session.announcer())?;
    let mut validators = Vec::new();
    for (((position, own), recipe), built) in chosen.into_iter().zip(&recipes).zip(built) {
        let program = built.map_err(|error| error.stopping(&recipe.name))?;
        validators.push((Some(position), Validator::of(program, own)));
    }
    Ok(validators)
}
