//! The queue of hosts' reports that could not be saved at once, as when another writer held the lock.
//!
//! Each report is a file of its own, so adding one needs no lock. Any file there, even a damaged one, keeps the gate
//! from passing. The next writer applies the reports and removes their files.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Sidecar, append_line, last_line};
use crate::base::error::{Error, Result};
use crate::base::names::fingerprint;
use crate::family::op::observe::Observation;
use crate::markdown::read::timestamp::Timestamp;
use crate::store::fs::{self, fault, save};

const PREFIX: &str = "queued-";
pub(super) const TAKEN: &str = "taken.jsonl";

/// The reports that a write was about to save. A writer may be killed before it has removed their files.
#[derive(Default, Serialize, Deserialize)]
struct Taken {
    names: Vec<String>,
    /// The digest of the family file before that write, if the write changed it. While the file still has this digest,
    /// the write has not landed.
    before: Option<String>,
}

/// What one call of a hook had to say.
pub struct Queued {
    pub path: PathBuf,
    pub at: Timestamp,
    pub observations: Vec<Observation>,
}

/// A report as its file has it.
#[derive(Serialize, Deserialize)]
struct Stored<O> {
    at: String,
    observations: O,
}

impl Sidecar {
    pub fn queue_folder(&self) -> PathBuf {
        self.folder.join("queue")
    }

    /// The files that wait, oldest first. One that is empty or damaged is among them, since it stands for a report too.
    pub fn queued_files(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.queue_folder()).into_iter().flatten().flatten();
        let own = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()));
        let mut files: Vec<PathBuf> = own.map(|entry| entry.path()).collect();
        files.sort();
        files
    }

    /// The reports that can be read, oldest first.
    pub fn queued(&self) -> Vec<Queued> {
        let read = |path: PathBuf| {
            let stored: Stored<Vec<Observation>> =
                serde_json::from_slice(&fs::read(&path).ok()??.bytes).ok()?;
            Some(Queued { path, at: stored.at.parse().ok()?, observations: stored.observations })
        };
        let files = self.queued_files();
        // A writer deletes what it has applied, and must not do so wherever a link may lead.
        if files.is_empty() || self.has_linked_queue() {
            return Vec::new();
        }
        files.into_iter().filter_map(read).collect()
    }

    fn has_linked_queue(&self) -> bool {
        self.folder.is_symlink() || self.queue_folder().is_symlink()
    }

    /// Queues `observations`, which were made `at` that time. The file is made before it is filled, so that even a
    /// full disk leaves a mark.
    pub fn enqueue(&self, observations: &[Observation], at: Timestamp) -> Result<()> {
        self.create()?;
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let path = self.queue_folder().join(format!(
            "{PREFIX}{:020}-{}.json",
            since_epoch.as_nanos(),
            std::process::id()
        ));
        let write = || {
            if self.has_linked_queue() {
                return Err(io::Error::other("its folder is a symlink, which is not followed"));
            }
            std::fs::create_dir_all(self.queue_folder())?;
            let mut file = File::create_new(&path)?;
            // It holds the family's words, so it is no more public than the family.
            if let Ok(like) = self.family.metadata() {
                fs::make_like(&file, &like)?;
            }
            fault::point("queue")?;
            file.write_all(&serde_json::to_vec(&Stored { at: at.to_string(), observations })?)?;
            fs::sync(&file)
        };
        write().map_err(|cause| Error::io("queue the report", &path, &cause))?;
        save::sync_folder(&path)
    }

    /// Notes that a write is about to save `reports`. `before` is the family file's text, if the write changes that.
    pub fn note_taken(&self, reports: &[PathBuf], before: Option<&str>) -> Result<()> {
        let names = reports.iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
        let path = self.folder.join(TAKEN);
        append_line(&path, &Taken { names, before: before.map(fingerprint) })
            .map_err(|cause| Error::io("write the file", &path, &cause))
    }

    /// The files of the queued reports that an earlier write has saved already. `text` is the family file's, and shows
    /// whether that write landed.
    pub fn taken(&self, text: &str) -> Vec<PathBuf> {
        let taken: Taken = self.readable(TAKEN).and_then(|path| last_line(&path)).unwrap_or_default();
        if taken.before == Some(fingerprint(text)) || self.has_linked_queue() {
            return Vec::new();
        }
        let mut files = self.queued_files();
        files.retain(|path| taken.names.iter().any(|name| path.ends_with(name)));
        files
    }

    /// Removes the files of the `applied` reports.
    pub fn dequeue(&self, applied: &[PathBuf]) {
        for path in applied {
            let _ = fault::point("dequeue").and_then(|()| std::fs::remove_file(path));
        }
    }
}
