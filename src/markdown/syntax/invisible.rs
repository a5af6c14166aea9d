//! Removes characters that a reader does not see: colour codes, NULs, and marks of zero width.
//!
//! They get into files through shell redirection and pasting, and must not be able to hide a heading or a child.

use crate::base::text::one_line;

const NO_WIDTH: [char; 5] = ['\u{feff}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}'];

/// The trimmed line as it is seen, if it has such characters.
pub fn stripped(line: &str) -> Option<String> {
    let has_any = memchr::memchr2(b'\x1b', b'\0', line.as_bytes()).is_some()
        || (!line.is_ascii() && line.contains(NO_WIDTH));
    has_any.then(|| one_line(&line.replace(NO_WIDTH, "")))
}
