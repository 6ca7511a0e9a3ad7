//! `dpbatch completions` and `dpbatch man`

use clap_complete::Shell;

use super::console::Out;
use super::{Exit, Outcome};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  dpbatch completions bash > ~/.local/share/bash-completion/completions/dpbatch")]
pub struct Completions {
    /// The shell to complete for
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: clap::Command) -> Outcome {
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
}

impl Man {
    pub fn run(self, command: clap::Command) -> Outcome {
        match self.out {
            Some(folder) => std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(command, &folder))?,
            None => {
                let mut page = Vec::new();
                clap_mangen::Man::new(command).render(&mut page)?;
                Out::print(page)?;
            }
        }
        Ok(Exit::Passed)
    }
}
