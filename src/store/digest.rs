//! Names that follow from contents.

use std::io::{self, BufRead};

use serde::Serialize;

/// A BLAKE3 hash. No two contents are known to share one, whoever chooses them.
pub type Digest = [u8; 32];

pub fn of_bytes(mut bytes: impl BufRead) -> io::Result<Digest> {
    let mut hasher = blake3::Hasher::new();
    while let chunk @ [_, ..] = bytes.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        bytes.consume(length);
    }
    Ok(hasher.finalize().into())
}

/// Values of one type have the same digest only if they are equal.
pub fn of_value(value: &impl Serialize) -> Digest {
    blake3::hash(&postcard::to_stdvec(value).expect("it is plain data")).into()
}
