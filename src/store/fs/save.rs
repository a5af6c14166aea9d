//! The atomic, durable replacement of a file. The caller holds its lock.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{fault, folder_of, hidden_beside, make_like, open, platform, remove_file, rename, when_free};
use crate::base::error::{Error, ErrorKind, Result};

/// New contents, synced to disk beside their target. Dropped, they are removed.
pub struct Staged {
    temporary: PathBuf,
    target: PathBuf,
    is_renamed: bool,
}

impl Staged {
    /// `like` gives the mode and the owner. The temporary file has a fixed name, so that kills leave at most one.
    pub fn write(target: &Path, bytes: &[u8], like: Option<&Metadata>) -> Result<Self> {
        if like.is_some_and(|like| like.permissions().readonly()) {
            return Err(Error::new(ErrorKind::Io, "the file is read-only")
                .in_file(target)
                .hint("make it writable"));
        }
        let staged =
            Self { temporary: hidden_beside(target, "tmp"), target: target.to_owned(), is_renamed: false };
        staged.fill(bytes, like).map_err(|cause| Error::io("save the file", target, &cause))?;
        Ok(staged)
    }

    fn fill(&self, bytes: &[u8], like: Option<&Metadata>) -> io::Result<()> {
        fault::point("temporary file")?;
        let mut file = self.create()?;
        if let Some(like) = like {
            make_like(&file, like)?;
        }
        fault::point("write")?;
        file.write_all(bytes)?;
        fault::point("sync")?;
        platform::sync(&file)
    }

    /// Whatever has the temporary name is removed, not opened: it may be a symlink.
    fn create(&self) -> io::Result<File> {
        let create = || when_free(|| OpenOptions::new().write(true).create_new(true).open(&self.temporary));
        match create() {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                remove_file(&self.temporary).and_then(|()| create())
            }
            created => created,
        }
    }

    /// Sets the modification time, which the rename keeps. If this fails, the file only seems younger.
    pub fn set_time(&self, time: SystemTime) {
        let _ = open(&self.temporary, OpenOptions::new().write(true))
            .and_then(|(file, _)| file.set_modified(time));
    }

    /// Puts the contents in place. Once this has succeeded, readers see them; [`sync_folder`] makes that outlast a power cut.
    pub fn rename(mut self) -> Result<()> {
        fault::point("rename")
            .and_then(|()| rename(&self.temporary, &self.target))
            .map_err(|cause| Error::io("replace the file", &self.target, &cause))?;
        self.is_renamed = true;
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if !self.is_renamed {
            let _ = remove_file(&self.temporary);
        }
    }
}

pub fn sync_folder(file: &Path) -> Result<()> {
    fault::point("sync folder")
        .and_then(|()| platform::sync_folder(folder_of(file)))
        .map_err(|cause| Error::io("sync the folder", file, &cause))
}

/// Replaces `target` in one go, if `is_as_read` says at the last moment that it is as the caller read it. A person or another
/// program takes no lock. False if it has changed, and then nothing is written.
pub fn replace(target: &Path, bytes: &[u8], is_as_read: impl FnOnce() -> bool) -> Result<bool> {
    let staged = Staged::write(target, bytes, target.metadata().ok().as_ref())?;
    if !is_as_read() {
        return Ok(false);
    }
    staged.rename()?;
    sync_folder(target).map(|()| true)
}

pub fn changed_meanwhile(path: &Path) -> Error {
    Error::new(ErrorKind::Io, "another program has changed the file meanwhile")
        .in_file(path)
        .hint("run the command again")
}
