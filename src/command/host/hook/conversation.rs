//! One of a host's conversations, and the family in which its children are recorded.
//!
//! Saving goes through [`Conversation::record`], which never fails the hook: a problem goes into the report.

use std::path::PathBuf;
use std::time::Duration;

use super::report::HookReport;
use crate::base::error::{Error, Result};
use crate::command::Workspace;
use crate::command::workspace::Purpose;
use crate::family::inputs::Inputs;
use crate::family::op::observe::{ChildInfo, ConversationRows, Fact, Observation, objection};
use crate::family::warning::{SideTask, Warning};
use crate::host::Host;
use crate::host::hook_event::{ContextNeed, HookEvent, SessionEvent};
use crate::host::payload::foreign;
use crate::host::transcript::reader::Reader;
use crate::store::artifacts::Artifacts;
use crate::store::catch_up::has_queue;
use crate::store::observe::{Observed, save_or_queue};
use crate::store::routes::{Routes, routes_folder};
use crate::store::sidecar::Sidecar;
use crate::store::sidecar::gather::Gatherer;
use crate::store::sidecar::receipts::are_on;
use crate::store::sidecar::state::{self, MemoFile};
use crate::store::{Store, fs};

pub struct Conversation {
    pub host: Host,
    pub id: String,
    /// That of the host's project.
    pub workspace: Workspace,
    pub store: Store,
    /// Whether the family is named after this conversation. Else the user has named it, and others may share it.
    pub owns_family: bool,
    pub sidecar: Sidecar,
    /// The root of the project's main checkout.
    pub top: PathBuf,
    pub memo: MemoFile,
    pub routes: Routes,
}

impl Conversation {
    /// The root conversation of the session that `hook_event` names.
    ///
    /// If that session is a child's own, `hook_event` is changed to suit: a child gets no context, and its stop is not the
    /// agent's.
    pub fn of(host: Host, workspace: &Workspace, hook_event: &mut HookEvent) -> Result<Self> {
        let folder = hook_event.folder.as_deref();
        // A host may have removed its worktree by the time of its last event.
        let nearest = folder.and_then(|folder| folder.ancestors().find(|folder| folder.is_dir()));
        let mut workspace = nearest.map_or_else(|| workspace.clone(), |folder| workspace.around(folder));
        // A host allows its last hook about a second and a half.
        let lock_timeout =
            Duration::from_secs(if matches!(hook_event.session_event, SessionEvent::End(_)) { 1 } else { 3 });
        workspace.settings.lock_timeout.get_or_insert(lock_timeout);
        let mut conversation =
            Self::named(host, workspace, hook_event.conversation.clone()).map_err(|error| {
                if hook_event.conversation.is_empty() {
                    foreign(host.name(), "it names no conversation")
                } else {
                    error
                }
            })?;
        if let Some(route) = conversation.routes.of(&conversation.id) {
            conversation = conversation.other(&route.conversation)?;
            if route.is_child {
                hook_event.context = ContextNeed::No;
                hook_event.facts.append(&mut hook_event.facts_if_child);
                if !matches!(hook_event.session_event, SessionEvent::Spawning(_)) {
                    hook_event.session_event = SessionEvent::Other;
                }
            }
        }
        hook_event.facts.retain(|fact| fact.subject() != Some(&conversation.id));
        match folder {
            Some(folder) if nearest != Some(folder) && !conversation.store.path().exists() => {
                Err(Error::usage("the payload's project is not a folder").in_file(folder))
            }
            _ => Ok(conversation),
        }
    }

    fn named(host: Host, workspace: Workspace, id: String) -> Result<Self> {
        let store = workspace.family(Purpose::Hook(&id))?;
        let owns_family = workspace.named(Purpose::Hook(&id)).is_none();
        let sidecar = Sidecar::of(&fs::resolve(store.path())?);
        let top = top(&workspace);
        let memo = MemoFile::of(host.name(), &top, &id);
        let routes =
            if owns_family { workspace.project.routes() } else { Routes(vec![routes_folder(&store)]) };
        Ok(Self { host, id, workspace, store, owns_family, sidecar, top, memo, routes })
    }

    /// Another conversation of the same host and project.
    pub fn other(&self, id: &str) -> Result<Self> {
        Self::named(self.host, self.workspace.clone(), id.to_owned())
    }

    /// Reads the family, lets `gather` load the notes that are needed, and answers `question` from both. `None` if
    /// there is no family that can be read.
    pub fn ask<T>(
        &self,
        gather: impl FnOnce(&mut Gatherer<'_>),
        question: impl FnOnce(ConversationRows<'_>) -> T,
    ) -> Option<T> {
        let mut family = self.store.read().ok()?;
        let mut gatherer = Gatherer::new(&self.sidecar, &mut family, Some(&self.id));
        gather(&mut gatherer);
        Some(question(gatherer.view()))
    }

    /// The reader of the host's transcripts. It keeps bookmarks, which hold prompts, only where it may keep receipts.
    pub fn reader(&self) -> Option<Reader<'_>> {
        let bookmarks = (are_on() && !self.store.is_dry()).then_some(&self.sidecar);
        Some(Reader { host: self.host.transcripts()?, bookmarks })
    }

    /// Why `child` must not be started, if it names a planned row that it cannot take.
    pub fn objection_to(&self, child: &ChildInfo) -> Option<String> {
        let real = fs::resolve(self.store.path()).ok()?;
        let files = Artifacts::beside(&real);
        self.ask(|notes| notes.for_sighting(child), |view| objection(view, &Inputs::new(&files), child))?
    }

    /// Saves `facts` in the family, and adds what changed, or why nothing could, to `report`.
    pub fn record(&self, mut facts: Vec<Fact>, report: &mut HookReport) {
        let has_queue = has_queue(&self.store);
        if facts.is_empty() && !has_queue {
            return;
        }
        let title = if self.store.is_under_root() { self.memo.read().title } else { None };
        facts.extend(title.clone().map(Fact::Titled));
        let observed = |fact| Observation {
            host: Some(self.host.name().to_owned()),
            ..Observation::new(Some(self.id.clone()), fact)
        };
        let observations: Vec<Observation> = facts.into_iter().map(observed).collect();
        if !observations.iter().any(Observation::creates) && !self.store.path().exists() && !has_queue {
            return;
        }
        match save_or_queue(&self.store, &observations) {
            Ok(Observed::Queued(error)) => {
                report.warnings.push(
                    Warning::Failed(SideTask::SaveAtOnce, error)
                        .with_call_style(&self.workspace.call_style(&self.store)),
                );
                self.claim_family(title.as_deref(), report);
            }
            Ok(Observed::Saved(update)) => {
                if update.changed && !self.store.is_dry() {
                    self.claim_family(title.as_deref(), report);
                }
                report.warnings.extend(self.keep_receipts(&update, &observations).err().map(Warning::from));
                report.add(&update, &self.workspace.call_style(&self.store));
            }
            Err(error) => report.failure = Some(error.to_string()),
        }
    }

    /// Notes the family's host and the `title` that was made of a prompt, and adds the project to the user's index.
    fn claim_family(&self, title: Option<&str>, report: &mut HookReport) {
        match self.sidecar.note_host(self.host.name(), title) {
            Ok(false) => return,
            Ok(true) => {}
            Err(error) => report.warnings.push(error.into()),
        }
        let own = &self.workspace.project.top;
        state::note_project(if self.store.path().starts_with(own) { own } else { &self.top });
    }
}

/// The root of the project's main checkout, also when the hook runs in a linked worktree.
fn top(workspace: &Workspace) -> PathBuf {
    workspace.project.main_checkout().unwrap_or_else(|| workspace.project.top.clone())
}
