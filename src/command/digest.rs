//! `digest`: what an agent needs in order to resume after its context has been compacted.
//!
//! The text stays within [`BYTES`]. It names open children in the order of urgency, and counts those that do not fit.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::{Report, Request, Workspace};
use crate::base::error::Result;
use crate::base::json;
use crate::base::text::{count, printable, shorten, some_of};
use crate::markdown::read::status::State;
use crate::render::{Output, Render, Terminal};
use crate::view::attention::Attention;
use crate::view::child::{ChildView, Detail, by_urgency};
use crate::view::gate::{Owed, StatusTotals};
use crate::view::snapshot::Snapshot;

const BYTES: usize = 1500;

/// Room for the last line, which counts what was left out.
const FOOTER: usize = 72;

/// What belongs in a context-compaction summary, in 1,500 bytes
#[derive(Debug, Args)]
pub struct DigestArgs;

impl Command for DigestArgs {
    const USAGE: CommandUsage = CommandUsage::reading("digest");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

#[derive(Debug, Serialize)]
pub struct DigestReport {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub digest: String,
    /// How many open children did not fit.
    pub left_out: usize,
}

impl Request for DigestArgs {
    type Report = DigestReport;

    fn run(self, workspace: &Workspace) -> Result<DigestReport> {
        Ok(DigestReport::of(&workspace.snapshot()?))
    }
}

impl Report for DigestReport {}

impl Render for DigestReport {
    fn render(&self, _: Terminal) -> Output {
        Output::text(self.digest.clone())
    }
}

impl DigestReport {
    /// The path, the totals, and as many open children as fit, the most urgent first.
    pub fn of(snapshot: &Snapshot) -> Self {
        let opening = opening(snapshot);
        let open = ChildView::of_each(
            snapshot,
            snapshot.family.all_rows().filter(|child| child.is_open()),
            Detail::Basic,
        );
        let open = by_urgency(&open);

        // Briefs are cut shorter if that makes room for every child that has started.
        let started = open.iter().take_while(|child| child.attention <= Attention::Running).count();
        let has_room = |lines: &Vec<String>| {
            opening.len() + lines[..started].iter().map(String::len).sum::<usize>() + FOOTER <= BYTES
        };
        let lengths: &[usize] = if open.len() > 8 { &[32, 16] } else { &[60, 32, 16] };
        let fitting = lengths.iter().map(|&length| child_lines(&open, length)).find(has_room);
        let lines = fitting.unwrap_or_else(|| child_lines(&open, 16));

        let mut digest = opening;
        let mut left_out = lines.len();
        for line in lines {
            if digest.len() + line.len() > BYTES - if left_out > 1 { FOOTER } else { 0 } {
                let status = snapshot.call_style.call("status", "");
                digest += &format!("…and {left_out} more open: {status}\n");
                break;
            }
            digest += &line;
            left_out -= 1;
        }
        Self { path: snapshot.path().to_owned(), digest, left_out }
    }
}

/// The lines above the children: the family's path, its totals, its verdict and what is owed.
fn opening(snapshot: &Snapshot) -> String {
    let family = &snapshot.family;
    let path = snapshot.path().to_string_lossy();
    // Only a path near the system's own limit is cut, and at its start, which says least.
    let path = &path[path.ceil_char_boundary(path.len().saturating_sub(BYTES - 400))..];
    let mut text = format!("Sub-agents are tracked in {}\n{}", printable(path), StatusTotals::of(family));
    let gate = snapshot.gate();
    if gate.is_closed() {
        text += &format!(": {gate}");
    } else if gate.doubts > 0 {
        let check = snapshot.call_style.call("check", "");
        text += &format!("; {} could hide more, so run {check}", count(gate.doubts, "doubt"));
    }
    if family.document.requires_review() {
        text += "; review is required";
    }
    if family.document.epoch() > 1 {
        text += &format!("; epoch {}", family.document.epoch());
    }
    let owed = Owed::of(family, &snapshot.call_style);
    let owed_line = format!("\n{}", printable(&owed.to_string()));
    if owed.count > 0 && text.len() + owed_line.len() + FOOTER < BYTES {
        text += &owed_line;
    }
    text + "\n"
}

/// A line for each of `children`, which are sorted by urgency. Each brief is cut at `brief_length` characters.
fn child_lines(children: &[&ChildView], brief_length: usize) -> Vec<String> {
    let next_step_of = |child: &ChildView| child.next.as_ref().map(ToString::to_string);
    let mut lines = Vec::new();
    for group in children.chunk_by(|one, next| one.attention == next.attention) {
        for (place, child) in group.iter().enumerate() {
            // Children that are alike take the same step, so it is spelt out for the first of them only.
            let with_next = match child.attention {
                Attention::Waiting => false,
                Attention::Review if child.row.state != State::Submitted => true,
                Attention::Stuck if place > 0 => next_step_of(child) != next_step_of(group[place - 1]),
                _ => place == 0,
            };
            lines.push(child_line(child, brief_length, with_next));
        }
    }
    lines
}

/// One child's line, with its brief cut at `brief_length` characters. It ends in the next step only `with_next`.
fn child_line(child: &ChildView, brief_length: usize, with_next: bool) -> String {
    const LONGEST_NAME: usize = 40;
    let row = &child.row;
    let mut facts = child.standing();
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
    if with_next && let Some(next) = &child.next {
        line += &format!(". Next: {next}");
    }
    printable(&line).into_owned() + "\n"
}
