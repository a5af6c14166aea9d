//! A clean merge keeps each side's meaning: its notes, its order, its columns, its ids and its times.

use super::{after, merged};
use crate::support::*;

/// Asserts that the sides merge to `expected`, whichever of them is ours.
#[track_caller]
fn assert_merges(base: &str, one: &str, other: &str, expected: &str) {
    assert_eq!(merged(base, one, other, 0), expected);
    assert_eq!(merged(base, other, one, 0), expected);
}

/// Asserts that the sides conflict, whichever of them is ours, and that each of `words` is still there.
#[track_caller]
fn assert_conflicts(base: &str, one: &str, other: &str, words: &[&str]) {
    for text in [merged(base, one, other, 1), merged(base, other, one, 1)] {
        assert!(text.contains("<<<<<<< ours") && words.iter().all(|words| text.contains(words)), "{text}");
    }
}

/// Asserts that an edit by hand and some commands on the other side merge to what doing both would give.
#[track_caller]
fn assert_keeps(base: &str, edit: impl Fn(&str) -> String, commands: &[&str]) {
    let busy = after(base, commands);
    assert_ne!(edit(base), base);
    assert_merges(base, &edit(base), &busy, &edit(&busy));
}

/// A family with the column `owner`, in which the rows `a` and `b` have one.
fn owned() -> String {
    let text = family(&[open("a"), open("b"), open("c")]);
    after(&text, &["update a --set owner=ann", "update b --set owner=bo"])
}

/// `text` with `change` made to the cells of each line of a table.
fn with_cells(text: &str, change: impl Fn(&mut Vec<&str>)) -> String {
    let line = |line: &str| {
        let Some(inside) = line.strip_prefix('|').and_then(|line| line.strip_suffix('|')) else {
            return format!("{line}\n");
        };
        let mut cells: Vec<&str> = inside.split('|').collect();
        change(&mut cells);
        format!("|{}|\n", cells.join("|"))
    };
    text.lines().map(line).collect()
}

#[test]
fn a_note_stays_in_a_section_that_both_sides_added() {
    let base = family(&[open("a"), open("b")]);
    let noted =
        |rows: &[String]| section("a", rows).replace("a\n\n", "a\n\nOne at a time.\n\n") + "\nThen stop.\n";
    let ours = base.clone() + &section("a", &[open("a1")]) + &section("b", &[open("b1")]);
    let theirs = base.clone() + &noted(&[open("a2")]);
    let expected = |rows: &[String]| base.clone() + &noted(rows) + &section("b", &[open("b1")]);
    assert_eq!(merged(&base, &ours, &theirs, 0), expected(&[open("a1"), open("a2")]));
    assert_eq!(merged(&base, &theirs, &ours, 0), expected(&[open("a2"), open("a1")]));
}

#[test]
fn a_note_stays_in_its_section_whatever_the_other_side_adds_or_folds() {
    let base = family(&[open("a"), closed("b")]) + &section("a", &[closed("a1")]);
    let noted = base.clone() + "\nAsk about a1.\n";
    for commands in [&["fold"][..], &["spawn b1 Work --parent b"]] {
        let busy = after(&base, commands);
        for text in [merged(&base, &noted, &busy, 0), merged(&base, &busy, &noted, 0)] {
            let home = text.split("\n## ").find(|section| section.contains("Ask about a1."));
            assert!(home.is_some_and(|home| home.starts_with("Children of a\n")), "{text}");
        }
    }
}

#[test]
fn sections_that_are_added_reworded_moved_or_deleted_take_the_other_sides_lines_along() {
    let notes = "\n## Notes\n\nOne.\n\nTwo.\n";
    let risks = "\n## Risks\n\nNone.\n";
    let with = |sections: &[&str]| family(&[open("a")]) + &sections.concat();
    let base = with(&[notes, risks]);
    let longer = format!("{notes}\nThree.\n");
    let noted = with(&[&longer, risks]);
    let plan = "\n## Plan\n\nShip.\n";
    assert_merges(&base, &noted, &with(&[notes, plan, risks]), &with(&[&longer, plan, risks]));
    assert_merges(&base, &noted, &base.replace("Notes", "Log"), &noted.replace("Notes", "Log"));
    assert_merges(&base, &noted, &with(&[risks, notes]), &with(&[risks, &longer]));
    assert_merges(&base, &noted, &with(&[notes]), &with(&[&longer]));
    assert_conflicts(&base, &noted, &with(&[risks]), &["Three."]);
    let moved = |heading: &str| with(&[notes, "\n## Risks\n", heading, "\nNone.\n"]);
    assert_conflicts(&base, &moved("\n## Done\n"), &moved("\n## Later\n"), &["None."]);
    assert_conflicts(
        &base,
        &base.replace("Notes", "Log"),
        &base.replace("Notes", "Diary"),
        &["Log", "Diary"],
    );
}

#[test]
fn a_row_stays_in_the_table_that_its_side_put_it_in() {
    let waves = |first: &[String], second: &[String]| {
        format!("{}\n## Wave 2\n\n{HEADER}{}", family(first), second.concat())
    };
    let base = family(&[open("a"), open("b")]);
    let split = waves(&[open("a")], &[open("b"), open("c")]);
    let expected = waves(&[open("a")], &[closed("b"), open("c")]);
    assert_merges(&base, &split, &family(&[open("a"), closed("b")]), &expected);
    assert_merges(
        &split,
        &expected,
        &family(&[open("a"), open("b"), open("c")]),
        &family(&[open("a"), closed("b"), open("c")]),
    );
}

#[test]
fn a_sort_is_kept_and_two_sorts_conflict() {
    let rows = |ids: &str| family(&ids.split(' ').map(open).collect::<Vec<_>>());
    let base = rows("c a b");
    let busy = family(&[open("c"), closed("a"), open("b"), open("0")]);
    assert_merges(&base, &rows("a b c"), &busy, &family(&[closed("a"), open("b"), open("c"), open("0")]));
    assert_merges(&base, &rows("c n a b"), &rows("c a b z"), &rows("c n a b z"));
    assert_conflicts(&base, &rows("a b c"), &rows("c b a"), &[]);
}

#[test]
fn a_column_that_is_renamed_moved_or_deleted_stays_so() {
    let base = owned();
    let filling = [
        "close a ok",
        "update c --set owner=cy",
        "spawn d Work",
        "update d --set owner=di",
        "spawn a1 Part --parent a",
    ];
    assert_keeps(&base, |text| text.replace("| owner |", "| staff |"), &filling);
    assert_keeps(&base, |text| text.replace("| brief |", "| Topic |"), &filling);
    assert_keeps(&base, |text| text.replace("| status |", "| State |"), &filling[..4]);
    assert_keeps(&base, |text| with_cells(text, |cells| cells.swap(1, 5)), &filling[..4]);
    assert_keeps(
        &base,
        |text| with_cells(text, |cells| _ = cells.pop()),
        &["close a ok", "spawn a1 Part --parent a"],
    );
    assert_keeps(
        &base,
        |text| with_cells(text, |cells| _ = cells.remove(1)),
        &["close a ok", "spawn d Work"],
    );
}

#[test]
fn a_change_to_a_column_conflicts_with_one_that_it_would_lose() {
    let base = owned();
    let deleted = with_cells(&base, |cells| _ = cells.pop());
    let renamed = base.replace("owner", "staff");
    assert_conflicts(&base, &deleted, &after(&base, &["update a --set owner=al"]), &["| al |"]);
    assert_conflicts(&base, &deleted, &renamed, &["staff"]);
    assert_conflicts(&base, &renamed, &base.replace("owner", "lead"), &["staff", "lead"]);
    assert_conflicts(&base, &renamed, &after(&base, &["update a --set staff=al"]), &["| al |", "| ann |"]);
}

#[test]
fn padding_and_the_spelling_of_a_status_are_kept() {
    let base = family(&[row("a", "done", "ok"), open("b")]);
    let busy = after(&base, &["close b fine"]);
    for command in ["fmt --align", "lint --fix"] {
        assert_merges(&base, &after(&base, &[command]), &busy, &after(&busy, &[command, command]));
    }
}

#[test]
fn a_renamed_id_takes_the_other_sides_changes_children_and_dependants() {
    let base = family(&[open("old").replace("Work on old", "Audit"), open("b")]);
    let rename = |text: &str| text.replace("old", "new");
    assert_keeps(&base, rename, &["close b ok"]);
    assert_keeps(
        &base,
        rename,
        &["spawn part Part --parent old", "plan next Next --after b,old", "close old ok"],
    );
    // A search for the id may change the brief too.
    assert_keeps(&family(&[open("old"), open("b")]), rename, &["close b ok"]);
    let numbered = family(&[open("t1"), open("t2")]);
    assert_keeps(&numbered, |text| text.replace("| t2", "| t3").replace("| t1", "| t2"), &["close t1 ok"]);
}

#[test]
fn a_renamed_id_conflicts_where_it_could_split_or_join_children() {
    let base = family(&[open("a"), open("b")]);
    let renamed = base.replace("| a |", "| z |");
    assert_conflicts(&base, &renamed, &base.replace("| a |", "| y |"), &["| y |", "| z |"]);
    assert_conflicts(&base, &renamed, &after(&base, &["spawn z Other"]), &["Other"]);
    assert_conflicts(&base, &renamed, &after(&base, &["close a ok", "fold"]), &["| z |"]);
    assert_conflicts(
        &base,
        &renamed.replace("Work on a", "Other"),
        &after(&base, &["close b ok"]),
        &["Other"],
    );
}

#[test]
fn a_time_of_day_keeps_its_date_and_a_correction_wins() {
    let typed = |id: &str| open(id).replace(EARLIER, "09:00");
    let later = |rows: &[String]| family(rows).replace("03-10T09:30", "03-12T11:00");
    let base = family(&[typed("a")]);
    assert_merges(
        &base,
        &family(&[typed("n"), typed("a")]),
        &later(&[closed("a")]),
        &later(&[open("n"), closed("a")]),
    );
    let corrected = open("a").replace("03-10", "03-08");
    assert_merges(
        &base,
        &family(std::slice::from_ref(&corrected)),
        &later(&[open("a")]),
        &later(&[corrected]),
    );
}

#[test]
fn a_merge_by_line_conflicts_where_it_would_move_a_note_or_a_time() {
    let doubtful = family(&[open("a"), open("b")]) + "\n## Notes\n\nOne (pending)\n\nTwo.\n\nThree.\n";
    let split = doubtful.replace("Two.", "## Risks\n\nTwo.");
    assert_conflicts(&doubtful, &split, &format!("{doubtful}Four.\n"), &["Risks", "Four."]);
    let typed = doubtful.replace(&open("b"), &(open("b") + &open("n").replace(EARLIER, "09:00")));
    assert_conflicts(&doubtful, &typed, &doubtful.replace("03-10T09:30", "03-12T11:00"), &["| n |"]);
}

#[test]
fn a_new_id_conflicts_with_a_bullet_about_other_work() {
    let base = family(&[open("a")]);
    let folded = after(&base, &["spawn n Tax", "close n ok", "fold"]);
    assert_conflicts(&base, &folded, &after(&base, &["spawn n Mail"]), &["| Mail |", "Tax"]);
}
