//! The best score for one road, in O(L · S / lanes) for a road that sums to S.
//!
//! Values and scores are halved here: treasures are 1, 2, 4 and 8, and the judge's range fits i16.
//!
//! **Runs.** Only the descending run on top of the bag can still merge, and its sum identifies it:
//! the run 16 4 2 is 22, and taking a 2 is the addition 22 + 2 = 24, the run 16 8. A treasure
//! joins a run that it divides. Otherwise it *restarts*, as a run of its own.
//!
//! **Worth.** A run built from ones scores `worth(run)`, and a larger treasure scores `discount`
//! less than its ones would have. A run's score thus depends only on its final sum, and on a
//! constant for each treasure.
//!
//! **State.** Only `run % 8` decides what can join. The rest of the run matters through its final
//! size alone, so the DP settles that in advance. Lane j of plane r holds the best score of a play
//! whose run is r modulo 8, *if it were to grow by j more eights*, leaving out the worth of r:
//!
//! ```text
//! take v, where v divides r:  plane[r + v][j] ← plane[r][j] − discount(v)
//! ... and r + v is 8:         plane[0][j]     ← plane[r][j + 1] − discount(v) + discount(8)
//! take an 8:                  plane[0][j]     ← plane[0][j + 1]
//! restart:                    as from a plane 0 of `score + worth_of_eights(j)`
//! ```
//!
//! Lane 0 is the score as it stands, so a restart needs no maximum across lanes. Only the lanes
//! that the rest of the road can fill are worked on. Those beyond never reach lane 0, and may hold
//! anything. A *column* is one vector of each plane.
//!
//! **Eights.** An eight adds at least 32 to the final worth of a run, and has a discount of 24.
//! It leaves r alone, so the same treasures can follow. Hence plane 0 takes every eight, and k
//! eights in a row are one shift by k lanes. For the same reason, restarting at the first of them
//! beats restarting at a later one, or at a 2 or a 4 straight after them.
//!
//! A mispredicted branch costs as much as a step, so eights ride along in the step of a 2 or a 4
//! that follows them, as a shift that is often by no lanes.

use fearless_simd::{dispatch, prelude::*, u8x64};

use crate::problem::lanes::{Buffer, Lane, unroll};
use crate::support::isa::Isa;

const PLANES: usize = 8;
/// A column holds the planes, and then what its lanes' eights score as a run of their own.
const WORTH: usize = PLANES;
const COLUMN: usize = PLANES + 1;
/// The treasures that are looked at together, as bit sets.
const STRETCH: usize = 64;

pub struct Workspace(Buffer);

impl Default for Workspace {
    fn default() -> Self {
        Workspace(Buffer::with_bytes(512 * COLUMN * size_of::<i16>()))
    }
}

/// What a run scores if it is built from ones: a tile of 2^k has been scored at k + 1 sizes.
const fn worth(mut run: usize) -> i32 {
    let mut total = 0;
    while run != 0 {
        let bit = run.trailing_zeros();
        total += (bit + 1) << bit;
        run &= run - 1;
    }
    total as i32
}

/// The merges that a treasure forgoes by arriving whole.
const fn discount(value: usize) -> i32 {
    worth(value) - value as i32
}

const fn worth_of_eights(count: usize) -> i32 {
    worth(8 * count) - discount(8) * count as i32
}

const WORTH_OF_FEW_EIGHTS: [i32; 32] = {
    let (mut table, mut count) = ([0; 32], 0);
    while count < table.len() {
        table[count] = worth_of_eights(count);
        count += 1;
    }
    table
};

pub fn solve(road: &[u8], workspace: &mut Workspace, isa: Isa) -> i64 {
    2 * i64::from(dispatch!(isa.0, simd => choose_lanes(simd, road, &mut workspace.0)))
}

#[inline(always)]
fn choose_lanes<S: Simd>(simd: S, road: &[u8], buffer: &mut Buffer) -> i32 {
    match fits_narrow_lanes(road) {
        true => best_score::<S, S::i16s>(simd, road, buffer),
        false => best_score::<S, S::i32s>(simd, road, buffer),
    }
}

/// No lane that matters beats a single run of everything. That holds for any road of the judge's.
#[inline(always)]
pub fn fits_narrow_lanes(road: &[u8]) -> bool {
    road.len() <= 500 || {
        let discounts: i32 = road.iter().map(|&value| discount(usize::from(value / 2))).sum();
        i64::from(worth(half_sum(road) | 7) - discounts) <= i16::MAX_SCORE
    }
}

#[inline(always)]
fn half_sum(values: &[u8]) -> usize {
    values.iter().map(|&value| u32::from(value)).sum::<u32>() as usize / 2
}

#[inline(always)]
fn best_score<S: Simd, V: SimdInt<S, Element: Lane>>(
    simd: S,
    road: &[u8],
    buffer: &mut Buffer,
) -> i32 {
    // A road too short to need a second column is spared the sums.
    let is_short = road.len() < V::LEN;
    let mut remaining = if is_short { 0 } else { half_sum(road) };
    let lanes_for = |remaining: usize| remaining.div_ceil(PLANES) / V::LEN * COLUMN * V::LEN;

    // The first column stays in registers. The others lie in memory, highest first.
    let low = V::from_fn(simd, |lane| Lane::cut(WORTH_OF_FEW_EIGHTS[lane]));
    let mut first = empty_bag(simd, low);
    let others = buffer.lanes::<V::Element>(lanes_for(remaining));
    for (lanes, index) in others.rchunks_exact_mut(COLUMN * V::LEN).zip(1..) {
        // The bits of a column's first j and of a lane's number do not overlap, so worths add up.
        let column = empty_bag(simd, low + V::Element::cut(worth_of_eights(index * V::LEN)));
        unroll!(at in [0, 1, 2, 3, 4, 5, 6, 7, 8] {
            column[at].store_slice(&mut lanes[at * V::LEN..][..V::LEN]);
        });
    }

    // Where a step ends even inside a row of eights, since a shift has its limit.
    let breaks =
        (0..STRETCH).rev().step_by(Shift::<S, V>::MOST).fold(0_u64, |set, at| set | 1 << at);
    for stretch in road.chunks(STRETCH) {
        let mut values = [0; STRETCH];
        values[..stretch.len()].copy_from_slice(stretch);
        let spent = others.len() - lanes_for(remaining);
        let others = &mut others[spent..];
        if !is_short {
            remaining -= half_sum(&values);
        }
        let values = u8x64::from_slice(simd, &values);
        let (ones, twos) = (values.simd_eq(2).to_bitmask(), values.simd_eq(4).to_bitmask());
        let (fours, eights) = (values.simd_eq(8).to_bitmask(), values.simd_eq(16).to_bitmask());
        let riding = eights & (twos | fours | eights) >> 1 & !breaks;
        let (mut ends, mut start) = ((ones | twos | fours | eights) & !riding, 0);
        while ends != 0 {
            // Tests of bits, unlike a jump table, show at once that a branch was mispredicted.
            let end = ends & ends.wrapping_neg();
            let before = end.trailing_zeros() as usize - start;
            (ends, start) = (ends ^ end, start + before + 1);
            if end & ones != 0 {
                step::<S, V, 1>(simd, &mut first, others, 0);
            } else if end & twos != 0 {
                step::<S, V, 2>(simd, &mut first, others, before);
            } else if end & fours != 0 {
                step::<S, V, 4>(simd, &mut first, others, before);
            } else {
                step::<S, V, 8>(simd, &mut first, others, before + 1);
            }
        }
    }
    closed_to::<S, V, 8>(&first).max(first[0])[0].into()
}

#[inline(always)]
fn empty_bag<S: Simd, V: SimdInt<S, Element: Lane>>(simd: S, worth: V) -> [V; COLUMN] {
    let mut column = [V::splat(simd, Lane::UNREACHED); COLUMN];
    (column[0], column[WORTH]) = (worth, worth);
    column
}

/// In lane 0, the best score from which a treasure of `VALUE` restarts. If no play has such a run
/// it is far below zero, and so is any restart from it.
#[inline(always)]
fn closed_to<S: Simd, V: SimdInt<S, Element: Lane>, const VALUE: usize>(first: &[V; COLUMN]) -> V {
    let mut best = first[1] + V::Element::cut(worth(1));
    unroll!(plane in [3, 5, 7, 2, 6, 4] {
        if !plane.is_multiple_of(VALUE) {
            best = best.max(first[plane] + V::Element::cut(worth(plane)));
        }
    });
    best
}

/// Offers some `eights`, and then a treasure of `VALUE` unless that is 8. A 1 comes without eights.
#[inline(always)]
fn step<S: Simd, V: SimdInt<S, Element: Lane>, const VALUE: usize>(
    simd: S,
    first: &mut [V; COLUMN],
    others: &mut [V::Element],
    eights: usize,
) {
    let unreached = V::splat(simd, Lane::UNREACHED);
    let any_eights = V::Mask::splat(simd, VALUE == 8 || eights > 0);
    let closed = any_eights.select(closed_to::<S, V, 8>(first), closed_to::<S, V, VALUE>(first));
    let (restart, shift) = (V::splat(simd, closed[0]), Shift::by(simd, eights));
    let mut step = Step { restart, any_eights, shift, above: [unreached; 2] };
    for lanes in others.chunks_exact_mut(COLUMN * V::LEN) {
        let mut column = [unreached; COLUMN];
        unroll!(at in [0, 1, 2, 3, 4, 5, 6, 7, 8] {
            column[at] = V::from_slice(simd, &lanes[at * V::LEN..][..V::LEN]);
        });
        step.advance::<VALUE>(&mut column);
        unroll!(plane in [0, 1, 2, 3, 4, 5, 6, 7] {
            if plane.is_multiple_of(VALUE) {
                column[plane].store_slice(&mut lanes[plane * V::LEN..][..V::LEN]);
            }
        });
    }
    step.advance::<VALUE>(first);
}

struct Step<S: Simd, V: SimdInt<S>> {
    /// The score from which the step's first treasure restarts.
    restart: V,
    any_eights: V::Mask,
    shift: Shift<S, V>,
    /// The vectors of the column above whose low lanes move down, by eights and by a carry.
    above: [V; 2],
}

impl<S: Simd, V: SimdInt<S, Element: Lane>> Step<S, V> {
    /// The recurrence, in one column.
    #[inline(always)]
    fn advance<const VALUE: usize>(&mut self, column: &mut [V; COLUMN]) {
        let mut moving = column[0];
        if VALUE > 1 {
            let joinable = column[0].max(self.restart + column[WORTH]);
            moving = self.shift.apply(joinable, std::mem::replace(&mut self.above[0], joinable));
            // An empty run may not stay in plane 0: it would let later treasures restart by choice.
            column[0] = self.any_eights.select(moving, column[0]);
        }
        if VALUE < 8 {
            unroll!(plane in [1, 2, 3, 4, 5, 6, 7] {
                if plane.is_multiple_of(VALUE) {
                    let moved = moving - V::Element::cut(discount(VALUE));
                    moving = column[plane];
                    column[plane] = moving.max(moved);
                }
            });
            let carried = moving.slide::<1>(std::mem::replace(&mut self.above[1], moving));
            column[0] = column[0].max(carried + V::Element::cut(discount(8) - discount(VALUE)));
        }
    }
}

/// A move of lanes downwards, by a count that is known only at run time.
struct Shift<S: Simd, V: SimdInt<S>> {
    order: V::ByteVector,
    from_above: <V::ByteVector as SimdBase<S>>::Mask,
}

impl<S: Simd, V: SimdInt<S, Element: Lane>> Shift<S, V> {
    /// Only AVX-512 shuffles two whole vectors at once. The others shuffle within 16-byte blocks.
    const WHOLE: bool = V::ByteVector::LEN == 64;
    const MOST: usize = if Self::WHOLE { V::LEN } else { 16 / size_of::<V::Element>() };

    #[inline(always)]
    fn by(simd: S, lanes: usize) -> Self {
        let bytes = (lanes * size_of::<V::Element>()) as u8;
        let own =
            V::ByteVector::from_fn(simd, |at| if Self::WHOLE { at as u8 } else { at as u8 % 16 });
        let order = own + bytes;
        let wrapped = order.simd_ge(16).select(order - 16, order);
        Shift { order: if Self::WHOLE { order } else { wrapped }, from_above: own.simd_lt(bytes) }
    }

    #[inline(always)]
    fn apply(&self, vector: V, above: V) -> V {
        if Self::WHOLE {
            return vector.concat_swizzle_dyn(above, self.order);
        }
        let next_blocks = vector.to_bytes().slide::<16>(above.to_bytes());
        V::from_bytes(
            self.from_above
                .select(next_blocks, vector.to_bytes())
                .swizzle_dyn_within_blocks(self.order),
        )
    }
}
