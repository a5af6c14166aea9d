//! `init`, `spawn`, `close`, `update` and `check`.

use serde_json::json;

use crate::reading::as_saved;
use crate::support::*;

#[test]
fn the_first_spawn_writes_the_convention_and_shows_it() {
    let project = Project::new();
    let said = project.ok("spawn a 'Work on a'").says("spawned a: Work on a (1 open)");
    let head =
        format!("# Sub-agent family — project\n\n**Parent (you)**: project\n**Last updated**: {NOW}\n\n");
    assert_eq!(project.text(), format!("{head}## Children\n\n{HEADER}{}", open("a").replace(EARLIER, NOW)));
    said.says(&project.text());
}

#[test]
fn init_sets_only_what_is_given() {
    let project = Project::with(family(&[open("a")]));
    project.unchanged("init", 0);
    project.ok("init 'C# <port> #'");
    assert_eq!(project.family().title().unwrap(), "C# <port> #");
    assert_eq!(outline(&project.family()), ["a:open"]);
}

#[test]
fn an_open_grandchild_under_a_closed_child_holds_the_gate() {
    let project = Project::with(family(&[open("a")]));
    project.ok("spawn a1 Deeper --parent a");
    project.ok("close a ok").says("still open under a: a1").omits("all children closed");
    project.run("check").exits(1).says("a1");
    project.ok("close a1 'no access' --failed").says("all children closed");
    project.ok("check").says("all children closed").says("failed: a1");
    assert_eq!(project.run("check --strict --json").exits(1).json()["verdict"], "closed");
}

#[test]
fn the_gate_answers_for_one_subtree_and_for_expected_ids() {
    let project = Project::with(
        family(&[open("a"), open("b")]) + &section("a", &[closed("a1")]) + &section("b", &[open("b1")]),
    );
    project.ok("check a --strict --expect 'a1, b1,'");
    assert_eq!(project.run("check b --json").exits(1).json()["open"], json!(["b1"]));
    project.run("check a --expect a2").exits(2).says("`a2` is expected");
    project.run("check zz").exits(2);
}

#[test]
fn a_detached_branch_does_not_hold_the_gate_but_answers_for_its_own() {
    let project =
        Project::with(family(&[row("a", "open", "(pending, detached)")]) + &section("a", &[open("a1")]));
    project.ok("check").says("all attached children closed").omits("all children closed");
    assert_eq!(project.run("check --strict --json").exits(1).json()["detached"], json!(["a", "a1"]));
    project.run("check a").exits(1);
}

#[test]
fn a_missing_file_is_no_answer_unless_allowed() {
    let project = Project::new();
    assert_eq!(project.run("check --json").exits(2).json()["verdict"], "unknown");
    project.ok("check --allow-missing");
    project.run("check --allow-missing --expect a").exits(2);
    project.unchanged("close a ok", 2).says("there is no family file");
    project.unchanged("close a ok --thread t", 2);
    assert!(!project.root.join(".famfile").exists());
}

#[test]
fn repeats_change_nothing_and_contradictions_are_refused() {
    let project = Project::with(family(&[closed("done-1"), open("b")]));
    project.unchanged("spawn b 'Work on b'", 0);
    project.unchanged("close done-1 ok", 0);
    project.unchanged("update b --brief 'Work on b' --top-level", 0);
    project.unchanged("spawn b 'Other work'", 1).says("taken");
    project.unchanged("spawn b 'Work on b' --parent done-1", 1);
    project.unchanged("spawn done-1 'Work on done-1'", 1);
    project.unchanged("close done-1 ok --failed", 1).says("--amend");
    project.unchanged("close doen-1 ok", 2).says("did you mean `done-1`?");
    project.unchanged("spawn c Work --parent zz", 2);
    project.ok("close done-1 half --partial --amend");
    assert!(project.text().contains("| closed-failed | (partial) half |"));
}

#[test]
fn bad_ids_and_texts_are_refused() {
    let project = Project::with(family(&[open("a")]));
    for id in ["'two words'", "'a|b'", "a,b", "=======", "'<a'", "'*a'", "'a`'", "'(none)'", "-", "''"] {
        project.unchanged(&format!("spawn -- {id} Work"), 2).says("cannot be an id");
    }
    project.unchanged(&format!("spawn {} Work", "x".repeat(129)), 2).says("128");
    project.unchanged(&format!("close a {}", "x".repeat(4097)), 2).says("4 KiB");
    project.unchanged("spawn b ' '", 2).says("empty");
    project.ok(&format!("spawn {} {}", "é".repeat(128), "x".repeat(4096)));
}

#[test]
fn a_text_may_come_from_standard_input() {
    let project = Project::with(family(&[open("a")]));
    Ran::of(&mut project.command("close a -"), b"one\r\n\ttwo \x1b[1;31mred\x1b[0m\x07\n").exits(0);
    assert_eq!(project.show("a")["result"], "one two red");
    Ran::of(&mut project.command("spawn b -"), &[b'x'; 100_000]).exits(2).says("4 KiB");
}

#[test]
fn a_dry_run_prints_a_diff_and_json_reports_both_outcomes() {
    let project = Project::with(family(&[open("a")]));
    project.unchanged("close a ok --dry-run", 0).says(&format!("-{}+{}", open("a"), closed("a")));
    assert_eq!(project.unchanged("close z ok --json", 2).json()["error"]["code"], "unknown-id");
    assert_eq!(project.unchanged("close --json", 2).json()["error"]["code"], "usage");
    let answer = project.ok("close a ok --json").json();
    assert_eq!((&answer["all_closed"], &answer["rows"][0]["state"]), (&json!(true), &json!("accepted")));
}

#[test]
fn a_repeated_brief_is_recorded_with_a_warning() {
    let project = Project::with(family(&[open("first")]));
    assert!(project.ok("spawn b 'work  ON first'").err.contains("first is open"));
    assert_eq!(project.ok("spawn c 'Work on first' --parent b").err, "");
}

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
fn update_moves_a_row_with_its_subtree_and_makes_no_cycle() {
    let project = Project::with(
        family(&[open("a"), row("b", "open", "(submitted) draft")]) + &section("b", &[open("b1")]),
    );
    project.ok("update b --parent a --result final");
    assert_eq!(
        (project.show("b1")["depth"].clone(), project.show("b")["state"].clone()),
        (json!(3), json!("submitted"))
    );
    project.unchanged("update a --parent b1", 1);
    project.unchanged("update a --parent a", 1);
    project.ok("update b --top-level");
    assert!(!project.text().contains("Children of a"));
}

#[test]
fn only_a_doubt_about_the_row_or_the_structure_stops_a_write() {
    for (name, text) in fixtures("doubtful") {
        let project = Project::with(text);
        if name.starts_with("conflict") || name.starts_with("unclosed") {
            project.unchanged("spawn new Work", 2);
        } else if !name.starts_with("missing-table") {
            assert!(project.ok("spawn new Work").err.contains("warning"), "{name}");
            project.ok("close new ok").omits("all children closed");
            project.run("check").exits(2);
        }
    }
    let project = Project::with(family(&[closed("a"), closed("a"), row("b", "oepn", "")]));
    project.unchanged("update a --brief Which", 2);
    project.unchanged("update b --brief Which", 2);
    project.ok("close b ok");
}

#[test]
fn a_familys_first_row_does_not_clear_the_doubt_of_a_listed_id() {
    let lists = [
        format!("{HEAD}## Children\n\n- audit-web: Audit the site\n"),
        format!("{HEAD}## Sub-agents\n\n- audit-web: Audit the site <!-- ask first -->\n"),
        family(&[]) + "\n1. audit-web\r\n",
        family(&[]) + "\n- `audit-web` — Audit the site",
    ];
    for text in lists {
        let project = Project::with(&text);
        project.run("check").exits(2).says("`audit-web` may be an open child");
        project.ok("spawn perf Profile");
        project.ok("close perf ok").omits("all children closed");
        project.run("check").exits(2).says("`audit-web` may be an open child");
        assert_eq!(project.text().matches("<!-- famfile: needs a row -->").count(), 1, "{text}");
        project.ok("spawn audit-web Audit");
        project.ok("close audit-web ok").says("all children closed");
    }
}

#[test]
fn someone_elses_file_is_never_written_but_a_bare_family_is() {
    let project = Project::with("# Our agents\n\n| name | skill |\n|---|---|\n| scout | search |\n");
    for command in ["spawn a Work", "init", "fold"] {
        project.unchanged(command, 2).says("not a family file");
    }
    for text in ["", "\n", HEAD, &format!("{HEAD}## Children\n")] {
        project.write("subagents.md", text);
        project.ok("spawn a Work");
        project.run("check").exits(1);
    }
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
fn the_file_is_found_by_flag_by_environment_and_from_below() {
    let project = Project::new();
    project.ok("spawn x Work --thread t-1");
    assert_eq!(project.read(".famfile/.gitignore"), "*\n");
    project.run("spawn y Work").exits(2).says("t-1");
    project.run("spawn y Work --thread ../up").exits(2);
    project.ok("init");
    project.write("src/lib.rs", "");
    let path = |words: &str, variables: &[(&str, &str)]| {
        let out = Ran::of(
            project.command(words).current_dir(project.root.join("src")).envs(variables.iter().copied()),
            b"",
        )
        .exits(0)
        .out;
        std::path::Path::new(out.trim_end())
            .strip_prefix(&project.root)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/")
    };
    let both = [("FAMFILE_PATH", "p.md"), ("FAMFILE_THREAD", "e")];
    assert_eq!(path("path", &[]), "subagents.md");
    assert_eq!(path("path", &both[1..]), ".famfile/e/subagents.md");
    assert_eq!(path("path", &both), "src/p.md");
    assert_eq!(path("path --thread t", &[both[0], ("FAMFILE_ROOT", "r")]), "src/r/t/subagents.md");
    assert_eq!(path("path --thread t --file f.md", &both), "src/f.md");
}

#[test]
fn rows_without_a_header_get_one_above_their_run_when_they_need_a_column() {
    let (a, b, c) = (open("a"), open("b"), open("c"));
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
    crate::planning::batch(&project, "spawn b Build --parent a\nspawn c Check --parent b --role scout")
        .exits(0);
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
