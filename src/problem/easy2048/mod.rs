//! Easy 2048 Again (ZOJ 3802).

mod explain;
mod format;
mod generate;
mod kernel;
mod plain;
mod rules;

use smallvec::SmallVec;

use super::{Cells, Limit, Play, Problem, Shape, write_line, write_spaced};
use crate::support::{isa::Isa, rng::Rng};
use crate::text::fault::Fault;
use crate::text::numbers::Numbers;

/// A road up to this long needs no allocation.
const INLINE: usize = 32;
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
#[derive(Clone, Debug, PartialEq)]
pub struct Road(SmallVec<[u8; INLINE]>);

impl Road {
    /// `None` unless there are 1 to 100,000 values, each of them 2, 4, 8 or 16.
    pub fn new(values: &[u8]) -> Option<Road> {
        let valid = values.iter().all(|value| TREASURES.contains(value));
        (valid && (1..=Easy2048::MAX_SIZE).contains(&values.len())).then(|| Road(values.into()))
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
        write_line([road.0.len()], out);
        write_line(road.0.iter().copied(), out);
    }

    fn size(road: &Road) -> usize {
        road.0.len()
    }

    fn solve(road: &Road, workspace: &mut Self::Workspace, isa: Isa) -> i64 {
        kernel::solve(&road.0, workspace, isa)
    }

    fn solve_plainly(road: &Road) -> i64 {
        plain::solve(&road.0)
    }

    fn resembles([first, second]: [usize; 2]) -> bool {
        first == 1 && second == 1
    }

    fn read_row(cells: &mut Cells) -> Result<Road, Fault> {
        format::read_values(cells.numbers(0))
    }

    fn write_row(road: &Road) -> Vec<String> {
        let mut values = String::new();
        write_spaced(road.0.iter().copied(), &mut values);
        vec![values]
    }

    fn limits(road: &Road) -> Vec<Limit> {
        vec![Limit::on_size("L", road.0.len(), Self::JUDGE_SIZE)]
    }

    fn suite(rng: &mut Rng) -> Vec<(&'static str, Vec<Road>)> {
        generate::suite(rng)
    }

    fn shrink(road: &Road) -> impl Iterator<Item = Road> + Send {
        generate::shrink(road)
    }

    fn explain(road: &Road) -> Result<Play, String> {
        explain::explain(&road.0)
    }
}

#[cfg(test)]
mod tests {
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
            let best = rules::search(&rules::Bag::default(), &road.0);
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
    fn the_kernel_is_exact_on_both_sides_of_the_switch_to_wide_lanes() {
        let mut rng = Rng::new(1, 0);
        for value in TREASURES {
            let switch =
                (1..).find(|&length| !kernel::fits_narrow_lanes(&equal(value, length).0)).unwrap();
            let roads = (switch - 8..switch + 8).flat_map(|length| {
                let mut flawed = equal(value, length);
                flawed.0[rng.below(length)] = rng.pick(&TREASURES);
                [equal(value, length), flawed]
            });
            assert_kernel_equals::<Easy2048>(Easy2048::solve_plainly, roads);
        }
    }

    #[test]
    fn is_a_sound_problem() {
        assert_sound::<Easy2048>();
    }
}
