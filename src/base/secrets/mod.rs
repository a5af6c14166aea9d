//! Masks secrets in free text: keys of known shapes, passwords in URLs, bearer tokens, and the values of names such as
//! `PASSWORD`.
//!
//! - A text is masked before it is shortened, since half a key no longer has a key's shape.
//! - Hashes, ids and sentences about passwords stay, so nothing is masked only for looking random.
//! - Each rule is one pass over the text, with nothing to compile first: a hook lives for a few milliseconds.

mod keys;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use super::text::{one_line, shorten};

/// What replaces a secret. It needs no escaping in Markdown, HTML, Mermaid or a shell.
const MASK: &str = "REDACTED";

/// `text` with each secret in it replaced by `REDACTED`.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut secrets = Vec::new();
    keys::find(text, &mut secrets);
    values::find(text, &mut secrets);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    // The offset up to which `text` has been copied or masked.
    let mut done = 0;
    for secret in secrets {
        // Two rules can find the same secret, or overlapping ones.
        if secret.start >= done {
            masked.push_str(&text[done..secret.start]);
            masked.push_str(MASK);
        }
        done = done.max(secret.end);
    }
    masked.push_str(&text[done..]);
    Cow::Owned(masked)
}

/// A host's `text` as one line of at most `most` characters, with its secrets masked.
pub fn masked_line(text: &str, most: usize) -> String {
    // Colour codes go first, since one may stand between a name and its value.
    shorten(&mask(&one_line(text)), most)
}

/// The longest range of `text` that begins at `start` and has only characters for which `belongs` is true.
fn run_from(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> Range<usize> {
    let length = text[start..].find(|c| !belongs(c)).unwrap_or(text.len() - start);
    start..start + length
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// The first run of ASCII letters, digits, `_` and `-` at or after `from`.
fn next_name(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].find(is_name_char)?;
    Some(run_from(text, start, is_name_char))
}

#[cfg(test)]
mod tests;
