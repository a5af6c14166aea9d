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
    if is_made_by_a_host(row.id.as_str()) {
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

/// Whether a part of `id` looks random, as a hash, a UUID and the tail of `toolu_01Ab9` do.
fn is_made_by_a_host(id: &str) -> bool {
    id.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| part.len() >= 6).any(|part| {
        let changes = |kind: fn(&u8) -> bool| {
            part.as_bytes().windows(2).filter(|pair| kind(&pair[0]) != kind(&pair[1])).count()
        };
        let digit_changes = changes(u8::is_ascii_digit);
        let is_hex = part.len() >= 7 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
        digit_changes >= 3
            || (is_hex && digit_changes >= 1)
            || (part.len() >= 20 && changes(u8::is_ascii_uppercase) >= 8)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_random_id_means_nothing() {
        for id in [
            "a3f9c21",
            "a04b7e6d51c29f8e3",
            "019a7c2e-4b1d-7f00-a2c4-5e6f70819203",
            "toolu_01Xk9PqR2",
            "explore-7fk2m9",
        ] {
            assert!(is_made_by_a_host(id), "{id}");
        }
        for id in [
            "port-17",
            "sha256sum",
            "task-20260310",
            "facade",
            "oauth2",
            "i18n-docs",
            "PortBillingToSqlAlchemy",
        ] {
            assert!(!is_made_by_a_host(id), "{id}");
        }
    }
}
