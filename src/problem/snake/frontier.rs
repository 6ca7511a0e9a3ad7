//! The DP from one row to the next, over a band of lengths, with a length in each lane.
//!
//! A stretch has the same [growth and gain](super::sweeps) in any order. So within a row the scores
//! stay in the lanes of the lengths *on entering it*, and the next row applies both as it loads:
//!
//! ```text
//! for length in shortest..=longest:
//!     for each column:                                                               enter
//!         entered[column] = max of old[s][length − old growth(s)] + old gain(s)
//!                           over the last row's live stretches s that hold the column
//!     for each stretch l..r, narrowest first:                                        sweep
//!         new[l..r][length] = entered[l] if l = r,
//!                             else max(new[l + 1..r][length], new[l..r − 1][length])
//!         if length + growth(l..r) < 0: new[l..r][length] = unreached
//! live = the worthwhile stretches that the longest snake can afford
//! shortest = max(0, shortest + least live growth);  longest += most live growth
//! ```
//!
//! Three shortcuts give the same scores:
//!
//! 1. Where no live stretch is [risky](Sweeps::risky), the test for death is left out. A safe
//!    stretch passes it, as do all those within it. An unaffordable one comes out below length 0,
//!    where nothing is ever read.
//! 2. There, `new[t]` is simply the best of the old stretches that overlap `t`. If both rows have few
//!    live stretches, that is much less work than all 15, and is done a [`BLOCK`] at a time.
//! 3. A row with neither bricks nor walls has one worthwhile stretch, the whole row. It moves every
//!    length alike and joins all columns, so no score need be touched.
//!
//! # Curves
//!
//! The scores of a stretch are stored as a *curve*, between unreached lanes that stand for
//! everything beyond. With 2 lanes in a vector and 2 vectors in a block, a row entered with the
//! lengths 5 to 8 would leave this for a stretch of growth −3 and gain 4:
//!
//! ```text
//! offset                     0  1  2  3  4  5  6  7  8  9
//! stored                     ·  ·  ·  ·  9  7  ·  6  ·  ·      end = 8
//! length in the next row    −2 −1  0  1  2  3  4  5  6  7      origin = −2
//! score in the next row      ·  ·  ·  · 13 11  · 10  ·  ·
//! ```
//!
//! # Unreached lanes
//!
//! An unreached lane gets gains added like any other, and must stay below 0 so as never to pass
//! for a score. When it is loaded from the padding it is at most `UNREACHED` + supply, as no live
//! stretch gains more than the supply. Its length is then less than a block above the longest
//! snake's. From there on a brick moves length into score, so score + length rises only by the
//! beans ahead, and the longest snake and those beans make at most the supply. Only lengths of 0
//! and more are read. Hence
//!
//! ```text
//! score < UNREACHED + 2 · supply + the lanes of a block
//! ```
//!
//! For 16 bits that is at most −32,736 + 32,600 + 4 · 32 = −8, if 2 · supply ≤ `MAX_SCORE`. Gains
//! are never negative, so nothing wraps downwards.

use std::hint::black_box;

use fearless_simd::{i32x16, mask32x16, prelude::*};

use super::COLUMNS;
use super::greedy::Position;
use super::outlook::Outlook;
use super::stretch::{STRETCHES, best_of, by_column, by_stretch, grow, members, overlapping};
use super::sweeps::Sweeps;
use crate::problem::lanes::{Buffer, Lane, unroll};

/// The vectors in a block.
const BLOCK: usize = 4;
/// Blocks are the faster way for up to this many pairs of an old and a new live stretch.
const MOST_PAIRS: u32 = 20;

/// The highest supply at which unreached lanes of 16 bits stay below 0, as derived above.
pub const MOST_NARROW_SUPPLY: i32 = i16::MAX_SCORE as i32 / 2;

const _: () = assert!(i16::UNREACHED as i32 + 2 * MOST_NARROW_SUPPLY + BLOCK as i32 * 32 <= 0);

pub struct Frontier<'a, S: Simd, V: SimdInt<S>> {
    simd: S,
    /// The band of lengths that the next row is entered with.
    shortest: i32,
    longest: i32,
    /// The set of stretches that have a curve in `old`.
    live: u64,
    /// For each curve, the length that its first lane stands for, and the score yet to be added.
    origins: i32x16<S>,
    gains: i32x16<S>,
    /// Whether the last row was open, so that every curve leads to every column.
    has_glided: bool,
    /// The offset in each curve of the unreached vector at its end.
    end: usize,
    /// The lanes from one curve to the next.
    stride: usize,
    old: &'a mut [V::Element],
    new: &'a mut [V::Element],
    /// Its highest lane is the known score: the best that any row has been entered with.
    best: V,
}

impl<'a, S: Simd, V: SimdInt<S, Element: Lane>> Frontier<'a, S, V> {
    const LANES: i32 = V::LEN as i32;
    const BLOCK_LANES: usize = BLOCK * V::LEN;

    /// The one game at `start`, with a `known` score to beat.
    #[inline(always)]
    pub fn new(simd: S, buffer: &'a mut Buffer, supply: i32, start: Position, known: i32) -> Self {
        debug_assert!(
            V::Element::UNREACHED.into() + 2 * supply + Self::BLOCK_LANES as i32 <= 0,
            "an unreached lane could rise to a score"
        );
        // Narrow curves always have room for the most lengths. That makes their stride a constant,
        // which saves about a third of the time in addresses and bounds checks.
        let is_narrow = size_of::<V::Element>() == size_of::<i16>();
        let longest = if is_narrow { MOST_NARROW_SUPPLY } else { supply };
        // The lengths, with a block each for the front, for rounding up, and for the end. An odd
        // number of vectors keeps the curves out of each other's cache sets.
        let stride = (((longest as usize).div_ceil(V::LEN) + 3 * BLOCK) | 1) * V::LEN;
        let curves = buffer.lanes(2 * STRETCHES * stride);
        for curve in curves.chunks_exact_mut(stride) {
            curve[..Self::BLOCK_LANES].fill(Lane::UNREACHED);
        }
        let (old, new) = curves.split_at_mut(STRETCHES * stride);
        let curve = &mut old[start.stretch * stride + Self::BLOCK_LANES..][..2 * V::LEN];
        curve.fill(Lane::UNREACHED);
        curve[0] = Lane::cut(start.score);
        Frontier {
            simd,
            shortest: start.length,
            longest: start.length,
            live: 1 << start.stretch,
            origins: i32x16::splat(simd, start.length - Self::BLOCK_LANES as i32),
            gains: i32x16::splat(simd, 0),
            has_glided: false,
            end: Self::BLOCK_LANES + V::LEN,
            stride,
            old,
            new,
            best: V::splat(simd, Lane::cut(known)),
        }
    }

    /// Whether no game is left that could beat the known score.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.shortest > self.longest
    }

    /// Passes a row that has `beans`, and neither bricks nor walls.
    #[inline(always)]
    pub fn glide(&mut self, beans: i32) {
        self.origins += beans;
        self.shortest += beans;
        self.longest += beans;
        self.has_glided = true;
    }

    /// Narrows the band from each end, up to the first length that could beat the known score.
    #[inline(always)]
    pub fn trim(&mut self, outlook: &Outlook) {
        let known = self.best.reduce_max().into();
        while !self.is_empty() {
            let first = (self.longest - Self::LANES + 1).max(self.shortest);
            let hopeful = outlook.hopeful(self.simd, &self.enter(first), first, known);
            if hopeful != 0 {
                self.longest = self.longest.min(first + hopeful.ilog2() as i32);
                break;
            }
            self.longest = first - 1;
        }
        while !self.is_empty() {
            let first = self.shortest;
            let hopeful = outlook.hopeful(self.simd, &self.enter(first), first, known);
            if hopeful != 0 {
                self.shortest += hopeful.trailing_zeros() as i32;
                break;
            }
            self.shortest += Self::LANES;
        }
    }

    /// Crosses a row with the lengths of the band.
    #[inline(always)]
    pub fn cross(&mut self, sweeps: &Sweeps<S>) {
        debug_assert!(0 <= self.shortest && self.shortest <= self.longest);
        let (simd, stride) = (self.simd, self.stride);
        let live = sweeps.worthwhile & sweeps.affordable(self.longest);
        let (mut first, mut offset) = (self.shortest, Self::BLOCK_LANES);

        // A block must start here or below to be more than half full.
        let last_block = self.longest - Self::BLOCK_LANES as i32 / 2;
        if first <= last_block && self.live.count_ones() * live.count_ones() <= MOST_PAIRS {
            for at in members(self.live) {
                self.old[at * stride + self.end..][..Self::BLOCK_LANES].fill(Lane::UNREACHED);
            }
            while first <= last_block {
                self.cross_block(sweeps, live, first, offset);
                (first, offset) = (first + Self::BLOCK_LANES as i32, offset + Self::BLOCK_LANES);
            }
        }
        while first <= self.longest {
            let entered = self.enter(first);
            self.best = self.best.max(best_of(entered));
            if sweeps.risky(first, first + Self::LANES - 1) & live == 0 {
                self.store(&by_stretch(&entered), offset);
            } else {
                self.store(&self.sweep(sweeps, &entered, first), offset);
            }
            (first, offset) = (first + Self::LANES, offset + V::LEN);
        }
        debug_assert!(offset + Self::BLOCK_LANES <= stride, "no room for the padding");
        self.store(&[V::splat(simd, Lane::UNREACHED); STRETCHES], offset);

        std::mem::swap(&mut self.old, &mut self.new);
        (self.live, self.end, self.has_glided) = (live, offset, false);
        let is_live = mask32x16::from_bitmask(simd, live);
        self.origins = sweeps.growth + (self.shortest - Self::BLOCK_LANES as i32);
        self.gains = is_live.select(sweeps.gain, i32x16::splat(simd, 0));
        // Beyond any growth, so that the band is empty if no stretch is live.
        let far = i32x16::splat(simd, 1 << 28);
        self.shortest = (self.shortest + is_live.select(sweeps.growth, far).reduce_min()).max(0);
        self.longest += is_live.select(sweeps.growth, -far).reduce_max();
    }

    /// The best score of all, once there is no row left to cross.
    #[inline(always)]
    pub fn finish(mut self) -> i32 {
        while !self.is_empty() {
            self.best = self.best.max(best_of(self.enter(self.shortest)));
            self.shortest += Self::LANES;
        }
        self.best.reduce_max().into()
    }

    /// For each column, the scores on entering it with one vector of lengths from `first`.
    #[inline(always)]
    fn enter(&self, first: i32) -> [V; COLUMNS] {
        debug_assert!(first >= self.shortest && self.shortest >= 0);
        let (simd, stride) = (self.simd, self.stride);
        // A curve that is not live is read at its front, since that costs less than a branch.
        let offsets = (i32x16::splat(simd, first) - self.origins).clamp(0, self.end as i32);
        let is_live = mask32x16::from_bitmask(simd, self.live);
        let offsets = is_live.select(offsets, i32x16::splat(simd, 0));
        // Lanes are read faster from memory than from a register.
        let offsets = black_box(offsets.as_array());
        let curves = &self.old[..STRETCHES * stride];
        let mut swept = [self.best; STRETCHES];
        unroll!(at in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14] {
            let (curve, offset) = (&curves[at * stride..][..stride], offsets[at] as u32 as usize);
            assert!(offset <= stride - V::LEN);
            let stored = V::from_slice(simd, &curve[offset..][..V::LEN]);
            swept[at] = stored + V::Element::cut(self.gains[at]);
        });
        let columns = by_column(&swept);
        if self.has_glided { [best_of(columns); COLUMNS] } else { columns }
    }

    /// For each stretch, the best of the `entered` scores that survive sweeping it.
    #[inline(always)]
    fn sweep(&self, sweeps: &Sweeps<S>, entered: &[V; COLUMNS], first: i32) -> [V; STRETCHES] {
        let unreached = V::splat(self.simd, Lane::UNREACHED);
        // Minus the length, which is the least growth that the snake survives.
        let least =
            V::from_fn(self.simd, |lane| Lane::cut(-(lane as i32))) - V::Element::cut(first);
        let growth = black_box(sweeps.growth.as_array());
        grow(
            entered,
            #[inline(always)]
            |at, scores| least.simd_le(V::Element::cut(growth[at])).select(scores, unreached),
        )
    }

    /// Writes one vector of each new curve.
    #[inline(always)]
    fn store(&mut self, swept: &[V; STRETCHES], offset: usize) {
        let stride = self.stride;
        let curves = &mut self.new[offset..][..(STRETCHES - 1) * stride + V::LEN];
        unroll!(at in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14] {
            swept[at].store_slice(&mut curves[at * stride..][..V::LEN]);
        });
    }

    /// Crosses a row with one block of lengths from `first`, for its `live` stretches alone.
    #[inline(always)]
    fn cross_block(&mut self, sweeps: &Sweeps<S>, live: u64, first: i32, offset: usize) {
        let last = first + Self::BLOCK_LANES as i32 - 1;
        let unreached = [V::splat(self.simd, Lane::UNREACHED); BLOCK];
        // `block` is the best of the `merged` old curves. A wider stretch can often build on it.
        let (mut block, mut merged) = (unreached, 0);
        for at in members(live & sweeps.affordable(last)) {
            let sources = if self.has_glided { self.live } else { self.live & overlapping(at) };
            if merged & !sources != 0 {
                (block, merged) = (unreached, 0);
            }
            self.merge(&mut block, sources & !merged, first);
            merged = sources;
            let curve = &mut self.new[at * self.stride + offset..][..Self::BLOCK_LANES];
            unroll!(part in [0, 1, 2, 3] {
                block[part].store_slice(&mut curve[part * V::LEN..][..V::LEN]);
            });
        }
        // A game that no stretch continues has its score too.
        self.merge(&mut block, self.live & !merged, first);
        self.best = self.best.max(block[0].max(block[1]).max(block[2].max(block[3])));

        // The vectors in which the order of bites may matter are done again, with the test.
        if sweeps.risky(first, last) & live != 0 {
            for part in 0..BLOCK {
                let first = first + part as i32 * Self::LANES;
                if sweeps.risky(first, first + Self::LANES - 1) & live != 0 {
                    let swept = self.sweep(sweeps, &self.enter(first), first);
                    self.store(&swept, offset + part * V::LEN);
                }
            }
        }
    }

    /// Raises `block` to the scores of a set of old `curves`, at the lengths from `first`. Those
    /// must end in a whole block of unreached lanes.
    #[inline(always)]
    fn merge(&self, block: &mut [V; BLOCK], curves: u64, first: i32) {
        for at in members(curves) {
            debug_assert!(
                self.old[at * self.stride + self.end + Self::BLOCK_LANES - 1] == Lane::UNREACHED
            );
            // A block at an offset below 0 ends within the front padding. Its offset wraps around
            // and lands on the end, which holds the same.
            let offset = ((first - self.origins[at]) as u32 as usize).min(self.end);
            let curve = &self.old[at * self.stride + offset..][..Self::BLOCK_LANES];
            unroll!(part in [0, 1, 2, 3] {
                let stored = V::from_slice(self.simd, &curve[part * V::LEN..][..V::LEN]);
                block[part] = block[part].max(stored + V::Element::cut(self.gains[at]));
            });
        }
    }
}
