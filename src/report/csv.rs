//! The CSV report: a row for each record.

use std::io;

use super::{Format, Out};
use crate::record::{About, Record, Summary, Value};

const COLUMNS: [&str; 16] = [
    "source",
    "case",
    "problem",
    "answer",
    "expected",
    "verdict",
    "time_ns",
    "message",
    "size",
    "wall_ns",
    "memory_bytes",
    "old_ns",
    "ratio",
    "ratio_low",
    "ratio_high",
    "speed",
];

struct Csv {
    writer: csv::Writer<Out>,
    row: Row,
}

#[derive(Default)]
struct Row(csv::ByteRecord);

pub fn start(out: Out) -> io::Result<Box<dyn Format>> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
    writer.write_record(COLUMNS)?;
    Ok(Box::new(Csv { writer, row: Row::default() }))
}

impl Row {
    /// A leading apostrophe keeps a spreadsheet from running the text as a formula.
    fn text(&mut self, text: &str) {
        let active =
            text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
        if active && !text.parse::<f64>().is_ok_and(f64::is_finite) {
            self.0.push_field(format!("'{text}").as_bytes());
        } else {
            self.0.push_field(text.as_bytes());
        }
    }

    fn number(&mut self, number: Option<impl itoa::Integer>) {
        let mut digits = itoa::Buffer::new();
        self.0.push_field(number.map_or("", |number| digits.format(number)).as_bytes());
    }

    fn value(&mut self, value: &Option<Value>) {
        match value {
            Some(Value::Text(text)) => self.text(text),
            Some(Value::Number(number)) => self.number(Some(*number)),
            None => self.0.push_field(b""),
        }
    }
}

impl Format for Csv {
    fn add(&mut self, record: &Record) -> io::Result<()> {
        let row = &mut self.row;
        row.0.clear();
        row.text(&record.source);
        row.value(&record.case);
        row.text(record.problem.as_deref().unwrap_or_default());
        row.value(&record.answer);
        row.value(&record.expected);
        row.0.push_field(record.verdict.name().as_bytes());
        row.number(record.time_ns);
        row.text(&record.message);
        row.number(record.size);
        row.number(record.usage.map(|usage| usage.wall_ns));
        row.number(record.usage.map(|usage| usage.memory_bytes));
        if let Some(change) = &record.change {
            row.number(Some(change.old_ns.round() as u64));
            for ratio in [
                Some(change.ratio),
                change.interval.map(|[low, _]| low),
                change.interval.map(|[_, high]| high),
            ] {
                row.text(&ratio.map(|ratio| format!("{ratio:.6}")).unwrap_or_default());
            }
            row.text(change.speed.name());
        }
        (row.0.len()..COLUMNS.len()).for_each(|_| row.0.push_field(b""));
        Ok(self.writer.write_byte_record(&row.0)?)
    }

    fn finish(self: Box<Self>, _: &About, _: &Summary) -> io::Result<Out> {
        self.writer.into_inner().map_err(|failed| failed.into_error())
    }
}
