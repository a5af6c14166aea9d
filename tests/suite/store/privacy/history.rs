//! The history keeps text that was taken out of rows, so git ignores it unless it is tracked.

use crate::support::*;

const STATUS: &str = "status --porcelain -uall -- . :!home";

#[test]
fn no_history_is_staged_in_any_folder_or_under_any_name() {
    let project = Project::in_git();
    project.all(&[
        "spawn a Work",
        "spawn a Work --file api/subagents.md",
        "spawn a Work --file 'my [team].md'",
    ]);
    assert_eq!(project.git(STATUS).out, "?? api/subagents.md\n?? \"my [team].md\"\n?? subagents.md\n");
    project.ok("close a Done");
    assert_eq!(project.read(".git/info/exclude").matches("history.jsonl").count(), 2);
}

#[test]
fn a_stash_leaves_the_history_to_vouch_for_the_row_that_it_took() {
    let project = Project::in_git();
    project.all(&["spawn a Work", "close a Done"]);
    project.git("add -A").exits(0);
    project.git("commit -qm Work").exits(0);
    project.ok("spawn b More");
    project.git("stash -u").exits(0);
    project.run("check").exits(2).says("`b` is open in the history");
}

#[test]
fn an_earlier_releases_history_is_ignored_from_the_next_write_and_a_tracked_one_stays_tracked() {
    let project = Project::in_git();
    project.ok("spawn a Work");
    project.write(".git/info/exclude", "");
    project.run("doctor").says("git does not ignore");
    project.ok("close a Done");
    assert_eq!(project.git(STATUS).out, "?? subagents.md\n");

    project.git("add -f subagents.md subagents.history.jsonl").exits(0);
    project.git("commit -qm Work").exits(0);
    project.ok("spawn b More");
    assert_eq!(project.git(STATUS).out, " M subagents.history.jsonl\n M subagents.md\n");
    project.run("doctor").omits("git does not ignore");
}

#[test]
fn what_stands_beside_an_ignored_family_is_ignored_and_doctor_names_what_is_not() {
    let project = Project::in_git();
    project.write(".gitignore", "subagents.md\n");
    project.write("a [b]/keep", "");
    project.all(&["spawn a A --file 'a [b]/subagents.md'", "spawn a A", "close a ok", "fold"]);
    assert_eq!(project.git("status --short -uall").out, "?? .gitignore\n?? \"a [b]/keep\"\n");
    project.write(".gitignore", "");
    project.run("doctor").exits(1).says("a commit would lack the folded rows");
    project.write(".gitignore", "subagents.md\n");
    project.write(".git/info/exclude", "");
    project.run("doctor").exits(1).says("add the line `/subagents.history.jsonl`");
}

#[test]
fn a_thread_is_ignored_in_a_root_that_was_there_and_prune_leaves_nothing_of_it() {
    let project = Project::in_git();
    project.write(".famfile/README", "ours");
    project.all(&["spawn a A --thread t", "close a ok --thread t"]);
    assert_eq!(project.git("status --short -uall").out, "?? .famfile/README\n");
    project.ok("prune --older-than 0s");
    assert!(!project.root.join(".famfile/t").exists());
}
