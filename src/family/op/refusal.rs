//! Why an op is refused. Each refusal names the row's state, what is missing, and the call that would be right.

use std::path::PathBuf;

use super::next::{Blocker, next, step_call};
use super::transition::{ACCEPT, CANCEL, CLOSED, DISMISS, RETRY, REVISE, SUBMIT, Step};
use crate::base::advice::{Advice, Call};
use crate::base::error::{Error, ErrorKind};
use crate::base::shell::quote;
use crate::base::text::shorten;
use crate::family::Child;
use crate::family::child::OUTDATED_BY;
use crate::family::claims::{Claims, Clash};
use crate::family::inputs::{self, Fault};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

pub enum Refusal<'a> {
    /// The step is not taken from the row's state.
    WrongState(&'a Step),
    /// A report names an attempt or an epoch that is not the current one.
    Superseded {
        number: Number,
        given: u32,
        current: u32,
    },
    /// A report does not say which attempt or epoch it is from.
    Unnumbered {
        number: Number,
        current: u32,
    },
    Blocked(Blocker<'a>),
    BuiltOnFault(Fault),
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
pub enum Number {
    Attempt,
    Epoch,
}

/// How the row that has an id differs from the child that was to get it.
pub enum Difference {
    Brief,
    Parent,
    State,
}

impl Number {
    fn name(self) -> &'static str {
        match self {
            Self::Attempt => "attempt",
            Self::Epoch => "epoch",
        }
    }
}

impl Refusal<'_> {
    /// The error for refusing an op on `child`.
    pub fn of(self, child: Child<'_>) -> Error {
        let kind = if matches!(self, Self::IdTaken(_)) { ErrorKind::IdTaken } else { ErrorKind::Refused };
        let error = Error::new(kind, self.cause(child)).advise(self.advice(child));
        if child.is_archived() || child.line() == 0 { error } else { error.at_line(child.line()) }
    }

    fn cause(&self, child: Child<'_>) -> String {
        let id = child.id();
        let rest = match self {
            Self::WrongState(step) if step.name == DISMISS.name => {
                "only a child that has ended or is lost can be dismissed".to_owned()
            }
            Self::WrongState(step) if step.from == CLOSED => format!("`{}` needs it closed", step.name),
            Self::WrongState(step) => {
                let states: Vec<&str> = step.from.iter().map(|state| state.word()).collect();
                format!("`{}` needs it {}", step.name, states.join(" or "))
            }
            Self::Superseded { number, given, current } => {
                format!("at {0} {current}, so a report from {0} {given} is refused", number.name())
            }
            Self::Unnumbered { number, current } => {
                format!("at {0} {current}, so a report must say which {0} it is from", number.name())
            }
            Self::Blocked(blocker) => format!("must wait for {blocker}"),
            Self::BuiltOnFault(fault) => fault.to_string(),
            Self::ClosedAlready => "so is closed already".to_owned(),
            Self::NeedsAcceptance => "under review only `accept` closes a result as good".to_owned(),
            Self::Incomplete(missing) => format!("under review its result needs {missing}"),
            Self::NoArtifact => "under review nothing is accepted without an artifact".to_owned(),
            Self::ArtifactUnopened { path, why } => format!("the artifact {} {why}", path.display()),
            Self::ArtifactChanged(fault) => format!("its artifact {fault}"),
            Self::ArtifactUnderReview => "under review its artifact is what the reviewer judges".to_owned(),
            Self::OtherCandidate => "what it has submitted is not the candidate that was reviewed".to_owned(),
            Self::Resubmitted { candidate } => {
                format!(
                    "candidate {candidate} has replaced an earlier submission: {}",
                    shorten(&child.result().unwrap_or_default(), 100)
                )
            }
            Self::OpenDescendant(open) => format!("{} below it is still {}", open.id(), open.state()),
            Self::OwnWork { reviewer } => format!("{reviewer} cannot review it, having worked on it"),
            Self::OtherReviewer { assigned } => format!("only {assigned} may accept it"),
            Self::ReviewerIsFixed => {
                "its reviewer can no longer be dropped, nor changed while a result waits".to_owned()
            }
            Self::ClaimIsNeeded { path } => {
                format!("keeps its claim on {path} while work there may still be active")
            }
            Self::OutOfAttempts { most, .. } => format!("has used {} of {most} attempts", child.attempt()),
            Self::EffectsUnknown => "was dismissed while lost, so nobody knows what it did".to_owned(),
            Self::AwaitsReview => "its parent is still running, and may yet review it".to_owned(),
            Self::RedoneByItself => "cannot be redone by itself, or by a row that it redid".to_owned(),
            Self::OwnAncestor { parent } => format!("would be its own ancestor under {parent}"),
            Self::AfterAncestor { input } => {
                return format!(
                    "{id} cannot come after {input}: that is its ancestor, which is accepted only after it"
                );
            }
            Self::MutualWait { input } => {
                return format!("{id} cannot come after {input}: each would wait for the other");
            }
            Self::Overlap { row, clash } => {
                return format!("{row} would overlap the claim of {} on {}", clash.holder.id(), clash.path);
            }
            Self::IdTaken(difference) => {
                return format!("the id `{id}` is taken by {}", holder_of_id(child, difference))
                    + &ending(child);
            }
        };
        format!("{id} is {}, and {rest}", child.state())
    }

    fn advice(&self, child: Child<'_>) -> Advice {
        let on = |words: &str, command: &str, id: &Id, arguments: &str| {
            Advice::words(words).call(Call::on(command, id, arguments))
        };
        let step = |words: &str, step: &Step| Advice::words(words).call(step_call(step, child));
        let id = child.id();
        match self {
            Self::WrongState(refused) if refused.name == DISMISS.name => {
                step("to call it off, run ", &CANCEL)
            }
            Self::WrongState(_) | Self::Superseded { .. } | Self::AwaitsReview => next_for(child),
            Self::EffectsUnknown => Advice::words("find that out, and spawn what is left under another id"),
            Self::RedoneByItself => Advice::words("name the row that did the work"),
            Self::Unnumbered { number, current } => Advice::words(format!(
                "add --{} {current}, but only if the worker was handed that number",
                number.name()
            )),
            Self::Blocked(Blocker::Input(_, Some(row))) | Self::OpenDescendant(row) => next_for(*row),
            Self::Blocked(Blocker::Input(_, None)) => {
                on("correct its inputs with ", "update", id, "--set after=ID")
            }
            Self::Blocked(Blocker::Claim(Clash { holder, .. }))
            | Self::Overlap { clash: Clash { holder, .. }, .. } => {
                match [*holder].into_iter().chain(holder.live_descendants()).find(|row| row.is_open()) {
                    Some(open) => next_for(open),
                    None => on("once its work is safe, run ", "release", holder.id(), "--evidence TEXT"),
                }
            }
            Self::BuiltOnFault(Fault { id: input, cause }) => match cause {
                inputs::Cause::NotAccepted(_) => next_for(child.family.get(input).unwrap_or(child)),
                inputs::Cause::Artifact(_) => {
                    on("restore the file, or waive it with ", "update", input, "--set artifact=")
                }
                inputs::Cause::Outdated(_) => on("run ", RETRY.name, input, RETRY.arguments).then(on(
                    ", or waive it with ",
                    "update",
                    input,
                    &format!("--set {OUTDATED_BY}="),
                )),
            },
            Self::ClosedAlready => on("to replace its outcome, run ", "close", id, "RESULT --amend"),
            Self::NeedsAcceptance if child.state() == State::Running => {
                step("run ", &SUBMIT).then(step(", then ", &ACCEPT))
            }
            Self::NeedsAcceptance => next_for(child),
            Self::Incomplete(_) | Self::NoArtifact | Self::ArtifactUnderReview => step("run ", &SUBMIT),
            Self::ArtifactUnopened { .. } => {
                Advice::words("save the result to a file inside the project, and give its path")
            }
            Self::ArtifactChanged(_) => step("restore the file, have it submitted again, or run ", &REVISE),
            Self::OtherCandidate => on("review it again with ", "wait", id, "--results"),
            Self::Resubmitted { .. } => step("once you have reviewed that one, run ", &ACCEPT),
            Self::OwnWork { .. } => on("have someone else run ", "accept", id, "--by WHO"),
            Self::OtherReviewer { assigned } => {
                on("have them run ", "accept", id, &format!("--by {}", quote(assigned)))
            }
            Self::ReviewerIsFixed => next_for(child),
            Self::ClaimIsNeeded { .. } => next_for(
                [child]
                    .into_iter()
                    .chain(child.live_descendants())
                    .find(|row| row.is_open())
                    .unwrap_or(child),
            ),
            Self::OutOfAttempts { step, .. } => {
                let arguments =
                    format!("{} --max-attempts {}", step.arguments, child.attempt().saturating_add(1));
                on("give it up, or allow another with ", step.name, id, &arguments)
            }
            Self::OwnAncestor { .. } => Advice::words("choose a parent outside its subtree"),
            Self::AfterAncestor { .. } | Self::MutualWait { .. } => Advice::words("leave that input out"),
            Self::IdTaken(Difference::Brief | Difference::Parent) => Advice::words("choose another id"),
            Self::IdTaken(Difference::State) if child.is_open() => next_for(child),
            Self::IdTaken(Difference::State) if child.is_dismissed() => Advice::words("choose another id"),
            Self::IdTaken(Difference::State) => step("choose another id, or run it again with ", &RETRY),
        }
    }
}

fn holder_of_id(child: Child<'_>, difference: &Difference) -> String {
    match (difference, child.parent_id()) {
        (Difference::Brief, _) => format!("`{}`", shorten(&child.brief(), 60)),
        (Difference::Parent, Some(parent)) => format!("a child of {parent}"),
        (Difference::Parent, None) => "a top-level child".to_owned(),
        (Difference::State, _) => "a child with the same brief".to_owned(),
    }
}

/// Where `child` stands and, if it is closed, how it ended. The words go on from a mention of it.
fn ending(child: Child<'_>) -> String {
    let mut words = format!(", which is {}", child.state());
    if let Some(dismissal) = child.dismissal() {
        words += &format!(" ({})", shorten(&dismissal.to_string(), 60));
    }
    if child.status().is_closed()
        && let Some(result) = child.result()
    {
        words += &format!(": {}", shorten(&result, 80));
    }
    words
}

/// What is safe to do about `child` instead.
fn next_for(child: Child<'_>) -> Advice {
    match next(child, &Claims::of(child.family), false) {
        Some(action) => Advice::words(format!("next for {}: ", child.id())).then(action),
        None => Advice::words(format!("{} needs nothing more", child.id())),
    }
}
