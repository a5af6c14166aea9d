//! A refusal as an error. Each names the row's state, what is missing, and the call that would be right.
//!
//! Three numbers guard against a stale caller. An *attempt* counts the runs of one row, an *epoch* counts the restarts of
//! the parent agent, and a *candidate* is a hash of one submitted result.

use super::next::{advice, step_call};
use crate::base::advice::{Advice, Call};
use crate::base::error::{Error, ErrorKind};
use crate::base::shell::quote;
use crate::base::text::shorten;
use crate::family::child::OUTDATED_BY;
use crate::family::claims::{Claims, Clash};
use crate::family::inputs::InputProblem;
use crate::family::op::next::{Blocker, Next};
use crate::family::op::refusal::{Counter, Difference, Refusal, Refused};
use crate::family::op::transition::{ACCEPT, CANCEL, CLOSED, DISMISS, RETRY, REVISE, SUBMIT, Step};
use crate::family::{Child, inputs};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

impl Counter {
    fn name(self) -> &'static str {
        match self {
            Self::Attempt => "attempt",
            Self::Epoch => "epoch",
        }
    }
}

impl From<Refused<'_>> for Error {
    fn from(Refused { refusal, child }: Refused<'_>) -> Self {
        let kind =
            if matches!(refusal, Refusal::IdTaken(_)) { ErrorKind::IdTaken } else { ErrorKind::Refused };
        let error = Error::new(kind, cause(&refusal, child)).advise(remedy(&refusal, child));
        if child.is_archived() || child.line() == 0 { error } else { error.at_line(child.line()) }
    }
}

/// Why the op on `child` is refused. It mostly opens with the row's state.
fn cause(refusal: &Refusal<'_>, child: Child<'_>) -> String {
    let id = child.id();
    let rest = match refusal {
        Refusal::WrongState(step) if step.name == DISMISS.name => {
            "only a child that has ended or is lost can be dismissed".to_owned()
        }
        Refusal::WrongState(step) if step.from == CLOSED => format!("`{}` needs it closed", step.name),
        Refusal::WrongState(step) => {
            let states: Vec<&str> = step.from.iter().map(|state| state.word()).collect();
            format!("`{}` needs it {}", step.name, states.join(" or "))
        }
        Refusal::Superseded { number, given, current } => {
            format!("at {0} {current}, so a report from {0} {given} is refused", number.name())
        }
        Refusal::Unnumbered { number, current } => {
            format!("at {0} {current}, so a report must say which {0} it is from", number.name())
        }
        Refusal::Blocked(blocker) => format!("must wait for {blocker}"),
        Refusal::InputProblem(problem) => problem.to_string(),
        Refusal::ClosedAlready => "so is closed already".to_owned(),
        Refusal::NeedsAcceptance => "under review only `accept` closes a result as good".to_owned(),
        Refusal::Incomplete(missing) => format!("under review its result needs {missing}"),
        Refusal::NoArtifact => "under review nothing is accepted without an artifact".to_owned(),
        Refusal::ArtifactUnopened { path, why } => format!("the artifact {} {why}", path.display()),
        Refusal::ArtifactChanged(problem) => format!("its artifact {problem}"),
        Refusal::ArtifactUnderReview => "under review its artifact is what the reviewer judges".to_owned(),
        Refusal::OtherCandidate => "what it has submitted is not the candidate that was reviewed".to_owned(),
        Refusal::Resubmitted { candidate } => {
            format!(
                "candidate {candidate} has replaced an earlier submission: {}",
                shorten(&child.result().unwrap_or_default(), 100)
            )
        }
        Refusal::OpenDescendant(open) => format!("{} below it is still {}", open.id(), open.state()),
        Refusal::OwnWork { reviewer } => format!("{reviewer} cannot review it, having worked on it"),
        Refusal::OtherReviewer { assigned } => format!("only {assigned} may accept it"),
        Refusal::ReviewerIsFixed => {
            "its reviewer can no longer be dropped, nor changed while a result waits".to_owned()
        }
        Refusal::ClaimIsNeeded { path } => {
            format!("keeps its claim on {path} while work there may still be active")
        }
        Refusal::OutOfAttempts { most, .. } => format!("has used {} of {most} attempts", child.attempt()),
        Refusal::EffectsUnknown => "was dismissed while lost, so nobody knows what it did".to_owned(),
        Refusal::AwaitsReview => "its parent is still running, and may yet review it".to_owned(),
        Refusal::RedoneByItself => "cannot be redone by itself, or by a row that it redid".to_owned(),
        Refusal::OwnAncestor { parent } => format!("would be its own ancestor under {parent}"),
        Refusal::AfterAncestor { input } => {
            return format!(
                "{id} cannot come after {input}: that is its ancestor, which is accepted only after it"
            );
        }
        Refusal::MutualWait { input } => {
            return format!("{id} cannot come after {input}: each would wait for the other");
        }
        Refusal::Overlap { row, clash } => {
            return format!("{row} would overlap the claim of {} on {}", clash.holder.id(), clash.path);
        }
        Refusal::IdTaken(difference) => {
            return format!("the id `{id}` is taken by {}", holder_of_id(child, difference)) + &ending(child);
        }
    };
    format!("{id} is {}, and {rest}", child.state())
}

/// What to do instead.
fn remedy(refusal: &Refusal<'_>, child: Child<'_>) -> Advice {
    let on = |words: &str, command: &str, id: &Id, arguments: &str| {
        Advice::words(words).call(Call::on(command, id, arguments))
    };
    let step = |words: &str, step: &Step| Advice::words(words).call(step_call(step, child));
    let id = child.id();
    match refusal {
        Refusal::WrongState(refused) if refused.name == DISMISS.name => step("to call it off, run ", &CANCEL),
        Refusal::WrongState(_) | Refusal::Superseded { .. } | Refusal::AwaitsReview => next_for(child),
        Refusal::EffectsUnknown => Advice::words("find that out, and spawn what is left under another id"),
        Refusal::RedoneByItself => Advice::words("name the row that did the work"),
        Refusal::Unnumbered { number, current } => Advice::words(format!(
            "add --{} {current}, but only if the worker was handed that number",
            number.name()
        )),
        Refusal::Blocked(Blocker::Input(_, Some(row))) | Refusal::OpenDescendant(row) => next_for(*row),
        Refusal::Blocked(Blocker::Input(_, None)) => {
            on("correct its inputs with ", "update", id, "--set after=ID")
        }
        Refusal::Blocked(Blocker::Claim(Clash { holder, .. }))
        | Refusal::Overlap { clash: Clash { holder, .. }, .. } => {
            match [*holder].into_iter().chain(holder.live_descendants()).find(|row| row.is_open()) {
                Some(open) => next_for(open),
                // A failed row keeps its claim, since it may have left its files half changed.
                None => on("once its work is safe, run ", "release", holder.id(), "--evidence TEXT"),
            }
        }
        Refusal::InputProblem(InputProblem { id: input, cause }) => {
            // The artifact's digest and the `outdated_by` mark are cells, so emptying the cell ends the check on it.
            match cause {
                inputs::InputProblemKind::NotAccepted(_) => {
                    next_for(child.family.get(input).unwrap_or(child))
                }
                inputs::InputProblemKind::Artifact(_) => {
                    on("restore the file, or waive it with ", "update", input, "--set artifact=")
                }
                inputs::InputProblemKind::Outdated(_) => on("run ", RETRY.name, input, RETRY.arguments)
                    .then(on(", or waive it with ", "update", input, &format!("--set {OUTDATED_BY}="))),
            }
        }
        Refusal::ClosedAlready => on("to replace its outcome, run ", "close", id, "RESULT --amend"),
        Refusal::NeedsAcceptance if child.state() == State::Running => {
            step("run ", &SUBMIT).then(step(", then ", &ACCEPT))
        }
        Refusal::NeedsAcceptance => next_for(child),
        Refusal::Incomplete(_) | Refusal::NoArtifact | Refusal::ArtifactUnderReview => step("run ", &SUBMIT),
        Refusal::ArtifactUnopened { .. } => {
            Advice::words("save the result to a file inside the project, and give its path")
        }
        Refusal::ArtifactChanged(_) => step("restore the file, have it submitted again, or run ", &REVISE),
        Refusal::OtherCandidate => on("review it again with ", "wait", id, "--results"),
        Refusal::Resubmitted { .. } => step("once you have reviewed that one, run ", &ACCEPT),
        Refusal::OwnWork { .. } => on("have someone else run ", "accept", id, "--by WHO"),
        Refusal::OtherReviewer { assigned } => {
            on("have them run ", "accept", id, &format!("--by {}", quote(assigned)))
        }
        Refusal::ReviewerIsFixed => next_for(child),
        Refusal::ClaimIsNeeded { .. } => next_for(
            [child].into_iter().chain(child.live_descendants()).find(|row| row.is_open()).unwrap_or(child),
        ),
        Refusal::OutOfAttempts { step, .. } => {
            let arguments =
                format!("{} --max-attempts {}", step.arguments, child.attempt().saturating_add(1));
            on("give it up, or allow another with ", step.name, id, &arguments)
        }
        Refusal::OwnAncestor { .. } => Advice::words("choose a parent outside its subtree"),
        Refusal::AfterAncestor { .. } | Refusal::MutualWait { .. } => Advice::words("leave that input out"),
        Refusal::IdTaken(Difference::Brief | Difference::Parent) => Advice::words("choose another id"),
        Refusal::IdTaken(Difference::State) if child.is_open() => next_for(child),
        Refusal::IdTaken(Difference::State) if child.is_dismissed() => Advice::words("choose another id"),
        Refusal::IdTaken(Difference::State) => step("choose another id, or run it again with ", &RETRY),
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
    if child.is_archived() && child.family.document.summary.is_none() {
        words += " in an archive that this file does not link to";
    }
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
    // A refusal has no clock, so it takes no child for stale.
    let is_stale = false;
    match Next::of(child, &Claims::of(child.family), is_stale) {
        Some(next) => Advice::words(format!("next for {}: ", child.id())).then(advice(&next, child)),
        None => Advice::words(format!("{} needs nothing more", child.id())),
    }
}
