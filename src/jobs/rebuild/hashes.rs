//! Holding tests to the hashes that their package publishes.

use std::io::{self, BufRead, BufReader};

use sha2::{Digest, Sha256};

use crate::engine::{Engine, in_slots};
use crate::package::{Access, Source};
use crate::record::Listener;

/// In hexadecimal.
pub(super) fn sha256(mut bytes: impl BufRead) -> io::Result<String> {
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = bytes.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        bytes.consume(length);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// How a file fails to have the `published` hash, as the end of a sentence about it.
pub fn mismatch(published: Option<&str>, contents: impl BufRead) -> io::Result<Option<String>> {
    let found = sha256(contents)?;
    Ok(match published {
        Some(published) if published.eq_ignore_ascii_case(&found) => None,
        Some(_) => Some(format!("does not match hash.json (its SHA-256 is {found})")),
        None => Some(format!("has no entry in hash.json (its SHA-256 is {found})")),
    })
}

/// The files that the package itself holds and that do not match, each with its name and cause.
pub fn published_mismatches(
    engine: &Engine,
    listener: &mut impl Listener,
) -> io::Result<Vec<String>> {
    let mut files: Vec<(&Source, Option<&str>)> = Vec::new();
    for test in (0..engine.package.files.inputs.len()).map(|at| engine.package.file_test(at)) {
        let published =
            test.rules.hashes.iter().flat_map(|own| [own.input.as_deref(), own.answer.as_deref()]);
        files.extend(test.input.sources().zip(published));
    }
    files.retain(|(file, _)| {
        !file.is_missing() && !matches!(file.access, Access::Made(_) | Access::Unmade(_))
    });
    let causes = in_slots(&engine.context, &files, listener, |&(file, published)| {
        let cause = mismatch(published, BufReader::with_capacity(1 << 16, file.open()?))?;
        Ok(cause.map(|cause| format!("{}: it {cause}", file.name())))
    })?;
    Ok(causes.into_iter().flatten().collect())
}
