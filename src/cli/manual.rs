//! `dpbatch completions` and `dpbatch man`

use std::fs;

use clap_complete::Shell;

use super::console::Out;
use super::{CommandResult, Exit};
use crate::report::earlier::{self, Replacing};
use crate::store::scratch::ScratchFolder;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  dpbatch completions bash > ~/.local/share/bash-completion/completions/dpbatch")]
pub struct Completions {
    /// The shell to complete for
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: clap::Command) -> CommandResult {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "dpbatch", &mut script);
        Out::print(script)?;
        Ok(Exit::Passed)
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dpbatch man | man -l -
  dpbatch man --out ~/.local/share/man/man1")]
pub struct Man {
    /// Write the page, and one for each command, into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<std::path::PathBuf>,
    /// Replace files that are not earlier pages of dpbatch
    #[arg(long, requires = "out")]
    overwrite: bool,
}

impl Man {
    pub fn run(self, command: clap::Command) -> CommandResult {
        match self.out {
            Some(folder) => {
                let pages = ScratchFolder::new()?;
                clap_mangen::generate_to(command, pages.path())?;
                let replacing = Replacing {
                    any_file: self.overwrite,
                    spares_saved_runs: true,
                    is_baseline: false,
                };
                for page in fs::read_dir(pages.path())? {
                    let page = page?;
                    earlier::write(
                        &folder.join(page.file_name()),
                        &fs::read(page.path())?,
                        replacing,
                    )?;
                }
            }
            None => {
                let mut page = Vec::new();
                clap_mangen::Man::new(command).render(&mut page)?;
                Out::print(page)?;
            }
        }
        Ok(Exit::Passed)
    }
}
