//! `dpbatch cache`

use anyhow::Context;

use super::console::{self, Out};
use super::{CommandResult, Exit};
use crate::store::cache;
use crate::support::path::Shown;
use crate::text::show;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch cache dir
  DPBATCH_CACHE=/scratch/cache dpbatch cache clean")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the cache's folder
    Dir,
    /// Remove all that is cached
    Clean,
}

pub fn run(Args { action }: Args) -> CommandResult {
    let location = cache::location()?;
    match action {
        Action::Dir => Out::print([location.as_os_str().as_encoded_bytes(), b"\n"].concat())?,
        Action::Clean => {
            let place = location.shown();
            let freed = cache::clean(&location).with_context(|| format!("cannot empty {place}"))?;
            console::tell(&format!("Removed {} from {place}\n", show::bytes(freed as f64)));
        }
    }
    Ok(Exit::Passed)
}
