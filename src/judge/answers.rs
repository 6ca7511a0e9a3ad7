//! A built-in solver's results for the cases of one test.

use std::io::{self, Read, Write};

use crate::problem::cases::Solved;
use crate::store::blob::{Blob, Spool};

#[derive(Clone)]
pub enum Answers {
    One(Solved),
    Batch(Vec<Solved>),
    /// The bytes of the `Solved`s, since a file may have more cases than fit in memory.
    Many(Blob),
}

/// Gathers the results a batch at a time. From the second batch on, they go to a spool.
#[derive(Default)]
pub(super) struct Collector {
    first: Vec<Solved>,
    all: Option<Box<Spool>>,
}

impl Collector {
    #[inline]
    pub fn extend(&mut self, solved: Vec<Solved>) -> io::Result<()> {
        if self.first.is_empty() && self.all.is_none() {
            self.first = solved;
            return Ok(());
        }
        let all = self.all.get_or_insert_default();
        all.write_all(bytemuck::cast_slice(&std::mem::take(&mut self.first)))?;
        all.write_all(bytemuck::cast_slice(&solved))
    }

    #[inline]
    pub fn finish(self) -> Answers {
        match (self.all, &self.first[..]) {
            (Some(all), _) => Answers::Many(all.finish()),
            (None, &[one]) => Answers::One(one),
            (None, _) => Answers::Batch(self.first),
        }
    }
}

impl Answers {
    pub fn len(&self) -> u64 {
        match self {
            Answers::One(_) => 1,
            Answers::Batch(batch) => batch.len() as u64,
            Answers::Many(blob) => blob.len() / size_of::<Solved>() as u64,
        }
    }

    pub fn weight(&self) -> usize {
        match self {
            Answers::One(_) => 0,
            Answers::Batch(batch) => size_of_val(&batch[..]),
            Answers::Many(blob) => blob.weight(),
        }
    }

    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(&Solved) -> io::Result<()>) -> io::Result<()> {
        const CHUNK: usize = 4096;
        let blob = match self {
            Answers::One(one) => return visit(one),
            Answers::Batch(batch) => return batch.iter().try_for_each(visit),
            Answers::Many(blob) => blob,
        };
        let (mut reader, mut left) = (blob.reader(), self.len());
        let mut buffer = vec![bytemuck::Zeroable::zeroed(); CHUNK];
        while left > 0 {
            let chunk: &mut [Solved] = &mut buffer[..left.min(CHUNK as u64) as usize];
            reader.read_exact(bytemuck::cast_slice_mut(chunk))?;
            chunk.iter().try_for_each(&mut visit)?;
            left -= chunk.len() as u64;
        }
        Ok(())
    }

    /// One answer a line, as a judge expects them.
    pub fn text(&self) -> io::Result<Blob> {
        let mut text = Spool::default();
        self.for_each(|solved| {
            text.write_all(itoa::Buffer::new().format(solved.answer).as_bytes())?;
            text.write_all(b"\n")
        })?;
        Ok(text.finish())
    }
}
