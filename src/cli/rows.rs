//! What a terminal shows of a run that judges: a row for each test, as soon as it has finished.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use anstyle::Style;

use super::console::{self, Out};
use super::listing::{SHOWN_ROWS, write_hidden};
use crate::engine::Workload;
use crate::judge::{Solver, Verdict};
use crate::record::{Entry, Event};
use crate::report::terminal::{BAD, GOOD};
use crate::text::show;
use crate::text::value::Value;

/// The lines that are kept at each end of a long message. Java names an exception in the first
/// line of its report, and Python in the last.
const END_LINES: usize = 2;
/// The least room for a test's name beside the cells of several solutions.
const NAME_WIDTH: usize = 20;
const TIMED_CELL: usize = "TLE 1.50 ms".len();

pub struct LiveRows {
    out: Out,
    width: usize,
    workload: Workload,
    /// The names of the programs. With several, each has a cell in each row.
    solutions: Vec<String>,
    cells: Vec<String>,
    /// By column, why a solution could not be built. A cell has no room to say.
    build_errors: BTreeMap<usize, String>,
    shown_early: HashSet<(String, Option<u64>)>,
    passed: u64,
    failed: u64,
}

impl LiveRows {
    /// `None` unless standard output is a terminal.
    pub fn new(solvers: &[Solver], workload: Workload) -> Option<LiveRows> {
        let out = Out::new();
        Some(LiveRows {
            width: out.width?.into(),
            out,
            workload,
            solutions: solvers.iter().filter_map(|solver| Some(solver.name()?.into())).collect(),
            cells: Vec::new(),
            build_errors: BTreeMap::new(),
            shown_early: HashSet::new(),
            passed: 0,
            failed: 0,
        })
    }

    pub fn handle(&mut self, event: Event) -> io::Result<()> {
        let key = |entry: &Entry| (entry.test.name(), entry.test.line);
        match event {
            Event::Finished(entry) if self.solutions.len() > 1 => self.add_cell(entry),
            Event::Early(entry) if self.solutions.len() <= 1 => {
                self.shown_early.insert(key(entry));
                self.add_row(entry)
            }
            Event::Finished(entry)
                if self.shown_early.is_empty() || !self.shown_early.remove(&key(entry)) =>
            {
                self.add_row(entry)
            }
            _ => Ok(()),
        }
    }

    fn add_row(&mut self, entry: &Entry) -> io::Result<()> {
        let count = if entry.failed() { &mut self.failed } else { &mut self.passed };
        *count += 1;
        // A built-in solver may have millions of cases.
        if self.workload == Workload::InProcess && *count > SHOWN_ROWS {
            return Ok(());
        }
        let time = entry.time_ns().map(|nanos| show::nanos(nanos as f64)).unwrap_or_default();
        let mut figures = format!("{time:>8}  ");
        if !self.solutions.is_empty() {
            let memory = entry.usage().map(|usage| show::bytes(usage.memory_bytes as f64));
            figures += &format!("{:>8}  ", memory.unwrap_or_default());
        }
        let status = format!("{:14}", entry.status());
        let room = self.width.saturating_sub(show::width(&status) + show::width(&figures));
        let name = show::fit(&entry.test.name(), room);
        write!(self.out, "{}{figures}{name}", paint(entry, &status))?;

        let detail = match entry.message() {
            "" if entry.verdict() == Verdict::Solved => Value::brief(entry.answer()),
            message => message.to_owned(),
        };
        if !detail.is_empty() && show::width(&name) + 2 + show::width(&show::plain(&detail)) <= room
        {
            write!(self.out, "  {}", show::plain(&detail))?;
        } else if !detail.is_empty() {
            write!(self.out, "\n{}", indented(&detail, self.width))?;
        }
        writeln!(self.out)?;
        self.out.flush()
    }

    /// The solutions come in turn for each test, and the last completes its row.
    fn add_cell(&mut self, entry: &Entry) -> io::Result<()> {
        let count = self.solutions.len();
        let has_times = NAME_WIDTH + count * (TIMED_CELL + 2) <= self.width;
        let cell_width = if has_times { TIMED_CELL } else { 3 };
        let gap = if has_times { "  " } else { " " };
        let room = self.width.saturating_sub(count * (cell_width + gap.len())).max(NAME_WIDTH);
        if self.passed + self.failed == 0 {
            for (solution, number) in self.solutions.iter().zip(1..) {
                writeln!(
                    self.out,
                    "{number:<3} {}",
                    show::fit(solution, self.width.saturating_sub(4))
                )?;
            }
            let numbers: String =
                (1..=count).map(|number| format!("{number:<cell_width$}{gap}")).collect();
            writeln!(self.out, "\n{numbers}test")?;
        }
        *(if entry.failed() { &mut self.failed } else { &mut self.passed }) += 1;

        let time = entry.time_ns().filter(|_| has_times).map(|nanos| show::nanos(nanos as f64));
        let cell = format!("{:3} {}", entry.verdict().abbreviation(), time.unwrap_or_default());
        // An interrupted run may lack any cell.
        let column = self.solutions.iter().position(|own| Some(&**own) == entry.solution());
        let column = column.unwrap_or(0);
        if matches!(entry.verdict(), Verdict::CompileError | Verdict::NotRun) {
            self.build_errors.entry(column).or_insert_with(|| entry.message().into());
        }
        self.cells.resize(column, format!("{:cell_width$}{gap}", ""));
        self.cells.push(paint(entry, &format!("{:cell_width$}{gap}", cell.trim_end())));
        if self.cells.len() == count {
            writeln!(self.out, "{}{}", self.cells.concat(), show::fit(&entry.test.name(), room))?;
            self.cells.clear();
        }
        self.out.flush()
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.workload == Workload::InProcess {
            write_hidden(&mut self.out, [self.passed, self.failed])?;
        }
        for (&column, error) in &self.build_errors {
            let name = show::fit(&self.solutions[column], self.width.saturating_sub(4));
            writeln!(self.out, "\n{:<3} {name}\n{}", column + 1, indented(error, self.width))?;
        }
        if self.passed + self.failed > 0 {
            writeln!(self.out)?;
        }
        self.out.flush()
    }
}

/// `message` as a few indented lines within `width`.
fn indented(message: &str, width: usize) -> String {
    const INDENT: &str = "    ";
    let message = console::plain_lines(message);
    let mut lines = textwrap::wrap(message.trim_end(), width.saturating_sub(INDENT.len()).max(10));
    if lines.len() > 2 * END_LINES + 1 {
        lines.splice(END_LINES..lines.len() - END_LINES, ["…".into()]);
    }
    format!("{INDENT}{}", lines.join(&format!("\n{INDENT}")))
}

fn paint(entry: &Entry, text: &str) -> String {
    let style: Style = if entry.failed() { BAD } else { GOOD };
    console::paint(style, text)
}
