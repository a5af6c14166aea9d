//! Which families and children `ps` and the dashboard list.
//!
//! The flags `--since`, `--grep` and `--touched` narrow the list. A family that cannot be read always passes, since it
//! could hold a match.

use std::time::Duration;

use clap::Args;
use regex::Regex;

use super::scope;
use super::touched::{FilePattern, Touch};
use crate::base::error::{Error, Result};
use crate::base::secrets::mask;
use crate::base::text::shorten;
use crate::command::input::duration;
use crate::command::since::Since;
use crate::command::{Workspace, list};
use crate::family::Child;
use crate::store::index::Location;
use crate::view::child::{ChildView, Detail};
use crate::view::family::FamilyView;
use crate::view::snapshot::Snapshot;

// The flags that choose families and children. A doc comment here would replace the help of `ps`.
#[derive(Debug, Clone, Default, Args)]
pub struct Selection {
    /// Finished families and closed children too, with their time and tokens
    #[arg(long)]
    pub all: bool,
    /// Only families that have changed since then, such as 3d or 2026-09-02 (UTC)
    #[arg(long, value_name = "DURATION|DATE")]
    pub since: Option<Since>,
    /// Only families in which the title, a brief or a result matches
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub grep: Option<String>,
    /// Only the children, closed ones too, that edited a file that matches, or named one in a shell command
    #[arg(long, value_name = "GLOB")]
    pub touched: Option<String>,
    /// Also every other project in which a hook has recorded
    #[arg(long, conflicts_with_all = ["file", "thread"])]
    pub everywhere: bool,
    /// A running child is stale after this long with no sign of life [default: 1h]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub stale_after: Option<Duration>,
}

impl Selection {
    /// Whether an open family may be left out, so that an empty list does not mean that nothing is open.
    pub fn is_filtered(&self) -> bool {
        self.since.is_some() || self.grep.is_some() || self.touched.is_some()
    }
}

/// A [`Selection`] with its patterns compiled.
#[derive(Clone)]
pub struct FamilyFilter {
    pub selection: Selection,
    pattern: Option<Regex>,
    touched: Option<FilePattern>,
}

/// What a [`FamilyFilter`] makes of a location.
pub enum Filtered {
    /// There is no family, or it does not match.
    Out,
    /// It matches, but is finished.
    Finished(Box<Snapshot>),
    Wanted(Box<Snapshot>),
    Unreadable(Error),
}

impl FamilyFilter {
    pub fn new(selection: Selection) -> Result<Self> {
        Ok(Self {
            touched: selection.touched.as_deref().map(FilePattern::new).transpose()?,
            pattern: selection.grep.as_deref().map(list::pattern).transpose()?,
            selection,
        })
    }

    pub fn apply(&self, workspace: &Workspace, location: &Location) -> Filtered {
        match scope::read(workspace, location, self.selection.since) {
            Some(Err(error)) => Filtered::Unreadable(error),
            Some(Ok(snapshot)) if self.matches(&snapshot) => {
                let snapshot = Box::new(snapshot.with_stale_after(self.selection.stale_after));
                if self.selection.all || self.touched.is_some() || !snapshot.gate().is_finished() {
                    Filtered::Wanted(snapshot)
                } else {
                    Filtered::Finished(snapshot)
                }
            }
            _ => Filtered::Out,
        }
    }

    fn matches(&self, snapshot: &Snapshot) -> bool {
        let rows = || snapshot.family.all_rows().filter(|&child| self.has_touched(snapshot, child));
        (self.touched.is_none() || rows().next().is_some())
            && (self.matches_title(snapshot)
                || rows().any(|child| self.matching_line(snapshot, child).is_some()))
    }

    /// Whether `child` passes `--touched`.
    fn has_touched(&self, snapshot: &Snapshot, child: Child<'_>) -> bool {
        self.touched.as_ref().is_none_or(|files| files.touch_by(snapshot, child).is_some())
    }

    fn matches_title(&self, snapshot: &Snapshot) -> bool {
        let Some(pattern) = &self.pattern else { return true };
        snapshot.family.title().is_some_and(|title| pattern.is_match(&title))
    }

    /// The words around the first match. A row's result is only the start of a long answer, so the kept answer is searched too.
    fn matching_line(&self, snapshot: &Snapshot, child: Child<'_>) -> Option<String> {
        const BYTES_BEFORE: usize = 40;
        let pattern = self.pattern.as_ref()?;
        let around = |text: &str| {
            let start = pattern.find(text)?.start();
            let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
            let from = text.floor_char_boundary(start.saturating_sub(BYTES_BEFORE)).max(line_start);
            let line = shorten(text[from..].lines().next().unwrap_or_default(), 160);
            Some(if from > line_start { format!("…{line}") } else { line })
        };
        around(&child.brief())
            .or_else(|| around(&child.result()?))
            .or_else(|| child.extra().find_map(|(_, cell)| around(&cell)))
            .or_else(|| {
                let answer = snapshot.sidecar()?.answer(child).filter(|answer| pattern.is_match(answer))?;
                around(&mask(&answer)).or_else(|| Some("(in a secret)".to_owned()))
            })
    }

    /// The family with its open rows, the closed ones that match, and under `--all` all of them if its title matches.
    pub fn view(&self, snapshot: &Snapshot) -> FamilyView {
        let wants_every_row = (self.selection.all || self.touched.is_some()) && self.matches_title(snapshot);
        let mut children = Vec::new();
        for child in snapshot.family.all_rows() {
            let named_in_command = match self.touched.as_ref().map(|files| files.touch_by(snapshot, child)) {
                Some(None) => continue,
                Some(Some(Touch::NamedInCommand(command))) => Some(command),
                Some(Some(Touch::Edited)) | None => None,
            };
            let matched = self.matching_line(snapshot, child);
            if wants_every_row || child.is_open() || snapshot.is_awaited(child) || matched.is_some() {
                let view = ChildView::of(snapshot, child, Detail::Activity);
                children.push(ChildView { matched, named_in_command, ..view });
            }
        }
        if self.selection.all {
            FamilyView::with_tokens(snapshot, children)
        } else {
            FamilyView::of(snapshot, children)
        }
    }
}
