//! The entries that a page shows, out of any number.

use crate::record::Entry;

const MOST_FAILURES: usize = 1500;
const MOST_OTHERS: usize = 4000;

#[derive(Default)]
pub struct Selection {
    failures: Vec<Entry<'static>>,
    /// Every entry of the rest, until there are too many; then every second, every fourth, and so on.
    others: Vec<Entry<'static>>,
    halvings: u32,
    seen: u64,
}

impl Selection {
    pub fn add(&mut self, entry: &Entry) {
        if entry.failed() && self.failures.len() < MOST_FAILURES {
            self.failures.push(entry.owned());
            return;
        }
        if self.seen.trailing_zeros() >= self.halvings {
            self.others.push(entry.owned());
        }
        self.seen += 1;
        if self.others.len() > MOST_OTHERS {
            self.others = std::mem::take(&mut self.others).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
    }

    /// Failures first, then those of the `slowest` that sampling has dropped, then the rest in order.
    pub fn entries<'a>(&'a self, slowest: &'a [Entry<'static>]) -> Vec<&'a Entry<'static>> {
        let kept = || self.failures.iter().chain(&self.others);
        let is_same = |one: &Entry, other: &Entry| {
            let (a, b) = (&one.test, &other.test);
            a.case == b.case && a.source == b.source && one.solution() == other.solution()
        };
        let dropped = slowest.iter().filter(|slow| !kept().any(|own| is_same(own, slow)));
        self.failures.iter().chain(dropped).chain(&self.others).collect()
    }
}
