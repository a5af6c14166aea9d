//! The next safe action for a row, and what stands in its way.

use super::transition::{ACCEPT, CANCEL, CLOSE, LOST, RECONCILE, RELEASE, RETRY, START, SUBMIT, Step};
use crate::base::advice::{Advice, Call};
use crate::base::shell::quote;
use crate::base::text::some_of;
use crate::family::Child;
use crate::family::artifact::{Artifact, NoFiles, candidate};
use crate::family::claims::{Claims, Clash};

use crate::family::note::Note;
use crate::family::past::Recollection;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};
use crate::markdown::syntax::escape::unescape;

/// Why a row may not start.
pub enum Blocker<'a> {
    /// An input that is not accepted, or has no row.
    Input(Id, Option<Child<'a>>),
    Claim(Clash<'a>),
}

impl Blocker<'_> {
    pub fn id(&self) -> &Id {
        match self {
            Self::Input(id, _) => id,
            Self::Claim(clash) => clash.holder.id(),
        }
    }
}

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

/// What would keep `child` from starting: its inputs first, then others' claims. They are found one by one.
pub fn blockers<'a>(child: Child<'a>, claims: &Claims<'a>) -> impl Iterator<Item = Blocker<'a>> + use<'a> {
    let inputs = child.inputs().into_iter().map(move |id| (child.family.get(&id), id));
    let unaccepted = inputs.filter(|(input, _)| {
        input.is_none_or(|input| input.state() != State::Accepted || input.is_doubtful())
    });
    unaccepted.map(|(input, id)| Blocker::Input(id, input)).chain(claims.clashes(child).map(Blocker::Claim))
}

/// The blockers of a row that is waiting to start.
pub fn waits_for<'a>(child: Child<'a>, claims: &Claims<'a>) -> Vec<Blocker<'a>> {
    if child.state() == State::Allocated { blockers(child, claims).collect() } else { Vec::new() }
}

/// Advice names no more blockers than this, and no more are looked for.
const NAMED_BLOCKERS: usize = 10;

/// The next safe action for a row.
pub enum Next<'a> {
    Start,
    WaitFor(Vec<Blocker<'a>>),
    /// This input has ended without being accepted, so no wait would end.
    RetryInput(Child<'a>),
    CorrectStatus,
    AwaitResult,
    /// It has given no sign of life for too long.
    FindOut,
    Review,
    Reconcile,
    Retry,
    Release,
    /// The history has a result that the row lacks, as after an editor saved an old buffer.
    Restore(&'a Recollection),
}

impl<'a> Next<'a> {
    pub fn of(child: Child<'a>, claims: &Claims<'a>, is_stale: bool) -> Option<Self> {
        if let Some(recollection) = child.result_in_history() {
            return Some(Self::Restore(recollection));
        }
        Some(match child.state() {
            State::Allocated => Self::before_start(child, claims),
            State::Unknown => Self::CorrectStatus,
            State::Running if is_stale => Self::FindOut,
            State::Running => Self::AwaitResult,
            State::Submitted => Self::Review,
            State::Indeterminate => Self::Reconcile,
            _ if child.is_dismissed() => return None,
            State::Failed | State::Partial => Self::Retry,
            State::Accepted | State::Cancelled
                if child.holds_claim() && !child.live_descendants().any(Child::is_open) =>
            {
                Self::Release
            }
            State::Accepted | State::Cancelled => return None,
        })
    }

    fn before_start(child: Child<'a>, claims: &Claims<'a>) -> Self {
        let mut inputs = child.inputs().into_iter().filter_map(|id| child.family.get(&id));
        let failed = inputs.find(|input| input.status() == Status::ClosedFailed);
        let blockers: Vec<Blocker<'a>> = blockers(child, claims).take(NAMED_BLOCKERS + 1).collect();
        match failed {
            Some(input) => Self::RetryInput(input),
            None if blockers.is_empty() => Self::Start,
            None => Self::WaitFor(blockers),
        }
    }

    /// The advice for a family that a host's hooks keep. There a row that a command has started refuses its own sub-agent.
    pub fn advice_under_hooks(&self, child: Child<'_>, note: &Note) -> Advice {
        let is_reported = note.conversation.is_some();
        let start =
            || Advice::words(format!("start a sub-agent whose description begins with [{}]", child.id()));
        match self {
            Self::Start => start(),
            // After `revise` or `retry`, nobody is at work on the row yet.
            Self::AwaitResult | Self::FindOut if is_reported && !note.attempt.has_child => start(),
            Self::AwaitResult if is_reported => Advice::words("wait; the host records its result"),
            Self::Reconcile | Self::Retry if note.transcript.is_some() => self
                .advice(child)
                .and("; ")
                .call(Call::on("show", child.id(), "--handover"))
                .and(" says what it did"),
            _ => self.advice(child),
        }
    }

    pub fn advice(&self, child: Child<'_>) -> Advice {
        let step = |words: &str, step: &Step| Advice::words(words).call(step_call(step, child));
        match self {
            Self::Start => step("", &START),
            Self::WaitFor(blockers) => {
                let (named, others) = blockers.split_at(blockers.len().min(NAMED_BLOCKERS));
                Advice::words(format!(
                    "wait for {}{}",
                    some_of(named),
                    if others.is_empty() { "" } else { " and more" }
                ))
            }
            Self::RetryInput(input) if input.is_dismissed() => {
                Advice::words(format!("its input {} is dismissed, so ", input.id()))
                    .call(Call::on("update", child.id(), "--set after=IDS"))
                    .then(step(" or ", &CANCEL))
            }
            Self::RetryInput(input) => {
                Advice::words(format!("its input {} is {}, so ", input.id(), input.state()))
                    .call(step_call(&RETRY, *input))
                    .then(step(" or ", &CANCEL))
            }
            Self::CorrectStatus => Advice::words(format!("correct its status on line {}", child.line())),
            Self::AwaitResult if child.needs_review() => step("wait for its result, then ", &SUBMIT),
            Self::AwaitResult => step("wait for its result, then ", &CLOSE),
            Self::FindOut => step("find out if it still runs; if there is no telling, ", &LOST),
            Self::Review => step("review it, then ", &ACCEPT).and(" or `revise` or `cancel`"),
            Self::Reconcile => step("never retry it; find out what it did, then ", &RECONCILE),
            Self::Retry if child.holds_claim() => step("", &RETRY).and(" or `release` or `dismiss`"),
            Self::Retry => step("", &RETRY).and(" or `dismiss`"),
            Self::Release => step("", &RELEASE),
            Self::Restore(recollection) => restore(child, recollection),
        }
    }
}

/// The way out for a row that is on a cycle of inputs.
pub fn break_cycle(child: Child<'_>) -> Advice {
    Advice::words("leave an input out with ").call(Call::on("update", child.id(), "--set after=IDS"))
}

/// The advice for an open row whose result is in the history. A person may have reopened it, or saved an old copy over it.
fn restore(child: Child<'_>, recollection: &Recollection) -> Advice {
    let state = recollection.latest.state;
    let needs_acceptance = state == State::Accepted && child.needs_review();
    let (step, flag) = match state {
        State::Failed => (&CLOSE, " --failed"),
        State::Partial => (&CLOSE, " --partial"),
        State::Cancelled => (&CANCEL, ""),
        State::Accepted if !needs_acceptance => (&CLOSE, ""),
        _ => (&SUBMIT, ""),
    };
    let mut call = Call::on(step.name, child.id(), &(flag.to_owned() + &numbers(step, child)));
    call.text =
        Some(if recollection.text.is_empty() { state.to_string() } else { recollection.text.clone() });
    if step.name != CANCEL.name {
        let cell = unescape(recollection.cell(&Column::Artifact));
        call.artifact = Some(Artifact::parse(&cell).path.into()).filter(|_| !cell.is_empty());
    }
    if step.name == SUBMIT.name
        && (recollection.evidence.is_some() || child.family.document.requires_review())
    {
        call.arguments +=
            &format!(" --evidence={}", quote(recollection.evidence.as_deref().unwrap_or("from the history")));
    }
    let if_meant = if child.state() == State::Allocated { "start it" } else { "wait for its result" };
    let words =
        format!("the history shows it as {state}; if it was reopened on purpose, {if_meant}, and else run ");
    let advice = Advice::words(words).call(call);
    if needs_acceptance { advice.and(", and accept it again") } else { advice }
}

/// The flags with which `step` must say which run it is from.
fn numbers(step: &Step, child: Child<'_>) -> String {
    let (is_submit, epoch) = (step.name == SUBMIT.name, child.family.document.epoch());
    let mut flags = String::new();
    if (is_submit || [CLOSE.name, LOST.name].contains(&step.name)) && child.attempt() > 1 {
        flags += &format!(" --attempt {}", child.attempt());
    }
    if is_submit && epoch > 1 {
        flags += &format!(" --epoch {epoch}");
    }
    flags
}

/// What to do about `child`, if anything.
pub fn next<'a>(child: Child<'a>, claims: &Claims<'a>, is_stale: bool) -> Option<Advice> {
    Next::of(child, claims, is_stale).map(|next| next.advice(child))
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
