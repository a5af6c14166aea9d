//! Which families there are. Every command that speaks of more than one asks here.
//!
//! A family exists if any of its files does, or the state folder knows an open child of it. A folder that cannot be listed stands in the index as a family that cannot be
//! read, so that no caller can take it for an empty one.

#[cfg(feature = "cli")]
mod search;
#[cfg(feature = "cli")]
mod whole;
#[cfg(feature = "cli")]
mod worktrees;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "cli")]
pub use self::search::{Freshness, forget_earlier_searches};
use super::locate::Project;
use super::sidecar::private_folder::PrivateFolder;
use super::{FILE_NAME, Loaded, Store, fs, remains, routes};
use crate::base::advice::FamilyName;
use crate::base::error::{Error, Result};
use crate::base::names::is_safe_name;
use crate::family::witness::Leftovers;

/// Where a family may be. Only [`Location::load`] tells whether there is one, since a look at its files beforehand
/// would double the cost of reading them.
#[derive(Debug, Clone)]
pub struct Location {
    pub store: Store,
    /// `None` for a family that is no thread's.
    pub thread: Option<String>,
    /// The root of its project, unless that is the present one.
    pub project: Option<PathBuf>,
    /// Set if this stands for a folder that could not be searched.
    pub error: Option<Error>,
}

impl Location {
    pub fn of(store: Store) -> Self {
        Self { store, thread: None, project: None, error: None }
    }

    /// A family that advice names by its path.
    fn by_path(path: PathBuf) -> Self {
        Self::of(Store::at(&path).called(FamilyName::File(path)))
    }

    fn unsearchable(folder: &Path, error: Error) -> Self {
        Self { error: Some(error), ..Self::by_path(folder.to_owned()) }
    }

    pub fn path(&self) -> &Path {
        self.store.path()
    }

    /// The family file with its symlinks resolved, as far as they can be.
    pub fn real(&self) -> PathBuf {
        fs::resolve(self.path()).unwrap_or_else(|_| self.path().to_owned())
    }

    /// The family with its witnesses, or `None` if there is none here.
    pub fn load(&self) -> Option<Result<Loaded>> {
        let loaded = match self.error.clone().map_or_else(|| self.store.load(), Err) {
            Ok(loaded) => loaded,
            Err(error) => return Some(Err(error)),
        };
        let is_absent = loaded.family.witnesses.remains == Some(Leftovers::Nothing);
        // Outside the threads' root, a file of this name may be a page about sub-agents.
        let is_someone_elses = self.thread.is_none()
            && loaded.family.document.is_foreign()
            && remains(&loaded.real) == Leftovers::Nothing;
        (!is_absent && !is_someone_elses).then_some(Ok(loaded))
    }
}

impl Project {
    /// The part of the index that `--thread` can name: the threads of this checkout, and then those of its outer project.
    pub fn threads(&self) -> Vec<Location> {
        let mut threads: Vec<Location> = self.roots().iter().flat_map(|root| threads_in(root)).collect();
        for location in
            threads.iter_mut().filter(|location| location.thread.as_deref().is_some_and(is_safe_name))
        {
            location.store.name_in_commands = location.thread.clone().map(FamilyName::Thread);
        }
        threads
    }

    /// Whether a thread in this checkout has a family.
    pub(crate) fn has_own_threads(&self) -> bool {
        threads_in(&self.root()).iter().any(|location| location.thread.is_some() && location.store.exists())
    }
}

/// A location for each thread in `root`, in order.
fn threads_in(root: &Path) -> Vec<Location> {
    let mut names = match folders_in(root) {
        Ok(names) => names,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => BTreeSet::new(),
        Err(cause) => return vec![Location::unsearchable(root, Error::io("list the folder", root, &cause))],
    };
    for path in families_with_open_children(root) {
        let folder = fs::folder_of(&path);
        if folder.parent() == Some(root) && path.ends_with(FILE_NAME) {
            names.extend(folder.file_name().map(OsString::from));
        }
    }
    let folder_cache = Arc::default();
    let location = |name: OsString| {
        let mut location = Location::by_path(root.join(&name).join(FILE_NAME));
        location.store.root = Some(root.to_owned());
        location.store.folder_cache = Some(Arc::clone(&folder_cache));
        Location { thread: Some(name.to_string_lossy().into_owned()), ..location }
    };
    names.into_iter().map(location).collect()
}

/// The names of the folders in `root` that may be threads'.
fn folders_in(root: &Path) -> io::Result<BTreeSet<OsString>> {
    let mut names = BTreeSet::new();
    for entry in std::fs::read_dir(root)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        let is_folder = kind.is_dir() || (kind.is_symlink() && entry.path().is_dir());
        if is_folder && entry.file_name() != routes::FOLDER {
            names.insert(entry.file_name());
        }
    }
    Ok(names)
}

/// The families in which the state folder knows an open child, in the project whose threads are in `root`. Their files
/// may have been wiped.
fn families_with_open_children(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let folders = PrivateFolder::of_project(root, PrivateFolder::has_open_children);
    folders.into_iter().map(|(family, _)| family)
}
