//! A family at one moment, from which the commands that only read make their reports.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::gate::{PlacedDoubt, SHOWN_WARNINGS, Totals, doubt_warnings};
use super::life::Life;
use super::receipts::{Receipts, Summary};
use super::row::Row;
use super::workspace::Purpose;
use super::{Workspace, json};
use crate::base::advice::{Advice, Call, Voice};
use crate::base::error::{ErrorKind, Result};
use crate::family::claims::Claims;
use crate::family::op::next::{Next, is_blocked};
use crate::family::op::stuck::planned_cycles;
use crate::family::receipt::Flag;
use crate::family::verdict::Gate;
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::doubt::Doubt;
use crate::markdown::read::id::Id;
use crate::markdown::read::stamp::Stamp;
use crate::markdown::read::status::{State, Status};
use crate::store::side::Side;
use crate::store::{Loaded, Store, recall};

pub struct Snapshot {
    pub family: Family,
    pub path: PathBuf,
    /// The family file, with its symlinks resolved.
    pub real: PathBuf,
    pub now: Stamp,
    pub voice: Voice,
    /// When the family last changed.
    pub updated: Option<Stamp>,
    /// How long a child may give no sign of life before it is flagged.
    stale_after: Duration,
    judgement: OnceCell<(Gate, Vec<Doubt>)>,
    /// These are worked out only for a report that has rows.
    side: OnceCell<Option<Side>>,
    awaited: OnceCell<HashSet<Id>>,
    on_a_cycle: OnceCell<HashSet<Id>>,
    has_hooks: OnceCell<bool>,
    receipts: OnceCell<Option<Receipts>>,
}

/// What stands above a family's rows.
#[derive(Debug, Clone, Serialize)]
pub struct Heading {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub title: Option<String>,
    pub verdict: Gate,
    pub totals: Totals,
    pub doubts: Vec<PlacedDoubt>,
    /// The title, or else the thread, or else the path.
    #[serde(skip)]
    pub name: String,
    /// The first doubts, and the ids that two children share.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub is_empty: bool,
    #[serde(skip)]
    pub voice: Voice,
}

/// Why an open child needs a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Need {
    Review,
    Lost,
    /// It is planned, and one of its inputs has failed or waits for it in turn.
    Stuck,
    /// It is running, and has given no sign of life for too long.
    Stale,
}

/// A row, with what the clock and the other rows say of it.
#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub row: Row,
    pub age_seconds: Option<u64>,
    pub stale: bool,
    pub next: Option<Advice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<Need>,
    /// The time since its present attempt began. A look across families also gives it for a closed row, up to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elapsed_seconds: Option<u64>,
    /// The time since its last sign of life, if it is under way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub silent_seconds: Option<u64>,
    /// What it is doing, in a few words. Only a look across families reads the transcript for this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Summary>,
    /// The line in which `ps --grep` found its pattern.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    /// How long it was at work, if it no longer runs.
    #[serde(skip)]
    pub time_taken: Option<Duration>,
    /// Whether it is closed as failed, and a planned row has it as an input.
    #[serde(skip)]
    pub is_awaited: bool,
    /// Whether it is open, though the history has its result.
    #[serde(skip)]
    pub has_result_in_history: bool,
    /// Whether it is planned and cannot start yet.
    #[serde(skip)]
    pub is_blocked: bool,
    /// Whether its own marker detaches it, and not only an ancestor's.
    #[serde(skip)]
    pub is_marked_detached: bool,
}

impl Entry {
    pub fn flags(&self) -> &[Flag] {
        self.receipt.as_ref().map_or(&[], |receipt| &receipt.flags)
    }
}

impl Snapshot {
    /// The family that the workspace means.
    pub fn current(workspace: &Workspace) -> Result<Self> {
        let mut snapshot = Self::of(workspace, &workspace.family(Purpose::Use)?)?;
        workspace.add_unclosed_threads(&mut snapshot.family);
        Ok(snapshot)
    }

    pub fn of(workspace: &Workspace, store: &Store) -> Result<Self> {
        let loaded = store.load()?;
        if loaded.metadata.is_none() {
            return Err(store.missing());
        }
        if let Err(error) = loaded.family.document.check_writable()
            && error.kind() == ErrorKind::ForeignFile
        {
            return Err(error.in_file(store.path()));
        }
        Ok(Self::of_loaded(workspace, store, loaded))
    }

    pub(crate) fn of_loaded(workspace: &Workspace, store: &Store, mut loaded: Loaded) -> Self {
        // The next step for a submission depends on whether it has replaced another.
        let submitted = loaded.family.rows().filter(|child| child.state() == State::Submitted);
        let submitted = submitted.map(|child| child.id().clone()).collect();
        recall::for_rows(&loaded.real, &mut loaded.family, submitted);
        Self {
            updated: loaded.last_change(),
            family: loaded.family,
            path: store.path().to_owned(),
            real: loaded.real,
            now: workspace.now(),
            voice: workspace.voice(store),
            stale_after: Duration::from_secs(3600),
            judgement: OnceCell::new(),
            side: OnceCell::new(),
            awaited: OnceCell::new(),
            on_a_cycle: OnceCell::new(),
            has_hooks: OnceCell::new(),
            receipts: OnceCell::new(),
        }
    }

    #[must_use]
    pub fn with_stale_after(self, stale_after: Option<Duration>) -> Self {
        Self { stale_after: stale_after.unwrap_or(self.stale_after), ..self }
    }

    /// The folder of what hooks have kept, if there is one.
    pub fn side(&self) -> Option<&Side> {
        self.side.get_or_init(|| Side::existing(&self.real)).as_ref()
    }

    pub fn receipts(&self) -> Option<&Receipts> {
        self.receipts.get_or_init(|| self.side().cloned().map(Receipts::in_folder)).as_ref()
    }

    /// The tokens of all the children, if any has a figure.
    pub fn tokens(&self) -> Option<u64> {
        self.receipts()?.total_tokens(self.family.all_rows())
    }

    fn judgement(&self) -> &(Gate, Vec<Doubt>) {
        self.judgement.get_or_init(|| {
            let verdict = self.family.verdict();
            (verdict.gate(), verdict.doubts)
        })
    }

    pub fn gate(&self) -> Gate {
        self.judgement().0
    }

    pub fn doubts(&self) -> Vec<PlacedDoubt> {
        PlacedDoubt::all(&self.judgement().1, &self.family, &self.path, &self.voice)
    }

    pub fn heading(&self) -> Heading {
        let family = &self.family;
        let name = family.title().or_else(|| family.thread());
        Heading {
            path: self.path.clone(),
            title: family.title().map(String::from),
            verdict: self.gate(),
            totals: Totals::of(family),
            doubts: self.doubts(),
            name: name.map_or_else(|| self.path.display().to_string(), String::from),
            warnings: self.warnings(),
            voice: self.voice.clone(),
            is_empty: family.rows().next().is_none() && family.folded_count() == 0,
        }
    }

    /// The heading to show to other people. It has no title that may be the start of the user's prompt.
    pub fn public_heading(&self) -> Heading {
        let heading = self.heading();
        let is_prompt = |title: &String| self.side().is_some_and(|side| side.about().may_be_prompt(title));
        if !heading.title.as_ref().is_some_and(is_prompt) {
            return heading;
        }
        let name = self.family.thread().map_or_else(|| "Sub-agents".to_owned(), String::from);
        Heading { title: None, name, ..heading }
    }

    pub fn entries<'a>(&'a self, children: impl IntoIterator<Item = Child<'a>>) -> Vec<Entry> {
        let claims = Claims::of(&self.family);
        children.into_iter().map(|child| self.entry(child, &claims)).collect()
    }

    fn advice(&self, next: &Next<'_>, child: Child<'_>) -> Advice {
        let has_hooks =
            *self.has_hooks.get_or_init(|| self.side().is_some_and(|side| side.about().host.is_some()));
        let advice = match self.side().filter(|_| has_hooks) {
            Some(side) => next.advice_under_hooks(child, &side.note_of(child)),
            None => next.advice(child),
        };
        advice.voiced(&self.voice)
    }

    pub fn entry<'a>(&self, child: Child<'a>, claims: &Claims<'a>) -> Entry {
        let life = Life::of(child, self.side());
        let stale = life.is_some_and(|life| life.is_stale(self.now, self.stale_after));
        let is_awaited = self.is_awaited(child);
        // A cancelled row needs no step for its own sake, but the rows that wait for it need another attempt.
        let next = match Next::of(child, claims, stale) {
            Some(Next::WaitFor(_)) if self.is_on_a_cycle(child) => Some(Next::BreakCycle),
            next => next.or(is_awaited.then_some(Next::Retry)),
        };
        let needs = match next {
            Some(Next::Review | Next::Restore(_)) => Some(Need::Review),
            Some(Next::Reconcile) => Some(Need::Lost),
            Some(Next::RetryInput(_) | Next::BreakCycle) => Some(Need::Stuck),
            Some(Next::FindOut) => Some(Need::Stale),
            _ => None,
        };
        let seconds_since = |at: Stamp| at.age(self.now).as_secs();
        let (mut row, mut summary) = (Row::from(child), None);
        if let (Some(side), Some(receipts)) = (self.side(), self.receipts()) {
            row.usage = side.note_of(child).attempt.usage;
            if let Some(receipt) = receipts.of(child) {
                row.usage = row.usage.with_receipt(&receipt);
                summary = Some(receipts.summary(child, &receipt, !child.is_open()));
            }
        }
        let reported_time = row.usage.duration_ms.map(Duration::from_millis);
        Entry {
            row,
            time_taken: reported_time.or_else(|| child.timeline()?.time_taken),
            age_seconds: child.spawned_at().map(seconds_since),
            stale,
            next: next.map(|next| self.advice(&next, child)),
            needs,
            elapsed_seconds: life.and_then(|life| life.started).map(seconds_since),
            silent_seconds: life.and_then(|life| life.last_sign).map(seconds_since),
            activity: None,
            matched: None,
            receipt: summary,
            is_awaited,
            has_result_in_history: child.result_in_history().is_some(),
            is_blocked: is_blocked(child, claims),
            is_marked_detached: child.standing().detached,
        }
    }

    /// The next step for a row that is no plain success. A closed one may have none of its own, and can still be put right.
    pub fn way_to_success(&self, entry: &Entry) -> Advice {
        let amend = Advice::from(Call::on("close", &entry.row.id, "RESULT --amend"));
        let advice = match (&entry.next, entry.row.state) {
            (Some(next), state) if state.status() != Status::Closed && state != State::Cancelled => {
                return next.clone();
            }
            (_, State::Cancelled) => Advice::from(Call::on("retry", &entry.row.id, "REASON")),
            _ => Advice::words("if it did succeed, say so with ").then(amend),
        };
        advice.voiced(&self.voice)
    }

    /// Whether `child` is closed as failed, and a planned row has it as an input.
    pub fn is_awaited(&self, child: Child<'_>) -> bool {
        let inputs = || {
            let planned = self.family.all_rows().filter(|row| row.state() == State::Allocated);
            planned.flat_map(Child::inputs).collect()
        };
        child.status() == Status::ClosedFailed && self.awaited.get_or_init(inputs).contains(child.id())
    }

    fn is_on_a_cycle(&self, child: Child<'_>) -> bool {
        let ids = || planned_cycles(&self.family).into_iter().flatten().map(|row| row.id().clone()).collect();
        self.on_a_cycle.get_or_init(ids).contains(child.id())
    }

    /// The first doubts in both files, and the ids that two children share.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = doubt_warnings(&self.judgement().1, &self.family, &self.path, &self.voice);
        for child in self.family.namesakes().take(SHOWN_WARNINGS) {
            warnings.push(Warning::SharedId { id: child.id().clone(), archive_line: child.line() });
        }
        warnings
    }
}
