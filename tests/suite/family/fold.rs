//! Folding, the archive and the summary.

mod copies;
mod lost_rows;
mod summary;

use serde_json::json;

use crate::markdown::reading::TREE;
use crate::support::*;

const ARCHIVE: &str = "subagents.archive.md";

#[test]
fn a_write_past_the_limit_folds_the_oldest_rows_to_three_quarters() {
    let oldest = closed("oldest").replace(EARLIER, "2026-03-01T00:00:00Z");
    let project = Project::with(family(&[numbered(69, closed), vec![oldest]].concat()));
    project.ok("spawn eighty Work").omits("folded");
    project.ok("spawn past Other").says("folded");
    assert_eq!(project.text().lines().count(), 60);
    assert_eq!(
        [project.show("oldest"), project.show("t0"), project.show("t68")].map(|row| row["archived"] == true),
        [true, true, false]
    );
    assert_eq!(project.family().all_rows().count(), 72);
}

#[test]
fn the_limit_can_be_set_and_the_changed_row_waits() {
    let rows = [vec![open("a"), open("b")], numbered(20, closed)].concat();
    let project = Project::with(family(&rows) + "\n<!-- famfile: max-lines 5 -->\n");
    project.ok("close a ok --max-lines 0").omits("folded");
    project.ok("close b ok");
    assert_eq!(project.family().rows().map(|child| child.id().as_str()).collect::<Vec<_>>(), ["b"]);
}

#[test]
fn the_summary_has_the_totals_then_failures_then_the_newest() {
    let project = Project::with(
        family(&[vec![row("bad", "closed-failed", "timed | out")], numbered(7, closed)].concat())
            + "\n## Notes\n\nMine.\n",
    );
    project.ok("fold").says("folded 8 rows");
    let bullets: String = (0..7).rev().map(|n| format!("- t{n} (closed): Work on t{n} — ok\n")).collect();
    let summary = format!(
        "{HEADER}\n## Completed (summary)\n\n7 closed, 1 closed-failed. Full rows: [{ARCHIVE}]({ARCHIVE})\n\n\
         - bad (closed-failed): Work on bad — timed \\| out\n{bullets}\n## Notes\n\nMine.\n"
    );
    assert!(project.text().ends_with(&summary), "{}", project.text());
    project.unchanged("fold", 0);
    project.ok("list").says("8 folded rows");
}

#[test]
fn a_persons_words_in_the_summary_and_in_sections_stay() {
    let sections = section("a", &[closed("a1")])
        + "\nAsk about a1.\n"
        + &section("b (flaky)", &[closed("b1")])
        + &section("c", &[closed("c1")]);
    let project = Project::with(family(&[closed("a"), closed("b"), closed("c"), open("d")]) + &sections);
    project.ok("fold");
    project.write(
        "subagents.md",
        project.text().replace(".md)\n", ".md) Nice.\n") + "- by-hand (closed): mine\n\nThe end.\n",
    );
    project.ok("close d ok");
    project.ok("fold");
    for words in
        ["Ask about a1.", "Children of b (flaky)", ".md) Nice.", "- by-hand (closed): mine\n\nThe end.\n"]
    {
        assert!(project.text().contains(words), "{words} in {}", project.text());
    }
    assert!(!project.text().contains("Children of c"));
    project.ok("check");
}

#[test]
fn a_bullet_is_written_over_only_if_it_repeats_an_archived_row() {
    let project = Project::with(family(&[numbered(4, closed), vec![open("a")]].concat()));
    project.ok("fold");
    let kept = [
        "- t3 (closed): Work on t3 — ok, but slow\n",
        "- ask about t2\n",
        "- t1 (closed): Work on t1 — ok\n  - twice\n",
    ];
    let text = project
        .text()
        .replace("t3 — ok\n", "t3 — ok, but slow\n- ask about t2\n")
        .replace("t1 — ok\n", "t1 — ok\n  - twice\n");
    project.write("subagents.md", text.replace("- t0", "* t0"));
    for command in ["close a ok", "fold", "update t3 --brief New", "fold", "lint --fix --strict"] {
        project.ok(command);
    }
    for words in kept.into_iter().chain(["t0 (closed)", "t2 (closed)", "t3 (closed)"]) {
        assert_eq!(project.text().matches(words).count(), 1, "{words} in {}", project.text());
    }
}

#[test]
fn remarks_and_comments_go_to_the_archive_and_come_back() {
    let project = Project::with(family(&[row("a", "closed (PASS)", "ok <!-- ask first -->")]));
    for (command, file) in [("fold", ARCHIVE), ("update a --brief New", "subagents.md"), ("fold", ARCHIVE)] {
        project.ok(command);
        assert!(
            project.read(file).contains("| closed (PASS) | ok <!-- ask first --> |"),
            "{}",
            project.read(file)
        );
    }
    assert_eq!(project.text().matches("- a (closed)").count(), 1);
}

#[test]
fn an_archive_is_never_folded() {
    let project = Project::with(family(&numbered(90, closed)));
    project.ok("fold");
    project.unchanged("fold --file subagents.archive.md", 2).says("never folded");
    project.ok("update t1 --brief New --file subagents.archive.md").omits("folded");
    project.ok("lint --fix subagents.archive.md");
    assert_eq!(project.family().all_rows().count(), 90);
}

#[test]
fn a_board_with_no_family_title_or_field_is_folded_only_by_fold() {
    let project = Project::new();
    project.write("TASKS.md", format!("# Garden\n\n{HEADER}{}{}", open("a"), numbered(90, closed).concat()));
    project.ok("close a ok --file TASKS.md").omits("folded");
    assert!(project.read("TASKS.md").contains("| t0 |"));
    project.ok("fold --file TASKS.md").says("folded 91 rows");
}

#[test]
fn every_form_folds_away_and_keeps_its_values() {
    for (name, text) in fixtures("readable") {
        let project = Project::with(text);
        project.ok("fold").says("nothing to fold");
        assert_eq!(outline(&project.family()), TREE);
        project.ok("close links ok");
        let values = || {
            ["docs", "links"].map(|id| {
                ["parent", "brief", "result", "spawned_at", "extra"].map(|key| project.show(id)[key].clone())
            })
        };
        let before = values();
        project.ok("fold");
        assert_eq!(values(), before, "{name}");
        assert_eq!(project.family().rows().count(), 1, "{name}");
        assert_eq!(project.run("check --json").exits(1).json()["open"], json!(["perf"]), "{name}");
    }
}

#[test]
fn ancestors_of_open_rows_claims_and_doubts_stay() {
    let claim = "\n## Claims\n\n| id | status | owns |\n|---|---|---|\n| held | failed | src |\n| free | closed | src |\n";
    let text = family(&[closed("a"), closed("twice"), closed("twice")])
        + &section("a", &[open("a1"), closed("a2")])
        + claim;
    let project = Project::with(text);
    project.ok("fold");
    assert_eq!(
        project.family().rows().map(|child| child.id().as_str()).collect::<Vec<_>>(),
        ["a", "a1", "twice", "twice", "held"]
    );
}

#[test]
fn folded_ids_stay_taken_and_come_back_with_their_ancestors() {
    let project = Project::with(family(&[closed("a")]) + &section("a", &[closed("\\_a1\\_")]));
    project.ok("fold");
    project.unchanged("spawn _a1_ Other", 1);
    project.unchanged("close a ok", 0);
    project.ok("spawn deep Work --parent _a1_");
    assert_eq!(project.family().rows().count(), 3);
    project.ok("close deep ok");
    project.ok("close a 'no good' --failed --amend");
    project.ok("fold");
    assert_eq!(outline(&project.family()), ["_a1_/deep:closed", "a/_a1_:closed", "a:closed-failed"]);
    assert_eq!(project.read(ARCHIVE).lines().count(), 7);
}

#[test]
fn a_crash_between_the_two_saves_counts_each_row_once() {
    let text = family(&[closed("a").replace(EARLIER, "09:00"), open("b")]);
    let project = Project::with(&text);
    project.ok("fold");
    project.write("subagents.md", &text);
    assert_eq!(project.family().all_rows().count(), 2);
    project.ok("fold");
    assert!(project.text().contains("1 closed, 0 closed-failed"));
}

#[test]
fn the_same_id_at_another_time_is_another_child() {
    let project = Project::with(family(&[closed("a")]));
    project.ok("fold");
    project.write("subagents.md", family(&[closed("a").replace(EARLIER, NOW)]));
    project.ok("list --all").says("two children have the id `a`");
    project.ok("fold");
    assert_eq!(project.family().all_rows().count(), 2);
}

#[test]
fn the_archive_counts_for_the_gate() {
    let project = Project::with(family(&[closed("a"), open("b")]));
    project.ok("fold");
    let archive = project.read(ARCHIVE);
    project.write(ARCHIVE, archive.replace("| closed |", "| open |"));
    project.ok("close b ok").omits("all children closed");
    project.run("check").exits(1);
    for broken in [
        archive.replace("| closed |", "| oepn |").into_bytes(),
        b"\xff".to_vec(),
        Vec::new(),
        archive.replace(" | |", " | ghost |").into_bytes(),
    ] {
        project.write(ARCHIVE, broken);
        project.run("check").exits(2).says("archive");
    }
}

#[test]
fn a_failed_automatic_fold_does_not_stop_the_write() {
    let project = Project::with(family(&numbered(90, closed)));
    project.write(ARCHIVE, b"\xff");
    project.ok("spawn new Work").says("not folded");
    assert_eq!(project.family().rows().count(), 91);
    project.unchanged("fold", 2);
}

#[test]
fn the_totals_of_a_missing_archive_are_carried_forward() {
    let project = Project::with(family(&[closed("a"), row("b", "closed-failed", "broke"), open("c")]));
    project.ok("fold");
    std::fs::remove_file(project.root.join(ARCHIVE)).unwrap();
    project.ok("close c ok").says("all children closed");
    project.run("check --strict").exits(1);
    project.ok("fold");
    assert!(
        project.text().contains("2 closed, 1 closed-failed.")
            && project.read(ARCHIVE).contains("Work on b — broke")
    );
    assert_eq!(project.ok("list --json").json()["folded"], 3);
}

#[test]
fn a_family_keeps_a_table_when_its_only_one_folds_away() {
    let project = Project::with(format!("{HEAD}{}{}", closed("a"), section("a", &numbered(20, closed))));
    project.ok("check");
    project.ok("fold --max-lines 5");
    assert!(!project.text().contains("Children of"));
    project.ok("check").says("all children closed");
}

#[test]
fn a_write_folds_no_other_table_and_no_row_that_lacks_its_result() {
    let bugs = "\n## Issues found\n\n| ID | Description | Status |\n|-|-|-|\n| BUG-1 | A leak | fixed |\n";
    let rows = [vec![row("bare", "closed", "(pending)")], numbered(80, closed), vec![open("b")]].concat();
    let project = Project::with(format!(
        "{}\n## Wave 2\n\n{HEADER}{}{bugs}",
        family(&rows),
        closed("late").replace("09:00", "08:00")
    ));
    project.ok("close b fine").says("folded");
    assert!(project.text().contains(bugs) && project.text().contains("| bare |"));
    assert!(!project.text().contains("| late |"));
}

#[test]
fn a_status_that_is_corrected_in_the_summary_stays() {
    let project = Project::with(family(&[closed("a"), closed("b"), open("c")]));
    project.ok("fold");
    project.write("subagents.md", project.text().replace("- a (closed)", "- a (closed-failed)"));
    project.run("lint --fix").exits(1);
    project.ok("close c fine").omits("all children closed");
    project.ok("fold");
    project.run("check").exits(2).says("`famfile close a RESULT --amend --failed`");
    project.all(&["close a broke --amend --failed", "fold", "lint --strict", "check"]);
    assert!(project.text().contains("- a (closed-failed)") && !project.text().contains("- a (closed)"));
}

#[test]
fn an_archive_past_a_limit_is_a_doubt_and_is_never_written_over() {
    let project = Project::with(family(&[closed("a")]));
    project
        .write(ARCHIVE, format!("{HEADER}{}\n| id | brief | status |{}\n", open("b"), " x |".repeat(1000)));
    project.run("check").exits(2).says("the archive cannot be read");
    project.unchanged("fold", 2).says("limit of 1000 columns");
}

#[test]
fn a_write_makes_no_fold_that_would_lengthen_the_file() {
    let rows =
        |done: usize| [numbered(done, closed), (0..70).map(|n| open(&format!("o{n}"))).collect()].concat();
    // Up to eight rows, the summary takes more lines than they do.
    for (done, lines) in [(3, 82), (8, 87), (12, 85)] {
        let project = Project::with(family(&rows(done)));
        project.ok("close o1 ok");
        assert_eq!(project.text().lines().count(), lines);
        assert_eq!(project.root.join(ARCHIVE).exists(), done == 12);
    }
}

#[test]
fn lint_asks_for_no_fold_where_open_rows_keep_the_file_long() {
    let project = Project::with(family(
        &[numbered(9, closed), (0..75).map(|n| open(&format!("o{n}"))).collect()].concat(),
    ));
    project.all(&["lint --strict", "fold", "close o1 ok", "lint --strict"]);
    project.write("subagents.md", project.text().replace("open | (pending)", "closed | ok"));
    assert_eq!(project.rules(""), ["too-long"]);
}

#[test]
fn a_batch_folds_the_rows_that_it_changed() {
    let lines: String = (0..100).map(|n| format!("spawn t{n} 'Job {n}'\nclose t{n} ok\n")).collect();
    let project = Project::with(family(&[open("a")]));
    let dry = Ran::of(&mut project.command("batch --dry-run --json"), lines.as_bytes()).exits(0).json();
    let real = Ran::of(&mut project.command("batch --json"), lines.as_bytes()).exits(0).json();
    assert_eq!([&dry["folded"], &real["folded"]], [57, 57]);
    assert_eq!(real["rows"].as_array().unwrap().len(), 100);
    assert_eq!((project.text().lines().count(), project.family().all_rows().count()), (59, 101));

    let renames: String = (0..63).map(|n| format!("update t{n} --brief 'New {n}'\n")).collect();
    batch(&project, &renames).exits(0);
    assert!(project.text().lines().count() <= 80);
    assert_eq!(project.family().all_rows().count(), 101);
    assert_eq!(project.show("t0")["brief"], "New 0");
    assert!(!project.read(ARCHIVE).contains("Replaced copies"));
    project.ok("lint --strict");
}

#[test]
fn without_its_archive_a_named_id_stays_taken_and_a_full_list_says_what_it_lacks() {
    let project = Project::with(family(&[closed("a"), closed("v1.2"), open("c")]));
    project.ok("fold");
    project.ok("list --all").omits("incomplete");
    std::fs::remove_file(project.root.join(ARCHIVE)).unwrap();
    for command in ["close c ok", "fold"] {
        project.ok(command);
        project.unchanged("spawn a Other", 1).says("taken by a folded child");
        project.unchanged("plan v1.2 Other", 1);
        project.ok("list --all").says("incomplete: the archive of 2 folded rows is missing");
        assert_eq!(project.ok("list --all --json").json()["unlisted"], 2);
    }
    project.ok("spawn b Other");
}
