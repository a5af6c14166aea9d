//! Attempts, cancelling, refusals, and what the history keeps of each step.

use serde_json::json;

use crate::support::*;

#[test]
fn the_fence_refuses_a_superseded_or_unnumbered_result() {
    let project = after_commands(&["spawn a Work", "submit a draft --artifact out.md"]);
    project.ok("revise a more").says("attempt 2, epoch 1");
    assert_eq!(project.show("a")["artifact"], json!(null));
    for stale in [
        "submit a late",
        "submit a late --attempt 1",
        "submit a early --attempt 3",
        "close a late",
        "close a late --amend",
        "progress a x --attempt 1",
    ] {
        project.unchanged(stale, 1).says("attempt 2");
    }
    project.ok("progress a --percent 40 --attempt 2");
    assert!(project.text().contains("(pending, 40%, attempt 2) more"));
    project.unchanged("progress a --percent 101", 2);
    project.ok("progress a --percent 100 --attempt 2");
    project.ok("lost --all restarted").says("epoch 2");
    project.ok("reconcile a --as running --evidence answers").says("attempt 2, epoch 2");
    project.unchanged("submit a ok --attempt 2", 1).says("--epoch 2");
    project.unchanged("submit a ok --attempt 2 --epoch 1", 1);
    project.ok("submit a ok --attempt 2 --epoch 2");
    project.unchanged("accept a --attempt 1", 1);
    project.ok("close a ok --attempt 2");
    project.ok("close a better --amend");
}

#[test]
fn attempts_run_out() {
    let project = after_commands(&[
        "spawn a Work",
        "close a x --failed",
        "retry a two",
        "close a x --failed --attempt 2",
        "retry a three",
        "submit a x --attempt 3",
    ]);
    project.unchanged("revise a four", 1).says("--max-attempts 4");
    project.ok("revise a four --max-attempts 4");
}

#[test]
fn cancel_takes_as_much_as_its_scope_says() {
    for (scope, open) in [("only", "a1 a2 a21 a3"), ("attached", "a2 a21 a3"), ("all", "a3")] {
        let under_a = [
            open_row("a1", "(allocated)"),
            open_row("a2", "(pending, detached)"),
            open_row("a3", "(indeterminate)"),
            closed("a4"),
        ];
        let project = Project::with(
            family(&[open_row("a", "")]) + &section("a", &under_a) + &section("a2", &[open_row("a21", "")]),
        );
        project
            .ok(&format!("cancel a moot --scope {scope}"))
            .says(&format!("still open under a: {}\n", open.replace(' ', ", ")));
        assert_eq!(project.show("a4")["state"], "accepted");
    }
}

#[test]
fn a_refusal_names_the_states_that_the_step_needs() {
    let project = after_commands(&["plan a Work"]);
    project
        .unchanged("submit a ok", 1)
        .says("`submit` needs it running or submitted; next for a: `famfile start a`");
    project.unchanged("retry a again", 1).says("`retry` needs it closed");
}

#[test]
fn the_history_keeps_what_was_replaced_and_survives_tearing() {
    let project = Project::with(family(&[open_row("a", "(pending) typed by hand")]));
    project.write("subagents.history.jsonl", "{\"at\": \"torn");
    project.ok("submit a draft --evidence tested");
    project.ok("update a --brief New");
    let history = json!([
        {"at": NOW, "id": "a", "event": "submit", "from": "running", "to": "submitted", "attempt": 1, "epoch": 1, "evidence": "tested", "replaced": "typed by hand", "text": "draft"},
        {"at": NOW, "id": "a", "event": "update", "from": "submitted", "to": "submitted", "attempt": 1, "epoch": 1, "replaced_brief": "Work on a"},
    ]);
    assert_eq!(project.show("a")["history"], history);
    std::fs::remove_file(project.root.join("subagents.history.jsonl")).unwrap();
    std::fs::create_dir(project.root.join("subagents.history.jsonl")).unwrap();
    project.ok("accept a").says("cannot write the history").says("all children closed");
}

#[test]
fn progress_past_the_first_attempt_must_name_its_attempt() {
    let project = Project::new();
    project.all(&["spawn a A", "progress a early", "close a no --failed", "retry a again"]);
    project.run("progress a late").exits(1).says("--attempt 2");
    project.ok("progress a reading --attempt 2");
}

#[test]
fn a_retry_has_no_worker_until_one_is_named_and_a_revision_keeps_its_own() {
    let project = after_batch("plan a A\nstart a --worker w1\nsubmit a Done\nrevise a More");
    assert_eq!(project.show("a")["worker"], "w1");
    batch(&project, "close a broke --failed --attempt 2\nretry a safe").exits(0);
    assert_eq!(project.show("a")["worker"], json!(null));
}
