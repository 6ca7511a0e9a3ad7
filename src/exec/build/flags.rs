//! The files and folders that a compiler's flags name.

use std::path::{self, PathBuf};

use crate::exec::Word;
use crate::exec::confinement::{SEARCH_VARIABLES, search_folders};
use crate::support::path::{entries, has_extension};

/// Options that take a path, joined to them or as the next word.
pub const PATH_OPTIONS: [&str; 10] = [
    "-I",
    "-L",
    "-B",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "-cp",
    "-classpath",
];

#[derive(Default)]
pub struct Named {
    /// With the libraries in the folders.
    pub files: Vec<PathBuf>,
    /// With those that the environment names.
    pub folders: Vec<PathBuf>,
    /// Whether a flag such as `@more` stands for others, which may name anything.
    pub has_more_flags: bool,
}

impl Named {
    /// Makes each path in `flags` absolute, so that the compiler can run in any folder.
    pub fn anchor<'w>(flags: impl Iterator<Item = &'w mut Word>) -> Named {
        let mut named = Named { folders: search_folders(&SEARCH_VARIABLES), ..Named::default() };
        let mut expects_path = false;
        for flag in flags {
            let Word::Literal(word) = flag else { continue };
            let Some(text) = word.to_str() else { continue };
            if text.starts_with('@') || text.contains(",@") {
                (named.has_more_flags, expects_path) = (true, true);
            }
            let option = PATH_OPTIONS.into_iter().find(|option| text.starts_with(option));
            let (lead, rest) = text.split_at(option.map_or(0, str::len));
            let mut anchored = lead.to_owned();
            // As in `-Wl,-rpath,lib`, `--extern=name=file` and `@file`. A macro's value is no path.
            for piece in rest.split_inclusive(['=', ',', '@']) {
                let (value, end) = piece.split_at(piece.trim_end_matches(['=', ',', '@']).len());
                let is_path = expects_path || option.is_some() || value.contains(['/', '.']);
                let found =
                    (is_path && !text.starts_with("-D")).then(|| named.add(value)).flatten();
                anchored += &(found.unwrap_or(value.into()) + end);
            }
            expects_path = option.is_some() && rest.is_empty();
            *word = anchored.into();
        }
        let is_library = |file: &PathBuf| has_extension(file, &["a", "so", "rlib", "dylib", "lib"]);
        let inside = named.folders.iter().flat_map(|folder| entries(folder));
        let mut libraries: Vec<PathBuf> = inside.filter(is_library).collect();
        libraries.sort();
        named.files.append(&mut libraries);
        named
    }

    /// Its absolute path, if it exists.
    fn add(&mut self, value: &str) -> Option<String> {
        let path = path::absolute(value).ok()?;
        let kind = path.metadata().ok()?;
        let text = path.to_str()?.to_owned();
        if kind.is_dir() { &mut self.folders } else { &mut self.files }.push(path);
        Some(text)
    }

    /// What a confined compiler needs. A folder that is hidden still gives it its headers.
    pub fn readable(&self) -> Vec<PathBuf> {
        let inside = self.folders.iter().flat_map(|folder| entries(folder));
        let headers =
            inside.filter(|file| has_extension(file, &["h", "hpp"]) && !file.is_symlink());
        self.files.iter().chain(&self.folders).cloned().chain(headers).collect()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_in_any_spelling_and_other_words_are_left_alone() {
        let flags = "-Isrc -isystem data -Wl,-T,Cargo.toml --cfg tests -DFILE=README.md -Inone";
        let mut words: Vec<Word> = flags.split(' ').map(|own| Word::Literal(own.into())).collect();
        let named = Named::anchor(words.iter_mut());
        let here = std::env::current_dir().unwrap();
        let shown = words.iter().map(|word| word.resolve(&here).into_string().unwrap());
        assert_eq!(
            shown.collect::<Vec<_>>().join(" ").replace(here.to_str().unwrap(), "~"),
            "-I~/src -isystem ~/data -Wl,-T,~/Cargo.toml --cfg tests -DFILE=README.md -Inone"
        );
        assert!(named.folders.ends_with(&[here.join("src"), here.join("data")]));
        assert_eq!(named.files[0], here.join("Cargo.toml"));
    }
}
