//! Easy 2048 Again (ZOJ 3802).

mod explain;
mod format;
mod generate;
mod kernel;
mod plain;
mod rules;
mod shift;
mod steps;
mod table;
mod worth;

use std::fmt;

use smallvec::SmallVec;

use super::{Cells, Limit, Play, Problem, Shape, write_line, write_spaced};
use crate::support::{isa::Isa, rng::Rng};
use crate::text::fault::Fault;
use crate::text::numbers::Numbers;

/// The values of a road that the kernel loads at once. A road of one block needs no allocation.
const BLOCK: usize = 32;
type Block = [u8; BLOCK];

const TREASURES: [u8; 4] = [2, 4, 8, 16];

/// Easy 2048 Again (ZOJ 3802): take or leave each treasure on a road, merging equal ones.
///
/// ```
/// use dpbatch::{Easy2048, Isa, Problem, Road};
///
/// let road = Road::new(&[2, 8, 4, 8]).unwrap();
/// let mut workspace = Default::default();
/// assert_eq!(Easy2048::solve(&road, &mut workspace, Isa::default()), 34);
/// ```
pub struct Easy2048;

/// A case of [`Easy2048`]: the values of the treasures, in order.
#[derive(Clone, PartialEq)]
pub struct Road {
    /// The values, and then zeros to the end of a block. Copying a short road into a block would
    /// cost the kernel a sixth of its time.
    blocks: SmallVec<[Block; 1]>,
    length: usize,
}

impl Road {
    /// `None` unless there are 1 to 100,000 values, each of them 2, 4, 8 or 16.
    pub fn new(values: &[u8]) -> Option<Road> {
        let valid = values.iter().all(|value| TREASURES.contains(value));
        (valid && (1..=Easy2048::MAX_SIZE).contains(&values.len()))
            .then(|| Road::of(values.iter().copied()))
    }

    /// A road of values that are known to be valid.
    fn of(values: impl IntoIterator<Item = u8>) -> Road {
        let mut road = Road::empty();
        for value in values {
            road.extend_by(1)[0] = value;
        }
        road
    }

    /// A road that is yet to be filled.
    fn empty() -> Road {
        Road { blocks: SmallVec::new(), length: 0 }
    }

    fn values(&self) -> &[u8] {
        &self.blocks.as_flattened()[..self.length]
    }

    /// Adds `count` places for the caller to fill.
    fn extend_by(&mut self, count: usize) -> &mut [u8] {
        let start = self.length;
        self.length += count;
        self.blocks.resize(self.length.div_ceil(BLOCK), [0; BLOCK]);
        &mut self.blocks.as_flattened_mut()[start..self.length]
    }
}

impl fmt::Debug for Road {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Road").field(&self.values()).finish()
    }
}

impl Problem for Easy2048 {
    const NAME: &'static str = "easy2048";
    const COUNTED: bool = true;
    const JUDGE_SIZE: usize = 500;
    const MAX_SIZE: usize = 100_000;
    const FEWEST_LINES: usize = 3;
    const COLUMNS: &'static [&'static str] = &["values"];
    const SHAPES: &'static [Shape<Road>] = generate::SHAPES;

    type Case = Road;
    type Workspace = kernel::Workspace;

    #[inline]
    fn read(numbers: &mut Numbers) -> Result<Road, Fault> {
        format::read(numbers)
    }

    fn write(road: &Road, out: &mut String) {
        write_line([road.length], out);
        write_line(road.values().iter().copied(), out);
    }

    fn size(road: &Road) -> usize {
        road.length
    }

    fn solve(road: &Road, workspace: &mut Self::Workspace, isa: Isa) -> i64 {
        kernel::solve(road, workspace, isa)
    }

    fn solve_plainly(road: &Road) -> i64 {
        plain::solve(road.values())
    }

    fn resembles([first, second]: [usize; 2]) -> bool {
        first == 1 && second == 1
    }

    fn read_row(cells: &mut Cells) -> Result<Road, Fault> {
        format::read_values(cells.numbers(0))
    }

    fn write_row(road: &Road) -> Vec<String> {
        let mut values = String::new();
        write_spaced(road.values().iter().copied(), &mut values);
        vec![values]
    }

    fn limits(road: &Road) -> Vec<Limit> {
        vec![Limit::on_size("L", road.length, Self::JUDGE_SIZE)]
    }

    fn suite(rng: &mut Rng) -> Vec<(&'static str, Vec<Road>)> {
        generate::suite(rng)
    }

    fn shrink(road: &Road) -> impl Iterator<Item = Road> + Send {
        generate::shrink(road)
    }

    fn explain(road: &Road) -> Result<Play, String> {
        explain::explain(road.values())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{Just, ProptestConfig, Strategy, prop_oneof, proptest};
    use proptest::{collection::vec, sample::select};

    use super::*;
    use crate::problem::testing::{assert_kernel_equals, assert_sound, cases};

    fn equal(value: u8, length: usize) -> Road {
        Road::new(&vec![value; length]).unwrap()
    }

    #[test]
    fn gives_the_published_answers() {
        let road = |values: &[u8]| Road::new(values).unwrap();
        for (road, answer) in [
            (road(&[2, 8, 4, 8]), 34),
            (road(&[2, 2, 4, 8, 16]), 92),
            (road(&[8, 4, 4, 2, 8, 4, 2, 2]), 116),
            (road(&[8, 8, 8, 16]), 80),
            (equal(2, 500), 8120),
            (equal(4, 500), 16240),
            (equal(8, 500), 32480),
            (equal(16, 500), 64960),
            (equal(16, 512), 81920),
            (equal(16, 1024), 180_224),
            (equal(16, 5000), 987_648),
        ] {
            assert_eq!(Easy2048::solve_plainly(&road), answer);
            assert_kernel_equals::<Easy2048>(|_| answer, [road]);
        }
    }

    #[test]
    fn both_dps_equal_an_exhaustive_search_of_the_rules() {
        let searched = |road: &Road| {
            let best = rules::search(&rules::Bag::default(), road.values());
            assert_eq!(Easy2048::solve_plainly(road), best, "{road:?}");
            best
        };
        assert_kernel_equals::<Easy2048>(searched, cases::<Easy2048>(3000, 12));
    }

    #[test]
    fn the_kernel_equals_the_plain_dp() {
        let roads =
            cases::<Easy2048>(2000, 80)
                .chain(cases::<Easy2048>(400, 700))
                .chain(cases::<Easy2048>(20, 3000));
        assert_kernel_equals::<Easy2048>(Easy2048::solve_plainly, roads);
    }

    #[test]
    fn gives_the_answer_that_the_kernels_header_works_out() {
        assert_kernel_equals::<Easy2048>(|_| 2 * 20, [Road::of([2, 2, 8, 8])]);
    }

    /// Every count of twos, from every remainder, before each treasure that needs them to line up.
    #[test]
    fn the_kernel_is_exact_for_every_length_of_a_streak_of_twos() {
        let mut roads = Vec::new();
        for before in (0..=3).flat_map(generate::every_road) {
            for (streak, after) in (1..=12).flat_map(|streak| TREASURES.map(|v| (streak, v))) {
                // The last twos are enough for a streak to be one step, wherever this one is.
                let parts = [before.values(), &vec![2; streak], &[after; 2], &[2; 45]];
                roads.push(Road::of(parts.concat()));
            }
        }
        assert_kernel_equals::<Easy2048>(Easy2048::solve_plainly, roads);
    }

    /// Short patterns, repeated. Their seams change the kind of step, and fall anywhere in a
    /// stretch or a column. A pattern with few twos leaves the odd planes to grow stale.
    fn patchwork() -> impl Strategy<Value = Road> {
        let value = prop_oneof![Just(2), select(&TREASURES[..])];
        let patch = (vec(value, 1..8), prop_oneof![1..8_usize, 1..100_usize])
            .prop_map(|(pattern, length)| pattern.into_iter().cycle().take(length));
        vec(patch, 1..12).prop_map(|patches| Road::of(patches.into_iter().flatten()))
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

        #[test]
        fn the_kernel_equals_the_plain_dp_on_patchwork(road in patchwork()) {
            assert_kernel_equals::<Easy2048>(Easy2048::solve_plainly, [road]);
        }
    }

    #[test]
    fn the_kernel_is_exact_on_both_sides_of_the_switch_to_wide_lanes() {
        let mut rng = Rng::new(1, 0);
        for value in TREASURES {
            let switch =
                (1..).find(|&length| !kernel::fits_narrow_lanes(&equal(value, length))).unwrap();
            let roads = (switch - 8..switch + 8).flat_map(|length| {
                let mut flawed = vec![value; length];
                flawed[rng.below(length)] = rng.pick(&TREASURES);
                [equal(value, length), Road::of(flawed)]
            });
            assert_kernel_equals::<Easy2048>(Easy2048::solve_plainly, roads);
        }
    }

    #[test]
    fn is_a_sound_problem() {
        assert_sound::<Easy2048>();
    }
}
