//! Upgrades the threads of a project, most of which nothing writes any more. A write upgrades its own family.
//!
//! Only threads are touched. A family elsewhere in the project may be committed, or be a sample, and is left until
//! something writes it.

use std::time::{Duration, Instant};

use super::fs::lock::Lock;
use super::index::{Freshness, Location};
use super::locate::Project;
use super::privacy::ignore_history;
use super::sidecar::Sidecar;
use crate::base::error::{Error, ErrorKind, Result};

/// Moves the private text that earlier releases kept for the threads of `project` to the state folder, and has git ignore
/// the history of the family at its root. With `everywhere` it covers other projects' threads too. It gives its errors.
///
/// It begins no thread after `time_limit`. A later call does the rest.
pub fn migrate_project(project: &Project, everywhere: bool, time_limit: Option<Duration>) -> Vec<Error> {
    let began = Instant::now();
    // Only `doctor` reports this failure, which in a sandbox would come every time.
    let _ = ignore_history(project.at_top().path());
    let locations = if everywhere { project.index_everywhere(Freshness::Now) } else { project.threads() };
    let mut errors = Vec::new();
    for location in locations.iter().filter(|location| location.thread.is_some()) {
        if time_limit.is_some_and(|limit| began.elapsed() > limit) {
            break;
        }
        errors.extend(migrate_thread(location).err());
    }
    // A family that is locked has a writer, which migrates it. Other errors mostly have one cause, such as a full disk.
    errors.retain(|error| error.kind() != ErrorKind::LockTimeout);
    errors.dedup_by_key(|error| error.to_string());
    errors
}

fn migrate_thread(location: &Location) -> Result<()> {
    let real = location.real();
    let sidecar = Sidecar::of(&real);
    if !sidecar.has_unmigrated_text() {
        return Ok(());
    }
    let _lock = Lock::acquire(&real, Duration::ZERO)?;
    sidecar.migrate(&location.store.load()?.family)
}
