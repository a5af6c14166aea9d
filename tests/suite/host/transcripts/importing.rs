//! Which sessions `import` takes, and the families that it makes of them.

use super::*;

#[test]
fn each_ending_gives_its_state_and_no_ending_leaves_the_row_open() {
    let scene = Scene::new();
    scene.root(
        "s1",
        &scene.0.root,
        &[ask("07:00", "Tidy the parser"), returned("09:11", "died"), returned("09:11", "quiet")],
    );
    scene.child("old", &[ask("07:00", "Do it")]);
    scene.child("done", &job(&[vec![returned("09:03", "inner")]], "Done\nAt length"));
    scene.child_of(
        "s1",
        "inner",
        json!({"description": "Inner", "parentAgentId": "done"}),
        &[ask("09:01", "Go"), answer("09:02", "Inner")],
    );
    scene.child("died", &[ask("09:02", "Do it"), error("09:03", "Rate limit")]);
    scene.child(
        "quiet",
        &[ask("09:03", "Do it"), reply("09:04", json!({"type": "text", "text": "Said"}), "")],
    );
    scene.child(
        "twice",
        &[ask("09:04", "Do it"), answer("09:05", "First"), ask("09:06", "More"), answer("09:07", "Second")],
    );
    scene.child("stopped", &[ask("09:05", "Do it"), ask("09:06", "[Request interrupted by user]")]);
    scene.child("fresh", &[ask("09:40", "Do it")]);
    scene.0.ok("import").says("1 conversation with 8 children: 2 open, 1 failed");
    assert_eq!(
        scene.rows(),
        [
            "old indeterminate 1: its transcript has no ending",
            "done accepted 1: Done",
            "done/inner accepted 1: Inner",
            "died failed 1: Rate limit",
            "quiet accepted 1: Said",
            "twice accepted 2: Second",
            "stopped cancelled 1: interrupted by the user",
            "fresh running 1: ",
        ]
    );
    scene.0.ok("show done --result --thread s1").says("Done\nAt length\n");
    assert!(scene.0.read(".famfile/s1/subagents.md").starts_with("# Sub-agent family — Tidy the parser"));
    scene.0.ok("tree --format html --thread s1").omits("Tidy the parser");
}

#[test]
fn a_child_that_goes_silent_is_lost_by_a_later_import_unless_one_below_it_works() {
    let scene = Scene::new();
    scene.child("a", &[ask("08:00", "Do it")]);
    scene.child_of("s1", "b", json!({"description": "B", "parentAgentId": "a"}), &[ask("09:30", "Go")]);
    assert_eq!(scene.import(), ["a running 1: ", "a/b running 1: "]);
    Ran::of(scene.0.command("import").env("FAMFILE_NOW", at("11:00")), b"").exits(0);
    assert_eq!(
        scene.rows(),
        [
            "a indeterminate 1: its transcript has no ending",
            "a/b indeterminate 1: its transcript has no ending"
        ]
    );
}

#[test]
fn a_family_has_its_sessions_times() {
    let scene = Scene::new();
    scene.child("a", &job(&[], "Done"));
    scene.0.unchanged("import --since 10m", 0).says("found no");
    scene.0.ok("import --since 1h");
    let text = scene.0.read(".famfile/s1/subagents.md");
    assert!(
        text.contains("| a | 2026-03-10T09:00:00Z |") && text.contains("updated**: 2026-03-10T09:10:00Z"),
        "{text}"
    );
    scene.0.ok("ps --all --since 30m").omits("Tidy");
    scene.0.ok("prune --older-than 30m");
    assert!(!scene.0.root.join(".famfile/s1").exists());
}

#[test]
fn a_hosts_helpers_and_a_forks_copies_are_no_children() {
    let scene = Scene::new();
    let mut work = job(&[], "Done");
    work[0]["sessionId"] = "s1".into();
    work[0]["uuid"] = "prompt".into();
    work[1]["uuid"] = "answer".into();
    scene.child("a", &work);
    scene.child("acompact-1", &work);
    scene.child("warm", &[ask("09:00", "Warmup")]);
    scene.child_of("s1", "aside", json!({"isFork": true}), &work);
    scene.root("fork", &scene.0.root, &[ask("08:00", "Go"), returned("08:01", "a")]);
    scene.child_of("fork", "a", json!({}), &work);
    assert_eq!(scene.import(), ["a accepted 1: Done"]);
    assert!(!scene.0.root.join(".famfile/fork").exists());
}

#[test]
fn what_cannot_be_read_is_named_and_the_rest_is_imported() {
    let scene = Scene::new();
    scene.child("a", &job(&[], "Done"));
    scene.child("new", &[json!({"kind": "unheard of"})]);
    scene.0.ok("import claude cursor").says("Cursor cannot be imported").says("does not recognise: new");
    std::fs::create_dir(scene.path("s1/subagents/agent-b.jsonl")).unwrap();
    scene.child("c", &job(&[], "Done"));
    for _ in 0..2 {
        scene.0.run("import").exits(2).says("agent-b.jsonl");
    }
    assert_eq!(["b", "c", "new"].map(|id| scene.show(id)["status"].clone()), ["open", "closed", "open"]);
}

#[test]
fn doctor_ps_and_install_point_to_it() {
    let scene = Scene::new();
    scene.child("a", &idle_job("Done"));
    scene.0.ok("install claude").says("famfile import");
    scene.0.ok("ps").says("famfile import");
    scene.0.unchanged("import --dry-run", 0).says("would add 1 row");
    scene.0.unchanged("doctor", 1).says("no hook recorded a child of 1 conversation");
    scene.0.ok("import");
    scene.0.ok("doctor");
    scene.0.unchanged("import", 0).says("1 child: 0 open, 0 failed, 1 flagged").says("nothing is new");
}

#[test]
fn an_import_that_was_cut_off_after_any_file_is_completed() {
    let kept = ".famfile/s1/subagents.kept";
    // An import writes these in this order.
    let files =
        [".famfile/s1/subagents.md", &format!("{kept}/a.receipt.jsonl"), &format!("{kept}/s1.import.json")];
    for cut in 0..files.len() {
        let scene = Scene::new();
        scene.child("a", &job(&[edit("09:01", "a.rs")], "Done"));
        let rows = scene.import();
        files[cut..].iter().for_each(|file| std::fs::remove_file(scene.0.root.join(file)).unwrap());
        assert_eq!(scene.import(), rows, "{cut}");
        assert_eq!(scene.show("a")["receipt"]["files"], json!(["a.rs"]));
        scene.0.ok("check --thread s1");
    }
}

#[test]
fn the_readmes_picture_is_what_the_example_session_gives() {
    let project = Project::new();
    project.keep_the_example_session();
    let run = |words: &str| {
        let ran =
            Ran::of(project.command(words).env("CLICOLOR_FORCE", "1").env("COLUMNS", "100"), b"").exits(0);
        format!("$ famfile {words}\n{}", ran.out)
    };
    let picture = anstyle_svg::Term::new().render_svg(&(run("import") + "\n" + &run("ps --all")));
    // As it comes, dimmed text is too dark to read on black.
    assert_generated("docs/import.svg", &picture.replace("opacity: 0.4", "opacity: 0.7"));
}

#[test]
fn a_child_that_outlives_a_clear_is_read_from_both_sessions_by_hooks_and_by_import() {
    for is_hooked in [false, true] {
        let scene = Scene::new();
        let meta = json!({"description": "Job a", "requestShape": "background"});
        let mut before = [vec![ask("09:00", "Do it")], edit("09:01", "a.rs")].concat();
        let mut after = edit("09:05", "b.rs");
        (before[0]["sessionId"], after[0]["sessionId"], after[0]["parentUuid"]) =
            (json!("s1"), json!("s0"), json!("u"));
        after.push(answer("09:06", "Done"));
        scene.child_of("s1", "a", meta.clone(), &before);
        scene.child_of("s0", "a", meta, &after);
        scene.go_on(&[returned("09:07", "a")]);
        if is_hooked {
            scene.start("a");
            let file = scene.path("s0/subagents/agent-a.jsonl");
            scene.hook(
                "",
                "SubagentStop",
                json!({"agent_id": "a", "agent_type": "scout", "agent_transcript_path": file}),
            );
            scene.deliver("", "a", "Done")
        } else {
            scene.0.ok("import").says("1 conversation")
        };
        assert_eq!(scene.rows(), ["a accepted 1: Done"]);
        assert_eq!(scene.show("a")["receipt"]["files"], json!(["a.rs", "b.rs"]));
    }
}

#[test]
fn a_workflow_is_the_parent_of_an_agent_that_began_before_it_was_reported() {
    let scene = Scene::new();
    let mut launch = returned("09:01", "w");
    launch["toolUseResult"] = json!({"taskId": "w", "runId": "r", "summary": "Audit"});
    scene.root("s1", &scene.0.root, &[launch]);
    scene.add_dates("s1/subagents/workflows/r/agent-a.jsonl", &scene.0.root, &job(&[], "Done"));
    scene.0.write(scene.path("s1/subagents/workflows/r/agent-a.meta.json").to_str().unwrap(), "{}");
    assert_eq!(scene.import(), ["w running 1: ", "w/a submitted 1: Done"]);
    let journal = json!({"type": "result", "agentId": "a", "result": "Done"});
    scene.write_lines(&scene.path("s1/subagents/workflows/r/journal.jsonl"), &[journal]);
    scene.go_on(&[ask("09:30", "And now?")]);
    assert_eq!(scene.import(), ["w running 1: ", "w/a accepted 1: Done"]);
}
