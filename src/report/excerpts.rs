//! The parts of an answer and of the expected one that are worth showing.

use crate::record::Entry;
use crate::text::show;
use crate::text::value::Value;

/// The characters shown of each.
const LENGTH: usize = 60;
/// How many of those come before a late difference.
const LEAD: usize = 12;

/// For a failure, both show where they part. They are empty if what was kept of them does not.
pub fn excerpts(entry: &Entry) -> [String; 2] {
    match (entry.answer(), entry.expected()) {
        (Some(answer), Some(expected)) if !entry.verdict().passed() => {
            around_difference(&answer.to_string(), &expected.to_string()).unwrap_or_default()
        }
        (answer, expected) => [answer, expected].map(Value::brief),
    }
}

fn around_difference(answer: &str, expected: &str) -> Option<[String; 2]> {
    let on_one_line = |text: &str| Vec::from_iter(text.split_ascii_whitespace()).join(" ");
    let both: [Vec<char>; 2] = [answer, expected].map(|text| on_one_line(text).chars().collect());
    let shared = both[0].iter().zip(&both[1]).take_while(|(a, b)| a == b).count();
    // An answer that was cut short ends in an ellipsis.
    if both[0] == both[1] || both.iter().any(|text| text[shared..] == ['…']) {
        return None;
    }
    let start = if shared + LEAD > LENGTH { shared - LEAD } else { 0 };
    Some(both.map(|text| {
        let rest = String::from_iter(&text[start..]);
        let lead = if start > 0 { "…" } else { "" };
        format!("{lead}{}", show::plain(&show::clip(&rest, LENGTH)))
    }))
}

#[cfg(test)]
mod tests {
    use super::around_difference;

    #[test]
    fn excerpts_differ_or_are_not_shown() {
        let same = "7\n".repeat(50);
        let shown = |a: &str, b: &str| around_difference(&(same.clone() + a), &(same.clone() + b));
        assert_eq!(shown("1", "2").unwrap(), ["…7 7 7 7 7 7 1", "…7 7 7 7 7 7 2"]);
        assert_eq!(shown("…", "…"), None);
        assert_eq!(shown("7…", "7 7…"), None);
        assert_eq!(around_difference("1 2", "1").unwrap(), ["1 2", "1"]);
    }
}
