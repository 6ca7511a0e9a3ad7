//! Solutions by tests, gathered as the entries go by.

use std::collections::HashMap;
use std::fmt;

use crate::judge::Verdict;
use crate::record::{Entry, Metric};
use crate::text::show;

/// No row is started beyond this many cells in all, which keeps a page small enough to open.
pub const MOST_CELLS: usize = 20_000;
const MESSAGE_CHARACTERS: usize = 120;

/// One matrix for each problem.
#[derive(Default)]
pub struct Matrices {
    all: Vec<Matrix>,
    cells: usize,
}

#[derive(Default)]
pub struct Matrix {
    pub problem: Option<String>,
    pub solutions: Vec<String>,
    /// Whether they are a package's own, which no other table shows test by test.
    has_trials: bool,
    /// The first of the tests.
    pub rows: Vec<Row>,
    /// Counted on the first solution.
    pub tests: u64,
    /// By the source, the case and the line, since two rows of a table may have one id.
    positions: HashMap<(String, Option<u64>), usize>,
}

pub struct Row {
    pub test: String,
    cells: Vec<Option<Cell>>,
}

pub struct Cell {
    pub verdict: Verdict,
    pub metric: Metric,
    pub figure: Option<u64>,
    pub message: String,
}

impl Matrices {
    pub fn add(&mut self, entry: &Entry) {
        let Some(solution) = entry.solution() else { return };
        let problem = entry.test.problem.as_deref();
        let known = self.all.iter().rposition(|matrix| matrix.problem.as_deref() == problem);
        let at = known.unwrap_or_else(|| {
            self.all.push(Matrix { problem: problem.map(str::to_owned), ..Matrix::default() });
            self.all.len() - 1
        });
        if self.all[at].add(solution, entry, self.cells < MOST_CELLS) {
            self.cells += 1;
        }
    }

    pub fn worth_showing(self) -> impl Iterator<Item = Matrix> {
        self.all.into_iter().filter(|matrix| matrix.solutions.len() > 1 || matrix.has_trials)
    }
}

impl Matrix {
    /// Tells whether the entry was kept.
    fn add(&mut self, solution: &str, entry: &Entry, may_grow: bool) -> bool {
        let column = self.solutions.iter().rposition(|own| own == solution).unwrap_or_else(|| {
            self.solutions.push(solution.into());
            self.solutions.len() - 1
        });
        self.has_trials |= entry.is_trial();
        self.tests += u64::from(column == 0);
        let key = (entry.test.name(), entry.test.line);
        if may_grow && !self.positions.contains_key(&key) {
            self.positions.insert(key.clone(), self.rows.len());
            let test = within_data(&key.0, entry.test.group.as_deref());
            self.rows.push(Row { test: test.into(), cells: Vec::new() });
        }
        let Some(&position) = self.positions.get(&key) else { return false };
        let cells = &mut self.rows[position].cells;
        cells.resize_with(cells.len().max(column + 1), || None);
        let message = show::clip(entry.message(), MESSAGE_CHARACTERS).into_owned();
        cells[column] = Some(Cell {
            verdict: entry.verdict(),
            metric: entry.metric(),
            figure: entry.figure(),
            message,
        });
        true
    }

    pub fn title(&self) -> String {
        match &self.problem {
            Some(problem) => format!("Solutions by tests of {problem}"),
            None => "Solutions by tests".into(),
        }
    }
}

/// The name of a package's test without the path of the folder `data`, which they all start with.
fn within_data<'a>(name: &'a str, group: Option<&str>) -> &'a str {
    const DATA: &str = "data/";
    let Some(group) = group else { return name };
    // The name of a group may itself end in `data`.
    let start = name.rfind(&format!("{DATA}{group}/")).or_else(|| name.rfind(DATA));
    start.map_or(name, |start| &name[start + DATA.len()..])
}

impl Row {
    pub fn cell(&self, solution: usize) -> Option<&Cell> {
        self.cells.get(solution)?.as_ref()
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.verdict.abbreviation())?;
        self.figure.iter().try_for_each(|&figure| write!(f, " {}", self.metric.show(figure as f64)))
    }
}

#[cfg(test)]
mod tests {
    use super::within_data;

    #[test]
    fn a_test_keeps_a_group_whose_name_ends_in_data() {
        for group in ["secret", "secret/bigdata", "secret/data"] {
            let name = format!("data/p/data/{group}/1.in");
            assert_eq!(within_data(&name, Some(group)), format!("{group}/1.in"));
        }
        assert_eq!(within_data("data/1.in", None), "data/1.in");
    }
}
