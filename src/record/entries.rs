//! All the entries of a run, to be gone through again and again. Many are kept on disk.
//!
//! They are packed with borsh. JSON takes several times as long, and postcard cannot read the
//! untagged values that the saved run needs.

use std::io::{self, Read};
use std::iter;
use std::ops::Range;

use borsh::{BorshDeserialize, BorshSerialize};

use super::{Entry, Summary};
use crate::store::blob::{Blob, Spool};

/// The bytes that give the length of each packed entry.
const PREFIX: u64 = size_of::<u32>() as u64;

/// The bytes that one packed entry takes, or several that follow each other.
pub type Span = Range<u64>;

#[derive(Default)]
pub struct Entries {
    packed: Blob,
    summary: Summary,
}

impl Entries {
    pub fn collect<'a>(
        entries: impl IntoIterator<Item = io::Result<Entry<'a>>>,
    ) -> io::Result<Entries> {
        let mut spool = EntrySpool::default();
        entries.into_iter().try_for_each(|entry| spool.push(&entry?))?;
        Ok(spool.finish())
    }

    pub fn is_empty(&self) -> bool {
        self.packed.len() == 0
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn iter(&self) -> impl Iterator<Item = io::Result<Entry<'static>>> + use<> {
        self.at(0..self.packed.len())
    }

    pub fn at(&self, span: Span) -> impl Iterator<Item = io::Result<Entry<'static>>> + use<> {
        unpack(&self.packed, span).map(|spanned| Ok(spanned?.1))
    }

    pub fn with_spans(&self) -> impl Iterator<Item = io::Result<(Span, Entry<'static>)>> {
        unpack(&self.packed, 0..self.packed.len())
    }
}

fn unpack(
    packed: &Blob,
    mut left: Span,
) -> impl Iterator<Item = io::Result<(Span, Entry<'static>)>> + use<> {
    let (mut reader, mut bytes) = (packed.part(left.clone()), Vec::new());
    let mut read = move || {
        bytes.resize(u32::deserialize_reader(&mut reader)? as usize, 0);
        reader.read_exact(&mut bytes)?;
        io::Result::Ok((PREFIX + bytes.len() as u64, Entry::try_from_slice(&bytes)?))
    };
    iter::from_fn(move || {
        let next = (!left.is_empty()).then(&mut read)?;
        let start = left.start;
        left.start = next.as_ref().map_or(left.end, |(length, _)| start + length);
        Some(next.map(|(_, entry)| (start..left.start, entry)))
    })
}

/// [`Entries`] that are still being added to.
#[derive(Default)]
pub struct EntrySpool {
    packed: Spool,
    summary: Summary,
    latest: Vec<u8>,
}

impl EntrySpool {
    pub fn push(&mut self, entry: &Entry) -> io::Result<()> {
        self.summary.add(entry);
        self.latest.clear();
        entry.serialize(&mut self.latest)?;
        self.latest.serialize(&mut self.packed)
    }

    pub fn finish(self) -> Entries {
        Entries { packed: self.packed.finish(), summary: self.summary }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Finding, Subject};

    #[test]
    fn entries_come_back_in_order_and_by_place_from_memory_and_from_disk() {
        let source = |number: usize| format!("{}/{number}.in", "folder".repeat(number % 100));
        let entry = |number| {
            let test = Subject { source: source(number).into(), ..Subject::default() };
            Ok(Entry { test, finding: Finding::Validated(None) })
        };
        for count in [0, 1, 20_000] {
            let entries = Entries::collect((0..count).map(entry)).unwrap();
            assert_eq!(entries.summary().cases(), count as u64);
            let mut seen = 0;
            for (span, entry) in entries.with_spans().map(Result::unwrap) {
                let again: Vec<_> = entries.at(span).map(|own| own.unwrap().test.source).collect();
                assert_eq!([entry.test.source], [source(seen)]);
                assert_eq!(again, [source(seen)]);
                seen += 1;
            }
            assert_eq!(seen, count);
        }
    }
}
