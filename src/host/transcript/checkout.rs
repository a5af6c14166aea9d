//! Names the files that a child changed from the root of the checkout in which it worked.
//!
//! The checkout may have been removed or renamed since, or be on another system, so the disk is only asked for hints.

use std::path::{Path, PathBuf};

/// Where hosts make worktrees, and how many names follow that in the path of a worktree's root.
const WORKTREE_FOLDERS: [(&str, usize); 4] = [
    ("/.claude/worktrees/", 1),
    ("/.qwen/worktrees/", 1),
    ("/.gemini/worktrees/", 1),
    ("/.codex/worktrees/", 2),
];

pub struct Checkout {
    pub root: String,
}

impl Checkout {
    /// The checkout of a child of the project at `top`, which started in `folder` and changed `files`.
    /// `worktree` is the host's own word on it.
    pub fn of(worktree: Option<&str>, folder: Option<&str>, files: &[String], top: &Path) -> Self {
        let folder = folder.map(|folder| resolved("", folder));
        let by_path = || folder.iter().chain(files.first()).find_map(|path| worktree_root(path));
        let by_disk = || root_around(folder.as_deref()?, top);
        let root = worktree.map(str::to_owned).or_else(by_path).or_else(by_disk);
        Self { root: resolved("", &root.unwrap_or_else(|| top.to_string_lossy().into_owned())) }
    }

    /// `file` from the root, if it is inside, even by way of a link. Any other file keeps its whole path.
    pub fn relative(&self, file: &str) -> String {
        let through_links = || {
            let root = without_links(&self.root)?;
            Some(inside(&root, &without_links(file)?)?.to_owned())
        };
        inside(&self.root, file).map(str::to_owned).or_else(through_links).unwrap_or_else(|| file.to_owned())
    }
}

/// The root of the host's worktree that `path` is in.
fn worktree_root(path: &str) -> Option<String> {
    WORKTREE_FOLDERS.iter().find_map(|(folder, names)| {
        let (before, after) = path.rsplit_once(folder)?;
        let names: Vec<&str> = after.split('/').take(*names).collect();
        Some(format!("{before}{folder}{}", names.join("/")))
    })
}

/// The root of the repository that holds `folder`. Where there is none, a folder outside the project stands for itself.
fn root_around(folder: &str, top: &Path) -> Option<String> {
    let path = Path::new(folder);
    if !path.has_root() && !has_drive(folder) {
        return None;
    }
    let is_in_project = path.starts_with(top);
    // A folder that is gone was not part of a repository above the project, such as one in the home folder.
    let may_hold_it = |above: &&Path| path.exists() || !top.starts_with(above) || is_in_project;
    let repository = path.ancestors().filter(may_hold_it).find(|above| above.join(".git").exists());
    match repository {
        Some(repository) => Some(repository.to_string_lossy().into_owned()),
        None if is_in_project => None,
        None => Some(folder.to_owned()),
    }
}

/// `path` with the links resolved in as much of it as still exists.
fn without_links(path: &str) -> Option<String> {
    let path = Path::new(path);
    let real = |above: &Path| -> Option<PathBuf> {
        Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?))
    };
    let whole = path.ancestors().filter(|above| above.is_absolute()).find_map(real)?;
    Some(resolved("", &whole.to_string_lossy()))
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// `path` from `folder`, with `/` between its names and no `.` or `..`. Paths are handled as text, since they may be another system's.
pub fn resolved(folder: &str, path: &str) -> String {
    let is_absolute = path.starts_with(['/', '\\']) || has_drive(path);
    let whole = if is_absolute || folder.is_empty() { path.to_owned() } else { format!("{folder}/{path}") };
    let is_of_windows = has_drive(&whole) || whole.starts_with(r"\\");
    let whole = if is_of_windows { whole.trim_start_matches(r"\\?\").replace('\\', "/") } else { whole };
    let mut names: Vec<&str> = Vec::new();
    for name in whole.split('/') {
        match name {
            "." => {}
            "" if names.iter().any(|name| !name.is_empty()) => {}
            ".." if names.pop_if(|last| !matches!(*last, "" | "..")).is_some() => {}
            name => names.push(name),
        }
    }
    names.join("/")
}

/// `file` from `checkout`, if it is in it. On a drive, letter case does not count.
fn inside<'a>(checkout: &str, file: &'a str) -> Option<&'a str> {
    let (start, rest) = file.split_at_checked(checkout.len())?;
    let is_inside = start == checkout || (has_drive(checkout) && start.eq_ignore_ascii_case(checkout));
    if is_inside { rest.strip_prefix('/') } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_of_either_system_is_counted_from_its_checkout() {
        for (checkout, folder, path, expected) in [
            ("/p", "/p/src", "../docs/./a.md", Some("docs/a.md")),
            ("/p", "/p", r"/p/odd\name", Some(r"odd\name")),
            ("/p", "/p", "/p2/a.md", None),
            (r"C:\Work", r"C:\Work\src", r"c:\work\src\a.rs", Some("src/a.rs")),
            (r"C:\Work", r"C:\Work\src", r"net\a.rs", Some("src/net/a.rs")),
        ] {
            assert_eq!(inside(&resolved("", checkout), &resolved(folder, path)), expected, "{path}");
        }
    }

    #[test]
    fn a_checkout_that_is_gone_is_told_by_its_path() {
        for (folder, file, expected) in [
            ("/gone/p/.claude/worktrees/tax/src", "/gone/p/.claude/worktrees/tax/src/a.rs", "src/a.rs"),
            ("/gone/p", "/gone/p/.qwen/worktrees/agent-1/src/a.rs", "src/a.rs"),
            ("/gone/.codex/worktrees/1f2e/p", "/gone/.codex/worktrees/1f2e/p/src/a.rs", "src/a.rs"),
            ("/gone/old-name", "/gone/old-name/src/a.rs", "src/a.rs"),
            ("/gone/old-name", "/etc/hosts", "/etc/hosts"),
        ] {
            let checkout = Checkout::of(None, Some(folder), &[file.to_owned()], Path::new("/gone/new-name"));
            assert_eq!(checkout.relative(file), expected, "{file}");
        }
    }
}
