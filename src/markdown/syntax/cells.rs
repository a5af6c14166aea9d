//! Splits a line of a table into cells, as GitHub does.
//!
//! Outer pipes are optional, and a pipe after a backslash is text. Comments after a line's last pipe are called its
//! *aside*, and are not a cell.

use std::borrow::Cow;

use super::code_span::{Backslash, code_spans};
use super::comment;
use super::line::Line;
use crate::markdown::source::Span;

pub const WIDE_PIPE: char = '｜';

/// The offsets of the pipes in `content` that divide cells. A pipe after a backslash does not, however many
/// backslashes there are.
pub fn pipes(content: &str) -> impl Iterator<Item = usize> {
    let bytes = content.as_bytes();
    memchr::memchr_iter(b'|', bytes).filter(move |&at| at == 0 || bytes[at - 1] != b'\\')
}

/// The part of a line that holds cells: all but its aside and the white space around it.
pub fn extent(text: &str, line: Line) -> Span {
    let content = line.span.trimmed(text);
    let (cells, comments) = comment::split_trailing(content.of(text));
    let is_aside = !comments.is_empty()
        && pipes(comments).next().is_none()
        && cells.ends_with('|')
        && !cells.ends_with("\\|");
    if is_aside { Span::new(content.start(), content.start() + cells.len()) } else { content }
}

/// A line's aside: the comments after its last pipe, which are no cell.
pub fn aside(text: &str, line: Line) -> Span {
    Span::new(extent(text, line).end(), line.end()).trimmed(text)
}

/// The cells of a line, each with its padding.
pub fn split(text: &str, line: Line) -> Vec<Span> {
    let content = extent(text, line);
    between(content, pipes(content.of(text)))
}

/// The cells of `content`, given the offsets of its dividing `pipes`.
fn between(content: Span, pipes: impl Iterator<Item = usize>) -> Vec<Span> {
    let mut cells = Vec::with_capacity(8);
    let mut start = content.start();
    for pipe in pipes {
        if pipe > 0 {
            cells.push(Span::new(start, content.start() + pipe));
        }
        start = content.start() + pipe + 1;
    }
    if start < content.end() {
        cells.push(Span::new(start, content.end()));
    }
    cells
}

/// The cells of a line that has too many, with pipes inside code spans taken as text.
/// `None` if that leaves fewer than `width`: then backticks of different cells have paired up.
pub fn split_around_code(text: &str, line: Line, width: usize) -> Option<Vec<Span>> {
    let content = extent(text, line);
    let mut spans = code_spans(content.of(text), Backslash::Escapes).into_iter().peekable();
    spans.peek()?;
    let outside = pipes(content.of(text)).filter(|&pipe| {
        while spans.next_if(|span| span.end <= pipe).is_some() {}
        spans.peek().is_none_or(|span| span.start > pipe)
    });
    Some(between(content, outside)).filter(|cells| cells.len() >= width)
}

/// Whether `cell` is the `---` or `:-:` under a header.
pub fn is_rule(cell: &str) -> bool {
    let dashes = cell.trim().trim_matches(':');
    !dashes.is_empty() && dashes.chars().all(|c| matches!(c, '-' | '–' | '—'))
}

/// Whether `line` is the line of dashes below a header.
pub fn is_delimiter(text: &str, line: Line) -> bool {
    // The line after each row is asked about, and most show at once that they are rows.
    let first = line.span.of(text).bytes().find(|byte| !matches!(byte, b'|' | b' '));
    if first.is_some_and(|byte| byte.is_ascii_alphanumeric()) {
        return false;
    }
    let content = extent(text, line).of(text);
    content.chars().all(|c| matches!(c, '|' | '-' | '–' | '—' | ':') || c.is_whitespace())
        && content.contains('|')
        && content.contains(['-', '–', '—'])
        && split(text, line).iter().all(|cell| is_rule(cell.of(text)))
}

/// `cell` with its bare pipes escaped, so that it stays one cell wherever it is written.
pub fn escape_pipes(cell: &str) -> Cow<'_, str> {
    let mut out = String::new();
    let mut start = 0;
    for pipe in pipes(cell) {
        out.push_str(&cell[start..pipe]);
        out.push('\\');
        start = pipe;
    }
    if out.is_empty() { Cow::Borrowed(cell) } else { Cow::Owned(out + &cell[start..]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(line: &str) -> Vec<&str> {
        split(line, Line::first(line).unwrap()).iter().map(|cell| cell.content(line)).collect()
    }

    #[test]
    fn outer_pipes_are_optional_and_an_escaped_pipe_is_text() {
        for line in [r"| a | | b \| c |", r"a | | b \| c", r"  | a || b \| c"] {
            assert_eq!(cells(line), ["a", "", r"b \| c"], "{line}");
        }
    }

    #[test]
    fn a_comment_after_the_last_pipe_is_no_cell_unless_it_has_a_pipe() {
        assert_eq!(cells("| a | b | <!-- c -->"), ["a", "b"]);
        assert_eq!(cells("| a | b <!-- c -->"), ["a", "b <!-- c -->"]);
        assert_eq!(cells("| a | <!-- b | c -->"), ["a", "<!-- b", "c -->"]);
    }

    #[test]
    fn pipes_in_code_are_text_only_while_enough_cells_remain() {
        let text = "| `a | b` | c |";
        let count =
            |width| split_around_code(text, Line::first(text).unwrap(), width).map(|cells| cells.len());
        assert_eq!([count(2), count(3)], [Some(2), None]);
    }

    #[test]
    fn a_delimiter_has_dashes_in_every_cell() {
        let lines = ["|:-:|—|", "- | -", "|-|-| <!-- a -->", "|-| |", "|-|a|", "---"];
        assert_eq!(
            lines.map(|line| is_delimiter(line, Line::first(line).unwrap())),
            [true, true, true, false, false, false]
        );
    }
}
