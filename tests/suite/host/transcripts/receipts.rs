//! What hooks keep of a child's transcript, and where it shows.

use super::*;

#[test]
fn a_receipt_has_the_files_the_commands_and_the_cost_and_outlives_the_transcript() {
    let scene = Scene::new();
    let denied = call("09:03", "Write", json!({"file_path": "denied.rs"}), true);
    let absolute = scene.0.root.join("src/a.rs");
    scene.play(
        "a",
        &[
            edit("09:01", absolute.to_str().unwrap()),
            edit("09:02", "src/a.rs"),
            denied,
            shell("09:04", "make", false),
        ],
        "Done",
    );
    std::fs::remove_dir_all(scene.path("s1")).unwrap();
    let shown = scene.show("a");
    let tokens = json!({"input": 150, "output": 50, "cache_read": 250, "cache_write": 100});
    assert_eq!(
        shown["receipt"],
        json!({"files": ["src/a.rs"], "flags": [], "commands": [{"text": "make", "failed": false}], "tool_calls": 4, "failed_calls": 1, "tokens": tokens})
    );
    assert_eq!(shown["usage"]["tokens"], 550);
    scene.0.ok("ps --touched 'src/*.rs'").says("Job a").says("edited src/a.rs");
    scene.0.ok("ps --touched denied.rs").omits("Job a");
}

#[test]
fn each_flag_shows_in_words_and_changes_no_row() {
    let scene = Scene::new();
    scene.child("idle", &idle_job("All tests pass"));
    scene.start("idle");
    scene.deliver("", "idle", "All tests pass").says("no tool call");
    scene.play("red", &[shell("09:01", "make", true)], "Done").says("last command failed");
    scene.play("mute", &[shell("09:01", "make", false)], "").says("empty answer");
    scene.play("one", &[edit("09:01", "a.rs")], "Done").omits("also changed");
    scene.play("two", &[edit("09:02", "a.rs")], "Done").says("one also changed a.rs");
    assert_eq!(scene.show("one")["receipt"]["flags"], json!(["overlap"]));
    scene.0.ok("update two --set owns=docs --thread s1");
    assert_eq!(scene.show("two")["receipt"]["flags"], json!(["overlap", "outside-claim"]));
    scene.0.ok("check --thread s1");
    for view in [
        "ps --all",
        "show idle --thread s1",
        "wait idle --results --thread s1",
        "tree --format html --thread s1",
    ] {
        scene.0.ok(view).says("no tool call");
    }
}

#[test]
fn a_child_whose_text_is_its_work_needs_no_tool() {
    let scene = Scene::new();
    let mut many_tokens = answer("09:00", "Translated");
    many_tokens["message"]["usage"]["output_tokens"] = 900.into();
    scene.child("long", &[ask("09:00", "Review it"), answer("09:00", &"The design holds. ".repeat(80))]);
    scene.child("costly", &[ask("09:00", "Translate it"), many_tokens]);
    scene.child("slow", &[ask("09:00", "Prove it"), answer("09:03", "It is prime")]);
    scene.child("quick", &idle_job("Fixed"));
    scene.import();
    let flags = ["long", "costly", "slow", "quick"].map(|id| scene.show(id)["receipt"]["flags"].clone());
    assert_eq!(flags, [json!([]), json!([]), json!([]), json!(["no-tool-call"])]);
}

#[test]
fn a_child_whose_edits_or_commands_were_all_refused_is_blocked() {
    let refused = |mut lines: Vec<Value>| {
        lines[1]["message"]["content"][0]["content"] = "Permission to use this tool has been denied.".into();
        lines
    };
    let refused_edit = || refused(call("09:02", "Edit", json!({"file_path": "a.rs"}), true));
    let scene = Scene::new();
    scene.play("edits", &[shell("09:01", "ls", false), refused_edit()], "No luck").says("blocked");
    scene.play("commands", &[refused(shell("09:01", "make", true))], "No luck");
    scene.play("once", &[refused_edit(), edit("09:03", "b.rs")], "Done");
    let flags = ["edits", "commands", "once"].map(|id| scene.show(id)["receipt"]["flags"].clone());
    assert_eq!(flags, [json!(["blocked"]), json!(["blocked"]), json!([])]);
    assert_eq!(
        scene.show("commands")["receipt"]["commands"],
        json!([{"text": "make", "failed": false, "refused": true}])
    );
}

#[test]
fn no_flag_is_raised_that_would_tell_nothing() {
    let scene = Scene::new();
    let read = call("09:02", "Read", json!({"file_path": "a.rs"}), false);
    scene.play("looked", &[shell("09:01", "ls gone", true), read], "Done");
    scene.play("failed", &[], "FAIL: no access");
    let message = |name: &str| format!("<teammate-message teammate_id=\"{name}\">Hello</teammate-message>");
    scene.child_of(
        "s1",
        "mate",
        json!({"agentType": "mate"}),
        &[ask("09:00", &message("lead")), answer("09:01", "Hello")],
    );
    scene.0.ok("import").says("3 children").says("0 flagged");
}

#[test]
fn a_row_that_a_person_has_reopened_keeps_its_flags() {
    let scene = Scene::new();
    scene.play("red", &[shell("09:01", "make", true)], "Done");
    let file = ".famfile/s1/subagents.md";
    scene.0.write(file, scene.0.read(file).replace("| closed | Done |", "| open | (pending) |"));
    let shown = scene.show("red");
    assert_eq!(shown["state"], "running");
    assert_eq!(shown["receipt"]["flags"], json!(["last-command-failed"]));
}

#[test]
fn the_same_file_is_no_overlap_at_another_time_in_another_checkout_or_below() {
    let scene = Scene::new();
    let work = job(&[edit("09:01", "a.rs")], "Done");
    scene.child("a", &work);
    scene.child_of("s1", "below", json!({"description": "Below", "parentAgentId": "a"}), &work);
    let worktree = scene.0.root.join(".claude/worktrees/w");
    let elsewhere = job(&[edit("09:01", worktree.join("a.rs").to_str().unwrap())], "Done");
    scene.child_of("s1", "apart", json!({"description": "Apart", "worktreePath": worktree}), &elsewhere);
    scene.child(
        "later",
        &[vec![ask("09:20", "Again")], edit("09:21", "a.rs"), vec![answer("09:22", "Done")]].concat(),
    );
    scene.0.ok("import").says("0 flagged");
    assert_eq!(scene.show("apart")["receipt"]["files"], json!(["a.rs"]));
}

#[test]
fn the_model_hears_of_a_flag_only_where_hooks_may_block() {
    let scene = Scene::new();
    scene.child("a", &idle_job("Done"));
    scene.deliver("", "a", "Done").says("no tool call").omits("additionalContext");
    scene.child("b", &idle_job("Done"));
    let told = scene.deliver("--block", "b", "Done").json();
    assert!(
        told["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("no tool call"),
        "{told}"
    );
}

#[test]
fn an_answer_that_opens_with_fail_fails_the_row() {
    let scene = Scene::new();
    for (id, text) in [
        ("a", "FAIL: 2 tests"),
        ("b", "**FAILED** to build"),
        ("c", "Fail-safe added"),
        ("d", "FAILURES are handled"),
    ] {
        scene.play(id, &[], text);
    }
    let states = ["a", "b", "c", "d"].map(|id| scene.show(id)["state"].clone());
    assert_eq!(states, ["failed", "failed", "accepted", "accepted"]);
}

#[test]
fn a_secret_reaches_only_the_receipt_and_the_handover() {
    let scene = Scene::new();
    let lines = [
        vec![ask("09:00", "Use hunter2")],
        shell("09:01", "login hunter2", false),
        vec![answer("09:02", "Done")],
    ];
    scene.child("a", &lines.concat());
    scene.deliver("", "a", "Done").omits("hunter2");
    scene.0.ok("tree --format html --full --thread s1").omits("hunter2");
    let files = scene.0.files();
    let has_it = |name: &&String| {
        !name.starts_with("home/.claude") && String::from_utf8_lossy(&files[*name]).contains("hunter2")
    };
    let holders: Vec<PathBuf> = files.keys().filter(has_it).map(|name| scene.0.root.join(name)).collect();
    assert_eq!(holders, scene.0.private_files("a.receipt.jsonl"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let file = holders[0].metadata().unwrap();
        assert_eq!(file.permissions().mode() & 0o077, 0);
    }
    scene
        .0
        .ok("show a --handover --thread s1")
        .says("Use hunter2")
        .says("login hunter2")
        .says("claude --resume s1");
}

#[test]
fn receipts_can_be_turned_off() {
    let scene = Scene::new();
    scene.child("a", &job(&[shell("09:01", "make", false)], "Done"));
    Ran::of(scene.0.command("import").env("FAMFILE_RECEIPTS", "off"), b"").exits(0);
    assert_eq!(scene.show("a")["receipt"], Value::Null);
    scene.0.ok("import");
    assert_eq!(scene.show("a")["receipt"]["tool_calls"], 1);
}

#[test]
fn a_long_receipt_says_what_it_leaves_out_and_its_handover_is_short() {
    let scene = Scene::new();
    let long = "é".repeat(150);
    let edits = (0..1003).map(|n| edit("09:01", &format!("{long}{n}")));
    let work: Vec<_> = edits.chain((0..205).map(|n| shell("09:02", &format!("{long} {n}"), false))).collect();
    scene.play("a", &work, &long.repeat(50));
    let receipt = &scene.show("a")["receipt"];
    assert_eq!((&receipt["files_left_out"], &receipt["commands_left_out"]), (&json!(3), &json!(5)));
    assert_eq!(receipt["commands"][199]["text"], format!("{long} 204"));
    assert!(scene.0.ok("show a --handover --thread s1").out.len() <= 8000);
}

#[test]
fn a_torn_line_costs_only_itself_and_is_never_taken_for_idleness() {
    let scene = Scene::new();
    scene.child("a", &job(&[], "Done"));
    let path = scene.path("s1/subagents/agent-a.jsonl");
    let whole = std::fs::read(&path).unwrap();
    std::fs::write(&path, [b"{\"type\": \"assis\xff\n[]\n".as_slice(), &whole].concat()).unwrap();
    scene.deliver("", "a", "Done").omits("no tool call");
    let receipt = &scene.show("a")["receipt"];
    assert_eq!((&receipt["unread_lines"], &receipt["tokens"]["input"]), (&json!(2), &json!(30)));
}

#[test]
fn a_running_childs_receipt_is_read_when_asked_for_and_a_lost_ones_next_step_is_the_handover() {
    let scene = Scene::new();
    scene.child("a", &[vec![ask("09:00", "Do it")], edit("09:01", "a.rs")].concat());
    scene.start("a");
    assert_eq!(scene.show("a")["receipt"]["files"], json!(["a.rs"]));
    scene.hook("", "SessionEnd", json!({"reason": "other"}));
    std::fs::remove_dir_all(scene.path("s1")).unwrap();
    scene.0.ok("show a --thread s1").says("--handover").says("a.rs");
}

#[test]
fn a_reply_counts_once_and_a_fork_is_not_charged_for_its_source() {
    let scene = Scene::new();
    let mut copied = answer("08:59", "The parent's words");
    copied["uuid"] = "u1".into();
    scene.root("s1", &scene.0.root, &[ask("08:58", "Go"), copied.clone()]);
    let mut early = answer("09:10", "Done");
    early["message"]["usage"]["output_tokens"] = 1.into();
    let lines = [copied, ask("09:00", "Do it"), early, answer("09:10", "Done")];
    scene.child_of("s1", "a", json!({"description": "Fork", "isFork": true, "toolUseId": "t"}), &lines);
    scene.import();
    assert_eq!(scene.show("a")["usage"]["tokens"], 110);
}
