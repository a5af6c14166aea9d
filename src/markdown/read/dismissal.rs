//! The remark that ends the status cell of a dismissed row: `closed-failed (dismissed: out of scope)`.
//!
//! It stands in the status cell so that it belongs to one ending: it merges with that status, and goes when the row is
//! reopened. No child's result can pass for one. A reason may hold any words, so nothing in it bears on the status.

use std::fmt;

use super::id::Id;
use crate::markdown::syntax::escape::unescape;
use crate::markdown::syntax::{comment, strip_word};

const LOST: &str = "lost,";
const DISMISSED: &str = "dismissed";
const REDONE_BY: &str = "redone by ";

/// What sets a dismissal off from its status, and a reason from its dismissal.
const SEPARATORS: [char; 8] = ['(', ',', ';', ':', '：', '—', '–', '-'];

/// Someone's word that a closed row needs no more attention. It displays as the text between its parentheses.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Dismissal {
    /// It may be empty.
    pub reason: String,
    /// The child that took over its work. The dismissal then counts only while that one has succeeded.
    pub redone_by: Option<Id>,
    /// Whether nobody found out what the child did.
    pub was_lost: bool,
}

impl Dismissal {
    /// The Markdown of the status cell `cell` before its dismissal, and that dismissal, if it has one.
    pub fn split(cell: &str) -> Option<(&str, Self)> {
        // Nearly every status is one word.
        if cell.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return None;
        }
        let (shown, _) = comment::split_trailing(cell);
        // A dismissal that has been commented out is none.
        let first_comment = comment::ranges(shown).first().map_or(shown.len(), |range| range.start);
        shown[..first_comment].match_indices(SEPARATORS).find_map(|(at, separator)| {
            let mut words = shown[at + separator.len()..].trim_start();
            if separator == "(" {
                words = words.trim_end_matches('*').strip_suffix(')')?;
            }
            Some((shown[..at].trim_end(), Self::read(words)?))
        })
    }

    /// Reads the Markdown between the parentheses.
    fn read(markdown: &str) -> Option<Self> {
        let after_lost = strip_keyword(markdown, LOST);
        let mut rest = after_lost.unwrap_or(markdown);
        let after_dismissed = strip_keyword(rest, DISMISSED);
        if let Some(after) = after_dismissed {
            rest = after.strip_prefix(',').map_or(after, str::trim_start);
        }
        let mut redone_by = None;
        if let Some(after) = strip_keyword(rest, REDONE_BY) {
            let (id, reason) = after.split_once(": ").unwrap_or((after, ""));
            if id.contains(char::is_whitespace) {
                return None;
            }
            redone_by = Some(Id::from_cell(id)?);
            rest = reason;
        } else {
            let after = after_dismissed?;
            rest = if after.is_empty() { after } else { after.strip_prefix(SEPARATORS)? };
            if after.starts_with('(') {
                rest = rest.strip_suffix(')')?;
            }
        }
        Some(Self { reason: unescape(rest.trim()).into_owned(), redone_by, was_lost: after_lost.is_some() })
    }
}

/// What follows `keyword` at the start of `text`, in either letter case.
fn strip_keyword<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    strip_word(text, keyword).map(str::trim_start)
}

impl fmt::Display for Dismissal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.was_lost {
            write!(f, "{LOST} ")?;
        }
        match &self.redone_by {
            Some(other) => write!(f, "{REDONE_BY}{other}")?,
            None => f.write_str(DISMISSED)?,
        }
        if self.reason.is_empty() { Ok(()) } else { write!(f, ": {}", self.reason) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dismissal_is_read_as_people_type_it() {
        for (cell, status, dismissal) in [
            ("closed-failed (dismissed: no (real) need)", "closed-failed", "dismissed: no (real) need"),
            ("closed-failed (Dismissed)", "closed-failed", "dismissed"),
            ("failed — dismissed - too old", "failed", "dismissed: too old"),
            ("cancelled, dismissed (too old)", "cancelled", "dismissed: too old"),
            ("❌ Failed (timeout) (redone by `b`) <!-- ask -->", "❌ Failed (timeout)", "redone by b"),
            ("closed-failed (dismissed, redone by b)", "closed-failed", "redone by b"),
            ("closed-failed (lost, redone by a:1: twice)", "closed-failed", "lost, redone by a:1: twice"),
        ] {
            let (before, read) = Dismissal::split(cell).unwrap();
            assert_eq!((before, read.to_string().as_str()), (status, dismissal));
        }
    }

    #[test]
    fn a_reason_never_names_the_row_that_redid_it() {
        let (_, dismissal) = Dismissal::split("closed-failed (dismissed: redone by hand)").unwrap();
        assert_eq!(dismissal.redone_by, None);
    }

    #[test]
    fn other_uses_of_the_words_dismiss_nothing() {
        for cell in [
            "dismissed",
            "closed-failed (not dismissed)",
            "closed-failed (dismissed?)",
            "closed-failed (dismissed the wrong alert)",
            "closed-failed (redone by the other team)",
            "closed-failed <!-- (dismissed: old) -->",
        ] {
            assert_eq!(Dismissal::split(cell), None, "{cell}");
        }
    }
}
