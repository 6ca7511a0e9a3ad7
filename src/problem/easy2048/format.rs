//! Reading a road.

use smallvec::SmallVec;

use super::{Easy2048, Road};
use crate::problem::Problem;
use crate::text::numbers::{Fault, Numbers};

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
#[inline]
fn take_values(numbers: &mut Numbers, road: &mut Road, length: usize) -> usize {
    let mut values = numbers.peek(length - road.0.len());
    // Without an early exit, the usual case compiles to vector code.
    if !values.iter().fold(true, |all, &value| all & is_treasure(value)) {
        values = &values[..values.iter().take_while(|&&value| is_treasure(value)).count()];
    }
    let (start, taken) = (road.0.len(), values.len());
    road.0.resize(start + taken, 0);
    road.0[start..].iter_mut().zip(values).for_each(|(slot, &value)| *slot = value as u8);
    numbers.advance(taken);
    taken
}
