//! Finds, removes and makes HTML comments inside a line or a cell.
//!
//! famfile keeps a person's overwritten words in comments, so text that is wrapped here must never be able to close
//! its comment early.

use std::borrow::Cow;
use std::ops::Range;

use super::code_span::{Backslash, code_spans};

const OPENER: &str = "<!--";
const CLOSER: &str = "-->";

/// Where the comments of `markdown` stand. An opener in a code span or after a backslash is text.
pub fn ranges(markdown: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !markdown.contains(OPENER) {
        return found;
    }
    let mut code = code_spans(markdown, Backslash::Escapes).into_iter().peekable();
    let mut from = 0;
    while let Some(start) = markdown[from..].find(OPENER).map(|at| from + at) {
        while code.next_if(|span| span.end <= start).is_some() {}
        let is_code = code.peek().is_some_and(|span| span.start < start);
        let backslashes = markdown[from..start].bytes().rev().take_while(|&byte| byte == b'\\').count();
        from = start + OPENER.len();
        if is_code || backslashes % 2 == 1 {
            continue;
        }
        let Some(length) = markdown[from..].find(CLOSER) else { break };
        from += length + CLOSER.len();
        found.push(start..from);
    }
    found
}

/// Each comment of `markdown`, with its opener and closer.
pub fn each(markdown: &str) -> impl Iterator<Item = &str> {
    ranges(markdown).into_iter().map(|range| &markdown[range])
}

/// Splits trimmed Markdown into its text and the comments at its end.
#[inline]
pub fn split_trailing(markdown: &str) -> (&str, &str) {
    if markdown.ends_with(CLOSER) { split_before_last_comments(markdown) } else { (markdown, "") }
}

fn split_before_last_comments(markdown: &str) -> (&str, &str) {
    let mut text = markdown;
    for range in ranges(markdown).into_iter().rev() {
        if range.end != text.len() {
            break;
        }
        text = markdown[..range.start].trim_end();
    }
    (text, markdown[text.len()..].trim_start())
}

/// Trimmed Markdown less its comments.
pub fn without(markdown: &str) -> Cow<'_, str> {
    let found = ranges(markdown);
    if found.is_empty() {
        return Cow::Borrowed(markdown);
    }
    let mut parts = Vec::new();
    let mut from = 0;
    for range in found {
        parts.push(markdown[from..range.start].trim());
        from = range.end;
    }
    parts.push(markdown[from..].trim());
    Cow::Owned(spaced(parts))
}

/// Turns `markdown` into comments alone: its visible text goes into a new comment, and its own comments follow.
pub fn wrapped(markdown: &str) -> String {
    let text = without(markdown).replace(CLOSER, "--&gt;");
    let new = if text.is_empty() { text } else { format!("{OPENER} {text} {CLOSER}") };
    spaced([new.as_str()].into_iter().chain(each(markdown)))
}

/// The parts that are not empty, with a space between them.
pub fn spaced<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_comments_at_the_end_are_split_off() {
        for (markdown, text, comments) in [
            ("fine <!-- a --> <!-- b -->", "fine", "<!-- a --> <!-- b -->"),
            ("<!-- a --> fine <!-- b -->", "<!-- a --> fine", "<!-- b -->"),
            ("<!-- a -->", "", "<!-- a -->"),
            (r"fine \<!-- a -->", r"fine \<!-- a -->", ""),
            (r"C:\\<!-- a -->", r"C:\\", "<!-- a -->"),
            ("`<!--` v1 -->", "`<!--` v1 -->", ""),
        ] {
            assert_eq!(split_trailing(markdown), (text, comments));
        }
    }

    #[test]
    fn wrapped_text_cannot_close_its_comment() {
        assert_eq!(wrapped("v1 --> v2 <!-- ask -->"), "<!-- v1 --&gt; v2 --> <!-- ask -->");
        assert_eq!(wrapped(""), "");
    }
}
