//! `ps --follow`, and `ps --watch` in a pipe.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use famfile::testing::{Follow, Follower, Workspace, WorkspaceSettings};

use super::scene::*;
use crate::support::*;

/// What two looks find, as `id from to`. It takes two to be sure of a file that is missing or damaged.
fn changes(follower: &mut Follower) -> Vec<String> {
    let changes = [follower.changes().unwrap(), follower.changes().unwrap()].into_iter().flatten();
    let word = |word: Option<&str>| word.unwrap_or("-").to_owned();
    changes
        .map(|change| {
            [change.id.as_ref().map(famfile::Id::as_str), change.from, change.to].map(word).join(" ")
        })
        .collect()
}

#[test]
fn every_step_is_told_once_however_quick_and_however_made() {
    let project = Project::new();
    at(&project, "t", "09:00", &["spawn old O", "close old Done", "spawn a A"]);
    let workspace = Workspace::current(WorkspaceSettings::default()).unwrap().around(&project.root);
    let mut follower = workspace.run(Follow { everywhere: false }).unwrap();
    assert!(changes(&mut follower).is_empty());

    at(&project, "t", "09:10", &["progress a Half", "submit a Ready", "revise a Again", "fold"]);
    at(&project, "new", "09:20", &["spawn b B", "close b Done"]);
    assert_eq!(
        changes(&mut follower),
        ["a running submitted", "a submitted running", "b - running", "b running accepted"]
    );

    let text = project.read(&path_of("t"));
    project.write(&path_of("t"), "");
    assert!(follower.changes().unwrap().is_empty(), "an editor is saving");
    project.write(&path_of("t"), text.replace("| open |", "| closed-failed |"));
    assert_eq!(changes(&mut follower), ["a running failed"]);

    project.write(&path_of("t"), b"\xff\xfe\xff");
    assert_eq!(changes(&mut follower), ["- closed unknown"]);
    project.write(&path_of("t"), &text);
    assert_eq!(changes(&mut follower), ["- unknown open", "a failed running"]);

    std::fs::remove_dir_all(project.root.join(".famfile")).unwrap();
    assert_eq!(changes(&mut follower), ["a running -"]);
}

#[test]
fn a_watch_in_a_pipe_prints_again_after_a_change() {
    let project = Project::with(family(&[open("a")]));
    let mut watcher = project.command("ps --watch --line").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
    let before = lines.next().unwrap();
    project.ok("submit a Ready");
    let after = lines.next().unwrap();
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert_eq!([before, after], ["1 running", "1 to review"]);
}
