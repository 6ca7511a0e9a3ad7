//! A folder of what contestants have handed in: `contestant/problem.ext`, or
//! `contestant/problem/problem.ext`.

use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use unicode_normalization::UnicodeNormalization;

use super::code::OTHER_LANGUAGES;
use super::finder::stem;
use super::tidy::tidied_output;
use super::tree::{Node, Tree, fault};
use super::{Code, Definition, archive, order};
use crate::exec::{BuildMethod, Bundle, Languages};
use crate::support::path::{Shown, ZIP_EXTENSIONS, folder_of, has_extension};
use crate::text::show;

/// For a problem that sets no limit of its own.
const MOST_CODE_BYTES: u64 = 16 << 20;
/// What file managers leave in any folder.
const LITTER: [&str; 3] = ["__MACOSX", "Thumbs.db", "desktop.ini"];

pub struct Contestants {
    /// By name.
    pub all: Vec<Contestant>,
    /// What lies beside their folders.
    pub other_files: Vec<PathBuf>,
}

pub struct Contestant {
    pub name: String,
    /// For each problem.
    sources: Vec<Vec<Node>>,
    pub other_files: Vec<PathBuf>,
    /// Why the folder cannot be read.
    fault: Option<String>,
    encoding: Option<&'static Encoding>,
}

/// What one contestant has handed in for one problem.
pub enum HandedIn {
    Nothing,
    Source(Code),
    /// The contestant's own mistake, which a judge would not compile.
    TooLong {
        name: String,
        cause: String,
    },
    /// It takes someone to decide, or to mend a file.
    Unclear {
        name: String,
        cause: String,
    },
}

/// The same for names that differ only in letter case, or in how a system spells an accent.
pub fn comparable(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

impl Contestants {
    /// `path` is a folder or a zip. `encoding` is that of names and sources that are not UTF-8.
    pub fn find(
        path: &Path,
        problems: &[String],
        languages: &Languages,
        encoding: Option<&'static Encoding>,
    ) -> io::Result<Contestants> {
        let tree = if path.is_file() && has_extension(path, ZIP_EXTENSIONS) {
            Tree::in_zip(path, archive::list(path, encoding).map_err(|error| fault(path, error))?)
        } else {
            Tree::on_disk(path)?
        };
        let problems: Vec<String> = problems.iter().map(|name| comparable(name)).collect();
        let search = ContestantSearch { problems: &problems, languages, encoding };
        let found = search.contestants(&tree)?;
        // A zip of a folder has that folder in it.
        let folders: Vec<Node> =
            visible(&tree, &tree.top())?.into_iter().filter(Node::is_folder).collect();
        if let [only] = &folders[..]
            && tree.is_zipped()
            && !found.has_any_source()
        {
            return search.contestants(&tree.below(only));
        }
        Ok(found)
    }

    pub fn has_any_source(&self) -> bool {
        self.all.iter().flat_map(|own| &own.sources).any(|sources| !sources.is_empty())
    }
}

struct ContestantSearch<'a> {
    problems: &'a [String],
    languages: &'a Languages,
    encoding: Option<&'static Encoding>,
}

impl ContestantSearch<'_> {
    fn contestants(&self, tree: &Tree) -> io::Result<Contestants> {
        let mut found = Contestants { all: Vec::new(), other_files: Vec::new() };
        for node in visible(tree, &tree.top())? {
            // A folder may be a link to anywhere. No link within it may lead out of it.
            let own = match tree.is_zipped() {
                true => node.is_folder().then(|| Ok(tree.below(&node))),
                false => node.path.is_dir().then(|| Tree::on_disk(&node.path)),
            };
            let Some(own) = own else {
                found.other_files.push(node.path);
                continue;
            };
            let sources = vec![Vec::new(); self.problems.len()];
            // Unpacking a zip from Windows may have left its names as they were.
            let raw = node.path.file_name().unwrap_or_default().as_encoded_bytes();
            let name = archive::decode_name(raw, self.encoding).into_owned();
            if found.all.iter().any(|other| other.name == name) {
                return Err(fault(
                    &node.path,
                    "its name reads as another folder's does; rename it",
                ));
            }
            let mut contestant = Contestant {
                name,
                sources,
                other_files: Vec::new(),
                fault: None,
                encoding: self.encoding,
            };
            let searched = own.and_then(|own| self.sort(&own, &own.top(), &mut contestant));
            contestant.fault = searched.err().map(|error| error.to_string());
            found.all.push(contestant);
        }
        found.all.sort_by_cached_key(|own| order::key(own.name.as_bytes()));
        Ok(found)
    }

    /// `folder` is the contestant's own, or that of one problem in it.
    fn sort(&self, tree: &Tree, folder: &Node, contestant: &mut Contestant) -> io::Result<()> {
        let problem_called =
            |name: &str| self.problems.iter().position(|own| *own == comparable(name));
        let is_top = folder.within.is_empty();
        for node in visible(tree, folder)? {
            let is_source = !node.is_folder()
                && (self.languages.of_file(&node.path).is_some()
                    || has_extension(&node.name, OTHER_LANGUAGES));
            let problem = problem_called(stem(&node.name))
                .filter(|&own| is_source && (is_top || problem_called(&folder.name) == Some(own)));
            match problem {
                Some(problem) => contestant.sources[problem].push(node),
                None if is_top && node.is_folder() && problem_called(&node.name).is_some() => {
                    self.sort(tree, &node, contestant)?
                }
                None => contestant.other_files.push(node.path),
            }
        }
        Ok(())
    }
}

fn visible(tree: &Tree, folder: &Node) -> io::Result<Vec<Node>> {
    let mut nodes = tree.list_all(folder)?;
    nodes.retain(|node| !node.name.starts_with('.') && !LITTER.contains(&&*node.name));
    Ok(nodes)
}

impl Contestant {
    /// The name of the file for the problem at this position, if there is any.
    pub fn file_for(&self, problem: usize) -> Option<String> {
        Some(format!("{}/{}", self.name, self.sources[problem].first()?.within))
    }

    pub fn handed_in(&self, problem: usize, definition: &Definition) -> HandedIn {
        let name = self.file_for(problem).unwrap_or_else(|| self.name.clone());
        match (&self.fault, &self.sources[problem][..]) {
            (Some(cause), _) => HandedIn::Unclear { name, cause: cause.clone() },
            (None, []) => HandedIn::Nothing,
            (None, [only]) => load(only, name.clone(), definition, self.encoding)
                .unwrap_or_else(|error| HandedIn::Unclear { name, cause: error.to_string() }),
            (None, several) => {
                let paths: Vec<_> =
                    several.iter().map(|own| own.path.shown().into_owned()).collect();
                let cause =
                    format!("{} are for the same problem; remove all but one", paths.join(" and "));
                HandedIn::Unclear { name, cause }
            }
        }
    }
}

fn load(
    node: &Node,
    name: String,
    definition: &Definition,
    encoding: Option<&'static Encoding>,
) -> io::Result<HandedIn> {
    if node.is_broken() && node.path.is_symlink() {
        return Err(fault(&node.path, "it is a link to no file in the contestant's own folder"));
    }
    let size = node.existing_source()?.size().unwrap_or(0);
    let most = definition.code_limit.unwrap_or(MOST_CODE_BYTES);
    if size > most {
        let [size, most] = [size, most].map(|bytes| show::bytes(bytes as f64));
        return Ok(HandedIn::TooLong {
            name,
            cause: format!("it has {size}, over the limit of {most}"),
        });
    }
    // Editors save a byte-order mark, UTF-16 or CRLF, and some compilers take none of them.
    let contents = tidied_output(&node.read()?, encoding)?;
    let (stem, extension) = node.name.rsplit_once('.').unwrap_or_default();
    let (file, method) = match definition.languages.of_file(&node.path) {
        Some(language) => {
            let is_known = language.has_extension_of(&node.path);
            let extension = if is_known { extension.into() } else { extension.to_lowercase() };
            let language = Box::new(language.clone());
            (format!("{stem}.{extension}"), BuildMethod::Language { language, entry: None })
        }
        None => (node.name.clone(), BuildMethod::Unknown(format!(".{extension} files"))),
    };
    let bundle =
        Bundle { origin: folder_of(&node.path).into(), files: vec![(file, contents)], method };
    let code = Code { name, path: node.path.clone(), bundle, size };
    definition.additions.complete_code(code).map(HandedIn::Source)
}
