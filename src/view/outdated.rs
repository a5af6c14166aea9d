//! The work that is built on a result which no longer stands.

use std::path::Path;

use serde::Serialize;

use crate::family::Family;
use crate::family::inputs::{Inputs, outdated_by};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};
use crate::store::artifacts::Artifacts;

#[derive(Debug, Serialize)]
pub struct Outdated {
    pub id: Id,
    pub reason: String,
}

/// The live rows of `family`, which is at `real`, that have started on an input which has since changed or been run again.
/// A planned row is among them only for a problem that its next step does not name already.
pub fn outdated(family: &Family, real: &Path) -> Vec<Outdated> {
    let files = Artifacts::beside(real);
    let inputs = Inputs::new(&files);
    let mut outdated = Vec::new();
    for child in family.rows().filter(|child| child.status() != Status::ClosedFailed) {
        let is_accepted = |id: &Id| family.get(id).is_some_and(|input| input.state() == State::Accepted);
        if child.state() == State::Allocated && !child.inputs().iter().all(is_accepted) {
            continue;
        }
        let own =
            child.optional(&outdated_by()).map(|ids| format!("it was built on an earlier attempt of {ids}"));
        if let Some(reason) = own.or_else(|| inputs.problems(child).first().map(ToString::to_string)) {
            outdated.push(Outdated { id: child.id().clone(), reason });
        }
    }
    outdated
}
