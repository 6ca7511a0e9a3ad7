//! The summary at the end of a run. Its colours are for the caller to keep or strip.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::grade::{Points, legend};
use super::{Mood, conclusions, figure, headline, mood, or_blank, tally};
use crate::record::{About, Ranked, Ranking, Standing, Summary, Timing, short_score};
use crate::text::show;
use crate::text::table::{Align, TextTable};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTE: Style = AnsiColor::Yellow.on_default().bold();

pub fn notes(about: &About, summary: &Summary) -> String {
    super::notes(about, summary)
        .iter()
        .map(|note| format!("{NOTE}note{NOTE:#}: {}\n", show::plain(note)))
        .collect()
}

/// `width` is that of the terminal, if there is one.
pub fn summary(about: &About, summary: &Summary, width: Option<u16>) -> String {
    let style = match mood(about, summary) {
        Mood::Good => GOOD,
        Mood::Warning => NOTE,
        Mood::Bad => BAD,
    };
    let mut text =
        format!("{style}{}{style:#}  {}\n", headline(about, summary), tally(about, summary));
    text.extend(
        conclusions(about).into_iter().map(|sentence| format!("{}\n", show::plain(&sentence))),
    );

    let _ = write!(text, "{}", show::count(about.files, "file"));
    if about.passed_over > 0 {
        let _ = write!(text, " ({} passed over)", show::count(about.passed_over, "other"));
    }
    let _ = write!(
        text,
        ", {} in {}",
        show::bytes(about.bytes as f64),
        show::nanos(about.wall_ns as f64)
    );
    if !about.pace_ns.is_empty() {
        let _ = write!(text, " ({})", show::count(about.pace_ns.len() as u64, "round"));
    } else if about.program.is_none() && about.metric.is_time() {
        let rate = |amount: u64| amount as f64 * 1e9 / about.wall_ns.max(1) as f64;
        let _ = write!(
            text,
            " ({} cases/s, {}/s)",
            show::grouped(rate(summary.cases()).round() as u64),
            show::bytes(rate(about.bytes).round())
        );
    }
    let _ = write!(text, ", {}", show::count(about.threads as u64, "thread"));
    if let Some(peak) = summary.peak_memory() {
        let _ = write!(text, ", peak memory {}", show::bytes(peak as f64));
    } else if about.program.is_none() {
        let _ = write!(text, ", {}", show::plain(&about.isa));
    }
    if summary.trials() > 0 {
        let _ = write!(text, ", {} of solutions", show::count(summary.trials(), "result"));
    }
    text.push('\n');
    if let Some(reused) = about.reused {
        let _ = writeln!(text, "Reused {reused} from the cache; --fresh reuses nothing");
    }

    if !summary.standings().is_empty() {
        let is_text = |name| ["solution", "first failure"].contains(&name);
        let align = |name| (name, if is_text(name) { Align::Left } else { Align::Right });
        let mut table = TextTable::new(&Standing::HEADINGS.map(align)).within(width);
        summary.standings().iter().for_each(|standing| table.push(standing.cells()));
        return format!("{text}{table}");
    }
    let timings = summary.timings();
    if !timings.is_empty() {
        let mut table = TextTable::new(
            &Timing::HEADINGS
                .map(|name| (name, if name == "problem" { Align::Left } else { Align::Right })),
        );
        timings.iter().for_each(|timing| table.push(timing.cells(summary.metric)));
        let _ = write!(text, "{table}");
        for (entry, lead) in summary.slowest().iter().zip(["slowest", "", ""]) {
            let figures = format!("{lead:7} {:>8}  ", figure(entry));
            let room = width.map_or(usize::MAX, usize::from).saturating_sub(show::width(&figures));
            let _ = writeln!(text, "{figures}{}", show::fit(&summary.name_of(entry), room));
        }
    }
    text
}

/// A column of the ranked table, from its heading down.
struct Column(Vec<String>, Align);

impl Column {
    /// With the gap that follows it.
    fn width(&self) -> usize {
        self.0.iter().map(|cell| show::width(cell)).max().unwrap_or(0) + 2
    }
}

/// The ranked table. Problems that do not fit in `width` go on in another table below it.
pub fn ranking(ranking: &Ranking, width: Option<u16>) -> String {
    let width = width.map_or(usize::MAX, usize::from);
    let column = |heading: &str, align, cell: &dyn Fn(&Ranked) -> String| {
        Column([heading.into()].into_iter().chain(ranking.rows.iter().map(cell)).collect(), align)
    };
    let ranks = column("rank", Align::Right, &|row| row.rank.to_string());
    let names = column("contestant", Align::Left, &|row| show::fit(row.contestant, width / 3));
    let totals = column("total", Align::Right, &|row| short_score(row.total));
    let room = width.saturating_sub(ranks.width() + names.width() + totals.width() - 2);

    let mut tables: Vec<Vec<Column>> = vec![Vec::new()];
    for (at, problem) in ranking.problems.iter().enumerate() {
        let points = |row: &Ranked| Points::of(row.marks[at], problem);
        // Padding the verdicts keeps the scores under one another.
        let longest = ranking.rows.iter().map(|row| points(row).verdict.len()).max().unwrap_or(0);
        let cell = |row: &Ranked| match points(row) {
            Points { score, .. } if longest == 0 => score,
            Points { score, verdict } => format!("{score} {verdict:longest$}"),
        };
        let scores = column(&show::fit(&problem.name, width / 5), Align::Right, &cell);
        let taken = |table: &[Column]| table.iter().map(Column::width).sum::<usize>();
        match tables.last_mut() {
            Some(last) if last.is_empty() || taken(last) + scores.width() <= room => {
                last.push(scores)
            }
            _ => tables.push(vec![scores]),
        }
    }

    let draw = |problems: &Vec<Column>| {
        let columns: Vec<_> =
            [&ranks, &names].into_iter().chain(problems).chain([&totals]).collect();
        let headings: Vec<_> = columns.iter().map(|own| (&*own.0[0], own.1)).collect();
        let mut table = TextTable::new(&headings);
        (1..=ranking.rows.len()).for_each(|at| table.push(columns.iter().map(|own| &own.0[at])));
        table.to_string()
    };
    let legend = or_blank(legend(ranking).map(|legend| format!("({legend})\n")));
    tables.iter().map(draw).collect::<Vec<_>>().join("\n") + &legend
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::Verdict;
    use crate::record::{Expected, Mark, PackageResult, SolutionResult};

    /// Each contestant has the same result on every problem.
    fn table(problems: &[&str], results: &[(&str, Option<(Verdict, f64)>)]) -> String {
        let mut about = About { command: "grade".into(), ..About::default() };
        for &problem in problems {
            let (name, best_score) = (problem.into(), Some(100.0));
            about.packages.push(PackageResult { name, best_score, ..PackageResult::default() });
            for &(contestant, result) in results {
                let result = result.map(|(verdict, score)| SolutionResult {
                    name: String::new(),
                    verdict,
                    score: Some(score),
                    expectation: Expected::Met,
                    reason: String::new(),
                    slowest_ns: None,
                    groups: Vec::new(),
                });
                about.marks.push(Mark {
                    contestant: contestant.into(),
                    problem: problem.into(),
                    result,
                });
            }
        }
        ranking(&about.ranking().unwrap(), Some(80))
    }

    #[test]
    fn scores_align_after_wide_names_and_beside_verdicts() {
        let results = [
            ("张三", Some((Verdict::Accepted, 100.0))),
            ("bob", Some((Verdict::TimeLimit, 30.0))),
            ("eve", None),
        ];
        let lines = [
            "rank  contestant      sum  total",
            "   1  张三        100        100",
            "   2  bob          30 TLE     30",
            "   3  eve           -          0",
            "(- nothing handed in)",
        ];
        assert_eq!(Vec::from_iter(table(&["sum"], &results).lines()), lines);
    }

    #[test]
    fn many_problems_and_long_names_fit_80_columns() {
        let problems: Vec<String> =
            (0..12).map(|at| format!("{}{at}", "p".repeat(at * 3))).collect();
        let problems: Vec<&str> = problems.iter().map(String::as_str).collect();
        let table = table(&problems, &[(&"名".repeat(40), Some((Verdict::WrongAnswer, 12.5)))]);
        assert!(table.lines().all(|line| show::width(line) <= 80), "{table}");
        assert_eq!(table.matches("12.5 WA").count(), 12);
    }
}
