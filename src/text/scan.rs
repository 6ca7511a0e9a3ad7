//! Turns text into integers, 64 bytes at a time and without a branch per word.
//!
//! Nearly every number in test data has one or two digits. Its value follows from the three
//! bytes before the space that ends it, so a vector works that out for every byte position at
//! once, and the positions that do end a word are packed together. Bit masks pick out the other
//! words, which are then parsed one by one.

use fearless_simd::{Level, dispatch, i8x64, i32x16, mask8x64, prelude::*, u8x64};

/// Stands for a word that is not a 32-bit integer.
pub const UNUSUAL: i32 = i32::MIN;
/// The white space that must come before the text to be scanned.
pub const LEAD: usize = 2;
/// The bytes that must follow the text, whatever they are.
pub const BLOCK: usize = 64;

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn parse<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// Fills the start of `values` with the words that a space ends in `text[LEAD..end]`.
/// Returns their count, and whether any is [`UNUSUAL`].
pub fn scan(level: Level, text: &[u8], end: usize, values: &mut Vec<i32>) -> (usize, bool) {
    if values.len() < end / 2 + BLOCK {
        values.resize(end / 2 + BLOCK, 0);
    }
    dispatch!(level, simd => scan_blocks(simd, text, end, values))
}

#[inline(always)]
fn scan_blocks<S: Simd>(simd: S, text: &[u8], end: usize, values: &mut [i32]) -> (usize, bool) {
    let (mut count, mut any_unusual) = (0, false);
    let (mut last_spaces, mut last_digits, mut last_minuses) = (u64::MAX, 0, 0);
    for start in (LEAD..end).step_by(BLOCK) {
        let block = &text[start - LEAD..start + BLOCK];
        let bytes = u8x64::from_slice(simd, &block[LEAD..]);
        let spaces = (bytes.simd_eq(b' ') | (bytes - b'\t').simd_le(4)).to_bitmask();
        let digits = (bytes - b'0').simd_le(9).to_bitmask();
        let minuses = bytes.simd_eq(b'-').to_bitmask();

        // Bit i of `space(k)` tells whether the byte k before byte i is a space.
        let space = |k: u32| spaces << k | last_spaces >> (64 - k);
        let digit = |k: u32| digits << k | last_digits >> (64 - k);
        let minus = |k: u32| minuses << k | last_minuses >> (64 - k);
        let ends = spaces & !space(1) & u64::MAX >> (start + BLOCK).saturating_sub(end);
        let positive = space(2) | digit(2) & space(3);
        let negative = minus(2) & space(3) | digit(2) & minus(3) & space(4);
        let mut others = ends & !(digit(1) & (positive | negative));
        (last_spaces, last_digits, last_minuses) = (spaces, digits, minuses);

        let ones = u8x64::from_slice(simd, &block[1..=BLOCK]) - b'0';
        let tens = u8x64::from_slice(simd, &block[..BLOCK]).saturating_sub(b'0');
        let twice = tens + tens;
        let four_times = twice + twice;
        let size: i8x64<S> = (four_times + four_times + twice + ones).bitcast();
        let signed = mask8x64::from_bitmask(simd, negative).select(-size, size);
        let (packed, _) = signed.compress(mask8x64::from_bitmask(simd, ends)).widen();
        let (low, high): (i32x16<S>, _) = packed.widen();
        let found = &mut values[count..count + BLOCK / 2];
        low.store_slice(&mut found[..16]);
        high.store_slice(&mut found[16..]);

        while others != 0 {
            let at = others.trailing_zeros();
            others &= others - 1;
            let value = word_before(&text[..start + at as usize]);
            any_unusual |= value == UNUSUAL;
            found[(ends & ((1 << at) - 1)).count_ones() as usize] = value;
        }
        count += ends.count_ones() as usize;
    }
    (count, any_unusual)
}

/// The value of the last word of `text`.
#[inline(always)]
fn word_before(text: &[u8]) -> i32 {
    let (mut size, mut scale) = (0, 1);
    let mut bytes = text.iter().rev();
    for &byte in bytes.by_ref().take(9) {
        match byte {
            b'0'..=b'9' => size += scale * i32::from(byte - b'0'),
            b'-' if scale > 1 && is_space(text[text.len() - scale.ilog10() as usize - 2]) => {
                return -size;
            }
            _ if is_space(byte) => return size,
            _ => break,
        }
        scale *= 10;
    }
    text.rsplit(|&byte| is_space(byte)).next().and_then(parse).unwrap_or(UNUSUAL)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::{isa::Isa, rng::Rng};

    #[test]
    fn agrees_with_the_standard_parser_on_every_instruction_set() {
        let mut rng = Rng::new(1, 0);
        for _ in 0..3000 {
            let alphabet =
                rng.pick(&[&b"12 -\n"[..], b"0123456789999 -", b"07 \t\x0b-+.x/:\xff\0", b"5 "]);
            let body: Vec<u8> = (0..rng.below(300)).map(|_| rng.pick(alphabet)).collect();
            let words = body.split(|&byte| is_space(byte)).filter(|word| !word.is_empty());
            let wanted: Vec<i32> = words.map(|word| parse(word).unwrap_or(UNUSUAL)).collect();
            let text = [&[b' '; LEAD][..], &body, b" ", &b"1 ".repeat(BLOCK / 2)].concat();
            for isa in Isa::available() {
                let mut values = Vec::new();
                let (count, unusual) = scan(isa.0, &text, text.len() - BLOCK, &mut values);
                assert_eq!(values[..count], wanted, "{isa}: {}", body.escape_ascii());
                assert_eq!(unusual, wanted.contains(&UNUSUAL));
            }
        }
    }
}
