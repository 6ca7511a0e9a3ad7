//! Confinement on Linux, which needs no privilege.
//!
//! Landlock decides which files a program may open, and keeps it from tracing other processes.
//! [`calls`] refuses the rest by seccomp. The launcher counts its processes and its bytes.

mod calls;

use std::sync::{LazyLock, OnceLock};
use std::{io, thread};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};
use rustix::process::{self, Resource, Rlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use self::calls::Signals;
use super::{Cage, linux};
use crate::exec::confinement::{MOST_PROCESSES, MOST_THREADS};

/// An older kernel enforces as much of this as it knows, and [`calls`] makes up for the rest.
const WANTED: ABI = ABI::V6;
/// A file that is deleted while it is open takes room and is not counted, so there may be only these.
const MOST_OPEN_FILES: u64 = 1024;

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    match Ruleset::default().set_compatibility(CompatLevel::HardRequirement).scope(Scope::Signal) {
        Ok(_) => Signals::ScopedByLandlock,
        Err(_) => Signals::OnlyToItself,
    }
});

/// Fails with the reason if programs cannot be confined here.
pub fn check_confinement() -> io::Result<()> {
    // Both bind only the thread that asks for them.
    let attempt = || {
        let landlock = ruleset().and_then(RulesetCreated::restrict_self);
        if !landlock.is_ok_and(|status| status.ruleset != RulesetStatus::NotEnforced) {
            return Err(
                "that needs Landlock, which Linux has had since 5.13, and which is off here",
            );
        }
        calls::refuse_in_program(*SIGNALS).or(Err("that needs seccomp, which is off here"))
    };
    let attempted = thread::Builder::new().spawn(attempt)?.join();
    attempted.expect("it does not panic").map_err(io::Error::other)
}

/// Whether the program has more processes or threads than it may.
pub fn is_crowded() -> bool {
    let mut threads = 0;
    linux::family().skip(1).enumerate().any(|(processes_before, (_, own))| {
        threads += own;
        processes_before >= MOST_PROCESSES || threads > MOST_THREADS
    })
}

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .handle_access(AccessFs::from_all(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()
}

/// A cage that the launcher has made ready for its next child.
pub struct Entrance {
    rules: RulesetCreated,
    most_bytes: u64,
}

impl Entrance {
    /// From the first of these on, the launcher is fit only for confined programs.
    pub fn new(cage: &Cage) -> io::Result<Entrance> {
        // Long filters take a millisecond to install, so every child inherits the launcher's.
        static IS_FILTERED: OnceLock<()> = OnceLock::new();
        if IS_FILTERED.get().is_none() {
            calls::refuse_in_launcher()?;
            IS_FILTERED.get_or_init(|| ());
        }
        let rules = || {
            let (read, all) = (AccessFs::from_read(WANTED), AccessFs::from_all(WANTED));
            ruleset()?
                .add_rules(path_beneath_rules(&cage.readable, read))?
                .add_rules(path_beneath_rules([&*cage.writable, "/dev/null".as_ref()], all))
        };
        Ok(Entrance { rules: rules().map_err(io::Error::other)?, most_bytes: cage.most_bytes })
    }

    /// Confines the process that calls it, and all that it starts.
    pub fn enter(&self) -> io::Result<()> {
        for (resource, most) in
            [(Resource::Fsize, self.most_bytes), (Resource::Nofile, MOST_OPEN_FILES)]
        {
            let most = Some(most.min(process::getrlimit(resource).current.unwrap_or(u64::MAX)));
            process::setrlimit(resource, Rlimit { current: most, maximum: most })?;
        }
        let own = path_beneath_rules(["/proc/self"], AccessFs::from_read(WANTED));
        let status = self.rules.try_clone()?.add_rules(own).and_then(RulesetCreated::restrict_self);
        if status.map_err(io::Error::other)?.ruleset == RulesetStatus::NotEnforced {
            return Err(io::Error::other("Landlock is not enforced"));
        }
        // dpbatch may itself have been started with more files open than the usual three.
        // SAFETY: the call takes only numbers, and closes nothing before `exec`. rustix lacks it.
        unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
        // Root's programs get none of its powers.
        let none = CapabilitySet::empty();
        set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )?;
        calls::refuse_in_program(*SIGNALS)
    }
}
