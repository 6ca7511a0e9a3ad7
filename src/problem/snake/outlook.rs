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
//! DP from the last row up, with a price in each lane. Every price gives a true bound. A low one is
//! tight where length is plentiful, and one of about 1 where it is scarce.
//!
//! Length is never negative between rows either, so the sum for a lower price also serves for a
//! higher one. That stops late beans from paying for early bricks.

use fearless_simd::{i32x16, prelude::*};

use super::stretch::{best_of, by_column, grow, stretch};
use super::{COLUMNS, Row};
use crate::problem::lanes::{Lane, unroll};

/// Prices and sums are in units of 2^-8.
const POINT: u32 = 8;
const PRICES: [i32; 16] =
    [1024, 560, 400, 328, 292, 272, 262, 258, 256, 252, 240, 212, 176, 128, 64, 0];
/// More than any score, so that no sum need be higher; and a cost that all but bars a path.
const HUGE: i32 = 1 << 27;

/// For each column and price, the best sum from entering a row there.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Outlook {
    columns: [[i32; PRICES.len()]; COLUMNS],
    best_column: [i32; PRICES.len()],
}

/// The outlook before each row, and one after the last. `supply` is the most that a snake can eat.
#[inline(always)]
pub fn look_ahead<'a, S: Simd>(
    simd: S,
    rows: &[Row],
    supply: i32,
    outlooks: &'a mut Vec<Outlook>,
) -> &'a [Outlook] {
    if outlooks.len() <= rows.len() {
        outlooks.resize(rows.len() + 1, Outlook::default());
    }
    outlooks[rows.len()] = Outlook::default();
    let (prices, huge) = (i32x16::load_array(simd, PRICES), i32x16::splat(simd, HUGE));
    let mut sums = [i32x16::splat(simd, 0); COLUMNS];
    for (row, outlook) in rows.iter().zip(&mut *outlooks).rev() {
        // What each cell adds, and what it adds to a stretch that comes from its left.
        let (mut alone, mut joined) = (sums, sums);
        unroll!(column in [0, 1, 2, 3, 4] {
            let cell = i32x16::splat(simd, row.cells[column]);
            let priced = (prices * cell - (cell.min(0) << POINT)).max(-huge);
            alone[column] = cell.simd_lt(-supply).select(-huge, priced);
            joined[column] = alone[column] - 2 * HUGE * (i32::from(row.walls) << 1 >> column & 1);
        });
        let mut swept = grow(
            &sums,
            #[inline(always)]
            |_, best_exit| best_exit,
        );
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
            // The snake may stop here. Then each lane takes the least of those of lower prices.
            let mut sum = sums[column].max(0).min(huge);
            sum = sum.min(sum.slide::<1>(huge));
            sum = sum.min(sum.slide::<2>(huge));
            sum = sum.min(sum.slide::<4>(huge));
            sums[column] = sum.min(sum.slide::<8>(huge));
            outlook.columns[column] = sums[column].to_array();
        });
        outlook.best_column = best_of(sums).to_array();
    }
    &outlooks[..=rows.len()]
}

impl Outlook {
    /// The most that a snake of `length` in `column` can still score.
    #[inline(always)]
    pub fn bound(&self, column: usize, length: i32) -> i32 {
        let bounds =
            self.columns[column].iter().zip(PRICES).map(|(sum, price)| sum + price * length);
        bounds.fold(i32::MAX, i32::min) >> POINT
    }

    /// For each length from `first`, a bound on the final score from any column, less `ceiling`.
    /// All use the price that is best in the middle of the vector.
    #[inline(always)]
    pub fn bounds<S: Simd, V: SimdInt<S, Element: Lane>>(
        &self,
        simd: S,
        scores: &[V; COLUMNS],
        first: i32,
        ceiling: i32,
    ) -> V {
        let middle = first + V::LEN as i32 / 2;
        let there =
            i32x16::load_array(simd, self.best_column) + i32x16::load_array(simd, PRICES) * middle;
        // The low bits carry each lane's number through the minimum.
        let choice =
            ((there & !15) | i32x16::from_fn(simd, |lane| lane as i32)).reduce_min() as usize % 16;
        let price = PRICES[choice];

        let mut bounds = *scores;
        unroll!(column in [0, 1, 2, 3, 4] {
            // Clamping raises a bound, or lowers one that stays above the ceiling.
            let to_come = ((self.columns[column][choice] + price * first) >> POINT) - ceiling;
            let to_come = to_come.clamp(V::Element::UNREACHED.into(), 1000);
            bounds[column] = scores[column].saturating_add(V::Element::cut(to_come));
        });
        // One part is rounded down and this one up, so the sum is never below the rounded bound.
        let extra_lengths = V::from_fn(simd, |lane| Lane::cut(lane as i32));
        let extra =
            (extra_lengths * V::Element::cut(price) + V::Element::cut((1 << POINT) - 1)) >> POINT;
        best_of(bounds).saturating_add(extra)
    }
}
