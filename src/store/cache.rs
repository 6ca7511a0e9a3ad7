//! The cache on disk: one private folder of files that are named by digests.
//!
//! A record is found by a key and starts with its own checksum, and a blob is named by its
//! contents. So whatever is damaged, cut short or evicted is simply not found. Files arrive by
//! renaming, and only the count of their bytes needs a lock.

use std::collections::HashSet;
use std::env;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Seek, Write};
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use etcetera::BaseStrategy;

use super::blob::Blob;
use super::digest::Digest;
use super::scratch::ScratchFolder;
use crate::support::lock;

/// The user may name a folder that holds other things, so all of ours is in this one below it.
const FILES: &str = "by-content";
/// Holds the bytes in the folder, or more, so that no run has to list it to know.
const LEDGER: &str = "size";
/// Backup programs pass over a folder that has this file.
const TAG: (&str, &str) = ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
/// What a file takes on disk is a multiple of this.
const BLOCK: u64 = 4096;

pub struct Cache {
    folder: PathBuf,
    most_bytes: u64,
    /// The blobs that this process has found sound.
    checked: Mutex<HashSet<Digest>>,
    scratch: Option<ScratchFolder>,
}

/// The absolute path of the folder that the user has named, or else of the usual one.
pub fn location() -> io::Result<PathBuf> {
    match env::var_os("DPBATCH_CACHE").filter(|named| !named.is_empty()) {
        Some(named) => path::absolute(named),
        None => match etcetera::choose_base_strategy() {
            Ok(usual) => Ok(usual.cache_dir().join("dpbatch")),
            Err(_) => Err(io::Error::other("there is no home folder; set DPBATCH_CACHE")),
        },
    }
}

/// Empties the cache at `location`, and tells how many bytes that frees. Other runs may go on.
pub fn clean(location: &Path) -> io::Result<u64> {
    let folder = location.join(FILES);
    if !folder.try_exists()? {
        return Ok(0);
    }
    let before = list(&folder)?.iter().map(|file| file.bytes).sum::<u64>();
    with_ledger(&folder, |_| evict(&folder, 0)).map(|left| before.saturating_sub(left))
}

impl Cache {
    pub fn open(location: &Path, most_bytes: u64) -> io::Result<Cache> {
        let folder = location.join(FILES);
        create_private(&folder)?;
        if !folder.join(TAG.0).exists() {
            fs::write(folder.join(TAG.0), TAG.1)?;
        }
        let cache = Cache { folder, most_bytes, checked: Mutex::default(), scratch: None };
        cache.make_room(0).map(|()| cache)
    }

    /// One that goes when this does.
    pub fn temporary(most_bytes: u64) -> io::Result<Cache> {
        let scratch = ScratchFolder::new()?;
        let cache = Cache::open(scratch.path(), most_bytes)?;
        Ok(Cache { scratch: Some(scratch), ..cache })
    }

    /// How many bytes it keeps for later runs.
    pub fn cache_capacity(&self) -> u64 {
        if self.scratch.is_some() { 0 } else { self.most_bytes }
    }

    pub fn record(&self, key: &Digest) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.use_file(key)?.read_to_end(&mut bytes).ok()?;
        let record = bytes.split_off(size_of::<Digest>().min(bytes.len()));
        (blake3::keyed_hash(key, &record) == bytes[..]).then_some(record)
    }

    pub fn add_record(&self, key: &Digest, record: &[u8]) -> io::Result<()> {
        self.add(key, &[blake3::keyed_hash(key, record).as_bytes(), record].concat().into())
    }

    pub fn blob(&self, digest: &Digest) -> Option<Blob> {
        let known = lock(&self.checked).get(digest).copied();
        let blob = Blob::cached(self.use_file(digest)?, self.path(digest), known).ok()?;
        (blob.digest().ok()? == *digest).then(|| {
            lock(&self.checked).insert(*digest);
            blob
        })
    }

    pub fn add_blob(&self, blob: &Blob) -> io::Result<()> {
        let digest = blob.digest()?;
        if self.blob(&digest).is_none() {
            self.add(&digest, blob)?;
            lock(&self.checked).insert(digest);
        }
        Ok(())
    }

    fn path(&self, name: &Digest) -> PathBuf {
        self.folder.join(blake3::Hash::from(*name).to_hex().as_str())
    }

    /// The time of a file is that of its last use.
    fn use_file(&self, name: &Digest) -> Option<File> {
        let file = File::options().read(true).write(cfg!(windows)).open(self.path(name)).ok()?;
        let _ = file.set_modified(SystemTime::now());
        Some(file)
    }

    fn add(&self, name: &Digest, contents: &Blob) -> io::Result<()> {
        // It is counted first, so that what a killed run leaves is evicted in its turn.
        self.make_room(contents.len().next_multiple_of(BLOCK))?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        contents.write_to(file.as_file_mut())?;
        file.persist(self.path(name))?;
        Ok(())
    }

    fn make_room(&self, bytes: u64) -> io::Result<()> {
        // A fifth is left free, so that the folder is not listed again for the very next file.
        let Some(most_kept) = (self.most_bytes / 5 * 4).checked_sub(bytes) else {
            return Err(io::ErrorKind::FileTooLarge.into());
        };
        let count = |used: Option<u64>| match used.map(|used| used.saturating_add(bytes)) {
            Some(sum) if sum <= self.most_bytes => Ok(sum),
            _ => Ok(evict(&self.folder, most_kept)? + bytes),
        };
        with_ledger(&self.folder, count).map(drop)
    }
}

/// Replaces the count of bytes, which is `None` if it is lost, while no other run can.
fn with_ledger(
    folder: &Path,
    update: impl FnOnce(Option<u64>) -> io::Result<u64>,
) -> io::Result<u64> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    let mut ledger = options.open(folder.join(LEDGER))?;
    ledger.lock()?;
    // The count is followed by its complement, which damage would not leave.
    let mut pair = [0_u64; 2];
    let is_read = ledger.read_exact(bytemuck::cast_slice_mut(&mut pair)).is_ok();
    let written = update((is_read && pair[0] == !pair[1]).then_some(pair[0])).and_then(|used| {
        ledger.rewind()?;
        ledger.write_all(bytemuck::cast_slice(&[used, !used])).map(|()| used)
    });
    // Closing it unlocks it too, and Wine reports a failure even as it unlocks.
    let _ = ledger.unlock();
    written
}

struct Listed {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

fn list(folder: &Path) -> io::Result<Vec<Listed>> {
    let listed = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        let (bytes, used) = (metadata.len().next_multiple_of(BLOCK), metadata.modified().ok()?);
        Some(Listed { path: entry.path(), bytes, used })
    };
    let entries = fs::read_dir(folder)?.flatten();
    let ours = entries.filter(|entry| entry.file_name() != LEDGER && entry.file_name() != TAG.0);
    Ok(ours.filter_map(listed).collect())
}

/// Removes what was used least recently until at most `most_kept` bytes are left, and tells how many are.
fn evict(folder: &Path, most_kept: u64) -> io::Result<u64> {
    let mut files = list(folder)?;
    files.sort_by_key(|file| file.used);
    let mut left: u64 = files.iter().map(|file| file.bytes).sum();
    for file in files {
        if (left > most_kept || most_kept == 0) && fs::remove_file(&file.path).is_ok() {
            left -= file.bytes;
        }
    }
    Ok(left)
}

/// The cache holds secret tests, and programs that will be run.
#[cfg(unix)]
fn create_private(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let metadata = folder.symlink_metadata()?;
    if metadata.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::other("it belongs to another user"));
    }
    if metadata.mode() & 0o077 != 0 {
        fs::set_permissions(folder, PermissionsExt::from_mode(0o700))?;
    }
    Ok(())
}

/// The usual folder lies in the user's profile, which is private.
#[cfg(not(unix))]
fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_used_least_recently_goes_first() {
        let cache = Cache::temporary(5 * BLOCK).unwrap();
        for number in 0..5 {
            cache.add_record(&[number; 32], &[number]).unwrap();
            let long_ago = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(number.into());
            let file = File::options().write(true).open(cache.path(&[number; 32])).unwrap();
            file.set_modified(long_ago).unwrap();
        }
        assert_eq!(cache.record(&[0; 32]), Some(vec![0]));
        cache.add_record(&[5; 32], &[5]).unwrap();
        let kept = (0..6).filter(|&number| cache.record(&[number; 32]).is_some());
        assert_eq!(kept.collect::<Vec<_>>(), [0, 3, 4, 5]);
    }

    #[test]
    fn what_is_damaged_or_misplaced_is_not_found() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, blob) = (Cache::open(folder.path(), 1 << 20).unwrap(), Blob::from("right"));
        let digest = blob.digest().unwrap();
        cache.add_blob(&blob).unwrap();
        cache.add_record(&[1; 32], b"one").unwrap();
        fs::copy(cache.path(&[1; 32]), cache.path(&[2; 32])).unwrap();
        fs::write(cache.path(&[3; 32]), "").unwrap();
        fs::write(cache.path(&digest), "wrong").unwrap();

        let cache = Cache::open(folder.path(), 1 << 20).unwrap();
        assert_eq!([2, 3].map(|number| cache.record(&[number; 32])), [None, None]);
        assert!(cache.blob(&digest).is_none());
        cache.add_blob(&blob).unwrap();
        assert_eq!(cache.blob(&digest).unwrap().head(9).unwrap(), b"right");
    }
}
