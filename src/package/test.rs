//! One test, and the groups in which tests are read and handed to threads.

use std::iter;

use super::table::{Row, Rows, Table};
use super::{Input, Package, Reader, Rules, Source};
use crate::text::value::Value;

/// Tiny files take microseconds, and handing each one to a thread would take a tenth of that.
const MOST_FILES_AT_A_TIME: usize = 32;
/// Files go one at a time until there are enough for this many groups, to keep all threads busy.
const FEWEST_GROUPS: usize = 256;

/// What has one input and one answer: a file, or a row of a table.
#[derive(Clone, Copy)]
pub struct Test<'p, 'r> {
    pub input: &'p Input,
    pub rules: &'p Rules,
    pub row: Option<Row<'r>>,
    /// Why the rest of a table cannot be read, in place of its rows.
    pub(super) broken: Option<&'r str>,
}

/// Where a test's answer is kept.
#[derive(Clone, Copy)]
pub enum Answer<'p, 'r> {
    /// It may be missing, and is then where a new one would go.
    File(&'p Source),
    /// `None` for a blank cell.
    Cell(Option<&'r str>),
    /// No name can be given to it.
    Nowhere,
}

impl Answer<'_, '_> {
    pub fn exists(self) -> bool {
        match self {
            Answer::File(file) => !file.is_missing(),
            Answer::Cell(cell) => cell.is_some(),
            Answer::Nowhere => false,
        }
    }
}

impl<'p, 'r> Test<'p, 'r> {
    #[inline]
    pub fn answer(self) -> Answer<'p, 'r> {
        match (self.row, self.input.expected()) {
            (Some(row), _) => Answer::Cell(row.expected()),
            (None, Some(file)) => Answer::File(file),
            (None, None) => Answer::Nowhere,
        }
    }

    /// A row's id, or else its number.
    #[inline(always)]
    pub fn row_name(self) -> Option<Value<'r>> {
        let row = self.row?;
        Some(match row.id() {
            "" => Value::Number(row.number() as i64),
            id => Value::Text(id.into()),
        })
    }
}

/// Some consecutive files, or consecutive rows of one table.
pub struct Tests<'p> {
    /// The position of its first input in the package.
    pub position: usize,
    package: &'p Package,
    part: Part,
}

enum Part {
    Files(usize),
    Rows(Box<Rows>),
    Broken(String),
}

impl<'p> Tests<'p> {
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Test<'p, '_>> + Clone {
        let count = match &self.part {
            Part::Files(count) => *count,
            Part::Rows(rows) => rows.len(),
            Part::Broken(_) => 1,
        };
        let whole = self.package.file_test(self.position);
        // A call would pass each test through memory, which stalls for as long as a short row takes.
        (0..count).map(
            #[inline(always)]
            move |index| match &self.part {
                Part::Files(_) => self.package.file_test(self.position + index),
                Part::Rows(rows) => Test { row: Some(rows.get(index)), ..whole },
                Part::Broken(cause) => Test { broken: Some(cause), ..whole },
            },
        )
    }

    pub fn are_rows(&self) -> bool {
        matches!(self.part, Part::Rows(_))
    }

    /// The bytes held in memory.
    pub fn weight(&self) -> usize {
        size_of::<Tests>() + if let Part::Rows(rows) = &self.part { rows.weight() } else { 0 }
    }
}

impl Package {
    /// The test whose input is the whole of the file at `position`.
    #[inline]
    pub fn file_test(&self, position: usize) -> Test<'_, 'static> {
        let rules = self.test_definition(position).map_or(&self.rules, |test| &test.rules);
        Test { input: &self.files.inputs[position], rules, row: None, broken: None }
    }

    /// Every test in order, up to `most` at a time.
    pub fn tests<'r, 'p: 'r>(
        &'p self,
        reader: &'r Reader,
        most: usize,
    ) -> Box<dyn Iterator<Item = Tests<'p>> + Send + 'r> {
        let inputs = &self.files.inputs;
        let most_files = (inputs.len() / FEWEST_GROUPS).clamp(1, MOST_FILES_AT_A_TIME.min(most));
        // Each table is a group by itself.
        let groups = inputs.chunk_by(|one, next| !one.is_table() && !next.is_table());
        let mut next_position = 0;
        Box::new(groups.flat_map(move |files| files.chunks(most_files)).flat_map(move |group| {
            let (position, first) = (next_position, &group[0]);
            next_position += group.len();
            let files = (!first.is_table()).then_some(Part::Files(group.len()));
            let rows = first.is_table().then(|| Box::new(parts_of_table(reader, first, most)));
            let parts = files.into_iter().chain(rows.into_iter().flatten());
            parts.map(move |part| Tests { position, package: self, part })
        }))
    }

    /// How many files and rows there are. This reads every table.
    pub fn count_tests(&self, reader: &Reader) -> usize {
        self.tests(reader, 512).map(|tests| tests.iter().len()).sum()
    }
}

fn parts_of_table<'a>(
    reader: &'a Reader,
    input: &'a Input,
    most_rows: usize,
) -> impl Iterator<Item = Part> + Send {
    let mut table = Some(open_table(reader, input));
    let mut any_rows = false;
    iter::from_fn(move || {
        let rows = match table.as_mut()? {
            Ok(table) => table.rows(most_rows).map_err(|error| error.to_string()),
            Err(cause) => Err(cause.clone()),
        };
        let last = match rows {
            Ok(rows) if rows.len() > 0 => {
                any_rows = true;
                return Some(Part::Rows(Box::new(rows)));
            }
            Ok(_) => (!any_rows).then(|| "found no rows under the header".to_owned()),
            Err(cause) => Some(cause),
        };
        table = None;
        last.map(Part::Broken)
    })
}

fn open_table<'a>(reader: &'a Reader, input: &'a Input) -> Result<Table<'a>, String> {
    let columns = reader.problems.columns();
    let opened = reader.open(input).and_then(|bytes| Table::open(bytes, reader.encoding, &columns));
    opened.map_err(|error| error.to_string())?.ok_or_else(|| {
        let names: Vec<_> = columns.iter().filter_map(|columns| columns.first().copied()).collect();
        format!("found no header with an input column, expected {} or input", names.join(", "))
    })
}
