//! `init`, `spawn`, `close`, `update` and `check`.

use serde_json::json;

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
fn a_folded_subtree_cannot_be_moved_past_the_limit_of_depth() {
    let chain = |name: &str| {
        (1..200).map(|n| format!("spawn {name}{n} W --parent {name}{}\n", n - 1)).collect::<String>()
    };
    let project = after_batch(&format!(
        "spawn x0 X\nspawn y0 Y\n{}{}cancel x0 moot --scope all",
        chain("x"),
        chain("y")
    ));
    project.ok("fold");
    project.unchanged("update x0 --parent y199", 2).says("limit of 256");
}
