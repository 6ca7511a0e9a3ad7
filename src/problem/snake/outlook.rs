//! An upper bound on what a snake can still score.
//!
//! Put a *price* λ ≥ 0 on a unit of length. A game ends with a length of at least 0, so
//!
//! ```text
//! score to come ≤ score to come + λ · final length
//!               = λ · length now + Σ (λ · beans + (1 − λ) · bricks) over the rest of the path.
//! ```
//!
//! The best such sum over all paths, dying or not, does not depend on the length. It takes one small
//! DP from the last row up, with a price in each lane:
//!
//! ```text
//! sum[n][column][λ] = 0
//! for row from n − 1 down to 0, for each column and λ:
//!     best = 0                                              the snake may stop here
//!     for each stretch that holds the column, and each exit in that stretch:
//!         best = max(best, Σ (λ · beans + (1 − λ) · bricks) over it + sum[row + 1][exit][λ])
//!     sum[row][column][λ] = the least `best` of λ and of all lower prices
//! bound(row, column, length) = min over λ of sum[row][column][λ] + λ · length
//! ```
//!
//! Every price gives a true bound. A low one is tight where length is plentiful, and one of about 1
//! where it is scarce. With only the cells `2 -5` ahead, the sum is 5 at λ = 0 and 2 at λ = 1. So a
//! snake of length 9 scores at most min(5 + 0, 2 + 9) = 5, and one of length 1 at most 3.
//!
//! # Proof
//!
//! The claim is that score to come ≤ sum + λ · length, for each length from 0 to the most that a
//! snake can have in that row. It holds after the last row. If it holds for the next row, then a
//! game that sweeps a stretch scores at most gain + sum′ + λ · (length + growth), and `best` is at
//! least gain + λ · growth + sum′. The proof uses nothing of sum′ but the claim, so a sum may be
//! replaced by any other number for which the claim holds:
//!
//! - The sum of a lower price, since length ≥ 0. That stops late beans from paying for early bricks.
//! - [`HUGE`], which is more than any score.
//!
//! It also uses only stretches that some snake can sweep. Any other may be given any value: those
//! that cross a wall, and those with a brick that is harder than all the beans up to its row.

use fearless_simd::{i32x16, mask32x16, prelude::*};

use super::format::MOST_BEANS;
use super::stretch::{HOLDING, best_of, by_column, by_stretch, columns_of, stretch};
use super::{COLUMNS, Row, START_LENGTH};
use crate::problem::lanes::{Lane, unroll};

/// Prices and sums are in units of 2^-8.
pub const POINT: u32 = 8;
/// Highest first. They crowd around 1, where most boards have their tightest bound.
const PRICES: [i32; 16] =
    [1024, 560, 400, 328, 292, 272, 262, 258, 256, 252, 240, 212, 176, 128, 64, 0];
/// The places in [`PRICES`] of the two prices next to 1.
const JUST_ABOVE_ONE: usize = 7;
const JUST_BELOW_ONE: usize = 9;
/// The highest sum kept, and the cost of a brick that no snake breaks. A wall costs twice this.
const HUGE: i32 = 1 << 27;

const _: () = {
    let most_supply = (START_LENGTH + MOST_BEANS) as i64;
    assert!(most_supply << POINT < HUGE as i64, "HUGE is more than any score");
    // The highest value is a sum, and every bean at the highest price. Half the range is left for
    // a score, and for the lanes past the longest snake.
    assert!(HUGE as i64 + PRICES[0] as i64 * most_supply < 1 << 30);
    // The lowest is a row of five such bricks and four walls.
    assert!(-(5 + 4 * 2) * HUGE as i64 >= i32::MIN as i64);
    // `hopeful` prices up to 31 lengths in a 16-bit lane, and adds a fraction.
    assert!(31 * PRICES[0] + (1 << POINT) <= i16::MAX as i32);
};

/// For each column and price, the best sum from entering a row there.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Outlook {
    columns: [[i32; PRICES.len()]; COLUMNS],
    /// The highest of those for each price. It only guides choices.
    best_column: [i32; PRICES.len()],
}

/// Writes the outlook before each row, and one after the last, at the front of `outlooks`.
/// Returns the board's *supply*: the first length and all the beans.
#[inline(always)]
pub fn look_ahead<S: Simd>(simd: S, rows: &[Row], outlooks: &mut Vec<Outlook>) -> i32 {
    if outlooks.len() <= rows.len() {
        outlooks.resize(rows.len() + 1, Outlook::default());
    }
    outlooks[rows.len()] = Outlook::default();
    let supply = START_LENGTH + rows.iter().map(Row::beans).sum::<i32>();
    let (prices, huge) = (i32x16::load_array(simd, PRICES), i32x16::splat(simd, HUGE));
    let mut sums = [i32x16::splat(simd, 0); COLUMNS];
    // The supply without the rows after the current one.
    let mut longest = supply;
    for (row, outlook) in rows.iter().zip(outlooks).rev() {
        // What each cell adds, and what it adds to a stretch that comes from its left.
        let (mut alone, mut joined) = (sums, sums);
        unroll!(column in [0, 1, 2, 3, 4] {
            let cell = i32x16::splat(simd, row.cells[column]);
            // This wraps only for bricks that the next line replaces. Raising a cost to −HUGE
            // only loosens the bound.
            let priced = (prices * cell - (cell.min(0) << POINT)).max(-huge);
            alone[column] = cell.simd_lt(-longest).select(-huge, priced);
            let walls_on_left = i32::from(row.walls) << 1 >> column & 1;
            joined[column] = alone[column] - 2 * HUGE * walls_on_left;
        });
        longest -= row.beans();

        let mut swept = by_stretch(&sums);
        unroll!(left in [0, 1, 2, 3, 4] {
            let mut cells = i32x16::splat(simd, 0);
            unroll!(right in [0, 1, 2, 3, 4] {
                if right >= left {
                    cells += if right == left { alone[right] } else { joined[right] };
                    swept[stretch(left, right)] += cells;
                }
            });
        });
        sums = by_column(&swept);
        unroll!(column in [0, 1, 2, 3, 4] {
            // Each lane takes the least of itself and the next 1, 3, 7 and then 15 lanes.
            let mut sum = sums[column].max(0).min(huge);
            sum = sum.min(sum.slide::<1>(huge));
            sum = sum.min(sum.slide::<2>(huge));
            sum = sum.min(sum.slide::<4>(huge));
            sums[column] = sum.min(sum.slide::<8>(huge));
            outlook.columns[column] = sums[column].to_array();
        });
        outlook.best_column = best_of(sums).to_array();
    }
    supply
}

impl Outlook {
    /// The most that a snake of `length` in `column` can still score.
    pub fn bound(&self, column: usize, length: i32) -> i32 {
        let bounds =
            self.columns[column].iter().zip(PRICES).map(|(sum, price)| sum + price * length);
        bounds.fold(i32::MAX, i32::min) >> POINT
    }

    /// The lanes in which score + bound > `known` in some column, as a bit set. `scores` has the
    /// lengths from `first`. All use one price, which can only add lanes to the set.
    #[inline(always)]
    pub fn hopeful<S: Simd, V: SimdInt<S, Element: Lane>>(
        &self,
        simd: S,
        scores: &[V; COLUMNS],
        first: i32,
        known: i32,
    ) -> u64 {
        debug_assert!(first >= 0 && V::LEN <= 32);
        let choice = self.tightest_price(simd, first + V::LEN as i32 / 2);
        let price = PRICES[choice];
        let slope = V::from_fn(simd, |lane| Lane::cut(lane as i32)) * V::Element::cut(price);
        let mut hopeful = V::Mask::splat(simd, false);
        unroll!(column in [0, 1, 2, 3, 4] {
            // A bound may not fit a lane. So it is split, exactly, into the first lane's whole
            // points, which move to the other side of the comparison, and the rest.
            let at_first = self.columns[column][choice] + price * first;
            let (points, fraction) = (at_first >> POINT, at_first & ((1 << POINT) - 1));
            let rest = (slope + V::Element::cut(fraction)) >> POINT;
            // Every real score is above −1, as it is above anything lower.
            let to_beat = (known - points).max(-1);
            hopeful |= (scores[column] + rest).simd_gt(V::Element::cut(to_beat));
        });
        hopeful.to_bitmask()
    }

    /// The place in [`PRICES`] of one that gives about the lowest bound at `length`.
    #[inline(always)]
    fn tightest_price<S: Simd>(&self, simd: S, length: i32) -> usize {
        let bounds =
            i32x16::load_array(simd, self.best_column) + i32x16::load_array(simd, PRICES) * length;
        // The low bits carry each lane's number through the minimum.
        ((bounds & !15) | i32x16::from_fn(simd, |lane| lane as i32)).reduce_min() as usize % 16
    }

    /// Whether a snake of `length` is nearer to having more than it can spend than too little.
    #[inline(always)]
    pub fn is_plentiful(&self, length: i32) -> bool {
        let bound = |choice: usize| self.best_column[choice] + PRICES[choice] * length;
        bound(JUST_BELOW_ONE) < bound(JUST_ABOVE_ONE)
    }

    /// For each stretch of the row before, the bound on leaving it with its lane of `lengths`, at
    /// the price in place `choice`. It is in units of 2^-8.
    #[inline(always)]
    pub fn bounds_by_stretch<S: Simd>(&self, choice: usize, lengths: i32x16<S>) -> i32x16<S> {
        let (simd, choice) = (lengths.simd, choice % PRICES.len());
        let mut sums = i32x16::splat(simd, 0);
        unroll!(column in [0, 1, 2, 3, 4] {
            let holds = mask32x16::from_bitmask(simd, HOLDING[column].into());
            sums = holds.select(sums.max(self.columns[column][choice]), sums);
        });
        sums + lengths * PRICES[choice]
    }

    /// For each price, the bound on leaving `stretch` of the row before with `length`. It is in
    /// units of 2^-8.
    #[inline(always)]
    pub fn bounds_by_price<S: Simd>(&self, simd: S, stretch: usize, length: i32) -> i32x16<S> {
        let mut sums = i32x16::splat(simd, 0);
        unroll!(column in [0, 1, 2, 3, 4] {
            let all_if_held = (columns_of(stretch) >> column & 1).wrapping_neg();
            let here = i32x16::load_array(simd, self.columns[column]);
            sums = mask32x16::from_bitmask(simd, all_if_held).select(sums.max(here), sums);
        });
        sums + i32x16::load_array(simd, PRICES) * length
    }
}
