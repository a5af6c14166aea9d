//! What a look across many families has found out about the folders above them.
//!
//! To name a family's private folder takes its real path and its checkout, which is a dozen system calls. Families that
//! lie side by side share nearly all of those. A cache lives as long as one index, and no longer.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

/// A folder with its symlinks resolved, and the root of the checkout that it is in.
#[derive(Debug, Clone)]
pub(super) struct RealFolder {
    pub path: PathBuf,
    pub checkout: Option<PathBuf>,
}

impl RealFolder {
    /// `None` if there is no such folder.
    pub fn of(folder: &Path) -> Option<Self> {
        let path = folder.canonicalize().ok()?;
        let checkout = path.ancestors().find(|folder| is_checkout(folder)).map(Path::to_owned);
        Some(Self { path, checkout })
    }
}

fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Use it only for paths that come from a listing, since it does not correct the case of a folder's name.
#[derive(Debug, Default)]
pub struct FolderCache {
    parents: Mutex<HashMap<PathBuf, Option<Arc<RealFolder>>>>,
    /// Whether the user has any private folder.
    pub(super) has_private_folders: OnceLock<bool>,
}

impl FolderCache {
    /// The same as [`RealFolder::of`].
    pub(super) fn real_folder(&self, folder: &Path) -> Option<RealFolder> {
        let is_plain_folder = folder.symlink_metadata().ok()?.is_dir();
        if !is_plain_folder {
            return RealFolder::of(folder);
        }
        let Some((parent, name)) = folder.parent().zip(folder.file_name()) else {
            return RealFolder::of(folder);
        };
        let mut parents = self.parents.lock().ok()?;
        let parent = parents
            .entry(parent.to_owned())
            .or_insert_with(|| RealFolder::of(parent).map(Arc::new))
            .clone()?;
        drop(parents);
        let path = parent.path.join(name);
        let checkout = if is_checkout(&path) { Some(path.clone()) } else { parent.checkout.clone() };
        Some(RealFolder { path, checkout })
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_cache_finds_what_a_look_up_of_the_whole_path_does() {
        let top = tempfile::tempdir().unwrap();
        for folder in ["repo/.git", "repo/threads/a", "repo/threads/nested/.git", "outside/b"] {
            std::fs::create_dir_all(top.path().join(folder)).unwrap();
        }
        std::os::unix::fs::symlink("../../outside/b", top.path().join("repo/threads/linked")).unwrap();
        std::os::unix::fs::symlink("repo/threads", top.path().join("alias")).unwrap();

        let cache = FolderCache::default();
        let parts = |real: RealFolder| (real.path, real.checkout);
        for parent in ["repo/threads", "alias", "outside"] {
            for name in ["a", "b", "nested", "linked", "missing", ".."] {
                let folder = top.path().join(parent).join(name);
                assert_eq!(cache.real_folder(&folder).map(parts), RealFolder::of(&folder).map(parts));
            }
        }
    }
}
