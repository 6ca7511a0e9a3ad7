//! The CSV report of `grade`: the ranking, for a spreadsheet.

use std::io::{self, Write};

use super::{Out, or_blank};
use crate::record::{Mark, Objection, Ranking};
use crate::text::show;

/// Without it, Excel reads the file in the system's code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";
const MONTHS: &str =
    "january february march april may june july august september october november december";
/// The letters that may follow the digits of a number, a time or a date.
const UNITS: &str = "e t z am pm 年 月 日 时 時 分 秒 년 월 일";

pub fn write(mut out: Out, ranking: &Ranking, objections: &[Objection]) -> io::Result<Out> {
    out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    let mut writer = csv::Writer::from_writer(out);
    let problems = ranking.problems.iter().map(|problem| as_text(&problem.name)).collect();
    writer.write_record(record("rank", "contestant", problems, "total"))?;
    for row in &ranking.rows {
        let score = |mark: &Option<&Mark>| or_blank(mark.and_then(Mark::score).map(show::score));
        let scores = row.marks.iter().map(score).collect();
        let (rank, total) = (row.rank.to_string(), show::score(row.total));
        writer.write_record(record(&rank, &as_text(row.contestant), scores, &total))?;
    }
    // The table of a run that failed must not pass for a whole one.
    for objection in objections {
        let blanks = vec![String::new(); ranking.problems.len()];
        let sentence = as_text(&objection.to_string());
        writer.write_record(record(objection.name(), &sentence, blanks, ""))?;
    }
    writer.into_inner().map_err(|failed| failed.into_error())
}

fn record(rank: &str, contestant: &str, problems: Vec<String>, total: &str) -> Vec<String> {
    [vec![rank.into(), contestant.into()], problems, vec![total.into()]].concat()
}

pub fn is_header(line: &str) -> bool {
    let columns = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or_default();
    columns.starts_with("rank,contestant,") && columns.ends_with(",total")
}

/// A leading apostrophe keeps a spreadsheet from running or converting a name.
fn as_text(name: &str) -> String {
    let is_formula = name.starts_with(['\t', '\r'])
        || name.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    // An apostrophe of the name's own would be taken for such a guard, and dropped.
    if is_formula || name.starts_with('\'') || is_value(&name.trim().to_lowercase()) {
        format!("'{name}")
    } else {
        name.into()
    }
}

/// Whether a spreadsheet might take `name` for a number, a date, a time, a truth value or an error.
fn is_value(name: &str) -> bool {
    if name == "true" || name == "false" || name.starts_with('#') {
        return true;
    }
    let is_month = |word: &str| word.len() >= 3 && MONTHS.split(' ').any(|m| m.starts_with(word));
    let is_unit = |word: &str| {
        !name.starts_with(char::is_alphabetic) && UNITS.split(' ').any(|unit| unit == word)
    };
    let mut words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    name.contains(char::is_numeric) && words.all(|word| is_month(word) || is_unit(word))
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn only_names_that_a_spreadsheet_would_change_are_guarded() {
        let changed = "=1+1|-5| @x|007|20230101001234|1e5|3-4|TRUE|1.50|5%|(7)|12:30|9 PM|Mar-1|\
                       SEPT2|3月4日|００７|#N/A|'t Hooft";
        for name in changed.split('|') {
            assert_eq!(as_text(name), format!("'{name}"));
        }
        for name in ["alice", "张三", "May", "e1", "t2", "s2023001", "2sum", "mark1", "O'Neil"] {
            assert_eq!(as_text(name), name);
        }
    }
}
