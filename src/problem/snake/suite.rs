//! The graded suite.

use std::cmp::max_by_key;

use super::generate::*;
use super::{Board, plain};
use crate::support::rng::Rng;

pub fn sample() -> Board {
    listed(
        &[
            [-2, 0, 0, 1, -2],
            [0, 2, 0, 0, 0],
            [-4, -3, -2, -3, -7],
            [1, 0, 0, 0, 0],
            [0, -2, 0, -2, 0],
        ],
        &[],
    )
}

/// A brick that no snake of the judge's size can break.
const X: i32 = -10_000;

/// Small boards that each turn on one rule, then random ones of growing size, then the extremes.
pub fn boards(rng: &mut Rng) -> Vec<(&'static str, Board)> {
    let corridor = |cell| [X, X, cell, X, X];
    vec![
        ("sample", sample()),
        ("nothing-to-break", listed(&[[10, -5, 0, -5, 10]], &[])),
        ("one-row", listed(&[[-9, 3, 0, 2, -5]], &[])),
        ("one-row-walled", listed(&[[-1, 2, 0, -3, -3]], &[(1, 4)])),
        (
            "no-beans",
            listed(&[[0, 0, 0, -4, 0], [-2, -9, -1, -9, -4], [0, -1, 0, 0, -9]], &[(1, 3)]),
        ),
        ("ends-on-entry", listed(&[[0; 5], [-9, -9, -3, -9, -9], [-9; 5]], &[])),
        (
            "ends-mid-row",
            listed(&[[0, 1, 0, 0, 0], [-9, -4, -1, -9, -9], [-9; 5], [10; 5], [-1; 5]], &[(2, 3)]),
        ),
        ("walls", listed(&[[4, -2, 0, 1, -6], [0, 0, 0, -5, 0]], &[(1, 1), (1, 3)])),
        (
            "one-wall",
            listed(&[[0; 5], [-9, -9, -9, -9, 0], [X, X, X, -4, 0], [-4, X, X, X, -1]], &[(3, 4)]),
        ),
        (
            "walls-among-beans",
            listed(
                &[
                    [9, 1, 0, 2, 8],
                    [7, 7, 1, 3, 3],
                    [1, 2, 3, 4, 5],
                    [-10; 5],
                    [-1, -2, -4, -8, -10],
                ],
                &[(3, 2), (1, 4), (2, 2), (1, 1), (2, 3)],
            ),
        ),
        (
            "zigzag",
            listed(
                &[
                    [-9, 3, 0, -7, 9],
                    corridor(0),
                    [9, -7, 0, 7, -9],
                    corridor(4),
                    [-8, -4, 0, 1, X],
                ],
                &[],
            ),
        ),
        (
            "order-matters",
            listed(
                &[[10, -5, 0, -2, 1], [X, X, 0, -4, 10], [X, 0, X, X, X], [-1, -2, -1, 10, -9]],
                &[],
            ),
        ),
        (
            "alive-at-zero",
            listed(
                &[
                    corridor(0),
                    corridor(-4),
                    [X, 0, 0, X, X],
                    [3, 0, X, X, X],
                    [-3, 0, 5, -5, 1],
                    [X, X, X, X, -1],
                ],
                &[],
            ),
        ),
        (
            "no-greed",
            listed(&[[X, -3, 0, -1, X], [X, X, -2, X, X], corridor(10), [-5, -5, -1, -6, -6]], &[]),
        ),
        ("tiny-tight", tight(rng, 4)),
        ("tiny-tightrope", tightrope(rng, 10, 3)),
        ("small-maze", maze(rng, 12)),
        ("small-contest", contest(rng, 20)),
        ("small-tightrope", tightrope(rng, 30, 15)),
        ("medium-tightrope", tightrope(rng, 100, 50)),
        ("medium-plenty", plenty(rng, 100, 100)),
        ("contest", lasting(rng, contest)),
        ("dense", lasting(rng, dense)),
        ("arcade", lasting(rng, arcade)),
        ("maze", lasting(rng, maze)),
        ("tightrope-open", tightrope(rng, 200, 0)),
        ("tightrope", tightrope(rng, 200, 100)),
        ("tightrope-walled", tightrope(rng, 200, 200)),
        ("plenty-open", plenty(rng, 200, 0)),
        ("plenty-walled", plenty(rng, 200, 200)),
        (
            "walled-hoard",
            random(
                rng,
                200,
                200,
                |rng, row| if row < 90 { rng.between(0, 10) } else { -rng.between(1, 10) },
            ),
        ),
        (
            "late-feast",
            random(rng, 200, 60, |rng, row| {
                if row % 20 < 12 { -rng.between(0, 1) } else { rng.between(-2, 10) }
            }),
        ),
        (
            "every-wall",
            random(rng, 200, 800, |rng, row| if row < 5 { 10 } else { rng.between(-8, 10) }),
        ),
        (
            "dead-end",
            random(rng, 200, 100, |rng, row| if row == 150 { X } else { rng.between(-8, 10) }),
        ),
        ("hoard", hoard(rng, 200)),
        ("boulders", lasting(rng, boulders)),
        ("knapsack", lasting(rng, knapsack)),
        ("all-beans", random(rng, 200, 0, |_, _| 10)),
        ("highest-score-by-tens", random(rng, 200, 0, |_, row| if row < 100 { 10 } else { -10 })),
        ("longest-snake", {
            // Only a snake that has eaten every bean, on top of its first 4, breaks this brick.
            let mut board = random(rng, 200, 0, |_, _| 10);
            board.rows[199].cells[4] = -9_984;
            board
        }),
    ]
}

/// The best of a few full-size draws, since a snake that dies early tests only the first rows.
fn lasting(rng: &mut Rng, make: fn(&mut Rng, usize) -> Board) -> Board {
    let [first, second, third] = [(); 3].map(|()| make(rng, 200));
    let score = |board: &Board| plain::solve(&board.rows);
    max_by_key(first, max_by_key(second, third, score), score)
}

/// Length is never short, so the score is all in which bricks the walls let the snake reach.
fn plenty(rng: &mut Rng, rows: usize, walls: usize) -> Board {
    random(rng, rows, walls, |rng, row| match () {
        () if row < rows / 10 => 10,
        () if rng.chance(15) => X,
        () => rng.between(-9, 10),
    })
}
