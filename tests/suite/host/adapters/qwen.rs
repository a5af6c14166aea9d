//! Qwen Code.

use super::*;

fn start(call: &str) -> Event {
    ("SubagentStart", json!({"agent_id": format!("scout-{call}"), "agent_type": "scout"}))
}

fn stop(call: &str, message: &str) -> Event {
    with(("SubagentStop", start(call).1), json!({"last_assistant_message": message}))
}

fn tool(name: &'static str, call: &str, description: &str) -> Event {
    let input = json!({"description": description, "prompt": "Look", "subagent_type": "scout"});
    (name, json!({"tool_name": "agent", "tool_call_id": call, "tool_input": input}))
}

fn returned(call: &str, description: &str, display: Value) -> Event {
    with(tool("PostToolUse", call, description), json!({"tool_response": {"returnDisplay": display}}))
}

fn completed(call: &str, description: &str, result: &str) -> Event {
    let summary = json!({"totalTokens": 30, "totalDurationMs": 700, "totalToolCalls": 2});
    returned(call, description, json!({"status": "completed", "result": result, "executionSummary": summary}))
}

fn root_stop(tasks: &[(&str, &str)]) -> Event {
    let task = |(call, status): &(&str, &str)| json!({"id": format!("scout-{call}"), "status": status, "description": call});
    ("Stop", json!({"background_tasks": tasks.iter().map(task).collect::<Vec<_>>()}))
}

fn notification(call: &str, result: &str) -> Value {
    let text = format!(
        "<task-notification><task-id>scout-{call}</task-id><status>completed</status><result>{result}</result>\
         <usage><total_tokens>12</total_tokens></usage></task-notification>"
    );
    json!({"type": "user", "message": {"parts": [{"text": text}]}})
}

#[test]
fn two_children_with_one_prompt_meet_their_own_results() {
    let session = Session::new("qwen");
    let rows = session.replay([start("a"), start("b"), stop("b", "No"), completed("b", "Vote", "No")]);
    assert!(rows[0].starts_with("running") && rows[1] == "accepted: Vote = No", "{rows:?}");
    let rows = session.replay([stop("a", "Yes"), completed("a", "Vote", "Yes")]);
    assert_eq!(rows, ["accepted: Vote = Yes", "accepted: Vote = No"]);
    assert_eq!(
        session.rows()[0]["usage"],
        json!({"tokens": 30, "duration_ms": 700, "tool_calls": 2, "model": null})
    );
}

#[test]
fn a_grandchild_has_its_parent_from_the_sidecar_or_from_the_call() {
    let session = Session::new("qwen");
    let meta = |call: &str, meta: Value| {
        session.project.write(&format!("own/subagents/root/agent-scout-{call}.meta.json"), meta.to_string());
    };
    meta("a", json!({"description": "Lead", "parentAgentId": null}));
    meta("b", json!({"description": "Help", "parentAgentId": "scout-a"}));
    let by_a = with(completed("c", "Check", "Fine"), json!({"agent_id": "scout-a"}));
    let rows = session.replay([start("a"), start("b"), start("c"), by_a]);
    assert_eq!(rows, ["running: Lead", ">running: Help", ">accepted: Check = Fine"]);
}

#[test]
fn each_bad_ending_is_told_apart_and_a_call_that_started_nothing_has_no_row() {
    let failed =
        |call, reason: &str| returned(call, call, json!({"status": "failed", "terminateReason": reason}));
    let rows = Session::new("qwen").replay([
        start("a"),
        failed("a", "It broke"),
        start("b"),
        stop("b", ""),
        failed("b", "MAX_TURNS"),
        start("c"),
        with(tool("PostToolUseFailure", "c", "c"), json!({"is_interrupt": true})),
        failed("d", "No such type"),
    ]);
    assert_eq!(
        rows,
        [
            "failed: a = It broke",
            "partial: b = it was ended by MAX_TURNS",
            "cancelled: c = interrupted by the user"
        ]
    );
}

#[test]
fn the_list_shows_a_background_failure_and_a_lost_child_and_holds_no_stop_for_a_running_one() {
    let session = Session::new("qwen");
    session.replay([root_stop(&[("a", "running"), ("b", "running"), ("c", "running")])]);
    assert!(session.send("--block", root_stop(&[("a", "running"), ("b", "running"), ("c", "failed")]))["decision"].is_null());
    assert_has(&session.send("--block", root_stop(&[("a", "running")]))["reason"], "scout-b (lost");
    assert_eq!(session.replay([])[2], "failed: c = the host lists it as failed");
}

#[test]
fn a_background_result_is_accepted_once_the_transcript_has_it_and_a_follow_up_is_a_new_attempt() {
    let session = Session::new("qwen");
    let done = || root_stop(&[("a", "completed")]);
    let launch = returned("a", "Scan", json!({"status": "background"}));
    assert_eq!(session.replay([start("a"), launch, stop("a", "A & B"), done()]), ["submitted: Scan = A & B"]);
    session.write_lines(session.transcript(), &[notification("a", "A &amp; B")]);
    assert_eq!(session.replay([done()]), ["accepted: Scan = A & B"]);
    assert_eq!(session.rows()[0]["usage"]["tokens"], 12);
    assert_eq!(session.replay([start("a"), plain("UserPromptSubmit")]), ["running: Scan"]);
    assert_eq!(session.replay([stop("a", "C"), done()]), ["submitted: Scan = C"]);
    session.write_lines(session.transcript(), &[notification("a", "A &amp; B"), notification("a", "C")]);
    assert_eq!(session.replay([done()]), ["accepted: Scan = C"]);
    assert_eq!(session.rows()[0]["attempt"], 2);
}

#[test]
fn a_description_takes_its_planned_row_and_an_early_one_is_refused() {
    let session = Session::new("qwen");
    session.plan();
    let reply = session.send("--block", tool("PreToolUse", "a", "[port] Go"));
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
    let rows = session.replay([start("b"), stop("b", "Mapped"), completed("b", "[map] Go", "Mapped")]);
    assert_eq!(rows, ["accepted: Map = Mapped", "allocated: Port"]);
    let reply = session.send("", ("SessionStart", json!({"source": "compact"})));
    assert_has(&reply["hookSpecificOutput"]["additionalContext"], "port");
}
