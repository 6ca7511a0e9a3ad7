//! Patterns for paths within a package.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

/// globset panics on a pattern that is too large to compile.
const MOST_BYTES: usize = 1000;

/// `*` stays within one name, `**` does not, and `{a,b}` is either.
#[derive(Clone)]
pub struct Glob(GlobMatcher);

impl Glob {
    pub fn new(text: &str) -> Result<Glob, String> {
        if text.len() > MOST_BYTES {
            return Err("a pattern may have at most 1,000 bytes".into());
        }
        // People put spaces after the commas in braces.
        let text = text.trim_start_matches("./").trim_end_matches('/');
        let text = [(", ", ","), ("{ ", "{"), (" }", "}")]
            .iter()
            .fold(text.to_owned(), |text, (a, b)| text.replace(a, b));
        let glob = GlobBuilder::new(&text).literal_separator(true).empty_alternates(true).build();
        Ok(Glob(glob.map_err(|error| error.kind().to_string())?.compile_matcher()))
    }

    pub fn text(&self) -> &str {
        self.0.glob().glob()
    }

    pub fn matches_itself(&self, path: &str) -> bool {
        self.0.is_match(path)
    }

    /// Whether it matches `path`, or a folder that holds it.
    pub fn matches(&self, path: &str) -> bool {
        Path::new(path)
            .ancestors()
            .any(|part| !part.as_os_str().is_empty() && self.0.is_match(part))
    }
}

/// The programs that the user has chosen by their paths.
#[derive(Default)]
pub struct Choice {
    pub only: Vec<Glob>,
    pub skip: Vec<Glob>,
}

impl Choice {
    /// A pattern may leave out the first folders, as `accepted/*` and `*.py` do.
    pub fn takes(&self, path: &str) -> bool {
        let tails =
            || [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
        let is_among =
            |globs: &[Glob]| globs.iter().any(|glob| tails().any(|tail| glob.matches(tail)));
        (self.only.is_empty() || is_among(&self.only)) && !is_among(&self.skip)
    }
}
