//! The one way to write a family: lock it, read it, decide, and save.
//!
//! The files are saved in an order in which no crash can lose a row. An editor takes no lock, so each file is compared
//! with what was read just before it is replaced, and the write starts again if it has changed. Once the family file
//! is replaced, a failure is only a warning.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fs::lock::Lock;
use super::fs::save::{self, StagedFile};
use super::fs::{self, folder_of, holds};
use super::privacy::{companions, create_family_folder, ignore_companions, ignore_history};
use super::sidecar::Sidecar;
use super::{Loaded, Store, archive_path, family_of_archive, history, keeps_changing, recall};
use crate::base::error::{Error, Result};
use crate::family::Family;
use crate::family::archive::Archive;
use crate::family::event::{Action, Event};
use crate::family::note::NotesToSave;
use crate::family::warning::{SideTask, Warning};
use crate::markdown::read::id::Id;
use crate::markdown::read::timestamp::Timestamp;

/// What a write did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Update {
    /// The family as it is now. While a row is open, its verdict may lack doubts that [`Store::read`] would add.
    pub family: Family,
    /// Whether any byte changed.
    pub changed: bool,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) before: Family,
    pub(crate) events: Vec<Event>,
    pub(crate) real: PathBuf,
    /// How many rows were folded.
    pub(crate) folded: usize,
    /// Where the last job's family was filed, if this write began a new job.
    pub(crate) filed: Option<PathBuf>,
}

impl Update {
    /// What the caller should know, though the write went through.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().map(Warning::to_string).collect()
    }
    /// The events of the caller's own ops. Those of queued reports, which the same write took in, come before them.
    pub(crate) fn own_events(&self) -> &[Event] {
        &self.events[self.events.partition_point(|event| event.op.is_none())..]
    }
}

/// What a family is to become.
pub struct Rewrite {
    pub family: Family,
    /// If rows were folded unasked: what to save instead, should the archive not take them.
    pub before_folding: Option<Family>,
    /// If rows were unfolded: the archive while it still has them.
    pub before_unfolding: Option<Arc<Archive>>,
    /// The files of the queued reports that it has taken in.
    pub dequeued: Vec<PathBuf>,
    pub events: Vec<Event>,
    /// What goes beside the family, even if its text stays as it is.
    pub kept: NotesToSave,
    pub warnings: Vec<Warning>,
}

impl Rewrite {
    /// A rewrite that only saves `family`.
    pub fn to(family: Family) -> Self {
        Self {
            family,
            before_folding: None,
            before_unfolding: None,
            dequeued: Vec::new(),
            events: Vec::new(),
            kept: NotesToSave::default(),
            warnings: Vec::new(),
        }
    }

    /// Whether the family file's text differs from what was `loaded`.
    fn changes(&self, loaded: &Loaded) -> bool {
        self.family.text() != loaded.family.text()
    }

    /// The archive with the folded rows in it and the unfolded ones not yet out.
    fn fullest_archive(&self) -> &Arc<Archive> {
        self.before_unfolding.as_ref().unwrap_or(&self.family.archive)
    }

    /// Whether rows go into the archive that was `loaded`.
    fn folds(&self, loaded: &Loaded) -> bool {
        !Arc::ptr_eq(self.fullest_archive(), &loaded.family.archive)
    }

    /// The report of this rewrite of `loaded`.
    fn into_update(mut self, loaded: Loaded) -> Update {
        // While a row holds the gate no witness can make the verdict "closed", so most writes need not read the whole history.
        if !self.family.holds_the_gate() {
            let sidecar = Sidecar::existing(&loaded.real);
            recall::for_verdict(&loaded.real, sidecar.as_ref(), history::WHOLE.end, &mut self.family);
        }
        // Any other write would have to parse the archive for this alone.
        if loaded.family.document.is_blank() || loaded.family.archive.is_parsed() {
            self.warnings.extend(loaded.family.unlinked_archive());
        }
        let rows_before = self.before_folding.as_ref().unwrap_or(&loaded.family).document.rows.len();
        let rows_gone = rows_before.saturating_sub(self.family.document.rows.len());
        Update {
            changed: self.changes(&loaded),
            folded: if self.folds(&loaded) { rows_gone } else { 0 },
            family: self.family,
            warnings: self.warnings,
            events: self.events,
            before: loaded.family,
            real: loaded.real,
            filed: None,
        }
    }
}

/// Saves what `decide` makes of the family in `store`, unless the file holds that already. `decide` runs under the
/// lock, and runs again if an editor changes the file meanwhile.
pub fn rewrite_family(store: &Store, mut decide: impl FnMut(&Loaded) -> Result<Rewrite>) -> Result<Update> {
    const TRIES: usize = 8;
    let real = fs::resolve(&store.path)?;
    let mut read_and_decide = || -> Result<(Loaded, Rewrite)> {
        let loaded = store.load_from(real.clone())?;
        let rewrite = decide(&loaded).map_err(|error| error.in_file(&store.path))?;
        Ok((loaded, rewrite))
    };
    // A write that fails or changes nothing must leave no folder behind either.
    if store.is_dry || !folder_of(&real).exists() {
        let (loaded, rewrite) = read_and_decide()?;
        if store.is_dry || !rewrite.changes(&loaded) {
            if !store.is_dry {
                forget_dismissed(&loaded, &rewrite, store.now())?;
            }
            return Ok(rewrite.into_update(loaded));
        }
    }
    let _lock = lock_in_folder(store, &real)?;
    // A thread's whole folder is ignored, so git need not be asked about its files.
    let had_companions = store.root.is_none().then(|| companions(&real).map(|file| file.exists()));
    for _ in 0..TRIES {
        let (loaded, mut rewrite) = read_and_decide()?;
        if !rewrite.changes(&loaded) {
            keep_beside(&loaded, &mut rewrite);
            if loaded.metadata.is_none() && history::length(&real) == 0 {
                forget_dismissed(&loaded, &rewrite, store.now())?;
            } else {
                append_without_a_change(&loaded, &rewrite)?;
            }
            note_taken(&loaded, &rewrite, None)?;
        } else if commit(&loaded, &mut rewrite, store.now(), store.file_time)? == Saved::Overtaken {
            continue;
        }
        let sidecar = Sidecar::of(&real);
        sidecar.dequeue(&rewrite.dequeued);
        remember_rows(&sidecar, &mut rewrite, store.now());
        #[cfg(feature = "cli")]
        if loaded.metadata.is_none() && store.root.is_none() {
            super::index::forget_earlier_searches();
        }
        if let Some(had_companions) = had_companions
            && let Err(error) = keep_from_git(&real, had_companions)
        {
            rewrite.warnings.push(Warning::Failed(SideTask::Ignore, error));
        }
        return Ok(rewrite.into_update(loaded));
    }
    Err(keeps_changing(&store.path))
}

/// Takes the writers' lock, in a folder that is created if it is missing.
fn lock_in_folder(store: &Store, real: &Path) -> Result<Lock> {
    let acquire = || {
        create_family_folder(store)?;
        // A fold writes the archive under the family's lock, so a fix to the archive takes the same one.
        Lock::acquire(family_of_archive(real).as_deref().unwrap_or(real), store.lock_timeout)
    };
    match acquire() {
        // `prune` may remove the folder while this writer waits for the lock.
        Err(_) if !folder_of(real).exists() => acquire(),
        outcome => outcome,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Saved {
    Yes,
    /// An editor, which takes no lock, has changed a file since it was read.
    Overtaken,
}

/// What the family file and its archive are believed to hold.
#[derive(Clone, Copy)]
struct Texts<'a> {
    live: &'a str,
    archive: &'a str,
}

/// Saves `rewrite`, and leaves in it what was saved.
///
/// A row enters its new file before it leaves the old one: the archive takes the folded rows, the family file is
/// replaced, and then the archive gives up the unfolded rows. A row in both files counts once.
fn commit(
    loaded: &Loaded,
    rewrite: &mut Rewrite,
    now: Timestamp,
    file_time: Option<Timestamp>,
) -> Result<Saved> {
    let stage =
        |family: &Family| StagedFile::write(&loaded.real, family.text().as_bytes(), loaded.metadata.as_ref());
    // The family is staged before the archive is touched, so that a full disk leaves both files as they were.
    let mut staged = stage(&rewrite.family)?;
    if rewrite.folds(loaded) {
        let on_disk =
            Texts { live: loaded.family.text(), archive: loaded.family.archive.text().unwrap_or_default() };
        match replace_archive(loaded, on_disk, rewrite.fullest_archive()) {
            Ok(Saved::Yes) => {}
            Ok(Saved::Overtaken) => return Ok(Saved::Overtaken),
            Err(error) => {
                rewrite.family = rewrite.before_folding.take().ok_or_else(|| error.clone())?;
                rewrite.before_unfolding = None;
                rewrite.warnings.push(Warning::Failed(SideTask::Fold, error));
                drop(staged);
                staged = stage(&rewrite.family)?;
            }
        }
    }
    // A row that comes back must be the row as the archive has it now.
    if let Some(archive) = &rewrite.before_unfolding
        && !holds(&archive_path(&loaded.real), archive.text().unwrap_or_default())?
    {
        return Ok(Saved::Overtaken);
    }
    if !holds(&loaded.real, loaded.family.text())? {
        return Ok(Saved::Overtaken);
    }
    // An answer is saved before its row, so that no row cites a missing one, and only now, so that a write which
    // starts again does not read the notes of its own first try.
    keep_beside(loaded, rewrite);
    let appended = append_history(loaded, rewrite, now);
    // Only now, since a reader does not wait for a staged file that looks old.
    if let Some(time) = file_time {
        staged.set_time(time.system_time());
    }
    if let Err(error) = note_taken(loaded, rewrite, Some(loaded.family.text())).and_then(|()| staged.rename())
    {
        if !rewrite.dequeued.is_empty() {
            // Should this fail too, the file's digest still shows that the write has not landed.
            let _ = Sidecar::of(&loaded.real).note_taken(&[], None);
        }
        if let Some(appended) = appended {
            appended.undo();
        }
        return Err(error);
    }
    // Readers see the change by now, so from here on nothing may be reported as a failure.
    if loaded.was_utf16 {
        rewrite.warnings.push(Warning::WasUtf16);
    }
    let synced = save::sync_folder(&loaded.real);
    if let Some(archive) = &rewrite.before_unfolding {
        let on_disk = Texts { live: rewrite.family.text(), archive: archive.text().unwrap_or_default() };
        // Until the family file is sure to outlast a power cut, the archive must keep the rows.
        let outcome = synced.and_then(|()| replace_archive(loaded, on_disk, &rewrite.family.archive));
        let cause = match outcome {
            Ok(Saved::Yes) => return Ok(Saved::Yes),
            Ok(Saved::Overtaken) => keeps_changing(&archive_path(&loaded.real)),
            Err(error) => error,
        };
        rewrite.warnings.push(Warning::Failed(SideTask::Unfold, cause));
    } else if let Err(error) = synced {
        rewrite.warnings.push(error.into());
    }
    Ok(Saved::Yes)
}

/// Replaces the archive with `new`, if both files still are as in `on_disk`.
fn replace_archive(loaded: &Loaded, on_disk: Texts<'_>, new: &Archive) -> Result<Saved> {
    let path = archive_path(&loaded.real);
    let like = loaded.archive_metadata.as_ref().or(loaded.metadata.as_ref());
    let staged = StagedFile::write(&path, new.text().unwrap_or_default().as_bytes(), like)?;
    if !holds(&loaded.real, on_disk.live)? || !holds(&path, on_disk.archive)? {
        return Ok(Saved::Overtaken);
    }
    staged.rename()?;
    save::sync_folder(&path)?;
    Ok(Saved::Yes)
}

/// Notes which queued reports `rewrite` is about to save, so that none is applied twice after a kill. `before` is the
/// family's text, if that changes.
fn note_taken(loaded: &Loaded, rewrite: &Rewrite, before: Option<&str>) -> Result<()> {
    if rewrite.dequeued.is_empty() {
        Ok(())
    } else {
        Sidecar::of(&loaded.real).note_taken(&rewrite.dequeued, before)
    }
}

/// Has git ignore the private files beside the family at `real`. `had_companions` says which of them were there before
/// this write. Only the write that makes one reports a failure, which in a sandbox would come every time.
fn keep_from_git(real: &Path, had_companions: [bool; 2]) -> Result<()> {
    let outcome = ignore_history(real);
    let has_made_one = companions(real).iter().zip(had_companions).any(|(file, had)| !had && file.exists());
    if has_made_one { outcome.and(ignore_companions(real)) } else { Ok(()) }
}

/// Saves the answers, the notes and the host's list. They are no part of the truth, so a failure is only a warning.
fn keep_beside(loaded: &Loaded, rewrite: &mut Rewrite) {
    let sidecar = Sidecar::of(&loaded.real);
    let like = loaded.metadata.as_ref();
    let mut errors = Vec::new();
    if rewrite.kept.is_empty() {
        // A sandboxed agent's commands cannot reach the state folder, and need not be told so each time.
        let _ = sidecar.migrate(&loaded.family);
    } else if let Err(error) = sidecar.create() {
        errors.push(error);
    } else {
        errors.extend(sidecar.migrate(&loaded.family).err());
        errors.extend(sidecar.save_answers(&rewrite.kept, like));
        errors.extend(sidecar.save_notes(&rewrite.kept, like).err());
    }
    let listed = &rewrite.family.witnesses.listed;
    if *listed != loaded.family.witnesses.listed {
        errors.extend(sidecar.save_listed(listed).err());
    }
    rewrite.warnings.extend(errors.into_iter().map(Warning::from));
}

/// Tells the state folder of the rows that `rewrite` has saved. A failure is a warning only for a host's report.
fn remember_rows(sidecar: &Sidecar, rewrite: &mut Rewrite, now: Timestamp) {
    let moved: Vec<&Id> = rewrite.events.iter().map(|event| &event.id).collect();
    let noted: Vec<&Id> = rewrite.kept.notes.keys().collect();
    if let Err(error) = sidecar.remember(&rewrite.family, &moved, &noted, now)
        && !rewrite.kept.is_empty()
    {
        rewrite.warnings.push(error.into());
    }
}

/// Carries out the dismissals in a family of which only the state folder knows. A history would be a new doubt, since it
/// shows that a family file is missing.
fn forget_dismissed(loaded: &Loaded, rewrite: &Rewrite, now: Timestamp) -> Result<()> {
    let dismissals = rewrite.events.iter().filter(|event| event.action == Action::Dismiss);
    let ids: Vec<&Id> = dismissals.map(|event| &event.id).collect();
    Sidecar::of(&loaded.real).remember(&rewrite.family, &ids, &[], now)
}

/// Appends the dismissals of ids that have no row. They are all that such a write does, so a failure is an error.
fn append_without_a_change(loaded: &Loaded, rewrite: &Rewrite) -> Result<()> {
    let mut dismissals = rewrite.events.iter().filter(|event| event.action == Action::Dismiss).peekable();
    if dismissals.peek().is_some() {
        history::append(&loaded.real, dismissals, loaded.metadata.as_ref())
            .map_err(|cause| Error::io("write the history", &history::path(&loaded.real), &cause))?;
    }
    Ok(())
}

/// Appends the events of `rewrite`, and one for each row that a person has closed since the last write. The history
/// closes nothing, so a failure is only a warning.
fn append_history(loaded: &Loaded, rewrite: &mut Rewrite, now: Timestamp) -> Option<history::Appended> {
    let mut seen = recall::closings_by_hand(loaded, now);
    // The write's own event says where it leaves such a row.
    seen.retain(|closing| rewrite.events.iter().all(|event| event.id != closing.id));
    if seen.is_empty() && rewrite.events.is_empty() {
        return None;
    }
    match history::append(&loaded.real, seen.iter().chain(&rewrite.events), loaded.metadata.as_ref()) {
        Ok(appended) => Some(appended),
        Err(cause) => {
            rewrite
                .warnings
                .push(Error::io("write the history", &history::path(&loaded.real), &cause).into());
            None
        }
    }
}
