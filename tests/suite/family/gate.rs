//! One index and one gate: every front speaks of the same families, and gives the same verdict.

mod index;
mod model;
mod wording;

use serde_json::{Value, json};

use crate::support::*;

/// Sends Claude Code's hook an event of `session`, and gives its reply.
fn send(project: &Project, flags: &str, session: &str, event: &str, mut payload: Value) -> Value {
    payload["hook_event_name"] = event.into();
    payload["session_id"] = session.into();
    payload["cwd"] = json!(project.root);
    let mut hook = project.command(&format!("hook claude {flags}"));
    let ran = Ran::of(&mut hook, payload.to_string().as_bytes()).exits(0);
    if ran.out.is_empty() { json!({}) } else { ran.json() }
}

fn start(project: &Project, session: &str, id: &str) {
    send(project, "", session, "SubagentStart", json!({"agent_id": id, "agent_type": "scout"}));
}

/// The payload of a stop at which these children run in the background.
fn listing(running: &[&str]) -> Value {
    let task = |id: &&str| json!({"id": id, "type": "subagent", "status": "running", "description": format!("Job {id}")});
    json!({"background_tasks": running.iter().map(task).collect::<Vec<_>>()})
}

fn delete(project: &Project, name: &str) {
    std::fs::remove_file(project.root.join(name)).unwrap();
}
