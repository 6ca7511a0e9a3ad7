//! The record of a run: the events that it emits, and what every report is made from.

mod about;
mod entries;
mod entry;
mod event;
mod marks;
mod metric;
mod package;
mod row;
pub mod saved;
mod summary;
mod times;

pub use about::{About, Change, Comparison, Mean, Share, Sides, Speed, Stop, TrendPoint};
pub use entries::{Entries, EntrySpool, Place};
pub use entry::{Entry, Finding, Samples, Saving, Subject};
pub use event::{Action, Event, Listener};
pub use marks::{Mark, Ranked, Ranking};
pub use metric::Metric;
pub use package::{
    Expected, GroupResult, LimitOrigin, Margin, PackageResult, Remark, Score, Severity,
    SolutionResult, TimeLimit, short_name,
};
pub use summary::{Objection, Standing, Summary};
pub use times::Timing;

/// A whole run. Batches pass their entries on one by one instead.
pub struct Run {
    pub about: About,
    pub entries: Entries,
}

impl Run {
    pub fn summary(&self) -> &Summary {
        self.entries.summary()
    }
}
