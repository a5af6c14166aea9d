//! The summary of many folded rows: it accounts for each, stays small, and leaves a person's words alone.

use insta::assert_snapshot;

use crate::support::*;

/// `count` folded rows, of which every twelfth has failed.
fn folded_job(count: usize) -> Project {
    let ending = |n: usize| if n % 12 == 5 { ("closed-failed", "timed out") } else { ("closed", "ok") };
    let rows: Vec<String> = (0..count).map(|n| row(&format!("port_{n}"), ending(n).0, ending(n).1)).collect();
    let project = Project::with(family(&rows));
    project.ok("fold");
    project
}

fn summary(project: &Project) -> String {
    let text = project.text();
    text[text.find("## Completed").unwrap()..].to_owned()
}

#[test]
fn past_eight_rows_only_owed_failures_get_a_bullet() {
    let project = folded_job(42);
    project.all(&[
        "spawn a3f9c21e07 'Audit the web, and its open dependencies'",
        "close a3f9c21e07 fine",
        "spawn spare Spare",
        "cancel spare 'not needed'",
        "dismiss port_5 --redone-by port_6",
        "dismiss port_17 --reason 'out of scope'",
        "fold",
        "lint --strict",
    ]);
    assert_snapshot!(summary(&project));
}

#[test]
fn a_long_job_keeps_the_owed_and_the_newest_within_the_limits() {
    for count in [200, 3000, 9000] {
        let project = folded_job(count);
        let summary = summary(&project);
        assert!(summary.len() <= 4096 && summary.lines().count() <= 20, "{summary}");
        assert!(summary.contains(&format!("port_{}", (count - 6) / 12 * 12 + 5)), "{summary}");
        assert_eq!(summary.contains("famfile list"), count > 200, "{summary}");
        project.ok("lint --strict");
    }
}

#[test]
fn a_list_that_a_formatter_has_wrapped_is_still_written_over() {
    let project = folded_job(30);
    let plain = folded_job(30);
    let wrapped = project.text().replace(", port_1", ",\n  port\\_1").replace("rows: [", "rows:\n[");
    project.write("subagents.md", wrapped.replace("\n- ", "\n* "));
    for project in [&project, &plain] {
        project.all(&["lint --strict", "spawn last Last", "close last ok", "fold"]);
    }
    assert_eq!(summary(&project), summary(&plain));
}

#[test]
fn a_list_with_a_persons_words_stays() {
    let project = folded_job(30);
    project.write("subagents.md", project.text().replace("port_3,", "port_3 (ask about this one),"));
    project.all(&["spawn last Last", "close last ok", "fold", "check"]);
    assert_snapshot!(summary(&project));
}

#[test]
fn two_branches_that_each_fold_merge_into_one_summary() {
    let project = Project::in_git();
    project.write("subagents.md", family(&numbered(12, closed)));
    project.all(&["install git", "spawn bad Bad", "close bad broke --failed", "fold"]);
    project.write("subagents.md", project.text().replace("rows: [", "rows:\n["));
    let commit = || ["add -A", "commit -qm work"].map(|words| project.git(words).exits(0));
    commit();
    project.git("checkout -qb other").exits(0);
    project.all(&["spawn theirs Theirs", "close theirs ok", "dismiss bad --reason old", "fold"]);
    commit();
    project.git("checkout -q main").exits(0);
    project.all(&["spawn ours Ours", "close ours ok", "fold"]);
    commit();
    project.git("merge other").exits(0);
    project.all(&["check --strict", "fold", "lint --strict"]);
    assert_snapshot!(summary(&project));
}

#[test]
fn a_failure_is_owed_again_once_the_row_that_redid_it_has_failed() {
    let project = folded_job(10);
    project.all(&["dismiss port_5 --redone-by port_6", "fold"]);
    project.all(&["close port_6 wrong --failed --amend", "fold", "lint --strict"]);
    let owed = summary(&project);
    assert!(owed.contains("- port_5 (closed-failed)") && !owed.contains("Failed and redone"), "{owed}");
    project.all(&["close port_6 ok --amend", "fold", "lint --strict"]);
    assert!(summary(&project).contains("Failed and redone (1): port_5 by port_6"));
}
