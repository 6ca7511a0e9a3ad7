//! Where a compiler or an interpreter is installed, and what shows that it has changed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{self, Path, PathBuf};
use std::{env, iter};

use crate::store::blob::Blob;
use crate::support::path::{entries, folder_of, has_extension};

/// One of these changes whenever the system's libraries or tools do.
const SYSTEM_RECORDS: [&str; 5] = [
    "/etc/ld.so.cache",
    "/var/lib/dpkg/status",
    "/var/lib/rpm/rpmdb.sqlite",
    "/var/lib/pacman/local",
    "/lib/apk/db/installed",
];
/// A script's interpreter may be a script too.
const MOST_INTERPRETERS: usize = 3;

/// The absolute path of a compiler or an interpreter.
pub fn find_tool(name: &str) -> Option<PathBuf> {
    if cfg!(windows) && name == "python3" {
        return find_python_on_windows();
    }
    path::absolute(which::which(name).ok()?).ok()
}

/// What messages and reports call `tool`, which is the same on every system.
pub fn tool_name(tool: &Path) -> String {
    let name = if cfg!(windows) { tool.file_stem() } else { tool.file_name() };
    name.unwrap_or_default().display().to_string()
}

/// Windows comes with a `python` and a `python3` in `WindowsApps`, which may only open its store.
fn find_python_on_windows() -> Option<PathBuf> {
    let found = ["python", "python3", "py"].into_iter().flat_map(which::which_all).flatten();
    path::absolute(found.min_by_key(|tool| folder_of(tool).ends_with("WindowsApps"))?).ok()
}

/// The files that starting `tool` leads to: itself, its interpreters, and where their links end.
pub fn files(tool: &Path) -> Vec<PathBuf> {
    let programs = iter::successors(Some(tool.to_owned()), |script| interpreter(script));
    let with_real = |path: PathBuf| fs::canonicalize(&path).into_iter().chain([path]);
    let mut files: Vec<PathBuf> = programs.take(MOST_INTERPRETERS).flat_map(with_real).collect();
    files.dedup();
    files
}

pub fn is_script(tool: &Path) -> bool {
    interpreter(tool).is_some()
}

fn interpreter(script: &Path) -> Option<PathBuf> {
    let mut line = String::new();
    BufReader::new(File::open(script).ok()?.take(256)).read_line(&mut line).ok()?;
    let mut words = line.strip_prefix("#!")?.split_whitespace();
    match words.next()? {
        "/usr/bin/env" => find_tool(words.find(|word| !word.starts_with('-'))?),
        named => Some(named.into()),
    }
}

/// The folder that `file` was installed in, as `/opt/gcc` for `/opt/gcc/bin/g++`.
pub fn prefix(file: &Path) -> Option<&Path> {
    let bin = file.parent().filter(|folder| folder.ends_with("bin"))?;
    bin.parent().filter(|prefix| prefix.join("lib").is_dir())
}

/// A program that chooses among the installed versions of a tool.
pub struct VersionManager {
    pub name: String,
    pub program: PathBuf,
    /// Where it keeps them.
    pub root: PathBuf,
}

impl VersionManager {
    /// The one for which `tool` is only a stand-in, as with rustup, pyenv, asdf and mise.
    pub fn of(tool: &Path) -> Option<VersionManager> {
        let folder = folder_of(tool);
        if folder.ends_with("shims") {
            let root = folder.parent()?.to_owned();
            let name = root.file_name()?.to_str()?.trim_start_matches('.').to_owned();
            let program = find_tool(root.join("bin").join(&name).to_str()?).or(find_tool(&name))?;
            return Some(VersionManager { name, program, root });
        }
        let program = folder.join("rustup").with_extension(env::consts::EXE_EXTENSION);
        let is_proxy = tool.file_stem()? == "rustc"
            && program.metadata().ok()?.len() == tool.metadata().ok()?.len();
        is_proxy.then_some(VersionManager { name: "rustup".into(), program, root: rustup_home()? })
    }
}

pub fn rustup_home() -> Option<PathBuf> {
    env::var_os("RUSTUP_HOME").map(PathBuf::from).or(Some(env::home_dir()?.join(".rustup")))
}

/// Where `pip install --user` and the like put things.
pub fn user_prefix() -> Option<PathBuf> {
    Some(env::home_dir()?.join(".local"))
}

/// The files and folders whose contents decide what `tools` do.
pub fn records(tools: &[PathBuf]) -> Vec<PathBuf> {
    let files: Vec<PathBuf> = tools.iter().flat_map(|tool| files(tool)).collect();
    let mut records: Vec<PathBuf> = SYSTEM_RECORDS.map(PathBuf::from).into();
    for file in &files {
        records.extend(prefix(file).map(|prefix| prefix.join("conda-meta")));
        records.extend(package_folders(file));
    }
    records.extend(files);
    records.sort();
    records.dedup();
    records
}

/// The sources of the installed modules that `sources` import, if `tool` is a Python. Someone may
/// edit one where it lies, which changes no record.
pub fn imported_modules(tool: &Path, sources: &[(String, Blob)]) -> io::Result<Vec<PathBuf>> {
    let folders: BTreeSet<PathBuf> =
        files(tool).iter().flat_map(|own| package_folders(own)).collect();
    let mut waiting = Vec::new();
    for (_, source) in sources.iter().filter(|_| !folders.is_empty()) {
        let text = String::from_utf8_lossy(&source.head(u64::MAX)?).into_owned();
        let imports = text.split(['\n', ';']).filter(|statement| statement.contains("import"));
        let words = imports.flat_map(|own| own.split(|c: char| !c.is_alphanumeric() && c != '_'));
        for name in words.filter(|name| !name.is_empty()).collect::<BTreeSet<_>>() {
            let spellings =
                |folder: &PathBuf| [folder.join(name), folder.join(format!("{name}.py"))];
            waiting.extend(folders.iter().flat_map(spellings));
        }
    }
    let mut modules = Vec::new();
    while let Some(path) = waiting.pop() {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => waiting.extend(entries(&path)),
            Ok(_) if has_extension(&path, &["py"]) => modules.push(path),
            _ => {}
        }
    }
    modules.sort();
    Ok(modules)
}

/// Where `interpreter` finds the libraries that were added to it, if it is a Python.
fn package_folders(interpreter: &Path) -> Vec<PathBuf> {
    if cfg!(windows) && is_python(interpreter) {
        // A virtual environment has its interpreter one folder down, in `Scripts`.
        let folders = interpreter.ancestors().skip(1).take(2);
        return folders
            .map(|own| own.join("Lib/site-packages"))
            .filter(|own| own.is_dir())
            .collect();
    }
    let prefixes =
        [prefix(interpreter).map(Path::to_owned), Some("/usr/local".into()), user_prefix()];
    let prefixes = prefixes.into_iter().flatten().filter(|_| is_python(interpreter));
    prefixes.flat_map(|prefix| python_packages(&prefix)).collect()
}

/// CPython or PyPy, or the folder of its library.
pub fn is_python(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"py"))
}

/// The names in these folders carry the version of each library.
pub fn python_packages(prefix: &Path) -> Vec<PathBuf> {
    let versions = entries(&prefix.join("lib")).filter(|folder| is_python(folder));
    let folders =
        versions.flat_map(|own| ["site-packages", "dist-packages"].map(|name| own.join(name)));
    folders.filter(|folder| folder.is_dir()).collect()
}
