//! The DP from one row to the next, over a band of lengths, with a length in each lane.
//!
//! Sweeping a stretch adds the same length and score in whatever order it is done. The order
//! decides only whether the snake survives. So within a row the scores stay in the lanes of the
//! lengths *on entering it*, and each stretch is the better of its two shorter ones, less the lanes
//! where the length would fall below 0:
//!
//! ```text
//! swept[l][r][length] = max(swept[l + 1][r][length], swept[l][r − 1][length])
//!                       if length + growth(l, r) ≥ 0
//! ```
//!
//! That is all done in registers. Each stretch is stored as a *curve* of scores, and the next row
//! applies its growth by loading it at an offset. A vector of unreached lanes at each end of a
//! curve stands for everything beyond.

use fearless_simd::{i32x16, mask32x16, prelude::*};

use super::stretch::{HOLDING, STRETCHES, best_of, grow, stretch, worthwhile};
use super::{COLUMNS, Row, START_COLUMN, START_LENGTH};
use crate::problem::lanes::{Buffer, Lane, unroll};

/// What each stretch of a row does to the snake, with a stretch in each lane.
pub struct Sweeps<S: Simd> {
    growth: i32x16<S>,
    gain: i32x16<S>,
    /// The stretches that are worthwhile and that the longest snake can afford, as a bit set.
    pub live: u64,
    /// The least and the most growth among those.
    pub least: i32,
    pub most: i32,
    /// Whether the row has neither bricks nor walls.
    is_open: bool,
}

impl<S: Simd> Sweeps<S> {
    #[inline(always)]
    pub fn of(simd: S, row: &Row, supply: i32, longest: i32) -> Self {
        let zero = i32x16::splat(simd, 0);
        let (mut growth, mut gain, mut bricks) = (zero, zero, 0);
        unroll!(column in [0, 1, 2, 3, 4] {
            // All bricks that no snake breaks are alike, and this keeps their sums in range.
            let cell = i32x16::splat(simd, row.cells[column]).max(-supply - 1);
            let holds = mask32x16::from_bitmask(simd, HOLDING[column].into());
            growth = holds.select(growth + cell, growth);
            gain = holds.select(gain - cell.min(0), gain);
            bricks |= u64::from(row.cells[column] < 0) << column;
        });
        let live =
            mask32x16::from_bitmask(simd, worthwhile(row.walls, bricks)) & growth.simd_ge(-longest);
        Sweeps {
            growth: growth.max(-supply - 1),
            gain,
            live: live.to_bitmask(),
            least: live.select(growth, zero + supply).reduce_min(),
            most: live.select(growth, zero - supply).reduce_max(),
            is_open: bricks == 0 && row.walls == 0,
        }
    }

    /// Whether some of `count` lengths from `first` can afford a live stretch, but perhaps not in
    /// every order. Shorter snakes come out below length 0, where nothing is ever read.
    #[inline(always)]
    fn may_kill(&self, first: i32, count: i32) -> bool {
        (self.growth.simd_gt(-first - count) & self.gain.simd_gt(first)).to_bitmask() & self.live
            != 0
    }
}

#[derive(Clone, Copy)]
struct Curve {
    /// The columns from which the snake may leave, as the index of a stretch.
    exits: usize,
    /// Where it is stored, and the length that the first lane there stands for.
    start: usize,
    origin: i32,
    gain: i32,
}

pub struct Frontier<'a, S: Simd, V: SimdInt<S>> {
    simd: S,
    /// The band of lengths that the next row is entered with.
    pub shortest: i32,
    pub longest: i32,
    curves: [Curve; 16],
    count: usize,
    /// The offset in each curve of the unreached vector at its end.
    end: usize,
    stride: usize,
    old: &'a mut [V::Element],
    new: &'a mut [V::Element],
    /// `gates[stretch][column]`: a minimum with this passes scores if the stretch holds the column.
    gates: [[V; COLUMNS]; 16],
    best: V,
}

impl<'a, S: Simd, V: SimdInt<S, Element: Lane>> Frontier<'a, S, V> {
    /// The start of the game, for bands of at most `width` lengths, with a `known` score to beat.
    #[inline(always)]
    pub fn new(simd: S, buffer: &'a mut Buffer, width: i32, known: i32) -> Self {
        // An odd number of vectors keeps the curves out of each other's cache sets.
        let stride = (((width as usize).div_ceil(V::LEN) + 2) | 1) * V::LEN;
        let (old, new) = buffer.lanes(2 * STRETCHES * stride).split_at_mut(STRETCHES * stride);
        let unreached = V::splat(simd, Lane::UNREACHED);
        let mut gates = [[unreached; COLUMNS]; 16];
        for (at, gates) in gates.iter_mut().enumerate().take(STRETCHES) {
            unreached.store_slice(&mut old[at * stride..][..V::LEN]);
            unreached.store_slice(&mut new[at * stride..][..V::LEN]);
            for (gate, holding) in gates.iter_mut().zip(HOLDING) {
                if holding >> at & 1 == 1 {
                    *gate = V::splat(simd, Lane::cut(V::Element::MAX_SCORE as i32));
                }
            }
        }
        old[V::LEN..3 * V::LEN].fill(Lane::UNREACHED);
        old[V::LEN] = Lane::cut(0);
        let first = Curve {
            exits: stretch(START_COLUMN, START_COLUMN),
            start: 0,
            origin: START_LENGTH - V::LEN as i32,
            gain: 0,
        };
        let (shortest, longest, best) =
            (START_LENGTH, START_LENGTH, V::splat(simd, Lane::cut(known)));
        Frontier {
            simd,
            shortest,
            longest,
            curves: [first; 16],
            count: 1,
            end: 2 * V::LEN,
            stride,
            old,
            new,
            gates,
            best,
        }
    }

    /// The highest score before the last row crossed, or the known one.
    #[inline(always)]
    pub fn best_score(&self) -> i32 {
        self.best.reduce_max().into()
    }

    /// Passes an open row, if this is one. Every snake eats all of it, so no score need be touched.
    #[inline(always)]
    pub fn glide(&mut self, sweeps: &Sweeps<S>) -> bool {
        if sweeps.is_open {
            for curve in &mut self.curves[..self.count] {
                (curve.origin, curve.exits) = (curve.origin + sweeps.most, stretch(0, COLUMNS - 1));
            }
            (self.shortest, self.longest) =
                (self.shortest + sweeps.most, self.longest + sweeps.most);
        }
        sweeps.is_open
    }

    /// Crosses a row with the lengths of the band, which the caller must then set anew. `survey`
    /// sees the scores on entering, a vector at a time, with the length of the first lane.
    #[inline(always)]
    pub fn cross<const NARROW: bool>(
        &mut self,
        sweeps: &Sweeps<S>,
        mut survey: impl FnMut(&[V; COLUMNS], i32),
    ) {
        let (simd, stride, lanes) = (self.simd, self.stride, V::LEN as i32);
        let unreached = V::splat(simd, Lane::UNREACHED);
        let (growth, gain) = (sweeps.growth.to_array(), sweeps.gain.to_array());
        // On a narrow band, doing needless work is cheaper than branching to avoid it.
        let stored =
            if NARROW || self.longest - self.shortest < 4 * lanes { u64::MAX } else { sweeps.live };

        let (mut length, mut offset) = (self.shortest, V::LEN);
        while length <= self.longest {
            let mut columns = [unreached; COLUMNS];
            for curve in &self.curves[..self.count] {
                // An offset below zero wraps around, and so also lands on the end.
                let at = curve.start + ((length - curve.origin) as u32 as usize).min(self.end);
                let scores =
                    V::from_slice(simd, &self.old[at..at + V::LEN]) + V::Element::cut(curve.gain);
                unroll!(column in [0, 1, 2, 3, 4] {
                    columns[column] = columns[column].max(scores.min(self.gates[curve.exits % 16][column]));
                });
            }
            self.best = self.best.max(best_of(columns));
            survey(&columns, length);

            let swept = if NARROW || sweeps.may_kill(length, lanes) {
                let debts =
                    V::from_fn(simd, |lane| Lane::cut(-(lane as i32))) - V::Element::cut(length);
                grow(
                    &columns,
                    #[inline(always)]
                    |at, scores| {
                        debts.simd_le(V::Element::cut(growth[at])).select(scores, unreached)
                    },
                )
            } else {
                grow(
                    &columns,
                    #[inline(always)]
                    |_, scores| scores,
                )
            };
            let curves = &mut self.new[offset..offset + (STRETCHES - 1) * stride + V::LEN];
            unroll!(at in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14] {
                if stored >> at & 1 == 1 {
                    swept[at].store_slice(&mut curves[at * stride..][..V::LEN]);
                }
            });
            (length, offset) = (length + lanes, offset + V::LEN);
        }

        let mut live = sweeps.live;
        (self.count, self.end) = (0, offset);
        while live != 0 {
            let at = live.trailing_zeros() as usize % 16;
            let origin = self.shortest + growth[at] - lanes;
            self.curves[self.count % 16] =
                Curve { exits: at, start: at * stride, origin, gain: gain[at] };
            unreached.store_slice(&mut self.new[at * stride + offset..][..V::LEN]);
            (live, self.count) = (live & (live - 1), self.count + 1);
        }
        std::mem::swap(&mut self.old, &mut self.new);
    }
}
