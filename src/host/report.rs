//! Builders of the facts that hosts report most often.
//!
//! Adapters return plain facts. The functions that return an `Op` are for `trace`, whose children belong to no
//! conversation.

use crate::family::op::Op;
pub use crate::family::op::observe::text::gist;
use crate::family::op::observe::{ChildNews, Fact, News, Observation, Sighting, Who};
use crate::markdown::read::status::State;

/// The result of a child whose turn ended with no text.
pub const NO_ANSWER: &str = "it ended without an answer";

/// The facts that `child` exists, and before it its parent, if that is named by its id.
pub fn with_parent(mut child: Sighting) -> Vec<Fact> {
    child.parent.take_if(|parent| matches!(parent, Who::Id(id) if id.is_empty() || *id == child.id));
    match &child.parent {
        Some(Who::Id(parent)) => vec![Fact::Exists(Sighting::of(parent)), Fact::Exists(child)],
        _ => vec![Fact::Exists(child)],
    }
}

/// The facts that the child `id` was stopped, as `change` says, and with it the descendants that do not outlive it.
pub fn stopped_with_descendants(id: &str, change: ChildNews) -> Vec<Fact> {
    let below =
        ChildNews::new(Who::Below(id.to_owned()), News::Cancelled("stopped with its parent".to_owned()));
    vec![ChildNews { may_be_late: change.may_be_late, ..below }.into(), change.into()]
}

pub fn stopped_by_its_parent() -> News {
    News::Cancelled("stopped by its parent".to_owned())
}

pub fn interrupted_by_the_user() -> News {
    News::Cancelled("interrupted by the user".to_owned())
}

fn op(fact: Fact) -> Op {
    Op::Observe(Observation::new(None, fact))
}

/// The ops that add the child `id`, and its parent, if they have no rows yet.
pub fn exists(id: &str, kind: Option<&str>, brief: Option<&str>, parent: Option<&str>) -> Vec<Op> {
    let child = Sighting {
        kind: kind.map(str::to_owned),
        brief: brief.map(str::to_owned),
        parent: parent.map(Who::id),
        ..Sighting::of(id)
    };
    with_parent(child).into_iter().map(op).collect()
}

/// The op that records `news` of the child `id`.
pub fn did(id: &str, news: News) -> Op {
    op(ChildNews::of(id, news).into())
}

/// The op that ends the child `id` as cancelled or partial if `state` says so, and otherwise as failed.
pub fn stopped(id: &str, state: State, why: Option<&str>) -> Op {
    let why = why.unwrap_or_default().to_owned();
    did(
        id,
        match state {
            State::Cancelled => News::Cancelled(why),
            State::Partial => News::Partial(why),
            _ => News::Failed(why),
        },
    )
}
