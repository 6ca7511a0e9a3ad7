//! The best score for one road, in O(L · S / lanes) for a road that sums to S.
//!
//! Values and scores are halved here: treasures are 1, 2, 4 and 8, and the judge's range fits i16.
//!
//! # The DP
//!
//! **Runs.** Only the descending run on top of the bag can still merge, and its sum identifies it:
//! the run 16 4 2 is 22, and taking a 2 is the addition 22 + 2 = 24, the run 16 8. A treasure
//! joins a run that it divides. Otherwise the run is *closed* to it, and the treasure *restarts*,
//! as a run of its own.
//!
//! **Worth.** A run built from ones scores `worth(run)`, and a larger treasure scores `discount`
//! less than its ones would have. A run's score thus depends only on its final sum, and on a
//! constant for each treasure. The module `worth` has a table of both.
//!
//! **State.** Only `run % 8` decides what can join. The rest of the run matters through its final
//! size alone, so the DP settles that in advance. Lane j of plane r holds the best score of a play
//! whose run is r modulo 8, leaving out the worth of r, *if the run were to grow by j treasures of
//! 8*. When smaller ones make up such an eight instead, its discount is refunded:
//!
//! ```text
//! take v, where v divides r:  plane[r + v][j] ← plane[r][j] − discount(v)
//! ... and r + v is 8:         plane[0][j]     ← plane[r][j + 1] − discount(v) + discount(8)
//! restart:                    as from a plane 0 of `score + worth_of_eights(j)`
//! ```
//!
//! Lane 0 is the score as it stands, so a restart needs no maximum across lanes.
//!
//! # What can be left out
//!
//! 1. **Lanes that the road cannot fill.** A play moves down a lane each time its run passes a
//!    multiple of 8, and only lane 0 is ever read. With s still to come, lanes beyond (7 + s) / 8
//!    never reach it. They may hold anything, and what follows is about the other lanes.
//! 2. **Leaving an eight in plane 0.** An eight adds at least 32 to the final worth of a run, and
//!    has a discount of 24. It leaves r alone, so the same treasures can follow. Hence plane 0
//!    takes every eight, and k eights in a row are one shift by k lanes.
//! 3. **Restarts after an eight.** A run that is closed to anything is closed to an eight. So by
//!    rule 2, restarting at the first of a row of eights beats restarting at a later one, or at a
//!    2 or a 4 straight after them.
//! 4. **The maximum in odd planes.** No entry ever falls: it is replaced by a maximum with itself,
//!    or by rule 2 with the same plays and more. Plane r + 1, for an even r, is reached only from
//!    plane r by a one, whose discount is 0. The latest one is thus the best, and the odd planes
//!    are simply the even planes as they were before it.
//! 5. **Ones one at a time.** Let E(t) be the even planes after t ones in a row, so that by rule 4
//!    the odd planes are E(t − 1). Write `up` for the move from each plane to the next even one.
//!    Then E(t + 1) = max(E(t), up E(t − 1)), and as E(t − 1) ≤ E(t),
//!    E(t + 2) = max(E(t + 1), up E(t)) = max(E(t), up E(t)). So E(0) and E(1) each advance by
//!    pairs of ones, without the other.
//!
//! # In scalar form
//!
//! `even[i]` is plane 2i and `odd[i]` is plane 2i + 1. Each line is for every lane j.
//!
//! ```text
//! fresh[j] = worth_of_eights(j);  even[0] = fresh;  every other plane = −∞
//!
//! join(planes, arriving, cost):                  # `arriving` reaches 2, 4, 6 and 8
//!     return [max(planes[0][j], arriving[3][j + 1] − cost + discount(8)),
//!             max(planes[i][j], arriving[i − 1][j] − cost) for i in 1, 2, 3]
//!
//! closed_to(v):
//!     return max(plane[r][0] + worth(r) for r in 1..8 if v does not divide r)
//!
//! offer_ones(count):
//!     after = [even, join(even, odd, 0)]         # E(0) and E(1)
//!     for t in 2..=count:
//!         after[t % 2] = join(after[t % 2], after[t % 2], 0)              # rule 5
//!     even, odd = after[count % 2], after[1 − count % 2]                  # rule 4
//!
//! offer(eights, v):                              # the eights, and then v unless it is 8
//!     restart = closed_to(8 if eights > 0 else v)                         # rule 3
//!     open[j] = max(even[0][j + eights], restart + fresh[j + eights])
//!     if eights > 0:  even[0] = open                                      # rule 2
//!     if v is 2:      even = join(even, [open, even[1], even[2], even[3]], discount(2))
//!     if v is 4:      even = join(even, [−∞, open, −∞, even[2]], discount(4))
//!
//! answer = max(even[0][0], closed_to(8))
//! ```
//!
//! For the road 1 1 4 4, these are lanes 0 and 1 of the planes that some play reaches. A dot is a
//! lane that rule 1 has dropped.
//!
//! | After | Plane 0 | Plane 1 | Plane 2 | Plane 4 | Because |
//! |---|---|---|---|---|---|
//! | nothing | 0, 8 | | | | `fresh` |
//! | 1 1 | 0, 8 | 0, 8 | 0, 8 | | ones are free |
//! | 4 | 0, 8 | 0, 8 | 0, 8 | −4, 4 | a restart from 0 + `worth(2)` = 4, less 8 |
//! | 4 | 20, · | 0, · | 0, · | −4, · | the carry 4 − 8 + 24 |
//!
//! The module `steps` cuts the road into those two calls, and `table` is their vector form.

use fearless_simd::{dispatch, prelude::*, u8x32};

use super::shift::Shift;
use super::steps::{BLOCKS_IN_STRETCH, Step, Steps};
use super::table::{Table, VECTORS_IN_COLUMN};
use super::worth::{discount, worth, worth_of_eights};
use super::{Block, Road};
use crate::problem::lanes::{Buffer, Lane};
use crate::support::isa::Isa;

/// Every road up to this long fits i16, by the bound in [`fits_narrow_lanes`].
///
/// Take a road with m treasures below 8, whose sum holds n eights. Each of the m is at least half
/// an eight short, so n ≤ 500 − m / 2, and `worth_of_eights(n)` is at least 8 · m / 2 below that
/// of 500. Each has a discount at most 4 below the 3 a unit of an eight, which wins back no more.
/// That leaves the worth of a remainder, as the assertion below has it.
const ALWAYS_NARROW: usize = 500;
const _: () = assert!((worth_of_eights(ALWAYS_NARROW) + worth(7)) as i64 <= i16::MAX_SCORE);

pub struct Workspace(Buffer);

impl Default for Workspace {
    /// Has room for any road of the judge's, whose top lane is at most its length.
    fn default() -> Self {
        Workspace(Buffer::with_bytes(ALWAYS_NARROW * VECTORS_IN_COLUMN * size_of::<i16>()))
    }
}

pub fn solve(road: &Road, workspace: &mut Workspace, isa: Isa) -> i64 {
    2 * i64::from(dispatch!(isa.0, simd => choose_lanes(simd, road, &mut workspace.0)))
}

#[inline(always)]
fn choose_lanes<S: Simd>(simd: S, road: &Road, buffer: &mut Buffer) -> i32 {
    match fits_narrow_lanes(road) {
        true => best_score::<S, S::i16s>(simd, &road.blocks, buffer),
        false => best_score::<S, S::i32s>(simd, &road.blocks, buffer),
    }
}

/// Whether i16 holds every lane that matters.
///
/// Joining runs never lowers their worth, and a treasure adds more worth than its discount, so no
/// play beats a single run of everything. A lane is such a play, with whole eights standing in for
/// the treasures to come. That can spare it the discount of up to 7 units, at most 21, and
/// `MAX_SCORE` is further than that below `i16::MAX`.
#[inline(always)]
pub fn fits_narrow_lanes(road: &Road) -> bool {
    road.length <= ALWAYS_NARROW || {
        let halves = road.values().iter().map(|&value| usize::from(value / 2));
        let discounts: i32 = halves.clone().map(discount).sum();
        i64::from(worth(halves.sum::<usize>() | 7) - discounts) <= i16::MAX_SCORE
    }
}

#[inline(always)]
fn half_sum<S: Simd>(simd: S, blocks: &[Block]) -> usize {
    let mut sum = 0;
    for block in blocks {
        let (low, high) = u8x32::from_slice(simd, block).widen();
        sum += usize::from((low + high).reduce_sum());
    }
    sum / 2
}

/// The highest lane that matters while treasures that sum to `remaining` are to come (rule 1).
#[inline(always)]
fn top_lane(remaining: usize) -> usize {
    remaining.div_ceil(8)
}

#[inline(always)]
fn best_score<S: Simd, V: SimdInt<S, Element: Lane>>(
    simd: S,
    blocks: &[Block],
    buffer: &mut Buffer,
) -> i32 {
    let mut remaining = half_sum(simd, blocks);
    let mut table = Table::<S, V>::new(simd, top_lane(remaining), buffer);
    for stretch in blocks.chunks(BLOCKS_IN_STRETCH) {
        table.narrow_to(top_lane(remaining));
        remaining -= half_sum(simd, stretch);
        for step in Steps::of(simd, stretch, Shift::<S, V>::MOST, table.columns()) {
            match step {
                Step::One => table.offer_ones::<0>(1),
                Step::Ones { count } => table.offer_streak_of_ones(count),
                Step::TwoOrFour { eights, is_four } => {
                    table.offer::<2>(eights, 2 << u8::from(is_four));
                }
                Step::Two { eights } => table.offer::<2>(eights, 2),
                Step::Four { eights } => table.offer::<4>(eights, 4),
                Step::Eights { count } => table.offer::<8>(count, 8),
            }
        }
    }
    table.best()
}
