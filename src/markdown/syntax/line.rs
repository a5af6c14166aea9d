//! `Line`, the position of one line in a text.
//!
//! LF, CRLF and a lone CR all end a line, and may be mixed. A byte order mark is not part of the first line.

use crate::markdown::source::Span;

pub const BOM: char = '\u{feff}';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line {
    /// The line without its ending.
    pub span: Span,
    /// Where the next line starts.
    pub next: usize,
    /// Counted from 1.
    pub number: usize,
    /// False if this is only the rest of a line, after a comment that began it.
    pub whole: bool,
}

impl Line {
    pub fn first(text: &str) -> Option<Self> {
        Self::at(text, start_of_text(text), 1)
    }

    pub fn following(self, text: &str) -> Option<Self> {
        Self::at(text, self.next, self.number + 1)
    }

    /// The line of `text` that starts at byte `start`, and is given this `number`. `None` at the end of the text.
    pub fn at(text: &str, start: usize, number: usize) -> Option<Self> {
        let rest = text.as_bytes().get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let ending = if rest[length..].starts_with(b"\r\n") { 2 } else { usize::from(length < rest.len()) };
        Some(Self {
            span: Span::new(start, start + length),
            next: start + length + ending,
            number,
            whole: true,
        })
    }

    pub fn start(self) -> usize {
        self.span.start()
    }

    pub fn end(self) -> usize {
        self.span.end()
    }

    pub fn trimmed(self, text: &str) -> &str {
        self.span.content(text)
    }

    pub fn is_blank(self, text: &str) -> bool {
        self.span.of(text).trim_start().is_empty()
    }

    /// Its line ending, which is empty on a last line that has none.
    pub fn ending(self, text: &str) -> &str {
        &text[self.end()..self.next]
    }

    /// The white space that it starts with.
    #[inline]
    pub fn indentation(self, text: &str) -> &str {
        let is_indented = self.whole && text.as_bytes().get(self.start()) != Some(&b'|');
        if is_indented { &text[self.start()..self.span.trimmed(text).start()] } else { "" }
    }

    /// The indentation in columns, with a tab stop at every fourth.
    pub fn indent(self, text: &str) -> usize {
        self.indentation(text)
            .chars()
            .fold(0, |column, c| if c == '\t' { column / 4 * 4 + 4 } else { column + 1 })
    }

    /// What to delete to take the line out. A comment that shares the line keeps the ending.
    pub fn extent(self) -> Span {
        if self.whole { Span::new(self.start(), self.next) } else { self.span }
    }

    /// [`Self::extent`] and the blank lines above it.
    pub fn extent_with_gap(self, text: &str) -> Span {
        if self.whole { Span::new(gap_start(text, self.start()), self.next) } else { self.span }
    }

    /// Whether a line with text on it comes directly after this one.
    pub fn touches_next(self, text: &str) -> bool {
        self.following(text).is_some_and(|next| !next.is_blank(text))
    }
}

pub fn lines(text: &str) -> impl Iterator<Item = Line> {
    std::iter::successors(Line::first(text), |line| line.following(text))
}

/// The offset after any byte order mark.
pub fn start_of_text(text: &str) -> usize {
    text.len() - text.trim_start_matches(BOM).len()
}

/// The end of the last line with text on it before `offset`, short of its line ending.
pub fn end_of_text_before(text: &str, offset: usize) -> usize {
    let end = text[..offset].trim_end().len();
    Line::at(text, end, 0).map_or(end, Line::end).min(offset)
}

/// The start of the blank lines that stand directly above the line at `offset`.
pub fn gap_start(text: &str, offset: usize) -> usize {
    let end = text[..offset].trim_end().len();
    if end <= start_of_text(text) {
        return end;
    }
    Line::at(text, end, 0).map_or(offset, |line| line.next).min(offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_end_in_any_of_three_ways_and_start_after_a_byte_order_mark() {
        let text = "\u{feff}a\r\nb\r\r\nc\nd";
        let found: Vec<_> = lines(text).map(|line| (line.span.of(text), line.ending(text))).collect();
        assert_eq!(found, [("a", "\r\n"), ("b", "\r"), ("", "\r\n"), ("c", "\n"), ("d", "")]);
    }

    #[test]
    fn a_tab_indents_to_the_next_fourth_column() {
        assert_eq!(
            ["a", "  a", " \ta", "\t a"].map(|text| Line::first(text).unwrap().indent(text)),
            [0, 2, 4, 5]
        );
    }
}
