//! Which of the hosts' sessions are this project's, and which family each belongs in.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::names::fingerprint;
use crate::base::text::shorten;
use crate::command::Workspace;
use crate::command::since::Since;
use crate::command::workspace::Purpose;
use crate::family::Child;
use crate::host::setup::Site;
use crate::host::transcript::Transcripts;
use crate::host::transcript::past::{Search, Session};
use crate::host::{HOSTS, Host};
use crate::markdown::read::stamp::Stamp;
use crate::store::locate::Project;
use crate::store::side::Side;
use crate::store::side::receipts::are_on;
use crate::store::{Store, env, fs, threads};

/// A session to import.
pub struct Source {
    pub host: Host,
    pub transcripts: &'static dyn Transcripts,
    pub session: Session,
    /// The id under which hooks record it. A session that was cleared goes on as the one before it.
    pub conversation: String,
    pub store: Store,
    /// The root of its project's main checkout.
    pub top: PathBuf,
    /// When the last of its files was written, and a digest that any change to them alters.
    pub written: Option<Stamp>,
    pub digest: String,
}

#[derive(Default)]
pub struct Found {
    /// The oldest first.
    pub sessions: Vec<Source>,
    pub unsupported: Vec<&'static str>,
    pub old_layouts: Vec<PathBuf>,
    pub errors: Vec<Error>,
}

pub fn sessions(
    workspace: &Workspace,
    hosts: &[Host],
    since: Option<Since>,
    everywhere: bool,
) -> Result<Found> {
    let thread = workspace.settings.thread.as_deref().map(|name| thread_id(workspace, name)).transpose()?;
    let (site, mut found) = (Site::of(&workspace.project), Found::default());
    let projects = Projects { own: main_of(&workspace.project), everywhere, known: RefCell::default() };
    let is_named = |host: &Host| hosts.iter().any(|named| named.name() == host.name());
    for &host in HOSTS.iter().filter(|host| hosts.is_empty() || is_named(host)) {
        let is_wanted = |folder: &Path| projects.of(folder).is_some();
        let mut search = Search {
            is_wanted: &is_wanted,
            sessions: Vec::new(),
            old_layouts: Vec::new(),
            errors: Vec::new(),
        };
        let Some(transcripts) = host.transcripts().filter(|host| host.can_import()) else {
            found.unsupported.extend((is_named(&host) || host.is_present(&site)).then(|| host.title()));
            continue;
        };
        transcripts.find_sessions(&site, &mut search);
        found.errors.extend(search.errors);
        found.old_layouts.extend(search.old_layouts);
        for session in search.sessions {
            let Some(top) = projects.of(&session.folder) else { continue };
            let (written, digest) = look_at(&session);
            let project = Project::around(&top);
            let conversation =
                project.routes().of(&session.id).map_or(session.id.clone(), |route| route.conversation);
            let is_chosen =
                thread.as_ref().is_none_or(|thread| *thread == session.id || *thread == conversation);
            if !is_chosen || since.is_some_and(|since| !since.includes(written, workspace.now())) {
                continue;
            }
            match family_of(workspace, &project, &session.folder, &conversation) {
                Ok(store) => found.sessions.push(Source {
                    host,
                    transcripts,
                    session,
                    conversation,
                    store,
                    top,
                    written,
                    digest,
                }),
                Err(error) => found.errors.push(error),
            }
        }
    }
    if let (Some(thread), [], None) = (&thread, found.sessions.as_slice(), since) {
        let error = Error::usage(format!(
            "no session of this project with children has the id `{}`",
            shorten(thread, 60)
        ));
        found.errors.push(error.hint("`famfile import --dry-run --json` lists them"));
    }
    found.sessions.sort_by_key(|source| source.written);
    Ok(found)
}

/// The id that `--thread` gives. A short name is that of a family which exists.
fn thread_id(workspace: &Workspace, name: &str) -> Result<String> {
    let store = threads::chosen(&workspace.project, name)?;
    let folder = fs::folder_of(store.path()).file_name().filter(|_| name.starts_with('@'));
    Ok(folder.map_or_else(|| name.to_owned(), |id| id.to_string_lossy().into_owned()))
}

fn main_of(project: &Project) -> PathBuf {
    project.main_checkout().unwrap_or_else(|| project.top.clone())
}

/// Tells the project of each folder that a session records.
struct Projects {
    own: PathBuf,
    everywhere: bool,
    known: RefCell<HashMap<PathBuf, Option<PathBuf>>>,
}

impl Projects {
    /// The root of the main checkout, if the project is wanted.
    fn of(&self, folder: &Path) -> Option<PathBuf> {
        self.known.borrow_mut().entry(folder.to_owned()).or_insert_with(|| self.look_for(folder)).clone()
    }

    fn look_for(&self, folder: &Path) -> Option<PathBuf> {
        // A host may have removed its worktree since.
        let nearest = folder.ancestors().find(|folder| folder.is_absolute() && folder.is_dir())?;
        let top = main_of(&Project::around(nearest));
        let (real, own) = (top.canonicalize().ok()?, self.own.canonicalize().ok()?);
        let is_in_git = top.join(".git").exists();
        // These hold other projects, so a folder below them that is gone, or is in no repository, is not theirs.
        let is_home = |folder: &Path| folder.parent().is_none() || env::is_home(folder);
        if real == own || (!is_in_git && real.starts_with(&own) && !is_home(&own)) {
            return Some(self.own.clone()).filter(|own| nearest == folder || !is_home(own));
        }
        (self.everywhere && (nearest == folder || (is_in_git && !is_home(&top)))).then_some(top)
    }
}

fn look_at(session: &Session) -> (Option<Stamp>, String) {
    let (mut written, mut listing) = (None, format!("{} {}", env!("CARGO_PKG_VERSION"), are_on()));
    for path in session.roots.iter().chain(&session.others) {
        let file = path.metadata().ok().map(|file| (file.len(), Stamp::of_file(&file)));
        written = written.max(file.and_then(|(_, time)| time));
        listing += &format!("\n{} {file:?}", path.display());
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
        let Some(side) = fs::resolve(store.path()).ok().and_then(|real| Side::existing(&real)) else {
            return false;
        };
        let is_its_own = |child: Child<'_>| side.note_of(child).conversation.as_deref() == Some(conversation);
        side.about().host.is_some() && store.read().is_ok_and(|family| family.all_rows().any(is_its_own))
    };
    let elsewhere = || {
        let named = workspace.named(Purpose::Use).and_then(Result::ok);
        let beside_it = Project::around(ran_in).thread(conversation).ok();
        [named, beside_it, Some(project.at_top())].into_iter().flatten().find(has_its_rows)
    };
    let store = if own.path().exists() { own } else { elsewhere().unwrap_or(own) };
    Ok(workspace.configure(store))
}
