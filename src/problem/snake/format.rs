//! Reading and writing a board.

use super::{Board, COLUMNS, Row, Snake};
use crate::problem::{Cells, Problem, write_line, write_spaced};
use crate::text::fault::Fault;
use crate::text::numbers::Numbers;

const HARDEST_BRICK: i32 = -1_000_000_000;
pub const MOST_BEANS: i32 = 500_000;

pub fn read(numbers: &mut Numbers) -> Result<Board, Fault> {
    let count = numbers.integer(1..=Snake::MAX_SIZE as i64, "the number of rows")? as usize;
    let mut grid = Grid::default();
    while grid.rows.len() < count {
        grid.read_rows(numbers, count)?;
    }
    let mut board = Board::without_walls(grid.rows);
    let walls = numbers.integer(0..=i64::MAX, "the number of walls")?;
    board.walls.reserve((walls as usize).min(4 * count));
    for wall in 1..=walls {
        read_wall(numbers, &mut board)
            .map_err(|fault| fault.within(format_args!("wall {wall} of {walls}")))?;
    }
    Ok(board)
}

pub fn read_row(cells: &mut Cells) -> Result<Board, Fault> {
    let mut grid = Grid::default();
    for part in (cells.texts)(0).split(|byte| b"/\n];|".contains(byte)) {
        let numbers = cells.part(0, part);
        while !numbers.is_empty() {
            if grid.rows.len() == Snake::MAX_SIZE {
                return Err(numbers.fault(format_args!("at most {} rows", Snake::MAX_SIZE)));
            }
            grid.read_rows(numbers, Snake::MAX_SIZE)?;
        }
    }
    if grid.rows.is_empty() {
        return Err(cells.numbers(0).fault("a row of 5 cells"));
    }
    let mut board = Board::without_walls(grid.rows);
    let numbers = cells.numbers(1);
    // A lone 0 is how the judge's format says that there are none.
    while !numbers.is_empty() && (numbers.position(), numbers.peek(2)) != (0, &[0]) {
        let wall = numbers.position() / 2 + 1;
        read_wall(numbers, &mut board)
            .map_err(|fault| fault.within(format_args!("wall {wall}")))?;
    }
    Ok(board)
}

#[derive(Default)]
struct Grid {
    rows: Vec<Row>,
    beans: i32,
}

impl Grid {
    /// Reads at least one row, and stops at `most` rows in all.
    fn read_rows(&mut self, numbers: &mut Numbers, most: usize) -> Result<(), Fault> {
        let (rows, _) = numbers.peek((most - self.rows.len()) * COLUMNS).as_chunks::<COLUMNS>();
        let cells = rows.as_flattened();
        let valid =
            cells.iter().fold(true, |all, cell| all & (HARDEST_BRICK..=MOST_BEANS).contains(cell));
        let beans: i64 = cells.iter().map(|&cell| i64::from(cell.max(0))).sum();
        if rows.is_empty() || !valid || beans > i64::from(MOST_BEANS - self.beans) {
            // There is a fault to place, or a row that straddles two windows.
            return (0..rows.len().max(1)).try_for_each(|_| self.read_cell_by_cell(numbers));
        }
        self.beans += beans as i32;
        self.rows.extend(rows.iter().map(|&cells| Row { cells, walls: 0 }));
        let read = cells.len();
        numbers.advance(read);
        Ok(())
    }

    fn read_cell_by_cell(&mut self, numbers: &mut Numbers) -> Result<(), Fault> {
        let mut row = Row::default();
        for (column, cell) in row.cells.iter_mut().enumerate() {
            let allowed = MOST_BEANS - self.beans;
            let read = match numbers.peek(1) {
                [beans] if *beans > allowed => Err(numbers.fault(format_args!(
                    "at most {allowed}, since the beans may total at most {MOST_BEANS}"
                ))),
                _ => numbers.integer(HARDEST_BRICK.into()..=MOST_BEANS.into(), "a cell"),
            };
            let place = format_args!("row {}, column {}", self.rows.len() + 1, column + 1);
            *cell = read.map_err(|fault| fault.within(place))? as i32;
            self.beans += (*cell).max(0);
        }
        self.rows.push(row);
        Ok(())
    }
}

#[inline]
fn read_wall(numbers: &mut Numbers, board: &mut Board) -> Result<(), Fault> {
    let row = numbers.integer(1..=board.rows.len() as i64, "a wall's row")?;
    let column = numbers.integer(1..=COLUMNS as i64 - 1, "a wall's column")?;
    board.add_wall(row as usize - 1, column as usize - 1);
    Ok(())
}

fn walls(board: &Board) -> impl Iterator<Item = [u16; 2]> {
    board.walls.iter().map(|&(row, column)| [row + 1, u16::from(column) + 1])
}

pub fn write(board: &Board, out: &mut String) {
    write_line([board.rows.len()], out);
    board.rows.iter().for_each(|row| write_line(row.cells, out));
    write_line([board.walls.len()], out);
    walls(board).for_each(|wall| write_line(wall, out));
}

pub fn write_row(board: &Board) -> Vec<String> {
    fn slashed<N: itoa::Integer, const LEN: usize>(
        parts: impl Iterator<Item = [N; LEN]>,
    ) -> String {
        let mut cell = String::new();
        for part in parts {
            cell.push_str(if cell.is_empty() { "" } else { " / " });
            write_spaced(part, &mut cell);
        }
        cell
    }
    vec![slashed(board.rows.iter().map(|row| row.cells)), slashed(walls(board))]
}
