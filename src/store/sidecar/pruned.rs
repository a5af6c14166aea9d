//! The sessions whose families `prune` has removed, so that `import` does not bring them back.
//!
//! Each is noted with the lengths that its files had then. Once a file is new or longer, the conversation has gone on, and
//! is imported again. A file's time would not do, since a host touches files that it only lists.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::private_folder::{not_kept, project_key};
use super::{last_line, state};
use crate::base::error::Result;
use crate::base::names::file_stem;
use crate::store::fs::{self, private};

/// The length of each file of a session, by the file's name.
pub type FileLengths = BTreeMap<String, u64>;

fn path(top: &Path, session: &str) -> Option<PathBuf> {
    Some(state::folder("pruned")?.join(project_key(top)?).join(file_stem(session)))
}

/// Notes that `session` of the project at `top` has been pruned while its files had these `lengths`.
pub fn note(top: &Path, session: &str, lengths: &FileLengths) -> Result<()> {
    let Some(path) = path(top, session) else { return Ok(()) };
    let save = || {
        fs::create_private_folder(fs::folder_of(&path))?;
        private::replace(&path, &serde_json::to_vec(lengths)?)
    };
    save().map_err(|cause| not_kept(&format!("a note that {session} was pruned"), &cause))
}

/// The lengths that the files of `session` had when it was pruned, if it has been.
pub fn lengths_when_pruned(top: &Path, session: &str) -> Option<FileLengths> {
    last_line(&path(top, session)?)
}
