//! Routes: which conversation's family takes the events of a host's session.
//!
//! A session's id is not always its conversation's. A child may be a session of its own, and after `/clear` a
//! conversation goes on under a new id. Each route is a small file named after the session. A verdict depends on them,
//! so they are kept beside the families and not in the state folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Store;
use super::fs::{self, private};
use super::sidecar::{Sidecar, append_line, last_line};
use crate::base::error::{Error, Result};
use crate::base::names::file_stem;

/// The folder in the threads' root, or in the sidecar folder of a family that is no thread's.
pub const FOLDER: &str = ".routes";
const CLEARED: &str = ".cleared";

/// Where the events of a session go.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Route {
    pub conversation: String,
    /// Whether the session is a child's own. Otherwise it is what the conversation became when it was cleared.
    pub is_child: bool,
}

/// A conversation that has been cleared, and whose next session has not been matched to it yet.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cleared {
    pub conversation: String,
    /// The host's process, which is the same before and after, if the host says it.
    pub process: Option<String>,
    pub has_open_work: bool,
    #[serde(skip)]
    pub age: Duration,
    #[serde(skip)]
    path: PathBuf,
}

/// The folders in which routes are looked for.
pub struct Routes(pub Vec<PathBuf>);

impl Routes {
    /// The route of `session`, if it has one.
    pub fn of(&self, session: &str) -> Option<Route> {
        self.0.iter().find_map(|folder| last_line(&folder.join(file_stem(session))))
    }

    /// The conversations that have been cleared and wait for their next session.
    pub fn cleared(&self) -> Vec<Cleared> {
        let read = |path: PathBuf| {
            let age = path.symlink_metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
            Some(Cleared { age, path: path.clone(), ..last_line(&path)? })
        };
        self.0.iter().flat_map(|folder| files_in(&folder.join(CLEARED))).filter_map(read).collect()
    }

    /// Removes the routes to threads that no longer have a folder.
    pub fn forget_the_removed(&self) {
        for folder in &self.0 {
            for path in files_in(folder) {
                if last_line::<Route>(&path)
                    .is_some_and(|route| !folder.with_file_name(route.conversation).exists())
                {
                    let _ = fs::remove_file(&path);
                }
            }
            let _ = std::fs::remove_dir(folder);
        }
    }
}

/// The files in `folder`. There are none if it or its parent is a link, since a caller may remove them.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    if folder.ancestors().take(2).any(Path::is_symlink) {
        return Vec::new();
    }
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

impl Cleared {
    pub fn new(conversation: String, process: Option<String>, has_open_work: bool) -> Self {
        Self { conversation, process, has_open_work, age: Duration::ZERO, path: PathBuf::new() }
    }

    /// Removes its file, and the folders that this leaves empty.
    pub fn forget(&self) {
        let _ = fs::remove_file(&self.path);
        let _ = self.path.ancestors().skip(1).take(2).try_for_each(std::fs::remove_dir);
    }
}

/// The folder of the routes that lead to the family in `store`.
pub fn routes_folder(store: &Store) -> PathBuf {
    store.root.as_deref().unwrap_or(Sidecar::of(&store.path).folder()).join(FOLDER)
}

/// Sends the events of `session` to the family in `store`.
pub fn add_route(store: &Store, session: &str, route: &Route) -> Result<()> {
    save_in_routes(store, &routes_folder(store).join(file_stem(session)), route)
}

/// Notes that a conversation of the family in `store` has been `cleared`.
pub fn save_cleared(store: &Store, cleared: &Cleared) -> Result<()> {
    save_in_routes(store, &routes_folder(store).join(CLEARED).join(file_stem(&cleared.conversation)), cleared)
}

/// Appends `value` to the file at `path`, which is in the folder of routes of `store`.
fn save_in_routes(store: &Store, path: &Path, value: &impl Serialize) -> Result<()> {
    store.root.as_deref().map_or_else(|| Sidecar::of(&store.path).create(), private::create_root)?;
    if path.ancestors().skip(1).take(2).any(Path::is_symlink) {
        return Err(Error::io(
            "write the file",
            path,
            &std::io::Error::other("its folder is a symlink, which is not followed"),
        ));
    }
    if !private::is_ignored(fs::folder_of(&routes_folder(store))) {
        private::create_folder(&routes_folder(store))?;
    }
    fs::create_folder(fs::folder_of(path))?;
    append_line(path, value).map_err(|cause| Error::io("write the file", path, &cause))
}
