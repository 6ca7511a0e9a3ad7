//! The CSV report: a row for each entry, or the score table of `grade`.

use std::io::{self, Seek};

use super::{Format, Out, or_blank, score_table};
use crate::record::{About, Entry, Metric, Summary};
use crate::text::show;
use crate::text::value::Value;

pub const COLUMNS: [&str; 20] = [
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
    "solution",
    "group",
    "score",
    "cached",
];
/// A run that counts instructions has these as well.
pub const COUNT_COLUMNS: [&str; 2] = ["instructions", "old_instructions"];

/// The columns that every version has written.
pub const FIRST_COLUMNS: usize = 16;

struct Csv {
    writer: csv::Writer<Out>,
    row: Fields,
    metric: Metric,
    has_header: bool,
}

#[derive(Default)]
struct Fields(csv::ByteRecord);

pub fn start(out: Out) -> io::Result<Box<dyn Format>> {
    let writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
    Ok(Box::new(Csv { writer, row: Fields::default(), metric: Metric::Time, has_header: false }))
}

/// Whether a spreadsheet would run `text`. Some take the full-width signs for the plain ones.
#[inline]
pub fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

impl Fields {
    /// A leading apostrophe keeps a spreadsheet from running the text as a formula.
    fn text(&mut self, text: &str) {
        if is_formula(text) && !text.parse::<f64>().is_ok_and(f64::is_finite) {
            self.0.push_field(format!("'{text}").as_bytes());
        } else {
            self.0.push_field(text.as_bytes());
        }
    }

    fn number(&mut self, number: Option<impl itoa::Integer>) {
        let mut digits = itoa::Buffer::new();
        self.0.push_field(number.map_or("", |number| digits.format(number)).as_bytes());
    }

    fn value(&mut self, value: Option<&Value>) {
        match value {
            Some(Value::Text(text)) => self.text(text),
            Some(Value::Number(number)) => self.number(Some(*number)),
            None => self.0.push_field(b""),
        }
    }

    fn blank_up_to(&mut self, columns: usize) {
        (self.0.len()..columns).for_each(|_| self.0.push_field(b""));
    }
}

fn old_value(entry: &Entry, metric: Metric) -> Option<u64> {
    let sides = entry.change()?.sides;
    (sides.metric() == metric).then(|| sides.values()[0].round() as u64)
}

impl Csv {
    fn columns(&self) -> impl Iterator<Item = &'static str> + use<> {
        let of_counts = if self.metric.is_time() { 0 } else { COUNT_COLUMNS.len() };
        COLUMNS.into_iter().chain(COUNT_COLUMNS.into_iter().take(of_counts))
    }

    /// The header waits until the metric is known.
    fn begin(&mut self) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_header, true) {
            self.writer.write_record(self.columns())?;
        }
        Ok(())
    }

    /// A row with only these columns filled.
    fn add_cells(&mut self, cells: &[(&str, &str)]) -> io::Result<()> {
        let mut row = Fields::default();
        for column in self.columns() {
            row.text(cells.iter().find(|(name, _)| *name == column).map_or("", |(_, text)| text));
        }
        Ok(self.writer.write_byte_record(&row.0)?)
    }
}

impl Format for Csv {
    fn set_metric(&mut self, metric: Metric) {
        self.metric = metric;
    }

    fn add(&mut self, entry: &Entry) -> io::Result<()> {
        self.begin()?;
        let row = &mut self.row;
        row.0.clear();
        row.text(&entry.test.source);
        row.value(entry.test.case.as_ref());
        row.text(entry.test.problem.as_deref().unwrap_or_default());
        row.value(entry.answer());
        row.value(entry.expected());
        row.0.push_field(entry.status().as_bytes());
        row.number(entry.time_ns());
        row.text(entry.message());
        row.number(entry.test.size);
        row.number(entry.usage().map(|usage| usage.wall_ns));
        row.number(entry.usage().map(|usage| usage.memory_bytes));
        if let Some(change) = entry.change() {
            row.number(old_value(entry, Metric::Time));
            for ratio in [
                Some(change.ratio),
                change.interval.map(|[low, _]| low),
                change.interval.map(|[_, high]| high),
            ] {
                row.text(&ratio.map(|ratio| format!("{ratio:.6}")).unwrap_or_default());
            }
            row.text(change.speed.name());
        }
        row.blank_up_to(FIRST_COLUMNS);
        row.text(entry.solution().unwrap_or_default());
        row.text(entry.test.group.as_deref().unwrap_or_default());
        row.text(&entry.score().map(show::score).unwrap_or_default());
        let cached = entry.usage().map(|_| if entry.is_reused() { "true" } else { "false" });
        row.0.push_field(cached.unwrap_or_default().as_bytes());
        if self.metric == Metric::Instructions {
            row.number(entry.instructions());
            row.number(old_value(entry, Metric::Instructions));
        }
        Ok(self.writer.write_byte_record(&row.0)?)
    }

    /// Adds a row for each solution of a package, and one for each objection. Without those, a run that
    /// failed could have only rows that passed.
    fn finish(mut self: Box<Self>, about: &About, summary: &Summary) -> io::Result<Out> {
        self.begin()?;
        if let Some(ranking) = about.ranking() {
            // Only now is the command known, so the rows written so far are taken back.
            let mut out = self.writer.into_inner().map_err(|failed| failed.into_error())?;
            out.rewind()?;
            out.get_ref().set_len(0)?;
            return score_table::write(out, &ranking, &summary.objections(about));
        }
        for package in &about.packages {
            for solution in &package.solutions {
                let reason = if solution.reason.is_empty() {
                    String::new()
                } else {
                    format!(": {}", solution.reason)
                };
                self.add_cells(&[
                    ("source", &package.path),
                    ("problem", &package.name),
                    ("verdict", solution.verdict.name()),
                    ("time_ns", &or_blank(solution.slowest_ns)),
                    ("message", &format!("{}{reason}", solution.expectation.name())),
                    ("solution", &solution.name),
                    ("score", &or_blank(solution.score.map(show::score))),
                ])?;
            }
        }
        for objection in summary.objections(about) {
            self.add_cells(&[("verdict", objection.name()), ("message", &objection.to_string())])?;
        }
        self.writer.into_inner().map_err(|failed| failed.into_error())
    }
}
