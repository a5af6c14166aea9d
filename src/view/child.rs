//! One child, as every command and front shows it.

use std::time::Duration;

use serde::{Serialize, Serializer};

use super::attention::Attention;
use super::life::Liveness;
use super::receipts::ReceiptSummary;
use super::row::RowView;
use super::snapshot::Snapshot;
use crate::base::advice::{Advice, Call};
use crate::base::json;
use crate::family::Child;
use crate::family::claims::Claims;
use crate::family::note::Note;
use crate::family::op::next::Next;
use crate::family::receipt::{Flag, Tokens};
use crate::markdown::read::status::State;
use crate::wording::next::{advice, advice_under_hooks};

/// A row, with what the clock, the other rows, the history and the host say of it.
#[derive(Debug, Clone, Serialize)]
pub struct ChildView {
    #[serde(flatten)]
    pub row: RowView,
    #[serde(rename = "needs", serialize_with = "as_need", skip_serializing_if = "has_no_need")]
    pub attention: Attention,
    /// The next safe step, unless nothing is left to do.
    pub next: Option<Advice>,
    /// The time since its `spawned_at`.
    #[serde(rename = "age_seconds", serialize_with = "json::seconds")]
    pub age: Option<Duration>,
    /// Whether it is running, and has given no sign of life for too long.
    pub stale: bool,
    /// How long its present attempt has run, less any time that it was lost or waited for review.
    #[serde(
        rename = "elapsed_seconds",
        serialize_with = "json::seconds",
        skip_serializing_if = "Option::is_none"
    )]
    pub duration: Option<Duration>,
    /// The time since its last sign of life, if it has started and is still open.
    #[serde(
        rename = "silent_seconds",
        serialize_with = "json::seconds",
        skip_serializing_if = "Option::is_none"
    )]
    pub silence: Option<Duration>,
    /// The files that it changed, and its flags. It takes [`Detail::Receipt`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<ReceiptSummary>,
    /// What it is doing now, in a few words. It takes [`Detail::Activity`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    /// The line in which `ps --grep` found its pattern.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    /// The shell command in which `ps --touched` found the file, if its edit tools did not change that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub named_in_command: Option<String>,
    /// Its whole answer, for `report --full`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// Its id, or the start of a long one that a host made.
    #[serde(skip)]
    pub short_id: String,
    /// Its tokens by kind, over all attempts, if its receipt has them.
    #[serde(skip)]
    pub tokens: Option<Tokens>,
    /// Whether it is closed as failed, and a planned row has it as an input.
    #[serde(skip)]
    pub is_awaited: bool,
    /// Whether its own marker detaches it, and not only an ancestor's.
    #[serde(skip)]
    pub is_marked_detached: bool,
}

/// How much to read for a view. Each level opens more files for each child than the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Enough for the state, the order and the next step of an open child.
    Basic,
    /// Also its receipt, which gives its files, its flags and its exact tokens.
    Receipt,
    /// Also the end of a running child's transcript.
    Activity,
}

fn has_no_need(attention: &Attention) -> bool {
    !attention.needs_action()
}

fn as_need<S: Serializer>(attention: &Attention, serializer: S) -> Result<S::Ok, S::Error> {
    attention.need().serialize(serializer)
}

impl ChildView {
    /// The view of `child`, which is a row of the family in `snapshot`.
    pub fn of(snapshot: &Snapshot, child: Child<'_>, detail: Detail) -> Self {
        let note = snapshot.sidecar().map(|sidecar| sidecar.note_of(child)).unwrap_or_default();
        let receipts = if detail >= Detail::Receipt { snapshot.receipts_of(child) } else { None };
        let receipt = receipts.and_then(|receipts| receipts.of(child));
        let life = Liveness::of(child, snapshot.sidecar());
        let mut view = Self {
            row: RowView::with_note(child, &note, receipt.as_ref()),
            attention: Attention::Nothing,
            next: None,
            age: child.spawned_at().map(|spawned| spawned.age(snapshot.now)),
            stale: child.state() == State::Running
                && life.is_some_and(|life| life.is_stale(snapshot.now, snapshot.stale_after)),
            duration: None,
            silence: life.and_then(|life| life.last_sign).map(|sign| sign.age(snapshot.now)),
            receipt: None,
            activity: None,
            matched: None,
            named_in_command: None,
            answer: None,
            short_id: snapshot.short_id(child),
            tokens: receipt.as_ref().and_then(|receipt| receipt.tokens),
            is_awaited: snapshot.is_awaited(child),
            is_marked_detached: child.standing().detached,
        };
        if let Some(receipts) = receipts {
            view.receipt = receipt.map(|receipt| receipts.summary(child, &receipt, !child.is_open()));
            if detail >= Detail::Activity && child.state() == State::Running {
                view.activity = receipts.activity(child);
            }
        }
        view.duration = view.time_at_work(snapshot, child, &note);
        let (attention, next) = view.assess(snapshot, child, &note);
        view.attention = attention;
        view.next = next.map(|advice| advice.with_call_style(&snapshot.call_style));
        view
    }

    /// The views of `children`, in the same order.
    pub fn of_each<'a>(
        snapshot: &Snapshot,
        children: impl IntoIterator<Item = Child<'a>>,
        detail: Detail,
    ) -> Vec<Self> {
        children.into_iter().map(|child| Self::of(snapshot, child, detail)).collect()
    }

    /// The flags that ask for a look. A dismissal says that someone has had one.
    pub fn flags(&self) -> &[Flag] {
        match &self.receipt {
            Some(receipt) if !self.row.dismissed => &receipt.flags,
            _ => &[],
        }
    }

    /// Whether a flag shows that it cannot have done its work.
    fn is_ruled_out(&self) -> bool {
        self.flags().iter().any(Flag::rules_out_success)
    }

    /// Its state and the rest of its marker, and whether it is stale or stuck.
    pub fn standing(&self) -> String {
        let mut words = self.row.standing();
        if self.stale {
            words += ", stale";
        }
        if self.attention == Attention::Stuck {
            words += ", stuck";
        }
        words
    }

    /// The time to show beside it in a list: how long it has run or, if it is stale, how long it has been silent.
    pub fn listed_time(&self) -> Option<Duration> {
        if self.stale { self.silence } else { self.duration }
    }

    /// What `child` asks of its reader, and the step to take.
    fn assess(&self, snapshot: &Snapshot, child: Child<'_>, note: &Note) -> (Attention, Option<Advice>) {
        if let Some(blockage) = snapshot.blockage_of(child) {
            return (Attention::Stuck, Some(blockage.advice.clone()));
        }
        let next = Next::of(child, &Claims::of(&snapshot.family), self.stale);
        let attention = match (&next, child.state()) {
            (Some(Next::Restore(_)), _) | (_, State::Submitted) => Attention::Review,
            (Some(Next::Start), _) => Attention::Ready,
            (_, State::Allocated) => Attention::Waiting,
            (_, State::Indeterminate) => Attention::Lost,
            (_, State::Running) if self.stale => Attention::Stale,
            (_, State::Running) => Attention::Running,
            (_, State::Unknown) => Attention::UnknownStatus,
            _ if child.is_settled() => Attention::Nothing,
            (_, State::Failed | State::Partial) => Attention::Failed,
            (_, State::Cancelled) => Attention::Cancelled,
            (_, State::Accepted) if self.is_ruled_out() => Attention::Flagged,
            (_, State::Accepted) if !child.is_plain_success() || child.is_dismissed() => Attention::Unproven,
            (_, State::Accepted) if !self.flags().is_empty() => Attention::Flagged,
            (_, State::Accepted) => Attention::Nothing,
        };
        let advise = |next: Next<'_>| match snapshot.host() {
            Some(_) => advice_under_hooks(&next, child, note),
            None => advice(&next, child),
        };
        let advice = match attention {
            Attention::Nothing => None,
            // A dismissal that does not count names a row which was to redo the work, and has not succeeded.
            _ if let Some(successor) = child.redone_by() => Some(
                Advice::words(format!("{successor} is to redo it; "))
                    .call(Call::on("show", successor, ""))
                    .and(" says what is next"),
            ),
            Attention::Cancelled => Some(advise(Next::Retry)),
            Attention::Flagged if self.is_ruled_out() => {
                let dismiss = Call::on("dismiss", child.id(), "--reason TEXT");
                Some(Advice::words("see to its work, then ").call(dismiss))
            }
            Attention::Unproven => {
                let amend = Call::on("close", child.id(), "RESULT --amend");
                Some(Advice::words("if it did succeed, say so with ").call(amend))
            }
            _ => next.map(advise),
        };
        (attention, advice)
    }

    /// How long the present attempt of `child` has run, if that is known.
    fn time_at_work(&self, snapshot: &Snapshot, child: Child<'_>, note: &Note) -> Option<Duration> {
        let timeline = child.timeline().filter(|timeline| timeline.latest.attempt == child.attempt());
        let earlier = timeline.and_then(|timeline| timeline.time_at_work);
        match child.state() {
            State::Allocated | State::Unknown => None,
            // Without the history, nothing tells when a later attempt began.
            State::Running if timeline.is_none() && child.attempt() > 1 => None,
            State::Running => {
                let since = child.spawned_at().max(timeline.and_then(|timeline| timeline.running_since))?;
                let mut present = since.age(snapshot.now);
                // A host's child writes to its transcript while it works, so a stale one stopped when it fell silent.
                if self.stale && note.conversation.is_some() {
                    present = present.saturating_sub(self.silence.unwrap_or_default());
                }
                Some(earlier.unwrap_or_default() + present)
            }
            _ => self.row.usage.duration_ms.map(Duration::from_millis).or(earlier),
        }
    }
}

/// `children` with the most urgent first. Those that are equally urgent keep their order.
pub fn by_urgency<'a>(children: impl IntoIterator<Item = &'a ChildView>) -> Vec<&'a ChildView> {
    let mut children: Vec<&ChildView> = children.into_iter().collect();
    children.sort_by_key(|child| child.attention);
    children
}
