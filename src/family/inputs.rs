//! Whether the results that a row is built on still stand, however many steps back they lie.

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
            InputProblemKind::Artifact(fault) => write!(f, "the artifact of its input {id}, {fault}"),
            InputProblemKind::Outdated(inputs) => {
                write!(f, "its input {id} was built on an earlier attempt of {inputs}")
            }
        }
    }
}

pub fn outdated_by() -> Column {
    Column::Extra(OUTDATED_BY.into())
}

/// Finds faults, and remembers them, so that a long chain of inputs is walked once.
pub struct Inputs<'a> {
    files: &'a dyn ArtifactFiles,
    /// The first fault of each row that has been looked at, or of any row that it is built on.
    known: RefCell<HashMap<RowIndex, Option<InputProblem>>>,
}

impl<'a> Inputs<'a> {
    pub fn new(files: &'a dyn ArtifactFiles) -> Self {
        Self { files, known: RefCell::default() }
    }

    /// Forgets whatever may depend on a row that has changed.
    pub fn forget(&mut self, changed: RowIndex) {
        if self.known.get_mut().contains_key(&changed) {
            self.known.get_mut().clear();
        }
    }

    /// One fault for each input of `child` that has one, itself or further back.
    pub fn problems(&self, child: Child<'_>) -> Vec<InputProblem> {
        let mut problems: Vec<InputProblem> =
            rows_before(child).filter_map(|input| self.first_problem(input)).collect();
        problems.dedup_by(|one, other| one.id == other.id);
        problems
    }

    /// It keeps a stack of its own, since a chain of inputs may be longer than the thread's stack is deep.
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

    fn own_problem(&self, row: Child<'_>) -> Option<InputProblem> {
        let cause = if row.state() != State::Accepted {
            InputProblemKind::NotAccepted(row.state())
        } else if let Some(inputs) = row.optional(&outdated_by()) {
            InputProblemKind::Outdated(inputs.into_owned())
        } else {
            InputProblemKind::Artifact(Artifact::of(row)?.fault(self.files)?)
        };
        Some(InputProblem { id: row.id().clone(), cause })
    }
}

fn rows_before(child: Child<'_>) -> impl Iterator<Item = Child<'_>> {
    child.inputs().into_iter().filter_map(move |id| child.family.get(&id))
}
