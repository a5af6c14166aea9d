//! Replaces a file so that a reader, or a crash, sees either all of the old contents or all of the new.
//!
//! The new contents are written to a temporary file, synced, and renamed over the target. The caller holds the
//! target's lock.

use std::fs::{File, Metadata, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::replacement::{Access, Replacement};
use super::{fault, folder_of, hidden_beside, open, platform};
use crate::base::error::{Error, ErrorKind, Result};

/// New contents, synced to disk beside their target. Dropped, they are removed.
pub struct StagedFile {
    replacement: Replacement,
    target: PathBuf,
}

impl StagedFile {
    /// Writes `bytes` beside `target`, with the mode and the owner of `like`. The temporary file has a fixed name, so
    /// that kills leave at most one.
    pub fn write(target: &Path, bytes: &[u8], like: Option<&Metadata>) -> Result<Self> {
        if like.is_some_and(|like| like.permissions().readonly()) {
            return Err(Error::new(ErrorKind::Io, "the file is read-only")
                .in_file(target)
                .hint("make it writable"));
        }
        let fill = |file: &mut File| {
            fault::point("write")?;
            file.write_all(bytes)?;
            fault::point("sync")?;
            platform::sync(file)
        };
        let replacement = fault::point("temporary file")
            .and_then(|()| Replacement::write(hidden_beside(target, "tmp"), Access::Like(like), fill))
            .map_err(|cause| Error::io("save the file", target, &cause))?;
        Ok(Self { replacement, target: target.to_owned() })
    }

    /// Sets the modification time, which the rename keeps. If this fails, the file only seems younger.
    pub fn set_time(&self, time: SystemTime) {
        let _ = open(self.replacement.path(), OpenOptions::new().write(true))
            .and_then(|(file, _)| file.set_modified(time));
    }

    /// Puts the contents in place. Once this has succeeded, readers see them; [`sync_folder`] makes that outlast a power cut.
    pub fn rename(self) -> Result<()> {
        fault::point("rename")
            .and_then(|()| self.replacement.finish(&self.target))
            .map_err(|cause| Error::io("replace the file", &self.target, &cause))
    }
}

/// Syncs the folder that holds `file`, so that its rename outlasts a power cut.
pub fn sync_folder(file: &Path) -> Result<()> {
    fault::point("sync folder")
        .and_then(|()| platform::sync_folder(folder_of(file)))
        .map_err(|cause| Error::io("sync the folder", file, &cause))
}

/// Replaces `target` in one go, if `is_as_read` says at the last moment that it is as the caller read it. A person or another
/// program takes no lock. False if it has changed, and then nothing is written.
pub fn replace(target: &Path, bytes: &[u8], is_as_read: impl FnOnce() -> bool) -> Result<bool> {
    let staged = StagedFile::write(target, bytes, target.metadata().ok().as_ref())?;
    if !is_as_read() {
        return Ok(false);
    }
    staged.rename()?;
    sync_folder(target).map(|()| true)
}

/// The error for a file that [`replace`] has found changed.
pub fn changed_meanwhile(path: &Path) -> Error {
    Error::new(ErrorKind::Io, "another program has changed the file meanwhile")
        .in_file(path)
        .hint("run the command again")
}
