//! A write changes only what it must, and follows the form of the table that it finds.

use serde_json::json;

use crate::markdown::reading::as_saved;
use crate::support::*;

#[test]
fn closing_a_row_changes_only_that_row_and_the_stamp() {
    for (name, text) in fixtures("readable") {
        for (how, bytes) in as_saved(&text) {
            let project = Project::with(bytes);
            let before = project.family();
            let ran = project.ok("close perf 'twice | as fast'");
            assert_eq!(ran.err.contains("saved as UTF-8"), how.starts_with("UTF-16"));
            let after = project.text();
            let (old, new): (Vec<_>, Vec<_>) = (
                before.text().split_inclusive(['\r', '\n']).collect(),
                after.split_inclusive(['\r', '\n']).collect(),
            );
            assert_eq!(
                (old.len(), old.iter().zip(&new).filter(|(old, new)| old != new).count()),
                (new.len(), 2),
                "{name}, {how}"
            );
            assert_eq!(project.family().get(&"perf".into()).unwrap().result().unwrap(), "twice | as fast");
        }
    }
}

#[test]
fn spawning_keeps_every_line_and_every_parent() {
    for (name, text) in fixtures("readable") {
        let text = text.replace('\n', "\r\n");
        let project = Project::with(&text);
        for command in [
            "spawn top Work",
            "spawn d2 Work --parent docs",
            "spawn p:1: Work --parent perf",
            "spawn deep Work --parent p:1:",
        ] {
            project.ok(command);
        }
        let tree = [
            "docs/d2:open",
            "docs/links:open",
            "docs:closed",
            "p:1:/deep:open",
            "perf/p:1::open",
            "perf:open",
            "top:open",
        ];
        assert_eq!(outline(&project.family()), tree, "{name}");
        let after = project.text();
        let mut lines = after.lines();
        assert!(
            text.lines().all(|old| old.contains("Last updated") || lines.any(|new| new == old)),
            "{name}"
        );
        assert_eq!(after.matches('\n').count(), after.matches("\r\n").count(), "{name}");
    }
}

#[test]
fn a_new_row_takes_its_tables_padding_and_columns() {
    let project = Project::with(format!(
        "{HEAD}| Status | ID  | Task      |\n| -----: | --- | --------- |\n|   open | a   | Long work |\n"
    ));
    project.ok("spawn b 测试");
    assert!(
        project.text().ends_with("|   open | a   | Long work |\n|   open | b   | 测试      |\n"),
        "{}",
        project.text()
    );
}

#[test]
fn a_new_section_does_not_adopt_stray_rows() {
    let project = Project::with(family(&[open("a"), "\nA remark.\n".into(), open("b")]));
    project.ok("spawn a1 Work --parent a");
    assert_eq!(outline(&project.family()), ["a/a1:open", "a:open", "b:open"]);
}

#[test]
fn a_new_column_reaches_every_line_that_shares_the_header() {
    let indented = format!("  ## Children of a\n  {}", row("a1", "closed", "3 | 4"));
    let project =
        Project::with(family(&[open("a"), indented, open("b")]) + "\n## Notes\n\nText.\n" + &open("c"));
    project.ok("update b --set model=large");
    assert_eq!(project.text().matches("| |\n").count(), 3, "{}", project.text());
    project.ok("update a1 --set Role=tester --set MODEL=small");
    assert!(
        project.text().contains("  | id | spawned_at | brief | status | result_summary | model | role |\n")
    );
    let a1 = project.show("a1");
    assert_eq!(
        (&a1["result"], &a1["role"], &a1["extra"]),
        (&json!("3 | 4"), &json!("tester"), &json!({"model": "small"}))
    );
    project.unchanged("update b --set state=closed", 2);
    project.unchanged("update b --set done=yes", 2);
}

#[test]
fn a_new_column_does_not_make_a_shifted_row_look_closed() {
    let project = Project::with(family(&[closed("a"), open("b").replace("Work on b", "Work | done")]));
    project.ok("update a --set model=small");
    project.run("check").exits(2);
}

#[test]
fn the_stamp_keeps_a_remark_and_a_persons_words() {
    for (old, new) in [("2026-03-10 09:30 (by hand)", "@ (by hand)"), ("just now", "@ (just now)"), ("", "@")]
    {
        let project = Project::with(
            family(&[open("a")]).replace(" 2026-03-10T09:30:00Z", format!(" {old}").trim_end()),
        );
        project.ok("close a ok");
        assert!(
            project.text().contains(&format!("**Last updated**: {}\n", new.replace('@', NOW))),
            "{}",
            project.text()
        );
    }
}

#[test]
fn rows_without_a_header_get_one_above_their_run_when_they_need_a_column() {
    let a = open("a");
    let b = open("b");
    let c = open("c");
    let project = Project::with(format!("{HEAD}{a}\nA remark.\n\n{b}{c}{}", section("a", &[open("a1")])));
    project.write("out.md", "done");
    project.ok("close c ok --artifact out.md");
    let text = project.text();
    let below_remark: Vec<&str> = text
        .split_once("A remark.\n\n")
        .unwrap()
        .1
        .lines()
        .filter_map(|line| line.split('|').nth(1))
        .collect();
    assert_eq!(below_remark[..4], [" id ", "----", " b ", " c "]);
    assert!(text.contains(&format!("\n\n{a}\nA remark.")));
}

#[test]
fn a_new_section_starts_with_the_columns_of_its_parents_table_and_still_folds_away() {
    let header = "| id | Owner | Started | Task | State | Result |";
    let project = Project::with(format!("{HEAD}{header}\n|-|-|-|-|-|-|\n| a | ann | | Audit | open | |\n"));
    batch(&project, "spawn b Build --parent a\nspawn c Check --parent b --role scout").exits(0);
    let headers: Vec<String> =
        project.text().lines().filter(|line| line.starts_with("| id")).map(String::from).collect();
    assert_eq!(headers, [header, header, &format!("{header} role |")]);
    project.all(&["close c ok", "close b ok", "fold"]);
    assert!(!project.text().contains("Children of"), "{}", project.text());
}

#[test]
fn a_new_section_leaves_the_note_below_the_last_table_under_its_heading() {
    let text = family(&[open("a"), open("b")]) + &section("a", &[open("a1")]) + "\nOne at a time.\n";
    let project = Project::with(text + "\n## Notes\n");
    project.ok("spawn b1 Work --parent b");
    assert!(project.text().contains("|\n\nOne at a time.\n\n## Children of b\n"), "{}", project.text());
}
