//! Lists of cases of any one problem, and the per-thread workspaces that they are solved in.

use std::any::Any;
use std::cell::RefCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};

use super::{Cells, Limit, Play, Problem, cuts, write_line};
use crate::support::{isa::Isa, rng::Rng};
use crate::text::fault::Fault;
use crate::text::numbers::Numbers;

/// The result of one case.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Solved {
    pub answer: i64,
    /// Seven digits are plenty, and a file may have a billion of these.
    pub nanos: f32,
    pub size: u32,
}

/// A list of cases of one problem. Work crosses this interface a list at a time.
pub trait Cases: Send + Sync {
    fn len(&self) -> usize;
    /// Adds cases until there are `most`, or they have taken `words` words.
    fn read(&mut self, numbers: &mut Numbers, most: u64, words: u64) -> Result<(), Fault>;
    /// Adds the case whose columns `cells` gives. A fault comes with the index of its cell.
    fn read_row<'t>(
        &mut self,
        cells: &dyn Fn(usize) -> &'t [u8],
        scratch: &mut Numbers,
    ) -> Result<(), (usize, Fault)>;
    /// Adds a random case of the shape at this index.
    fn generate(&mut self, shape: usize, rng: &mut Rng, size: usize);
    /// Solves and times each case.
    fn solve(&self, isa: Isa) -> Vec<Solved>;
    /// The time for solving all the cases `repeats` times.
    fn time(&self, isa: Isa, repeats: u32) -> Duration;
    /// Solves each case, and does not read the clock, whose instructions vary.
    fn solve_untimed(&self, isa: Isa);
    /// Appends the cases as the judge has them, without their count.
    fn write(&self, out: &mut String);
    /// A whole judge file of these cases.
    fn text(&self) -> String;
    fn row(&self, index: usize) -> Vec<String>;
    fn limits(&self, index: usize) -> Vec<Limit>;
    fn explain(&self, index: usize) -> Result<Play, String>;
    /// Lists with fewer cases, then lists with one case made simpler.
    fn simpler(&self) -> Box<dyn Iterator<Item = Box<dyn Cases>> + Send + '_>;
}

pub struct CasesOf<P: Problem>(Vec<P::Case>);

impl<P: Problem> CasesOf<P> {
    pub fn boxed(cases: Vec<P::Case>) -> Box<dyn Cases> {
        Box::new(CasesOf::<P>(cases))
    }
}

/// Lends this thread's workspace of type `W`, which is made on first use.
fn with_workspace<W: Default + 'static, R>(work: impl FnOnce(&mut W) -> R) -> R {
    thread_local!(static WORKSPACES: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) });
    WORKSPACES.with_borrow_mut(|all| {
        if !all.iter().any(|workspace| workspace.is::<W>()) {
            all.push(Box::<W>::default());
        }
        work(all.iter_mut().find_map(|workspace| workspace.downcast_mut()).expect("just made"))
    })
}

impl<P: Problem> Cases for CasesOf<P> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn read(&mut self, numbers: &mut Numbers, most: u64, words: u64) -> Result<(), Fault> {
        let start = numbers.position();
        while (self.0.len() as u64) < most && numbers.position() - start < words {
            self.0.push(P::read(numbers)?);
        }
        Ok(())
    }

    fn read_row<'t>(
        &mut self,
        texts: &dyn Fn(usize) -> &'t [u8],
        numbers: &mut Numbers,
    ) -> Result<(), (usize, Fault)> {
        let mut cells = Cells { texts: &|column| texts(column), numbers, column: 0 };
        self.0.push(P::read_row(&mut cells).map_err(|fault| (cells.column, fault))?);
        Ok(())
    }

    fn generate(&mut self, shape: usize, rng: &mut Rng, size: usize) {
        self.0.push((P::SHAPES[shape].make)(rng, size));
    }

    fn solve(&self, isa: Isa) -> Vec<Solved> {
        // A problem that does not occur needs no workspace.
        if self.0.is_empty() {
            return Vec::new();
        }
        with_workspace(|workspace| {
            // One reading of the clock ends a case and starts the next.
            let mut start = Instant::now();
            let timed = |case| {
                let answer = P::solve(case, workspace, isa);
                let end = Instant::now();
                let nanos = (end - std::mem::replace(&mut start, end)).as_nanos() as u64 as f32;
                Solved { answer, nanos, size: P::size(case) as u32 }
            };
            self.0.iter().map(timed).collect()
        })
    }

    fn time(&self, isa: Isa, repeats: u32) -> Duration {
        with_workspace(|workspace| {
            let start = Instant::now();
            for case in (0..repeats).flat_map(|_| &self.0) {
                black_box(P::solve(black_box(case), workspace, isa));
            }
            start.elapsed()
        })
    }

    fn solve_untimed(&self, isa: Isa) {
        with_workspace(|workspace| {
            for case in &self.0 {
                black_box(P::solve(black_box(case), workspace, isa));
            }
        })
    }

    fn write(&self, out: &mut String) {
        self.0.iter().for_each(|case| P::write(case, out));
    }

    fn text(&self) -> String {
        let mut text = String::new();
        if P::COUNTED {
            write_line([self.0.len()], &mut text);
        }
        self.write(&mut text);
        text
    }

    fn row(&self, index: usize) -> Vec<String> {
        P::write_row(&self.0[index])
    }

    fn limits(&self, index: usize) -> Vec<Limit> {
        P::limits(&self.0[index])
    }

    fn explain(&self, index: usize) -> Result<Play, String> {
        P::explain(&self.0[index])
    }

    fn simpler(&self) -> Box<dyn Iterator<Item = Box<dyn Cases>> + Send + '_> {
        let cases = &self.0;
        let fewer = cuts(cases.len()).map(|cut| [&cases[..cut.start], &cases[cut.end..]].concat());
        let smaller = cases.iter().enumerate().flat_map(move |(at, case)| {
            P::shrink(case).map(move |small| [&cases[..at], &[small], &cases[at + 1..]].concat())
        });
        Box::new(fewer.chain(smaller).map(Self::boxed))
    }
}
