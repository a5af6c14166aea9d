//! The hooks of OpenCode, Gemini CLI, Copilot CLI and Qwen Code, replayed from small payloads with each event twice.

mod copilot;
mod gemini;
mod opencode;
mod qwen;
mod setting_up;

use std::cell::Cell;

use serde_json::{Value, json};

use crate::support::*;

/// A host's conversation `root`, in a project of its own.
struct Session {
    host: &'static str,
    project: Project,
    /// The seconds that have passed. Each event has a time of its own.
    clock: Cell<u32>,
}

/// An event's name, and the fields that are particular to it.
type Event = (&'static str, Value);

impl Session {
    fn new(host: &'static str) -> Self {
        Self { host, project: Project::new(), clock: Cell::new(0) }
    }

    /// The conversation's transcript, from the project's root.
    fn transcript(&self) -> &'static str {
        if self.host == "copilot" { "own/session-state/root/events.jsonl" } else { "own/chats/root.jsonl" }
    }

    fn write_lines(&self, file: &str, lines: &[Value]) {
        self.project.write(file, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    }

    /// The whole payload of an event that happens now.
    fn payload(&self, (name, fields): &Event) -> Value {
        let root = &self.project.root;
        let second = self.clock.replace(self.clock.get() + 1);
        let time = format!("2026-03-10T09:00:{second:02}Z");
        let transcript = root.join(self.transcript());
        let common = match self.host {
            "opencode" => json!({"hook_event_name": name, "session": "root", "directory": root}),
            "copilot" if name.contains("agentS") => {
                json!({"sessionId": "root", "cwd": root, "timestamp": second, "transcriptPath": transcript})
            }
            "copilot" => json!({"sessionId": "root", "cwd": root, "timestamp": second}),
            _ => json!({
                "hook_event_name": name, "session_id": "root", "cwd": root, "timestamp": time, "transcript_path": transcript
            }),
        };
        with((name, common), fields.clone()).1
    }

    fn call(&self, name: &str, flags: &str, payload: &Value) -> Value {
        let event = if self.host == "copilot" { format!("--event {name}") } else { String::new() };
        let mut command = self.project.command(&format!("hook {} {event} {flags}", self.host));
        let ran =
            Ran::of(&mut command, payload.to_string().as_bytes()).exits(0).omits("nothing was recorded");
        if ran.out.is_empty() { json!({}) } else { ran.json() }
    }

    /// Sends an event once, and gives the reply.
    fn send(&self, flags: &str, event: Event) -> Value {
        self.call(event.0, flags, &self.payload(&event))
    }

    /// Sends each event twice, and gives the rows as `state: brief = result`, with a `>` for each level below the first.
    fn replay(&self, events: impl IntoIterator<Item = Event>) -> Vec<String> {
        for event in events {
            let payload = self.payload(&event);
            self.call(event.0, "", &payload);
            self.call(event.0, "", &payload);
        }
        let line = |row: &Value| {
            let text = |name: &str| row[name].as_str().unwrap_or_default().to_owned();
            let depth = ">".repeat(usize::try_from(row["depth"].as_u64().unwrap()).unwrap() - 1);
            let result = row["result"].as_str().map(|result| format!(" = {result}")).unwrap_or_default();
            format!("{depth}{}: {}{result}", text("state"), text("brief"))
        };
        self.rows().iter().map(line).collect()
    }

    fn rows(&self) -> Vec<Value> {
        let threads = std::fs::read_dir(self.project.root.join(".famfile")).into_iter().flatten().flatten();
        let threads: Vec<_> = threads
            .filter(|entry| entry.path().is_dir())
            .map(|entry| entry.file_name())
            .filter(|name| name != ".routes")
            .collect();
        if threads.is_empty() {
            return Vec::new();
        }
        assert_eq!(threads, ["root"], "a child's session has a family of its own");
        self.ok("list --all --json").json()["rows"].as_array().unwrap().clone()
    }

    /// Runs a command on the conversation's family.
    fn ok(&self, words: &str) -> Ran {
        self.project.ok(&format!("{words} --thread root"))
    }

    /// Plans `map`, and `port` after it.
    fn plan(&self) {
        for words in ["init", "plan map Map", "plan port Port --after map"] {
            self.ok(words);
        }
    }

    fn text(&self) -> String {
        self.project.read(".famfile/root/subagents.md")
    }
}

/// `event` with more fields, or other values in them.
fn with((name, mut event): Event, fields: Value) -> Event {
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    (name, event)
}

fn plain(name: &'static str) -> Event {
    (name, json!({}))
}

#[track_caller]
fn assert_has(text: &Value, words: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(words)), "no {words:?} in {text}");
}

#[test]
fn a_payload_that_makes_no_sense_is_reported_and_never_fails_the_hook() {
    let project = Project::new();
    for host in ["opencode", "gemini", "copilot --event subagentStop", "qwen"] {
        for payload in
            ["", "[]", "{}", r#"{"hook_event_name": "Stop", "session": 7, "session_id": 7, "agentId": 7}"#]
        {
            let ran = Ran::of(&mut project.command(&format!("hook {host}")), payload.as_bytes());
            ran.exits(0).says("nothing was recorded").omits("deny").omits("\"decision\"");
        }
    }
    assert!(!project.root.join(".famfile").exists());
}
