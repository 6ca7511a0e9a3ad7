//! The best score for one board, in O(n · B / lanes) at worst for a board with B beans.
//!
//! The state between rows is the best score for each column and length, as in the plain DP. Most
//! lengths cannot lead to the best score, and three steps keep away from them:
//!
//! 1. [`outlook`](super::outlook) bounds what any state can still score, from the last row up.
//! 2. A *scouting* pass runs the DP on a narrow band of lengths around the most promising state.
//!    Whatever it scores is a real score. If that meets the bound at the start, it is the answer.
//! 3. Otherwise a *proving* pass runs the DP on every length from which the bound allows more
//!    than the best score so far. A state outside that band cannot improve on a score that some
//!    play has, so leaving it out changes nothing.
//!
//! Only the bound's being a true bound matters for the answer. How tight it is, and how well the
//! scout does, affect the time alone.

use fearless_simd::{dispatch, prelude::*};

use super::frontier::{Frontier, Sweeps};
use super::outlook::{Outlook, look_ahead};
use super::{COLUMNS, Row, START_COLUMN, START_LENGTH, Snake};
use crate::problem::Problem;
use crate::problem::lanes::{Buffer, Lane};
use crate::support::isa::Isa;

/// The lengths that the scout keeps beyond those that its leader can reach, and its most in all.
const SCOUT_MARGIN: i32 = 18;
const SCOUT_WIDTH: i32 = 128;
/// The proving pass trims its band at every this many rows, since doing so costs half a row.
const TRIM_INTERVAL: usize = 4;
/// The most lengths that one trim takes off the top of a band.
const TRIMMED_TOP: i32 = 200;

pub struct Workspace {
    scores: Buffer,
    outlooks: Vec<Outlook>,
}

impl Default for Workspace {
    fn default() -> Self {
        // Twice 15 curves of the judge's 10,004 lengths, in narrow lanes.
        Workspace {
            scores: Buffer::with_bytes(620_000),
            outlooks: Vec::with_capacity(Snake::JUDGE_SIZE + 1),
        }
    }
}

pub fn solve(rows: &[Row], workspace: &mut Workspace, isa: Isa) -> i64 {
    dispatch!(isa.0, simd => choose_lanes(simd, rows, workspace)).into()
}

/// No length or score passes the supply, which is the first length and all the beans. A lane that
/// no play reaches starts far below zero, and can rise by at most twice that.
pub fn fits_narrow_lanes(supply: i32) -> bool {
    2 * i64::from(supply) <= i16::MAX_SCORE
}

#[inline(always)]
fn choose_lanes<S: Simd>(
    simd: S,
    rows: &[Row],
    Workspace { scores, outlooks }: &mut Workspace,
) -> i32 {
    let supply = START_LENGTH + rows.iter().map(Row::beans).sum::<i32>();
    let outlooks = look_ahead(simd, rows, supply, outlooks);
    let ceiling = outlooks[0].bound(START_COLUMN, START_LENGTH).min(supply);
    let search = Search { rows, outlooks, supply, ceiling };
    match fits_narrow_lanes(supply) {
        true => search.best_score::<S, S::i16s>(simd, scores),
        false => search.best_score::<S, S::i32s>(simd, scores),
    }
}

struct Search<'a> {
    rows: &'a [Row],
    outlooks: &'a [Outlook],
    supply: i32,
    /// No play scores more.
    ceiling: i32,
}

impl Search<'_> {
    #[inline(always)]
    fn best_score<S: Simd, V: SimdInt<S, Element: Lane>>(
        &self,
        simd: S,
        buffer: &mut Buffer,
    ) -> i32 {
        match self.scout::<S, V>(simd, buffer) {
            found if found == self.ceiling => found,
            found => self.prove::<S, V>(simd, buffer, found),
        }
    }

    /// A last row that nothing survives, before which the final scores are read.
    #[inline(always)]
    fn dead_end(&self) -> Row {
        Row { cells: [-self.supply - 1; COLUMNS], walls: 0 }
    }

    #[inline(always)]
    fn scout<S: Simd, V: SimdInt<S, Element: Lane>>(&self, simd: S, buffer: &mut Buffer) -> i32 {
        let lanes = V::LEN as i32;
        let mut frontier = Frontier::<S, V>::new(simd, buffer, SCOUT_WIDTH, 0);
        for (row, outlook) in self.rows.iter().chain([&self.dead_end()]).zip(self.outlooks) {
            let sweeps = Sweeps::of(simd, row, self.supply, frontier.longest);
            if frontier.glide(&sweeps) {
                continue;
            }
            // The length whose bound is highest, and that bound less the ceiling.
            let (mut leader, mut lead) = (0, i32::MIN);
            let longest = frontier.longest;
            frontier.cross::<true>(
                &sweeps,
                #[inline(always)]
                |columns, length| {
                    let bounds = outlook.bounds(simd, columns, length, self.ceiling);
                    let highest = bounds.reduce_max();
                    let tied = bounds.simd_eq(highest).to_bitmask();
                    let middle =
                        length + (tied.trailing_zeros() + 63 - tied.leading_zeros()) as i32 / 2;
                    leader = std::hint::select_unpredictable(highest.into() > lead, middle, leader);
                    lead = lead.max(highest.into());
                },
            );
            if sweeps.live == 0 || lead < -self.ceiling {
                break;
            }
            // Whole vectors around the leader's ways through the row, less any that cost a lot.
            let spread = (sweeps.most - sweeps.least).min(SCOUT_WIDTH - 1 - SCOUT_MARGIN);
            let width = (spread + SCOUT_MARGIN) / lanes * lanes + lanes;
            let top = leader + sweeps.most + (width - spread) / 2;
            frontier.longest = top.max(width - 1).min(longest + sweeps.most);
            frontier.shortest = (frontier.longest - width + 1).max(0);
        }
        frontier.best_score()
    }

    #[inline(always)]
    fn prove<S: Simd, V: SimdInt<S, Element: Lane>>(
        &self,
        simd: S,
        buffer: &mut Buffer,
        known: i32,
    ) -> i32 {
        let mut frontier = Frontier::<S, V>::new(simd, buffer, self.supply + 1, known);
        let mut crossed = 0;
        for (row, outlook) in self.rows.iter().chain([&self.dead_end()]).zip(self.outlooks) {
            let sweeps = Sweeps::of(simd, row, self.supply, frontier.longest);
            if frontier.glide(&sweeps) {
                continue;
            }
            crossed += 1;
            let to_beat = (crossed % TRIM_INTERVAL == 0).then(
                #[inline(always)]
                || frontier.best_score() - self.ceiling,
            );
            let longest = frontier.longest;
            let (mut low, mut high) =
                if to_beat.is_some() { (longest + 1, -1) } else { (frontier.shortest, longest) };
            frontier.cross::<false>(
                &sweeps,
                #[inline(always)]
                |columns, length| {
                    // Only the two ends of the band are trimmed, so its middle is not looked at.
                    let Some(to_beat) = to_beat else { return };
                    if low <= high && length + TRIMMED_TOP < longest {
                        high = length + V::LEN as i32 - 1;
                        return;
                    }
                    let hopeful = outlook
                        .bounds(simd, columns, length, self.ceiling)
                        .simd_gt(V::Element::cut(to_beat))
                        .to_bitmask();
                    if hopeful != 0 {
                        low = low.min(length + hopeful.trailing_zeros() as i32);
                        high = longest.min(length + hopeful.ilog2() as i32);
                    }
                },
            );
            if sweeps.live == 0 || high < low {
                break;
            }
            (frontier.shortest, frontier.longest) =
                ((low + sweeps.least).max(0), high + sweeps.most);
        }
        frontier.best_score()
    }
}
