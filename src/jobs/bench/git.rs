//! The files of a git revision, copied to the scratch space.
//!
//! git writes them through an index of our own, so nothing in the repository changes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use memchr::memmem;

use crate::store::scratch::{self, ScratchFolder};
use crate::support::path::{Shown, has_extension};

/// Each of these would write into the repository, run the user's scripts, or leave files out.
const SETTINGS: [&str; 5] = [
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.sparseCheckout=false",
    "submodule.recurse=false",
];

/// The sources that can name another by its absolute path.
const INCLUDING_EXTENSIONS: &[&str] = &["c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "rs"];

pub struct Revision {
    pub name: String,
    /// The top folder of each repository, and its copy.
    copies: Vec<(PathBuf, PathBuf)>,
    /// The files and submodules whose contents git does not have.
    pub missing: Vec<String>,
    folder: ScratchFolder,
}

impl Revision {
    /// Copies the repositories that hold `paths`.
    pub fn export(name: &str, paths: &[&Path]) -> io::Result<Revision> {
        let folder = ScratchFolder::new()?;
        let mut revision =
            Revision { name: name.into(), copies: Vec::new(), missing: Vec::new(), folder };
        for path in paths {
            let top = top_folder(path).map_err(|error| {
                io::Error::other(format!("cannot find {} in git: {error}", path.shown()))
            })?;
            if revision.copies.iter().all(|(known, _)| *known != top) {
                let copy = revision.folder.path().join(revision.copies.len().to_string());
                revision.copy_tree(&top, &tree_of(&top, name)?, &copy)?;
                revision.copies.push((top, copy));
            }
        }
        // A repository within another must be tried first.
        revision.copies.sort_by(|one, other| other.cmp(one));
        Ok(revision)
    }

    fn copy_tree(&mut self, top: &Path, tree: &str, copy: &Path) -> io::Result<()> {
        fs::create_dir_all(copy).map_err(scratch::failure)?;
        let index = self.folder.path().join("index");
        let mut prefix = OsString::from("--prefix=");
        prefix.push(copy.join(""));
        output(git(top).env("GIT_INDEX_FILE", &index).args(["read-tree", tree]))?;
        let written = output(
            git(top).env("GIT_INDEX_FILE", &index).args(["checkout-index", "--all"]).arg(prefix),
        );
        fs::remove_file(index).map_err(scratch::failure)?;

        // A clone may lack some large files, and a checkout some submodules. No program need use them.
        let mut absent = HashSet::new();
        if let Err(error) = written {
            let objects =
                output(git(top).args(["rev-list", "--objects", "--missing=print", tree]))?;
            absent.extend(
                objects.lines().filter_map(|line| line.strip_prefix('?')).map(str::to_owned),
            );
            if absent.is_empty() {
                return Err(error);
            }
        }
        for line in output(git(top).args(["ls-tree", "-r", "-z", tree]))?.split('\0') {
            let Some((entry, path)) = line.split_once('\t') else { continue };
            let (inner, id) = (top.join(path), entry.rsplit(' ').next().unwrap_or_default());
            if entry.contains(" commit ") {
                match tree_of(&inner, id).ok().filter(|_| inner.join(".git").exists()) {
                    Some(tree) => self.copy_tree(&inner, &tree, &copy.join(path))?,
                    None => self.missing.push(path.into()),
                }
            } else if absent.contains(id) {
                self.missing.push(path.into());
            } else if copy.join(path).symlink_metadata().is_err() {
                return Err(scratch::failure(format_args!("git did not write {path}")));
            } else if entry.starts_with("100") && has_extension(path, INCLUDING_EXTENSIONS) {
                redirect_includes(&copy.join(path), top, copy).map_err(scratch::failure)?;
            }
        }
        Ok(())
    }

    /// The copy of what is now at `path`, if the revision has it.
    pub fn find(&self, path: &Path) -> Option<PathBuf> {
        let copy_of = |path: PathBuf| {
            let mut copies = self.copies.iter();
            copies.find_map(|(top, copy)| Some(copy.join(path.strip_prefix(top).ok()?)))
        };
        // A link in the repository may have led elsewhere then, so it is not followed at first.
        let path = path::absolute(path).ok()?;
        let unfollowed = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let copy = unfollowed().and_then(copy_of).or_else(|| copy_of(path.canonicalize().ok()?));
        copy.filter(|copy| copy.exists())
    }

    /// The top folder of each repository, and its copy.
    pub fn copies(&self) -> &[(PathBuf, PathBuf)] {
        &self.copies
    }
}

/// `#include "/home/me/repo/lib.h"` would give the old side today's header, and hide its changes.
fn redirect_includes(source: &Path, top: &Path, copy: &Path) -> io::Result<()> {
    let (text, prefix) = (fs::read(source)?, format!("{}/", top.shown()));
    if memmem::find(&text, prefix.as_bytes()).is_none() {
        return Ok(());
    }
    let redirected = |line: &[u8]| {
        let (before, after) = str::from_utf8(line).ok()?.split_once(&prefix)?;
        let name = after.split(['"', '>']).next()?;
        let is_include = before.contains("include") || before.contains("#[path");
        (is_include && copy.join(name).exists())
            .then(|| format!("{before}{}/{after}", copy.shown()).into_bytes())
    };
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let lines: Vec<Vec<u8>> = lines.map(|line| redirected(line).unwrap_or(line.into())).collect();
    fs::write(source, lines.concat())
}

fn top_folder(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    let folder = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
    let top = output(git(folder).args(["rev-parse", "--show-toplevel"]))?;
    Path::new(top.trim_end_matches('\n')).canonicalize()
}

fn tree_of(top: &Path, name: &str) -> io::Result<String> {
    let resolve = |name: &str| {
        let id = output(git(top).args(["rev-parse", "--verify", "--end-of-options", name]))?;
        io::Result::Ok(id.trim().to_owned())
    };
    resolve(name).and_then(|id| resolve(&format!("{id}^{{tree}}"))).map_err(|_| {
        let top = top.shown();
        io::Error::other(format!(
            "{top} has no revision {name}; a shallow clone must fetch it first"
        ))
    })
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // On Windows, few programs can work in a folder whose path starts with `\\?\`.
    let folder = if cfg!(windows) { PathBuf::from(&*folder.shown()) } else { folder.into() };
    command.arg("-C").arg(folder).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    // A hook has these set, and they would be wrong in another folder.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command
}

fn output(command: &mut Command) -> io::Result<String> {
    let output = command.output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("git is not installed or not on the PATH"),
        _ => error,
    })?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
