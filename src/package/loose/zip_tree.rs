//! Arranges the entries of a zip as folders, and follows the links among them.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::folder::{File, Folder, LEADS_NOWHERE};
use crate::package::Access;
use crate::package::archive::Listing;

/// The links that one path may pass through, as on Linux. This is what ends a cycle.
const MOST_HOPS: usize = 40;
const REPEATED: &str = "the zip has several entries of this name";
const LEAVES: &str = "it is a link that leads out of the zip";
const CYCLE: &str = "it is a link in a cycle, or in a chain of over 40 links";

/// All paths are from the top of the zip.
pub struct ZipTree {
    pub folders: HashMap<PathBuf, Folder>,
    /// Each link that can be followed, with the file or folder at which it ends.
    pub links: Vec<(PathBuf, PathBuf)>,
}

impl ZipTree {
    pub fn new(listing: Listing) -> ZipTree {
        let top = (PathBuf::new(), Folder::default());
        let mut tree = ZipTree { folders: HashMap::from([top]), links: Vec::new() };
        for (name, access) in listing.files {
            tree.add(&plain_path(&name), access);
        }
        for name in &listing.folders {
            tree.folder(&plain_path(name));
        }
        tree.refuse_repeated_files();
        tree.add_links(listing.links);
        tree
    }

    fn add(&mut self, path: &Path, access: Access) {
        if let (Some(parent), Some(name)) = (path.parent(), path.file_name()) {
            self.folder(parent).add(File::new(name.into(), access));
        }
    }

    /// The folder at `path`, which is made if need be.
    fn folder(&mut self, path: &Path) -> &mut Folder {
        let all = &mut self.folders;
        let absent: Vec<&Path> =
            path.ancestors().take_while(|folder| !all.contains_key(*folder)).collect();
        for folder in absent.into_iter().rev() {
            let parent = all.entry(folder.parent().unwrap_or(folder).into()).or_default();
            parent.folders.push((folder.file_name().unwrap_or_default().into(), false));
            all.insert(folder.into(), Folder::default());
        }
        all.get_mut(path).expect("just made")
    }

    fn file(&self, path: &Path) -> Option<&File> {
        self.folders.get(path.parent()?)?.named(path.file_name()?.as_encoded_bytes()).next()
    }

    fn refuse_repeated_files(&mut self) {
        for folder in self.folders.values_mut() {
            for at in 0..folder.files.len() {
                if folder.named(folder.files[at].name.as_encoded_bytes()).nth(1).is_some() {
                    folder.files[at].access = Access::Refused(REPEATED.into());
                }
            }
        }
    }

    fn add_links(&mut self, links: Vec<(String, String)>) {
        // A link whose name is also another entry's has no target.
        let mut targets = HashMap::<PathBuf, Option<String>>::new();
        for (name, target) in links {
            let path = plain_path(&name);
            let Some(parent) = path.parent() else { continue };
            self.folder(parent).has_links = true;
            targets.entry(path).and_modify(|target| *target = None).or_insert(Some(target));
        }
        for (path, target) in &mut targets {
            if self.folders.contains_key(path) || self.file(path).is_some() {
                *target = None;
            }
        }

        // Adding a file drops its folder's index, so all the looking up comes first.
        let (mut files, mut folders, mut followed) = (Vec::new(), Vec::new(), Vec::new());
        for link in targets.keys() {
            let (Some(parent), Some(name)) = (link.parent(), link.file_name()) else { continue };
            match self.follow(PathBuf::new(), link, &targets, &mut 0) {
                Ok(end) => {
                    match self.file(&end) {
                        Some(file) => {
                            files.push((parent, File::new(name.into(), file.access.clone())))
                        }
                        None => folders.push((parent, name)),
                    }
                    followed.push((link.clone(), end));
                }
                Err(reason) => {
                    let access = Access::Refused(reason.into());
                    files.push((parent, File::broken_link(name.into(), access)));
                }
            }
        }
        for (parent, file) in files {
            self.folder(parent).add(file);
        }
        for (parent, name) in folders {
            self.folder(parent).folders.push((name.into(), true));
        }
        self.links = followed;
    }

    /// The file or folder at which `path` ends, starting from the folder `at`.
    fn follow(
        &self,
        mut at: PathBuf,
        path: &Path,
        targets: &HashMap<PathBuf, Option<String>>,
        hops: &mut usize,
    ) -> Result<PathBuf, &'static str> {
        for part in path.components() {
            if !self.folders.contains_key(&at) {
                return Err(LEADS_NOWHERE);
            }
            match part {
                Component::CurDir => continue,
                Component::Normal(name) => at.push(name),
                Component::ParentDir if at.pop() => continue,
                _ => return Err(LEAVES),
            }
            if let Some(target) = targets.get(&at) {
                let target = target.as_ref().ok_or(REPEATED)?;
                *hops += 1;
                if *hops > MOST_HOPS {
                    return Err(CYCLE);
                }
                at.pop();
                at = self.follow(at, Path::new(target), targets, hops)?;
            }
        }
        let exists = self.folders.contains_key(&at) || self.file(&at).is_some();
        if exists && !path.as_os_str().is_empty() { Ok(at) } else { Err(LEADS_NOWHERE) }
    }
}

/// Without `..` and roots, no name can lead out of a copy of the archive.
fn plain_path(name: &str) -> PathBuf {
    // Windows would take `a:b` for a path on another drive.
    let name = if cfg!(windows) { &name.replace(':', "_") } else { name };
    Path::new(name).components().filter(|part| matches!(part, Component::Normal(_))).collect()
}
