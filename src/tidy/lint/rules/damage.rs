//! Lint rules for lines that a formatter, a merge or a slip of the hand has damaged.
//!
//! Such a line could hide an open child, so the reader has already raised a doubt. These rules report those doubts.

use std::collections::{HashMap, HashSet};

use crate::base::error::Result;
use crate::family::Family;
use crate::family::mentions;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::{Column, Columns};
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::syntax::heading::Heading;
use crate::markdown::syntax::invisible;
use crate::markdown::syntax::line::Line;
use crate::markdown::write::unglue::unglue;
use crate::markdown::write::unlist::{self, Conversion};
use crate::markdown::write::verify;
use crate::tidy::lint::LintInput;
use crate::tidy::lint::rule::{Example, Rule};
use crate::tidy::lint::violation::{FixTarget, LintedFile, Violation};

pub static UNREADABLE_ROW: Rule = Rule {
    point: 2,
    finds: "A line that may hold a child and cannot be read as one: glued rows, shifted cells, a status with no id, an open row \
            outside every family table, or a list item that reads as an open child. Also a heading behind colour codes, a `Children of` \
            section with text and no table, and an archive that cannot be read. The fix makes rows of list items whose id and status are \
            certain, takes colour codes off headings, and splits glued lines. The rows after a restored heading are then its children, so check them.",
    why: "The child in it would be missing from every list.",
    example: Example::of(
        "| a | 09:00 | Audit | closed | Clean | | b | 09:05 | Port | open | (pending) |\n",
        "| a | 09:00 | Audit | closed | Clean |\n| b | 09:05 | Port | open | (pending) |\n",
    ),
    check: unreadable_lines,
    fix: Some(fix_lines),
    ..Rule::doubt(DoubtCause::UnreadableRow)
};

/// The doubts about unreadable lines, each with a fix if its line can be repaired for certain.
fn unreadable_lines(input: &LintInput<'_>) -> Vec<Violation> {
    let mut violations = input.doubt_violations(DoubtCause::UnreadableRow);
    if !input.document.has_doubt(DoubtCause::UnreadableRow) {
        return violations;
    }
    let mut fixable: HashSet<usize> = line_repairs(input.document).into_keys().collect();
    fixable.extend(conversions(input).iter().flat_map(|list| &list.rows).map(|(line, _)| line.number));
    for violation in &mut violations {
        if violation.place == LintedFile::File && fixable.contains(&violation.line) {
            violation.fix = Some(FixTarget::Line(violation.line));
        }
    }
    violations
}

/// The lists of children in the file that can be turned into table rows.
fn conversions<'a>(input: &LintInput<'a>) -> Vec<Conversion<'a>> {
    unlist::conversions(input.document, |id| input.family.get(id).is_some())
}

/// The edit for each unreadable line that can be repaired, by line number. It splits rows that have run together on one
/// line, or takes invisible characters off a heading.
fn line_repairs(document: &Document) -> HashMap<usize, Edit> {
    let five = Columns::new(Column::FIVE.to_vec());
    let mut in_tables: HashMap<usize, (Line, &Columns)> = HashMap::new();
    for table in &document.tables {
        in_tables
            .extend(document.body(table).map(|cells| (cells.line.number, (cells.line, &*table.columns))));
    }
    let mut repairs = HashMap::new();
    for doubt in document.doubts.iter().filter(|doubt| doubt.cause == DoubtCause::UnreadableRow) {
        let outside_tables = || Some((Line::at(document.text(), doubt.span.start(), doubt.line)?, &five));
        if let Some((line, columns)) = in_tables.get(&doubt.line).copied().or_else(outside_tables)
            && let Some(edit) = uncover_heading(document, line).or_else(|| unglue(document, line, columns))
        {
            repairs.insert(doubt.line, edit);
        }
    }
    repairs
}

/// The edit that removes colour codes and other invisible characters from `line`, if that makes it a heading.
fn uncover_heading(document: &Document, line: Line) -> Option<Edit> {
    let shown = invisible::stripped(line.span.of(document.text()))?;
    Heading::hashed(&shown, Line::first(&shown)?)?;
    Some(Edit::replace(line.span.trimmed(document.text()), shown))
}

/// Repairs the lines among `targets`. If there is none to repair, it turns the lists that hold the targets into rows.
/// The two are never done at once, since both edit the same text. The next pass of `--fix` does the rest.
fn fix_lines(input: &LintInput<'_>, targets: &[FixTarget]) -> Result<Family> {
    let before = input.document;
    let lines: HashSet<usize> = FixTarget::lines(targets).collect();
    let mut repairs = line_repairs(before);
    repairs.retain(|line, _| lines.contains(line));
    if repairs.is_empty() {
        let mut lists = conversions(input);
        lists.retain(|list| list.rows.iter().any(|(line, _)| lines.contains(&line.number)));
        return mentions::with_new_rows(input.family, unlist::convert(before, lists)?);
    }
    // A repair adds rows, so the usual check that the rows are the same does not apply. Check that none is lost instead.
    let after = before.edited(repairs.into_values().collect())?;
    let kept: HashSet<_> = after.rows.iter().map(|row| (&row.id, row.by_status)).collect();
    if before.rows.iter().any(|row| !row.is_garbled && !kept.contains(&(&row.id, row.by_status))) {
        return Err(verify::failure());
    }
    mentions::with_new_rows(input.family, after)
}

pub static CONFLICT_MARKER: Rule = Rule {
    point: 2,
    finds: "Git's conflict markers, also where a formatter has turned them into cells, headings or quotes.",
    why: "The file holds two versions of the truth. `famfile install git` makes most such conflicts merge by themselves.",
    example: Example::of(
        "| a | 09:00 | Audit | closed | Clean |\n| <<<<<<< HEAD |\n| b | 09:05 | Port | closed | Ported |\n",
        "| a | 09:00 | Audit | closed | Clean |\n| b | 09:05 | Port | closed | Ported |\n",
    ),
    check: |input| input.doubt_violations(DoubtCause::ConflictMarker),
    ..Rule::doubt(DoubtCause::ConflictMarker)
};

pub static UNCLOSED_BLOCK: Rule = Rule {
    point: 2,
    finds: "A code fence or a comment that is never closed, or a fence that another opens inside of.",
    why: "It hides everything after it on GitHub, and it is not certain which rows were meant to count.",
    example: Example::of(
        "| a | 09:00 | Audit | closed | Clean |\n\n<!-- ask again\n",
        "| a | 09:00 | Audit | closed | Clean |\n\n<!-- ask again -->\n",
    ),
    check: |input| input.doubt_violations(DoubtCause::UnclosedBlock),
    ..Rule::doubt(DoubtCause::UnclosedBlock)
};
