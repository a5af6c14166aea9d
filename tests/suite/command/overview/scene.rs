//! Builds families whose steps, and whose files, are of given times.

use std::fs::File;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

/// A time on the day of [`NOW`] if `time` is like `09:30`, and nine o'clock if it is a date.
pub fn moment(time: &str) -> String {
    if time.contains(':') { format!("2026-03-10T{time}:00Z") } else { format!("{time}T09:00:00Z") }
}

pub fn touch(path: &Path, time: &str) {
    let time = humantime::parse_rfc3339(&moment(time)).unwrap();
    File::options().append(true).open(path).unwrap().set_modified(time).unwrap();
}

pub fn path_of(thread: &str) -> String {
    format!(".famfile/{thread}/subagents.md")
}

/// Runs each of `steps` on a thread's family at `time`.
pub fn at(project: &Project, thread: &str, time: &str, steps: &[&str]) {
    for step in steps {
        let mut command = project.command(&format!("{step} --thread {thread}"));
        Ran::of(command.env("FAMFILE_NOW", moment(time)), b"").exits(0);
    }
    touch(&project.root.join(path_of(thread)), time);
}

/// The thread of each family that `ps` lists.
pub fn threads(project: &Project, flags: &str) -> Vec<String> {
    let answer = project.ok(&format!("ps --json {flags}")).json();
    let thread = |family: &Value| family["thread"].as_str().unwrap_or("own").to_owned();
    answer["families"].as_array().unwrap().iter().map(thread).collect()
}

/// A conversation in Claude Code.
pub struct Conversation<'a>(pub &'a Project, pub &'a str);

impl Conversation<'_> {
    pub fn send(&self, time: &str, event: &str, mut payload: Value) {
        let Self(project, thread) = self;
        payload["hook_event_name"] = event.into();
        payload["session_id"] = (*thread).into();
        payload["cwd"] = json!(project.root);
        payload["transcript_path"] = json!(project.root.join(format!("host/{thread}.jsonl")));
        let mut hook = project.command("hook claude");
        Ran::of(hook.env("FAMFILE_NOW", moment(time)), payload.to_string().as_bytes()).exits(0);
        if project.root.join(path_of(thread)).exists() {
            touch(&project.root.join(path_of(thread)), time);
        }
    }

    pub fn start(&self, time: &str, id: &str, brief: &str) {
        self.0.write(&self.file_of(id, "meta.json"), json!({"description": brief}).to_string());
        self.send(time, "SubagentStart", json!({"agent_id": id, "agent_type": "general-purpose"}));
    }

    pub fn call_tool(&self, time: &str, id: &str, command: &str) {
        let call = json!({"type": "tool_use", "name": "Bash", "input": {"command": command}});
        let transcript = self.file_of(id, "jsonl");
        self.0.write(
            &transcript,
            format!(
                "{}\n",
                json!({"type": "assistant", "timestamp": moment(time), "message": {"content": [call]}})
            ),
        );
        // A backup may touch the file at any time.
        touch(&self.0.root.join(transcript), "09:45");
    }

    pub fn deliver(&self, time: &str, id: &str, answer: &str) {
        let response = json!({
            "status": "completed", "agentId": id, "content": [{"type": "text", "text": answer}],
            "totalTokens": 48_210, "totalDurationMs": 372_000, "totalToolUseCount": 23,
        });
        self.send(
            time,
            "PostToolUse",
            json!({"tool_name": "Agent", "tool_input": {}, "tool_response": response}),
        );
    }

    fn file_of(&self, id: &str, ending: &str) -> String {
        format!("host/{}/subagents/agent-{id}.{ending}", self.1)
    }
}

pub const ANSWER: &str = "Two callers retry without a limit.\n\n\
    - billing/refund.rs loops on any 5xx, so an outage multiplies its load.\n\
    - billing/webhook.rs retries at once, with no jitter.\n\n\
    The other nine use the shared backoff.";

/// Three conversations as they stand at [`NOW`]: one that hooks record, one kept by commands, and one that is finished.
pub fn busy_day() -> Project {
    let project = Project::new();
    at(
        &project,
        "notes",
        "2026-03-03",
        &["init 'Release notes'", "spawn draft 'Draft the notes'", "close draft Drafted"],
    );
    at(&project, "release", "08:10", &["init 'Release 4.2'", "spawn docs 'Rewrite the install guide'"]);
    at(
        &project,
        "release",
        "08:15",
        &["spawn links 'Check every link' --parent docs", "spawn zh '翻译安装指南' --parent docs"],
    );
    at(
        &project,
        "release",
        "08:30",
        &["close links '3 dead links mended'", "spawn export 'Upload the nightly export'"],
    );
    at(
        &project,
        "release",
        "09:05",
        &["close zh '2 of 3 pages' --partial", "lost export 'Connection dropped'"],
    );
    at(
        &project,
        "release",
        "09:10",
        &["spawn perf 'Profile the importer'", "plan port 'Port the refund job' --after perf"],
    );
    at(
        &project,
        "release",
        "09:30",
        &["submit docs 'Second draft'", "progress perf 'Reading flame graphs' --percent 60"],
    );
    let talk = Conversation(&project, "5d1c9e70");
    talk.send("09:31", "UserPromptSubmit", json!({"prompt": "Why do refunds time out?"}));
    talk.start("09:32", "a41f7c2", "Find callers that retry");
    talk.start("09:33", "a9be013", "Reproduce the time-out");
    talk.deliver("09:38", "a41f7c2", ANSWER);
    talk.start("09:40", "ac07d55", "Read last night's logs");
    talk.call_tool("09:44", "a9be013", "cargo test refund");
    project
}
