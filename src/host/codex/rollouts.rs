//! The files in which Codex keeps its threads, which it calls rollouts.
//!
//! One rollout can be on disk several times, and must be read once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::host::transcript::search::{SessionSearch, name_of};

/// The folders in Codex's home that hold rollouts.
pub const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

/// The id in `rollout-TIME-ID.jsonl` or `rollout-TIME-ID_ROLLOUT.jsonl`.
pub fn id_in_name(path: &Path) -> Option<String> {
    let after_time = name_of(path).get("rollout-2026-01-01T00-00-00-".len()..)?;
    after_time.split(['_', '.']).next().map(str::to_owned)
}

/// Each rollout in Codex's `home`, the oldest first. Of one that is both live and archived, or both plain and
/// compressed, the fullest copy is taken.
pub fn rollouts(home: &Path, search: &mut SessionSearch) -> Vec<PathBuf> {
    /// Below `sessions` come the year, the month and the day.
    const LEVELS: usize = 4;
    let mut by_name = BTreeMap::new();
    let mut folders = FOLDERS.map(|name| home.join(name)).to_vec();
    for _ in 0..LEVELS {
        for path in std::mem::take(&mut folders).iter().flat_map(|folder| search.list(folder)) {
            match name_of(&path).trim_end_matches(".zst").strip_suffix(".jsonl") {
                Some(name) => by_name.entry(name.to_owned()).or_insert_with(Vec::new).push(path),
                None => folders.push(path),
            }
        }
    }
    let fullest = |copies: Vec<PathBuf>| {
        copies.into_iter().max_by_key(|path| {
            (!name_of(path).ends_with(".zst"), path.metadata().map_or(0, |file| file.len()))
        })
    };
    by_name.into_values().filter_map(fullest).collect()
}

/// The files of the thread `id`, in the same home as the rollout `neighbour`.
pub fn files_of(id: &str, neighbour: &Path) -> Vec<PathBuf> {
    let is_in_home = |folder: &&Path| FOLDERS.contains(&name_of(folder));
    let Some(home) = neighbour.ancestors().find(is_in_home).and_then(Path::parent) else { return Vec::new() };
    let mut files = rollouts(home, &mut SessionSearch::default());
    files.retain(|file| id_in_name(file).as_deref() == Some(id));
    files
}
