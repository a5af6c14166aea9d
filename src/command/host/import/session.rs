//! Imports one session: its rows first, then their receipts, and last the record that it is done.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

use super::Counts;
use super::facts::{Telling, Told};
use super::find::Source;
use super::rows::rows_of;
use crate::base::error::{Error, Result};
use crate::command::receipts::Receipts;
use crate::command::{Workspace, json};
use crate::family::op::Op;
use crate::family::op::observe::text::title_of;
use crate::family::op::observe::{Fact, Observation, View};
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::host::transcript::past::Past;
use crate::markdown::read::id::Id;
use crate::markdown::read::stamp::Stamp;
use crate::markdown::read::status::State;
use crate::store::side::gather::Gatherer;
use crate::store::side::imported::LastImport;
use crate::store::side::receipts::{Part, are_on};
use crate::store::side::{Side, state};
use crate::store::update::Update;
use crate::store::{fs, recall};

#[derive(Debug, Serialize)]
pub struct Conversation {
    pub host: &'static str,
    pub thread: String,
    #[serde(serialize_with = "json::path")]
    pub file: PathBuf,
    #[serde(flatten)]
    pub counts: Counts,
    /// The children whose transcripts famfile does not recognise. Their rows stay open.
    pub unrecognised: Vec<String>,
}

#[derive(Default)]
pub struct Outcome {
    pub conversation: Option<Conversation>,
    pub changed: bool,
    pub errors: Vec<Error>,
    pub warnings: Vec<Warning>,
}

pub fn import(source: &Source, workspace: &Workspace) -> Outcome {
    let mut outcome = Outcome::default();
    let result = fs::resolve(source.store.path())
        .and_then(|real| Importer { source, side: Side::of(&real), now: workspace.now() }.run(&mut outcome));
    outcome.errors.extend(result.err().map(|error| error.voiced(&workspace.voice(&source.store))));
    outcome
}

struct Importer<'a> {
    source: &'a Source,
    side: Side,
    now: Stamp,
}

impl Importer<'_> {
    fn run(&self, outcome: &mut Outcome) -> Result<()> {
        let Source { session, store, digest, .. } = self.source;
        let last = store.path().exists().then(|| self.side.last_import(&session.id));
        if last.as_ref().is_some_and(|last| last.files.as_ref() == Some(digest)) {
            outcome.conversation = Some(self.describe(&store.read()?, &HashSet::new()));
            return Ok(());
        }
        let mut past = Past::read(self.source.transcripts, session);
        outcome.errors.append(&mut past.errors);
        if past.children.is_empty() {
            return Ok(());
        }
        let (update, host_ids) = self.save_rows(&past, last.as_ref())?;
        (outcome.changed, outcome.warnings) = (update.changed, update.warnings.clone());
        let view = View::new(&update.family, Some(&self.source.conversation));
        let rows: Vec<Option<Child<'_>>> = host_ids.iter().map(|id| view.by_id(id.as_ref()?)).collect();
        if !store.is_dry() {
            self.keep_receipts(&past, &host_ids, &rows)?;
            // A child that seems to run goes silent with no change to any file.
            let is_settled = outcome.errors.is_empty()
                && past.children.iter().zip(&rows).all(|(child, row)| {
                    child.is_recognised()
                        && row.is_none_or(|row| !matches!(row.state(), State::Running | State::Submitted))
                });
            let mut children = last.map(|last| last.children).unwrap_or_default();
            children.extend(past.children.iter().map(|child| child.sighting.id.clone()));
            self.side.save_import(
                &session.id,
                &LastImport { files: is_settled.then(|| digest.clone()), children },
            )?;
        }
        let mut found = self.describe(&update.family, &rows.iter().flatten().map(|row| row.id()).collect());
        let moved: HashSet<&Id> = update.own_events().iter().map(|event| &event.id).collect();
        found.counts.added = moved.iter().filter(|id| update.before.get(id).is_none()).count();
        found.counts.updated = moved.len() - found.counts.added;
        let unrecognised = past.children.iter().zip(&rows).filter(|(child, _)| !child.is_recognised());
        found.unrecognised = unrecognised
            .filter_map(|(_, row)| Some(row.filter(|row| row.is_open())?.id().to_string()))
            .collect();
        outcome.conversation = Some(found);
        Ok(())
    }

    /// It also gives the name by which the family knows each child.
    fn save_rows(&self, past: &Past, last: Option<&LastImport>) -> Result<(Update, Vec<Option<String>>)> {
        let Source { host, store, conversation, written, top, .. } = self.source;
        let turns = past.children.iter().flat_map(|child| &child.turns);
        let active = turns.filter_map(|turn| turn.ended).max().or(*written).unwrap_or(self.now).min(self.now);
        // A family's age is its session's, unless something has changed it since.
        let before = store.read().ok();
        let saved = store.path().metadata().ok().as_ref().and_then(Stamp::of_file);
        let time = before
            .and_then(|family| family.document.last_updated())
            .max(saved)
            .map_or(active, |time| time.max(active));
        let title = past.prompt.as_deref().and_then(title_of).filter(|_| store.is_under_root());
        if title.is_some() && !store.is_dry() {
            // The title must be known for a prompt's before it is in the file.
            store.create_folder()?;
            self.side.note_host(host.name(), title.as_deref())?;
        }
        let mut host_ids = Vec::new();
        let update = store.clone().backdated_to(time.min(self.now)).update(|family| {
            let family = self.with_all_that_is_known(family, past);
            let view = View::new(&family, Some(conversation));
            let telling =
                Telling { view, now: self.now, written: *written, seen: last.map(|last| &last.children) };
            let Told { mut facts, host_ids: names } =
                telling.tell(&past.children, &rows_of(view, &past.children));
            host_ids = names;
            facts.extend(title.clone().filter(|_| last.is_none()).map(|title| (time, Fact::Titled(title))));
            let observe = |(at, fact)| {
                Op::Observe(Observation {
                    conversation: Some(conversation.clone()),
                    fact,
                    imported_at: Some(at),
                })
            };
            Ok(facts.into_iter().map(observe).collect())
        })?;
        if !store.is_dry() {
            // An import that was cut off may have saved the rows and no more.
            self.side.note_host(host.name(), None)?;
            state::note_project(top);
        }
        Ok((update, host_ids))
    }

    /// `family` with each row's note and history, and the notes of children whose rows are gone.
    fn with_all_that_is_known(&self, family: &Family, past: &Past) -> Family {
        let mut family = family.clone();
        let mut notes = Gatherer::new(&self.side, &mut family, Some(&self.source.conversation));
        notes.for_all_rows();
        past.children.iter().for_each(|child| notes.for_host_id(&child.sighting.id));
        let ids = family.all_rows().map(|row| row.id().clone()).collect();
        recall::for_rows(self.side.family(), &mut family, ids);
        family
    }

    fn keep_receipts(
        &self,
        past: &Past,
        host_ids: &[Option<String>],
        rows: &[Option<Child<'_>>],
    ) -> Result<()> {
        for ((child, host_id), row) in past.children.iter().zip(host_ids).zip(rows).filter(|_| are_on()) {
            let (Some(account), Some(host_id), Some(row)) = (&child.account, host_id, row) else { continue };
            let Some((receipt, details)) = account.receipt(&self.source.top) else { continue };
            let part = Part { host_id: host_id.clone(), bytes: child.bytes, receipt };
            if !self.side.has_receipt(row.id(), host_id, part.bytes) {
                self.side.keep_receipt(row.id(), part, details)?;
            }
        }
        Ok(())
    }

    /// Counts the session's rows: those `known`, and those whose notes say so.
    fn describe(&self, family: &Family, known: &HashSet<&Id>) -> Conversation {
        let Source { host, store, conversation, session, .. } = self.source;
        let (receipts, mut counts) = (Receipts::in_folder(self.side.clone()), Counts::default());
        let seen = self.side.last_import(&session.id).children;
        let is_its_own = |row: &Child<'_>| {
            let note = || self.side.note_of(*row);
            known.contains(row.id())
                || seen.contains(row.id().as_str())
                || (*conversation == session.id && note().conversation.as_ref() == Some(conversation))
        };
        for row in family.all_rows().filter(is_its_own) {
            counts.children += 1;
            counts.open += usize::from(row.is_open());
            counts.failed += usize::from(row.state() == State::Failed);
            counts.flagged += usize::from(!receipts.flags(row, true).is_empty());
        }
        Conversation {
            host: host.name(),
            thread: session.id.clone(),
            file: store.path().to_owned(),
            counts,
            unrecognised: Vec::new(),
        }
    }
}
