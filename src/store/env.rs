//! The process's environment: its variables and the user's home folder.
//!
//! A variable that is set to nothing counts as unset.

use std::env;
use std::path::{Path, PathBuf};

use super::fs::canonical;

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// `path` with the home folder for a `~` at its start. No shell expands one in a settings file, or after `--file=`.
pub fn with_home(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

/// Whether `folder` is the user's home, however either is spelled.
pub fn is_home(folder: &Path) -> bool {
    env::home_dir().is_some_and(|home| canonical(&home) == canonical(folder))
}

/// Whether `folder` is the user's home or one above it.
pub fn holds_home(folder: &Path) -> bool {
    env::home_dir().is_some_and(|home| canonical(&home).starts_with(canonical(folder)))
}
