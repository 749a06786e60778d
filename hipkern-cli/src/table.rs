//! A table with aligned columns.

use comfy_table::{CellAlignment, Table, presets};

use crate::output::{self, Style, printable};

pub type Cell = (String, Style);

/// Prints `rows` under `columns`, each a title and whether it is aligned to the right.
pub fn print(columns: &[(&str, bool)], rows: Vec<Vec<Cell>>) -> Result<(), String> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(columns.iter().map(|(title, _)| Style::Bold.paint(title)));
    table.add_rows(rows.iter().map(|row| row.iter().map(|(text, style)| style.paint(printable(text)))));
    for (column, (_, is_right)) in table.column_iter_mut().zip(columns) {
        column.set_padding((0, 2)).set_cell_alignment(if *is_right {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    output::line(table.trim_fmt())
}
