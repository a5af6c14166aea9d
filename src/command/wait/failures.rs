//! The rows that had failed before a wait began. The wait does not watch them, so it lists them apart.

use serde::Serialize;

use crate::family::timeline::Offset;
use crate::family::{Child, Family};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

const MOST: usize = 20;

#[derive(Debug, Serialize)]
pub struct EarlierFailure {
    pub id: Id,
    pub state: State,
    pub attempt: u32,
    pub result: Option<String>,
}

/// The latest of the rows `ids` that are still failed, the oldest first, and how many others there are.
pub fn latest(family: &Family, ids: &[Id]) -> (Vec<EarlierFailure>, usize) {
    let mut failed: Vec<Child<'_>> =
        ids.iter().filter_map(|id| family.get(id)).filter(|&child| child.is_owed()).collect();
    if failed.len() > MOST {
        // A row that was failed by hand has no line that says so, and counts as the latest.
        failed.sort_by_key(|child| match child.timeline() {
            Some(timeline) if timeline.latest.state.status().is_closed() => timeline.lines.last().copied(),
            None if child.is_archived() => None,
            _ => Some(Offset::MAX),
        });
    }
    let older = failed.len().saturating_sub(MOST);
    let failure = |child: &Child<'_>| EarlierFailure {
        id: child.id().clone(),
        state: child.state(),
        attempt: child.attempt(),
        result: child.result().map(String::from),
    };
    (failed[older..].iter().map(failure).collect(), older)
}
