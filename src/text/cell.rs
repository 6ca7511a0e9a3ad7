//! Numbers as spreadsheets and their users write them.

/// Blanks what people and spreadsheets put around the numbers of a list, and the `.0` of `34.0`.
/// `cell` must start and end with a space.
pub(super) fn blank_punctuation(cell: &mut [u8]) {
    for at in 0..cell.len() {
        let blank = match cell[at..] {
            // In `1,000` the comma groups digits, which no list can be told apart from.
            [b',', b'0', b'0'..=b'9', ..] => 0,
            [b',' | b';' | b'/' | b'|' | b'[' | b']' | b'(' | b')' | b'{' | b'}', ..] => 1,
            [b'.', b'0', ..] if cell[at - 1].is_ascii_digit() => {
                let end = 1 + cell[at + 1..].iter().take_while(|&&byte| byte == b'0').count();
                if cell[at + end].is_ascii_alphanumeric() || cell[at + end] == b'.' {
                    0
                } else {
                    end
                }
            }
            // The no-break space, and the full-width comma of Chinese keyboards.
            [0xc2, 0xa0, ..] => 2,
            [0xef, 0xbc, 0x8c, ..] => 3,
            _ => 0,
        };
        cell[at..at + blank].fill(b' ');
    }
}

/// The whole number that a spreadsheet shows as `cell`, such as `34.0`, `8,120` or `3.4E+01`.
pub fn whole_number(cell: &str) -> Option<i64> {
    let cell = cell.trim();
    if cell.contains(['e', 'E']) {
        let number = cell.replace(',', ".").parse::<f64>().ok();
        return number
            .filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
            .map(|number| number as i64);
    }
    let is_fraction = |digits: &str| digits.len() != 3 && digits.bytes().all(|digit| digit == b'0');
    let whole = cell
        .rsplit_once(['.', ','])
        .filter(|(_, end)| is_fraction(end))
        .map_or(cell, |(whole, _)| whole);
    let mut groups = whole.split([',', '.', '\'', '\u{a0}', '\u{202f}']);
    let first = groups.next()?;
    groups.try_fold(first.parse::<i64>().ok()?, |number, group| {
        let digits = group
            .parse::<u16>()
            .ok()
            .filter(|_| group.len() == 3 && first.len() <= 3 && number > 0)?;
        number.checked_mul(1000)?.checked_add(digits.into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spreadsheet_numbers_are_whole_or_refused() {
        assert_eq!(["34", " 34.0", "34,00", "3.4E+01"].map(whole_number), [Some(34); 4]);
        assert_eq!(["8,120", "8.120", "8,120.00"].map(whole_number), [Some(8120); 3]);
        assert_eq!(["34.5", "34 92", "0.034", "3.45e1"].map(whole_number), [None; 4]);
    }
}
