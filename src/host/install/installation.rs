//! The changes that `install` has planned, and the saving of them.
//!
//! Nothing is written until every change has been worked out, and no file is written over if it has changed since it
//! was read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::markdown::source::DecodedText;
use crate::store::fs::lock::Lock;
use crate::store::fs::{self, save};

/// A file as it is and as it is to be. An empty text is no file.
pub struct FileChange {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

/// All that one run of `install` is to do.
#[derive(Default)]
pub struct Installation {
    pub files: Vec<FileChange>,
    /// The arguments of `git config` calls, to be run in the project.
    pub git_config: Vec<Vec<&'static str>>,
    /// What the user must still do.
    pub next: Vec<String>,
}

/// The text of a file that may be a link, and is empty if it is missing.
pub fn text_of(path: &Path) -> Result<String> {
    let read =
        || fs::read(&fs::resolve(path)?)?.map(|contents| DecodedText::decode(contents.bytes)).transpose();
    Ok(read().map_err(|error| error.in_file(path))?.map(|source| source.text).unwrap_or_default())
}

impl Installation {
    /// Plans to give the file at `path` the text that `change` makes of it, after any change that is planned already.
    pub(super) fn edit(&mut self, path: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let mut file = match self.files.iter().position(|file| file.path == path) {
            Some(at) => self.files.remove(at),
            None => text_of(path).map(|text| FileChange {
                path: path.to_owned(),
                before: text.clone(),
                after: text,
            })?,
        };
        file.after = change(&file.after).map_err(|error| error.in_file(path))?;
        if file.after != file.before {
            self.files.push(file);
        }
        Ok(())
    }

    /// Adds a step for the user, unless it is there already.
    pub fn tell(&mut self, step: impl Into<String>) {
        let step = step.into();
        if !self.next.contains(&step) {
            self.next.push(step);
        }
    }

    /// Writes the files under their locks. If one has changed since it was read, it stops and gives that one's path.
    pub fn write_files(&self, timeout: Duration) -> Result<Option<PathBuf>> {
        // Every writer takes the locks in the same order, so that no two wait for each other.
        let mut files = BTreeMap::new();
        for file in &self.files {
            fs::create_folder(fs::folder_of(&fs::resolve(&file.path)?))?;
            files.insert(fs::resolve(&file.path)?, file);
        }
        let locks = files.keys().map(|real| Lock::acquire(real, timeout)).collect::<Result<Vec<_>>>()?;
        if let Some(file) = self.files.iter().find(|file| !file.is_as_read()) {
            return Ok(Some(file.path.clone()));
        }
        for (real, file) in &files {
            if file.after.is_empty() && *real == file.path {
                fs::remove_file(real).map_err(|cause| Error::io("remove the file", real, &cause))?;
            } else if !save::replace(real, file.after.as_bytes(), || file.is_as_read())? {
                return Ok(Some(file.path.clone()));
            }
        }
        drop(locks);
        for folder in
            files.keys().map(|real| fs::folder_of(real)).filter(|folder| folder.ends_with("skills/famfile"))
        {
            // It stays if anything is in it.
            let _ = std::fs::remove_dir(folder);
        }
        Ok(None)
    }
}

impl FileChange {
    fn is_as_read(&self) -> bool {
        text_of(&self.path).is_ok_and(|text| text == self.before)
    }
}
