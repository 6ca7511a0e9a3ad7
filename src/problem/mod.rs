//! Problems: the trait that each one implements, and the two that are built in.

pub mod cases;
pub mod easy2048;
pub mod formatting;
mod history;
mod lanes;
pub mod reader;
pub mod registry;
pub mod snake;
#[cfg(test)]
mod testing;

use std::ops::RangeInclusive;

use crate::support::{isa::Isa, rng::Rng};
use crate::text::fault::Fault;
use crate::text::numbers::Numbers;

/// A problem whose input is integers and whose answer is one integer a case.
///
/// The items without a default are enough for `solve`, `check`, `regen` and `bench`.
///
/// ```
/// use dpbatch::{Fault, Isa, Numbers, Problem, Problems};
///
/// /// The square of one number.
/// struct Square;
///
/// impl Problem for Square {
///     const NAME: &'static str = "square";
///     const COUNTED: bool = false;
///     const JUDGE_SIZE: usize = 1;
///     const MAX_SIZE: usize = 1;
///     type Case = i64;
///     type Workspace = ();
///
///     fn read(numbers: &mut Numbers) -> Result<i64, Fault> {
///         numbers.integer(0..=1_000_000, "a number")
///     }
///     fn write(case: &i64, out: &mut String) {
///         out.push_str(&format!("{case}\n"));
///     }
///     fn size(_: &i64) -> usize {
///         1
///     }
///     fn solve(case: &i64, _: &mut (), _: Isa) -> i64 {
///         case * case
///     }
/// }
///
/// let problems = Problems::builtin().with::<Square>();
/// assert_eq!(problems.names(), ["easy2048", "snake", "square"]);
/// ```
pub trait Problem: 'static {
    /// The name for `--problem` and for reports.
    const NAME: &'static str;
    /// Whether a file starts with its number of cases. If not, it holds one.
    const COUNTED: bool;
    /// The largest [`size`](Problem::size) that the judge allows.
    const JUDGE_SIZE: usize;
    /// The largest [`size`](Problem::size) that [`read`](Problem::read) accepts.
    const MAX_SIZE: usize;
    /// The lines of the shortest input. A broken file with fewer is not taken for this problem's.
    const FEWEST_LINES: usize = 1;
    /// The CSV columns that hold a case, in lower case. A row must fill the first.
    const COLUMNS: &'static [&'static str] = &[];
    /// The kinds of random case that `gen` and `stress` draw.
    const SHAPES: &'static [Shape<Self::Case>] = &[];

    /// One valid case.
    type Case: Clone + Send + Sync;
    /// The buffers for solving. Each thread makes one and reuses it.
    type Workspace: Default;

    /// Reads a case and enforces every limit, so that solving cannot fail.
    fn read(numbers: &mut Numbers) -> Result<Self::Case, Fault>;

    /// Appends the case in the judge's format. `validate` holds inputs to the same line breaks.
    fn write(case: &Self::Case, out: &mut String);

    /// The size of the case, as the statement counts it.
    fn size(case: &Self::Case) -> usize;

    /// The answer, whatever an earlier case left in `workspace`.
    fn solve(case: &Self::Case, workspace: &mut Self::Workspace, isa: Isa) -> i64;

    /// The answer by the plainest method, which tests and benchmarks set beside `solve`.
    /// Without a second method it is `solve` again.
    fn solve_plainly(case: &Self::Case) -> i64 {
        // A kernel that is held to itself would pass every one of the shared checks.
        if cfg!(test) {
            panic!("{} needs a solve_plainly to hold its kernel to", Self::NAME);
        }
        Self::solve(case, &mut Self::Workspace::default(), Isa::default())
    }

    /// Whether a file whose first two lines hold this many numbers could be meant for this
    /// problem. It only chooses whose error a broken file gets.
    fn resembles(_line_lengths: [usize; 2]) -> bool {
        true
    }

    /// Reads a case from the [`COLUMNS`](Problem::COLUMNS) of a CSV row.
    fn read_row(cells: &mut Cells) -> Result<Self::Case, Fault> {
        let numbers = cells.numbers(0);
        let case = Self::read(numbers)?;
        numbers.finish().map(|()| case)
    }

    /// The [`COLUMNS`](Problem::COLUMNS) of the case.
    fn write_row(case: &Self::Case) -> Vec<String> {
        let mut text = String::new();
        Self::write(case, &mut text);
        vec![text]
    }

    /// How the case stands to the judge's limits, for `validate`.
    fn limits(case: &Self::Case) -> Vec<Limit> {
        vec![Limit::on_size("the size", Self::size(case), Self::JUDGE_SIZE)]
    }

    /// The named files of `gen --suite`, easiest first.
    fn suite(_rng: &mut Rng) -> Vec<(&'static str, Vec<Self::Case>)> {
        Vec::new()
    }

    /// Simpler cases for `stress` to try, boldest first. Repeated shrinking must come to an end.
    fn shrink(_case: &Self::Case) -> impl Iterator<Item = Self::Case> + Send {
        std::iter::empty()
    }

    /// An optimal play, or the reason that none is shown.
    fn explain(_case: &Self::Case) -> Result<Play, String> {
        Err(format!("{} has no explanations", Self::NAME))
    }
}

/// A named kind of random case.
pub struct Shape<Case> {
    /// The name for `--shape`.
    pub name: &'static str,
    /// One line for `--help`.
    pub about: &'static str,
    /// Draws a case of at most the given size, within the judge's limits if that size is.
    pub make: fn(&mut Rng, usize) -> Case,
}

/// One of the judge's limits, beside what a case holds.
#[derive(Clone, Debug)]
pub struct Limit {
    /// What is limited, such as `L`.
    pub name: &'static str,
    /// The lowest and the highest value in the case.
    pub found: RangeInclusive<i64>,
    /// The values that the judge allows.
    pub allowed: RangeInclusive<i64>,
    /// Whether good test data reaches both ends of `allowed`.
    pub worth_reaching: bool,
}

impl Limit {
    /// The limit of a size to `1..=most`.
    pub fn on_size(name: &'static str, size: usize, most: usize) -> Limit {
        let found = size as i64..=size as i64;
        Limit { name, found, allowed: 1..=most as i64, worth_reaching: true }
    }
}

/// An optimal play, in each form that `explain` shows.
pub struct Play {
    /// What the play scores when replayed by the rules.
    pub score: i64,
    /// For a terminal.
    pub text: String,
    /// For programs.
    pub json: serde_json::Value,
    /// For the body of a page.
    pub html: String,
}

/// The cells of a CSV row that hold a case, in the order of [`Problem::COLUMNS`].
pub struct Cells<'a, 'n> {
    texts: &'a dyn Fn(usize) -> &'a [u8],
    numbers: &'a mut Numbers<'n>,
    column: usize,
}

impl<'a, 'n> Cells<'a, 'n> {
    /// The numbers in a cell. A missing column is an empty cell.
    pub fn numbers(&mut self, column: usize) -> &mut Numbers<'n> {
        self.part(column, (self.texts)(column))
    }

    fn part(&mut self, column: usize, text: &[u8]) -> &mut Numbers<'n> {
        self.column = column;
        self.numbers.load_cell(text);
        self.numbers
    }
}

/// The ranges to cut from `count` items when shrinking: halves first, single items last.
fn cuts(count: usize) -> impl Iterator<Item = std::ops::Range<usize>> + Send {
    let widths =
        std::iter::successors(Some(count.div_ceil(2)), |&w| (w > 1).then(|| w.div_ceil(2)));
    widths.filter(move |_| count > 1).flat_map(move |width| {
        (0..count).step_by(width).map(move |start| start..count.min(start + width))
    })
}

/// Appends `numbers` with spaces between them.
fn write_spaced<N: itoa::Integer>(numbers: impl IntoIterator<Item = N>, out: &mut String) {
    for (index, number) in numbers.into_iter().enumerate() {
        if index > 0 {
            out.push(' ');
        }
        out.push_str(itoa::Buffer::new().format(number));
    }
}

fn write_line<N: itoa::Integer>(numbers: impl IntoIterator<Item = N>, out: &mut String) {
    write_spaced(numbers, out);
    out.push('\n');
}
