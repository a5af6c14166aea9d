//! The shapes of real conversations, in which a child is not simply a file.

use super::*;

fn refused(time: &str, call: &str, words: &str) -> Value {
    let block = json!({"type": "tool_result", "tool_use_id": call, "is_error": true, "content": words});
    json!({"type": "user", "timestamp": at(time), "message": {"content": [block]}})
}

fn launched(time: &str, id: &str) -> Value {
    result(time, id, json!({"agentId": id, "status": "async_launched"}))
}

fn with_id(mut line: Value, uuid: &str) -> Value {
    line["uuid"] = uuid.into();
    line
}

#[test]
fn every_spawn_has_a_row_with_or_without_a_file_and_a_refused_call_has_none() {
    let scene = Scene::new();
    scene.go_on(&[
        spawn("09:00", "told", json!({"description": "Count the lines", "prompt": "Count"})),
        result(
            "09:01",
            "told",
            json!({"agentId": "a", "status": "completed", "content": [{"text": "Twelve"}]}),
        ),
        spawn("09:02", "typo", json!({"description": "Never ran", "subagent_type": "scuot"})),
        refused("09:02", "typo", "Agent type 'scuot' not found"),
        spawn("09:03", "died", json!({"prompt": "Read the log"})),
        refused("09:04", "died", "API Error: 529"),
        spawn("09:40", "waits", json!({"description": "Slow one"})),
    ]);
    assert_eq!(
        scene.import(),
        ["a accepted 1: Twelve", "died failed 1: API Error: 529", "waits running 1: "]
    );
    assert_eq!(["a", "died"].map(|id| scene.show(id)["brief"].clone()), ["Count the lines", "Read the log"]);
}

#[test]
fn a_child_that_lies_beside_its_session_takes_its_brief_from_the_call() {
    let scene = Scene::new();
    scene.go_on(&[
        spawn("08:59", "old", json!({"description": "Old layout", "prompt": "Do it"})),
        returned("09:10", "old"),
    ]);
    let mut lines = job(&[edit("09:01", "a.rs")], "Done");
    lines[0]["sessionId"] = "s1".into();
    scene.add_dates("agent-old.jsonl", &scene.0.root, &lines);
    assert_eq!(scene.import(), ["old accepted 1: Done"]);
    let shown = scene.show("old");
    assert_eq!(shown["brief"], "Old layout");
    assert_eq!(shown["receipt"]["files"], json!(["a.rs"]));
}

#[test]
fn a_teammates_files_are_one_child_and_each_request_counts_once() {
    let scene = Scene::new();
    let from = |name: &str, text: &str| {
        format!("<teammate-message teammate_id=\"{name}\">{text}</teammate-message>")
    };
    scene.go_on(&[
        spawn("08:59", "call", json!({"description": "Review", "name": "reviewer"})),
        result(
            "08:59",
            "call",
            json!({"status": "teammate_spawned", "agent_id": "reviewer@team", "name": "reviewer"}),
        ),
        ask("09:02", &from("reviewer", "First")),
        ask("09:06", &from("reviewer", "Second")),
    ]);
    let first =
        [with_id(ask("09:00", &from("lead", "Review it")), "1"), with_id(answer("09:01", "First"), "2")];
    let second =
        [with_id(ask("09:04", &from("lead", "Again")), "3"), with_id(answer("09:05", "Second"), "4")];
    scene.child_of("s1", "a1", json!({"agentType": "reviewer"}), &first);
    scene.child_of("s1", "a2", json!({"agentType": "reviewer"}), &[first, second].concat());
    assert_eq!(scene.import(), ["a1 accepted 2: Second"]);
    assert_eq!(scene.show("a1")["usage"]["tokens"], 220);
}

#[test]
fn an_answer_is_submitted_until_its_notification_has_left_the_queue() {
    let scene = Scene::new();
    scene.unheard_child("a", &job(&[], "Done"));
    let ended = notification("a", "completed", "Done");
    scene.go_on(&[
        launched("09:00", "a"),
        json!({"type": "queue-operation", "operation": "enqueue", "timestamp": at("09:11"), "content": ended}),
    ]);
    assert_eq!(scene.import(), ["a submitted 1: Done"]);
    scene.go_on(&[ask("09:12", &ended)]);
    assert_eq!(scene.import(), ["a accepted 1: Done"]);
}

#[test]
fn a_late_notification_of_a_success_does_not_hide_the_failure_that_followed() {
    let scene = Scene::new();
    scene.unheard_child(
        "a",
        &[job(&[], "First"), vec![ask("09:20", "More"), error("09:21", "Overloaded")]].concat(),
    );
    scene.go_on(&[launched("09:00", "a"), ask("09:22", &notification("a", "completed", "First"))]);
    assert_eq!(scene.import(), ["a failed 2: Overloaded"]);
}

#[test]
fn a_child_that_stops_in_mid_work_is_partial_whatever_its_parent_is_told() {
    let scene = Scene::new();
    scene.unheard_child("a", &[vec![ask("09:00", "Do it")], edit("09:01", "a.rs")].concat());
    scene.go_on(&[returned("09:02", "a")]);
    assert_eq!(scene.import(), ["a partial 1: it ended without an answer"]);
}

#[test]
fn a_child_that_never_ended_ran_only_until_its_last_line() {
    let scene = Scene::new();
    scene.child("a", &[vec![ask("07:00", "Do it")], edit("07:05", "a.rs")].concat());
    scene.import();
    assert_eq!(scene.show("a")["elapsed_seconds"], 5 * 60);
    let page = scene.0.ok("tree --format html --thread s1").out;
    assert!(!page.contains("running for 2h"), "{page}");
}

#[test]
fn a_file_that_a_backup_has_touched_is_as_old_as_its_lines() {
    let scene = Scene::new();
    scene.child("a", &[ask("07:00", "Do it")]);
    let file = File::options().write(true).open(scene.path("s1/subagents/agent-a.jsonl")).unwrap();
    file.set_modified(humantime::parse_rfc3339(&at("09:59")).unwrap()).unwrap();
    assert_eq!(scene.import(), ["a indeterminate 1: its transcript has no ending"]);
}

#[test]
fn a_line_that_may_tell_of_a_child_and_cannot_be_read_fails_the_import() {
    let scene = Scene::new();
    scene.child("a", &job(&[], "Done"));
    let root = std::fs::read_to_string(scene.path("s1.jsonl")).unwrap();
    std::fs::write(scene.path("s1.jsonl"), format!("{{\"agentId\": torn\n{root}")).unwrap();
    scene.0.run("import").exits(2).says("does not understand 1 line");
    assert_eq!(scene.rows(), ["a accepted 1: Done"]);
}

#[test]
fn a_hook_goes_on_where_the_last_one_left_off_unless_the_transcript_was_rewritten() {
    let scene = Scene::new();
    let padding = ask("08:59", &"x".repeat(2 << 20));
    scene.go_on(std::slice::from_ref(&padding));
    scene.unheard_child("a", &[ask("09:00", "Do it")]);
    scene.unheard_child("b", &[ask("09:00", "Do it")]);
    ["a", "b"].iter().for_each(|id| scene.start(id));
    scene.hook("", "Stop", json!({}));
    scene.go_on(&[ask("09:05", &notification("a", "failed", "Out of memory"))]);
    scene.hook("", "Stop", json!({}));
    assert_eq!(["a", "b"].map(|id| scene.show(id)["state"].clone()), ["failed", "running"]);
    scene.root(
        "s1",
        &scene.0.root,
        &[ask("09:06", &notification("b", "failed", "Disk full")), padding.clone(), padding],
    );
    scene.hook("", "Stop", json!({}));
    assert_eq!(scene.show("b")["state"], "failed");
}

#[test]
fn the_id_and_cost_that_the_host_adds_to_an_answer_are_no_part_of_it() {
    let scene = Scene::new();
    let words = "agentId: a7 (for resuming)\n<usage>total_tokens: 9</usage>";
    let mut told = result("09:10", "call", Value::Null);
    told["message"]["content"][0]["content"] = words.into();
    scene.go_on(&[spawn("09:00", "call", json!({"description": "Count", "prompt": "Count them"})), told]);
    assert_eq!(scene.import(), ["a7 accepted 1: ended without a message"]);
}
