//! Checks that the results which a row is built on are still valid.
//!
//! A row's *inputs* are the rows in its `after` cell. An input is a problem if it is not accepted, if its artifact
//! has changed, or if it was built on a row that has since been run again. A problem is inherited along any chain of
//! inputs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use super::Child;
use super::artifact::{Artifact, ArtifactFiles};
use super::child::OUTDATED_BY;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::status::State;

/// Why the result of the row `id` can no longer be built on.
#[derive(Debug, Clone)]
pub struct InputProblem {
    pub id: Id,
    pub cause: InputProblemKind,
}

#[derive(Debug, Clone)]
pub enum InputProblemKind {
    NotAccepted(State),
    /// How its artifact differs from what was accepted.
    Artifact(String),
    /// The inputs that have been run again since it started.
    Outdated(String),
}

impl fmt::Display for InputProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = &self.id;
        match &self.cause {
            InputProblemKind::NotAccepted(state) => write!(f, "it is built on {id}, which is {state}"),
            InputProblemKind::Artifact(problem) => write!(f, "the artifact of its input {id}, {problem}"),
            InputProblemKind::Outdated(inputs) => {
                write!(f, "its input {id} was built on an earlier attempt of {inputs}")
            }
        }
    }
}

/// The column that lists a row's inputs which have been run again since it started.
pub fn outdated_by() -> Column {
    Column::Extra(OUTDATED_BY.into())
}

/// Finds problems with inputs, and caches them so that a long chain is walked only once.
pub struct Inputs<'a> {
    files: &'a dyn ArtifactFiles,
    /// For each row that has been visited, the first problem with it or with anything that it is built on.
    known: RefCell<HashMap<RowIndex, Option<InputProblem>>>,
}

impl<'a> Inputs<'a> {
    pub fn new(files: &'a dyn ArtifactFiles) -> Self {
        Self { files, known: RefCell::default() }
    }

    /// Clears the cache if it may depend on the row that has `changed`.
    pub fn forget(&mut self, changed: RowIndex) {
        if self.known.get_mut().contains_key(&changed) {
            self.known.get_mut().clear();
        }
    }

    /// At most one problem for each input of `child`. It may lie with the input itself or further back.
    pub fn problems(&self, child: Child<'_>) -> Vec<InputProblem> {
        let mut problems: Vec<InputProblem> =
            rows_before(child).filter_map(|input| self.first_problem(input)).collect();
        problems.dedup_by(|one, other| one.id == other.id);
        problems
    }

    /// The first problem with `start` or with any row that it is built on. The walk uses an explicit stack, since a
    /// chain of inputs may be deeper than the call stack allows.
    fn first_problem(&self, start: Child<'_>) -> Option<InputProblem> {
        enum Visit<'a> {
            Enter(Child<'a>),
            Leave(Child<'a>),
        }
        let mut known = self.known.borrow_mut();
        let mut stack = vec![Visit::Enter(start)];
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Enter(row) if known.contains_key(&row.at) => {}
                Visit::Enter(row) => {
                    let own = self.own_problem(row);
                    if own.is_none() {
                        stack.push(Visit::Leave(row));
                        stack.extend(rows_before(row).map(Visit::Enter));
                    }
                    known.insert(row.at, own);
                }
                Visit::Leave(row) => {
                    let inherited = rows_before(row).find_map(|input| known.get(&input.at)?.clone());
                    known.insert(row.at, inherited);
                }
            }
        }
        known.get(&start.at)?.clone()
    }

    /// The problem with `row` itself, whatever its inputs.
    fn own_problem(&self, row: Child<'_>) -> Option<InputProblem> {
        let cause = if row.state() != State::Accepted {
            InputProblemKind::NotAccepted(row.state())
        } else if let Some(inputs) = row.optional(&outdated_by()) {
            InputProblemKind::Outdated(inputs.into_owned())
        } else {
            InputProblemKind::Artifact(Artifact::of(row)?.mismatch(self.files)?)
        };
        Some(InputProblem { id: row.id().clone(), cause })
    }
}

/// The rows of the inputs of `child`.
fn rows_before(child: Child<'_>) -> impl Iterator<Item = Child<'_>> {
    child.inputs().into_iter().filter_map(move |id| child.family.get(&id))
}
