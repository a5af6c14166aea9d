//! All that the page of `tree --format html` shows. It is for other people, so all of it is redacted.

mod answers;
pub mod notes;
mod track;

use serde_json::Value;

use self::answers::AnswerLoader;
use super::child::{ChildView, Detail};
use super::family::FamilyView;
use super::redact::{Redactor, for_others};
use super::snapshot::Snapshot;
use crate::family::Child;
use crate::family::event::Event;
use crate::markdown::read::column::Column;
use crate::markdown::read::timestamp::Timestamp;
use crate::markdown::syntax::escape::unescape;
use crate::store::log::Log;
use crate::store::sidecar::Sidecar;

pub use self::answers::PageAnswer;
pub use self::track::{AttemptLane, StateSpan};

#[derive(Debug)]
pub struct Page {
    /// Its children are all the rows, live or folded.
    pub family: FamilyView,
    /// What the page adds to each of those children, in the same order.
    pub details: Vec<RowDetails>,
    pub now: Timestamp,
    /// Whether hooks may have kept something that only `--full` would add.
    pub withholds: bool,
    /// How many rows are in the totals and not among the children, because their archive is missing.
    pub unlisted: usize,
    /// The Markdown in the file that nothing else on the page shows.
    pub notes: String,
}

/// What the page says of a row beyond its [`ChildView`].
#[derive(Debug)]
pub struct RowDetails {
    /// The name and the text of each optional cell that is filled.
    pub cells: Vec<(String, String)>,
    pub descendants: usize,
    pub open_descendants: usize,
    pub answers: Vec<PageAnswer>,
    pub events: Vec<Event>,
    pub attempts: Vec<AttemptLane>,
}

impl Page {
    /// Only a page that `is_full` has the children's whole answers, text that has left a row, and a title made of a prompt.
    pub fn of(snapshot: &Snapshot, is_full: bool) -> Self {
        let family = &snapshot.family;
        let mut history = Log::of_each(&snapshot.real, family, family.all_rows().map(|child| child.id()));
        let sidecar = Sidecar::of(&snapshot.real);
        let mut kept_answers = AnswerLoader::kept_in(&sidecar);
        let redactor = Redactor::new();

        let mut details = Vec::new();
        for child in family.all_rows() {
            let mut events = Vec::new();
            let mut answers = Vec::new();
            // Where two rows share an id, what is kept under it goes to the one that commands mean by that id.
            if family.get(child.id()) == Some(child) {
                events = history.remove(child.id()).unwrap_or_default().events().collect();
                if is_full {
                    answers = kept_answers.of(child);
                }
            }
            let attempts = track::attempts(child, &events, snapshot.now);
            if !is_full {
                events.iter_mut().for_each(|event| drop_replaced_text(event, child));
            }
            let mut row = RowDetails {
                cells: optional_cells(child),
                descendants: child.descendants().count(),
                open_descendants: child.descendants().filter(|row| row.is_open()).count(),
                attempts,
                answers,
                events,
            };
            row.redact(&redactor);
            details.push(row);
        }

        let children = ChildView::of_each(snapshot, family.all_rows(), Detail::Receipt);
        let view = FamilyView::with_tokens(snapshot, children);
        let mut notes = notes::markdown(&family.document);
        redactor.text(&mut notes);
        Self {
            family: for_others(snapshot, view, is_full),
            details,
            now: snapshot.now,
            withholds: !is_full && snapshot.sidecar().is_some(),
            unlisted: family.unlisted().sum(),
            notes,
        }
    }

    /// Each row, with each parent before its children.
    pub fn rows(&self) -> impl Iterator<Item = (&ChildView, &RowDetails)> {
        self.family.children.iter().zip(&self.details)
    }
}

impl RowDetails {
    fn redact(&mut self, redactor: &Redactor) {
        self.cells.iter_mut().for_each(|(name, text)| redactor.cell(name, text));
        self.answers.iter_mut().flat_map(|answer| &mut answer.text).for_each(|text| redactor.text(text));
        for event in &mut self.events {
            // The transcript's path is outside the project.
            event.details.remove("transcript");
            for detail in event.details.values_mut() {
                if let Value::String(text) = detail {
                    redactor.text(text);
                }
            }
        }
    }
}

/// Takes out of `event` each text that the row of `child` no longer holds. A person may have removed it on purpose.
fn drop_replaced_text(event: &mut Event, child: Child<'_>) {
    /// These tell of the step, and were never in the row.
    const OF_THE_STEP: [&str; 3] = ["source", "reviewer", "evidence"];
    let is_in_row = |text: &str| {
        child.result().is_some_and(|result| result == text)
            || child.document.cells(child.row).any(|(_, cell)| unescape(cell) == text)
    };
    event
        .details
        .retain(|name, value| OF_THE_STEP.contains(&name.as_str()) || value.as_str().is_none_or(is_in_row));
}

fn optional_cells(child: Child<'_>) -> Vec<(String, String)> {
    let columns = child.document.cells(child.row).map(|(column, _)| column);
    columns
        .filter(|column| **column > Column::Parent)
        .filter_map(|column| Some((column.name().to_owned(), child.optional(column)?.into_owned())))
        .collect()
}
