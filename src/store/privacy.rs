//! Keeps private files from other users and from git: each thread's folder, every history, and the archive of a family
//! that git ignores. Rules go into the clone's own exclude file, so that no tracked file changes.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::fs::{self, folder_of, private};
use super::locate::{Project, ROOT_NAME, git_folder, read_git_file};
use super::sidecar::Sidecar;
use super::{FILE_NAME, Store, archive_path, history};
use crate::base::error::{Error, Result};

/// Creates the folder of the family in `store` if it is missing. A thread's is made private and ignored, even if it
/// was there before.
pub fn create_family_folder(store: &Store) -> Result<()> {
    let folder = folder_of(&store.path);
    let Some(root) = &store.root else { return fs::create_folder(folder) };
    private::create_root(root)?;
    if is_threads_folder(root, folder) { protect(root, folder) } else { fs::create_folder(folder) }
}

/// Makes the folders of the family in `store` private, since an early release left them open. If its thread's folder
/// was open, the same is done for every thread, as an old conversation runs no more hooks of its own.
pub fn tighten_folders(store: &Store) {
    private::tighten(Sidecar::of(&store.path).folder());
    let Some(root) = &store.root else { return };
    let own = folder_of(&store.path);
    if is_threads_folder(root, own) && own.exists() && !private::tighten(own) {
        return;
    }
    for folder in std::fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if folder.join(FILE_NAME).exists() && !folder.is_symlink() && is_threads_folder(root, &folder) {
            let _ = protect(root, &folder);
        }
    }
}

fn protect(root: &Path, folder: &Path) -> Result<()> {
    if private::is_ignored(root) { private::create_unignored(folder) } else { private::create_folder(folder) }
}

/// `FAMFILE_ROOT` may name a folder that holds the user's own folders too, and those must stay as they are.
fn is_threads_folder(root: &Path, folder: &Path) -> bool {
    let is_famfiles = |entry: std::fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name == private::IGNORE_FILE || name.trim_start_matches('.').starts_with("subagents.")
    };
    folder.parent() == Some(root)
        && (root.ends_with(ROOT_NAME)
            || private::is_ignored(root)
            || std::fs::read_dir(folder).into_iter().flatten().flatten().all(is_famfiles))
}

/// The files beside the family at `real` that hold its words and do not ignore themselves.
pub fn companions(real: &Path) -> [PathBuf; 2] {
    [archive_path(real), history::path(real)]
}

/// Whether git ignores the file at `path`. A tracked file is never ignored, and without git none is.
pub fn is_ignored_by_git(path: &Path) -> bool {
    let mut git = Command::new("git");
    git.current_dir(folder_of(path)).args(["-c", "core.fsmonitor=false", "check-ignore", "--quiet", "--"]);
    git.arg(Path::new(".").join(path.file_name().unwrap_or_default())).stdin(Stdio::null());
    git.output().is_ok_and(|output| output.status.success())
}

/// Has git ignore the history of the family at `real`, if it has one. The history keeps text that has since been taken
/// out of a row, and must outlast a `git stash`. The rule has no effect on one that is tracked already.
pub(super) fn ignore_history(real: &Path) -> Result<()> {
    let history = history::path(real);
    let project = Project::around(folder_of(real));
    if !history.exists() || !git_folder(&project.top).join("HEAD").exists() {
        return Ok(());
    }
    let rule = if real.ends_with(FILE_NAME) {
        // One rule does for every folder, and still holds after a folder is renamed.
        history::path(Path::new(FILE_NAME)).to_string_lossy().into_owned()
    } else {
        let history = Project::current()?.absolute(&history);
        let Ok(inside) = history.strip_prefix(&project.top) else { return Ok(()) };
        exclude_rule(inside)
    };
    let rules = read_git_file(&exclude_file(&project)).unwrap_or_default();
    if rules.lines().any(|line| line == rule) {
        return Ok(());
    }
    add_exclude_rules(
        &project,
        &format!("\n# famfile's history keeps text that was taken out of rows.\n{rule}\n"),
    )
}

/// If git ignores the family at `real`, has it ignore the archive too.
pub(super) fn ignore_companions(real: &Path) -> Result<()> {
    let project = Project::around(folder_of(real));
    if !project.top.join(".git").exists() || !is_ignored_by_git(real) {
        return Ok(());
    }
    let archive = archive_path(real);
    if is_ignored_by_git(&archive) {
        return Ok(());
    }
    // A writer that is killed leaves its copy of the family or of the archive behind.
    let leftovers = [real, &archive].map(|file| fs::hidden_beside(file, "tmp"));
    let mut rules = "\n# famfile ignores these because their family is ignored.\n".to_owned();
    for file in [archive].into_iter().chain(leftovers) {
        let file = Project::current()?.absolute(&file);
        rules.extend(file.strip_prefix(&project.top).ok().map(|inside| exclude_rule(inside) + "\n"));
    }
    add_exclude_rules(&project, &rules)
}

/// Has git ignore the second path of each of `moves` if it ignores the first. All are beside the family at `real`.
pub(super) fn ignore_like(real: &Path, moves: &[(&Path, &Path)]) -> Result<()> {
    let project = Project::around(folder_of(real));
    if !project.top.join(".git").exists() {
        return Ok(());
    }
    let mut rules = String::new();
    for (old, new) in moves {
        if is_ignored_by_git(old) && !is_ignored_by_git(new) {
            let new = Project::current()?.absolute(new);
            rules.extend(new.strip_prefix(&project.top).ok().map(|inside| exclude_rule(inside) + "\n"));
        }
    }
    if rules.is_empty() {
        return Ok(());
    }
    add_exclude_rules(&project, &format!("\n# These were ignored before famfile filed them.\n{rules}"))
}

fn add_exclude_rules(project: &Project, rules: &str) -> Result<()> {
    let path = exclude_file(project);
    fs::create_folder(folder_of(&path))?;
    let file = std::fs::OpenOptions::new().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all(rules.as_bytes()))
        .map_err(|cause| Error::io("write the file", &path, &cause))
}

/// The clone's own list of what git ignores.
pub fn exclude_file(project: &Project) -> PathBuf {
    project.absolute(&git_folder(&project.top)).join("info").join("exclude")
}

/// The rule that matches the file `inside` the repository, and no other.
pub fn exclude_rule(inside: &Path) -> String {
    let mut rule = String::new();
    for name in inside {
        rule.push('/');
        for c in name.to_string_lossy().chars() {
            match c {
                '*' | '?' | '[' | '\\' | ' ' => rule.extend(['\\', c]),
                // A rule cannot hold a line break, so a wildcard stands for it.
                '\n' | '\r' => rule.push('?'),
                _ => rule.push(c),
            }
        }
    }
    rule
}
