//! Review: what a submission needs, who may accept it, and that it cannot be gone round.

use crate::support::*;

#[test]
fn only_the_candidate_that_was_read_is_accepted() {
    let project = after_batch("spawn a A\nsubmit a Done --artifact a.md");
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
        after_batch("init --review\nspawn a A\nlost a gone\nreconcile a --as submitted --evidence seen");
    project.unchanged("accept a", 1).says("without an artifact").says("famfile submit a");
}

#[test]
fn a_correction_that_goes_round_nothing_is_allowed() {
    let project = after_batch(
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
fn a_submission_that_replaced_another_is_accepted_only_by_its_candidate() {
    let project = Project::new();
    project.all(&[
        "spawn a A",
        "submit a first",
        "submit a first",
        "revise a again",
        "submit a second --attempt 2",
    ]);
    project.ok("accept a --dry-run");
    project.ok("submit a third --attempt 2");
    let candidate = project.ok("show a --json").json()["candidate"].as_str().unwrap().to_owned();
    project.run("accept a").exits(1).says(&format!("famfile accept a --candidate {candidate}"));
    take_next_step(&project, "a", "");
    project.ok("check");
}

#[test]
fn review_wants_an_artifact_and_evidence_and_an_unchanged_file() {
    let project = after_commands(&["init --review", "spawn a Work"]);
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
    let project = after_commands(&[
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
    let project = after_commands(&[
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

#[cfg(unix)]
#[test]
fn an_artifact_outside_the_project_is_never_opened() {
    let project = after_commands(&["spawn a Work"]);
    project.write("../secret.txt", "private words");
    std::os::unix::fs::symlink("../secret.txt", project.root.join("link.txt")).unwrap();
    for path in ["../secret.txt", "link.txt", ".git"] {
        project.unchanged(&format!("submit a ok --artifact {path}"), 1);
        project.ok(&format!("update a --set artifact={path}"));
        project.ok("show a --result").omits("private words");
    }
}
