//! The table of changes of state, and of who may make each: a command or a host's report.
//!
//! The guards, the advice and the manual all read this one table, and a test holds the ops to it.

use crate::markdown::read::status::State::{
    self, Accepted, Allocated, Cancelled, Failed, Indeterminate, Partial, Running, Submitted,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Actor {
    /// A command asks for a move, and is refused from any other state.
    Command,
    /// A host reports what has happened, and a report that fits no move leaves the row as it is.
    Host,
}

/// One allowed change: a row in any of the states `from` may move to any of the states `to`.
#[derive(Debug)]
pub struct Step {
    pub by: Actor,
    /// The command, or what the host reports of the child.
    pub name: &'static str,
    /// What its command takes after the id.
    pub arguments: &'static str,
    /// Empty for a step that adds the row.
    pub from: &'static [State],
    /// Empty for a step that leaves the state as it is.
    pub to: &'static [State],
}

impl Step {
    pub fn allows(&self, state: State) -> bool {
        self.from.contains(&state)
    }
}

type States = &'static [State];

const fn command(name: &'static str, arguments: &'static str, from: States, to: States) -> Step {
    Step { by: Actor::Command, name, arguments, from, to }
}

const fn host(name: &'static str, from: States, to: States) -> Step {
    Step { by: Actor::Host, name, arguments: "", from, to }
}

pub const OPEN: States = &[Allocated, Running, Submitted, Indeterminate];
pub const CLOSED: States = &[Accepted, Failed, Partial, Cancelled];
const UNENDED: States = &[Allocated, Running, Indeterminate];
const ENDED: States = &[Submitted, Accepted, Failed, Partial, Cancelled];

pub static PLAN: Step = command("plan", "BRIEF", &[], &[Allocated]);
pub static SPAWN: Step = command("spawn", "BRIEF", &[], &[Running]);
pub static START: Step = command("start", "", &[Allocated], &[Running]);
pub static PROGRESS: Step = command("progress", "TEXT", &[Running], &[]);
pub static SUBMIT: Step = command("submit", "SUMMARY", &[Running, Submitted], &[Submitted]);
pub static ACCEPT: Step = command("accept", "", &[Submitted], &[Accepted]);
pub static REVISE: Step = command("revise", "FEEDBACK", &[Submitted], &[Running]);
pub static CLOSE: Step = command("close", "RESULT", &[Running, Submitted], &[Accepted, Failed, Partial]);
pub static AMEND: Step = command("close --amend", "RESULT", CLOSED, &[Accepted, Failed, Partial]);
pub static CANCEL: Step = command("cancel", "REASON", &[Allocated, Running, Submitted], &[Cancelled]);
pub static DETACH: Step = command("detach", "", UNENDED, &[]);
pub static LOST: Step = command("lost", "REASON", &[Running], &[Indeterminate]);
pub static RECONCILE: Step =
    command("reconcile", "--as STATE --evidence TEXT", &[Indeterminate], &[Running, Submitted, Failed]);
pub static RETRY: Step = command("retry", "REASON", CLOSED, &[Running]);
pub static RELEASE: Step = command("release", "--evidence TEXT", CLOSED, &[]);
pub static DISMISS: Step = command(
    "dismiss",
    "--reason TEXT",
    &[Submitted, Indeterminate, Accepted, Failed, Partial, Cancelled],
    &[Failed],
);

pub static APPEARED: Step = host("exists", &[], &[Running]);
pub static TOOK_PLAN: Step = host(
    "took a planned row",
    &[Allocated, Running],
    &[Running, Submitted, Indeterminate, Accepted, Failed, Partial, Cancelled],
);
pub static WORKS: Step = host("started, or made progress", UNENDED, &[Running]);
pub static FOUND: Step = host("is listed", &[Indeterminate], &[Running]);
pub static WAITS: Step = host("waits for its own tasks", OPEN, &[Running]);
pub static FINISHED: Step = host("ended", OPEN, &[Submitted]);
pub static DELIVERED: Step = host("reached its parent", OPEN, &[Submitted, Accepted, Failed]);
pub static BROKE_OFF: Step = host("failed, or was stopped", OPEN, &[Failed, Partial, Cancelled]);
pub static FAILED_AFTER_ALL: Step = host("failed after all", &[Accepted], &[Failed, Partial]);
pub static RESUMED: Step = host("was resumed", ENDED, &[Running, Submitted]);
pub static VANISHED: Step = host("is no longer listed", &[Running], &[Indeterminate]);

pub static STEPS: [&Step; 27] = [
    &PLAN,
    &SPAWN,
    &START,
    &PROGRESS,
    &SUBMIT,
    &ACCEPT,
    &REVISE,
    &CLOSE,
    &AMEND,
    &CANCEL,
    &DETACH,
    &LOST,
    &RECONCILE,
    &RETRY,
    &RELEASE,
    &DISMISS,
    &APPEARED,
    &TOOK_PLAN,
    &WORKS,
    &FOUND,
    &WAITS,
    &FINISHED,
    &DELIVERED,
    &BROKE_OFF,
    &FAILED_AFTER_ALL,
    &RESUMED,
    &VANISHED,
];
