//! Prompts, commands and whole answers are in the state folder, which outlasts whatever happens to the work tree.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const ANSWER: &str = "Found it\n\nThe rest is private.";

/// Sends Claude Code's `event` about the child `id` of the conversation `s`.
fn hook(project: &Project, event: &str, id: &str) -> Ran {
    let payload = json!({
        "session_id": "s", "cwd": project.root, "hook_event_name": event,
        "agent_id": id, "agent_type": "scout", "last_assistant_message": ANSWER,
    });
    Ran::of(&mut project.command("hook claude"), payload.to_string().as_bytes()).exits(0)
}

/// A project in which the child `a` has answered.
fn answered() -> Project {
    let project = Project::new();
    hook(&project, "SubagentStart", "a");
    hook(&project, "SubagentStop", "a");
    project
}

fn wipe(project: &Project) {
    fs::remove_dir_all(project.root.join(".famfile")).unwrap();
}

/// The project's files that have `words`, apart from those in the home folder.
fn holders(project: &Project, words: &str) -> Vec<String> {
    let mut files = project.files();
    files.retain(|name, bytes| !name.starts_with("home/") && String::from_utf8_lossy(bytes).contains(words));
    files.into_keys().collect()
}

fn answer(project: &Project) -> Value {
    project.show("a --result --thread s")["answer"].clone()
}

#[test]
fn an_answer_is_not_in_the_project_and_doctor_says_where_it_is() {
    let project = answered();
    assert_eq!(holders(&project, "is private"), [""; 0]);
    assert_eq!(project.read_private("a.1.md"), ANSWER);
    let folder = project.run("doctor --json").json()["state_folder"].clone();
    let files = files_under(folder["path"].as_str().unwrap().as_ref());
    assert_eq!(folder["bytes"], files.iter().map(|file| file.metadata().unwrap().len()).sum::<u64>());
    assert!(files.contains(&project.private_files("a.1.md")[0]));
}

#[test]
fn an_answer_under_review_is_beside_the_family_for_a_reviewer_with_another_home() {
    let project = Project::new();
    project.ok("init --review --thread s");
    hook(&project, "SubagentStart", "a");
    hook(&project, "SubagentStop", "a");
    fs::remove_dir_all(project.root.join("home")).unwrap();
    assert_eq!(project.show("a --result --thread s")["artifact_contents"], ANSWER);
    project.ok("accept a --thread s");
}

#[test]
fn answers_follow_a_project_that_is_renamed_and_a_copy_leaves_the_originals_alone() {
    let mut project = answered();
    let renamed = project.root.with_file_name("renamed");
    fs::rename(&project.root, &renamed).unwrap();
    project.root = renamed;
    assert_eq!(answer(&project), ANSWER);

    // A copy inside the project shares its home.
    copy_folder(&project.root.join(".famfile"), &project.root.join("copy/.famfile"));
    fs::create_dir(project.root.join("copy/.git")).unwrap();
    let in_copy =
        |words: &str| Ran::of(project.command(words).current_dir(project.root.join("copy")), b"").exits(0);
    in_copy("show a --result --thread s").says("is private");
    in_copy("close a Done --thread s");
    assert_eq!(project.private_files("a.1.md").len(), 2);
    in_copy("show a --result --thread s").says("is private");
    assert_eq!(answer(&project), ANSWER);
}

#[test]
fn after_a_wipe_an_open_child_still_holds_the_gate_until_it_ends() {
    let project = Project::new();
    hook(&project, "SubagentStart", "a");
    wipe(&project);
    project.run("check --all --allow-missing").exits(2).says("`a`");
    project.run("check --thread s --allow-missing").exits(2).says("`a`");
    hook(&project, "SubagentStart", "b");
    project.ok("close b Done --thread s").omits("all children closed");
    project.run("check --thread s").exits(2).says("`a` was open when a hook last recorded it");
    hook(&project, "SubagentStop", "a");
    project.ok("close a Done --thread s").says("all children closed");
    wipe(&project);
    project.ok("check --thread s --allow-missing");
}

#[test]
fn the_doubt_after_a_wipe_can_be_closed_or_dismissed_and_a_new_row_does_not_erase_it() {
    for way_out in ["close a Done", "dismiss a --reason Gone"] {
        let project = Project::new();
        hook(&project, "SubagentStart", "a");
        wipe(&project);
        project.run("spawn a Other --thread s").says("`a`");
        project.ok(&format!("{way_out} --thread s"));
        project.ok("check --thread s --allow-missing");
        project.ok("check --all --allow-missing");
    }
}

#[test]
fn a_row_that_was_closed_without_the_state_folder_hearing_of_it_raises_no_doubt() {
    let project = answered();
    let sandboxed = project
        .command("close a Done --thread s")
        .env("XDG_STATE_HOME", project.root.join(".famfile/.gitignore"))
        .output();
    assert_eq!(String::from_utf8_lossy(&sandboxed.unwrap().stderr), "");
    project.ok("check --thread s");
    fs::remove_file(project.root.join(".famfile/s/subagents.history.jsonl")).unwrap();
    project.ok("check --thread s");
}

#[test]
fn after_a_wipe_an_answer_is_still_shown_until_prune_removes_it() {
    let project = answered();
    project.ok("close a Done --thread s");
    wipe(&project);
    project.ok("show a --result").says("is private");
    project.ok("prune --older-than 36500d").says("removed 0");
    Ran::of(project.command("prune --older-than 1d").env("FAMFILE_NOW", "2100-01-01T00:00:00Z"), b"")
        .says("removed s");
    assert!(project.private_files("a.1.md").is_empty());
}

#[test]
fn without_a_state_folder_the_row_is_recorded_and_the_hook_says_what_was_not_kept() {
    let project = Project::new();
    project.write("home/.local/state", "a file in the way");
    hook(&project, "SubagentStart", "a");
    hook(&project, "SubagentStop", "a").says("cannot keep the whole answer a.1.md in the state folder");
    assert_eq!(project.show("a --thread s")["result"], "Found it");
    assert_eq!(holders(&project, "is private"), [""; 0]);
}

#[test]
fn the_start_of_a_conversation_moves_what_an_earlier_release_kept_for_other_threads() {
    const COMMAND: &str = "grep -rn refund src";
    let project = Project::new();
    copy_folder(&repository().join("fixtures/frozen/0.3"), &project.root.join(".famfile/old"));
    fs::remove_file(project.root.join(".famfile/old/rows.jsonl")).unwrap();
    assert_eq!(holders(&project, COMMAND), [".famfile/old/subagents.kept/a41.receipt.jsonl"]);
    project.run("doctor").says("still inside the project");
    let start = json!({"session_id": "s", "cwd": project.root, "hook_event_name": "SessionStart"});
    Ran::of(&mut project.command("hook claude"), start.to_string().as_bytes()).exits(0);
    assert_eq!(holders(&project, COMMAND), [""; 0]);
    project.ok("show a41 --thread old").says(COMMAND);
    project.run("doctor").omits("still inside the project");
}

#[test]
fn an_import_leaves_alone_a_family_that_is_no_threads() {
    let project = Project::new();
    copy_folder(&repository().join("fixtures/frozen/0.3"), &project.root.join("samples"));
    project.write("home/.claude/projects/none", "");
    project.unchanged("import", 0);
}

#[cfg(unix)]
#[test]
fn pruning_a_copy_leaves_the_text_of_an_original_that_has_moved() {
    let project = Project::new();
    let run = |folder: &str, words: &str| {
        Ran::of(project.command(words).current_dir(project.root.join(folder)), b"")
    };
    fs::create_dir_all(project.root.join("first/.git")).unwrap();
    for event in ["SubagentStart", "SubagentStop"] {
        let payload = json!({
            "session_id": "s", "cwd": project.root.join("first"), "hook_event_name": event,
            "agent_id": "a", "agent_type": "scout", "last_assistant_message": ANSWER,
        });
        Ran::of(&mut project.command("hook claude"), payload.to_string().as_bytes()).exits(0);
    }
    copy_folder(&project.root.join("first"), &project.root.join("copy"));
    fs::rename(project.root.join("first"), project.root.join("renamed")).unwrap();
    run("copy", "cancel a Unwanted --thread s").exits(0);
    run("copy", "prune --older-than 0s --force").exits(0).says("removed 1");
    run("renamed", "show a --result --thread s").exits(0).says("is private");
    fs::remove_dir_all(project.root.join("renamed/.famfile")).unwrap();
    run("renamed", "check --all --allow-missing").exits(2);
}
