//! Gemini CLI.

use super::*;

fn before(prompt: &str) -> Event {
    (
        "BeforeTool",
        json!({"tool_name": "invoke_agent", "tool_input": {"agent_name": "scout", "prompt": prompt}}),
    )
}

fn after(prompt: &str, reason: &str, result: &str) -> Event {
    let display = json!({"state": "completed", "terminateReason": reason, "result": result});
    with(("AfterTool", before(prompt).1), json!({"tool_response": {"returnDisplay": display}}))
}

#[test]
fn parallel_children_meet_their_own_results() {
    let session = Session::new("gemini");
    let rows = session.replay([
        ("BeforeAgent", json!({"prompt": "<hook_context>Told</hook_context>\n\nTidy up"})),
        before("Count\nthe tables"),
        before("Count\nthe views"),
        after("Count\nthe views", "GOAL", "{\n  \"response\": \"Two\\nin all\"\n}"),
    ]);
    assert_eq!(rows, ["running: Count", "accepted: Count = Two"]);
    let rows = session.replay([after("Count\nthe tables", "GOAL", "{\n  \"tables\": 9\n}")]);
    assert_eq!(rows[0], r#"accepted: Count = {"tables":9}"#);
    session.ok(&format!("show {} --result", session.rows()[1]["id"])).says("Two\nin all");
    assert!(session.text().starts_with("# Sub-agent family — Tidy up\n"));
}

#[test]
fn two_children_with_one_prompt_stay_two_rows_and_one_return_ends_one() {
    let session = Session::new("gemini");
    let rows = session.replay([before("Vote"), before("Vote"), after("Vote", "GOAL", "Yes")]);
    assert_eq!(rows, ["accepted: Vote = Yes", "running: Vote"]);
    assert_eq!(session.replay([after("Vote", "GOAL", "Yes")]), ["accepted: Vote = Yes"; 2]);
}

#[test]
fn a_return_whose_start_was_missed_gets_a_row_of_its_own() {
    let rows = Session::new("gemini").replay([
        before("Vote"),
        after("Vote", "GOAL", "Yes"),
        after("Vote", "GOAL", "No"),
    ]);
    assert_eq!(rows, ["accepted: Vote = Yes", "accepted: Vote = No"]);
}

#[test]
fn only_a_child_that_reached_its_goal_is_accepted() {
    let error = json!({"tool_response": {"llmContent": "It broke", "returnDisplay": {"state": "error"}}});
    let rows = Session::new("gemini").replay([
        before("A"),
        after("A", "MAX_TURNS", "Half"),
        before("B"),
        after("B", "ERROR_NO_COMPLETE_TASK_CALL", "It wandered off"),
        before("C"),
        with(after("C", "", ""), error),
    ]);
    assert_eq!(rows, ["partial: A = Half", "failed: B = It wandered off", "failed: C = It broke"]);
}

#[test]
fn an_interrupted_child_is_lost_and_does_not_take_the_result_of_its_rerun() {
    let session = Session::new("gemini");
    let rows = session.replay([
        before("Scan"),
        plain("BeforeAgent"),
        before("Scan"),
        after("Scan", "GOAL", "Clean"),
    ]);
    assert!(rows[0].starts_with("indeterminate") && rows[1] == "accepted: Scan = Clean", "{rows:?}");
    assert_eq!(session.send("--block", plain("AfterAgent"))["decision"], "block");
    let again = session.send("--block", ("AfterAgent", json!({"stop_hook_active": true})));
    assert!(again["decision"].is_null());
    assert_has(&again["systemMessage"], "1 still open");
}

#[test]
fn a_prompt_takes_its_planned_row_and_an_early_one_is_refused() {
    let session = Session::new("gemini");
    session.plan();
    assert_has(&session.send("--block", before("[port] Go"))["reason"], "not started");
    assert_eq!(session.replay([before("[map] Go")]), ["running: Map", "allocated: Port"]);
    assert_eq!(
        session.replay([after("[map] Go", "GOAL", "Mapped")]),
        ["accepted: Map = Mapped", "allocated: Port"]
    );
}

#[test]
fn the_cost_comes_from_the_transcript_with_the_childs_prompt_and_result() {
    let session = Session::new("gemini");
    for (file, prompt, tokens) in [("x", "Other", 1), ("y", "Scan", 40)] {
        let reply = |id: &str, tool: &str| json!({"id": id, "timestamp": "2026-03-10T09:00:01Z", "type": "gemini", "model": "m", "tokens": {"input": tokens - 1, "output": 1}, "toolCalls": [{"id": id, "name": tool}]});
        let lines = [
            json!({"sessionId": file}),
            json!({"type": "user", "timestamp": "2026-03-10T09:00:00.250Z", "content": [{"text": "Memory"}, {"text": prompt}]}),
            reply("1", "glob"),
            reply("1", "glob"),
            reply("2", "complete_task"),
            json!({"$set": {"summary": "Clean"}}),
        ];
        session.write_lines(&format!("own/chats/root/{file}.jsonl"), &lines);
    }
    session.replay([before("Scan"), after("Scan", "GOAL", "Clean")]);
    assert_eq!(
        session.rows()[0]["usage"],
        json!({"tokens": 80, "duration_ms": 750, "tool_calls": 1, "model": "m"})
    );
}

#[test]
fn the_context_is_given_again_only_when_a_compaction_has_removed_it_or_may_be_about_to() {
    let session = Session::new("gemini");
    let context = |name| session.send("", plain(name))["hookSpecificOutput"]["additionalContext"].clone();
    let given = json!({"type": "user", "content": [{"text": context("SessionStart").as_str().unwrap()}]});
    let compacted = json!({"$patch": {"removeIds": ["1"]}});
    session.write_lines(session.transcript(), &[given.clone(), compacted.clone()]);
    assert_has(&context("BeforeAgent"), "subagents.md");
    session.write_lines(session.transcript(), &[compacted, given]);
    assert!(context("BeforeAgent").is_null());
    session.write_lines(session.transcript(), &[json!({"type": "gemini", "tokens": {"input": 600_000}})]);
    assert_has(&context("BeforeAgent"), "subagents.md");
}
