//! `merge`, and `install git`.

mod driver;
mod hand_edits;
mod histories;
mod meaning;

use std::collections::BTreeMap;

use famfile::{Answer, Family, Status, Store};
use proptest::prelude::*;
use proptest::sample::select;

use crate::family::model::steps;
use crate::support::*;

#[track_caller]
fn merged(base: &str, ours: &str, theirs: &str, code: i32) -> String {
    let project = Project::with(ours);
    project.write("base", base);
    project.write("theirs", theirs);
    project.run("merge base subagents.md theirs").exits(code);
    project.text()
}

fn after(text: &str, commands: &[&str]) -> String {
    let project = Project::with(text);
    commands.iter().for_each(|command| _ = project.ok(command));
    project.text()
}

#[test]
fn neighbouring_changes_new_rows_and_prose_all_merge() {
    let base = family(&[open("a"), open("b")]) + "\n## Notes\n\nOne.\n\nTwo.\n";
    let ours = (family(&[closed("a"), open("b").replace("Work on b", "Renamed"), open("c")])
        + &section("c", &[open("c1")])
        + "\n## Notes\n\nOne!\n\nTwo.\n")
        .replace('\n', "\r\n");
    let theirs = family(&[open("a"), closed("b"), open("d")])
        + &section("b (slow)", &[open("b1")])
        + "\n## Notes\n\nOne.\n\nTwo.\nThree.\n";
    let theirs = theirs.replace("09:30:00Z\n", "09:40:00Z\n**Epoch**: 3\n");
    let rows = family(&[closed("a"), closed("b").replace("Work on b", "Renamed"), open("c"), open("d")]);
    let expected = rows
        + &section("c", &[open("c1")])
        + &section("b (slow)", &[open("b1")])
        + "\n## Notes\n\nOne!\n\nTwo.\nThree.\n";
    assert_eq!(
        merged(&base, &ours, &theirs, 0),
        expected.replace("09:30:00Z\n", "09:40:00Z\n**Epoch**: 3\n").replace('\n', "\r\n")
    );
}

#[test]
fn two_changes_to_one_value_leave_markers_around_that_row_alone() {
    let broke = row("b", "closed-failed", "broke");
    let other = open("n").replace("Work on n", "Other work");
    let text = merged(
        &family(&[open("a"), open("b")]),
        &family(&[open("a"), closed("b"), open("n")]),
        &family(&[closed("a"), broke.clone(), other.clone()]),
        1,
    );
    let conflict =
        |ours: String, theirs: String| format!("<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n");
    assert_eq!(text, family(&[closed("a"), conflict(closed("b"), broke), conflict(open("n"), other)]));
}

#[test]
fn two_changes_to_one_line_of_prose_conflict_and_the_rows_still_merge() {
    let with = |rows: &[String], note: &str| family(rows) + &format!("\n## Notes\n\n{note}\n");
    let text = merged(&with(&[], "Old."), &with(&[open("a")], "Ours."), &with(&[open("b")], "Theirs."), 1);
    assert_eq!(text, with(&[open("a"), open("b")], "<<<<<<< ours\nOurs.\n=======\nTheirs.\n>>>>>>> theirs"));
}

#[test]
fn a_folded_row_stays_live_only_if_the_other_side_needs_it() {
    let base = family(&[closed("idle"), closed("changed"), closed("parent"), open("finished")]);
    let folded = after(&base, &["close finished ok", "fold"]);
    let busy = after(&base, &["update changed --brief New", "spawn kid Work --parent parent"]);
    for (ours, theirs) in [(&folded, &busy), (&busy, &folded)] {
        let text = merged(&base, ours, theirs, 0);
        assert!(text.contains("4 closed, 0 closed-failed."));
        assert_eq!(
            outline(&Family::parse(text).unwrap()),
            ["changed:closed", "parent/kid:open", "parent:closed"]
        );
    }
}

#[test]
fn a_changed_row_conflicts_with_a_fold_that_is_not_at_hand_and_may_have_changed_it_too() {
    let base = family(&[closed("a")]);
    let folded = after(&base, &["close a leak --failed --amend", "fold"]);
    let renamed = after(&base, &["update a --brief New"]);
    assert!(merged(&base, &folded, &renamed, 1).contains("=======\n| a |"));
    assert!(merged(&base, &renamed, &folded, 1).contains("<<<<<<< ours\n| a |"));
}

#[test]
fn a_persons_bullets_in_the_summary_survive_a_merge() {
    let base = after(&family(&[numbered(8, closed), vec![open("a")]].concat()), &["fold"]);
    let plain = "- ask about t1\n";
    let nested = "- t3 (closed): Work on t3 — ok\n  - but slow\n";
    let by_hand = base
        .replace("- t7", "- t1 (closed): mine\n- t7")
        .replace("t5 — ok\n", &format!("t5 — ok, twice\n{plain}"))
        .replace("t3 — ok\n", "t3 — ok\n  - but slow\n");
    let folded = base.replace("8 closed", "9 closed").replace("- t7", "- z (closed): Z — ok\n- t7");
    for (ours, theirs) in [(&by_hand, &folded), (&folded, &by_hand)] {
        let text = merged(&base, ours, theirs, 0);
        for words in ["- t1 (closed): mine\n", "t5 — ok, twice\n", plain, nested, "- z (closed)", "9 closed"]
        {
            assert_eq!(text.matches(words).count(), 1, "{words} in {text}");
        }
    }
}

#[test]
fn remarks_comments_and_empty_columns_survive_from_either_side() {
    let base = family(&[closed("a"), open("b"), closed("p")]) + &section("p", &[closed("p1")]);
    let by_hand = base
        .replace("Work on a | closed |", "Work on a | closed (PASS) |")
        .replace("(pending) |", "(pending) <!-- ask first --> |")
        .replacen("result_summary |\n|", "result_summary | owner |\n|---|", 1)
        .replace("result_summary |\n", "result_summary | <!-- keep -->\n");
    let busy = after(
        &base.replace("(pending) |", "(pending) | <!-- slow -->"),
        &["close b ok", "update a --brief New"],
    );
    for (ours, theirs) in [(&by_hand, &busy), (&busy, &by_hand)] {
        let project = Project::with(merged(&base, ours, theirs, 0));
        project.ok("fold");
        let both_files = project.text() + &project.read("subagents.archive.md");
        for words in
            ["| New | closed (PASS) |", "<!-- ask first -->", "<!-- slow -->", "owner", "<!-- keep -->"]
        {
            assert_eq!(both_files.matches(words).count(), 1, "{words} in {both_files}");
        }
    }
}

#[test]
fn a_comment_on_the_header_of_a_section_that_the_other_side_folded_away_is_kept() {
    let base = family(&[open("p")]) + &section("p", &[closed("p1")]);
    let commented =
        family(&[open("p")]) + &section("p", &[closed("p1")]).replace("summary |", "summary | <!-- keep -->");
    let folded = after(&base, &["fold"]);
    assert!(merged(&base, &commented, &folded, 0).contains("<!-- keep -->"));
    assert!(merged(&base, &folded, &commented, 0).contains("<!-- keep -->"));
    assert!(
        merged(&base, &after(&base, &["close p ok"]), &after(&commented, &["fold"]), 0)
            .contains("<!-- keep -->")
    );
}

#[test]
fn an_open_row_that_one_side_deleted_stays() {
    let base = family(&[open("a")]);
    let emptied = family(&[]);
    assert_eq!(merged(&base, &base, &emptied, 0), base);
    assert_eq!(merged(&base, &emptied, &base, 0), base);
}

#[test]
fn what_is_not_certain_loses_neither_side_and_never_passes_the_gate() {
    let base = family(&[closed("a"), closed("b")]);
    let crossed =
        merged(&base, &after(&base, &["update a --parent b"]), &after(&base, &["update b --parent a"]), 1);
    assert!(crossed.contains("Children of a") && crossed.contains("Children of b"));
    let bullets = merged(
        &base,
        &after(&base, &["update a --brief New"]),
        &format!("{base}\n## Children of b\n\n- b1 is at work\n"),
        0,
    );
    assert_eq!(Family::parse(bullets).unwrap().verdict().answer(), Answer::Unknown);
}

#[test]
fn their_words_in_a_placeholder_are_not_lost() {
    let theirs = family(&["| (none) | - | ask again | - | - |\n".into()]);
    assert!(merged(&family(&[]), &family(&[open("a")]), &theirs, 1).contains("ask again"));
}

#[test]
fn install_git_is_repeatable_and_comes_out_again() {
    let project = Project::in_git();
    project.write(".gitattributes", "*.png binary");
    project.unchanged("install git --dry-run", 0).says("+subagents.md merge=famfile");
    project.ok("install git");
    project.unchanged("install git", 0).says("nothing to change");
    project.ok("install git --remove");
    assert_eq!(project.read(".gitattributes"), "*.png binary\n");
    project.git("config --get merge.famfile.driver").exits(1);
}

#[test]
fn git_merges_branches_that_closed_and_folded_more_than_the_summary_names() {
    let project = Project::in_git();
    let commit = |commands: Vec<String>| {
        commands.iter().for_each(|command| _ = project.ok(command));
        project.git("add -A").exits(0);
        project.git("commit -q -m work").exits(0);
    };
    let work = |rows: std::ops::Range<usize>| {
        rows.map(|n| format!("close t{n} 'result {n}'")).chain(["fold".to_owned()]).collect()
    };
    project.write("subagents.md", family(&numbered(21, open)));
    commit(vec!["install git".into()]);
    project.git("branch side").exits(0);
    commit(work(0..10));
    project.git("checkout -q side").exits(0);
    commit(work(10..20));
    project.git("merge main -m merge").exits(0);
    let family = project.family();
    assert_eq!(family.rows().map(|child| child.id().as_str()).collect::<Vec<_>>(), ["t20"]);
    assert_eq!(family.all_rows().filter(|child| child.result().is_some()).count(), 20);
    assert!(family.text().contains("20 closed"));
}

fn statuses(family: &Family) -> BTreeMap<String, Status> {
    family.all_rows().map(|child| (child.id().to_string(), child.status())).collect()
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn a_merge_loses_no_row_and_closes_none((_, text) in select(fixtures("readable")), common in steps(10), ours in steps(8), theirs in steps(8)) {
        let [base, ours, theirs] = [Vec::new(), ours, theirs].map(|own| {
            let project = Project::with(&text);
            let store = Store::at(project.file()).with_clock(now());
            common.iter().chain(&own).for_each(|step| _ = step.run(&store));
            project
        });
        let sides = [statuses(&ours.family()), statuses(&theirs.family())];
        let mut is_clean = true;
        for name in ["subagents.md", "subagents.archive.md"] {
            let version = |project: &Project| std::fs::read(project.root.join(name)).unwrap_or_default();
            if version(&ours) == version(&base) && version(&theirs) != version(&base) {
                ours.write(name, version(&theirs));
            } else if version(&theirs) != version(&base) {
                ours.write("base", version(&base));
                ours.write("theirs", version(&theirs));
                let ran = ours.run(&format!("merge base {name} theirs"));
                prop_assert_eq!(ran.code, i32::from(ours.read(name).contains("<<<<<<< ours")), "{}", ran.err);
                is_clean &= ran.code == 0;
            }
        }
        let family = ours.family();
        let result = statuses(&family);
        for (id, status) in sides.iter().flatten() {
            prop_assert!(result.contains_key(id), "{} is lost:\n{}", id, family.text());
            if *status == Status::Open && sides.iter().all(|side| side.get(id).is_none_or(|status| *status == Status::Open)) {
                prop_assert_eq!(result[id], Status::Open, "{}\n{}", id, family.text());
            }
        }
        let doubts = family.verdict().doubts;
        prop_assert_eq!(doubts.iter().all(|doubt| doubt.rule() == "parent-cycle"), is_clean, "{:?}\n{}", doubts, family.text());
    }
}
