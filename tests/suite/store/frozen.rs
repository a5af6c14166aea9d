//! Files written by a release open whole in every later one. Nothing under `fixtures/frozen` may ever change.

use std::fs;

use serde_json::Value;

use crate::support::*;

/// Whether `now` has all that `then` had. A later release may add keys.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| holds(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

/// What a row means, apart from how a release's JSON has laid that out.
fn meaning(row: &Value) -> Value {
    const KEYS: &str = "id parent status state attempt percent detached brief result spawned_at archived role worker after \
        artifact artifact_contents answer usage history epoch candidate receipt";
    let mut meaning: Value =
        KEYS.split_whitespace().filter_map(|key| Some((key, row.get(key)?.clone()))).collect();
    // Flags are a judgement of a receipt, which a later release may make differently.
    if let Some(receipt) = meaning.get_mut("receipt").and_then(Value::as_object_mut) {
        receipt.remove("flags");
    }
    let claims: Vec<&str> =
        row["owns"].as_array().unwrap().iter().map(|claim| claim.as_str().unwrap()).collect();
    meaning["owns"] = claims.join(",").replace(", ", ",").into();
    for (name, cell) in row["extra"].as_object().unwrap() {
        meaning[name] = cell.clone();
    }
    if let Some(reviewer) = row.get("assigned_reviewer") {
        meaning["assigned_reviewer"] = reviewer.clone();
    }
    if let Some(inputs) = row["outdated_by"].as_array() {
        meaning["outdated_by"] =
            inputs.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ").into();
    }
    meaning
}

#[test]
fn each_releases_family_archive_and_history_open_whole_and_take_writes() {
    let releases: Vec<_> = fs::read_dir(repository().join("fixtures/frozen"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!releases.is_empty());
    for release in releases {
        let project = Project::new();
        copy_folder(&release, &project.root);
        let meant: Vec<Value> =
            project.read("rows.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(project.family().all_rows().count(), meant.len());
        let assert_rows_are_as_meant = || {
            for row in &meant {
                let id = shlex::try_quote(row["id"].as_str().unwrap()).unwrap();
                let shown = project.show(&format!("{id} --result"));
                assert!(holds(&meaning(&shown), &meaning(row)), "{}:\n{shown}\n{row}", release.display());
            }
        };
        assert_rows_are_as_meant();
        // Any write moves the answers and the receipts to the state folder. `fmt` leaves a queued report waiting.
        project.ok("fmt");
        assert_eq!(project.private_files("h1.1.md").is_empty(), !release.join("subagents.kept").exists());
        assert!(!project.root.join("subagents.kept/h1.1.md").exists());
        assert_rows_are_as_meant();
        let before = values(&project.family());
        // The first write takes in any report that the release left queued.
        for command in ["init", "lint --strict", "fold", "spawn later Work", "lint --strict"] {
            project.ok(command);
        }
        assert!(values(&project.family()).is_superset(&before));
    }
}
