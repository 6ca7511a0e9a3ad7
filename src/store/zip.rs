//! Writing a zip. The same files give the same bytes.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use flate2::{Compression, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter, time::UtcDateTime};

/// The start of the year 2000.
const DATE: i64 = 946_684_800;
/// A regular file, `rw-r--r--`.
const MODE: u32 = 0o100_644;
const EXECUTABLE: u32 = 0o111;

pub struct ZipWriter {
    archive: ZipArchiveWriter<BufWriter<File>>,
    /// Reused, since making one takes longer than packing a small file.
    packer: DeflateEncoder<Vec<u8>>,
}

impl ZipWriter {
    pub fn new(file: File) -> ZipWriter {
        let packer = DeflateEncoder::new(Vec::new(), Compression::new(3));
        ZipWriter { archive: ZipArchiveWriter::new(BufWriter::new(file)), packer }
    }

    pub fn add(
        &mut self,
        name: &Path,
        mut contents: impl Read,
        is_executable: bool,
    ) -> io::Result<()> {
        let name = name.to_string_lossy().replace('\\', "/");
        let entry = self.archive.new_file(name.as_str());
        let (mut entry, config) = entry
            .compression_method(CompressionMethod::DEFLATE)
            .last_modified(UtcDateTime::from_unix(DATE))
            .unix_permissions(if is_executable { MODE | EXECUTABLE } else { MODE })
            .start()
            .map_err(io::Error::other)?;
        let mut writer = config.wrap(&mut self.packer);
        while io::copy(&mut contents.by_ref().take(1 << 20), &mut writer)? > 0 {
            entry.write_all(&std::mem::take(writer.get_mut().get_mut()))?;
        }
        let (_, descriptor) = writer.finish().map_err(io::Error::other)?;
        entry.write_all(&self.packer.reset(Vec::new())?)?;
        entry.finish(descriptor).map(drop).map_err(io::Error::other)
    }

    pub fn finish(self) -> io::Result<File> {
        let buffered = self.archive.finish().map_err(io::Error::other)?;
        buffered.into_inner().map_err(|failed| failed.into_error())
    }
}
