//! The standard headers that a C++ source includes before it says anything else.
//!
//! They may come in any order and more than once. So the program means the same if some of them
//! are read ahead of it, already compiled. After a macro or a pragma that no longer holds.

use std::collections::HashSet;

const C_HEADERS: [&str; 10] = [
    "assert", "ctype", "float", "inttypes", "limits", "math", "stdint", "stdio", "stdlib", "string",
];
/// The start of a source that is looked at.
const MOST_BYTES: usize = 16 << 10;
const MOST_DEPTH: usize = 4;

/// Gives the text of a header that is included in quotes, if it is known.
pub type Beside<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

pub fn standard_headers(source: &[u8], beside: Beside) -> HashSet<String> {
    let mut headers = HashSet::new();
    scan(source, beside, 0, &mut headers);
    headers
}

/// Tells whether there was nothing but such includes in all of `source`.
fn scan(source: &[u8], beside: Beside, depth: usize, headers: &mut HashSet<String>) -> bool {
    let text = String::from_utf8_lossy(&source[..source.len().min(MOST_BYTES)]);
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut is_conditional = false;
    while let Some(line) = next_line(&mut rest) {
        // A backslash joins lines, and a comment may go on over several.
        let Some(directive) = line.strip_prefix('#').filter(|_| !line.contains('\\')) else {
            return false;
        };
        let directive = directive.split("//").next().unwrap_or_default().trim();
        let (name, value) = directive
            .split_at(directive.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(directive.len()));
        let quoted =
            |[open, close]: [char; 2]| value.trim().strip_prefix(open)?.strip_suffix(close);
        match (name, quoted(['<', '>']), quoted(['"', '"'])) {
            _ if directive.contains("/*") => return false,
            // A check such as `#ifdef NDEBUG`, `#error`, `#endif` changes nothing.
            ("if" | "ifdef" | "ifndef", ..) if !is_conditional => is_conditional = true,
            ("error", ..) => {}
            ("endif", ..) => is_conditional = false,
            _ if is_conditional => return false,
            ("pragma", ..) if value.trim() == "once" => {}
            ("include", Some(header), _) if is_standard(header) => {
                _ = headers.insert(header.into())
            }
            ("include", _, Some(header)) if depth < MOST_DEPTH => {
                if !beside(header).is_some_and(|own| scan(&own, beside, depth + 1, headers)) {
                    return false;
                }
            }
            _ => return false,
        }
    }
    source.len() <= MOST_BYTES
}

/// The next line that is not blank, after any comments. One that ends in a backslash is no comment.
fn next_line<'t>(rest: &mut &'t str) -> Option<&'t str> {
    loop {
        *rest = rest.trim_start();
        if let Some(comment) = rest.strip_prefix("/*") {
            *rest = comment.split_once("*/")?.1;
            continue;
        }
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        *rest = after;
        if !line.starts_with("//") || line.trim_end().ends_with('\\') {
            return Some(line).filter(|line| !line.is_empty());
        }
    }
}

fn is_standard(header: &str) -> bool {
    header == "bits/stdc++.h"
        || header.chars().all(|c| c.is_ascii_lowercase() || c == '_')
        || header.strip_suffix(".h").is_some_and(|stem| C_HEADERS.contains(&stem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_comes_before_anything_else_counts() {
        let beside = |name: &str| match name {
            "pure.h" => Some("#pragma once\n#include <set>\n".into()),
            "code.h" => Some("#ifdef NDEBUG\n#error no\n#endif\n#include <map>\nint x;".into()),
            _ => None,
        };
        for (source, wanted) in [
            (
                "\u{feff}// a\r\n/* b\n */ # include<vector> // c\r\n#include <stdio.h>",
                "stdio.h vector",
            ),
            ("#include \"pure.h\"\n#include \"code.h\"\n#include <list>", "map set"),
            ("#include <map>\n#define int long\n#include <set>", "map"),
            ("#include \"unknown.h\"\n#include <set>", ""),
            ("#include <gmp.h>\n#include <cstdio>", ""),
            ("#pragma GCC target(\"avx2\")\n#include <bits/stdc++.h>", ""),
            ("#if 0\n#include <set>\n#endif", ""),
            ("// \\\n#include <set>", ""),
            ("/*\n#include <set>\n*/ int x;", ""),
        ] {
            let mut found = Vec::from_iter(standard_headers(source.as_bytes(), &beside));
            found.sort();
            assert_eq!(found.join(" "), wanted, "{source}");
        }
    }
}
