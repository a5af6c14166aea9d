//! The last steps for the merged tables: it puts rows, columns and sections in their merged order, and merges tables' padding.
//!
//! These steps only move and pad text. Each verifies that every row still means what it did.

use std::collections::HashSet;

use super::layout::{Layout, SectionName, Subject, TableName};
use super::three::{Side, Three};
use super::version::{RowKey, Version};
use super::{cells, order};
use crate::base::error::Result;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::section::FileKind;
use crate::markdown::read::table::Table;
use crate::markdown::source::Span;
use crate::markdown::syntax::line::end_of_text_before;
use crate::markdown::write::reflow::{Reflow, Style, looks_padded};
use crate::markdown::write::{reshape, verify};

/// Runs every step on `merged`. `layouts` are those of the three versions before anything was merged.
pub fn all(merged: Document, layouts: &Three<Layout<'_>>, versions: &Three<Version<'_>>) -> Result<Document> {
    let merged = rows(merged, layouts, versions)?;
    let merged = columns(merged, layouts)?;
    let merged = sections(merged, layouts)?;
    padding(merged, layouts)
}

/// The edits that put the text of `spans[places[n]]` where `spans[n]` is.
fn permute(text: &str, spans: &[Span], places: &[usize]) -> Vec<Edit> {
    spans.iter().zip(places).map(|(&span, &from)| Edit::replace(span, spans[from].of(text))).collect()
}

/// Whether rows have ever been folded in this family.
fn has_folded(document: &Document) -> bool {
    document.summary.is_some() || document.kind() == FileKind::Archive
}

/// Whether a fold may have removed the section `name` from `side`, and a later write made it again in another place.
fn may_be_remade(side: &Layout<'_>, name: &SectionName) -> bool {
    has_folded(side.document) && matches!(name.subject, Subject::ChildrenOf(_))
}

/// Puts the rows of each table in their merged order.
fn rows(merged: Document, layouts: &Three<Layout<'_>>, versions: &Three<Version<'_>>) -> Result<Document> {
    fn keys<'a>(document: &'a Document, table: Option<&Table>, base: &Version<'_>) -> Vec<RowKey<'a>> {
        let rows = table.into_iter().flat_map(|table| &table.rows);
        rows.map(|&row| base.key_rules.key(document, &document.rows[row])).collect()
    }
    let parents = layouts.as_ref().map(|layout| {
        layout.document.rows.iter().filter_map(|row| row.parent.as_ref()).collect::<HashSet<&Id>>()
    });
    // A row is unfolded when it changes, or for the sake of a row below it.
    let may_have_been_unfolded = |side: Side, key: &RowKey<'_>| {
        let rows = || Some((versions.base.record(*key)?, versions.side(side).record(*key)?));
        has_folded(layouts.side(side).document)
            && rows().is_some_and(|(old, new)| {
                !cells::is_unchanged(&old, &new) || parents.side(side).contains(&new.id)
            })
    };
    let mut edits = Vec::new();
    for (name, _, table) in layouts.base.layout_of(&merged).tables() {
        let lists = layouts.as_ref().map(|layout| keys(layout.document, layout.table(name), &versions.base));
        let items = keys(&merged, Some(table), &versions.base);
        if let Some(places) = order::merge(&items, lists.as_ref().map(Vec::as_slice), may_have_been_unfolded)?
        {
            let lines: Vec<Span> = table.rows.iter().map(|&row| merged.rows[row].line().span).collect();
            edits.extend(permute(merged.text(), &lines, &places));
        }
    }
    verify::same_rows(merged, edits)
}

/// Puts the columns of each table in their merged order.
fn columns(merged: Document, layouts: &Three<Layout<'_>>) -> Result<Document> {
    let mut plans = reshape::Plans::new();
    for (name, at, table) in
        layouts.base.layout_of(&merged).tables().filter(|(.., table)| table.header.is_some())
    {
        let lists =
            layouts.as_ref().map(|layout| layout.table(name).map_or(&[][..], |table| table.columns.list()));
        let is_remade = |side: Side, _: &Column| may_be_remade(layouts.side(side), &name.section);
        if let Some(places) = order::merge(table.columns.list(), lists, is_remade)? {
            plans.insert(
                at,
                places.into_iter().map(|from| reshape::KeptColumn { from, name: None }).collect(),
            );
        }
    }
    let edits = reshape::tables(&merged, &plans);
    verify::same_rows(merged, edits)
}

/// Puts the sections below the head in their merged order.
fn sections(merged: Document, layouts: &Three<Layout<'_>>) -> Result<Document> {
    fn names<'a>(layout: &'a Layout<'_>) -> Vec<&'a SectionName> {
        layout.sections.iter().skip(1).map(|section| &section.name).collect()
    }
    let now = layouts.base.layout_of(&merged);
    let text = merged.text();
    // `merged` stands in for our order. It already has their new sections, and may have regained some that we deleted.
    // Those say nothing of the order that we chose, so they are left out of the base's list.
    let mut lists = layouts.as_ref().map(names);
    let is_ours: HashSet<&SectionName> = lists.ours.iter().copied().collect();
    lists.base.retain(|name| is_ours.contains(name));
    lists.ours = names(&now);
    let is_remade = |side: Side, name: &&SectionName| may_be_remade(layouts.side(side), name);
    let Some(places) = order::merge(&lists.ours, lists.as_ref().map(Vec::as_slice), is_remade)? else {
        return Ok(merged);
    };
    let spans = now.sections.iter().skip(1).map(|section| section.span);
    let spans: Vec<Span> =
        spans.map(|span| Span::new(span.start(), end_of_text_before(text, span.end()))).collect();
    let edits = permute(text, &spans, &places);
    let section_count = merged.sections.len();
    let sorted = verify::same_rows(merged, edits)?;
    // An underlined heading that has moved right below a paragraph is no longer a heading.
    if sorted.sections.len() != section_count {
        return Err(verify::failure());
    }
    Ok(sorted)
}

/// Pads each table that only they padded, and makes compact each one that only they made compact.
fn padding(mut merged: Document, layouts: &Three<Layout<'_>>) -> Result<Document> {
    let is_padded =
        |layout: &Layout<'_>, name: &TableName| Some(looks_padded(layout.document, layout.table(name)?));
    for style in [Style::Padded, Style::Compact] {
        let wanted = style == Style::Padded;
        let needs_change = |name: &TableName| {
            let Three { base, ours, theirs } = layouts.as_ref().map(|layout| is_padded(layout, name));
            theirs == Some(wanted) && base.unwrap_or(false) != wanted && ours == base
        };
        let now = layouts.base.layout_of(&merged);
        let tables: Vec<usize> =
            now.tables().filter(|(name, ..)| needs_change(name)).map(|(_, at, _)| at).collect();
        if !tables.is_empty() {
            merged = Reflow { style: Some(style), dates_from: None }.tables(&merged, tables.into_iter())?;
        }
    }
    Ok(merged)
}
