//! Qwen Code's transcripts, and the file that it keeps beside each child's.
//!
//! A child's transcript has no line for its ending, so that comes from the file beside it, or from the parent's
//! transcript.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Qwen;
use crate::base::text::one_line;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector};
use crate::family::receipt::Tokens;
use crate::host::gemini::parts::{self, GeminiPart};
use crate::host::notification::Notification;
use crate::host::payload::read_json_file;
use crate::host::setup::{InstallScope, InstallSite};
use crate::host::transcript::json::Json;
use crate::host::transcript::search::{ChildSource, Session, SessionSearch, name_of};
use crate::host::transcript::spawn::{SpawnCall, call_alias};
use crate::host::transcript::{
    Dialect, TranscriptEntry, TranscriptLine, Transcripts, TurnEnding, find_beginning,
};
use crate::store::env::variable;

/// A child's `agent-ID.meta.json`. It is the only source of a foreground child's brief and parent while it runs.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct QwenMeta {
    agent_id: Option<String>,
    agent_type: Option<String>,
    tool_use_id: Option<String>,
    status: Option<String>,
    pub description: Option<String>,
    pub parent_agent_id: Option<String>,
    pub is_backgrounded: Option<bool>,
    pub model: Option<String>,
    pub last_error: Option<String>,
    #[serde(default)]
    pub persisted_cli_flags: CliFlags,
}

#[derive(Default, Deserialize)]
pub struct CliFlags {
    pub model: Option<String>,
}

impl QwenMeta {
    pub fn child_info(&self, id: &str) -> ChildInfo {
        ChildInfo {
            kind: self.agent_type.clone(),
            brief: self.description.clone(),
            parent: self.parent_agent_id.as_deref().map(ChildSelector::id),
            outlives_parent: self.is_backgrounded == Some(true),
            ..ChildInfo::of(id)
        }
    }

    /// How the child ended, by its status. `None` if it has not.
    fn ending(&self) -> Option<Activity> {
        let why = |status: &str| {
            self.last_error.as_deref().map_or_else(|| format!("the host lists it as {status}"), one_line)
        };
        Some(match self.status.as_deref()? {
            "completed" => Activity::Ended(None),
            "failed" => Activity::Failed(why("failed")),
            "cancelled" => Activity::Cancelled(why("cancelled")),
            _ => return None,
        })
    }
}

/// The transcript of the child `id`, which need not exist yet. `root` is the conversation's, `chats/SESSION.jsonl`.
pub fn transcript(root: &str, id: &str) -> Option<PathBuf> {
    let root = Path::new(root);
    let name = id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    Some(
        root.parent()?
            .with_file_name("subagents")
            .join(root.file_stem()?)
            .join(format!("agent-{name}.jsonl")),
    )
}

/// The meta file beside a child's `transcript`.
pub fn meta(transcript: &Path) -> Option<QwenMeta> {
    read_json_file(&transcript.with_extension("meta.json"))
}

/// What the host's display of a call of `agent` says of the child. `None` if it is no such display.
pub fn displayed(display: &Value) -> Option<Activity> {
    let result = display["result"].as_str().filter(|result| !result.is_empty()).map(str::to_owned);
    let reason = display["terminateReason"].as_str().unwrap_or_default();
    Some(match display["status"].as_str()? {
        "completed" => Activity::Delivered(result),
        "failed" if matches!(reason, "MAX_TURNS" | "TIMEOUT") => {
            Activity::Partial(result.unwrap_or_else(|| format!("it was ended by {reason}")))
        }
        "failed" => Activity::Failed(result.unwrap_or_else(|| reason.to_owned())),
        "cancelled" => Activity::Cancelled(reason.to_owned()),
        _ => Activity::Unchanged,
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Raw<'a> {
    r#type: Json<'a>,
    uuid: Json<'a>,
    timestamp: Json<'a>,
    cwd: Json<'a>,
    model: Json<'a>,
    message: Option<Message<'a>>,
    usage_metadata: Option<RawUsage>,
    tool_call_result: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    parts: Vec<GeminiPart<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawUsage {
    prompt_token_count: u64,
    candidates_token_count: u64,
    total_token_count: u64,
    cached_content_token_count: u64,
}

/// Reads one transcript, and remembers what later lines need of earlier ones.
#[derive(Default, Serialize, Deserialize)]
struct QwenDialect {
    /// Whether a reply without a call ends the work. A workflow's agent has no file beside its transcript to say so.
    ends_with_words: bool,
    /// The calls of `agent` that have not returned.
    pending: Vec<String>,
}

impl QwenDialect {
    /// The spawn of the call `id` of `agent`. The host makes its child's id of the type and the call.
    fn spawn(&mut self, id: &str, arguments: Json<'_>) -> TranscriptEntry {
        let input = arguments.parse::<Value>().unwrap_or_default();
        let kind = input["subagent_type"].as_str().unwrap_or("general-purpose");
        let description = input["description"].as_str().map(str::to_owned);
        let mut spawn = SpawnCall::new(id, Some(kind.to_owned()), description, input["prompt"].as_str());
        spawn.child.id = format!("{kind}-{id}");
        self.pending.push(id.to_owned());
        TranscriptEntry::Spawn(spawn)
    }

    /// What the host's record of a tool's result says, if the tool was `agent`.
    fn returned(&mut self, record: Json<'_>) -> Option<TranscriptEntry> {
        if self.pending.is_empty() {
            return None;
        }
        let record = record.parse::<Value>()?;
        let place = self.pending.iter().position(|call| record["callId"] == **call)?;
        let call = self.pending.remove(place);
        let display = &record["resultDisplay"];
        Some(match displayed(display) {
            // A call can fail before it has started a child, as it does for an unknown type of agent.
            Some(activity @ Activity::Failed(_)) if display["subagentSessionReady"] != true => {
                TranscriptEntry::SpawnError { call, activity }
            }
            Some(activity) => TranscriptEntry::ChildUpdate(ChildActivity::new(
                ChildSelector::Alias(call_alias(&call)),
                activity,
            )),
            None if record["status"] == "success" => return None,
            None => TranscriptEntry::SpawnError {
                call,
                activity: Activity::Failed(display.as_str().unwrap_or_default().to_owned()),
            },
        })
    }
}

impl Dialect for QwenDialect {
    fn read(&mut self, line: &str) -> Option<TranscriptLine> {
        let raw: Raw<'_> = Json(line).parse()?;
        let parts = raw.message.map(|message| message.parts).unwrap_or_default();
        let text = parts::text(&parts);
        let mut entries = match raw.r#type.word() {
            "" => return None,
            "user" if text.contains("<task-notification>") => {
                let notifications = Notification::all_in(&text[text.find("<task-notification>")?..]);
                notifications
                    .iter()
                    .filter_map(Notification::change)
                    .map(TranscriptEntry::ChildUpdate)
                    .collect()
            }
            "user" if !text.is_empty() => vec![TranscriptEntry::Prompt(text)],
            "assistant" => vec![TranscriptEntry::Words(text)],
            _ => Vec::new(),
        };
        let calls = parts::calls(&parts);
        if self.ends_with_words
            && calls.is_empty()
            && matches!(entries.last(), Some(TranscriptEntry::Words(words)) if !words.is_empty())
        {
            entries.push(TranscriptEntry::Ending(TurnEnding::Answered(None)));
        }
        entries.extend(calls);
        entries.extend(
            parts::calls_of("agent", &parts).into_iter().map(|(id, arguments)| self.spawn(id, arguments)),
        );
        entries.extend(self.returned(raw.tool_call_result));
        entries.extend(raw.usage_metadata.map(|usage| {
            // The total has the model's thoughts too.
            let output = usage
                .candidates_token_count
                .max(usage.total_token_count.saturating_sub(usage.prompt_token_count));
            let tokens = Tokens {
                input: usage.prompt_token_count,
                output,
                cache_read: usage.cached_content_token_count,
                cache_write: 0,
            };
            TranscriptEntry::Usage {
                reply: raw.uuid.text(),
                tokens: tokens.less_cache(),
                model: raw.model.text(),
            }
        }));
        Some(TranscriptLine { at: raw.timestamp.time(), folder: raw.cwd.text(), entries, owner: None })
    }
}

impl Transcripts for Qwen {
    fn dialect(&self, files: &[PathBuf]) -> Box<dyn Dialect> {
        let ends_with_words = files.first().is_some_and(|file| name_of(file).starts_with("agent-workflow-"));
        Box::new(QwenDialect { ends_with_words, ..QwenDialect::default() })
    }

    fn resume_command(&self) -> &'static str {
        "qwen --resume"
    }

    fn signs_of_children(&self) -> &'static [&'static str] {
        &["<task-id>", "\"agent\""]
    }

    fn find_sessions(&self, site: &InstallSite, search: &mut SessionSearch) {
        let Some(home) = variable("QWEN_RUNTIME_DIR")
            .or_else(|| site.folder(InstallScope::User, ".qwen", "QWEN_HOME").ok())
        else {
            return;
        };
        for project in search.list_host_folder(&home.join("projects")) {
            let mut sessions: BTreeMap<String, Session> = BTreeMap::new();
            for root in search.list(&project.join("chats")) {
                if let Some(id) = name_of(&root).strip_suffix(".jsonl") {
                    sessions.entry(id.to_owned()).or_default().roots.push(root);
                }
            }
            for children in search.list(&project.join("subagents")) {
                sessions.entry(name_of(&children).to_owned()).or_default().others = search.list(&children);
            }
            for (id, session) in sessions {
                let mut session = Session { id, folder_names: vec![name_of(&project).to_owned()], ..session };
                find_beginning(self, &mut session);
                search.sessions.push(session);
            }
        }
    }

    fn children(&self, session: &Session) -> Vec<ChildSource> {
        let child = |path: &PathBuf| {
            let name = name_of(path).strip_prefix("agent-")?.strip_suffix(".jsonl")?;
            let meta = meta(path).unwrap_or_default();
            let mut child_info = meta.child_info(meta.agent_id.as_deref().unwrap_or(name));
            child_info.aliases.extend(meta.tool_use_id.as_deref().map(call_alias));
            Some(ChildSource { noted: meta.ending(), ..ChildSource::new(child_info, path) })
        };
        session.others.iter().filter_map(child).collect()
    }
}
