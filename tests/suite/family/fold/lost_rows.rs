//! The summary as a witness to an archive that lacks rows.

use super::ARCHIVE;
use crate::support::*;

/// A repository in which one fold is committed, and a second, of `b` and the failure `c`, is not.
fn folded_twice() -> Project {
    let project = Project::in_git();
    project.write(".gitignore", "*.jsonl\n");
    project.write("subagents.md", family(&[closed("a")]));
    project.all(&["install git", "fold"]);
    project.git("add -A").exits(0);
    project.git("commit -q -m first").exits(0);
    project.all(&["spawn b Count", "close b fine", "spawn c Pay", "close c broke --failed", "fold"]);
    project
}

#[test]
fn no_write_fix_or_fold_hides_that_the_archive_lacks_rows() {
    let project = folded_twice();
    project.git(&format!("checkout {ARCHIVE}")).exits(0);
    insta::assert_snapshot!("lost-rows", project.run("check --all").exits(2).out);
    project.unchanged("lint --fix", 1);
    project.all(&["spawn d Sort", "close d fine --max-lines 5", "close a again --amend"]);
    project.unchanged("fold", 2);
    project.run("check").exits(2);

    project.write(
        "subagents.md",
        project.text().replace("2 closed, 1 closed-failed", "1 closed, 0 closed-failed"),
    );
    project.all(&["fold", "check"]);
}

#[test]
fn an_archive_with_as_many_rows_and_fewer_failures_is_a_doubt() {
    let project = Project::with(family(&[closed("a")]));
    project.ok("fold");
    let archive = project.read(ARCHIVE);
    project.all(&["close a broke --amend --failed", "fold"]);
    project.write(ARCHIVE, archive);
    project.write("subagents.md", project.text().replace("- a (closed-failed): Work on a — broke\n", ""));
    project.run("check").exits(2);
}

#[test]
fn a_row_that_is_moved_back_by_hand_is_not_lost() {
    let project = Project::with(family(&[closed("a"), row("b", "closed-failed", "broke")]));
    project.ok("fold");
    let archive = project.read(ARCHIVE);
    let kept: String = archive.split_inclusive('\n').filter(|line| !line.starts_with("| b |")).collect();
    project.write(ARCHIVE, kept);
    project.run("check").exits(2);
    project.write("subagents.md", project.text().replace(HEADER, &format!("{HEADER}{}", open("b"))));
    project.run("check").exits(1);
}

#[test]
fn a_row_that_is_reopened_in_the_archive_is_not_lost() {
    for status in ["closed", "closed-failed"] {
        let project = Project::with(family(&[row("a", "closed-failed", "broke"), row("b", status, "ended")]));
        project.ok("fold");
        project
            .write(ARCHIVE, project.read(ARCHIVE).replace(&format!("{status} | ended"), "open | (pending)"));
        project.run("check").omits("all children closed").omits("the summary");
    }
}

#[test]
fn a_live_row_that_the_summary_does_not_name_makes_up_for_no_lost_one() {
    let project = Project::with(family(&[closed("a")]));
    project.all(&["fold", "spawn b Count", "close b fine"]);
    let archive = project.read(ARCHIVE);
    project.write(
        ARCHIVE,
        archive.split_inclusive('\n').filter(|line| !line.starts_with("| a |")).collect::<String>(),
    );
    project.run("check").exits(2).says("the archive has only 0");
}

#[test]
fn a_bullet_with_a_note_under_it_contradicts_the_archive_too() {
    let project = Project::with(family(&[closed("a")]));
    project.ok("fold");
    project.write(
        "subagents.md",
        project.text().replace("- a (closed)", "- a (closed-failed)") + "  It broke later.\n",
    );
    assert_eq!(project.rules("--allow stale-summary"), ["archive-mismatch"]);
}

#[test]
fn the_hooks_before_a_commit_catch_an_archive_that_is_not_staged() {
    let project = folded_twice();
    project.ok("lint subagents.md");
    project.git("add subagents.md").exits(0);
    // pre-commit puts unstaged changes aside while its hooks run. A plain hook of git's does not.
    for is_put_aside in [false, true] {
        if is_put_aside {
            project.git("stash -q --keep-index").exits(0);
        }
        for hook in ["lint", "lint --fix"] {
            let rule = if is_put_aside { "[archive-mismatch]" } else { "[untracked-archive]" };
            project.unchanged(&format!("{hook} subagents.md"), 1).says(rule);
        }
    }
    project.git(&format!("checkout stash -- {ARCHIVE}")).exits(0);
    project.ok("lint subagents.md");
}

#[test]
fn the_hooks_before_a_commit_catch_an_old_archive_that_is_staged_alone() {
    let project = folded_twice();
    project.git(&format!("checkout HEAD -- {ARCHIVE}")).exits(0);
    for hook in ["lint", "lint --fix"] {
        project.unchanged(&format!("{hook} {ARCHIVE}"), 1).says("[archive-mismatch]");
    }
}

#[test]
fn a_merge_keeps_the_doubt_of_a_side_that_left_its_archive_out() {
    let project = folded_twice();
    project.git(&format!("checkout {ARCHIVE}")).exits(0);
    project.git("checkout -q -b side").exits(0);
    project.git("commit -q -a -m second").exits(0);
    project.git("checkout -q main").exits(0);
    project.all(&["spawn d Sort", "close d fine", "fold"]);
    project.git("commit -q -a -m third").exits(0);
    project.git("merge side -m merge").exits(0);
    assert!(project.rules("").contains(&"archive-mismatch".to_owned()), "{}", project.text());
}
