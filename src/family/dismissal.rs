//! Which closed rows still ask for attention, and which have been dismissed.
//!
//! Only the Markdown answers this. A row that was redone by another counts as dismissed only for as long as that one is a
//! success or is dismissed itself, so a chain that ends in a failure, a missing row or a circle dismisses nothing.

use std::collections::HashSet;

use super::Child;
use crate::markdown::read::dismissal::Dismissal;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};

impl Child<'_> {
    /// Whether it is closed, and its status cell says that it was dismissed or redone by another child.
    pub fn is_dismissed(self) -> bool {
        self.dismissal().is_some()
    }

    /// The child that took over its work, as its dismissal names it.
    pub fn redone_by(self) -> Option<Id> {
        self.dismissal()?.redone_by
    }

    pub(crate) fn dismissal(self) -> Option<Dismissal> {
        self.document.dismissal(self.row)
    }

    /// Whether it was dismissed while it was lost, so that nobody knows what it did.
    pub(crate) fn was_lost(self) -> bool {
        self.dismissal().is_some_and(|dismissal| dismissal.was_lost)
    }

    /// Whether it has a dismissal that counts at present.
    pub(crate) fn is_settled(self) -> bool {
        self.is_dismissed()
            && self.successors().last().is_some_and(|last| match last.dismissal() {
                Some(dismissal) => dismissal.redone_by.is_none(),
                None => last.status() == Status::Closed && last.is_plain_success(),
            })
    }

    /// Whether it failed, wholly or in part, and has neither been dismissed nor redone with success.
    pub(crate) fn is_owed(self) -> bool {
        matches!(self.state(), State::Failed | State::Partial) && !self.is_settled()
    }

    /// Itself, the row that redid it, the row that redid that one, and so on. Each comes once.
    pub(crate) fn successors(self) -> impl Iterator<Item = Self> {
        let mut seen = HashSet::new();
        std::iter::successors(Some(self), |row| row.family.get(&row.redone_by()?))
            .take_while(move |row| seen.insert(row.at))
    }
}
