//! Finds in git the other half of a family that is being merged: the archive of a family file, or the family file of
//! an archive. That other half is called its companion.
//!
//! Git gives a merge driver three files, and does not say which commits they come from. So each commit here is a
//! guess, and counts only if it holds the very file that the driver was given.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{archive_path, family_of_archive};
use crate::base::names::with_slashes;
use crate::tidy::merge::Three;

/// What git prints, if it runs and succeeds.
fn git<S: AsRef<OsStr>>(arguments: impl IntoIterator<Item = S>) -> Option<Vec<u8>> {
    let output = Command::new("git").arg("--literal-pathspecs").args(arguments).output().ok()?;
    output.status.success().then_some(output.stdout)
}

fn git_lines<S: AsRef<OsStr>>(arguments: impl IntoIterator<Item = S>) -> Vec<String> {
    String::from_utf8_lossy(&git(arguments).unwrap_or_default()).lines().map(str::to_owned).collect()
}

/// The companion in their commit, and in the base if that is known too.
struct FoundCompanions {
    base: Option<Vec<u8>>,
    theirs: Vec<u8>,
}

/// A file that git is merging.
pub struct Merging<'a> {
    /// Its path in the repository.
    pub tracked: &'a Path,
    /// Where git has put their version.
    pub their_path: &'a Path,
    pub bytes: Three<&'a [u8]>,
}

impl Merging<'_> {
    /// Each version's archive, if the file is a family's, or its family file, if it is an archive.
    /// One that cannot be found out is `None`, and one that its commit lacks is empty.
    pub fn companions(&self) -> Three<Option<Vec<u8>>> {
        let ours = self.companion_at("HEAD", self.bytes.ours);
        match self.in_a_merge().or_else(|| self.in_a_pick()) {
            Some(FoundCompanions { base, theirs }) => Three { base, ours, theirs: Some(theirs) },
            None => Three { base: None, ours, theirs: None },
        }
    }

    /// The companions in `git merge`, which names their commit in a `GITHEAD_<commit>` variable.
    fn in_a_merge(&self) -> Option<FoundCompanions> {
        let mut heads = std::env::vars_os()
            .filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("GITHEAD_")?.to_owned()));
        let (head, theirs) = heads
            .find_map(|head| self.companion_at(&head, self.bytes.theirs).map(|theirs| (head, theirs)))?;
        // Where there are several bases, git merges from a blend of them that is in no commit.
        let base = match git_lines(["merge-base", "--all", "HEAD", &head]).as_slice() {
            [base] => self.companion_at(base, self.bytes.base),
            _ => None,
        };
        Some(FoundCompanions { base, theirs })
    }

    /// The same in a rebase, a cherry-pick or a stash. Their commit is one outside `HEAD` that turns the base's file
    /// into theirs. The reflog is searched last, since it also holds commits as they were before an amendment.
    fn in_a_pick(&self) -> Option<FoundCompanions> {
        let blob = git_lines(["hash-object", "--no-filters", "--", self.their_path.to_str()?]).pop()?;
        let with_blob = format!("--find-object={blob}");
        for reach in ["--all", "--reflog"] {
            let search = [
                "log",
                "--format=%H",
                "-m",
                "-s",
                "--full-history",
                &with_blob,
                reach,
                "--not",
                "HEAD",
                "--",
            ];
            let commits = git_lines(search.into_iter().chain(self.tracked.to_str()));
            let mut found = commits.iter().filter_map(|commit| {
                let theirs = self.companion_at(commit, self.bytes.theirs)?;
                Some((self.companion_at(&format!("{commit}^"), self.bytes.base)?, theirs))
            });
            if let Some(first) = found.next() {
                let is_certain = found.all(|other| other == first);
                return is_certain.then_some(FoundCompanions { base: Some(first.0), theirs: first.1 });
            }
        }
        None
    }

    /// The companion in `commit`, if the file there holds `bytes`.
    fn companion_at(&self, commit: &str, bytes: &[u8]) -> Option<Vec<u8>> {
        let blob = |path: &Path| {
            // Git writes paths with slashes on every system.
            let path = with_slashes(path.to_str()?);
            Some(git(["cat-file", "blob", &format!("{commit}:{path}")]).unwrap_or_default())
        };
        let companion: PathBuf =
            family_of_archive(self.tracked).unwrap_or_else(|| archive_path(self.tracked));
        if blob(self.tracked)? == bytes { blob(&companion) } else { None }
    }
}
