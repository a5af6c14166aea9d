//! The driver in real git, also where it cannot do its work.

use crate::support::*;

fn commit(project: &Project, commands: &[&str]) {
    for command in commands {
        project.ok(command);
    }
    project.git("add -A").exits(0);
    project.git("commit -q -m work").exits(0);
}

/// On `main` every child is closed. The branch `side` has an open one, and `their_tail` after it.
fn diverged(their_tail: &[u8]) -> Project {
    let project = Project::in_git();
    project.write(".gitattributes", "subagents.md conflict-marker-size=12\n");
    commit(&project, &["install git", "spawn a Audit"]);
    project.git("checkout -q -b side").exits(0);
    project.ok("spawn b Count");
    project.write("subagents.md", [project.text().as_bytes(), their_tail].concat());
    commit(&project, &[]);
    project.git("checkout -q main").exits(0);
    commit(&project, &["close a ok"]);
    project
}

fn use_driver(project: &Project, driver: &str) {
    project.git(&format!("config merge.famfile.driver {}", shlex::try_quote(driver).unwrap())).exits(0);
}

#[track_caller]
fn assert_both_sides_are_marked(project: &Project) {
    let text = String::from_utf8_lossy(&std::fs::read(project.file()).unwrap()).into_owned();
    for line in ["<<<<<<<<<<<< ours", "============", ">>>>>>>>>>>> theirs"] {
        assert_eq!(text.lines().filter(|other| *other == line).count(), 1, "{text}");
    }
    assert!(text.contains("| closed | ok |") && text.contains("| b |"), "{text}");
    project.run("check").exits(2);
}

#[test]
fn a_side_that_is_not_text_leaves_both_between_markers() {
    let project = diverged(b"\nCaf\xe9\n");
    project.git("merge side").exits(1).says("theirs:13: the file is not UTF-8");
    assert_both_sides_are_marked(&project);
    assert!(std::fs::read(project.file()).unwrap().windows(4).any(|bytes| bytes == b"Caf\xe9"));
}

#[test]
fn a_driver_that_is_missing_fails_or_is_killed_leaves_both_sides_between_markers() {
    for stand_in in ["no-such-program", "sh -c 'exit 2'", "sh -c 'kill -9 $$'"] {
        let project = diverged(b"");
        use_driver(
            &project,
            &project.git("config merge.famfile.driver").out.trim().replacen("famfile", stand_in, 1),
        );
        project.git("merge side").exits(1);
        assert_both_sides_are_marked(&project);
    }
}

#[test]
fn markers_around_rows_and_prose_have_the_size_that_git_asks_for() {
    let project = diverged(b"\nTheirs.\n");
    // By hand, since the history knows `b` from the other branch and `spawn` would refuse the id.
    project.write("subagents.md", project.text() + &open("b") + "\nOurs.\n");
    commit(&project, &[]);
    project.git("merge side").exits(1);
    assert_eq!(
        project.text().lines().filter(|line| *line == "<<<<<<<<<<<< ours").count(),
        2,
        "{}",
        project.text()
    );
}

#[test]
fn a_plain_driver_finds_a_fold_in_a_pick_and_install_replaces_it() {
    let project = Project::in_git();
    commit(&project, &["install git", "spawn x Audit", "close x ok"]);
    use_driver(&project, "famfile merge --path=%P %O %A %B");
    project.git("checkout -q -b side").exits(0);
    commit(&project, &["close x leak --failed --amend", "fold"]);
    project.git("checkout -q main").exits(0);
    commit(&project, &["update x --brief Renamed"]);
    project.git("cherry-pick side").exits(0);
    assert_eq!([&project.show("x")["brief"], &project.show("x")["result"]], ["Renamed", "leak"]);
    project.ok("install git").says("merge-file");
}

#[test]
fn an_edit_in_the_archive_conflicts_with_an_unfolding_that_would_hide_it() {
    let project = Project::in_git();
    commit(&project, &["install git", "spawn x Audit", "close x ok", "fold"]);
    project.git("checkout -q -b side").exits(0);
    project.write(
        "subagents.archive.md",
        project.read("subagents.archive.md").replace("| ok |", "| see the log |"),
    );
    commit(&project, &[]);
    project.git("checkout -q main").exits(0);
    commit(&project, &["spawn y More --parent x", "close y ok"]);
    project.git("merge side").exits(1);
    assert!(project.read("subagents.archive.md").contains("with both changes)\n=======\n| x |"));
    project.run("check").exits(2);
}

#[test]
fn one_new_id_for_two_jobs_conflicts_whichever_side_has_folded_it() {
    for (we_fold, they_fold) in [(true, false), (false, true), (true, true)] {
        let project = Project::in_git();
        commit(&project, &["install git", "spawn a Audit"]);
        let work = |brief: &str, day: &str, folds: bool| {
            project.all(&[
                &format!("spawn n {brief}"),
                &format!("update n --set spawned_at={day}"),
                "close n ok",
            ]);
            commit(&project, if folds { &["fold"] } else { &[] });
        };
        project.git("checkout -q -b side").exits(0);
        work("Tax", "2026-03-08", they_fold);
        project.git("checkout -q main").exits(0);
        work("Mail", "2026-03-09", we_fold);
        project.git("merge side").exits(1);
        let text = project.read(if we_fold && they_fold { "subagents.archive.md" } else { "subagents.md" });
        let conflict = text.split_once("<<<<<<< ours\n").unwrap().1;
        assert!(conflict.contains("| Mail |") && conflict.contains("| Tax |"), "{text}");
        project.run("check").exits(2);
    }
}

#[test]
fn a_corrected_time_conflicts_with_a_fold_that_would_keep_the_old_one_as_another_child() {
    let project = Project::in_git();
    commit(&project, &["install git", "spawn x Audit", "close x ok"]);
    project.git("checkout -q -b side").exits(0);
    commit(&project, &["fold"]);
    project.git("checkout -q main").exits(0);
    commit(&project, &["update x --set spawned_at=2026-03-08"]);
    project.git("merge side").exits(1);
    project.run("check").exits(2);
}

#[test]
fn a_change_to_a_column_brings_back_no_row_that_the_other_side_folded() {
    let rename: fn(String) -> String = |text| text.replace("| owner |", "| lead |");
    let delete: fn(String) -> String = |text| {
        let without_last_cell =
            |line: &str| match line.strip_suffix('|').and_then(|line| line.rsplit_once('|')) {
                Some((kept, _)) => format!("{kept}|\n"),
                None => format!("{line}\n"),
            };
        text.lines().map(without_last_cell).collect()
    };
    for (edit, folder) in [(rename, "main"), (rename, "side"), (delete, "main"), (delete, "side")] {
        let project = Project::in_git();
        project.write(".gitignore", "*.jsonl\n");
        let start =
            ["install git", "spawn a Audit --set owner=ann", "spawn b Count --set owner=bo", "close a ok"];
        commit(&project, &start);
        project.git("branch side").exits(0);
        for branch in ["side", "main"] {
            project.git(&format!("checkout -q {branch}")).exits(0);
            if branch == folder {
                project.ok("fold");
            } else {
                project.write("subagents.md", edit(project.text()));
            }
            commit(&project, &[]);
        }
        project.git("merge side -m merge").exits(0);
        let family = project.family();
        assert_eq!(family.rows().map(|child| child.id().as_str()).collect::<Vec<_>>(), ["b"]);
        assert_eq!(family.get(&"a".into()).unwrap().cell("owner").as_deref(), Some("ann"));
        assert!(!project.text().contains("owner"));
        project.ok("lint --strict");
    }
}
