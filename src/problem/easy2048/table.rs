//! The kernel's planes as vectors, and the recurrence on them. The header of `kernel` has the
//! scalar form, with the same names.
//!
//! A *column* is one vector of each plane. The first column, which has lane 0, stays in registers.
//! The others lie in memory, highest first. Lanes move down from column to column, so a step works
//! from the highest, and hands each vector that it moves to the next column as `above`.

use std::mem::replace;

use fearless_simd::prelude::*;

use super::shift::Shift;
use super::worth::{WORTH_OF_FEW_EIGHTS, discount, worth, worth_of_eights};
use crate::problem::lanes::{Buffer, Lane, unroll};

/// In memory a column is two *banks* of four planes, the even and the odd, and then its `fresh`.
/// A one makes the even planes the odd ones, so the banks swap roles instead of being copied.
pub const VECTORS_IN_COLUMN: usize = 9;
const BANK: usize = 4;
const FRESH: usize = 2 * BANK;

/// The pairs of ones that a step for a streak can add to each bank.
const PAIRS: usize = 2;
/// The ones in such a step: the first, and one more for each pair of either bank.
const MOST_ONES: usize = 1 + 2 * PAIRS;

#[derive(Clone, Copy)]
struct Column<V> {
    /// Planes 0, 2, 4 and 6.
    even: [V; BANK],
    /// Planes 1, 3, 5 and 7.
    odd: [V; BANK],
    /// `worth_of_eights(j)` in lane j, which is plane 0 of an empty run.
    fresh: V,
}

pub struct Table<'a, S: Simd, V: SimdInt<S>> {
    simd: S,
    first: Column<V>,
    others: &'a mut [V::Element],
    /// Whether the even planes are in the second bank.
    swapped: bool,
    /// `closed_to(2)`, which depends on the odd planes alone and so changes only with a one.
    closed_to_two: V,
}

impl<'a, S: Simd, V: SimdInt<S, Element: Lane>> Table<'a, S, V> {
    const COLUMN: usize = VECTORS_IN_COLUMN * V::LEN;

    /// The empty bag, in lanes 0 to `top_lane` at least.
    #[inline(always)]
    pub fn new(simd: S, top_lane: usize, buffer: &'a mut Buffer) -> Self {
        let unreached = V::splat(simd, Lane::UNREACHED);
        let fresh = V::from_fn(simd, |lane| Lane::cut(WORTH_OF_FEW_EIGHTS[lane]));
        let even = [fresh, unreached, unreached, unreached];
        let first = Column { even, odd: [unreached; BANK], fresh };

        let others = buffer.lanes::<V::Element>(top_lane / V::LEN * Self::COLUMN);
        for (lanes, index) in others.rchunks_exact_mut(Self::COLUMN).zip(1..) {
            // The bits of a column's first j and of a lane's number do not overlap, so worths add up.
            let fresh = fresh + V::Element::cut(worth_of_eights(index * V::LEN));
            Self::store_bank([fresh, unreached, unreached, unreached], lanes, false);
            Self::store_bank(first.odd, lanes, true);
            Self::store(fresh, lanes, FRESH);
        }
        Table { simd, first, others, swapped: false, closed_to_two: unreached }
    }

    /// Stops working on the columns that lie wholly above `top_lane`.
    #[inline(always)]
    pub fn narrow_to(&mut self, top_lane: usize) {
        let spent = self.others.len() - top_lane / V::LEN * Self::COLUMN;
        self.others = &mut std::mem::take(&mut self.others)[spent..];
    }

    /// The columns that are still worked on.
    #[inline(always)]
    pub fn columns(&self) -> usize {
        1 + self.others.len() / Self::COLUMN
    }

    /// The best score of any play so far.
    #[inline(always)]
    pub fn best(&self) -> i32 {
        self.closed_to::<8>().max(self.first.even[0])[0].into()
    }

    /// Offers `count` ones, at least one.
    #[inline(always)]
    pub fn offer_streak_of_ones(&mut self, mut count: usize) {
        loop {
            let now = count.min(MOST_ONES);
            self.offer_ones::<PAIRS>(now);
            count -= now;
            if count == 0 {
                break;
            }
        }
    }

    /// Offers 1 to `1 + 2 * PAIRS` ones, with no branch on their number.
    #[inline(always)]
    pub fn offer_ones<const PAIRS: usize>(&mut self, count: usize) {
        debug_assert!((1..=1 + 2 * PAIRS).contains(&count));
        let (simd, swapped) = (self.simd, self.swapped);
        let unreached = V::splat(simd, Lane::UNREACHED);
        let mut step = Ones { simd, count, above: unreached, above_pairs: [[unreached; 2]; PAIRS] };
        for lanes in self.others.chunks_exact_mut(Self::COLUMN) {
            let [after_even_count, after_odd_count] =
                step.advance(Self::load(simd, lanes, swapped));
            if PAIRS > 0 {
                Self::store_bank(after_even_count, lanes, swapped);
            }
            Self::store_bank(after_odd_count, lanes, !swapped);
        }
        let [after_even_count, after_odd_count] = step.advance(self.first);

        // The result for all the ones is the even planes, and that for all but the last the odd.
        let is_odd = count % 2 == 1;
        self.swapped ^= is_odd;
        let is_odd = V::Mask::splat(simd, is_odd);
        unroll!(at in [0, 1, 2, 3] {
            self.first.even[at] = is_odd.select(after_odd_count[at], after_even_count[at]);
            self.first.odd[at] = is_odd.select(after_even_count[at], after_odd_count[at]);
        });
        self.closed_to_two = unreached;
        unroll!(plane in [1, 3, 5, 7] {
            let scores = self.first.odd[plane / 2] + V::Element::cut(worth(plane));
            self.closed_to_two = self.closed_to_two.max(scores);
        });
        self.check();
    }

    /// Offers some `eights`, and then a treasure of `value` unless that is 8. `LEAST` is the least
    /// that `value` can be, so only the planes that it divides can change.
    #[inline(always)]
    pub fn offer<const LEAST: usize>(&mut self, eights: usize, value: usize) {
        debug_assert!(value == LEAST || (LEAST, value) == (2, 4));
        debug_assert!(value < 8 || eights > 0);
        let (simd, swapped) = (self.simd, self.swapped);
        let any_eights = V::Mask::splat(simd, LEAST == 8 || eights > 0);
        // Comparing vectors keeps the compiler from turning the choice back into a branch.
        let is_four = V::splat(simd, Lane::cut(value as i32)).simd_eq(V::Element::cut(4));
        let closed = is_four.select(self.closed_to::<4>(), self.closed_to::<2>());
        let closed = any_eights.select(self.closed_to::<8>(), closed);
        let [of_two, of_four] = [discount(2), discount(4)].map(V::Element::cut);
        let mut step = Larger {
            restart: V::splat(simd, closed[0]),
            any_eights,
            shift: Shift::by(simd, eights),
            is_four,
            discount: is_four.select(V::splat(simd, of_four), V::splat(simd, of_two)),
            above: [V::splat(simd, Lane::UNREACHED); 2],
        };
        for lanes in self.others.chunks_exact_mut(Self::COLUMN) {
            let even = step.advance::<LEAST>(simd, Self::load(simd, lanes, swapped));
            unroll!(at in [0, 1, 2, 3] {
                if (2 * at).is_multiple_of(LEAST) {
                    Self::store(even[at], lanes, BANK * usize::from(swapped) + at);
                }
            });
        }
        let even = step.advance::<LEAST>(simd, self.first);
        unroll!(at in [0, 1, 2, 3] {
            if (2 * at).is_multiple_of(LEAST) {
                self.first.even[at] = even[at];
            }
        });
        self.check();
    }

    /// In lane 0, the best score from which a treasure of `VALUE` restarts. If no play has such a
    /// run it is far below zero, and so is any restart from it.
    #[inline(always)]
    fn closed_to<const VALUE: usize>(&self) -> V {
        let mut best = self.closed_to_two;
        // The planes that change most often come last, to shorten the wait for them.
        unroll!(plane in [2, 6, 4] {
            if !plane.is_multiple_of(VALUE) {
                best = best.max(self.first.even[plane / 2] + V::Element::cut(worth(plane)));
            }
        });
        best
    }

    /// The invariants between steps, in the lane that always matters.
    #[inline(always)]
    fn check(&self) {
        let Column { even, odd, .. } = &self.first;
        debug_assert!(even[0][0].into() >= 0, "some play is in plane 0");
        debug_assert!((0..BANK).all(|at| odd[at][0] <= even[at][0]), "no plane ever falls");
        debug_assert!(odd.iter().all(|plane| plane[0] >= Lane::UNREACHED));
        debug_assert!(even.iter().all(|plane| i64::from(plane[0].into()) <= V::Element::MAX_SCORE));
    }

    /// Reads a column. The compiler leaves out the vectors that a step does not use.
    #[inline(always)]
    fn load(simd: S, lanes: &[V::Element], swapped: bool) -> Column<V> {
        let fresh = V::from_slice(simd, &lanes[FRESH * V::LEN..][..V::LEN]);
        let mut column = Column { even: [fresh; BANK], odd: [fresh; BANK], fresh };
        let (even, odd) = (BANK * usize::from(swapped), BANK * usize::from(!swapped));
        unroll!(at in [0, 1, 2, 3] {
            column.even[at] = V::from_slice(simd, &lanes[(even + at) * V::LEN..][..V::LEN]);
            column.odd[at] = V::from_slice(simd, &lanes[(odd + at) * V::LEN..][..V::LEN]);
        });
        column
    }

    #[inline(always)]
    fn store_bank(planes: [V; BANK], lanes: &mut [V::Element], second: bool) {
        unroll!(at in [0, 1, 2, 3] {
            Self::store(planes[at], lanes, BANK * usize::from(second) + at);
        });
    }

    #[inline(always)]
    fn store(vector: V, lanes: &mut [V::Element], at: usize) {
        vector.store_slice(&mut lanes[at * V::LEN..][..V::LEN]);
    }
}

/// The recurrence. `arriving` holds the plays that reach 2, 4, 6 and 8 by paying `cost`.
#[inline(always)]
fn join<S: Simd, V: SimdInt<S, Element: Lane>>(
    simd: S,
    even: [V; BANK],
    arriving: [V; BANK],
    cost: V,
    above: &mut V,
) -> [V; BANK] {
    let carried = arriving[3].slide::<1>(replace(above, arriving[3]));
    let refund = V::splat(simd, Lane::cut(discount(8)));
    [
        even[0].max(carried + (refund - cost)),
        even[1].max(arriving[0] - cost),
        even[2].max(arriving[1] - cost),
        even[3].max(arriving[2] - cost),
    ]
}

/// A step of ones, on its way down the columns.
struct Ones<S, V, const PAIRS: usize> {
    simd: S,
    count: usize,
    /// What the column above carried, by the first one and by each pair.
    above: V,
    above_pairs: [[V; 2]; PAIRS],
}

impl<S: Simd, V: SimdInt<S, Element: Lane>, const PAIRS: usize> Ones<S, V, PAIRS> {
    /// The even planes after the greatest even number of the ones, and after the greatest odd.
    #[inline(always)]
    fn advance(&mut self, Column { even, odd, .. }: Column<V>) -> [[V; BANK]; 2] {
        const { assert!(PAIRS <= 2, "the loop below is unrolled for two") };
        let (simd, free) = (self.simd, V::splat(self.simd, Lane::cut(discount(1))));
        let mut after = [even, join(simd, even, odd, free, &mut self.above)];
        unroll!(pair in [0, 1] {
            unroll!(parity in [0, 1] {
                if pair < PAIRS {
                    let (planes, above) = (after[parity], &mut self.above_pairs[pair][parity]);
                    let joined = join(simd, planes, planes, free, above);
                    let is_offered = V::Mask::splat(simd, parity + 2 * (pair + 1) <= self.count);
                    unroll!(at in [0, 1, 2, 3] {
                        after[parity][at] = is_offered.select(joined[at], planes[at]);
                    });
                }
            });
        });
        after
    }
}

/// A step of treasures larger than one, on its way down the columns.
struct Larger<S: Simd, V: SimdInt<S>> {
    /// The score from which the step's first treasure restarts.
    restart: V,
    any_eights: V::Mask,
    shift: Shift<S, V>,
    /// Whether the treasure after the eights is a 4 rather than a 2, and its discount.
    is_four: V::Mask,
    discount: V,
    /// What the column above moved down, by eights and by a carry.
    above: [V; 2],
}

impl<S: Simd, V: SimdInt<S, Element: Lane>> Larger<S, V> {
    /// The even planes after the step. The odd ones can take nothing but a one.
    #[inline(always)]
    fn advance<const LEAST: usize>(&mut self, simd: S, column: Column<V>) -> [V; BANK] {
        let Column { mut even, fresh, .. } = column;
        let open = even[0].max(self.restart + fresh);
        let open = self.shift.apply(open, replace(&mut self.above[0], open));
        // An empty run may not stay in plane 0: it would let later treasures restart by choice.
        even[0] = self.any_eights.select(open, even[0]);
        if LEAST == 8 {
            return even;
        }
        // `UNREACHED` lies 32 above the least i16, so it does not wrap when `join` takes 8 off.
        let unreached = V::splat(simd, Lane::UNREACHED);
        let by_two = [open, even[1], even[2], even[3]];
        let by_four = [unreached, open, unreached, even[2]];
        let mut arriving = by_two;
        unroll!(at in [0, 1, 2, 3] {
            arriving[at] = self.is_four.select(by_four[at], by_two[at]);
        });
        join(simd, even, arriving, self.discount, &mut self.above[1])
    }
}
