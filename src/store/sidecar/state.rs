//! The user's state folder. This module finds it, and keeps two things in it: what hooks remember of conversations under
//! way, and the index of projects. Both can be made again, so a failure to write them is not reported.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::{append_line, last_line};
use crate::base::names::{file_stem, fingerprint};
use crate::store::fs;

const PROJECTS: &str = "projects";
const CONVERSATIONS: &str = "conversations";

static ROOT_FOR_TESTS: OnceLock<PathBuf> = OnceLock::new();

/// Makes this process use `folder` in place of the user's state folder. Only the first call counts.
pub fn use_scratch_state_folder(folder: PathBuf) {
    let _ = ROOT_FOR_TESTS.set(folder);
}

/// famfile's part of the state folder, which need not exist. `None` if the user has no home.
pub fn root() -> Option<PathBuf> {
    if cfg!(test) {
        use_scratch_state_folder(std::env::current_exe().ok()?.with_extension("state"));
    }
    if let Some(scratch) = ROOT_FOR_TESTS.get() {
        return Some(scratch.clone());
    }
    let base = etcetera::choose_base_strategy().ok()?;
    Some(base.state_dir().unwrap_or_else(|| base.cache_dir()).join("famfile"))
}

pub(super) fn folder(name: &str) -> Option<PathBuf> {
    Some(root()?.join(name))
}

/// The bytes in all the files below `folder`. No link is followed.
pub fn size_of(folder: &Path) -> u64 {
    let size = |entry: std::fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => size_of(&entry.path()),
        Ok(metadata) => metadata.len(),
        Err(_) => 0,
    };
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(size).sum()
}

fn files(name: &str) -> Vec<PathBuf> {
    let entries = folder(name).and_then(|folder| std::fs::read_dir(folder).ok());
    entries.into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// Appends `value` to the file at `path`, in a folder that only the user can read.
fn save(path: &Path, value: &impl Serialize) {
    let _ = fs::create_private_folder(fs::folder_of(path)).and_then(|()| append_line(path, value));
}

/// famfile's part of the state folder, if it cannot be written.
pub fn unwritable() -> Option<PathBuf> {
    let folder = folder(CONVERSATIONS)?;
    let nearest = folder.ancestors().find(|folder| folder.exists())?;
    (!fs::is_writable(nearest)).then(|| fs::folder_of(&folder).to_owned())
}

/// Adds the project whose root is `top` to the index.
pub fn note_project(top: &Path) {
    let path = folder(PROJECTS).map(|folder| folder.join(fingerprint(top.as_os_str().as_encoded_bytes())));
    if let Some(path) = path.filter(|path| last_line::<PathBuf>(path).is_none()) {
        save(&path, &top);
    }
}

/// The root of each project in which a hook has recorded, and which is still there, in order.
pub fn projects() -> Vec<PathBuf> {
    let mut projects: Vec<PathBuf> = files(PROJECTS).iter().filter_map(|path| last_line(path)).collect();
    projects.retain(|top| top.is_dir());
    projects.sort();
    projects
}

/// What one hook leaves for the next of the same conversation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memo {
    pub host: String,
    /// The root of its project.
    pub project: String,
    /// The start of the first prompt.
    pub title: Option<String>,
    /// Whether a compaction has taken the start context from the model.
    pub needs_context: bool,
}

/// The file of one conversation's memo.
pub struct MemoFile {
    path: Option<PathBuf>,
    empty: Memo,
}

impl MemoFile {
    /// The memo of `conversation`, which runs in `host` in the project at `top`.
    pub fn of(host: &str, top: &Path, conversation: &str) -> Self {
        let project = top.to_string_lossy().into_owned();
        let name = format!("{}.{}", fingerprint(format!("{host} {project}")), file_stem(conversation));
        let empty = Memo { host: host.to_owned(), project, ..Memo::default() };
        Self { path: folder(CONVERSATIONS).map(|folder| folder.join(name)), empty }
    }

    pub fn read(&self) -> Memo {
        self.path.as_deref().and_then(last_line).unwrap_or_else(|| self.empty.clone())
    }

    /// Applies `change` to the memo, and saves it if it is new or differs.
    pub fn change(&self, change: impl FnOnce(&mut Memo)) {
        let before = self.path.as_deref().and_then(last_line::<Memo>);
        let mut memo = before.clone().unwrap_or_else(|| self.empty.clone());
        change(&mut memo);
        if let Some(path) = &self.path
            && before.as_ref() != Some(&memo)
        {
            save(path, &memo);
        }
    }

    /// Removes the memo, and the folders that this leaves empty.
    pub fn remove(&self) {
        if let Some(path) = &self.path {
            let _ = fs::remove_file(path);
            let _ = path.ancestors().skip(1).take(2).try_for_each(std::fs::remove_dir);
        }
    }
}

/// A host's memos in the project at `top`, each with its file and the time of its last change, the newest first.
pub fn memos(host: &str, top: &Path) -> Vec<(MemoFile, SystemTime)> {
    let pattern = MemoFile::of(host, top, "any");
    let stem = pattern.path.as_deref().and_then(Path::file_stem);
    let mut memos = Vec::new();
    for path in files(CONVERSATIONS).into_iter().filter(|path| path.file_stem() == stem) {
        if let Ok(changed) = path.metadata().and_then(|metadata| metadata.modified()) {
            memos.push((MemoFile { path: Some(path), empty: pattern.empty.clone() }, changed));
        }
    }
    memos.sort_by_key(|(_, changed)| std::cmp::Reverse(*changed));
    memos
}

/// Removes the memos of conversations whose end was never reported.
pub fn forget_old_memos() {
    const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
    for path in files(CONVERSATIONS) {
        let age = path.metadata().and_then(|metadata| metadata.modified()).map(|changed| changed.elapsed());
        if matches!(age, Ok(Ok(age)) if age > KEPT_FOR) {
            let _ = fs::remove_file(&path);
        }
    }
}
