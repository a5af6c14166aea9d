//! Finds the family that a command means when none is named: the nearest one at or above the working directory.
//!
//! The search never leaves the git repository. Outside git it takes only a file of the user's own, and stops at their
//! home.

use std::path::Path;

use super::env::{holds_home, is_home};
use super::locate::Project;
use super::{FILE_NAME, Store, fs};

impl Project {
    /// The nearest family on the way up to the project's root.
    pub(crate) fn nearest(&self) -> Option<Store> {
        let folders = self.start.ancestors().take_while(|folder| folder.starts_with(&self.top));
        folders.map(|folder| Store::at(folder.join(FILE_NAME))).find(Store::exists)
    }

    /// Outside git, the nearest family file in a folder above. Nothing marks the project's root there, so the file
    /// must be the user's own, and not above their home.
    pub(crate) fn above(&self) -> Option<Store> {
        if self.top.join(".git").exists() {
            return None;
        }
        let is_above_home = |folder: &Path| holds_home(folder) && !is_home(folder);
        let folders = self.top.ancestors().skip(1).take_while(|folder| !is_above_home(folder));
        let path =
            folders.map(|folder| folder.join(FILE_NAME)).find(|path| path.symlink_metadata().is_ok())?;
        let is_own =
            [path.symlink_metadata(), path.metadata()].iter().all(|file| file.as_ref().is_ok_and(fs::is_own));
        is_own.then(|| Store::at(path))
    }
}
