//! The CSV report of `grade`: the ranking, for a spreadsheet.

use std::io::{self, Write};

use xxhash_rust::xxh3::xxh3_64;

use super::csv::is_formula;
use super::{Out, or_blank};
use crate::record::{Mark, Objection, Ranking};
use crate::text::show;

/// Without it, Excel reads the file in the system's code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// The last cell of the header is this and a hash of all the rest, which shows any later edit.
const CHECKSUM: &str = "dpbatch-checksum-";
const CHECKSUM_DIGITS: usize = 16;
const MONTHS: &str =
    "january february march april may june july august september october november december";
/// The letters that may follow the digits of a number, a time or a date.
const UNITS: &str = "e t z am pm 年 月 日 时 時 分 秒 년 월 일";

pub fn write(mut out: Out, ranking: &Ranking, objections: &[Objection]) -> io::Result<Out> {
    let mut writer = csv::Writer::from_writer(Vec::from(BYTE_ORDER_MARK));
    let problems = ranking.problems.iter().map(|problem| as_text(&problem.name)).collect();
    writer.write_record(record("rank", "contestant", problems, ["total", CHECKSUM]))?;
    for row in &ranking.rows {
        let score = |mark: &Option<&Mark>| or_blank(mark.and_then(Mark::score).map(show::score));
        let scores = row.marks.iter().map(score).collect();
        let (rank, total) = (row.rank.to_string(), show::score(row.total));
        writer.write_record(record(&rank, &as_text(row.contestant), scores, [&total, ""]))?;
    }
    // The table of a run that failed must not pass for a whole one.
    for objection in objections {
        let blanks = vec![String::new(); ranking.problems.len()];
        let sentence = as_text(&objection.to_string());
        writer.write_record(record(objection.name(), &sentence, blanks, ["", ""]))?;
    }
    let table = writer.into_inner().map_err(|failed| failed.into_error())?;
    out.write_all(with_checksum(&String::from_utf8_lossy(&table)).as_bytes())?;
    Ok(out)
}

fn record(rank: &str, contestant: &str, problems: Vec<String>, end: [&str; 2]) -> Vec<String> {
    [vec![rank.into(), contestant.into()], problems, end.map(String::from).into()].concat()
}

fn with_checksum(table: &str) -> String {
    let cell = format!("{CHECKSUM}{:0CHECKSUM_DIGITS$x}", xxh3_64(table.as_bytes()));
    table.replacen(CHECKSUM, &cell, 1)
}

pub fn is_header(line: &str) -> bool {
    line.contains(&format!(",total,{CHECKSUM}"))
}

/// Whether `table` is byte for byte as it was written.
pub fn is_untouched(table: &str) -> bool {
    let Some((before, after)) = table.split_once(CHECKSUM) else { return false };
    let rest = after.get(CHECKSUM_DIGITS..).unwrap_or_default();
    with_checksum(&format!("{before}{CHECKSUM}{rest}")) == table
}

/// A leading apostrophe keeps a spreadsheet from running or converting a name.
fn as_text(name: &str) -> String {
    // An apostrophe of the name's own would be taken for such a guard, and dropped.
    if is_formula(name) || name.starts_with('\'') || is_value(&name.trim().to_lowercase()) {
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
