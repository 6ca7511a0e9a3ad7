//! What `verify` prints of one package: its solutions by its groups, and then what it found.

use std::io::{self, Write};

use super::console::{self, Out};
use crate::judge::Verdict;
use crate::record::{Expected, GroupResult, PackageResult, Severity, SolutionResult, short_score};
use crate::report::terminal::{BAD, GOOD, NOTE};
use crate::text::show;

const LEAST_NAME_WIDTH: usize = 18;
/// The verdict, the score, the time and the expectation, with the gaps between them.
const TOTALS_WIDTH: usize = " TLE  100.5  1.23 ms  not-run".len();

pub struct Scoreboard {
    out: Out,
    quiet: bool,
    /// `None` until the package's first row.
    layout: Option<Layout>,
}

struct Layout {
    name_width: usize,
    cells: Cells,
}

enum Cells {
    /// The width of each group's column.
    Columns(Vec<usize>),
    /// One column of this width, with a letter for each group.
    Strip(usize),
}

impl Scoreboard {
    pub fn new(quiet: bool) -> Scoreboard {
        Scoreboard { out: Out::new(), quiet, layout: None }
    }

    /// A terminal gets each row as soon as it is known.
    pub fn add_row(
        &mut self,
        package: &PackageResult,
        solution: &SolutionResult,
    ) -> io::Result<()> {
        let Some(width) = self.out.width else { return Ok(()) };
        let layout = match self.layout.take() {
            Some(layout) => layout,
            None => self.start(package, width.into())?,
        };
        write!(
            self.out,
            "{}",
            padded(&show::fit(solution.short_name(), layout.name_width), layout.name_width)
        )?;
        match &layout.cells {
            Cells::Columns(widths) => {
                for (at, &width) in widths.iter().enumerate() {
                    let group = solution.groups.get(at);
                    let text = group.map(|group| cell(group, width)).unwrap_or_default();
                    self.write_cell(group, &format!(" {text:>width$}"))?;
                }
            }
            Cells::Strip(width) => {
                write!(self.out, " ")?;
                for group in (0..*width).map(|at| solution.groups.get(at)) {
                    self.write_cell(group, group.map_or(" ", letter))?;
                }
            }
        }
        write!(self.out, "  {:3}", solution.verdict.abbreviation())?;
        if package.is_scored {
            let score = solution.score.map(short_score);
            write!(self.out, " {:>5}", score.unwrap_or_default())?;
        }
        let time = solution.slowest_ns.map(|nanos| show::nanos(nanos as f64)).unwrap_or_default();
        let style = if solution.expectation == Expected::Met { GOOD } else { BAD };
        writeln!(self.out, " {time:>8}  {}", console::paint(style, solution.expectation.name()))?;
        self.layout = Some(layout);
        self.out.flush()
    }

    fn write_cell(&mut self, group: Option<&GroupResult>, text: &str) -> io::Result<()> {
        match group.map(|group| group.verdict) {
            Some(Verdict::Skipped) | None => write!(self.out, "{text}"),
            Some(verdict) => {
                let style = if verdict.passed() { GOOD } else { NOTE };
                write!(self.out, "{}", console::paint(style, text))
            }
        }
    }

    /// Prints the headings. Groups go by number where their names do not fit, or else share a column.
    fn start(&mut self, package: &PackageResult, width: usize) -> io::Result<Layout> {
        let longest = package
            .solutions
            .iter()
            .map(|own| show::width(own.short_name()))
            .max()
            .unwrap_or(0)
            .max("solution".len());
        let room = |headings: &[String]| {
            let cells: usize = headings.iter().map(|heading| 1 + show::width(heading).max(3)).sum();
            width.saturating_sub(cells + TOTALS_WIDTH)
        };
        let last_part =
            |name: &String| show::plain(name.rsplit('/').next().unwrap_or_default()).into_owned();
        let mut headings: Vec<String> = package.groups.iter().map(last_part).collect();
        writeln!(
            self.out,
            "{}",
            console::paint(anstyle::Style::new().bold(), &show::fit(&package.path, width))
        )?;
        let (count, least_name_width) = (headings.len(), longest.min(LEAST_NAME_WIDTH));
        let spare = width.saturating_sub(least_name_width + TOTALS_WIDTH);
        let is_strip = count > 1 && 4 * count > spare;
        if is_strip {
            let shown = count.min(spare.saturating_sub(1));
            let heading =
                if shown < count { format!("first {shown} groups") } else { "groups".into() };
            headings = vec![padded(&heading, shown)];
        } else if room(&headings) < longest.min(2 * LEAST_NAME_WIDTH) {
            let first = usize::from(package.groups.first().is_none_or(|name| name != "sample"));
            let legend: Vec<String> = headings
                .iter()
                .zip(first..)
                .map(|(name, number)| format!("{number}={name}"))
                .collect();
            writeln!(
                self.out,
                "{}",
                console::wrap(&format!("groups {}", legend.join(" ")), width as u16)
            )?;
            headings = (first..first + headings.len()).map(|number| number.to_string()).collect();
        }
        let name_width = longest.min(room(&headings).max(LEAST_NAME_WIDTH));
        let cell_widths: Vec<usize> =
            headings.iter().map(|heading| show::width(heading).max(3)).collect();
        write!(self.out, "{}", padded("solution", name_width))?;
        for (heading, width) in headings.iter().zip(&cell_widths) {
            write!(self.out, " {}{heading}", " ".repeat(width - show::width(heading)))?;
        }
        writeln!(
            self.out,
            "  all{} {:>8}",
            if package.is_scored { " score" } else { "" },
            "slowest"
        )?;
        let cells =
            if is_strip { Cells::Strip(cell_widths[0]) } else { Cells::Columns(cell_widths) };
        Ok(Layout { name_width, cells })
    }

    pub fn finish_package(&mut self, package: &PackageResult) -> io::Result<()> {
        for solution in &package.solutions {
            if !self.out.is_terminal() {
                let score = solution.score.map(show::score).unwrap_or_default();
                let fields = [
                    &package.name,
                    &solution.name,
                    solution.verdict.name(),
                    &score,
                    solution.expectation.name(),
                    &solution.reason,
                ];
                self.out.line(fields.into_iter())?;
            }
        }
        self.out.flush()?;
        self.layout = None;

        let mut text = String::new();
        if let Some(limit) = package.time_limit.as_ref().filter(|_| !self.quiet) {
            let lead =
                if self.out.is_terminal() { String::new() } else { format!("{}: ", package.name) };
            text += &format!("{}\n", show::plain(&format!("{lead}{limit}")));
        }
        if !package.toolchains.is_empty() && !self.quiet {
            text += &format!("{}\n", show::plain(&package.toolchains.join("; ")));
        }
        text += &remarks(package);
        console::tell(&if self.out.is_terminal() { text + "\n" } else { text });
        Ok(())
    }
}

/// A line for each, with its kind.
pub fn remarks(package: &PackageResult) -> String {
    let mut text = String::new();
    for remark in &package.remarks {
        let (style, kind) =
            if remark.severity == Severity::Error { (BAD, "error") } else { (NOTE, "note") };
        text += &format!(
            "{style}{kind}{style:#}: {}\n",
            show::plain(&remark.to_string().replace('\n', " "))
        );
        for detail in [&remark.detail, &remark.secret_detail] {
            text.extend(console::plain_lines(detail).lines().map(|line| format!("    {line}\n")));
        }
    }
    text
}

/// A score gives up its decimals to fit.
fn cell(group: &GroupResult, width: usize) -> String {
    let text = group.to_string();
    if text.len() <= width {
        return text;
    }
    GroupResult { score: group.score.map(f64::round), ..*group }.to_string()
}

fn letter(group: &GroupResult) -> &'static str {
    match group.verdict {
        Verdict::Skipped => "-",
        verdict if verdict.passed() => ".",
        verdict => verdict.abbreviation().get(..1).unwrap_or("?"),
    }
}

fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(show::width(text))))
}
