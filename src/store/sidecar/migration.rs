//! Brings a family's private text into its own private folder. What 0.2 and 0.3 kept beside the family is moved. The
//! private folder that it had before it was moved or copied is only copied, since the original family may still use it.
//!
//! A kill at any step is harmless. A file is whole and synced in its new place before it leaves the old one, readers look
//! in both, and the pointer that marks the migration as done is written last.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::Sidecar;
use super::bookmarks::BOOKMARK_ENDING;
use super::notes::{TEMPORARY, save_answer};
use super::private_folder::{OWNER, POINTER, not_kept};
use super::receipts::{CALLS_ENDING, RECEIPT_ENDING};
use crate::base::error::Result;
use crate::family::Family;
use crate::family::artifact::Artifact;
use crate::store::fs::{self, fault, private};

impl Sidecar {
    /// Whether prompts or answers that an earlier release kept are still beside the family.
    pub fn has_unmigrated_text(&self) -> bool {
        self.folder.is_dir() && !self.folder.join(POINTER).exists() && !self.private_files_beside().is_empty()
    }

    /// Migrates `family`, unless that has been done. The caller holds its lock.
    pub fn migrate(&self, family: &Family) -> Result<()> {
        let is_done =
            || self.private_folders().is_none_or(|folders| folders.last_used.as_ref() == Some(&folders.own));
        if !self.folder.is_dir() || self.folder.is_symlink() || is_done() {
            return Ok(());
        }
        match self.move_private_files(family) {
            Err(cause) if self.has_unmigrated_text() => Err(not_kept("earlier prompts and answers", &cause)),
            // Nothing private is left in the project, and the next write tries again.
            _ => Ok(()),
        }
    }

    fn move_private_files(&self, family: &Family) -> io::Result<()> {
        let target = self.create_private_folder()?;
        let earlier = self.earlier_private_folder().map(|folder| folder.files()).unwrap_or_default();
        for file in earlier.iter().filter(|file| !file.ends_with(OWNER)) {
            // A lock-free writer may have put a newer version there already.
            if !target.join(file.file_name().unwrap_or_default()).exists() {
                copy_into(target, file)?;
            }
        }

        let files = self.private_files_beside();
        for file in &files {
            copy_into(target, file)?;
        }
        if !(files.is_empty() && earlier.is_empty()) {
            fs::save::sync_folder(&target.join(OWNER)).map_err(io::Error::other)?;
        }
        let cited = if files.is_empty() { HashSet::new() } else { cited_names(family) };
        for file in &files {
            fault::point("remove the original")?;
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if name.ends_with(RECEIPT_ENDING) {
                let bytes = read(file)?;
                private::replace_durably(
                    file,
                    bytes.split(|&byte| byte == b'\n').next().unwrap_or_default(),
                )?;
            } else if !cited.contains(&*name) {
                fs::remove_file(file)?;
            }
        }
        for file in self.own_files() {
            // These hold private text too, and nothing that is worth keeping.
            if file.ends_with(TEMPORARY) || file.to_string_lossy().ends_with(BOOKMARK_ENDING) {
                fs::remove_file(&file)?;
            }
        }
        self.point_to_own_folder()
    }

    /// The answers, logs of calls, and receipts with their details that lie beside the family.
    ///
    /// `ID.1.2.md` is known for an answer only while `ID.1.1.md` is there, so higher numbers come first.
    fn private_files_beside(&self) -> Vec<PathBuf> {
        let mut files = self.own_files();
        files.retain(|file| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let has_details = || read(file).is_ok_and(|bytes| bytes.contains(&b'\n'));
            name.ends_with(".md")
                || name.ends_with(CALLS_ENDING)
                || name.ends_with(RECEIPT_ENDING) && has_details()
        });
        files.sort_by_cached_key(|file| std::cmp::Reverse((file.as_os_str().len(), file.clone())));
        files
    }
}

/// The names of the files that rows cite as their artifacts. Those stay beside the family too, for their reviewers.
fn cited_names(family: &Family) -> HashSet<String> {
    let name = |artifact: Artifact| Some(artifact.path.rsplit('/').next()?.to_owned());
    family.all_rows().filter_map(Artifact::of).filter_map(name).collect()
}

fn read(file: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut fs::open(file, std::fs::OpenOptions::new().read(true))?.0, &mut bytes)?;
    Ok(bytes)
}

/// Copies `file` into `folder`, under the same name. An answer that has that name there already is set aside.
fn copy_into(folder: &Path, file: &Path) -> io::Result<()> {
    let target = folder.join(file.file_name().unwrap_or_default());
    if file.extension() == Some(OsStr::new("md")) {
        save_answer(&target, &read(file)?, None, true)
    } else {
        private::replace_durably(&target, &read(file)?)
    }
}
