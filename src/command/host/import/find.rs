//! Which of the hosts' sessions are this project's, and which family each belongs in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::place::{ProjectMatcher, SessionPlace};
use crate::base::error::{Error, Result};
use crate::base::names::fingerprint;
use crate::base::shell::quote;
use crate::base::text::shorten;
use crate::command::Workspace;
use crate::command::since::Since;
use crate::command::workspace::Purpose;
use crate::family::Child;
use crate::host::account::Account;
use crate::host::setup::InstallSite;
use crate::host::transcript::reader::Reader;
use crate::host::transcript::search::{Session, SessionSearch};
use crate::host::transcript::{Transcripts, last_written};
use crate::host::{HOSTS, Host};
use crate::markdown::read::timestamp::Timestamp;
use crate::store::locate::Project;
use crate::store::sidecar::Sidecar;
use crate::store::sidecar::receipts::are_on;
use crate::store::{Store, fs, threads};

/// A session to import.
pub struct SessionSource {
    pub host: Host,
    pub transcripts: &'static dyn Transcripts,
    pub session: Session,
    /// The id under which hooks record it. A session that was cleared goes on as the one before it.
    pub conversation: String,
    pub store: Store,
    /// The root of its project's main checkout.
    pub top: PathBuf,
    /// When the last of its files was written, and a digest that any change to them alters.
    pub written: Option<Timestamp>,
    pub digest: String,
}

#[derive(Default)]
pub struct FoundSessions {
    /// The oldest first.
    pub sessions: Vec<SessionSource>,
    pub unsupported: Vec<&'static str>,
    /// The ids of the sessions that were left out as [`SessionPlace::Unsure`], by their folders.
    pub unplaced: BTreeMap<PathBuf, Vec<String>>,
    pub errors: Vec<Error>,
}

/// Finds the sessions to import from `hosts`, or from all hosts if that is empty. Without `everywhere`, it takes only
/// this project's.
pub fn sessions(
    workspace: &Workspace,
    hosts: &[Host],
    since: Option<Since>,
    everywhere: bool,
) -> Result<FoundSessions> {
    let thread = workspace.settings.thread.as_deref().map(|name| thread_id(workspace, name)).transpose()?;
    let site = InstallSite::of(&workspace.project);
    let places = ProjectMatcher::new(&workspace.project, everywhere);
    let mut finder =
        Finder { workspace, places, thread: thread.as_deref(), since, found: FoundSessions::default() };
    let mut host_folders = Vec::new();
    let is_named = |host: Host| hosts.iter().any(|named| named.name() == host.name());
    for &host in HOSTS.iter().filter(|&&host| hosts.is_empty() || is_named(host)) {
        let Some(transcripts) = host.transcripts() else {
            finder.found.unsupported.extend((is_named(host) || host.is_present(&site)).then(|| host.title()));
            continue;
        };
        let mut search = SessionSearch::default();
        transcripts.find_sessions(&site, &mut search);
        host_folders.extend(search.host_folders);
        finder.found.errors.extend(search.errors);
        for session in search.sessions {
            if let Err(error) = finder.consider(host, transcripts, session) {
                finder.found.errors.push(error);
            }
        }
    }
    let mut found = finder.found;
    if !host_folders.iter().any(|folder| folder.is_dir()) {
        found.errors.push(no_host_folder(&host_folders));
    } else if found.sessions.is_empty()
        && since.is_none()
        && let Some(thread) = &thread
    {
        let error = Error::usage(format!(
            "no session of this project with children has the id `{}`",
            shorten(thread, 60)
        ));
        found.errors.push(error.hint("`famfile import --dry-run --json` lists them"));
    }
    found.sessions.sort_by_key(|source| source.session.began.or(source.written));
    Ok(found)
}

fn no_host_folder(looked_in: &[PathBuf]) -> Error {
    let names: Vec<String> = looked_in.iter().map(|folder| folder.display().to_string()).collect();
    let error = Error::usage("found no host's folder of sessions, so nothing was read");
    if names.is_empty() {
        return error;
    }
    error.hint(format!(
        "run it with the home folder in which the host ran; it looked for {}",
        names.join(", ")
    ))
}

/// Picks the sessions to import from all that the hosts have.
struct Finder<'a> {
    workspace: &'a Workspace,
    places: ProjectMatcher,
    /// The one session that is wanted, if `--thread` names one.
    thread: Option<&'a str>,
    since: Option<Since>,
    found: FoundSessions,
}

impl Finder<'_> {
    /// Adds `session` to those found if it is recent enough and belongs here. One that may belong here is listed apart.
    fn consider(
        &mut self,
        host: Host,
        transcripts: &'static dyn Transcripts,
        session: Session,
    ) -> Result<()> {
        let place = self.places.of(transcripts, &session);
        if place == SessionPlace::Elsewhere || !self.is_recent(transcripts, &session) {
            return Ok(());
        }
        let top = match place {
            SessionPlace::In(top) => top,
            // The user says that it belongs here by naming it.
            _ if self.thread == Some(&session.id) => self.places.own().to_owned(),
            _ if self.thread.is_some() || !may_have_children(transcripts, &session) => return Ok(()),
            SessionPlace::Unsure(folder) => {
                self.found.unplaced.entry(folder).or_default().push(session.id);
                return Ok(());
            }
            _ => return Err(cannot_place(&session)),
        };
        let project = Project::around(&top);
        let conversation =
            project.routes().of(&session.id).map_or(session.id.clone(), |route| route.conversation);
        if self.thread.is_some_and(|thread| thread != session.id && thread != conversation) {
            return Ok(());
        }
        let (written, digest) = time_and_digest(&session);
        let store =
            family_of(self.workspace, &project, session.folder.as_ref().unwrap_or(&top), &conversation)?;
        self.found.sessions.push(SessionSource {
            host,
            transcripts,
            session,
            conversation,
            store,
            top,
            written,
            digest,
        });
        Ok(())
    }

    /// Whether the session has a line within `--since`. A file that was last changed before that cannot have one.
    fn is_recent(&self, host: &dyn Transcripts, session: &Session) -> bool {
        let Some(since) = self.since else { return true };
        let includes = |time: Option<Timestamp>| since.includes(time, self.workspace.now());
        if let Some(database) = &session.database {
            return includes(database.updated);
        }
        let changed = |file: &Path| Timestamp::of_file(&file.metadata().ok()?);
        session.files().any(|file| includes(changed(file)) && includes(last_written(host, file)))
    }
}

fn may_have_children(host: &dyn Transcripts, session: &Session) -> bool {
    let account = Account::of_session(Reader { host, bookmarks: None }, session);
    !account.children.is_empty() || !account.errors.is_empty() || account.unread_lines > 0
}

fn cannot_place(session: &Session) -> Error {
    let error = Error::usage("this session may have children, and does not say in which project it ran")
        .hint(format!("if it is this project's, run `famfile import --thread {}`", quote(&session.id)));
    match session.files().next() {
        Some(file) => error.in_file(file),
        None => error,
    }
}

/// The thread id that the value `name` of `--thread` stands for. A name such as `@last` is resolved to a family's.
fn thread_id(workspace: &Workspace, name: &str) -> Result<String> {
    let store = threads::chosen(&workspace.project, name)?;
    match fs::folder_of(store.path()).file_name() {
        Some(folder) if name.starts_with('@') => Ok(folder.to_string_lossy().into_owned()),
        _ => Ok(name.to_owned()),
    }
}

/// When the last of the session's files was changed, and a digest of their names, lengths and times.
fn time_and_digest(session: &Session) -> (Option<Timestamp>, String) {
    /// It is raised whenever famfile comes to read transcripts differently, so that each session is read again.
    const READER: u32 = 2;
    let mut written = None;
    let mut listing = format!("{READER} {} {}", env!("CARGO_PKG_VERSION"), are_on());
    for path in session.files() {
        let file = path.metadata().ok().map(|file| (file.len(), Timestamp::of_file(&file)));
        written = written.max(file.and_then(|(_, time)| time));
        listing += &format!("\n{} {file:?}", path.display());
    }
    // A database's files change with each of its conversations, so their times say nothing of this one.
    if let Some(database) = &session.database {
        written = database.updated;
    }
    (written, fingerprint(listing))
}

/// The family that `--file` names, or else the one in which hooks have recorded the conversation, or else its thread's.
fn family_of(workspace: &Workspace, project: &Project, ran_in: &Path, conversation: &str) -> Result<Store> {
    if let Some(file) = &workspace.settings.file {
        return Ok(workspace.configure(workspace.project.file(file.clone())));
    }
    let own = project.lasting_thread(conversation)?;
    let has_its_rows = |store: &Store| {
        let Some(sidecar) = fs::resolve(store.path()).ok().and_then(|real| Sidecar::existing(&real)) else {
            return false;
        };
        let is_its_own =
            |child: Child<'_>| sidecar.note_of(child).conversation.as_deref() == Some(conversation);
        sidecar.about().host.is_some() && store.read().is_ok_and(|family| family.all_rows().any(is_its_own))
    };
    let elsewhere = || {
        let named = workspace.named(Purpose::Use).and_then(Result::ok);
        let beside_it = Project::around(ran_in).thread(conversation).ok();
        [named, beside_it, Some(project.at_top())].into_iter().flatten().find(has_its_rows)
    };
    let store = if own.path().exists() { own } else { elsewhere().unwrap_or(own) };
    Ok(workspace.configure(store))
}
