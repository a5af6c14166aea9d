//! The one way in which a file is replaced: its new contents are written beside it, and then renamed over it.
//!
//! A reader sees the old file or the new one, never a part. The caller chooses the temporary name. A fixed one, used under a
//! lock, means that killed writers leave at most one stray file.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use super::{make_like, platform, remove_file, rename, when_free};

/// Who may read the new file.
#[derive(Clone, Copy)]
pub enum Access<'a> {
    /// It has the mode and the owner of this file, or else those that any new file gets.
    Like(Option<&'a Metadata>),
    OwnerOnly,
}

/// A temporary file that is to take the place of another. Dropped before [`Replacement::finish`], it is removed.
pub struct Replacement {
    temporary: PathBuf,
    is_finished: bool,
}

impl Replacement {
    /// Creates the file `temporary`, and has `fill` write it.
    pub fn write(
        temporary: PathBuf,
        access: Access<'_>,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<Self> {
        let replacement = Self { temporary, is_finished: false };
        let mut file = replacement.create(access)?;
        if let Access::Like(Some(like)) = access {
            make_like(&file, like)?;
        }
        fill(&mut file)?;
        Ok(replacement)
    }

    /// Whatever has the temporary name is removed, not opened: it may be a symlink.
    fn create(&self, access: Access<'_>) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        if matches!(access, Access::OwnerOnly) {
            platform::owner_only(&mut options);
        }
        let create = || when_free(|| options.open(&self.temporary));
        match create() {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                remove_file(&self.temporary)?;
                create()
            }
            created => created,
        }
    }

    pub fn path(&self) -> &Path {
        &self.temporary
    }

    /// Renames it over `target`, which is in the same folder.
    pub fn finish(mut self, target: &Path) -> io::Result<()> {
        rename(&self.temporary, target)?;
        self.is_finished = true;
        Ok(())
    }
}

impl Drop for Replacement {
    fn drop(&mut self) {
        if !self.is_finished {
            let _ = remove_file(&self.temporary);
        }
    }
}
