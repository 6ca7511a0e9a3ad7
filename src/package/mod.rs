//! Tests, and the rules by which they are judged.
//!
//! A format only makes a [`Package`], and nothing after this module knows which format it was.
//! Files are listed at once and opened when they are needed. A table's rows are read as they go.

mod archive;
mod loose;
pub mod order;
mod reader;
mod refusal;
mod rules;
mod source;
pub mod table;
mod test;
pub mod tidy;

pub use loose::{Found, Samples, Search, SearchError, Shard, naming};
pub use reader::{LoadedInput, Reader, RowCase};
pub use refusal::Refusal;
pub use rules::{Io, Rules, Tidying};
pub use source::{Access, Format, Input, Source, is_stream};
pub use test::{Answer, Test, Tests};

pub struct Package {
    pub files: Found,
    pub rules: Rules,
}
