//! The game one move at a time, with no cleverness.

use serde::Serialize;

use super::{COLUMNS, Row, START_COLUMN, START_LENGTH};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Move {
    Left,
    Right,
    /// On to the next row.
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Game {
    /// The rows entered so far, which makes it the current row's number from 1.
    pub row: usize,
    pub column: usize,
    pub length: i32,
    pub score: i32,
    /// The cells of this row that have acted, as a bit set.
    spent: u8,
}

impl Game {
    /// Before the first row.
    pub const START: Game =
        Game { row: 0, column: START_COLUMN, length: START_LENGTH, score: 0, spent: 0 };

    /// `None` if the move is blocked, leaves the board, or kills the snake.
    pub fn after(mut self, step: Move, rows: &[Row]) -> Option<Game> {
        let open = |gap: usize| {
            self.row > 0 && gap < COLUMNS - 1 && !rows[self.row - 1].has_wall_right_of(gap)
        };
        match step {
            Move::Left if self.column > 0 && open(self.column - 1) => self.column -= 1,
            Move::Right if open(self.column) => self.column += 1,
            Move::Forward if self.row < rows.len() => (self.row, self.spent) = (self.row + 1, 0),
            _ => return None,
        }
        if self.spent >> self.column & 1 == 0 {
            let cell = rows[self.row - 1].cells[self.column];
            self.spent |= 1 << self.column;
            self.length += cell;
            self.score -= cell.min(0);
        }
        (self.length >= 0).then_some(self)
    }
}

/// The best score over every game that can be played.
#[cfg(test)]
pub fn search(rows: &[Row]) -> i64 {
    let (mut seen, mut open) = (std::collections::HashSet::from([Game::START]), vec![Game::START]);
    while let Some(game) = open.pop() {
        let next = [Move::Left, Move::Right, Move::Forward].map(|step| game.after(step, rows));
        open.extend(next.into_iter().flatten().filter(|&game| seen.insert(game)));
    }
    seen.iter().map(|game| i64::from(game.score)).max().unwrap_or(0)
}
