//! Tables, where a column's heading labels the cells below it.

use crate::{
    Span,
    judge::{self, Link},
    labels::Label,
    span_of,
    value::Value,
};

pub(crate) fn find(text: &str, found: &mut Vec<Span>) {
    let mut columns: Vec<Option<Label>> = Vec::new();
    let mut separator = None;
    for line in text.lines() {
        match separator.filter(|separator| line.contains(*separator)) {
            Some(separator) => {
                for (cell, label) in line.split(separator).zip(&columns) {
                    let value = Value::at(cell.trim());
                    if let Some(label) = *label
                        && value.ends_line()
                    {
                        let secret = judge::secret(label, Link::Stated, value);
                        found.extend(secret.map(|secret| span_of(text, secret)));
                    }
                }
            }
            // A rule may lie between the headings and the rows.
            None if !line.is_empty() && line.chars().all(|c| "-+= ".contains(c)) => {}
            None => {
                separator =
                    ['|', '\t', ','].into_iter().find(|separator| line.contains(*separator));
                columns =
                    separator.and_then(|separator| headings(line, separator)).unwrap_or_default();
            }
        }
    }
}

/// The label of each column, if every cell is as short as a heading.
fn headings(line: &str, separator: char) -> Option<Vec<Option<Label>>> {
    let label = |cell: &str| {
        let cell = cell.trim_matches([' ', '*', '`', '"']);
        let is_heading = cell.len() <= 32 && !cell.contains(['=', ':', '(', '{', '.']);
        is_heading.then(|| crate::labels::label_of(cell))
    };
    line.split(separator).map(label).collect()
}
