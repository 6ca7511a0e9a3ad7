//! The options that say how programs are cached and confined.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::values::size;
use crate::cli::console;
use crate::exec::{CacheSettings, Hidden, Workshop, check_confinement};
use crate::judge::Context;
use crate::store::cache;

#[derive(clap::Args)]
#[command(next_help_heading = "Cache and confinement")]
pub struct ExecutionOptions {
    /// Build and run everything again, whatever is cached
    #[arg(long)]
    fresh: bool,
    /// The most that the cache may hold [default: 2G]
    #[arg(long, env = "DPBATCH_CACHE_SIZE", value_name = "SIZE", value_parser = size)]
    cache_size: Option<u64>,
    /// Run a package's or a contestant's programs with all your own rights
    #[arg(long)]
    unconfined: bool,
}

impl ExecutionOptions {
    pub fn set_up_cache(&self, context: &mut Context) {
        let most_bytes = self.cache_size.unwrap_or(CacheSettings::default().most_bytes);
        context.executor.settings = CacheSettings { most_bytes, is_fresh: self.fresh };
    }

    /// Hides `paths` from the programs of packages and contestants. It fails if this system cannot.
    pub fn confine(&self, context: &mut Context, paths: &[PathBuf]) -> io::Result<()> {
        if !self.unconfined {
            check_confinement()?;
            let hidden = Hidden::new(&[paths, cache::location().ok().as_slice()].concat());
            context.workshop = Arc::new(Workshop::confining(hidden));
        }
        Ok(())
    }

    pub fn confine_or_warn(&self, context: &mut Context, paths: &[PathBuf]) {
        if let Err(reason) = self.confine(context, paths) {
            console::warning(&format!("the package's programs are not confined, since {reason}"));
        }
    }
}
