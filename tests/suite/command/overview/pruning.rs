//! `prune`.

use std::fs::{self, File};

use super::scene::*;
use crate::support::*;

const OLD: &str = "2026-01-05";
const PRUNE: &str = "prune --older-than 30d";

fn finished(project: &Project, thread: &str) {
    at(project, thread, OLD, &["spawn a Work", "close a Done", "fold"]);
}

/// Each family that is kept, as `thread reason`.
fn kept(project: &Project, flags: &str) -> Vec<String> {
    let answer = project.ok(&format!("{PRUNE} --json {flags}")).json();
    let words = |kept: &serde_json::Value| format!("{} {}", kept["thread"], kept["reason"]).replace('"', "");
    answer["kept"].as_array().unwrap().iter().map(words).collect()
}

fn folders(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(project.root.join(".famfile")).unwrap().map(Result::unwrap);
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.retain(|name| name != ".gitignore");
    names.sort();
    names
}

#[test]
fn force_overrides_only_open_rows_and_claims() {
    let project = Project::new();
    at(&project, "claim", OLD, &["spawn a Work --owns src", "close a Broke --failed"]);
    at(&project, "detached", OLD, &["spawn a Work", "detach a"]);
    for thread in ["bytes", "done", "doubt", "edited", "queued"] {
        finished(&project, thread);
    }
    project.write(&path_of("bytes"), b"\xff\xfe\xff");
    project.write(&path_of("doubt"), family(&[row("a", "oepn", "")]).replace("2026-03-10", OLD));
    project.write(".famfile/queued/subagents.kept/queue/queued-1.json", "");
    for (thread, time) in [("bytes", OLD), ("doubt", OLD), ("edited", "09:00")] {
        touch(&project.root.join(path_of(thread)), time);
    }
    project.ok(&format!("{PRUNE} --force --dry-run")).says("would remove 3, kept 3, 1 not old enough");
    assert_eq!(folders(&project).len(), 7);
    assert_eq!(
        kept(&project, ""),
        ["bytes unreadable", "claim claim", "detached open", "doubt doubt", "queued doubt"]
    );
    assert_eq!(kept(&project, "--force"), ["bytes unreadable", "doubt doubt", "queued doubt"]);
    assert_eq!(folders(&project), ["bytes", "doubt", "edited", "queued"]);
}

#[test]
fn an_event_that_waits_for_a_family_to_be_made_is_kept_and_named() {
    let project = Project::new();
    project.write(".famfile/early/subagents.kept/queue/queued-1.json", "");
    assert_eq!(kept(&project, "--force"), ["early doubt"]);
}

#[test]
fn all_that_hooks_kept_goes_and_a_persons_files_stay() {
    let project = Project::new();
    for thread in ["clean", "shared"] {
        Conversation(&project, thread).start(OLD, "a", "Work");
        Conversation(&project, thread).deliver(OLD, "a", ANSWER);
        fs::create_dir_all(project.root.join(format!(".famfile/{thread}/subagents.kept/queue"))).unwrap();
    }
    project.write(".famfile/shared/plan.md", "mine");
    project.write(".famfile/shared/subagents.kept/remarks.txt", "mine");
    project.ok(PRUNE).says("but not plan.md, remarks.txt\n");
    assert_eq!(folders(&project), ["shared"]);
    assert_eq!(project.read(".famfile/shared/subagents.kept/remarks.txt"), "mine");
    assert!(threads(&project, "--all").is_empty());
}

#[cfg(unix)]
#[test]
fn no_link_is_followed_and_the_projects_own_family_stays() {
    let project = Project::new();
    let link = |from: &str, to: &str| {
        fs::rename(project.root.join(from), project.root.join(to)).unwrap();
        std::os::unix::fs::symlink(project.root.join(to), project.root.join(from)).unwrap();
    };
    for thread in ["file", "folder", "history", "own"] {
        finished(&project, thread);
    }
    link(&path_of("file"), "file.md");
    link(".famfile/folder", "folder");
    link(".famfile/history/subagents.history.jsonl", "history.jsonl");
    std::os::unix::fs::symlink(project.root.join(path_of("own")), project.file()).unwrap();
    assert_eq!(kept(&project, "--force"), ["file link", "folder link", "own own-family"]);
    for path in ["file.md", "folder/subagents.md", "history.jsonl", "subagents.md"] {
        assert!(project.root.join(path).exists(), "{path}");
    }
    finished(&project, "behind");
    link(".famfile", "root");
    assert!(kept(&project, "").contains(&"behind link".to_owned()));
    project.run(&format!("{PRUNE} --file subagents.md")).exits(2).says("not a thread's family");
}

#[test]
fn a_family_that_a_writer_holds_stays_and_the_others_go() {
    let project = Project::new();
    finished(&project, "free");
    finished(&project, "held");
    let lock = File::create(project.root.join(".famfile/held/.subagents.md.lock")).unwrap();
    lock.lock().unwrap();
    project.run(&format!("{PRUNE} --lock-timeout 20ms")).exits(2).says("removed free").says("held the lock");
    assert_eq!(threads(&project, "--all"), ["held"]);
}

#[test]
fn a_named_thread_is_the_only_one_removed_and_an_age_needs_its_unit() {
    let project = Project::new();
    finished(&project, "one");
    finished(&project, "two");
    project.run("prune --older-than 30").exits(2).says("unit");
    project.ok(&format!("{PRUNE} --thread two"));
    assert_eq!(folders(&project), ["one"]);
}
