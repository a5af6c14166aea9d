//! `dismiss`: what it writes, what then counts as owed, and what it refuses.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

fn with_failure() -> Project {
    let project = Project::new();
    project.all(&["spawn pay 'Migrate payments' --owns src/pay", "close pay 'no access' --failed"]);
    project
}

fn last_line(project: &Project) -> String {
    project.text().lines().last().unwrap().to_owned()
}

#[test]
fn a_dismissed_failure_stays_failed_and_passes_the_strict_gate() {
    let project = with_failure();
    project.run("check --strict").exits(1);
    assert_eq!(project.ok("dismiss pay --reason 'out | of scope'").out, "dismissed pay (0 open)\n");
    assert_snapshot!(last_line(&project), @r"| pay | 2026-03-10T09:45:00Z | Migrate payments | closed-failed (dismissed: out \| of scope) | no access | src/pay |");
    project.ok("check --strict").says("all children closed (1 dismissed)\n");
    let shown = project.show("pay");
    assert_eq!(json!([shown["state"], shown["dismissed"], shown["next"]]), json!(["failed", true, null]));
    project.unchanged("dismiss pay --reason 'out | of scope'", 0);
    project.all(&["spawn other 'Tidy payments' --owns src/pay", "lint"]);
}

#[test]
fn the_markdown_alone_holds_a_dismissal_through_a_fold_and_a_format() {
    let project = with_failure();
    project.all(&["dismiss pay --reason 'still running elsewhere?'", "fmt", "lint --fix", "fold"]);
    std::fs::remove_file(project.root.join("subagents.history.jsonl")).unwrap();
    project.ok("check --strict");
    assert_eq!(project.show("pay")["dismissal"], "dismissed: still running elsewhere?");
}

#[test]
fn a_person_can_type_it_and_no_fix_drops_it() {
    let project = Project::with(family(&[
        row("a", "Failed — dismissed: too old", "timeout"),
        row("b", "❌ (redone by c)", "timeout"),
        closed("c"),
    ]));
    project.all(&["check --strict", "lint --fix", "check --strict"]);
    assert_eq!(project.show("b")["redone_by"], "c");
}

#[test]
fn a_result_cannot_pass_for_a_dismissal() {
    let project = Project::new();
    project.all(&["spawn a Work", "close a '(dismissed: fine)' --failed"]);
    project.run("check --strict").exits(1);
}

#[test]
fn a_redone_failure_is_owed_unless_the_chain_ends_well() {
    let project = with_failure();
    let owed = || project.ok("list --owed").out;
    project.unchanged("dismiss pay --redone-by nobody", 1);
    project.all(&["spawn pay2 'Second try'", "dismiss pay --redone-by pay2", "close pay2 'broke' --failed"]);
    assert_snapshot!(owed(), @r"
    pay   failed  Migrate payments → no access (redone by pay2)
    pay2  failed  Second try → broke
    ");
    project.unchanged("dismiss pay2 --redone-by pay", 1);
    project.all(&[
        "spawn pay3 'Third try'",
        "close pay3 ok",
        "dismiss pay2 --redone-by pay3",
        "check --strict",
    ]);
    assert_eq!(owed(), "");
    project.ok("close pay3 reverted --failed --amend");
    assert_eq!(owed().lines().count(), 3);
}

#[test]
fn a_typed_circle_dismisses_nothing() {
    let rows = [row("a", "closed-failed (redone by b)", "x"), row("b", "closed-failed (redone by a)", "x")];
    Project::with(family(&rows)).run("check --strict").exits(1);
}

#[test]
fn a_dismissal_belongs_to_one_attempt() {
    let project = with_failure();
    project.all(&[
        "dismiss pay --reason later",
        "retry pay 'after all'",
        "close pay again --failed --attempt 2",
    ]);
    project.run("check --strict").exits(1);
}

#[test]
fn a_child_that_was_lost_is_never_retried() {
    let project = Project::new();
    project.all(&[
        "spawn a Upload",
        "lost a 'no answer'",
        "dismiss a --reason old",
        "dismiss a --reason older",
    ]);
    project.ok("check --strict");
    project.unchanged("retry a again", 1).says("was dismissed while lost");
}

#[test]
fn a_submission_is_left_to_a_parent_that_still_runs() {
    let project = Project::new();
    project.all(&["spawn top Lead", "spawn a Part --parent top", "submit a ready"]);
    project.unchanged("dismiss a --reason gone", 1);
    project.all(&["lost top silent", "dismiss top a --reason gone", "check --strict"]);
    assert_eq!(project.show("a")["result"], "ready");
}

#[test]
fn a_vanished_row_is_dismissed_without_a_row() {
    let project = Project::with(family(&[closed("a")]));
    let before = project.text();
    project.ok("spawn typo 'A mistake'");
    project.write("subagents.md", &before);
    project.run("check").exits(2).says("famfile dismiss typo");
    assert_eq!(project.ok("dismiss typo --reason mistake").out, "dismissed typo and wrote no row (0 open)\n");
    assert_eq!(project.text(), before);
    project.ok("check --strict");
    project.unchanged("dismiss typo --reason mistake", 0);
    project.unchanged("dismiss never --reason mistake", 2);
}

#[test]
fn older_than_takes_the_silent_rows_of_every_family() {
    let project = with_failure();
    project.all(&[
        "spawn runs 'Still at work'",
        "spawn lost Upload --thread t1",
        "lost lost silent --thread t1",
        "spawn young Later --thread t1",
    ]);
    let on = |day: &str, words: &str| {
        Ran::of(project.command(words).env("FAMFILE_NOW", format!("2026-03-{day}T00:00:00Z")), b"")
            .exits(0)
            .out
    };
    on("19", "close young broke --failed --thread t1");
    let before = project.files();
    on("20", "dismiss --older-than 7d --reason old --dry-run");
    assert!(project.files() == before);
    assert_snapshot!(on("20", "dismiss --older-than 7d --reason old"), @r"
    dismissed 1 row in t1: lost
    dismissed 1 row in subagents.md: pay
    ");
    assert_eq!(on("20", "dismiss --older-than 7d --reason old"), "nothing of that age is left to dismiss\n");
}

#[test]
fn status_and_digest_name_the_first_failures_that_are_owed() {
    let mut rows = numbered(8, |id| row(id, "closed-failed", "broke"));
    rows.extend([row("off", "closed-failed", "(cancelled) no need"), open("busy")]);
    let project = Project::with(family(&rows));
    project.all(&["dismiss t1 --reason old", "fold"]);
    for command in ["status", "digest"] {
        project
            .ok(command)
            .says("\n7 failed and still owed: t0, t2, t3, t4, t5 and 2 more in `famfile list --owed`\n");
    }
    assert_eq!(project.ok("status --json").json()["owed"]["count"], 7);
    assert_eq!(project.ok("list --owed").out.lines().count(), 7);
}

#[test]
fn dismissing_the_last_child_of_a_deleted_file_leaves_an_empty_family() {
    let project = Project::new();
    project.ok("spawn a Work");
    std::fs::remove_file(project.file()).unwrap();
    project.all(&["dismiss a --reason wiped", "check --strict"]);
    assert_eq!(project.family().all_rows().count(), 0);
}

#[test]
fn older_than_takes_a_child_that_only_the_state_folder_knows() {
    let project = Project::new();
    let event = json!({"hook_event_name": "SubagentStart", "session_id": "s1", "agent_id": "a1", "cwd": project.root});
    Ran::of(&mut project.command("hook claude"), event.to_string().as_bytes()).exits(0);
    std::fs::remove_dir_all(project.root.join(".famfile")).unwrap();
    let dismiss = |age: &str| {
        let mut command = project.command(&format!("dismiss --older-than {age} --reason old"));
        Ran::of(command.env("FAMFILE_NOW", "2026-03-20T00:00:00Z"), b"").exits(0)
    };
    dismiss("30d");
    project.run("check --all").exits(2);
    dismiss("7d").says("a1");
    project.ok("check --all --strict");
}
