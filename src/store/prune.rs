//! Removes a family with all that famfile keeps for it.
//!
//! Only famfile's own files go, and no link is followed. The family file goes after the others, so a removal that is
//! cut short leaves a family for the next `prune` to find.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::fs::lock::Lock;
use super::fs::{self, fault, folder_of, hidden_beside, private};
use super::sidecar::Sidecar;
use super::{Loaded, Store, archive_path, history, recall};
use crate::base::error::{Error, Result};
use crate::base::names::fingerprint;
use crate::family::authorship::{has_notes, is_as_recorded, is_correction};

/// What became of a family that was to be removed.
pub enum PruneOutcome<Reason> {
    Kept(Reason),
    /// Holds what is still in its folder because it is not famfile's own.
    Removed(Vec<PathBuf>),
}

/// Removes the family in `store` and famfile's own files beside it, unless `objection` gives a reason to keep it.
///
/// The objection is asked again under the lock, since a writer may have added a child meanwhile.
/// `before_removal` is called once it is certain that the family goes, and its failure keeps the family.
pub fn remove_family<Reason>(
    store: &Store,
    objection: impl Fn(&Loaded) -> Option<Reason>,
    before_removal: impl FnOnce() -> Result<()>,
) -> Result<PruneOutcome<Reason>> {
    // Loading the path as the real one follows no link.
    let path = store.path();
    let ask = || -> Result<Option<Reason>> {
        let mut loaded = store.load_from(path.to_owned())?;
        recall::for_verdict(path, loaded.sidecar.as_ref(), history::WHOLE.end, &mut loaded.family);
        Ok(objection(&loaded))
    };
    if let Some(reason) = ask()? {
        return Ok(PruneOutcome::Kept(reason));
    }
    if store.is_dry() {
        return Ok(PruneOutcome::Removed(others_files(path)));
    }
    let others = others_files(path);
    let lock = Lock::acquire(path, store.lock_timeout())?;
    if let Some(reason) = ask()? {
        return Ok(PruneOutcome::Kept(reason));
    }
    before_removal()?;
    // Should this fail, a removal that is cut short needs `--force` to be finished.
    let _ = mark_for_removal(path);
    Sidecar::of(path).remove_private_folder()?;
    for file in own_files(path) {
        match fault::point("remove").and_then(|()| std::fs::remove_file(&file)) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                return Err(Error::io("remove the file", &file, &cause));
            }
            _ => {}
        }
    }
    drop(lock);
    // A folder that still holds anything, such as a new writer's lock, refuses to go.
    for folder in own_folders(path).iter().rev() {
        let _ = std::fs::remove_dir(folder);
    }
    Ok(PruneOutcome::Removed(others))
}

/// The file that marks the family at `path` as being removed. It holds a digest of the family's text. Without it, a removal
/// that was cut short after the history had gone would leave rows that look like a person's.
fn marker(path: &Path) -> PathBuf {
    hidden_beside(path, "pruning")
}

fn mark_for_removal(path: &Path) -> io::Result<()> {
    let digest = fingerprint(std::fs::read(path)?);
    let (mut file, _) = fs::open(&marker(path), OpenOptions::new().write(true).create(true).truncate(true))?;
    file.write_all(digest.as_bytes())
}

/// Whether the family has anything that a person wrote or decided: a note, an edited row or title, or an amended result.
pub fn has_work_of_a_person(loaded: &Loaded) -> bool {
    let marked = fs::read(&marker(&loaded.real)).ok().flatten();
    if marked.is_some_and(|marked| marked.bytes == fingerprint(loaded.family.text()).as_bytes()) {
        return false;
    }
    let mut family = loaded.family.clone();
    recall::for_all_rows(&loaded.real, &mut family);
    let mut has_correction = false;
    history::for_each_event(&loaded.real, family.witnesses.timelines.rows.values(), |_, event| {
        has_correction |= is_correction(&event);
    });
    has_correction || has_notes(&family) || !family.all_rows().all(is_as_recorded) || has_own_title(loaded)
}

/// Whether a host's family has a title that no hook gave it. The history does not record titles, so in other families an
/// edited one cannot be told from that of `init`.
fn has_own_title(loaded: &Loaded) -> bool {
    let about = Sidecar::of(&loaded.real).about();
    let family = &loaded.family;
    let is_own =
        |title: Cow<'_, str>| Some(&title) != family.thread().as_ref() && !about.may_be_prompt(&title);
    about.host.is_some() && family.title().is_some_and(is_own)
}

/// The regular files that famfile keeps for the family at `path`.
///
/// The family file comes last, so that a removal which is cut short leaves a family for the next one to find.
fn own_files(path: &Path) -> Vec<PathBuf> {
    let archive = archive_path(path);
    let mut files = Sidecar::of(path).own_files();
    files.extend([hidden_beside(path, "tmp"), hidden_beside(&archive, "tmp"), history::path(path), archive]);
    files.extend([path.to_owned(), marker(path)]);
    // Until the family is gone, git must go on ignoring it.
    if private::is_ignored(folder_of(path)) {
        files.push(folder_of(path).join(private::IGNORE_FILE));
    }
    files.retain(|file| file.symlink_metadata().is_ok_and(|metadata| metadata.is_file()));
    files
}

/// The family's folder and those that famfile has made in it, each before the one that it holds. None is a link.
fn own_folders(path: &Path) -> Vec<PathBuf> {
    let sidecar = Sidecar::of(path);
    let is_folder = |folder: &PathBuf| folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    [folder_of(path).to_owned(), sidecar.folder().to_owned(), sidecar.queue_folder()]
        .into_iter()
        .take_while(is_folder)
        .collect()
}

/// The files in the family's folders that famfile did not make, and so leaves.
fn others_files(path: &Path) -> Vec<PathBuf> {
    let folders = own_folders(path);
    let mut own: HashSet<PathBuf> = own_files(path).into_iter().collect();
    own.insert(hidden_beside(path, "lock"));
    own.extend(folders.iter().cloned());
    let entries = folders.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let mut others: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|file| !own.contains(file)).collect();
    others.sort();
    others
}
