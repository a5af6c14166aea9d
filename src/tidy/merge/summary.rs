//! Merges the summary of folded rows: its totals, its bullets and its lists.
//!
//! famfile generates most of it, so it must never conflict. But a person may have added bullets, and those must stay.

use std::collections::HashSet;

use super::three::Three;
use crate::base::error::Result;
use crate::family::fold::summary::{Generated, meaning};
use crate::markdown::read::Document;
use crate::markdown::read::summary::FoldedTotals;
use crate::markdown::source::Span;
use crate::markdown::syntax::visible::after_list_marker;
use crate::markdown::write::summary::{totals_line, write};
use crate::markdown::write::verify::ExpectedRows;

/// The lines of each bullet and list in the summary of `document`, with what it says however it is spelt.
pub fn items(document: &Document) -> Vec<(Span, String)> {
    let spans = Generated::by(document, |_| true, |_| true).spans;
    spans.into_iter().map(|span| (span, meaning(span.of(document.text())))).collect()
}

/// `merged` with the items that they added, without those that they took out, and with estimated totals.
/// `folded_twice` counts the rows that both sides have folded.
///
/// Without the archives a generated item cannot be told from a person's, so none is dropped for want of room.
pub fn combine(
    merged: Document,
    documents: Three<&Document>,
    folded_twice: FoldedTotals,
) -> Result<Document> {
    let Some(their_summary) = &documents.theirs.summary else { return Ok(merged) };
    let totals =
        documents.map(|document| document.summary.as_ref().map(|summary| summary.totals).unwrap_or_default());
    let meanings = documents
        .map(|document| items(document).into_iter().map(|(_, meaning)| meaning).collect::<HashSet<_>>());
    if totals.theirs == totals.base && meanings.theirs == meanings.base {
        return Ok(merged);
    }
    let mut added = Vec::new();
    for (span, meaning) in items(documents.theirs) {
        if !meanings.base.contains(&meaning) && !meanings.ours.contains(&meaning) {
            added.push(after_list_marker(span.of(documents.theirs.text()).trim_end()).to_owned());
        }
    }
    let mut taken_out = Vec::new();
    for (span, meaning) in items(&merged) {
        if meanings.base.contains(&meaning) && !meanings.theirs.contains(&meaning) {
            taken_out.push(span);
        }
    }
    let totals = FoldedTotals {
        closed: estimate(totals.map(|totals| totals.closed), folded_twice.closed),
        failed: estimate(totals.map(|totals| totals.failed), folded_twice.failed),
    };
    let edits = write(&merged, totals_line(totals, &their_summary.archive_name), &added, &taken_out);
    ExpectedRows::same_as(&merged).check(merged.edited(edits)?)
}

/// One merged total: the sum of what both sides added to the base's, less the rows that both counted.
fn estimate(counts: Three<usize>, folded_twice: usize) -> usize {
    (counts.ours + counts.theirs)
        .saturating_sub(counts.base + folded_twice)
        .max(counts.ours.min(counts.theirs))
}

/// `merged` with a summary generated anew from `merged_archive`. The three `archives` show which of its bullets famfile wrote.
pub fn make_exact(
    merged: Document,
    archives: Three<&Document>,
    merged_archive: &Document,
) -> Result<Document> {
    match &merged.summary {
        Some(summary) if merged_archive.doubts.is_empty() && !merged_archive.is_blank() => {
            Generated::from(&merged, &archives.into_array()).rewrite(merged_archive, &summary.archive_name)
        }
        _ => Ok(merged),
    }
}
