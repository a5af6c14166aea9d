//! Loads the notes that a host's facts need.
//!
//! Each child that a host reported has a note in a file of its own, with its ids and aliases. Ops work in memory, so
//! every note that one may ask for must be loaded first. No others are, so that a hook's time does not grow with the
//! family.

use std::collections::HashSet;
use std::sync::Arc;

use super::Sidecar;
use crate::family::lookup;
use crate::family::op::Op;
use crate::family::op::observe::text::{as_task_name, planned_id, row_id};
use crate::family::op::observe::{ChildInfo, ChildSelector, ConversationRows, Fact, lacks_brief};
use crate::family::{Child, Family};
use crate::markdown::read::id::Id;

/// Loads notes into a family.
pub struct Gatherer<'a> {
    sidecar: &'a Sidecar,
    family: &'a mut Family,
    conversation: Option<String>,
    /// The groups of rows that have been gone through.
    done: HashSet<Rows>,
    /// The aliases that the facts so far will have added by the time that later ones ask for them.
    announced: HashSet<String>,
}

/// A group of rows: the open ones with their ancestors, all in the family file, or those and the archive too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rows {
    Open,
    Live,
    All,
}

impl<'a> Gatherer<'a> {
    pub fn new(sidecar: &'a Sidecar, family: &'a mut Family, conversation: Option<&'a str>) -> Self {
        Arc::make_mut(&mut family.notes).folder =
            sidecar.folder.file_name().map(|name| name.to_string_lossy().into_owned());
        Self {
            sidecar,
            family,
            conversation: conversation.map(str::to_owned),
            done: HashSet::new(),
            announced: HashSet::new(),
        }
    }

    /// Loads the notes that the facts in `ops` need.
    pub fn for_ops<'o>(&mut self, ops: impl Iterator<Item = &'o Op>) {
        for op in ops {
            if let Op::Observe(observation) = op {
                self.conversation.clone_from(&observation.conversation);
                self.for_fact(&observation.fact);
            }
        }
    }

    fn for_fact(&mut self, fact: &Fact) {
        match fact {
            Fact::Exists(child) | Fact::Described(child) | Fact::Corrected(child) => self.for_sighting(child),
            Fact::Withdrawn(id) => self.for_host_id(id),
            Fact::Returned(child) | Fact::Mentioned(child) => {
                self.for_alias(if matches!(fact, Fact::Returned(_)) {
                    &child.id
                } else {
                    child.aliases.first().unwrap_or(&child.id)
                });
                self.for_sighting(child);
            }
            Fact::Did(activity) => self.for_who(&activity.who),
            Fact::OnlyRunning(listed) => {
                self.for_open_rows();
                listed.iter().for_each(|who| self.for_who(who));
            }
            Fact::SessionEnded { .. } => self.for_open_rows(),
            Fact::Titled(_) => {}
        }
    }

    /// Loads the notes by which `child` can be matched to a row: its own, a planned row's and its parent's.
    pub fn for_sighting(&mut self, child: &ChildInfo) {
        for host_id in [&child.id].into_iter().chain(child.aliases.first()) {
            self.for_host_id(host_id);
        }
        if let Some(planned) = child.brief.as_deref().and_then(planned_id) {
            self.load(&planned.into());
        } else if child.task_name.is_some() {
            self.for_rows(Rows::Live);
        }
        if child.same_as.is_some() {
            self.for_open_rows();
        }
        child.parent.iter().for_each(|parent| self.for_who(parent));
        self.announced.extend(child.aliases.iter().cloned());
    }

    /// Loads the notes of the rows that `who` may mean.
    fn for_who(&mut self, who: &ChildSelector) {
        match who {
            ChildSelector::Id(host_id) => self.for_host_id(host_id),
            ChildSelector::Alias(alias) => self.for_alias(alias),
            ChildSelector::Below(host_id) | ChildSelector::Submitted { parent: Some(host_id), .. } => {
                self.for_host_id(host_id);
                self.for_open_rows();
            }
            ChildSelector::Only(_) | ChildSelector::Submitted { .. } | ChildSelector::Background => {
                self.for_open_rows()
            }
        }
    }

    /// Loads the notes of the row of the child `host_id`, and of the planned row that it may have taken.
    pub fn for_host_id(&mut self, host_id: &str) {
        let id = row_id(host_id);
        self.load(&id);
        let taken = self
            .family
            .notes
            .get(&id)
            .and_then(|note| note.planned_row.as_deref().or(note.same_row.as_deref()))
            .map(Id::from);
        let worked_on = self.family.get(&id).is_none().then(|| lookup::worked_on_by(self.family, &id));
        let ids: Vec<Id> = worked_on.into_iter().flatten().map(|row| row.id().clone()).chain(taken).collect();
        ids.iter().for_each(|id| self.load(id));
    }

    /// Loads the notes among which `alias` is looked for. Those of the archive are read only if no row in the family
    /// file has it.
    fn for_alias(&mut self, alias: &str) {
        self.for_rows(Rows::Live);
        if !self.announced.contains(alias) && self.view().by_alias(alias).is_none() {
            self.for_rows(Rows::All);
        }
    }

    /// The notes of the open rows and of their ancestors.
    pub fn for_open_rows(&mut self) {
        self.for_rows(Rows::Open);
    }

    pub fn for_live_rows(&mut self) {
        self.for_rows(Rows::Live);
    }

    pub fn for_all_rows(&mut self) {
        self.for_rows(Rows::All);
    }

    /// Loads the notes of a group of `rows`, and indexes those rows by their briefs and task names.
    fn for_rows(&mut self, rows: Rows) {
        if !self.done.insert(rows) {
            return;
        }
        let children: Vec<Child<'_>> = match rows {
            Rows::Open => {
                let open = self.family.rows().filter(|child| child.is_open());
                let mut seen = HashSet::new();
                open.flat_map(|child| child.ancestors().chain([child]))
                    .filter(|row| seen.insert(row.id()))
                    .collect()
            }
            Rows::Live => self.family.rows().collect(),
            Rows::All => self.family.all_rows().collect(),
        };
        let named: Vec<(Id, String)> =
            children.iter().map(|child| (child.id().clone(), child.brief().into_owned())).collect();
        for (id, brief) in named {
            self.load(&id);
            let notes = Arc::make_mut(&mut self.family.notes);
            notes.add_name(&id, &brief);
            notes.add_name(&id, &as_task_name(&id));
        }
        let view = self.view();
        let is_nameless = |child: Child<'_>| lacks_brief(child) && !view.is_anothers(&view.note(child));
        if rows == Rows::All && self.family.all_rows().any(is_nameless) {
            Arc::make_mut(&mut self.family.notes).has_nameless_row = true;
        }
    }

    fn load(&mut self, id: &Id) {
        if !self.family.notes.has_loaded(id) {
            let note = self.sidecar.saved_note(id).or_else(|| {
                let is_known = self.family.get(id).is_some() || self.sidecar.remembered_open().contains(id);
                if is_known { self.sidecar.note_of_row(id) } else { None }
            });
            Arc::make_mut(&mut self.family.notes).set(id, note);
        }
    }

    /// The family as the conversation sees it, with the notes that are loaded.
    pub fn view(&self) -> ConversationRows<'_> {
        ConversationRows::new(self.family, self.conversation.as_deref())
    }
}
