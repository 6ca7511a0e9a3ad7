//! Values as people read them.

use std::borrow::Cow;
use std::fmt::Write;
use std::time::Duration;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether `c` could move the cursor, reorder a line, or break a field or an XML file.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` on one line, with control characters spelled out.
#[inline]
pub fn plain(text: &str) -> Cow<'_, str> {
    let ordinary = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if ordinary { text.into() } else { escape(text).into() }
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped
}

/// At most `most` characters of `text`, with an ellipsis if there were more.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]).into(),
        None => text.into(),
    }
}

/// At most the last `most` characters of `text`, which is the telling part of a path.
pub fn clip_start(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth_back(most) {
        Some((at, last_dropped)) => format!("…{}", &text[at + last_dropped.len_utf8()..]).into(),
        None => text.into(),
    }
}

/// The columns that `text` takes on a terminal.
pub fn width(text: &str) -> usize {
    UnicodeWidthStr::width(text)
}

/// A name as plain text, with its start left out if it is wider than `columns`.
pub fn fit(name: &str, columns: usize) -> String {
    let name = plain(name);
    if width(&name) <= columns {
        return name.into_owned();
    }
    let mut taken = 1;
    let fitting = name.chars().rev().take_while(|&c| {
        taken += UnicodeWidthChar::width(c).unwrap_or(0);
        taken <= columns
    });
    clip_start(&name, fitting.count()).into_owned()
}

/// `2 orphaned outputs: a, b`, with only the first few names, or `None` if there are none.
pub fn listing(noun: &str, names: impl ExactSizeIterator<Item = String>) -> Option<String> {
    const LISTED: usize = 20;
    let total = names.len();
    let more = if total > LISTED { ", …" } else { "" };
    let shown = names.take(LISTED).collect::<Vec<_>>().join(", ");
    (total > 0).then(|| format!("{}: {shown}{more}", count(total as u64, noun)))
}

/// A word of an input or an output, for a message. Anything but a number is quoted.
pub fn word(bytes: &[u8]) -> String {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    if head.contains('\0') {
        return "binary data or UTF-16".to_owned();
    }
    let digits = head.strip_prefix('-').unwrap_or(&head);
    match !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        true => clip(&head, 40).into_owned(),
        false => format!("{:?}", clip(&head, 40)),
    }
}

/// `value` to three significant digits, in the largest of `units` that it reaches.
fn scaled(mut value: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / step, unit + 1);
    }
    let whole = value >= 99.95 || (unit == 0 && value.fract() == 0.0);
    let decimals = if whole { 0 } else { 1 + usize::from(value < 9.995) };
    format!("{value:.decimals$}{}", units[unit])
}

pub fn nanos(nanos: f64) -> String {
    scaled(nanos, 1000.0, &[" ns", " µs", " ms", " s"])
}

pub fn instructions(count: f64) -> String {
    scaled(count.round(), 1000.0, &[" instr", " k instr", " M instr", " G instr"])
}

pub fn duration(duration: Duration) -> String {
    nanos(duration.as_nanos() as f64)
}

/// To at most six decimals, without needless zeros.
pub fn score(score: f64) -> String {
    ((score * 1e6).round() / 1e6 + 0.0).to_string()
}

pub fn bytes(bytes: f64) -> String {
    scaled(bytes, 1024.0, &[" B", " KiB", " MiB", " GiB"])
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    let mut text = if number < 1000 { return number.to_string() } else { grouped(number / 1000) };
    let _ = write!(text, ",{:03}", number % 1000);
    text
}

/// `1 case`, `2 cases`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `1.12×`.
pub fn ratio(ratio: f64) -> String {
    let decimals = (2.0 - ratio.log10().floor()).clamp(0.0, 8.0) as usize;
    format!("{ratio:.0$}×", if (0.1..1.0).contains(&ratio) { 2 } else { decimals })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_have_three_digits_and_a_unit() {
        let shown = [7.0, 999.6, 12_345.0, 2.5e9, 4e12].map(nanos);
        assert_eq!(shown, ["7 ns", "1.00 µs", "12.3 µs", "2.50 s", "4000 s"]);
        assert_eq!(bytes(3.0 * 1024.0 * 1024.0), "3.00 MiB");
        assert_eq!(count(1_002_003, "case"), "1,002,003 cases");
    }

    #[test]
    fn control_characters_are_spelled_out_and_scripts_are_kept() {
        assert_eq!(plain("甲\t\x1b[2J\u{202e}é"), "甲\\t\\u{1b}[2J\\u{202e}é");
    }
}
