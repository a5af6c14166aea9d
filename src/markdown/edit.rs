//! Edits that replace a byte range of a text.
//!
//! Every change to a file is a list of these. Their ranges all refer to the original text, so they can be collected
//! in any order and applied at once.

use std::time::Duration;

use similar::{DiffTag, TextDiff};

use crate::markdown::source::Span;

/// Replaces the bytes in `span` with `text`. An empty span inserts, and an empty text deletes.
#[derive(Debug, Clone)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::at(offset), text)
    }

    pub fn delete(span: Span) -> Self {
        Self::replace(span, "")
    }
}

/// Returns `text` with `edits` applied. Insertions at one offset keep their order. Where ranges overlap, the shared
/// bytes are removed once.
pub fn splice(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.span.start(), edit.span.end()));
    let mut out = String::with_capacity(text.len() + edits.iter().map(|edit| edit.text.len()).sum::<usize>());
    let mut cursor = 0;
    for edit in &edits {
        append(&mut out, Span::new(cursor, edit.span.start()).of(text));
        append(&mut out, &edit.text);
        cursor = cursor.max(edit.span.end());
    }
    append(&mut out, &text[cursor..]);
    out
}

/// Adds `piece` to `text`. If `text` ends in CR and `piece` starts with LF, another CR goes between them, so that two
/// line endings do not merge into one CRLF.
pub fn append(text: &mut String, piece: &str) {
    if text.ends_with('\r') && piece.starts_with('\n') {
        text.push('\r');
    }
    text.push_str(piece);
}

/// The edits that turn `old` into `new`, by whole lines and in order.
pub fn between(old: &str, new: &str) -> Vec<Edit> {
    /// After this long the edits are still right, only larger than they need be.
    const TIMEOUT: Duration = Duration::from_millis(200);
    let diff = TextDiff::configure().timeout(TIMEOUT).diff_lines(old, new);
    let mut edits: Vec<Edit> = Vec::new();
    let mut in_old = 0;
    let mut in_new = 0;
    for step in diff.ops() {
        let old_end =
            in_old + step.old_range().filter_map(|at| diff.old_slice(at)).map(str::len).sum::<usize>();
        let new_end =
            in_new + step.new_range().filter_map(|at| diff.new_slice(at)).map(str::len).sum::<usize>();
        if step.tag() != DiffTag::Equal {
            edits.push(Edit::replace(Span::new(in_old, old_end), &new[in_new..new_end]));
        }
        in_old = old_end;
        in_new = new_end;
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edits_between_two_texts_touch_only_the_lines_that_differ() {
        let old = "one\r\ntwo\n字\nfour";
        let new = "zero\none\r\n字\nfour\n";
        let edits = between(old, new);
        assert_eq!(edits.iter().map(|edit| edit.span.of(old)).collect::<Vec<_>>(), ["", "two\n", "four"]);
        assert_eq!(splice(old, edits), new);
    }
}
