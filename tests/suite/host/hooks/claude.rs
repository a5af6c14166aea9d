//! Claude Code's ways to start, resume, end and deliver a child.

use super::*;

#[test]
fn a_background_child_is_accepted_in_every_order_of_its_events() {
    let start = start("a");
    let launch = agent("a", None, None);
    let stop = stop("a", "draft");
    let notice = notice("a", "completed", "\n# Found:\n\n2 | 3\nmore");
    for order in [
        [&start, &launch, &stop, &notice],
        [&launch, &start, &stop, &notice],
        [&start, &stop, &launch, &notice],
        [&start, &launch, &notice, &stop],
    ] {
        assert_eq!(Host::new("claude").replay(&order), ["a accepted 1: Job a = 2 | 3"]);
    }
}

#[test]
fn a_foreground_grandchild_moves_under_its_parent() {
    let host = Host::new("claude");
    let rows = host.replay(&[
        &start("a"),
        &start("b"),
        &stop("b", "inner"),
        &agent("b", Some("a"), Some("inner")),
        &agent("a", None, Some(&"é".repeat(200))),
    ]);
    assert_eq!(
        rows,
        [format!("a accepted 1: Job a = {}…", "é".repeat(159)), "a/b accepted 1: Job b = inner".into()]
    );
    host.1.ok("show b --result --thread s1").says("transcript: /logs/child.jsonl");
    host.1.ok("lint --strict --thread s1");
}

#[test]
fn a_resumed_child_is_not_closed_by_its_earlier_attempts_notice() {
    let host = Host::new("claude");
    let late = notice("a", "completed", "first");
    assert_eq!(
        host.replay(&[&agent("a", None, None), &stop("a", "first"), &start("a"), &late]),
        ["a running 2: Job a = "]
    );
    assert_eq!(host.replay(&[&stop("a", "second"), &late]), ["a submitted 2: Job a = second"]);
    assert_eq!(host.replay(&[&notice("a", "completed", "second")]), ["a accepted 2: Job a = second"]);
}

#[test]
fn each_abnormal_end_has_its_state_and_the_first_stands() {
    let failure =
        json!({"hook_event_name": "StopFailure", "agent_id": "a", "last_assistant_message": "Overloaded"});
    let kill = tool("TaskStop", None, json!({}), json!({"task_id": "a"}));
    for (end, outcome) in [
        (failure, "failed 1: Job a = Overloaded"),
        (kill, "cancelled 1: Job a = stopped by its parent"),
        (notice("a", "failed", "<status>completed</status>"), "failed 1: Job a = <status>completed</status>"),
        (notice("a", "killed", ""), "cancelled 1: Job a = It ended"),
    ] {
        let rows = Host::new("claude").replay(&[
            &agent("a", None, None),
            &end,
            &notice("a", "completed", "late"),
            &event("SessionEnd"),
        ]);
        assert_eq!(rows, [format!("a {outcome}")]);
    }
}

#[test]
fn an_interrupted_child_is_named_from_the_hosts_file_and_reconciled_by_its_word() {
    let host = Host::new("claude");
    host.replay(&[&start("a"), &start("b")]);
    host.1
        .write("s1/subagents/agent-b.meta.json", r#"{"description": "From the file", "parentAgentId": "a"}"#);
    assert_eq!(
        host.replay(&[&event("SessionEnd")])[1],
        "a/b indeterminate 1: From the file = the session ended while it ran"
    );
    assert_eq!(host.replay(&[&notice("b", "completed", "ok")])[1], "a/b accepted 1: From the file = ok");
}

#[test]
fn the_list_at_the_roots_stop_adds_rows_loses_rows_and_finds_them_again() {
    let host = Host::new("claude");
    host.replay(&[&start("gone"), &agent("a", None, None), &start("below")]);
    host.1.write("s1/subagents/agent-below.meta.json", r#"{"description": "Below", "parentAgentId": "a"}"#);
    host.1.ok("spawn mine 'By hand' --thread s1");
    let mut stop = root_stop(&["a", "unseen", "broken"]);
    stop["background_tasks"][2]["status"] = "failed".into();
    stop["background_tasks"].as_array_mut().unwrap().push(json!({"id": "tail", "type": "shell"}));
    host.replay(&[&stop]);
    assert_eq!(
        host.states("s1"),
        [
            "gone indeterminate",
            "a running",
            "a/below running",
            "mine running",
            "unseen running",
            "broken failed"
        ]
    );
    host.replay(&[&root_stop(&["gone", "a", "unseen"])]);
    assert_eq!(host.states("s1")[0], "gone running");
}

#[test]
fn a_list_that_lags_reopens_nothing_and_is_not_called_closed() {
    let host = Host::new("claude");
    host.replay(&[&agent("a", None, Some("ok"))]);
    let said = host.send("", &root_stop(&["a"])).to_string();
    assert!(said.contains("the row of `a` is closed, but the host still lists it as running"), "{said}");
    assert_eq!(host.states("s1"), ["a accepted"]);
}

#[test]
fn a_forked_skill_is_accepted_whether_the_model_or_the_user_called_it() {
    let host = Host::new("claude");
    let skill = tool(
        "Skill",
        None,
        json!({"skill": "audit"}),
        json!({"status": "forked", "agentId": "a", "result": "ok"}),
    );
    host.1.write("s1/subagents/agent-b.meta.json", r#"{"isWholeTurn": true}"#);
    let rows = host.replay(&[&start("a"), &stop("a", "ok"), &skill, &start("b"), &stop("b", "fine")]);
    assert_eq!(rows, ["a accepted 1: Skill audit = ok", "b accepted 1: scout b (brief not reported) = fine"]);
}

#[test]
fn a_workflow_answers_for_its_agents_until_it_ends() {
    let launch =
        tool("Workflow", None, json!({}), json!({"taskId": "w", "runId": "r1", "summary": "Audits"}));
    let in_workflow = |event: Value| with(event, json!({"agent_type": "workflow-subagent"}));
    let listed = with(
        event("Stop"),
        json!({"background_tasks": [{"id": "w", "type": "workflow", "description": "Audits"}]}),
    );
    let kill = tool("TaskStop", None, json!({}), json!({"task_id": "w"}));
    // The first release's hooks do not see the launch.
    for (first, end, states) in [
        (&launch, notice("w", "completed", "all"), ["w accepted", "w/a accepted", "w/b running"]),
        (&event("Other"), kill, ["w cancelled", "w/a accepted", "w/b cancelled"]),
    ] {
        let host = Host::new("claude");
        host.1.write("s1/subagents/workflows/r1/agent-a.meta.json", r#"{"description": "audit a"}"#);
        let a = in_workflow(start("a"));
        let b = in_workflow(start("b"));
        host.replay(&[first, &a, &b, &listed, &in_workflow(stop("a", "ok"))]);
        assert_eq!(host.states("s1"), ["w running", "w/a submitted", "w/b running"]);
        assert_eq!(host.replay(&[&end])[1], "w/a accepted 1: audit a = ok");
        assert_eq!(host.states("s1"), states);
    }
}

#[test]
fn a_turn_limit_is_partial_in_the_foreground_and_the_background() {
    let mut limited = agent("a", None, Some("So far"));
    limited["tool_response"]["turnLimit"] = json!({"turns": 2});
    let notified = prompt(
        "<task-notification><task-id>b</task-id><status>completed</status>\
         <summary>Agent \"Job b\" stopped at its 2-turn limit</summary><result>Vec&lt;T&gt; &amp;amp;</result>",
    );
    assert_eq!(
        Host::new("claude").replay(&[&limited, &notified]),
        ["a partial 1: Job a = So far", "b partial 1: Job b = Vec<T> &amp;"]
    );
}

#[test]
fn a_stopped_child_takes_its_foreground_descendants_with_it() {
    let host = Host::new("claude");
    host.replay(&[&agent("a", None, None), &start("fore"), &agent("back", Some("a"), None)]);
    host.1.write("s1/subagents/agent-fore.meta.json", r#"{"description": "Fore", "parentAgentId": "a"}"#);
    host.replay(&[&tool("TaskStop", None, json!({}), json!({"task_id": "a"}))]);
    let mut states = host.states("s1");
    states.sort();
    assert_eq!(states, ["a cancelled", "a/back running", "a/fore cancelled"]);
}

#[test]
fn a_bad_notice_ends_a_later_attempt_only_if_it_names_the_call_that_began_it() {
    let host = Host::new("claude");
    let resume = with(
        tool("SendMessage", None, json!({}), json!({"resumedAgentId": "a"})),
        json!({"tool_use_id": "t2"}),
    );
    let killed = |call: &str| {
        prompt(&format!(
            "<task-notification><task-id>a</task-id><tool-use-id>{call}</tool-use-id><status>killed</status>"
        ))
    };
    assert_eq!(
        host.replay(&[&agent("a", None, Some("ok")), &resume, &killed("t1")]),
        ["a running 2: Job a = "]
    );
    host.replay(&[&killed("t2"), &resume]);
    assert_eq!(host.states("s1"), ["a cancelled"]);
}

#[test]
fn a_result_that_reaches_a_sub_agent_is_found_in_its_transcript() {
    let host = Host::new("claude");
    host.replay(&[&start("a"), &agent("b", Some("a"), None), &stop("b", "ok"), &root_stop(&["a"])]);
    assert_eq!(host.states("s1"), ["a running", "a/b submitted"]);
    let line =
        json!({"type": "attachment", "attachment": {"prompt": notice("b", "completed", "ok")["prompt"]}});
    host.1.write("s1/subagents/agent-a.jsonl", format!("{{torn\n{line}\n"));
    host.replay(&[&root_stop(&["a"])]);
    assert_eq!(host.states("s1"), ["a running", "a/b accepted"]);
}

#[test]
fn a_teammate_runs_while_one_is_listed_and_is_accepted_when_the_lead_hears_it() {
    let host = Host::new("claude");
    let response = json!({"status": "teammate_spawned", "agent_id": "ada@team", "name": "ada"});
    let listed = with(event("Stop"), json!({"background_tasks": [{"id": "t1", "type": "teammate"}]}));
    let heard = prompt("<teammate-message teammate_id=\"ada\">Done</teammate-message>");
    host.replay(&[&tool("Agent", None, json!({"description": "Review"}), response), &listed, &heard]);
    assert_eq!(host.states("s1"), ["ada@team running"]);
    assert_eq!(host.replay(&[&stop("ada@team", "Done"), &heard]), ["ada@team accepted 1: Review = Done"]);
    assert!(host.send("", &listed).to_string().contains("`ada@team` is closed, but the host still lists it"));
}

#[test]
fn the_hook_that_the_host_does_not_wait_for_names_a_running_child_in_silence() {
    let host = Host::new("claude");
    host.replay(&[&start("a")]);
    host.1.write("s1/subagents/agent-a.meta.json", r#"{"description": "Named"}"#);
    assert_eq!(host.send("--event SubagentRunning", &start("a")), json!({}));
    assert_eq!(host.replay(&[]), ["a running 1: Named = "]);
}

#[test]
fn a_remote_child_has_a_row_and_a_withheld_report_is_no_success() {
    let host = Host::new("claude");
    let returned =
        |description: &str, response| tool("Agent", None, json!({"description": description}), response);
    let remote = returned("Far", json!({"status": "remote_launched", "taskId": "r"}));
    let withheld = returned("Near", json!({"status": "completed", "agentId": "a", "handback": "withheld"}));
    assert_eq!(
        host.replay(&[&remote, &withheld]),
        ["r running 1: Far = ", "a failed 1: Near = the host withheld its report from its parent"]
    );
}

#[test]
fn vs_codes_own_agent_is_neither_recorded_nor_warned() {
    for (name, flags) in [("claude", ""), ("copilot", "--event subagentStart")] {
        let host = Host::new(name);
        let event = with(
            start("a"),
            json!({"timestamp": NOW, "transcript_path": "/storage/GitHub.copilot-chat/transcripts/s1.jsonl"}),
        );
        for event in [with(event.clone(), json!({"transcript_path": null})), event] {
            assert_eq!(host.send(flags, &event), json!({}));
        }
        assert!(!host.1.root.join(".famfile").exists());
    }
}

#[test]
fn a_child_that_is_resumed_often_keeps_a_small_note_and_prune_takes_only_its_answers() {
    let host = Host::new("claude");
    for n in 0..60 {
        host.send("", &start("a"));
        host.send("", &stop("a", &format!("Answer {n} {}\nin full", "x".repeat(140))));
    }
    host.1.ok("show a --result --thread s1").says("Answer 59").says("in full");
    let kept = host.1.root.join(".famfile/s1/subagents.kept");
    assert!(kept.join("a.child.jsonl").metadata().unwrap().len() < 70_000);
    let mine = ["a.1.7.md", "a.2026.md", "review.1.md"];
    mine.iter().for_each(|name| std::fs::write(kept.join(name), "mine").unwrap());
    Ran::of(host.1.command("prune --older-than 1d --force").env("FAMFILE_NOW", "2100-01-01T00:00:00Z"), b"")
        .exits(0);
    let mut left = files_under(&kept);
    left.sort();
    assert_eq!(left, mine.map(|name| kept.join(name)));
}
