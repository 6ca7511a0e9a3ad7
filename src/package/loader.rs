//! A program that a package names by one source file, with the other files that it needs.
//!
//! Headers may lie anywhere in the package. Each is put beside the source and its `#include` is
//! changed to match, so that the program is whole in one folder, here and on any other judge.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::Code;
use super::code::Files;
use super::finder::{Finder, normalized, split, stem};
use super::tree::{Node, Tree, fault};
use crate::exec::{BuildMethod, Bundle, Language, Languages};
use crate::store::blob::Blob;
use crate::support::path::{folder_of, has_extension};

pub const TESTLIB: &str = "testlib.h";
pub const HEADER_EXTENSIONS: &[&str] = &["h", "hh", "hpp"];
/// Each program has its own copy of its headers, in memory.
const MOST_BYTES: u64 = 128 << 20;
/// This also bounds how deep they include each other.
const MOST_HEADERS: usize = 500;

pub struct Loader<'a> {
    pub finder: Finder<'a>,
    pub languages: Languages,
    /// Where a header is looked for after the folder of the file that includes it.
    pub include_folders: Vec<String>,
    /// Headers that are no files of the package, by the paths that they would have in it.
    pub provided: HashMap<String, Blob>,
    loaded_bytes: Cell<u64>,
}

/// The files of a program so far.
#[derive(Default)]
struct Gathered {
    files: Files,
    /// The name that each path has got.
    names: HashMap<String, String>,
}

impl<'a> Loader<'a> {
    pub fn new(tree: &'a Tree, languages: &Languages) -> Self {
        Loader {
            finder: Finder::new(tree),
            languages: languages.clone(),
            include_folders: Vec::new(),
            provided: HashMap::new(),
            loaded_bytes: Cell::new(0),
        }
    }

    /// The source called `STEM.*` in `folder`, for the first of `stems` that has one.
    pub fn find_source(&self, folder: &str, stems: &[&str]) -> io::Result<Option<Node>> {
        let nodes = self.finder.list(folder)?;
        let with = |wanted: &&str| {
            nodes.values().find(|node| stem(&node.name) == *wanted && self.is_source(node))
        };
        Ok(stems.iter().find_map(with).cloned())
    }

    pub fn is_source(&self, node: &Node) -> bool {
        !node.is_folder() && self.languages.of_file(&node.path).is_some()
    }

    pub fn load(&self, node: &Node) -> io::Result<Code> {
        self.load_in(self.languages.of_file(&node.path).cloned(), node, &[])
    }

    /// `linked` are further sources of the same program.
    pub fn load_in(
        &self,
        language: Option<Language>,
        node: &Node,
        linked: &[Node],
    ) -> io::Result<Code> {
        let (own, mut gathered) = (node.read()?, Gathered::default());
        let key = language.as_ref().map(|language| language.key.as_str());
        for source in [node].into_iter().chain(linked) {
            let (path, name, contents) = (&source.within, source.name.clone(), source.read()?);
            match key {
                Some("c" | "cpp") => self.add_with_headers(path, name, contents, &mut gathered)?,
                Some("python" | "python2") => self.add_with_modules(source, &mut gathered)?,
                _ => gathered.files.push((name, contents)),
            }
        }
        let method = match language {
            Some(language) => {
                let entry = language.uses("{main}").then(|| node.name.clone());
                BuildMethod::Language { language: Box::new(language), entry }
            }
            None => BuildMethod::Unknown(node.name.clone()),
        };
        let bundle = Bundle { origin: folder_of(&node.path).into(), files: gathered.files, method };
        Ok(Code { name: node.within.clone(), path: node.path.clone(), bundle, size: own.len() })
    }

    /// The bytes of the file at `path`, which is about to join a program.
    fn bytes_of(&self, path: &str, contents: &Blob, gathered: &Gathered) -> io::Result<Vec<u8>> {
        self.loaded_bytes.set(self.loaded_bytes.get() + contents.len());
        let cause = if self.loaded_bytes.get() > MOST_BYTES {
            format!("a package's sources may have at most {} MiB in all", MOST_BYTES >> 20)
        } else if gathered.files.len() > MOST_HEADERS {
            format!("a program may bring at most {MOST_HEADERS} headers or modules")
        } else {
            return contents.head(u64::MAX);
        };
        Err(fault(&self.finder.tree.path.join(path), cause))
    }

    fn add_with_headers(
        &self,
        path: &str,
        name: String,
        contents: Blob,
        gathered: &mut Gathered,
    ) -> io::Result<()> {
        let (position, source) = (gathered.files.len(), self.bytes_of(path, &contents, gathered)?);
        gathered.names.insert(path.into(), name.clone());
        gathered.files.push((name, Blob::default()));
        let mut text = Vec::new();
        for line in source.split_inclusive(|&byte| byte == b'\n') {
            let found = included_by(line).map(|named| self.header(path, named)).transpose()?;
            let Some((header, contents)) = found.flatten() else {
                text.extend(line);
                continue;
            };
            if !gathered.names.contains_key(&header) {
                let name = gathered.name_for(&header);
                self.add_with_headers(&header, name, contents, gathered)?;
            }
            let (start, end) = name_in_include(line).expect("it includes a file");
            let quoted = format!("\"{}\"", gathered.names[&header]);
            text.extend([&line[..start - 1], quoted.as_bytes(), &line[end + 1..]].concat());
        }
        gathered.files[position].1 = text.into();
        Ok(())
    }

    /// The path and the contents of the header that the file at `from` calls `named`.
    fn header(&self, from: &str, named: &str) -> io::Result<Option<(String, Blob)>> {
        let folders =
            [split(from).0].into_iter().chain(self.include_folders.iter().map(|own| &**own));
        for path in folders.filter_map(|folder| normalized(&format!("./{folder}/{named}"))) {
            if let Some(contents) = self.provided.get(&path) {
                return Ok(Some((path, contents.clone())));
            }
            if let Some(node) = self.finder.find(&path)?.filter(|node| !node.is_folder()) {
                return Ok(Some((path, node.read()?)));
            }
        }
        let installed = (named == TESTLIB).then(installed_testlib).flatten();
        Ok(installed.map(|contents| (TESTLIB.into(), contents.into())))
    }

    fn add_with_modules(&self, node: &Node, gathered: &mut Gathered) -> io::Result<()> {
        if gathered.names.insert(node.within.clone(), node.name.clone()).is_some() {
            return Ok(());
        }
        let contents = node.read()?;
        let source = self.bytes_of(&node.within, &contents, gathered)?;
        let text = String::from_utf8_lossy(&source);
        gathered.files.push((node.name.clone(), contents));
        let beside = self.finder.list(split(&node.within).0)?;
        let is_import = |line: &&str| line.starts_with("import ") || line.starts_with("from ");
        let imports = text.lines().map(str::trim_start).filter(is_import);
        for word in imports.flat_map(|line| line.split([' ', ',', '.'])) {
            if let Some(module) = beside.get(&format!("{word}.py")) {
                self.add_with_modules(module, gathered)?;
            }
        }
        Ok(())
    }
}

impl Gathered {
    /// A free name, and one that no compiler takes for a source of its own.
    fn name_for(&self, header: &str) -> String {
        let mut name = split(header).1.to_owned();
        if !has_extension(&name, HEADER_EXTENSIONS) {
            name += ".h";
        }
        while self.files.iter().any(|(taken, _)| *taken == name) {
            name.insert(0, '_');
        }
        name
    }
}

/// Where the name of the file starts and ends, if `line` is an `#include`.
fn name_in_include(line: &[u8]) -> Option<(usize, usize)> {
    let line_start = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let directive = line_start.trim_ascii_start().strip_prefix(b"#")?.trim_ascii_start();
    let (opening, rest) = directive.strip_prefix(b"include")?.trim_ascii_start().split_first()?;
    let closing = match opening {
        b'"' => b'"',
        b'<' => b'>',
        _ => return None,
    };
    let start = line.len() - rest.len();
    Some((start, start + memchr::memchr(closing, rest)?))
}

/// A name in angle brackets is the system's, unless it is that of a header by its extension.
fn included_by(line: &[u8]) -> Option<&str> {
    let (start, end) = name_in_include(line)?;
    let named = str::from_utf8(&line[start..end]).ok()?;
    (line[end] == b'"' || has_extension(named, HEADER_EXTENSIONS)).then_some(named)
}

/// Some judges supply testlib themselves. Here it is where the user has told the compiler to look.
fn installed_testlib() -> Option<Vec<u8>> {
    let flags =
        env::var("CXXFLAGS").ok().and_then(|flags| shlex::split(&flags)).unwrap_or_default();
    let mut folders: Vec<PathBuf> =
        flags.iter().map(|flag| flag.strip_prefix("-I").unwrap_or(flag).into()).collect();
    for variable in ["CPATH", "CPLUS_INCLUDE_PATH"] {
        folders.extend(env::var_os(variable).iter().flat_map(env::split_paths));
    }
    folders.retain(|folder| folder != Path::new(""));
    folders.iter().find_map(|folder| fs::read(folder.join(TESTLIB)).ok())
}
