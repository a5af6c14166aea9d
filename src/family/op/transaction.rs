//! Applies a list of ops as one change, all or none.
//!
//! The ops stage their rows over one parse of the file, which is spliced and verified once at the end. A change to
//! the title or a field is the exception, and is spliced at once.

use std::sync::Arc;

use super::decision::{Decision, PendingChanges};
use super::put_back::put_back;
use super::ready::ReadyQueue;
use super::relations::Relations;
use super::{Applied, Op, OpContext, guard, stamp};
use crate::base::error::Result;
use crate::family::event::Event;
use crate::family::inputs::Inputs;
use crate::family::mentions;
use crate::family::note::NotesToSave;
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;
use crate::markdown::write::{self, Changes, head};

struct Transaction<'a> {
    /// The family as parsed, with the rows that the ops so far have changed lying over it.
    family: Family,
    context: &'a OpContext<'a>,
    inputs: Inputs<'a>,
    /// The queue for `start --ready`. It is built on first use, and dropped after a change that it cannot track.
    candidates: Option<ReadyQueue>,
    events: Vec<Event>,
    kept: NotesToSave,
    warnings: Vec<Warning>,
}

/// Applies `ops` in turn, each to the result of the last. An error says which of them failed.
pub fn apply_all(family: &Family, ops: &[Op], context: &OpContext<'_>) -> Result<Applied> {
    let mut transaction = Transaction::new(family, context);
    for (number, op) in ops.iter().enumerate() {
        let first_event = transaction.events.len();
        transaction.apply(op, context.now).map_err(|error| error.in_op(number))?;
        for event in &mut transaction.events[first_event..] {
            event.op = Some(number);
        }
    }
    transaction.finish()
}

/// The same for ops that have waited in a queue, each with the time at which it was meant to be applied.
pub fn apply_late(family: &Family, ops: &[(Timestamp, Op)], context: &OpContext<'_>) -> Result<Applied> {
    let mut transaction = Transaction::new(family, context);
    for (number, (at, op)) in ops.iter().enumerate() {
        transaction.apply(op, *at).map_err(|error| error.in_op(number))?;
    }
    transaction.finish()
}

/// The planned rows that could start now, in order.
pub fn ready_rows<'a>(family: &'a Family, inputs: &Inputs<'_>) -> Vec<Child<'a>> {
    let planned = family.rows().filter(|child| child.state() == State::Allocated && !child.is_doubtful());
    planned.filter(|&child| guard::readiness(child, inputs).is_ok()).collect()
}

impl<'a> Transaction<'a> {
    fn new(family: &Family, context: &'a OpContext<'a>) -> Self {
        Self {
            family: family.clone(),
            context,
            inputs: Inputs::new(context.files),
            candidates: None,
            events: Vec::new(),
            kept: NotesToSave::default(),
            warnings: Vec::new(),
        }
    }

    fn finish(mut self) -> Result<Applied> {
        self.write(Changes::default())?;
        Ok(Applied { family: self.family, events: self.events, kept: self.kept, warnings: self.warnings })
    }

    /// Applies `op` at the time `now`: restores the rows that it names if they were lost, decides it, and stages the
    /// result.
    fn apply(&mut self, op: &Op, now: Timestamp) -> Result<()> {
        let is_recalled = |id: &Id| self.family.witnesses.past.rows.contains_key(id);
        // Where the file is gone, an op on a child that a witness remembers starts a new one.
        let names_a_recalled_row =
            || op.named().iter().chain(&op.rows_to_put_back(&self.family)).any(is_recalled);
        if self.family.document.is_blank() && (op.creates() || names_a_recalled_row()) {
            let text = head::new_family(self.context.name, self.context.now);
            self.family = self.family.with_document(Document::parse(text)?)?;
        }
        self.family.document.check_writable()?;
        if let Op::StartReady(most_running) = op {
            return self.start_ready(*most_running);
        }
        let context = OpContext { now: op.own_time().unwrap_or(now), ..*self.context };
        let mut is_put_back = false;
        for id in op.rows_to_put_back(&self.family) {
            let mut decision = Decision::new(&self.family, &context, &self.inputs, op.action());
            if put_back(&mut decision, &id) {
                is_put_back = true;
                for (at, record) in decision.changes.rows {
                    self.family.stage(at, record)?;
                }
            }
        }
        let mut decision = Decision::new(&self.family, &context, &self.inputs, op.action());
        decision.is_put_back = is_put_back;
        decision.amends = op.amends();
        op.decide(&mut decision)?;
        let Decision { changes, events, warnings, .. } = decision;
        self.warnings.extend(warnings);
        let relations = op.related_row().and_then(|id| Some((id, self.relations_at_stake(id, &changes)?)));
        let PendingChanges { rows, remove, fields, title, listed, kept } = changes;
        for (id, note) in &kept.notes {
            Arc::make_mut(&mut self.family.notes).set(id, Some(note.clone()));
        }
        self.kept.extend(kept);
        for event in &events {
            Arc::make_mut(&mut self.family.witnesses.past).learn(event);
        }
        for (id, conversation) in listed {
            let listed = Arc::make_mut(&mut self.family.witnesses.listed);
            match conversation {
                Some(conversation) => listed.insert(id, conversation),
                None => listed.remove(&id),
            };
        }
        for (at, record) in rows {
            self.family.stage(at, record)?;
            if let Some(at) = at {
                self.inputs.forget(at);
            }
        }
        for at in remove {
            self.family.staged.remove(at);
        }
        // The queue can follow changes of state, but not changes to the tree, inputs or claims.
        let has_reshaped = is_put_back
            || matches!(op, Op::Observe(_))
            || (relations.is_some() && events.iter().any(|event| event.from.is_some()));
        if has_reshaped {
            self.candidates = None;
        }
        if let Some(candidates) = &mut self.candidates {
            events.iter().for_each(|event| candidates.learn(event, &self.family));
        }
        self.events.extend(events);
        if let Some((id, relations)) = relations {
            relations.check(&self.family, id)?;
        }
        // The ops that follow read the title and the fields from the text, so a change to those is written at once.
        if title.is_some() || !fields.is_empty() {
            self.write(Changes { fields, title, ..Changes::default() })?;
        }
        Ok(())
    }

    /// The present relations of the row `id`, if `changes` give it another parent, inputs or claims.
    fn relations_at_stake(&self, id: &Id, changes: &PendingChanges) -> Option<Relations> {
        let (_, new) = changes.rows.iter().find(|(_, record)| record.id == *id)?;
        let Some(child) = self.family.get(id) else { return Some(Relations::default()) };
        let old = child.record();
        let differs = |column: &Column| old.get(column) != new.get(column);
        (old.parent != new.parent || differs(&Column::After) || differs(&Column::Owns))
            .then(|| Relations::of(child))
    }

    /// Starts planned rows in order while fewer than `most_running` are running. Each start takes claims, so each row
    /// is checked only after those before it have started.
    fn start_ready(&mut self, most_running: Option<usize>) -> Result<()> {
        self.candidates.get_or_insert_with(|| ReadyQueue::of(&self.family)).begin();
        loop {
            let candidates = self.candidates.get_or_insert_with(|| ReadyQueue::of(&self.family));
            if most_running.is_some_and(|most| candidates.running >= most) {
                return Ok(());
            }
            let Some(id) = candidates.next(&self.family, &self.inputs) else { return Ok(()) };
            self.apply(&Op::Start(id, None), self.context.now)?;
        }
    }

    /// Splices the staged rows into the text, along with the title and fields in `head`, and parses the result.
    fn write(&mut self, head: Changes) -> Result<()> {
        let document = &self.family.document;
        let mut changes =
            Changes { fields: head.fields, title: head.title, ..self.family.staged.changes(document) };
        if changes.is_empty() && self.family.staged.is_empty() {
            return Ok(());
        }
        changes.fields.extend(stamp(document, self.context.now));
        self.family = mentions::with_new_rows(&self.family, write::apply(document, changes)?)?;
        self.inputs = Inputs::new(self.context.files);
        self.candidates = None;
        Ok(())
    }
}
