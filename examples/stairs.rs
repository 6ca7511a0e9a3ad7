//! A third problem, added through the public API alone, with the whole command line:
//!
//! ```text
//! cargo run --example stairs -- gen stairs --out /tmp/stairs
//! cargo run --example stairs -- check /tmp/stairs
//! ```
//!
//! Each of n stairs has a toll. Climb one or two at a time from below the first to above the last,
//! paying for each stair stepped on. Find the least total.

use dpbatch::{Fault, Isa, Numbers, Problem, Problems, Shape};

/// The problem.
pub struct Stairs;

impl Problem for Stairs {
    const NAME: &'static str = "stairs";
    const COUNTED: bool = false;
    const JUDGE_SIZE: usize = 100;
    const MAX_SIZE: usize = 1_000_000;
    const SHAPES: &'static [Shape<Vec<i64>>] = &[Shape {
        name: "cheap",
        about: "tolls of up to 9",
        make: |rng, size| (0..size).map(|_| rng.between(0, 9).into()).collect(),
    }];

    type Case = Vec<i64>;
    /// The least cost of standing on each stair.
    type Workspace = Vec<i64>;

    fn read(numbers: &mut Numbers) -> Result<Vec<i64>, Fault> {
        let count = numbers.integer(1..=Self::MAX_SIZE as i64, "the number of stairs")?;
        let toll = |stair| {
            numbers
                .integer(0..=1_000_000_000_000, "a toll")
                .map_err(|fault| fault.within(format!("stair {stair}")))
        };
        (1..=count).map(toll).collect()
    }

    fn write(tolls: &Vec<i64>, out: &mut String) {
        let listed: Vec<String> = tolls.iter().map(i64::to_string).collect();
        out.push_str(&format!("{}\n{}\n", tolls.len(), listed.join(" ")));
    }

    fn size(tolls: &Vec<i64>) -> usize {
        tolls.len()
    }

    fn solve(tolls: &Vec<i64>, costs: &mut Vec<i64>, _: Isa) -> i64 {
        costs.clear();
        costs.extend([0, 0]);
        for (below, toll) in tolls.iter().enumerate() {
            costs.push(toll + costs[below].min(costs[below + 1]));
        }
        costs[tolls.len()].min(costs[tolls.len() + 1])
    }
}

#[cfg_attr(test, allow(dead_code))]
fn main() {
    dpbatch::run_cli(Problems::builtin().with::<Stairs>())
}
