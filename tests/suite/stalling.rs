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
fn earlier_failures_take_one_line() {
    let project = Project::with(family(&numbered(22, open)));
    let lines: Vec<String> = (0..22).rev().map(|n| format!("close t{n} why{n} --failed")).collect();
    batch(&project, &Vec::from_iter(lines.iter().map(String::as_str)));
    assert_eq!(
        project.ok("wait --results").out.lines().nth(1).unwrap(),
        "failed earlier: t4 (why4), t3 (why3), t2 (why2), t1 (why1), t0 (why0) and 17 more; `famfile list --owed` has them all"
    );
    assert_eq!(project.ok("wait --results --json").json()["earlier_failures"].as_array().unwrap().len(), 20);
}

#[test]
fn a_wait_for_every_child_gives_the_latest_wave_whenever_it_ended() {
    let project = Project::new();
    let wait = || project.ok("wait --results --every").out;
    batch(
        &project,
        &["spawn a A", "spawn b B", "close a one", "spawn c C", "close b no --failed", "close c three"],
    );
    assert_eq!(
        wait(),
        "closed: a, c; failed: b\na [accepted, attempt 1, epoch 1]: one\nb [failed, attempt 1, epoch 1]: no\n\
         c [accepted, attempt 1, epoch 1]: three\n"
    );
    batch(&project, &["spawn d D", "spawn e E", "close d four", "submit e five", "accept e"]);
    assert_eq!(wait(), "closed: d\nd [accepted, attempt 1, epoch 1]: four\nfailed earlier: b\n");
}

#[test]
fn the_cap_says_which_rows_it_holds_back() {
    let project = Project::new();
    batch(&project, &["plan a A", "plan b B", "plan c C --after a"]);
    let held = "(3 open); ready, but held back by --max-running: b\n";
    assert!(project.ok("start --ready --max-running 1").out.ends_with(held));
    assert_eq!(project.ok("start --ready --max-running 1").out, format!("started none {held}"));
    project.ok("start --ready --max-running 2").omits("held back");
}

#[test]
fn a_batch_that_has_been_applied_changes_nothing_when_it_is_sent_again() {
    let project = Project::new();
    for lines in [
        &["init Job", "plan a A", "plan b B --after a", "start --ready"][..],
        &["progress a half", "submit a draft", "accept a", "start --ready"],
        &["lost b gone", "reconcile b --as failed --evidence 'no commit'", "retry b safe"],
        &["spawn c C", "close c no --failed", "close b done --attempt 2"],
        &["plan a A", "start --ready"],
    ] {
        batch(&project, lines);
        let before = project.files();
        batch(&project, lines).says("already ");
        assert!(project.files() == before, "{lines:?}");
    }
}

#[test]
fn a_batch_that_only_resembles_an_applied_one_is_no_repeat() {
    let project = Project::new();
    batch(&project, &["spawn a A", "close a one", "spawn b B", "progress b half", "close b two"]);
    for lines in
        ["spawn a A\nclose a other", "spawn a Other\nclose a one", "spawn b B\nprogress b half", "plan a A"]
    {
        Ran::of(&mut project.command("batch"), lines.as_bytes()).exits(1).says("is taken");
    }
}

#[test]
fn a_row_that_has_just_started_is_not_stale_in_a_clone() {
    let project = Project::new();
    for words in ["plan late Late", "spawn again Again", "close again no --failed", "spawn quiet Quiet"] {
        Ran::of(project.command(words).env("FAMFILE_NOW", "2026-03-01T00:00:00Z"), b"").exits(0);
    }
    project.all(&["start late", "retry again Once-more"]);
    let clone = Project::with(project.text());
    assert_eq!(clone.ok("ps --line").out, "1 stale · 2 running\n");
    assert_eq!(clone.run("lint --stale-after 1h --json").json()["findings"].as_array().unwrap().len(), 1);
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
fn adding_the_server_keeps_the_block() {
    let project = Project::new();
    project.all(&["install claude --block", "install claude --mcp"]);
    assert!(project.read(".claude/settings.local.json").contains("--block"));
}
