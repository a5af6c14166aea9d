//! In GitHub Actions, a child's text stays text.

use std::fs::File;

use crate::support::*;

const HOSTILE: &str = "::error::forged ##[error]forged";

fn in_a_job(project: &Project, words: &str) -> Ran {
    Ran::of(project.command(words).env("GITHUB_ACTIONS", "true"), b"")
}

fn project() -> Project {
    let project = Project::new();
    project.write("answer.txt", format!("{HOSTILE}\n  {HOSTILE}\n"));
    project.ok(&format!("spawn a '{HOSTILE}'"));
    project.ok(&format!("submit a '{HOSTILE}' --artifact answer.txt"));
    project
}

#[test]
fn nothing_that_is_printed_is_a_command() {
    let project = project();
    for words in [
        "check",
        "list",
        "ps --all",
        "tree",
        "report --full",
        "show a --result",
        "show a --json",
        "spawn a Other",
    ] {
        let ran = in_a_job(&project, words).says("forged").omits("##[");
        assert!(!ran.out.lines().chain(ran.err.lines()).any(|line| line.trim().starts_with("::")), "{ran:?}");
    }
}

#[test]
fn json_a_file_and_famfiles_own_annotations_keep_their_meaning() {
    let project = project();
    assert_eq!(in_a_job(&project, "show a --json").json()["brief"], HOSTILE);

    let file = File::create(project.root.join("out.txt")).unwrap();
    project.command("show a --result").env("GITHUB_ACTIONS", "true").stdout(file).status().unwrap();
    assert_eq!(project.read("out.txt"), project.ok("show a --result").says(HOSTILE).out);

    project.write("subagents.md", family(&[row("a", "oepn", "")]));
    in_a_job(&project, "lint --format github").says("::error file=").omits(": :");
}
