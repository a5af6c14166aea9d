//! `import` from a large database in the form of OpenCode 2's.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::work::{FAMFILE, Work, medians, ratio};

const PROJECTS: usize = 100;
const CONVERSATIONS_PER_PROJECT: usize = 4;
const CHILDREN_PER_CONVERSATION: usize = 4;
/// With a call's output of about 12 KB, this makes the database 1 GB.
const CALLS_PER_SESSION: usize = 42;
const START: i64 = 1_773_126_000_000;

const TABLES: &str = "
    PRAGMA synchronous = OFF;
    CREATE TABLE session_v2 (id text PRIMARY KEY, parent_id text, directory text, title text, version text,
        time_created integer, time_updated integer);
    CREATE INDEX session_v2_parent_idx ON session_v2 (parent_id);
    CREATE TABLE session_message (session_id text, type text, seq integer, data text);
    CREATE UNIQUE INDEX session_message_session_seq_idx ON session_message (session_id, seq);";

fn reply(part: Value) -> (&'static str, Value) {
    ("assistant", json!({"content": [part], "tokens": {"input": 12, "output": 340}}))
}

fn call(id: &str, tool: &str, input: Value, output: &str, metadata: Value) -> (&'static str, Value) {
    let state = json!({"status": "completed", "input": input, "content": [{"type": "text", "text": output}], "metadata": metadata});
    reply(json!({"type": "tool", "id": id, "name": tool, "state": state}))
}

/// Adds a session that runs some commands, has each of its `children` report, and answers.
fn add_session(database: &Connection, folder: &Path, id: &str, parent: Option<&str>, children: &[String]) {
    let row = params![id, parent, folder.to_str(), START];
    database.execute("INSERT INTO session_v2 VALUES (?1, ?2, ?3, ?1, '2.2.5', ?4, ?4)", row).unwrap();
    let output = "    let total = rows.iter().map(|row| row.cost(\"eur\")).sum::<u64>();\n".repeat(166);
    let mut messages = vec![("user", json!({"text": "Port the importer"}))];
    for number in 0..CALLS_PER_SESSION {
        messages.push(call(
            &format!("{id}-{number}"),
            "shell",
            json!({"command": "cargo test"}),
            &output,
            json!({"exit": 0}),
        ));
    }
    for child in children {
        messages.push(call(
            &format!("to-{child}"),
            "subagent",
            json!({"description": child}),
            "Ported",
            json!({"sessionID": child}),
        ));
    }
    messages.push(reply(json!({"type": "text", "text": "Ported"})));
    messages.push(("idle", json!({"outcome": "succeeded"})));
    let mut insert = database.prepare("INSERT INTO session_message VALUES (?1, ?2, ?3, ?4)").unwrap();
    // A parent hears of a child only after the child's last message.
    let start = if parent.is_some() { START } else { START + 1000 };
    for (seq, (kind, mut data)) in (0..).zip(messages) {
        data["time"] = json!({"created": start + seq});
        insert.execute(params![id, kind, seq, data.to_string()]).unwrap();
    }
}

/// Writes the database at `path`. The conversations of the projects in `folders` take turns in it.
fn write_database(path: &Path, folders: &[PathBuf]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut database = Connection::open(path).unwrap();
    database.execute_batch(TABLES).unwrap();
    let transaction = database.transaction().unwrap();
    for conversation in 0..CONVERSATIONS_PER_PROJECT {
        for (project, folder) in folders.iter().enumerate() {
            let root = format!("p{project}c{conversation}");
            let children: Vec<String> =
                (0..CHILDREN_PER_CONVERSATION).map(|child| format!("{root}a{child}")).collect();
            add_session(&transaction, folder, &root, None, &children);
            for child in &children {
                add_session(&transaction, folder, child, Some(&root), &[]);
            }
        }
    }
    transaction.commit().unwrap();
    database.execute_batch("PRAGMA journal_mode = WAL").unwrap();
    drop(database);
    fs::File::open(path).unwrap().sync_all().unwrap();
}

pub fn import() {
    const DATABASE: &str = "home/.local/share/opencode/opencode.db";
    let mut one = Work::new(FAMFILE, "import opencode", &[]);
    one.made = crate::work::IMPORTED;
    one.worst_code = 0;
    let mut all = Work::new(FAMFILE, "import opencode --everywhere --dry-run", &[]);
    all.worst_code = 0;

    let others = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut folders = vec![one.folder.path().canonicalize().unwrap()];
    for project in 1..PROJECTS {
        let folder = others.path().join(project.to_string());
        fs::create_dir_all(folder.join(".git")).unwrap();
        folders.push(folder);
    }
    let database = one.folder.path().join(DATABASE);
    write_database(&database, &folders);
    assert!(database.metadata().unwrap().len() >= 1_000_000_000);
    let link = all.folder.path().join(DATABASE);
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    fs::hard_link(&database, link).unwrap();

    let [one_ms, all_ms] = medians([&one, &all], 5);
    assert!(fs::read_to_string(folders[0].join(".famfile/p0c3/subagents.md")).unwrap().contains("p0c3a3"));
    ratio(
        "`import` of one project from a 1 GB database of 100, against reading all of them",
        one_ms,
        all_ms,
        "ms",
        0.1,
    );
}
