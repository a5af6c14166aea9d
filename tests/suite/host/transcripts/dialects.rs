//! The same child in each other host's shapes: it edits `a.rs`, runs `make`, which fails, and answers.

use super::*;

impl Scene {
    fn keep(&self, name: &str, lines: &[Value]) {
        let mut lines = lines.to_vec();
        lines
            .iter_mut()
            .for_each(|line| _ = line.as_object_mut().unwrap().entry("timestamp").or_insert(EARLIER.into()));
        self.write_lines(&self.0.root.join("home").join(name), &lines);
    }

    #[track_caller]
    fn has_the_child(&self, state: &str, tokens: Value) {
        assert_eq!(self.import(), [format!("c {state} 1: Done")]);
        let commands = json!([{"text": "make", "failed": true}]);
        assert_eq!(
            self.show("c")["receipt"],
            json!({"files": ["a.rs"], "flags": ["last-command-failed"], "commands": commands, "tool_calls": 2, "failed_calls": 1, "tokens": tokens})
        );
    }

    /// A thread of Codex's, below the root `s1`.
    fn thread(&self, folder: &str, id: &str, source: Value, payloads: &[Value]) {
        let meta = json!({"type": "session_meta", "payload": {"id": id, "session_id": "s1", "cwd": self.0.root, "source": source}});
        let lines = payloads.iter().map(|payload| json!({"type": "event_msg", "payload": payload}));
        self.keep(
            &format!(".codex/{folder}/rollout-2026-03-10T09-00-00-{id}.jsonl"),
            &Vec::from_iter([meta].into_iter().chain(lines)),
        );
    }
}

fn tokens() -> Value {
    json!({"input": 60, "output": 5, "cache_read": 40, "cache_write": 0})
}

fn spawned() -> Value {
    json!({"subagent": {"thread_spawn": {"parent_thread_id": "s1"}}})
}

fn turn(work: &[Value]) -> Vec<Value> {
    [
        &[json!({"type": "task_started"})],
        work,
        &[json!({"type": "task_complete", "last_agent_message": "Done"})],
    ]
    .concat()
}

#[test]
fn codex_with_items_in_two_places_and_a_review_beside_it() {
    let scene = Scene::new();
    let item = |item: Value| json!({"type": "item_completed", "item": item});
    let usage = json!({"input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 5});
    let work = turn(&[
        item(json!({"type": "FileChange", "id": "1", "status": "completed", "changes": {"a.rs": {}}})),
        item(
            json!({"type": "CommandExecution", "id": "2", "status": "failed", "command": ["bash", "-lc", "make"], "exit_code": 2}),
        ),
        json!({"type": "token_usage_record", "usage": usage}),
        json!({"type": "token_count", "info": {"total_token_usage": usage}}),
    ]);
    scene.thread("sessions/2026/03/10", "c", spawned(), &work);
    scene.thread("archived_sessions", "c", spawned(), &work);
    scene.thread("sessions/2026/03/10", "review", json!({"subagent": {"other": "guardian"}}), &work);
    scene.has_the_child("submitted", tokens());
}

#[test]
fn codex_with_raw_calls_and_a_running_total() {
    let scene = Scene::new();
    let total = json!({"type": "token_count", "info": {"total_token_usage": {"input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 5}}});
    let work = turn(&[
        json!({"type": "custom_tool_call", "call_id": "1", "name": "apply_patch", "input": "*** Begin Patch\n*** Update File: a.rs\n"}),
        json!({"type": "patch_apply_end", "call_id": "1", "success": true}),
        json!({"type": "function_call", "call_id": "2", "name": "exec_command", "arguments": r#"{"cmd": "make"}"#}),
        json!({"type": "function_call_output", "call_id": "2", "output": "Process exited with code 2"}),
        total.clone(),
        total,
    ]);
    scene.thread("sessions/2026/03/10", "c", spawned(), &work);
    scene.has_the_child("submitted", tokens());
}

#[test]
fn an_aborted_codex_turn_is_an_ending_only_if_the_parent_stopped_it() {
    let scene = Scene::new();
    let stop = json!({"type": "item_completed", "item": {"type": "SubAgentActivity", "kind": "interrupted", "agent_thread_id": "a"}});
    let close = json!({"type": "item_completed", "item": {"type": "CollabAgentToolCall", "tool": "close_agent", "status": "completed", "receiver_thread_ids": ["c"]}});
    scene.thread("sessions", "s1", json!("cli"), &[stop, close]);
    for (id, parent) in [("a", "s1"), ("b", "a"), ("c", "s1"), ("d", "c")] {
        scene.thread(
            "sessions",
            id,
            json!({"subagent": {"thread_spawn": {"parent_thread_id": parent}}}),
            &[json!({"type": "task_started"}), json!({"type": "turn_aborted"})],
        );
    }
    scene.import();
    assert_eq!(
        ["a", "b", "c", "d"].map(|id| scene.show(id)["state"].clone()),
        ["cancelled", "running", "cancelled", "cancelled"]
    );
}

#[test]
fn qwen() {
    let scene = Scene::new();
    let line =
        |kind: &str, part: Value| json!({"type": kind, "cwd": scene.0.root, "message": {"parts": [part]}});
    let result = |id: &str, name: &str, output: &str| {
        line(
            "tool_result",
            json!({"functionResponse": {"id": id, "name": name, "response": {"output": output}}}),
        )
    };
    let mut last = line("assistant", json!({"text": "Done"}));
    last["usageMetadata"] =
        json!({"promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 5});
    let lines = [
        line("user", json!({"text": "Do it"})),
        line(
            "assistant",
            json!({"functionCall": {"id": "1", "name": "edit", "args": {"file_path": "a.rs"}}}),
        ),
        result("1", "edit", "ok"),
        line(
            "assistant",
            json!({"functionCall": {"id": "2", "name": "run_shell_command", "args": {"command": "make"}}}),
        ),
        result("2", "run_shell_command", "Exit Code: 2"),
        last,
    ];
    scene.keep(".qwen/projects/p/subagents/s1/agent-c.jsonl", &lines);
    scene.keep(".qwen/projects/p/subagents/s1/agent-c.meta.json", &[json!({"status": "completed"})]);
    scene.has_the_child("submitted", tokens());
}

#[test]
fn gemini_and_the_row_that_its_hooks_name_otherwise() {
    let scene = Scene::new();
    let call = |id: &str, name: &str, args: Value, status: &str| json!({"id": id, "name": name, "args": args, "status": status});
    let calls = [
        call("1", "replace", json!({"file_path": scene.0.root.join("a.rs")}), "success"),
        call("2", "run_shell_command", json!({"command": "make"}), "error"),
        call("3", "complete_task", json!({"result": "Done"}), "success"),
    ];
    let reply = |calls: &[Value]| json!({"id": "r", "type": "gemini", "tokens": {"input": 100, "cached": 40, "output": 5}, "toolCalls": calls});
    scene.0.write("home/.gemini/tmp/p/.project_root", scene.0.root.to_str().unwrap());
    let lines = [json!({"type": "user", "content": "Do it"}), reply(&calls[..1]), reply(&calls)];
    scene.keep(".gemini/tmp/p/chats/s1/c.jsonl", &lines);
    scene.has_the_child("submitted", tokens());

    std::fs::remove_dir_all(scene.0.root.join(".famfile")).unwrap();
    let event = json!({"hook_event_name": "BeforeTool", "session_id": "s1", "cwd": scene.0.root, "timestamp": EARLIER,
        "tool_name": "invoke_agent", "tool_input": {"agent_name": "scout", "prompt": "Do it"}});
    Ran::of(&mut scene.0.command("hook gemini"), event.to_string().as_bytes()).says("spawned scout-");
    let rows = scene.import();
    assert!(
        rows.len() == 1 && rows[0].starts_with("scout-") && rows[0].ends_with("submitted 1: Done"),
        "{rows:?}"
    );
}

#[test]
fn copilot_whose_tokens_are_unknown_without_usage_records() {
    for has_usage in [true, false] {
        let scene = Scene::new();
        let line = |kind: &str, data: Value| json!({"type": kind, "agentId": "c", "data": data});
        let mut lines = vec![
            json!({"type": "session.start", "data": {"context": {"cwd": scene.0.root}}}),
            line("subagent.started", json!({"agentDescription": "Job"})),
            line(
                "tool.execution_start",
                json!({"toolCallId": "1", "toolName": "edit", "arguments": {"path": "a.rs"}}),
            ),
            line("tool.execution_complete", json!({"toolCallId": "1", "success": true})),
            line(
                "tool.execution_start",
                json!({"toolCallId": "2", "toolName": "bash", "arguments": {"command": "make"}}),
            ),
            line(
                "tool.execution_complete",
                json!({"toolCallId": "2", "success": true, "shellExecution": {"exitCode": 2}}),
            ),
            line("assistant.message", json!({"content": "Done", "toolRequests": []})),
            line("subagent.completed", json!({})),
        ];
        let usage = json!({"usage": {"inputTokens": 100, "cacheReadTokens": 40, "outputTokens": 5}});
        lines.extend(has_usage.then(|| line("session.usage_record", usage)));
        scene.keep(".copilot/session-state/s1/events.jsonl", &lines);
        scene.has_the_child("submitted", if has_usage { tokens() } else { Value::Null });
    }
}
