//! The other checkouts of a project's repository, and which of their families are only old copies of its own.
//!
//! A worktree's family is left out of the index only if git shows that it is such a copy.

use std::path::{Path, PathBuf};

use crate::store::locate::{Project, git_folder, read_git_file};
use crate::store::sidecar::Sidecar;
use crate::store::tracking::{git, output};
use crate::store::{archive_path, fs, history};

/// The main checkout and each linked worktree, less `project` itself, in order.
pub fn others(project: &Project) -> Vec<Project> {
    let common = git_folder(&project.top);
    let linked =
        std::fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten().filter_map(|entry| {
            let link = entry.path().join(read_git_file(&entry.path().join("gitdir"))?.trim());
            Some(project.absolute(link.parent()?))
        });
    let mut tops: Vec<PathBuf> = project.main_checkout().into_iter().chain(linked).collect();
    // Git keeps the entry of a worktree that was deleted or moved, and its folder may be something else by now.
    let is_same = |one: &Path, other: &Path| fs::canonical(one) == fs::canonical(other);
    tops.retain(|top| is_same(&git_folder(top), &common) && !is_same(top, &project.top));
    tops.sort();
    tops.iter().map(|top| Project::around(top)).collect()
}

/// Whether the family at `path`, in the checkout `other`, is just as it was in a commit that `own` has too.
///
/// A tracked family is in every worktree. Such a copy shows children as open long after `own` has closed them, and says
/// nothing that `own` has not been told. If git cannot tell, the copy counts.
pub fn is_inherited(path: &Path, other: &Project, own: &Project) -> bool {
    let Ok(inside) = path.strip_prefix(&other.top) else { return false };
    if !own.top.join(inside).exists() {
        return false;
    }
    let files = [
        inside.to_owned(),
        archive_path(inside),
        history::path(inside),
        Sidecar::of(inside).folder().to_owned(),
    ];
    let ask = |checkout: &Project, words: &[&str], files: &[PathBuf]| {
        let mut git = git(&checkout.top);
        // Within a hook of git's, these name the checkout that the hook runs for.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            git.env_remove(variable);
        }
        output(git.args(words).args(files))
    };
    let is_unchanged = || {
        let head = String::from_utf8(ask(own, &["rev-parse", "HEAD"], &[])?).ok()?;
        ask(other, &["diff", "--quiet", "--no-ext-diff", "--merge-base", head.trim(), "--"], &files)
    };
    ask(other, &["ls-files", "--others", "--"], &files).is_some_and(|untracked| untracked.is_empty())
        && is_unchanged().is_some()
}
