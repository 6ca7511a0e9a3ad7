//! One optimal path, traced back through the plain DP and replayed by the rules.

use std::fmt::Write;

use maud::html;
use serde::Serialize;

use super::rules::{Game, Move};
use super::{COLUMNS, Row, START_COLUMN, START_LENGTH, plain};
use crate::problem::{Play, history::History};

/// The most rows times beans: 2,000 rows of the judge's richest cells.
const MOST_WORK: i64 = 2_000 * 100_000;

/// The snake's way through one row.
#[derive(Serialize)]
struct Leg {
    row: usize,
    /// Each column that it stands in, from 1.
    columns: Vec<usize>,
    length: i32,
    score: i32,
}

pub fn explain(rows: &[Row]) -> Result<Play, String> {
    let work = rows.len() as i64 * rows.iter().map(|row| i64::from(row.beans())).sum::<i64>();
    if work > MOST_WORK {
        return Err(format!("rows times beans is {work}, and explain takes at most {MOST_WORK}"));
    }
    let moves = moves(&targets(rows));
    let (mut game, mut legs) = (Game::START, Vec::<Leg>::new());
    for &step in &moves {
        game = game.after(step, rows).ok_or("internal error: the rules forbid the traced path")?;
        let mut columns =
            legs.pop_if(|leg| leg.row == game.row).map_or_else(Vec::new, |leg| leg.columns);
        columns.push(game.column + 1);
        legs.push(Leg { row: game.row, columns, length: game.length, score: game.score });
    }
    let json = serde_json::json!({ "moves": moves, "rows": legs });
    Ok(Play { score: game.score.into(), text: text(rows, &legs), html: picture(rows, &legs), json })
}

/// For each row up to the last that scores, the columns in the order in which they act.
fn targets(rows: &[Row]) -> Vec<Vec<usize>> {
    let history =
        History::record(plain::start(), rows.len(), |before, at| plain::cross(before, &rows[at]));
    let answer = history.last.best;
    let mut score = answer;
    // The column and the length with which the snake enters the row traced last.
    let mut next: Option<(usize, i32)> = None;
    let mut targets = Vec::new();
    history.rewind(|at, before| {
        if before.best == answer {
            return;
        }
        let (row, swept) = (&rows[at], plain::sweep(before, &rows[at]));
        let holds = |left: usize, right: usize, length: i32, score: i32| {
            usize::try_from(length)
                .is_ok_and(|length| swept[left][right].get(length) == Some(&score))
        };
        let end = plain::stretches().find_map(|(left, right)| match next {
            Some((column, length)) => ((left..=right).contains(&column)
                && holds(left, right, length, score))
            .then_some((left, right, length)),
            None => swept[left][right]
                .iter()
                .rposition(|&s| s == score)
                .map(|at| (left, right, at as i32)),
        });
        let Some((mut left, mut right, mut length)) = end else { return };
        let undone = |column: usize, length: i32, score: i32| {
            let (growth, gain) = plain::effect(row.cells[column]);
            (length - growth, score - gain)
        };
        let mut order = Vec::new();
        while left < right
            && let Some((from, to, added)) =
                plain::origins(row, left, right).find(|&(from, to, added)| {
                    let (length, score) = undone(added, length, score);
                    holds(from, to, length, score)
                })
        {
            (left, right, (length, score)) = (from, to, undone(added, length, score));
            order.insert(0, added);
        }
        (length, score) = undone(left, length, score);
        order.insert(0, left);
        next = Some((left, length));
        targets.push(order);
    });
    targets.reverse();
    targets
}

fn moves(targets: &[Vec<usize>]) -> Vec<Move> {
    let (mut column, mut moves) = (START_COLUMN, Vec::new());
    for order in targets {
        for (index, &target) in order.iter().enumerate() {
            let step = if target < column { Move::Left } else { Move::Right };
            moves.extend(std::iter::repeat_n(step, target.abs_diff(column)));
            moves.extend((index == 0).then_some(Move::Forward));
            column = target;
        }
    }
    moves
}

fn visits(leg: Option<&Leg>, column: usize) -> bool {
    leg.is_some_and(|leg| leg.columns.contains(&(column + 1)))
}

fn text(rows: &[Row], legs: &[Leg]) -> String {
    let digits =
        rows.iter().flat_map(|row| row.cells).map(|cell| cell.to_string().len()).max().unwrap_or(1);
    let width = digits + 3;
    let mut out = format!(" row  {:1$} length   score  columns\n", "board", width * COLUMNS);
    for (at, row) in rows.iter().enumerate() {
        let leg = legs.get(at);
        if let Some(leg) = leg {
            let _ = writeln!(out, "{:>1$}", "↓", 6 + width * leg.columns[0] - 2);
        }
        let mut line = format!("{:>4}  ", at + 1);
        for (column, cell) in row.cells.iter().enumerate() {
            let (open, close) = if visits(leg, column) { ('[', ']') } else { (' ', ' ') };
            let crossed = visits(leg, column) && visits(leg, column + 1);
            let gap = if row.has_wall_right_of(column) {
                '┃'
            } else if crossed {
                '─'
            } else {
                ' '
            };
            let _ = write!(line, "{open}{cell:>digits$}{close}{gap}");
        }
        if let Some(Leg { columns, length, score, .. }) = leg {
            let path: Vec<_> = columns.iter().map(usize::to_string).collect();
            let _ = write!(line, " {length:>6}  {score:>6}  {}", path.join(" → "));
        }
        let _ = writeln!(out, "{}", line.trim_end());
    }
    out + "\n[ ] cells on the path   ┃ wall\n"
}

/// A cell in at most six characters. Only bricks far beyond the judge's are rounded.
fn label(cell: i32) -> String {
    match cell {
        ..=-100_000_000 => format!("{}M", cell / 1_000_000),
        -99_999_999..=-1_000_000 => format!("{:.1}M", f64::from(cell) / 1e6),
        -999_999..=-100_000 => format!("{}k", cell / 1000),
        _ => cell.to_string(),
    }
}

/// Widths are thousandths of the picture's, and heights pixels, so that text keeps its size.
fn picture(rows: &[Row], legs: &[Leg]) -> String {
    const WIDE: usize = 136;
    const HIGH: usize = 52;
    const PATH_INSET: usize = 30;
    let x = |column: usize| 80 + column * WIDE;
    let y = |row: usize| 44 + row * HIGH;
    let across = |thousandths: usize| format!("{}%", thousandths as f64 / 10.0);
    // The path runs under the numbers, and a little lower after each turn so that it stays apart.
    let mut path = vec![(x(START_COLUMN) + PATH_INSET, y(0) - 14)];
    for (row, leg) in legs.iter().enumerate() {
        let mut level = y(row) + 30;
        for (at, &column) in leg.columns.iter().enumerate() {
            path.push((x(column - 1) + PATH_INSET, level));
            if at > 0 && leg.columns.get(at + 1) == Some(&leg.columns[at - 1]) {
                level += 5;
                path.push((x(column - 1) + PATH_INSET, level));
            }
        }
    }
    let points: String = path.iter().map(|(x, y)| format!("{x},{y} ")).collect();
    let (head_x, head_y) = path[path.len() - 1];
    let (length_x, score_x, height) = (across(880), across(1000), y(rows.len()));
    let markup = html! {
        p.note {
            "The snake starts with length " (START_LENGTH) ". Green cells hold beans, red ones bricks, "
            "and thick bars are walls. The line is the snake's path."
        }
        svg.board height=(height) role="img" aria-label="The board and the path" {
            text.axis x=(length_x) y="16" { "length" }
            text.axis x=(score_x) y="16" { "score" }
            text x=(length_x) y="36" { (START_LENGTH) }
            text x=(score_x) y="36" { "0" }
            @for (at, row) in rows.iter().enumerate() {
                @let leg = legs.get(at);
                text.axis x=(across(x(0) - 12)) y=(y(at) + 30) { (at + 1) }
                @for (column, &cell) in row.cells.iter().enumerate() {
                    rect.bean[cell > 0].brick[cell < 0].visited[visits(leg, column)]
                        x=(across(x(column) + 4)) y=(y(at) + 2) width=(across(WIDE - 8)) height=(HIGH - 4) rx="6" {}
                    @if cell != 0 { text x=(across(x(column + 1) - 12)) y=(y(at) + 21) { (label(cell)) } }
                    @if row.has_wall_right_of(column) {
                        @let wall_x = across(x(column + 1));
                        line.wall x1=(wall_x) x2=(wall_x) y1=(y(at) + 3) y2=(y(at + 1) - 3) {}
                    }
                }
                @if let Some(leg) = leg {
                    text x=(length_x) y=(y(at) + 30) { (leg.length) }
                    text x=(score_x) y=(y(at) + 30) { (leg.score) }
                }
            }
            // A polyline takes no percentages, so it is stretched to the width.
            svg viewBox={ "0 0 1000 " (height) } preserveAspectRatio="none" { polyline.snake points=(points) {} }
            circle.head cx=(across(head_x)) cy=(head_y) r="6" {}
        }
    };
    markup.into_string()
}
