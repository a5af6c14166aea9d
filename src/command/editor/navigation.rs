//! Hover, go to definition and the outline of a family that is being edited.

use super::buffer::{ArchiveLocation, Buffer};
use super::spot::CursorPosition;
use crate::family::event::Event;
use crate::family::{Child, Family};
use crate::markdown::read::column::Column;
use crate::markdown::source::Span;
use crate::store::index::Location;
use crate::store::log::Log;
use crate::view::child::{ChildView, Detail};

const LATEST_EVENTS: usize = 8;

/// What is known of the child at the cursor.
#[derive(Debug)]
pub struct HoverInfo<'a> {
    /// The id or the row that names it.
    pub span: Span,
    pub child: Child<'a>,
    /// What `famfile status` would say of it, were the buffer saved. A buffer with no path has none.
    pub view: Option<ChildView>,
    /// Its latest events, oldest first, and how many came before them.
    pub history: Vec<Event>,
    pub earlier_events: usize,
}

/// Where an id's row has its id.
#[derive(Debug)]
pub enum Definition<'a> {
    Here(Span),
    Folded(ArchiveLocation<'a>),
}

/// A live row in the outline.
#[derive(Debug)]
pub struct Symbol<'a> {
    pub child: Child<'a>,
    pub line: Span,
    pub id: Span,
}

impl Buffer {
    /// The facts of the child whose id is at `offset`, or else of the row there.
    pub fn facts(&self, offset: usize) -> Option<HoverInfo<'_>> {
        let family = &self.reading()?.family;
        let spot = CursorPosition::at(&family.document, offset);
        let own_row = spot.row().map(|row| family.child(row));
        // In a row only its cells of ids name another child, since any word of a brief may happen to be an id.
        let names_another =
            own_row.is_none() || matches!(spot.value(), Some((Column::Parent | Column::After, _)));
        let named = if names_another { named_at(family, &spot) } else { None };
        let (child, span) = named.or(own_row.map(|child| (child, spot.line.span.trimmed(self.text()))))?;
        let log = self.beside().real.as_ref().map(|real| Log::of(real, family, child.id()));
        let (earlier, latest) = log.as_ref().map(|log| log.latest(LATEST_EVENTS)).unzip();
        Some(HoverInfo {
            span,
            child,
            view: self.view(child),
            history: latest.into_iter().flatten().collect(),
            earlier_events: earlier.unwrap_or_default(),
        })
    }

    fn view(&self, child: Child<'_>) -> Option<ChildView> {
        let store = self.store.as_ref()?;
        let mut loaded = store.load().ok()?;
        loaded.family = child.family.clone();
        let snapshot = self.workspace.snapshot_at(Location::of(store.clone()), loaded);
        Some(ChildView::of(&snapshot, child, Detail::Basic))
    }

    pub fn definition(&self, offset: usize) -> Option<Definition<'_>> {
        let family = &self.reading()?.family;
        let (child, _) = named_at(family, &CursorPosition::at(&family.document, offset))?;
        let span = child.document.cell_span(child.row, &Column::Id);
        if child.is_archived() {
            self.in_archive(family, span).map(Definition::Folded)
        } else {
            Some(Definition::Here(span))
        }
    }

    /// The live rows, each parent before its children.
    pub fn outline(&self) -> Vec<Symbol<'_>> {
        let rows = self.reading().into_iter().flat_map(|reading| reading.family.rows());
        rows.map(|child| Symbol {
            child,
            line: child.row.line().span,
            id: child.document.cell_span(child.row, &Column::Id),
        })
        .collect()
    }
}

fn named_at<'a>(family: &'a Family, spot: &CursorPosition<'_>) -> Option<(Child<'a>, Span)> {
    let (id, span) = spot.id()?;
    Some((family.get(&id)?, span))
}
