//! A new set of files: a folder, or a zip that appears whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter, time::UtcDateTime};

use crate::store::atomic::{self, Litter, Staged, cannot_write};
use crate::support::path::{ZIP_EXTENSIONS, has_extension};
use crate::text::compare::{Pieces, Rule, first_difference};

/// Nothing is in place before [`Destination::commit`], and then only if no other file was in the way.
pub struct Destination {
    path: PathBuf,
    real: PathBuf,
    overwrite: bool,
    names: HashSet<PathBuf>,
    staged: Vec<Staged>,
    zip: Option<Zip>,
    litter: Litter,
}

struct Zip {
    archive: ZipArchiveWriter<BufWriter<File>>,
    staged: Staged,
    /// Reused, since making one takes longer than packing a small file.
    packer: DeflateEncoder<Vec<u8>>,
}

impl Destination {
    pub fn new(path: &Path, overwrite: bool) -> io::Result<Destination> {
        let real = atomic::resolve(path).map_err(|error| cannot_write(path, error))?;
        let (names, staged, litter) = Default::default();
        let mut destination =
            Destination { path: path.into(), real, overwrite, names, staged, zip: None, litter };
        if has_extension(path, ZIP_EXTENSIONS) {
            let (staged, file) =
                stage_new(&destination.real).map_err(|error| cannot_write(path, error))?;
            let packer = DeflateEncoder::new(Vec::new(), Compression::new(3));
            destination.zip =
                Some(Zip { archive: ZipArchiveWriter::new(BufWriter::new(file)), staged, packer });
        }
        Ok(destination)
    }

    /// Adds a file at `name`, a relative path without `..`.
    pub fn add(&mut self, name: &Path, contents: &mut dyn Read) -> io::Result<()> {
        let added = match &mut self.zip {
            _ if !self.names.insert(name.into()) => {
                Err(io::Error::other("two tests would get this name; --layout numbers them"))
            }
            Some(zip) => zip.add(name, contents),
            None => self.add_to_folder(name, contents),
        };
        added.map_err(|error| cannot_write(&self.path.join(name), error))
    }

    fn add_to_folder(&mut self, name: &Path, contents: &mut dyn Read) -> io::Result<()> {
        let target = atomic::resolve(&self.real.join(name))?;
        if !target.starts_with(&self.real) {
            return Err(io::Error::other("a link leads out of the folder"));
        }
        if has_extension(name, &["out"]) && target.with_extension("ans").exists() {
            return Err(io::Error::other(
                "the .ans file beside it would be taken as the answer instead",
            ));
        }
        self.litter.sweep(&target);
        let (staged, mut file) = stage_new(&target)?;
        io::copy(contents, &mut file)?;
        self.staged.extend(unless_in_place(staged, self.overwrite)?);
        Ok(())
    }

    pub fn commit(self) -> io::Result<()> {
        let Some(Zip { archive, staged, .. }) = self.zip else {
            return atomic::commit_all(self.staged);
        };
        let finished = archive.finish().map_err(io::Error::other).and_then(|mut file| file.flush());
        finished
            .and_then(|()| commit_new(staged, self.overwrite))
            .map_err(|error| cannot_write(&self.path, error))
    }
}

/// Stages a file, making the folders that lead to it.
pub fn stage_new(target: &Path) -> io::Result<(Staged, File)> {
    match Staged::create(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(atomic::folder_of(target))?;
            Staged::create(target)
        }
        staged => staged,
    }
}

/// Puts one file in place, unless that would overwrite other contents unasked.
pub fn commit_new(staged: Staged, overwrite: bool) -> io::Result<()> {
    unless_in_place(staged, overwrite)?.map_or(Ok(()), Staged::commit)
}

/// `None` if the target has these contents already, which lets a run be repeated or resumed.
fn unless_in_place(staged: Staged, overwrite: bool) -> io::Result<Option<Staged>> {
    let Some(paths) = staged.replacement() else { return Ok(Some(staged)) };
    let [new, old] = paths.map(|path| Pieces::new(Box::new(File::open(path)?), Rule::Exact));
    match first_difference(new?, old?)? {
        None => Ok(None),
        Some(_) if overwrite => Ok(Some(staged)),
        Some(_) => Err(io::Error::other("it exists with other contents; --overwrite replaces it")),
    }
}

impl Zip {
    fn add(&mut self, name: &Path, contents: &mut dyn Read) -> io::Result<()> {
        let name = name.to_string_lossy().replace('\\', "/");
        // A fixed date makes the same files give the same bytes.
        let date = UtcDateTime::from_unix(946_684_800);
        let entry =
            self.archive.new_file(name.as_str()).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) =
            entry.last_modified(date).unix_permissions(0o644).start().map_err(io::Error::other)?;
        let mut writer = config.wrap(&mut self.packer);
        while io::copy(&mut contents.take(1 << 20), &mut writer)? > 0 {
            entry.write_all(&std::mem::take(writer.get_mut().get_mut()))?;
        }
        let (_, descriptor) = writer.finish().map_err(io::Error::other)?;
        entry.write_all(&self.packer.reset(Vec::new())?)?;
        entry.finish(descriptor).map(drop).map_err(io::Error::other)
    }
}
