//! The 15 stretches of columns that the snake can sweep in a row.
//!
//! They are numbered by width and then from the left, and a set of them is a bit set:
//!
//! ```text
//! number   0 1 2 3 4   5  6  7  8    9   10  11    12   13     14
//! columns  0 1 2 3 4   01 12 23 34   012 123 234   0123 1234   01234
//! ```

use fearless_simd::prelude::*;

use super::COLUMNS;
use crate::problem::lanes::unroll;

pub const STRETCHES: usize = 15;
/// Tables have a slot for each lane of a 16-lane vector, so `% SLOTS` replaces a bounds check.
pub const SLOTS: usize = 16;

/// The number of the first stretch of each width, from width 1.
const FIRST: [usize; COLUMNS] = [0, 5, 9, 12, 14];

/// The number of the stretch of columns `left..=right`.
pub const fn stretch(left: usize, right: usize) -> usize {
    FIRST[right - left] + left
}

/// For each column, the set of stretches that hold it.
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

/// For each stretch, the set of those that share a column with it.
const OVERLAPPING: [u16; SLOTS] = {
    let (mut sets, mut at) = ([0; SLOTS], 0);
    while at < STRETCHES * COLUMNS {
        let (stretch, column) = (at / COLUMNS, at % COLUMNS);
        if HOLDING[column] >> stretch & 1 == 1 {
            sets[stretch] |= HOLDING[column];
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

/// The stretches that no wall crosses and that end at a wall, a brick or the edge.
///
/// Any other can take in a harmless cell last, which gives the same score, no less length and one
/// more way out. A longer snake can play whatever a shorter one can, so some best game sweeps only
/// these. In the row `3 0 -5 2 1` they are the columns 01, 34 and 01234.
#[inline(always)]
pub fn worthwhile(walls: u8, bricks: u64) -> u64 {
    WORTHWHILE[usize::from(walls) % 16][bricks as usize % 32].into()
}

/// The stretches that share a column with this one, so that either can follow the other.
#[inline(always)]
pub fn overlapping(stretch: usize) -> u64 {
    OVERLAPPING[stretch % SLOTS].into()
}

/// The columns of a stretch as a bit set. The stretch of column `c` alone is number `c`.
#[inline(always)]
pub fn columns_of(stretch: usize) -> u64 {
    overlapping(stretch) % (1 << COLUMNS)
}

/// The stretches of a set, narrowest first.
#[inline(always)]
pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then_some(set.trailing_zeros() as usize % SLOTS);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The stretches that grow from one of the `entries` columns, a cell at a time, through
/// `affordable` stretches alone. This is [`grow`] for a single snake, with a bit for each score.
///
/// A stretch grows from the narrower ones that start at its own column and at the next, which is
/// a shift. For a snake of length 1 that enters the row `0 4 0 -3 -9` in column 2, with each
/// stretch written at its left end:
///
/// ```text
/// width        1           2         3       4     5
/// affordable   1 1 1 0 0   1 1 0 0   1 1 0   1 0   0
/// sweepable    0 0 1 0 0   0 1 0 0   1 1 0   1 0   0
/// ```
#[inline(always)]
pub fn sweepable(entries: u64, affordable: u64) -> u64 {
    let mut of_width = entries & affordable;
    let mut all = of_width;
    unroll!(span in [1, 2, 3, 4] {
        let on_the_board = (1 << (COLUMNS - span)) - 1;
        of_width = (of_width | of_width >> 1) & (affordable >> FIRST[span]) & on_the_board;
        all |= of_width << FIRST[span];
    });
    all
}

/// For each stretch, the best of its columns, built from the two stretches that are one cell
/// shorter. Each passes through `filter(stretch, values)` before wider ones are built from it.
#[inline(always)]
pub fn grow<S: Simd, V: SimdInt<S>>(
    columns: &[V; COLUMNS],
    filter: impl Fn(usize, V) -> V,
) -> [V; STRETCHES] {
    let mut swept = [columns[0]; STRETCHES];
    unroll!(right in [0, 1, 2, 3, 4] {
        unroll!(left in [4, 3, 2, 1, 0] {
            if left == right {
                swept[stretch(left, right)] = filter(stretch(left, right), columns[left]);
            } else if left < right {
                let shorter = swept[stretch(left + 1, right)].max(swept[stretch(left, right - 1)]);
                swept[stretch(left, right)] = filter(stretch(left, right), shorter);
            }
        });
    });
    swept
}

/// For each stretch, the best of its columns.
#[inline(always)]
pub fn by_stretch<S: Simd, V: SimdInt<S>>(columns: &[V; COLUMNS]) -> [V; STRETCHES] {
    grow(
        columns,
        #[inline(always)]
        |_, best| best,
    )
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

#[cfg(test)]
mod tests {
    use super::*;

    fn set(stretches: &[(usize, usize)]) -> u64 {
        stretches.iter().map(|&(left, right)| 1 << stretch(left, right)).sum()
    }

    #[test]
    fn the_worked_examples_hold() {
        assert_eq!(worthwhile(0, 1 << 2), set(&[(0, 1), (3, 4), (0, 4)]));
        let swept = set(&[(2, 2), (1, 2), (0, 2), (1, 3), (0, 3)]);
        assert_eq!(sweepable(1 << 2, swept | set(&[(0, 0), (1, 1), (0, 1)])), swept);
    }
}
