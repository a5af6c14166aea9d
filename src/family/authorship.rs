//! Whether a family holds anything that famfile would not have written.
//!
//! `prune` asks this before it deletes one, so each line must be recognised as famfile's own. Whatever is not, including
//! any form that a later release adds and this module has not learnt, counts as a person's.

use std::collections::HashSet;

use super::Family;
use super::fold::summary::Generated;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::dismissal::Dismissal;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::section::Topic;
use crate::markdown::read::stamp::Time;
use crate::markdown::read::status_cell::StatusCell;
use crate::markdown::read::table::{Row, Table};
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
