//! The worst entries of a run by some measure, out of all of them and in bounded memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::judge::Verdict;
use crate::record::{Change, Entry, Speed};

/// A rank, and a size within that rank. Greater is worse, and `None` keeps an entry off the list.
type Measure = fn(&Entry) -> Option<(u8, u64)>;

pub struct Worst {
    most: usize,
    measure: Measure,
    /// By measure, and among equals by position in the run.
    kept: BTreeMap<(Reverse<(u8, u64)>, u64), Entry<'static>>,
    /// What an entry must exceed, once the list is full.
    floor: Option<(u8, u64)>,
    seen: u64,
}

/// Wrong answers, then other failures, then slowdowns by their size.
pub fn gravity(entry: &Entry) -> Option<(u8, u64)> {
    if !entry.failed() {
        None
    } else if entry.verdict() == Verdict::WrongAnswer {
        Some((2, 0))
    } else if entry.verdict().passed() && !entry.is_unsaved() {
        entry.change().map(|change| (0, size_of_change(change)))
    } else {
        Some((1, 0))
    }
}

/// How far the ratio is from 1, either way, as a whole number to sort by.
fn size_of_change(change: &Change) -> u64 {
    (change.ratio.ln().abs() * 1e6) as u64
}

impl Worst {
    pub fn failures(most: usize) -> Worst {
        Worst::by(gravity, most)
    }

    pub fn times(most: usize) -> Worst {
        Worst::by(|entry| Some((0, entry.figure()?)), most)
    }

    /// The slower, then the faster, then the rest, each by size.
    pub fn changes(most: usize) -> Worst {
        let measure: Measure = |entry| {
            let change = entry.change()?;
            let rank = match change.speed {
                Speed::Slower => 2,
                Speed::Faster => 1,
                Speed::Same | Speed::Inconclusive => 0,
            };
            Some((rank, size_of_change(change)))
        };
        Worst::by(measure, most)
    }

    fn by(measure: Measure, most: usize) -> Worst {
        Worst { most, measure, kept: BTreeMap::new(), floor: None, seen: 0 }
    }

    pub fn add(&mut self, entry: &Entry) {
        let position = self.seen;
        self.seen += 1;
        let Some(measure) = (self.measure)(entry).filter(|&own| Some(own) > self.floor) else {
            return;
        };
        self.kept.insert((Reverse(measure), position), entry.owned());
        if self.kept.len() > self.most {
            self.kept.pop_last();
            self.floor = self.kept.last_key_value().map(|((Reverse(least), _), _)| *least);
        }
    }

    /// The worst first.
    pub fn entries(&self) -> impl Iterator<Item = &Entry<'static>> {
        self.kept.values()
    }

    /// The same, each with its position in the run.
    pub fn numbered(&self) -> impl Iterator<Item = (u64, &Entry<'static>)> {
        self.kept.iter().map(|((_, position), entry)| (*position, entry))
    }
}
