//! Inputs of planned rows: when a row may start, and what a changed input means.

use serde_json::json;

use crate::support::*;

const CHAIN: &str = "plan a A\nplan b B --after a\nplan c C --after b\n\
    start a\nsubmit a A --artifact a.md --evidence e\naccept a\nstart b\nsubmit b B --artifact b.md --evidence e\naccept b\n";

#[test]
fn a_changed_input_further_back_warns_or_under_review_refuses() {
    for (opening, code) in [("", 0), ("init --review\n", 1)] {
        let project = after_batch(&format!("{opening}{CHAIN}"));
        project.write("a.md", "changed");
        project.ok("status").says("b: the artifact of its input a");
        project.run("start c").exits(code).says("a.md has changed");
    }
}

#[test]
fn work_on_an_earlier_attempt_of_an_input_stays_flagged_until_it_is_redone() {
    let project = after_batch(&format!("init --review\n{CHAIN}"));
    project.ok("fold");
    project.ok("retry a again").omits("retried a, b");
    project.unchanged("start c", 1);
    batch(&project, "submit a A2 --artifact a.md --evidence e --attempt 2\naccept a")
        .exits(0)
        .omits("now ready");
    std::fs::remove_file(project.root.join("subagents.history.jsonl")).unwrap();
    project.unchanged("start c", 1).says("b was built on an earlier attempt of a");
    assert_eq!(project.ok("status --json").json()["outdated"].as_array().unwrap().len(), 2);
    batch(&project, "retry b redo\nsubmit b B2 --artifact b.md --evidence e --attempt 2\naccept b")
        .exits(0)
        .says("now ready: c");
}

#[test]
fn a_batch_sees_that_an_earlier_line_has_run_an_input_again() {
    let project = after_batch(&format!("{CHAIN}\nplan d D --after b"));
    batch(&project, "start c\nretry a again\nstart d")
        .exits(0)
        .says("d: its input b was built on an earlier attempt");
}

#[test]
fn each_changed_input_is_named() {
    let project = after_batch(
        "spawn a A\nspawn b B\nsubmit a A --artifact a.md\nsubmit b B --artifact b.md\naccept a b\nplan c C --after a,b",
    );
    project.write("a.md", "changed");
    project.write("b.md", "changed");
    project.ok("start c").says("a.md has changed").says("b.md has changed");
}

#[test]
fn accepted_inputs_that_a_hand_edit_has_joined_in_a_circle_let_a_row_start() {
    let rows =
        "| a | A | closed | ok | b |\n| b | B | closed | ok | a |\n| c | C | open | (allocated) | a |\n";
    let project =
        Project::with(format!("{HEAD}| id | brief | status | result | after |\n|-|-|-|-|-|\n{rows}"));
    project.ok("start c").says("started c");
}

#[test]
fn a_row_whose_input_failed_is_not_told_to_wait() {
    let project = after_batch("spawn a A\nplan b B --after a\nclose a broke --failed");
    assert_eq!(
        project.show("b")["next"],
        "the input a is failed, so `famfile retry a REASON`, or else `cancel` what is stuck"
    );
}

#[test]
fn start_waits_for_accepted_and_unchanged_inputs() {
    let project = after_commands(&[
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
    let project = after_commands(&["plan a Work", "plan b Next --after a", "plan c Last --after b"]);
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
fn rows_that_wait_for_each_other_are_a_lint_error_and_are_stuck() {
    let project = Project::new();
    batch(&project, "plan a A\nplan b B --after a\nplan c C --after b\n").exits(0);
    project.write("subagents.md", project.text().replace("(planned) | |", "(planned) | b |"));
    assert_eq!(project.rules(""), ["input-cycle"]);
    project.run("lint").exits(1);
    assert_eq!(project.ok("start --ready --json").json()["stuck"], json!(["a", "b", "c"]));
    project.run("wait").exits(1).says("stuck: a, b, c; a, b wait for each other");
    assert_eq!(project.ok("ps --json").json()["tally"]["stuck"], 3);
    project.all(&["update a --set after=", "lint", "start a"]);
}
