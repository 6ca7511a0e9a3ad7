//! How much of a run came from earlier ones.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::show;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Reused {
    pub(super) builds: Share,
    pub(super) runs: Share,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Share {
    pub reused: u64,
    pub needed: u64,
}

impl Share {
    pub fn plus(self, other: Share) -> Share {
        let reused = self.reused.saturating_add(other.reused);
        Share { reused, needed: self.needed.saturating_add(other.needed) }
    }
}

impl Reused {
    pub fn plus(self, other: Reused) -> Reused {
        Reused { builds: self.builds.plus(other.builds), runs: self.runs.plus(other.runs) }
    }
}

/// As in `7 of 8 builds and 400 of 450 runs`.
impl fmt::Display for Reused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shares = [(self.builds, "build"), (self.runs, "run")].into_iter();
        let shown = shares.filter(|(share, _)| share.needed > 0).map(|(share, noun)| {
            format!("{} of {}", show::grouped(share.reused), show::count(share.needed, noun))
        });
        f.write_str(&shown.collect::<Vec<_>>().join(" and "))
    }
}
