//! `tree`: the rows of a picture of the family.

use std::time::Duration;

use serde::Serialize;

use super::redact::Redactor;
use super::snapshot::{Entry, Heading, Snapshot};
use super::{Report, Request, Workspace};
use crate::base::error::Result;
use crate::family::Child;

#[derive(Debug, Clone, Copy, Default)]
pub struct Tree {
    pub with_folded: bool,
    pub audience: Audience,
    pub stale_after: Option<Duration>,
}

/// Whom a picture is for.
#[derive(Debug, Clone, Copy, Default)]
pub enum Audience {
    #[default]
    User,
    /// Other people, who see no secret. They see a title that was made of a prompt only if the picture `is_full`.
    Others { is_full: bool },
}

#[derive(Debug, Serialize)]
pub struct Picture {
    #[serde(flatten)]
    pub heading: Heading,
    /// Each parent before its children.
    pub entries: Vec<Entry>,
}

impl Request for Tree {
    type Report = Picture;

    fn run(self, workspace: &Workspace) -> Result<Picture> {
        let snapshot = Snapshot::current(workspace)?.with_stale_after(self.stale_after);
        let mut heading = match self.audience {
            Audience::Others { is_full: false } => snapshot.public_heading(),
            _ => snapshot.heading(),
        };
        let mut entries = snapshot.entries(drawn_rows(&snapshot, self.with_folded));
        if let Audience::Others { .. } = self.audience {
            let redactor = Redactor::new();
            redactor.heading(&mut heading);
            entries.iter_mut().for_each(|entry| redactor.entry(entry));
        }
        Ok(Picture { heading, entries })
    }
}

/// The rows to draw, in tree order. A folded row is drawn anyway if it is not closed, is waited for, or has a drawn row under it.
pub(crate) fn drawn_rows(snapshot: &Snapshot, with_folded: bool) -> Vec<Child<'_>> {
    let mut drawn: Vec<Child<'_>> = Vec::new();
    for child in snapshot.family.all_rows().collect::<Vec<_>>().into_iter().rev() {
        let has_drawn_descendant = drawn.last().is_some_and(|below| child.depth() < below.depth());
        let is_settled = child.status().is_closed() && !snapshot.is_awaited(child);
        if with_folded || !child.is_archived() || !is_settled || has_drawn_descendant {
            drawn.push(child);
        }
    }
    drawn.reverse();
    drawn
}

impl Report for Picture {}
