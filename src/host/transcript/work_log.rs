//! Adds up the entries of one agent's transcript: its turns, its calls, its cost, and what it says of its children.
//!
//! Its size is bounded whatever the transcript holds, and it can be saved in a bookmark and carried on.

use std::collections::{HashSet, VecDeque};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::checkout::{Checkout, resolved};
use super::recent::Recent;
use super::spawn::SpawnCall;
use super::{CallOutcome, ConversationTitle, ToolWork, TranscriptEntry, TranscriptLine, TurnEnding};
use crate::base::secrets::masked_line;
use crate::base::text::shorten;
use crate::family::op::observe::ChildActivity;
use crate::family::receipt::{
    MOST_COMMANDS, MOST_FILES, Receipt, ReceiptDetails, ShellCommand, Tokens, WorkPeriod,
};
use crate::markdown::read::timestamp::Timestamp;

/// These bound the memory that any transcript can take.
const MOST_TURNS: usize = 400;
const TURNS_WITH_WHOLE_ANSWERS: usize = 5;
const TEXT_BYTES: usize = 4 << 20;
const SHORT_TEXT_BYTES: usize = 16 << 10;
const COMMAND_BYTES: usize = 4 << 10;
/// This much of a call's subject is searched for secrets: enough to hold the whole of any that starts in the part shown.
const SUBJECT_BYTES: usize = 512;

/// The work from one prompt to its ending.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Turn {
    /// The host's id of it.
    pub id: Option<String>,
    pub run: Option<WorkPeriod>,
    /// What it said after its last tool call, or else its report.
    pub answer: Option<String>,
    pub has_called_a_tool: bool,
    has_reported: bool,
    pub ending: Option<TurnEnding>,
}

/// What is remembered of a tool call until its result comes.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct OpenCall {
    /// The place of its command among all of the child's commands.
    command: Option<u64>,
    files: Vec<String>,
    has_result: bool,
}

/// How many calls of one kind the host has answered, and how many of those it refused.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Refusals {
    calls: u64,
    refused: u64,
}

impl Refusals {
    fn count(&mut self, outcome: CallOutcome) {
        self.calls += 1;
        self.refused += u64::from(outcome == CallOutcome::Refused);
    }

    fn are_all(self) -> bool {
        self.calls > 0 && self.refused == self.calls
    }
}

/// All that one agent's transcript says, as far as it has been read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct WorkLog {
    /// There are none if nothing in the transcript was recognised.
    pub turns: VecDeque<Turn>,
    pub spawns: Vec<SpawnCall>,
    /// The updates that it got about its children, each with its time.
    pub updates: Vec<(Option<Timestamp>, ChildActivity)>,
    pub title: Option<ConversationTitle>,
    pub has_unattributed_lines: bool,
    /// The time of the latest line.
    pub last_line: Option<Timestamp>,
    /// Its latest tool call, in a few words such as `Bash: cargo test`.
    pub activity: Option<String>,
    pub unread_lines: u64,
    pub worktree: Option<String>,
    pub details: ReceiptDetails,
    receipt: Receipt,
    /// Whether the host marks the start of each turn, so that a prompt does not.
    has_marked_turns: bool,
    /// See [`TranscriptEntry::WindDown`].
    is_winding_down: bool,
    first_folder: Option<String>,
    latest_folder: String,
    commands: VecDeque<ShellCommand>,
    changed: HashSet<String>,
    of_edits: Refusals,
    of_commands: Refusals,
    /// Whether its latest call was a command.
    has_ended_on_command: bool,
    calls: Recent<OpenCall>,
    replies: Recent<Tokens>,
}

/// `text`, cut to at most `bytes`.
fn within(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.truncate(text.floor_char_boundary(bytes));
        text.push('…');
        text.shrink_to_fit();
    }
    text
}

impl WorkLog {
    /// Adds the next `line` of the transcript.
    pub fn take(&mut self, line: TranscriptLine) {
        self.last_line = self.last_line.max(line.at);
        for entry in line.entries {
            if let Some(folder) = &line.folder {
                self.note_folder(folder);
            }
            let is_own_work = entry.is_own_work();
            self.take_entry(entry, line.at);
            if is_own_work
                && !self.is_winding_down
                && let Some(at) = line.at
                && let Some(turn) = self.turns.back_mut()
            {
                let run = turn.run.get_or_insert(WorkPeriod { from: at, to: at });
                run.to = run.to.max(at);
            }
        }
        if let Some(folder) = &line.folder {
            self.note_folder(folder);
        }
    }

    fn note_folder(&mut self, folder: &str) {
        if self.latest_folder != folder {
            self.first_folder.get_or_insert_with(|| folder.to_owned());
            folder.clone_into(&mut self.latest_folder);
        }
    }

    /// Shortens all but the latest answers of its children, so that a bookmark stays quick to load. Their rows have them by now.
    pub fn shrink(&mut self) {
        const WHOLE_ANSWERS: usize = 16;
        const SHORTENED_BYTES: usize = 1000;
        for (_, update) in self.updates.iter_mut().rev().skip(WHOLE_ANSWERS) {
            if let Some(text) = update.activity.text_mut() {
                text.truncate(text.floor_char_boundary(SHORTENED_BYTES));
            }
        }
    }

    fn take_entry(&mut self, entry: TranscriptEntry, at: Option<Timestamp>) {
        match entry {
            TranscriptEntry::Prompt(prompt) => {
                self.end_turn_at_prompt();
                self.begin_turn();
                self.details.prompt.get_or_insert_with(|| within(prompt, TEXT_BYTES));
            }
            TranscriptEntry::Turn(id) => {
                self.has_marked_turns = true;
                self.begin_turn();
                self.turn().id = id;
            }
            TranscriptEntry::WindDown => self.is_winding_down = true,
            TranscriptEntry::Words(_) | TranscriptEntry::Report(_) | TranscriptEntry::Ending(_)
                if self.is_winding_down => {}
            TranscriptEntry::Words(words) => self.take_words(within(words, TEXT_BYTES)),
            TranscriptEntry::Report(report) => {
                let turn = self.turn_at_work();
                turn.answer = Some(within(report, TEXT_BYTES));
                turn.has_reported = true;
            }
            TranscriptEntry::Call { id, tool, work } => self.take_call(id, &tool, work),
            TranscriptEntry::Result { id, outcome } => self.take_result(&id, outcome),
            TranscriptEntry::Usage { reply, tokens, model } => {
                self.turn();
                let earlier = reply.and_then(|reply| self.replies.insert(reply, tokens)).unwrap_or_default();
                let others = self.receipt.tokens.unwrap_or_default().with(earlier, u64::saturating_sub);
                self.receipt.tokens = Some(others.with(tokens, u64::saturating_add));
                self.receipt.model = model.map(|model| shorten(&model, 80)).or(self.receipt.model.take());
            }
            TranscriptEntry::Ending(TurnEnding::Answered(answer)) => {
                self.receipt.has_replied = true;
                if let Some(answer) = answer {
                    self.take_words(within(answer, TEXT_BYTES));
                }
                self.turn().ending = Some(TurnEnding::Answered(None));
            }
            TranscriptEntry::Ending(TurnEnding::Failed(why)) => {
                self.turn().ending = Some(TurnEnding::Failed(within(why, SHORT_TEXT_BYTES)))
            }
            TranscriptEntry::Ending(ending) => self.turn().ending = Some(ending),
            TranscriptEntry::EndOfCopies => *self = Self { last_line: at, ..Self::default() },
            TranscriptEntry::Title(title) => {
                if self.title.as_ref().is_none_or(|known| known.source <= title.source) {
                    self.title = Some(title);
                }
            }
            TranscriptEntry::Spawn(spawn) => {
                if self.spawn_of(&spawn.call).is_none() {
                    self.spawns.push(spawn.made_at(at));
                }
            }
            TranscriptEntry::Started { call, child } => match self.spawn_of(&call) {
                Some(spawn) => spawn.start(child),
                None => {
                    let mut spawn = SpawnCall::new(&call, None, None, None).made_at(at);
                    spawn.start(child);
                    self.spawns.push(spawn);
                }
            },
            TranscriptEntry::SpawnError { call, activity } => {
                if let Some(spawn) = self.spawn_of(&call) {
                    spawn.error = Some((at, activity));
                }
            }
            TranscriptEntry::ChildUpdate(activity) => self.updates.push((at, activity)),
            TranscriptEntry::UnattributedLine => self.has_unattributed_lines = true,
        }
    }

    fn spawn_of(&mut self, call: &str) -> Option<&mut SpawnCall> {
        self.spawns.iter_mut().rfind(|spawn| !call.is_empty() && spawn.call == call)
    }

    /// A host often leaves a turn's last reply unmarked. A prompt that follows words shows that they were the answer.
    fn end_turn_at_prompt(&mut self) {
        if !self.has_marked_turns
            && let Some(turn) = self.turns.back_mut().filter(|turn| turn.answer.is_some())
        {
            turn.ending.get_or_insert(TurnEnding::Answered(None));
        }
    }

    /// Begins a turn, unless one is under way.
    fn begin_turn(&mut self) {
        self.is_winding_down = false;
        if self.turns.back().is_some_and(|turn| turn.ending.is_none()) {
            return;
        }
        if let Some(old) = self.turns.iter_mut().nth_back(TURNS_WITH_WHOLE_ANSWERS) {
            old.answer = old.answer.take().map(|answer| within(answer, SHORT_TEXT_BYTES));
        }
        if self.turns.len() == MOST_TURNS {
            self.turns.pop_front();
        }
        self.turns.push_back(Turn::default());
    }

    /// The latest turn. One is begun if there is none.
    fn turn(&mut self) -> &mut Turn {
        if self.turns.is_empty() {
            self.turns.push_back(Turn::default());
        }
        let last = self.turns.len() - 1;
        &mut self.turns[last]
    }

    /// The latest turn, marked as not ended. Work can follow an ending, since a child can be woken by its own
    /// background task.
    fn turn_at_work(&mut self) -> &mut Turn {
        self.receipt.has_replied = true;
        let turn = self.turn();
        turn.ending = None;
        turn
    }

    /// Makes `words` the turn's answer, unless it has sent a report.
    fn take_words(&mut self, words: String) {
        if words.trim().is_empty() {
            return;
        }
        self.details.last_words = Some(words[..words.floor_char_boundary(SHORT_TEXT_BYTES)].to_owned());
        let turn = self.turn_at_work();
        if !turn.has_reported {
            turn.answer = Some(words);
        }
    }

    /// Counts the call `id` of `tool`. Words before a call are no answer, so they are dropped. If the call is known
    /// already, only its files are updated.
    fn take_call(&mut self, id: String, tool: &str, work: ToolWork) {
        if let Some(known) = self.calls.get_mut(&id) {
            if let ToolWork::Edit(files) = work
                && !known.has_result
            {
                known.files = files;
            }
            return;
        }
        if !self.is_winding_down {
            let turn = self.turn_at_work();
            turn.has_called_a_tool = true;
            if !turn.has_reported {
                turn.answer = None;
            }
        }
        self.receipt.tool_calls += 1;
        let subject = match &work {
            ToolWork::Command(text) => Some(text.as_str()),
            ToolWork::Edit(files) => files.first().and_then(|file| file.rsplit(['/', '\\']).next()),
            ToolWork::Other(subject) => subject.as_deref(),
        };
        let subject = subject
            .map(|subject| &subject[..subject.floor_char_boundary(SUBJECT_BYTES)])
            .filter(|subject| !subject.trim().is_empty());
        self.activity = Some(masked_line(
            &subject.map_or_else(|| tool.to_owned(), |subject| format!("{tool}: {subject}")),
            60,
        ));
        let mut call = OpenCall { command: None, files: Vec::new(), has_result: false };
        self.has_ended_on_command = matches!(work, ToolWork::Command(_));
        match work {
            ToolWork::Command(text) => call.command = Some(self.add_command(within(text, COMMAND_BYTES))),
            ToolWork::Edit(files) => call.files = files,
            ToolWork::Other(_) => {}
        }
        self.calls.insert(id, call);
    }

    /// Adds a command, dropping the oldest past the limit, and gives its place among all of the child's commands.
    fn add_command(&mut self, text: String) -> u64 {
        if self.commands.len() == MOST_COMMANDS {
            self.commands.pop_front();
            self.details.commands_left_out += 1;
        }
        self.commands.push_back(ShellCommand { text, failed: false, refused: false });
        self.details.commands_left_out + self.commands.len() as u64 - 1
    }

    /// Notes the `outcome` of the call `id`. An edit's files count as changed only once it has succeeded.
    fn take_result(&mut self, id: &str, outcome: CallOutcome) {
        let Some(call) = self.calls.get_mut(id).filter(|call| !call.has_result) else { return };
        call.has_result = true;
        self.receipt.failed_calls += u64::from(outcome != CallOutcome::Succeeded);
        if call.command.is_some() {
            self.of_commands.count(outcome);
        } else if !call.files.is_empty() {
            self.of_edits.count(outcome);
        }
        let kept_at = call
            .command
            .and_then(|place| usize::try_from(place.checked_sub(self.details.commands_left_out)?).ok());
        if let Some(command) = kept_at.and_then(|at| self.commands.get_mut(at)) {
            command.failed = outcome == CallOutcome::Failed;
            command.refused = outcome == CallOutcome::Refused;
        }
        let files = std::mem::take(&mut call.files);
        if outcome == CallOutcome::Succeeded {
            for file in files {
                self.add_file(resolved(&self.latest_folder, &within(file, COMMAND_BYTES)));
            }
        }
    }

    fn add_file(&mut self, file: String) {
        if self.changed.contains(&file) {
            return;
        }
        if self.receipt.files.len() < MOST_FILES {
            self.receipt.files.push(file.clone());
        } else {
            self.receipt.files_left_out += 1;
        }
        // Past this many, a file that is changed again may be counted again.
        if self.changed.len() < 20 * MOST_FILES {
            self.changed.insert(file);
        }
    }

    /// The receipt of a child in the project at `top`. `None` if nothing in its transcript was recognised.
    pub fn receipt(&self, top: &Path) -> Option<(Receipt, ReceiptDetails)> {
        let last = self.turns.back()?;
        let checkout =
            Checkout::of(self.worktree.as_deref(), self.first_folder.as_deref(), &self.receipt.files, top);
        // A child that only looks around often tries a command that fails, and goes on by other means.
        let rests_on_last_command = self.has_ended_on_command || !self.receipt.files.is_empty();
        let receipt = Receipt {
            files: self.receipt.files.iter().map(|file| checkout.relative(file)).collect(),
            checkout: checkout.root,
            has_last_command_failed: rests_on_last_command
                && self.commands.back().is_some_and(|command| command.failed),
            is_blocked: self.of_edits.are_all() || self.of_commands.are_all(),
            // No reply has cost nothing, while a reply with no figures has cost an unknown amount.
            tokens: self
                .receipt
                .tokens
                .or((!self.receipt.has_replied && self.unread_lines == 0).then(Tokens::default)),
            has_final_words: last.answer.is_some(),
            unread_lines: self.unread_lines,
            runs: self.turns.iter().filter_map(|turn| turn.run).collect(),
            ..self.receipt.clone()
        };
        let error = if let Some(TurnEnding::Failed(why)) = &last.ending { Some(why.clone()) } else { None };
        Some((
            receipt,
            ReceiptDetails { commands: self.commands.clone().into(), error, ..self.details.clone() },
        ))
    }
}
