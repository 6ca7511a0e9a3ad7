//! Random boards, and shrinking.

use std::array;

use super::{Board, COLUMNS, JUDGE_CELLS, Row, START_COLUMN, plain};
use crate::problem::{Shape, cuts};
use crate::support::rng::Rng;

pub const SHAPES: &[Shape<Board>] = &[
    Shape {
        name: "contest",
        about: "half the cells empty, like the original tests",
        make: contest,
    },
    Shape { name: "dense", about: "every cell from -10 to 10", make: dense },
    Shape { name: "arcade", about: "many beans, and bricks of up to 30", make: arcade },
    Shape { name: "boulders", about: "beans, and bricks of up to 10,000", make: boulders },
    Shape { name: "hoard", about: "rows of beans, then rows of bricks", make: hoard },
    Shape { name: "knapsack", about: "rich beans and a few huge bricks", make: knapsack },
    Shape { name: "tight", about: "small cells that keep the length near 0", make: tight },
    Shape {
        name: "tightrope",
        about: "a short snake that lives to the end",
        make: |rng, rows| tightrope(rng, rows, rows / 2),
    },
    Shape { name: "maze", about: "a wall in every second gap", make: maze },
    Shape { name: "starved", about: "bricks and hardly a bean", make: starved },
];

/// A board with `walls` distinct walls in random order, and cells drawn by `cell(rng, row)`.
pub fn random(
    rng: &mut Rng,
    rows: usize,
    walls: usize,
    cell: impl Fn(&mut Rng, usize) -> i32,
) -> Board {
    let grid = (0..rows).map(|row| Row { cells: array::from_fn(|_| cell(rng, row)), walls: 0 });
    let mut board = Board::without_walls(grid.collect());
    board.rows[0].cells[START_COLUMN] = 0;
    let mut gaps: Vec<usize> = (0..4 * rows).collect();
    rng.shuffle(&mut gaps);
    gaps[..walls].iter().for_each(|gap| board.add_wall(gap / 4, gap % 4));
    board
}

/// A board as a file lists it, with walls counted from 1.
pub fn listed(cells: &[[i32; COLUMNS]], walls: &[(usize, usize)]) -> Board {
    let mut board =
        Board::without_walls(cells.iter().map(|&cells| Row { cells, walls: 0 }).collect());
    walls.iter().for_each(|&(row, column)| board.add_wall(row - 1, column - 1));
    board
}

pub fn contest(rng: &mut Rng, rows: usize) -> Board {
    let walls = rng.below(rows + 1);
    random(rng, rows, walls, |rng, _| {
        rng.pick(&[0, 0, 0, 0, 0, 1, 1, -1, -1, -1]) * rng.between(1, 10)
    })
}

pub fn dense(rng: &mut Rng, rows: usize) -> Board {
    random(rng, rows, rows / 2, |rng, _| rng.between(-10, 10))
}

pub fn arcade(rng: &mut Rng, rows: usize) -> Board {
    random(rng, rows, rows * 3 / 4, |rng, _| match rng.below(4) {
        0 => 0,
        1 => -rng.between(1, 30),
        _ => rng.between(1, 10),
    })
}

pub fn boulders(rng: &mut Rng, rows: usize) -> Board {
    random(rng, rows, rows / 2, |rng, _| {
        let hardest = rng.pick(&[30, 300, 10_000]);
        if rng.chance(75) { rng.between(0, 10) } else { -rng.between(1, hardest) }
    })
}

pub fn hoard(rng: &mut Rng, rows: usize) -> Board {
    random(
        rng,
        rows,
        0,
        |rng, row| if row < rows * 3 / 4 { rng.between(5, 10) } else { -rng.between(1, 120) },
    )
}

pub fn knapsack(rng: &mut Rng, rows: usize) -> Board {
    random(
        rng,
        rows,
        0,
        |rng, _| if rng.chance(90) { rng.between(8, 10) } else { -rng.between(100, 3000) },
    )
}

pub fn tight(rng: &mut Rng, rows: usize) -> Board {
    let walls = rng.below(rows + 2);
    random(rng, rows, walls, |rng, _| rng.between(-7, 5))
}

pub fn maze(rng: &mut Rng, rows: usize) -> Board {
    random(rng, rows, 2 * rows, |rng, _| rng.between(-6, 10))
}

pub fn starved(rng: &mut Rng, rows: usize) -> Board {
    let walls = rng.below(rows + 1);
    random(rng, rows, walls, |rng, _| rng.pick(&[-9, -4, -3, -2, -1, 0, 0, 0, 0, 1]))
}

/// The snake lives to the end but is always short, so the order of bites and length 0 matter in
/// every row. Each row is drawn again until the plain DP says so.
pub fn tightrope(rng: &mut Rng, rows: usize, walls: usize) -> Board {
    const LONGEST: usize = 14;
    let (mut board, mut frontier) = (random(rng, rows, walls, |_, _| 0), plain::start());
    for (at, row) in board.rows.iter_mut().enumerate() {
        for tries in 0.. {
            // Ever milder cells must end in a row that will do, as an empty one does.
            let hardest = 9 - (tries / 20).min(9);
            row.cells = [(); COLUMNS].map(|()| rng.between(-hardest, hardest * 2 / 3));
            row.cells[START_COLUMN] *= i32::from(at > 0);
            let mut next = plain::cross(&frontier, row);
            let longest = next
                .columns
                .iter()
                .filter_map(|scores| scores.iter().rposition(|&score| score >= 0))
                .max();
            // The best score keeps rising, so that a point lost anywhere shows in the answer.
            let scores = next.best > frontier.best || tries >= 40;
            if longest.is_some_and(|longest| longest <= LONGEST) && scores {
                next.columns.iter_mut().for_each(|scores| scores.truncate(LONGEST + 1));
                frontier = next;
                break;
            }
        }
    }
    board
}

/// Boards with fewer rows, with fewer walls, or with a cell nearer to 0.
pub fn shrink(board: &Board) -> impl Iterator<Item = Board> + Send {
    let rows = &board.rows;
    let rebuilt = |mut rows: Vec<Row>| {
        rows[0].cells[START_COLUMN] = 0;
        let walls: Vec<_> =
            (0..4 * rows.len()).filter(|gap| rows[gap / 4].has_wall_right_of(gap % 4)).collect();
        let mut board = Board::without_walls(rows);
        walls.iter().for_each(|gap| board.add_wall(gap / 4, gap % 4));
        board
    };
    let shorter = cuts(rows.len()).map(|cut| [&rows[..cut.start], &rows[cut.end..]].concat());
    // Folding a row into the next keeps the length that later rows count on.
    let folded = (1..rows.len()).map(|at| {
        let mut rows = rows.clone();
        let gone = rows.remove(at - 1);
        for (cell, added) in rows[at - 1].cells.iter_mut().zip(gone.cells) {
            *cell = (*cell + added).clamp(*JUDGE_CELLS.start(), *JUDGE_CELLS.end());
        }
        rows
    });
    let count = board.walls.len();
    let fewer_walls = (count > 0).then_some(0..count).into_iter().chain(cuts(count)).map(|cut| {
        let mut opener =
            Board::without_walls(rows.iter().map(|&row| Row { walls: 0, ..row }).collect());
        for &(row, column) in board.walls[..cut.start].iter().chain(&board.walls[cut.end..]) {
            opener.add_wall(row.into(), column.into());
        }
        opener
    });
    let milder = (0..3).flat_map(move |way| {
        (0..rows.len() * COLUMNS).filter_map(move |at| {
            let cell = rows[at / COLUMNS].cells[at % COLUMNS];
            (cell.abs() > way).then(|| {
                let mut milder = board.clone();
                milder.rows[at / COLUMNS].cells[at % COLUMNS] =
                    [0, cell / 2, cell - cell.signum()][way as usize];
                milder
            })
        })
    });
    shorter.chain(folded).map(rebuilt).chain(fewer_walls).chain(milder)
}
