//! Searches folders for families, by the name of any of their files.
//!
//! A folder that git ignores is left out. A file that it ignores is not, since many projects ignore their family.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use etcetera::BaseStrategy;
use ignore::overrides::{Override, OverrideBuilder};
use ignore::{DirEntry, WalkBuilder, WalkState};

use super::Location;
use crate::base::error::{Error, ErrorKind};
use crate::base::names::fingerprint;
use crate::store::env::holds_home;
use crate::store::fs;
use crate::store::locate::Project;

const STEM: &str = "subagents";
/// How the names of a family's files end: the table first, then the archive, the history and the folder with the queue.
const ENDINGS: [&str; 4] = [".md", ".archive.md", ".history.jsonl", ".kept"];

/// How current a search of the subfolders must be. Threads and each checkout's own family are always looked for anew.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Freshness {
    #[default]
    Now,
    /// For a view that is refreshed every few seconds. In a large checkout, a search of the last minute will do.
    Recent,
}

/// The families below a folder.
pub(super) struct FoundFamilies {
    /// In order. Each path starts with the folder's.
    pub families: Vec<PathBuf>,
    /// Those of them that were found only by another of their files.
    pub without_table: HashSet<PathBuf>,
    pub errors: Vec<Error>,
    folders: usize,
}

/// The families in the subfolders of a checkout, less its threads and those of nested checkouts.
pub(super) fn in_checkout(checkout: &Project, search: Freshness) -> Vec<Location> {
    /// A search of fewer folders takes a few milliseconds.
    const LARGE: usize = 1000;
    let top = &checkout.top;
    if search == Freshness::Recent {
        // A status bar is often in the home folder, which is no project and may take minutes to search.
        if !top.join(".git").exists() && holds_home(top) {
            return Vec::new();
        }
        if let Some(families) = recall(top) {
            return families.into_iter().map(Location::by_path).collect();
        }
    }
    let root = checkout.root();
    let found = walk(top, true, move |folder| folder != root && !folder.join(".git").exists());
    if search == Freshness::Recent && found.folders >= LARGE && found.errors.is_empty() {
        remember(top, &found.families);
    }
    let unsearchable = found.errors.into_iter().map(|error| Location::unsearchable(top, error));
    found.families.into_iter().map(Location::by_path).chain(unsearchable).collect()
}

/// Searches `folder` and each folder below it that it `enters`, hidden ones too.
pub(super) fn walk(
    folder: &Path,
    honours_ignores: bool,
    enters: impl Fn(&Path) -> bool + Sync,
) -> FoundFamilies {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(honours_ignores).hidden(false).ignore(false);
    let folders = AtomicUsize::new(0);
    let (sender, receiver) = std::sync::mpsc::channel();
    // The receiver outlives the walk, so no send fails.
    match only_family_files() {
        Ok(names) => _ = walk.overrides(names),
        Err(error) => _ = sender.send(Err(error)),
    }
    walk.build_parallel().run(|| {
        Box::new(|entry| {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let _ = sender.send(Err(error));
                    return WalkState::Continue;
                }
            };
            if let Some(found) = family_of(&entry) {
                let _ = sender.send(Ok(found));
                return WalkState::Skip;
            }
            folders.fetch_add(1, Ordering::Relaxed);
            let is_entered = entry.depth() == 0 || (entry.file_name() != ".git" && enters(entry.path()));
            if is_entered { WalkState::Continue } else { WalkState::Skip }
        })
    });
    let mut files = Vec::new();
    let mut errors = Vec::new();
    for found in receiver.try_iter() {
        match found {
            Ok(file) => files.push(file),
            Err(error) => {
                errors.push(Error::new(ErrorKind::Io, format!("cannot search the folder: {error}")))
            }
        }
    }
    // A family is found once for each of its files. Only its table tells how the name's ending is spelt.
    files.sort_by_cached_key(|(path, is_table)| (path.with_extension(""), !is_table));
    files.dedup_by(|(later, is_table), (first, _)| {
        !*is_table && later.file_stem() == first.file_stem() && later.parent() == first.parent()
    });
    FoundFamilies {
        without_table: files.iter().filter(|(_, is_table)| !is_table).map(|(path, _)| path.clone()).collect(),
        families: files.into_iter().map(|(path, _)| path).collect(),
        errors,
        folders: folders.into_inner(),
    }
}

/// Lets a family's files through whatever git ignores, and no other file.
fn only_family_files() -> Result<Override, ignore::Error> {
    let mut names = OverrideBuilder::new("");
    names.case_insensitive(true)?;
    for ending in ENDINGS {
        names.add(&format!("{STEM}{ending}"))?;
    }
    names.build()
}

/// The path of the family that `entry` is a file of, and whether `entry` is the table itself.
fn family_of(entry: &DirEntry) -> Option<(PathBuf, bool)> {
    let (stem, ending) = entry.file_name().to_str()?.split_at_checked(STEM.len())?;
    let place = ENDINGS.iter().position(|known| ending.eq_ignore_ascii_case(known))?;
    let is_right_kind = entry.file_type()?.is_dir() == (ENDINGS[place] == ".kept");
    if !stem.eq_ignore_ascii_case(STEM) || !is_right_kind {
        return None;
    }
    let is_table = place == 0;
    Some((
        if is_table { entry.path().to_owned() } else { entry.path().with_file_name(format!("{stem}.md")) },
        is_table,
    ))
}

/// The folder of earlier searches, in the user's cache. No gate reads it, so a failure to write it is not reported.
fn cache() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("famfile").join("searches"))
}

fn cache_file(top: &Path) -> Option<PathBuf> {
    Some(cache()?.join(fingerprint(top.as_os_str().as_encoded_bytes())))
}

/// The families that a search of `top` found within the last minute.
fn recall(top: &Path) -> Option<Vec<PathBuf>> {
    const KEPT_FOR: Duration = Duration::from_secs(60);
    let file = fs::read(&cache_file(top)?).ok()??;
    if file.metadata.modified().ok()?.elapsed().ok()? > KEPT_FOR {
        return None;
    }
    serde_json::from_slice(&file.bytes).ok()
}

/// Caches the `families` that a search of `top` has found.
fn remember(top: &Path, families: &[PathBuf]) {
    if let Some(path) = cache_file(top)
        && let Ok(bytes) = serde_json::to_vec(families)
    {
        let _ = fs::create_private_folder(fs::folder_of(&path)).and_then(|()| std::fs::write(&path, bytes));
    }
}

/// Makes each view search again, since a write has started a family.
pub fn forget_earlier_searches() {
    if let Some(cache) = cache() {
        let _ = std::fs::remove_dir_all(cache);
    }
}
