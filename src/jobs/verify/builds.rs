//! The programs of a package that have yet to be built, and the order in which to build them.
//!
//! A build is tried with more [`Effort`] each time that it comes back undone: first from the cache,
//! then by compiling unless its precompiled header is still being made, and last without waiting.

use std::collections::VecDeque;

use crate::exec::Effort;
use crate::package::Code;

/// What a program is for.
#[derive(Clone, Copy)]
pub enum Role {
    Checker,
    FinalChecker,
    Grader,
    /// By its position in the package.
    Validator(usize),
    /// By its position among the candidates.
    Candidate(usize),
}

#[derive(Clone, Copy)]
pub struct Build<'a> {
    pub role: Role,
    pub code: &'a Code,
}

impl Build<'_> {
    pub fn is_validator(&self) -> bool {
        matches!(self.role, Role::Validator(_))
    }

    /// The jury comes first, since nothing can be judged without it, and then the longest builds.
    fn urgency(&self) -> impl Ord + use<> {
        let is_jury = matches!(self.role, Role::Checker | Role::FinalChecker | Role::Grader);
        (is_jury, self.code.recipe().bulk())
    }
}

#[derive(Default)]
pub struct Builds<'a> {
    /// Those that may be in the cache.
    to_recall: VecDeque<Build<'a>>,
    /// Those that are not. The next is the last.
    to_compile: Vec<Build<'a>>,
    /// Those that would be quicker once another build has made their precompiled header.
    put_off: Vec<Build<'a>>,
}

impl<'a> Builds<'a> {
    pub fn add(&mut self, role: Role, code: &'a Code) {
        self.to_recall.push_back(Build { role, code });
    }

    pub fn len(&self) -> usize {
        self.to_recall.len() + self.to_compile.len() + self.put_off.len()
    }

    /// The next build that has not been put off.
    pub fn next(&mut self) -> Option<(Build<'a>, Effort)> {
        match self.to_recall.pop_front() {
            Some(build) => Some((build, Effort::Recall)),
            None => Some((self.to_compile.pop()?, Effort::Patient)),
        }
    }

    /// One that has been put off, for a slot that has nothing better to do.
    pub fn next_put_off(&mut self) -> Option<(Build<'a>, Effort)> {
        Some((self.put_off.pop()?, Effort::Full))
    }

    /// Takes back a build for which `effort` was not enough.
    pub fn put_back(&mut self, build: Build<'a>, effort: Effort) {
        if effort == Effort::Recall {
            let urgency = build.urgency();
            let at = self.to_compile.partition_point(|other| other.urgency() < urgency);
            self.to_compile.insert(at, build);
        } else {
            self.put_off.push(build);
        }
    }

    /// A build that has ended may have made the header that others were put off for.
    pub fn retry_put_off(&mut self) {
        self.to_compile.append(&mut self.put_off);
    }

    pub fn keep_only_validators(&mut self) {
        self.to_recall.retain(Build::is_validator);
        self.to_compile.retain(Build::is_validator);
        self.put_off.retain(Build::is_validator);
    }
}
