//! Tells `doctor` of the children that hooks have missed, by comparing the hosts' transcripts with the families.
//!
//! Hooks that are installed and record nothing are how a change in a host will show. That check goes by the host's latest
//! conversation with children: importing it does not hide the problem, and one that hooks do record ends the problem.

use std::path::PathBuf;
use std::time::Duration;

use super::import::{ImportArgs, ImportedConversation};
use crate::base::text::count;
use crate::command::Workspace;
use crate::command::since::Since;
use crate::host::Host;
use crate::host::setup::SetupProblem;
use crate::markdown::read::timestamp::{Time, Timestamp};

/// The conversations of `hosts`, or of all hosts if that is empty, that `import --since` would find. Nothing is written.
pub fn past_conversations(
    workspace: &Workspace,
    hosts: Vec<Host>,
    since: Since,
) -> Vec<ImportedConversation> {
    let mut workspace = workspace.clone();
    workspace.settings.dry_run = true;
    workspace.settings.file = None;
    workspace.settings.thread = None;
    let import = ImportArgs { hosts, since: Some(since), everywhere: false, progress: &|_, _| {} };
    workspace.run(import).map(|imported| imported.conversations).unwrap_or_default()
}

/// How far back `doctor` looks first. Reading further can take long, and is seldom needed.
pub const LAST_WEEK: Since = Since::Ago(Duration::from_hours(7 * 24));

/// The problem to report if any of the `recent` conversations has a child without a row.
pub fn unrecorded(recent: &[ImportedConversation]) -> Option<SetupProblem> {
    let missed: Vec<&ImportedConversation> =
        recent.iter().filter(|conversation| conversation.counts.added > 0).collect();
    let latest = missed.last()?;
    let children = match missed.iter().map(|conversation| conversation.counts.added).sum::<usize>() {
        1 => "a child".to_owned(),
        number => format!("{number} children"),
    };
    let problem = format!(
        "no hook recorded {children} of {} in the last week; the latest is {} in {}",
        count(missed.len(), "conversation"),
        latest.thread,
        latest.host,
    );
    Some(SetupProblem::new(problem, "run `famfile import`"))
}

/// The problem to report if `host` has started children since its `hook_files` were written, and no hook was heard.
/// `recent` holds every host's conversations of the [`LAST_WEEK`].
pub fn silent_hooks(
    workspace: &Workspace,
    host: Host,
    hook_files: &[PathBuf],
    recent: &[ImportedConversation],
) -> Option<SetupProblem> {
    let installed = hook_files.iter().filter_map(|file| Timestamp::of_file(&file.metadata().ok()?)).min()?;
    let older;
    let latest = match latest_of(host, recent) {
        Some(latest) => latest,
        None if LAST_WEEK.includes(Some(installed), workspace.now()) => return None,
        None => {
            older = past_conversations(workspace, vec![host], Since::Moment(Time::Dated(installed)));
            latest_of(host, &older)?
        }
    };
    if latest.has_row_from_hooks || latest.last_spawn <= Some(installed) {
        return None;
    }
    Some(SetupProblem::new(
        format!(
            "conversation {} has had children since `install`, and no hook was heard in it",
            latest.thread
        ),
        format!(
            "{}; if that is done, {} may have changed, so upgrade famfile",
            host.next_step(),
            host.title()
        ),
    ))
}

/// The one among `conversations` in which `host` last started a child.
fn latest_of(host: Host, conversations: &[ImportedConversation]) -> Option<&ImportedConversation> {
    let own = conversations.iter().filter(|conversation| conversation.host == host.name());
    own.max_by_key(|conversation| conversation.last_spawn)
}
