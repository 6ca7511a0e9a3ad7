//! Snake vs Block (JZOJ 5393).

mod explain;
mod format;
mod frontier;
mod generate;
mod greedy;
mod kernel;
mod outlook;
mod plain;
mod rules;
mod stretch;
mod suite;
mod sweeps;

use super::{Cells, Limit, Play, Problem, Shape};
use crate::support::{isa::Isa, rng::Rng};
use crate::text::fault::Fault;
use crate::text::numbers::Numbers;

const COLUMNS: usize = 5;
const START_COLUMN: usize = 2;
const START_LENGTH: i32 = 4;
const JUDGE_CELLS: std::ops::RangeInclusive<i32> = -10_000..=10;

/// Snake vs Block (JZOJ 5393): eat beans to grow, and spend length on bricks to score.
pub struct Snake;

/// A case of [`Snake`].
#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    rows: Vec<Row>,
    /// Each wall's row and the column on its left, from 0, in the order of the input.
    walls: Vec<(u16, u8)>,
    /// Walls in the input beyond those kept, all of them repeats.
    dropped_walls: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Row {
    /// Beans are positive, bricks negative.
    cells: [i32; COLUMNS],
    /// Bit `c` is a wall between columns `c` and `c + 1`.
    walls: u8,
}

impl Row {
    #[inline(always)]
    fn beans(&self) -> i32 {
        self.cells.iter().map(|&cell| cell.max(0)).sum()
    }

    fn has_wall_right_of(&self, column: usize) -> bool {
        self.walls >> column & 1 == 1
    }
}

impl Board {
    fn without_walls(rows: Vec<Row>) -> Board {
        Board { rows, walls: Vec::new(), dropped_walls: 0 }
    }

    fn add_wall(&mut self, row: usize, column: usize) {
        // Repeats are kept while they could be within the judge's limit, so memory stays bounded.
        if self.walls.len() > 4 * self.rows.len() && self.rows[row].has_wall_right_of(column) {
            self.dropped_walls += 1;
        } else {
            self.rows[row].walls |= 1 << column;
            self.walls.push((row as u16, column as u8));
        }
    }
}

impl Problem for Snake {
    const NAME: &'static str = "snake";
    const COUNTED: bool = false;
    const JUDGE_SIZE: usize = 200;
    const MAX_SIZE: usize = 5_000;
    const FEWEST_LINES: usize = 3;
    const COLUMNS: &'static [&'static str] = &["grid", "walls"];
    const SHAPES: &'static [Shape<Board>] = generate::SHAPES;

    type Case = Board;
    type Workspace = kernel::Workspace;

    fn read(numbers: &mut Numbers) -> Result<Board, Fault> {
        format::read(numbers)
    }

    fn write(board: &Board, out: &mut String) {
        format::write(board, out);
    }

    fn size(board: &Board) -> usize {
        board.rows.len()
    }

    fn solve(board: &Board, workspace: &mut Self::Workspace, isa: Isa) -> i64 {
        kernel::solve(&board.rows, workspace, isa)
    }

    fn solve_plainly(board: &Board) -> i64 {
        plain::solve(&board.rows)
    }

    fn resembles([first, second]: [usize; 2]) -> bool {
        first == 1 && second.abs_diff(COLUMNS) <= 1
    }

    fn read_row(cells: &mut Cells) -> Result<Board, Fault> {
        format::read_row(cells)
    }

    fn write_row(board: &Board) -> Vec<String> {
        format::write_row(board)
    }

    fn limits(board: &Board) -> Vec<Limit> {
        let cells = || board.rows.iter().flat_map(|row| row.cells).map(i64::from);
        let start = i64::from(board.rows[0].cells[START_COLUMN]);
        let walls = (board.walls.len() as u64 + board.dropped_walls) as i64;
        let most_walls = 4 * board.rows.len() as i64;
        vec![
            Limit::on_size("n", board.rows.len(), Self::JUDGE_SIZE),
            Limit {
                name: "a cell",
                found: cells().min().unwrap_or(0)..=cells().max().unwrap_or(0),
                allowed: i64::from(*JUDGE_CELLS.start())..=i64::from(*JUDGE_CELLS.end()),
                worth_reaching: true,
            },
            Limit {
                name: "cell (1,3)",
                found: start..=start,
                allowed: 0..=0,
                worth_reaching: false,
            },
            Limit {
                name: "m",
                found: walls..=walls,
                allowed: 0..=most_walls,
                worth_reaching: false,
            },
        ]
    }

    fn suite(rng: &mut Rng) -> Vec<(&'static str, Vec<Board>)> {
        suite::boards(rng).into_iter().map(|(name, board)| (name, vec![board])).collect()
    }

    fn shrink(board: &Board) -> impl Iterator<Item = Board> + Send {
        generate::shrink(board)
    }

    fn explain(board: &Board) -> Result<Play, String> {
        explain::explain(&board.rows)
    }
}

#[cfg(test)]
mod tests {
    use super::generate::{listed, random};
    use super::*;
    use crate::problem::testing::{assert_kernel_equals, assert_sound, cases};

    /// Boards whose beans, bricks and walls each have a range and a density of their own.
    pub fn wild(count: usize, most_rows: usize) -> impl Iterator<Item = Board> {
        let mut rng = Rng::new(count as u64, most_rows as u64);
        (0..count).map(move |_| {
            let (bean, brick) =
                (rng.pick(&[1, 3, 10, 60]), rng.pick(&[1, 4, 12, 40, 400, 1_000_000_000]));
            let (beans, bricks) = (rng.pick(&[10, 40, 90]), rng.pick(&[20, 60, 100]));
            let rows = 1 + rng.below(most_rows);
            let walls = rng.pick(&[0, rows / 2, 2 * rows]);
            let mut board = random(&mut rng, rows, walls, |rng, _| match () {
                () if rng.chance(beans) => rng.between(1, bean),
                () if rng.chance(bricks) => -rng.between(1, brick),
                () => 0,
            });
            board.rows[0].cells[START_COLUMN] = rng.pick(&[0, 0, bean, -4, -5]);
            board
        })
    }

    /// Boards that start with a heap of beans, so that bands are wide from the first rows on. Some
    /// heaps need wide lanes, and some boards have only bricks that cannot use up the length.
    pub fn hoarded(count: usize, most_rows: usize) -> impl Iterator<Item = Board> {
        let mut rng = Rng::new(most_rows as u64, count as u64);
        (0..count).map(move |at| {
            let heap = if at % 20 == 0 { 16_200 } else { rng.pick(&[100, 400, 1500]) };
            let (bean, brick) = (rng.pick(&[2, 10, 150]), heap / rng.pick(&[1, 3, 10, 40]));
            let (bricks, unit) = (rng.pick(&[10, 25, 60]), rng.pick(&[1, 1, 2, 32]));
            let rows = 1 + rng.below(most_rows);
            let walls = rng.pick(&[0, rows / 2, 2 * rows]);
            let mut board = random(&mut rng, rows, walls, |rng, _| {
                let size = if rng.chance(bricks) { -brick } else { bean };
                rng.between(size.min(0), size.max(0)) / unit * unit
            });
            board.rows[0].cells[START_COLUMN] = heap;
            board
        })
    }

    #[test]
    fn gives_the_known_answers() {
        for (board, answer) in [
            (suite::sample(), 8),
            (listed(&[[0; 5], [-9, -9, -3, -9, -9], [-9; 5]], &[]), 3),
            (listed(&[[4, -2, 0, 1, -6], [0, 0, 0, -5, 0]], &[(1, 1), (1, 3)]), 2),
            (listed(&[[0, 0, 60, -60, 0]], &[]), 60),
        ] {
            assert_eq!(Snake::solve_plainly(&board), answer);
            assert_kernel_equals::<Snake>(|_| answer, [board]);
        }
    }

    #[test]
    fn both_dps_equal_an_exhaustive_search_of_the_rules() {
        let searched = |board: &Board| {
            let best = rules::search(&board.rows);
            assert_eq!(Snake::solve_plainly(board), best, "{board:?}");
            best
        };
        assert_kernel_equals::<Snake>(searched, cases::<Snake>(1500, 6).chain(wild(2500, 5)));
    }

    #[test]
    fn the_kernel_equals_the_plain_dp() {
        let boards = cases::<Snake>(1500, 40)
            .chain(cases::<Snake>(200, 250))
            .chain(wild(3000, 40))
            .chain(wild(200, 200))
            .chain(hoarded(300, 60));
        assert_kernel_equals::<Snake>(Snake::solve_plainly, boards);
    }

    #[test]
    fn the_kernel_is_exact_on_both_sides_of_the_switch_to_wide_lanes() {
        let mut rng = Rng::new(2, 0);
        let switch = frontier::MOST_NARROW_SUPPLY + 1;
        let supplies = (switch - 3..switch + 3).chain([32_767, 32_768, 65_540, 500_004]);
        let boards = supplies.flat_map(|supply| [supply; 4]).map(|supply| {
            let mut board =
                random(&mut rng, 20, 8, |rng, _| rng.between(-supply / 15, supply / 200));
            let beans: i32 = board.rows.iter().map(Row::beans).sum();
            board.rows[0].cells[START_COLUMN] = supply - START_LENGTH - beans;
            board
        });
        assert_kernel_equals::<Snake>(Snake::solve_plainly, boards);
    }

    #[test]
    fn is_a_sound_problem() {
        assert_sound::<Snake>();
    }
}
