//! The state folder as a witness: it remembers the row of each host's child, and which of them are open.
//!
//! This is for a work tree that has been wiped, as by `git clean -xfd`, which takes the table and the history together.
//! A sandboxed agent or an editor can close a row without the state folder hearing of it, so it is asked only about a
//! child of which the history knows nothing, and whose row is gone or shows an earlier attempt.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use serde::{Deserialize, Serialize};

use super::private_folder::{PrivateFolder, not_kept};
use super::{Sidecar, last_line};
use crate::base::error::Result;
use crate::base::names::file_stem;
use crate::family::event::{Action, Event, cells_of};
use crate::family::note::Note;
use crate::family::{Child, Family};
use crate::markdown::read::id::Id;
use crate::markdown::read::timestamp::Timestamp;
use crate::store::fs::{self, private};

const ROW_ENDING: &str = ".row.json";
/// The ids of the open children. There is no such file while none is open.
const OPEN: &str = "open.json";

#[derive(Serialize, Deserialize)]
pub(super) struct RememberedRow {
    /// An event that would add the row as it last was.
    pub event: Event,
    pub note: Note,
}

fn row_file(id: &Id) -> String {
    file_stem(id.as_str()) + ROW_ENDING
}

impl PrivateFolder {
    pub fn has_open_children(&self) -> bool {
        self.path().join(OPEN).exists()
    }

    pub fn has_row(&self, id: &Id) -> bool {
        self.path().join(row_file(id)).exists()
    }
}

impl Sidecar {
    /// The host's children that were open at the last write which could reach the state folder.
    pub fn remembered_open(&self) -> BTreeSet<Id> {
        let ids: Vec<String> =
            self.in_state_folder(OPEN).find_map(|path| last_line(&path)).unwrap_or_default();
        ids.iter().map(|id| id.as_str().into()).collect()
    }

    pub(super) fn remembered_row(&self, id: &Id) -> Option<RememberedRow> {
        self.in_state_folder(&row_file(id)).find_map(|path| last_line(&path))
    }

    /// An event that would add the row `id` as it last was, if `family` has lost that row or its latest attempt.
    pub fn lost_row(&self, family: &Family, id: &Id) -> Option<Event> {
        let event = self.remembered_row(id)?.event;
        family.get(id).is_none_or(|child| child.attempt() < event.attempt).then_some(event)
    }

    /// Brings the state folder up to date with `family`, after a write at `now` that had events for the ids in `moved` and
    /// saved notes for those in `noted`. The caller holds the family's lock.
    pub fn remember(&self, family: &Family, moved: &[&Id], noted: &[&Id], now: Timestamp) -> Result<()> {
        if !self.folder.is_dir() && !self.has_private_folder() {
            return Ok(());
        }
        let was_open = self.remembered_open();
        let mut ids: BTreeSet<&Id> = moved.iter().copied().collect();
        // A person or a sandboxed agent may have closed a row meanwhile.
        let is_closed = |id: &&Id| family.get(id).is_some_and(|child| child.status().is_closed());
        for id in was_open.iter().filter(is_closed).chain(noted.iter().copied()) {
            // Only an event may make the state folder forget a row that the family has lost.
            if !ids.contains(id) && self.lost_row(family, id).is_none() {
                ids.insert(id);
            }
        }
        let save = || {
            let mut open = was_open.clone();
            for id in ids {
                open.remove(id);
                if self.remember_row(id, family.get(id), now)? {
                    open.insert(id.clone());
                }
            }
            if open == was_open {
                return Ok(());
            }
            let path = self.create_private_folder()?.join(OPEN);
            if open.is_empty() {
                fs::remove_file(&path)
            } else {
                private::replace(&path, &serde_json::to_vec(&open)?)
            }
        };
        save().map_err(|cause| not_kept("the list of open children", &cause))
    }

    /// Remembers the row of `child` if a host has worked on it, and forgets `id` if it has no row. True if it is open.
    fn remember_row(&self, id: &Id, child: Option<Child<'_>>, now: Timestamp) -> io::Result<bool> {
        let Some(child) = child else {
            if let Some(folders) = self.private_folders() {
                let _ = fs::remove_file(&folders.own.path().join(row_file(id)));
            }
            return Ok(false);
        };
        let note = self.note_of(child);
        if note.conversation.is_none() {
            return Ok(false);
        }
        let event = Event {
            at: now,
            id: id.clone(),
            action: Action::Hook,
            from: None,
            to: child.state(),
            attempt: child.attempt(),
            epoch: child.family.document.epoch(),
            details: BTreeMap::from([("text".to_owned(), child.result().unwrap_or_default().into())]),
            row: Some(cells_of(&child.record(), child.spawned_at())),
            op: None,
        };
        let path = self.create_private_folder()?.join(row_file(id));
        private::replace(&path, &serde_json::to_vec(&RememberedRow { event, note })?)?;
        Ok(!child.status().is_closed())
    }
}
