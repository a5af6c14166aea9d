//! `trace`, the stand-in for the subagent-trace script.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::*;

const RUN: &str = ".agent/runs/R-1.json";
const AT: &str = "2026-03-10T09:45:00.000Z";

fn project() -> Project {
    let project = Project::new();
    project.write(RUN, r#"{"zeta": 1, "status": "running", "phase": "build"}"#);
    project
}

fn emit(project: &Project, event: &str, words: &str) -> Value {
    project.ok(&format!("trace emit --gate agent --event subagent_{event} --subagent-id {words}")).json()
}

fn run_file(project: &Project) -> Value {
    serde_json::from_str(&project.read(RUN)).unwrap()
}

fn statuses(project: &Project) -> String {
    let listed = project.ok("trace list").json();
    listed["subagents"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["status"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn events_have_the_scripts_shape_in_the_reply_and_the_run_file() {
    let project = project();
    let spawned = json!({"type": "subagent_spawned", "at": AT, "parent_run_id": "R-1", "subagent_id": "a", "subagent_role": "explore", "model": "m"});
    assert_eq!(
        emit(&project, "spawned", "a --subagent-role explore --odd --model=m"),
        json!({"ok": true, "action": "emit", "event": spawned, "run_id": "R-1"})
    );
    emit(&project, "progress", "a --percent 40 --current-step '-- reading on'");
    assert!(project.read(".famfile/R-1/subagents.md").contains("(pending, 40%) -- reading on"));
    let event = emit(
        &project,
        "completed",
        "a --status partial --tool-failures-count 2 --output-artifact-refs 'x, y,'",
    )["event"]
        .take();
    assert_eq!(
        (&event["tool_failures_count"], &event["output_artifact_refs"]),
        (&json!(2), &json!(["x", "y"]))
    );
    let run = run_file(&project);
    assert_eq!(
        (run.as_object().unwrap().keys().next().unwrap().as_str(), &run["last_event"], &run["updated_at"]),
        ("zeta", &event, &json!(AT))
    );
    assert_eq!(
        run["subagent_fanout"][0]["progress"],
        json!([{"at": AT, "percent": 40, "current_step": "-- reading on", "tool_calls_count": null}])
    );
    assert_eq!(run["subagent_fanout"][0]["final_status"], "partial");
}

#[test]
fn the_first_ending_stands_and_a_late_spawn_fills_in() {
    let project = project();
    emit(&project, "cancelled", "a --reason moot");
    assert!(emit(&project, "completed", "a --status success")["warning"].is_string());
    emit(&project, "spawned", "a --subagent-role plan --task-description Late");
    let run = run_file(&project);
    assert_eq!(
        (&run["subagent_fanout"][0]["role"], run["events"].as_array().unwrap().len()),
        (&json!("plan"), 2)
    );
    assert!(
        project.read(".famfile/R-1/subagents.md").contains("| Late | closed-failed | (cancelled) moot |")
    );
    assert_eq!(statuses(&project), "cancelled");
}

#[test]
fn the_tree_is_nested_labelled_and_shows_hand_edits() {
    let project = project();
    emit(&project, "spawned", "a --subagent-role explore");
    emit(&project, "spawned", "b --subagent-role scribe --parent-subagent-id a");
    project.ok("close b broke --failed --thread R-1");
    let top = project.ok("trace tree --lang zh").json()["tree"]["children"][0].take();
    let labels = [
        &top["role_label"],
        &top["status_label"],
        &top["children"][0]["role_label"],
        &top["children"][0]["status_label"],
    ];
    assert_eq!(labels, ["探索", "运行中", "scribe", "失败"]);
    std::fs::remove_dir_all(project.root.join(".famfile")).unwrap();
    assert_eq!(project.ok("trace tree").json()["tree"]["children"][0]["children"][0]["status"], "running");
}

#[test]
fn failures_come_in_the_scripts_order_and_write_nothing() {
    let project = project();
    let before = project.read(RUN);
    let emit = "emit --gate user --event";
    for (words, code) in [
        ("emit --gate nobody".to_owned(), "workflow_gate_required"),
        (emit.to_owned(), "missing_event"),
        (format!("{emit} nap --run-id ../x"), "unknown_event"),
        (format!("{emit} subagent_spawned --run-id ../runs/R-1"), "no_active_run"),
        (format!("{emit} subagent_spawned"), "missing_subagent_id"),
        (format!("{emit} subagent_spawned --subagent-id a"), "missing_subagent_role"),
        (format!("{emit} subagent_completed --subagent-id a"), "missing_status"),
        (format!("{emit} subagent_completed --subagent-id a --status cancelled"), "invalid_status"),
        (format!("{emit} subagent_cancelled --subagent-id a"), "missing_reason"),
        ("tree --run-id index".to_owned(), "no_run"),
        (String::new(), "unknown_command"),
    ] {
        let answer = project.run(&format!("trace {words}")).exits(2).json();
        assert_eq!((&answer["ok"], &answer["error"]), (&json!(false), &json!(code)));
    }
    assert!(project.read(RUN) == before && !project.root.join(".famfile").exists());
    project.write(RUN, "{");
    project.run(&format!("trace {emit} subagent_progress --subagent-id a")).exits(2).says("invalid_run_file");
}

#[test]
fn the_newest_run_under_way_is_meant_and_else_the_newest() {
    let project = Project::new();
    let write = |name: &str, status: &str, age: u64| {
        project.write(&format!(".agent/runs/{name}.json"), json!({"status": status}).to_string());
        let file = std::fs::File::options()
            .write(true)
            .open(project.root.join(format!(".agent/runs/{name}.json")))
            .unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
    };
    for (name, status, age) in [
        ("old", "running", 40),
        ("queued", "queued", 30),
        ("done", "completed", 20),
        ("index", "running", 0),
        ("run.schema", "running", 0),
    ] {
        write(name, status, age);
    }
    assert_eq!(project.ok("trace list").json()["run_id"], "queued");
    write("old", "failed", 50);
    write("queued", "failed", 50);
    assert_eq!(project.ok("trace list").json()["run_id"], "done");
}

#[test]
fn emits_at_once_lose_no_event_and_no_message_and_the_last_200_are_kept() {
    let project = Project::new();
    project.write(RUN, json!({"events": vec![json!({}); 190]}).to_string());
    at_once(32, |n| emit(&project, "completed", &format!("t{} --status failed --notify-on-fail", n / 2)));
    let run = run_file(&project);
    assert_eq!(
        (run["subagent_fanout"].as_array().unwrap().len(), run["events"].as_array().unwrap().len()),
        (16, 200)
    );
    assert_eq!(std::fs::read_dir(project.root.join(".agent/inbox")).unwrap().count(), 16);
    let message: Value =
        serde_json::from_str(&project.read(".agent/inbox/IM-20260310094500-fanout-fail.json")).unwrap();
    assert_eq!((&message["recipient_ids"], &message["status"]), (&json!(["R-1"]), &json!("unread")));
}

#[test]
fn match_gives_the_scripts_keyword_prefers_chinese_and_ignores_case_and_spacing() {
    let project = Project::new();
    for (prompt, language, keyword) in [
        ("派三个 Agent to delegate", "zh", "派 三 个 agent"),
        ("先并行 4 个再汇总", "zh", "并行 4 个"),
        ("并行agent", "zh", "并行 agent"),
        ("用并行子 agent 处理", "zh", "并行子 agent"),
        ("FÀN CHŪ 吧", "zh", "fàn chū"),
        ("Fan out 中文文档", "zh", "fan out 中文"),
        ("FAN  OUT now", "en", "fan out"),
        ("delegate to a sub-agent", "en", "delegate"),
    ] {
        assert_eq!(
            project.ok(&format!("trace match '{prompt}'")).json(),
            json!({"matched": true, "language": language, "matchedKeyword": keyword})
        );
    }
    assert_eq!(project.ok("trace match 并行测试").json()["matched"], false);
}

#[test]
fn the_word_after_a_flag_is_its_value_and_the_first_of_two_wins() {
    let project = project();
    for (at, word) in ["--dry-run", "--file", "--thread=x", "--model=x", "--", "--help"].iter().enumerate() {
        let words = format!("t{at} --task-description {word} --subagent-role first --subagent-role last");
        let event = emit(&project, "spawned", &words)["event"].take();
        assert_eq!(
            (&event["task_description"], &event["subagent_role"], &event["model"]),
            (&json!(word), &json!("first"), &Value::Null)
        );
        project.ok(&format!("show t{at} --thread R-1")).says(word);
    }
    // An empty shell variable leaves a flag without its value, and the script still finds the next flag.
    emit(&project, "spawned", "bare --model --subagent-role plan");
    let before = project.read(RUN);
    emit(&project, "spawned", "dry --subagent-role plan --dry-run");
    assert_eq!(project.read(RUN), before);
    project.run("show dry --thread R-1").says("no child has the id");
}

#[test]
fn an_entry_keeps_the_scripts_words_and_logs_progress_after_its_ending() {
    let project = Project::new();
    project.write(RUN, "{}");
    emit(&project, "spawned", "a --subagent-role plan");
    assert!(emit(&project, "spawned", "a --subagent-role plan")["warning"].is_string());
    let reply = emit(&project, "completed", "a --status failed --notify-on-fail");
    let message = project.root.join(".agent/inbox/IM-20260310094500-fanout-fail.json");
    assert!(reply["inbox_notified"].as_str().is_some_and(|path| message == *path) && message.is_file());
    assert_eq!(emit(&project, "progress", "a --percent 090.0").get("warning"), None);
    emit(&project, "completed", "unspawned --status partial");

    let entries = run_file(&project)["subagent_fanout"].take();
    assert_eq!([&entries[0]["status"], &entries[0]["final_status"]], ["running", "failed"]);
    assert_eq!(entries[0]["progress"][0]["percent"], json!(90));
    assert_eq!(
        [&entries[1]["role"], &entries[1]["status"]],
        ["(unknown — spawned event was not emitted)", "partial"]
    );
    assert_eq!(statuses(&project), "failed partial");
    assert_eq!(project.ok("trace tree").json()["tree"]["status"], "unknown");
}

#[test]
fn runs_of_any_name_get_a_family_each() {
    let project = Project::new();
    let names = ["build 7", "build+7", "运行", ".hidden", "-x"];
    for name in names {
        project.write(&format!(".agent/runs/{name}.json"), "{}");
        assert_eq!(emit(&project, "progress", &format!("a --run-id '{name}'"))["run_id"], name);
        emit(&project, "cancelled", &format!("a --reason moot --run-id '{name}'"));
    }
    let families = project.ok("status --families --json").json()["families"].take();
    let families = families.as_array().unwrap();
    assert_eq!(families.len(), names.len());
    for name in names {
        assert!(families.iter().any(|family| family["title"] == name && family["verdict"] == "closed"));
    }
}

#[test]
fn a_spawn_after_an_ending_is_the_next_attempt() {
    let project = project();
    let standing = || {
        let row = project.ok("show a --thread R-1 --json").json();
        format!("{} {} {}", row["state"].as_str().unwrap(), row["attempt"], statuses(&project))
    };
    emit(&project, "spawned", "a --subagent-role plan");
    emit(&project, "cancelled", "a --reason moot");
    emit(&project, "spawned", "a --subagent-role plan");
    assert_eq!(standing(), "running 2 running");
    assert_eq!(run_file(&project)["subagent_fanout"][0].get("final_status"), None);
    project.ok("close a broke --failed --attempt 2 --thread R-1");
    assert_eq!(emit(&project, "spawned", "a --subagent-role plan").get("warning"), None);
    assert_eq!(standing(), "running 3 running");
    emit(&project, "completed", "a --status success");
    assert_eq!(standing(), "accepted 3 success");
}

/// An entry as the script writes it, with events as `kind@second`.
fn entry(id: &str, events: &str, more: Value) -> Value {
    let event = |event: &str| {
        let (kind, second) = event.split_once('@').unwrap();
        json!({"type": format!("subagent_{kind}"), "at": format!("2026-03-10T09:00:0{second}.000Z")})
    };
    let events: Vec<Value> = events.split(' ').map(event).collect();
    let mut entry = json!({"subagent_id": id, "role": "plan", "status": "running", "events": events});
    entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    entry
}

#[test]
fn children_and_attempts_that_the_script_recorded_join_the_family_once() {
    let project = Project::new();
    let entries = [
        entry("open", "spawned@0", json!({})),
        entry("done", "spawned@0 completed@1", json!({"final_status": "success"})),
        entry("dropped", "spawned@0 cancelled@1", json!({"cancellation_reason": "moot"})),
        entry("unspawned", "completed@1", json!({"status": "partial"})),
        entry("odd", "spawned@0 completed@1", json!({"final_status": "paused"})),
        entry("again", "spawned@0 completed@1", json!({"final_status": "failed"})),
        entry("again", "spawned@2", json!({})),
        entry("twice", "spawned@0 completed@1 completed@3", json!({"final_status": "success"})),
        entry("twice", "spawned@2", json!({})),
    ];
    let spawn =
        json!({"type": "subagent_spawned", "subagent_id": "open", "task_description": "Map the code"});
    project.write(RUN, json!({"subagent_fanout": entries, "events": [spawn]}).to_string());
    let rows = || {
        let family = famfile::Store::at(project.root.join(".famfile/R-1/subagents.md")).read().unwrap();
        let rows = family.rows().map(|row| format!("{} {} {}", row.id(), row.state(), row.attempt()));
        rows.collect::<Vec<_>>().join(", ")
    };
    for _ in 0..2 {
        emit(&project, "completed", "new --status success");
        assert_eq!(
            rows(),
            "open running 1, done accepted 1, dropped cancelled 1, unspawned partial 1, odd running 1, \
             again running 2, twice accepted 2, new accepted 1"
        );
    }
    project.run("check --thread R-1").exits(1).says("Map the code");

    let mut run = run_file(&project);
    run["subagent_fanout"].as_array_mut().unwrap().push(entry("done", "spawned@4", json!({})));
    project.write(RUN, run.to_string());
    assert!(statuses(&project).starts_with("running running cancelled"));
    emit(&project, "progress", "open");
    assert!(rows().contains("done running 2"));
}

#[test]
fn a_description_that_names_a_planned_row_does_not_take_it() {
    let project = project();
    project.ok("plan map Map --thread R-1");
    emit(&project, "spawned", "a --subagent-role plan --task-description '[map] Go'");
    emit(&project, "completed", "a --status success");
    project.run("check --thread R-1").exits(1).says("1 still open").says("map (planned)");
}

#[test]
fn a_child_of_any_id_gets_a_row() {
    let project = Project::new();
    project.write(RUN, json!({"subagent_fanout": [entry("old one", "spawned@0", json!({}))]}).to_string());
    emit(
        &project,
        "spawned",
        "'a|b' --subagent-role plan --parent-subagent-id 'old one' --task-description '[x] Map'",
    );
    emit(&project, "completed", "'a|b' --status failed");
    project.run("check --thread R-1").exits(1).says("1 still open").says("old-one-").says("failed: a-b-");
    let below = project.ok("trace tree").json()["tree"]["children"][0]["children"][0].take();
    assert_eq!([&below["subagent_id"], &below["status"]], ["a|b", "failed"]);
}
