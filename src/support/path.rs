//! File names.

use std::path::Path;

pub const TABLE_EXTENSIONS: &[&str] = &["csv", "tsv"];
pub const ZIP_EXTENSIONS: &[&str] = &["zip", "kpp"];

/// Whether the name of `path` ends in one of `extensions`, in any letter case.
pub fn has_extension(path: impl AsRef<Path>, extensions: &[&str]) -> bool {
    path.as_ref()
        .extension()
        .is_some_and(|own| extensions.iter().any(|other| own.eq_ignore_ascii_case(other)))
}
