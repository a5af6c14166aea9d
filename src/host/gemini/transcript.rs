//! Translates the lines of Gemini CLI's transcripts into entries, and answers the hooks' questions about a transcript.
//!
//! A message is written again, whole, each time that it changes. Calls and usage carry their ids, so that a repeat
//! counts once.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Gemini;
use super::parts::{self, GeminiPart};
use super::tool::{TOOL, call_alias, ending_in};
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo};
use crate::family::receipt::Tokens;
use crate::host::report::interrupted_by_the_user;
use crate::host::transcript::json::{Json, MessageContent, structured_answer};
use crate::host::transcript::lines::{self, Extent};
use crate::host::transcript::spawn::SpawnCall;
use crate::host::transcript::{
    CallOutcome, Dialect, TranscriptEntry, TranscriptLine, TurnEnding, find_in_head,
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Raw<'a> {
    r#type: Json<'a>,
    id: Json<'a>,
    timestamp: Json<'a>,
    content: MessageContent<GeminiPart<'a>>,
    tokens: Option<RawUsage>,
    model: Json<'a>,
    tool_calls: Vec<ToolCall<'a>>,
    session_id: Json<'a>,
    #[serde(rename = "$set")]
    set: Option<Set<'a>>,
    #[serde(rename = "$patch", alias = "$rewindTo")]
    patch: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Set<'a> {
    summary: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawUsage {
    input: u64,
    output: u64,
    cached: u64,
    thoughts: u64,
    tool: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ToolCall<'a> {
    id: Json<'a>,
    name: Json<'a>,
    args: Json<'a>,
    status: Json<'a>,
    timestamp: Json<'a>,
    result: Json<'a>,
    agent_id: Json<'a>,
    result_display: Json<'a>,
}

/// Reads a transcript. Each line stands alone, so it remembers nothing.
#[derive(Serialize, Deserialize)]
pub struct GeminiDialect;

impl Dialect for GeminiDialect {
    fn read(&mut self, line: &str) -> Option<TranscriptLine> {
        let raw: Raw<'_> = Json(line).parse()?;
        let (text, mut entries) = match &raw.content {
            MessageContent::Text(text) => (text.clone(), Vec::new()),
            MessageContent::Blocks(blocks) => (parts::text(blocks), parts::calls(blocks)),
            MessageContent::Missing => Default::default(),
        };
        match raw.r#type.word() {
            "user" if entries.is_empty() && !text.starts_with("<session_context>") => {
                entries.push(TranscriptEntry::Prompt(users_words(&text).to_owned()))
            }
            "gemini" => {
                entries.push(TranscriptEntry::Words(text));
                entries.extend(raw.tokens.map(|RawUsage { input, output, cached, thoughts, tool }| {
                    let tokens = Tokens {
                        input: input.saturating_add(tool),
                        output: output.saturating_add(thoughts),
                        cache_read: cached,
                        cache_write: 0,
                    };
                    TranscriptEntry::Usage {
                        reply: raw.id.text(),
                        tokens: tokens.less_cache(),
                        model: raw.model.text(),
                    }
                }));
                entries.extend(raw.tool_calls.iter().flat_map(ToolCall::entries));
            }
            "" if raw.set.is_none() && !raw.patch.exists() && !raw.session_id.exists() => return None,
            _ => {}
        }
        let latest = raw.tool_calls.iter().filter_map(|call| call.timestamp.time()).max();
        Some(TranscriptLine { at: latest.max(raw.timestamp.time()), entries, ..TranscriptLine::default() })
    }
}

impl ToolCall<'_> {
    /// The entries of this call, and of its result if it has one.
    fn entries(&self) -> Vec<TranscriptEntry> {
        let arguments = || self.args.parse::<Value>().unwrap_or_default();
        // This call only hands in the result.
        if self.name.word() == "complete_task" {
            let result = match arguments()["result"].take() {
                Value::String(text) => text,
                Value::Null => structured_answer(&arguments().to_string()),
                fields => structured_answer(&fields.to_string()),
            };
            return Vec::from_iter(
                (self.status.word() == "success")
                    .then_some(TranscriptEntry::Ending(TurnEnding::Answered(Some(result)))),
            );
        }
        let mut entries = vec![parts::call(self.id, self.name, self.args)];
        let result = |outcome| TranscriptEntry::Result { id: self.id.word().to_owned(), outcome };
        match self.status.word() {
            "error" => entries.push(result(CallOutcome::of_error(self.result.0))),
            "cancelled" => entries.push(result(CallOutcome::Refused)),
            "success" => {
                entries.extend(parts::calls(&self.result.parse::<Vec<GeminiPart<'_>>>().unwrap_or_default()));
                entries.push(result(CallOutcome::Succeeded));
            }
            _ => {}
        }
        if self.name.word() == TOOL {
            entries.extend(self.of_child(&arguments()));
        }
        entries
    }

    /// What this call of the tool that runs a child says of it. The child is named only once the call has returned.
    fn of_child(&self, input: &Value) -> Vec<TranscriptEntry> {
        let call = self.id.word().to_owned();
        let kind = input["agent_name"].as_str().map(str::to_owned);
        let prompt = input["prompt"].as_str();
        let mut spawn = SpawnCall::new(&call, kind, prompt.map(str::to_owned), prompt);
        spawn.child.aliases.push(call_alias(input));
        let mut entries = vec![TranscriptEntry::Spawn(spawn)];
        let display = self.result_display.parse::<Value>().unwrap_or_default();
        match (self.agent_id.text(), self.status.word()) {
            (Some(child), _) => {
                entries.push(TranscriptEntry::Started { call, child: ChildInfo::of(&child) });
                if display["state"].as_str().is_some_and(|state| state != "running") {
                    entries.push(TranscriptEntry::ChildUpdate(ChildActivity::of(
                        &child,
                        ending_in(&display, ""),
                    )));
                }
            }
            (None, "cancelled") => {
                entries.push(TranscriptEntry::SpawnError { call, activity: interrupted_by_the_user() })
            }
            (None, "error") => {
                entries.push(TranscriptEntry::SpawnError { call, activity: Activity::Failed(String::new()) })
            }
            (None, _) => {}
        }
        entries
    }
}

/// The id of the session whose root's transcript is at `path`.
pub fn session_id(path: &Path) -> Option<String> {
    let mut id = None;
    let _ = lines::for_each(path, Extent::WHOLE, |line| {
        id = Json(line).parse::<Raw<'_>>().and_then(|raw| raw.session_id.text());
        false
    });
    id
}

/// Calls `find` with each line that holds one of `words`, within the `last_bytes` of the transcript at `path`, and
/// gives its last result that is not `None`.
fn find_last<T>(
    path: &Path,
    last_bytes: u64,
    words: &[&str],
    find: impl Fn(Raw<'_>) -> Option<T>,
) -> Option<T> {
    let mut found = None;
    let _ = lines::for_each(path, Extent { last_bytes, words }, |line| {
        found = Json(line).parse().and_then(&find).or(found.take());
        true
    });
    found
}

/// Whether a compaction has removed messages since the start context was last given.
///
/// The hook `PreCompress` cannot tell, since it fires before each call of the model.
pub fn has_lost_context(transcript: &Path) -> bool {
    find_last(transcript, 16 << 20, &["\"removeIds\"", "famfile's hooks"], |raw| {
        Some(raw.patch.0.contains("\"removeIds\""))
    }) == Some(true)
}

/// Whether the history is so long that a compaction could come between a prompt's hook and the model's reply.
///
/// The start context is then given with each prompt, to which it adds less than a hundredth.
pub fn is_long(transcript: &Path) -> bool {
    const LONG_IN_TOKENS: u64 = 100_000;
    find_last(transcript, 1 << 20, &["\"tokens\""], |raw| Some(raw.tokens?.input))
        .is_some_and(|tokens| tokens > LONG_IN_TOKENS)
}

/// The transcript of the child whose `AfterTool` is `event`, if only one has its prompt and its result.
pub fn of_child(root: &Path, session: &str, event: &Value) -> Option<PathBuf> {
    let prompt = event["tool_input"]["prompt"].as_str()?;
    let result = event["tool_response"]["returnDisplay"]["result"].as_str().unwrap_or_default();
    let files = std::fs::read_dir(root.with_file_name(Path::new(session).file_name()?)).ok()?;
    let has_prompt = |path: &PathBuf| {
        find_in_head(&Gemini, path, TranscriptLine::into_prompt)
            .ok()
            .flatten()
            .is_some_and(|text| text.contains(prompt))
    };
    let mut matching: Vec<PathBuf> = files.flatten().map(|file| file.path()).filter(has_prompt).collect();
    if matching.len() > 1 {
        // Escaping makes a character at most six bytes long.
        let tail = 6 * result.len() as u64 + 1024;
        matching.retain(|path| {
            find_last(path, tail, &["\"summary\""], |raw| raw.set?.summary.text()).as_deref() == Some(result)
        });
    }
    if matching.len() == 1 { matching.pop() } else { None }
}

/// A prompt, less the context that the host and its hooks have put before it.
pub fn users_words(prompt: &str) -> &str {
    ["loaded_context", "hook_context"].into_iter().fold(prompt, |prompt, tag| {
        let opened = prompt.trim_start().strip_prefix(&format!("<{tag}>"));
        opened
            .and_then(|rest| rest.split_once(&format!("</{tag}>")))
            .map_or(prompt, |(_, words)| words.trim_start())
    })
}
