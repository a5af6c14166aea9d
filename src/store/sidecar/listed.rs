//! The children that hosts last listed as running.
//!
//! One of them whose row is closed or gone is a doubt. They are all in one file, so that a verdict need not read every
//! note.

use std::io::Write;

use super::Sidecar;
use super::notes::TEMPORARY;
use crate::base::error::{Error, Result};
use crate::family::witness::RunningInHosts;
use crate::store::fs;
use crate::store::fs::replacement::{Access, Replacement};

pub const FILE: &str = "listed.json";

impl Sidecar {
    /// The saved list. It is empty if the file is missing or cannot be read.
    pub fn listed(&self) -> RunningInHosts {
        let read = || serde_json::from_slice(&fs::read(&self.readable(FILE)?).ok()??.bytes).ok();
        read().unwrap_or_default()
    }

    /// Replaces the saved list with `listed`. The caller holds the family's lock.
    pub fn save_listed(&self, listed: &RunningInHosts) -> Result<()> {
        self.create()?;
        let path = self.folder.join(FILE);
        let save = || {
            if listed.is_empty() {
                return fs::remove_file(&path);
            }
            let bytes = serde_json::to_vec(listed)?;
            Replacement::write(self.folder.join(TEMPORARY), Access::Like(None), |file| {
                file.write_all(&bytes)
            })?
            .finish(&path)
        };
        save().map_err(|cause| Error::io("write the file", &path, &cause))
    }
}
