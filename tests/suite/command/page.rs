//! What the HTML page holds. How it looks and behaves is tested in a browser, in `tests/browser`.

use crate::support::*;

fn page(project: &Project) -> String {
    project.ok("tree --format html").out
}

fn notes(markdown: &str) -> String {
    let page = page(&Project::with(format!("{}\n## Notes\n\n{markdown}\n", family(&[open("a")]))));
    let notes = page.split_once("<h2>Notes</h2>\n<div>").unwrap().1;
    notes.split_once("</div></section>").unwrap().0.trim().to_owned()
}

/// The marks of the timeline as `state from-to` in minutes, with `|` between lanes and `?` after an inferred one.
fn lanes(project: &Project) -> String {
    let mark =
        regex::Regex::new(r#"<i class="(?:bar|ending) (\w+)( inferred)?" style="--from:(\d+);--to:(\d+)""#)
            .unwrap();
    let page = page(project);
    let mut lanes = Vec::new();
    for lane in page.split("<span class=\"lane\">").skip(1) {
        let mut marks = Vec::new();
        for found in mark.captures_iter(lane) {
            let minutes = |group: usize| found[group].parse::<u64>().unwrap() / 60;
            let doubt = if found.get(2).is_some() { "?" } else { "" };
            marks.push(format!("{}{doubt} {}-{}", &found[1], minutes(3), minutes(4)));
        }
        lanes.push(marks.join(", "));
    }
    lanes.join(" | ")
}

/// Runs a command some minutes after 09:00. The page is made at 09:45.
fn at(project: &Project, minute: u32, words: &str) {
    Ran::of(project.command(words).env("FAMFILE_NOW", format!("2026-03-10T09:{minute:02}:00Z")), b"")
        .exits(0);
}

fn edit(project: &Project, old: &str, new: &str) {
    assert!(project.text().contains(old), "{}", project.text());
    project.write("subagents.md", project.text().replace(old, new));
}

#[test]
fn notes_are_markdown_in_which_html_and_unsafe_links_are_text() {
    for (markdown, html) in [
        ("**a** ~~b~~ <b onclick=x>", "<p><strong>a</strong> <del>b</del> &lt;b onclick=x&gt;</p>"),
        ("<style>p{}</style>", "<p>&lt;style&gt;p{}&lt;/style&gt;\n</p>"),
        ("[a](HTTPS://a.invalid)", "<p><a href=\"HTTPS://a.invalid\">a</a></p>"),
        ("[a](logs/9:00.txt)", "<p><a href=\"logs/9:00.txt\">a</a></p>"),
        ("[a](JavaScript&#58;x)", "<p>a (JavaScript:x)</p>"),
        ("<data:text/html,x>", "<p>data:text/html,x</p>"),
        ("![](i.png)", "<p><a href=\"i.png\">i.png</a></p>"),
        ("[![a](i.png)](b.md)", "<p><a href=\"b.md\">a (i.png)</a></p>"),
        ("a&#x202e;b&#27;", "<p>ab</p>"),
        ("## Plan", "<h3>Plan</h3>"),
    ] {
        assert_eq!(notes(markdown), html, "{markdown}");
    }
}

#[test]
fn each_attempt_has_a_lane_with_its_states_in_turn() {
    let project = Project::new();
    for (minute, words) in [
        (0, "plan a Work"),
        (5, "start a"),
        (8, "progress a Half"),
        (10, "submit a Draft"),
        (20, "revise a More"),
    ] {
        at(&project, minute, words);
    }
    assert_eq!(lanes(&project), "planned 0-5, running 5-10, submitted 10-20 | running 20-45");
}

#[test]
fn commands_after_hand_edits_leave_the_edits_in_the_timeline() {
    let project = Project::with(family(&[open("a")]));
    at(&project, 10, "close a Done");
    assert_eq!(lanes(&project), "running? 0-10, accepted 10-10");
    edit(&project, "closed | Done", "open | (pending)");
    at(&project, 20, "submit a Draft");
    edit(&project, "open | (submitted) Draft", "closed-failed | Wrong");
    at(&project, 30, "retry a Again");
    assert_eq!(
        lanes(&project),
        "running? 0-10, running? 10-20, submitted 20-20, failed? 20-20 | running 30-45"
    );
}

#[test]
fn a_row_does_not_inherit_the_history_of_a_deleted_one() {
    let project = Project::new();
    at(&project, 0, "spawn a First");
    at(&project, 5, "close a Done");
    std::fs::remove_file(project.file()).unwrap();
    at(&project, 40, "spawn a Second");
    assert_eq!(lanes(&project), "running 0-5");
}

#[test]
fn answers_past_the_pages_room_are_left_out_and_say_so() {
    let project = Project::new();
    for number in 0..18 {
        let answer = format!("Done.\n{}", "x".repeat(1_000_000));
        for event in ["SubagentStart", "SubagentStop"] {
            let payload = serde_json::json!({
                "hook_event_name": event,
                "session_id": "s",
                "agent_id": format!("a{number}"),
                "agent_type": "Explore",
                "last_assistant_message": answer,
            });
            Ran::of(&mut project.command("hook claude --file subagents.md"), payload.to_string().as_bytes())
                .exits(0);
        }
    }
    let page = project.ok("tree --format html --full").out;
    assert_eq!((page.matches("<pre>").count(), page.matches("no room for it").count()), (16, 2));
    assert!(page.contains("<code>famfile show a17 "));
}

#[test]
fn a_verdict_with_a_failure_names_it_and_is_not_green() {
    let page = page(&Project::with(family(&[closed("a"), row("b", "closed-failed", "broke")])));
    assert!(page.contains(r#"<strong id="verdict" class="closed imperfect">all children closed (1 failed)"#));
}
