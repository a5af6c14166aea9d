//! `trace`, the stand-in for the subagent-trace script.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::*;

const RUN: &str = ".agent/runs/R-1.json";
const AT: &str = "2026-03-10T09:45:00.000Z";

fn project() -> Project {
    let project = Project::new();
    project.write(RUN, r#"{"zeta": 1, "status": "running", "phase": "build"}"#);
    project
}

fn emit(project: &Project, event: &str, words: &str) -> Value {
    project.ok(&format!("trace emit --gate agent --event subagent_{event} --subagent-id {words}")).json()
}

fn run_file(project: &Project) -> Value {
    serde_json::from_str(&project.read(RUN)).unwrap()
}

fn statuses(project: &Project) -> String {
    let listed = project.ok("trace list").json();
    listed["subagents"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["status"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn events_have_the_scripts_shape_in_the_reply_and_the_run_file() {
    let project = project();
    let spawned = json!({"type": "subagent_spawned", "at": AT, "parent_run_id": "R-1", "subagent_id": "a", "subagent_role": "explore", "model": "m"});
    assert_eq!(
        emit(&project, "spawned", "a --subagent-role explore --odd --model=m"),
        json!({"ok": true, "action": "emit", "event": spawned, "run_id": "R-1"})
    );
    emit(&project, "progress", "a --percent 40 --current-step '-- reading on'");
    assert!(project.read(".famfile/R-1/subagents.md").contains("(pending, 40%) -- reading on"));
    let event = emit(
        &project,
        "completed",
        "a --status partial --tool-failures-count 2 --output-artifact-refs 'x, y,'",
    )["event"]
        .take();
    assert_eq!(
        (&event["tool_failures_count"], &event["output_artifact_refs"]),
        (&json!(2), &json!(["x", "y"]))
    );
    let run = run_file(&project);
    assert_eq!(
        (run.as_object().unwrap().keys().next().unwrap().as_str(), &run["last_event"], &run["updated_at"]),
        ("zeta", &event, &json!(AT))
    );
    assert_eq!(
        run["subagent_fanout"][0]["progress"],
        json!([{"at": AT, "percent": 40, "current_step": "-- reading on", "tool_calls_count": null}])
    );
    assert_eq!(run["subagent_fanout"][0]["final_status"], "partial");
}

#[test]
fn repeats_add_no_twin_the_first_ending_stands_and_a_late_spawn_fills_in() {
    let project = project();
    emit(&project, "cancelled", "a --reason moot");
    assert!(emit(&project, "completed", "a --status success")["warning"].is_string());
    (0..2).for_each(|_| _ = emit(&project, "spawned", "a --subagent-role plan --task-description Late"));
    let run = run_file(&project);
    assert_eq!(
        (&run["subagent_fanout"][0]["role"], run["events"].as_array().unwrap().len()),
        (&json!("plan"), 2)
    );
    assert!(
        project.read(".famfile/R-1/subagents.md").contains("| Late | closed-failed | (cancelled) moot |")
    );
    assert_eq!(statuses(&project), "cancelled");
}

#[test]
fn the_tree_is_nested_labelled_and_shows_hand_edits() {
    let project = project();
    emit(&project, "spawned", "a --subagent-role explore");
    emit(&project, "spawned", "b --subagent-role scribe --parent-subagent-id a");
    project.ok("close b broke --failed --thread R-1");
    let top = project.ok("trace tree --lang zh").json()["tree"]["children"][0].take();
    let labels = [
        &top["role_label"],
        &top["status_label"],
        &top["children"][0]["role_label"],
        &top["children"][0]["status_label"],
    ];
    assert_eq!(labels, ["探索", "运行中", "scribe", "失败"]);
    std::fs::remove_dir_all(project.root.join(".famfile")).unwrap();
    assert_eq!(project.ok("trace tree").json()["tree"]["children"][0]["children"][0]["status"], "running");
}

#[test]
fn failures_come_in_the_scripts_order_and_write_nothing() {
    let project = project();
    let before = project.read(RUN);
    let emit = "emit --gate user --event";
    for (words, code) in [
        ("emit --gate nobody".to_owned(), "workflow_gate_required"),
        (emit.to_owned(), "missing_event"),
        (format!("{emit} nap --run-id ../x"), "unknown_event"),
        (format!("{emit} subagent_spawned --run-id ../runs/R-1"), "no_active_run"),
        (format!("{emit} subagent_spawned"), "missing_subagent_id"),
        (format!("{emit} subagent_spawned --subagent-id a"), "missing_subagent_role"),
        (format!("{emit} subagent_completed --subagent-id a"), "missing_status"),
        (format!("{emit} subagent_completed --subagent-id a --status cancelled"), "invalid_status"),
        (format!("{emit} subagent_cancelled --subagent-id a"), "missing_reason"),
        (format!("{emit} subagent_progress --subagent-id 'a b'"), "usage"),
        ("tree --run-id index".to_owned(), "no_run"),
        (String::new(), "unknown_command"),
    ] {
        let answer = project.run(&format!("trace {words}")).exits(2).json();
        assert_eq!((&answer["ok"], &answer["error"]), (&json!(false), &json!(code)));
    }
    assert!(project.read(RUN) == before && !project.root.join(".famfile").exists());
    project.write(RUN, "{");
    project.run(&format!("trace {emit} subagent_progress --subagent-id a")).exits(2).says("invalid_run_file");
}

#[test]
fn the_newest_run_under_way_is_meant_and_else_the_newest() {
    let project = Project::new();
    let write = |name: &str, status: &str, age: u64| {
        project.write(&format!(".agent/runs/{name}.json"), json!({"status": status}).to_string());
        let file = std::fs::File::options()
            .write(true)
            .open(project.root.join(format!(".agent/runs/{name}.json")))
            .unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
    };
    [
        ("old", "running", 40),
        ("queued", "queued", 30),
        ("done", "completed", 20),
        ("index", "running", 0),
        ("run.schema", "running", 0),
    ]
    .into_iter()
    .for_each(|(name, status, age)| write(name, status, age));
    assert_eq!(project.ok("trace list").json()["run_id"], "queued");
    ["old", "queued"].into_iter().for_each(|name| write(name, "failed", 50));
    assert_eq!(project.ok("trace list").json()["run_id"], "done");
}

#[test]
fn emits_at_once_lose_no_event_and_no_message_and_the_last_200_are_kept() {
    let project = Project::new();
    project.write(RUN, json!({"events": vec![json!({}); 190]}).to_string());
    at_once(32, |n| emit(&project, "completed", &format!("t{} --status failed --notify-on-fail", n / 2)));
    let run = run_file(&project);
    assert_eq!(
        (run["subagent_fanout"].as_array().unwrap().len(), run["events"].as_array().unwrap().len()),
        (16, 200)
    );
    assert_eq!(std::fs::read_dir(project.root.join(".agent/inbox")).unwrap().count(), 16);
    let message: Value =
        serde_json::from_str(&project.read(".agent/inbox/IM-20260310094500-fanout-fail.json")).unwrap();
    assert_eq!((&message["recipient_ids"], &message["status"]), (&json!(["R-1"]), &json!("unread")));
}

#[test]
fn match_prefers_chinese_and_ignores_case_and_spacing() {
    for (prompt, language) in [
        ("派三个 Agent to delegate", json!("zh")),
        ("并行agent", json!("zh")),
        ("FAN  OUT now", json!("en")),
        ("并行测试", Value::Null),
    ] {
        let answer = Project::new().ok(&format!("trace match '{prompt}'")).json();
        assert_eq!((&answer["language"], &answer["matched"]), (&language, &json!(!language.is_null())));
    }
}
