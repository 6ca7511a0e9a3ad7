//! What a program that is not the user's own may see. The platform holds it to that.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::installation::{self, VersionManager};
use crate::support::path::{entries, resolve};

pub const MOST_PROCESSES: usize = 64;
/// Java and Go start a few threads for each core.
pub const MOST_THREADS: u64 = 1024;
/// What it may keep in its folder, beyond what it was given and its limit on output.
pub const SPARE_BYTES: u64 = 64 << 20;
pub const MOST_FILES: usize = 20_000;

/// Prefixes that hold more than toolchains are open only in these folders.
const SHARED_PREFIXES: [&str; 3] = ["/", "/usr", "/usr/local"];
const TOOL_FOLDERS: [&str; 7] = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include"];
const VENV: &str = "pyvenv.cfg";
const SYSTEM: [&str; 15] = [
    "/usr/share",
    "/usr/local/share",
    "/nix/store",
    "/gnu/store",
    "/etc/ssl/openssl.cnf",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/cgroups",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/sys/kernel/mm",
];
/// How the names start of what toolchains read in `/etc`.
const IN_ETC: [&str; 7] = ["ld.so.", "ld-musl", "localtime", "java", "python", "pypy", "fpc"];

/// Variables that list folders of headers and libraries.
pub const SEARCH_VARIABLES: [&str; 5] =
    ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH"];
/// Variables that name a toolchain's folder.
const HOME_VARIABLES: [&str; 3] = ["JAVA_HOME", "GOROOT", "CONDA_BUILD_SYSROOT"];
/// Variables that tell a version manager what to choose.
const VERSION_VARIABLES: [&str; 2] = ["PYENV_VERSION", "RUSTUP_TOOLCHAIN"];

/// It can also read and write its private folder, which is its `HOME` and its `TMPDIR`.
pub struct Confinement {
    /// Files, and folders with all below them.
    pub readable: Vec<PathBuf>,
    pub environment: Vec<(OsString, OsString)>,
}

/// What stays closed even where it lies within a toolchain's folder.
pub struct Hidden(Vec<PathBuf>);

impl Hidden {
    /// `given` are the user's data and the cache.
    pub fn new(given: &[PathBuf]) -> Hidden {
        let always = [env::temp_dir()].into_iter().chain(env::home_dir());
        Hidden(given.iter().cloned().chain(always).filter_map(|own| resolve(&own).ok()).collect())
    }

    /// For a program of `tools`, which may also read `others`.
    pub(super) fn confinement(&self, tools: &[PathBuf], others: &[PathBuf]) -> Confinement {
        let mut wanted: Vec<PathBuf> = SYSTEM.map(PathBuf::from).into();
        wanted.extend(SHARED_PREFIXES.iter().flat_map(|prefix| tool_folders(prefix.as_ref())));
        wanted.extend(entries("/etc".as_ref()).filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            IN_ETC.iter().any(|start| name.starts_with(start))
        }));
        wanted.extend(search_folders(&["LD_LIBRARY_PATH"]));
        wanted.extend(tools.iter().flat_map(|tool| installation::files(tool)).flat_map(installed));
        wanted.extend_from_slice(others);

        let mut real: Vec<PathBuf> = wanted.iter().flat_map(fs::canonicalize).collect();
        real.sort();
        real.dedup();
        let mut readable = Vec::new();
        real.into_iter().for_each(|path| self.add_open_parts(path, &mut readable));
        readable.sort();
        readable.dedup_by(|later, earlier| later.starts_with(earlier));
        Confinement { environment: clean_environment(tools, &readable), readable }
    }

    /// Landlock can only open a folder whole, so one that holds something hidden is opened in parts.
    fn add_open_parts(&self, path: PathBuf, readable: &mut Vec<PathBuf>) {
        if !self.0.iter().any(|hidden| hidden.starts_with(&path)) {
            readable.push(path);
        } else if !self.0.contains(&path) {
            let parts = entries(&path).filter(|part| !part.is_symlink());
            parts.for_each(|part| self.add_open_parts(part, readable));
        }
    }
}

/// What `file` needs around it.
fn installed(file: PathBuf) -> Vec<PathBuf> {
    let is_shared = |prefix: &Path| {
        SHARED_PREFIXES.iter().any(|shared| prefix == Path::new(shared))
            || [env::home_dir(), installation::user_prefix()].contains(&Some(prefix.into()))
    };
    let mut paths = match installation::prefix(&file) {
        Some(prefix) if is_shared(prefix) => tool_folders(prefix).into(),
        // A virtual environment may be made right in the user's working folder.
        Some(prefix) if prefix.join(VENV).exists() => {
            tool_folders(prefix).into_iter().chain([prefix.join(VENV)]).collect()
        }
        prefix => Vec::from_iter(prefix.map(Path::to_owned)),
    };
    paths.extend(VersionManager::of(&file).into_iter().flat_map(|own| [own.root, own.program]));
    if installation::is_python(&file) {
        paths.extend(
            installation::user_prefix().iter().flat_map(|own| installation::python_packages(own)),
        );
    }
    paths.push(file);
    paths
}

fn tool_folders(prefix: &Path) -> [PathBuf; TOOL_FOLDERS.len()] {
    TOOL_FOLDERS.map(|name| prefix.join(name))
}

/// The absolute paths that these variables list. An empty one would stand for the working folder.
pub(super) fn search_folders(variables: &[&str]) -> Vec<PathBuf> {
    let values: Vec<OsString> = variables.iter().filter_map(env::var_os).collect();
    values.iter().flat_map(env::split_paths).flat_map(std::path::absolute).collect()
}

/// It is part of the key of each result, so it names only what the program can use.
fn clean_environment(tools: &[PathBuf], readable: &[PathBuf]) -> Vec<(OsString, OsString)> {
    let is_open = |folder: &PathBuf| {
        let Ok(real) = fs::canonicalize(folder) else { return false };
        readable.iter().any(|open| real.starts_with(open) || open.parent() == Some(&real))
    };
    let mut seen = HashSet::new();
    let path = search_folders(&["PATH"])
        .into_iter()
        .filter(is_open)
        .filter(|own| seen.insert(own.clone()));
    let mut variables = vec![
        ("PATH", env::join_paths(path).ok()),
        ("LANG", Some("C.UTF-8".into())),
        // It would otherwise be looked for under the program's own `HOME`.
        ("PYTHONUSERBASE", installation::user_prefix().map(OsString::from)),
    ];
    variables
        .extend(SEARCH_VARIABLES.map(|name| (name, env::join_paths(search_folders(&[name])).ok())));
    variables.extend(
        HOME_VARIABLES.map(|name| (name, env::var_os(name).filter(|own| is_open(&own.into())))),
    );
    let mut files = tools.iter().flat_map(|tool| installation::files(tool));
    if files.any(|file| VersionManager::of(&file).is_some()) {
        variables.extend(VERSION_VARIABLES.map(|name| (name, env::var_os(name))));
        variables.push(("RUSTUP_HOME", installation::rustup_home().map(OsString::from)));
    }
    let set = |(name, value): (&str, Option<OsString>)| {
        Some((name.into(), value.filter(|own| !own.is_empty())?))
    };
    variables.into_iter().filter_map(set).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_toolchain_is_open_except_for_the_tests_that_lie_in_it() {
        let root = tempfile::tempdir().unwrap();
        let root = fs::canonicalize(root.path()).unwrap();
        for folder in ["kit/bin", "kit/lib", "kit/work/tests", "kit/work/notes", "other"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        fs::write(root.join("kit/bin/cc"), "").unwrap();
        std::os::unix::fs::symlink("tests", root.join("kit/work/link")).unwrap();
        let hidden = Hidden::new(&[root.join("kit/work/tests")]);
        let Confinement { readable, .. } = hidden.confinement(&[root.join("kit/bin/cc")], &[]);
        let open: Vec<_> = readable.iter().flat_map(|path| path.strip_prefix(&root)).collect();
        assert_eq!(open, ["kit/bin", "kit/lib", "kit/work/notes"].map(Path::new));
    }
}
