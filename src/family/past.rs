//! `RowHistory`: the text and cells of a row, as the full events of the history tell them.
//!
//! This is used to notice that a row has vanished or reverted, to put it back, and to tell text that a command wrote
//! from text that a person typed. The history is only a witness, and never closes a child.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use super::event::{Action, Event, IN_SUMMARY, RowCells};
use super::timeline::{Latest, is_pending};
use crate::base::text::one_line;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::{Time, Timestamp};
use crate::markdown::syntax::cells::escape_pipes;
use crate::markdown::syntax::escape::{escape, unescape};

/// The histories of some of a family's rows. The store loads only those that an op or the verdict needs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RowHistories {
    pub rows: HashMap<Id, RowHistory>,
}

impl RowHistories {
    /// Adds `event` to the history of its row. Events must come in the order of the history file.
    pub fn learn(&mut self, event: &Event) {
        self.rows.entry(event.id.clone()).or_insert_with(|| RowHistory::before(event)).learn(event);
    }
}

impl Event {
    fn latest(&self) -> Latest {
        Latest::after(&self.action, self.at, self.to, self.attempt)
    }
}

/// A state other than running that an attempt reached, with its text. A submission and a loss of contact count too.
#[derive(Debug, Clone, PartialEq)]
struct AttemptEnd {
    state: State,
    attempt: u32,
    text: String,
}

/// What the events of one id say about its row.
#[derive(Debug, Clone, PartialEq)]
pub struct RowHistory {
    pub latest: Latest,
    /// The result or the note that a step last wrote.
    pub text: String,
    /// What came with the last submission of the latest attempt.
    pub evidence: Option<String>,
    /// Empty in a history from before events held them.
    pub cells: RowCells,
    /// The time of the event that added the row, if there was one.
    pub added_at: Option<Timestamp>,
    /// How many different results have been submitted in the latest attempt.
    pub submissions: usize,
    /// Whether the summary named its id before it was added.
    pub was_in_summary: bool,
    /// How many events come before the row's own. They are those of an earlier child that had the same id.
    pub earlier_events: usize,
    events: usize,
    /// Whether a person typed `text`, and a write only saw it.
    is_text_typed: bool,
    /// The text that a step last wrote into each of the cells that another step may clear.
    written: BTreeMap<Column, String>,
    endings: Vec<AttemptEnd>,
}

impl RowHistory {
    /// An empty history, for a row whose first event is `event`.
    fn before(event: &Event) -> Self {
        Self {
            latest: event.latest(),
            text: String::new(),
            evidence: None,
            cells: RowCells::new(),
            added_at: None,
            submissions: 0,
            was_in_summary: event.details.contains_key(IN_SUMMARY),
            is_text_typed: false,
            earlier_events: 0,
            events: 0,
            written: BTreeMap::new(),
            endings: Vec::new(),
        }
    }

    /// Updates the history with `event`, unless a merge has put that out of order.
    fn learn(&mut self, event: &Event) {
        self.events += 1;
        if !self.latest.is_followed_by(&event.latest()) {
            return;
        }
        let is_replaced = |cells: &RowCells| {
            let cell = |column: Column| cells.get(column.name()).map_or("", String::as_str);
            event.detail("replaced_brief").is_none()
                && !self.is_of(cell(Column::Brief), cell(Column::Spawned))
        };
        // Another child has taken the id, so start afresh. The endings stay, since an old copy of the file may show one.
        if event.from.is_none() || event.row.as_ref().is_some_and(is_replaced) {
            let endings = std::mem::take(&mut self.endings);
            let events = self.events;
            let added_at = event.from.is_none().then_some(event.at);
            *self = Self { endings, events, earlier_events: events - 1, added_at, ..Self::before(event) };
        }
        self.count_submissions(event);
        // A row that was closed by hand shows its ending only in the step that reopens it.
        if let Some(state) =
            event.from.filter(|from| from.status().is_closed() && !event.to.status().is_closed())
        {
            let text = event.detail("replaced").unwrap_or(&self.text).to_owned();
            self.endings.push(AttemptEnd { state, attempt: event.attempt.saturating_sub(1).max(1), text });
        }
        if let Some(text) = event.detail("text").or(event.detail("replaced").map(|_| "")) {
            self.text = text.to_owned();
            self.is_text_typed = event.action == Action::Seen;
        }
        if !is_pending(event.to) {
            self.endings.push(AttemptEnd {
                state: event.to,
                attempt: event.attempt.max(1),
                text: self.text.clone(),
            });
        }
        if matches!(event.action, Action::Submit | Action::Reconcile) {
            self.evidence = event.detail("evidence").map(str::to_owned);
        } else if event.attempt != self.latest.attempt {
            self.evidence = None;
        }
        for column in Column::CLEARED_BY_STEPS {
            self.written.extend(event.detail(column.name()).map(|text| (column, text.to_owned())));
        }
        if let Some(cells) = &event.row {
            self.cells.clone_from(cells);
            // Earlier releases logged a time of day without its date.
            if let Some(dated) =
                Time::with_date(self.cell(&Column::Spawned), Time::anchor(&event.at.to_string()))
            {
                self.cells.insert(Column::Spawned.name().to_owned(), dated);
            }
        }
        self.latest = event.latest();
    }

    /// Updates `submissions` for `event`.
    fn count_submissions(&mut self, event: &Event) {
        if event.attempt != self.latest.attempt {
            self.submissions = 0;
        } else if event.from == Some(State::Submitted) {
            // The first one may have been typed by hand, which leaves no event.
            self.submissions = self.submissions.max(1);
        }
        let changes_result = ["text", "replaced", "artifact", "replaced_artifact"]
            .iter()
            .any(|name| event.detail(name).is_some());
        if event.to == State::Submitted && (event.from != Some(State::Submitted) || changes_result) {
            self.submissions += 1;
        }
    }

    /// The Markdown of one of the row's cells.
    pub fn cell(&self, column: &Column) -> &str {
        self.cells.get(column.name()).map_or("", String::as_str)
    }

    pub fn brief(&self) -> Cow<'_, str> {
        unescape(self.cell(&Column::Brief))
    }

    pub fn has_brief(&self, brief: &str) -> bool {
        self.brief() == unescape(brief)
    }

    /// Whether `spawned`, a `spawned_at` cell, matches this row's.
    pub fn has_time(&self, spawned: &str) -> bool {
        match self.added_at {
            Some(added) if self.cells.is_empty() => Time::cells_match(&added.to_string(), spawned),
            _ => Time::cells_match(self.cell(&Column::Spawned), spawned),
        }
    }

    /// Whether a row with these `brief` and `spawned` cells is this same child. If both differ, a person has given
    /// the id to another.
    pub fn is_of(&self, brief: &str, spawned: &str) -> bool {
        self.cells.is_empty() || self.has_brief(brief) || self.has_time(spawned)
    }

    /// Whether a step, and not a person, wrote `text` into `column`.
    pub fn has_written(&self, column: &Column, text: &str) -> bool {
        if *column == Column::Result {
            self.text == text && !self.is_text_typed
        } else {
            self.written.get(column).is_some_and(|own| own == text)
        }
    }

    /// Whether an attempt once ended in the state of `standing`, with `text` as its result. A standing at attempt 1
    /// matches any attempt, since a marker may have lost its number.
    pub fn has_ended_as(&self, standing: Standing, text: &str) -> bool {
        let is_it = |ending: &AttemptEnd| {
            ending.state == standing.state
                && ending.text == text
                && (ending.attempt == standing.attempt || standing.attempt == 1)
        };
        self.endings.iter().any(is_it)
    }

    pub fn parent(&self) -> Option<Id> {
        Id::from_cell(self.cell(&Column::Parent))
    }

    /// The row as the latest event left it.
    pub fn record(&self, id: &Id) -> Record {
        let mut record = Record::new(id.clone(), self.parent());
        record.set(Column::Spawned, self.added_at.unwrap_or(self.latest.at).to_string());
        record.set_text(Column::Brief, "(brief not recorded)");
        for (name, markdown) in &self.cells {
            let column = Column::known(name).map(|(column, _)| column).filter(|column| column.name() == name);
            match column.unwrap_or_else(|| Column::Extra(name.as_str().into())) {
                Column::Id | Column::Parent | Column::Status | Column::Result => {}
                // Anyone can edit the history, so its text must not be able to leave its cell.
                column => record.set(column, escape_pipes(&one_line(markdown)).into_owned()),
            }
        }
        record.set_standing(self.standing(), &escape(&one_line(&self.text)));
        record
    }

    pub fn standing(&self) -> Standing {
        Standing { attempt: self.latest.attempt.max(1), ..Standing::first(self.latest.state) }
    }
}
