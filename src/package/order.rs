//! The natural order of paths, in which 2 comes before 10.
//!
//! The alphanumeric-sort crate gives another order: it puts `a-1/1.in` before `a/9.in`, and `1.in`
//! before `01.in`. The order numbers the tests of a copy, so it must not change. That crate also
//! has only a comparison, and no key to sort by.

use smallvec::SmallVec;

pub type Key = SmallVec<[u8; 40]>;

/// Bytes that sort as `path` should. Sorting by a key is several times faster than comparing
/// numbers inside names, which shows on a folder of many tiny files.
pub fn key(path: &[u8]) -> Key {
    let mut key = Key::new();
    for part in path.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        match part[0] {
            b'0'..=b'9' => {
                let digits = &part[part.iter().take_while(|&&digit| digit == b'0').count()..];
                // Without leading zeros, a longer number is a greater one.
                key.extend_from_slice(&[b'0', digits.len().min(255) as u8]);
                key.extend_from_slice(digits);
            }
            // A folder's files stay together, ahead of longer names.
            byte if std::path::is_separator(byte.into()) => key.push(1),
            byte => key.push(byte),
        }
    }
    // Break the tie between names that differ only in leading zeros.
    if memchr::memchr(b'0', path).is_some() {
        key.push(0);
        key.extend(path.iter().copied().filter(u8::is_ascii_digit));
    }
    key
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_sort_by_value_and_folders_stay_together() {
        let sorted = [
            "0.in", "01.in", "2.in", "10.in", "a/9.in", "a/b/1.in", "a-1/1.in", "a2-3.in",
            "a2-10.in", "a10-1.in",
        ];
        let mut names = sorted;
        names.reverse();
        names.sort_by_key(|name| super::key(name.as_bytes()));
        assert_eq!(names, sorted);
    }
}
