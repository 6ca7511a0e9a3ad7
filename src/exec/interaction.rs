//! A solution and an interactor at once, each reading what the other prints.

use serde::{Deserialize, Serialize};

use super::{End, Execution, Finished};

/// The standard input of each execution is not used.
pub struct Interaction {
    pub solution: Execution,
    pub interactor: Execution,
    /// If the interactor ends in any other way, the solution is stopped.
    pub acceptance: End,
    /// Whether to keep what they say. That puts a relay between them, which no judge has.
    pub is_recorded: bool,
}

pub struct Interacted {
    pub solution: Finished,
    pub interactor: Finished,
    pub ended_first: Side,
    /// The last lines, with `<` before the interactor's and `>` before the solution's.
    pub exchange: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Side {
    Solution,
    Interactor,
}
