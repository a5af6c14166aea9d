//! `usage`, and how the lists show a host's children.

use serde_json::{Value, json};

use super::{Scene, answer, ask, call, edit, error, idle_job, job, shell};
use crate::support::*;

/// Four children: two scouts, a builder that failed, and one of no known type whose host counted no tokens.
fn four_children() -> Scene {
    let scene = Scene::new();
    let typed = |id: &str, kind: &str, lines: &[Value]| {
        scene.child(id, lines);
        let meta = json!({"description": format!("Job {}", &id[..2]), "toolUseId": id, "agentType": kind});
        scene.child_of("s1", id, meta, lines);
    };
    typed("a1f09c3e7b2d4a6c8", "scout", &job(&[edit("09:01", "a.rs"), edit("09:02", "b.rs")], "Two files"));
    typed("a2e18d4f6c3b5a7d9", "scout", &idle_job("All is well"));
    typed(
        "a3",
        "builder",
        &[vec![ask("09:00", "Build")], shell("09:01", "make", false), vec![error("09:05", "Overloaded")]]
            .concat(),
    );
    let mut uncounted = answer("09:03", "Read it");
    uncounted["message"].as_object_mut().unwrap().remove("usage");
    scene.child("a4", &[ask("09:00", "Read"), uncounted]);
    scene
}

fn at_80_columns(scene: &Scene, words: &str) -> String {
    Ran::of(scene.0.command(words).env("COLUMNS", "80"), b"").exits(0).out
}

#[test]
fn the_first_screens_look_as_their_snapshot_does() {
    let scene = four_children();
    let screens = ["import", "usage", "ps --all", "report --all"]
        .map(|words| format!("$ famfile {words}\n{}", at_80_columns(&scene, words)));
    insta::assert_snapshot!("first-screens", screens.join("\n"));
}

#[test]
fn every_grouping_has_the_same_total() {
    let scene = four_children();
    scene.import();
    scene.0.ok("plan later Not-started --thread s1");
    let tokens = json!({"input": 150, "output": 50, "cache_read": 250, "cache_write": 100});
    let total = json!({"key": "total", "children": 4, "failed": 1, "duration_ms": 1_080_000, "tokens": tokens, "tokens_unknown": 1});
    for (by, keys) in [
        ("type", vec!["scout", "builder", "unknown"]),
        ("model", vec!["m", "unknown"]),
        ("day", vec!["2026-03-10"]),
        ("week", vec!["2026-W11"]),
        ("conversation", vec!["s1"]),
    ] {
        let usage = scene.0.ok(&format!("usage --by {by} --json")).json();
        assert_eq!(usage["total"], total, "{by}");
        let groups = usage["groups"].as_array().unwrap();
        assert_eq!(Vec::from_iter(groups.iter().map(|group| &group["key"])), keys);
        assert_eq!(usage["largest"][0]["id"], "a1f09c3e7b2d4a6c8");
    }
}

#[test]
fn usage_says_when_there_is_nothing_to_add_up_or_a_family_is_in_doubt() {
    let project = Project::new();
    project.ok("usage").says("no child has run");
    project.write("subagents.md", family(&[row("a", "oepn", "")]));
    assert!(project.ok("usage").err.contains("the sums may lack children"));
}

#[test]
fn show_takes_the_id_that_a_list_gives() {
    let scene = four_children();
    scene.import();
    scene.0.ok("ps --all").says("a1f09c3e7b2d4 ").omits("a1f09c3e7b2d4a");
    assert_eq!(scene.0.ok("show a1f09c3e7b2d4 --json").json()["id"], "a1f09c3e7b2d4a6c8");
    scene.0.run("show a1f0 --json").exits(2);
}

#[test]
fn a_step_that_many_children_share_is_given_once() {
    let scene = Scene::new();
    for id in ["a", "b", "c"] {
        scene.unheard_child(id, &job(&[edit("09:01", &format!("{id}.rs"))], "Done"));
    }
    scene.import();
    let listed = scene
        .0
        .ok("ps")
        .says("next, for 3 submitted:\n  review it, then `famfile accept ID --thread THREAD`");
    assert_eq!(listed.out.matches("famfile accept").count(), 1);
    scene.0.ok("accept c --thread s1");
    scene.0.ok("ps").says("famfile accept a --thread s1").says("famfile accept b --thread s1");
}

#[test]
fn touched_lists_a_shell_command_that_names_the_file_as_a_maybe() {
    let scene = Scene::new();
    let mut refused = call("09:01", "Bash", json!({"command": "rm src/a.rs"}), true);
    refused[1]["message"]["content"][0]["content"] = "Permission to use Bash has been denied.".into();
    scene.child("editor", &job(&[edit("09:01", "src/a.rs")], "Done"));
    scene.child(
        "shell",
        &job(&[shell("09:01", "PASSWORD=hunter2hunter2 sed -i 's/x/y/' ./src/a.rs;make", false)], "Done"),
    );
    scene.child("other", &job(&[shell("09:01", "cat src/data.rs", false)], "Done"));
    scene.child("refused", &job(&[refused], "Done"));
    scene.import();
    for glob in ["a.rs", "src/a.rs", "'src/a.*'"] {
        let listed =
            scene.0.ok(&format!("ps --touched {glob}")).says("edited src/a.rs").says("2 children match");
        listed
            .says("maybe: a shell command names it")
            .omits("hunter2")
            .omits("Job other")
            .omits("Job refused");
    }
    scene.0.ok("ps --touched b.rs").says("no child edited such a file");
}

#[test]
fn a_report_stays_within_its_bytes_by_leaving_out_successes_first() {
    let project = Project::with(family(&[]));
    let lines = (0..60).map(|n| {
        let flag = if n % 20 == 19 { "--failed" } else { "" };
        format!("spawn t{n} 'Port module {n}'\nclose t{n} 'Outcome {n}' {flag}\n")
    });
    Ran::of(&mut project.command("batch"), lines.collect::<String>().as_bytes()).exits(0);
    for bytes in [1000, 1500, 2500] {
        let report = project.ok(&format!("report --max-bytes {bytes}")).says("this leaves out");
        assert!(report.out.len() <= bytes, "{}", report.out);
        report.says("Outcome 19").says("Outcome 39").says("Outcome 59");
    }
    project.ok("report --max-bytes 65536").omits("leaves out");
    project.run("report --max-bytes 10").exits(2);
}

#[test]
fn strict_refuses_a_blocked_child_and_an_empty_answer_until_they_are_dismissed() {
    let scene = Scene::new();
    let mut refused = call("09:01", "Edit", json!({"file_path": "a.rs"}), true);
    refused[1]["message"]["content"][0]["content"] = "Permission to use Edit has been denied.".into();
    scene.play("red", &[shell("09:01", "make", true)], "Done");
    scene.0.ok("check --all --strict");
    scene.play("blocked", &[refused], "Done");
    scene.play("mute", &[shell("09:01", "make", false)], "");
    for id in ["blocked", "mute"] {
        scene.0.ok("check --all");
        scene.0.run("check --all --strict").exits(1).says(id);
        scene.0.run("check --thread s1 --strict").exits(1).says(id);
        scene.0.ok(&format!("dismiss {id} --reason seen --thread s1"));
    }
    scene.0.ok("check --all --strict");
    scene.0.ok("check --thread s1 --strict");
    scene.0.ok("ps --all").omits("were refused");
}
