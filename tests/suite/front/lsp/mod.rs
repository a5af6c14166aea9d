//! The language server, as an editor uses it.

pub mod client;
mod protocol;

use serde_json::json;

use self::client::{Editor, each, uri};
use crate::support::*;

fn stamped(text: &str) -> String {
    text.replace("2026-03-10T09:30:00Z", NOW)
}

#[test]
fn diagnostics_are_lints_findings_and_follow_the_unsaved_text() {
    let project = Project::new();
    let mut editor = Editor::on(&project, &family(&[]));
    for (name, text) in fixtures("doubtful").into_iter().chain(fixtures("rules")) {
        project.write("subagents.md", &text);
        let found = project.run("lint --json").json();
        assert_eq!(
            each(&editor.change(&text), "code"),
            each(found["findings"].as_array().unwrap(), "rule"),
            "{name}"
        );
    }
    assert!(editor.change(&family(&[open("a")])).is_empty());
}

#[test]
fn a_typo_is_underlined_in_the_agreed_encoding_with_its_remedy() {
    let text = family(&["| 字😀 | | Work | clsoed | ok |\n".into()]).replace('\n', "\r\n");
    for (encodings, start) in [(json!(["utf-8"]), 21), (json!(["other", "utf-32"]), 16), (json!(null), 17)] {
        let found =
            Editor::with(&Project::new(), json!({"general": {"positionEncodings": encodings}})).open(&text);
        assert_eq!(
            found[0]["range"],
            json!({"start": {"line": 9, "character": start}, "end": {"line": 9, "character": start + 6}})
        );
        assert!(found[0]["message"].as_str().unwrap().ends_with("; write open, closed or closed-failed"));
    }
}

#[test]
fn it_is_silent_on_markdown_that_is_no_family() {
    let project = Project::new();
    let mut editor = Editor::with(&project, json!({}));
    editor.uri = uri(&project, "README.md");
    let sample = format!("```\n{}```\n", family(&[open("a")]));
    for text in
        ["", "# Notes\n\n- b: open\n", "| ID | Task | Status |\n|-|-|-|\n| 1 | Dig | soon |\n", &sample]
    {
        assert!(editor.open(text).is_empty(), "{text}");
        assert_eq!(editor.ask("formatting", json!({})), json!([]));
    }
    editor.uri = "untitled:1".to_owned();
    assert_eq!(each(&editor.open(&family(&[row("a", "oepn", "")])), "code"), ["unknown-status"]);
}

#[test]
fn a_change_to_the_archive_is_noticed_without_a_keystroke() {
    let project = Project::with(family(&[closed("old")]));
    let mut editor = Editor::with(&project, json!({}));
    let text = family(&[]) + &section("old", &[closed("a")]);
    assert_eq!(each(&editor.open(&text), "code"), ["unknown-parent"]);
    project.ok("fold");
    assert_eq!(each(&editor.diagnostics(), "code"), ["stale-summary"]);

    let place = editor.ask_at("definition", "of o^ld");
    assert_eq!(place["uri"], uri(&project, "subagents.archive.md"));
    let archive = project.read("subagents.archive.md");
    assert!(
        archive
            .lines()
            .nth(place["range"]["start"]["line"].as_u64().unwrap() as usize)
            .unwrap()
            .starts_with("| old |")
    );

    project.write("edited", archive.replace("| closed |", "| oepn |"));
    std::fs::rename(project.root.join("edited"), project.root.join("subagents.archive.md")).unwrap();
    let found = editor.diagnostics();
    let doubt = found.iter().find(|found| found["code"] == "unknown-status").unwrap();
    assert_eq!(doubt["relatedInformation"][0]["location"]["uri"], place["uri"]);
}

#[test]
fn a_quick_fix_mends_one_finding_and_fixing_all_does_as_lint_does_short_of_folding() {
    let text = family(&[row("a", "Done", "ok"), row("b", "Running", "(pending)")]).replace('\n', "\r\n");
    let project = Project::with(&text);
    let mut editor = Editor::on(&project, &text);
    assert_eq!(editor.after_action("^Done", "Fix status-spelling"), text.replace("Done", "closed"));
    let fixed = editor.after_action("^# Sub", "Fix all");
    assert_eq!(project.text(), text);
    project.ok("lint --fix");
    assert_eq!(fixed, project.text());

    let long = family(&[numbered(90, closed), vec![row("a", "Done", "ok")]].concat());
    assert_eq!(each(&editor.change(&long), "code"), ["too-long", "status-spelling"]);
    assert_eq!(
        each(&editor.actions_at("| ^t71"), "title"),
        ["Add a child under `t71`", "Fix all that is certain (1 finding)"]
    );
    assert_eq!(editor.after_action("^# Sub", "Fix all"), long.replace("Done", "closed"));
}

#[test]
fn a_person_chooses_the_status_the_parent_or_that_a_list_has_no_children() {
    let text = family(&[row("audit", "clsoed", "ok")])
        + "\n- [x] Plan\n- [ ] Ship\n"
        + &section("adit (two)", &[closed("b")]);
    let project = Project::new();
    let mut editor = Editor::on(&project, &text);
    assert_eq!(editor.actions_at("^clsoed")[0]["title"], "Change the status to `closed`");
    assert_eq!(editor.after_action("^clsoed", "Change the status to `open`"), text.replace("clsoed", "open"));
    assert_eq!(editor.after_action("| ^b |", "Change the parent"), text.replace("of adit", "of audit"));
    assert_eq!(
        editor.after_action("^Ship", "Mark"),
        text.replace("- [x]", "<!-- famfile: not children -->\n\n- [x]")
    );
}

#[test]
fn actions_on_a_row_are_ops_with_their_guards() {
    let text = family(&[open("a"), row("b", "open", "(submitted, attempt 2) Ported")]);
    let project = Project::new();
    let mut editor = Editor::on(&project, &text);
    assert_eq!(
        editor.after_action("| ^a", "Close `a` as"),
        stamped(&text).replace("open | (pending)", "closed-failed | Failed")
    );
    assert!(editor.after_action("| ^b |", "Close `b`").contains("| closed | (attempt 2) Ported |"));
    let with_child = famfile::Family::parse(editor.after_action("| ^a", "Add a child")).unwrap();
    assert_eq!(outline(&with_child), ["a/a-1:open", "a:open", "b:open"]);

    editor.change(&text.replace("\n\n## Children", "\n**Review**: required\n\n## Children"));
    assert_eq!(each(&editor.actions_at("| ^a"), "title"), ["Close `a` as failed", "Add a child under `a`"]);
    assert!(project.files().is_empty());
}

#[test]
fn statuses_and_ids_are_completed_where_they_belong() {
    let table = "| id | brief | status | after |\n|-|-|-|-|\n| docs | W | closed | |\n| perf | W | open | docs, p |\n| c | W | clo\n| d | W |\n";
    let project = Project::new();
    let mut editor = Editor::on(&project, &format!("{HEAD}{table}\n## Children of pe\n"));
    for (place, labels, replaced) in [
        ("| clo^\n", "open closed closed-failed", "clo"),
        ("| d | W |^", "open closed closed-failed", ""),
        ("docs, p^", "docs c d", "p"),
        ("of p^e", "docs perf c d", "pe"),
    ] {
        let items = editor.ask_at("completion", place);
        assert_eq!(each(items.as_array().unwrap(), "label").join(" "), labels, "{place}");
        assert_eq!(editor.words_in(&items[0]["textEdit"]["range"]), replaced, "{place}");
    }
    assert_eq!(editor.ask_at("completion", "docs | ^W"), json!([]));
}

#[test]
fn a_new_row_is_completed_with_its_time() {
    let project = Project::new();
    let above = family(&[open("task-1")]);
    let mut editor = Editor::on(&project, &above);
    let items = editor.ask("completion", json!({"position": editor.position(above.len())}));
    let row = format!("| task-2 | {NOW} | Say what it was asked to do | open | (pending) |");
    assert_eq!(editor.edited(&json!([items[0]["textEdit"]])), format!("{above}{row}"));

    let mut editor = Editor::with(
        &project,
        json!({"textDocument": {"completion": {"completionItem": {"snippetSupport": true}}}}),
    );
    editor.open(&format!("{above}| $b\n"));
    let snippet = format!("| \\$b | {NOW} | ${{1:Say what it was asked to do}} | open | (pending) |");
    assert_eq!(editor.ask_at("completion", "$b^")[0]["textEdit"]["newText"], snippet);
}

#[test]
fn hover_gives_the_state_the_age_the_next_step_and_the_history() {
    let project = Project::with(family(&[open("a")]) + "\n## Notes\n\nAsk about a.\n");
    project.ok("submit a '**draft**'");
    let mut editor = Editor::on(&project, &project.text());
    for place in ["Work ^on", "about ^a."] {
        let hover = editor.ask_at("hover", place);
        let words = hover["contents"]["value"].as_str().unwrap();
        for expected in [
            "a: submitted (open), started 45m ago",
            "result: **draft**",
            "famfile accept a",
            "submit (running → submitted)",
        ] {
            assert!(words.contains(expected), "no {expected:?} in {words}");
        }
    }
    assert_eq!(editor.ask_at("hover", "^Ask"), json!(null));
}

#[test]
fn the_outline_is_the_tree_and_formatting_is_fmt() {
    let text =
        family(&[open("a"), "  ## Children of a\n  ".into(), open("a1"), "  ".into(), open("a2"), open("b")]);
    let project = Project::with(&text);
    let mut editor = Editor::with(
        &project,
        json!({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}}),
    );
    editor.open(&text);
    let symbols = editor.ask("documentSymbol", json!({}));
    assert_eq!(each(symbols.as_array().unwrap(), "name"), ["a", "b"]);
    assert_eq!(each(symbols[0]["children"].as_array().unwrap(), "name"), ["a1", "a2"]);

    let edits = editor.ask("formatting", json!({}));
    project.ok("fmt");
    assert_eq!(editor.edited(&edits), project.text());
    editor.change(&family(&[row("a", "oepn", "")]));
    let refusal = editor.request("textDocument/formatting", json!({"textDocument": {"uri": editor.uri}}));
    assert!(refusal["error"]["message"].as_str().unwrap().contains("unknown status"));
}
