//! `dpbatch explain`

use std::path::PathBuf;

use anyhow::bail;
use maud::{PreEscaped, html};

use super::console::{self, Out};
use super::options::{GeneralOptions, InputOptions};
use super::recorder::refuse_inputs;
use super::{CommandResult, Exit};
use crate::engine::Engine;
use crate::jobs::explain::{ExplainError, Explanation, explain};
use crate::package::{Package, Rules, Search};
use crate::problem::registry::Problems;
use crate::report::earlier::{self, Replacing};
use crate::report::html::page;
use crate::support::path::{Shown, has_extension};
use crate::text::show;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch explain tests/7.in --case 2
  dpbatch explain tests/7.in --report play.html")]
pub struct Args {
    /// A judge-format file, a CSV or TSV file, a file inside a zip, or - for standard input
    path: PathBuf,
    /// The position of the case in the file, or the id or number of a row
    #[arg(long, value_name = "K", default_value = "1")]
    case: String,
    /// Print the play as JSON
    #[arg(long)]
    json: bool,
    /// Also write the play as .html or .json. Repeatable
    #[arg(long, value_name = "FILE")]
    report: Vec<PathBuf>,
    /// Let a report replace a file that is not an earlier report
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    reading: InputOptions,
    #[command(flatten)]
    general: GeneralOptions,
}

pub fn run(args: Args, problems: Problems) -> CommandResult {
    if let Some(other) =
        args.report.iter().find(|path| !has_extension(path, &["html", "htm", "json"]))
    {
        bail!("cannot write {}: a play is written as .html or .json", other.shown());
    }
    refuse_inputs(&args.report, [&*args.path].into_iter())?;
    let mut context = args.general.context(problems, args.reading.problem.as_deref())?;
    context.reader.encoding = args.reading.encoding;
    let archive = args.path.ancestors().skip(1).find(|path| path.is_file());
    let search = Search {
        encoding: context.reader.encoding,
        columns: context.reader.problems.columns(),
        every_name: archive.is_some(),
        ..Search::default()
    };
    let mut files = search.run(&[archive.unwrap_or(&args.path).into()])?;
    files.inputs.retain(|input| archive.is_none() || input.source.path == args.path);
    if files.inputs.len() != 1 {
        let count = show::count(files.inputs.len() as u64, "input");
        bail!("{} holds {count}, and explain takes one", args.path.shown());
    }
    let engine = Engine::new(context.into(), Package::loose(files, Rules::default()));
    let explanation = match explain(&engine, &args.case)? {
        Err(ExplainError::InvalidInput(message)) => {
            console::error(&format!("{message} [invalid-input]"));
            return Ok(Exit::Failed);
        }
        other => other?,
    };
    for path in &args.report {
        let text =
            if has_extension(path, &["json"]) { json(&explanation) } else { picture(&explanation) };
        earlier::write(
            path,
            text.as_bytes(),
            Replacing { any_file: args.overwrite, spares_saved_runs: true, is_baseline: false },
        )?;
    }
    let Explanation { answer, play, .. } = &explanation;
    Out::print(if args.json {
        json(&explanation)
    } else {
        format!("{}\n\n{}\nanswer: {answer}\n", title(&explanation), play.text)
    })?;
    Ok(Exit::Passed)
}

fn title(Explanation { source, case, problem, .. }: &Explanation) -> String {
    show::plain(&format!("{source}, case {case} ({problem})")).into_owned()
}

fn json(Explanation { source, case, problem, answer, play }: &Explanation) -> String {
    format!(
        "{}\n",
        serde_json::json!({ "source": source, "case": case, "problem": problem, "answer": answer, "play": play.json })
    )
}

fn picture(explanation: &Explanation) -> String {
    let title = title(explanation);
    page(
        &title,
        html! {
            header { p.kicker { "dpbatch explain · " (title) } h1 { "Answer: " (explanation.answer) } }
            section { h2 { "One optimal play" } (PreEscaped(&explanation.play.html)) }
        },
    )
}
