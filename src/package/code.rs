//! The programs of a package, and what it adds to each solution.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::finder::stem;
use super::tree::{Tree, fault};
use crate::exec::{BuildMethod, Bundle, Language, Languages, Recipe};
use crate::store::blob::Blob;
use crate::support::path::Shown;

/// The extensions of the languages that the format has and our table does not.
pub const OTHER_LANGUAGES: &[&str] = &[
    "a68", "adb", "apl", "cl", "cob", "cr", "cs", "d", "dart", "erl", "ex", "f90", "fs", "fth",
    "hs", "jl", "lisp", "lua", "m", "ml", "mod", "nim", "odin", "php", "pl", "pm", "rb", "rkt",
    "scala", "sim", "sno", "ss", "st", "swift", "ts", "vb", "viva", "zig",
];

/// What constants may add to one file.
const MOST_GROWTH: usize = 1 << 20;

/// Files by their relative paths.
pub type Files = Vec<(String, Blob)>;

#[derive(Clone)]
pub struct Code {
    /// Its path within the package.
    pub name: String,
    /// Its path as reached from the argument.
    pub path: PathBuf,
    pub bundle: Bundle,
    /// The bytes of its own files.
    pub size: u64,
}

impl Code {
    /// One that the package at `folder` names, and lacks.
    pub fn missing(name: &str, folder: &Path) -> Code {
        let bundle =
            Bundle { origin: folder.into(), files: Vec::new(), method: BuildMethod::Missing };
        Code { name: name.into(), path: folder.join(name), bundle, size: 0 }
    }

    pub fn language(&self) -> Option<&Language> {
        if let BuildMethod::Language { language, .. } = &self.bundle.method {
            Some(language)
        } else {
            None
        }
    }

    pub fn recipe(&self) -> Recipe {
        Recipe::of_bundle(&self.path.shown(), self.bundle.clone())
    }
}

#[derive(Default)]
pub struct Additions {
    /// Files that join each solution, by the key of its language.
    pub by_language: BTreeMap<String, Files>,
    /// Those for a language that has none of its own.
    pub for_others: Files,
    /// Each text to be replaced in programs, with its value.
    pub constants: BTreeMap<String, String>,
    /// The name by which a grader imports a solution, in languages that start in one file.
    pub module: Option<String>,
    /// Whether a solution starts in its own file, unless one that is called main is added.
    pub are_libraries: bool,
}

impl Additions {
    /// Each source joins the solutions in its language, and all other files join every solution.
    pub fn add_by_extension(&mut self, files: Files, languages: &Languages) {
        let language_of = |name: &String| languages.of_file(name.as_ref());
        let (sources, others): (Files, Files) =
            files.into_iter().partition(|(name, _)| language_of(name).is_some());
        for source in sources {
            let key = language_of(&source.0).expect("it is a source").key.clone();
            self.by_language.entry(key).or_insert_with(|| others.clone()).insert(0, source);
        }
        self.for_others = others;
    }

    fn added_to(&self, language: &Language) -> &Files {
        self.by_language.get(&language.key).unwrap_or(&self.for_others)
    }

    /// A solution as the judge would build it.
    pub fn complete(&self, mut bundle: Bundle) -> io::Result<Bundle> {
        let BuildMethod::Language { language, entry } = &mut bundle.method else {
            return Ok(bundle);
        };
        let added = self.added_to(language);
        let grader = added.first().filter(|(name, _)| language.has_extension_of(name.as_ref()));
        if let (Some((grader, _)), Some(module)) = (grader, &self.module)
            && language.uses("{main}")
            && let Some((name, _)) = bundle.files.first_mut()
        {
            *name = name.replacen(stem(name), module, 1);
            *entry = Some(grader.clone());
        }
        let mut all = bundle.files.iter().chain(added);
        let has_main =
            all.any(|(name, _)| ["main", "__main__"].contains(&&*stem(name).to_lowercase()));
        if self.are_libraries && language.uses("{main}") && entry.is_none() && !has_main {
            let mut own = bundle.files.iter().map(|(name, _)| name);
            *entry = own.find(|name| language.has_extension_of(name.as_ref())).cloned();
        }
        let files: BTreeMap<String, Blob> =
            bundle.files.into_iter().chain(added.iter().cloned()).collect();
        Ok(Bundle {
            files: self.with_constants(&bundle.origin, files.into_iter().collect())?,
            ..bundle
        })
    }

    pub fn complete_code(&self, code: Code) -> io::Result<Code> {
        Ok(Code { bundle: self.complete(code.bundle)?, ..code })
    }

    /// The files of a solution that are its own.
    pub fn without(&self, code: &Code) -> Files {
        let added = code.language().map_or(&[][..], |language| self.added_to(language));
        let is_own = |(name, _): &&(String, Blob)| added.iter().all(|(other, _)| other != name);
        code.bundle.files.iter().filter(is_own).cloned().collect()
    }

    pub fn with_constants(&self, folder: &Path, files: Files) -> io::Result<Files> {
        if self.constants.is_empty() {
            return Ok(files);
        }
        let fill =
            |(name, contents): (String, Blob)| match String::from_utf8(contents.head(u64::MAX)?) {
                Ok(text) => {
                    let filled = self.fill(&folder.join(&name), &text)?;
                    Ok((name, filled.into_bytes().into()))
                }
                Err(_) => Ok((name, contents)),
            };
        files.into_iter().map(fill).collect()
    }

    /// The `text` of `file`, with the value of each `{{name}}`. A value is not filled in its turn.
    pub fn fill(&self, file: &Path, text: &str) -> io::Result<String> {
        let mut filled = String::new();
        for piece in text.split_inclusive("}}") {
            let (before, name) = piece.split_at(piece.rfind("{{").unwrap_or(0));
            filled += before;
            filled += self.constants.get(name).map_or(name, String::as_str);
            if filled.len() > text.len() + MOST_GROWTH {
                return Err(fault(file, "constants may add at most 1 MiB to a file"));
            }
        }
        Ok(filled)
    }

    /// Makes a user's own sources what the judge would make of them.
    pub fn apply_to(&self, recipe: Recipe) -> io::Result<Recipe> {
        let is_empty =
            self.by_language.is_empty() && self.for_others.is_empty() && self.constants.is_empty();
        let Some(language) = recipe.language().filter(|_| !is_empty).cloned() else {
            return Ok(recipe);
        };
        let path = recipe.path()?;
        let (origin, own) = if path.is_dir() {
            let tree = Tree::on_disk(&path)?;
            (path.clone(), tree.files(&tree.top())?)
        } else {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let contents = Blob::read_from(std::fs::File::open(&path)?)?;
            (path.parent().map(Path::to_owned).unwrap_or_default(), vec![(name, contents)])
        };
        let method = BuildMethod::Language { language: Box::new(language), entry: None };
        Ok(recipe.with_bundle(self.complete(Bundle { origin, files: own, method })?))
    }
}
