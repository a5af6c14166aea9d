//! A plan that meets failures says so.

use serde_json::json;

use crate::support::*;

#[track_caller]
fn batch(project: &Project, lines: &[&str]) -> Ran {
    Ran::of(&mut project.command("batch"), lines.join("\n").as_bytes()).exits(0)
}

fn plan() -> Project {
    let project = Project::new();
    batch(
        &project,
        &[
            "plan map Map --owns db",
            "plan port Port --after map --owns src",
            "plan ship Ship --after port",
            "plan count Count",
            "start --ready",
        ],
    );
    project
}

#[test]
fn an_earlier_failure_is_given_ends_no_wait_and_with_a_cursor_is_given_once() {
    let project = plan();
    project.ok("close count 'no table' --failed");
    let first = project.run("wait --results --timeout 0s --json").exits(1).json();
    assert_eq!(
        first["earlier_failures"],
        json!([{"id": "count", "state": "failed", "attempt": 1, "result": "no table"}])
    );
    project
        .run(&format!("wait --results --timeout 0s --since {}", first["cursor"]))
        .exits(1)
        .omits("no table");
    project.ok("retry count Again");
    project.run("wait --results --timeout 0s").exits(1).omits("earlier");
}

#[test]
fn only_the_latest_twenty_failures_are_given() {
    let project = Project::with(family(&numbered(22, open)));
    let lines: Vec<String> = (0..22).rev().map(|n| format!("close t{n} why{n}. --failed")).collect();
    batch(&project, &Vec::from_iter(lines.iter().map(String::as_str)));
    project
        .ok("wait --results")
        .says("2 more rows failed before")
        .says("why0.")
        .says("why19.")
        .omits("why20.");
}

#[test]
fn a_plan_that_cannot_move_ends_the_wait_with_the_steps_that_would_free_it() {
    let project = plan();
    batch(&project, &["close map 'no access' --failed", "plan mend Mend --owns db/rows"]);
    // One row still runs, so the wait goes on.
    assert_eq!(project.run("wait --timeout 0s --json").exits(1).json()["timed_out"], true);
    project.ok("submit count 12");
    project.ok("wait --results --every --timeout 1h").says("review: count").says("stuck: port, ship");
    project.run("wait --every --timeout 1h").exits(1).omits("timed out");
    project.ok("accept count");
    for words in ["wait", "wait --results", "wait --every"] {
        let waited = project.run(&format!("{words} --timeout 1h --json")).exits(1).json();
        assert_eq!(
            (&waited["stuck"], &waited["timed_out"]),
            (&json!(["port", "ship", "mend"]), &json!(false))
        );
    }
    project
        .ok("start --ready")
        .says("stuck: port, ship; the input map is failed, so `famfile retry map REASON`")
        .says("`famfile release map");
    project.ok("retry map Again");
    project.ok("start --ready").omits("stuck");
}

#[test]
fn a_silent_worker_ends_a_wait_that_asks_for_that() {
    let project = Project::new();
    Ran::of(project.command("spawn quiet Quiet").env("FAMFILE_NOW", "2020-01-01T00:00:00Z"), b"").exits(0);
    Ran::of(project.command("spawn busy Busy").env_remove("FAMFILE_NOW"), b"").exits(0);
    let waited = project.run("wait --every --stale-after 1h --timeout 1h --json").exits(1).json();
    assert_eq!((&waited["stale"], &waited["timed_out"]), (&json!(["quiet"]), &json!(false)));
    project.run("wait busy --stale-after 1h --timeout 0s").exits(1).says("timed out").omits("stale");
}

#[test]
fn each_line_of_a_batch_reports_its_own_step_and_a_new_attempt_is_handed_on_whole() {
    let project = plan();
    batch(&project, &["close map 'Two tables'", "start port"]);
    let said = batch(
        &project,
        &["lost port gone", "reconcile port --as failed --evidence 'no commit'", "retry port safe"],
    )
    .out;
    let expected = "lost port: gone\nreconciled port as failed: no commit [attempt 1, epoch 1]\n\
        retried port: Port [attempt 2, epoch 1]; feedback: safe; owns src; inputs map (Two tables) (3 open)\n";
    assert_eq!(said, expected);
    project.unchanged("lost port late --attempt 1", 1);
    project.ok("update map --brief 'Map the views'").says("these were built on it: port");
    batch(&project, &["close port no --failed --attempt 2", "cancel ship no", "close count 12"])
        .says("all children closed (1 failed, 1 cancelled)");
}

#[test]
fn status_warns_once_of_each_claim_that_an_edit_made_overlap() {
    let project = Project::new();
    batch(&project, &["spawn a A --owns p1", "spawn b B --owns p2", "spawn c C --owns p3"]);
    project.write("subagents.md", project.text().replace("p2", "p1").replace("p3", "p1/x"));
    assert_eq!(project.ok("status").err.matches("overlaps").count(), 2);
}

#[test]
fn adding_the_server_keeps_the_block_and_dropping_it_is_said() {
    let project = Project::new();
    project.all(&["install claude --block", "install claude --mcp"]);
    assert!(project.read(".claude/settings.local.json").contains("--block"));
    project.ok("install claude").says("no longer block");
}
