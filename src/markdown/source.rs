//! Decodes a file's bytes, and defines `Span`, the byte range by which everything else refers to the decoded text.
//!
//! A span holds no reference to its text. The caller must use it with the text that it was made from.

use std::borrow::Cow;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits;

/// A byte range. Files are limited to 64 MiB, so 32 bits hold any offset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// The range from `start` up to `end`. It is empty if `end` is before `start`.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end.max(start) as u32 }
    }

    /// The empty range at `offset`.
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// The part of `text` that it covers.
    #[inline]
    pub fn of(self, text: &str) -> &str {
        &text[self.start()..self.end()]
    }

    /// The span less the white space at its ends.
    #[inline]
    pub fn trimmed(self, text: &str) -> Self {
        // Cells and rows are trimmed more often than anything else is done, and nearly all have one of these shapes.
        match &text.as_bytes()[self.start()..self.end()] {
            [b' ', first, inner @ .., b' ']
                if first.is_ascii_graphic() && inner.last().is_none_or(u8::is_ascii_graphic) =>
            {
                Self { start: self.start + 1, end: self.end - 1 }
            }
            [b'|', .., b'|'] => self,
            _ => self.trimmed_in_general(text),
        }
    }

    fn trimmed_in_general(self, text: &str) -> Self {
        let padded = &text.as_bytes()[self.start()..self.end()];
        let rest = padded.trim_ascii_start();
        let start = self.end() - rest.len();
        let bytes = rest.trim_ascii_end();
        if bytes.first().is_some_and(u8::is_ascii_graphic) && bytes.last().is_some_and(u8::is_ascii_graphic) {
            return Self::new(start, start + bytes.len());
        }
        // White space beyond ASCII takes far longer to find.
        let rest = self.of(text).trim_start();
        let start = self.end() - rest.len();
        Self::new(start, start + rest.trim_end().len())
    }

    /// The part of `text` that it covers, without leading and trailing white space.
    pub fn content(self, text: &str) -> &str {
        self.trimmed(text).of(text)
    }
}

/// A decoded file. A UTF-8 byte order mark stays in the text, so that saving keeps it.
#[derive(Debug)]
pub struct DecodedText {
    pub text: String,
    pub was_utf16: bool,
}

impl DecodedText {
    /// Decodes UTF-8, or UTF-16 that has a byte order mark. Malformed or oversized input is an error.
    pub fn decode(bytes: Vec<u8>) -> Result<Self> {
        let malformed = || Error::new(ErrorKind::NotUtf8, "the file is not UTF-8").hint("save it as UTF-8");
        match encoding_rs::UTF_8.decode(&bytes) {
            (text, ..) if text.len().max(bytes.len()) > limits::FILE_BYTES => Err(limits::file_too_large()),
            (text, _, true) => {
                let line = text.chars().take_while(|&c| c != '\u{fffd}').filter(|&c| c == '\n').count() + 1;
                Err(malformed().at_line(line))
            }
            (Cow::Owned(text), _, false) => Ok(Self { text, was_utf16: true }),
            (Cow::Borrowed(_), _, false) => {
                Ok(Self { text: String::from_utf8(bytes).map_err(|_| malformed())?, was_utf16: false })
            }
        }
    }
}
