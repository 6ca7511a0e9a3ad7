//! The listings of folders, on the disk and inside zips, each read once.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use xxhash_rust::xxh3::xxh3_64;

use crate::package::{Access, Source};

pub struct File {
    pub name: OsString,
    pub access: Access,
    pub is_input: Cell<bool>,
    pub is_output: Cell<bool>,
}

#[derive(Default)]
pub struct Folder {
    pub path: PathBuf,
    /// The absolute path without links.
    pub real: PathBuf,
    pub files: Vec<File>,
    /// Each folder inside, and whether it is a link.
    pub folders: Vec<(OsString, bool)>,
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
            match if linked {
                fs::metadata(entry.path()).map(|target| target.file_type())
            } else {
                own
            } {
                Ok(kind) if kind.is_dir() => folder.folders.push((entry.file_name(), linked)),
                // Opening a named pipe would wait for ever.
                Ok(kind) if !kind.is_file() => {
                    folder
                        .add(entry.file_name(), Access::Refused("it is not a regular file".into()));
                }
                _ => {
                    folder.add(entry.file_name(), if linked { Access::Link } else { Access::File })
                }
            }
        }
        Ok(folder)
    }

    fn add(&mut self, name: OsString, access: Access) {
        self.files.push(File {
            name,
            access,
            is_input: Cell::new(false),
            is_output: Cell::new(false),
        });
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
        self.files.iter().filter(|file| !file.is_input.get() && !file.is_output.get())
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

    /// The path of the folder called `name` beside this one.
    pub fn sibling(&self, name: &str) -> PathBuf {
        match self.path.file_name() {
            Some(_) => self.path.with_file_name(name),
            None => self.path.join("..").join(name),
        }
    }
}

#[derive(Default)]
pub struct Folders(HashMap<PathBuf, Rc<Folder>>);

impl Folders {
    pub fn get(&mut self, path: &Path) -> io::Result<Rc<Folder>> {
        if !self.0.contains_key(path) {
            // Resolving every folder from the top would be cubic in the depth.
            let beside = self.parent(path).zip(path.file_name()).filter(|_| !path.is_symlink());
            let real = beside.map(|(parent, name)| parent.real.join(name));
            self.0.insert(path.into(), Rc::new(Folder::read(path, real)?));
        }
        Ok(self.0[path].clone())
    }

    /// The folder that holds `path`, if it has been read.
    pub fn parent(&self, path: &Path) -> Option<&Rc<Folder>> {
        self.0.get(path.parent()?)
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

    /// Makes the archive at `zip` a folder that holds `files`.
    pub fn mount(&mut self, zip: &Path, files: Vec<(String, Access)>) -> io::Result<()> {
        let real = fs::canonicalize(zip)?;
        let mut inside = HashMap::from([(PathBuf::new(), Folder::default())]);
        for (name, access) in files {
            // Without `..` and roots, no name can lead out of a copy of the archive.
            let plain = |part: &Component| matches!(part, Component::Normal(_));
            let path: PathBuf = Path::new(&name).components().filter(plain).collect();
            if let (Some(parent), Some(name)) = (path.parent(), path.file_name()) {
                make_folder(&mut inside, parent).add(name.into(), access);
            }
        }
        for (path, mut folder) in inside {
            let is_repeated =
                |file: &File| folder.named(file.name.as_encoded_bytes()).nth(1).is_some();
            let repeated: Vec<usize> =
                (0..folder.files.len()).filter(|&at| is_repeated(&folder.files[at])).collect();
            for at in repeated {
                folder.files[at].access =
                    Access::Refused("the zip has several entries of this name".into());
            }
            [folder.path, folder.real] = [zip, &real].map(|top| top.iter().chain(&path).collect());
            self.0.insert(folder.path.clone(), Rc::new(folder));
        }
        Ok(())
    }

    /// The absolute path of `source` without links, for telling whether two are the same file.
    pub fn real_path(&self, source: &Source) -> PathBuf {
        match (self.parent(&source.path), source.path.file_name()) {
            (Some(folder), Some(name)) if !matches!(source.access, Access::Link) => {
                folder.real.join(name)
            }
            _ => fs::canonicalize(&source.path).unwrap_or_else(|_| source.path.clone()),
        }
    }
}

fn make_folder<'a>(all: &'a mut HashMap<PathBuf, Folder>, path: &Path) -> &'a mut Folder {
    let absent: Vec<&Path> =
        path.ancestors().take_while(|folder| !all.contains_key(*folder)).collect();
    for folder in absent.into_iter().rev() {
        let parent = all.entry(folder.parent().unwrap_or(folder).into()).or_default();
        parent.folders.push((folder.file_name().unwrap_or_default().into(), false));
        all.insert(folder.into(), Folder::default());
    }
    all.get_mut(path).expect("just made")
}
