//! Cursor, from payloads that follow its documentation.

use super::*;

#[test]
fn cursor_is_always_allowed_and_a_nameless_stop_needs_a_unique_brief() {
    let host = Host::new("cursor");
    let start = |id: &str, task: &str| json!({"hook_event_name": "subagentStart", "subagent_id": id, "task": task, "parent_conversation_id": "s1", "conversation_id": id});
    let stop = |id: Option<&str>, task: &str, status: &str| json!({"hook_event_name": "subagentStop", "subagent_id": id, "task": task, "status": status, "summary": "said"});
    for said in [host.send("", &start("a", "One")), host.raw("", b"{"), host.raw("--odd", b"")] {
        assert_eq!(said["permission"], "allow");
    }
    host.replay(&[&start("b", "Two"), &start("c", "Two")]);
    assert!(host.send("", &stop(None, "Two", "completed")).to_string().contains("b, c are open"));
    let rows = host.replay(&[
        &stop(None, "One", "completed"),
        &stop(Some("b"), "Two", "error"),
        &stop(None, "Two", "aborted"),
    ]);
    assert_eq!(rows, ["a accepted 1: One = said", "b failed 1: Two = said", "c cancelled 1: Two = said"]);
}

#[test]
fn cursor_hears_the_context_is_held_back_once_and_loses_children_at_its_end() {
    let host = Host::new("cursor");
    let child = with(event("subagentStart"), json!({"subagent_id": "call_a\nfc_b", "task": "Count"}));
    host.replay(&[&with(event("beforeSubmitPrompt"), json!({"prompt": "Tally"})), &child]);
    assert!(host.send("", &event("sessionStart"))["additional_context"].as_str().unwrap().contains("Count"));
    let stop = |loops: u32| host.send("--block", &with(event("stop"), json!({"loop_count": loops})));
    assert!(stop(0)["followup_message"].as_str().unwrap().contains("call_a-fc_b-"));
    assert_eq!(stop(1)["followup_message"], Value::Null);
    let rows = host.replay(&[&event("sessionEnd")]);
    assert!(rows.len() == 1 && rows[0].contains(" indeterminate 1: Count"), "{rows:?}");
    assert!(host.1.read(FAMILY).starts_with("# Sub-agent family — Tally\n"));
}

#[test]
fn a_nested_child_joins_the_family_and_a_background_one_ends_with_its_own_conversation() {
    let host = Host::new("cursor");
    host.1.ok("plan map Map --thread s1");
    let start = |id: &str, parent: &str, description: &str| {
        json!({"hook_event_name": "subagentStart", "subagent_id": id, "task": "A long prompt", "description": description,
            "parent_conversation_id": parent, "conversation_id": format!("talk-{id}")})
    };
    let failed = json!({"hook_event_name": "subagentStop", "subagent_id": "b", "parent_conversation_id": "talk-a", "status": "error", "error_message": "No quota"});
    let stopped = json!({"hook_event_name": "stop", "conversation_id": "talk-a", "status": "completed"});
    let rows =
        host.replay(&[&start("a", "s1", "[map] Go"), &start("b", "talk-a", "Inner"), &failed, &stopped]);
    assert_eq!(rows, ["map submitted 1: Map = ended without a message", "map/b failed 1: Inner = No quota"]);
    assert!(!host.1.root.join(".famfile/talk-a").exists());
}
