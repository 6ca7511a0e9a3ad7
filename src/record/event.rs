//! The events that a run emits as it goes. The terminal's output and the reports are made from them.

use std::io;

use serde::{Deserialize, Serialize};

use super::{Entry, PackageResult, SolutionResult, Subject};
use crate::store::blob::Blob;
use crate::text::value::Value;

#[derive(Clone, Copy)]
pub enum Event<'a> {
    Compiling {
        program: &'a str,
        language: &'a str,
    },
    /// A test that has finished while an earlier one goes on. It comes again in its turn.
    Early(&'a Entry<'a>),
    /// Each test or case has one of these, and they come in order.
    Finished(&'a Entry<'a>),
    /// The whole output of the test that has just finished, where its entry holds only the start.
    Output(&'a Entry<'a>, &'a Blob),
    /// What `regen` would do about the answer called `target`.
    Planned {
        action: Action,
        target: &'a str,
        entry: &'a Entry<'a>,
    },
    /// An answer that was missing has been written in place, or would be if this were no dry run.
    Created {
        target: &'a str,
        entry: &'a Entry<'a>,
    },
    /// A planned write that failed when it was carried out.
    WriteFailed(&'a Entry<'a>),
    /// The name that a test's answer would get in a copy.
    Copied {
        from: &'a Subject<'a>,
        to: &'a str,
        answer: Option<&'a Value<'a>>,
    },
    /// What a solution and its interactor said, on the test that has just failed.
    Exchange(&'a Entry<'a>, &'a str),
    /// A solution's result, with its package as far as that is known.
    Graded(&'a PackageResult, &'a SolutionResult),
    /// The builds and runs of a package. The total changes as results come in.
    Progress {
        done: u64,
        total: u64,
    },
    /// What a reader should know, beyond the verdicts.
    Note(&'a str),
}

/// What is to be done about one answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Create,
    Replace,
    /// It agrees already.
    Keep,
    /// There is no output to save, or nowhere safe to save it.
    Fail,
}

/// Receives a run's events. An error stops the run, and is reported unless it is `Cancelled`.
pub trait Listener: FnMut(Event) -> io::Result<()> + Send {}

impl<F: FnMut(Event) -> io::Result<()> + Send> Listener for F {}
