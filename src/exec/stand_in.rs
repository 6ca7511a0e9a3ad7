//! An executor for tests, which starts nothing.

use std::io;
use std::sync::{Arc, Mutex};

use super::{End, Execution, Executor, Finished, Interacted, Interaction, Side, Usage, Word};
use crate::store::blob::Blob;

/// Answers each execution with a function of it, and keeps them all.
pub struct StandIn<F> {
    answer: F,
    pub seen: Arc<Mutex<Vec<Execution>>>,
}

impl<F: Fn(&Execution) -> Finished> StandIn<F> {
    pub fn new(answer: F) -> Self {
        StandIn { answer, seen: Arc::default() }
    }
}

impl<F: Fn(&Execution) -> Finished + Send + Sync> Executor for StandIn<F> {
    fn run(&self, execution: &Execution) -> io::Result<Finished> {
        self.seen.lock().unwrap().push(execution.clone());
        Ok((self.answer)(execution))
    }

    /// The one with the shorter wall time ends first.
    fn interact(&self, interaction: &Interaction) -> io::Result<Interacted> {
        let (solution, interactor) =
            (self.run(&interaction.solution)?, self.run(&interaction.interactor)?);
        let is_first = interactor.usage.wall_ns < solution.usage.wall_ns;
        let ended_first = if is_first { Side::Interactor } else { Side::Solution };
        Ok(Interacted { solution, interactor, ended_first, exchange: String::new() })
    }
}

pub fn text(blob: &Blob) -> String {
    io::read_to_string(blob.reader()).unwrap()
}

impl Execution {
    /// The text of the file that argument `number` names, or nothing if it names none.
    pub fn argument_text(&self, number: usize) -> String {
        let named = |(name, _): &&(String, Blob)| {
            self.words.get(number) == Some(&Word::Private(name.clone()))
        };
        self.files.iter().find(named).map_or_else(String::new, |(_, contents)| text(contents))
    }
}

impl Finished {
    pub fn ended(end: End) -> Finished {
        Finished {
            end,
            usage: Usage::default(),
            stdout: Blob::default(),
            stderr: String::new(),
            collected: Vec::new(),
            made: Vec::new(),
            ended_at: std::time::SystemTime::UNIX_EPOCH,
            is_reused: false,
        }
    }

    pub fn exited(code: i32) -> Finished {
        Finished::ended(End::Exited(code))
    }

    pub fn printing(self, stdout: &str) -> Finished {
        Finished { stdout: stdout.into(), ..self }
    }

    pub fn saying(self, stderr: &str) -> Finished {
        Finished { stderr: stderr.into(), ..self }
    }

    pub fn writing(mut self, name: &str, contents: &str) -> Finished {
        self.collected.push((name.into(), contents.into()));
        self.made.push(name.into());
        self
    }

    pub fn after_ms(self, cpu: u64, wall: u64) -> Finished {
        let usage = Usage { cpu_ns: cpu * 1_000_000, wall_ns: wall * 1_000_000, ..self.usage };
        Finished { usage, ..self }
    }
}
