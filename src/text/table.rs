//! Aligned tables for a terminal.

use std::fmt;

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, presets};

use super::show;

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

pub struct TextTable(comfy_table::Table);

impl TextTable {
    pub fn new(columns: &[(&str, Align)]) -> TextTable {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(columns.iter().map(|&(name, _)| name));
        for (column, &(_, align)) in table.column_iter_mut().zip(columns) {
            column.set_padding((0, 2));
            if align == Align::Right {
                column.set_cell_alignment(CellAlignment::Right);
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }
        TextTable(table)
    }

    /// Wraps the text of cells, where that is needed to keep within `width`.
    pub fn within(mut self, width: Option<u16>) -> TextTable {
        if let Some(width) = width {
            // The last column's padding is trimmed.
            self.0
                .set_width(width.saturating_add(2))
                .set_content_arrangement(ContentArrangement::Dynamic);
        }
        self
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.0.add_row(cells.into_iter().map(|cell| show::plain(cell.as_ref()).into_owned()));
    }
}

impl fmt::Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.lines().try_for_each(|line| writeln!(f, "{}", line.trim_end()))
    }
}
