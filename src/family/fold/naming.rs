//! How the summary's lists name a folded row: by its id, or by a few words of its brief where the id is a host's.
//!
//! An entry depends on the archive alone, so every clone and every merge words it alike. It holds no comma.

use crate::base::text::shorten;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::dismissal::Dismissal;
use crate::markdown::read::id::Id;
use crate::markdown::read::outcome_list::{ListLabel, QUOTES, REDONE_BY};
use crate::markdown::read::status::State;
use crate::markdown::read::table::Row;
use crate::markdown::syntax::cells::WIDE_PIPE;
use crate::markdown::syntax::escape::unescape;

/// The most characters of a brief that stand in for an id.
const BRIEF_CHARS: usize = 40;

/// The list for a row in `state`, or `None` if it is not closed.
pub fn label(state: State, dismissal: Option<&Dismissal>) -> Option<ListLabel> {
    Some(match (state, dismissal) {
        _ if !state.status().is_closed() => return None,
        (State::Accepted, _) => ListLabel::Done,
        (_, Some(Dismissal { redone_by: Some(_), .. })) => ListLabel::Redone,
        (_, Some(_)) => ListLabel::Dismissed,
        (State::Cancelled, None) => ListLabel::Cancelled,
        (_, None) => ListLabel::Owed,
    })
}

pub fn label_of(document: &Document, row: &Row) -> Option<ListLabel> {
    label(document.standing(row).0.state, document.dismissal(row).as_ref())
}

/// The text that names `row` of `document`.
pub fn name(document: &Document, row: &Row) -> String {
    if row.id.looks_random() {
        let brief = quoted(&unescape(document.cell(row, &Column::Brief)));
        if brief.contains(char::is_alphanumeric) {
            return brief;
        }
    }
    plain(&row.id)
}

/// The same, and for a failure that was redone the id of the row that redid it.
pub fn entry(document: &Document, row: &Row) -> String {
    let name = name(document, row);
    match document.dismissal(row).and_then(|dismissal| dismissal.redone_by) {
        Some(other) => format!("{name}{REDONE_BY}{}", plain(&other)),
        None => name,
    }
}

/// An id as it is, unless a person has typed one that a list cannot hold.
fn plain(id: &Id) -> String {
    let fits = id.check_new().is_ok() && !id.as_str().contains([WIDE_PIPE, QUOTES[0], QUOTES[1]]);
    if fits { id.to_string() } else { quoted(id.as_str()) }
}

fn quoted(words: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || matches!(c, ',' | '|' | WIDE_PIPE);
    let bare = words.replace(['`', '\\', QUOTES[0], QUOTES[1]], "");
    let spaced = bare.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    format!("{}{}{}", QUOTES[0], shorten(&spaced, BRIEF_CHARS), QUOTES[1])
}
