//! Splits a line into which several rows, headers or headings have been joined, for `lint --fix`.
//!
//! That happens when a formatter reflows a table, or a row is appended to a file with no final line ending. The line
//! is split only if every part of it is accounted for.

use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::{Column, Columns};
use crate::markdown::read::section::children_of;
use crate::markdown::read::signs::is_status;
use crate::markdown::source::Span;
use crate::markdown::syntax::cells::{self, is_rule};
use crate::markdown::syntax::line::Line;

/// The edit that splits `line`, if all of it falls into whole rows, headers and `Children of` headings.
pub fn unglue(document: &Document, line: Line, columns: &Columns) -> Option<Edit> {
    let text = document.text();
    let split = cells::split(text, line);
    let cell = |span: &Span| span.content(text);
    let width = columns.width();
    let status = columns.position(&Column::Status)?;
    let mut lines = Vec::new();
    let mut rest = split.as_slice();
    while let Some((first, after)) = rest.split_first() {
        if let Some(heading) = heading(cell(first)) {
            lines.push(heading.to_owned());
            // A formatter that took the heading for a row has padded it with empty cells.
            rest = if after.iter().all(|span| cell(span).is_empty()) { &[] } else { after };
            continue;
        }
        let (row, after) = rest.split_at_checked(width)?;
        let names: Vec<&str> = row.iter().map(cell).collect();
        let is_whole = is_status(names[status])
            || names.iter().all(|name| is_rule(name))
            || Columns::from_header(&names).is_some();
        if !is_whole {
            return None;
        }
        lines.push(format!("|{}|", Span::new(first.start(), row.last()?.end()).of(text)));
        rest = match after.split_first() {
            Some((seam, after)) if cell(seam).is_empty() => after,
            Some((next, _)) => heading(cell(next)).map(|_| after)?,
            None => after,
        };
    }
    let content = cells::extent(text, line);
    let joined = lines.join(&[document.ending_at(line), line.indentation(text)].concat());
    (lines.len() > 1 || heading(&joined).is_some())
        .then(|| Edit::replace(content, joined))
        .filter(|edit| edit.text != content.of(text))
}

/// The `Children of` heading that `cell` consists of, if it does.
fn heading(cell: &str) -> Option<&str> {
    let cell = cell.strip_prefix('\\').unwrap_or(cell);
    let words = cell.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?;
    children_of(words.trim_start()).map(|_| cell)
}
