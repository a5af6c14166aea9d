//! The gate and the report over a whole project, and finding a child without its thread.

use comrak::nodes::NodeValue;
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

fn project() -> Project {
    let project = Project::with(family(&[closed("own")]));
    project.all(&[
        "spawn a1b2c3 Audit --thread early",
        "close a1b2c3 no-access --failed --thread early",
        "spawn f6a7b8 Count --thread early",
        "spawn z Sort --thread late",
        "close z sorted --thread late",
    ]);
    project
}

#[test]
fn the_worst_family_decides_and_each_line_has_a_step_that_works() {
    let project = project();
    let ran = Ran::of(project.command("check --all").env("FAMFILE_THREAD", "late"), b"").exits(1);
    ran.says("early: f6a7b8 (running): Count; next: wait for its result, then `famfile close f6a7b8 RESULT --thread early`");
    let answer = project.run("check --all --json").json();
    assert_eq!(
        (&answer["verdict"], &answer["families"][0]["thread"], &answer["families"][0]["open"]),
        (&json!("open"), &json!("early"), &json!(["f6a7b8"]))
    );
    project.all(&["close f6a7b8 12 --thread early", "check --all"]);
    project.run("check --all --strict").exits(1).says("`famfile retry a1b2c3 REASON --thread early`");
    project.all(&[
        "retry a1b2c3 Again --thread early",
        "close a1b2c3 ok --attempt 2 --thread early",
        "check --all --strict",
    ]);
    project.run("check --all --thread late").exits(2).says("--all is for every family");
}

#[test]
fn a_family_counts_if_it_is_damaged_deleted_or_in_a_subfolder_but_not_in_another_checkout() {
    let project = Project::with(family(&[closed("own")]));
    project.write("nested/.git/HEAD", "");
    project.write("nested/subagents.md", family(&[open("theirs")]));
    project.write("docs/subagents.md", "# About sub-agents\n\nThey are useful.\n");
    project.ok("check --all").says("1 family: all children closed");
    project.write("plans/subagents.md", family(&[open("deep")]));
    project.run("check --all").exits(1).says("--file plans/subagents.md");
    project.all(&[
        "close deep ok --file plans/subagents.md",
        "spawn a A --thread gone",
        "close a ok --thread gone",
    ]);
    std::fs::remove_file(project.root.join(".famfile/gone/subagents.md")).unwrap();
    project.write(".famfile/bad/subagents.md", b"\xff\xfe\xff");
    project
        .run("check --all --allow-missing")
        .exits(2)
        .says("  bad: ")
        .says("  gone: ")
        .omits("all children closed");
    project
        .ok("report --all")
        .says("**Cannot tell** in bad")
        .says("**Cannot tell** in gone")
        .omits("all children closed");
}

#[test]
fn no_family_is_no_pass_and_nor_is_a_filter_that_leaves_none() {
    let project = Project::new();
    project.run("check --all").exits(2);
    project.ok("check --all --allow-missing").omits("all children closed");
    project.ok("report --all").says("cannot tell");
    project.ok("spawn a Work --thread t");
    project.run("check --all --since 2026-03-10").exits(1);
    project.run("check --all --since 2999-01-01").exits(2).says("no recent family");
}

#[test]
fn a_report_starts_with_what_went_wrong_and_times_a_child_without_its_review() {
    let project = project();
    let at = |time: &str, words: &str| {
        Ran::of(project.command(words).env("FAMFILE_NOW", format!("2026-03-10T{time}:00Z")), b"").exits(0)
    };
    at("09:00", "spawn slow Wait --thread early");
    at("09:05", "submit slow Ready --thread early");
    insta::assert_snapshot!("report", project.ok("report --thread early").out);
}

#[test]
fn a_report_that_is_too_long_leaves_out_successes_and_says_how_many() {
    let mut rows = numbered(6000, |id| row(id, "closed", &"x".repeat(200)));
    rows.push(row("last", "closed-failed", "no-access"));
    let said = Project::with(family(&rows)).ok("report").says("| last |").out;
    let left_out = 6000 - said.matches("\n| t").count();
    assert!(said.len() <= 1 << 20 && said.contains(&format!("leaves out {left_out} rows of successes.")));
}

/// The kinds of node in a report, with how many there are of each, apart from text and code.
fn structure(markdown: &str) -> Vec<String> {
    let mut options = comrak::Options::default();
    let extension = &mut options.extension;
    (extension.table, extension.autolink, extension.strikethrough, extension.footnotes, extension.tasklist) =
        (true, true, true, true, true);
    let arena = comrak::Arena::new();
    let kind = |node: comrak::Node<'_>| match &node.data().value {
        NodeValue::Text(_) | NodeValue::Code(_) => None,
        other => Some(other.xml_node_name().to_owned()),
    };
    comrak::parse_document(&arena, markdown, &options).descendants().filter_map(kind).collect()
}

/// The whole report of a child that has failed, with `text` as its brief and as its answer.
fn report_of(text: &str) -> String {
    let project = Project::new();
    let response =
        json!({"agentId": "a", "status": "completed", "content": [{"text": format!("FAIL x {text}")}]});
    let event = json!({"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Agent", "tool_input": {"description": format!("x {text}")}, "tool_response": response});
    Ran::of(&mut project.command("hook claude"), event.to_string().as_bytes()).exits(0);
    project.ok("report --all --full").out
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_childs_text_adds_nothing_but_text(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "<img src=x>", "<!--", "![i](u)", "[a]", "[^1]", "(u)", "|", "\\", "`", "``", "\n```\n", "\n# h\n", "*", "__", "~~", " ", "a",
            "&lt;", "http://x.invalid", "www.x.invalid", "a@x.invalid", "<b@x.invalid>", "\x1b[2J", "\r", "\u{202e}", "\n[a]: u\n",
        ]), 1..14),
    ) {
        let report = report_of(&pieces.concat());
        prop_assert_eq!(structure(&report), structure(&report_of("plain")), "{}", report);
        prop_assert!(!report.contains(['\x1b', '\r', '\u{202e}']), "{:?}", report);
        let row = report.lines().find(|line| line.starts_with("| a |")).unwrap();
        prop_assert_eq!(row.matches(" | ").count(), 6, "{}", row);
    }
}

#[test]
fn only_a_full_report_has_a_prompts_title_and_the_whole_answers() {
    let project = Project::new();
    let response = json!({"agentId": "a", "status": "completed", "content": [{"text": "Done\nat length"}]});
    for event in [
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Use hunter2"}),
        json!({"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Agent", "tool_input": {"description": "Job"}, "tool_response": response}),
    ] {
        Ran::of(&mut project.command("hook claude"), event.to_string().as_bytes()).exits(0);
    }
    for words in ["report --all", "report --all --json", "report --thread s"] {
        project.ok(words).says("Done").omits("hunter2").omits("at length");
    }
    project.ok("report --all --full").says("hunter2").says("at length");
}

#[test]
fn show_finds_a_child_in_any_thread_and_by_the_start_of_its_id_but_never_guesses() {
    let project = project();
    project.ok("show f6a7").says("f6a7b8: Count").says("`famfile show f6a7b8 --thread early`");
    assert_eq!(project.ok("show z --result").out, "sorted\n");
    for words in
        ["show f6a", "show f6a7 --json", "show f6a7 --result", "show z --thread early", "close f6a7b8 12"]
    {
        project.run(words).exits(2);
    }
    project.all(&[
        "spawn z Again --thread early",
        "spawn own Other --thread early",
        "spawn f6a7ff More --thread late",
    ]);
    project.run("show z").exits(2).says("z in early, z in late");
    project.run("show f6a7").exits(2).says("f6a7b8 in early, f6a7ff in late");
    project.run("show z --thread ear").exits(2).says("`--thread @ear`");
    project.ok("show own").says("Work on own");
}

#[test]
fn ps_counts_the_failures_of_the_past_day_and_shows_the_line_that_matched() {
    let project = project();
    project.ok(&format!("close f6a7b8 '{} needle' --thread early", ["hay"; 40].join(" ")));
    project.ok("ps").says("nothing open").says("1 failed in the past day: `famfile report --all --since 1d`");
    Ran::of(project.command("ps").env("FAMFILE_NOW", "2026-03-11T10:00:00Z"), b"").exits(0).omits("failed");
    project.ok("ps --all --grep needle").says("hay needle");
}

#[test]
fn the_page_hides_comments_and_claims_no_count_over_a_doubt() {
    let rows = family(&[closed("a")]) + &section("a", &[row("b", "whatever", "")]);
    let project =
        Project::with(rows + "\n## Notes\n\nSeen <!-- inline secret --> too\n\n<!--\nblock secret\n-->\n");
    project
        .ok("tree --format html")
        .says("Seen  too")
        .omits("secret")
        .omits("below, 0 open")
        .says("cannot tell if any is open");
}

#[cfg(unix)]
#[test]
fn the_manuals_job_fails_with_a_child_cut_off_and_passes_once_that_is_settled() {
    let project = Project::new();
    let line =
        json!({"type": "user", "timestamp": EARLIER, "cwd": project.root, "message": {"content": "Do it"}});
    project.write("home/.claude/projects/p/s1/subagents/agent-a.jsonl", line.to_string());
    let script = crate::project::manual::blocks("docs/ci.md", "sh").concat();
    let job = || Ran::of(project.program("sh").args(["-ec", &script]), b"");
    job().exits(1).says("s1: a (running)");
    assert!(project.read("sub-agents-report.md").starts_with("# Sub-agents: 1 still open"));
    project.ok("close a Finished --thread s1");
    job().exits(0).says("all children closed");
}
