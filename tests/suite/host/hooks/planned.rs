//! A host's children that take planned rows.

use super::*;

fn planned(name: &'static str) -> Host {
    let host = Host::new(name);
    for words in ["plan map Map --owns src", "plan port-it Port --after map", "plan edit Edit --owns src/a"] {
        host.1.ok(&format!("{words} --thread s1"));
    }
    host
}

fn described(id: &str, description: &str, result: Option<&str>) -> Value {
    with(agent(id, None, result), json!({"tool_input": {"description": description}}))
}

/// Why a spawn with this description is refused, if it is.
fn refusal(host: &Host, flags: &str, description: &str) -> Option<String> {
    let spawn = with(described("", description, None), json!({"hook_event_name": "PreToolUse"}));
    let output = &host.send(flags, &spawn)["hookSpecificOutput"];
    (output["permissionDecision"] == "deny")
        .then(|| output["permissionDecisionReason"].as_str().unwrap().to_owned())
}

#[test]
fn a_child_takes_its_planned_row_whenever_its_description_comes() {
    let launch = described("h1", "[map] Do it", None);
    let below = agent("leaf", Some("h1"), Some("leaf"));
    let start = start("h1");
    let stop = stop("h1", "ok\nmore");
    let notice = notice("h1", "completed", "ok");
    for order in [[&launch, &start, &below, &stop, &notice], [&start, &below, &stop, &launch, &notice]] {
        let host = planned("claude");
        host.replay(&order);
        assert_eq!(
            host.states("s1"),
            ["map accepted", "map/leaf accepted", "port-it allocated", "edit allocated"]
        );
        assert_eq!(host.1.show("map --thread s1")["worker"], "h1");
        host.1.ok("show map --result --thread s1").says("more");
        assert_eq!(host.1.run("check --thread s1 --json").json()["doubts"], json!([]));
    }
}

#[test]
fn with_block_a_spawn_is_refused_for_a_running_row_an_open_input_or_a_held_claim() {
    let host = planned("claude");
    assert!(refusal(&host, "--block", "[port-it] Go").unwrap().contains("must wait for map"));
    for (flags, description) in [("", "[port-it] Go"), ("--block", "[map] Go"), ("--block", "[other] Go")] {
        assert_eq!(refusal(&host, flags, description), None);
    }
    host.replay(&[&described("h1", "[map] Go", None)]);
    assert!(refusal(&host, "--block", "[map] Again").unwrap().contains("map is already running"));
    assert!(refusal(&host, "--block", "[edit] Go").unwrap().contains("to give up src"));
    host.replay(&[&described("h2", "[map] Again", None)]);
    assert_eq!(host.states("s1"), ["map running", "port-it allocated", "edit allocated", "h2 running"]);
}

#[test]
fn a_row_that_is_retried_waits_for_a_new_child() {
    let host = planned("claude");
    host.replay(&[&described("h1", "[map] Go", None), &notice("h1", "failed", "broke")]);
    host.1.ok("retry map Again --thread s1");
    host.replay(&[&root_stop(&[])]);
    assert_eq!(refusal(&host, "--block", "[map] Go"), None);
    let rows = host.replay(&[&described("h2", "[map] Go", None), &notice("h2", "completed", "ok")]);
    assert_eq!(rows[0], "map accepted 2: Map = ok");
}

#[test]
fn a_hook_does_not_accept_what_has_an_assigned_reviewer() {
    let host = Host::new("claude");
    host.1.ok("plan map Map --reviewer lead --thread s1");
    assert_eq!(
        host.replay(&[&start("h1"), &described("h1", "[map] Go", Some("ok"))]),
        ["map submitted 1: Map = ok"]
    );
    host.1.ok("accept map --by lead --thread s1");
}

#[test]
fn in_codex_v2_the_tasks_name_takes_the_row() {
    let host = planned("codex");
    let early =
        with(tool("spawn_agent", None, json!({"task_name": "port_it"}), json!(null)), event("PreToolUse"));
    assert_eq!(host.send("--block", &early)["hookSpecificOutput"]["permissionDecision"], "deny");
    let started = host.send("", &codex::v2_start(&host, "h1", "port_it")).to_string();
    assert!(started.contains("too early"), "{started}");
    assert_eq!(host.states("s1"), ["map allocated", "port-it running", "edit allocated"]);
}

#[test]
fn the_start_context_gives_the_thread_and_tells_of_planned_rows() {
    let said = Host::new("codex").send("", &event("SessionStart")).to_string();
    assert!(said.contains("the thread s1") && said.contains("[ID]"), "{said}");
}
