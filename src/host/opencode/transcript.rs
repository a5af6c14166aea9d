//! OpenCode keeps its sessions in a database, so famfile writes a small transcript of each child from what the plugin passes on.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::OpenCode;
use crate::family::receipt::Tokens;
use crate::host::transcript::json::{Arguments, Json, files_in_patch};
use crate::host::transcript::{CallOutcome, Dialect, Ending, Entry, Line, Transcripts, Work};
use crate::markdown::read::stamp::Stamp;

const SHELLS: &[&str] = &["bash", "shell"];
const EDITORS: &[&str] = &["write", "edit", "multiedit"];

/// A line of that transcript.
#[derive(Serialize, Deserialize)]
struct Logged {
    at: String,
    #[serde(flatten)]
    event: Event,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Prompt {
        text: String,
        folder: Option<String>,
    },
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

impl Event {
    /// The call in a part of a message, once it has ended.
    pub fn of_call(part: &Value) -> Option<Self> {
        let (tool, state) = (part["tool"].as_str()?, &part["state"]);
        let input = state["input"].to_string();
        let (command, files) =
            match Json(&input).parse::<Arguments<'_>>().unwrap_or_default().work(tool, SHELLS, EDITORS) {
                Work::Command(command) => (Some(command), Vec::new()),
                Work::Edit(files) => (None, files),
                Work::Other(_) => {
                    (None, files_in_patch(state["input"]["patchText"].as_str().unwrap_or_default()))
                }
            };
        // A command that fails is a success of its tool's.
        let failed =
            state["status"] == "error" || state["metadata"]["exit"].as_i64().is_some_and(|code| code != 0);
        let has_ended = matches!(state["status"].as_str()?, "completed" | "error");
        has_ended.then_some(Self::Call {
            id: part["callID"].as_str()?.to_owned(),
            tool: tool.to_owned(),
            command,
            files,
            failed,
            refused: state["error"]
                .as_str()
                .is_some_and(|error| CallOutcome::of_error(error) == CallOutcome::Refused),
        })
    }

    pub fn into_line(self) -> Value {
        serde_json::json!(Logged { at: Stamp::now().to_the_millisecond(), event: self })
    }
}

#[derive(Serialize, Deserialize)]
struct Lines;

impl Dialect for Lines {
    fn read(&mut self, line: &str) -> Option<Line> {
        let Logged { at, event } = Json(line).parse()?;
        let mut line = Line { at: at.parse().ok(), ..Line::default() };
        line.entries = match event {
            Event::Prompt { text, folder } => {
                line.folder = folder;
                vec![Entry::Prompt(text)]
            }
            Event::Call { id, tool, command, files, failed, refused } => {
                let outcome = if refused { CallOutcome::Refused } else { CallOutcome::of_run(failed) };
                let work = command.map_or(Work::Edit(files), Work::Command);
                vec![Entry::Call { id: id.clone(), tool, work }, Entry::Result { id, outcome }]
            }
            Event::Tokens(tokens) => {
                vec![Entry::Usage { reply: Some("total".to_owned()), tokens, model: None }]
            }
            Event::Answer(text) => vec![Entry::Ending(Ending::Answered(Some(text)))],
            Event::Error(why) => vec![Entry::Ending(Ending::Failed(why))],
        };
        Some(line)
    }
}

impl Transcripts for OpenCode {
    fn dialect(&self, _: &[PathBuf]) -> Box<dyn Dialect> {
        Box::new(Lines)
    }

    fn can_import(&self) -> bool {
        false
    }

    fn resume_command(&self) -> &'static str {
        "opencode --session"
    }
}
