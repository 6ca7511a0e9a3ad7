//! The listings of folders, on the disk and inside zips, each read once.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use xxhash_rust::xxh3::xxh3_64;

use super::zip_tree::ZipTree;
use crate::package::archive::Listing;
use crate::package::{Access, Source};

pub const LEADS_NOWHERE: &str = "it is a link that leads nowhere";

pub struct File {
    pub name: OsString,
    pub access: Access,
    /// It is a link that cannot be followed, so it may have been meant as a folder.
    pub is_broken_link: bool,
    pub is_input: Cell<bool>,
    pub is_output: Cell<bool>,
}

impl File {
    pub fn new(name: OsString, access: Access) -> File {
        File {
            name,
            access,
            is_broken_link: false,
            is_input: Cell::new(false),
            is_output: Cell::new(false),
        }
    }

    pub fn broken_link(name: OsString, access: Access) -> File {
        File { is_broken_link: true, ..File::new(name, access) }
    }

    /// Whether it has been taken as an input or as an answer.
    pub fn is_used(&self) -> bool {
        self.is_input.get() || self.is_output.get()
    }
}

pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// The absolute form of `path`, without `.` and `..` but with its links as they are named.
/// Two paths with the same full name are spellings of one name.
pub fn full_name(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let parts: Vec<Component> = absolute.components().collect();
    let Some(last_up) = parts.iter().rposition(|part| *part == Component::ParentDir) else {
        return absolute;
    };
    // After a link, only the disk knows where `..` leads.
    match fs::canonicalize(PathBuf::from_iter(&parts[..=last_up])) {
        Ok(start) => start.join(PathBuf::from_iter(&parts[last_up + 1..])),
        Err(_) => absolute,
    }
}

#[derive(Default)]
pub struct Folder {
    pub path: PathBuf,
    /// The absolute path without links.
    pub real: PathBuf,
    pub files: Vec<File>,
    /// Each folder inside, and whether it is a link.
    pub folders: Vec<(OsString, bool)>,
    is_zipped: bool,
    pub has_links: bool,
    /// The hash of each file's name with its index, sorted.
    index: OnceCell<Vec<(u64, usize)>>,
}

impl Folder {
    fn read(path: &Path, real: Option<PathBuf>) -> io::Result<Folder> {
        let on_disk = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        let real = real.map_or_else(|| fs::canonicalize(on_disk), Ok)?;
        let mut folder = Folder { path: path.into(), real, ..Folder::default() };
        for entry in fs::read_dir(on_disk)? {
            let entry = entry?;
            let own = entry.file_type();
            let linked = own.as_ref().is_ok_and(|kind| kind.is_symlink());
            let name = entry.file_name();
            let mut kind = own;
            if linked {
                folder.has_links = true;
                kind = fs::metadata(entry.path()).map(|target| target.file_type());
            }
            match kind {
                Ok(kind) if kind.is_dir() => folder.folders.push((name, linked)),
                // Opening a named pipe would wait for ever.
                Ok(kind) if !kind.is_file() => {
                    let access = Access::Refused("it is not a regular file".into());
                    folder.files.push(File::new(name, access));
                }
                // As an answer it stays a link, for a new output to be written through.
                Err(_) if linked => folder.files.push(File::broken_link(name, Access::Link)),
                _ if linked => folder.files.push(File::new(name, Access::Link)),
                _ => folder.files.push(File::new(name, Access::File)),
            }
        }
        Ok(folder)
    }

    /// This folder of a zip, as a link shows it at `path`.
    fn seen_at(&self, path: &Path) -> Folder {
        let unused = |file: &File| File {
            is_broken_link: file.is_broken_link,
            ..File::new(file.name.clone(), file.access.clone())
        };
        Folder {
            path: path.into(),
            real: self.real.clone(),
            files: self.files.iter().map(unused).collect(),
            folders: self.folders.clone(),
            is_zipped: true,
            has_links: self.has_links,
            ..Folder::default()
        }
    }

    /// Adds a file, even after others have been looked up by name.
    pub fn add(&mut self, file: File) {
        self.index.take();
        self.files.push(file);
    }

    /// The files called `name`: at most one, except in a zip.
    pub fn named(&self, name: &[u8]) -> impl Iterator<Item = &File> {
        let index = self.index.get_or_init(|| {
            let hashes = self.files.iter().map(|file| xxh3_64(file.name.as_encoded_bytes()));
            let mut index: Vec<_> = hashes.zip(0..).collect();
            index.sort_unstable();
            index
        });
        let hash = xxh3_64(name);
        let from = index.partition_point(|&(other, _)| other < hash);
        let candidates = index[from..].iter().take_while(move |&&(other, _)| other == hash);
        candidates
            .map(|&(_, at)| &self.files[at])
            .filter(move |file| file.name.as_encoded_bytes() == name)
    }

    /// Those that have been taken neither as inputs nor as expected outputs.
    pub fn unused_files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| !file.is_used())
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.name == name)
    }

    pub fn has_folder(&self, name: &str) -> bool {
        self.folders.iter().any(|(own, _)| own == name)
    }

    pub fn join(&self, name: &OsStr) -> PathBuf {
        let mut path = PathBuf::with_capacity(self.path.as_os_str().len() + 1 + name.len());
        path.extend([self.path.as_os_str(), name]);
        path
    }

    pub fn source(&self, file: &File) -> Source {
        Source { path: self.join(&file.name), access: file.access.clone() }
    }

    /// `file` for reading only, which a broken link refuses with its reason.
    pub fn input_source(&self, file: &File) -> Source {
        let mut source = self.source(file);
        if file.is_broken_link && matches!(file.access, Access::Link) {
            let reason = match source.path.metadata() {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    format!("it is a link that cannot be followed: {error}")
                }
                _ => LEADS_NOWHERE.to_owned(),
            };
            source.access = Access::Refused(reason.into());
        }
        source
    }

    /// The path of the folder called `name` beside this one.
    pub fn sibling(&self, name: &str) -> PathBuf {
        match self.path.file_name() {
            Some(_) => self.path.with_file_name(name),
            None => self.path.join("..").join(name),
        }
    }
}

#[derive(Default)]
pub struct Folders {
    by_path: HashMap<PathBuf, Rc<Folder>>,
    /// The folders of zips that have links, by real path.
    zipped: HashMap<PathBuf, Rc<Folder>>,
    /// For each link in a zip, by its own real path, the real path that it leads to.
    zipped_links: HashMap<PathBuf, PathBuf>,
}

impl Folders {
    pub fn get(&mut self, path: &Path) -> io::Result<Rc<Folder>> {
        if !self.by_path.contains_key(path) {
            let folder = match self.parent(path).zip(path.file_name()) {
                Some((parent, name)) if parent.is_zipped => {
                    let own = parent.real.join(name);
                    let real = self.zipped_links.get(&own).unwrap_or(&own);
                    self.zipped.get(real).ok_or(io::ErrorKind::NotFound)?.seen_at(path)
                }
                // Resolving every folder from the top would be cubic in the depth.
                Some((parent, name)) if !path.is_symlink() => {
                    Folder::read(path, Some(parent.real.join(name)))?
                }
                _ => Folder::read(path, None)?,
            };
            self.by_path.insert(path.into(), Rc::new(folder));
        }
        Ok(self.by_path[path].clone())
    }

    /// The folder that holds `path`, if it has been read.
    pub fn parent(&self, path: &Path) -> Option<&Rc<Folder>> {
        self.by_path.get(path.parent()?)
    }

    /// Every folder that has been read, once for each of its names.
    pub fn all(&self) -> impl Iterator<Item = &Rc<Folder>> {
        self.by_path.values()
    }

    /// Whether any of them holds a link.
    pub fn have_links(&self) -> bool {
        self.all().any(|folder| folder.has_links)
    }

    /// `path`, or the folder whose name differs from it only in letter case.
    pub fn as_spelled(&mut self, path: PathBuf) -> PathBuf {
        let Some((Ok(parent), name)) =
            path.parent().map(|parent| self.get(parent)).zip(path.file_name())
        else {
            return path;
        };
        let alike = parent.folders.iter().filter(|(own, _)| own.eq_ignore_ascii_case(name));
        alike
            .max_by_key(|(own, _)| own == name)
            .map_or_else(|| path.clone(), |(own, _)| parent.join(own))
    }

    /// Makes the archive at `zip` a folder that holds what `listing` has.
    pub fn mount(&mut self, zip: &Path, listing: Listing) -> io::Result<()> {
        let real = fs::canonicalize(zip)?;
        let ZipTree { folders, links } = ZipTree::new(listing);
        for (path, mut folder) in folders {
            [folder.path, folder.real] = [zip, &real].map(|top| top.iter().chain(&path).collect());
            folder.is_zipped = true;
            let folder = Rc::new(folder);
            if !links.is_empty() {
                self.zipped.insert(folder.real.clone(), folder.clone());
            }
            self.by_path.insert(folder.path.clone(), folder);
        }
        for (link, target) in links {
            self.zipped_links.insert(real.join(link), real.join(target));
        }
        Ok(())
    }

    /// Whether the last part of the path of `source` is a link, on the disk or in a zip.
    pub fn is_link(&self, source: &Source) -> bool {
        match source.access {
            Access::Zipped(_) if !self.zipped_links.is_empty() => {
                self.in_real_folder(source).is_some_and(|own| self.zipped_links.contains_key(&own))
            }
            ref access => matches!(access, Access::Link),
        }
    }

    /// The absolute path of `source` without links, for telling whether two are the same file.
    pub fn real_path(&self, source: &Source) -> PathBuf {
        if !matches!(source.access, Access::Link)
            && let Some(own) = self.in_real_folder(source)
        {
            return self.zipped_links.get(&own).cloned().unwrap_or(own);
        }
        fs::canonicalize(&source.path).unwrap_or_else(|_| source.path.clone())
    }

    fn in_real_folder(&self, source: &Source) -> Option<PathBuf> {
        Some(self.parent(&source.path)?.real.join(source.path.file_name()?))
    }
}
