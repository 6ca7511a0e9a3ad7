//! The JSON report, which is the saved run.

use std::io;

use super::{Format, Out};
use crate::record::{About, Entry, Summary, saved};

struct Json {
    out: Out,
    is_empty: bool,
}

pub fn start(mut out: Out) -> io::Result<Box<dyn Format>> {
    saved::begin(&mut out)?;
    Ok(Box::new(Json { out, is_empty: true }))
}

impl Format for Json {
    fn add(&mut self, entry: &Entry) -> io::Result<()> {
        saved::add(&mut self.out, entry, std::mem::take(&mut self.is_empty))
    }

    fn finish(mut self: Box<Self>, about: &About, summary: &Summary) -> io::Result<Out> {
        saved::end(&mut self.out, about, summary).map(|()| self.out)
    }
}
