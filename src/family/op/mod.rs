//! `Op`, one change to a family as a value, and the code that decides what each op does.
//!
//! Applying an op is pure: the time and access to files are passed in. An op either takes full effect or is refused,
//! and repeating one changes nothing. `transaction` runs ops, each op's function records its changes in a `Decision`,
//! and `transition` lists the changes of state that are allowed.

pub mod arguments;

mod close;
mod decision;
pub mod dismiss;
mod guard;
mod interrupt;
pub mod next;
pub mod observe;
mod put_back;
mod ready;
pub mod refusal;
mod relations;
mod review;
mod spawn;
mod start;
pub mod stuck;
mod transaction;
#[allow(missing_docs)]
pub mod transition;
mod update;

use self::arguments::{
    Acceptance, Assignment, Closing, Correction, Dismissing, Fence, Progress, Reconciliation, Rerun, Scope,
    Setup, Submission,
};
use self::decision::Decision;
use self::observe::Observation;
pub use self::transaction::{apply_all, apply_late, ready_rows};
use super::warning::Warning;
use crate::base::error::Result;
use crate::base::text::Text;
use crate::family::Family;
use crate::family::artifact::ArtifactFiles;
use crate::family::event::{Action, Event};
use crate::family::note::NotesToSave;
use crate::markdown::read::Document;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;

/// One change to a family. Each is safe to repeat: if the row already holds what it would write, nothing changes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Op {
    /// Creates the family, or sets what is given on one that exists.
    Init(Setup),
    /// Adds a running row.
    Spawn(Assignment),
    /// Closes a running or submitted row.
    Close(Id, Closing),
    /// Corrects a row. It never changes the status or the state.
    Update(Id, Correction),
    /// Adds a planned row.
    Plan(Assignment),
    /// Starts a planned row, perhaps naming its worker, once its inputs are accepted and its claims are free.
    Start(Id, Option<Text>),
    /// Notes how far a running row has come.
    Progress(Id, Progress),
    /// Offers a result for review.
    Submit(Id, Submission),
    /// Accepts submitted rows, all or none.
    Accept(Vec<Id>, Acceptance),
    /// Sends a submitted row back for another attempt.
    Revise(Id, Rerun),
    /// Records, with a reason, that a row was called off.
    Cancel(Id, Text, Scope),
    /// Lets an open row and its subtree stop holding the gate.
    Detach(Id),
    /// Records, with a reason, that contact with a running row was lost.
    Lost(Id, Text, Fence),
    /// The same for every running row, after the parent's own restart. It begins the next epoch.
    LostAll(Text),
    /// Says what became of a lost row.
    Reconcile(Id, Reconciliation),
    /// Runs a closed row again.
    Retry(Id, Rerun),
    /// Gives up a closed row's claims, with evidence that this is safe.
    Release(Id, Text),
    /// Says that rows which ended badly or were lost need no more attention, all or none.
    Dismiss(Vec<Id>, Dismissing),
    /// Starts each planned row that can start, in order, while fewer than the given number are running.
    StartReady(Option<usize>),
    /// What a host reports. Only famfile's own hooks can make one.
    #[doc(hidden)]
    Observe(Observation),
}

/// What an [`Op`] needs from outside the family.
pub struct OpContext<'a> {
    pub now: Timestamp,
    /// The title and the parent of a family that has to be created.
    pub name: &'a str,
    pub files: &'a dyn ArtifactFiles,
}

/// The result of applying ops: the new family, and what else is to be saved or shown.
pub struct Applied {
    pub family: Family,
    /// One for each row that was changed or added.
    pub events: Vec<Event>,
    pub kept: NotesToSave,
    pub warnings: Vec<Warning>,
}

impl Op {
    /// What the history calls it.
    pub(crate) fn action(&self) -> Action {
        match self {
            Self::Init(_) => Action::Init,
            Self::Spawn(_) => Action::Spawn,
            Self::Close(..) => Action::Close,
            Self::Update(..) => Action::Update,
            Self::Plan(_) => Action::Plan,
            Self::Start(..) | Self::StartReady(_) => Action::Start,
            Self::Progress(..) => Action::Progress,
            Self::Submit(..) => Action::Submit,
            Self::Accept(..) => Action::Accept,
            Self::Revise(..) => Action::Revise,
            Self::Cancel(..) => Action::Cancel,
            Self::Detach(_) => Action::Detach,
            Self::Lost(..) | Self::LostAll(_) => Action::Lost,
            Self::Reconcile(..) => Action::Reconcile,
            Self::Retry(..) => Action::Retry,
            Self::Release(..) => Action::Release,
            Self::Dismiss(..) => Action::Dismiss,
            Self::Observe(_) => Action::Hook,
        }
    }

    /// Whether it is `init --new`.
    pub(crate) fn starts_a_new_job(&self) -> bool {
        matches!(self, Self::Init(setup) if setup.is_new_job)
    }

    /// The time at which it happened, if that was before it is applied.
    fn own_time(&self) -> Option<Timestamp> {
        if let Self::Observe(observation) = self { observation.imported_at } else { None }
    }

    /// The rows that it names.
    pub(crate) fn named(&self) -> &[Id] {
        match self {
            Self::Init(_) | Self::LostAll(_) | Self::StartReady(_) | Self::Observe(_) => &[],
            Self::Accept(ids, _) | Self::Dismiss(ids, _) => ids,
            Self::Spawn(Assignment { id, .. })
            | Self::Plan(Assignment { id, .. })
            | Self::Close(id, _)
            | Self::Update(id, _)
            | Self::Start(id, _)
            | Self::Progress(id, _)
            | Self::Submit(id, _)
            | Self::Revise(id, _)
            | Self::Cancel(id, ..)
            | Self::Detach(id)
            | Self::Lost(id, ..)
            | Self::Reconcile(id, _)
            | Self::Retry(id, _)
            | Self::Release(id, _) => std::slice::from_ref(id),
        }
    }

    /// The rows whose history must be loaded before it is applied. `None` means every open row.
    pub(crate) fn rows_to_recall(&self, view: observe::ConversationRows<'_>) -> Option<Vec<Id>> {
        match self {
            Self::Spawn(new) | Self::Plan(new) => {
                Some(Vec::from_iter(view.family.get(&new.id).map(|_| new.id.clone())))
            }
            Self::Observe(Observation { fact: observe::Fact::Titled(_), .. }) => Some(Vec::new()),
            Self::Observe(Observation { fact, .. }) if fact.is_of_one_child() => {
                fact.subject().map(|host_id| Vec::from_iter(view.known_row(host_id)))
            }
            Self::Observe(_) => None,
            Self::LostAll(_) | Self::StartReady(_) | Self::Cancel(_, _, Scope::Attached | Scope::All) => None,
            _ => Some(self.named().to_vec()),
        }
    }

    /// The rows that are first restored from the history, if they have vanished or reverted.
    pub(crate) fn rows_to_put_back(&self, family: &Family) -> Vec<Id> {
        match self {
            Self::Spawn(_) | Self::Plan(_) => Vec::new(),
            // To dismiss a row that has vanished is to say that it should stay away.
            Self::Dismiss(ids, _) => ids.iter().filter(|id| family.get(id).is_some()).cloned().collect(),
            Self::Observe(observation) => {
                Vec::from_iter(observation.fact.subject().map(observe::text::row_id))
            }
            _ => self.named().to_vec(),
        }
    }

    /// Whether its purpose is to replace a row's text, so that the old text need not be kept as a comment.
    fn amends(&self) -> bool {
        matches!(
            self,
            Self::Update(..)
                | Self::Release(..)
                | Self::Spawn(_)
                | Self::Plan(_)
                | Self::Close(_, Closing { amend: true, .. })
        )
    }

    /// Whether it makes a family where there is none.
    fn creates(&self) -> bool {
        match self {
            Self::Observe(observation) => observation.creates(),
            _ => matches!(self, Self::Init(_) | Self::Spawn(_) | Self::Plan(_)),
        }
    }

    /// Whether it is an error if there is no family file. A host's report about an unknown child is ignored instead.
    pub(crate) fn needs_family(&self) -> bool {
        !self.creates() && !matches!(self, Self::Observe(_))
    }

    /// Checks the op against the family, and records its changes in `decision`.
    fn decide<'a>(&'a self, decision: &mut Decision<'a>) -> Result<()> {
        match self {
            Self::Init(setup) => update::init(decision, setup),
            Self::Spawn(assignment) => spawn::add(decision, assignment, State::Running),
            Self::Close(id, closing) => close::close(decision, id, closing),
            Self::Update(id, correction) => update::update(decision, id, correction),
            Self::Plan(assignment) => spawn::add(decision, assignment, State::Allocated),
            Self::Start(id, worker) => start::start(decision, id, worker.as_ref()),
            // The transaction turns this into a start for each row.
            Self::StartReady(_) => Ok(()),
            Self::Progress(id, progress) => review::progress(decision, id, progress),
            Self::Submit(id, submission) => review::submit(decision, id, submission),
            Self::Accept(ids, acceptance) => review::accept(decision, ids, acceptance),
            Self::Revise(id, rerun) => start::revise(decision, id, rerun),
            Self::Cancel(id, reason, scope) => interrupt::cancel(decision, id, reason, *scope),
            Self::Detach(id) => interrupt::detach(decision, id),
            Self::Lost(id, reason, fence) => interrupt::lost(decision, id, reason, *fence),
            Self::LostAll(reason) => interrupt::lost_all(decision, reason),
            Self::Reconcile(id, reconciliation) => interrupt::reconcile(decision, id, reconciliation),
            Self::Retry(id, rerun) => start::retry(decision, id, rerun),
            Self::Release(id, evidence) => close::release(decision, id, evidence),
            Self::Dismiss(ids, why) => dismiss::dismiss(decision, ids, why),
            Self::Observe(observation) => observe::observe(decision, observation),
        }
    }

    /// The row whose parent, inputs or claims it may set.
    fn related_row(&self) -> Option<&Id> {
        match self {
            Self::Spawn(Assignment { id, .. }) | Self::Plan(Assignment { id, .. }) | Self::Update(id, _) => {
                Some(id)
            }
            _ => None,
        }
    }
}

/// The new value of `Last updated`, if the file has that field.
pub fn stamp(document: &Document, now: Timestamp) -> Option<(FieldLabel, String)> {
    document.fields.get(FieldLabel::LastUpdated).map(|_| (FieldLabel::LastUpdated, now.to_string()))
}
