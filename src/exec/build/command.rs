//! A command as the user typed it: its words, the program that it names, and its files.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use crate::exec::Languages;
use crate::exec::installation::find_tool;
use crate::support::path::Shown;

/// Splits `command` as a shell would, unless it is the name of a file as it stands.
pub fn split(command: &str) -> io::Result<Vec<String>> {
    if Path::new(command).exists() {
        return Ok(vec![command.to_owned()]);
    }
    shlex::split(&with_slashes(command)).ok_or_else(|| io::Error::other("a quote is not closed"))
}

/// On Windows a backslash stands between folders, and escapes nothing.
pub fn with_slashes(command: &str) -> String {
    if cfg!(windows) { command.replace('\\', "/") } else { command.to_owned() }
}

pub fn is_bare(name: &str) -> bool {
    !name.contains(path::is_separator)
}

/// The absolute path of the program that the user calls `name`.
pub fn find_program(name: &str) -> io::Result<PathBuf> {
    let spellings = [name.to_owned(), format!("{name}{}", env::consts::EXE_SUFFIX)];
    let here = spellings.iter().map(Path::new).find(|path| path.is_file());
    let on_path = if is_bare(name) { find_tool(name) } else { None };
    match (here, on_path) {
        (Some(here), Some(there)) if fs::canonicalize(here)? != fs::canonicalize(&there)? => {
            Err(ambiguous(name, &there))
        }
        (_, Some(there)) => Ok(there),
        (Some(here), None) => path::absolute(here),
        (None, None) => Err(io::Error::other("no such program")),
    }
}

pub fn ambiguous(name: &str, on_path: &Path) -> io::Error {
    io::Error::other(format!(
        "it could be ./{name} or {}; write out the one you mean",
        on_path.shown()
    ))
}

/// The arguments of a command, made to work in another folder.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub words: Vec<OsString>,
    /// For the private folder: each bare word that names something here.
    pub links: Vec<(String, PathBuf)>,
}

impl Arguments {
    /// A word that names a file or a folder here becomes its absolute path. A bare word, such as
    /// `build` or `3`, may name one by chance, so it stays as it is and gets a link instead.
    pub fn anchor(
        program: &str,
        words: &[String],
        workdir: Option<&Path>,
        languages: &Languages,
    ) -> Arguments {
        // To `cut -d .` a dot is a dot, and to `java -cp .` it is this folder.
        let dots_are_folders = languages.has_tool(program);
        let is_there = |word: &str| workdir.is_some_and(|folder| folder.join(word).exists());
        let mut arguments = Arguments::default();
        for word in words {
            let is_plain_dots = word.chars().all(|c| c == '.') && !dots_are_folders;
            if is_plain_dots || is_there(word) {
                arguments.words.push(word.into());
            } else if cfg!(unix) && workdir.is_none() && !word.contains(['/', '.', ':', '=']) {
                arguments.links.extend(existing(word).map(|target| (word.clone(), target)));
                arguments.words.push(word.into());
            } else {
                let anchored = existing(word).map(OsString::from).or_else(|| anchor_value(word));
                arguments.words.push(anchored.unwrap_or_else(|| word.into()));
            }
        }
        arguments
    }
}

fn existing(word: &str) -> Option<PathBuf> {
    let folder = word.strip_suffix("/*").unwrap_or(word);
    path::absolute(word).ok().filter(|_| Path::new(folder).exists())
}

/// Anchors the paths in `--option=path` and in a list such as `build:lib/*`.
fn anchor_value(word: &str) -> Option<OsString> {
    let (option, value) = word.split_at(word.find('=').map_or(0, |at| at + 1));
    let paths: Vec<PathBuf> =
        env::split_paths(value).map(|part| existing(part.to_str()?)).collect::<Option<_>>()?;
    if paths.len() == 1 && !value.trim_matches('.').contains(['.', '/']) {
        return None;
    }
    let mut anchored = OsString::from(option);
    anchored.push(env::join_paths(paths).ok()?);
    Some(anchored)
}
