//! The one table of every page. Where its columns do not fit side by side, each row wraps,
//! and each cell is shown with its column's heading.

use maud::{Markup, html};

use super::{breakable, lines, text};
use crate::text::show;

/// A character of a wide font in pixels: on average, and where a cell cannot wrap if that is too little.
const CHARACTER: usize = 8;
const UNWRAPPED_CHARACTER: usize = 9;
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
    /// An excerpt of an answer.
    Answer,
    /// A coloured cell of a matrix.
    Tile,
    /// A chart as high as a line.
    Plot,
}

#[derive(Default)]
pub struct Cell {
    content: Markup,
    /// Its width on one line, in characters.
    width: usize,
    /// A class that names a colour, and its depth from 0 to 1.
    colour: Option<(&'static str, f64)>,
    title: Option<String>,
    /// The number to sort by, where the text is not one.
    value: Option<String>,
}

pub struct HtmlTable {
    columns: Vec<(String, Kind)>,
    rows: Vec<Row>,
}

struct Row {
    cells: Vec<Cell>,
    is_failure: bool,
}

impl Cell {
    /// `content` takes as much room as the text `like`.
    pub fn new(content: Markup, like: &str) -> Cell {
        Cell { content, width: show::width(like), ..Cell::default() }
    }

    pub fn text(words: &str) -> Cell {
        let words = text(words);
        Cell::new(html! { (words) }, &words)
    }

    /// Wraps between its parts, where it can.
    pub fn path(path: &str) -> Cell {
        let path = text(path);
        Cell::new(breakable(&path), &path)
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

    pub fn sorted_by(self, value: Option<impl ToString>) -> Cell {
        Cell { value: value.map(|value| value.to_string()), ..self }
    }

    /// About how much it adds to the page, with its tags and attributes.
    pub fn bytes(&self) -> usize {
        self.content.0.len() + if self.width > 0 { 60 } else { 30 }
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
            Kind::Answer => "answer",
            Kind::Tile => "cell",
            Kind::Plot => "plot",
        }
    }

    /// The least pixels in which a column reads well, given its heading and its widest cell.
    fn room(self, heading: &str, widest: usize) -> usize {
        let heading = show::width(heading);
        let characters = match self {
            Kind::Word | Kind::Figure => {
                return widest.max(heading) * UNWRAPPED_CHARACTER + PADDING;
            }
            Kind::Name => (widest / 2).clamp(widest.min(10), 24).max(heading),
            Kind::Prose => widest.min(28).max(heading),
            Kind::Answer => widest.min(12).max(heading),
            Kind::Plot => 36,
            Kind::Tile => widest.max(heading.min(8)),
        };
        characters * CHARACTER + PADDING
    }
}

impl HtmlTable {
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Kind)>) -> HtmlTable {
        let columns = columns.into_iter().map(|(heading, kind)| (text(heading), kind)).collect();
        HtmlTable { columns, rows: Vec::new() }
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.push_marked(cells, false);
    }

    /// A short row ends in empty cells.
    pub fn push_marked(&mut self, cells: impl IntoIterator<Item = Cell>, is_failure: bool) {
        let mut cells = Vec::from_iter(cells);
        cells.resize_with(self.columns.len(), Cell::default);
        self.rows.push(Row { cells, is_failure });
    }

    /// A row with only its last cell.
    pub fn push_last(&mut self, cell: Cell) {
        self.push((1..self.columns.len()).map(|_| Cell::default()).chain([cell]));
    }

    /// The position and the room of each column, but for those with nothing to show.
    fn shown_columns(&self) -> Vec<(usize, usize)> {
        let shown = |(at, (heading, kind)): (usize, &(String, Kind))| {
            let widest = self.rows.iter().map(|row| row.cells[at].width).max().unwrap_or(0);
            (widest > 0 || *kind == Kind::Tile).then(|| (at, kind.room(heading, widest)))
        };
        self.columns.iter().enumerate().filter_map(shown).collect()
    }

    fn cell(&self, column: usize, cell: &Cell) -> Markup {
        let (heading, kind) = &self.columns[column];
        let label = matches!(kind, Kind::Figure | Kind::Answer | Kind::Tile)
            .then(|| show::clip_start(heading, 48));
        let (mood, depth) = cell.colour.unzip();
        let class = mood.map_or(kind.class().into(), |mood| format!("{} {mood}", kind.class()));
        let style = depth.map(|depth| format!("--heat:{depth:.2}"));
        html! { td class=(class) data-label=[label.filter(|_| cell.width > 0)] data-sort=[&cell.value] style=[style] title=[&cell.title] { (cell.content) } }
    }

    pub fn render(&self) -> Markup {
        self.render_with(None)
    }

    /// For the script: the headings are buttons, and rows beyond the first `page` are hidden.
    pub fn render_sortable(&self, page: usize) -> Markup {
        self.render_with(Some(page))
    }

    fn render_with(&self, page: Option<usize>) -> Markup {
        let columns = self.shown_columns();
        let room: usize = columns.iter().map(|(_, room)| room).sum();
        // The style sheet wraps the rows where the box is narrower than its own font size.
        // It scrolls, and so needs the focus, only under a much wider font than was reckoned with.
        html! { @if !self.rows.is_empty() { div.table style={ "font-size:" (room) "px" } tabindex="0" { table {
            thead.sorts[page.is_some()] { tr { @for &(at, room) in &columns {
                @let (heading, kind) = &self.columns[at];
                // A tenth is left for a neighbour that needs more than was reckoned.
                th.(kind.class()) style={ "--room:" (room * 9 / 10) "px" } {
                    @if page.is_some() { button type="button" { (heading) } } @else { @for part in heading.split_inclusive(['/', '_']) { (part) @if part.ends_with(['/', '_']) { wbr; } } }
                }
            } } }
            tbody data-page=[page] { @for (number, row) in self.rows.iter().enumerate() {
                tr hidden[page.is_some_and(|page| number >= page)] data-failed[row.is_failure] {
                    @for &(at, _) in &columns { (self.cell(at, &row.cells[at])) }
                }
            } }
        } } } }
    }
}
