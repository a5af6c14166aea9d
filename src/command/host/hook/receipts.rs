//! Keeps the receipt of each child that has ended or is lost. The rows are saved by then, and the lock is free.

use std::collections::BTreeSet;

use super::conversation::Conversation;
use crate::base::error::Result;
use crate::family::op::observe::{Activity, ChildActivity, ConversationRows, Fact, Observation};
use crate::host::hook_event::HookEvent;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::store::privacy::create_family_folder;
use crate::store::sidecar::receipts::are_on;
use crate::store::update::Update;
use crate::view::receipts::read_anew;

impl Conversation {
    /// Keeps receipts for the rows that `update` changed, and for those of which the `observations` brought news.
    pub fn keep_receipts(&self, update: &Update, observations: &[Observation]) -> Result<()> {
        let Some(reader) = self.reader().filter(|reader| reader.bookmarks.is_some()) else { return Ok(()) };
        let view = ConversationRows::new(&update.family, Some(&self.id));
        let subjects = observations.iter().filter_map(|observation| view.by_id(observation.fact.subject()?));
        let ids: BTreeSet<&Id> =
            update.events.iter().map(|event| &event.id).chain(subjects.map(|child| child.id())).collect();
        for child in ids.into_iter().filter_map(|id| update.family.get(id)) {
            if matches!(child.state(), State::Running | State::Allocated) {
                continue;
            }
            let note = self.sidecar.note_of(child);
            let kept = self.sidecar.receipt_parts(child.id());
            if view.is_own(&note)
                && let Some((part, details)) =
                    read_anew(reader, &note, &kept, || self.workspace.project.top.clone())
            {
                self.sidecar.keep_receipt(child.id(), part, details)?;
            }
        }
        Ok(())
    }

    /// Adds the event's lines to the transcripts that famfile keeps for this host, and tells each row where its own is.
    pub fn keep_log(&self, hook_event: &mut HookEvent) -> Result<()> {
        let has_rows = || {
            hook_event.facts.iter().any(|fact| matches!(fact, Fact::Exists(_))) || self.store.path().exists()
        };
        if hook_event.log.is_empty() || !are_on() || self.store.is_dry() || !has_rows() {
            return Ok(());
        }
        create_family_folder(&self.store)?;
        for (id, line) in std::mem::take(&mut hook_event.log) {
            let transcript = Some(self.sidecar.log_call(&id, &line)?.to_string_lossy().into_owned());
            if hook_event
                .facts
                .iter()
                .any(|fact| matches!(fact, Fact::Exists(child) if child.id == id && child.brief.is_some()))
            {
                hook_event
                    .facts
                    .push(ChildActivity { transcript, ..ChildActivity::of(&id, Activity::Unchanged) }.into());
            }
        }
        Ok(())
    }
}
