//! The hashes by which saved runs recognise an input or an answer.

use std::io;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::clean::{Bytes, Text};
use super::pieces::{Pieces, Spacing};

/// A 64-bit hash, saved in hexadecimal since JSON readers round such numbers.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    BorshSerialize,
    BorshDeserialize,
)]
#[serde(into = "String", try_from = "String")]
pub struct Hash(pub u64);

impl From<Hash> for String {
    fn from(hash: Hash) -> String {
        format!("{:016x}", hash.0)
    }
}

impl TryFrom<String> for Hash {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Hash, Self::Error> {
        u64::from_str_radix(&text, 16).map(Hash)
    }
}

/// A hash of the tokens of an output, by which saved runs notice a changed answer.
#[derive(Default)]
pub struct TokenHash(Xxh3Default);

impl TokenHash {
    pub fn add(&mut self, token: &[u8]) {
        self.0.update(token);
        self.0.update(b" ");
    }

    pub fn finish(&self) -> Hash {
        Hash(self.0.digest())
    }

    pub fn of(bytes: Bytes) -> io::Result<Hash> {
        let mut tokens = Pieces::new(Text::new(bytes, None)?, Spacing::Tokens);
        let mut hash = TokenHash::default();
        while let Some(token) = tokens.next()? {
            hash.add(token);
        }
        Ok(hash.finish())
    }
}
