//! Upgrades the families of a project that nothing writes any more. A write upgrades its own family.

use std::time::{Duration, Instant};

use super::fs::lock::Lock;
use super::index::{Location, Search};
use super::locate::Project;
use super::privacy::ignore_history;
use super::side::Side;
use crate::base::error::{Error, ErrorKind, Result};

/// Moves the private text that earlier releases kept in `project` to the state folder, and has git ignore its histories.
/// With `everywhere` it covers each other project too. It gives the errors that it met.
///
/// With a `time_limit` it looks only at the threads and the project's own family, and begins no family after that time.
/// A later call does the rest.
pub fn migrate_project(project: &Project, everywhere: bool, time_limit: Option<Duration>) -> Vec<Error> {
    let began = Instant::now();
    let locations = if time_limit.is_some() {
        [Location::of(project.at_top())].into_iter().chain(project.threads()).collect()
    } else if everywhere {
        project.index_everywhere(Search::Now)
    } else {
        project.index(Search::Now)
    };
    let mut errors = Vec::new();
    for location in locations {
        if time_limit.is_some_and(|limit| began.elapsed() > limit) {
            break;
        }
        errors.extend(migrate_family(&location).err());
    }
    // A family that is locked has a writer, which migrates it. Other errors mostly have one cause, such as a full disk.
    errors.retain(|error| error.kind() != ErrorKind::LockTimeout);
    errors.dedup_by_key(|error| error.to_string());
    errors
}

fn migrate_family(location: &Location) -> Result<()> {
    let real = location.real();
    if location.thread.is_none() {
        // Only `doctor` reports this failure, which in a sandbox would come every time.
        let _ = ignore_history(&real);
    }
    let side = Side::of(&real);
    if !side.has_unmigrated_text() {
        return Ok(());
    }
    let _lock = Lock::acquire(&real, Duration::ZERO)?;
    side.migrate(&location.store.load_from(real.clone())?.family)
}
