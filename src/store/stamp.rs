//! Telling that a file has not been touched, without reading it.

use std::fs::Metadata;
use std::time::SystemTime;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Stamp {
    pub length: u64,
    modified: Option<SystemTime>,
    /// `None` on Windows, which shows neither.
    pub inode: Option<Inode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Inode {
    device_and_number: [u64; 2],
    /// Unlike the modification time, no program can set this back.
    changed: SystemTime,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        Stamp { length: metadata.len(), modified: metadata.modified().ok(), inode: inode(metadata) }
    }

    pub fn is_older_than(&self, time: SystemTime) -> bool {
        self.inode.map(|inode| inode.changed).or(self.modified).is_some_and(|own| own < time)
    }
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> Option<Inode> {
    use std::os::unix::fs::MetadataExt;
    let seconds = metadata.ctime().try_into().ok()?;
    let changed =
        SystemTime::UNIX_EPOCH + std::time::Duration::new(seconds, metadata.ctime_nsec() as u32);
    Some(Inode { device_and_number: [metadata.dev(), metadata.ino()], changed })
}

#[cfg(not(unix))]
fn inode(_metadata: &Metadata) -> Option<Inode> {
    None
}
