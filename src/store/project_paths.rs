//! Finds what claims on files are compared by: the project's root, and whether its file system ignores case.
//!
//! `family` touches no disk, so the store fills these in for it.

use std::path::Path;

use super::fs;
use super::locate::{Project, git_folder, read_git_file};
use crate::family::ProjectPaths;

impl ProjectPaths {
    /// Fills them in for the family file at `real`, unless that has been done.
    pub(super) fn look_around(&mut self, real: &Path) {
        if self.root.is_none() {
            let top = Project::around(fs::folder_of(real)).top;
            self.ignores_case = cfg!(any(windows, target_os = "macos")) || git_ignores_case(&top);
            self.root = Some(top);
        }
    }
}

/// Whether the repository at `top` sets `core.ignorecase`. Running git to ask would cost as much as a whole write.
fn git_ignores_case(top: &Path) -> bool {
    let config = read_git_file(&git_folder(top).join("config")).unwrap_or_default().to_lowercase();
    let value = config.lines().rev().find_map(|line| line.trim().strip_prefix("ignorecase"));
    value.is_some_and(|value| {
        ["", "true", "yes", "on", "1"].contains(&value.trim_start_matches([' ', '\t', '=']))
    })
}
