//! The key of an execution: all that can change its result, but for its limits on time.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::LazyLock;
use std::{env, io};

use super::{Purpose, Reuse};
use crate::exec::confinement::SEARCH_VARIABLES;
use crate::exec::{Execution, Limits};
use crate::store::digest::{self, Digest};
use crate::support::machine;

/// Raise this when an entry changes its layout or its meaning.
const FORMAT: u32 = 1;

/// How the names start of the variables that compilers heed.
const FOR_COMPILERS: [&str; 18] = [
    "PATH",
    "LANG",
    "LC_",
    "GCC_",
    "COMPILER_",
    "SOURCE_DATE",
    "CCACHE_",
    "CONDA_BUILD",
    "SDKROOT",
    "MACOSX_",
    "RUST",
    "JAVA",
    "_JAVA",
    "JDK_",
    "KOTLIN",
    "PYTHON",
    "PYENV_",
    "NODE_",
];
/// The same for those that differ from one terminal or command to the next, and change no result.
const IGNORED_VARIABLES: [&str; 15] = [
    // cmd.exe keeps its last exit code and each drive's folder under such names.
    "=",
    "PWD",
    "OLDPWD",
    "SHLVL",
    "TERM",
    "ITERM_",
    "TMUX",
    "SSH_",
    "XDG_SESSION",
    "XPC_",
    "WINDOW",
    "WT_",
    "VSCODE_",
    "HYPERFINE_",
    "DPBATCH_",
];

/// Times hold only for the CPU that they were measured on.
static SETTING: LazyLock<Digest> =
    LazyLock::new(|| digest::of_value(&(FORMAT, env!("CARGO_PKG_VERSION"), machine::cpu_name())));

static COMPILERS_ENVIRONMENT: LazyLock<Digest> = LazyLock::new(|| {
    environment(|name| starts_with_any(name, &FOR_COMPILERS) || SEARCH_VARIABLES.contains(&name))
});

static WHOLE_ENVIRONMENT: LazyLock<Digest> =
    LazyLock::new(|| environment(|name| name != "_" && !starts_with_any(name, &IGNORED_VARIABLES)));

fn starts_with_any(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start))
}

fn environment(counts: impl Fn(&str) -> bool) -> Digest {
    // Windows ignores the case of names, and spells one of them `Path`.
    let fold = |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
    let all = env::vars_os().map(|(name, value)| (fold(name), value));
    let mut variables: Vec<_> = all.filter(|(name, _)| counts(&name.to_string_lossy())).collect();
    variables.sort();
    digest::of_value(&variables)
}

/// `outside` is the digest of what it reads outside its folder.
pub fn of(execution: &Execution, reuse: &Reuse, external: &Digest) -> io::Result<Digest> {
    // Every field is named, so that a new one cannot be forgotten here.
    let Execution {
        words,
        variables,
        stdin,
        files,
        folders,
        links,
        collect,
        workdir,
        own_folder,
        sharing,
        confinement,
        limits: Limits { memory, output, overflow, cpu: _, wall: _, idle: _ },
        name: _,
        speedup_arguments: _,
        origin: _,
        reuse: _,
    } = execution;
    let portable = |text: &OsStr| -> OsString {
        match (text.to_str(), own_folder.as_deref().and_then(Path::to_str)) {
            (Some(text), Some(folder)) => text.replace(folder, "\0own").into(),
            _ => text.into(),
        }
    };
    let words: Vec<_> =
        words.iter().map(|word| portable(&word.resolve("\0private".as_ref()))).collect();
    let links: Vec<_> = links.iter().map(|(name, to)| (name, portable(to.as_ref()))).collect();
    let files = files.iter().map(|(name, contents)| Ok((name, contents.digest()?)));
    let files = files.collect::<io::Result<Vec<_>>>()?;
    let program = if let Purpose::Run(program) = reuse.purpose { Some(program) } else { None };
    let environment = match (confinement, program) {
        (Some(confinement), _) => digest::of_value(&confinement.environment),
        (None, Some(_)) => *WHOLE_ENVIRONMENT,
        (None, None) => *COMPILERS_ENVIRONMENT,
    };
    Ok(digest::of_value(&(
        (*SETTING, program, external, environment, confinement.is_some(), reuse.repetition),
        (words, variables, stdin.digest()?, files, folders, links, collect),
        (workdir.as_deref().map(Path::as_os_str), sharing, memory, output, overflow),
    )))
}
