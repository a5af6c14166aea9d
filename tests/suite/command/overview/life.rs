//! Signs of life, and advice where an input has failed.

use serde_json::Value;

use super::scene::*;
use crate::support::*;

fn stale_ids(project: &Project, thread: &str) -> Vec<String> {
    let status = project.ok(&format!("status --json --thread {thread}")).json();
    let stale = status["open"].as_array().unwrap().iter().filter(|entry| entry["stale"] == true);
    stale.map(|entry: &Value| entry["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_start_a_retry_and_a_note_are_signs_of_life_and_a_correction_is_not() {
    let project = Project::new();
    let early = [
        "plan late L",
        "plan never N",
        "spawn busy B",
        "spawn again A",
        "spawn quiet Q",
        "close again No --failed",
    ];
    at(&project, "t", "07:00", &early);
    at(
        &project,
        "t",
        "09:44",
        &["start late", "progress busy Alive", "retry again More", "update quiet --brief Other"],
    );
    assert_eq!(stale_ids(&project, "t"), ["quiet"]);
    let tree = project.ok("tree --thread t").out;
    assert!(tree.lines().any(|line| line.contains(" late ") && line.contains(" 1m ")), "{tree}");
    std::fs::remove_file(project.root.join(".famfile/t/subagents.history.jsonl")).unwrap();
    assert_eq!(stale_ids(&project, "t"), ["busy", "quiet"]);
}

#[test]
fn a_change_to_the_transcript_is_a_sign_of_life_and_says_what_the_child_does() {
    let project = Project::new();
    let talk = Conversation(&project, "t");
    talk.start("07:00", "a", "Work");
    assert_eq!(stale_ids(&project, "t"), ["a"]);
    talk.call_tool("09:42", "a", "make all");
    assert!(stale_ids(&project, "t").is_empty());
    project.ok("ps").says("last sign of life 3m ago · Bash: make all");
    project.ok("ps --stale-after 2m --line").says("1 stale");
}

#[test]
fn since_keeps_a_family_for_as_long_as_a_child_works() {
    let project = Project::new();
    let talk = Conversation(&project, "t");
    talk.start("07:00", "a", "Work");
    project.ok("check --all --since 1h --allow-missing");
    talk.call_tool("09:42", "a", "make all");
    project.run("check --all --since 1h --allow-missing").exits(1);
    assert_eq!(threads(&project, "--since 1h"), ["t"]);
}

#[test]
fn a_failed_input_and_the_row_that_waits_for_it_both_get_a_step() {
    for ending in ["close a Broke --failed", "cancel a Dropped"] {
        let project = Project::new();
        for step in [
            "spawn a First",
            "plan b Second --after a",
            "spawn c Third",
            "close c Broke --failed",
            ending,
            "fold",
        ] {
            project.ok(step);
        }
        for view in ["status", "tree", "ps"] {
            project.ok(view).says("next: `famfile retry a REASON`").says("the input a is").omits("retry c");
        }
    }
}
