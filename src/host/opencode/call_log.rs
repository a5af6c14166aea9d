//! The call log: a small transcript of each child, which famfile writes from the events that the plugin passes on.
//!
//! Hooks make receipts from it, so that they never open OpenCode's database.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::part::ToolCallPart;
use crate::family::receipt::Tokens;
use crate::host::transcript::json::Json;
use crate::host::transcript::{CallOutcome, Dialect, ToolWork, TranscriptEntry, TranscriptLine, TurnEnding};
use crate::markdown::read::timestamp::Timestamp;

#[derive(Serialize, Deserialize)]
struct LogLine {
    at: String,
    #[serde(flatten)]
    event: LogEvent,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogEvent {
    Prompt {
        text: String,
        folder: Option<String>,
    },
    /// A tool call that has ended.
    Call {
        id: String,
        tool: String,
        command: Option<String>,
        files: Vec<String>,
        failed: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        refused: bool,
    },
    /// The session's total so far.
    Tokens(Tokens),
    Answer(String),
    Error(String),
}

impl LogEvent {
    /// The event for `call`. `None` while the call runs.
    pub fn of_call(call: &ToolCallPart<'_>) -> Option<Self> {
        let outcome = call.outcome()?;
        let (command, files) = match call.work() {
            ToolWork::Command(command) => (Some(command), Vec::new()),
            ToolWork::Edit(files) => (None, files),
            ToolWork::Other(_) => (None, Vec::new()),
        };
        Some(Self::Call {
            id: call.id.clone()?,
            tool: call.tool.to_owned(),
            command,
            files,
            failed: outcome != CallOutcome::Succeeded,
            refused: outcome == CallOutcome::Refused,
        })
    }

    /// The event as a line of the log, dated now.
    pub fn into_line(self) -> Value {
        serde_json::json!(LogLine { at: Timestamp::now().to_the_millisecond(), event: self })
    }
}

/// Reads the lines of a call log.
#[derive(Serialize, Deserialize)]
pub struct CallLogDialect;

impl Dialect for CallLogDialect {
    fn read(&mut self, line: &str) -> Option<TranscriptLine> {
        let LogLine { at, event } = Json(line).parse()?;
        let mut line = TranscriptLine { at: at.parse().ok(), ..TranscriptLine::default() };
        line.entries = match event {
            LogEvent::Prompt { text, folder } => {
                line.folder = folder;
                vec![TranscriptEntry::Prompt(text)]
            }
            LogEvent::Call { id, tool, command, files, failed, refused } => {
                let outcome = if refused { CallOutcome::Refused } else { CallOutcome::of_run(failed) };
                let work = command.map_or(ToolWork::Edit(files), ToolWork::Command);
                vec![
                    TranscriptEntry::Call { id: id.clone(), tool, work },
                    TranscriptEntry::Result { id, outcome },
                ]
            }
            // Each total has the same id, so it replaces the one before.
            LogEvent::Tokens(tokens) => {
                vec![TranscriptEntry::Usage { reply: Some("total".to_owned()), tokens, model: None }]
            }
            LogEvent::Answer(text) => vec![TranscriptEntry::Ending(TurnEnding::Answered(Some(text)))],
            LogEvent::Error(why) => vec![TranscriptEntry::Ending(TurnEnding::Failed(why))],
        };
        Some(line)
    }
}
