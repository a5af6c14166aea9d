//! Review, the fence, inputs, claims, waiting and the history.

use std::time::Duration;

use serde_json::json;

use crate::support::*;

fn after(commands: &[&str]) -> Project {
    let project = Project::new();
    project.write("out.md", "the report\n");
    commands.iter().for_each(|command| _ = project.ok(command));
    project
}

#[test]
fn review_wants_an_artifact_and_evidence_and_an_unchanged_file() {
    let project = after(&["init --review", "spawn a Work"]);
    project.unchanged("init --review", 0);
    project.unchanged("close a ok", 1).says("famfile submit a SUMMARY --artifact PATH --evidence TEXT");
    project.unchanged("submit a ok --artifact out.md", 1).says("needs evidence");
    project.unchanged("submit a ok --evidence tested", 1).says("needs an artifact");
    project.unchanged("submit a ok --artifact gone.md --evidence tested", 1).says("does not exist");
    project.write("sub/keep", "");
    Ran::of(
        project
            .command("submit a ok --artifact ../out.md --evidence tested")
            .current_dir(project.root.join("sub")),
        b"",
    )
    .exits(0);
    assert_eq!(project.show("a")["artifact"], "out.md sha256:c7976f1dbff1");
    project.ok("show a --result").says("ok\n\nthe report");
    project.write("out.md", "edited\n");
    project.unchanged("accept a", 1).says("has changed");
    project.unchanged("update a --set artifact=", 1);
    project.ok("update a --brief Renamed");
    project.write("out.md", "the report\n");
    project.ok("accept a");
    project.ok("close a 'better words' --amend");
    project.ok("close a broke --failed --amend");
    project.unchanged("close a ok --amend", 1);
}

#[test]
fn nobody_reviews_their_own_work_and_acceptance_is_all_or_none() {
    let project = after(&[
        "plan a Work",
        "start a --worker w1",
        "plan a1 Work --parent a",
        "start a1 --worker w2",
        "submit a ok",
        "spawn b Other",
    ]);
    project.unchanged("accept a", 1).says("a1 below it is still running");
    project.ok("submit a1 ok");
    for reviewer in ["a", "w1", "a1", "w2"] {
        project.unchanged(&format!("accept a1 a --by {reviewer}"), 1).says("cannot review");
    }
    project.unchanged("accept a a1 b", 1);
    project.ok("accept a a1 a");
    assert_eq!(project.show("a1")["history"][3]["reviewer"], "a");
}

#[test]
fn a_detached_descendant_does_not_hold_acceptance_and_a_new_attempt_is_attached() {
    let project = after(&[
        "spawn a Work",
        "spawn a1 Work --parent a",
        "detach a1",
        "submit a ok",
        "accept a",
        "submit a1 draft",
    ]);
    project.ok("check").says("all attached children closed");
    project.ok("revise a1 again");
    project.run("check").exits(1);
}

#[test]
fn the_fence_refuses_a_superseded_or_unnumbered_result() {
    let project = after(&["spawn a Work", "submit a draft --artifact out.md"]);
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
    let project = after(&[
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

fn open_row(id: &str, cell: &str) -> String {
    row(id, "open", cell)
}

#[test]
fn start_waits_for_accepted_and_unchanged_inputs() {
    let project = after(&[
        "spawn a Work",
        "plan b Next --after a",
        "plan c Last --after b,a",
        "submit a ok --artifact out.md",
    ]);
    assert_eq!(project.show("c")["blocked_by"], json!(["b", "a"]));
    project.unchanged("start b", 1).says("a (submitted) to be accepted").says("famfile accept a");
    project.ok("accept a");
    project.ok("fold");
    project.write("out.md", "edited");
    project.unchanged("start b --dry-run", 0).says("has changed");
    project.ok("init --review");
    project.unchanged("start b", 1).says("--set artifact=");
    project.ok("update a --set artifact=");
    project.ok("start b");
}

#[test]
fn inputs_that_could_never_be_accepted_are_refused() {
    let project = after(&["plan a Work", "plan b Next --after a", "plan c Last --after b"]);
    for command in [
        "plan d Work --parent a --after a",
        "plan d Work --after d",
        "update a --set after=c",
        "update b --parent a",
    ] {
        project.unchanged(command, 1);
    }
    project.unchanged("plan d Work --after ghost", 2);
    project.write("subagents.md", project.text().replace("| a |\n", "| ghost |\n"));
    project.unchanged("start b", 1).says("ghost, which has no row");
    project.ok("update b --brief Renamed");
}

#[test]
fn claims_overlap_by_whole_components() {
    for (other, clashes) in [
        ("src/a", true),
        ("./src//a/", true),
        ("src/a/x.rs", true),
        ("src", true),
        ("src/*", true),
        (".", true),
        ("docs,src/b/../a", true),
        ("src/ab", false),
        ("/src/a", false),
        ("a", false),
    ] {
        let project =
            after(&["plan a Work --owns src/a", "start a", &format!("plan b Next --owns '{other}'")]);
        project.run("start b").exits(i32::from(clashes));
    }
}

#[cfg(unix)]
#[test]
fn an_absolute_path_in_the_project_overlaps_its_relative_one() {
    let project = after(&["plan a Work --owns src/a", "start a", "spawn c Other"]);
    project.ok(&format!("plan b Next --owns {}/src", project.root.display()));
    project.unchanged("start b", 1).says("famfile close a");
    project.unchanged(&format!("update c --set owns={}", project.root.display()), 1);
}

#[test]
fn a_hand_made_overlap_or_bad_input_stops_no_correction_but_a_new_one_does() {
    let rows = "| a | open | db | | |\n| b | open | db | | |\n| c | open | log | gone | |\n| a1 | open | | a | a |\n";
    let project =
        Project::with(format!("{HEAD}| id | status | owns | after | parent |\n|-|-|-|-|-|\n{rows}"));
    project.ok("update a --brief Renamed");
    project.ok("update a1 --brief Renamed");
    project.ok("update a --set owns=db,docs");
    project.ok("update c --set after=gone,b");
    project.unchanged("update c --set after=gone,b,other", 2).says("other");
    project.unchanged("update a --set owns=db,log", 1);
}

#[test]
fn a_refusal_names_the_states_that_the_step_needs() {
    let project = after(&["plan a Work"]);
    project
        .unchanged("submit a ok", 1)
        .says("`submit` needs it running or submitted; next for a: `famfile start a`");
    project.unchanged("retry a again", 1).says("`retry` needs it closed");
}

#[test]
fn a_claim_lasts_until_acceptance_or_release_and_no_correction_doubles_it() {
    let project = after(&[
        "plan a Work --owns db",
        "plan b Next --owns db",
        "plan never Work3 --owns db",
        "cancel never moot",
        "start a",
    ]);
    project.ok("plan a1 Part --parent a --owns db/users");
    project.ok("start a1");
    project.unchanged("update a1 --top-level", 1);
    project.ok("close a1 ok");
    project.ok("close a broke --failed");
    assert_eq!(project.show("a")["unresolved"], json!(["holds a claim on db"]));
    project.unchanged("start b", 1).says("famfile release a");
    project.ok("release a --evidence 'rolled back'");
    project.ok("start b");
    project.unchanged("retry a1 again", 1);
    project.unchanged("update a --set owns=db", 1);
    project.ok("close a1 'not ok' --failed --amend").says("no longer owns");
}

#[test]
fn of_racing_claims_or_workers_one_wins() {
    let project = Project::new();
    (0..8).for_each(|n| _ = project.ok(&format!("plan t{n} 'Work {n}' --owns db")));
    project.ok("plan one Work");
    for command in ["start t@", "start one --worker w@"] {
        assert_eq!(
            at_once(8, |n| project.run(&command.replace('@', &n.to_string())).code).iter().sum::<i32>(),
            7
        );
    }
}

#[cfg(unix)]
#[test]
fn an_artifact_outside_the_project_is_never_opened() {
    let project = after(&["spawn a Work"]);
    project.write("../secret.txt", "private words");
    std::os::unix::fs::symlink("../secret.txt", project.root.join("link.txt")).unwrap();
    for path in ["../secret.txt", "link.txt", ".git"] {
        project.unchanged(&format!("submit a ok --artifact {path}"), 1);
        project.ok(&format!("update a --set artifact={path}"));
        project.ok("show a --result").omits("private words");
    }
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
fn a_field_that_has_no_effect_is_linted() {
    let project = Project::with(family(&[]).replace("Z\n", "Z\n**Review**: requried\n**Epoch**: two\n"));
    project.ok("lint").says("this `Review` has no effect").says("this `Epoch` has no effect");
}
