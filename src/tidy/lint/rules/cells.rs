//! Lint rules on the shape of tables and rows: the five standard columns, the number of cells, and times.
//!
//! Their fixes only add empty cells, drop empty surplus ones or escape pipes, so no row changes its meaning.

use super::rewrite::respell;
use crate::base::advice::Remedy;
use crate::base::error::Result;
use crate::base::text::{shorten, some_of};
use crate::family::{Child, Family};
use crate::markdown::edit::Edit;
use crate::markdown::read::column::Column;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::status::Status;
use crate::markdown::read::table::Table;
use crate::markdown::read::timestamp::Time;
use crate::markdown::source::Span;
use crate::markdown::syntax::cells;
use crate::markdown::write::Draft;
use crate::markdown::write::row::{self, TableLayout};
use crate::markdown::write::verify::ExpectedRows;
use crate::markdown::write::widen::{MissingColumns, ensure_columns};
use crate::tidy::lint::LintInput;
use crate::tidy::lint::rule::{Example, Rule};
use crate::tidy::lint::violation::{FixTarget, Severity, Violation};

pub static MISSING_COLUMN: Rule = Rule {
    name: "missing-column",
    point: 2,
    severity: Severity::Error,
    finds: "A family table without one of the five columns. The fix adds it, empty.",
    why: "A child's start, brief or result has nowhere to go.",
    remedy: Remedy::words("add the column to the header and to each row"),
    example: Example::of(
        "| id | spawned_at | brief | status |\n|---|---|---|---|\n| a | 09:00 | Audit | open |\n",
        "| id | spawned_at | brief | status | result_summary |\n|---|---|---|---|----------------|\n| a | 09:00 | Audit | open | |\n",
    ),
    in_archives: true,
    check: tables_without_columns,
    fix: Some(add_columns),
};

fn tables_without_columns(input: &LintInput<'_>) -> Vec<Violation> {
    let mut violations = Vec::new();
    for (index, table) in input.document.tables.iter().enumerate() {
        let names: Vec<String> =
            missing_columns(table).map(|column| format!("`{}`", column.name())).collect();
        if table.header.is_some() && !names.is_empty() {
            let message = format!("this table has no column for {}", some_of(&names));
            violations.push(Violation::of_line(table.first, message).with_fix(FixTarget::Table(index)));
        }
    }
    violations
}

/// The standard columns that `table` lacks.
fn missing_columns(table: &Table) -> impl Iterator<Item = Column> {
    Column::FIVE.into_iter().filter(|column| !table.columns.has(column))
}

fn add_columns(input: &LintInput<'_>, tables: &[FixTarget]) -> Result<Family> {
    let mut draft = Draft::new(input.document);
    ensure_columns(&mut draft, |document| {
        let mut wanted = MissingColumns::default();
        for at in FixTarget::tables(tables) {
            for column in missing_columns(&document.tables[at]) {
                wanted.add(at, &column, 0);
            }
        }
        wanted
    })?;
    input.family.with_document(ExpectedRows::same_as(input.document).check(draft.finish()?)?)
}

pub static BAD_TIMESTAMP: Rule = Rule {
    name: "bad-timestamp",
    point: 2,
    finds: "A `spawned_at` that is not a time, or a `Last updated` without a date.",
    why: "A child with no age is never flagged as stale, and is folded out of order.",
    remedy: Remedy::words("write it like 2026-03-10T09:00:00Z"),
    example: Example::of(
        "| a | after lunch | Audit | open | (pending) |\n",
        "| a | 2026-03-09T13:00:00Z | Audit | open | (pending) |\n",
    ),
    in_archives: true,
    check: bad_timestamps,
    ..Rule::WARNING
};

fn bad_timestamps(input: &LintInput<'_>) -> Vec<Violation> {
    let document = input.document;
    let mut violations = Vec::new();
    if let Some(field) = document.fields.get(FieldLabel::LastUpdated)
        && !field.value.is_empty()
        && document.last_updated().is_none()
    {
        violations.push(Violation::at(
            field.line.number,
            field.rest,
            "`Last updated` is not a date and time",
        ));
    }
    // Children that were started together have the same time, so remembering the last one spares most of the parsing.
    let mut last_time = "";
    for child in input.readable_children() {
        let cell = child.markdown(&Column::Spawned);
        if cell == last_time || Time::parse(cell).is_some() {
            last_time = cell;
        } else if let Some(text) = child.optional(&Column::Spawned) {
            violations.push(Violation::of_cell(
                child,
                &Column::Spawned,
                format!("`{}` is not a time", shorten(&text, 40)),
            ));
        }
    }
    violations
}

/// Offers a fix for `violation` if `child` has a known status, which shows that its cells are in the right columns.
fn with_fix_if_in_place(violation: Violation, child: Child<'_>) -> Violation {
    violation.with_fix_if(child.status() != Status::Unknown, FixTarget::Row(child.at))
}

pub static EXTRA_CELLS: Rule = Rule {
    name: "extra-cells",
    point: 2,
    severity: Severity::Error,
    finds: "A row with more cells than its header, usually from a pipe in its text.",
    why: "famfile takes the surplus as text, but GitHub hides it and formatters delete it.",
    remedy: Remedy::words("write a pipe in text as `\\|`, in code spans too"),
    example: Example::of(
        "| a | 09:00 | Audit | closed | 3 kept | 2 cut |\n",
        "| a | 09:00 | Audit | closed | 3 kept \\| 2 cut |\n",
    ),
    in_archives: true,
    check: |input| {
        let violation = |child: Child<'_>| {
            let text = input.document.text();
            let line = child.row.line();
            // The reader has joined the surplus into one cell. That is the one with a pipe in it.
            let slot = child.row.cells.slots.iter().find(|slot| cells::pipes(slot.of(text)).next().is_some());
            let message = format!(
                "this row has {} cells under a header of {}",
                cells::split(text, line).len(),
                child.row.cells.slots.len()
            );
            with_fix_if_in_place(
                Violation::at(line.number, slot.copied().unwrap_or(line.span), message),
                child,
            )
        };
        input.readable_children().filter(|child| child.row.cells.has_surplus).map(violation).collect()
    },
    fix: Some(|input, rows| {
        let text = input.document.text();
        let mut edits = Vec::new();
        for cells in FixTarget::rows(rows).map(|row| &input.document.rows[row].cells) {
            edits.extend(row::escape_surplus_pipes(text, cells));
            let after_last_pipe = cells.slots.last().map_or(0, |last| last.end() + 1);
            let empty_cells = Span::new(after_last_pipe, cells::extent(text, cells.line).end());
            if !empty_cells.is_empty() {
                edits.push(Edit::delete(empty_cells));
            }
        }
        respell(input, edits)
    }),
};

pub static SHORT_ROW: Rule = Rule {
    name: "short-row",
    point: 2,
    finds: "A row with fewer cells than its header.",
    why: "The missing cells are read as the last ones. If another was left out, the values stand in the wrong columns.",
    remedy: Remedy::words("add the missing cells"),
    example: Example::of("| a | 09:00 | Audit | open |\n", "| a | 09:00 | Audit | open | (pending) |\n"),
    in_archives: true,
    check: |input| {
        let violation = |child: Child<'_>| {
            let has = child.row.cells.slots.len();
            let wanted = input.document.tables[child.row.table].columns.width();
            if has >= wanted {
                return None;
            }
            let violation =
                Violation::of_line(child.row.line(), format!("this row has {has} of {wanted} cells"));
            Some(with_fix_if_in_place(violation, child))
        };
        input.readable_children().filter_map(violation).collect()
    },
    fix: Some(|input, rows| {
        let fill = |child: Child<'_>| {
            let missing =
                &input.document.tables[child.row.table].columns.list()[child.row.cells.slots.len()..];
            let cell = |column: &Column| {
                if *column == Column::Result { child.standing().cell("") } else { String::new() }
            };
            row::append(
                input.document.text(),
                &child.row.cells,
                missing.iter().map(|column| TableLayout::default().slot(0, &cell(column))),
            )
        };
        respell(input, FixTarget::rows(rows).map(|row| fill(input.family.child(row))).collect())
    }),
    ..Rule::WARNING
};
