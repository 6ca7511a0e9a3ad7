//! The executor that starts real processes.
//!
//! Programs are not started by dpbatch itself but by launchers: small copies of it, one for each
//! run in progress. A child's peak memory starts at its parent's, so only a small parent gives a
//! true figure; and a launcher outlives a killed dpbatch just long enough to end the program.

mod capture;
mod client;
mod folder;
mod line_ends;
mod pair;
mod protocol;
mod server;
mod workspace;

use std::io;
use std::sync::{Arc, Mutex, RwLock};

use self::client::{Launcher, Requests};
pub use self::protocol::ARGUMENT;
pub use self::server::serve;
use super::{Execution, Executor, Finished, Interacted, Interaction, Sharing};
use crate::support::cancel::Cancellation;
use crate::support::lock;

pub struct Launchers {
    /// A launcher that has confined a program can start no other kind, so those are kept second.
    idle: [Mutex<Vec<Launcher>>; 2],
    /// The way to each launcher, idle or busy.
    all: Arc<Mutex<Vec<Requests>>>,
    /// Shared by ordinary runs, and held outright by one that must run alone.
    machine: RwLock<()>,
    cancellation: Cancellation,
}

impl Launchers {
    /// Launchers are started as they are needed. Cancelling ends the programs that are running.
    pub fn new(cancellation: &Cancellation) -> Launchers {
        let all = Arc::<Mutex<Vec<Requests>>>::default();
        let to_close = all.clone();
        cancellation.on_cancel(move || lock(&to_close).iter().for_each(Requests::close));
        Launchers {
            idle: Default::default(),
            all,
            machine: RwLock::default(),
            cancellation: cancellation.clone(),
        }
    }

    fn in_turn<R>(&self, sharing: Sharing, work: impl FnOnce() -> R) -> R {
        let _shared = (sharing == Sharing::SideBySide).then(|| self.machine.read());
        let _alone = (sharing == Sharing::Alone).then(|| self.machine.write());
        work()
    }

    fn launch(&self, execution: &Execution) -> io::Result<Finished> {
        self.cancellation.check()?;
        let idle = &self.idle[usize::from(execution.confinement.is_some())];
        let spare = lock(idle).pop();
        let mut launcher = match spare {
            Some(launcher) => launcher,
            None => {
                let launcher = Launcher::start()?;
                lock(&self.all).push(launcher.requests());
                // A cancellation while it started has not seen it.
                self.cancellation.check()?;
                launcher
            }
        };
        let result = launcher.run(execution);
        match result {
            Ok(_) => lock(idle).push(launcher),
            Err(_) => self.cancellation.check()?,
        }
        result
    }
}

impl Executor for Launchers {
    fn run(&self, execution: &Execution) -> io::Result<Finished> {
        self.in_turn(execution.sharing, || self.launch(execution))
    }

    fn interact(&self, interaction: &Interaction) -> io::Result<Interacted> {
        self.cancellation.check()?;
        self.in_turn(interaction.solution.sharing, || {
            pair::interact(interaction, &self.cancellation)
        })
    }
}
