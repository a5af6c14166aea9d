//! Translates the lines of Codex's transcripts into entries.
//!
//! Newer transcripts tell of each edit and command in an item, and older ones only in raw calls. Either way a call
//! counts once, and the turns that a fork has copied from its source do not count.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::delegation::{self, CodexPendingCall};
use super::line::{RolloutItem, RolloutLine, RolloutPayload, tokens};
use super::results::{edit, outcome, outcome_of_raw_call};
use super::rollouts::files_of;
use super::script;
use crate::family::op::observe::Activity;
use crate::family::receipt::Tokens;
use crate::host::report::stopped_by_its_parent;
use crate::host::transcript::copies::source_has;
use crate::host::transcript::json::{Arguments, Json, command_in, files_in_patch};
use crate::host::transcript::{
    ConversationTitle, Dialect, TitleSource, ToolWork, TranscriptEntry, TranscriptLine, TurnEnding,
};

const SHELLS: &[&str] = &["exec_command", "shell", "shell_command", "container.exec"];

/// Reads one transcript, and remembers what later lines need of earlier ones.
#[derive(Default, Serialize, Deserialize)]
pub struct CodexDialect {
    own_file: PathBuf,
    /// A forked child's lines before this one are its parent's. It is set by the first line of the thread.
    first_own: Option<u64>,
    /// What a fork without ordinals needs to tell copied turns. It is dropped at the fork's first own turn.
    fork: Option<Fork>,
    #[serde(skip)]
    has_read_source: bool,
    /// Whether the next running total of tokens includes those of the thread that this one was forked from.
    has_inherited_total: bool,
    /// Whether the thread has a record of each request's usage, which the running totals then only repeat.
    has_records: bool,
    total: Tokens,
    model: Option<String>,
    /// The call of `exec` that is under way, if no item has told of a tool that it ran. v2 wraps its tools in such a script.
    bare_script: Option<Script>,
    /// A later file of the thread may repeat turns.
    turns: HashSet<String>,
    /// Whether the lines now coming are copies, from an earlier file or from the source of a fork.
    is_repeating: bool,
    pending: HashMap<String, CodexPendingCall>,
}

/// A thread that was forked from another.
#[derive(Serialize, Deserialize)]
struct Fork {
    id: String,
    source_id: String,
    /// The source's files, once they have been looked for.
    source: Option<Vec<PathBuf>>,
}

/// A call of `exec`, with the commands that stand in its script.
#[derive(Serialize, Deserialize)]
struct Script {
    call: String,
    commands: Vec<String>,
}

impl Dialect for CodexDialect {
    fn read(&mut self, line: &str) -> Option<TranscriptLine> {
        let RolloutLine { r#type, ordinal, timestamp, payload } = Json(line).parse()?;
        // A line that has no type of its own is told by its payload's.
        let kind = [payload.r#type.word(), r#type.word()].into_iter().find(|kind| !kind.is_empty())?;
        if kind == "session_meta" {
            return Some(TranscriptLine {
                at: timestamp.time(),
                folder: self.take_meta(&payload),
                ..TranscriptLine::default()
            });
        }
        if kind == "task_started" {
            let turn = payload.turn_id.text();
            self.is_repeating =
                turn.is_some_and(|turn| self.is_copied_turn(&turn) || !self.turns.insert(turn));
        }
        let mut entries = self.entries(kind, &payload);
        if self.is_repeating || (ordinal.exists() && Some(ordinal.count()) < self.first_own) {
            entries.clear();
            self.pending.clear();
        }
        Some(TranscriptLine { at: timestamp.time(), entries, ..TranscriptLine::default() })
    }

    fn awaits_result(&self) -> bool {
        !self.pending.is_empty()
    }

    fn has_read_source(&self) -> bool {
        self.has_read_source
    }
}

impl CodexDialect {
    pub fn of(files: &[PathBuf]) -> Self {
        Self { own_file: files.first().cloned().unwrap_or_default(), ..Self::default() }
    }

    /// Takes in a `session_meta` line, and gives the thread's folder if the line is the first.
    fn take_meta(&mut self, meta: &RolloutPayload<'_>) -> Option<String> {
        if self.first_own.is_some() {
            self.is_repeating |= self.fork.as_ref().is_some_and(|fork| fork.id != meta.id.word());
            return None;
        }
        self.first_own = Some(meta.subagent_history_start_ordinal.count());
        self.has_inherited_total = meta.forked_from_id.exists();
        if !meta.subagent_history_start_ordinal.exists() {
            let fork = |source_id| Fork { id: meta.id.word().to_owned(), source_id, source: None };
            self.fork = meta.forked_from_id.text().map(fork);
        }
        meta.cwd.text()
    }

    /// Whether this thread has copied `turn` from the one that it was forked from.
    fn is_copied_turn(&mut self, turn: &str) -> bool {
        /// An id begins with the millisecond in which it was made, in this many characters.
        const TIME_IN_ID: usize = 13;
        let Some(fork) = &mut self.fork else { return false };
        let source = fork.source.get_or_insert_with(|| files_of(&fork.source_id, &self.own_file));
        self.has_read_source = true;
        let is_copy = if source.is_empty() {
            turn.get(..TIME_IN_ID).is_some_and(|began| Some(began) < fork.id.get(..TIME_IN_ID))
        } else {
            source_has(source, turn, "\"task_started\"", |line| {
                Some(Json(line).parse::<RolloutLine<'_>>()?.payload.turn_id.word())
            })
        };
        if !is_copy {
            self.fork = None;
        }
        is_copy
    }

    /// The entries of a line of type `kind`.
    fn entries(&mut self, kind: &str, payload: &RolloutPayload<'_>) -> Vec<TranscriptEntry> {
        let id = || payload.call_id.word().to_owned();
        let entry = match kind {
            "task_started" => Some(TranscriptEntry::Turn(payload.turn_id.text())),
            // A process that outlives the turn is told of after its end.
            "task_complete" => {
                return vec![TranscriptEntry::Ending(completion(payload)), TranscriptEntry::WindDown];
            }
            "turn_aborted" => {
                return vec![TranscriptEntry::Ending(TurnEnding::Aborted), TranscriptEntry::WindDown];
            }
            "turn_context" => {
                self.model = payload.model.text();
                None
            }
            "thread_name_updated" => payload.thread_name.text().map(|text| {
                TranscriptEntry::Title(ConversationTitle { source: TitleSource::Generated, text })
            }),
            "sub_agent_activity" => {
                let call = payload.event_id.word();
                activity(call, payload.kind, payload.agent_thread_id, payload.agent_path)
            }
            "user_message" => payload.message.text().map(TranscriptEntry::Prompt),
            "agent_message" | "message" => message(payload),
            "token_usage_record" => {
                self.has_records = true;
                tokens(payload.usage).map(|tokens| TranscriptEntry::Usage {
                    reply: payload.response_id.text(),
                    tokens,
                    model: payload.model.text().or_else(|| self.model.clone()),
                })
            }
            "token_count" => self.more_tokens(payload.info),
            "item_completed" => return payload.item.as_ref().map(|item| self.item(item)).unwrap_or_default(),
            "custom_tool_call" if payload.name.word() == "exec" => {
                let commands = script::commands(&payload.input.text().unwrap_or_default());
                self.bare_script = Some(Script { call: id(), commands });
                None
            }
            "function_call" | "custom_tool_call" | "local_shell_call" | "web_search_call" => {
                let mut entries = vec![raw_call(kind, payload)];
                if let Some((pending, spawn)) =
                    delegation::call(&id(), payload.name.word(), payload.arguments)
                {
                    self.pending.insert(id(), pending);
                    entries.extend(spawn.map(TranscriptEntry::Spawn));
                }
                return entries;
            }
            "function_call_output" | "custom_tool_call_output" => return self.output(id(), payload.output),
            "exec_command_end" => Some(TranscriptEntry::Result {
                id: id(),
                outcome: outcome(payload.status, payload.exit_code.0 != "0"),
            }),
            "patch_apply_end" => {
                return edit(id(), payload.changes, outcome(payload.status, !payload.success.is_true()));
            }
            _ => None,
        };
        Vec::from_iter(entry)
    }

    /// The entries for the `output` of the raw call `id`.
    fn output(&mut self, id: String, output: Json<'_>) -> Vec<TranscriptEntry> {
        if let Some(script) = self.bare_script.take_if(|script| script.call == id) {
            return script::calls(&id, script.commands, output.0);
        }
        let mut entries =
            self.pending.remove(&id).map(|call| delegation::result(&id, &call, output)).unwrap_or_default();
        entries.extend(outcome_of_raw_call(output).map(|outcome| TranscriptEntry::Result { id, outcome }));
        entries
    }

    /// The usage by which the running total in `info` has grown. `None` if the thread has a record of each request,
    /// which would count twice.
    fn more_tokens(&mut self, info: Json<'_>) -> Option<TranscriptEntry> {
        let info = info.parse::<BTreeMap<&str, Json<'_>>>()?;
        let total = tokens(*info.get("total_token_usage")?)?;
        let before = std::mem::replace(&mut self.total, total);
        let mut more =
            if total.total() < before.total() { total } else { total.with(before, u64::saturating_sub) };
        if std::mem::take(&mut self.has_inherited_total) {
            more = info.get("last_token_usage").copied().and_then(tokens).unwrap_or(more);
        }
        (!self.has_records).then(|| TranscriptEntry::Usage {
            reply: None,
            tokens: more,
            model: self.model.clone(),
        })
    }

    /// The entries of a completed `item`, which holds both a call and its result.
    fn item(&mut self, item: &RolloutItem<'_>) -> Vec<TranscriptEntry> {
        let id = item.id.word().to_owned();
        let failed =
            item.status.word() != "completed" || (item.exit_code.exists() && item.exit_code.0 != "0");
        let (tool, work) = match item.r#type.word() {
            "UserMessage" => return vec![TranscriptEntry::Prompt(text_of(item.content))],
            "SubAgentActivity" => {
                return Vec::from_iter(activity(&id, item.kind, item.agent_thread_id, item.agent_path));
            }
            "CollabAgentToolCall" if !failed => {
                let entries = |child: &str| match item.tool.word() {
                    "spawn_agent" => vec![delegation::started(&id, child, None)],
                    "close_agent" => {
                        vec![
                            delegation::update_about(child, stopped_by_its_parent()),
                            delegation::stopped_below(child),
                        ]
                    }
                    _ => Vec::new(),
                };
                let children = item.receiver_thread_ids.parse::<Vec<&str>>().unwrap_or_default();
                return children.into_iter().flat_map(entries).collect();
            }
            "FileChange" => {
                self.bare_script = None;
                return edit(id, item.changes, outcome(item.status, failed));
            }
            "CommandExecution" => ("shell", ToolWork::Command(command_in(item.command))),
            "McpToolCall" => (item.tool.word(), ToolWork::Other(None)),
            _ => return Vec::new(),
        };
        self.bare_script = None;
        vec![
            TranscriptEntry::Call { id: id.clone(), tool: tool.to_owned(), work },
            TranscriptEntry::Result { id, outcome: outcome(item.status, failed) },
        ]
    }
}

/// What v2 says of a child in an event of `kind`, which `call` has caused.
fn activity(call: &str, kind: Json<'_>, child: Json<'_>, path: Json<'_>) -> Option<TranscriptEntry> {
    match kind.word() {
        "started" => Some(delegation::started(call, child.word(), path.text())),
        "interrupted" => Some(delegation::update_about(child.word(), stopped_by_its_parent())),
        _ => None,
    }
}

/// How a turn has ended, by its `task_complete` line.
fn completion(payload: &RolloutPayload<'_>) -> TurnEnding {
    match (payload.error.parse::<Value>(), payload.last_agent_message.text()) {
        (Some(error), _) => {
            TurnEnding::Failed(error["message"].as_str().or(error.as_str()).unwrap_or_default().to_owned())
        }
        (None, Some(answer)) => TurnEnding::Answered(Some(answer)),
        (None, None) => TurnEnding::Unanswered,
    }
}

/// The entry of a raw tool call on a line of type `kind`. A shell command that applies a patch is an edit.
fn raw_call(kind: &str, payload: &RolloutPayload<'_>) -> TranscriptEntry {
    let tool = if kind == "local_shell_call" {
        "shell"
    } else {
        Some(payload.name.word()).filter(|name| !name.is_empty()).unwrap_or(kind)
    };
    let json = payload.arguments.text().unwrap_or_else(|| payload.action.0.to_owned());
    let work = match Json(&json).parse::<Arguments<'_>>().unwrap_or_default().work(tool, SHELLS, &[]) {
        ToolWork::Command(command) if command.starts_with("apply_patch") => {
            ToolWork::Edit(files_in_patch(&command))
        }
        _ if tool == "apply_patch" => {
            let in_arguments = || Some(Json(&json).parse::<Value>()?["input"].as_str()?.to_owned());
            ToolWork::Edit(files_in_patch(&payload.input.text().or_else(in_arguments).unwrap_or_default()))
        }
        work => work,
    };
    let id = payload.call_id.text().unwrap_or_else(|| crate::base::names::fingerprint(payload.action.0));
    TranscriptEntry::Call { id, tool: tool.to_owned(), work }
}

fn text_of(content: Json<'_>) -> String {
    let parts = content.parse::<Vec<BTreeMap<&str, Json<'_>>>>().unwrap_or_default();
    parts.iter().filter_map(|part| part.get("text").or(part.get("encrypted_content"))?.text()).collect()
}

/// The owner's own words, a task from its parent, or the ending of one of its children.
fn message(payload: &RolloutPayload<'_>) -> Option<TranscriptEntry> {
    let text = text_of(payload.content);
    if payload.author.exists()
        && let Some((head, body)) = text.split_once("Payload:")
    {
        let body = body.trim_start_matches('\n');
        if head.starts_with("Message Type: FINAL_ANSWER") {
            let answer = || Activity::Delivered(Some(body.to_owned()).filter(|body| !body.is_empty()));
            let activity = body
                .strip_prefix("Agent errored: ")
                .map_or_else(answer, |why| Activity::Failed(why.to_owned()));
            return Some(delegation::update_about(&payload.author.text()?, activity));
        }
        // A message that really is encrypted is one long word.
        let is_readable = body.len() < 100 || body.contains(char::is_whitespace);
        return (head.starts_with("Message Type: NEW_TASK") && is_readable)
            .then(|| TranscriptEntry::Prompt(body.to_owned()));
    }
    match payload.role.word() {
        "assistant" => Some(TranscriptEntry::Words(text)),
        "user" => delegation::notification(&text),
        _ => None,
    }
}
