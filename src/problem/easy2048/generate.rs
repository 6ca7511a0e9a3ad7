//! Random roads, the graded suite, and shrinking.

use std::iter;

use super::{Easy2048, Road, TREASURES};
use crate::problem::{Problem, Shape, cuts};
use crate::support::rng::Rng;

pub const SHAPES: &[Shape<Road>] = &[
    Shape { name: "uniform", about: "each value equally likely", make: uniform },
    Shape { name: "heavy", about: "mostly sixteens", make: heavy },
    Shape { name: "light", about: "mostly twos", make: light },
    Shape { name: "pairs", about: "eights and sixteens", make: pairs },
    Shape { name: "short", about: "1 to 20 values", make: short },
    Shape { name: "streaks", about: "streaks of equal values", make: streaks },
    Shape { name: "stairs", about: "rising and falling staircases", make: stairs },
    Shape { name: "lopsided", about: "random odds for each value", make: lopsided },
    Shape { name: "equal", about: "one value throughout", make: equal },
];

fn weighted(rng: &mut Rng, length: usize, weights: [usize; 4]) -> Road {
    let urn: Vec<u8> =
        iter::zip(TREASURES, weights).flat_map(|(v, n)| iter::repeat_n(v, n)).collect();
    Road::of((0..length).map(|_| rng.pick(&urn)))
}

fn uniform(rng: &mut Rng, length: usize) -> Road {
    weighted(rng, length, [1; 4])
}

fn heavy(rng: &mut Rng, length: usize) -> Road {
    weighted(rng, length, [1, 1, 2, 16])
}

fn light(rng: &mut Rng, length: usize) -> Road {
    weighted(rng, length, [16, 2, 1, 1])
}

fn pairs(rng: &mut Rng, length: usize) -> Road {
    weighted(rng, length, [0, 0, 1, 1])
}

fn short(rng: &mut Rng, length: usize) -> Road {
    let length = 1 + rng.below(length.min(20));
    uniform(rng, length)
}

fn streaks(rng: &mut Rng, length: usize) -> Road {
    let streaks = iter::repeat_with(|| {
        let longest = rng.pick(&[3, 9, 40]);
        iter::repeat_n(rng.pick(&TREASURES), 1 + rng.below(longest))
    });
    Road::of(streaks.flatten().take(length))
}

fn stairs(rng: &mut Rng, length: usize) -> Road {
    let flights: [&[u8]; 5] =
        [&[2, 4, 8, 16], &[16, 8, 4, 2], &[8, 4, 2, 2], &[2, 2, 4, 8], &[4, 8]];
    Road::of(iter::repeat_with(|| rng.pick(&flights)).flatten().copied().take(length))
}

fn lopsided(rng: &mut Rng, length: usize) -> Road {
    let mut weights = [(); 4].map(|()| rng.pick(&[0, 1, 5, 60]));
    weights[rng.below(4)] += 10;
    weighted(rng, length, weights)
}

fn equal(rng: &mut Rng, length: usize) -> Road {
    cycle(&[rng.pick(&TREASURES)], length)
}

fn cycle(pattern: &[u8], length: usize) -> Road {
    Road::of(pattern.iter().copied().cycle().take(length))
}

pub fn every_road(length: usize) -> impl Iterator<Item = Road> {
    (0..1 << (2 * length))
        .map(move |code: usize| Road::of((0..length).map(|at| TREASURES[code >> (2 * at) & 3])))
}

/// Files are kept to 25,000 values, which the published DP solves well within the time limit.
pub fn suite(rng: &mut Rng) -> Vec<(&'static str, Vec<Road>)> {
    const FULL: usize = Easy2048::JUDGE_SIZE;
    let listed =
        |roads: &[&[u8]]| roads.iter().map(|&road| Road::of(road.iter().copied())).collect();
    let mut mixed = |lengths: &mut dyn Iterator<Item = usize>| -> Vec<Road> {
        iter::zip(lengths, SHAPES.iter().cycle())
            .map(|(length, shape)| (shape.make)(rng, length))
            .collect()
    };
    let patterns: [&[u8]; 6] =
        [&[2, 4, 8, 16], &[16, 8, 4, 2], &[2, 16], &[8, 16], &[8, 8, 16], &[8, 4, 2, 2]];
    let mut files = vec![
        ("sample", listed(&[&[2, 8, 4, 8], &[2, 2, 4, 8, 16], &[8, 4, 4, 2, 8, 4, 2, 2]])),
        ("one-case", listed(&[&[2]])),
        (
            "no-voluntary-run",
            listed(&[&[8, 8, 8, 16], &[2, 2, 2, 4], &[4, 4, 4, 8, 16], &[16, 8, 8, 8, 16]]),
        ),
        ("all-up-to-four", (1..=4).flat_map(every_road).collect()),
        ("all-of-five", every_road(5).collect()),
        ("all-of-six", every_road(6).collect()),
        ("small", mixed(&mut (6..=20).cycle().take(1000))),
        ("medium", mixed(&mut (21..=100).cycle().take(300))),
        (
            "long-then-short",
            mixed(&mut (0..80).map(|at| if at % 2 == 0 { FULL - at } else { 1 + at / 8 })),
        ),
        (
            "powers-of-two",
            (1..=8)
                .flat_map(|k| [-1, 0, 1].map(|d| cycle(&[16], ((1 << k) + d) as usize)))
                .collect(),
        ),
        ("patterns", patterns.map(|pattern| cycle(pattern, FULL)).into()),
    ];
    for shape in SHAPES.iter().filter(|shape| !["short", "equal"].contains(&shape.name)) {
        files.push((shape.name, (0..50).map(|_| (shape.make)(rng, FULL)).collect()));
    }
    files.push((
        "nearly-all-sixteens",
        (0..50).map(|_| weighted(rng, FULL, [1, 1, 1, 200])).collect(),
    ));
    files.push(("equal", TREASURES.map(|value| cycle(&[value], FULL)).into()));
    files
}

/// Roads with a stretch cut out, with every value halved, or with one value lowered.
pub fn shrink(road: &Road) -> impl Iterator<Item = Road> + Send {
    let values = road.values();
    let shorter = cuts(values.len()).map(|cut| [&values[..cut.start], &values[cut.end..]].concat());
    let halved = (!values.contains(&2)).then(|| values.iter().map(|value| value / 2).collect());
    let lowered = (0..values.len()).flat_map(move |at| {
        let lower = TREASURES.into_iter().take_while(move |&value| value < values[at]);
        lower.map(move |value| [&values[..at], &[value], &values[at + 1..]].concat())
    });
    shorter.chain(halved).chain(lowered).map(Road::of)
}
