//! The 15 stretches of columns that the snake can sweep in a row.

use fearless_simd::prelude::*;

use super::COLUMNS;
use crate::problem::lanes::unroll;

pub const STRETCHES: usize = 15;

pub const fn stretch(left: usize, right: usize) -> usize {
    right * (right + 1) / 2 + left
}

/// For each column, the stretches that hold it, as a bit set.
pub const HOLDING: [u16; COLUMNS] = {
    let (mut sets, mut at) = ([0; COLUMNS], 0);
    while at < COLUMNS.pow(3) {
        let (left, column, right) = (at / 25, at / 5 % 5, at % 5);
        if left <= column && column <= right {
            sets[column] |= 1 << stretch(left, right);
        }
        at += 1;
    }
    sets
};

/// `WORTHWHILE[walls][bricks]`, for bit sets of a row's walls and bricks.
const WORTHWHILE: [[u16; 32]; 16] = {
    let (mut table, mut at) = ([[(1 << STRETCHES) - 1; 32]; 16], 0);
    while at < 16 * 32 * 4 {
        let (walls, bricks, gap) = (at / 128, at / 4 % 32, at % 4);
        let (left, right) = (HOLDING[gap], HOLDING[gap + 1]);
        let spanning = left & right;
        let short_of_left = if bricks >> gap & 1 == 0 { right & !left } else { 0 };
        let short_of_right = if bricks >> (gap + 1) & 1 == 0 { left & !right } else { 0 };
        table[walls][bricks] &=
            !if walls >> gap & 1 == 1 { spanning } else { short_of_left | short_of_right };
        at += 1;
    }
    table
};

/// The stretches that no wall crosses and that end at a wall, a brick or the edge. Any other can
/// take in a harmless cell, which gives no less length and one more way out.
#[inline(always)]
pub fn worthwhile(walls: u8, bricks: u64) -> u64 {
    WORTHWHILE[usize::from(walls) % 16][bricks as usize % 32].into()
}

/// Builds each stretch from the two that are one cell shorter. `limit` has the last word on each.
#[inline(always)]
pub fn grow<S: Simd, V: SimdInt<S>>(
    columns: &[V; COLUMNS],
    limit: impl Fn(usize, V) -> V,
) -> [V; STRETCHES] {
    let mut swept = [columns[0]; STRETCHES];
    unroll!(right in [0, 1, 2, 3, 4] {
        unroll!(left in [4, 3, 2, 1, 0] {
            if left == right {
                swept[stretch(left, right)] = limit(stretch(left, right), columns[left]);
            } else if left < right {
                let shorter = swept[stretch(left + 1, right)].max(swept[stretch(left, right - 1)]);
                swept[stretch(left, right)] = limit(stretch(left, right), shorter);
            }
        });
    });
    swept
}

/// For each column, the best of the stretches that hold it.
#[inline(always)]
pub fn by_column<S: Simd, V: SimdInt<S>>(swept: &[V; STRETCHES]) -> [V; COLUMNS] {
    let mut columns = [swept[0]; COLUMNS];
    unroll!(left in [0, 1, 2, 3, 4] {
        let mut reaching = swept[stretch(left, COLUMNS - 1)];
        unroll!(right in [4, 3, 2, 1, 0] {
            if right >= left {
                reaching = reaching.max(swept[stretch(left, right)]);
                columns[right] = if left == 0 { reaching } else { columns[right].max(reaching) };
            }
        });
    });
    columns
}

#[inline(always)]
pub fn best_of<S: Simd, V: SimdInt<S>>([a, b, c, d, e]: [V; COLUMNS]) -> V {
    a.max(b).max(c.max(d).max(e))
}
