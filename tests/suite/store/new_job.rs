//! `init --new`, which files a finished job, and a new file that finds an old archive.

use serde_json::json;

use crate::support::*;

const FILED: &str = "subagents.2026-03-10.md";

fn finish_a_job(project: &Project) {
    project.all(&[
        "init 'Release 4.2'",
        "spawn docs 'Docs for 4.2'",
        "close docs 'no time' --failed",
        "fold",
    ]);
}

fn batch(project: &Project, lines: &str) -> Ran {
    Ran::of(&mut project.command("batch"), lines.as_bytes())
}

#[test]
fn a_filed_job_reads_as_before_and_no_gate_counts_it() {
    let project = Project::new();
    finish_a_job(&project);
    let (text, events) = (project.text(), project.show("docs")["history"].clone());
    project.unchanged("init 'Release 4.3' --new --dry-run", 0).says("+# Sub-agent family — Release 4.3");
    let written = project.ok("init 'Release 4.3' --new --json").json();
    assert_eq!(written["filed"], json!(project.root.join(FILED)));
    assert_eq!(project.read(FILED), text.replace("subagents.archive", "subagents.2026-03-10.archive"));
    assert_eq!(project.ok(&format!("show docs --json --file {FILED}")).json()["history"], events);
    assert!(events.is_array());
    project.unchanged("init 'Release 4.3' --new", 0);
    project.all(&[
        "spawn docs 'Docs for 4.3'",
        "close docs written",
        "check --all --strict",
        "lint --strict .",
    ]);
    project.ok("init 'Release 4.4' --new").says("subagents.2026-03-10-2.md");
}

#[test]
fn it_is_refused_while_a_child_is_open_detached_or_in_doubt() {
    for (row, code) in
        [(open("a"), 1), (row("a", "open", "(pending, detached)"), 1), (row("a", "hm", "x"), 2)]
    {
        Project::with(family(&[row])).unchanged("init Next --new", code);
    }
}

#[test]
fn a_batch_that_is_refused_files_nothing() {
    let project = Project::new();
    finish_a_job(&project);
    let before = project.files();
    batch(&project, "init Next --new\nclose docs ok").exits(2).says("line 2");
    batch(&project, "spawn a Work\ninit Next --new").exits(2).says("must be the first line");
    assert!(project.files() == before);
    batch(&project, "init Next --new\nspawn docs 'Other docs'").exits(0).says(FILED);
    assert_eq!(outline(&project.family()), ["docs:open"]);
}

#[test]
fn what_git_ignored_stays_ignored() {
    let project = Project::in_git();
    project.write(".git/info/exclude", "subagents.md\nhome\n");
    finish_a_job(&project);
    project.ok("init Next --new");
    assert_eq!(project.git("status --porcelain").out, "");
}

#[test]
fn a_new_file_says_that_it_has_found_an_archive() {
    let project = Project::new();
    finish_a_job(&project);
    std::fs::remove_file(project.file()).unwrap();
    project.run("spawn docs 'Docs for 4.3'").exits(1).says("an archive that this file does not link to");
    project.ok("init Next").says("does not link to subagents.archive.md");
    project.ok("fold").says("does not link to");
    project.ok("spawn a Work").omits("does not link to");
}

/// Runs `words` ten minutes after the usual time.
fn later(project: &Project, words: &str) -> Ran {
    Ran::of(project.command(words).env("FAMFILE_NOW", "2026-03-10T09:55:00Z"), b"").exits(0)
}

#[test]
fn the_last_jobs_file_does_not_close_a_child_with_the_same_id_and_brief() {
    let project = Project::new();
    project.all(&["spawn t 'Run tests'", "close t ok"]);
    let last_job = project.text();
    later(&project, "init Two --new");
    later(&project, "spawn t 'Run tests'");
    project.write("subagents.md", last_job);
    project.run("check").exits(2).says("an earlier child");
    // Another write must not take the row for one that was closed by hand.
    project.all(&["spawn u Other", "close u ok"]);
    project.run("check").exits(2);
    project.all(&["close t 'ran again' --amend", "check"]);
}

#[test]
fn a_batch_that_began_a_job_is_safe_to_repeat() {
    let project = Project::new();
    finish_a_job(&project);
    let lines = "init Next --new\nplan a Work\nstart --ready";
    batch(&project, lines).exits(0).says(FILED);
    for step in ["progress a busy", "close a ok"] {
        project.ok(step);
        let before = project.files();
        batch(&project, lines).exits(0).says("nothing was filed");
        assert!(project.files() == before, "after `{step}`");
    }
}

/// Records the start of the child `a1` through a hook, in the thread `s1`.
fn start_through_a_hook(project: &Project) {
    let event = json!({"hook_event_name": "SubagentStart", "session_id": "s1", "agent_id": "a1", "cwd": project.root});
    Ran::of(&mut project.command("hook claude"), event.to_string().as_bytes()).exits(0);
}

#[test]
fn a_family_with_a_hosts_children_is_not_filed() {
    let project = Project::new();
    start_through_a_hook(&project);
    project.ok("close a1 ok --thread s1");
    project.unchanged("init Two --new --thread s1", 1).says("a host has recorded children");
}

#[test]
fn a_change_to_the_last_jobs_row_conflicts_with_the_new_jobs_namesake() {
    let project = Project::in_git();
    project.all(&["install git", "spawn t 'Run tests'", "close t ok"]);
    let commit = || ["add -A", "commit -qm work"].map(|words| project.git(words).exits(0));
    commit();
    project.git("checkout -qb next").exits(0);
    later(&project, "init Two --new");
    later(&project, "spawn t 'Run tests'");
    commit();
    project.git("checkout -q main").exits(0);
    project.ok("update t --set note=x");
    commit();
    project.git("merge next").exits(1);
    let text = project.text();
    let rows: Vec<&str> = text.lines().filter(|line| line.starts_with("| t |")).collect();
    assert_eq!(
        rows.iter().map(|row| (row.contains("| closed |"), row.contains("| x |"))).collect::<Vec<_>>(),
        [(true, true), (false, false)]
    );
}

#[test]
fn within_one_job_a_row_may_be_closed_by_hand_with_an_earlier_time() {
    let project = Project::new();
    project.ok("spawn a 'Work on a'");
    project.write("subagents.md", family(&[closed("a")]));
    project.ok("check");
}
