//! Lint rules on where rows are: each must be under a parent that exists, in a table that GitHub renders as famfile reads it.
//!
//! The fixes move and unindent lines, and every row keeps the parent that it has.

use crate::base::advice::Remedy;
use crate::base::text::some_of;
use crate::family::{Child, cycles};
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::table::Table;
use crate::markdown::syntax::cells;
use crate::markdown::syntax::line::{Line, gap_start};
use crate::markdown::write::reflow::{self, Reflow, is_grandchild_id};
use crate::tidy::lint::LintInput;
use crate::tidy::lint::rule::{Example, Rule};
use crate::tidy::lint::violation::{FixTarget, Severity, Violation};

/// Whether a fix may move rows. It may not while a line is unreadable, since that line could end up under another parent.
fn may_rearrange(input: &LintInput<'_>) -> bool {
    !input.document.has_doubt(DoubtCause::UnreadableRow)
}

pub static STRAY_ROW: Rule = Rule {
    name: "stray-row",
    point: 3,
    finds: "A row outside every table, as `echo >>` leaves below the notes. The fix moves it into its parent's table.",
    why: "famfile counts it, but GitHub shows it as a paragraph and a reader of the table misses it.",
    remedy: Remedy::words("move it into the table"),
    example: Example::of(
        "| a | 09:00 | Audit | closed | Clean |\n\n## Notes\n\nAsk again.\n| b | 09:05 | Port | open | (pending) |\n",
        "| a | 09:00 | Audit | closed | Clean |\n| b | 09:05 | Port | open | (pending) |\n\n## Notes\n\nAsk again.\n",
    ),
    in_archives: true,
    check: |input| {
        let rows = &input.document.rows;
        let is_fixable = may_rearrange(input);
        let violation = |at: RowIndex| {
            Violation::of_line(rows[at].line(), format!("the row of `{}` is in no table", rows[at].id))
                .with_fix_if(is_fixable, FixTarget::Row(at))
        };
        input.document.strays().map(violation).collect()
    },
    fix: Some(|input, rows| {
        input.family.with_document(reflow::gather(input.document, FixTarget::rows(rows).collect())?)
    }),
    ..Rule::WARNING
};

pub static UNKNOWN_PARENT: Rule = Rule {
    point: 5,
    finds: "A row under a parent that is neither live nor folded.",
    why: "The parent's row may have been lost, and `check PARENT` would not see this child.",
    example: Example::of(
        "| id | spawned_at | brief | status | result_summary | parent |\n|---|---|---|---|---|---|\n\
         | audit | 09:00 | Audit | open | (pending) | |\n| cve | 09:05 | Confirm | open | (pending) | adit |\n",
        "| id | spawned_at | brief | status | result_summary | parent |\n|---|---|---|---|---|---|\n\
         | audit | 09:00 | Audit | open | (pending) | |\n| cve | 09:05 | Confirm | open | (pending) | audit |\n",
    ),
    check: |input| input.doubt_violations(DoubtCause::UnknownParent),
    ..Rule::doubt(DoubtCause::UnknownParent)
};

pub static PARENT_CYCLE: Rule = Rule {
    point: 5,
    finds: "A row that is its own ancestor.",
    why: "The rows of a cycle hang under nobody, so no parent answers for them.",
    example: Example::of(
        "| id | spawned_at | brief | status | result_summary | parent |\n|---|---|---|---|---|---|\n| a | 09:00 | Audit | open | (pending) | a |\n",
        "| id | spawned_at | brief | status | result_summary | parent |\n|---|---|---|---|---|---|\n| a | 09:00 | Audit | open | (pending) | |\n",
    ),
    check: |input| input.doubt_violations(DoubtCause::ParentCycle),
    ..Rule::doubt(DoubtCause::ParentCycle)
};

pub static INPUT_CYCLE: Rule = Rule {
    name: "input-cycle",
    point: 5,
    severity: Severity::Error,
    finds: "Rows that wait for each other through `after`, as a hand edit or a merge can leave them.",
    why: "None of them can start.",
    remedy: Remedy::words("leave one of those inputs out"),
    example: Example::of(
        "| id | spawned_at | brief | status | result_summary | after |\n|---|---|---|---|---|---|\n| a | 09:00 | Audit | open | (planned) | a |\n",
        "| id | spawned_at | brief | status | result_summary | after |\n|---|---|---|---|---|---|\n| a | 09:00 | Audit | open | (planned) | |\n",
    ),
    check: |input| {
        let violation = |cycle: &Vec<Child<'_>>| {
            let ids: Vec<_> = cycle.iter().map(|row| row.id()).collect();
            let message = format!("`{}` waits for itself, in a cycle of inputs: {}", ids[0], some_of(&ids));
            Violation::of_cell(cycle[0], &Column::After, message)
        };
        cycles::among(input.readable_children()).iter().map(violation).collect()
    },
    ..Rule::WARNING
};

pub static OPEN_UNDER_CLOSED: Rule = Rule {
    name: "open-under-closed",
    point: 5,
    finds: "An open, attached row whose parent is closed.",
    why: "Nobody is waiting for its result, though it still holds the gate.",
    remedy: Remedy::words("close it, or move it under a parent that is open"),
    example: Example::of(
        "| id | spawned_at | brief | status | result_summary | parent |\n|---|---|---|---|---|---|\n\
         | a | 09:00 | Audit | closed | Clean | |\n| b | 09:05 | Confirm | open | (pending) | a |\n",
        "| id | spawned_at | brief | status | result_summary | parent |\n|---|---|---|---|---|---|\n\
         | a | 09:00 | Audit | closed | Clean | |\n| b | 09:05 | Confirm | closed | Confirmed | a |\n",
    ),
    check: |input| {
        let violations =
            input.children().filter(|child| child.is_open() && !child.is_detached()).filter_map(|child| {
                let parent = child.parent().filter(|parent| parent.status().is_closed())?;
                Some(Violation::of_cell(
                    child,
                    &Column::Status,
                    format!("`{}` is open under `{}`, which is closed", child.id(), parent.id()),
                ))
            });
        violations.collect()
    },
    ..Rule::WARNING
};

pub static UNRENDERED_SECTION: Rule = Rule {
    name: "unrendered-section",
    point: 5,
    finds: "A table that is indented, has no header, or is interrupted; or one that a formatter has unindented. \
            The fix writes the flat form, with every row under the parent that it has now. \
            The convention's own indented form draws the warning, but still passes the checklist.",
    why: "GitHub shows such rows as a paragraph or under the wrong parent, and a formatter makes that permanent.",
    remedy: Remedy::run("check that each row stands under its own parent, then run ", "fmt", ""),
    example: Example::of(
        "| a | 09:00 | Audit | open | (pending) |\n  ## Children of a\n  | a1 | 09:01 | Confirm | open | (pending) |\n| b | 09:05 | Port | open | (pending) |\n",
        "| a | 09:00 | Audit | open | (pending) |\n| b | 09:05 | Port | open | (pending) |\n\n## Children of a\n\n\
         | id | spawned_at | brief | status | result_summary |\n|----|------------|-------|--------|----------------|\n\
         | a1 | 09:01 | Confirm | open | (pending) |\n",
    ),
    in_archives: true,
    check: |input| {
        let is_fixable = may_rearrange(input);
        let tables = input.document.tables.iter().enumerate().filter(|(_, table)| !table.is_stray);
        tables
            .filter_map(|(at, table)| {
                Some(rendering_problem(input.document, table)?.with_fix_if(is_fixable, FixTarget::Table(at)))
            })
            .collect()
    },
    fix: Some(|input, tables| {
        input.family.with_document(Reflow::default().tables(input.document, FixTarget::tables(tables))?)
    }),
    ..Rule::WARNING
};

/// The first reason why GitHub would not render `table` as famfile reads it.
fn rendering_problem(document: &Document, table: &Table) -> Option<Violation> {
    let text = document.text();
    let mut lines: Vec<_> = document.lines_of(table).collect();
    lines.sort_by_key(|line| line.number);
    let at_start = |message| Some(Violation::of_line(table.first, message));
    if let Some(line) = lines.iter().find(|line| line.indent(text) > 0) {
        let is_conventional = document.sections[table.section].parent().is_some();
        return Some(Violation { is_conventional, ..Violation::of_line(*line, "this table is indented") });
    }
    let Some(header) = &table.header else { return at_start("this table has no header") };
    if header.delimiter.as_ref().is_none_or(|delimiter| delimiter.slots.len() != table.columns.width()) {
        return at_start("this header has no line of dashes to match it");
    }
    if let Some(pair) = lines.windows(2).find(|pair| pair[1].number != pair[0].number + 1 || !pair[1].whole) {
        let message = format!("this row is cut off from its table on line {}", pair[0].number);
        let is_conventional = has_section_between(document, pair[0], pair[1]);
        return Some(Violation { is_conventional, ..Violation::of_line(pair[1], message) });
    }
    if table.header_lines().any(|cells| !cells::aside(text, cells.line).is_empty()) {
        return at_start("a comment after this header's last pipe is one cell too many");
    }
    let start = table.first.start();
    if gap_start(text, start) == start && text[..start].trim_end().ends_with('|') {
        return at_start("this header runs on from the table above it");
    }
    // The indented form has its own name for the id column, which survives when a formatter removes the indentation.
    let was_indented = is_grandchild_id(header.names.get(text, table.position(&Column::Id)));
    was_indented.then(|| Violation::of_line(table.first, "this table has the indented form's header but no indentation, so a formatter may have added its parent's siblings to it"))
}

/// Whether there is a heading between two lines of one table. Only an indented section can interrupt a table like that.
fn has_section_between(document: &Document, above: Line, below: Line) -> bool {
    let section_of = |line: Line| document.sections.partition_point(|section| section.end <= line.start());
    section_of(above) != section_of(below)
}
