//! The files of one package, on the disk or in a zip. Links are followed while they stay in it.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{fs, io};

use super::archive::Listing;
use super::code::Files;
use super::loose::ZipTree;
use super::{Access, Source};
use crate::store::blob::Blob;
use crate::store::scratch::ScratchError;
use crate::support::path::{Shown, resolve};
use crate::text::show;

/// Links to folders could make a small package endless.
const MOST_NODES: usize = 1_000_000;
const MOST_DEPTH: usize = 30;
const LEAVES: &str = "it is a link that leads out of the package; put a copy in its place";

#[derive(Clone)]
pub struct Tree {
    /// As reached from the argument.
    pub path: PathBuf,
    real: PathBuf,
    zip: Option<Arc<Zip>>,
    listed: Arc<AtomicUsize>,
}

struct Zip {
    /// The names in each folder. A folder among them has no access.
    folders: HashMap<PathBuf, Vec<(PathBuf, Option<Access>)>>,
    link_ends: HashMap<PathBuf, PathBuf>,
}

#[derive(Clone)]
pub struct Node {
    pub name: String,
    /// Its path within the package, with `/` between folders.
    pub within: String,
    /// As reached from the argument.
    pub path: PathBuf,
    /// Where it is, without links.
    pub real: PathBuf,
    /// `None` for a folder.
    access: Option<Access>,
}

/// A fault of a package, which starts with its place.
pub fn fault(path: &Path, cause: impl Display) -> io::Error {
    io::Error::other(format!("{}: {cause}", path.shown()))
}

impl Tree {
    pub fn on_disk(path: &Path) -> io::Result<Tree> {
        let real = fs::canonicalize(path).map_err(|error| fault(path, error))?;
        Ok(Tree { path: path.into(), real, zip: None, listed: Arc::default() })
    }

    pub fn in_zip(path: &Path, listing: Listing) -> Tree {
        let ZipTree { folders, links } = ZipTree::new(listing);
        let folders = folders.into_iter().map(|(path, folder)| {
            let files =
                folder.files.iter().map(|file| ((&file.name).into(), Some(file.access.clone())));
            (
                path,
                files.chain(folder.folders.iter().map(|(name, _)| (name.into(), None))).collect(),
            )
        });
        let zip = Zip { folders: folders.collect(), link_ends: links.into_iter().collect() };
        Tree {
            path: path.into(),
            real: PathBuf::new(),
            zip: Some(Arc::new(zip)),
            listed: Arc::default(),
        }
    }

    /// The folder `node` as a tree of its own.
    pub fn below(&self, node: &Node) -> Tree {
        Tree {
            path: node.path.clone(),
            real: node.real.clone(),
            zip: self.zip.clone(),
            listed: Arc::default(),
        }
    }

    /// The folder that holds it, unless it is the top of a zip or of the disk.
    pub fn above(&self) -> Option<Tree> {
        let (path, real) = (self.path.join(".."), self.real.parent()?.into());
        let path = if self.is_zipped() { self.path.parent()?.into() } else { path };
        Some(Tree { path, real, zip: self.zip.clone(), listed: Arc::default() })
    }

    pub fn is_zipped(&self) -> bool {
        self.zip.is_some()
    }

    /// The name of its folder, or else of its zip.
    pub fn name(&self) -> String {
        self.real
            .file_name()
            .or(self.path.file_stem())
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    pub fn top(&self) -> Node {
        let (path, real) = (self.path.clone(), self.real.clone());
        Node { name: String::new(), within: String::new(), path, real, access: None }
    }

    /// What is in `folder`, by name, without what is hidden or a backup.
    pub fn list(&self, folder: &Node) -> io::Result<Vec<Node>> {
        let mut nodes = self.list_all(folder)?;
        nodes.retain(|node| !node.name.starts_with(['.', '-']) && !node.name.ends_with('~'));
        Ok(nodes)
    }

    pub fn list_all(&self, folder: &Node) -> io::Result<Vec<Node>> {
        if let Some(Access::Refused(reason)) = &folder.access {
            return Err(fault(&folder.path, reason));
        }
        if !folder.is_folder() {
            return Ok(Vec::new());
        }
        if folder.within.split('/').count() > MOST_DEPTH {
            return Err(fault(
                &folder.path,
                format_args!("it is over {MOST_DEPTH} folders deep; is a link in a cycle?"),
            ));
        }
        let mut nodes = match &self.zip {
            Some(zip) => zip.list(folder),
            None => list_on_disk(folder).map_err(|error| fault(&folder.path, error))?,
        };
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        for node in nodes.iter_mut().filter(|node| !node.real.starts_with(&self.real)) {
            node.access = Some(Access::Refused(LEAVES.into()));
        }
        if self.listed.fetch_add(nodes.len(), Relaxed) > MOST_NODES {
            let most = show::grouped(MOST_NODES as u64);
            return Err(fault(&self.path, format_args!("a package may have at most {most} files")));
        }
        Ok(nodes)
    }

    /// The node at `path` within the package.
    pub fn find(&self, path: &str) -> io::Result<Option<Node>> {
        let mut found = self.top();
        for name in path.split('/') {
            match self.list_all(&found)?.into_iter().find(|node| node.name == name) {
                Some(node) => found = node,
                None => return Ok(None),
            }
        }
        Ok(Some(found))
    }

    /// What is in the folder at `path`, which need not exist.
    pub fn list_at(&self, path: &str) -> io::Result<Vec<Node>> {
        self.find(path)?.map_or(Ok(Vec::new()), |folder| self.list(&folder))
    }

    /// A file by its name, or all the files below a folder by their paths from it.
    pub fn files(&self, node: &Node) -> io::Result<Files> {
        if !node.is_folder() {
            return Ok(vec![(node.name.clone(), node.read()?)]);
        }
        let mut files = Vec::new();
        for inner in self.list(node)?.iter().filter(|inner| inner.name != "__pycache__") {
            let lead = if inner.is_folder() { format!("{}/", inner.name) } else { String::new() };
            files.extend(
                self.files(inner)?
                    .into_iter()
                    .map(|(name, contents)| (format!("{lead}{name}"), contents)),
            );
        }
        Ok(files)
    }

    /// Every file, hidden ones too, by its path within the package. Git's own are left out.
    pub fn all_files(&self) -> io::Result<Vec<(String, Source)>> {
        let (mut files, mut folders) = (Vec::new(), vec![self.top()]);
        while let Some(folder) = folders.pop() {
            for node in self.list_all(&folder)?.into_iter().filter(|node| node.name != ".git") {
                if node.is_folder() {
                    folders.push(node);
                } else {
                    files.push((node.within.clone(), node.source()?));
                }
            }
        }
        Ok(files)
    }

    /// Whether `node` is where its name says, and is not reached through a link.
    pub fn is_direct(&self, node: &Node) -> bool {
        node.real == self.real.join(&node.within)
    }
}

impl Zip {
    fn list(&self, parent: &Node) -> Vec<Node> {
        let all = self.folders.get(&parent.real).into_iter().flatten();
        all.map(|(name, access)| {
            let own = parent.real.join(name);
            parent.child(name, self.link_ends.get(&own).cloned().unwrap_or(own), access.clone())
        })
        .collect()
    }
}

fn list_on_disk(parent: &Node) -> io::Result<Vec<Node>> {
    let node = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        let (name, own_kind) = (PathBuf::from(entry.file_name()), entry.file_type()?);
        let child = |real, access| Ok(parent.child(&name, real, access));
        let (real, kind) = match own_kind.is_symlink().then(|| resolve(&entry.path())) {
            None => (entry.path(), Some(own_kind)),
            Some(Ok(real)) => (real, entry.path().metadata().ok().map(|end| end.file_type())),
            Some(Err(error)) => {
                let reason = format!("it is a link that cannot be followed ({error})");
                return child(entry.path(), Some(Access::Refused(reason.into())));
            }
        };
        match kind {
            Some(kind) if kind.is_dir() => child(real, None),
            Some(kind) if !kind.is_file() => {
                child(real, Some(Access::Refused("it is not a regular file".into())))
            }
            _ => child(real, Some(if own_kind.is_symlink() { Access::Link } else { Access::File })),
        }
    };
    fs::read_dir(&parent.real)?.map(node).collect()
}

impl Node {
    fn child(&self, name: &Path, real: PathBuf, access: Option<Access>) -> Node {
        let (path, name) = (self.path.join(name), name.to_string_lossy().into_owned());
        let within =
            if self.within.is_empty() { name.clone() } else { format!("{}/{name}", self.within) };
        Node { name, within, path, real, access }
    }

    pub fn is_folder(&self) -> bool {
        self.access.is_none()
    }

    /// Whether it is a link that cannot be followed, which may have been meant as a folder.
    pub fn is_broken(&self) -> bool {
        match self.access {
            Some(Access::Link) => !self.real.exists(),
            ref access => matches!(access, Some(Access::Refused(_))),
        }
    }

    /// The file, which may be a link to one that is yet to be written.
    pub fn source(&self) -> io::Result<Source> {
        match &self.access {
            None => Err(fault(&self.path, "it is a folder, where a file is expected")),
            Some(Access::Refused(reason)) => Err(fault(&self.path, reason)),
            Some(access) => Ok(Source { path: self.path.clone(), access: access.clone() }),
        }
    }

    pub fn existing_source(&self) -> io::Result<Source> {
        let source = self.source()?;
        if source.is_missing() {
            Err(fault(&self.path, "it is a link that leads nowhere"))
        } else {
            Ok(source)
        }
    }

    pub fn read(&self) -> io::Result<Blob> {
        let read = self.existing_source()?.open().and_then(Blob::read_from);
        read.map_err(
            |error| if ScratchError::caused(&error) { error } else { fault(&self.path, error) },
        )
    }
}
