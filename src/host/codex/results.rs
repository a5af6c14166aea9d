//! How Codex's transcripts tell the end of a command or a patch.
//!
//! Newer versions give a status and an exit code. Older ones give only the text of the output, and a call whose text
//! says neither has no outcome.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::host::transcript::json::Json;
use crate::host::transcript::{CallOutcome, ToolWork, TranscriptEntry};

/// The outcome of a command or a patch that has this `status`. `has_failed` counts only if it was allowed to run.
pub fn outcome(status: Json<'_>, has_failed: bool) -> CallOutcome {
    if status.word() == "declined" { CallOutcome::Refused } else { CallOutcome::of_run(has_failed) }
}

/// The call `id` of a patch that makes `changes`, and its result.
pub fn edit(id: String, changes: Json<'_>, outcome: CallOutcome) -> Vec<TranscriptEntry> {
    #[derive(Deserialize)]
    struct PatchedFile {
        move_path: Option<String>,
    }
    let changes = changes.parse::<BTreeMap<String, PatchedFile>>().unwrap_or_default();
    let files: Vec<String> =
        changes.into_iter().flat_map(|(file, change)| [Some(file), change.move_path]).flatten().collect();
    let call = (!files.is_empty()).then(|| TranscriptEntry::Call {
        id: id.clone(),
        tool: "apply_patch".to_owned(),
        work: ToolWork::Edit(files),
    });
    call.into_iter().chain([TranscriptEntry::Result { id, outcome }]).collect()
}

/// How a raw call ended, if its output says. A command that still runs has no exit code yet.
pub fn outcome_of_raw_call(output: Json<'_>) -> Option<CallOutcome> {
    const HEAD: usize = 400;
    let head = &output.0[..output.0.floor_char_boundary(HEAD)];
    let tail = &output.0[output.0.floor_char_boundary(output.0.len().saturating_sub(HEAD))..];
    let code = ["Process exited with code ", "Exit code: "].iter().find_map(|words| head.split_once(words));
    match code.or_else(|| tail.rsplit_once(r#"\"exit_code\":"#)) {
        Some((_, code)) => Some(CallOutcome::of_run(!code.trim_start().starts_with('0'))),
        None if head.starts_with("\"Success.") => Some(CallOutcome::Succeeded),
        None => ["rejected", "approval request failed", "verification failed", "aborted by user"]
            .iter()
            .any(|words| head.contains(words) && !head.contains("Output:") && !head.starts_with("\"{"))
            .then(|| CallOutcome::of_error(head)),
    }
}
