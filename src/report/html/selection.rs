//! The records that a page shows, out of any number.

use crate::record::Record;

const MOST_FAILURES: usize = 1500;
const MOST_OTHERS: usize = 4000;

#[derive(Default)]
pub struct Selection {
    failures: Vec<Record<'static>>,
    /// Every record of the rest, until there are too many; then every second, every fourth, and so on.
    others: Vec<Record<'static>>,
    halvings: u32,
    seen: u64,
}

impl Selection {
    pub fn add(&mut self, record: &Record) {
        if record.failed() && self.failures.len() < MOST_FAILURES {
            self.failures.push(record.owned());
            return;
        }
        if self.seen.trailing_zeros() >= self.halvings {
            self.others.push(record.owned());
        }
        self.seen += 1;
        if self.others.len() > MOST_OTHERS {
            self.others = std::mem::take(&mut self.others).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
    }

    /// Failures first, then those of the `slowest` that sampling has dropped, then the rest in order.
    pub fn records<'a>(&'a self, slowest: &'a [Record<'static>]) -> Vec<&'a Record<'static>> {
        let kept = || self.failures.iter().chain(&self.others);
        let dropped = slowest
            .iter()
            .filter(|slow| !kept().any(|own| own.case == slow.case && own.source == slow.source));
        self.failures.iter().chain(dropped).chain(&self.others).collect()
    }
}
