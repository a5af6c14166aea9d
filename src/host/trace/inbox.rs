//! The message that `--notify-on-fail` leaves in `.agent/inbox`.
//!
//! It has the form that the `subagent-trace` script gives it, and never replaces another message.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::event::TraceEvent;
use crate::base::error::{Error, Result};
use crate::host::json_file::Object;
use crate::markdown::read::timestamp::Timestamp;
use crate::store::fs;

const FOLDER: &str = ".agent/inbox";

/// A message that has been written.
pub struct InboxMessage {
    pub id: String,
    /// From the file system's root, as the script gives it.
    pub path: PathBuf,
}

/// Writes the message that the child of `event` has failed in the run `run_id`. Several in one second get a suffix
/// each.
pub fn notify(run_id: &str, run: &Object, event: &TraceEvent<'_>, now: Timestamp) -> Result<InboxMessage> {
    let folder = std::path::absolute(FOLDER)
        .map_err(|cause| Error::io("find the inbox", Path::new(FOLDER), &cause))?;
    fs::create_folder(&folder)?;
    let stem = format!("IM-{}-fanout-fail", now.to_string().replace(|c: char| !c.is_ascii_digit(), ""));
    let mut number = 1;
    loop {
        let id = if number == 1 { stem.clone() } else { format!("{stem}-{number}") };
        let path = folder.join(format!("{id}.json"));
        let text = format!("{:#}\n", message(&id, run_id, run, event, &now.to_the_millisecond()));
        match File::create_new(&path)
            .and_then(|mut file| file.write_all(text.as_bytes()).and_then(|()| fs::sync(&file)))
        {
            Ok(()) => return Ok(InboxMessage { id, path }),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(cause) => {
                let _ = std::fs::remove_file(&path);
                return Err(Error::io("write the message", &path, &cause));
            }
        }
    }
}

fn message(id: &str, run_id: &str, run: &Object, event: &TraceEvent<'_>, at: &str) -> Value {
    let of_run = |key: &str| Vec::from_iter(run.get(key).and_then(Value::as_str));
    json!({
        "schema_version": 1,
        "message_id": id,
        "type": "alert",
        "status": "unread",
        "sender_id": "subagent-trace",
        "recipient_ids": [run_id],
        "subject": format!("subagent {} failed", event.id),
        "body": event.text("output-summary").unwrap_or("It gave no summary."),
        "relations": {
            "task_ids": of_run("task_id"),
            "mission_ids": of_run("mission_id"),
            "run_ids": [run_id],
            "queue_ids": [],
            "session_ids": [],
            "artifact_refs": event.artifacts(),
            "worktree_paths": [],
        },
        "created_at": at,
        "updated_at": at,
    })
}
