//! Tells a skill or a plugin as famfile wrote it from one that a person has changed.
//!
//! An edited file is never replaced or removed. A file from an earlier release is known by its digest.

use std::path::Path;

use super::installation::{Installation, text_of};
use crate::base::error::Result;
use crate::base::names::fingerprint;

/// The digest of each whole file that an earlier release has installed. A release that changes one adds its old digest.
const RELEASED: [&str; 9] = [
    "15a214510159", // The skill, 0.1
    "dc76f881a656", // The skill, 0.2
    "1b050e1e2bec", // The skill, 0.3
    "8bfefe234665", // OpenCode's plugin, 0.2
    "111bdb35f8fe", // The same with --block
    "b6596000847e", // OpenCode's plugin, 0.3
    "dab0e2a28236", // The same with --block
    "e07b14d4804f", // Copilot CLI's hooks, 0.2
    "d194a9cb0c6d", // The same with --block
];

/// How a file stands to what famfile would write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Missing,
    Current,
    /// An earlier release wrote it, and nobody has changed it.
    Outdated,
    Edited,
}

impl Condition {
    /// The condition of a file with `text`. `current` holds each form that this release may write. Line endings do not
    /// count, since git or an editor may have changed them.
    pub fn of(text: &str, current: &[impl AsRef<str>]) -> Self {
        let plain = |text: &str| text.trim_start_matches('\u{feff}').trim_end().replace("\r\n", "\n") + "\n";
        if text.is_empty() {
            Self::Missing
        } else if current.iter().any(|form| plain(form.as_ref()) == plain(text)) {
            Self::Current
        } else if RELEASED.contains(&fingerprint(plain(text)).as_str()) {
            Self::Outdated
        } else {
            Self::Edited
        }
    }
}

/// Plans to give the file at `path` the text `wanted`, or to remove it if that is empty. An edited file stays as it is.
pub fn plan(
    installation: &mut Installation,
    path: &Path,
    wanted: &str,
    current: &[impl AsRef<str>],
) -> Result<()> {
    if Condition::of(&text_of(path)?, current) != Condition::Edited {
        return installation.edit(path, |_| Ok(wanted.to_owned()));
    }
    let step = if wanted.is_empty() {
        "delete it yourself if you no longer want it"
    } else {
        "to take the new one, move it away and run this command again"
    };
    installation.tell(format!("{} is not as famfile wrote it, so it was left alone; {step}", path.display()));
    Ok(())
}
