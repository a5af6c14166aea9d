//! Finds the rows that a host's report is about.
//!
//! A host names a child by an id, an alias or its brief. Apart from an id, a name matches only rows of the same
//! conversation or of none, so that conversations which share a family do not end each other's children.

use std::collections::HashSet;

use super::fact::ChildSelector;
use super::text::row_id;
use crate::family::lookup;
use crate::family::note::Note;
use crate::family::{Child, Family};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

/// How the history marks a step that `import` made, and one that a hook made.
pub const FROM_TRANSCRIPT: &str = "the child's transcript";
pub const FROM_HOOK: &str = "the host's report";

/// A family as one conversation sees it.
#[derive(Clone, Copy)]
pub struct ConversationRows<'a> {
    pub family: &'a Family,
    pub conversation: Option<&'a str>,
    /// The name of the conversation's host, where facts are being applied.
    pub host: Option<&'a str>,
    /// Whether the facts come from transcripts, and not from hooks.
    pub is_import: bool,
}

impl<'a> ConversationRows<'a> {
    pub fn new(family: &'a Family, conversation: Option<&'a str>) -> Self {
        Self { family, conversation, host: None, is_import: false }
    }

    /// What is kept of the row's present attempt.
    pub fn note(self, child: Child<'_>) -> Note {
        Note::of(child, self.family.notes.get(child.id()))
    }

    /// The rows that may have `name` as an alias, as their brief or as their task's name. Folded ones come first.
    pub fn candidates(self, name: &str) -> Vec<Child<'a>> {
        let mut rows: Vec<Child<'a>> =
            self.family.notes.named(name).filter_map(|id| self.family.get(id)).collect();
        rows.sort_by_key(|child| (!child.is_archived(), child.at));
        rows
    }

    /// The rows that `who` selects.
    pub fn rows(self, who: &ChildSelector) -> Vec<Child<'a>> {
        match who {
            ChildSelector::Id(id) => Vec::from_iter(self.by_id(id)),
            ChildSelector::Alias(alias) => Vec::from_iter(self.by_alias(alias)),
            ChildSelector::Only(name) => {
                Some(self.open_named(name)).filter(|open| open.len() == 1).unwrap_or_default()
            }
            ChildSelector::Submitted { parent, alias } => {
                let mut rows = self.submitted_to(parent.as_deref());
                rows.retain(|&child| alias.as_ref().is_none_or(|alias| self.is_named(child, alias)));
                rows
            }
            ChildSelector::Below(id) => self.by_id(id).map(|top| self.ending_with(top)).unwrap_or_default(),
            ChildSelector::Background => {
                self.family.rows().filter(|&child| self.runs_in_background(child)).collect()
            }
        }
    }

    fn runs_in_background(self, child: Child<'_>) -> bool {
        let note = self.note(child);
        child.state() == State::Running && note.outlives_parent && self.is_own(&note)
    }

    /// The row of the host's child: the one with its id, or the planned one that it has taken.
    pub fn by_id(self, host_id: &str) -> Option<Child<'a>> {
        let id = row_id(host_id);
        let taken = || {
            let row = self.family.get(&self.family.notes.get(&id)?.planned_row.as_deref()?.into())?;
            let note = self.note(row);
            (note.host_id.as_deref() == Some(host_id) && note.attempt.has_child).then_some(row)
        };
        self.family
            .get(&id)
            .or_else(|| lookup::worked_on_by(self.family, &id).first().copied())
            .or_else(taken)
            .or_else(|| self.by_second_id(&id))
    }

    /// The row of a child whose other id is `id`.
    pub fn by_second_id(self, id: &Id) -> Option<Child<'a>> {
        self.family.get(&self.family.notes.get(id)?.same_row.as_deref()?.into())
    }

    /// What the history is to say of where a change came from.
    pub fn source(self) -> &'static str {
        if self.is_import { FROM_TRANSCRIPT } else { FROM_HOOK }
    }

    /// The id of the row that the host's child has, or had before the row left the file.
    pub fn known_row(self, host_id: &str) -> Option<Id> {
        let former = || Some(row_id(host_id)).filter(|id| self.family.notes.get(id).is_some());
        self.by_id(host_id).map(|child| child.id().clone()).or_else(former)
    }

    /// The row that `alias` most likely means: the first that is running, else the first that is open, else the last.
    pub fn by_alias(self, alias: &str) -> Option<Child<'a>> {
        let open = self.open_named(alias);
        let running = open.iter().find(|child| child.state() == State::Running);
        running.or(open.first()).copied().or_else(|| self.named(alias).pop())
    }

    /// The open rows that have `name` as an alias or as their brief.
    pub fn open_named(self, name: &str) -> Vec<Child<'a>> {
        self.named(name).into_iter().filter(|child| child.is_open()).collect()
    }

    fn named(self, name: &str) -> Vec<Child<'a>> {
        let mut rows = self.candidates(name);
        rows.retain(|&child| self.is_named(child, name));
        rows
    }

    fn is_named(self, child: Child<'_>, name: &str) -> bool {
        let note = self.note(child);
        child.state() != State::Allocated
            && !self.is_anothers(&note)
            && (note.aliases.iter().any(|alias| alias == name) || child.brief() == name)
    }

    /// Whether this conversation reported the row.
    pub fn is_own(self, note: &Note) -> bool {
        note.conversation.is_some() && note.conversation.as_deref() == self.conversation
    }

    /// Whether another conversation reported the row. One that a command made is nobody's.
    pub fn is_anothers(self, note: &Note) -> bool {
        note.conversation.is_some() && !self.is_own(note)
    }

    /// This conversation's submitted rows that report to the host's child `parent`, or to the root if that is `None`.
    fn submitted_to(self, parent: Option<&str>) -> Vec<Child<'a>> {
        let parent_row = parent.and_then(|id| self.by_id(id));
        if parent.is_some() && parent_row.is_none() {
            return Vec::new();
        }
        let is_own = |child: Child<'_>| self.is_own(&self.note(child));
        // A planned row can stand under one that is no child of the host's, and still report to the root.
        let reports_to =
            |child: Child<'a>| child.parent().filter(|&row| Some(row) == parent_row || is_own(row));
        let submitted = self.family.rows().filter(|child| child.state() == State::Submitted);
        submitted.filter(|&child| is_own(child) && reports_to(child) == parent_row).collect()
    }

    /// The descendants that end when `top` is stopped.
    fn ending_with(self, top: Child<'a>) -> Vec<Child<'a>> {
        let ends = |child: &Child<'a>| {
            let mut between = [*child].into_iter().chain(child.ancestors()).take_while(|&row| row != top);
            matches!(child.state(), State::Running | State::Indeterminate)
                && self.is_own(&self.note(*child))
                && between.all(|row| !self.note(row).outlives_parent)
        };
        top.live_descendants().filter(ends).collect()
    }

    /// Whether `child` is among `listed`, or below one that is. Here an alias means every child that has it.
    pub fn is_listed(self, child: Child<'_>, listed: &HashSet<&ChildSelector>) -> bool {
        [child].into_iter().chain(child.ancestors()).any(|row| {
            let note = self.note(row);
            let ids = [Some(row.id().to_string()), note.host_id].into_iter().flatten().map(ChildSelector::Id);
            ids.chain(note.aliases.into_iter().map(ChildSelector::Alias)).any(|name| listed.contains(&name))
                || (listed.contains(&ChildSelector::Background) && self.runs_in_background(row))
        })
    }
}
