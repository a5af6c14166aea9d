//! Why an op is refused, as data.

use std::path::PathBuf;

use super::next::Blocker;
use super::transition::Step;
use crate::base::error::Error;
use crate::family::Child;
use crate::family::claims::Clash;
use crate::family::inputs::InputProblem;
use crate::markdown::read::id::Id;

pub enum Refusal<'a> {
    /// The step is not taken from the row's state.
    WrongState(&'a Step),
    /// A report names an attempt or an epoch that is not the current one.
    Superseded {
        number: Counter,
        given: u32,
        current: u32,
    },
    /// A report does not say which attempt or epoch it is from.
    Unnumbered {
        number: Counter,
        current: u32,
    },
    Blocked(Blocker<'a>),
    InputProblem(InputProblem),
    ClosedAlready,
    NeedsAcceptance,
    /// What a submission under review lacks.
    Incomplete(&'static str),
    NoArtifact,
    ArtifactUnopened {
        path: PathBuf,
        why: String,
    },
    ArtifactChanged(String),
    ArtifactUnderReview,
    OtherCandidate,
    /// Its submission has replaced another, and the reviewer has not said which one they read.
    Resubmitted {
        candidate: String,
    },
    OpenDescendant(Child<'a>),
    OwnWork {
        reviewer: String,
    },
    OtherReviewer {
        assigned: String,
    },
    ReviewerIsFixed,
    ClaimIsNeeded {
        path: String,
    },
    OutOfAttempts {
        step: &'a Step,
        most: u32,
    },
    OwnAncestor {
        parent: Id,
    },
    AfterAncestor {
        input: Id,
    },
    MutualWait {
        input: Id,
    },
    Overlap {
        row: Id,
        clash: Clash<'a>,
    },
    IdTaken(Difference),
    /// It was dismissed while it was lost.
    EffectsUnknown,
    /// Its parent is running, and may yet review it.
    AwaitsReview,
    RedoneByItself,
}

#[derive(Clone, Copy)]
pub enum Counter {
    Attempt,
    Epoch,
}

/// How the row that has an id differs from the child that was to get it.
pub enum Difference {
    Brief,
    Parent,
    State,
}

/// A refusal together with the row that it concerns. `wording` makes the [`Error`] of it.
pub struct Refused<'a> {
    pub refusal: Refusal<'a>,
    pub child: Child<'a>,
}

impl<'a> Refusal<'a> {
    /// The error for refusing an op on `child`.
    pub fn of(self, child: Child<'a>) -> Error {
        Refused { refusal: self, child }.into()
    }
}
