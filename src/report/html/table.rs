//! The one table of every page. Where its columns do not fit side by side, each row wraps,
//! and each cell is shown with its column's heading.

use maud::{Markup, html};

use super::{breakable, lines, text};
use crate::text::show;

/// A digit of a wide font, in pixels.
const CHARACTER: usize = 8;
/// On both sides of a cell together, in pixels.
const PADDING: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Wraps anywhere.
    Name,
    /// Never wraps.
    Word,
    /// A word at the right.
    Figure,
    /// Sentences, or a program's output.
    Prose,
    /// A coloured cell of a matrix.
    Tile,
}

#[derive(Default)]
pub struct Cell {
    content: Markup,
    /// Its width on one line, in characters.
    width: usize,
    /// A class that names a colour, and its depth from 0 to 1.
    colour: Option<(&'static str, f64)>,
    title: Option<String>,
}

pub struct Table {
    columns: Vec<(String, Kind)>,
    rows: Vec<Vec<Cell>>,
}

impl Cell {
    /// `content` takes as much room as the text `like`.
    pub fn new(content: Markup, like: &str) -> Cell {
        Cell { content, width: show::width(like), ..Cell::default() }
    }

    pub fn text(words: &str) -> Cell {
        let words = text(words);
        Cell::new(breakable(&words), &words)
    }

    /// Keeps its line breaks.
    pub fn lines(message: &str) -> Cell {
        Cell::new(html! { (lines(message)) }, message)
    }

    pub fn badge(name: &str, mood: &str) -> Cell {
        Cell::new(html! { span.badge.(mood) { (name) } }, &format!("{name}  "))
    }

    /// Wraps between its words.
    pub fn tile(content: Markup, words: &str, mood: &'static str, depth: f64) -> Cell {
        let longest = words.split(' ').max_by_key(|word| word.len()).unwrap_or_default();
        Cell { colour: Some((mood, depth)), ..Cell::new(content, longest) }
    }

    pub fn titled(self, title: &str) -> Cell {
        Cell { title: Some(text(title.trim_end())), ..self }
    }
}

impl Kind {
    fn class(self) -> &'static str {
        match self {
            Kind::Name => "name",
            Kind::Word => "word",
            Kind::Figure => "n",
            Kind::Prose => "prose",
            Kind::Tile => "cell",
        }
    }

    /// The least pixels in which a column reads well, given its heading and its widest cell.
    fn room(self, heading: &str, widest: usize) -> usize {
        let heading = show::width(heading);
        let characters = match self {
            Kind::Word | Kind::Figure => widest.max(heading),
            Kind::Name => (widest / 2).clamp(widest.min(10), 24).max(heading),
            Kind::Prose => widest.min(24).max(heading),
            Kind::Tile => widest.max(heading.min(5)),
        };
        characters * CHARACTER + PADDING
    }
}

impl Table {
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Kind)>) -> Table {
        let columns = columns.into_iter().map(|(heading, kind)| (text(heading), kind)).collect();
        Table { columns, rows: Vec::new() }
    }

    /// A short row ends in empty cells.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let mut cells = Vec::from_iter(cells);
        cells.resize_with(self.columns.len(), Cell::default);
        self.rows.push(cells);
    }

    /// The position and the room of each column, but for those with nothing to show.
    fn shown_columns(&self) -> Vec<(usize, usize)> {
        let shown = |(at, (heading, kind)): (usize, &(String, Kind))| {
            let widest = self.rows.iter().map(|row| row[at].width).max().unwrap_or(0);
            (widest > 0 || *kind == Kind::Tile).then(|| (at, kind.room(heading, widest)))
        };
        self.columns.iter().enumerate().filter_map(shown).collect()
    }

    fn cell(&self, column: usize, cell: &Cell) -> Markup {
        let (heading, kind) = &self.columns[column];
        let label =
            matches!(kind, Kind::Figure | Kind::Tile).then(|| show::clip_start(heading, 48));
        let (mood, depth) = cell.colour.unzip();
        let class = mood.map_or(kind.class().into(), |mood| format!("{} {mood}", kind.class()));
        let style = depth.map(|depth| format!("--heat:{depth:.2}"));
        html! { td class=(class) data-label=[label] style=[style] title=[&cell.title] { (cell.content) } }
    }

    pub fn render(&self) -> Markup {
        let columns = self.shown_columns();
        let room: usize = columns.iter().map(|(_, room)| room).sum();
        // The style sheet wraps the rows where the box is narrower than its own font size.
        html! { @if !self.rows.is_empty() { div.table style={ "font-size:" (room) "px" } tabindex="0" { table {
            thead { tr { @for &(at, room) in &columns {
                @let (heading, kind) = &self.columns[at];
                th.(kind.class()) style={ "min-width:" (room) "px" } { (breakable(heading)) }
            } } }
            tbody { @for row in &self.rows { tr { @for &(at, _) in &columns { (self.cell(at, &row[at])) } } } }
        } } } }
    }
}
