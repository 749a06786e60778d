//! A table with aligned columns.

use std::io;

use crate::output::{self, Style, printable};

pub type Cell = (String, Style);

/// Prints `rows` under `columns`, each a title and whether it is aligned to the right.
pub fn print(columns: &[(&str, bool)], rows: Vec<Vec<Cell>>) -> Result<(), String> {
    let titles = columns.iter().map(|(title, _)| ((*title).to_owned(), Style::Bold)).collect();
    let mut rows: Vec<Vec<Cell>> = [titles].into_iter().chain(rows).collect();
    rows.iter_mut().flatten().for_each(|(text, _)| *text = printable(text));
    let width = |column: usize| rows.iter().map(|row| row[column].0.chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns.len()).map(width).collect();
    for row in &rows {
        let cells = row.iter().zip(columns).zip(&widths).map(|(((text, style), (_, right)), width)| {
            let (padding, text) = (" ".repeat(width - text.chars().count()), style.paint(text, &io::stdout()));
            if *right { padding + &text } else { text + &padding }
        });
        output::line(cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}
