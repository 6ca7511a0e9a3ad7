//! Reading a road.

use smallvec::SmallVec;

use super::{Easy2048, INLINE, Road};
use crate::problem::Problem;
use crate::text::fault::Fault;
use crate::text::numbers::Numbers;

const EXPECTED: &str = "2, 4, 8 or 16";

#[inline]
pub fn read(numbers: &mut Numbers) -> Result<Road, Fault> {
    let length = numbers.integer(1..=Easy2048::MAX_SIZE as i64, "a length")? as usize;
    let mut road = Road(SmallVec::new());
    while road.0.len() < length {
        if take_values(numbers, &mut road, length) == 0 {
            let position = road.0.len() + 1;
            return Err(numbers
                .fault(EXPECTED)
                .within(format_args!("value {position} of {length}")));
        }
    }
    Ok(road)
}

/// Reads a road that comes without its length.
pub fn read_values(numbers: &mut Numbers) -> Result<Road, Fault> {
    let mut road = Road(SmallVec::new());
    let taken = take_values(numbers, &mut road, Easy2048::MAX_SIZE);
    let fault = match taken {
        1.. if numbers.is_empty() => return Ok(road),
        Easy2048::MAX_SIZE => numbers.fault(format_args!("at most {taken} values")),
        _ => numbers.fault(EXPECTED),
    };
    Err(fault.within(format_args!("value {}", taken + 1)))
}

fn is_treasure(value: i32) -> bool {
    (value == 2) | (value == 4) | (value == 8) | (value == 16)
}

/// Extends `road` towards `length` with the valid values that are at hand, and counts them.
#[inline(always)]
fn take_values(numbers: &mut Numbers, road: &mut Road, length: usize) -> usize {
    let (start, mut taken) = (road.0.len(), numbers.peek(length - road.0.len()).len());
    // With no early exit, the loops compile to vector code; with a fixed count, to no branch.
    let mut all_valid = true;
    if start == 0 && taken <= INLINE {
        let values = numbers.peek_block::<INLINE>();
        for (&value, at) in values.iter().zip(0..) {
            all_valid &= is_treasure(value) | (at >= taken as i32);
        }
        road.0 = SmallVec::from_buf_and_len(values.map(|value| value.clamp(0, 255) as u8), taken);
    } else {
        road.0.resize(start + taken, 0);
        for (slot, &value) in road.0[start..].iter_mut().zip(numbers.peek(taken)) {
            *slot = value as u8;
            all_valid &= is_treasure(value);
        }
    }
    if !all_valid {
        taken = numbers.peek(taken).iter().take_while(|&&value| is_treasure(value)).count();
        road.0.truncate(start + taken);
    }
    numbers.advance(taken);
    taken
}
