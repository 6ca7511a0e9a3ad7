//! Zip archives, read in place by any number of threads.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, GBK};
use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, FileReader, ZipArchive, ZipArchiveEntryWayfinder};

use super::Access;
use crate::text::{clean::Bytes, show};

const MOST_ENTRIES: u64 = 1_000_000;
const MOST_UNPACKED_BYTES: u64 = 8 << 30;

struct Archive {
    path: PathBuf,
    zip: ZipArchive<FileReader>,
}

#[derive(Clone)]
pub struct Entry {
    archive: Arc<Archive>,
    place: ZipArchiveEntryWayfinder,
    deflated: bool,
}

impl Entry {
    pub fn archive_path(&self) -> &Path {
        &self.archive.path
    }

    pub fn size(&self) -> u64 {
        self.place.uncompressed_size_hint()
    }

    /// The reader fails unless the contents have the size and the checksum that the zip lists.
    pub fn open(&self) -> io::Result<Bytes<'_>> {
        let entry = self.archive.zip.get_entry(self.place).map_err(io::Error::other)?;
        if !self.deflated {
            return Ok(Box::new(entry.verifying_reader(entry.reader())));
        }
        let capacity = self.place.compressed_size_hint().clamp(1, 1 << 16) as usize;
        let packed = BufReader::with_capacity(capacity, entry.reader());
        Ok(Box::new(entry.verifying_reader(DeflateDecoder::new(packed)).take(self.size() + 1)))
    }
}

/// The files of the archive at `path`. Names that are not UTF-8 are taken to be in `encoding`.
pub fn list(path: &Path, encoding: Option<&'static Encoding>) -> io::Result<Vec<(String, Access)>> {
    let damaged = |error| io::Error::other(format!("not a readable zip archive ({error})"));
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let zip = ZipArchive::from_file(File::open(path)?, &mut buffer).map_err(damaged)?;
    let archive = Arc::new(Archive { path: path.into(), zip });
    let (mut files, mut count, mut unpacked) = (Vec::new(), 0, 0u64);
    let mut entries = archive.zip.entries(&mut buffer);
    while let Some(entry) = entries.next_entry().map_err(damaged)? {
        count += 1;
        unpacked = unpacked.saturating_add(entry.uncompressed_size_hint());
        if count > MOST_ENTRIES || unpacked > MOST_UNPACKED_BYTES {
            let (entries, size) =
                (show::grouped(MOST_ENTRIES), show::bytes(MOST_UNPACKED_BYTES as f64));
            return Err(io::Error::other(format!(
                "a zip may hold at most {entries} entries and {size} unpacked"
            )));
        }
        let raw = entry.file_path().as_bytes();
        let name = match str::from_utf8(raw) {
            Ok(name) => name.into(),
            Err(_) => encoding.unwrap_or(GBK).decode_without_bom_handling(raw).0,
        };
        let method = entry.compression_method();
        let deflated = method == CompressionMethod::DEFLATE;
        let access = if entry.flags().is_encrypted() {
            Access::Refused("it is encrypted".into())
        } else if entry.mode().is_symlink() {
            Access::Refused("it is a link inside a zip".into())
        } else if deflated || method == CompressionMethod::STORE {
            Access::Zipped(Box::new(Entry {
                archive: archive.clone(),
                place: entry.wayfinder(),
                deflated,
            }))
        } else {
            Access::Refused(
                format!("it is packed with {method}; only stored and deflated entries are read")
                    .into(),
            )
        };
        if !name.ends_with(['/', '\\']) {
            files.push((name.replace('\\', "/"), access));
        }
    }
    Ok(files)
}
