//! Byte offsets as the protocol's lines and characters, and back.

use gen_lsp_types::{Position, Range, TextEdit};

use crate::command::editor::{Edit, Span};

/// The unit in which a client counts the characters of a line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|encoding| encoding.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    fn units(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

/// The line starts of one text, for converting between byte offsets and positions.
pub struct Positions<'a> {
    text: &'a str,
    encoding: Encoding,
    line_starts: Vec<usize>,
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str, encoding: Encoding) -> Self {
        let bytes = text.as_bytes();
        let endings =
            memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Self { text, encoding, line_starts: [0].into_iter().chain(endings.map(|at| at + 1)).collect() }
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let character: usize =
            self.text[self.line_starts[line]..offset].chars().map(|c| self.encoding.units(c)).sum();
        Position { line: line as u32, character: character as u32 }
    }

    /// A position past the end of its line means that end, and one inside a character means its start.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        for (at, c) in self.text[start..].char_indices() {
            units += self.encoding.units(c);
            if units > position.character as usize || matches!(c, '\n' | '\r') {
                return start + at;
            }
        }
        self.text.len()
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start()), end: self.position(span.end()) }
    }

    pub fn span(&self, range: Range) -> Span {
        Span::new(self.offset(range.start), self.offset(range.end))
    }

    pub fn edits(&self, edits: Vec<Edit>) -> Vec<TextEdit> {
        let edits = edits.into_iter().map(|edit| self.within_last_line(edit));
        edits.map(|edit| TextEdit { range: self.range(edit.span), new_text: edit.text }).collect()
    }

    /// `edit`, moved before the text's last line ending if it appends whole lines. Neovim would otherwise add an empty
    /// line.
    fn within_last_line(&self, edit: Edit) -> Edit {
        let ending = if self.text.ends_with("\r\n") { "\r\n" } else { "\n" };
        match (self.text.strip_suffix(ending), edit.text.strip_suffix(ending)) {
            (Some(text), Some(lines)) if edit.span.start() == self.text.len() => {
                Edit::insert(text.len(), [ending, lines].concat())
            }
            _ => edit,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "a\r\n字😀x\rb\n";

    #[test]
    fn a_character_is_counted_in_the_agreed_unit() {
        let offset = TEXT.find('x').unwrap();
        for (encoding, character) in [(Encoding::Utf8, 7), (Encoding::Utf16, 3), (Encoding::Utf32, 2)] {
            let positions = Positions::new(TEXT, encoding);
            let position = Position { line: 1, character };
            assert_eq!((positions.position(offset), positions.offset(position)), (position, offset));
        }
    }

    #[test]
    fn lines_for_the_end_of_a_text_go_in_before_its_last_line_ending() {
        let edits = Positions::new("a\r\n", Encoding::Utf16).edits(vec![Edit::insert(3, "b\r\n")]);
        assert_eq!(
            (edits[0].range.start, edits[0].new_text.as_str()),
            (Position { line: 0, character: 1 }, "\r\nb")
        );
    }

    #[test]
    fn a_position_that_is_not_in_the_text_is_the_nearest_one_before_it() {
        let offset =
            |(line, character)| Positions::new(TEXT, Encoding::Utf16).offset(Position { line, character });
        assert_eq!([(0, 9), (1, 2), (2, 0), (3, 5), (9, 0)].map(offset), [1, 6, 12, 14, 14]);
    }
}
