//! The programs of a package, and what it adds to each solution.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::tree::Tree;
use crate::exec::{Bundle, Language, Method, Recipe};
use crate::store::blob::Blob;

/// Files by their relative paths.
pub type Files = Vec<(String, Blob)>;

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
    pub fn recipe(&self) -> Recipe {
        Recipe::of_bundle(&self.path.to_string_lossy(), self.bundle.clone())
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
}

impl Additions {
    /// A solution's files, as the judge would build them.
    pub fn complete(&self, own: Files, language: &Language) -> io::Result<Files> {
        let added = self.by_language.get(&language.key).unwrap_or(&self.for_others);
        let files: BTreeMap<String, Blob> = own.into_iter().chain(added.iter().cloned()).collect();
        self.with_constants(files.into_iter().collect())
    }

    pub fn with_constants(&self, files: Files) -> io::Result<Files> {
        if self.constants.is_empty() {
            return Ok(files);
        }
        let fill =
            |(name, contents): (String, Blob)| match String::from_utf8(contents.head(u64::MAX)?) {
                Ok(text) => Ok((name, self.fill(&text).into_bytes().into())),
                Err(_) => Ok((name, contents)),
            };
        files.into_iter().map(fill).collect()
    }

    pub fn fill(&self, text: &str) -> String {
        self.constants.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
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
        let files = self.complete(own, &language)?;
        let method = Method::Language { language: Box::new(language), entry: None };
        Ok(recipe.with_bundle(Bundle { origin, files, method }))
    }
}
