//! The best score for one board, in O(n · B / lanes) at worst for a board with B beans.
//!
//! The state between rows is the best score for each column and length, as in the plain DP. Most
//! lengths cannot lead to the best score. The kernel finds a good game cheaply, and then runs the
//! DP only on the lengths that could still beat it:
//!
//! ```text
//! bound(row, column, length) = no less than what that state can still score     (outlook.rs)
//! known = the score of one game that follows the bound                          (greedy.rs)
//! for start in [that game 6 rows from the end, 20 rows from the end, the first row]:
//!     if known = bound(the first state): stop
//!     known = search(start, known)
//!
//! search(start, known):                                                         (frontier.rs)
//!     band = the length of start
//!     for each row from there:
//!         now and then, take off both ends of the band every length at which
//!             score + bound ≤ known in all columns
//!         cross the row with the lengths of the band, raising known to every score met
//! ```
//!
//! # Why the answer is exact
//!
//! `known` is always the score of a real game, so it is never too high. Suppose that it ends too
//! low, and take a best game. At each of that game's states, score + bound ≥ the answer > `known`.
//! So the search from the first row trims none of them, follows the game to its end, and raises
//! `known` to its score, which is a contradiction.
//!
//! That rests on three things: the bound is a true bound, the greedy game obeys the rules, and a
//! row is crossed correctly. The tests below hold each to the plain DP on its own. How tight the
//! bound is, how well the greedy game does, and the constants in this file affect the time alone.

use fearless_simd::{dispatch, prelude::*};

use super::frontier::{Frontier, MOST_NARROW_SUPPLY};
use super::greedy::{self, Position};
use super::outlook::{Outlook, look_ahead};
use super::sweeps::Sweeps;
use super::{Row, START_COLUMN, START_LENGTH, Snake};
use crate::problem::Problem;
use crate::problem::lanes::{Buffer, Lane};
use crate::support::isa::Isa;

/// How many of the greedy game's last rows each search plays again. That game loses most near the
/// end, where the length has to be spent exactly. The last search covers any board whole.
const REPLAYED_ROWS: [usize; 3] = [6, 20, usize::MAX];
/// The band is trimmed at every this many rows, since a trim costs as much as a narrow row.
const TRIM_INTERVAL: usize = 5;

pub struct Workspace {
    scores: Buffer,
    outlooks: Vec<Outlook>,
    trail: Vec<Position>,
}

impl Default for Workspace {
    fn default() -> Self {
        Workspace {
            // Twice 15 curves in narrow lanes. Only the pages that a board uses are touched.
            scores: Buffer::with_bytes(1_010_000),
            outlooks: Vec::with_capacity(Snake::JUDGE_SIZE + 1),
            trail: Vec::with_capacity(Snake::JUDGE_SIZE + 1),
        }
    }
}

pub fn solve(rows: &[Row], workspace: &mut Workspace, isa: Isa) -> i64 {
    let Workspace { scores, outlooks, trail } = workspace;
    let survey = Survey::of(rows, outlooks, isa);
    let ceiling = survey.outlooks[0].bound(START_COLUMN, START_LENGTH).min(survey.supply);
    let mut known = survey.play_greedily(trail);
    for replayed in REPLAYED_ROWS {
        if known == ceiling {
            break;
        }
        let first_row = rows.len().saturating_sub(replayed);
        // The greedy game may have ended before that row.
        if let Some(&start) = trail.get(first_row) {
            known = survey.search(start, known, scores);
        }
        if first_row == 0 {
            break;
        }
    }
    debug_assert!(known <= ceiling, "a game scores {known}, above the bound of {ceiling}");
    known.into()
}

/// A board, with what is known of it before any game is played.
struct Survey<'a> {
    rows: &'a [Row],
    /// The first length and all the beans. No game's length and score add up to more.
    supply: i32,
    outlooks: &'a [Outlook],
    isa: Isa,
}

impl<'a> Survey<'a> {
    fn of(rows: &'a [Row], outlooks: &'a mut Vec<Outlook>, isa: Isa) -> Self {
        let supply = dispatch!(isa.0, simd => look_ahead(simd, rows, outlooks));
        Survey { rows, supply, outlooks: &outlooks[..=rows.len()], isa }
    }

    fn play_greedily(&self, trail: &mut Vec<Position>) -> i32 {
        let Survey { rows, supply, outlooks, isa } = *self;
        dispatch!(isa.0, simd => greedy::play(simd, rows, supply, outlooks, trail))
    }

    /// The best score of any game that passes through `start`, or `known` if that is higher.
    fn search(&self, start: Position, known: i32, buffer: &mut Buffer) -> i32 {
        dispatch!(self.isa.0, simd => self.choose_lanes(simd, start, known, buffer))
    }

    #[inline(always)]
    fn choose_lanes<S: Simd>(
        &self,
        simd: S,
        start: Position,
        known: i32,
        buffer: &mut Buffer,
    ) -> i32 {
        if self.supply <= MOST_NARROW_SUPPLY {
            self.search_in_lanes::<S, S::i16s>(simd, start, known, buffer)
        } else {
            self.search_in_lanes::<S, S::i32s>(simd, start, known, buffer)
        }
    }

    #[inline(always)]
    fn search_in_lanes<S: Simd, V: SimdInt<S, Element: Lane>>(
        &self,
        simd: S,
        start: Position,
        known: i32,
        buffer: &mut Buffer,
    ) -> i32 {
        let mut frontier = Frontier::<S, V>::new(simd, buffer, self.supply, start, known);
        let mut untrimmed_rows = 0;
        for (row, outlook) in self.rows[start.row..].iter().zip(&self.outlooks[start.row..]) {
            let sweeps = Sweeps::of(simd, row, self.supply);
            if sweeps.is_open {
                frontier.glide(row.beans());
                continue;
            }
            untrimmed_rows += 1;
            if untrimmed_rows == TRIM_INTERVAL {
                frontier.trim(outlook);
                untrimmed_rows = 0;
            }
            if frontier.is_empty() {
                break;
            }
            frontier.cross(&sweeps);
        }
        frontier.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::super::stretch::columns_of;
    use super::super::tests::{hoarded, wild};
    use super::super::{Board, COLUMNS, plain};
    use super::*;
    use crate::problem::testing::{cases, text};

    /// The best score of a game that enters the first of `rows` in `column` with `length`.
    fn best_from(rows: &[Row], column: usize, length: i32) -> i32 {
        let mut columns = std::array::from_fn(|_| vec![i32::MIN / 2; length as usize + 1]);
        columns[column][length as usize] = 0;
        let start = plain::Frontier { columns, best: 0 };
        rows.iter().fold(start, |frontier, row| plain::cross(&frontier, row)).best
    }

    fn on_every_isa(board: &Board, mut check: impl FnMut(&Survey)) {
        for isa in Isa::available() {
            check(&Survey::of(&board.rows, &mut Vec::new(), isa));
        }
    }

    #[test]
    fn no_state_scores_more_than_its_bound() {
        for board in cases::<Snake>(100, 6).chain(wild(300, 6)) {
            let mut longest = START_LENGTH;
            for (at, row) in board.rows.iter().enumerate() {
                let lengths = [0, 1, longest / 3, longest / 2, longest - 1, longest];
                for (length, column) in lengths.into_iter().zip((at..).map(|at| at % COLUMNS)) {
                    let best = best_from(&board.rows[at..], column, length);
                    on_every_isa(&board, |survey| {
                        let bound = survey.outlooks[at].bound(column, length);
                        assert!(bound >= best, "{at} {column} {length}\n{}", text::<Snake>(&board));
                    });
                }
                longest += row.beans();
            }
        }
    }

    #[test]
    fn the_plain_dp_reaches_every_position_of_the_greedy_game() {
        for board in cases::<Snake>(500, 30).chain(wild(1500, 30)) {
            let mut frontiers = vec![plain::start()];
            for row in &board.rows {
                frontiers.push(plain::cross(&frontiers[frontiers.len() - 1], row));
            }
            on_every_isa(&board, |survey| {
                let mut trail = Vec::new();
                let score = survey.play_greedily(&mut trail);
                assert!(score <= frontiers[board.rows.len()].best, "{}", text::<Snake>(&board));
                for (at, frontier) in trail.iter().zip(&frontiers) {
                    for column in (0..COLUMNS).filter(|c| columns_of(at.stretch) >> c & 1 == 1) {
                        let best = frontier.columns[column][at.length as usize];
                        assert!(at.score <= best, "{at:?}\n{}", text::<Snake>(&board));
                    }
                }
            });
        }
    }

    /// With one point to gain, the trims cut as close to the best game as they ever can. With
    /// nothing known, the bands are at their widest. No greedy game hides a loss in either.
    #[test]
    fn a_search_finds_the_answer_from_any_known_score() {
        let mut buffer = Buffer::with_bytes(0);
        for board in cases::<Snake>(600, 60).chain(wild(1500, 40)).chain(hoarded(1000, 24)) {
            let answer = plain::solve(&board.rows) as i32;
            on_every_isa(&board, |survey| {
                for known in [0, (answer - 1).max(0)] {
                    let found = survey.search(Position::START, known, &mut buffer);
                    assert_eq!(
                        found,
                        answer,
                        "{}, {known}:\n{}",
                        survey.isa,
                        text::<Snake>(&board)
                    );
                }
            });
        }
    }
}
