//! The names of staged files, and removing those that a killed run left behind.
//!
//! A name holds the computer and the process that made it, so that a run never removes what
//! another is still working on.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use crate::support::machine;

const MARK: &str = ".dpbatch-";
/// When a file whose process cannot be asked after is taken to be abandoned.
const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);

static THIS_COMPUTER: LazyLock<String> =
    LazyLock::new(|| format!("{MARK}{:08x}-", machine::identity()));

/// How the names of what this process stages begin.
pub(super) fn staging_prefix() -> &'static str {
    static PREFIX: LazyLock<String> =
        LazyLock::new(|| format!("{}{}-", *THIS_COMPUTER, std::process::id()));
    &PREFIX
}

/// Removes leftovers, and looks at each folder only once.
#[derive(Default)]
pub struct Sweeper(HashSet<PathBuf>);

impl Sweeper {
    pub fn sweep(&mut self, folder: &Path) {
        if self.0.contains(folder) {
            return;
        }
        self.0.insert(folder.into());
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(is_leftover) {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}

fn is_leftover(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let Some(name) = name.to_str().filter(|name| name.starts_with(MARK)) else { return false };
    let [_, computer, pid, _random] = name.split('-').collect::<Vec<_>>()[..] else { return false };
    let (Ok(_), Ok(pid)) = (u32::from_str_radix(computer, 16), pid.parse()) else { return false };
    if name.starts_with(&*THIS_COMPUTER) {
        return machine::has_ended(pid);
    }
    let modified = entry.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_files_of_an_ended_process_on_this_computer_are_removed() {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        let mut ended = command.arg("--list").stdout(std::process::Stdio::null()).spawn().unwrap();
        ended.wait().unwrap();
        let elsewhere = !machine::identity();
        let names = [
            format!("{}{}-abc", *THIS_COMPUTER, ended.id()),
            format!("{}abc", staging_prefix()),
            format!("{MARK}{elsewhere:08x}-{}-abc", ended.id()),
            format!("{MARK}notes"),
        ];
        let folder = tempfile::tempdir().unwrap();
        let paths = names.map(|name| folder.path().join(name));
        paths.iter().for_each(|path| fs::write(path, "").unwrap());
        Sweeper::default().sweep(folder.path());
        assert_eq!(paths.map(|path| path.exists()), [false, true, true, true]);
    }
}
