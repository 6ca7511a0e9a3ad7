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

const WHOLE_ROW: usize = stretch(0, COLUMNS - 1);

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

pub struct Frontier<'a, S: Simd, V: SimdInt<S>> {
    simd: S,
    /// The band of lengths that the next row is entered with.
    pub shortest: i32,
    pub longest: i32,
    /// The stretches that have a curve, as a bit set.
    live: u64,
    /// For each curve, the length that its first lane stands for, and the score yet to be added.
    origins: i32x16<S>,
    gains: i32x16<S>,
    /// Whether the last row was open, so that every curve leads to every column.
    has_glided: bool,
    /// The offset in each curve of the unreached vector at its end.
    end: usize,
    stride: usize,
    old: &'a mut [V::Element],
    new: &'a mut [V::Element],
    /// A vector for each stretch and column. A minimum with it passes scores if the one holds the other.
    gates: &'a [V::Element],
    best: V,
}

impl<'a, S: Simd, V: SimdInt<S, Element: Lane>> Frontier<'a, S, V> {
    /// The start of the game, for bands of at most `width` lengths, with a `known` score to beat.
    #[inline(always)]
    pub fn new(simd: S, buffer: &'a mut Buffer, width: i32, known: i32) -> Self {
        // An odd number of vectors keeps the curves out of each other's cache sets.
        let stride = (((width as usize).div_ceil(V::LEN) + 2) | 1) * V::LEN;
        let gate_lanes = 16 * COLUMNS * V::LEN;
        let (gates, curves) =
            buffer.lanes(gate_lanes + 2 * STRETCHES * stride).split_at_mut(gate_lanes);
        for curve in curves.chunks_exact_mut(stride) {
            curve[..V::LEN].fill(Lane::UNREACHED);
        }
        for (at, gate) in gates.chunks_exact_mut(V::LEN).enumerate() {
            let holds = HOLDING[at % COLUMNS] >> (at / COLUMNS) & 1 == 1;
            gate.fill(if holds {
                Lane::cut(V::Element::MAX_SCORE as i32)
            } else {
                Lane::UNREACHED
            });
        }
        let (old, new) = curves.split_at_mut(STRETCHES * stride);
        let first = stretch(START_COLUMN, START_COLUMN);
        let curve = &mut old[first * stride + V::LEN..][..2 * V::LEN];
        curve.fill(Lane::UNREACHED);
        curve[0] = Lane::cut(0);
        let (shortest, longest, best) =
            (START_LENGTH, START_LENGTH, V::splat(simd, Lane::cut(known)));
        Frontier {
            simd,
            shortest,
            longest,
            live: 1 << first,
            origins: i32x16::splat(simd, START_LENGTH - V::LEN as i32),
            gains: i32x16::splat(simd, 0),
            has_glided: false,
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
            self.origins += sweeps.most;
            self.has_glided = true;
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
        let [growth, origins, gains] =
            [sweeps.growth, self.origins, self.gains].map(|each| each.to_array());
        // On a narrow band, doing needless work is cheaper than branching to avoid it.
        let stored =
            if NARROW || self.longest - self.shortest < 4 * lanes { u64::MAX } else { sweeps.live };

        let (mut length, mut offset) = (self.shortest, V::LEN);
        while length <= self.longest {
            let mut columns = [unreached; COLUMNS];
            let mut live = self.live;
            while live != 0 {
                let at = live.trailing_zeros() as usize % 16;
                // An offset below zero wraps around, and so also lands on the end.
                let offset = ((length - origins[at]) as u32 as usize).min(self.end);
                let curve = &self.old[at * stride + offset..][..V::LEN];
                let scores = V::from_slice(simd, curve) + V::Element::cut(gains[at]);
                let exits = if self.has_glided { WHOLE_ROW } else { at };
                let gates = &self.gates[exits * COLUMNS * V::LEN..][..COLUMNS * V::LEN];
                unroll!(column in [0, 1, 2, 3, 4] {
                    let gate = V::from_slice(simd, &gates[column * V::LEN..][..V::LEN]);
                    columns[column] = columns[column].max(scores.min(gate));
                });
                live &= live - 1;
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

        let ends = &mut self.new[offset..offset + (STRETCHES - 1) * stride + V::LEN];
        for at in 0..STRETCHES {
            unreached.store_slice(&mut ends[at * stride..][..V::LEN]);
        }
        (self.live, self.end, self.has_glided) = (sweeps.live, offset, false);
        self.origins = sweeps.growth + (self.shortest - lanes);
        self.gains = sweeps.gain;
        std::mem::swap(&mut self.old, &mut self.new);
    }
}
