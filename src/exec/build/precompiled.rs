//! Precompiled headers, which take most of the time out of compiling C++.
//!
//! The compiler gets a [`PROLOGUE`] of plain `#include` lines, with the compiled form beside it.
//! GCC uses that only if it was made with the same compiler and flags, and else reads the lines.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::exec::{Execution, Executor};
use crate::store::blob::Blob;
use crate::store::digest::{self, Digest};
use crate::store::scratch::{self, ScratchFolder};
use crate::support::lock;

pub const PROLOGUE: &str = "dpbatch-prologue.h";
pub const COMPILED: &str = "dpbatch-prologue.h.gch";
/// One takes up to 130 MB and seconds to make, which pays only if the cache goes on to keep it.
const LEAST_ROOM: u64 = 512 << 20;

#[derive(Default)]
pub struct Headers {
    known: Mutex<HashMap<Digest, State>>,
}

#[derive(Clone)]
pub enum State {
    Ready(Arc<ScratchFolder>),
    /// Another build is making it.
    Pending,
    Unavailable,
}

impl Headers {
    /// `making` compiles its one file, the prologue.
    pub fn get(&self, executor: &dyn Executor, precompiling: &Execution) -> io::Result<State> {
        if executor.cache_capacity() < LEAST_ROOM {
            return Ok(State::Unavailable);
        }
        let words: Vec<_> =
            precompiling.words.iter().map(|word| word.resolve(Path::new(""))).collect();
        let key = digest::of_value(&(words, precompiling.files[0].1.digest()?));
        {
            let mut known = lock(&self.known);
            if let Some(state) = known.get(&key) {
                return Ok(state.clone());
            }
            known.insert(key, State::Pending);
        }
        let made = make(executor, precompiling);
        let state = made.as_ref().map_or(State::Unavailable, State::clone);
        lock(&self.known).insert(key, state);
        made
    }
}

fn make(executor: &dyn Executor, precompiling: &Execution) -> io::Result<State> {
    let run = executor.run(precompiling)?;
    // The cache's own file can be shared without copying it.
    let run = if run.is_reused { run } else { executor.recall(precompiling)?.unwrap_or(run) };
    // Clang makes another kind, which it would not decline.
    let is_gccs = |compiled: &&Blob| compiled.head(4).is_ok_and(|own| own == b"gpch");
    let Some(compiled) = run.file(COMPILED).filter(is_gccs) else { return Ok(State::Unavailable) };
    let folder = ScratchFolder::new()?;
    fs::write(folder.path().join(PROLOGUE), precompiling.files[0].1.head(u64::MAX)?)
        .and_then(|()| compiled.share_as(&folder.path().join(COMPILED)))
        .map_err(scratch::failure)?;
    Ok(State::Ready(Arc::new(folder)))
}

/// The flags that use the header in `folder`, and still list all that went into it.
pub fn flags(folder: &Path) -> Vec<OsString> {
    vec!["-include".into(), folder.join(PROLOGUE).into(), "-fpch-deps".into()]
}
