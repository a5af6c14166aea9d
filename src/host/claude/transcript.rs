//! Translates the lines of Claude Code's transcripts into entries.
//!
//! A line must count once. A fork's transcript begins with copies of its source's lines, and a later file of one child
//! can repeat an earlier one, so copies are skipped by their ids.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::delegation::{self, ClaudePendingCall};
use super::event::text;
use super::files::{id_of, source_of_fork};
use crate::family::receipt::Tokens;
use crate::host::payload::without_lone_surrogates;
use crate::host::transcript::copies::{hash_of, source_has};
use crate::host::transcript::json::{Arguments, Json, MessageContent, structured_answer};
use crate::host::transcript::lines::{self, Extent};
use crate::host::transcript::{
    CallOutcome, ConversationTitle, Dialect, TitleSource, TranscriptEntry, TranscriptLine, TurnEnding,
};

/// The tag that opens a fork's own first prompt.
pub const FORK_PROMPT: &str = "<fork-boilerplate>";

const SHELLS: &[&str] = &["Bash", "PowerShell"];
const EDITORS: &[&str] = &["Write", "Edit", "MultiEdit", "NotebookEdit"];
/// How the texts begin that the host puts in the user's role, and that start no turn.
const NO_PROMPTS: &[&str] =
    &["<task-notification>", "[SYSTEM NOTIFICATION", "<local-command-", "Stop hook feedback"];

/// The fields of a line that famfile uses.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Raw<'a> {
    r#type: Json<'a>,
    uuid: Json<'a>,
    timestamp: Json<'a>,
    cwd: Json<'a>,
    is_api_error_message: Json<'a>,
    is_compact_summary: Json<'a>,
    is_sidechain: Json<'a>,
    agent_id: Json<'a>,
    tool_ends_turn: Json<'a>,
    operation: Json<'a>,
    content: Json<'a>,
    data: Json<'a>,
    #[serde(rename = "parentToolUseID")]
    parent_tool_use_id: Json<'a>,
    summary: Json<'a>,
    ai_title: Json<'a>,
    custom_title: Json<'a>,
    message: Option<Message<'a>>,
    attachment: Option<Attachment<'a>>,
    tool_use_result: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    id: Json<'a>,
    model: Json<'a>,
    stop_reason: Json<'a>,
    usage: Option<RawUsage<'a>>,
    content: MessageContent<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct RawUsage<'a> {
    input_tokens: Json<'a>,
    output_tokens: Json<'a>,
    cache_read_input_tokens: Json<'a>,
    cache_creation_input_tokens: Json<'a>,
    /// The requests that make up a reply. An advisor's are not in the counts above.
    iterations: Json<'a>,
    r#type: Json<'a>,
}

impl RawUsage<'_> {
    fn tokens(&self) -> Tokens {
        let counts = |usage: &RawUsage<'_>| Tokens {
            input: usage.input_tokens.count(),
            output: usage.output_tokens.count(),
            cache_read: usage.cache_read_input_tokens.count(),
            cache_write: usage.cache_creation_input_tokens.count(),
        };
        let iterations: Vec<RawUsage<'_>> = self.iterations.parse().unwrap_or_default();
        let advisors = iterations.iter().filter(|usage| usage.r#type.word() == "advisor_message");
        advisors.map(counts).fold(counts(self), |sum, more| sum.with(more, u64::saturating_add))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Json<'a>,
    text: Json<'a>,
    id: Json<'a>,
    name: Json<'a>,
    input: Json<'a>,
    tool_use_id: Json<'a>,
    is_error: Json<'a>,
    content: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Attachment<'a> {
    prompt: Json<'a>,
}

/// Reads one transcript, and remembers what later lines need of earlier ones.
#[derive(Default, Serialize, Deserialize)]
pub struct ClaudeDialect {
    is_root: bool,
    /// The transcripts from which a fork may have copied its first lines. It is emptied at the fork's first own reply.
    source: Vec<PathBuf>,
    own_file: PathBuf,
    #[serde(skip)]
    has_read_source: bool,
    /// A hash of each line's id, for a transcript in several files, of which a later one may repeat an earlier.
    seen: Option<HashSet<u64>>,
    /// The calls about children that have not returned, by their ids.
    pending: HashMap<String, ClaudePendingCall>,
    /// The id and the input of the latest call that hands in a structured answer.
    structured_answer: Option<(String, String)>,
}

impl ClaudeDialect {
    /// A reader for the transcript that is in `files`.
    pub fn of(files: &[PathBuf]) -> Self {
        let Some(first) = files.first() else { return Self::default() };
        Self {
            is_root: id_of(first).is_none(),
            source: source_of_fork(first),
            seen: (files.len() > 1).then(HashSet::new),
            own_file: first.clone(),
            ..Self::default()
        }
    }

    /// Whether the line with this id is a copy of one that has been read, or of one in the source of a fork.
    fn is_copy(&mut self, uuid: &str, is_reply: bool) -> bool {
        if uuid.is_empty() {
            return false;
        }
        if self.seen.as_mut().is_some_and(|seen| !seen.insert(hash_of(uuid))) {
            return true;
        }
        // A fork that marks where its own lines begin spares a reading of its source.
        if !self.source.is_empty() && !self.has_read_source && has_fork_prompt(&self.own_file) {
            self.source.clear();
        }
        if self.source.is_empty() {
            return false;
        }
        self.has_read_source = true;
        let is_copy = source_has(&self.source, uuid, "\"uuid\"", own_uuid);
        if is_reply && !is_copy {
            self.source.clear();
        }
        is_copy
    }

    /// Translates one line. `None` if it is not recognised.
    fn line(&mut self, raw: Raw<'_>) -> Option<TranscriptLine> {
        let kind = raw.r#type.word();
        let title = |source, text: Json<'_>| {
            Vec::from_iter(text.text().map(|text| TranscriptEntry::Title(ConversationTitle { source, text })))
        };
        let entries = match (kind, raw.message) {
            ("", _) | ("user" | "assistant", None) => return None,
            _ if self.is_copy(raw.uuid.word(), kind == "assistant") => return Some(TranscriptLine::default()),
            // Before 2.0.28, children wrote into their parent's file.
            _ if self.is_root && raw.is_sidechain.is_true() && !raw.agent_id.exists() => {
                vec![TranscriptEntry::UnattributedLine]
            }
            ("user", Some(_)) if raw.is_compact_summary.is_true() => Vec::new(),
            ("user", Some(message)) => {
                self.user(message.content, raw.tool_use_result, raw.tool_ends_turn.is_true())
            }
            ("assistant", Some(message)) if raw.is_api_error_message.is_true() => {
                vec![TranscriptEntry::Ending(TurnEnding::Failed(texts(message.content).join("\n")))]
            }
            ("assistant", Some(message)) => self.assistant(message),
            ("attachment", _) => delegation::messages(&raw.attachment?.prompt.text().unwrap_or_default()),
            ("queue-operation", _) if raw.operation.word() == "enqueue" => {
                delegation::queued(&raw.content.text().unwrap_or_default())
            }
            ("progress", _) => {
                let call = raw.parent_tool_use_id.word();
                let pending = self.pending.get_mut(call);
                Vec::from_iter(pending.and_then(|pending| pending.progressed(call, raw.data)))
            }
            ("summary", _) => title(TitleSource::Summary, raw.summary),
            ("ai-title", _) => title(TitleSource::Generated, raw.ai_title),
            ("custom-title", _) => title(TitleSource::User, raw.custom_title),
            _ => Vec::new(),
        };
        Some(TranscriptLine { at: raw.timestamp.time(), folder: raw.cwd.text(), entries, owner: None })
    }

    /// The entries of a line in the user's role. `result` is the host's own record of a tool's result.
    fn user(
        &mut self,
        content: MessageContent<Block<'_>>,
        result: Json<'_>,
        ends_turn: bool,
    ) -> Vec<TranscriptEntry> {
        let mut entries = Vec::new();
        if let MessageContent::Blocks(blocks) = &content {
            for block in blocks.iter().filter(|block| block.r#type.word() == "tool_result") {
                entries.extend(self.tool_result(block, result, ends_turn));
            }
        }
        let is_prompt = entries.is_empty();
        let mut texts = texts(content);
        texts.retain(|text| {
            !text.starts_with("<system-reminder>") || !text.trim_end().ends_with("</system-reminder>")
        });
        let text = texts.join("\n");
        if text.starts_with(FORK_PROMPT) {
            self.pending.clear();
            return vec![TranscriptEntry::EndOfCopies, TranscriptEntry::Prompt(text)];
        }
        entries.extend(delegation::messages(&text));
        if text.starts_with("[Request interrupted by user") {
            entries.push(TranscriptEntry::Ending(TurnEnding::Stopped));
        } else if delegation::is_shutdown_request(&text) {
            entries.push(TranscriptEntry::WindDown);
        } else if is_prompt && !text.is_empty() && !NO_PROMPTS.iter().any(|opening| text.starts_with(opening))
        {
            entries.push(TranscriptEntry::Prompt(text));
        }
        entries
    }

    /// The entries of a `block` that holds a tool's result. `result` is the host's record of it, and `ends_turn` says
    /// that the tool ended the turn.
    fn tool_result(&mut self, block: &Block<'_>, result: Json<'_>, ends_turn: bool) -> Vec<TranscriptEntry> {
        let id = block.tool_use_id.word();
        let failed = block.is_error.is_true();
        let words = || texts(block.content.parse().unwrap_or_default()).join("\n");
        let mut entries = delegation::result(id, self.pending.remove(id), failed, result, words);
        let outcome = if failed { CallOutcome::of_error(block.content.0) } else { CallOutcome::Succeeded };
        entries.push(TranscriptEntry::Result { id: id.to_owned(), outcome });
        let answer = self.structured_answer.take_if(|(call, _)| call == id).map(|(_, answer)| answer);
        if !failed && (ends_turn || answer.is_some()) {
            entries.extend(answer.map(TranscriptEntry::Report));
            entries.push(TranscriptEntry::Ending(TurnEnding::Answered(None)));
        }
        entries
    }

    /// The entries of one of the model's replies.
    fn assistant(&mut self, message: Message<'_>) -> Vec<TranscriptEntry> {
        let mut entries = Vec::new();
        match message.content {
            MessageContent::Blocks(blocks) => blocks.iter().for_each(|block| self.block(block, &mut entries)),
            MessageContent::Text(text) => entries.push(TranscriptEntry::Words(text)),
            MessageContent::Missing => {}
        }
        if let Some(usage) = message.usage {
            let model = message.model.text().filter(|model| model != "<synthetic>");
            entries.push(TranscriptEntry::Usage { reply: message.id.text(), tokens: usage.tokens(), model });
        }
        if message.stop_reason.word() == "end_turn" {
            entries.push(TranscriptEntry::Ending(TurnEnding::Answered(None)));
        }
        entries
    }

    /// Adds the words or the tool call in one `block` of a reply to `entries`.
    fn block(&mut self, block: &Block<'_>, entries: &mut Vec<TranscriptEntry>) {
        if !block.r#type.word().ends_with("tool_use") {
            return entries.extend(block.text.text().map(TranscriptEntry::Words));
        }
        let id = block.id.word().to_owned();
        let tool = block.name.word();
        let input = || block.input.parse::<Value>().unwrap_or_default();
        match tool {
            "SubagentHandback" => {
                return entries.extend(text(&input()["message"]).map(TranscriptEntry::Report));
            }
            "StructuredOutput" => {
                self.structured_answer = Some((id.clone(), structured_answer(block.input.0)))
            }
            "Agent" | "Task" | "Skill" => {
                let (pending, spawn) = delegation::call(&id, tool, &input());
                self.pending.insert(id.clone(), pending);
                entries.extend(spawn.map(TranscriptEntry::Spawn));
            }
            _ => {}
        }
        let work = block.input.parse::<Arguments<'_>>().unwrap_or_default().work(tool, SHELLS, EDITORS);
        entries.push(TranscriptEntry::Call { id, tool: tool.to_owned(), work });
    }
}

impl Dialect for ClaudeDialect {
    fn read(&mut self, line: &str) -> Option<TranscriptLine> {
        match Json(line).parse() {
            Some(raw) => self.line(raw),
            None => self.line(Json(&without_lone_surrogates(line)).parse()?),
        }
    }

    fn awaits_result(&self) -> bool {
        !self.pending.is_empty()
    }

    fn has_read_source(&self) -> bool {
        self.has_read_source
    }
}

fn texts(content: MessageContent<Block<'_>>) -> Vec<String> {
    match content {
        MessageContent::Text(text) => vec![text],
        MessageContent::Blocks(blocks) => blocks.iter().filter_map(|block| block.text.text()).collect(),
        MessageContent::Missing => Vec::new(),
    }
}

/// Whether the transcript at `path` has the prompt with which a fork's own lines begin.
fn has_fork_prompt(path: &Path) -> bool {
    let mut has_one = false;
    let _ = lines::for_each(path, Extent { words: &[FORK_PROMPT], ..Extent::WHOLE }, |line| {
        let message = Json(line).parse::<Raw<'_>>().and_then(|raw| raw.message).unwrap_or_default();
        has_one = texts(message.content).first().is_some_and(|text| text.starts_with(FORK_PROMPT));
        !has_one
    });
    has_one
}

/// The id of a line, found without parsing it. A line of progress is passed over, since it quotes a child's own line.
fn own_uuid(line: &str) -> Option<&str> {
    let find = |word: &str| memchr::memmem::find(line.as_bytes(), word.as_bytes()).map(|at| at + word.len());
    if find("\"agent_progress\"").is_some() {
        return None;
    }
    line.get(find("\"uuid\":")?..)?.split('"').nth(1)
}
