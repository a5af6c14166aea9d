//! Builders of the facts that hosts report most often.
//!
//! Adapters return plain facts. The functions that return an `Op` are for `trace`, whose children belong to no
//! conversation.

use crate::family::op::Op;
pub use crate::family::op::observe::text::gist;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact, Observation};
use crate::markdown::read::status::State;

/// The result of a child whose turn ended with no text.
pub const NO_ANSWER: &str = "it ended without an answer";

/// The facts that `child` exists, and before it its parent, if that is named by its id.
pub fn with_parent(mut child: ChildInfo) -> Vec<Fact> {
    child
        .parent
        .take_if(|parent| matches!(parent, ChildSelector::Id(id) if id.is_empty() || *id == child.id));
    match &child.parent {
        Some(ChildSelector::Id(parent)) => vec![Fact::Exists(ChildInfo::of(parent)), Fact::Exists(child)],
        _ => vec![Fact::Exists(child)],
    }
}

/// The facts that the child `id` was stopped, as `change` says, and with it the descendants that do not outlive it.
pub fn stopped_with_descendants(id: &str, change: ChildActivity) -> Vec<Fact> {
    let below = ChildActivity::new(
        ChildSelector::Below(id.to_owned()),
        Activity::Cancelled("stopped with its parent".to_owned()),
    );
    vec![ChildActivity { may_be_late: change.may_be_late, ..below }.into(), change.into()]
}

pub fn stopped_by_its_parent() -> Activity {
    Activity::Cancelled("stopped by its parent".to_owned())
}

pub fn interrupted_by_the_user() -> Activity {
    Activity::Cancelled("interrupted by the user".to_owned())
}

fn op(fact: Fact) -> Op {
    Op::Observe(Observation::new(None, fact))
}

/// The ops that add the child `id`, and its parent, if they have no rows yet.
pub fn exists(id: &str, kind: Option<&str>, brief: Option<&str>, parent: Option<&str>) -> Vec<Op> {
    let child = ChildInfo {
        kind: kind.map(str::to_owned),
        brief: brief.map(str::to_owned),
        parent: parent.map(ChildSelector::id),
        ..ChildInfo::of(id)
    };
    with_parent(child).into_iter().map(op).collect()
}

/// The op that records `activity` of the child `id`.
pub fn did(id: &str, activity: Activity) -> Op {
    op(ChildActivity::of(id, activity).into())
}

/// The op that ends the child `id` as cancelled or partial if `state` says so, and otherwise as failed.
pub fn stopped(id: &str, state: State, why: Option<&str>) -> Op {
    let why = why.unwrap_or_default().to_owned();
    did(
        id,
        match state {
            State::Cancelled => Activity::Cancelled(why),
            State::Partial => Activity::Partial(why),
            _ => Activity::Failed(why),
        },
    )
}
