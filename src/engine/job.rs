//! Cutting the inputs into jobs, and the tests that a job holds.

use std::iter;

use super::Engine;
use crate::package::table::{Row, Rows, Table};
use crate::package::{Input, Source};
use crate::record::{Record, Value};

/// What has one input text and one expected output: a file, or a row of a table.
#[derive(Clone, Copy)]
pub struct Test<'i, 'r> {
    pub input: &'i Input,
    pub row: Option<Row<'r>>,
    /// Why the rest of a table cannot be read, in place of its rows.
    pub(super) broken: Option<&'r str>,
}

impl<'i: 'r, 'r> Test<'i, 'r> {
    pub fn lacks_expected(self) -> bool {
        self.row.map_or_else(
            || self.input.expected().is_none_or(Source::is_missing),
            |row| row.expected().is_none(),
        )
    }

    /// A record that names this test and says nothing else.
    #[inline(always)]
    pub fn record(self) -> Record<'r> {
        let case = self.row.map(|row| match row.id() {
            "" => Value::Number(row.number() as i64),
            id => Value::Text(id.into()),
        });
        Record {
            source: self.input.source.name(),
            case,
            line: self.row.map(Row::line),
            ..Record::default()
        }
    }
}

pub struct Job<'i> {
    pub input: &'i Input,
    pub part: Part,
}

pub enum Part {
    File,
    Rows(Box<Rows>),
    Broken(String),
}

impl<'i> Job<'i> {
    pub fn tests(&self) -> impl ExactSizeIterator<Item = Test<'i, '_>> {
        let count = if let Part::Rows(rows) = &self.part { rows.len() } else { 1 };
        let whole = Test { input: self.input, row: None, broken: None };
        (0..count).map(move |index| match &self.part {
            Part::File => whole,
            Part::Rows(rows) => Test { row: Some(rows.get(index)), ..whole },
            Part::Broken(cause) => Test { broken: Some(cause), ..whole },
        })
    }

    pub fn weight(&self) -> usize {
        size_of::<Job>() + if let Part::Rows(rows) = &self.part { rows.weight() } else { 0 }
    }
}

impl Engine {
    pub(super) fn jobs<'e, 'i: 'e>(
        &'e self,
        inputs: &'i [Input],
        rows_per_job: usize,
    ) -> Box<dyn Iterator<Item = Job<'i>> + Send + 'e> {
        Box::new(inputs.iter().flat_map(move |input| {
            let file = (!input.is_table()).then_some(Part::File);
            let rows = input.is_table().then(|| Box::new(self.parts_of_table(input, rows_per_job)));
            file.into_iter().chain(rows.into_iter().flatten()).map(move |part| Job { input, part })
        }))
    }

    fn parts_of_table<'a>(
        &'a self,
        input: &'a Input,
        rows_per_job: usize,
    ) -> impl Iterator<Item = Part> + Send {
        let columns = self.problems.columns();
        let opened = self.open(input).and_then(|bytes| Table::open(bytes, self.encoding, &columns));
        let mut table = Some(match opened {
            Ok(Some(table)) => Ok(table),
            Ok(None) => {
                let names: Vec<_> =
                    columns.iter().filter_map(|columns| columns.first().copied()).collect();
                Err(format!(
                    "found no header with an input column, expected {} or input",
                    names.join(", ")
                ))
            }
            Err(error) => Err(error.to_string()),
        });
        let mut any_rows = false;
        iter::from_fn(move || {
            let rows = table.as_mut()?.as_mut().map_err(|cause| cause.clone());
            let last = match rows
                .and_then(|table| table.rows(rows_per_job).map_err(|error| error.to_string()))
            {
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
}
