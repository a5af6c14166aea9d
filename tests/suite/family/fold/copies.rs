//! A live row and an archived row with one id.

use super::ARCHIVE;
use crate::support::*;

/// A family whose archive has the row `folded`, and whose file has the row `live`.
fn with_both(folded: String, live: String) -> Project {
    let project = Project::with(family(&[folded]));
    project.ok("fold");
    project.write("subagents.md", family(&[live]));
    project
}

fn results(project: &Project) -> Vec<String> {
    project.family().all_rows().map(|child| child.result().unwrap_or_default().into_owned()).collect()
}

#[test]
fn unfolding_takes_the_row_and_its_ancestors_out_of_the_archive_and_the_summary() {
    let project =
        Project::with(family(&[closed("a"), closed("b")]) + &section("a", &[closed("a1"), closed("a2")]));
    project.ok("fold");
    project.ok("update a1 --brief New");
    let archive = project.read(ARCHIVE);
    assert_eq!(
        ["a", "a1", "a2", "b"].map(|id| archive.contains(&format!("\n| {id} |"))),
        [false, false, true, true]
    );
    assert!(project.text().contains("2 closed, 0 closed-failed") && !project.text().contains("- a1"));
    assert_eq!(outline(&project.family()), ["a/a1:closed", "a/a2:closed", "a:closed", "b:closed"]);
    project.ok("lint --strict");
}

#[test]
fn unfolding_the_only_folded_row_leaves_no_gap_behind() {
    let project = Project::with(family(&[closed("a")]) + "\n## Notes\n\nMine.\n");
    project.ok("fold");
    let folded = project.text();
    for brief in ["New", "'Work on a'"] {
        project.ok(&format!("update a --brief {brief}"));
        assert!(project.text().contains(".md)\n\n## Notes"), "{}", project.text());
        project.ok("fold");
    }
    assert_eq!(project.text(), folded);
}

#[test]
fn a_newer_live_row_is_the_child_and_a_fold_writes_down_what_only_its_copy_said() {
    let project =
        with_both(row("x", "closed-failed", "a \\| b \\| open <!-- why -->"), row("x", "closed", "amended"));
    for command in ["check --strict", "fold", "check --strict", "lint --strict"] {
        assert_eq!(results(&project), ["amended"]);
        project.ok(command);
    }
    let archive = project.read(ARCHIVE);
    for words in
        ["## Replaced copies\n\n- x had status: closed-failed; ", "a &#124; b &#124; open", "<!-- why -->"]
    {
        assert!(archive.contains(words), "{words} in {archive}");
    }
}

#[test]
fn a_copy_that_says_nothing_of_its_own_is_replaced_without_a_note() {
    let project = with_both(closed("x"), closed("x"));
    let archive = project.read(ARCHIVE);
    project.ok("fold");
    assert_eq!(project.read(ARCHIVE), archive);
}

#[test]
fn an_id_used_again_on_the_same_day_or_with_no_time_is_another_child() {
    for (first, second) in [("2026-03-09", "2026-03-09"), ("", ""), (EARLIER, "09:00")] {
        let review = |time: &str, number: u8, result: &str| {
            format!("| review | {time} | Review {number} | closed | {result} |\n")
        };
        let project = with_both(review(first, 1, "found a bug"), review(second, 2, "clean"));
        assert_eq!(results(&project), ["found a bug", "clean"]);
        project.ok("fold");
        assert_eq!(results(&project), ["found a bug", "clean"]);
        project.ok("update review --result spotless");
        project.ok("fold");
        assert!(
            project.read(ARCHIVE).contains("found a bug") && project.show("review")["result"] == "spotless"
        );
    }
}

#[test]
fn an_open_copy_holds_the_gate_before_a_fold_and_after_it() {
    let project = with_both(closed("x"), closed("x"));
    project.write(ARCHIVE, project.read(ARCHIVE).replace("| closed | ok", "| open | run again"));
    for _ in 0..2 {
        project.run("check").exits(2).says("`x` is not closed here");
        project.ok("fold");
    }
    assert!(project.read(ARCHIVE).contains("| open | run again"));
}

#[test]
fn an_open_copy_holds_the_gate_though_the_live_row_is_detached() {
    let project = with_both(closed("x"), row("x", "open", "(pending, detached)"));
    project.ok("check");
    project.write(ARCHIVE, project.read(ARCHIVE).replace("| closed |", "| open |"));
    project.run("check").exits(1);
}

#[test]
fn a_row_reopened_in_the_archive_can_be_closed() {
    let project = Project::with(family(&[closed("x")]));
    project.ok("fold");
    project.write(ARCHIVE, project.read(ARCHIVE).replace("| closed |", "| open |"));
    project.ok("close x done");
    project.ok("check");
}
