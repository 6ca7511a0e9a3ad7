//! The files that a result depends on and that no execution holds: tools, headers and libraries.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use memchr::memmem;

use crate::exec::build::PROLOGUE;
use crate::exec::{Execution, Finished};
use crate::store::cache::Cache;
use crate::store::digest::{self, Digest};
use crate::store::scratch;
use crate::store::stamp::Stamp;
use crate::support::lock;
use crate::support::path::folder_of;

/// The digest of a larger file, such as a compiler, is kept for as long as nothing touches it.
const ALWAYS_READ: u64 = 256 << 10;
/// Some file systems keep times to two seconds, so a later change could leave the same stamp.
const SETTLED: Duration = Duration::from_secs(3);

/// Looks at each path once in a run of dpbatch.
#[derive(Default)]
pub struct ExternalFiles {
    /// `None` for what is not there or cannot be read. A `Path` would be hashed part by part.
    seen: Mutex<HashMap<OsString, Option<(Stamp, Digest)>>>,
    names: Mutex<HashMap<PathBuf, Arc<HashSet<OsString>>>>,
}

impl ExternalFiles {
    pub fn digest(&self, paths: &[PathBuf], cache: &Cache) -> Digest {
        let digests: Vec<_> = paths.iter().map(|path| self.look(path, cache)).collect();
        digest::of_value(&digests)
    }

    /// The same, with any file that would now be found in the place of one that is `listed`.
    pub fn digest_of_listed(
        &self,
        listed: &[PathBuf],
        searched: &[PathBuf],
        cache: &Cache,
    ) -> Digest {
        // A header is looked for first beside the file that includes it.
        let own = listed.iter().filter(|path| !is_systems(path)).map(|own| folder_of(own));
        let folders: BTreeSet<&Path> = searched.iter().map(PathBuf::as_path).chain(own).collect();
        let mut rivals = BTreeSet::new();
        for folder in folders {
            let names = self.names_in(folder);
            for path in listed {
                let mut parts = path.iter();
                while let Some(first) = parts.clone().next() {
                    if names.contains(first) {
                        rivals.insert(folder.join(parts.as_path()));
                    }
                    parts.next();
                }
            }
        }
        let rivals =
            rivals.iter().filter_map(|path| Some((path.as_os_str(), self.look(path, cache)?)));
        digest::of_value(&(self.digest(listed, cache), rivals.collect::<Vec<_>>()))
    }

    /// Whether it is still as it was seen, and has been since before `time`.
    pub fn is_unchanged(&self, path: &Path, time: SystemTime) -> bool {
        let seen = lock(&self.seen).get(path.as_os_str()).copied().flatten().map(|own| own.0);
        let now = path.metadata().ok().map(|metadata| Stamp::of(&metadata));
        seen == now && now.is_none_or(|stamp| stamp.is_older_than(time))
    }

    fn look(&self, path: &Path, cache: &Cache) -> Option<Digest> {
        let known = lock(&self.seen).get(path.as_os_str()).copied();
        let seen = known.unwrap_or_else(|| {
            let seen = read(path, cache).ok();
            *lock(&self.seen).entry(path.into()).or_insert(seen)
        });
        seen.map(|(_, digest)| digest)
    }

    fn names_in(&self, folder: &Path) -> Arc<HashSet<OsString>> {
        let list = || Arc::new(names(folder).into_iter().flatten().collect());
        lock(&self.names).entry(folder.into()).or_insert_with(list).clone()
    }
}

fn names(folder: &Path) -> io::Result<BTreeSet<OsString>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
}

fn read(path: &Path, cache: &Cache) -> io::Result<(Stamp, Digest)> {
    let metadata = path.metadata()?;
    let stamp = Stamp::of(&metadata);
    if !metadata.is_file() {
        return Ok((stamp, digest::of_value(&names(path)?)));
    }
    let hash = || digest::of_bytes(BufReader::with_capacity(64 << 10, File::open(path)?));
    let is_settled = stamp.inode.is_some() && stamp.is_older_than(SystemTime::now() - SETTLED);
    if stamp.length <= ALWAYS_READ || !is_settled {
        return Ok((stamp, hash()?));
    }
    let key = digest::of_value(&(path.as_os_str(), stamp));
    if let Some(known) = cache.record(&key).and_then(|record| record.try_into().ok()) {
        return Ok((stamp, known));
    }
    let digest = hash()?;
    let _ = cache.add_record(&key, &digest);
    Ok((stamp, digest))
}

/// The files that a compiler has read or looked for. `None` if they are not all that it depends on.
pub fn listed_by(
    run: &Finished,
    execution: &Execution,
    searched: &[PathBuf],
) -> Option<Vec<PathBuf>> {
    let printed = String::from_utf8(run.stdout.head(16 << 20).ok()?).ok()?;
    let mut paths = BTreeSet::new();
    for path in prerequisites(&printed)? {
        match &execution.workdir {
            _ if path.ends_with(PROLOGUE) || path.with_extension("").ends_with(PROLOGUE) => {}
            _ if is_given(&path, execution) => {}
            Some(folder) => _ = paths.insert(folder.join(path)),
            // The private folder is in the key.
            None if path.is_relative() => {}
            None => _ = paths.insert(path),
        }
    }
    if !paths.iter().all(|path| path.is_file()) {
        return None;
    }
    let own: Vec<&PathBuf> = paths.iter().filter(|path| !is_systems(path)).collect();
    let given = execution.files.iter().map(|(_, contents)| contents.head(u64::MAX));
    let mut names = BTreeSet::new();
    for text in own.iter().map(fs::read).chain(given) {
        names.extend(unlisted_names(&text.ok()?));
    }
    let folders = own.iter().map(|path| folder_of(path));
    let folders: BTreeSet<&Path> =
        folders.chain(searched.iter().chain(&execution.workdir).map(PathBuf::as_path)).collect();
    let unlisted: Vec<PathBuf> =
        folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect();
    paths.extend(unlisted);
    Some(paths.into_iter().collect())
}

/// Whether it is a file of the private folder by its absolute path, as a renamed source is.
fn is_given(path: &Path, execution: &Execution) -> bool {
    execution.files.iter().any(|(name, _)| path.ends_with(name)) && scratch::holds(path)
}

/// The system's own records cover what is added there.
fn is_systems(header: &Path) -> bool {
    header.starts_with("/usr")
}

/// The files that a source asks about, or gives to the assembler. No compiler lists those.
pub fn unlisted_names(source: &[u8]) -> Vec<String> {
    let name_after = |start: usize| {
        let rest = String::from_utf8_lossy(&source[start..source.len().min(start + 4096)]);
        let name = rest.trim_start_matches([' ', '(', '\\']).strip_prefix(['"', '<'])?;
        Some(name.split_once(['"', '>', '\\'])?.0.to_owned())
    };
    let ends = |word: &'static str| memmem::find_iter(source, word).map(move |at| at + word.len());
    ["__has_include", ".incbin", ".include"]
        .into_iter()
        .flat_map(ends)
        .filter_map(name_after)
        .collect()
}

pub fn prerequisites(rules: &str) -> Option<Vec<PathBuf>> {
    // rustc says so of each variable that the source reads.
    if rules.contains("# env-dep:") {
        return None;
    }
    // No path holds a NUL, so it can stand for a space that is part of one.
    let rules = rules.replace("\r\n", "\n").replace("\\\n", " ").replace("\\ ", "\0");
    let lists = rules.lines().filter_map(|line| Some(line.split_once(": ")?.1));
    let unescaped =
        |word: &str| word.replace('\0', " ").replace("\\#", "#").replace("$$", "$").into();
    let paths: Vec<PathBuf> = lists.flat_map(str::split_ascii_whitespace).map(unescaped).collect();
    Some(paths).filter(|paths| !paths.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_read_as_gcc_and_rustc_print_them() {
        let of_gcc = "p: a\\ b.cpp /usr/x.h \\\n c\\#$$.h\np: d.cpp\n";
        let paths = ["a b.cpp", "/usr/x.h", "c#$.h", "d.cpp"].map(PathBuf::from);
        assert_eq!(prerequisites(of_gcc).unwrap(), paths);
        assert_eq!(prerequisites("-: m.rs n.rs\n\nm.rs:\nn.rs:\n").unwrap().len(), 2);
        assert_eq!(prerequisites("-: m.rs\n\n# env-dep:SEED=1\n"), None);
        assert_eq!(prerequisites(""), None);
    }
}
