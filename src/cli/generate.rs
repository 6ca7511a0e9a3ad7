//! `dpbatch gen`

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::options::{self, GeneralOptions};
use super::{CommandResult, Exit, console};
use crate::jobs::generate::{Order, Recipe};
use crate::package::naming::Layout;
use crate::problem::registry::Problems;
use crate::support::path::{Shown, TABLE_EXTENSIONS, has_extension};
use crate::text::show;

#[derive(clap::Args)]
pub struct Args {
    /// The problem, such as easy2048 or snake
    problem: String,
    /// A folder, a .zip, or a .csv or .tsv file
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// The same seed gives the same bytes everywhere
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Files to make [default: 10, or 1 with --cases]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    files: Option<u64>,
    /// Cases in each file; a table gets files times cases rows [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    cases: Option<u64>,
    /// The size of each case [default: the judge's limit]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// One of the shapes below [default: each in turn]
    #[arg(long, value_name = "NAME")]
    shape: Option<String>,
    /// Make a graded, judge-ready set, from samples and edge cases to worst cases
    #[arg(long, conflicts_with_all = ["files", "cases", "size", "shape"])]
    suite: bool,
    /// Name the files as this judge does
    #[arg(long, value_name = "JUDGE", value_parser = options::layout())]
    layout: Option<Layout>,
    /// Replace files that exist with other contents
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    general: GeneralOptions,
}

pub fn help(problems: &Problems) -> String {
    let mut help = String::new();
    for kind in problems.all() {
        let _ = writeln!(help, "Shapes of {}:", kind.name());
        help.extend(kind.shapes().iter().flat_map(|&(name, about)| {
            ["  ", name, &"           "[name.len().min(10)..], about, "\n"]
        }));
        help.push('\n');
    }
    help + "\
Examples:
  dpbatch gen snake --suite --out tests
  dpbatch gen easy2048 --cases 1000 --shape heavy --seed 7 --out roads.csv"
}

pub fn run(args: Args, problems: Problems) -> CommandResult {
    let context = args.general.context(problems, Some(&args.problem))?;
    let kind = context.reader.candidates()[0];
    let (name, shapes) =
        (kind.name(), kind.shapes().into_iter().map(|(name, _)| name).collect::<Vec<_>>());
    ensure!(!shapes.is_empty(), "{name} has no generator");
    let find = |shape: &String| {
        shapes.iter().position(|own| own == shape).with_context(|| {
            format!("{name} has no shape called {shape}; it has {}", shapes.join(", "))
        })
    };
    let (size, cases) = (args.size.unwrap_or(kind.judge_size()), args.cases.unwrap_or(1));
    ensure!(
        (1..=kind.max_size()).contains(&size),
        "--size for {name} is from 1 to {}",
        kind.max_size()
    );
    let is_table = has_extension(&args.out, TABLE_EXTENSIONS);
    ensure!(
        cases == 1 || kind.counted() || is_table,
        "a {name} file holds one case; use --files for more"
    );
    ensure!(!is_table || args.layout.is_none(), "--layout names files, and a table has none");
    let files = args.files.unwrap_or(if args.cases.is_some() { 1 } else { 10 });
    let recipe = match args.suite {
        true => Recipe::Suite,
        false => {
            Recipe::Random { files, cases, size, shape: args.shape.as_ref().map(find).transpose()? }
        }
    };
    let order = Order {
        kind,
        recipe,
        seed: args.seed,
        out: &args.out,
        layout: args.layout,
        overwrite: args.overwrite,
    };
    let count = order.fill(&context)?;
    ensure!(count > 0, "{name} has no suite");
    if !args.general.quiet {
        let (cases, out) = (show::count(count, "case"), args.out.shown());
        console::tell(&format!(
            "{} holds {cases} of {name} with their answers (seed {})\n",
            show::plain(&out),
            args.seed
        ));
    }
    Ok(Exit::Passed)
}
