//! What the summary says of the archive.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::base::error::Result;
use crate::family::Family;
use crate::family::witness::summary::shortfall;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::stamp::Time;
use crate::markdown::read::status::Status;
use crate::markdown::read::summary::{Bullet, Totals};
use crate::markdown::read::table::Row;
use crate::markdown::write;
use crate::markdown::write::verify::Intent;

pub const BULLETS: usize = 8;

fn totals(archive: &Document) -> Totals {
    archive.rows.iter().fold(archive.carried, |totals, row| totals + Totals::of(row.by_status.status()))
}

/// The rows that get a bullet: failures first, then the newest.
fn featured(archive: &Document) -> Vec<&Row> {
    let mut rows: Vec<&Row> = archive.rows.iter().filter(|row| row.by_status.status().is_closed()).collect();
    rows.sort_by_cached_key(|row| {
        let spawned = Time::parse(archive.cell(row, &Column::Spawned)).and_then(|time| time.resolve(None));
        Reverse((row.by_status.status() == Status::ClosedFailed, spawned, row.line().number))
    });
    rows.truncate(BULLETS);
    rows
}

pub fn bullets(live: &Document) -> &[Bullet] {
    live.summary.as_ref().map_or(&[], |summary| &summary.bullets)
}

/// The bullets of a summary that may be written over, because they say nothing that an archived row does not.
/// Any other bullet is a person's, or has a person's words in it.
pub struct Generated<'a> {
    live: &'a Document,
    /// `None` stands for every bullet.
    wordings: Option<HashSet<(&'a Id, Status, String)>>,
}

impl<'a> Generated<'a> {
    /// The bullets of `live` that repeat a row of one of `archives`.
    pub fn from(live: &'a Document, archives: &[&'a Document]) -> Self {
        let ids: HashSet<&Id> = bullets(live).iter().map(|bullet| &bullet.id).collect();
        let mut wordings = HashSet::new();
        for archive in archives {
            for row in archive.rows.iter().filter(|row| ids.contains(&row.id)) {
                wordings.insert((
                    &row.id,
                    row.by_status.status(),
                    wording(&write::summary::bullet(archive, row)),
                ));
            }
        }
        Self { live, wordings: Some(wordings) }
    }

    /// Those of `live` that a fold of `family` replaces. With no archive that is all of them, since there is no
    /// telling and the next archive keeps a copy of each.
    pub fn before_fold(live: &'a Document, family: &'a Family) -> Self {
        match family.archive.document() {
            Some(archive) => Self::from(live, &[archive]),
            None => Self { live, wordings: None },
        }
    }

    pub fn contains(&self, bullet: &Bullet) -> bool {
        let words = bullet.words(self.live.text());
        self.wordings
            .as_ref()
            .is_none_or(|wordings| wordings.contains(&(&bullet.id, bullet.status, wording(words))))
    }

    /// The rows of `archive` that are due a generated bullet. A person's bullet about a row stands in for one.
    fn rows_to_list<'r>(&self, archive: &'r Document) -> Vec<&'r Row> {
        let by_hand: Vec<&Bullet> =
            bullets(self.live).iter().filter(|bullet| !self.contains(bullet)).collect();
        let mut rows = featured(archive);
        // A bullet with a status that a person has corrected stands in too, unless it is about a namesake.
        let is_about = |bullet: &Bullet, row: &Row| {
            let has_its_words =
                || wording(bullet.words(self.live.text())) == wording(&write::summary::bullet(archive, row));
            bullet.id == row.id && (bullet.status == row.by_status.status() || has_its_words())
        };
        rows.retain(|row| !by_hand.iter().any(|bullet| is_about(bullet, row)));
        rows
    }

    /// The document with its totals and these bullets written anew from `archive`.
    pub fn rewrite(&self, archive: &Document, archive_name: &str) -> Result<Document> {
        let rows = self.rows_to_list(archive);
        let bullets: Vec<String> = rows.into_iter().map(|row| write::summary::bullet(archive, row)).collect();
        let edits = write::summary::write(self.live, totals(archive), archive_name, &bullets, |bullet| {
            self.contains(bullet)
        });
        Intent::same_as(self.live).check(self.live.edited(edits)?)
    }
}

/// What a bullet says after its id and status, less the spaces and escapes that a formatter may change.
pub fn wording(words: &str) -> String {
    let after_status = words.split_once("):").map_or(words, |(_, rest)| rest);
    after_status.chars().filter(|&c| c != '\\' && !c.is_whitespace()).collect()
}

/// Whether the summary differs from what the archive would give, and can be written anew without hiding a loss.
pub fn is_stale(family: &Family) -> bool {
    let Some(archive) = family.archive.document() else { return false };
    let Some(summary) = &family.document.summary else { return totals(archive).sum() > 0 };
    if shortfall(&family.document, archive).is_some() {
        return false;
    }
    let generated = Generated::from(&family.document, &[archive]);
    let listed = summary.bullets.iter().filter(|bullet| generated.contains(bullet));
    let due = generated.rows_to_list(archive).into_iter().map(|row| (&row.id, row.by_status.status()));
    summary.totals != totals(archive) || !listed.map(|bullet| (&bullet.id, bullet.status)).eq(due)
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
