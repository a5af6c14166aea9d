//! What the model is told at the start, and again after a compaction.

use std::fs::OpenOptions;
use std::io::{Read, Write};
use std::path::Path;

use super::conversation::Conversation;
use super::report::{HookReport, StartContext};
use crate::base::error::{Error, Result};
use crate::command::digest::DigestReport;
use crate::command::workspace::EXPORTED_FOR;
use crate::host::hook_event::SessionEvent;
use crate::store::fs;

/// Puts the family's path and digest in `report`. At a start, it also exports the path to the agent's shell.
pub fn give_context(conversation: &Conversation, session_event: &SessionEvent, report: &mut HookReport) {
    let store = &conversation.store;
    let mut context = StartContext {
        path: store.path().to_string_lossy().into_owned(),
        thread: conversation.owns_family.then(|| conversation.id.clone()).or(conversation
            .workspace
            .settings
            .thread
            .clone()),
        is_exported: false,
        digest: None,
    };
    if let SessionEvent::Start { env_file: Some(file), .. } = session_event
        && !store.is_dry()
    {
        match export(file, conversation) {
            Ok(()) => context.is_exported = true,
            Err(error) => report.warnings.push(error.into()),
        }
    }
    if store.path().exists() {
        match conversation.workspace.snapshot_of(store) {
            Ok(snapshot) => context.digest = Some(DigestReport::of(&snapshot).digest),
            Err(error) => report.warnings.push(error.into()),
        }
    }
    report.context = Some(context);
}

/// Makes the agent's own commands find this family, from any folder.
fn export(file: &Path, conversation: &Conversation) -> Result<()> {
    let mut lines = export_line("FAMFILE_PATH", conversation.store.path().as_os_str().as_encoded_bytes());
    if conversation.owns_family {
        lines.extend(export_line(EXPORTED_FOR, conversation.id.as_bytes()));
    }
    let append = || {
        let (mut file, _) = fs::open(file, OpenOptions::new().read(true).append(true).create(true))?;
        let mut text = Vec::new();
        file.read_to_end(&mut text)?;
        if text.ends_with(&lines) {
            return Ok(());
        }
        let opening: &[u8] = if text.is_empty() || text.ends_with(b"\n") { b"" } else { b"\n" };
        file.write_all(&[opening, &lines].concat())
    };
    append().map_err(|cause| Error::io("write the environment file", file, &cause))
}

/// The value is bytes, since a path need not be UTF-8. Quoting fails only on a NUL, which no path has.
fn export_line(name: &str, value: &[u8]) -> Vec<u8> {
    let quoted = shlex::bytes::try_quote(value).unwrap_or_default();
    [b"export ", name.as_bytes(), b"=", &quoted, b"\n"].concat()
}
