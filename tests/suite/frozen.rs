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

#[test]
fn each_releases_family_archive_and_history_open_whole_and_take_writes() {
    let releases: Vec<_> = fs::read_dir(repository().join("fixtures/frozen"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!releases.is_empty());
    for release in releases {
        let project = Project::new();
        for entry in fs::read_dir(&release).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), project.root.join(entry.file_name())).unwrap();
        }
        let meant: Vec<Value> =
            project.read("rows.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(project.family().all_rows().count(), meant.len());
        for row in &meant {
            let shown = project.show(&shlex::try_quote(row["id"].as_str().unwrap()).unwrap());
            assert!(holds(&shown, row), "{}:\n{shown}\n{row}", release.display());
        }
        let before = values(&project.family());
        for command in ["lint --strict", "fold", "spawn later Work", "lint --strict"] {
            project.ok(command);
        }
        assert!(values(&project.family()).is_superset(&before));
    }
}
