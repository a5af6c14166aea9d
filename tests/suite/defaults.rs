//! With no flag set, nothing is lost, leaked or wrongly passed.

use serde_json::json;

use crate::support::*;

/// Runs the first command that the row's next step names, as it is printed.
fn take_next_step(project: &Project, id: &str, family: &str) {
    let next = project.ok(&format!("show {id} --json {family}")).json()["next"].as_str().unwrap().to_owned();
    project.ok(next.split('`').nth(1).unwrap().strip_prefix("famfile ").unwrap());
}

#[test]
fn an_unnamed_family_is_never_called_closed_while_a_threads_is_not() {
    let project = Project::with(family(&[open("a")]));
    project.ok("spawn b B --thread night");
    project.ok("close a ok").says("not closed: night").omits("all children closed");
    for words in ["status", "digest", "tree"] {
        project.ok(words).says("doubt").omits("all children closed");
    }
    project.run("check").exits(2).says("famfile check --thread night");
    project.ok("check --file subagents.md").says("all children closed");
    project.ok("lint");
    project.all(&["close b ok --thread night", "check"]);
}

#[test]
fn an_edited_skill_or_plugin_stays_and_the_rest_is_installed() {
    for (host, file) in
        [("claude", ".claude/skills/famfile/SKILL.md"), ("opencode", ".opencode/plugins/famfile.js")]
    {
        let project = Project::in_git();
        project.ok(&format!("install {host}"));
        let edited = project.read(file) + "// mine\n";
        project.write(file, &edited);
        project.ok(&format!("install {host} --mcp")).says("move it away").says("created");
        project.ok(&format!("install {host} --remove")).says("left alone").says("updated");
        assert_eq!(project.read(file), edited);
    }
}

#[test]
fn a_skill_that_an_earlier_release_wrote_is_updated_whatever_its_line_endings() {
    let (project, file) = (Project::in_git(), ".claude/skills/famfile/SKILL.md");
    project.ok("install claude");
    let current = project.read(file);
    project.write(file, include_str!("../../fixtures/installed/0.2/skill.md").replace('\n', "\r\n"));
    project.run("doctor").exits(1).says("SKILL.md is out of date");
    project.ok("install claude");
    assert_eq!(project.read(file), current);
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

#[test]
fn prune_keeps_a_persons_notes() {
    let project = Project::new();
    project.all(&["spawn a A --thread t", "close a ok --thread t"]);
    let file = ".famfile/t/subagents.md";
    project.write(file, project.read(file) + "\n## Notes\n\nStaging is frozen.\n");
    project.ok("prune --older-than 0s").says("someone has written notes").says("removed 0");
    project.ok("prune --older-than 0s --force").says("removed 1");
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
fn progress_past_the_first_attempt_must_name_its_attempt() {
    let project = Project::new();
    project.all(&["spawn a A", "progress a early", "close a no --failed", "retry a again"]);
    project.run("progress a late").exits(1).says("--attempt 2");
    project.ok("progress a reading --attempt 2");
}

#[test]
fn after_an_old_buffer_the_next_step_restores_each_kind_of_ending() {
    let file = ".famfile/t/subagents.md";
    for (steps, state) in [
        (&["close a \"it's 12 rows\""][..], "accepted"),
        (&["close --failed --thread t -- a -1"], "failed"),
        (&["close a half --partial"], "partial"),
        (&["cancel a unneeded"], "cancelled"),
        (&["close a no --failed", "retry a again", "close a yes --attempt 2"], "accepted"),
        (&["submit a done --artifact out.md --evidence 'it ran'"], "submitted"),
    ] {
        let project = Project::new();
        project.write("out.md", "all of it");
        project.ok("spawn a A --thread t");
        let buffer = project.read(file);
        for step in steps {
            project.ok(&if step.contains("--thread") {
                step.to_string()
            } else {
                format!("{step} --thread t")
            });
        }
        let row = || project.ok("list --json --thread t").json()["rows"][0].take();
        let ended = row();
        project.write(file, buffer);
        take_next_step(&project, "a", "--thread t");
        assert_eq!((row(), &ended["state"]), (ended.clone(), &json!(state)));
    }
}

#[test]
fn show_gives_a_child_that_has_left_both_files_from_the_history() {
    let project = Project::new();
    project.ok("spawn a A");
    let buffer = project.text();
    project.all(&["spawn b Audit --parent a", "close b 'two leaks'", "close a fine"]);
    project.write("subagents.md", buffer);
    let shown = project.ok("show b --json").says("as it was last recorded").json();
    assert_eq!([&shown["brief"], &shown["result"], &shown["parent"]], ["Audit", "two leaks", "a"]);
    project.ok("show a --result").says("fine").says("from the history");
    std::fs::remove_file(project.file()).unwrap();
    project.ok("show b --result").says("two leaks");
    project.run("show c").exits(2);
}

#[test]
fn a_claim_with_braces_is_one_claim_as_it_was_typed() {
    let project = Project::new();
    let owns = |words: &str| project.ok(words).json()["rows"][0]["owns"].take();
    assert_eq!(owns("spawn a A --owns 'src/{a,b}.rs,docs' --json"), json!(["src/{a,b}.rs", "docs"]));
    assert_eq!(owns("update a --set 'owns=**/gen/**,x{1,2}' --json"), json!(["**/gen/**", "x{1,2}"]));
    project.run("spawn b B --owns x2").exits(1).says("overlap");
}
