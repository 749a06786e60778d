//! Draws the results: a panel of bars for each measure.

use std::fmt::Write;

use crate::results::{Results, Row};

const PANEL: f64 = 450.0;
const LABEL: f64 = 180.0;
const BAR: f64 = 200.0;
const LINE: f64 = 20.0;

/// An SVG picture with two columns of panels.
pub fn draw(results: &Results) -> String {
    let (mut panels, mut heights) = (String::new(), [10.0, 10.0]);
    for rows in results.rows.chunk_by(|a, b| a.measure == b.measure) {
        let column = usize::from(heights[1] < heights[0]);
        let (x, y) = (15.0 + PANEL * column as f64, heights[column]);
        _ = writeln!(panels, "<g transform=\"translate({x} {y})\">\n{}</g>", panel(rows));
        heights[column] += LINE * (rows.len() + 2) as f64;
    }
    let (width, height) = (2.0 * PANEL + 20.0, heights[0].max(heights[1]));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n{panels}</svg>\n"
    )
}

/// Each bar is a median, and the line at its end spans the quartiles.
fn panel(rows: &[Row]) -> String {
    let Row { measure, unit, .. } = &rows[0];
    let better = if unit.ends_with("/s") { "more" } else { "less" };
    let mut text =
        format!("<text y=\"14\"><tspan font-weight=\"bold\">{measure}</tspan> ({unit}, {better} is better)</text>\n");
    let scale = BAR / rows.iter().map(|row| row.figures[2]).fold(0.0, f64::max);
    for (number, Row { contender, figures, .. }) in (1..).zip(rows) {
        let (top, [low, median, high]) = (LINE * f64::from(number) + 3.0, figures.map(|figure| figure * scale));
        let colour = if contender.starts_with("hipkern") { "#c8442d" } else { "#9aa5b1" };
        let digits = if figures[1].fract() == 0.0 { 0 } else { (2.0 - figures[1].log10().floor()).max(0.0) as usize };
        _ = writeln!(
            text,
            "<g transform=\"translate({LABEL} {top})\"><text x=\"-6\" y=\"11\" text-anchor=\"end\">{contender}</text>\
             <rect width=\"{median:.1}\" height=\"14\" fill=\"{colour}\"/><path d=\"M{low:.1} 7H{high:.1}\" stroke=\"black\"/>\
             <text x=\"{:.1}\" y=\"11\">{:.digits$}</text></g>",
            high + 6.0,
            figures[1]
        );
    }
    text
}
