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

/// Sorts many `items` by their paths.
pub fn sort<T>(items: &mut [T], path_of: impl Fn(&T) -> &[u8]) {
    let shared = shared_folder(items.iter().map(&path_of)).len();
    // Most keys then fit in one number, and numbers compare several times faster than bytes.
    items.sort_by_cached_key(|item| {
        let key = key(&path_of(item)[shared..]);
        let mut head = [0; size_of::<u128>()];
        let (start, tail) = key.split_at(key.len().min(head.len()));
        head[..start.len()].copy_from_slice(start);
        (u128::from_be_bytes(head), Box::<[u8]>::from(tail))
    });
}

/// The start that all of `paths` have in common, up to its last separator.
fn shared_folder<'a>(mut paths: impl Iterator<Item = &'a [u8]>) -> &'a [u8] {
    let folder_of = |path: &'a [u8]| {
        let last = path.iter().rposition(|&byte| std::path::is_separator(byte.into()));
        &path[..last.map_or(0, |at| at + 1)]
    };
    let mut shared = folder_of(paths.next().unwrap_or_default());
    for path in paths {
        while !path.starts_with(shared) {
            shared = folder_of(&shared[..shared.len() - 1]);
        }
    }
    shared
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

        for folder in ["", "/", "tests/", "a very long name of a folder/20/"] {
            let sorted = sorted.map(|name| format!("{folder}{name}"));
            let mut paths = sorted.clone();
            paths.reverse();
            super::sort(&mut paths, |path| path.as_bytes());
            assert_eq!(paths, sorted);
        }
    }

    #[test]
    fn names_that_differ_only_late_are_sorted_too() {
        let sorted = ["a/1", "b/a-long-name-of-a-test-2", "b/a-long-name-of-a-test-10", "b1/1"];
        let mut paths = [sorted[2], sorted[3], sorted[1], sorted[0]];
        super::sort(&mut paths, |path| path.as_bytes());
        assert_eq!(paths, sorted);
    }
}
