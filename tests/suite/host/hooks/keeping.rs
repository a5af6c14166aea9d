//! What is kept beside the table: answers, costs, titles, and events that could not be saved.

use std::path::PathBuf;

use super::*;

#[test]
fn each_attempt_keeps_its_whole_answer_and_the_tokens_cover_all() {
    let host = Host::new("claude");
    let long = format!("First\n{}", "line\n".repeat(300_000));
    let mut returned = agent("a", None, Some("First\nline, cut short"));
    returned["tool_response"] = with(
        returned["tool_response"].clone(),
        json!({"totalTokens": 15, "totalDurationMs": 212, "resolvedModel": "m"}),
    );
    host.replay(&[&start("a"), &stop("a", &long), &returned]);
    assert!(host.1.ok("show a --result --thread s1").out.starts_with(&long));
    let usage = json!({"tokens": 15, "duration_ms": 212, "tool_calls": null, "model": "m"});
    assert_eq!(host.1.show("a --thread s1")["usage"], usage);
    assert_eq!(host.1.ok("list --json --thread s1").json()["rows"][0]["usage"], usage);
    host.1.ok("show a --thread s1").says("15 tokens, 212ms, m");
    host.replay(&[&start("a")]);
    host.1.ok("show a --result --thread s1").omits("First");
    assert_eq!(
        host.1.show("a --thread s1")["usage"],
        json!({"tokens": 15, "duration_ms": null, "tool_calls": null, "model": null})
    );
    host.replay(&[&stop("a", "Second\nmore")]);
    host.1.ok("show a --result --thread s1").says("Second\nmore");
    assert!(host.1.read_private("a.1.md") == long);
}

#[test]
fn an_answer_over_the_limit_is_cut_and_says_so() {
    let host = Host::new("claude");
    host.send("", &agent("a", None, Some(&format!("Long\n{}", "é\n".repeat(1_500_000)))));
    let kept = host.1.read_private("a.1.md");
    assert!(kept.len() < (4 << 20) + 100 && kept.ends_with("at 4 MiB, of 4500005 bytes.]\n"));
}

#[test]
fn under_review_the_answer_is_the_artifact_unless_the_worker_submitted_its_own() {
    let host = Host::new("claude");
    host.1.ok("init --review --thread s1");
    host.1.write("report.md", "Mine");
    host.replay(&[&start("a"), &start("b")]);
    host.1.ok("submit b Own --artifact report.md --evidence ran --thread s1");
    host.replay(&[&stop("a", "one\ntwo"), &agent("a", None, Some("other words")), &stop("b", "Bye")]);
    let a = host.1.show("a --thread s1");
    let b = host.1.show("b --thread s1");
    assert!(
        a["artifact"].as_str().unwrap().starts_with("subagents.kept/a.1.md sha256:") && a["result"] == "one"
    );
    assert!(b["artifact"].as_str().unwrap().contains("report.md") && b["result"] == "Own");
    host.1.ok("accept a b --thread s1");
}

#[test]
fn a_report_that_is_handed_back_outlasts_the_childs_parting_words() {
    let host = Host::new("claude");
    let report =
        tool("SubagentHandback", Some("a"), json!({"message": "3 found\nin full"}), json!({"success": true}));
    let rows = host.replay(&[
        &agent("a", None, None),
        &report,
        &stop("a", "Sent."),
        &notice("a", "completed", "Sent."),
    ]);
    assert_eq!(rows, ["a accepted 1: Job a = 3 found"]);
    host.1.ok("show a --result --thread s1").says("in full");
}

#[test]
fn git_ignores_what_is_kept_beside_a_family_that_it_tracks_and_an_id_is_no_path() {
    let host = Host("claude", Project::in_git());
    host.send("--file subagents.md", &agent("../../out", None, Some("one\ntwo")));
    host.1.ok("show ../../out --result").says("two");
    let status = host.1.git("status --porcelain -uall -- . :!home").out;
    assert_eq!(status, "?? subagents.md\n");
    assert!(!host.1.root.parent().unwrap().join("out.1.md").exists());
}

#[cfg(unix)]
#[test]
fn a_link_in_place_of_the_folder_is_not_followed_and_the_row_is_still_written() {
    let host = Host::new("claude");
    host.1.ok("init --thread s1");
    host.1.write("elsewhere/mine", "");
    std::os::unix::fs::symlink("../../elsewhere", host.1.root.join(".famfile/s1/subagents.kept")).unwrap();
    assert!(host.send("", &agent("a", None, Some("ok"))).to_string().contains("symlink"));
    assert_eq!(
        (host.states("s1"), files_under(&host.1.root.join("elsewhere")).len()),
        (vec!["a accepted".into()], 1)
    );
}

#[test]
fn the_first_prompt_is_the_title_unless_a_person_has_given_one() {
    let host = Host::new("claude");
    let first = prompt(&format!("Audit\nall {}", "x".repeat(100)));
    host.replay(&[&notice("shell", "completed", "ok"), &prompt(" "), &first, &prompt("Thanks"), &start("a")]);
    let title = || host.1.ok("list --json --thread s1").json()["title"].clone();
    assert_eq!(title(), format!("Audit all {}…", "x".repeat(69)));
    host.1.ok("init Mine --thread s1");
    host.replay(&[&start("b")]);
    assert_eq!(title(), "Mine");
}

#[test]
fn a_conversation_with_no_child_leaves_nothing_after_its_end_and_a_dry_run_nothing_at_all() {
    let host = Host::new("claude");
    let compaction = with(stop("x", "summary"), json!({"agent_type": "lead"}));
    host.replay(&[
        &event("SessionStart"),
        &prompt("Secret"),
        &compaction,
        &root_stop(&[]),
        &event("SessionEnd"),
    ]);
    host.send("--dry-run", &prompt("Secret"));
    assert_eq!(
        host.send("--dry-run", &agent("a", None, None))["systemMessage"],
        "famfile: would add a: Job a (1 open)"
    );
    assert_eq!(files_under(&host.1.root), [] as [PathBuf; 0]);
}

#[test]
fn an_event_that_meets_the_lock_waits_with_its_answer_and_holds_the_gate() {
    let host = Host::new("claude");
    host.replay(&[&agent("a", None, Some("ok"))]);
    let lock = std::fs::File::create(host.1.root.join(".famfile/s1/.subagents.md.lock")).unwrap();
    lock.lock().unwrap();
    host.send("--lock-timeout 0", &agent("b", None, Some("one\ntwo")));
    let said = host.send("--lock-timeout 0 --block", &root_stop(&[])).to_string();
    assert!(
        said.contains("\"block\"") && said.contains("cannot tell") && !said.contains("all children closed"),
        "{said}"
    );
    host.1.run("check --thread s1").exits(2);
    host.1.run("doctor").exits(1).says("queued");
    drop(lock);
    host.send("", &root_stop(&[]));
    host.1.ok("check --thread s1");
    host.1.ok("show b --result --thread s1").says("one\ntwo");
}

#[test]
fn the_stop_names_a_row_that_has_vanished() {
    let host = Host::new("claude");
    host.replay(&[&agent("a", None, Some("ok")), &agent("gone", None, None)]);
    let text = host.1.read(FAMILY);
    host.1
        .write(FAMILY, text.split_inclusive('\n').filter(|line| !line.contains("gone")).collect::<String>());
    assert!(
        host.send("", &root_stop(&[]))
            .to_string()
            .contains("`gone` is open in the history, but its row is gone")
    );
}

#[test]
fn the_page_and_the_diagram_hold_no_prompt_or_whole_answer_unless_asked() {
    let host = Host::new("claude");
    host.replay(&[
        &prompt("deploy with *swordfish*"),
        &agent("a", None, Some("Deployed.\nThe key is marlin.")),
    ]);
    let tree = |flags: &str| host.1.ok(&format!("tree --thread s1 --format {flags}"));
    tree("html").says("Deployed").says("--full").omits("swordfish").omits("marlin");
    tree("mermaid").says("s1").omits("swordfish");
    tree("html --full").says("swordfish").says("marlin");
    tree("mermaid --full").says("swordfish");
    host.1.ok("init Release --thread s1");
    tree("mermaid").says("Release");
}

#[cfg(unix)]
#[test]
fn a_hook_makes_every_threads_folder_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;
    let host = Host::new("claude");
    host.1.write(".famfile/old/subagents.md", family(&[closed("z")]));
    host.replay(&[&agent("a", None, Some("ok"))]);
    for folder in [".famfile/old", ".famfile/s1", ".famfile/s1/subagents.kept"] {
        assert_eq!(host.1.root.join(folder).metadata().unwrap().permissions().mode() & 0o077, 0, "{folder}");
    }
}
