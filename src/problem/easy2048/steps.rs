//! Cuts a stretch of road into the kernel's steps. Values are halved, as in the kernel.
//!
//! A mispredicted branch costs as much as a step, so the aim is few steps, of kinds that are easy
//! to predict. A treasure *rides* if it is left to the step of the treasure after it. Every other
//! treasure ends a step. Both are bit sets, shown here with bit 0 on the left:
//!
//! ```text
//! road                        8 8 2 4 8 1 1 8 4
//! eights                      x x . . x . . x .
//! twos | fours | eights       x x x x x . . x x
//! ... >> 1 (the next is one)  x x x x . . x x .
//! riding = eights & that      x x . . . . . x .
//! ends = the others           . . x x x x x . x
//! steps                       8 8 2 | 4 | 8 | 1 | 1 | 8 4
//! ```
//!
//! The riders of a step are the gap between its end and the one before. Where ones abound, a one
//! rides with the next in the same way, by `ones & ones >> 1`.
//!
//! The thresholds here were set by measurement. They only choose between steps that give the same
//! scores.

use fearless_simd::{prelude::*, u8x32};

use super::{BLOCK, Block};

/// The blocks that are cut into steps together. Their positions fill a `u64`.
pub const BLOCKS_IN_STRETCH: usize = 2;
const STRETCH: usize = BLOCKS_IN_STRETCH * BLOCK;

/// Ones ride if a stretch has this many. A step for a streak costs as much as two or three for
/// single ones, and at 38 ones in 64 the mean streak is two and a half long.
const MANY_ONES: u32 = 38;
/// Twos and fours share a step if their counts in a stretch are this close, so that a branch
/// between them would often be mispredicted, and if the step has no more than `FEW_COLUMNS` to
/// pay for it in.
const EVENLY_MIXED: u32 = 10;
const FEW_COLUMNS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    One,
    /// One or more ones.
    Ones {
        count: usize,
    },
    /// Any number of eights, and then a 2.
    Two {
        eights: usize,
    },
    /// Any number of eights, and then a 4.
    Four {
        eights: usize,
    },
    /// Either of those, in a dearer step that needs no branch between them.
    TwoOrFour {
        eights: usize,
        is_four: bool,
    },
    /// One or more eights.
    Eights {
        count: usize,
    },
}

/// An iterator over the steps of a stretch. Each `u64` is a set of its positions.
pub struct Steps {
    ones: u64,
    twos: u64,
    fours: u64,
    /// The ends of `TwoOrFour` steps.
    twos_or_fours: u64,
    ones_ride: bool,
    /// The ends of the steps to come.
    ends: u64,
    /// The position at which the next step starts.
    start: usize,
}

impl Steps {
    /// No step has more than `most_eights` eights, which must divide the length of a stretch.
    /// `columns` is the number that each step will work on.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, stretch: &[Block], most_eights: usize, columns: usize) -> Self {
        debug_assert!(STRETCH.is_multiple_of(most_eights));
        debug_assert!((1..=BLOCKS_IN_STRETCH).contains(&stretch.len()));
        let second = u8x32::from_slice(simd, stretch.get(1).unwrap_or(&[0; BLOCK]));
        let values = u8x32::from_slice(simd, &stretch[0]).combine(second);
        let ones = values.simd_eq(2).to_bitmask();
        let twos = values.simd_eq(4).to_bitmask();
        let fours = values.simd_eq(8).to_bitmask();
        let eights = values.simd_eq(16).to_bitmask();

        // No eight rides at the last of every `most_eights` positions: for 4, at 3, 7, 11 and so on.
        let breaks =
            (most_eights - 1..STRETCH).step_by(most_eights).fold(0, |set, at| set | 1 << at);
        let mut riding = eights & ((twos | fours | eights) >> 1) & !breaks;
        let ones_ride = ones.count_ones() >= MANY_ONES;
        if ones_ride {
            riding |= ones & (ones >> 1);
        }
        let evenly_mixed = twos.count_ones().abs_diff(fours.count_ones()) <= EVENLY_MIXED;
        let share = evenly_mixed && columns <= FEW_COLUMNS;
        let twos_or_fours = if share { twos | fours } else { 0 };
        let ends = (ones | twos | fours | eights) & !riding;
        Steps { ones, twos, fours, twos_or_fours, ones_ride, ends, start: 0 }
    }
}

impl Iterator for Steps {
    type Item = Step;

    #[inline(always)]
    fn next(&mut self) -> Option<Step> {
        if self.ends == 0 {
            return None;
        }
        // The lowest member, as a set of its own.
        let end = self.ends & self.ends.wrapping_neg();
        let riders = end.trailing_zeros() as usize - self.start;
        self.ends ^= end;
        self.start += riders + 1;
        // Tests of bits, unlike a jump table, show at once that a branch was mispredicted.
        Some(if end & self.ones != 0 {
            if self.ones_ride { Step::Ones { count: riders + 1 } } else { Step::One }
        } else if end & self.twos_or_fours != 0 {
            Step::TwoOrFour { eights: riders, is_four: end & self.fours != 0 }
        } else if end & self.twos != 0 {
            Step::Two { eights: riders }
        } else if end & self.fours != 0 {
            Step::Four { eights: riders }
        } else {
            Step::Eights { count: riders + 1 }
        })
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::{Step::*, *};
    use crate::problem::easy2048::Road;
    use crate::support::isa::Isa;

    fn steps(halved: &[u8], most_eights: usize) -> Vec<Step> {
        let road = Road::of(halved.iter().map(|value| 2 * value));
        dispatch!(Isa::default().0, simd => Steps::of(simd, &road.blocks, most_eights, 1)).collect()
    }

    #[test]
    fn cuts_the_worked_example() {
        assert_eq!(
            steps(&[8, 8, 2, 4, 8, 1, 1, 8, 4], 32),
            [
                TwoOrFour { eights: 2, is_four: false },
                TwoOrFour { eights: 0, is_four: true },
                Eights { count: 1 },
                One,
                One,
                TwoOrFour { eights: 1, is_four: true }
            ]
        );
    }

    #[test]
    fn no_step_has_more_eights_than_a_shift_can_move() {
        assert_eq!(
            steps(&[1, 8, 8, 8, 8, 8, 8, 8, 8, 4], 4),
            [One, Eights { count: 3 }, Eights { count: 4 }, TwoOrFour { eights: 1, is_four: true }]
        );
    }

    #[test]
    fn common_values_change_the_kinds_of_step() {
        let ones = [[1; 37].as_slice(), &[8, 1]].concat();
        assert_eq!(steps(&ones, 32), [Ones { count: 37 }, Eights { count: 1 }, Ones { count: 1 }]);
        let twos = [[2; 12].as_slice(), &[4]].concat();
        assert_eq!(steps(&twos, 32)[11..], [Two { eights: 0 }, Four { eights: 0 }]);
    }
}
