//! Tests for signs that a cell or a line describes an open child, although it was not read as a row.
//!
//! The scanner uses these to decide when to raise a doubt. They look at structure and at the format's own words. A
//! false alarm is better than a child that is missed.

use std::borrow::Cow;

use super::column::{Column, Columns};
use super::marker::Marker;
use super::section::children_of;
use super::status::Status;
use super::status_cell::StatusCell;
use super::terms::{Term, each_term, terms};
use super::timestamp::Time;
use crate::markdown::source::Span;
use crate::markdown::syntax::cells::{WIDE_PIPE, pipes};
use crate::markdown::syntax::code_span::{Backslash, code_spans, parts};
use crate::markdown::syntax::visible::after_list_marker;
use crate::markdown::syntax::{comment, key};

/// Whether `cell` is clearly a status, with or without a remark, even outside a status column.
pub fn is_status(cell: &str) -> bool {
    StatusCell::read(cell.trim()).stands_alone
}

/// Whether `cell` is only the name or the mark of a state. A result's `(pending)` does not count.
fn is_bare_status(cell: &str) -> bool {
    !cell.trim().starts_with('(') && StatusCell::read(cell.trim()).is_bare()
}

pub fn is_bare_open_status(cell: &str) -> bool {
    is_bare_status(cell) && is_open_status(cell)
}

pub fn is_open_status(cell: &str) -> bool {
    StatusCell::read(cell.trim()).is_clearly_open()
}

/// How many unescaped pipes `content` has, counting the full-width `｜` too.
pub fn pipe_count(content: &str) -> usize {
    pipes(content).count() + content.matches(WIDE_PIPE).count()
}

/// `content` with the pipes inside code spans replaced by spaces, since those divide no cells.
///
/// A line that is one code span may be a row that someone wrapped in backticks. It keeps its pipes if any part of it
/// says "open".
pub fn without_quoted_pipes(content: &str) -> Cow<'_, str> {
    if content.starts_with('|') || !content.contains('`') {
        return Cow::Borrowed(content);
    }
    let spans = code_spans(content, Backslash::Escapes);
    let is_one_span =
        matches!(spans.as_slice(), [only] if content[only.clone()] == *after_list_marker(content));
    if is_one_span && content.split(['|', '`']).any(says_open) {
        return Cow::Borrowed(content);
    }
    let shown = |(part, is_code): (&str, bool)| {
        if is_code { part.replace(['|', WIDE_PIPE], " ") } else { part.to_owned() }
    };
    Cow::Owned(parts(content, &spans).map(shown).collect())
}

/// Whether a cell says "open" in any way, also between full-width pipes inside it.
pub fn says_open(cell: &str) -> bool {
    cell.split(WIDE_PIPE).any(|part| is_open_status(part) || Marker::opens(part.trim()))
}

/// Whether a line only counts rows, as `Open: 0 | Closed: 3` does.
pub fn is_totals(content: &str) -> bool {
    const NOUNS: [&str; 7] = ["total", "children", "child", "agents", "tasks", "rows", "status"];
    let is_label = |word: &Term<'_>| {
        word.state().is_some() || NOUNS.iter().any(|noun| word.text.eq_ignore_ascii_case(noun))
    };
    let parts = content.split(['|', WIDE_PIPE, ',']);
    if parts.clone().nth(1).is_none() {
        return false;
    }
    let mut counts = 0;
    for part in parts.map(terms).filter(|part| !part.is_empty()) {
        let is_count = part.iter().any(Term::is_number)
            && part.iter().any(is_label)
            && part.iter().all(|word| word.is_number() || word.is_mark || is_label(word));
        if !is_count {
            return false;
        }
        counts += 1;
    }
    counts >= 2
}

/// Whether a line has the marker of a running row, `(pending)`, outside code spans and comments.
pub fn has_pending_marker(content: &str) -> bool {
    if !content.contains("(pending") {
        return false;
    }
    let shown = comment::without(content);
    let code = code_spans(&shown, Backslash::Escapes);
    let mut plain = parts(&shown, &code).filter(|(_, is_code)| !is_code);
    plain.any(|(part, _)| part.contains("(pending)") || part.contains("(pending,"))
}

/// Whether a few words say that there is nothing, as `None.`, `0` and a dash do.
pub fn is_nothing(words: &str) -> bool {
    const WORDS: [&str; 7] = ["none", "nothing", "nobody", "no", "n", "0", "无"];
    each_term(words).next().is_none_or(|first| WORDS.contains(&key(first.text).as_str()))
}

/// Whether a line is a row that a shell appended in another encoding than the file's.
/// UTF-16 read as UTF-8 is full of NULs; in UTF-8 read as UTF-16, a pipe and its space make one character.
pub fn is_row_in_another_encoding(content: &str) -> bool {
    (content.contains('\0') && pipe_count(content) >= 2)
        || content.matches(['\u{207c}', '\u{7c20}']).count() >= 2
}

/// Whether a line is an open row all of whose pipes have been escaped, as a formatter may do to a paragraph.
pub fn is_escaped_row(content: &str) -> bool {
    content.starts_with("\\|") && content.split("\\|").any(says_open)
}

/// Whether a cell holds, or ends in, a `Children of` heading.
pub fn holds_heading(cell: &str) -> bool {
    cell.rsplit_once("# ").is_some_and(|(_, words)| children_of(words.trim()).is_some())
}

/// Whether a line with more cells than `columns` may have a second row glued on, or a status that a bare pipe has
/// pushed out of its column. `loose` are its cells, split at every pipe.
pub fn surplus_hides_a_row(text: &str, loose: &[Span], columns: &Columns) -> bool {
    let width = columns.width();
    let status = columns.position(&Column::Status).unwrap_or(0);
    if loose.len() <= width {
        return false;
    }
    let has_room_for_a_row = loose.len() + 1 >= 2 * width;
    // If the status cell has one of famfile's three words, a later cell such as `Passed: 3` is just a result.
    // Otherwise that later cell may be the real status.
    let is_own_word = Status::KNOWN.iter().any(|known| known.name() == loose[status].content(text));
    loose.iter().map(|cell| cell.of(text)).enumerate().skip(status + 1).any(|(at, cell)| {
        is_bare_status(cell)
            || (is_open_status(cell) && !Marker::opens(cell.trim()))
            || (!is_own_word && is_status(cell) && !Marker::opens(cell.trim()))
            || holds_heading(cell)
            || (at >= width && (says_open(cell) || (has_room_for_a_row && is_time(cell))))
    })
}

/// Whether `cell` is a bare status or an open marker, which suggests that its line is a row and not a header.
pub fn is_value(cell: &str) -> bool {
    is_bare_status(cell) || Marker::opens(cell.trim())
}

pub fn is_time(cell: &str) -> bool {
    Time::parse(cell.trim()).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_of_a_line_of_totals_has_a_number_a_label_and_nothing_else() {
        let lines =
            ["Open: 0 | ✅ Closed: 3", "Open: 0", "1 | 2", "open | closed", "b 1 open | c 2 open slowly"];
        assert_eq!(lines.map(is_totals), [true, false, false, false, false]);
    }

    #[test]
    fn a_row_in_the_other_encoding_is_seen_in_both_directions() {
        let lines = ["|\0 \0b\0 \0|\0", "\u{207c}\u{2062}\u{207c}", "| b | open |"];
        assert_eq!(lines.map(is_row_in_another_encoding), [true, true, false]);
    }
}
