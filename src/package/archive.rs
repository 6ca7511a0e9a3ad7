//! Zip archives, read in place by any number of threads.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, GBK};
use flate2::bufread::DeflateDecoder;
use rawzip::extra_fields::ExtraFieldId;
use rawzip::{
    CompressionMethod, FileReader, ZipArchive, ZipArchiveEntryWayfinder, ZipFileHeaderRecord,
};

use super::Access;
use crate::text::{clean::Bytes, show};

const MOST_ENTRIES: u64 = 1_000_000;
const MOST_UNPACKED_BYTES: u64 = 8 << 30;
/// Each folder on the way is kept with its whole path.
const MOST_DEPTH: usize = 64;
/// Linux makes no link with a longer target.
const LONGEST_LINK: u64 = 4096;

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

/// What an archive holds, by name, with `/` between folders.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<(String, Access)>,
    /// Each link with its target.
    pub links: Vec<(String, String)>,
    /// Those that have an entry of their own, which only an empty one needs.
    pub folders: Vec<String>,
}

/// Lists the archive at `path`. Names that are not UTF-8 are taken to be in `encoding`.
pub fn list(path: &Path, encoding: Option<&'static Encoding>) -> io::Result<Listing> {
    let damaged = |error| io::Error::other(format!("not a readable zip archive ({error})"));
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let zip = ZipArchive::from_file(File::open(path)?, &mut buffer).map_err(damaged)?;
    let archive = Arc::new(Archive { path: path.into(), zip });
    let (mut listing, mut count, mut unpacked) = (Listing::default(), 0, 0u64);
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
        let name = match unicode_path(&entry) {
            Some(name) => name.replace('\\', "/"),
            None => decode_name(entry.file_path().as_bytes(), encoding).replace('\\', "/"),
        };
        if name.matches('/').count() > MOST_DEPTH {
            return Err(io::Error::other(format!(
                "a zip may be at most {MOST_DEPTH} folders deep, and {} is deeper",
                show::clip(&name, 40)
            )));
        }
        let method = entry.compression_method();
        let deflated = method == CompressionMethod::DEFLATE;
        let access = if entry.flags().is_encrypted() {
            Access::Refused("it is encrypted".into())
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
        match access {
            _ if name.ends_with('/') => listing.folders.push(name),
            Access::Zipped(link) if entry.mode().is_symlink() => match link_target(&link, encoding)
            {
                Ok(target) => listing.links.push((name, target)),
                Err(error) => {
                    let reason = format!("it is a link that cannot be read ({error})");
                    listing.files.push((name, Access::Refused(reason.into())));
                }
            },
            access => listing.files.push((name, access)),
        }
    }
    Ok(listing)
}

pub fn decode_name<'a>(raw: &'a [u8], encoding: Option<&'static Encoding>) -> Cow<'a, str> {
    match str::from_utf8(raw) {
        Ok(name) => name.into(),
        Err(_) => encoding.unwrap_or(GBK).decode_without_bom_handling(raw).0,
    }
}

/// The name in Info-ZIP's Unicode Path field: a version, the CRC-32 of the plain name, then UTF-8.
/// A tool that renames an entry may leave the field behind, which the CRC gives away.
fn unicode_path<'a>(entry: &'a ZipFileHeaderRecord) -> Option<&'a str> {
    let (_, field) =
        entry.extra_fields().find(|(id, _)| *id == ExtraFieldId::INFO_ZIP_UNICODE_PATH)?;
    let (crc, name) = field.strip_prefix(&[1])?.split_first_chunk()?;
    if name.is_empty() || u32::from_le_bytes(*crc) != rawzip::crc32(entry.file_path().as_bytes()) {
        return None;
    }
    str::from_utf8(name).ok()
}

/// A link is stored as a file that holds its target.
fn link_target(link: &Entry, encoding: Option<&'static Encoding>) -> io::Result<String> {
    if link.size() > LONGEST_LINK {
        return Err(io::Error::other("its target is too long"));
    }
    let mut target = Vec::new();
    link.open()?.take(LONGEST_LINK + 1).read_to_end(&mut target)?;
    Ok(decode_name(&target, encoding).into_owned())
}
