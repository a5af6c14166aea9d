//! Works out the next safe action for a row, and what keeps a planned row from starting.
//!
//! The action is always one that the row's state allows. It is plain data here, and `wording` turns it into advice.

use crate::family::claims::{Claims, Clash};
use crate::family::past::RowHistory;
use crate::family::{Child, Family};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};

/// Why a row may not start.
pub enum Blocker<'a> {
    /// An input that is not accepted, or has no row.
    Input(Id, Option<Child<'a>>),
    Claim(Clash<'a>),
}

impl Blocker<'_> {
    /// The same blocker, borrowed from its `family` alone and no longer from the claims among which it was found.
    pub fn in_family(self, family: &Family) -> Blocker<'_> {
        match self {
            Self::Input(id, input) => Blocker::Input(id, input.map(|input| family.child(input.at))),
            Self::Claim(Clash { holder, path }) => {
                Blocker::Claim(Clash { holder: family.child(holder.at), path })
            }
        }
    }

    pub fn id(&self) -> &Id {
        match self {
            Self::Input(id, _) => id,
            Self::Claim(clash) => clash.holder.id(),
        }
    }
}

/// What would keep `child` from starting: its inputs first, then others' claims. They are found one by one.
pub fn blockers<'a>(child: Child<'a>, claims: &Claims<'a>) -> impl Iterator<Item = Blocker<'a>> + use<'a> {
    let inputs = child.inputs().into_iter().map(move |id| (child.family.get(&id), id));
    let unaccepted = inputs.filter(|(input, _)| {
        input.is_none_or(|input| input.state() != State::Accepted || input.is_doubtful())
    });
    unaccepted.map(|(input, id)| Blocker::Input(id, input)).chain(claims.clashes(child).map(Blocker::Claim))
}

/// The blockers of a row that is waiting to start.
pub fn waits_for<'a>(child: Child<'a>, claims: &Claims<'a>) -> Vec<Blocker<'a>> {
    if child.state() == State::Allocated { blockers(child, claims).collect() } else { Vec::new() }
}

/// Advice names no more blockers than this, and no more are looked for.
pub const NAMED_BLOCKERS: usize = 10;

/// The next safe action for a row.
pub enum Next<'a> {
    Start,
    WaitFor(Vec<Blocker<'a>>),
    /// This input has ended without being accepted, so no wait would end.
    RetryInput(Child<'a>),
    CorrectStatus,
    AwaitResult,
    /// It has given no sign of life for too long.
    FindOut,
    Review,
    Reconcile,
    Retry,
    Release,
    /// The history has a result that the row lacks, as after an editor saved an old buffer.
    Restore(&'a RowHistory),
}

impl<'a> Next<'a> {
    /// The next action for `child`, or `None` if it needs nothing. `is_stale` says that it has been silent for too
    /// long.
    pub fn of(child: Child<'a>, claims: &Claims<'a>, is_stale: bool) -> Option<Self> {
        if let Some(row_history) = child.result_in_history() {
            return Some(Self::Restore(row_history));
        }
        Some(match child.state() {
            State::Allocated => Self::before_start(child, claims),
            State::Unknown => Self::CorrectStatus,
            State::Running if is_stale => Self::FindOut,
            State::Running => Self::AwaitResult,
            State::Submitted => Self::Review,
            State::Indeterminate => Self::Reconcile,
            _ if child.is_dismissed() => return None,
            State::Failed | State::Partial => Self::Retry,
            State::Accepted | State::Cancelled
                if child.holds_claim() && !child.live_descendants().any(Child::is_open) =>
            {
                Self::Release
            }
            State::Accepted | State::Cancelled => return None,
        })
    }

    fn before_start(child: Child<'a>, claims: &Claims<'a>) -> Self {
        let mut inputs = child.inputs().into_iter().filter_map(|id| child.family.get(&id));
        let failed = inputs.find(|input| input.status() == Status::ClosedFailed);
        let blockers: Vec<Blocker<'a>> = blockers(child, claims).take(NAMED_BLOCKERS + 1).collect();
        match failed {
            Some(input) => Self::RetryInput(input),
            None if blockers.is_empty() => Self::Start,
            None => Self::WaitFor(blockers),
        }
    }
}
