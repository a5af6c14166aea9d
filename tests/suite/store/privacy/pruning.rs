//! `prune` removes only what famfile wrote, and what it removes stays away.

use crate::support::*;

const FAMILY: &str = ".famfile/t/subagents.md";
const ARCHIVE: &str = ".famfile/t/subagents.archive.md";

fn prune(project: &Project, flags: &str) -> Ran {
    let mut command = project.command(&format!("prune --older-than 30d {flags}"));
    Ran::of(command.env("FAMFILE_NOW", "2100-01-01T00:00:00Z"), b"").exits(0)
}

/// A thread with `folded` rows in its archive, and rows in the file that many kinds of step have written.
fn finished(folded: usize) -> Project {
    let project = Project::new();
    let old: String = (0..folded).map(|n| format!("spawn old{n} Old{n}\nclose old{n} Fine\n")).collect();
    let new = "spawn a Work --role scout\nspawn b Below --parent a\nclose b Broke --failed\nretry b Again\nclose b Broke --failed --attempt 2\n\
               dismiss b --reason Needless\nclose a Done\nplan c Later --after a\ncancel c Unwanted\n";
    Ran::of(&mut project.command("batch --thread t"), old.as_bytes()).exits(0);
    project.ok("fold --thread t");
    Ran::of(&mut project.command("batch --thread t"), new.as_bytes()).exits(0);
    project
}

#[test]
fn a_family_that_only_commands_wrote_goes() {
    for folded in [1, 30] {
        prune(&finished(folded), "").says("removed 1, kept 0");
    }
}

#[test]
fn whatever_a_person_added_keeps_the_family_until_force() {
    let edits = [
        (FAMILY, "| closed |", "| closed (legal wants this) |"),
        (FAMILY, "| Done |", "| Done <!-- ask first --> |"),
        (FAMILY, "| Done |", "| Done | a cell too many |"),
        (FAMILY, "| Done |", "| Done, but I checked it myself |"),
        (FAMILY, "| Work |", "| Work on the old API |"),
        (FAMILY, "| role |", "| my notes |"),
        (FAMILY, "## Children\n", "## Children\n\nTo roll back, run X.\n"),
        (FAMILY, "**Parent (you)**: t", "**Parent (you)**: t (on call)"),
        (FAMILY, "Fine", "Fine, but slow"),
        (FAMILY, "archive.md)", "archive.md) Keep these."),
        (FAMILY, "## Completed (summary)\n", "## Completed (summary)\n\nTo roll back, run X.\n"),
        (ARCHIVE, "\n| id", "\nTo roll back, run X.\n\n| id"),
        (ARCHIVE, "| closed |", "| closed (legal wants this) |"),
    ];
    for (file, old, new) in edits {
        let project = finished(1);
        assert!(project.read(file).contains(old), "{old}:\n{}", project.read(file));
        project.write(file, project.read(file).replacen(old, new, 1));
        let kept = prune(&project, "--json").json()["kept"][0]["reason"].clone();
        assert!(kept == "notes" || kept == "doubt" && new.contains("too many"), "{new}: {kept}");
        if kept == "notes" {
            prune(&project, "--force").says("removed 1");
        }
    }
}

#[test]
fn an_amendment_a_title_and_a_row_that_the_history_does_not_know_keep_a_family() {
    const IMPORTED: &str = ".famfile/7c1f02ab/subagents.md";
    let reason_after = |edit: &dyn Fn(&Project)| {
        let project = Project::new();
        project.keep_the_example_session();
        project.ok("import");
        edit(&project);
        prune(&project, "--json").json()["kept"][0]["reason"].clone()
    };
    assert_eq!(reason_after(&|_| {}), serde_json::Value::Null);
    assert_eq!(
        reason_after(&|project| drop(project.ok("close a41 Wrong --amend --thread 7c1f02ab"))),
        "notes"
    );
    let retitle =
        |project: &Project| project.write(IMPORTED, project.read(IMPORTED).replacen(" — ", " — Keep: ", 1));
    assert_eq!(reason_after(&retitle), "notes");
    let forget = |project: &Project| project.write(".famfile/7c1f02ab/subagents.history.jsonl", "");
    assert_eq!(reason_after(&forget), "notes");
}

#[test]
fn a_pruned_conversation_comes_back_only_if_it_goes_on() {
    let project = Project::new();
    project.keep_the_example_session();
    project.ok("import");
    prune(&project, "--force").says("removed 1");
    assert!(project.private_files("owner.json").is_empty());

    // This writes each file anew, as a restore from a backup would.
    project.keep_the_example_session();
    project.ok("import").says("left out 1 conversation that `prune` removed");
    project.run("doctor").omits("no hook recorded");
    assert_eq!(project.ok("ps --all --json").json()["families"], serde_json::json!([]));

    let session = "home/.claude/projects/session/7c1f02ab.jsonl";
    project
        .write(session, project.read(session) + "{\"type\":\"user\",\"message\":{\"content\":\"Go on\"}}\n");
    project.ok("import").says("added 5 rows");
}

#[test]
fn prune_keeps_a_persons_notes() {
    let project = Project::new();
    project.all(&["spawn a A --thread t", "close a ok --thread t"]);
    let file = ".famfile/t/subagents.md";
    project.write(file, project.read(file) + "\n## Notes\n\nStaging is frozen.\n");
    project.ok("prune --older-than 0s").says("someone has written notes").says("removed 0");
    project.ok("prune --older-than 0s --force").says("removed 1");
}
