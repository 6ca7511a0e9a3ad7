//! The record of a run: the events that it emits, and what every report is made from.

mod about;
mod comparison;
mod entries;
mod entry;
mod event;
mod marks;
mod metric;
mod objection;
mod package;
mod row;
pub mod saved;
mod summary;
mod times;

pub use about::{About, ShardId, Stop};
pub use comparison::{Change, Margins, Mean, RunComparison, Sides, Speed, TrendPoint};
pub use entries::{Entries, EntrySpool, Span};
pub use entry::{Entry, Finding, Samples, Saving, Subject};
pub use event::{Action, Event, Listener};
pub use marks::{Mark, Ranked, Ranking};
pub use metric::Metric;
pub use objection::Objection;
pub use package::{
    Expected, GroupResult, LEFT_OUT, LimitOrigin, Margin, PackageResult, Remark, Score, Severity,
    SolutionResult, TimeLimit, short_name, short_score,
};
pub use summary::{Standing, Summary};
pub use times::Timing;

/// A run with all its entries, for the commands that go through them more than once.
pub struct Run {
    pub about: About,
    pub entries: Entries,
}

impl Run {
    pub fn summary(&self) -> &Summary {
        self.entries.summary()
    }
}
