//! The whole index of a project: its threads, its subfolders and its other checkouts. Each family is in it once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::search::{self, Freshness};
use super::{Location, families_with_open_children, threads_in, worktrees};
use crate::base::advice::FamilyName;
use crate::base::error::Result;
use crate::store::env::{variable, with_home};
use crate::store::locate::Project;
use crate::store::sidecar::state;
use crate::store::{FILE_NAME, Store, fs};

impl Project {
    /// Every location in the project, threads first.
    pub fn index(&self, search: Freshness) -> Vec<Location> {
        let mut index = self.threads();
        let mut roots = self.roots();
        let mut unthreaded: Vec<Location> = self.own_families().into_iter().map(Location::by_path).collect();
        unthreaded.extend(search::in_checkout(self, search));
        unthreaded.extend(families_with_open_children(&self.root()).map(Location::by_path));
        for other in worktrees::others(self) {
            if !roots.contains(&other.root()) {
                index.extend(threads_in(&other.root()));
                roots.push(other.root());
            }
            let mut found = vec![Location::by_path(other.at_top().path().to_owned())];
            found.extend(search::in_checkout(&other, search));
            found.dedup_by(|one, other| one.path() == other.path());
            found.retain(|location| {
                location.error.is_some() || !worktrees::is_inherited(location.path(), &other, self)
            });
            unthreaded.extend(found);
        }
        // `FAMFILE_PATH` may name a thread's family, and a link may lead to any other.
        let mut seen = HashSet::new();
        unthreaded.retain(|location| {
            location.error.is_some()
                || (thread_at(&roots, location.path()).is_none()
                    && seen.insert(fs::canonical(location.path())))
        });
        for location in &mut unthreaded {
            location.store.name_in_commands = Some(FamilyName::File(self.shortest(location.path())));
        }
        index.extend(unthreaded);
        index
    }

    /// The same, and then the locations of each other project in which a hook has recorded.
    pub fn index_everywhere(&self, search: Freshness) -> Vec<Location> {
        let mut index = self.index(search);
        let mut seen: HashSet<PathBuf> = index.iter().map(|location| location.path().to_owned()).collect();
        for top in state::projects() {
            if fs::canonical(&top) == fs::canonical(&self.top) {
                continue;
            }
            // Projects can share a repository, or a folder of threads.
            for mut location in Self::around(&top).index(search) {
                if seen.insert(location.path().to_owned()) {
                    location.store.name_in_commands = Some(FamilyName::File(location.path().to_owned()));
                    index.push(Location { project: Some(top.clone()), ..location });
                }
            }
        }
        index
    }

    /// The location of `store`, which is one of this project's or any other.
    pub fn location_of(&self, store: Store) -> Location {
        Location { thread: thread_at(&self.roots(), &self.absolute(store.path())), ..Location::of(store) }
    }

    /// The paths of the families that belong to the project itself: at its root, nearest to here, and in `FAMFILE_PATH`.
    pub fn own_families(&self) -> Vec<PathBuf> {
        let nearest = self.nearest().or_else(|| self.above()).map(|store| store.path().to_owned());
        let paths = [Some(self.at_top().path().to_owned()), nearest, variable("FAMFILE_PATH").map(with_home)];
        paths.into_iter().flatten().map(|path| self.absolute(&path)).collect()
    }

    /// Each file of `paths`, and each family in each folder of them, once. A family whose file is gone is among them only
    /// `with_deleted`.
    pub fn families_in(&self, paths: &[PathBuf], with_deleted: bool) -> Vec<Result<Store>> {
        let folder_cache = Arc::default();
        let mut found = Vec::new();
        for path in paths {
            if path.is_dir() {
                // A family directly in this folder has the caller's spelling of the folder's name.
                let open = |family: PathBuf| {
                    let is_listed = !path.join(family.file_name().unwrap_or_default()).ends_with(&family);
                    Store { folder_cache: is_listed.then(|| Arc::clone(&folder_cache)), ..Store::at(family) }
                };
                found.extend(
                    self.families_in_folder(path, with_deleted).into_iter().map(|path| path.map(open)),
                );
            } else {
                found.push(Ok(Store::at(path)));
            }
        }
        let identity =
            |path: &Path| fs::resolve(path).map_or_else(|_| self.absolute(path), |real| self.absolute(&real));
        let mut seen = HashSet::new();
        found.retain(|store| store.as_ref().map_or(true, |store| seen.insert(identity(store.path()))));
        found
    }

    /// The threads' root ignores itself, and is searched all the same.
    fn families_in_folder(&self, folder: &Path, with_deleted: bool) -> Vec<Result<PathBuf>> {
        let root = self.root();
        let absolute = self.absolute(folder);
        let mut found = search::walk(folder, !absolute.starts_with(&root), |_| true);
        if let Ok(inner) = root.strip_prefix(&absolute)
            && root.is_dir()
        {
            let of_threads = search::walk(&folder.join(inner), false, |_| true);
            found.families.extend(of_threads.families);
            found.without_table.extend(of_threads.without_table);
            found.errors.extend(of_threads.errors);
        }
        found
            .families
            .retain(|path| !found.without_table.contains(path) || (with_deleted && Store::at(path).exists()));
        found.families.sort();
        let paths = found.families.iter().map(|path| Ok(path.strip_prefix(".").unwrap_or(path).to_owned()));
        found.errors.into_iter().map(Err).chain(paths).collect()
    }
}

/// The thread in whose folder, in one of `roots`, the file at `path` is.
fn thread_at(roots: &[PathBuf], path: &Path) -> Option<String> {
    let folder = path.parent().filter(|folder| roots.iter().any(|root| folder.parent() == Some(root)))?;
    let thread = folder.file_name()?.to_string_lossy().into_owned();
    path.ends_with(FILE_NAME).then_some(thread)
}
