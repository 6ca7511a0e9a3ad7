//! A result as the cache keeps it.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::exec::{End, Finished, Limits, Side, Usage};
use crate::store::blob::Blob;
use crate::store::cache::Cache;
use crate::store::digest::Digest;

/// A file of its own would take a block of the disk all the same.
const MOST_INLINE: u64 = 2048;
/// What is kept of the output of a run that did not exit. It is only ever quoted.
const QUOTED_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub author: u64,
    pub runs: Vec<KeptRun>,
    pub dialogue: Option<(Side, String)>,
    /// The files that a compiler said it had read, and the digest of them all.
    pub listed: Option<(Vec<PathBuf>, Digest)>,
}

#[derive(Serialize, Deserialize)]
pub struct KeptRun {
    limits: Limits,
    end: End,
    usage: Usage,
    stdout: KeptBlob,
    stderr: String,
    collected: Vec<(String, KeptBlob)>,
    made: Vec<String>,
    ended_at: SystemTime,
}

#[derive(Serialize, Deserialize)]
enum KeptBlob {
    Inline(Vec<u8>),
    /// Solutions that print the same share one file.
    Apart(Digest),
}

impl KeptRun {
    pub fn keep(run: &Finished, limits: Limits, cache: &Cache) -> io::Result<KeptRun> {
        let Finished { end, usage, stdout, stderr, collected, made, ended_at, .. } = run.clone();
        let stdout =
            if matches!(end, End::Exited(_)) { stdout } else { stdout.head(QUOTED_BYTES)?.into() };
        let collected =
            collected.into_iter().map(|(name, own)| Ok((name, KeptBlob::keep(&own, cache)?)));
        let (stdout, collected) =
            (KeptBlob::keep(&stdout, cache)?, collected.collect::<io::Result<_>>()?);
        Ok(KeptRun { limits, end, usage, stdout, stderr, collected, made, ended_at })
    }

    /// A time-out says nothing of other limits. Any other end holds wherever it comes in time.
    pub fn holds_under(&self, limits: Limits) -> bool {
        let is_time_out = matches!(self.end, End::OverCpu | End::OverWall);
        let is_in_time = self.usage.cpu() <= limits.cpu
            && Duration::from_nanos(self.usage.wall_ns) <= limits.wall.min(limits.idle);
        limits == self.limits || (is_in_time && !is_time_out)
    }

    /// `None` if one of its files is gone or damaged.
    pub fn restore(self, cache: &Cache, is_reused: bool) -> Option<Finished> {
        let KeptRun { end, usage, stdout, stderr, collected, made, ended_at, .. } = self;
        let collected = collected.into_iter().map(|(name, own)| Some((name, own.restore(cache)?)));
        let (stdout, collected) = (stdout.restore(cache)?, collected.collect::<Option<_>>()?);
        Some(Finished { end, usage, stdout, stderr, collected, made, ended_at, is_reused })
    }
}

impl KeptBlob {
    fn keep(blob: &Blob, cache: &Cache) -> io::Result<KeptBlob> {
        if blob.len() <= MOST_INLINE {
            return Ok(KeptBlob::Inline(blob.head(MOST_INLINE)?));
        }
        cache.add_blob(blob)?;
        Ok(KeptBlob::Apart(blob.digest()?))
    }

    fn restore(self, cache: &Cache) -> Option<Blob> {
        match self {
            KeptBlob::Inline(bytes) => Some(bytes.into()),
            KeptBlob::Apart(digest) => cache.blob(&digest),
        }
    }
}
