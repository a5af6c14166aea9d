//! Receipts: what a child really did according to its host's transcript, and the flags that this raises.
//!
//! A receipt never changes a row, or whether it counts as closed. It is split in two so that the part which can hold
//! secrets, `ReceiptDetails`, can be stored and shown separately.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use strum::IntoStaticStr;

use super::Child;
use super::claim::Claim;
use super::note::{Note, TEAMMATE, Usage};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;

pub const MOST_FILES: usize = 1000;
pub const MOST_COMMANDS: usize = 200;

/// The tokens of some requests. `input` leaves out both cache counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
}

impl Tokens {
    pub fn total(self) -> u64 {
        [self.input, self.output, self.cache_read, self.cache_write].into_iter().fold(0, u64::saturating_add)
    }

    /// Each count of these combined with the same count of `other`.
    #[must_use]
    pub fn with(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            input: combine(self.input, other.input),
            output: combine(self.output, other.output),
            cache_read: combine(self.cache_read, other.cache_read),
            cache_write: combine(self.cache_write, other.cache_write),
        }
    }

    /// Subtracts the cache counts from `input`, for a host that includes them there.
    #[must_use]
    pub fn less_cache(self) -> Self {
        Self { input: self.input.saturating_sub(self.cache_read).saturating_sub(self.cache_write), ..self }
    }
}

/// A time during which a child was at work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[Timestamp; 2]", into = "[Timestamp; 2]")]
pub struct WorkPeriod {
    pub from: Timestamp,
    pub to: Timestamp,
}

impl From<[Timestamp; 2]> for WorkPeriod {
    fn from([from, to]: [Timestamp; 2]) -> Self {
        Self { from, to }
    }
}

impl From<WorkPeriod> for [Timestamp; 2] {
    fn from(run: WorkPeriod) -> Self {
        [run.from, run.to]
    }
}

/// The part of a receipt that may be shown to anyone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// The files that its edit tools changed, from `checkout` if they are in it. A shell command's changes are not seen.
    pub files: Vec<String>,
    pub files_left_out: u64,
    pub checkout: String,
    pub tool_calls: u64,
    pub failed_calls: u64,
    /// `None` where the host wrote no figures.
    pub tokens: Option<Tokens>,
    /// Whether its last command failed, and it had changed files or did nothing more.
    pub has_last_command_failed: bool,
    /// Whether the host refused all of its edits, or all of its commands.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_blocked: bool,
    /// Whether the transcript has any reply, and whether it has words after the last tool call.
    pub has_replied: bool,
    pub has_final_words: bool,
    /// The lines that were torn, too long or of an unknown shape.
    pub unread_lines: u64,
    pub runs: Vec<WorkPeriod>,
    pub model: Option<String>,
}

/// The part of a receipt that can hold secrets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReceiptDetails {
    pub prompt: Option<String>,
    pub commands: Vec<ShellCommand>,
    pub commands_left_out: u64,
    pub last_words: Option<String>,
    /// The error that ended it.
    pub error: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShellCommand {
    pub text: String,
    pub failed: bool,
    /// The host did not let it run, so it has not failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
}

/// Something in a receipt that is worth a look.
#[derive(Debug, Clone, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Flag {
    /// The host refused all of its edits, or all of its commands.
    Blocked,
    NoToolCall,
    EmptyAnswer,
    LastCommandFailed,
    /// While it ran, `others` changed the same `files`. None of them is above or below it.
    Overlap {
        others: Vec<Id>,
        files: Vec<String>,
    },
    /// It changed these files, which it does not own.
    OutsideClaim(Vec<String>),
}

impl Flag {
    /// Whether it shows that the child cannot have done its work, so that `--strict` refuses the row.
    pub fn rules_out_success(&self) -> bool {
        matches!(self, Self::Blocked | Self::EmptyAnswer)
    }

    /// The word in JSON.
    pub fn name(&self) -> &'static str {
        self.into()
    }
}

impl Serialize for Flag {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Receipt {
    /// This receipt and that of a later child of the same row, as one.
    #[must_use]
    pub fn and(mut self, later: Self) -> Self {
        for file in later.files {
            if self.files.len() < MOST_FILES && !self.files.contains(&file) {
                self.files.push(file);
            } else if !self.files.contains(&file) {
                self.files_left_out = self.files_left_out.saturating_add(1);
            }
        }
        let tokens = self.tokens.into_iter().chain(later.tokens);
        Self {
            files: self.files,
            files_left_out: self.files_left_out.saturating_add(later.files_left_out),
            tool_calls: self.tool_calls.saturating_add(later.tool_calls),
            failed_calls: self.failed_calls.saturating_add(later.failed_calls),
            tokens: tokens.reduce(|sum, more| sum.with(more, u64::saturating_add)),
            unread_lines: self.unread_lines.saturating_add(later.unread_lines),
            runs: [self.runs, later.runs].concat(),
            ..later
        }
    }

    /// How long the child was at work, over all of its turns.
    pub fn duration(&self) -> Duration {
        self.runs.iter().map(|run| run.from.age(run.to)).sum()
    }

    /// Whether the child wrote or thought so much that its text may be the work itself, as a review or a translation is.
    ///
    /// Any one sign will do, since a host may count a reply's tokens before the reply is complete, and an answer is not always kept.
    fn wrote_at_length(&self, note: &Note) -> bool {
        const LONG_ANSWER_BYTES: usize = 1000;
        const LONG_ANSWER_TOKENS: u64 = 250;
        const LONG_REPLY: Duration = Duration::from_mins(1);
        note.attempt.answer.as_ref().is_some_and(|answer| answer.bytes >= LONG_ANSWER_BYTES)
            || self.tokens.is_some_and(|tokens| tokens.output >= LONG_ANSWER_TOKENS)
            || self.duration() >= LONG_REPLY
    }

    /// The flags of `child`. `overlap` is its flag of that kind, which takes the other children's receipts.
    pub fn flags(&self, child: Child<'_>, note: &Note, overlap: Option<Flag>) -> Vec<Flag> {
        // A row that a person has reopened keeps the flags of the result that it had.
        let state = child.result_in_history().map_or(child.state(), |row_history| row_history.latest.state);
        let has_answered = matches!(state, State::Submitted | State::Accepted);
        let claims = child.claims();
        let is_outside = |file: &&String| {
            let file = Claim::of_file(file, &child.family.project_paths);
            !claims.is_empty() && !claims.iter().any(|claim| claim.overlaps(&file))
        };
        let outside: Vec<String> = self.files.iter().filter(is_outside).cloned().collect();
        // A line that could not be read may have been a tool call.
        let is_idle = self.tool_calls == 0 && self.has_replied && self.unread_lines == 0;
        let is_teammate = note.aliases.iter().any(|alias| alias == TEAMMATE);
        let is_silent = note.attempt.has_ended && note.attempt.answer.is_none() && !self.has_final_words;
        let only_claims_work = has_answered && is_idle && !is_teammate && !self.wrote_at_length(note);
        let flags = [
            (self.is_blocked && !matches!(state, State::Running | State::Cancelled)).then_some(Flag::Blocked),
            only_claims_work.then_some(Flag::NoToolCall),
            ((has_answered || state == State::Partial) && is_silent).then_some(Flag::EmptyAnswer),
            (has_answered && self.has_last_command_failed).then_some(Flag::LastCommandFailed),
            overlap,
            (!outside.is_empty()).then_some(Flag::OutsideClaim(outside)),
        ];
        flags.into_iter().flatten().collect()
    }
}

impl Usage {
    /// These figures from a host, corrected by `receipt`. A host's own token count may cover only one request, or
    /// include descendants.
    #[must_use]
    pub fn with_receipt(self, receipt: &Receipt) -> Self {
        let ran = receipt.duration();
        Self {
            tokens: receipt.tokens.map(Tokens::total).filter(|&total| total > 0).or(self.tokens),
            duration_ms: self.duration_ms.or(u64::try_from(ran.as_millis()).ok().filter(|&ms| ms > 0)),
            tool_calls: if receipt.has_replied { Some(receipt.tool_calls) } else { self.tool_calls },
            model: self.model.or(receipt.model.clone()),
        }
    }
}

impl ReceiptDetails {
    /// These details and those of a later child of the same row, as one.
    #[must_use]
    pub fn and(self, later: Self) -> Self {
        let mut commands = [self.commands, later.commands].concat();
        let surplus = commands.drain(..commands.len().saturating_sub(MOST_COMMANDS)).count() as u64;
        let commands_left_out =
            self.commands_left_out.saturating_add(later.commands_left_out).saturating_add(surplus);
        Self { commands, commands_left_out, ..later }
    }
}

/// Whether any period of `one` overlaps any period of `other`.
pub fn are_concurrent(one: &[WorkPeriod], other: &[WorkPeriod]) -> bool {
    one.iter().any(|one| other.iter().any(|other| one.from <= other.to && other.from <= one.to))
}
