//! Reading a road.

use smallvec::SmallVec;

use super::{BLOCK, Easy2048, Road};
use crate::problem::Problem;
use crate::text::fault::Fault;
use crate::text::numbers::Numbers;

const EXPECTED: &str = "2, 4, 8 or 16";

#[inline]
pub fn read(numbers: &mut Numbers) -> Result<Road, Fault> {
    let length = numbers.integer(1..=Easy2048::MAX_SIZE as i64, "a length")? as usize;
    let mut road = Road::empty();
    while road.length < length {
        if take_values(numbers, &mut road, length) == 0 {
            let position = road.length + 1;
            return Err(numbers
                .fault(EXPECTED)
                .within(format_args!("value {position} of {length}")));
        }
    }
    Ok(road)
}

/// Reads a road that comes without its length.
#[inline(always)]
pub fn read_values(numbers: &mut Numbers) -> Result<Road, Fault> {
    let mut road = Road::empty();
    let taken = take_values(numbers, &mut road, Easy2048::MAX_SIZE);
    let fault = match taken {
        1.. if numbers.is_empty() => return Ok(road),
        Easy2048::MAX_SIZE => numbers.fault(format_args!("at most {taken} values")),
        _ => numbers.fault(EXPECTED),
    };
    Err(fault.within(format_args!("value {}", taken + 1)))
}

fn is_treasure(value: u8) -> bool {
    (value == 2) | (value == 4) | (value == 8) | (value == 16)
}

/// A number that does not fit becomes 0 or 255, and neither is a treasure.
fn to_byte(number: i32) -> u8 {
    number.clamp(0, 255) as u8
}

/// From `BLOCK - n` on, the masks that keep the first n values of a block and clear the rest.
const KEEP: &[u8] = [[u8::MAX; BLOCK], [0; BLOCK]].as_flattened();

/// Extends `road` towards `length` with the valid values that are at hand, and counts them.
#[inline(always)]
fn take_values(numbers: &mut Numbers, road: &mut Road, length: usize) -> usize {
    let (start, mut taken) = (road.length, numbers.peek(length - road.length).len());
    // With no early exit, the loops compile to vector code; with a fixed count, to no branch.
    let mut all_valid = true;
    if start == 0 && taken <= BLOCK {
        let mut block = numbers.peek_block::<BLOCK>().map(to_byte);
        let mut treasures = 0_u8;
        for (value, &mask) in block.iter_mut().zip(&KEEP[BLOCK - taken..][..BLOCK]) {
            *value &= mask;
            treasures += u8::from(is_treasure(*value));
        }
        all_valid = usize::from(treasures) == taken;
        *road = Road { blocks: SmallVec::from_buf([block]), length: taken };
    } else {
        let values = road.extend_by(taken);
        for (value, &number) in values.iter_mut().zip(numbers.peek(taken)) {
            *value = to_byte(number);
        }
        for &value in &*values {
            all_valid &= is_treasure(value);
        }
    }
    if !all_valid {
        taken = road.values()[start..].iter().take_while(|&&value| is_treasure(value)).count();
        *road = Road::of(road.values()[..start + taken].iter().copied());
    }
    numbers.advance(taken);
    taken
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::isa::Isa;
    use crate::text::clean::Text;

    /// Reads a road of these values, followed by a case that it must leave alone.
    fn read_road(values: &[i32]) -> Option<Road> {
        let values: Vec<String> = values.iter().map(i32::to_string).collect();
        let text = format!("{}\n{}\n2\n16 16\n", values.len(), values.join(" "));
        read(&mut Numbers::new(Text::from_lines(text.as_bytes()), Isa::default())).ok()
    }

    #[test]
    fn the_numbers_after_a_road_stay_out_of_its_padding() {
        for length in 1..=2 * BLOCK + 1 {
            assert_eq!(read_road(&vec![4; length]), Road::new(&vec![4; length]));
        }
    }

    #[test]
    fn a_number_is_not_taken_for_padding_or_for_its_low_byte() {
        for length in [1, BLOCK, BLOCK + 1, 100] {
            for wrong in [0, 6, 258, -254, 65_538] {
                for at in 0..length {
                    let mut values = vec![2; length];
                    values[at] = wrong;
                    assert_eq!(read_road(&values), None, "{values:?}");
                }
            }
        }
    }
}
