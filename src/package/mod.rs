//! Tests, and the rules by which they are judged.

mod archive;
mod loose;
pub mod order;
mod source;
pub mod table;

pub use loose::Samples;
pub use loose::{Found, Search, Shard, naming};
pub use source::{Access, Format, Input, Source, is_stream};
