//! The undocumented files that Claude Code keeps beside a conversation's transcript.
//!
//! They are the only source of a foreground child's brief and parent while it runs. Any of them may be missing or of
//! another form, which only leaves those unknown.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::host::payload::read_json_file;
use crate::host::transcript::json::{Json, structured_answer};
use crate::host::transcript::lines::{self, Extent};
use crate::host::transcript::search::name_of;

/// A child's `agent-ID.meta.json`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClaudeMeta {
    pub description: Option<String>,
    pub name: Option<String>,
    task_kind: Option<String>,
    pub agent_type: Option<String>,
    pub tool_use_id: Option<String>,
    pub worktree_path: Option<String>,
    /// Whether its transcript may start with a copy of its source's lines.
    #[serde(default)]
    pub is_fork: bool,
    pub parent_agent_id: Option<String>,
    pub request_shape: Option<String>,
    pub model: Option<String>,
    /// Whether it is a forked skill that the user has called, whose answer is the conversation's own.
    #[serde(default)]
    pub is_whole_turn: bool,
    #[serde(default)]
    finished: bool,
}

impl ClaudeMeta {
    pub fn is_background(&self) -> bool {
        self.request_shape.as_deref() == Some("background")
    }

    /// Its name, if it is a teammate: a child that stays to be sent messages.
    pub fn teammate_name(&self) -> Option<&str> {
        match self.task_kind.as_deref() {
            Some("in_process_teammate") => self.name.as_deref().or(self.agent_type.as_deref()),
            _ => None,
        }
    }

    /// Whether it only answers a side question of the user, and so is no child. A fork that does work has a call or a
    /// name.
    pub fn is_side_question(&self) -> bool {
        self.is_fork && self.tool_use_id.is_none() && self.name.is_none()
    }
}

/// The meta file beside a child's `transcript`.
pub fn meta_of(transcript: &Path) -> Option<ClaudeMeta> {
    read_json_file(&transcript.with_extension("meta.json"))
}

/// The id of the agent whose transcript is at `path`, unless that is the root.
pub fn id_of(path: &Path) -> Option<&str> {
    name_of(path).strip_prefix("agent-")?.strip_suffix(".jsonl")
}

/// Whether `id` is that of an agent which the host runs for itself: a compaction, a suggested prompt or a side question.
pub fn is_helper(id: &str) -> bool {
    ["acompact-", "aprompt_suggestion-", "aside_question-"].iter().any(|helper| id.starts_with(helper))
}

/// The id of the teammate `name`, if it has files beside the root's transcript `conversation` and has not ended.
pub fn running_teammate(conversation: &Path, name: &str) -> Option<String> {
    let files = std::fs::read_dir(conversation.with_extension("").join("subagents")).ok()?;
    let opening = format!("a{name}-");
    let id = |file: std::fs::DirEntry| {
        let id = file.file_name().to_str()?.strip_prefix("agent-")?.strip_suffix(".meta.json")?.to_owned();
        if !id.starts_with(&opening) {
            return None;
        }
        let meta: ClaudeMeta = read_json_file(&file.path())?;
        (!meta.finished && meta.teammate_name() == Some(name)).then_some(id)
    };
    let mut ids: Vec<String> = files.flatten().filter_map(id).collect();
    // A name that an earlier teammate has had does not tell which is meant.
    if ids.len() == 1 { ids.pop() } else { None }
}

/// The transcripts from which the agent whose own is at `path` may have copied lines, if it is a fork.
pub fn source_of_fork(path: &Path) -> Vec<PathBuf> {
    let Some(meta) = meta_of(path).filter(|meta| meta.is_fork) else { return Vec::new() };
    let session = path.ancestors().find(|folder| folder.ends_with("subagents")).and_then(Path::parent);
    let parent = meta.parent_agent_id.as_ref().filter(|id| !id.contains(['/', '\\']));
    let parent = parent.map(|id| path.with_file_name(format!("agent-{id}.jsonl")));
    session.map(|folder| folder.with_extension("jsonl")).into_iter().chain(parent).collect()
}

/// The first line of a child's transcript.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TranscriptHead {
    pub session_id: String,
    /// A file whose first line follows another goes on from a file in an earlier session.
    pub parent_uuid: Option<String>,
    pub timestamp: String,
}

impl TranscriptHead {
    pub fn of(path: &Path) -> Option<Self> {
        let mut first = None;
        let _ = lines::for_each(path, Extent::WHOLE, |line| {
            first = serde_json::from_str(line).ok();
            false
        });
        first
    }
}

/// What is on disk of one child.
pub struct ChildFiles {
    /// It need not exist yet.
    pub transcript: PathBuf,
    pub meta: Option<ClaudeMeta>,
    /// The run of the workflow that started it.
    pub run: Option<String>,
}

impl ChildFiles {
    /// The files of the child `id`, in the usual folder or in a workflow's. `conversation` is the root's transcript.
    pub fn of(conversation: &Path, id: &str) -> Option<Self> {
        if id.contains(['/', '\\']) {
            return None;
        }
        let within = |folder: &Path, run: Option<String>| Self {
            transcript: folder.join(format!("agent-{id}.jsonl")),
            meta: read_json_file(&folder.join(format!("agent-{id}.meta.json"))),
            run,
        };
        let folder = conversation.with_extension("").join("subagents");
        let usual = within(&folder, None);
        if usual.meta.is_some() {
            return Some(usual);
        }
        let runs = std::fs::read_dir(folder.join("workflows")).into_iter().flatten().flatten();
        let mut in_runs = runs.map(|run| within(&run.path(), run.file_name().into_string().ok()));
        Some(in_runs.find(|files| files.meta.is_some()).unwrap_or(usual))
    }
}

/// Waits a little for the files of the child `id`. The host writes them only when the hooks of its start have returned.
pub fn await_files(conversation: &Path, id: &str) {
    const TIMEOUT: Duration = Duration::from_secs(3);
    const PAUSE: Duration = Duration::from_millis(25);
    let began = Instant::now();
    let is_missing = || ChildFiles::of(conversation, id).is_some_and(|files| files.meta.is_none());
    while conversation.parent().is_some_and(Path::is_dir) && is_missing() && began.elapsed() < TIMEOUT {
        std::thread::sleep(PAUSE);
    }
}

/// What a workflow's run file says of one of its agents.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunAgent {
    pub agent_id: Option<String>,
    pub tokens: Option<u64>,
    pub tool_calls: Option<u64>,
    pub duration_ms: Option<u64>,
}

/// The agents of a workflow's run. The file is written when the run ends.
pub fn run_agents(conversation: &Path, run: &str) -> Vec<RunAgent> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct RunFile {
        workflow_progress: Vec<RunAgent>,
    }
    let path = conversation.with_extension("").join("workflows").join(format!("{run}.json"));
    read_json_file::<RunFile>(&path).map(|run| run.workflow_progress).unwrap_or_default()
}

/// What a workflow's journal says of one of its agents.
#[derive(Default)]
pub struct JournalEntry {
    pub label: Option<String>,
    /// The result that the workflow has received.
    pub result: Option<String>,
}

/// The agents in the journal of the workflow's run whose folder is `run`, by their ids.
pub fn journal(run: &Path) -> HashMap<String, JournalEntry> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
    struct Record<'a> {
        r#type: Json<'a>,
        agent_id: Json<'a>,
        label: Json<'a>,
        result: Json<'a>,
    }
    let mut agents: HashMap<String, JournalEntry> = HashMap::new();
    let _ = lines::for_each(&run.join("journal.jsonl"), Extent::WHOLE, |line| {
        let record: Record<'_> = Json(line).parse().unwrap_or_default();
        let agent = agents.entry(record.agent_id.word().to_owned()).or_default();
        agent.label = record.label.text().or(agent.label.take());
        if record.r#type.word() == "result" && record.result.exists() {
            agent.result = Some(record.result.text().unwrap_or_else(|| structured_answer(record.result.0)));
        }
        true
    });
    agents
}
