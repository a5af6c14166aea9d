//! Secrets in what a host reports never reach the table, the history or `ps`.

use serde_json::json;

use crate::support::*;

const SECRET: &str = "Zq81mXw4Lr07TbVc52NkHy39";

#[test]
fn a_title_a_brief_a_result_and_a_running_command_are_masked_before_they_are_cut() {
    let project = Project::new();
    let hook = |mut payload: serde_json::Value| {
        payload["session_id"] = json!("s1");
        payload["cwd"] = json!(project.root);
        payload["transcript_path"] = json!(project.root.join("home/s1.jsonl"));
        Ran::of(&mut project.command("hook claude"), payload.to_string().as_bytes())
            .exits(0)
            .omits(&SECRET[..4]);
    };
    let cut_in_the_secret = |words: usize| format!("{}db://ann:{SECRET}@host", "word ".repeat(words));
    let call = json!({"type": "tool_use", "id": "c1", "name": "Bash", "input": {"command": format!("mysql -p{SECRET}")}});
    let line = json!({"type": "assistant", "timestamp": NOW, "message": {"id": "m1", "content": [call]}});
    project.write("home/s1/subagents/agent-b.jsonl", format!("{line}\n"));

    hook(json!({"hook_event_name": "UserPromptSubmit", "prompt": cut_in_the_secret(12)}));
    hook(json!({"hook_event_name": "SubagentStart", "agent_id": "b", "agent_type": "general-purpose"}));
    hook(json!({
        "hook_event_name": "PostToolUse",
        "tool_name": "Agent",
        "tool_input": {"description": cut_in_the_secret(28)},
        "tool_response": {"status": "completed", "agentId": "a", "content": [{"type": "text", "text": format!("Found ghp_{SECRET}")}]},
    }));

    let table = project.read(".famfile/s1/subagents.md");
    assert_eq!(table.matches("REDACTED").count(), 3, "{table}");
    assert!(!(table + &project.read(".famfile/s1/subagents.history.jsonl")).contains(&SECRET[..4]));
    project.ok("ps --all").says("Bash: mysql -pREDACTED").omits(&SECRET[..4]);
    project.ok("show a --result").says(SECRET);
}
