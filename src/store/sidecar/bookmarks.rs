//! Where the reading of each long transcript was left off.
//!
//! A bookmark holds prompts and commands, so it is in the private folder. It is a cache, so a failure to save one is not
//! reported.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Sidecar;
use crate::store::fs::{self, private};

pub(super) const BOOKMARK_ENDING: &str = ".bookmark.json";

impl Sidecar {
    pub fn bookmark<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let path = self.private_folders()?.own.path().join(format!("{key}{BOOKMARK_ENDING}"));
        serde_json::from_slice(&fs::read(&path).ok()??.bytes).ok()
    }

    pub fn save_bookmark(&self, key: &str, bookmark: &impl Serialize) {
        // Without a family, nothing would ever remove the private folder.
        if !self.folder.is_dir() {
            return;
        }
        if let Ok(folder) = self.create_private_folder()
            && let Ok(bytes) = serde_json::to_vec(bookmark)
        {
            let _ = private::replace(&folder.join(format!("{key}{BOOKMARK_ENDING}")), &bytes);
        }
    }

    /// Removes the bookmarks, as at the end of a conversation.
    pub fn remove_bookmarks(&self) {
        let Some(folders) = self.private_folders() else { return };
        for file in folders.own.files() {
            if file.to_string_lossy().ends_with(BOOKMARK_ENDING) {
                let _ = fs::remove_file(&file);
            }
        }
    }
}
