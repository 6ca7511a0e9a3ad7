//! Making writes reach the disk, so that they outlast a power cut.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::Path;

use crate::support::path::folder_of;

/// Flushes the contents of `files`.
pub fn contents(files: &[&Path]) -> io::Result<()> {
    if file_systems(files)? {
        return Ok(());
    }
    files.iter().try_for_each(|file| flush(file))
}

/// Flushes the names of `files`.
pub fn names(files: &[&Path]) -> io::Result<()> {
    // Windows cannot open a folder, and journals a rename by itself.
    if cfg!(windows) || file_systems(files)? {
        return Ok(());
    }
    folders(files).into_iter().try_for_each(flush)
}

fn flush(path: &Path) -> io::Result<()> {
    File::options().read(true).write(cfg!(windows)).open(path)?.sync_all()
}

fn folders<'a>(files: &[&'a Path]) -> BTreeSet<&'a Path> {
    files.iter().map(|file| folder_of(file)).collect()
}

/// Flushes the whole file systems of `files` if that is cheaper and as safe, and tells whether it was.
#[cfg(target_os = "linux")]
fn file_systems(files: &[&Path]) -> io::Result<bool> {
    use std::collections::BTreeMap;

    /// One flush of a whole file system costs about as much as this many of single files.
    const WORTH_FILES: usize = 8;
    /// ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs, by the numbers of statfs(2). On others,
    /// such as FUSE mounts, `syncfs` may return before the server has the data.
    const LOCAL: [u32; 7] =
        [0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1, 0x01021994, 0x794c7630];

    if files.len() <= WORTH_FILES {
        return Ok(false);
    }
    let mut by_device = BTreeMap::new();
    for folder in folders(files) {
        by_device.insert(rustix::fs::stat(folder)?.st_dev, folder);
    }
    for folder in by_device.values() {
        if !LOCAL.contains(&(rustix::fs::statfs(*folder)?.f_type as u32)) {
            return Ok(false);
        }
        rustix::fs::syncfs(File::open(folder)?)?;
    }
    Ok(true)
}

#[cfg(not(target_os = "linux"))]
fn file_systems(_files: &[&Path]) -> io::Result<bool> {
    Ok(false)
}
