//! Imports one session: its rows first, then their receipts, and last the record that it is done.
//!
//! A kill between those steps loses nothing: without the record, the next import reads the session again.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::ImportCounts;
use super::find::SessionSource;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::count;
use crate::command::Workspace;
use crate::command::host::reconcile::author::authors;
use crate::command::host::reconcile::{ReconcileMode, Reconciled, Reconciler};
use crate::family::op::Op;
use crate::family::op::observe::text::title_of;
use crate::family::op::observe::{ConversationRows, Fact, Observation};
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::host::account::Account;
use crate::host::transcript::reader::Reader;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;
use crate::store::privacy::create_family_folder;
use crate::store::sidecar::gather::Gatherer;
use crate::store::sidecar::imported::LastImport;
use crate::store::sidecar::receipts::{ReceiptPart, are_on};
use crate::store::sidecar::{Sidecar, state};
use crate::store::update::Update;
use crate::store::{fs, recall};
use crate::view::receipts::Receipts;

#[derive(Debug, Serialize)]
pub struct ImportedConversation {
    pub host: &'static str,
    pub thread: String,
    #[serde(serialize_with = "json::path")]
    pub file: PathBuf,
    #[serde(flatten)]
    pub counts: ImportCounts,
    /// The children whose transcripts famfile does not recognise. Their rows stay open.
    pub unrecognised: Vec<String>,
    /// For `doctor`: when its latest child was started, and whether a hook has recorded any of them.
    #[serde(skip)]
    pub last_spawn: Option<Timestamp>,
    #[serde(skip)]
    pub has_row_from_hooks: bool,
}

#[derive(Default)]
pub struct SessionOutcome {
    pub conversation: Option<ImportedConversation>,
    pub changed: bool,
    pub old_layout: Option<PathBuf>,
    pub errors: Vec<Error>,
    pub warnings: Vec<Warning>,
}

/// Imports the session `source`. Any error is in the outcome, so that other sessions can go on.
pub fn import(source: &SessionSource, workspace: &Workspace) -> SessionOutcome {
    let mut outcome = SessionOutcome::default();
    let result = fs::resolve(source.store.path()).and_then(|real| {
        Importer { source, sidecar: Sidecar::of(&real), now: workspace.now() }.run(&mut outcome)
    });
    outcome
        .errors
        .extend(result.err().map(|error| error.with_call_style(&workspace.call_style(&source.store))));
    outcome
}

fn not_understood(root: &Path, lines: u64) -> Error {
    let lines = count(usize::try_from(lines).unwrap_or(usize::MAX), "line");
    Error::usage(format!("famfile does not understand {lines} that may tell of children"))
        .in_file(root)
        .hint("the rest of the session is imported; `--since` leaves out old sessions")
}

struct Importer<'a> {
    source: &'a SessionSource,
    sidecar: Sidecar,
    now: Timestamp,
}

impl Importer<'_> {
    fn run(&self, outcome: &mut SessionOutcome) -> Result<()> {
        let SessionSource { session, store, digest, .. } = self.source;
        let last = store.path().exists().then(|| self.sidecar.last_import(&session.id));
        if last.as_ref().is_some_and(|last| last.files.as_ref() == Some(digest)) {
            outcome.conversation = Some(self.describe(&store.read()?, &HashSet::new()));
            return Ok(());
        }
        let mut account =
            Account::of_session(Reader { host: self.source.transcripts, bookmarks: None }, session);
        outcome.errors.append(&mut account.errors);
        if let Some(root) = session.files().next() {
            outcome
                .errors
                .extend((account.unread_lines > 0).then(|| not_understood(root, account.unread_lines)));
            outcome.old_layout = account.has_unattributed_lines.then(|| root.clone());
        }
        let may_have_invented_rows = last.as_ref().is_some_and(|last| !last.children.is_empty());
        if account.children.is_empty() && !may_have_invented_rows {
            return Ok(());
        }
        let (mut update, reconciled) = self.save_rows(&account, last.as_ref())?;
        let mut moved: HashSet<Id> = update.own_events().iter().map(|event| event.id.clone()).collect();
        let added = moved.extract_if(|id| update.before.get(id).is_none()).count();
        outcome.changed = update.changed;
        outcome.warnings = update.warnings.clone();
        // It is too late to keep work of the past from being done twice.
        outcome.warnings.retain(|warning| !matches!(warning, Warning::SameBrief { .. }));
        if reconciled.needs_second_pass && !store.is_dry() {
            update = self.save_rows(&account, last.as_ref())?.0;
        }
        let host_ids = reconciled.host_ids;
        let view = ConversationRows::new(&update.family, Some(&self.source.conversation));
        let rows: Vec<Option<Child<'_>>> = host_ids.iter().map(|id| view.by_id(id.as_ref()?)).collect();
        if !store.is_dry() {
            self.keep_receipts(&account, &host_ids, &rows)?;
            // A running child becomes lost as time passes, even if no file changes, so its session must be read again.
            let is_settled = outcome.errors.is_empty()
                && account.children.iter().zip(&rows).all(|(child, row)| {
                    child.is_recognised() && row.is_none_or(|row| row.state() != State::Running)
                });
            let mut children = last.map(|last| last.children).unwrap_or_default();
            children.extend(account.children.iter().map(|child| child.child_info.id.clone()));
            self.sidecar.save_import(
                &session.id,
                &LastImport { files: is_settled.then(|| digest.clone()), children },
            )?;
        }
        let mut found = self.describe(&update.family, &rows.iter().flatten().map(|row| row.id()).collect());
        found.counts.added = added;
        found.counts.updated = moved.len();
        let unrecognised = account.children.iter().zip(&rows).filter(|(child, _)| !child.is_recognised());
        found.unrecognised = unrecognised
            .filter_map(|(_, row)| Some(row.filter(|row| row.is_open())?.id().to_string()))
            .collect();
        outcome.conversation = Some(found);
        Ok(())
    }

    /// Compares `account` with the family under its lock, and saves the differences. `last` is what the last import
    /// saw.
    fn save_rows(&self, account: &Account, last: Option<&LastImport>) -> Result<(Update, Reconciled)> {
        let SessionSource { host, store, conversation, written, top, .. } = self.source;
        let turns = account.children.iter().flat_map(|child| &child.turns);
        let active = turns.filter_map(|turn| turn.ended).max().or(*written).unwrap_or(self.now).min(self.now);
        // A family's age is its session's, unless something has changed it since.
        let before = store.read().ok();
        let saved = store.path().metadata().ok().as_ref().and_then(Timestamp::of_file);
        let time = before
            .and_then(|family| family.document.last_updated())
            .max(saved)
            .map_or(active, |time| time.max(active));
        let title = if store.is_under_root() { account.title.as_deref().and_then(title_of) } else { None };
        if title.is_some() && !store.is_dry() {
            // The title must be known for a prompt's before it is in the file.
            create_family_folder(store)?;
            self.sidecar.note_host(host.name(), title.as_deref())?;
        }
        let mut reconciled = Reconciled::default();
        let update = store.clone().backdated_to(time.min(self.now)).update(|family| {
            let family = self.with_all_that_is_known(family, account);
            let view = ConversationRows::new(&family, Some(conversation));
            let authors = authors(self.sidecar.family(), view);
            let mode = ReconcileMode::Import {
                written: *written,
                seen: last.map(|last| &last.children),
                authors: &authors,
            };
            reconciled = Reconciler { view, now: self.now, mode }.reconcile(account);
            let mut facts = std::mem::take(&mut reconciled.facts);
            if last.is_none() {
                facts.extend(title.clone().map(|title| (time, Fact::Titled(title))));
            }
            let observe = |(at, fact)| {
                Op::Observe(Observation {
                    conversation: Some(conversation.clone()),
                    host: Some(host.name().to_owned()),
                    fact,
                    imported_at: Some(at),
                })
            };
            Ok(facts.into_iter().map(observe).collect())
        })?;
        if !store.is_dry() {
            // An import that was cut off may have saved the rows and no more.
            self.sidecar.note_host(host.name(), None)?;
            state::note_project(top);
        }
        Ok((update, reconciled))
    }

    /// `family` with each row's note and history, and the notes of children whose rows are gone.
    fn with_all_that_is_known(&self, family: &Family, account: &Account) -> Family {
        let mut family = family.clone();
        let mut notes = Gatherer::new(&self.sidecar, &mut family, Some(&self.source.conversation));
        notes.for_all_rows();
        for child in &account.children {
            [&child.child_info.id].into_iter().chain(&child.other_ids).for_each(|id| notes.for_host_id(id));
        }
        recall::for_all_rows(self.sidecar.family(), &mut family);
        family
    }

    fn keep_receipts(
        &self,
        account: &Account,
        host_ids: &[Option<String>],
        rows: &[Option<Child<'_>>],
    ) -> Result<()> {
        if !are_on() {
            return Ok(());
        }
        for ((child, host_id), row) in account.children.iter().zip(host_ids).zip(rows) {
            let (Some(log), Some(host_id), Some(row)) = (&child.log, host_id, row) else { continue };
            let Some((receipt, details)) = log.receipt(&self.source.top) else { continue };
            let part = ReceiptPart { host_id: host_id.clone(), bytes: child.bytes, receipt };
            if !self.sidecar.receipt_parts(row.id()).contains(&part) {
                self.sidecar.keep_receipt(row.id(), part, details)?;
            }
        }
        Ok(())
    }

    /// Counts the session's rows: those `known`, and those whose notes say so.
    fn describe(&self, family: &Family, known: &HashSet<&Id>) -> ImportedConversation {
        let SessionSource { host, store, conversation, session, .. } = self.source;
        let receipts = Receipts::in_folder(self.sidecar.clone());
        let mut counts = ImportCounts::default();
        let seen = self.sidecar.last_import(&session.id).children;
        let is_its_own = |row: &Child<'_>| {
            let note = || self.sidecar.note_of(*row);
            known.contains(row.id())
                || seen.contains(row.id().as_str())
                || (*conversation == session.id && note().conversation.as_ref() == Some(conversation))
        };
        let rows: Vec<Child<'_>> = family.all_rows().filter(is_its_own).collect();
        let is_from_hooks = |&row: &Child<'_>| {
            let note = self.sidecar.note_of(row);
            note.host_id.is_some() && !note.is_imported
        };
        for &row in &rows {
            counts.children += 1;
            counts.open += usize::from(row.is_open());
            counts.failed += usize::from(matches!(row.state(), State::Failed | State::Partial));
            counts.flagged += usize::from(!receipts.flags(row, true).is_empty());
        }
        ImportedConversation {
            host: host.name(),
            thread: session.id.clone(),
            file: store.path().to_owned(),
            counts,
            unrecognised: Vec::new(),
            last_spawn: rows.iter().filter_map(|row| row.spawned_at()).max(),
            has_row_from_hooks: rows.iter().any(is_from_hooks),
        }
    }
}
