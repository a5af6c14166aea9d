//! Asks git what a commit would hold of a family's files.
//!
//! Nothing here changes the repository. Where git is missing or fails, the answer is that nothing is wrong.

use std::path::Path;
use std::process::{Command, Stdio};

use super::archive_path;
use super::fs::folder_of;
use super::locate::Project;
use crate::base::names::with_slashes;
use crate::family::Family;
use crate::family::witness::summary::shortfall;
use crate::markdown::read::Document;
use crate::markdown::source::DecodedText;
use crate::tidy::lint::ArchiveLeftOut;

/// Git in the checkout `top`, for a question that changes nothing.
pub(super) fn git(top: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(top).stdin(Stdio::null());
    git.args(["--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=false"]);
    git
}

/// What `git` prints, if it runs and succeeds.
pub(super) fn output(git: &mut Command) -> Option<Vec<u8>> {
    let output = git.output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// Whether `git add` would stage `file` as a new file of the checkout `top`.
pub fn is_untracked_and_unignored(top: &Path, file: &Path) -> bool {
    let listed = output(git(top).args(["ls-files", "--others", "--exclude-standard", "--"]).arg(file));
    listed.is_some_and(|listed| !listed.is_empty())
}

/// Why the next commit would lack rows of the archive of `family`, which is at `real`. Without git, it would not.
pub fn archive_left_out(real: &Path, family: &Family) -> Option<ArchiveLeftOut> {
    let archive = family.archive.document()?;
    // A hook of git's may set `GIT_DIR`, and git then takes the folder that it runs in for the top.
    let top = Project::around(folder_of(real)).top;
    if !top.join(".git").exists() {
        return None;
    }
    let inside =
        |file: &Path| Some(with_slashes(std::path::absolute(file).ok()?.strip_prefix(&top).ok()?.to_str()?));
    let staged = |name: &str| {
        let bytes = output(git(&top).args(["cat-file", "blob", &format!(":./{name}")]))?;
        Document::parse(DecodedText::decode(bytes).ok()?.text).ok()
    };
    let staged_family = staged(&inside(real)?)?;
    let archive_name = inside(&archive_path(real))?;
    let Some(staged_archive) = staged(&archive_name) else {
        return is_untracked_and_unignored(&top, Path::new(&archive_name))
            .then_some(ArchiveLeftOut::Untracked);
    };
    // Where the archive on disk lacks the rows too, staging it would not help.
    (shortfall(&staged_family, &staged_archive).is_some() && shortfall(&staged_family, archive).is_none())
        .then_some(ArchiveLeftOut::Unstaged)
}
