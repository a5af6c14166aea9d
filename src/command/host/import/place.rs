//! Tells which project a past session belongs to. Where that is not sure it says so, and never guesses.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::host::transcript::search::Session;
use crate::host::transcript::{Transcripts, find_in_head};
use crate::store::locate::{Project, git_folder};
use crate::store::{env, fs};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SessionPlace {
    /// It is to be imported into the project that has this root.
    In(PathBuf),
    /// It is another project's.
    Elsewhere,
    /// It ran in this folder, which is gone, and may have been this project or a worktree of it.
    Unsure(PathBuf),
    /// Its transcripts do not say where it ran, and it may be this project's.
    Unknown,
}

pub struct ProjectMatcher {
    /// The root of this project's main checkout.
    own: PathBuf,
    /// The folder that all of the project's worktrees share, if it is a git repository.
    repository: Option<PathBuf>,
    everywhere: bool,
    known: HashMap<PathBuf, Option<PathBuf>>,
}

/// The root of the main checkout of `project`.
pub fn main_of(project: &Project) -> PathBuf {
    project.main_checkout().unwrap_or_else(|| project.top.clone())
}

fn repository_of(top: &Path) -> Option<PathBuf> {
    git_folder(top).canonicalize().ok()
}

/// The name that hosts give the folder of the project at `path`. A long one is cut, and ends in a hash.
fn folder_name(path: &Path) -> String {
    const LONGEST: usize = 200;
    let text = path.to_string_lossy();
    text.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(LONGEST).collect()
}

/// Whether `folder` holds other projects, so that a folder below it which is gone, or is in no repository, is not its own.
fn is_home(folder: &Path) -> bool {
    folder.parent().is_none() || env::is_home(folder)
}

impl ProjectMatcher {
    pub fn new(project: &Project, everywhere: bool) -> Self {
        let own = main_of(project);
        Self { repository: repository_of(&own), own, everywhere, known: HashMap::new() }
    }

    pub fn own(&self) -> &Path {
        &self.own
    }

    /// Which project `session` belongs to, going by the folder that it ran in. If that folder is gone, it goes by the
    /// folder's name, the git remote, git's list of worktrees and any family that the session has.
    pub fn of(&mut self, host: &dyn Transcripts, session: &Session) -> SessionPlace {
        let own_name = folder_name(&self.own);
        let has_name = |is_it: &dyn Fn(&str) -> bool| {
            session.folder_names.iter().any(|name| is_it(&folder_name(Path::new(name))))
        };
        let has_own_name = has_name(&|name| name.eq_ignore_ascii_case(&own_name));
        let Some(folder) = &session.folder else {
            let may_be_below =
                session.folder_names.is_empty() || has_name(&|name| name.starts_with(&own_name));
            return match (has_own_name, may_be_below || self.everywhere) {
                (true, _) => SessionPlace::In(self.own.clone()),
                (false, true) => SessionPlace::Unknown,
                (false, false) => SessionPlace::Elsewhere,
            };
        };
        // After `/cd`, only the later children say where the session went on.
        let top = self.top_of(folder).or_else(|| self.top_of(&latest_childs_folder(host, session)?));
        if let Some(top) = top {
            return SessionPlace::In(top);
        }
        if folder.exists() {
            return SessionPlace::Elsewhere;
        }
        // A host's folder takes the project's new name after a rename, and a family moves with its project.
        let has_family =
            || Project::around(&self.own).thread(&session.id).is_ok_and(|store| store.path().exists());
        if has_own_name || self.has_remote(session) || self.lists_worktree(folder) || has_family() {
            return SessionPlace::In(self.own.clone());
        }
        let resembles = || {
            let name = self.own.file_name().unwrap_or_default().to_string_lossy();
            folder.parent() == self.own.parent()
                || folder.iter().any(|part| part.to_string_lossy().starts_with(&*name))
        };
        if session.repository.is_none() && (self.everywhere || resembles()) {
            SessionPlace::Unsure(folder.clone())
        } else {
            SessionPlace::Elsewhere
        }
    }

    /// The root of the project that holds `folder`, if that project is wanted.
    fn top_of(&mut self, folder: &Path) -> Option<PathBuf> {
        if let Some(known) = self.known.get(folder) {
            return known.clone();
        }
        let top = self.look_for(folder);
        self.known.insert(folder.to_owned(), top.clone());
        top
    }

    /// The root of the wanted project that holds `folder`, which need not exist any more.
    fn look_for(&self, folder: &Path) -> Option<PathBuf> {
        // A host may have removed its worktree since.
        let nearest = folder.ancestors().find(|folder| folder.is_absolute() && folder.is_dir())?;
        let top = main_of(&Project::around(nearest));
        let real = top.canonicalize().ok()?;
        let own = self.own.canonicalize().ok()?;
        let is_in_git = top.join(".git").exists();
        // The worktrees of a bare repository have no main checkout.
        let is_same_repository =
            is_in_git && self.repository.is_some() && repository_of(&top) == self.repository;
        if real == own || is_same_repository || (!is_in_git && real.starts_with(&own) && !is_home(&own)) {
            return (nearest == folder || !is_home(&self.own)).then(|| self.own.clone());
        }
        (self.everywhere && (nearest == folder || (is_in_git && !is_home(&top)))).then_some(top)
    }

    /// Whether the session's repository is one of this project's remotes.
    fn has_remote(&self, session: &Session) -> bool {
        let (Some(address), Some(repository)) = (&session.repository, &self.repository) else { return false };
        let plain = |address: &str| address.trim().trim_end_matches('/').trim_end_matches(".git").to_owned();
        let config = fs::read_text(&repository.join("config")).unwrap_or_default();
        let mut settings = config.lines().filter_map(|line| line.split_once('='));
        settings.any(|(name, value)| name.trim() == "url" && plain(value) == plain(address))
    }

    /// Whether git still lists a worktree that held `folder`, as it does when one is deleted by hand.
    fn lists_worktree(&self, folder: &Path) -> bool {
        let listed = self
            .repository
            .as_ref()
            .and_then(|repository| std::fs::read_dir(repository.join("worktrees")).ok());
        listed.into_iter().flatten().flatten().any(|entry| {
            let link = fs::read_text(&entry.path().join("gitdir")).unwrap_or_default();
            Path::new(link.trim())
                .parent()
                .is_some_and(|worktree| worktree.is_absolute() && folder.starts_with(worktree))
        })
    }
}

fn latest_childs_folder(host: &dyn Transcripts, session: &Session) -> Option<PathBuf> {
    let latest =
        session.others.iter().max_by_key(|file| file.metadata().and_then(|file| file.modified()).ok())?;
    find_in_head(host, latest, |line| line.folder).ok()?.map(PathBuf::from)
}
