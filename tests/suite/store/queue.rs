//! A host's report that cannot be saved waits for the next writer, and holds the gate meanwhile.

use serde_json::json;

use crate::support::*;

const FAMILY: &str = ".famfile/s/subagents.md";

fn hook(project: &Project, event: &str, id: &str) -> Ran {
    let payload = json!({"session_id": "s", "cwd": project.root, "hook_event_name": event, "agent_id": id, "agent_type": "x", "last_assistant_message": "All fine"});
    let mut command = project.command("hook claude --lock-timeout 0");
    Ran::of(command.env("FAMFILE_NOW", EARLIER), payload.to_string().as_bytes()).exits(0)
}

#[test]
fn reports_that_meet_a_held_lock_are_applied_in_order_with_their_own_times() {
    let project = Project::new();
    project.ok("init --thread s");
    let lock = std::fs::File::create(project.root.join(".famfile/s/.subagents.md.lock")).unwrap();
    lock.lock().unwrap();
    hook(&project, "SubagentStart", "a").says("queued");
    hook(&project, "SubagentStop", "a");
    project.run("check --thread s").exits(2).says("2 reports from a host");
    drop(lock);
    project.ok("close a 'All fine' --thread s").says("closed a").says("all children closed");
    let shown = project.ok("show a --json --thread s").json();
    assert_eq!((&shown["spawned_at"], &shown["history"][1]["to"]), (&json!(EARLIER), &json!("submitted")));
}

#[test]
fn a_report_outlasts_conflict_markers_and_a_doubt_about_its_row() {
    let project = Project::new();
    project.write(FAMILY, family(&[closed("old"), "=======\n".into()]));
    hook(&project, "SubagentStart", "a").says("queued");
    hook(&project, "SubagentStop", "old");
    project.write(FAMILY, family(&[row("old", "oepn", "x")]));
    project.ok("init --thread s").says("stays queued");
    assert!(project.read(FAMILY).contains("| a |"));
    project.write(FAMILY, project.read(FAMILY).replace("oepn", "open"));
    project.ok("fold --thread s");
    project.run("check --thread s").exits(1).says("old (submitted)");
}

#[test]
fn a_damaged_report_holds_the_gate_even_without_a_family() {
    let project = Project::new();
    project.write(".famfile/s/subagents.kept/queue/queued-1.json", "");
    project.run("check --thread s --allow-missing").exits(2).says("damaged");
    project.ok("spawn a A --thread s");
    project.ok("close a ok --thread s").omits("all children closed");
}
