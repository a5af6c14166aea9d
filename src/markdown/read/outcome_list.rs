//! The compact lists in the summary of a long archive: `- Done (3): map, port, “Audit the web dependencies”`.
//!
//! A list is known by its label and the count after it. This only reads its shape: a person may have edited it, and
//! `family::fold::summary` decides that by comparing it with the archive.

use std::fmt;

use super::id::Id;
use super::status::Status;
use crate::markdown::source::Span;
use crate::markdown::syntax::cells::pipes;
use crate::markdown::syntax::escape::unescape;
use crate::markdown::syntax::line::Line;

/// What goes before and after the words of a brief that stand in for an id.
pub const QUOTES: [char; 2] = ['“', '”'];

/// What stands between the names of a row and of the one that redid it.
pub const REDONE_BY: &str = " by ";

/// The list in which a folded row is named, in the order in which the lists are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ListLabel {
    Owed,
    Cancelled,
    Redone,
    Dismissed,
    Done,
    /// The last line, which counts the rows that there was no room for.
    Unnamed,
}

impl ListLabel {
    const ALL: [Self; 6] =
        [Self::Owed, Self::Cancelled, Self::Redone, Self::Dismissed, Self::Done, Self::Unnamed];

    fn words(self) -> &'static str {
        match self {
            Self::Owed => "Failed and still owed",
            Self::Cancelled => "Cancelled",
            Self::Redone => "Failed and redone",
            Self::Dismissed => "Dismissed and not done",
            Self::Done => "Done",
            Self::Unnamed => "Older rows not named here",
        }
    }

    /// The status of the rows that it names.
    pub fn status(self) -> Status {
        if self == Self::Done { Status::Closed } else { Status::ClosedFailed }
    }
}

impl fmt::Display for ListLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words())
    }
}

#[derive(Debug)]
pub struct OutcomeList {
    /// Its first line, and those into which a formatter has wrapped it.
    pub lines: Vec<Line>,
    pub label: ListLabel,
    /// The text between its commas, with single spaces.
    pub entries: Vec<String>,
}

impl OutcomeList {
    /// The list that starts in `line`, if one does.
    pub fn read(text: &str, line: Line) -> Option<Self> {
        let (head, first_entries) = item(text, line)?.split_once("):")?;
        let (words, count) = head.rsplit_once(" (")?;
        let label = ListLabel::ALL.into_iter().find(|label| label.words() == words)?;
        count.parse::<usize>().ok()?;
        // After a bare pipe a row may be glued on.
        if line.indent(text) > 0 || pipes(first_entries).next().is_some() {
            return None;
        }
        let mut lines = vec![line];
        let mut markdown = first_entries.to_owned();
        for next in std::iter::successors(line.following(text), |line| line.following(text)) {
            if next.is_blank(text) || next.indent(text) == 0 {
                break;
            }
            lines.push(next);
            markdown += " ";
            markdown += next.trimmed(text);
        }
        let entries = unescape(&markdown).split(',').map(|entry| entry.trim().to_owned()).collect();
        Some(Self { lines, label, entries })
    }

    /// What to delete to take it out.
    pub fn extent(&self) -> Span {
        let last = self.lines[self.lines.len() - 1];
        Span::new(self.lines[0].start(), last.extent().end())
    }

    /// Whether it holds names and nothing else, so that none of its words can call a child open.
    pub fn has_only_names(&self) -> bool {
        let is_name = |name: &str| is_quoted(name) || !name.contains(char::is_whitespace);
        self.entries.iter().all(|entry| match names(entry) {
            (name, None) => is_name(name),
            (name, Some(other)) => is_name(name) && is_name(other),
        })
    }

    /// The ids of the rows that it names by their ids.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        let entries = if self.label == ListLabel::Unnamed { &[][..] } else { &self.entries };
        entries.iter().map(|entry| names(entry).0).filter(|name| !is_quoted(name)).map(Id::from)
    }
}

/// The text of a line after its list marker, if it has one.
pub(super) fn item(text: &str, line: Line) -> Option<&str> {
    line.trimmed(text).strip_prefix(['-', '*', '+'])?.strip_prefix(' ')
}

/// The name of an entry's row, and that of the row which redid it.
fn names(entry: &str) -> (&str, Option<&str>) {
    let quote_end = if entry.starts_with(QUOTES[0]) { entry.find(QUOTES[1]) } else { None };
    let from = quote_end.unwrap_or(0);
    match entry[from..].find(REDONE_BY) {
        Some(at) => (&entry[..from + at], Some(&entry[from + at + REDONE_BY.len()..])),
        None => (entry, None),
    }
}

fn is_quoted(name: &str) -> bool {
    let inside = name.strip_prefix(QUOTES[0]).and_then(|rest| rest.strip_suffix(QUOTES[1]));
    inside.is_some_and(|inside| !inside.contains(QUOTES))
}
