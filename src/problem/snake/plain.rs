//! The published DP, in O(n · B) for a board with B beans.
//!
//! Within a row the snake has always swept one stretch of columns, and may stand anywhere in it.
//! The stretch grows by a cell at either end.

use std::array;

use super::{COLUMNS, Row, START_COLUMN, START_LENGTH};

/// The best score for each length. A negative score is a length that no play has.
pub type Scores = Vec<i32>;

const UNREACHED: i32 = i32::MIN / 2;

/// The state between two rows.
#[derive(Clone)]
pub struct Frontier {
    pub columns: [Scores; COLUMNS],
    /// The highest score so far.
    pub best: i32,
}

/// `swept[left][right]`: the scores after sweeping exactly those columns.
pub type Swept = [[Scores; COLUMNS]; COLUMNS];

pub fn start() -> Frontier {
    let mut columns = array::from_fn(|_| vec![UNREACHED; START_LENGTH as usize + 1]);
    columns[START_COLUMN][START_LENGTH as usize] = 0;
    Frontier { columns, best: 0 }
}

/// The length and the score that `cell` adds.
pub fn effect(cell: i32) -> (i32, i32) {
    (cell, (-cell).max(0))
}

/// Raises `after` to the scores of `before`, once `cell` has acted.
fn step_on(cell: i32, before: &[i32], after: &mut [i32]) {
    let (growth, gain) = effect(cell);
    let survivors = before.iter().skip((-growth).max(0) as usize);
    for (new, old) in after.iter_mut().skip(growth.max(0) as usize).zip(survivors) {
        *new = (*new).max(old + gain);
    }
}

/// The stretches that `left..=right` can have grown from, each with the column that it added.
pub fn origins(
    row: &Row,
    left: usize,
    right: usize,
) -> impl Iterator<Item = (usize, usize, usize)> {
    let leftwards = (!row.has_wall_right_of(left)).then_some((left + 1, right, left));
    let rightwards = (!row.has_wall_right_of(right - 1)).then_some((left, right - 1, right));
    leftwards.into_iter().chain(rightwards)
}

/// Every stretch, narrowest first.
pub fn stretches() -> impl Iterator<Item = (usize, usize)> {
    (0..COLUMNS).flat_map(|span| (0..COLUMNS - span).map(move |left| (left, left + span)))
}

pub fn sweep(frontier: &Frontier, row: &Row) -> Swept {
    let lengths = frontier.columns[0].len() + row.beans() as usize;
    let mut swept = Swept::default();
    for (left, right) in stretches() {
        let mut scores = vec![UNREACHED; lengths];
        if left == right {
            step_on(row.cells[left], &frontier.columns[left], &mut scores);
        } else {
            for (from, to, added) in origins(row, left, right) {
                step_on(row.cells[added], &swept[from][to], &mut scores);
            }
        }
        swept[left][right] = scores;
    }
    swept
}

pub fn cross(frontier: &Frontier, row: &Row) -> Frontier {
    let swept = sweep(frontier, row);
    let mut columns: [Scores; COLUMNS] = array::from_fn(|_| vec![UNREACHED; swept[0][0].len()]);
    for (left, right) in stretches() {
        for column in &mut columns[left..=right] {
            step_on(0, &swept[left][right], column);
        }
    }
    let best = columns.iter().flatten().fold(frontier.best, |best, &score| best.max(score));
    Frontier { columns, best }
}

pub fn solve(rows: &[Row]) -> i64 {
    rows.iter().fold(start(), |frontier, row| cross(&frontier, row)).best.into()
}
