//! The next step for a row, as advice that names the right command with the flags that it will need.

use crate::base::advice::{Advice, Call};
use crate::base::shell::quote;
use crate::base::text::some_of;
use crate::family::Child;
use crate::family::artifact::{Artifact, NoFiles, candidate};
use crate::family::claims::Clash;
use crate::family::note::Note;
use crate::family::op::next::{Blocker, NAMED_BLOCKERS, Next};
use crate::family::op::transition::{
    ACCEPT, CANCEL, CLOSE, LOST, RECONCILE, RELEASE, RETRY, START, SUBMIT, Step,
};
use crate::family::past::RowHistory;
use crate::markdown::read::column::Column;
use crate::markdown::read::status::State;
use crate::markdown::syntax::escape::unescape;

impl std::fmt::Display for Blocker<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Input(id, Some(input)) => write!(f, "{id} ({}) to be accepted", input.state()),
            Self::Input(id, None) => write!(f, "{id}, which has no row"),
            Self::Claim(Clash { holder, path }) => {
                write!(f, "{} ({}) to give up {path}", holder.id(), holder.state())
            }
        }
    }
}

/// The advice for a family that a host's hooks keep. There a row that a command has started refuses its own sub-agent.
pub fn advice_under_hooks(next: &Next<'_>, child: Child<'_>, note: &Note) -> Advice {
    let is_reported = note.conversation.is_some();
    let start = || Advice::words(format!("start a sub-agent whose description begins with [{}]", child.id()));
    match next {
        Next::Start => start(),
        // After `revise` or `retry`, nobody is at work on the row yet.
        Next::AwaitResult | Next::FindOut if is_reported && !note.attempt.has_child => start(),
        Next::AwaitResult if is_reported => Advice::words("wait; the host records its result"),
        Next::Reconcile | Next::Retry if note.transcript.is_some() => advice(next, child)
            .and("; ")
            .call(Call::on("show", child.id(), "--handover"))
            .and(" says what it did"),
        _ => advice(next, child),
    }
}

/// The step `next` for `child`, in words.
pub fn advice(next: &Next<'_>, child: Child<'_>) -> Advice {
    let step = |words: &str, step: &Step| Advice::words(words).call(step_call(step, child));
    match next {
        Next::Start => step("", &START),
        Next::WaitFor(blockers) => {
            let (named, others) = blockers.split_at(blockers.len().min(NAMED_BLOCKERS));
            Advice::words(format!(
                "wait for {}{}",
                some_of(named),
                if others.is_empty() { "" } else { " and more" }
            ))
        }
        Next::RetryInput(input) if input.is_dismissed() => {
            Advice::words(format!("its input {} is dismissed, so ", input.id()))
                .call(Call::on("update", child.id(), "--set after=IDS"))
                .then(step(" or ", &CANCEL))
        }
        Next::RetryInput(input) => {
            Advice::words(format!("its input {} is {}, so ", input.id(), input.state()))
                .call(step_call(&RETRY, *input))
                .then(step(" or ", &CANCEL))
        }
        Next::CorrectStatus => Advice::words(format!("correct its status on line {}", child.line())),
        Next::AwaitResult if child.needs_review() => step("wait for its result, then ", &SUBMIT),
        Next::AwaitResult => step("wait for its result, then ", &CLOSE),
        Next::FindOut => step("find out if it still runs; if there is no telling, ", &LOST),
        Next::Review => step("review it, then ", &ACCEPT).and(" or `revise` or `cancel`"),
        Next::Reconcile => step("never retry it; find out what it did, then ", &RECONCILE),
        Next::Retry if child.holds_claim() => step("", &RETRY).and(" or `release` or `dismiss`"),
        Next::Retry => step("", &RETRY).and(" or `dismiss`"),
        Next::Release => step("", &RELEASE),
        Next::Restore(row_history) => restore(child, row_history),
    }
}

/// The advice for an open row whose result is in the history. A person may have reopened it, or saved an old copy over it.
fn restore(child: Child<'_>, row_history: &RowHistory) -> Advice {
    let state = row_history.latest.state;
    let needs_acceptance = state == State::Accepted && child.needs_review();
    let (step, flag) = match state {
        State::Failed => (&CLOSE, " --failed"),
        State::Partial => (&CLOSE, " --partial"),
        State::Cancelled => (&CANCEL, ""),
        State::Accepted if !needs_acceptance => (&CLOSE, ""),
        _ => (&SUBMIT, ""),
    };
    let mut call = Call::on(step.name, child.id(), &(flag.to_owned() + &numbers(step, child)));
    call.text = Some(if row_history.text.is_empty() { state.to_string() } else { row_history.text.clone() });
    if step.name != CANCEL.name {
        let cell = unescape(row_history.cell(&Column::Artifact));
        if !cell.is_empty() {
            call.artifact = Some(Artifact::parse(&cell).path.into());
        }
    }
    if step.name == SUBMIT.name && (row_history.evidence.is_some() || child.family.document.requires_review())
    {
        call.arguments +=
            &format!(" --evidence={}", quote(row_history.evidence.as_deref().unwrap_or("from the history")));
    }
    let if_meant = if child.state() == State::Allocated { "start it" } else { "wait for its result" };
    let words =
        format!("the history shows it as {state}; if it was reopened on purpose, {if_meant}, and else run ");
    let advice = Advice::words(words).call(call);
    if needs_acceptance { advice.and(", and accept it again") } else { advice }
}

/// The flags with which `step` must say which run it is from.
fn numbers(step: &Step, child: Child<'_>) -> String {
    let is_submit = step.name == SUBMIT.name;
    let epoch = child.family.document.epoch();
    let mut flags = String::new();
    if (is_submit || [CLOSE.name, LOST.name].contains(&step.name)) && child.attempt() > 1 {
        flags += &format!(" --attempt {}", child.attempt());
    }
    if is_submit && epoch > 1 {
        flags += &format!(" --epoch {epoch}");
    }
    flags
}

/// The call that takes `step` on `child`, with the numbers and flags that it will be asked for.
pub fn step_call(step: &Step, child: Child<'_>) -> Call {
    let mut arguments = step.arguments.to_owned();
    if step.name == SUBMIT.name && child.family.document.requires_review() {
        arguments += " --artifact PATH --evidence TEXT";
    }
    arguments += &numbers(step, child);
    if step.name == ACCEPT.name && child.is_resubmitted() {
        // Only an artifact that was cited by hand, with no digest, has to be opened to work out the candidate.
        let is_known = Artifact::of(child).is_none_or(|artifact| artifact.digest.is_some());
        arguments += &format!(
            " --candidate {}",
            if is_known { candidate(child, &NoFiles) } else { "CANDIDATE".to_owned() }
        );
    }
    if step.name == ACCEPT.name
        && let Some(reviewer) = child.assigned_reviewer()
    {
        arguments += &format!(" --by {}", quote(&reviewer));
    }
    Call::on(step.name, child.id(), &arguments)
}

/// What is still unsettled about `child`: claims that it holds, and effects that nobody knows.
pub fn unresolved(child: Child<'_>) -> Vec<String> {
    let mut unresolved = Vec::new();
    if child.holds_claim() {
        unresolved.extend(child.claims().iter().map(|claim| format!("holds a claim on {}", claim.text)));
    }
    if child.state() == State::Indeterminate {
        unresolved.push(format!("the effects of attempt {} are unknown", child.attempt()));
    }
    unresolved
}
