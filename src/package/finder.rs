//! Looking up the files that a configuration names.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::rc::Rc;

use super::tree::{Node, Tree, fault};
use crate::text::show;

/// A name that a configuration gives may be repeated for every test.
pub const LONGEST_NAME: usize = 255;

/// Lists each folder once, however many of its files are asked for.
pub struct Finder<'a> {
    pub tree: &'a Tree,
    folders: RefCell<HashMap<String, Rc<BTreeMap<String, Node>>>>,
}

/// `path` without `.` and `..`, and with `/` between folders. `None` if it leaves the package.
pub fn normalized(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    (!path.starts_with(['/', '\\']) && !parts.is_empty()).then(|| parts.join("/"))
}

/// The folder, which may be empty, and the name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn stem(path: &str) -> &str {
    let (_, name) = split(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl<'a> Finder<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Finder { tree, folders: RefCell::default() }
    }

    /// What is in `folder`, by name. It need not exist.
    pub fn list(&self, folder: &str) -> io::Result<Rc<BTreeMap<String, Node>>> {
        if let Some(known) = self.folders.borrow().get(folder) {
            return Ok(known.clone());
        }
        let node = if folder.is_empty() { Some(self.tree.top()) } else { self.find(folder)? };
        let nodes = node.map(|node| self.tree.list(&node)).transpose()?.unwrap_or_default();
        let by_name: Rc<BTreeMap<_, _>> =
            Rc::new(nodes.into_iter().map(|node| (node.name.clone(), node)).collect());
        self.folders.borrow_mut().insert(folder.into(), by_name.clone());
        Ok(by_name)
    }

    pub fn inside(&self, path: &str) -> io::Result<String> {
        if path.len() > LONGEST_NAME {
            let start = show::clip(path, 40);
            let cause =
                format!("it names {start}, and a path may have at most {LONGEST_NAME} bytes");
            return Err(fault(&self.tree.path, cause));
        }
        let cause = || format!("it names the file {path:?}, which is not inside the package");
        normalized(path).ok_or_else(|| fault(&self.tree.path, cause()))
    }

    pub fn find(&self, path: &str) -> io::Result<Option<Node>> {
        let path = self.inside(path)?;
        let (folder, name) = split(&path);
        Ok(self.list(folder)?.get(name).cloned())
    }

    pub fn require(&self, path: &str) -> io::Result<Node> {
        self.find(path)?.ok_or_else(|| fault(&self.tree.path.join(path), "it is missing"))
    }
}
