//! Works out the row that a list item such as `- b: audit, running` stands for, for `lint --fix`.
//!
//! A fix must never guess, so an item gives a row only if its id and its status are beyond doubt.

use crate::markdown::read::id::Id;
use crate::markdown::read::item::{ListItem, fields, starts_with_separator, trim_separators};
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::status_cell::StatusCell;
use crate::markdown::read::terms::{Term, terms};
use crate::markdown::read::timestamp::Time;
use crate::markdown::syntax::key;

/// The cells of the row that an item certainly means, as Markdown.
#[derive(Debug, PartialEq, Eq)]
pub struct ItemCells<'a> {
    pub id: Id,
    pub spawned: &'a str,
    pub brief: &'a str,
    pub status: &'a str,
}

impl<'a> ListItem<'a> {
    /// The row that it stands for. Returns `None` if its id or status is uncertain, if it names a parent, or if its
    /// only status is a checkbox, which may belong to an ordinary to-do.
    pub fn cells(&self) -> Option<ItemCells<'a>> {
        let id = self.id().filter(|id| self.has_evident_id() && id.check_new().is_ok())?;
        let lower = self.rest.to_lowercase();
        if !starts_with_separator(self.rest)
            || ["parent", "spawned by", "child of", "under "].iter().any(|words| lower.contains(words))
        {
            return None;
        }
        let (spawned, rest) = split_time(self.rest);
        let last =
            fields(rest).last().filter(|field| rest.ends_with(field) && StatusCell::read(field).stands_alone);
        let (brief, status) = match last {
            Some(status) => {
                (trim_separators(without_status_label(&rest[..rest.len() - status.len()])), status)
            }
            None if self.mark.starts_with('[') => return None,
            None => (trim_separators(rest), self.mark),
        };
        let meant = State::from_status_cell(status).status();
        let agrees = |other: &str| State::from_status_cell(other).status() == meant;
        let is_certain = meant != Status::Unknown
            && (self.mark.is_empty() || agrees(self.mark))
            && fields(brief).filter(|field| StatusCell::read(field).stands_alone).all(agrees)
            && (meant == Status::Open || !terms(brief).iter().any(Term::says_open));
        is_certain.then_some(ItemCells { id, spawned, brief, status })
    }
}

/// `text` without a trailing `status:`.
fn without_status_label(text: &str) -> &str {
    let words = trim_separators(text);
    match fields(words).last() {
        Some(label)
            if words.ends_with(label) && ["status", "state", "状态"].contains(&key(label).as_str()) =>
        {
            &words[..words.len() - label.len()]
        }
        _ => text,
    }
}

/// A time in parentheses at the start of `text`, and the rest.
fn split_time(text: &str) -> (&str, &str) {
    let parts = text.trim_start().strip_prefix('(').and_then(|inside| inside.split_once(')'));
    parts.filter(|(time, _)| Time::parse(time).is_some()).unwrap_or(("", text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_is_a_row_only_where_its_id_and_status_are_certain() {
        let cells = |text| {
            ListItem::read(text)
                .cells()
                .map(|row| format!("{}|{}|{}|{}", row.id, row.spawned, row.brief, row.status))
        };
        for (text, row) in [
            ("**b** (14:03) — Audit web — open", "b|14:03|Audit web|open"),
            ("b: spawned 14:05, audit (web), status: open", "b||spawned 14:05, audit (web)|open"),
            ("⏳ t-1: audit licences", "t-1||audit licences|⏳"),
            ("**b:** Audit - done", "b||Audit|done"),
        ] {
            assert_eq!(cells(text).as_deref(), Some(row));
        }
        let uncertain = "[ ] docs: update the changelog ¦ b is running ¦ t-1 audit — open ¦ b: simmering ¦ [ ] b: done ¦ \
                         b: running — done ¦ b: it is running the audit — done ¦ a1 (spawned by a): open";
        for text in uncertain.split(" ¦ ") {
            assert_eq!(cells(text), None, "{text}");
        }
    }
}
