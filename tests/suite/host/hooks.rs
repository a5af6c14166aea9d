//! Hooks, replayed from small payloads: each event twice, and in every order that the host allows.

mod claude;
mod codex;
mod conversations;
mod cursor;
mod keeping;
mod masking;
mod planned;
mod replays;
mod witnessing;

use serde_json::{Value, json};

use crate::support::*;

const FAMILY: &str = ".famfile/s1/subagents.md";

struct Host(&'static str, Project);

impl Host {
    fn new(name: &'static str) -> Self {
        Self(name, Project::new())
    }

    /// A payload with what every event has.
    fn whole(&self, event: &Value) -> Value {
        let root = &self.1.root;
        let mut payload = match self.0 {
            "cursor" => json!({"conversation_id": "s1", "workspace_roots": [root]}),
            _ => json!({"session_id": "s1", "cwd": root, "transcript_path": root.join("s1.jsonl")}),
        };
        payload.as_object_mut().unwrap().extend(event.as_object().unwrap().clone());
        payload
    }

    fn raw(&self, flags: &str, payload: &[u8]) -> Value {
        let ran = Ran::of(&mut self.1.command(&format!("hook {} {flags}", self.0)), payload).exits(0);
        if ran.out.is_empty() { json!({}) } else { ran.json() }
    }

    fn send(&self, flags: &str, event: &Value) -> Value {
        self.raw(flags, self.whole(event).to_string().as_bytes())
    }

    /// Sends an event with these variables in the environment.
    fn send_with(&self, flags: &str, variables: &[(&str, &str)], event: &Value) -> Value {
        let mut command = self.1.command(&format!("hook {} {flags}", self.0));
        let ran = Ran::of(command.envs(variables.iter().copied()), self.whole(event).to_string().as_bytes())
            .exits(0);
        if ran.out.is_empty() { json!({}) } else { ran.json() }
    }

    /// Each row of a thread's family as `parent/id state`.
    fn states(&self, thread: &str) -> Vec<String> {
        let rows = self.1.ok(&format!("list --all --json --thread {thread}")).json();
        let line = |row: &Value| {
            let parent = row["parent"].as_str().map(|parent| format!("{parent}/")).unwrap_or_default();
            format!("{parent}{} {}", row["id"].as_str().unwrap(), row["state"].as_str().unwrap())
        };
        rows["rows"].as_array().unwrap().iter().map(line).collect()
    }

    /// Sends each event twice, and gives the rows as `parent/id state attempt: brief = result`.
    fn replay(&self, events: &[&Value]) -> Vec<String> {
        for event in events {
            let said = self.send("", event);
            assert!(!said.to_string().contains("nothing was recorded"), "{said}");
            self.send("", event);
        }
        let Ok(family) = famfile::Store::at(self.1.root.join(FAMILY)).read() else { return Vec::new() };
        let line = |child: famfile::Child<'_>| {
            let parent = child.parent().map(|parent| format!("{}/", parent.id())).unwrap_or_default();
            format!(
                "{parent}{} {} {}: {} = {}",
                child.id(),
                child.state().name(),
                child.attempt(),
                child.brief(),
                child.result().unwrap_or_default()
            )
        };
        family.all_rows().map(line).collect()
    }
}

fn event(name: &str) -> Value {
    json!({"hook_event_name": name})
}

/// `event` with more fields, or other values in them.
fn with(mut event: Value, fields: Value) -> Value {
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    event
}

fn prompt(text: &str) -> Value {
    with(event("UserPromptSubmit"), json!({"prompt": text}))
}

/// The root's stop in Claude Code, with these sub-agents running in the background.
fn root_stop(running: &[&str]) -> Value {
    let task = |id: &&str| json!({"id": id, "type": "subagent", "status": "running", "description": format!("Job {id}")});
    with(event("Stop"), json!({"background_tasks": running.iter().map(task).collect::<Vec<_>>()}))
}

fn start(id: &str) -> Value {
    json!({"hook_event_name": "SubagentStart", "agent_id": id, "agent_type": "scout"})
}

fn stop(id: &str, message: &str) -> Value {
    json!({"hook_event_name": "SubagentStop", "agent_id": id, "agent_type": "scout", "last_assistant_message": message, "agent_transcript_path": "/logs/child.jsonl"})
}

fn tool(name: &str, caller: Option<&str>, input: Value, response: Value) -> Value {
    json!({"hook_event_name": "PostToolUse", "agent_id": caller, "tool_name": name, "tool_input": input, "tool_response": response})
}

/// Claude Code's `Agent` tool: launched in the background, or completed with `result`.
fn agent(id: &str, parent: Option<&str>, result: Option<&str>) -> Value {
    let status = if result.is_some() { "completed" } else { "async_launched" };
    tool(
        "Agent",
        parent,
        json!({"description": format!("Job {id}")}),
        json!({"agentId": id, "status": status, "content": [{"text": result}]}),
    )
}

fn notice(id: &str, status: &str, result: &str) -> Value {
    let prompt = format!(
        "<task-notification>\n<task-id>{id}</task-id><status>{status}</status><summary>It ended</summary><result>{result}</result>"
    );
    json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt})
}

#[test]
fn under_review_a_result_stays_submitted_and_a_correction_stays_too() {
    let host = Host::new("claude");
    host.1.ok("init --review --thread s1");
    host.replay(&[&start("a")]);
    host.1.ok("update a --brief Mine --thread s1");
    assert_eq!(host.replay(&[&agent("a", None, Some("ok"))]), ["a submitted 1: Mine = ok"]);
}

#[test]
fn a_conversation_with_no_sub_agent_leaves_no_file() {
    let host = Host::new("claude");
    let compaction = json!({"hook_event_name": "SubagentStop", "agent_id": "x", "agent_type": ""});
    let shell = tool("TaskStop", None, json!({}), json!({"task_id": "shell-1"}));
    host.replay(&[
        &event("SessionStart"),
        &compaction,
        &shell,
        &notice("shell-2", "completed", "ok"),
        &event("StopFailure"),
        &event("Stop"),
        &event("SessionEnd"),
    ]);
    assert!(!host.1.root.join(".famfile").exists());
}

#[test]
fn half_an_emoji_does_not_lose_the_event() {
    let host = Host::new("claude");
    host.send("", &start("a"));
    let payload = host.whole(&stop("a", "@")).to_string().replace('@', r"\ud83d\ude00 \\ud83d cut\ud83d");
    host.raw("", payload.as_bytes());
    assert!(host.replay(&[])[0].ends_with(r"= 😀 \ud83d cut"));
}

#[test]
fn racing_hooks_lose_nothing() {
    let host = Host::new("claude");
    at_once(16, |n| {
        host.send(
            "",
            &if n % 2 == 0 {
                start(&format!("t{}", n / 2))
            } else {
                agent(&format!("t{}", n / 2), None, None)
            },
        )
    });
    let rows = host.replay(&[]);
    assert!(rows.len() == 8 && rows.iter().all(|row| row.contains("running 1: Job t")), "{rows:?}");
}

#[test]
fn the_user_hears_of_spawns_and_the_model_of_twins() {
    let host = Host::new("claude");
    let first = host.send("", &agent("z", None, None));
    let first = first["systemMessage"].as_str().unwrap();
    assert!(first.contains("famfile: created ") && first.contains("| Job z | open"), "{first}");
    assert_eq!(
        host.send("", &agent("a", None, None)),
        json!({"systemMessage": "famfile: spawned a: Job a (2 open)"})
    );
    let mut twin = agent("b", None, None);
    twin["tool_input"]["description"] = "job A".into();
    assert!(
        host.send("", &twin)["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap()
            .contains("same brief as a")
    );
}

#[test]
fn stop_blocks_only_when_asked_only_once_and_only_for_what_nobody_awaits() {
    let host = Host::new("claude");
    host.replay(&[&agent("a", None, None), &agent("b", Some("a"), None)]);
    let stop = |flags, active: bool, tasks: Value| {
        host.send(
            flags,
            &json!({"hook_event_name": "Stop", "stop_hook_active": active, "background_tasks": tasks}),
        )
    };
    assert_eq!(
        stop("", false, Value::Null),
        json!({"systemMessage": "famfile: 2 still open: a (running: Job a), b (running: Job b)"})
    );
    assert_eq!(stop("--block", false, json!([{"id": "a", "status": "completed"}]))["decision"], "block");
    assert_eq!(stop("--block", true, json!([]))["decision"], Value::Null);
    assert_eq!(stop("--block", false, json!([{"id": "a", "status": "running"}]))["decision"], Value::Null);
    host.replay(&[&notice("a", "completed", "ok"), &notice("b", "completed", "ok")]);
    assert_eq!(stop("--block", false, json!([])), json!({"systemMessage": "famfile: all children closed"}));
}

#[cfg(unix)]
#[test]
fn a_session_starts_with_the_digest_and_the_path_in_its_environment() {
    let host = Host::new("claude");
    let path = host.1.root.join("it's $(odd).md");
    let send = |event: &Value| {
        let mut command = host.1.command("hook claude");
        Ran::of(
            command.env("FAMFILE_PATH", &path).env("CLAUDE_ENV_FILE", "env.sh"),
            host.whole(event).to_string().as_bytes(),
        )
    };
    send(&agent("a", None, None));
    send(&event("SessionStart")).says("do not record spawns").says("- a (running): Job a");
    Ran::of(host.1.program("sh").args(["-c", ". ./env.sh; famfile path"]), b"").says(path.to_str().unwrap());
}

#[test]
fn no_payload_and_no_state_of_the_file_breaks_the_host() {
    let host = Host::new("claude");
    let message = |said: Value| said["systemMessage"].as_str().unwrap().to_owned();
    for payload in [
        "",
        "{",
        "[]",
        "{}",
        r#"{"hook_event_name": 7}"#,
        r#"{"hook_event_name": "stop", "conversation_id": "c"}"#,
    ] {
        assert!(message(host.raw("", payload.as_bytes())).contains("nothing was recorded"), "{payload}");
    }
    assert!(message(host.raw("", &vec![b' '; (16 << 20) + 1])).contains("16 MiB"));
    assert!(message(host.raw("--odd", b"")).contains("--odd"));
    assert!(
        message(
            host.send(
                "",
                &json!({"hook_event_name": "SubagentStart", "agent_id": "a", "session_id": "../up"})
            )
        )
        .contains("thread id")
    );
    assert!(!host.1.root.join(".famfile").exists());
    host.1.write(FAMILY, family(&["<<<<<<< HEAD\n".into()]));
    assert!(message(host.send("", &start("a"))).contains("conflict"));
    let lock = std::fs::File::create(host.1.root.join(".famfile/s1/.subagents.md.lock")).unwrap();
    lock.lock().unwrap();
    assert!(message(host.send("", &event("SessionEnd"))).contains("held the lock for 1s"));
}
