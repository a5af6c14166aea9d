//! `digest`: what an agent needs in order to resume after its context has been compacted.

use std::path::PathBuf;

use serde::Serialize;

use super::gate::Totals;
use super::snapshot::{Entry, Snapshot};
use super::{Report, Request, Workspace, json};
use crate::base::advice::Advice;
use crate::base::error::Result;
use crate::base::text::{count, printable, shorten, some_of};
use crate::markdown::read::status::State;

const BYTES: usize = 1500;

#[derive(Debug)]
pub struct Summarise;

#[derive(Debug, Serialize)]
pub struct Digest {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub digest: String,
    /// How many open children did not fit.
    pub left_out: usize,
}

impl Request for Summarise {
    type Report = Digest;

    fn run(self, workspace: &Workspace) -> Result<Digest> {
        Ok(Digest::of(&Snapshot::current(workspace)?))
    }
}

impl Report for Digest {}

impl Digest {
    /// The path, the totals, and as many open children as fit, the most urgent first.
    pub fn of(snapshot: &Snapshot) -> Self {
        /// Room for the last line, which counts what was left out.
        const FOOTER: usize = 72;
        let mut digest = opening(snapshot);
        let mut open = snapshot.entries(snapshot.family.all_rows().filter(|child| child.is_open()));
        open.sort_by_key(urgency);
        let brief_length = if open.len() > 8 { 32 } else { 60 };
        let mut left_out = open.len();
        for (at, entry) in open.iter().enumerate() {
            // Rows in one state take the same step, so it is spelt out for the first of them only.
            let is_first_of_its_kind = at == 0 || urgency(&open[at - 1]) != urgency(entry);
            let line = line(entry, brief_length, is_first_of_its_kind);
            if digest.len() + line.len() > BYTES - if left_out > 1 { FOOTER } else { 0 } {
                let status = snapshot.voice.call("status", "");
                digest += &format!("…and {left_out} more open: {status}\n");
                break;
            }
            digest += &line;
            left_out -= 1;
        }
        Self { path: snapshot.path.clone(), digest, left_out }
    }
}

fn opening(snapshot: &Snapshot) -> String {
    let family = &snapshot.family;
    let path = snapshot.path.to_string_lossy();
    // Only a path near the system's own limit is cut, and at its start, which says least.
    let path = &path[path.ceil_char_boundary(path.len().saturating_sub(BYTES - 400))..];
    let mut text = format!("Sub-agents are tracked in {}\n{}", printable(path), Totals::of(family));
    let gate = snapshot.gate();
    if gate.is_closed() {
        text += &format!(": {gate}");
    } else if gate.doubts > 0 {
        let check = snapshot.voice.call("check", "");
        text += &format!("; {} could hide more, so run {check}", count(gate.doubts, "doubt"));
    }
    if family.document.requires_review() {
        text += "; review is required";
    }
    if family.document.epoch() > 1 {
        text += &format!("; epoch {}", family.document.epoch());
    }
    text + "\n"
}

/// What a row asks of its parent, from the most to the least pressing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Lost,
    /// Its result is in the history, and not in its row.
    Restore,
    Submitted,
    /// It is planned, and one of its inputs has failed.
    Stuck,
    Stale,
    Ready,
    Running,
    Waiting,
}

fn urgency(entry: &Entry) -> Urgency {
    match entry.row.state {
        _ if entry.has_result_in_history => Urgency::Restore,
        State::Indeterminate => Urgency::Lost,
        State::Submitted => Urgency::Submitted,
        State::Allocated if !entry.is_blocked => Urgency::Ready,
        State::Allocated if entry.next.as_ref().is_some_and(Advice::has_call) => Urgency::Stuck,
        State::Allocated => Urgency::Waiting,
        _ if entry.stale => Urgency::Stale,
        _ => Urgency::Running,
    }
}

fn line(entry: &Entry, brief_length: usize, with_next: bool) -> String {
    const LONGEST_NAME: usize = 40;
    let row = &entry.row;
    let mut facts = row.standing();
    if let Some(parent) = &row.parent {
        facts += &format!(", under {parent}");
    }
    if let Some(worker) = &row.worker {
        facts += &format!(", worker {}", shorten(worker, LONGEST_NAME));
    }
    if let Some(reviewer) = &row.assigned_reviewer {
        facts += &format!(", reviewer {}", shorten(reviewer, LONGEST_NAME));
    }
    if !row.after.is_empty() {
        facts += &format!(", after {}", shorten(&some_of(&row.after), 2 * LONGEST_NAME));
    }
    let mut line = format!("- {} ({facts}): {}", row.id, shorten(&row.brief, brief_length));
    if let Some(next) = &entry.next
        && urgency(entry) != Urgency::Waiting
        && (with_next || matches!(urgency(entry), Urgency::Stuck | Urgency::Restore))
    {
        line += &format!(". Next: {next}");
    }
    printable(&line).into_owned() + "\n"
}
