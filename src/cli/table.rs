//! Columns of text for a terminal.

use std::io::{self, Write};

use comfy_table::{ColumnConstraint, Table, Width, presets};

use crate::text::VerdictLine;

/// A longer cell is wrapped, so that one long name does not widen every row.
const WIDEST: ColumnConstraint = ColumnConstraint::UpperBoundary(Width::Fixed(200));

/// Writes rows under their headings, two spaces apart.
pub fn write(out: &mut impl Write, headings: &[&str], rows: Vec<Vec<String>>) -> io::Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(headings);
    table.add_rows(rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)).set_constraint(WIDEST));
    writeln!(out, "{}", table.trim_fmt())
}

/// Writes the lines of a verdict, each after its kind.
pub fn write_verdict(out: &mut impl Write, lines: &[VerdictLine]) -> io::Result<()> {
    lines.iter().try_for_each(|line| writeln!(out, "  {:<7}  {}", line.kind.label(), printable(&line.text)))
}

/// Users' text with its control characters spelt out, so that a name cannot steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars().flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] }).collect()
}
