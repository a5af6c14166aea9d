//! Review that cannot be gone round, inputs that stay true, and claims that stay held.

use serde_json::json;

use crate::planning::batch;
use crate::support::*;

fn project(lines: &str) -> Project {
    let project = Project::new();
    for id in ["a", "b"] {
        project.write(&format!("{id}.md"), "report");
    }
    batch(&project, lines).exits(0);
    project
}

#[test]
fn only_the_candidate_that_was_read_is_accepted() {
    let project = project("spawn a A\nsubmit a Done --artifact a.md");
    let candidate = || project.show("a")["candidate"].as_str().unwrap().to_owned();
    for swap in ["submit a Other", "update a --result Third", "submit a Third --artifact b.md"] {
        let read = candidate();
        project.ok(swap);
        project.unchanged(&format!("accept a --candidate {read}"), 1).says("not the candidate");
    }
    let accept = format!("accept a --candidate {} --evidence 'ran it'", candidate());
    project.ok(&accept);
    project.unchanged(&accept, 0);
    assert_eq!(project.show("a")["history"].as_array().unwrap().last().unwrap()["evidence"], "ran it");
}

#[test]
fn the_assigned_reviewer_alone_accepts() {
    let project = Project::with(format!(
        "{HEAD}| id | brief | status | reviewer |\n|-|-|-|-|\n| x | X | open | mine |\n"
    ));
    project.ok("close x ok");
    project.ok("spawn a A --reviewer lead");
    project.unchanged("close a ok", 1).says("famfile accept a --by lead");
    project.unchanged("update a --set assigned_reviewer=", 1);
    project.ok("submit a Done");
    for way_round in [
        "accept a",
        "accept a --by other",
        "update a --set assigned_reviewer=other",
        "spawn a A --reviewer other",
    ] {
        project.unchanged(way_round, 1);
    }
    project.ok("accept a --by lead");
    assert_eq!(project.show("a")["assigned_reviewer"], "lead");
}

#[test]
fn under_review_nothing_is_accepted_without_an_artifact() {
    let project =
        project("init --review\nspawn a A\nlost a gone\nreconcile a --as submitted --evidence seen");
    project.unchanged("accept a", 1).says("without an artifact").says("famfile submit a");
}

const CHAIN: &str = "plan a A\nplan b B --after a\nplan c C --after b\n\
    start a\nsubmit a A --artifact a.md --evidence e\naccept a\nstart b\nsubmit b B --artifact b.md --evidence e\naccept b\n";

#[test]
fn a_changed_input_further_back_warns_or_under_review_refuses() {
    for (opening, code) in [("", 0), ("init --review\n", 1)] {
        let project = project(&format!("{opening}{CHAIN}"));
        project.write("a.md", "changed");
        project.ok("status").says("b: the artifact of its input a");
        project.run("start c").exits(code).says("a.md has changed");
    }
}

#[test]
fn work_on_an_earlier_attempt_of_an_input_stays_flagged_until_it_is_redone() {
    let project = project(&format!("init --review\n{CHAIN}"));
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
    let project = project(&format!("{CHAIN}\nplan d D --after b"));
    batch(&project, "start c\nretry a again\nstart d")
        .exits(0)
        .says("d: its input b was built on an earlier attempt");
}

#[test]
fn each_changed_input_is_named() {
    let project = project(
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
    let project = project("spawn a A\nplan b B --after a\nclose a broke --failed");
    assert_eq!(
        project.show("b")["next"],
        "the input a is failed, so `famfile retry a REASON`, or else `cancel` what is stuck"
    );
}

#[test]
fn a_retry_has_no_worker_until_one_is_named_and_a_revision_keeps_its_own() {
    let project = project("plan a A\nstart a --worker w1\nsubmit a Done\nrevise a More");
    assert_eq!(project.show("a")["worker"], "w1");
    batch(&project, "close a broke --failed --attempt 2\nretry a safe").exits(0);
    assert_eq!(project.show("a")["worker"], json!(null));
}

#[test]
fn work_that_may_still_be_active_keeps_its_claim() {
    let project = project(
        "spawn a A --owns src/net\nlost a gone\nspawn p P --owns db\nspawn k K --parent p\nclose p ok\nplan q Q --owns db",
    );
    for way_round in [
        "update a --set owns=",
        "update a --set owns=src/net/tcp.rs",
        "update p --set owns=",
        "start q",
        "spawn r R --owns db/x",
    ] {
        project.unchanged(way_round, 1);
    }
    project.ok("update a --set owns=src");
    project.ok("close k ok").says("now ready: q");
}

#[test]
fn a_correction_that_goes_round_nothing_is_allowed() {
    let project = project(
        "init --review\nplan p P --reviewer r\nspawn a A --reviewer r --owns src\nspawn b B --reviewer r\n\
         submit b Done --artifact b.md --evidence e",
    );
    project.unchanged("update a --set assigned_reviewer=", 1);
    for correction in [
        "update p --set assigned_reviewer=",
        "update a --set assigned_reviewer=s",
        "update a --set owns=src/net",
        "update b --set note=slow",
        "accept b --by r",
        "update b --set assigned_reviewer=",
    ] {
        project.ok(correction);
    }
}

#[test]
fn a_claim_means_the_same_from_any_folder_and_follows_gits_word_on_case() {
    let project = project("spawn a A --owns 'src/*.{rs,toml}'");
    let mut from_outside = project.command("spawn b B --owns");
    from_outside
        .arg(project.root.join("src/main.rs"))
        .arg("--file")
        .arg(project.file())
        .current_dir(project.root.parent().unwrap());
    Ran::of(&mut from_outside, b"").exits(1).says("overlap the claim of a");
    project.ok("spawn c C --owns src/notes.md");
    project.write(".git/config", "[core]\n\tignorecase = true\n");
    project.unchanged("spawn d D --owns SRC/Main.rs", 1);
}

#[test]
fn the_same_work_twice_is_noticed_however_it_is_spelt_and_once_it_is_folded() {
    let project = project(
        "spawn a 'Audit web'\nspawn b 'Audit api'\nclose b ok\nspawn c 'Audit db'\nclose c no --failed",
    );
    project.ok("fold");
    project.ok("spawn d 'audit  WEB.'").says("a is open with the same brief");
    project.ok("spawn e 'audit: API'").says("b is accepted with the same brief");
    project.ok("spawn f 'Audit db'").omits("same brief");
}

#[test]
fn a_folded_subtree_cannot_be_moved_past_the_limit_of_depth() {
    let chain = |name: &str| {
        (1..200).map(|n| format!("spawn {name}{n} W --parent {name}{}\n", n - 1)).collect::<String>()
    };
    let project =
        project(&format!("spawn x0 X\nspawn y0 Y\n{}{}cancel x0 moot --scope all", chain("x"), chain("y")));
    project.ok("fold");
    project.unchanged("update x0 --parent y199", 2).says("limit of 256");
}
