//! One good game, found by following the bound.
//!
//! ```text
//! for each row:
//!     options = the worthwhile stretches that the snake can sweep from where it stands
//!     if there are none: take back the last row's choice, and try another there
//!     sweep the option after which score + bound is highest
//! ```
//!
//! That highest value is the game's *hope*. It never rises, and in most rows some option keeps it.
//! Such an option is looked for first, at the one price that was tightest before, and only if that
//! fails is every option weighed at every price.
//!
//! The answer depends only on the options being legal, not on which one is chosen.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use super::outlook::{Outlook, POINT};
use super::stretch::{SLOTS, columns_of, members, stretch, sweepable};
use super::sweeps::Sweeps;
use super::{Row, START_COLUMN, START_LENGTH};

/// The most choices that one game takes back. The bound does not see every dead end.
const MOST_RETREATS: usize = 16;
/// The length that the snake keeps in hand when it could as well spend it now as later.
const RESERVE: i32 = 200;

/// A game between two rows.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The row that is entered next.
    pub row: usize,
    /// The stretch swept last. The snake can leave it by any column.
    pub stretch: usize,
    pub length: i32,
    pub score: i32,
    /// The set of stretches of the next row that led to a dead end.
    dead_ends: u64,
}

impl Position {
    pub const START: Position = Position {
        row: 0,
        stretch: stretch(START_COLUMN, START_COLUMN),
        length: START_LENGTH,
        score: 0,
        dead_ends: 0,
    };
}

/// The highest score met. `trail` gets the position before each row, as far as the game went.
#[inline(always)]
pub fn play<S: Simd>(
    simd: S,
    rows: &[Row],
    supply: i32,
    outlooks: &[Outlook],
    trail: &mut Vec<Position>,
) -> i32 {
    let mut at = Position::START;
    trail.clear();
    trail.push(at);
    let (mut best, mut retreats) = (0, 0);
    // Nothing keeps this hope, so the first row weighs every option.
    let (mut hope, mut price) = (i32::MAX, 0);
    while at.row < rows.len() {
        let (sweeps, outlook) = (Sweeps::of(simd, &rows[at.row], supply), &outlooks[at.row + 1]);
        // A stretch that crosses a wall is not worthwhile, and nor is any that grows from it.
        let options = sweepable(columns_of(at.stretch), sweeps.affordable(at.length))
            & sweeps.worthwhile
            & !at.dead_ends;
        if options == 0 {
            if at.row == 0 || retreats == MOST_RETREATS {
                break;
            }
            trail.pop();
            trail[at.row - 1].dead_ends |= 1 << at.stretch;
            at = trail[at.row - 1];
            (hope, retreats) = (i32::MAX, retreats + 1);
            continue;
        }

        let (lengths, scores) = (sweeps.growth + at.length, sweeps.gain + at.score);
        let hopes = outlook.bounds_by_stretch(price, lengths) + (scores << POINT);
        let keeping = hopes.simd_ge(hope).to_bitmask() & options;
        // Among equals a wider stretch breaks more bricks. A snake that leaves all its spending to
        // the last rows seldom comes out even.
        let (narrowest, widest) = (keeping.trailing_zeros(), (keeping | 1).ilog2());
        let spends = outlook.is_plentiful(at.length - RESERVE);
        let mut chosen = select_unpredictable(spends, widest, narrowest) as usize % SLOTS;
        let bounds = outlook.bounds_by_price(simd, chosen, lengths[chosen]);
        if keeping == 0 || bounds.simd_lt(hope - (scores[chosen] << POINT)).any_true() {
            hope = i32::MIN;
            for option in members(options) {
                let bounds = outlook.bounds_by_price(simd, option, lengths[option]);
                let bound = bounds.reduce_min();
                let tightest = bounds.simd_eq(bound).to_bitmask().ilog2() as usize;
                let offer = (bound + (scores[option] << POINT), option, tightest);
                (hope, chosen, price) =
                    select_unpredictable(offer.0 > hope, offer, (hope, chosen, price));
            }
        }
        debug_assert!(options >> chosen & 1 == 1);

        at = Position {
            row: at.row + 1,
            stretch: chosen,
            length: lengths[chosen],
            score: scores[chosen],
            dead_ends: 0,
        };
        debug_assert!(at.length >= 0 && at.length + at.score <= supply);
        best = best.max(at.score);
        trail.push(at);
    }
    best
}
