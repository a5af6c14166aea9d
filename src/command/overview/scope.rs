//! Which part of the index a look across families covers, and how each family in it is read.
//!
//! `check --all`, `ps`, `report` and the live views all start here, so they speak of the same families.

use crate::base::error::{Error, ErrorKind, Result};
use crate::command::Workspace;
use crate::command::since::Since;
use crate::command::workspace::Purpose;
use crate::markdown::read::timestamp::Timestamp;
use crate::store::index::{Freshness, Location};
use crate::view::family::saved_at;
use crate::view::life::last_sign;
use crate::view::snapshot::Snapshot;

/// Whether `--file` or `--thread` narrows the look to one family. The environment does not, since hooks set it.
pub fn is_narrowed(workspace: &Workspace) -> bool {
    workspace.settings.file.is_some() || workspace.settings.thread.is_some()
}

/// The location of the family that a command means.
pub fn current(workspace: &Workspace) -> Result<Location> {
    Ok(workspace.project.location_of(workspace.family(Purpose::Use)?))
}

/// The location of the family that a command means. It is an error if there is no family there.
pub fn existing(workspace: &Workspace) -> Result<Location> {
    let location = current(workspace)?;
    match location.load() {
        Some(_) => Ok(location),
        None => Err(absence(workspace, &location)),
    }
}

/// The error for a `location` that holds no family: the file is missing, or is about something else.
pub fn absence(workspace: &Workspace, location: &Location) -> Error {
    let error = workspace.snapshot_of(&location.store).err();
    error.filter(|error| error.kind() == ErrorKind::ForeignFile).unwrap_or_else(|| location.store.missing())
}

/// The project's index, and with `everywhere` that of each other project too.
pub fn index(workspace: &Workspace, everywhere: bool, search: Freshness) -> Vec<Location> {
    let project = &workspace.project;
    let mut index = if everywhere { project.index_everywhere(search) } else { project.index(search) };
    // Advice need not name the family that a command finds by itself.
    let usual = workspace.named(Purpose::Use).and_then(Result::ok).or_else(|| project.nearest());
    for location in index.iter_mut().filter(|location| location.thread.is_none()) {
        if usual.as_ref().is_some_and(|usual| usual.path() == location.path()) {
            location.store.name_in_commands = None;
        }
    }
    index
}

/// The project's index, for a command's `--all`.
pub fn all(workspace: &Workspace) -> Result<Vec<Location>> {
    if is_narrowed(workspace) {
        return Err(
            Error::usage("--all is for every family").hint("leave out --file and --thread, or else --all")
        );
    }
    Ok(index(workspace, false, Freshness::Now))
}

/// What to call the family at `location`: its thread, or else its shortest path.
pub fn name(workspace: &Workspace, location: &Location) -> String {
    location
        .thread
        .clone()
        .unwrap_or_else(|| workspace.project.shortest(location.path()).display().to_string())
}

/// The family at `location`, if there is one and it has given a sign of life `since` then.
///
/// One that cannot be read is as old as its file, and one whose file is gone has no age, so it always counts.
pub fn read(workspace: &Workspace, location: &Location, since: Option<Since>) -> Option<Result<Snapshot>> {
    let loaded = location.load()?;
    if let Some(since) = since {
        let is_recent = |time: Option<Timestamp>| since.includes(time, workspace.now());
        let counts = match &loaded {
            Ok(loaded) => is_recent(loaded.last_change()) || is_recent(last_sign(loaded)),
            Err(_) => is_recent(saved_at(location)),
        };
        if !counts {
            return None;
        }
    }
    Some(loaded.map(|loaded| workspace.snapshot_at(location.clone(), loaded)))
}
