//! Where the reading of each long transcript was left off. A bookmark is a cache, so a failure to save one is not reported.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Side;
use crate::store::fs::{self, private};

pub(super) const BOOKMARK_ENDING: &str = ".bookmark.json";

impl Side {
    pub fn bookmark<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let file = fs::read(&self.readable(&format!("{key}{BOOKMARK_ENDING}"))?).ok()??;
        serde_json::from_slice(&file.bytes).ok()
    }

    pub fn save_bookmark(&self, key: &str, bookmark: &impl Serialize) {
        if let (Some(path), Ok(bytes)) =
            (self.readable(&format!("{key}{BOOKMARK_ENDING}")), serde_json::to_vec(bookmark))
        {
            let _ = private::replace(&path, &bytes);
        }
    }

    /// Removes the bookmarks, as at the end of a conversation.
    pub fn remove_bookmarks(&self) {
        let entries = self.readable("").and_then(|folder| std::fs::read_dir(folder).ok());
        for entry in entries.into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().ends_with(BOOKMARK_ENDING) {
                let _ = fs::remove_file(&entry.path());
            }
        }
    }
}
