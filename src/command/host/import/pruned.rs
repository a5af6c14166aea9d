//! Keeps `import` from bringing back a conversation that `prune` has removed, until that conversation goes on.

use std::cell::OnceCell;
use std::time::UNIX_EPOCH;

use super::find::{self, SessionSource};
use crate::base::error::Result;
use crate::command::Workspace;
use crate::host::transcript::search::Session;
use crate::store::sidecar::pruned::{self, FileLengths};

/// Notes which of the hosts' sessions `prune` removes. They are looked for only once a family is to go.
pub struct PrunedSessions<'a> {
    workspace: &'a Workspace,
    sessions: OnceCell<Vec<SessionSource>>,
}

impl<'a> PrunedSessions<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, sessions: OnceCell::new() }
    }

    /// Notes each session whose children are in the family of `thread`.
    pub fn note(&self, thread: &str) -> Result<()> {
        let sessions = self.sessions.get_or_init(|| {
            let mut workspace = self.workspace.clone();
            workspace.settings.file = None;
            workspace.settings.thread = None;
            find::sessions(&workspace, &[], None, false).map(|found| found.sessions).unwrap_or_default()
        });
        for source in sessions.iter().filter(|source| source.conversation == thread) {
            pruned::note(&source.top, &source.session.id, &file_lengths(&source.session))?;
        }
        Ok(())
    }
}

/// Whether `prune` has removed the family of `source`, and the session has not gone on since.
pub fn is_pruned(source: &SessionSource) -> bool {
    let Some(then) = pruned::lengths_when_pruned(&source.top, &source.session.id) else { return false };
    let now = file_lengths(&source.session);
    now.iter().all(|(file, length)| then.get(file).is_some_and(|earlier| length <= earlier))
}

/// A figure for each part of `session` that only grows when the session goes on.
fn file_lengths(session: &Session) -> FileLengths {
    let mut lengths = FileLengths::new();
    for file in session.roots.iter().chain(&session.others) {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        *lengths.entry(name).or_default() += file.metadata().map_or(0, |metadata| metadata.len());
    }
    // A database grows with every session, so the time of this one's last change stands in for a length.
    if let Some(updated) = session.database.as_ref().and_then(|database| database.updated) {
        let since_epoch = updated.system_time().duration_since(UNIX_EPOCH).unwrap_or_default();
        lengths.insert("database".to_owned(), since_epoch.as_secs());
    }
    lengths
}
