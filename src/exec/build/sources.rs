//! The source files of one program: a single file, or a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::exec::{Language, Languages};

/// More would be a whole project given by mistake.
const MOST_FILES: usize = 2000;

#[derive(Clone, Debug)]
pub struct Sources {
    pub language: Language,
    pub files: Vec<PathBuf>,
    /// The file or the class that the program starts in, where that is not left to be found.
    pub entry: Option<String>,
}

impl Sources {
    /// `None` if `path` is not a source file, nor a folder with any.
    pub fn find(path: &Path, languages: &Languages) -> io::Result<Option<Sources>> {
        let mut files = Vec::new();
        list(path, &mut files)?;
        let mut by_language: Vec<Sources> = Vec::new();
        for file in files {
            let Some(language) = languages.of_file(&file) else { continue };
            match by_language.iter_mut().find(|sources| sources.language.name == language.name) {
                Some(sources) => sources.files.push(file),
                None => by_language.push(Sources {
                    language: language.clone(),
                    files: vec![file],
                    entry: None,
                }),
            }
        }
        // Scripts often lie beside a program, whose own language has the file called main.
        if by_language.iter().any(|sources| sources.named_main().is_some()) {
            by_language.retain(|sources| sources.named_main().is_some());
        }
        if let [one, other, ..] = &by_language[..] {
            let (one, other) = (&one.language.name, &other.language.name);
            let cause = format!("it has both {one} and {other} files; call the first one main");
            return Err(io::Error::other(cause));
        }
        Ok(by_language.pop())
    }

    /// The file that the program starts in.
    pub fn main(&self) -> io::Result<&Path> {
        if let Some(entry) = &self.entry {
            let found = self.files.iter().find(|file| file.ends_with(entry));
            return found
                .map(PathBuf::as_path)
                .ok_or_else(|| io::Error::other(format!("it has no file {entry}")));
        }
        match &self.files[..] {
            [only] => Ok(only),
            _ => self.named_main().ok_or_else(|| {
                let language = &self.language.name;
                io::Error::other(format!(
                    "it has several {language} files, and none is called main"
                ))
            }),
        }
    }

    fn named_main(&self) -> Option<&Path> {
        let is_main = |file: &&PathBuf| {
            let stem = file.file_stem().unwrap_or_default();
            stem.eq_ignore_ascii_case("main") || stem == "__main__"
        };
        let mains = self.files.iter().filter(is_main);
        mains.min_by_key(|file| file.components().count()).map(PathBuf::as_path)
    }
}

fn list(path: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if files.len() > MOST_FILES {
        return Err(io::Error::other(format!("a program may have at most {MOST_FILES} files")));
    }
    if !fs::metadata(path)?.is_dir() {
        files.push(path.into());
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        // A link to a folder could lead in a circle.
        if !is_hidden && (entry.file_type()?.is_dir() || entry.path().is_file()) {
            list(&entry.path(), files)?;
        }
    }
    Ok(())
}
