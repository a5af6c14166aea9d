//! The project, the settings and the clock with which every request runs.
//!
//! This is the only place that decides which family a command means: the flags first, then the environment, then the
//! nearest file. Where several could be meant it gives an error and does not guess.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Request;
use crate::base::advice::{CallStyle, FamilyName};
use crate::base::error::{Error, ErrorKind, Result};
use crate::family::Family;
use crate::family::op::Op;
use crate::markdown::read::timestamp::Timestamp;
use crate::store::env::variable;
use crate::store::index::Location;
use crate::store::locate::Project;
use crate::store::{Loaded, Store, fs, threads};
use crate::view::snapshot::Snapshot;

/// The variable that names the conversation for which a hook has exported `FAMFILE_PATH`.
pub(crate) const EXPORTED_FOR: &str = "FAMFILE_CONVERSATION";

/// The options that apply to every request, from the shared flags or from a server's start.
#[derive(Debug, Clone, Default)]
pub struct WorkspaceSettings {
    pub file: Option<PathBuf>,
    pub thread: Option<String>,
    pub dry_run: bool,
    pub lock_timeout: Option<Duration>,
    pub max_lines: Option<usize>,
    pub call_style: CallStyle,
}

/// What a family is wanted for. It decides only where no family is named.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose<'a> {
    /// To read it, or to change rows that it has.
    Use,
    /// To add a child that depends on no other row, and so may be a family's first.
    Add,
    /// To have the project's own family, even where threads have families too.
    Own,
    /// To record this run of the `subagent-trace` script.
    Run(&'a str),
    /// To record this conversation of a host's.
    Hook(&'a str),
}

impl Purpose<'_> {
    /// The purpose of a write whose first op is `first`.
    pub fn of_write(first: Option<&Op>) -> Self {
        match first {
            Some(Op::Init(_)) => Self::Own,
            Some(Op::Spawn(new) | Op::Plan(new)) if new.parent.is_none() && new.after.is_empty() => Self::Add,
            _ => Self::Use,
        }
    }
}

/// A project, with the settings and the clock that its families are opened with.
#[derive(Debug, Clone)]
pub struct Workspace {
    pub(crate) project: Project,
    pub settings: WorkspaceSettings,
    clock: Option<Timestamp>,
    /// Where the caller's relative paths start, if not in the working directory.
    caller_folder: Option<PathBuf>,
}

impl Workspace {
    /// The workspace of the working directory.
    pub fn current(settings: WorkspaceSettings) -> Result<Self> {
        Ok(Self { project: Project::current()?, settings, clock: stopped_clock()?, caller_folder: None })
    }

    /// The same settings in the project that holds `folder`.
    #[must_use]
    pub fn around(&self, folder: &Path) -> Self {
        Self { project: Project::around(folder), ..self.clone() }
    }

    /// The same workspace with its clock stopped at `now`.
    #[must_use]
    pub fn with_clock(self, now: Timestamp) -> Self {
        Self { clock: Some(now), ..self }
    }

    /// The same workspace for a caller who works in `folder`, such as the client of a server.
    #[must_use]
    pub fn for_caller_in(self, folder: &Path) -> Self {
        Self { caller_folder: Some(folder.to_owned()), ..self }
    }

    /// Runs `request`. Any advice in its error is spelt for this front and this family.
    pub fn run<R: Request>(&self, request: R) -> Result<R::Report> {
        request.run(self).map_err(|error| self.with_call_style(error))
    }

    /// `error` with its advice in the front's call style.
    pub fn with_call_style(&self, error: Error) -> Error {
        match self.named(Purpose::Use) {
            Some(Ok(store)) => error.with_call_style(&self.call_style(&store)),
            _ => error.with_call_style(&self.settings.call_style),
        }
    }

    /// The front's call style, for advice about the family in `store`.
    pub(crate) fn call_style(&self, store: &Store) -> CallStyle {
        let folder = fs::folder_of(store.path());
        let folder = match &self.caller_folder {
            Some(start) => folder.strip_prefix(start).unwrap_or(folder).to_owned(),
            None => self.project.shortest(folder),
        };
        CallStyle { family: store.name_in_commands.clone(), folder, ..self.settings.call_style }
    }

    pub fn now(&self) -> Timestamp {
        self.clock.unwrap_or_else(Timestamp::now)
    }

    /// The family that is meant. Where threads have families and none is named, it does not guess.
    pub fn family(&self, purpose: Purpose<'_>) -> Result<Store> {
        let project = &self.project;
        let store = match (self.named(purpose), purpose) {
            (Some(named), _) => named?,
            (None, Purpose::Run(run)) => project.thread(run)?,
            (None, Purpose::Hook(conversation)) => {
                project.lasting_thread(conversation)?.called_by_its_folder()
            }
            (None, _) => match project.nearest() {
                Some(nearest) => nearest,
                None if purpose == Purpose::Own => project.at_top(),
                None if project.has_own_threads() => return Err(threads::none_chosen(project)),
                None if purpose == Purpose::Add => project.at_top(),
                None => project.above().unwrap_or_else(|| project.at_top()),
            },
        };
        Ok(self.configure(store))
    }

    /// The family that is meant, as it is now.
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        let mut snapshot = self.snapshot_of(&self.family(Purpose::Use)?)?;
        self.add_unclosed_threads(&mut snapshot.family);
        Ok(snapshot)
    }

    /// The family in `store`, as it is now. A file that is missing, or is about something else, is an error.
    pub(crate) fn snapshot_of(&self, store: &Store) -> Result<Snapshot> {
        let loaded = store.load()?;
        if loaded.metadata.is_none() {
            return Err(store.missing());
        }
        if let Err(error) = loaded.family.document.check_writable()
            && error.kind() == ErrorKind::ForeignFile
        {
            return Err(error.in_file(store.path()));
        }
        Ok(self.snapshot_at(self.project.location_of(store.clone()), loaded))
    }

    /// The snapshot of a family that has been `loaded` from `location`.
    pub(crate) fn snapshot_at(&self, location: Location, loaded: Loaded) -> Snapshot {
        let call_style = self.call_style(&location.store);
        Snapshot::new(location, loaded, self.now(), call_style)
    }

    /// The family that the settings or else the environment name, if they name one.
    pub(crate) fn named(&self, purpose: Purpose<'_>) -> Option<Result<Store>> {
        let project = &self.project;
        let is_hook = matches!(purpose, Purpose::Hook(_));
        // A host that is started from an agent's shell inherits the path that was exported for that agent.
        let is_inherited = |path: &PathBuf| {
            is_hook && variable(EXPORTED_FOR).is_some_and(|thread| fs::folder_of(path).ends_with(thread))
        };
        // Advice need not name a family that the environment names, except a hook's, which is read in another shell.
        let (file, thread, is_spelt_out) = match &self.settings {
            WorkspaceSettings { file: None, thread: None, .. } => {
                let thread = variable("FAMFILE_THREAD").map(|id| id.to_string_lossy().into_owned());
                (variable("FAMFILE_PATH").filter(|path| !is_inherited(path)), thread, is_hook)
            }
            WorkspaceSettings { file, thread, .. } => (file.clone(), thread.clone(), true),
        };
        let store = match file {
            Some(file) => Ok(project.file(file.clone()).called(FamilyName::File(file))),
            None => threads::chosen(project, &thread?).map(Store::called_by_its_folder),
        };
        Some(store.map(|store| if is_spelt_out { store } else { store.found_unnamed() }))
    }

    pub(crate) fn names_a_family(&self) -> bool {
        self.named(Purpose::Use).is_some()
    }

    /// The threads whose families are not closed, newest first. There are none if a family was named, since that one is
    /// then judged alone.
    pub(crate) fn unclosed_threads(&self) -> Vec<String> {
        if self.names_a_family() { Vec::new() } else { self.project.unclosed_threads() }
    }

    /// Keeps an unnamed family from being called closed while a thread's is not. The caller may be that thread's agent.
    pub(crate) fn add_unclosed_threads(&self, family: &mut Family) {
        if !family.holds_the_gate() {
            family.witnesses.unclosed_threads = self.unclosed_threads();
        }
    }

    /// The families that `paths` name or hold. With no paths, that is the one in use.
    /// A folder's families whose files are gone are among them only `with_deleted`.
    pub(crate) fn families_at(&self, paths: &[PathBuf], with_deleted: bool) -> Result<Vec<Result<Store>>> {
        if !paths.is_empty() {
            let stores = self.project.families_in(paths, with_deleted).into_iter();
            return Ok(stores.map(|store| store.map(|store| self.configure(store))).collect());
        }
        let store = self.family(Purpose::Use)?;
        if store.path().symlink_metadata().is_err() {
            return Err(store.missing());
        }
        Ok(vec![Ok(self.configure(Store::at(self.project.shortest(store.path()))))])
    }

    /// Gives a store the clock and the settings.
    pub(crate) fn configure(&self, mut store: Store) -> Store {
        store.caller_folder.clone_from(&self.caller_folder);
        if let Some(now) = self.clock {
            store = store.with_clock(now);
        }
        if let Some(timeout) = self.settings.lock_timeout {
            store = store.with_lock_timeout(timeout);
        }
        if let Some(max_lines) = self.settings.max_lines {
            store = store.with_max_lines(max_lines);
        }
        if self.settings.dry_run { store.dry_run() } else { store }
    }
}

/// The time at which `FAMFILE_NOW` stops the clock.
fn stopped_clock() -> Result<Option<Timestamp>> {
    let Some(now) = variable("FAMFILE_NOW") else { return Ok(None) };
    now.to_string_lossy().parse().map(Some).map_err(|error| Error::usage(format!("FAMFILE_NOW: {error}")))
}
