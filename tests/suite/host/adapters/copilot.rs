//! Copilot CLI.

use super::*;

fn start(id: &str, parent: &str) -> Event {
    ("subagentStart", json!({"agentId": id, "agentType": "scout", "parentAgentId": parent}))
}

/// An event within the child's own session.
fn inside(id: &str, parent: &str, event: Event) -> Event {
    with(event, json!({"sessionId": id, "agentId": id, "parentAgentId": parent}))
}

fn prompted(id: &str, parent: &str, prompt: &str) -> Event {
    inside(id, parent, ("userPromptSubmitted", json!({"prompt": prompt})))
}

fn stop(id: &str, parent: &str, response: &str) -> Event {
    with(("subagentStop", start(id, parent).1), json!({"response": response}))
}

fn tool(name: &'static str, tool: &str, arguments: Value, text: &str) -> Event {
    (name, json!({"toolName": tool, "toolArgs": arguments, "toolResult": {"textResultForLlm": text}}))
}

fn returned(prompt: &str) -> Event {
    tool("postToolUse", "task", json!({"prompt": prompt, "name": "job", "mode": "sync"}), "agent_id: quoted")
}

fn launched(id: &str) -> Event {
    let arguments = json!({"description": format!("Job {id}"), "name": id, "mode": "background"});
    tool("postToolUse", "task", arguments.to_string().into(), &format!("Started with agent_id: {id}. Wait."))
}

fn line(kind: &str, id: &str, data: Value) -> Value {
    json!({"type": format!("subagent.{kind}"), "agentId": id, "data": data})
}

/// A conversation in which `a` and `b` run, both with the prompt `Vote`.
fn with_twins() -> Session {
    let session = Session::new("copilot");
    session.replay(["a", "b"].map(|id| start(id, "root")));
    session.replay(["a", "b"].map(|id| prompted(id, "root", "Vote")));
    session
}

#[test]
fn two_children_with_one_prompt_meet_their_own_results() {
    let session = with_twins();
    assert_eq!(
        session.replay([stop("b", "root", "No"), returned("Vote")]),
        ["running: Vote", "accepted: Vote = No"]
    );
    assert_eq!(session.replay([stop("a", "root", "Yes")])[0], "submitted: Vote = Yes");
    assert_eq!(session.replay([returned("Vote")]), ["accepted: Vote = Yes", "accepted: Vote = No"]);
}

#[test]
fn of_two_children_with_one_prompt_only_the_one_that_erred_fails() {
    let failure =
        with(tool("postToolUseFailure", "task", json!({"prompt": "Vote"}), ""), json!({"error": "It broke"}));
    let session = with_twins();
    assert_eq!(session.replay([inside("b", "root", plain("errorOccurred"))]), ["running: Vote"; 2]);
    assert_eq!(session.replay([failure]), ["running: Vote", "failed: Vote = It broke"]);
}

#[test]
fn a_failure_counts_before_the_transcript_has_it_and_is_not_counted_twice() {
    let failure = |name: &str| {
        let call = tool("postToolUseFailure", "task", json!({"prompt": "Vote", "name": name}), "");
        with(call, json!({"error": "It broke"}))
    };
    let erred = |id| inside(id, "root", plain("errorOccurred"));
    let mut lines = Vec::from(["a", "b"].map(|id| line("started", id, json!({"agentDisplayName": id}))));
    lines.push(line("failed", "a", json!({"error": "It broke first"})));
    let session = with_twins();
    session.write_lines(session.transcript(), &lines);
    // The transcript has ended `a` by the time that its failure is announced, while `b` may still recover.
    assert_eq!(
        session.replay([erred("a"), erred("b"), failure("a")]),
        ["failed: Vote = It broke first", "running: Vote"]
    );
    assert_eq!(session.replay([failure("b")])[1], "failed: Vote = It broke");
}

#[test]
fn descendants_join_the_roots_family_whatever_session_they_name() {
    let session = Session::new("copilot");
    let rows = session.replay([
        start("a", "root"),
        prompted("a", "root", "Lead"),
        with(start("b", "a"), json!({"sessionId": "third"})),
        prompted("b", "a", "Help"),
        with(start("c", "b"), json!({"sessionId": "fourth"})),
        prompted("c", "b", "Check"),
        inside("c", "b", plain("agentStop")),
        with(stop("c", "b", "Fine"), json!({"sessionId": "fourth"})),
        inside("b", "a", returned("Check")),
    ]);
    assert_eq!(rows, ["running: Lead", ">running: Help", ">>accepted: Check = Fine"]);
}

#[test]
fn the_transcript_gives_the_planned_row_the_cost_and_a_failure() {
    let session = Session::new("copilot");
    session.plan();
    let early = tool("preToolUse", "task", json!({"description": "[port] Go"}), "");
    assert_eq!(session.send("--block", early.clone())["permissionDecision"], "deny");
    let mut lines = vec![
        line(
            "started",
            "a",
            json!({"agentDescription": "[map] Go", "agentDisplayName": "job", "model": "m"}),
        ),
        line("started", "b", json!({"agentDescription": "Scan"})),
    ];
    session.write_lines(session.transcript(), &lines);
    let rows =
        session.replay([start("a", "root"), start("b", "root"), prompted("a", "root", "Told\n\nLook")]);
    assert_eq!(rows, ["running: Map", "allocated: Port", "running: Scan"]);
    assert_eq!(session.send("--block", inside("b", "root", early))["permissionDecision"], "deny");
    session.replay([stop("a", "root", "Mapped")]);
    lines.push(line("completed", "a", json!({"totalTokens": 45, "durationMs": 900, "totalToolCalls": 1})));
    lines.push(line("failed", "b", json!({"error": "It broke"})));
    session.write_lines(session.transcript(), &lines);
    assert_eq!(
        session.replay([returned("Look")]),
        ["accepted: Map = Mapped", "allocated: Port", "failed: Scan = It broke"]
    );
    assert_eq!(
        session.rows()[0]["usage"],
        json!({"tokens": 45, "duration_ms": 900, "tool_calls": 1, "model": "m"})
    );
}

#[test]
fn a_transcript_that_lags_loses_neither_the_planned_row_nor_the_cost() {
    let session = Session::new("copilot");
    session.plan();
    session.write_lines(session.transcript(), &[]);
    let call = tool("postToolUse", "task", json!({"prompt": "Look", "description": "[map] Go"}), "Mapped");
    let rows = session.replay([
        start("a", "root"),
        prompted("a", "root", "Look"),
        stop("a", "root", "Mapped"),
        call,
    ]);
    assert_eq!(rows, ["accepted: Map = Mapped", "allocated: Port"]);
    session.write_lines(session.transcript(), &[line("completed", "a", json!({"totalTokens": 45}))]);
    assert_has(&session.send("", plain("agentStop"))["message"], "1 still open");
    assert_eq!(session.rows()[0]["usage"]["tokens"], 45);
}

#[test]
fn background_children_outlive_an_early_end_and_a_result_is_accepted_when_it_is_read() {
    let session = Session::new("copilot");
    session.replay([launched("a"), start("a", "root"), start("b", "root"), launched("b")]);
    assert!(session.send("--block", plain("agentStop"))["decision"].is_null());
    let read = |status: &str| {
        tool(
            "postToolUse",
            "read_agent",
            json!({"agent_id": "a"}),
            &format!("agent_id: a, status: {status}, elapsed: 1s"),
        )
    };
    let rows = session.replay([
        read("running"),
        plain("sessionEnd"),
        inside("b", "root", plain("errorOccurred")),
        stop("a", "root", "One"),
        ("notification", json!({"message": "Agent \"b\" (scout) has failed."})),
    ]);
    assert!(rows[0] == "submitted: Job a = One" && rows[1].starts_with("failed"), "{rows:?}");
    assert_eq!(session.replay([read("idle")])[0], "accepted: Job a = One");
    session.write_lines(session.transcript(), &[line("completed", "a", json!({}))]);
    assert_eq!(session.replay([prompted("a", "root", "More"), read("idle")])[0], "running: Job a");
    assert_eq!(session.replay([stop("a", "root", "Two"), read("idle")])[0], "accepted: Job a = Two");
    assert_eq!(session.rows()[0]["attempt"], 2);
}

#[test]
fn a_foreground_child_that_is_silent_at_the_stop_is_lost_and_holds_it_once() {
    let session = Session::new("copilot");
    session.replay([start("a", "root")]);
    assert_has(&session.send("--block", plain("agentStop"))["reason"], "a (lost");
    assert!(session.send("--block", ("agentStop", json!({"stop_hook_active": true})))["decision"].is_null());
}

#[test]
fn the_context_comes_at_the_start_and_once_after_a_compaction() {
    let session = Session::new("copilot");
    let has_context = |name| session.send("", plain(name))["additionalContext"].is_string();
    let events =
        ["sessionStart", "userPromptSubmitted", "preCompact", "userPromptSubmitted", "userPromptSubmitted"];
    assert_eq!(events.map(has_context), [true, false, false, true, false]);
}

#[test]
fn claude_codes_hooks_leave_copilots_children_alone_but_not_those_of_a_claude_code_within_it() {
    let session = Session::new("copilot");
    let send = |payload: Value| {
        let mut command = session.project.command("hook claude");
        Ran::of(command.env("COPILOT_CLI", "1"), payload.to_string().as_bytes()).exits(0);
    };
    let begun = json!({"hook_event_name": "SubagentStart", "session_id": "root", "agent_id": "a"});
    send(begun.clone());
    send(with(("", begun.clone()), json!({"transcript_path": session.transcript()})).1);
    assert!(session.rows().is_empty());
    send(with(("", begun), json!({"transcript_path": "projects/root.jsonl"})).1);
    assert_eq!(session.rows().len(), 1);
}
