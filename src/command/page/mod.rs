//! `tree --format html`: all that the page shows.

mod answers;
pub mod notes;
mod track;

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

pub use self::answers::Answer;
use self::answers::Answers;
pub use self::track::{Attempt, Stretch};
use super::redact::Redactor;
use super::snapshot::{Entry, Heading, Snapshot};
use super::{Report, Request, Workspace};
use crate::base::error::Result;
use crate::family::Child;
use crate::family::claims::Claims;
use crate::family::event::Event;
use crate::family::note::Usage;
use crate::family::op::next::Next;
use crate::markdown::read::column::Column;
use crate::markdown::read::stamp::Stamp;
use crate::markdown::syntax::escape::unescape;
use crate::store::log::Log;
use crate::store::side::Side;

#[derive(Debug, Default)]
pub struct Page {
    /// Whether it holds the children's whole answers, text that has left a row, and a title that was made of a prompt.
    pub is_full: bool,
    pub stale_after: Option<Duration>,
}

/// `tree --json` gives the rows in every format, so only the heading has a form in JSON.
#[derive(Debug, Serialize)]
pub struct PageReport {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(skip)]
    pub contents: Contents,
}

#[derive(Debug)]
pub struct Contents {
    pub now: Stamp,
    pub tokens: Option<u64>,
    /// Whether hooks may have kept something that only `--full` would add.
    pub withholds: bool,
    /// Every row, live or folded, each parent before its children.
    pub items: Vec<Item>,
    /// The places in `items` of the rows that are not closed, the most pressing first.
    pub open: Vec<usize>,
    /// How many open rows the verdict leaves out.
    pub detached: usize,
    /// How many rows are in the totals and not in `items`, because their archive is missing.
    pub unlisted: usize,
    /// The Markdown in the file that nothing else on the page shows.
    pub notes: String,
}

/// One row, with all that the page says of it.
#[derive(Debug)]
pub struct Item {
    pub entry: Entry,
    /// The name and the text of each optional cell that is filled.
    pub cells: Vec<(String, String)>,
    /// How many descendants it has, and how many of them are open.
    pub below: usize,
    pub open_below: usize,
    pub answers: Vec<Answer>,
    pub events: Vec<Event>,
    pub attempts: Vec<Attempt>,
}

impl Report for PageReport {}

impl Request for Page {
    type Report = PageReport;

    fn run(self, workspace: &Workspace) -> Result<PageReport> {
        let snapshot = Snapshot::current(workspace)?.with_stale_after(self.stale_after);
        let (family, claims) = (&snapshot.family, Claims::of(&snapshot.family));
        let mut history = Log::of_each(&snapshot.real, family, family.all_rows().map(|child| child.id()));

        let side = Side::of(&snapshot.real);
        let mut kept_answers = Answers::kept_in(&side);

        let (mut items, mut open) = (Vec::new(), Vec::new());
        for child in family.all_rows() {
            let mut entry = snapshot.entry(child, &claims);
            if !child.status().is_closed() {
                open.push((urgency(child, &claims, entry.stale), items.len()));
            }
            // Where two rows share an id, what is kept under it goes to the one that commands mean by that id.
            let (mut events, mut answers) = (Vec::new(), Vec::new());
            if family.get(child.id()) == Some(child) {
                events = history.remove(child.id()).unwrap_or_default().events().collect();
                if self.is_full {
                    answers = kept_answers.of(child);
                }
            } else {
                (entry.row.usage, entry.receipt) = (Usage::default(), None);
            }
            let attempts = track::attempts(child, &events, snapshot.now);
            if !self.is_full {
                events.iter_mut().for_each(|event| drop_replaced_text(event, child));
            }
            items.push(Item {
                entry,
                cells: optional_cells(child),
                below: child.descendants().count(),
                open_below: child.descendants().filter(|row| row.is_open()).count(),
                attempts,
                answers,
                events,
            });
        }
        open.sort_unstable();

        let contents = Contents {
            now: snapshot.now,
            tokens: snapshot.tokens(),
            withholds: !self.is_full && snapshot.side().is_some(),
            detached: items.iter().filter(|item| item.entry.row.detached).count(),
            items,
            open: open.into_iter().map(|(_, place)| place).collect(),
            unlisted: family.unlisted().sum(),
            notes: notes::markdown(&family.document),
        };
        let heading = if self.is_full { snapshot.heading() } else { snapshot.public_heading() };
        let mut page = PageReport { heading, contents };
        page.redact(&Redactor::new());
        Ok(page)
    }
}

impl PageReport {
    fn redact(&mut self, redactor: &Redactor) {
        redactor.heading(&mut self.heading);
        redactor.text(&mut self.contents.notes);
        for item in &mut self.contents.items {
            redactor.entry(&mut item.entry);
            item.cells.iter_mut().for_each(|(name, text)| redactor.cell(name, text));
            item.answers.iter_mut().flat_map(|answer| &mut answer.text).for_each(|text| redactor.text(text));
            for event in &mut item.events {
                // It names a file outside the project.
                event.details.remove("transcript");
                for detail in event.details.values_mut() {
                    if let Value::String(text) = detail {
                        redactor.text(text);
                    }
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

/// Why an open row is worth a look, from the most pressing reason to the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    NeedsAPerson,
    CanStart,
    Runs,
    Waits,
    /// The warnings above the list tell of it already.
    HasUnknownStatus,
    IsDetached,
}

fn urgency<'a>(child: Child<'a>, claims: &Claims<'a>, is_stale: bool) -> Urgency {
    match Next::of(child, claims, is_stale) {
        _ if child.is_detached() => Urgency::IsDetached,
        Some(Next::Start) => Urgency::CanStart,
        Some(Next::AwaitResult) => Urgency::Runs,
        Some(Next::WaitFor(_)) => Urgency::Waits,
        Some(Next::CorrectStatus) => Urgency::HasUnknownStatus,
        _ => Urgency::NeedsAPerson,
    }
}

fn optional_cells(child: Child<'_>) -> Vec<(String, String)> {
    let columns = child.document.cells(child.row).map(|(column, _)| column);
    columns
        .filter(|column| **column > Column::Parent)
        .filter_map(|column| Some((column.name().to_owned(), child.optional(column)?.into_owned())))
        .collect()
}
