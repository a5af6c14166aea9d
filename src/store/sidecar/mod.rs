//! What is kept of a family besides its table, its archive and its history.
//!
//! It lies in two places. `NAME.kept/` beside the family has the ids and states that a verdict needs, since a sandboxed
//! agent can write nowhere else. Prompts, commands and whole answers go to the family's [`private_folder`], outside the
//! project. Git ignores the first, and only their owner can read either.

mod about;
mod bookmarks;
pub mod folder_cache;
pub mod gather;
pub mod imported;
mod listed;
mod migration;
mod notes;
pub mod private_folder;
#[cfg(feature = "cli")]
pub mod pruned;
pub mod queue;
pub mod receipts;
mod remembered;
pub mod state;

use std::fs::OpenOptions;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::folder_cache::FolderCache;
use self::private_folder::PrivateFolders;
use crate::base::error::{Error, Result};
use crate::store::fs::{self, private};

/// The files that are kept for one family, in both places.
#[derive(Debug, Clone)]
pub struct Sidecar {
    folder: PathBuf,
    family: PathBuf,
    /// Looked up when they are first needed.
    private: OnceLock<Arc<PrivateFolders>>,
    folder_cache: Option<Arc<FolderCache>>,
}

impl Sidecar {
    /// `real` is the family file, with its symlinks resolved.
    pub fn of(real: &Path) -> Self {
        Self {
            folder: super::beside(real, "kept"),
            family: real.to_owned(),
            private: OnceLock::new(),
            folder_cache: None,
        }
    }

    /// `None` if no hook has kept anything. Asking once spares a failed read for each row of such a family.
    pub fn existing(real: &Path) -> Option<Self> {
        Self::existing_among(real, None)
    }

    /// The same, for one of many families that are read together.
    pub fn existing_among(real: &Path, folder_cache: Option<Arc<FolderCache>>) -> Option<Self> {
        let sidecar = Self { folder_cache, ..Self::of(real) };
        (sidecar.folder.is_dir() || sidecar.has_private_folder()).then_some(sidecar)
    }

    pub fn family(&self) -> &Path {
        &self.family
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Makes the folder if it is missing. A link in its place is refused, since a cloned repository could aim it anywhere.
    pub fn create(&self) -> Result<()> {
        if self.folder.is_symlink() {
            let cause = io::Error::other("it is a symlink, which is not followed");
            return Err(Error::io("write in the folder", &self.folder, &cause));
        }
        private::create_folder(&self.folder)
    }

    /// Whether the folder is another user's, and cannot be looked into.
    pub fn is_shut(&self) -> bool {
        self.queue_folder().try_exists().is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied)
    }

    /// The path of the file `name` beside the family, to be read. `None` if the folder is a link, which is not
    /// followed.
    fn readable(&self, name: &str) -> Option<PathBuf> {
        (!self.folder.is_symlink()).then(|| self.folder.join(name))
    }

    /// The files in the folder beside the family that famfile has made, in an order in which they can be removed.
    /// Answers come first, since an answer is known for famfile's only while its note is there.
    pub fn own_files(&self) -> Vec<PathBuf> {
        let entries = self.readable("").and_then(|folder| std::fs::read_dir(folder).ok());
        let files = entries.into_iter().flatten().flatten().filter(|entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_own = [".gitignore", about::FILE, listed::FILE, queue::TAKEN, private_folder::POINTER]
                .contains(&name.as_str())
                || notes::is_own_file(&name)
                || self.is_kept_answer(&name);
            is_own && entry.file_type().is_ok_and(|kind| kind.is_file())
        });
        let mut files: Vec<PathBuf> = files.map(|entry| entry.path()).collect();
        files.sort_by_key(|file| file.extension().is_none_or(|extension| extension != "md"));
        files
    }
}

/// Adds `value` as the last line of a file. One write does it, so writers need no lock and a reader sees whole lines.
pub(super) fn append_line(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let (mut file, metadata) = fs::open(path, OpenOptions::new().append(true).create(true))?;
    // The line break comes first, so that a torn line does not take the next one with it.
    let mut line = if metadata.len() > 0 { vec![b'\n'] } else { Vec::new() };
    serde_json::to_writer(&mut line, value)?;
    file.write_all(&line)
}

/// The last line of a file that reads as a `T`.
pub(super) fn last_line<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let (mut file, metadata) = fs::open(path, OpenOptions::new().read(true)).ok()?;
    let mut in_last = |most: u64| {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(metadata.len().saturating_sub(most))).ok()?;
        Read::by_ref(&mut file).take(most).read_to_end(&mut bytes).ok()?;
        bytes.rsplit(|&byte| byte == b'\n').find_map(|line| serde_json::from_slice(line).ok())
    };
    in_last(16 << 10).or_else(|| in_last(16 << 20))
}
