//! The fallback for versions that cannot be merged by row: a merge by line, as git would make it.
//!
//! Lines can merge cleanly and still lose an open row, or put a line under the wrong heading. So a clean result is checked,
//! and turned into a conflict if it means something that neither side did.

use std::collections::{HashMap, HashSet};

use similar::TextMerge;

use super::markers::Markers;
use super::three::{Side, Three};
use crate::family::Family;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::id::Id;
use crate::markdown::read::table::Row;
use crate::markdown::read::timestamp::Time;
use crate::markdown::syntax::line::lines;

/// The merged text, and whether it has conflicts. If the lines merge cleanly and `is_safe` does not hold for the
/// result, both sides are kept whole as one conflict.
pub fn merge(
    documents: Three<&Document>,
    markers: Markers,
    is_safe: impl Fn(&str) -> bool,
) -> (String, bool) {
    let Three { base, ours, theirs } = documents.map(Document::text);
    let mut lines = TextMerge::from_lines(base, ours, theirs);
    let text = lines.conflict_marker_size(markers.size()).to_string();
    if lines.is_conflicted() || is_safe(&text) {
        return (text, lines.is_conflicted());
    }
    (String::from_utf8_lossy(&markers.around_files(ours.as_bytes(), theirs.as_bytes())).into_owned(), true)
}

/// Whether `text`, the result of merging `documents` by line, still means what each side meant.
pub fn keeps_meaning(text: &str, documents: Three<&Document>, companions: Three<Option<&Document>>) -> bool {
    let Ok(family) = Family::parse(text) else { return false };
    let merged = &*family.document;
    let rows = documents.map(rows_by_id);
    let merged_rows = rows_by_id(merged);

    let count = |rows: &HashMap<&Id, Vec<&Row>>, id: &Id| rows.get(id).map_or(0, Vec::len);
    let is_duplicated =
        |id: &&Id| count(&merged_rows, id) > count(&rows.ours, id).max(count(&rows.theirs, id));
    if has_cycle(&family) || merged_rows.keys().any(is_duplicated) {
        return false;
    }

    let base_lines = lines_under_headings(documents.base);
    let merged_lines = lines_under_headings(merged);
    [Side::Ours, Side::Theirs].into_iter().all(|side| {
        let document = documents.side(side);
        let folded_by_other = companions.side(side.other()).map(rows_by_id).unwrap_or_default();
        // Whether the row is new, and the other side has used its id for a child of its own and folded that.
        let has_taken_id = |row: &Row| {
            let is_new = !rows.base.contains_key(&row.id) && !rows.side(side.other()).contains_key(&row.id);
            let was_folded_in_base =
                || companions.base.is_some_and(|base| base.rows.iter().any(|old| old.id == row.id));
            is_new && folded_by_other.contains_key(&row.id) && !was_folded_in_base()
        };
        // A time of day takes its date from `Last updated`, which the merge may have changed.
        let has_lost_date = |row: &Row, in_merged: &[&Row]| {
            let time = document.cell(row, &Column::Spawned);
            let is_dated_differently = Time::with_date(time, document.anchor())
                .is_some_and(|dated| Time::with_date(time, merged.anchor()) != Some(dated));
            is_dated_differently && in_merged.iter().any(|same| merged.cell(same, &Column::Spawned) == time)
        };
        let keeps_row = |row: &Row| match merged_rows.get(&row.id) {
            Some(in_merged) => !has_taken_id(row) && !has_lost_date(row, in_merged),
            None => row.by_status.status().is_closed(),
        };
        let keeps_added_lines =
            || lines_under_headings(document).difference(&base_lines).all(|line| merged_lines.contains(line));
        document.rows.iter().all(keeps_row) && keeps_added_lines()
    })
}

/// Whether a row is its own ancestor. That happens if one side moved `a` under `b`, and the other `b` under `a`.
pub fn has_cycle(family: &Family) -> bool {
    family.live_doubts().iter().any(|doubt| doubt.cause == DoubtCause::ParentCycle)
}

fn rows_by_id(document: &Document) -> HashMap<&Id, Vec<&Row>> {
    let mut rows: HashMap<&Id, Vec<&Row>> = HashMap::new();
    for row in &document.rows {
        rows.entry(&row.id).or_default().push(row);
    }
    rows
}

/// Each line with text on it, and the words of the heading that it stands under.
fn lines_under_headings(document: &Document) -> HashSet<(&str, &str)> {
    let text = document.text();
    let mut found = HashSet::new();
    for section in &document.sections {
        let (start, words) =
            section.heading.map_or((0, ""), |heading| (heading.line.start(), heading.words.of(text)));
        let body = &text[start..section.end];
        found.extend(lines(body).filter(|line| !line.is_blank(body)).map(|line| (words, line.trimmed(body))));
    }
    found
}
