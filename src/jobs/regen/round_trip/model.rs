//! Random problems, described apart from any format.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

pub const MOST_TESTS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    AllOrNothing,
    Least,
    Sum,
    Best,
}

/// A subtask.
#[derive(Clone, Debug)]
pub struct Part {
    pub kind: Kind,
    /// Of each of its tests.
    pub points: Vec<u32>,
    pub tests: Vec<usize>,
    pub requires: Vec<usize>,
}

/// Each format says as much of it as it can.
#[derive(Clone, Debug)]
pub struct Model {
    pub parts: Vec<Part>,
    /// The milliseconds and the MiB of each test.
    pub limits: Vec<(u32, u32)>,
    pub samples: usize,
    /// Picks one of the format's comparisons.
    pub comparison: usize,
    pub has_checker: bool,
    /// Whether a part also has the tests of those that it requires.
    pub shares_tests: bool,
}

pub fn models() -> impl Strategy<Value = Model> {
    use Kind::*;
    let kind = select(vec![AllOrNothing, AllOrNothing, Least, Least, Sum, Sum, Best]);
    let points = vec(select(vec![0, 1, 3, 5, 5, 8]), 1..=3);
    let part = (kind, points, vec(prop::bool::weighted(0.25), 3));
    let limit = (select(vec![1000, 1000, 2000, 3000, 1500, 300]), select(vec![64, 256, 1000]));
    let flags = [0.75, 0.3, 0.3, 0.3].map(prop::bool::weighted);
    (vec(part, 1..=4), vec(limit, MOST_TESTS), 0..3_usize, 0..12_usize, flags).prop_map(
        |(drawn, mut limits, samples, comparison, flags)| {
            let [makes_100, limits_vary, has_checker, shares_tests] = flags;
            let (mut parts, mut count) = (Vec::new(), 0);
            for (position, (kind, points, required)) in drawn.into_iter().enumerate() {
                let tests = (count..count + points.len()).collect();
                count += points.len();
                let requires = (0..position).filter(|&other| required[other]).collect();
                parts.push(Part { kind, points, tests, requires });
            }
            if makes_100 {
                let left = 100 - parts.iter().map(Part::total).sum::<u32>();
                parts.last_mut().unwrap().points[0] += left;
            }
            if !limits_vary {
                limits = vec![limits[0]; count];
            }
            limits.truncate(count);
            let samples = samples.min(count);
            Model { parts, limits, samples, comparison, has_checker, shares_tests }
        },
    )
}

impl Part {
    pub fn total(&self) -> u32 {
        self.points.iter().sum()
    }

    pub fn each(&self) -> impl Iterator<Item = (usize, u32)> {
        self.tests.iter().copied().zip(self.points.iter().copied())
    }
}
