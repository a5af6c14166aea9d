//! The summary as a witness to the archive, and as a place to which a person may move a row.
//!
//! The two files can be committed, copied and restored apart. The summary may tell of fewer rows than the archive has,
//! which a fix can put right. If it tells of more, rows are lost, and nothing may write it anew.

use std::collections::{HashMap, HashSet};

use crate::base::advice::{Advice, Call};
use crate::family::Family;
use crate::markdown::read::Document;
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::id::Id;
use crate::markdown::read::item::{ListItem, fields};
use crate::markdown::read::status::Status;
use crate::markdown::read::summary::{FoldedTotals, closed_head, is_closed_bullet};
use crate::markdown::syntax::escape::unescape;
use crate::markdown::syntax::visible::{after_list_marker, list_item};

/// The doubt that `archive` lacks rows, or failures, that the summary of `live` counts.
pub fn shortfall(live: &Document, archive: &Document) -> Option<Doubt> {
    let summary = live.summary.as_ref()?;
    let archived: Vec<Status> = archive.rows.iter().map(|row| row.by_status.status()).collect();
    let held = archived.iter().fold(archive.carried, |totals, &status| totals + FoldedTotals::of(status));
    // A row that someone has reopened in the archive, or moved back by hand, is not lost. It may have had either status.
    let is_in = |document: &Document, id: &Id| document.rows.iter().any(|row| row.id == *id);
    let is_short = |elsewhere: usize| {
        held.sum() + elsewhere < summary.totals.sum() || held.failed + elsewhere < summary.totals.failed
    };
    let reopened = archived.iter().filter(|status| !status.is_closed()).count();
    let moved_back = live.rows.iter().filter(|row| summary.names(&row.id) && !is_in(archive, &row.id));
    if !is_short(reopened) || !is_short(reopened + moved_back.count()) {
        return None;
    }
    let message = format!(
        "the summary counts {} closed and {} closed-failed, but the archive has only {} and {}",
        summary.totals.closed, summary.totals.failed, held.closed, held.failed
    );
    Some(Doubt::new(DoubtCause::ArchiveMismatch, summary.line, message).with_remedy(
        "commit or restore the archive that goes with this file; if the archive is right, or its rows are gone for good, \
         correct these totals by hand",
    ))
}

pub fn doubts(family: &Family) -> Vec<Doubt> {
    let Some(archive) = family.archive.document() else { return Vec::new() };
    shortfall(&family.document, archive).into_iter().chain(contradictions(family, archive)).collect()
}

/// A doubt for each bullet or list that gives a folded child the other closed status than its row does.
fn contradictions(family: &Family, archive: &Document) -> Vec<Doubt> {
    let text = family.text();
    let lines = family.document.lines_of_summary();
    let mut bullets: Vec<_> =
        lines.filter_map(|line| Some((line, closed_head(list_item(line.trimmed(text))?)?))).collect();
    for list in family.document.summary.iter().flat_map(|summary| &summary.lists) {
        bullets.extend(list.ids().map(|id| (list.lines[0], (id, list.label.status()))));
    }
    let mut statuses: HashMap<&Id, Vec<Status>> =
        bullets.iter().map(|(_, (id, _))| (id, Vec::new())).collect();
    for row in &archive.rows {
        statuses.entry(&row.id).and_modify(|statuses| statuses.push(row.by_status.status()));
    }
    let mut doubts = Vec::new();
    for (line, (id, status)) in &bullets {
        // Another child may have had the id, in this archive or in one that went missing.
        if let Some(child) = family.get(id).filter(|child| child.is_archived() && child.status().is_closed())
            && !statuses[id].contains(status)
            && !family.archive.carries(id)
        {
            let message =
                format!("the summary calls `{id}` {status}, but the archive has it as {}", child.status());
            let flags =
                if *status == Status::ClosedFailed { "RESULT --amend --failed" } else { "RESULT --amend" };
            let advice =
                Advice::words("if the summary is right, restore the archive that goes with it or run ")
                    .call(Call::on("close", id, flags))
                    .and("; if not, correct or delete this line");
            doubts.push(Doubt::new(DoubtCause::ArchiveMismatch, *line, message).with_advice(advice));
        }
    }
    doubts
}

/// The words of each line of the summary that does not call anything open.
fn closed_lines_of_summary(family: &Family) -> impl Iterator<Item = &str> {
    let lines = family.document.lines_of_summary().map(|line| after_list_marker(line.trimmed(family.text())));
    lines.filter(|words| !ListItem::read(words).says_open())
}

/// The ids that head a line of the summary, as `b` does in `- b: 12 rows` and `- a, b — done`. An id within a
/// sentence, or at the start of one, is no entry.
pub fn ids_heading_a_summary_line(family: &Family) -> impl Iterator<Item = Id> {
    const ENDS_OF_HEAD: [&str; 8] = [":", "：", " (", "（", "—", "–", " - ", "→"];
    closed_lines_of_summary(family).flat_map(|words| {
        let words = &words[ListItem::read(words).mark.len()..];
        let head_end = ENDS_OF_HEAD.iter().filter_map(|end| words.find(end)).min().unwrap_or(words.len());
        let names: Vec<&str> =
            words[..head_end].split(',').map(|name| name.trim().trim_matches(['*', '`'])).collect();
        let is_a_list_of_ids = names.iter().all(|name| !name.contains(char::is_whitespace));
        let ids = if is_a_list_of_ids { names } else { Vec::new() };
        ids.into_iter().filter_map(Id::from_cell).chain(closed_head(words).map(|(id, _)| id))
    })
}

/// Whatever could be an id in the summary's lines. An ordinary word counts only first in its line or as a field of its own.
pub fn ids_in_summary(family: &Family) -> HashSet<String> {
    let mut ids: HashSet<String> = ids_heading_a_summary_line(family).map(|id| id.to_string()).collect();
    for words in closed_lines_of_summary(family) {
        let is_in_an_id = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '*' | '`');
        let is_distinct =
            |word: &&str| !word.chars().all(char::is_alphabetic) || (word.len() == 1 && *word > "a");
        let mut tokens = words.split(|c| !is_in_an_id(c)).filter(|word| !word.is_empty());
        let mut candidates = Vec::from_iter(tokens.next());
        // After its id, a generated bullet quotes a brief and a result, which may name any child.
        if !is_closed_bullet(words) {
            candidates.extend(tokens.filter(is_distinct).chain(fields(words)));
        }
        ids.extend(candidates.into_iter().map(|word| unescape(word.trim_matches(['*', '`'])).into_owned()));
    }
    ids
}
