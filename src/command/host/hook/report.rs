//! The report of one hook call: what it recorded, and what the user and the model are to be told.

use std::cell::LazyCell;
use std::collections::HashSet;

use serde::Serialize;

use crate::base::advice::CallStyle;
use crate::command::Report;
use crate::command::check::CheckReport;
use crate::command::written::{closed_the_last, open_count};
use crate::family::event::Action;
use crate::family::receipt::Flag;
use crate::family::warning::Warning;
use crate::host::Host;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::store::sidecar::Sidecar;
use crate::store::update::Update;
use crate::view::gate::doubt_warnings;
use crate::view::receipts::Receipts;
use crate::view::row::RowView;

#[derive(Default, Serialize)]
pub struct HookReport {
    /// `None` if the command line named no host that is known.
    #[serde(skip)]
    pub host: Option<Host>,
    /// Empty if it could not be told.
    pub event: String,
    pub is_dry: bool,
    /// The last change to each of the first rows that changed.
    pub changes: Vec<RowChange>,
    /// How many rows are open after those changes.
    pub open: usize,
    /// The phrase of `check`, if they closed the last child.
    pub closing_phrase: Option<String>,
    pub warnings: Vec<Warning>,
    /// Why nothing was recorded.
    pub failure: Option<String>,
    pub context: Option<StartContext>,
    pub verdict: Option<StopVerdict>,
    pub twin: Option<DuplicateBrief>,
    /// Whether the model is told of the changed rows' flags too.
    pub tells_flags: bool,
    /// The path and the text of a family that this event has made.
    pub created: Option<(String, String)>,
    /// Why the child that is about to be started must not be.
    pub refusal: Option<String>,
}

#[derive(Serialize)]
pub struct RowChange {
    pub action: Action,
    pub row: RowView,
    pub flags: Vec<Flag>,
}

#[derive(Serialize)]
pub struct StartContext {
    pub path: String,
    /// The thread that names the family, if one does.
    pub thread: Option<String>,
    /// Whether the agent's shell has the path.
    pub is_exported: bool,
    pub digest: Option<String>,
}

#[derive(Serialize)]
pub struct StopVerdict {
    pub checked: CheckReport,
    pub failed: Vec<RowView>,
    /// The open rows for which the agent is held back.
    pub unwatched: Vec<RowView>,
    /// Whether it is held back because queued events may tell of a child that has no row yet.
    pub waits_for_queue: bool,
}

#[derive(Serialize)]
pub struct DuplicateBrief {
    pub child: Id,
    pub twin: Id,
}

impl Report for HookReport {}

impl HookReport {
    pub fn new(host: Option<Host>, event: Option<&str>, is_dry: bool) -> Self {
        Self { host, event: event.unwrap_or_default().to_owned(), is_dry, ..Self::default() }
    }

    /// Adds the rows that `update` changed, and its warnings with their advice spelt in `call_style`.
    pub(super) fn add(&mut self, update: &Update, call_style: &CallStyle) {
        const SHOWN: usize = 10;
        let family = &update.family;
        let mut seen = HashSet::new();
        let mut changes = Vec::new();
        let receipts = LazyCell::new(|| Receipts::in_folder(Sidecar::of(&update.real)));
        for event in update.events.iter().rev().filter(|event| seen.insert(&event.id)) {
            let Some(child) = family.get(&event.id) else { continue };
            // Outside review, a submitted result is about to be delivered, which will be the news.
            if changes.len() < SHOWN && (child.state() != State::Submitted || child.needs_review()) {
                let flags =
                    if child.state() == State::Running { Vec::new() } else { receipts.flags(child, false) };
                changes.push(RowChange { action: event.action.clone(), row: child.into(), flags });
            }
        }
        self.changes.extend(changes.into_iter().rev());
        self.warnings
            .extend(update.warnings.iter().map(|warning| warning.clone().with_call_style(call_style)));
        if update.changed && update.before.document.is_blank() && !self.is_dry {
            self.created = Some((update.real.display().to_string(), family.text().to_owned()));
        }
        if update.changed {
            self.open = open_count(family);
            self.closing_phrase = closed_the_last(update);
            let doubts = doubt_warnings(&family.live_doubts(), family, &update.real, call_style);
            self.warnings.extend(doubts.into_iter().take(1));
        }
    }
}
