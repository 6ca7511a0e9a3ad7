//! Keeping what is written as private as what it is made from. This does nothing on Windows.

use std::fs::{self, File};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

/// The most that a new file or folder may allow. The umask still applies.
#[derive(Clone, Copy, PartialEq)]
pub struct Openness {
    mode: u32,
    /// The group that may read the source, where not everyone may.
    group: Option<u32>,
}

impl Openness {
    pub const ANY: Openness = Openness { mode: 0o777, group: None };

    /// What every one of `paths` allows. Those that do not exist are passed over.
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Openness {
        let found = paths.into_iter().filter_map(|path| fs::metadata(path).ok());
        found.fold(Openness::ANY, Openness::narrowed)
    }

    /// Makes `folder`, and those above it that are missing.
    pub fn create_folders(self, folder: &Path) -> io::Result<()> {
        let missing: Vec<&Path> = folder.ancestors().take_while(|own| !own.exists()).collect();
        fs::create_dir_all(folder)?;
        missing.into_iter().try_for_each(|own| self.impose_on_folder(own))
    }

    pub fn impose_on_folder(self, folder: &Path) -> io::Result<()> {
        if self == Openness::ANY { Ok(()) } else { self.impose(&File::open(folder)?) }
    }

    /// A file that does not exist yet, open to read and to write.
    pub fn create_file(self, path: &Path) -> io::Result<File> {
        let mut options = File::options();
        #[cfg(unix)]
        options.mode(self.mode & 0o666);
        let file = options.read(true).write(true).create_new(true).open(path)?;
        if self.group.is_some() {
            self.impose(&file)?;
        }
        Ok(file)
    }
}

#[cfg(unix)]
impl Openness {
    const GROUP: u32 = 0o070;
    const OTHERS: u32 = 0o007;

    fn narrowed(mut self, source: fs::Metadata) -> Openness {
        let to_read = if source.is_dir() { 0o555 } else { 0o444 };
        let is_closed_to = |class: u32| source.mode() & class & to_read != class & to_read;
        // Whoever cannot read the source gets nothing, and whoever cannot write it may not write.
        self.mode &= source.mode() | 0o755;
        if is_closed_to(Self::GROUP) {
            self.mode &= !Self::GROUP;
        }
        if is_closed_to(Self::OTHERS) {
            self.mode &= !Self::OTHERS;
            if *self.group.get_or_insert(source.gid()) != source.gid() {
                self.mode &= !Self::GROUP;
            }
        }
        self
    }

    /// Takes from `file` whatever it allows beyond this.
    pub fn impose(self, file: &File) -> io::Result<()> {
        let now = file.metadata()?;
        let mut mode = now.mode() & (self.mode | !0o777);
        // The rights of the source's group must not go to another.
        let has_other_group = self.group.is_some_and(|group| group != now.gid());
        if mode & Self::GROUP != 0 && has_other_group && fchown(file, None, self.group).is_err() {
            mode &= !Self::GROUP;
        }
        if mode == now.mode() {
            Ok(())
        } else {
            file.set_permissions(PermissionsExt::from_mode(mode))
        }
    }
}

#[cfg(not(unix))]
impl Openness {
    fn narrowed(self, _source: fs::Metadata) -> Openness {
        self
    }

    pub fn impose(self, _file: &File) -> io::Result<()> {
        Ok(())
    }
}
