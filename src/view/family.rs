//! One family, as every command and front shows it.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::child::ChildView;
use super::gate::{PlacedDoubt, StatusTotals};
use super::snapshot::Snapshot;
use crate::base::advice::CallStyle;
use crate::base::error::Error;
use crate::base::json;
use crate::base::json::JsonError;
use crate::family::verdict::{Answer, Gate};
use crate::family::warning::Warning;
use crate::markdown::read::timestamp::Timestamp;
use crate::store::index::Location;

/// A family's verdict and totals, with those of its children that a command has chosen.
#[derive(Debug, Clone, Default, Serialize)]
pub struct FamilyView {
    /// `None` for a family that is no thread's.
    pub thread: Option<String>,
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    /// The root of its project, unless that is the present one.
    pub project: Option<String>,
    pub title: Option<String>,
    /// The host whose hooks last wrote it.
    pub host: Option<String>,
    #[serde(serialize_with = "json::optional_text")]
    pub updated: Option<Timestamp>,
    /// The time since `updated`.
    #[serde(rename = "age_seconds", serialize_with = "json::seconds")]
    pub age: Option<Duration>,
    pub verdict: Gate,
    pub totals: StatusTotals,
    /// The tokens of all its children. That takes every receipt, so only a command that shows them fills this in.
    pub tokens: Option<u64>,
    /// Whether `tokens` lacks a part, since a child that has started has no full count.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_tokens: bool,
    pub doubts: Vec<PlacedDoubt>,
    /// Why it cannot be read at all.
    pub error: Option<JsonError>,
    /// Each parent comes before its children. [`grouped`] and [`with_rows`] put them in JSON.
    #[serde(skip)]
    pub children: Vec<ChildView>,
    /// The thread that the file itself names as the parent.
    #[serde(skip)]
    pub parent_thread: Option<String>,
    /// The first doubts, and the ids that two children share.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub call_style: CallStyle,
}

impl FamilyView {
    /// The family in `snapshot`, with the chosen `children`.
    pub fn of(snapshot: &Snapshot, children: Vec<ChildView>) -> Self {
        let family = &snapshot.family;
        Self {
            title: family.title().map(String::from),
            host: snapshot.host().map(String::from),
            verdict: snapshot.gate(),
            totals: StatusTotals::of(family),
            doubts: snapshot.doubts(),
            children,
            parent_thread: family.thread().map(String::from),
            warnings: snapshot.warnings(),
            call_style: snapshot.call_style.clone(),
            ..Self::at(&snapshot.location, snapshot.updated, snapshot.now)
        }
    }

    /// As [`Self::of`], with the tokens of all the family's children.
    pub fn with_tokens(snapshot: &Snapshot, children: Vec<ChildView>) -> Self {
        let tokens = snapshot.tokens();
        let lacks_tokens = tokens.is_some() && !snapshot.has_counted_every_child();
        Self { tokens, lacks_tokens, ..Self::of(snapshot, children) }
    }

    /// A family that cannot be read. Its verdict is "cannot tell".
    pub fn unreadable(location: &Location, error: &Error, now: Timestamp) -> Self {
        Self {
            verdict: Gate::UNKNOWN,
            error: Some(error.into()),
            ..Self::at(location, saved_at(location), now)
        }
    }

    fn at(location: &Location, updated: Option<Timestamp>, now: Timestamp) -> Self {
        Self {
            thread: location.thread.clone(),
            path: location.path().to_owned(),
            project: location.project.as_ref().map(|top| top.display().to_string()),
            updated,
            age: updated.map(|updated| updated.age(now)),
            ..Self::default()
        }
    }

    /// What to call it: its title, or else its thread, or else its path.
    pub fn name(&self) -> String {
        let name = self.title.as_ref().or(self.thread.as_ref()).or(self.parent_thread.as_ref());
        name.cloned().unwrap_or_else(|| self.path.display().to_string())
    }

    /// What to call it before other people. A conversation whose title is withheld goes by its date and the start of its id.
    pub fn public_name(&self) -> String {
        const THREAD_CHARS: usize = 8;
        let (Some(thread), Some(_)) = (&self.thread, &self.host) else { return self.name() };
        if self.title.as_ref().is_some_and(|title| title != thread) {
            return self.name();
        }
        let short_thread: String = thread.chars().take(THREAD_CHARS).collect();
        let started = self.children.iter().filter_map(|child| child.row.spawned_at).min();
        match started.or(self.updated) {
            Some(time) => format!("{} · {short_thread}", time.date()),
            None => short_thread,
        }
    }

    /// What tells it from the other families: its thread, or else its path.
    pub fn label(&self) -> String {
        self.thread.clone().unwrap_or_else(|| self.path.display().to_string())
    }

    pub fn is_in_doubt(&self) -> bool {
        self.verdict.answer() == Answer::Unknown
    }

    /// Whether it has no row at all, live or folded.
    pub fn is_empty(&self) -> bool {
        self.totals.rows() == 0
    }

    /// The open ones of its chosen children, detached ones included.
    pub fn open(&self) -> impl Iterator<Item = &ChildView> {
        self.children.iter().filter(|child| child.row.is_open())
    }
}

/// When the family file at `location` was last saved.
pub fn saved_at(location: &Location) -> Option<Timestamp> {
    let file = location.path().symlink_metadata().ok().filter(|file| !file.is_dir())?;
    Timestamp::of_file(&file)
}

/// The JSON of `family`, with its children in the lists `open`, `awaited` and `closed`.
pub fn grouped(family: &FamilyView) -> impl Serialize {
    #[derive(Serialize)]
    struct Grouped<'a> {
        #[serde(flatten)]
        family: &'a FamilyView,
        open: Vec<&'a ChildView>,
        awaited: Vec<&'a ChildView>,
        closed: Vec<&'a ChildView>,
    }
    let others = family.children.iter().filter(|child| !child.row.is_open());
    let (awaited, closed) = others.partition(|child| child.is_awaited);
    Grouped { family, open: family.open().collect(), awaited, closed }
}

/// The JSON of `family`, with its children in the one list `rows`.
pub fn with_rows(family: &FamilyView) -> impl Serialize {
    #[derive(Serialize)]
    struct WithRows<'a> {
        #[serde(flatten)]
        family: &'a FamilyView,
        rows: &'a [ChildView],
    }
    WithRows { family, rows: &family.children }
}
