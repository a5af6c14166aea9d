//! Finds inline code spans, whose contents are not markup.
//!
//! A span opens with a run of backticks, and closes at the next run of the same length. The search stays linear even
//! when many runs are never closed.

use std::ops::Range;

/// GitHub takes no longer run of backticks as a delimiter.
const LONGEST_RUN: usize = 80;

/// What a backslash before a backtick means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backslash {
    /// In Markdown, it keeps the backtick from opening a span.
    Escapes,
    /// In text that has yet to be escaped, nothing.
    IsText,
}

/// The code spans of `text`, with their backticks.
pub fn code_spans(text: &str, backslash: Backslash) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    // Where the last run of each length starts. An opener with no later run of its length is skipped without a search.
    let mut last_run = [0; LONGEST_RUN + 1];
    for run in runs(bytes, 0) {
        if let Some(last) = last_run.get_mut(run.len()) {
            *last = run.start;
        }
    }
    let mut spans = Vec::new();
    let mut at = 0;
    while let Some(mut opener) = runs(bytes, at).next() {
        let backslashes = bytes[at..opener.start].iter().rev().take_while(|&&b| b == b'\\').count();
        if backslash == Backslash::Escapes && backslashes % 2 == 1 {
            opener.start += 1;
        }
        at = opener.end;
        if last_run.get(opener.len()).is_some_and(|&last| last > opener.start)
            && let Some(closer) = runs(bytes, at).find(|run| run.len() == opener.len())
        {
            spans.push(opener.start..closer.end);
            at = closer.end;
        }
    }
    spans
}

/// The runs of backticks in `bytes`, from the offset `at` on.
fn runs(bytes: &[u8], mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = at + memchr::memchr(b'`', &bytes[at..])?;
        at = start + bytes[start..].iter().take_while(|&&b| b == b'`').count();
        Some(start..at)
    })
}

/// Cuts `text` at the edges of `spans`, and gives each part with whether it is one of them.
pub fn parts<'a>(text: &'a str, spans: &'a [Range<usize>]) -> impl Iterator<Item = (&'a str, bool)> {
    let starts = std::iter::once(0).chain(spans.iter().map(|span| span.end));
    starts.zip(spans.iter().map(Some).chain([None])).flat_map(move |(start, span)| {
        let plain = &text[start..span.map_or(text.len(), |span| span.start)];
        std::iter::once((plain, false)).chain(span.map(|span| (&text[span.clone()], true)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(text: &str, backslash: Backslash) -> Vec<&str> {
        code_spans(text, backslash).into_iter().map(|span| &text[span]).collect()
    }

    #[test]
    fn a_span_closes_at_a_run_of_its_own_length() {
        assert_eq!(spans("``a`b`` ``` `c` `", Backslash::Escapes), ["``a`b``", "`c`"]);
    }

    #[test]
    fn a_backslash_stops_an_opener_in_markdown_and_never_a_closer() {
        assert_eq!(spans(r"\`a `b\`", Backslash::Escapes), [r"`b\`"]);
        assert_eq!(spans(r"\`a `b\`", Backslash::IsText), ["`a `"]);
    }
}
