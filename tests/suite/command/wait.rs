//! `wait`: when it returns, and what it gives.

use std::time::Duration;

use serde_json::json;

use crate::support::*;

#[test]
fn an_earlier_failure_is_given_ends_no_wait_and_with_a_cursor_is_given_once() {
    let project = planned_project();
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
    batch_lines(&project, &Vec::from_iter(lines.iter().map(String::as_str)));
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
    batch_lines(
        &project,
        &["spawn a A", "spawn b B", "close a one", "spawn c C", "close b no --failed", "close c three"],
    );
    assert_eq!(
        wait(),
        "closed: a, c; failed: b\na [accepted, attempt 1, epoch 1]: one\nb [failed, attempt 1, epoch 1]: no\n\
         c [accepted, attempt 1, epoch 1]: three\n"
    );
    batch_lines(&project, &["spawn d D", "spawn e E", "close d four", "submit e five", "accept e"]);
    assert_eq!(wait(), "closed: d\nd [accepted, attempt 1, epoch 1]: four\nfailed earlier: b\n");
}

#[test]
fn a_plan_that_cannot_move_ends_the_wait_with_the_steps_that_would_free_it() {
    let project = planned_project();
    batch_lines(&project, &["close map 'no access' --failed", "plan mend Mend --owns db/rows"]);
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
fn wait_outlasts_an_editors_save_and_returns_on_the_change() {
    let project = Project::with(family(&[open("a"), open("b"), open_row("c", "(pending, detached)")]));
    let timed_out = project.unchanged("wait --timeout 50ms --json", 1).json();
    assert_eq!((&timed_out["timed_out"], &timed_out["pending"]), (&json!(true), &json!(["a", "b"])));
    let waiter =
        project.command("wait a b --every --json").stdout(std::process::Stdio::piped()).spawn().unwrap();
    let doubtful = family(&[closed("a"), closed("b"), row("c", "oepn", "")]);
    for text in [
        family(&[closed("a"), open("b")]),
        String::new(),
        doubtful,
        family(&[row("a", "closed-failed", "x"), open_row("b", "(submitted) x")]),
    ] {
        std::thread::sleep(Duration::from_millis(250));
        project.write("subagents.md", text);
    }
    let answer: serde_json::Value =
        serde_json::from_slice(&waiter.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(
        answer,
        json!({"timed_out": false, "review": ["b"], "closed": [], "failed": ["a"], "indeterminate": [], "pending": [], "stuck": [], "stale": [], "cursor": "0."})
    );
}

#[test]
fn wait_answers_at_once_where_it_can() {
    Project::with(family(&[open("a"), open_row("b", "(indeterminate)")]))
        .ok("wait")
        .says("lost: b; pending: a");
    Project::with(family(&[closed("a")])).ok("wait").says("nothing to wait for");
    Project::with(family(&[row("a", "oepn", "")])).run("wait").exits(2);
    Project::with(family(&[open("a")])).run("wait z").exits(2);
}

#[test]
fn results_give_what_a_review_needs() {
    let project = Project::new();
    project.write("a.md", "é".repeat(3000));
    batch(
        &project,
        "init --review\nspawn a A\nplan b B\nsubmit a Done --artifact a.md --evidence 'tests pass'",
    )
    .exits(0);
    let answer = project.ok("wait --results --every --json").json();
    let result = &answer["results"][0];
    assert_eq!(
        [&result["result"], &result["evidence"], &result["truncated"], &result["content"], &answer["ready"]],
        [&json!("Done"), &json!("tests pass"), &json!(true), &json!("é".repeat(1000)), &json!(["b"])]
    );
    assert_eq!(result["candidate"], project.show("a")["candidate"]);
    project.write("a.md", "review: b");
    project.ok("wait --results").says("has changed").says("  | review: b");
}

#[test]
fn each_ending_between_two_waits_is_reported_once() {
    let project = Project::with(family(&[open("a"), open("by-hand"), open("slow"), closed("old")]));
    let wait = |words: &str, since: &serde_json::Value, code| {
        let since = since["cursor"].as_str().map(|cursor| format!("--since {cursor}")).unwrap_or_default();
        project.run(&format!("wait --json --timeout 0 {since} {words}")).exits(code).json()
    };
    let first = wait("", &json!({}), 1);
    batch(&project, "submit a ready\nspawn quick Q\nclose quick broke --failed").exits(0);
    project.write("subagents.md", project.text().replace(&open("by-hand"), &closed("by-hand")));
    project.ok("fold");
    let second = wait("a", &first, 0);
    assert_eq!([&second["review"], &second["failed"]], [&json!(["a"]), &json!([])]);
    let third = wait("", &second, 0);
    assert_eq!(
        [&third["review"], &third["closed"], &third["failed"]],
        [&json!([]), &json!(["by-hand"]), &json!(["quick"])]
    );
    project.ok("accept a");
    assert_eq!(wait("", &third, 1)["pending"], json!(["slow"]));
    project.run("wait --since 12.xyz").exits(2).says("not a cursor");
}
