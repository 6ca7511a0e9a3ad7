//! What each stretch of a row does to the snake.
//!
//! Sweeping a stretch adds the same length, its *growth*, and the same score, its *gain*, in
//! whatever order it is done. The order decides only whether the snake survives. The cells `4 -7 1`
//! have growth −2 and gain 7. A snake shorter than 2 cannot afford them, one of 7 or more survives
//! them in any order, and in between it depends on where the snake comes in.

use fearless_simd::{i32x16, mask32x16, prelude::*};

use super::Row;
use super::stretch::{HOLDING, worthwhile};
use crate::problem::lanes::unroll;

/// A row, with a stretch in each lane.
pub struct Sweeps<S: Simd> {
    pub growth: i32x16<S>,
    pub gain: i32x16<S>,
    /// The set of [`worthwhile`] stretches.
    pub worthwhile: u64,
    /// Whether the row has neither bricks nor walls.
    pub is_open: bool,
}

impl<S: Simd> Sweeps<S> {
    /// `supply` is the first length and all the beans of the board.
    #[inline(always)]
    pub fn of(simd: S, row: &Row, supply: i32) -> Self {
        // No snake can pay more than the supply, with this row's beans or without. So all higher
        // costs are alike, and the least of them keeps the sums in range and a growth in a lane.
        let fatal = -supply - 1;
        let zero = i32x16::splat(simd, 0);
        let (mut growth, mut gain, mut bricks) = (zero, zero, 0);
        unroll!(column in [0, 1, 2, 3, 4] {
            let cell = i32x16::splat(simd, row.cells[column]).max(fatal);
            let holds = mask32x16::from_bitmask(simd, HOLDING[column].into());
            growth = holds.select(growth + cell, growth);
            gain = holds.select(gain - cell.min(0), gain);
            bricks |= u64::from(row.cells[column] < 0) << column;
        });
        Sweeps {
            growth: growth.max(fatal),
            gain,
            worthwhile: worthwhile(row.walls, bricks),
            is_open: bricks == 0 && row.walls == 0,
        }
    }

    /// The set of stretches that leave a snake of `length` with a length of 0 or more.
    #[inline(always)]
    pub fn affordable(&self, length: i32) -> u64 {
        self.growth.simd_ge(-length).to_bitmask()
    }

    /// The set of stretches for which the order may matter at some length in `first..=last`. Any
    /// other is either unaffordable at all those lengths, or safe in every order at all of them.
    #[inline(always)]
    pub fn risky(&self, first: i32, last: i32) -> u64 {
        self.affordable(last) & self.gain.simd_gt(first).to_bitmask()
    }
}
