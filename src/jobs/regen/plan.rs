//! What a regeneration would do, and carrying that out.

use std::io::{self, BufRead, Write};

use serde::{Deserialize, Serialize};

use super::in_place::InPlace;
use crate::engine::none_if_cancelled;
use crate::judge::{Judgement, Verdict};
use crate::package::Source;
use crate::record::{Action, Entry, Event, Finding, Listener, Saving, Subject};
use crate::store::blob::Spool;
use crate::store::destination::{Mode, Prepared};

/// What the user allows.
#[derive(Clone, Copy, PartialEq)]
pub enum Consent {
    CreateOnly,
    Replace,
}

/// What should become of one answer, or of one input.
#[derive(Clone)]
pub(super) struct Step {
    pub test: Subject<'static>,
    /// Against the answer as it stands before the run.
    pub judgement: Judgement<'static>,
    pub action: Action,
    /// Whether the solver did its part, and only the saving fails.
    is_unsaved: bool,
    pub is_input: bool,
    /// Whether, if the answer differs, it may be the solver that is wrong.
    pub tests_solver: bool,
    /// The position of the write that carries it out.
    pub write: Option<usize>,
}

impl Step {
    /// A step for a solver that failed, until it is given another action.
    pub fn new(test: Subject<'static>, judgement: Judgement<'static>) -> Step {
        Step {
            test,
            judgement,
            action: Action::Fail,
            is_unsaved: false,
            is_input: false,
            tests_solver: false,
            write: None,
        }
    }

    pub fn of_input(test: Subject<'static>, judgement: Judgement<'static>, action: Action) -> Step {
        Step { action, is_input: true, ..Step::new(test, judgement) }
    }

    /// For the answer to an input that is to be replaced. Creating it then needs the same consent,
    /// or the new answer could end up beside the old input.
    pub fn wait_for_input(&mut self) {
        // The old answer is to another input.
        self.tests_solver = false;
        if self.action == Action::Create {
            self.action = Action::Replace;
            self.judgement.message = "it would be the answer to the new input".into();
        }
    }

    /// Marks an output that cannot be saved.
    pub fn fail(&mut self, cause: impl ToString) {
        let hint = std::mem::take(&mut self.judgement.message);
        let has_hint = self.judgement.verdict == Verdict::Solved && !hint.is_empty();
        let hint = if has_hint { format!("; {hint}") } else { String::new() };
        self.judgement.message = format!("{}{hint}", cause.to_string()).into();
        (self.action, self.is_unsaved, self.judgement.verdict) =
            (Action::Fail, true, Verdict::Solved);
    }
}

/// A step between planning and applying. A table may have millions, so they are spooled as JSON.
#[derive(Serialize, Deserialize)]
struct SpooledStep {
    action: Action,
    is_input: bool,
    write: Option<usize>,
    /// The name of the file that it is about. A cell has none.
    file: Option<String>,
    entry: Entry<'static>,
}

impl SpooledStep {
    fn target(&self) -> String {
        self.file.clone().unwrap_or_else(|| self.entry.test.name())
    }
}

/// The steps so far.
#[derive(Default)]
pub(super) struct Steps {
    lines: Spool,
    /// By [`Action`].
    counts: [u64; 4],
    /// The existing answers that speak against the solver.
    disputed: u64,
}

impl Steps {
    /// Keeps `step`, which is about `file` or else a cell, and emits it as planned.
    pub fn add(
        &mut self,
        step: Step,
        file: Option<&Source>,
        listener: &mut impl Listener,
    ) -> io::Result<()> {
        let Step { test, judgement, action, is_unsaved, is_input, tests_solver, write } = step;
        let saving = if is_unsaved { Saving::Failed } else { Saving::LeftAlone };
        let spooled = SpooledStep {
            action,
            is_input,
            write,
            file: file.map(|file| file.name().into_owned()),
            entry: Entry { test, finding: Finding::Regenerated(judgement, saving) },
        };
        let mut line = serde_json::to_vec(&spooled)?;
        line.push(b'\n');
        self.lines.write_all(&line)?;
        self.counts[action as usize] += 1;
        self.disputed += u64::from(tests_solver && action == Action::Replace);
        listener(Event::Planned { action, target: &spooled.target(), entry: &spooled.entry })
    }

    pub fn count(&self, action: Action) -> u64 {
        self.counts[action as usize]
    }
}

pub(super) enum Writes<'a> {
    InPlace(InPlace<'a>),
    /// `None` if the copy would not be whole.
    Copy(Option<Prepared>),
}

pub struct Plan<'a> {
    pub(super) steps: Steps,
    pub(super) writes: Writes<'a>,
    pub(super) mode: Mode,
}

/// What became of some files. In a dry run, what would.
#[derive(Default, PartialEq)]
pub struct Counts {
    pub written: u64,
    pub unchanged: u64,
    pub overwritten: u64,
    /// They differ, and there was no consent to replace them.
    pub differing: u64,
    /// They stay missing, since the solver disagrees with other answers.
    pub held_back: u64,
    pub failed: u64,
}

#[derive(Default)]
pub struct Tally {
    /// Only the generated inputs that the package lacked, or that differ from its own.
    pub inputs: Counts,
    pub outputs: Counts,
    /// Whether a copy was not written, since it would not have been whole and right.
    pub is_withheld: bool,
    /// A failure to write that concerns more than one answer.
    pub error: Option<io::Error>,
}

impl Plan<'_> {
    /// The answers that differ from the new outputs, where consent would make a difference.
    pub fn differing(&self) -> u64 {
        if matches!(self.writes, Writes::Copy(None)) {
            0
        } else {
            self.steps.count(Action::Replace)
        }
    }

    /// The files at the destination of a copy that it would replace.
    pub fn in_the_way(&self) -> u64 {
        match &self.writes {
            Writes::Copy(Some(prepared)) => prepared.in_the_way.len() as u64,
            _ => 0,
        }
    }

    /// Writes what `consent` allows, and then emits an entry for each step.
    pub fn apply(self, consent: Consent, mut listener: impl Listener) -> io::Result<Tally> {
        let mut tally = Tally::default();
        let is_agreed = consent == Consent::Replace || self.steps.count(Action::Replace) == 0;
        let is_copy = matches!(self.writes, Writes::Copy(_));
        // A solver that contradicts an existing answer is not trusted with the missing ones.
        let is_distrusted = !is_copy && consent == Consent::CreateOnly && self.steps.disputed > 0;
        let mut failures = Vec::new();
        match self.writes {
            Writes::InPlace(mut writes) => {
                if is_distrusted {
                    writes.drop_answers();
                }
                (failures, tally.error) = writes.commit(consent, self.mode)?
            }
            Writes::Copy(Some(prepared)) if is_agreed => {
                if consent == Consent::CreateOnly {
                    prepared.refuse_replacing()?;
                }
                if self.mode == Mode::Write {
                    prepared.commit()?;
                }
            }
            Writes::Copy(_) => tally.is_withheld = true,
        }

        for line in self.steps.lines.finish().reader().lines() {
            let mut spooled: SpooledStep = serde_json::from_str(&line?)?;
            let SpooledStep { action, is_input, write, .. } = spooled;
            let failure = write.and_then(|at| failures.get(at)?.as_deref());
            let is_held_back = is_distrusted && action == Action::Create && !is_input;
            // `None` if it stays as it was planned: left alone, or failed before any write.
            let saving = match (action, failure) {
                (Action::Fail, _) => None,
                (Action::Replace, _) if consent == Consent::CreateOnly => None,
                _ if tally.is_withheld || is_held_back => None,
                (_, Some(_)) => Some(Saving::Failed),
                (Action::Keep, _) if !is_copy => Some(Saving::Unchanged),
                (Action::Create | Action::Keep, _) => Some(Saving::Written),
                (Action::Replace, _) => Some(Saving::Overwritten),
            };
            let counts = if is_input { &mut tally.inputs } else { &mut tally.outputs };
            counts.count(action, saving);
            counts.held_back += u64::from(is_held_back);
            if let Some(saving) = saving.filter(|_| self.mode == Mode::Write) {
                record_write(&mut spooled.entry, saving, failure);
            }
            let entry = &spooled.entry;
            if saving == Some(Saving::Written) && !is_copy {
                listener(Event::Created { target: &spooled.target(), entry })?;
            }
            // The failure of a whole table is told once, and not for each of its rows.
            if saving == Some(Saving::Failed) && tally.error.is_none() {
                listener(Event::WriteFailed(entry))?;
            }
            // A test whose input is as it should be has only the entry of its answer.
            if is_input && matches!(saving, Some(Saving::Written | Saving::Overwritten)) {
                continue;
            }
            // All is done by now, so every entry is emitted even if the listener asks to stop.
            none_if_cancelled(listener(Event::Finished(entry)))?;
        }
        Ok(tally)
    }
}

impl Tally {
    pub fn add(&mut self, other: Tally) {
        self.inputs.add(other.inputs);
        self.outputs.add(other.outputs);
        self.is_withheld |= other.is_withheld;
        self.error = self.error.take().or(other.error);
    }
}

impl Counts {
    fn add(&mut self, other: Counts) {
        self.written += other.written;
        self.unchanged += other.unchanged;
        self.overwritten += other.overwritten;
        self.differing += other.differing;
        self.held_back += other.held_back;
        self.failed += other.failed;
    }

    fn count(&mut self, action: Action, saving: Option<Saving>) {
        match (saving, action) {
            (Some(Saving::Written), _) => self.written += 1,
            (Some(Saving::Unchanged), _) => self.unchanged += 1,
            (Some(Saving::Overwritten), _) => self.overwritten += 1,
            (Some(Saving::Failed), _) | (_, Action::Fail) => self.failed += 1,
            (_, Action::Replace) => self.differing += 1,
            (_, Action::Create | Action::Keep) => {}
        }
    }
}

/// Notes in `entry` how its write went. The verdict against the old answer then no longer holds.
fn record_write(entry: &mut Entry, now: Saving, failure: Option<&str>) {
    let Finding::Regenerated(judgement, saving) = &mut entry.finding else { return };
    *saving = now;
    let message = match now {
        Saving::Written => "written",
        Saving::Overwritten => "overwritten",
        Saving::Failed => failure.unwrap_or_default(),
        Saving::Unchanged | Saving::LeftAlone => return,
    };
    (judgement.verdict, judgement.score) = (Verdict::Solved, None);
    judgement.message = message.to_owned().into();
}
