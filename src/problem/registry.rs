//! The problems that a run can choose from, behind one interface.

use std::marker::PhantomData;
use std::ops::Range;

use super::cases::{Cases, CasesOf};
use super::{Problem, easy2048::Easy2048, snake::Snake};
use crate::support::rng::Rng;

/// A [`Problem`] without its types.
pub trait AnyProblem: Sync {
    fn name(&self) -> &'static str;
    fn counted(&self) -> bool;
    fn judge_size(&self) -> usize;
    fn max_size(&self) -> usize;
    fn columns(&self) -> &'static [&'static str];
    /// Whether a text with these first lines, and this many in all, could be meant for it.
    fn resembles(&self, line_lengths: [usize; 2], lines: usize) -> bool;
    /// The name and the description of each shape.
    fn shapes(&self) -> Vec<(&'static str, &'static str)>;
    fn no_cases(&self) -> Box<dyn Cases>;
    fn suite(&self, rng: &mut Rng) -> Vec<(&'static str, Box<dyn Cases>)>;
}

pub type Kind = &'static dyn AnyProblem;

struct Erased<P>(PhantomData<fn() -> P>);

impl<P: Problem> AnyProblem for Erased<P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn counted(&self) -> bool {
        P::COUNTED
    }

    fn judge_size(&self) -> usize {
        P::JUDGE_SIZE
    }

    fn max_size(&self) -> usize {
        P::MAX_SIZE
    }

    fn columns(&self) -> &'static [&'static str] {
        P::COLUMNS
    }

    fn resembles(&self, line_lengths: [usize; 2], lines: usize) -> bool {
        lines >= P::FEWEST_LINES && P::resembles(line_lengths)
    }

    fn shapes(&self) -> Vec<(&'static str, &'static str)> {
        P::SHAPES.iter().map(|shape| (shape.name, shape.about)).collect()
    }

    fn no_cases(&self) -> Box<dyn Cases> {
        CasesOf::<P>::boxed(Vec::new())
    }

    fn suite(&self, rng: &mut Rng) -> Vec<(&'static str, Box<dyn Cases>)> {
        P::suite(rng).into_iter().map(|(name, cases)| (name, CasesOf::<P>::boxed(cases))).collect()
    }
}

/// The problems that inputs are matched against.
#[derive(Clone, Default)]
pub struct Problems {
    kinds: Vec<Kind>,
    cells: Vec<Range<usize>>,
}

impl Problems {
    /// Easy 2048 Again and Snake vs Block.
    pub fn builtin() -> Self {
        Problems::default().with::<Easy2048>().with::<Snake>()
    }

    /// These problems and `P`.
    pub fn with<P: Problem>(mut self) -> Self {
        let first = self.cells.last().map_or(1, |cells| cells.end);
        self.cells.push(first..first + P::COLUMNS.len());
        self.kinds.push(const { &Erased::<P>(PhantomData) });
        self
    }

    /// Their names, in the order in which they were added.
    pub fn names(&self) -> Vec<&'static str> {
        self.kinds.iter().map(|kind| kind.name()).collect()
    }

    pub(crate) fn all(&self) -> &[Kind] {
        &self.kinds
    }

    /// The CSV columns of each problem.
    pub(crate) fn columns(&self) -> Vec<&'static [&'static str]> {
        self.kinds.iter().map(|kind| kind.columns()).collect()
    }

    /// For each problem, where its columns are among a row's input cells. Cell 0 is `input`.
    pub(crate) fn cells(&self) -> &[Range<usize>] {
        &self.cells
    }

    /// The position of the problem called `name`, in any letter case.
    pub(crate) fn position(&self, name: &[u8]) -> Option<usize> {
        self.kinds.iter().position(|kind| kind.name().as_bytes().eq_ignore_ascii_case(name))
    }
}
