//! The entries that a page shows, out of any number.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::record::Entry;
use crate::report::worst::{Worst, gravity};

const MOST_FAILURES: usize = 1500;
/// Of the slowest, and of the most changed.
const MOST_EXTREMES: usize = 500;
const MOST_SAMPLED: usize = 5000;

pub struct Selection {
    failures: Worst,
    slowest: Worst,
    pub changes: Worst,
    /// Every entry, until there are too many; then every second, every fourth, and so on.
    sample: Vec<(u64, Entry<'static>)>,
    halvings: u32,
    seen: u64,
}

/// The rows of the table of cases.
pub struct Chosen<'a> {
    /// The failures, the worst first, and then the rest in the order of the run.
    pub entries: Vec<&'a Entry<'static>>,
    /// How many of the slowest, and of the most changed, are sure to be among them.
    pub slowest: usize,
    pub changed: usize,
}

impl Selection {
    pub fn new() -> Selection {
        Selection {
            failures: Worst::failures(MOST_FAILURES),
            slowest: Worst::times(MOST_EXTREMES),
            changes: Worst::changes(MOST_EXTREMES),
            sample: Vec::new(),
            halvings: 0,
            seen: 0,
        }
    }

    pub fn add(&mut self, entry: &Entry) {
        self.failures.add(entry);
        self.slowest.add(entry);
        self.changes.add(entry);
        if self.seen.trailing_zeros() >= self.halvings {
            self.sample.push((self.seen, entry.owned()));
        }
        self.seen += 1;
        if self.sample.len() > MOST_SAMPLED {
            self.sample = std::mem::take(&mut self.sample).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
    }

    pub fn sample(&self) -> impl Iterator<Item = &Entry<'static>> {
        self.sample.iter().map(|(_, entry)| entry)
    }

    /// As many as take no more than `bytes` together. The sample gets what the lists leave.
    pub fn choose(&self, bytes: usize, bytes_of: impl Fn(&Entry) -> usize) -> Chosen<'_> {
        let (mut chosen, mut left) = (BTreeMap::new(), bytes);
        let lists =
            [(&self.failures, bytes / 2), (&self.slowest, bytes / 8), (&self.changes, bytes / 8)];
        let [_, slowest, changed] = lists.map(|(list, share)| {
            let (floor, mut taken) = (left - share, 0);
            for (position, entry) in list.numbered() {
                let cost = if chosen.contains_key(&position) { 0 } else { bytes_of(entry) };
                if floor + cost > left {
                    break;
                }
                chosen.insert(position, entry);
                (left, taken) = (left - cost, taken + 1);
            }
            taken
        });

        let rest = self.sample.iter().filter(|(position, _)| !chosen.contains_key(position));
        let mut rest: Vec<_> = rest.map(|(at, entry)| (*at, entry, bytes_of(entry))).collect();
        while rest.iter().map(|(.., cost)| cost).sum::<usize>() > left {
            rest = rest.into_iter().skip(1).step_by(2).collect();
        }
        chosen.extend(rest.into_iter().map(|(position, entry, _)| (position, entry)));
        let mut entries: Vec<_> = chosen.into_values().collect();
        entries.sort_by_key(|entry| Reverse(gravity(entry)));
        Chosen { entries, slowest, changed }
    }
}
