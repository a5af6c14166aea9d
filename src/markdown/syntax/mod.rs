//! Small scanners for Markdown syntax: lines, cells, headings, code spans, comments and escapes.
//!
//! They know nothing of families. Each takes time linear in its input, since files and cells come from users.

pub mod cells;
pub mod code_span;
pub mod comment;
pub mod conflict;
pub mod escape;
pub mod heading;
pub mod html;
pub mod invisible;
pub mod line;
pub mod size;
pub mod visible;
pub mod width;

/// A name as it is compared: in lower case, without emphasis, backticks, `_`, `-` or spaces.
pub fn key(name: &str) -> String {
    let mut key = String::with_capacity(name.len());
    for c in name.chars().filter(|&c| !is_decoration(c)) {
        push_lowercase(&mut key, c);
    }
    key
}

/// Nearly all letters are ASCII, which needs none of Unicode's tables.
#[inline]
pub fn push_lowercase(text: &mut String, c: char) {
    if c.is_ascii() { text.push(c.to_ascii_lowercase()) } else { text.extend(c.to_lowercase()) }
}

/// Whether `c` is ignored when names are compared.
#[inline]
pub fn is_decoration(c: char) -> bool {
    matches!(c, '*' | '_' | '`' | '-' | '\\') || c.is_whitespace()
}

/// `text` without `prefix`, if it starts with that in any ASCII case.
pub fn strip_word<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}
