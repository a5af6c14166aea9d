//! Receipts and `import`, on small transcripts in each host's shapes.

mod account;
mod correcting;
mod deciding;
mod dialects;
mod importing;
mod one_result;
mod opencode;
mod placing;
mod receipts;
mod usage;

use std::fs::File;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::*;

/// A project with one Claude Code session, `s1`, under its scratch home.
struct Scene(Project);

/// A time on the tests' day, such as `09:05`.
fn at(time: &str) -> String {
    format!("2026-03-10T{time}:00Z")
}

fn ask(time: &str, prompt: &str) -> Value {
    json!({"type": "user", "timestamp": at(time), "message": {"content": prompt}})
}

/// A reply that costs 110 tokens.
fn reply(time: &str, block: Value, stop_reason: &str) -> Value {
    let usage = json!({"input_tokens": 30, "output_tokens": 10, "cache_read_input_tokens": 50, "cache_creation_input_tokens": 20});
    let message = json!({"id": format!("{time}{block}"), "model": "m", "content": [block], "stop_reason": stop_reason, "usage": usage});
    json!({"type": "assistant", "timestamp": at(time), "message": message})
}

fn answer(time: &str, text: &str) -> Value {
    reply(time, json!({"type": "text", "text": text}), "end_turn")
}

fn error(time: &str, text: &str) -> Value {
    json!({"type": "assistant", "timestamp": at(time), "isApiErrorMessage": true, "message": {"content": [{"type": "text", "text": text}]}})
}

/// A call and its result.
fn call(time: &str, tool: &str, input: Value, has_failed: bool) -> Vec<Value> {
    let id = format!("{time}{input}").replace(['"', '\\'], "");
    let result = json!({"type": "tool_result", "tool_use_id": id, "is_error": has_failed});
    vec![
        reply(time, json!({"type": "tool_use", "id": id, "name": tool, "input": input}), "tool_use"),
        json!({"type": "user", "timestamp": at(time), "message": {"content": [result]}}),
    ]
}

fn edit(time: &str, file: &str) -> Vec<Value> {
    call(time, "Edit", json!({"file_path": file}), false)
}

fn shell(time: &str, command: &str, has_failed: bool) -> Vec<Value> {
    call(time, "Bash", json!({"command": command}), has_failed)
}

/// The parent's call `call`, which starts a child.
fn spawn(time: &str, call: &str, input: Value) -> Value {
    reply(time, json!({"type": "tool_use", "id": call, "name": "Agent", "input": input}), "tool_use")
}

/// The result of the parent's call `call`, with the host's `record` of it.
fn result(time: &str, call: &str, record: Value) -> Value {
    let block = json!({"type": "tool_result", "tool_use_id": call});
    json!({"type": "user", "timestamp": at(time), "message": {"content": [block]}, "toolUseResult": record})
}

/// What a parent is told when its call of `id` returns.
fn returned(time: &str, id: &str) -> Value {
    result(time, id, json!({"agentId": id, "status": "completed"}))
}

/// What a parent is told when its background child `id` has ended.
fn notification(id: &str, status: &str, text: &str) -> String {
    let said = if status == "completed" { "result" } else { "summary" };
    format!(
        "<task-notification>\n<task-id>{id}</task-id>\n<status>{status}</status>\n<{said}>{text}</{said}>\n</task-notification>"
    )
}

/// A child's lines from its prompt at 09:00 to its answer at 09:10.
fn job(work: &[Vec<Value>], text: &str) -> Vec<Value> {
    [vec![ask("09:00", "Do it")], work.concat(), vec![answer("09:10", text)]].concat()
}

/// The lines of a child that answers at once, with no tool call.
fn idle_job(text: &str) -> Vec<Value> {
    vec![ask("09:00", "Do it"), answer("09:00", text)]
}

impl Scene {
    fn new() -> Self {
        let scene = Self(Project::new());
        scene.root("s1", &scene.0.root.clone(), &[ask("08:59", "Tidy the parser")]);
        scene
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.root.join("home/.claude/projects/p").join(name)
    }

    /// Writes a file under the home folder, as of its last line's time.
    fn write_lines(&self, path: &Path, lines: &[Value]) {
        self.0
            .write(path.to_str().unwrap(), lines.iter().map(|line| format!("{line}\n")).collect::<String>());
        let time = lines.iter().rev().find_map(|line| line["timestamp"].as_str()).unwrap_or(EARLIER);
        let time = humantime::parse_rfc3339(time).unwrap();
        File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }

    fn add_dates(&self, name: &str, folder: &Path, lines: &[Value]) {
        let mut lines = lines.to_vec();
        lines.iter_mut().for_each(|line| line["cwd"] = json!(folder));
        self.write_lines(&self.path(name), &lines);
    }

    fn root(&self, session: &str, folder: &Path, lines: &[Value]) {
        self.add_dates(&format!("{session}.jsonl"), folder, lines);
    }

    fn child_of(&self, session: &str, id: &str, meta: Value, lines: &[Value]) {
        let name = format!("{session}/subagents/agent-{id}");
        self.0.write(self.path(&format!("{name}.meta.json")).to_str().unwrap(), meta.to_string());
        self.add_dates(&format!("{name}.jsonl"), &self.0.root, lines);
    }

    /// Adds `lines` to the transcript of the session `s1`.
    fn go_on(&self, lines: &[Value]) {
        let earlier = std::fs::read_to_string(self.path("s1.jsonl")).unwrap_or_default();
        let earlier = earlier.lines().map(|line| serde_json::from_str(line).unwrap());
        self.root("s1", &self.0.root, &Vec::from_iter(earlier.chain(lines.iter().cloned())));
    }

    /// A child of `s1`, each of whose answers reaches its parent at once.
    fn child(&self, id: &str, lines: &[Value]) {
        self.unheard_child(id, lines);
        for line in lines.iter().filter(|line| line["message"]["stop_reason"] == "end_turn") {
            self.go_on(&[returned(&line["timestamp"].as_str().unwrap()[11..16], id)]);
        }
    }

    /// A child of which its parent's transcript says nothing.
    fn unheard_child(&self, id: &str, lines: &[Value]) {
        self.child_of("s1", id, json!({"description": format!("Job {id}"), "toolUseId": id}), lines);
    }

    fn hook(&self, flags: &str, name: &str, fields: Value) -> Ran {
        let mut event = json!({"hook_event_name": name, "session_id": "s1", "cwd": self.0.root, "transcript_path": self.path("s1.jsonl")});
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        Ran::of(&mut self.0.command(&format!("hook claude {flags}")), event.to_string().as_bytes()).exits(0)
    }

    fn start(&self, id: &str) {
        self.hook("", "SubagentStart", json!({"agent_id": id, "agent_type": "scout"}));
    }

    /// The hook that hands a child's answer to its parent.
    fn deliver(&self, flags: &str, id: &str, text: &str) -> Ran {
        let response =
            json!({"agentId": id, "status": "completed", "totalTokens": 7, "content": [{"text": text}]});
        self.hook(flags, "PostToolUse", json!({"tool_name": "Agent", "tool_input": {"description": format!("Job {id}")}, "tool_response": response}))
    }

    /// A child that hooks follow from its start to its answer.
    fn play(&self, id: &str, work: &[Vec<Value>], text: &str) -> Ran {
        self.child(id, &job(work, text));
        self.start(id);
        self.deliver("", id, text)
    }

    fn show(&self, id: &str) -> Value {
        self.0.show(&format!("{id} --thread s1"))
    }

    /// Each row as `parent/id state attempt: result`.
    fn rows(&self) -> Vec<String> {
        let family = famfile::Store::at(self.0.root.join(".famfile/s1/subagents.md")).read().unwrap();
        let line = |child: famfile::Child<'_>| {
            let parent = child.parent().map(|parent| format!("{}/", parent.id())).unwrap_or_default();
            format!(
                "{parent}{} {} {}: {}",
                child.id(),
                child.state().name(),
                child.attempt(),
                child.result().unwrap_or_default()
            )
        };
        family.all_rows().map(line).collect()
    }

    fn import(&self) -> Vec<String> {
        self.0.ok("import");
        self.rows()
    }
}
