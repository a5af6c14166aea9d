//! A family's folder in the user's state folder. It holds prompts, commands and whole answers, where no packager, image
//! build or `git clean` reaches them.
//!
//! It is `kept/PROJECT/FAMILY`, and must be found again whatever happens to the project:
//!
//! - `PROJECT` is a digest of the identity of the project's root folder, and `FAMILY` of the path from there. So the name
//!   outlasts a rename of the project and a wipe of its work tree, and a copy of the project has another.
//! - A pointer beside the family names the folder that it last used. If the name has changed after all, as in a copy or
//!   after a move to another disk, that folder is read too, until a write has copied it. It is never removed from here,
//!   since the original family may still use it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::folder_cache::{FolderCache, RealFolder};
use super::{Sidecar, last_line, state};
use crate::base::error::{Error, Result};
use crate::base::names::{ROOT_NAME, fingerprint};
use crate::store::FILE_NAME;
use crate::store::fs::{self, private};

/// The pointer's name in the folder beside the family.
pub(super) const POINTER: &str = "state-folder.json";
/// The name of the file that says whose folder this is.
pub(super) const OWNER: &str = "owner.json";
const KEPT: &str = "kept";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PrivateFolder {
    path: PathBuf,
    /// The names of the project's folder and of this one.
    key: [String; 2],
}

/// The family that a private folder belongs to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Owner {
    /// The project's root at the last write.
    project: PathBuf,
    /// The family file, from that root.
    family: PathBuf,
}

/// The private folders of one family.
#[derive(Debug)]
pub(super) struct PrivateFolders {
    pub own: PrivateFolder,
    /// The one that the pointer names, if there is a pointer.
    pub last_used: Option<PrivateFolder>,
    owner: Owner,
}

/// A name for the project whose root is `top`. It is the same after a rename, where the file system tells when a folder
/// was made. Without that time an inode's number is no use, since a later folder can get it.
pub(super) fn project_key(top: &Path) -> Option<String> {
    Some(match identity(&top.metadata().ok()?) {
        Some(identity) => fingerprint(identity),
        None => fingerprint(fs::canonical(top).as_os_str().as_encoded_bytes()),
    })
}

/// What tells `folder` from every other, whatever its name: its inode, and when it was made.
#[cfg(unix)]
fn identity(folder: &std::fs::Metadata) -> Option<String> {
    let made = folder.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    let inode = std::os::unix::fs::MetadataExt::ino(folder);
    (!made.is_zero()).then(|| format!("{inode} {}", made.as_nanos()))
}

/// Without an inode there is none, since a copy can be given the time of its original. The pointer then follows a rename.
#[cfg(not(unix))]
fn identity(_folder: &std::fs::Metadata) -> Option<String> {
    None
}

impl Owner {
    /// The project is the checkout around the family. Outside git, it is the folder with the threads or with the family.
    fn of(real: &Path, cache: Option<&FolderCache>) -> Option<Self> {
        let absolute = std::path::absolute(real).ok()?;
        let resolve =
            |folder| cache.map_or_else(|| RealFolder::of(folder), |cache| cache.real_folder(folder));
        let (existing, real_folder) =
            absolute.ancestors().skip(1).find_map(|folder| Some((folder, resolve(folder)?)))?;
        let path = real_folder.path.join(absolute.strip_prefix(existing).ok()?);
        let checkout = real_folder.checkout.as_deref();
        let above_threads = || path.ancestors().nth(2).filter(|root| root.ends_with(ROOT_NAME))?.parent();
        let project = checkout.or_else(above_threads).or(path.parent())?;
        Some(Self { project: project.to_owned(), family: path.strip_prefix(project).ok()?.to_owned() })
    }
}

impl PrivateFolder {
    /// A key may come from a pointer in a cloned repository, so it must be no path.
    fn named(key: [String; 2]) -> Option<Self> {
        let is_digest = |name: &String| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        let path = state::folder(KEPT)?.join(&key[0]).join(&key[1]);
        key.iter().all(is_digest).then_some(Self { path, key })
    }

    /// The private folders for which `is_wanted` holds, in the project whose threads are in the folder `root`.
    /// Each comes with the path of its own family, which need not exist any more.
    pub fn of_project(root: &Path, is_wanted: impl Fn(&Self) -> bool) -> Vec<(PathBuf, Self)> {
        let list = || {
            let any_family = root.join("thread").join(FILE_NAME);
            let owner = Owner::of(&any_family, None)?;
            let project = project_key(&owner.project)?;
            // The caller compares paths, so the project's root is spelled as in `root`.
            let top = if any_family.ends_with(&owner.family) {
                any_family.ancestors().nth(owner.family.components().count())?
            } else {
                &owner.project
            };
            let with_family = |entry: std::fs::DirEntry| {
                let name = entry.file_name().into_string().ok()?;
                let folder = Self::named([project.clone(), name]).filter(&is_wanted)?;
                Some((top.join(folder.owner()?.family), folder))
            };
            let entries = std::fs::read_dir(state::folder(KEPT)?.join(&project)).ok()?;
            Some(entries.flatten().filter_map(with_family).collect())
        };
        let mut all: Vec<(PathBuf, Self)> = list().unwrap_or_default();
        all.sort_by(|(one, _), (other, _)| one.cmp(other));
        all
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn owner(&self) -> Option<Owner> {
        last_line(&self.path.join(OWNER))
    }

    /// The paths of all that is in it.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        std::fs::read_dir(&self.path).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }

    /// Removes it with all that is in it, and the project's folder if that is then empty.
    pub fn remove(&self) -> Result<()> {
        match fs::fault::point("remove").and_then(|()| std::fs::remove_dir_all(&self.path)) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound && self.path.exists() => {
                Err(Error::io("remove the folder", &self.path, &cause))
            }
            _ => {
                let _ = std::fs::remove_dir(fs::folder_of(&self.path));
                Ok(())
            }
        }
    }
}

impl Sidecar {
    fn pointer(&self) -> Option<PrivateFolder> {
        PrivateFolder::named(last_line(&self.readable(POINTER)?)?)
    }

    pub(super) fn has_private_folder(&self) -> bool {
        // A user who has no hooks has none at all, and that is far quicker to find out.
        let look = || state::folder(KEPT).is_some_and(|folder| folder.is_dir());
        let has_any = self
            .folder_cache
            .as_ref()
            .map_or_else(look, |cache| *cache.has_private_folders.get_or_init(look));
        has_any && self.private_folders().is_some_and(|folders| folders.own.path.is_dir())
    }

    /// `None` if the user has no state folder, or the project's root does not exist yet.
    pub(super) fn private_folders(&self) -> Option<&PrivateFolders> {
        if let Some(known) = self.private.get() {
            return Some(known);
        }
        let owner = Owner::of(&self.family, self.folder_cache.as_deref())?;
        let family_key = fingerprint(owner.family.as_os_str().as_encoded_bytes());
        let own = PrivateFolder::named([project_key(&owner.project)?, family_key])?;
        Some(self.private.get_or_init(|| Arc::new(PrivateFolders { own, last_used: self.pointer(), owner })))
    }

    /// The folder that was used last, if that is not the family's own.
    pub(super) fn earlier_private_folder(&self) -> Option<&PrivateFolder> {
        let folders = self.private_folders()?;
        folders.last_used.as_ref().filter(|folder| **folder != folders.own)
    }

    /// The family's private folder, which is made if it is missing.
    pub(super) fn create_private_folder(&self) -> io::Result<&Path> {
        let Some(PrivateFolders { own, owner, .. }) = self.private_folders() else {
            return Err(io::Error::other("there is no home folder"));
        };
        let text = |path: &Path| PathBuf::from(path.to_string_lossy().into_owned());
        let owner = Owner { project: text(&owner.project), family: text(&owner.family) };
        if own.owner().as_ref() != Some(&owner) {
            fs::fault::point("create private folder")?;
            fs::create_private_folder(&own.path)?;
            private::replace(&own.path.join(OWNER), &serde_json::to_vec(&owner)?)?;
        }
        Ok(&own.path)
    }

    /// Makes the pointer name the family's own private folder.
    pub(super) fn point_to_own_folder(&self) -> io::Result<()> {
        let Some(folders) = self.private_folders() else { return Ok(()) };
        fs::fault::point("pointer")?;
        private::replace(&self.folder.join(POINTER), &serde_json::to_vec(&folders.own.key)?)
    }

    /// The places in the state folder at which the file `name` may be, the likeliest first.
    pub(super) fn in_state_folder(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        // The folders are looked up only if the iterator is used.
        let own = std::iter::once_with(|| self.private_folders().map(|folders| &folders.own));
        let earlier = std::iter::once_with(|| self.earlier_private_folder());
        own.chain(earlier).flatten().map(move |folder| folder.path.join(name))
    }

    /// The same for a file that releases before 0.4 kept beside the family. That place comes first: a migration empties
    /// it last, so a reader who finds nothing there is sure to find the file in the next.
    pub(super) fn wherever_kept(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.readable(name).into_iter().chain(self.in_state_folder(name))
    }

    /// The first of those places at which there is a file.
    pub(super) fn find_kept(&self, name: &str) -> Option<PathBuf> {
        self.wherever_kept(name).find(|path| path.is_file())
    }

    /// Removes the family's own private folder.
    pub fn remove_private_folder(&self) -> Result<()> {
        self.private_folders().map_or(Ok(()), |folders| folders.own.remove())
    }
}

/// The error that says that `what` was lost, since the state folder could not be written.
pub(super) fn not_kept(what: &str, cause: &io::Error) -> Error {
    Error::io(&format!("keep {what} in the state folder"), &state::root().unwrap_or_default(), cause)
        .hint("make that folder writable, or set XDG_STATE_HOME to one that is")
}
