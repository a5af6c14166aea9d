//! Codex, with both generations of its tools.

use super::*;

fn codex(name: &str, caller: Option<&str>, input: Value, response: Value) -> Value {
    tool(name, caller, input, response.to_string().into())
}

#[test]
fn codex_v1_closes_children_by_what_wait_and_close_answer() {
    let spawn = |id: &str, parent| {
        codex(
            "spawn_agent",
            parent,
            json!({"message": format!("Job {id}\nat length")}),
            json!({"agent_id": id}),
        )
    };
    let wait = codex(
        "multi_agent_v1wait_agent",
        None,
        json!({}),
        json!({"status": {"a": {"completed": "ok"}, "b": {"errored": "broke"}, "c": "running"}}),
    );
    let close = |id: &str, status: Value| {
        codex("multi_agent_v1close_agent", None, json!({"target": id}), json!({"previous_status": status}))
    };
    let events = [
        &spawn("a", None),
        &start("a"),
        &start("b"),
        &spawn("b", Some("a")),
        &spawn("c", None),
        &wait,
        &close("a", json!({"completed": "ok"})),
        &close("c", json!("running")),
    ];
    assert_eq!(
        Host::new("codex").replay(&events),
        [
            "a accepted 1: Job a = ok",
            "a/b failed 1: Job b = broke",
            "c cancelled 1: Job c = stopped by its parent"
        ]
    );
}

#[test]
fn codex_v2_takes_parents_and_paths_from_transcripts_and_delivers_the_callers_children() {
    let host = Host::new("codex");
    let start = |id: &str, parent: &str, path: &str| {
        host.1.write(
            id,
            json!({"payload": {"id": id, "parent_thread_id": parent, "agent_path": path}}).to_string()
                + "\n{}\n",
        );
        json!({"hook_event_name": "SubagentStart", "agent_id": id, "transcript_path": host.1.root.join(id)})
    };
    let wait = |caller, timed_out: bool| {
        codex("collaborationwait_agent", caller, json!({}), json!({"timed_out": timed_out}))
    };
    let interrupt = codex(
        "collaborationinterrupt_agent",
        Some("a"),
        json!({"target": "two"}),
        json!({"previous_status": "running"}),
    );
    let events = [
        &start("a", "s1", "/root/top"),
        &start("b", "a", "/root/top/one"),
        &start("c", "a", "/root/top/two"),
        &stop("b", "ok"),
        &wait(None, false),
        &wait(Some("a"), true),
        &interrupt,
    ];
    assert_eq!(
        host.replay(&events)[1..],
        ["a/b submitted 1: /root/top/one = ok", "a/c cancelled 1: /root/top/two = stopped by its parent"]
    );
    assert_eq!(
        host.replay(&[&wait(Some("a"), false)])[..2],
        ["a running 1: /root/top = ", "a/b accepted 1: /root/top/one = ok"]
    );
}

/// The start of a v2 child of the root, with the transcript that gives its path.
pub fn v2_start(host: &Host, id: &str, name: &str) -> Value {
    let origin =
        json!({"payload": {"id": id, "parent_thread_id": "s1", "agent_path": format!("/root/{name}")}});
    host.1.write(id, format!("{origin}\n"));
    with(start(id), json!({"transcript_path": host.1.root.join(id), "turn_id": "t1"}))
}

#[test]
fn a_follow_up_is_the_next_attempt_even_if_only_its_end_is_reported() {
    let in_turn = |turn: &str, message: &str| with(stop("a", message), json!({"turn_id": turn}));
    let wait = codex("wait_agent", None, json!({}), json!({"timed_out": false}));
    for follow_up in [
        codex("multi_agent_v1send_input", None, json!({"target": "a"}), json!({"submission_id": "x"})),
        tool("collaborationfollowup_task", None, json!({"target": "worker"}), json!("")),
    ] {
        let host = Host::new("codex");
        host.replay(&[&v2_start(&host, "a", "worker"), &in_turn("t1", "one"), &wait]);
        host.1.ok("update a --brief Corrected --thread s1");
        let refused =
            tool("collaborationfollowup_task", None, json!({"target": "worker"}), json!("no such agent"));
        assert_eq!(host.replay(&[&refused]), ["a accepted 1: Corrected = one"]);
        assert_eq!(host.replay(&[&follow_up, &in_turn("t1", "one")]), ["a running 2: Corrected = "]);
        assert_eq!(
            host.replay(&[&in_turn("t2", "two"), &wait, &in_turn("t3", "three")]),
            ["a submitted 3: Corrected = three"]
        );
    }
}

#[test]
fn a_result_without_a_wait_is_accepted_once_the_parents_transcript_has_it() {
    let v1 = format!(
        "<subagent_notification>\n{}\n</subagent_notification>",
        json!({"agent_path": "a", "status": {"completed": "ok"}})
    );
    let v2 = "Message Type: FINAL_ANSWER\nSender: /root/worker\nPayload:\nok";
    for item in [
        json!({"type": "message", "role": "user", "content": [{"text": v1}]}),
        json!({"type": "agent_message", "author": "/root/worker", "content": [{"text": v2}]}),
    ] {
        let host = Host::new("codex");
        host.replay(&[&v2_start(&host, "a", "worker"), &stop("a", "ok"), &event("Stop")]);
        assert_eq!(host.states("s1"), ["a submitted"]);
        host.1.write("s1.jsonl", json!({"payload": item}).to_string());
        assert_eq!(host.replay(&[&event("Stop")]), ["a accepted 1: /root/worker = ok"]);
    }
}

#[test]
fn closing_a_child_ends_its_descendants() {
    let spawn =
        |id: &str, parent| codex("spawn_agent", parent, json!({"message": id}), json!({"agent_id": id}));
    let close =
        codex("close_agent", None, json!({"target": "a"}), json!({"previous_status": {"completed": "ok"}}));
    let host = Host::new("codex");
    host.replay(&[
        &spawn("a", None),
        &spawn("b", Some("a")),
        &spawn("c", Some("b")),
        &spawn("d", None),
        &close,
    ]);
    assert_eq!(host.states("s1"), ["a accepted", "a/b cancelled", "b/c cancelled", "d running"]);
}

#[test]
fn a_listed_error_fails_and_a_listed_child_has_one_row_before_and_after_its_start() {
    let host = Host::new("codex");
    let agents = json!([
        {"agent_name": "/root", "agent_status": "running"},
        {"agent_name": "/root/bad", "agent_status": {"errored": "broke"}},
        {"agent_name": "/root/early", "agent_status": "running"},
    ]);
    let list = codex("list_agents", None, json!({}), json!({"agents": agents}));
    assert_eq!(
        host.replay(&[&v2_start(&host, "a", "bad"), &list, &v2_start(&host, "b", "early"), &stop("b", "ok")]),
        ["a failed 1: /root/bad = broke", "/root/early submitted 1: /root/early = ok"]
    );
}

#[test]
fn a_follow_up_that_fails_is_a_failure_even_if_it_was_sent_to_a_busy_child() {
    for was_busy in [false, true] {
        let host = Host::new("codex");
        let begin = v2_start(&host, "a", "worker");
        let follow_up = tool("collaborationfollowup_task", None, json!({"target": "worker"}), json!(""));
        let ended =
            with(stop("a", "one"), json!({"turn_id": "t1", "agent_transcript_path": host.1.root.join("a")}));
        let wait = codex("wait_agent", None, json!({}), json!({"timed_out": false}));
        let note = |payloads: &[Value]| {
            let lines: String =
                payloads.iter().map(|payload| format!("{}\n", json!({"payload": payload}))).collect();
            host.1.write("a", host.1.read("a") + &lines);
        };
        host.replay(&if was_busy {
            vec![&begin, &follow_up, &ended]
        } else {
            vec![&begin, &ended, &wait, &follow_up]
        });
        note(&[
            json!({"type": "task_complete", "turn_id": "t1"}),
            json!({"type": "task_started", "turn_id": "t2"}),
        ]);
        assert_eq!(host.replay(&[&wait]), ["a running 2: /root/worker = "]);
        note(&[json!({"type": "task_complete", "turn_id": "t2", "error": {"message": "Bad request"}})]);
        assert_eq!(host.replay(&[&event("Stop")]), ["a failed 2: /root/worker = Bad request"]);
        assert!(!host.1.read(FAMILY).contains("<!--"), "a host's result is no person's note");
    }
}
