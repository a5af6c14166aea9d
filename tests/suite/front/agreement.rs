//! One family with a child in every state. Every front must give the same state, the same order and the same next step.

use serde_json::{Value, json};

use crate::front::lsp::client::Editor;
use crate::front::mcp::Client;
use crate::support::*;

struct Expected {
    id: &'static str,
    /// The state, and any word that must stand beside it.
    words: &'static [&'static str],
    /// A part of the next step.
    next: &'static str,
    is_open: bool,
}

const fn child(
    id: &'static str,
    words: &'static [&'static str],
    next: &'static str,
    is_open: bool,
) -> Expected {
    Expected { id, words, next, is_open }
}

/// The children, the most urgent first.
const CHILDREN: [Expected; 12] = [
    child("k1", &["lost"], "reconcile k1 --as STATE", true),
    child("k2", &["failed"], "retry k2 REASON", false),
    child("k3", &["submitted"], "accept k3", true),
    child("k4", &["running", "stale"], "lost k4 REASON", true),
    child("k5", &["running"], "close k5 RESULT", true),
    child("k6", &["planned", "stuck"], "the input k2 is failed", true),
    child("k7", &["planned", "stuck"], "the input k2 is failed", true),
    child("k8", &["planned"], "start k8", true),
    child("k9", &["planned"], "wait for k5 (running)", true),
    child("ka", &["cancelled"], "retry ka REASON", false),
    child("kb", &["failed"], "", false),
    child("kc", &["accepted"], "", false),
];

impl Expected {
    /// Its brief, by which it is found in a text. Its id also stands in other children's next steps.
    fn brief(&self) -> String {
        format!("Job{}", self.id.to_uppercase())
    }
}

/// The rows stand in the file in nearly the reverse order, so a front that does not sort them fails.
fn family_in_every_state() -> Project {
    let project = Project::new();
    let run_at = |time: &str, lines: &str| {
        Ran::of(project.command("batch").env("FAMFILE_NOW", time), lines.replace("; ", "\n").as_bytes())
            .exits(0)
    };
    run_at(
        "2026-03-10T07:00:00Z",
        "spawn kb JobKB; spawn kc JobKC; spawn ka JobKA; plan k9 JobK9; plan k8 JobK8; plan k6 JobK6; plan k7 JobK7; \
         plan k5 JobK5; spawn k4 JobK4; spawn k3 JobK3; spawn k2 JobK2; spawn k1 JobK1",
    );
    run_at(
        EARLIER,
        "update k9 --set after=k5; update k6 --set after=k2; update k7 --set after=k6; start k5; close kc Done; \
         close kb Broke --failed; dismiss kb --reason Seen; cancel ka Needless; submit k3 Draft; close k2 Broke --failed; \
         lost k1 Gone",
    );
    project
}

/// Asserts that `text` lists `children` in that order, each with its state on its own line and its next step below.
#[track_caller]
fn assert_lists(text: &str, children: &[&Expected]) {
    let line_start = |child: &Expected| {
        let at = text.find(&child.brief()).unwrap_or_else(|| panic!("no {} in:\n{text}", child.id));
        text[..at].rfind('\n').map_or(0, |newline| newline + 1)
    };
    let starts: Vec<usize> = children.iter().map(|child| line_start(child)).chain([text.len()]).collect();
    assert!(starts.is_sorted(), "out of order:\n{text}");
    for (child, range) in children.iter().zip(starts.windows(2)) {
        assert_describes(&text[range[0]..range[1]], child);
    }
}

#[track_caller]
fn assert_describes(text: &str, child: &Expected) {
    assert_has_state(text.lines().next().unwrap(), child);
    assert!(text.contains(child.next), "{} lacks {:?} in:\n{text}", child.id, child.next);
}

#[track_caller]
fn assert_has_state(line: &str, child: &Expected) {
    assert!(line.contains(child.words[0]), "{} is not {} in: {line}", child.id, child.words[0]);
    for word in ["stale", "stuck"] {
        assert_eq!(line.contains(word), child.words.contains(&word), "{word} for {} in: {line}", child.id);
    }
}

fn line_of<'a>(text: &'a str, child: &Expected) -> &'a str {
    text.lines()
        .rfind(|line| line.contains(&child.brief()))
        .unwrap_or_else(|| panic!("no {} in:\n{text}", child.id))
}

fn open_children() -> Vec<&'static Expected> {
    CHILDREN.iter().filter(|child| child.is_open).collect()
}

/// The open children, and the failure that two of them wait for.
fn pending_children() -> Vec<&'static Expected> {
    CHILDREN.iter().filter(|child| child.is_open || child.id == "k2").collect()
}

#[test]
fn the_lists_agree_on_the_order_the_states_and_the_next_steps() {
    let project = family_in_every_state();
    assert_lists(&project.ok("status").out, &pending_children());
    assert_lists(&project.ok("ps").out, &pending_children());
    assert_lists(&project.run("check --all").exits(1).out, &open_children());

    let mut client = Client::started(&project, "mcp");
    client.shake_hands();
    assert_lists(
        client.call("status", json!({}))["content"][0]["text"]
            .as_str()
            .unwrap()
            .replace("the `close` tool with id `k5`", "close k5 RESULT")
            .as_str(),
        &pending_children(),
    );

    let page = project.ok("tree --format html").out;
    let section = page.split("<section id=\"open\">").nth(1).unwrap().split("</section>").next().unwrap();
    let without_tags =
        regex::Regex::new("<[^>]*>").unwrap().replace_all(&section.replace("</div>\n", " "), "").into_owned();
    assert_lists(&without_tags, &open_children());
}

#[test]
fn the_digest_and_the_report_have_the_same_order() {
    let project = family_in_every_state();
    let order = |text: &str, children: &[&Expected]| {
        let places: Vec<usize> = children.iter().map(|child| text.find(&child.brief()).unwrap()).collect();
        assert!(places.is_sorted(), "out of order:\n{text}");
    };
    let digest = project.ok("digest").out;
    order(&digest, &open_children());
    for child in open_children() {
        let line = line_of(&digest, child);
        let (facts, next) = line.split_once(". Next: ").unwrap_or((line, child.next));
        assert_has_state(facts, child);
        assert!(next.contains(child.next), "{line}");
    }

    let report = project.ok("report").out;
    let concerns = report.split("\n## ").nth(1).unwrap();
    order(concerns, &CHILDREN.iter().filter(|child| !child.next.is_empty()).collect::<Vec<_>>());
    for child in &CHILDREN {
        assert_has_state(line_of(&report, child), child);
        let next = concerns.split_once(&child.brief()).and_then(|(_, rest)| rest.lines().nth(1));
        assert_eq!(
            next.is_some_and(|next| next.contains(child.next)),
            !child.next.is_empty(),
            "{}",
            child.id
        );
    }
}

#[test]
fn the_pictures_show_and_the_editor_agree_on_each_child() {
    let project = family_in_every_state();
    let pictures = ["tree", "tree --format mermaid"].map(|words| project.ok(words).out);
    let list = project.ok("list").out;
    let mut editor = Editor::on(&project, &project.text());
    for child in &CHILDREN {
        pictures.iter().for_each(|picture| assert_has_state(line_of(picture, child), child));
        assert!(line_of(&list, child).contains(child.words[0]), "{list}");
        let shown = project.ok(&format!("show {}", child.id)).out;
        assert_describes(shown.split_once('\n').unwrap().1, child);
        assert_eq!(shown.contains("  next "), !child.next.is_empty(), "{shown}");
        let hover = editor.ask_at("hover", &format!("^{}", child.brief()));
        assert_describes(hover["contents"]["value"].as_str().unwrap(), child);
    }
}

#[test]
fn the_json_and_the_counts_agree() {
    let project = family_in_every_state();
    let json = |words: &str| project.run(&format!("{words} --json")).json();
    let key_facts =
        |row: &Value| ["state", "needs", "next", "stale", "elapsed_seconds"].map(|key| row[key].clone());
    let lists = [
        json("status")["open"].take(),
        json("ps")["families"][0]["open"].take(),
        json("report")["families"][0]["rows"].take(),
    ];
    for child in open_children() {
        let shown = key_facts(&project.show(child.id));
        for rows in &lists {
            let row = rows.as_array().unwrap().iter().find(|row| row["id"] == child.id).unwrap();
            assert_eq!(key_facts(row), shown);
        }
    }
    assert_eq!(project.show("k1")["state"], "indeterminate");
    assert_eq!(
        project.ok("ps --line").out,
        "1 lost · 1 to review · 2 stuck · 1 stale · 1 running · 2 planned\n"
    );
    let waited = json("wait --stale-after 1h");
    assert_eq!(
        ["indeterminate", "review", "stuck", "stale"].map(|key| waited[key].clone()),
        [json!(["k1"]), json!(["k3"]), json!(["k6", "k7"]), json!(["k4"])]
    );
}

#[test]
fn the_plain_words_and_the_older_ones_are_taken_alike() {
    let project = Project::with(family(&[
        row("p1", "open", "(planned)"),
        row("p2", "open", "(allocated)"),
        row("p3", "planned", ""),
        row("l1", "open", "(lost) no answer"),
        row("l2", "open", "(indeterminate) no answer"),
        row("l3", "lost", ""),
        row("f", "failed", "broke"),
        row("c", "done (no data lost)", "ok"),
    ]));
    let listed = |flags: &str| {
        let rows = project.ok(&format!("list --json {flags}")).json()["rows"].take();
        rows.as_array().unwrap().iter().map(|row| row["id"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    for (flags, ids) in [
        ("--state planned", "p1 p2 p3"),
        ("--state allocated", "p1 p2 p3"),
        ("--state lost", "l1 l2 l3"),
        ("--state indeterminate", "l1 l2 l3"),
        ("--status failed", "f"),
        ("--status closed", "c"),
    ] {
        assert_eq!(listed(flags), ids, "{flags}");
    }
    project.all(&["plan new New", "spawn gone Gone", "lost gone silence"]);
    assert!(
        project.text().contains("| New | open | (planned) |")
            && project.text().contains("| (lost) silence |")
    );
}

#[test]
fn a_duration_leaves_out_the_time_lost_and_the_wait_for_review() {
    let project = Project::new();
    for (minute, words) in [
        (0, "spawn a Work"),
        (10, "lost a gone"),
        (25, "reconcile a --as running --evidence seen"),
        (30, "submit a Draft"),
        (40, "accept a"),
    ] {
        Ran::of(project.command(words).env("FAMFILE_NOW", format!("2026-03-10T09:{minute:02}:00Z")), b"")
            .exits(0);
    }
    assert_eq!(project.show("a")["elapsed_seconds"], 15 * 60);
    project.ok("tree --format html").says("<span class=\"duration\">15m</span>");
}

#[test]
fn a_row_that_a_person_has_reopened_may_have_been_meant() {
    let next_after = |cell: &str| {
        let project = Project::new();
        project.all(&["spawn a Work", "close a crashed --failed"]);
        project.write(
            "subagents.md",
            project.text().replace("closed-failed | crashed", &format!("open | {cell}")),
        );
        project.show("a")["next"].take()
    };
    assert_eq!(
        next_after("(pending)"),
        "the history shows it as failed; if it was reopened on purpose, wait for its result, and else run \
         `famfile close a crashed --failed`"
    );
    assert_eq!(
        next_after("(pending, attempt 2)"),
        "wait for its result, then `famfile close a RESULT --attempt 2`"
    );
}
