//! Keeps the summary in step with the archive, without writing over a person's words.
//!
//! Nothing marks an item as generated. It counts as such only while it says nothing that an archived row does not. Any
//! other item is a person's: it stays, and stands in for the rows that it tells of.

use std::collections::HashSet;

use super::layout::{self, Folded};
use super::naming;
use crate::base::error::Result;
use crate::family::Family;
use crate::family::witness::summary::shortfall;
use crate::markdown::read::Document;
use crate::markdown::read::id::Id;
use crate::markdown::read::outcome_list::{ListLabel, OutcomeList};
use crate::markdown::read::summary::{Bullet, FoldedTotals};
use crate::markdown::source::Span;
use crate::markdown::write::summary::{bullet, bullet_with, totals_line, write};
use crate::markdown::write::verify::ExpectedRows;

fn totals(archive: &Document) -> FoldedTotals {
    archive.rows.iter().fold(archive.carried, |totals, row| totals + FoldedTotals::of(row.by_status.status()))
}

pub fn bullets(live: &Document) -> &[Bullet] {
    live.summary.as_ref().map_or(&[], |summary| &summary.bullets)
}

pub fn lists(live: &Document) -> &[OutcomeList] {
    live.summary.as_ref().map_or(&[], |summary| &summary.lists)
}

/// The items of a summary, sorted into those that may be written over and those that are a person's.
pub struct Generated<'a> {
    live: &'a Document,
    /// The lines of each generated item, in the order of the file.
    pub spans: Vec<Span>,
    bullets_by_hand: Vec<&'a Bullet>,
    lists_by_hand: Vec<&'a OutcomeList>,
}

impl<'a> Generated<'a> {
    /// The items of `live` that repeat rows of `archives`.
    pub fn from(live: &'a Document, archives: &[&Document]) -> Self {
        let ids: HashSet<&Id> = bullets(live).iter().map(|bullet| &bullet.id).collect();
        let mut wordings = HashSet::new();
        for archive in archives {
            for row in archive.rows.iter().filter(|row| ids.contains(&row.id)) {
                // Someone may have typed a dismissal into the archive since the bullet was written.
                for words in [bullet(archive, row), bullet_with(archive, row, None)] {
                    wordings.insert((&row.id, row.by_status.status(), wording(&words)));
                }
            }
        }
        let unknown_entries = unknown_entries(live, archives);
        Self::by(
            live,
            |bullet| wordings.contains(&(&bullet.id, bullet.status, wording(bullet.words(live.text())))),
            |list| match list.label {
                ListLabel::Unnamed => layout::is_count_of_unnamed(&list.entries),
                label => list.entries.iter().all(|entry| !unknown_entries.contains(&(label, entry.clone()))),
            },
        )
    }

    /// The items of `live` that a fold of `family` may replace. If the archive is missing that is all of them, since
    /// nothing shows which are a person's and the new archive will keep a copy of each.
    pub fn before_fold(live: &'a Document, family: &Family) -> Self {
        match family.archive.document() {
            Some(archive) => Self::from(live, &[archive]),
            None => Self::by(live, |_| true, |_| true),
        }
    }

    /// The items of `live` for which `is_bullet` or `is_list` holds.
    pub fn by(
        live: &'a Document,
        is_bullet: impl Fn(&Bullet) -> bool,
        is_list: impl Fn(&OutcomeList) -> bool,
    ) -> Self {
        let (own_bullets, bullets_by_hand): (Vec<_>, _) = bullets(live).iter().partition(|it| is_bullet(it));
        let (own_lists, lists_by_hand): (Vec<_>, _) = lists(live).iter().partition(|it| is_list(it));
        let mut spans: Vec<Span> = own_bullets.iter().map(|bullet| bullet.line.extent()).collect();
        spans.extend(own_lists.iter().map(|list| list.extent()));
        spans.sort_by_key(|span| span.start());
        Self { live, spans, bullets_by_hand, lists_by_hand }
    }

    /// The Markdown of the items that the summary of `archive` should have, apart from rows that a person's item
    /// covers.
    fn due(&self, archive: &Document) -> Vec<String> {
        let mut listed: HashSet<(ListLabel, &str)> = HashSet::new();
        for list in &self.lists_by_hand {
            for entry in &list.entries {
                // A person's remark may follow the id.
                let first_word = entry.split(' ').next().unwrap_or_default();
                listed.extend([(list.label, entry.as_str()), (list.label, first_word)]);
            }
        }
        layout::items(archive, |Folded { row, label }| {
            // A bullet with a status that a person has corrected stands in too, unless it is about a namesake.
            let is_about_it = |by_hand: &&Bullet| {
                let has_its_words =
                    || wording(by_hand.words(self.live.text())) == wording(&bullet(archive, row));
                by_hand.id == row.id && (by_hand.status == row.by_status.status() || has_its_words())
            };
            self.bullets_by_hand.iter().any(is_about_it)
                || (!listed.is_empty() && listed.contains(&(label, &naming::entry(archive, row))))
        })
    }

    /// The document with its totals and these items written anew from `archive`.
    pub fn rewrite(&self, archive: &Document, archive_name: &str) -> Result<Document> {
        let totals_line = totals_line(totals(archive), archive_name);
        let edits = write(self.live, totals_line, &self.due(archive), &self.spans);
        ExpectedRows::same_as(self.live).check(self.live.edited(edits)?)
    }
}

/// The entries in the lists of `live` that no row of `archives` accounts for.
fn unknown_entries(live: &Document, archives: &[&Document]) -> HashSet<(ListLabel, String)> {
    let entries =
        lists(live).iter().flat_map(|list| list.entries.iter().map(|entry| (list.label, entry.clone())));
    let mut unknown: HashSet<(ListLabel, String)> =
        entries.filter(|(label, _)| *label != ListLabel::Unnamed).collect();
    for archive in archives {
        // The lists hold the newest rows, so most of a long archive need not be looked at.
        for row in archive.rows.iter().rev() {
            if unknown.is_empty() {
                break;
            }
            let Some(label) = naming::label_of(archive, row) else { continue };
            unknown.remove(&(label, naming::entry(archive, row)));
            // Someone may have typed a dismissal into the archive since the list was written.
            if let Some(earlier) = naming::label(archive.standing(row).0.state, None) {
                unknown.remove(&(earlier, naming::name(archive, row)));
            }
        }
    }
    unknown
}

/// What an item says after its id or label, less the spaces and escapes that a formatter may change.
pub fn wording(words: &str) -> String {
    bare(words.split_once("):").map_or(words, |(_, rest)| rest))
}

/// A whole summary `item` without its list marker, spaces and escapes, so that two spellings of it compare equal.
pub fn meaning(item: &str) -> String {
    bare(item.trim_start_matches(['-', '*', '+']))
}

fn bare(markdown: &str) -> String {
    markdown.chars().filter(|&c| c != '\\' && !c.is_whitespace()).collect()
}

/// Whether the summary differs from what the archive would give, and can be written anew without hiding a loss.
pub fn is_stale(family: &Family) -> bool {
    let Some(archive) = family.archive.document() else { return false };
    let Some(summary) = &family.document.summary else { return totals(archive).sum() > 0 };
    if shortfall(&family.document, archive).is_some() {
        return false;
    }
    let generated = Generated::from(&family.document, &[archive]);
    let written = generated.spans.iter().map(|span| meaning(span.of(family.text())));
    summary.totals != totals(archive) || !written.eq(generated.due(archive).iter().map(|item| bare(item)))
}

/// The family with its summary written anew, if that is stale.
pub fn refresh(family: &Family) -> Result<Family> {
    match family.archive.document() {
        Some(archive) if is_stale(family) => family.with_document(
            Generated::from(&family.document, &[archive]).rewrite(archive, &family.archive.name)?,
        ),
        _ => Ok(family.clone()),
    }
}
