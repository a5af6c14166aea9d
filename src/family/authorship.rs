//! Whether a family holds anything that a person wrote or decided.
//!
//! `prune` asks this before it deletes one, so each line must be recognised as famfile's own, and each row must be as
//! the history recorded it. Whatever is not, including a row that the history does not know, counts as a person's.

use std::collections::HashSet;

use super::event::{Action, Event, cells_of};
use super::fold::summary::Generated;
use super::op::observe::{FROM_HOOK, FROM_TRANSCRIPT};
use super::{Child, Family};
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::dismissal::Dismissal;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::section::Topic;
use crate::markdown::read::status_cell::StatusCell;
use crate::markdown::read::table::{Row, Table};
use crate::markdown::read::timestamp::Time;
use crate::markdown::syntax::comment;
use crate::markdown::syntax::escape::unescape;
use crate::markdown::syntax::line::{BOM, Line, lines};

/// The columns that famfile's own steps add, besides those that it knows by name.
const ADDED_COLUMNS: [&str; 2] = ["assigned_reviewer", "outdated_by"];

/// Whether the file or the archive of `family` has prose, a comment, a remark or a column of a person's.
pub fn has_notes(family: &Family) -> bool {
    let archive = family.archive.document();
    [&*family.document].into_iter().chain(archive).any(|document| {
        let own: HashSet<usize> = own_lines(document, archive).iter().map(|line| line.number).collect();
        lines(document.text()).any(|line| !own.contains(&line.number) && !content(document, line).is_empty())
    })
}

/// Whether `row` holds just what the history last recorded of it. Its family must have loaded the row's past.
pub fn is_as_recorded(row: Child<'_>) -> bool {
    let Some(recorded) = row.row_history() else { return false };
    row.timeline().is_some_and(|timeline| !timeline.was_closed_by_hand)
        && recorded.latest.state == row.state()
        && recorded.latest.attempt.max(1) == row.attempt()
        && recorded.cells == cells_of(&row.record(), row.spawned_at())
        && recorded.text == row.result().unwrap_or_default()
}

/// Whether `event` is a command's correction of a row that had ended, such as `close --amend`.
pub fn is_correction(event: &Event) -> bool {
    let source = event.detail("source").or(event.detail("evidence"));
    let is_from_host = matches!(source, Some(FROM_HOOK | FROM_TRANSCRIPT)) || event.action == Action::Hook;
    let was_closed = event.from.is_some_and(|from| from.status().is_closed());
    let changes_result = event.detail("replaced").is_some() || event.from != Some(event.to);
    was_closed && event.to.status().is_closed() && changes_result && !is_from_host
}

fn content(document: &Document, line: Line) -> &str {
    line.span.of(document.text()).trim_start_matches(BOM).trim()
}

/// The lines of `document` that are as famfile writes them. `archive` has the rows that a summary repeats.
fn own_lines(document: &Document, archive: Option<&Document>) -> Vec<Line> {
    let text = document.text();
    let mut own = Vec::from_iter(document.title.map(|title| title.heading.line));
    for label in FieldLabel::ALL {
        let Some(field) = document.fields.get(label) else { continue };
        if content(document, field.line) == format!("**{}**: {}", label.name(), field.value.of(text)) {
            own.push(field.line);
        }
    }
    let sections =
        document.sections.iter().filter(|section| section.topic != Topic::Other && !section.has_aside);
    own.extend(sections.filter_map(|section| Some(section.heading?.line)));
    for table in document.tables.iter().filter(|table| has_only_own_columns(table)) {
        own.extend(table.header_lines().map(|cells| cells.line));
        own.extend(
            table
                .rows
                .iter()
                .map(|&at| &document.rows[at])
                .filter(|row| is_plain(document, row))
                .map(Row::line),
        );
    }
    if let (Some(summary), Some(archive)) = (&document.summary, archive) {
        if content(document, summary.line) == summary.span.of(text) {
            own.push(summary.line);
        }
        let generated = Generated::from(document, &[archive]).spans;
        let is_generated =
            |line: &Line| generated.iter().any(|span| (span.start()..span.end()).contains(&line.start()));
        own.extend(lines(text).filter(is_generated));
    }
    own.retain(|line| comment::each(content(document, *line)).next().is_none());
    own
}

fn has_only_own_columns(table: &Table) -> bool {
    table.columns.list().iter().all(|column| match column {
        Column::Extra(name) => ADDED_COLUMNS.contains(&&**name),
        _ => true,
    })
}

/// Whether `row` has no cell too many, and no remark after its id, its time or its status.
fn is_plain(document: &Document, row: &Row) -> bool {
    let spawned = document.cell(row, &Column::Spawned);
    let status = document.cell(row, &Column::Status);
    let undismissed = Dismissal::split(status).map_or(status, |(status, _)| status);
    let has_no_remark = StatusCell::read(undismissed).remark.is_empty();
    !row.cells.has_surplus
        && unescape(document.cell(row, &Column::Id)) == row.id.as_str()
        && (spawned.is_empty() || Time::parse(spawned).is_some() && !spawned.contains(['(', ',', ';']))
        && has_no_remark
}
