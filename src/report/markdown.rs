//! Markdown, short enough for a pull request or a job summary.

use std::io::{self, Write};

use super::excerpts::excerpts;
use super::grade::{Points, legend};
use super::matrix::Matrices;
use super::trend::{self, Trend};
use super::worst::Worst;
use super::{Format, Out, complaint, conclusions, facts, figure, headline, notes, or_blank, tally};
use crate::record::{
    About, Entry, PackageResult, Ranking, Severity, SolutionResult, Standing, Summary, Timing,
    short_name, short_score,
};
use crate::text::show;

const MOST_ROWS: usize = 30;

struct Markdown {
    out: Out,
    failures: Worst,
    changes: Worst,
    matrices: Matrices,
}

pub fn start(out: Out) -> io::Result<Box<dyn Format>> {
    Ok(Box::new(Markdown {
        out,
        failures: Worst::failures(MOST_ROWS),
        changes: Worst::changes(MOST_ROWS),
        matrices: Matrices::default(),
    }))
}

/// `text` with nothing left that could make markup, a link or a mention.
fn escape(text: &str) -> String {
    let text: Vec<char> = show::clip(&show::plain(text), 400).chars().collect();
    let mut escaped = String::new();
    for (at, &c) in text.iter().enumerate() {
        let (before, after) = (&text[..at], text.get(at + 1).copied().unwrap_or(' '));
        let inside_word =
            before.last().is_some_and(|c| c.is_alphanumeric()) && after.is_alphanumeric();
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // GitHub makes mentions and links to issues even of what a backslash has escaped.
            '@' | '#' => escaped.push_str(&format!("<code>{c}</code>")),
            '-' if after.is_ascii_digit() && matches!(before, [.., 'G' | 'g', 'H' | 'h']) => {
                escaped.push_str("<code>-</code>")
            }
            '_' if inside_word => escaped.push(c),
            ':' if after == '/' => escaped.push_str("\\:"),
            '.' if before.ends_with(&['w'; 3]) => escaped.push_str("\\."),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

impl Markdown {
    /// All of it, since every contestant looks for their own row.
    fn ranking(&mut self, ranking: &Ranking) -> io::Result<()> {
        let problems = ranking.problems.iter().map(|problem| &*problem.name);
        let headings: Vec<&str> =
            ["rank", "contestant"].into_iter().chain(problems).chain(["total"]).collect();
        self.start_table("Ranking", &headings)?;
        for row in &ranking.rows {
            let mut cells = vec![row.rank.to_string(), row.contestant.into()];
            cells.extend(Points::of_row(row, ranking.problems).iter().map(Points::text));
            cells.push(short_score(row.total));
            self.row(&cells)?;
        }
        legend(ranking).map_or(Ok(()), |legend| writeln!(self.out, "\nSigns: {legend}."))
    }

    fn package(&mut self, package: &PackageResult) -> io::Result<()> {
        let groups = package.groups.iter().map(String::as_str);
        let headings: Vec<&str> = ["solution", "expectation", "verdict", "score", "slowest"]
            .into_iter()
            .chain(groups)
            .collect();
        let row = |solution: &SolutionResult| {
            let time = or_blank(solution.slowest_ns.map(|nanos| show::nanos(nanos as f64)));
            let (expectation, verdict) =
                (solution.expectation.name().into(), solution.verdict.name().into());
            let own = [
                solution.short_name().into(),
                expectation,
                verdict,
                or_blank(solution.score.map(show::score)),
                time,
            ];
            let groups = (0..package.groups.len())
                .map(|at| or_blank(solution.groups.get(at).map(ToString::to_string)));
            own.into_iter().chain(groups).collect()
        };
        if package.solutions.is_empty() {
            writeln!(self.out, "\n### {}", escape(&package.name))?;
        }
        self.table(
            &package.name,
            &headings,
            package.solutions.iter().map(row),
            package.solutions.len() as u64,
        )?;
        let toolchains =
            package.toolchains.iter().cloned().reduce(|all, one| format!("{all}; {one}"));
        for paragraph in package.time_limit.iter().map(ToString::to_string).chain(toolchains) {
            writeln!(self.out, "\n{}", escape(&paragraph))?;
        }
        writeln!(self.out)?;
        for remark in package.remarks.iter().take(MOST_ROWS) {
            let kind = if remark.severity == Severity::Error { "**Error**" } else { "Note" };
            writeln!(self.out, "- {kind}: {}", escape(&remark.to_string()))?;
            if !remark.detail.is_empty() {
                // Indented, since no text can end such a block as it could a fence.
                let lines =
                    remark.detail.lines().map(|line| format!("      {}\n", show::plain(line)));
                writeln!(self.out, "\n{}", lines.collect::<String>())?;
            }
        }
        match package.remarks.len().saturating_sub(MOST_ROWS) {
            0 => Ok(()),
            more => writeln!(self.out, "- And {more} more."),
        }
    }

    fn start_table(&mut self, title: &str, headings: &[&str]) -> io::Result<()> {
        writeln!(self.out, "\n### {}\n", escape(title))?;
        self.row(headings)?;
        writeln!(self.out, "|{}", "---|".repeat(headings.len()))
    }

    fn row(&mut self, cells: &[impl AsRef<str>]) -> io::Result<()> {
        let cells: Vec<String> = cells.iter().map(|cell| escape(cell.as_ref())).collect();
        writeln!(self.out, "| {} |", cells.join(" | "))
    }

    /// Writes the first rows of `total`, and nothing at all if there are none.
    fn table(
        &mut self,
        title: &str,
        headings: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
        total: u64,
    ) -> io::Result<()> {
        if total > 0 {
            self.start_table(title, headings)?;
        }
        rows.take(MOST_ROWS).try_for_each(|row| self.row(&row))?;
        match total.saturating_sub(MOST_ROWS as u64) {
            0 => Ok(()),
            more => writeln!(self.out, "\nAnd {} more.", show::grouped(more)),
        }
    }
}

impl Format for Markdown {
    fn add(&mut self, entry: &Entry) -> io::Result<()> {
        self.matrices.add(entry);
        self.failures.add(entry);
        self.changes.add(entry);
        Ok(())
    }

    fn finish(mut self: Box<Self>, about: &About, summary: &Summary) -> io::Result<Out> {
        let label = or_blank(about.label.as_ref().map(|label| format!(" ({})", escape(label))));
        writeln!(
            self.out,
            "## dpbatch {}{label}: {}\n",
            escape(&about.command),
            headline(about, summary)
        )?;
        writeln!(self.out, "{}.", tally(about, summary))?;
        for paragraph in conclusions(about).into_iter().chain(notes(about, summary)) {
            writeln!(self.out, "\n{}", escape(&paragraph))?;
        }

        if let Some(ranking) = about.ranking() {
            self.ranking(&ranking)?;
            // A column for each contestant would be too wide to read.
            self.matrices = Matrices::default();
        }
        about.packages.iter().try_for_each(|package| self.package(package))?;
        let standings = summary.standings();
        let rows = standings.iter().map(Standing::cells);
        self.table("Solutions", &Standing::HEADINGS, rows, standings.len() as u64)?;
        for matrix in std::mem::take(&mut self.matrices).worth_showing() {
            let headings =
                ["test"].into_iter().chain(matrix.solutions.iter().map(|own| short_name(own)));
            let headings: Vec<&str> = headings.collect();
            let rows = matrix.rows.iter().map(|row| {
                let cells = (0..matrix.solutions.len()).map(|at| or_blank(row.cell(at)));
                [row.test.clone()].into_iter().chain(cells).collect()
            });
            self.table(&matrix.title(), &headings, rows, matrix.tests)?;
        }

        let failure = |entry: &Entry| {
            let answers =
                if entry.verdict().passed() { Default::default() } else { excerpts(entry) };
            [&[summary.name_of(entry), entry.outcome().into()][..], &answers, &[complaint(entry)]]
                .concat()
        };
        let failures: Vec<_> = self.failures.entries().map(failure).collect();
        self.table(
            "Failures",
            &["case", "verdict", "answer", "expected", "message"],
            failures.into_iter(),
            summary.failed(),
        )?;

        let changes: Vec<_> = self
            .changes
            .entries()
            .filter_map(|entry| {
                Some([vec![summary.name_of(entry)], entry.change()?.cells()].concat())
            })
            .collect();
        self.table(
            "Comparison",
            &["input", "old", "new", "ratio", "interval", "verdict"],
            changes.into_iter(),
            summary.compared(),
        )?;

        if let Some(trend) = Trend::of(&about.trend) {
            let runs = trend.points.len() as u64;
            // The first column numbers the runs for a chart, and there is none here.
            let rows = trend.rows().map(|row| row[1..].to_vec());
            self.table("Trend", &trend::HEADINGS[1..], rows, runs)?;
        }

        let timings = summary.timings();
        self.table(
            summary.metric.title(),
            &Timing::HEADINGS,
            timings.iter().map(|timing| timing.cells(summary.metric)),
            timings.len() as u64,
        )?;
        let slowest = &summary.slowest()[..summary.slowest().len().min(5)];
        let rows = slowest.iter().map(|entry| vec![summary.name_of(entry), figure(entry)]);
        self.table("Slowest cases", &["case", summary.metric.name()], rows, slowest.len() as u64)?;

        let facts: Vec<_> = facts(about, summary)
            .iter()
            .map(|(name, value)| format!("{name}: {}", escape(value)))
            .collect();
        writeln!(self.out, "\n{}", facts.join(" · ")).map(|()| self.out)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_links_and_mentions_become_text() {
        let escaped = super::escape("a_b.in|*x* [y](http://z) <b> _u_ @me\n");
        assert_eq!(escaped, r"a_b.in\|\*x\* \[y\](http\://z) &lt;b&gt; \_u\_ <code>@</code>me\\n");
        assert_eq!(super::escape("x.in #1 GH-2"), "x.in <code>#</code>1 GH<code>-</code>2");
    }
}
