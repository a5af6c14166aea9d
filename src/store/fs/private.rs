//! Folders and files that only their owner can read, and that git ignores.
//!
//! They hold what children were asked and what they answered. A folder makes git ignore it with a `.gitignore` of its
//! own, so no file of the user's has to change.

use std::fs::{File, OpenOptions};
use std::io;
use std::io::Write;
use std::path::Path;

use super::replacement::{Access, Replacement};
use super::{fault, folder_of, open, platform, sync};
use crate::base::error::{Error, Result};

pub const IGNORE_FILE: &str = ".gitignore";
const IGNORE_ALL: &[u8] = b"*\n";

/// Creates `folder` if it is missing, and makes it private and ignored either way.
pub fn create_folder(folder: &Path) -> Result<()> {
    create_unignored(folder)?;
    ignore(folder)
}

/// The same for a folder inside one that is ignored already.
pub fn create_unignored(folder: &Path) -> Result<()> {
    if !folder.is_dir() {
        super::create_folder(folder_of(folder))?;
        platform::create_private_folder(folder)
            .map_err(|cause| Error::io("create the folder", folder, &cause))?;
    }
    tighten(folder);
    Ok(())
}

/// Takes away what others may do in `folder`, if it is this user's and no link. It says whether the folder was open to them.
pub fn tighten(folder: &Path) -> bool {
    folder.symlink_metadata().is_ok_and(|metadata| {
        metadata.is_dir() && platform::is_own(&metadata) && platform::keep_others_out(folder, &metadata)
    })
}

/// Gives `folder` a `.gitignore` for all that is in it. One that has any text stays, and an empty one is what a full disk leaves.
fn ignore(folder: &Path) -> Result<()> {
    let path = folder.join(IGNORE_FILE);
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file() || metadata.len() > 0) {
        return Ok(());
    }
    let write = || {
        fault::point("create .gitignore")?;
        let (mut file, _) = open(&path, OpenOptions::new().write(true).create(true).truncate(false))?;
        fault::point("write .gitignore")?;
        file.write_all(IGNORE_ALL)
    };
    write().map_err(|cause| Error::io("write the file", &path, &cause))
}

/// Whether `folder` has the `.gitignore` that famfile writes.
pub fn is_ignored(folder: &Path) -> bool {
    super::read(&folder.join(IGNORE_FILE)).is_ok_and(|file| file.is_some_and(|file| file.bytes == IGNORE_ALL))
}

/// Creates the folder that holds the threads. One that exists is the user's to commit or not, so only a new one is ignored whole.
pub fn create_root(root: &Path) -> Result<()> {
    if root.exists() && !root.join(IGNORE_FILE).exists() {
        return Ok(());
    }
    super::create_folder(root)?;
    ignore(root)
}

/// Appends to a file that only its owner can read, and that is made if it is missing.
pub fn append(path: &Path, bytes: &[u8]) -> io::Result<()> {
    open(path, platform::owner_only(OpenOptions::new().append(true).create(true)))?.0.write_all(bytes)
}

/// Replaces a file by one that only its owner can read. This needs no lock, and is not synced: the file can be made again.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_with(path, |file| file.write_all(bytes))
}

/// The same for bytes that must outlast a power cut, because their other copy is about to be removed.
pub fn replace_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_with(path, |file| {
        fault::point("write copy")?;
        file.write_all(bytes)?;
        sync(file)
    })
}

fn replace_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let temporary = super::hidden_beside(path, &format!("{}.tmp", std::process::id()));
    Replacement::write(temporary, Access::OwnerOnly, fill)?.finish(path)
}
