//! Ends a job and starts the next: the finished family is filed under a dated name, and a new one takes its place.
//!
//! A filed family is an ordinary one under a name that no search looks for, so `--file` reads it and no gate counts it.
//! Each file exists under its new name before it leaves the old one, so a kill at any point loses nothing.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::artifacts::Artifacts;
use super::fs::lock::Lock;
use super::fs::save::{StagedFile, sync_folder};
use super::fs::{self, fault, holds};
use super::privacy::ignore_like;
use super::save::Update;
use super::sidecar::Sidecar;
use super::{Loaded, Store, archive_path, beside, history, keeps_changing, may_exist};
use crate::base::advice::{Advice, Call};
use crate::base::error::{Error, ErrorKind, Result};
use crate::family::Family;
use crate::family::event::Event;
use crate::family::op::arguments::Assignment;
use crate::family::op::{self, Op, OpContext};
use crate::family::warning::Warning;
use crate::markdown::read::Document;
use crate::markdown::read::section::FileKind;
use crate::markdown::write::{head, summary};

/// Where a finished family is filed, and what its file is to hold there.
struct Destination {
    path: PathBuf,
    text: String,
}

/// Files the family, and applies to a new one the ops that `plan` makes. The first of them is the `init`.
///
/// The ops are tried before anything is filed, so one that is refused leaves the old family in place.
pub fn start_next_job(store: &Store, mut plan: impl FnMut(&Family) -> Result<Vec<Op>>) -> Result<Update> {
    if !store.exists() {
        return store.update(plan);
    }
    let real = fs::resolve(&store.path)?;
    let lock = if store.is_dry { None } else { Some(Lock::acquire(&real, store.lock_timeout)?) };
    let old = store.load()?;
    let name = old.family.thread().map_or_else(|| store.name(), String::from);
    let files = Artifacts::beside(&real).for_caller_in(store.caller_folder.as_deref());
    let context = OpContext { now: store.now(), name: &name, files: &files };
    let mut empty = Family::without_archive(Document::parse(head::new_family(&name, context.now))?)?;
    empty.project_paths.look_around(&real);
    let ops = plan(&empty)?;
    let new = op::apply_all(&empty, &ops[..ops.len().min(1)], &context)?.family;
    if is_repeat(&old.family, &new, &ops) {
        drop(lock);
        let mut update = store.update(plan)?;
        if old.family.all_rows().next().is_some() {
            update.warnings.push(Warning::SameJob);
        }
        return Ok(update);
    }
    check_not_a_hosts(&old).map_err(|error| error.in_file(&store.path))?;
    check_finished(&old).map_err(|error| error.in_file(&store.path))?;
    let tried = op::apply_all(&empty, &ops, &context)?;
    let destination = destination(store, &old)?;
    let mut update = if store.is_dry {
        Update {
            family: tried.family,
            changed: true,
            warnings: tried.warnings,
            before: old.family,
            events: tried.events,
            real,
            folded: 0,
            filed: None,
        }
    } else {
        file(&old, &destination, &new)?;
        // By this mark the last job's file is recognised, should a checkout or a stash bring it back.
        history::append(&real, [Event::job_start(context.now)].iter(), old.metadata.as_ref())
            .map_err(|cause| Error::io("write the history", &history::path(&real), &cause))?;
        drop(lock);
        Update { changed: true, before: Family::parse("")?, ..store.update(plan)? }
    };
    update.filed = Some(destination.path);
    Ok(update)
}

/// The first of `NAME.DATE.md`, `NAME.DATE-2.md` and so on under which filing `old` writes over nothing.
fn destination(store: &Store, old: &Loaded) -> Result<Destination> {
    let today = store.now().to_string();
    let date = today.split('T').next().unwrap_or_default();
    let archive_text = old.family.archive.text();
    let mut number = 1;
    loop {
        let suffix = if number == 1 { format!("{date}.md") } else { format!("{date}-{number}.md") };
        let path = beside(&old.real, &suffix);
        let archive = archive_path(&path);
        let text = linked_to(&old.family, &archive)?;
        // A run that was killed may have left the very same copies.
        let is_free = |path: &Path, text: &str| !may_exist(path) || holds(path, text).unwrap_or(false);
        let has_two_histories = may_exist(&history::path(&path)) && may_exist(&history::path(&old.real));
        let is_archive_free = match archive_text {
            Some(archive_text) => is_free(&archive, archive_text),
            // That run may have got as far as removing the old archive.
            None => !may_exist(&archive) || may_exist(&path),
        };
        if is_free(&path, &text) && is_archive_free && !has_two_histories {
            return Ok(Destination { path, text });
        }
        number += 1;
    }
}

/// Whether an earlier run of these very `ops` began `old`. `new` is the empty family that they would begin.
///
/// That is so if the titles are the same and `old` has each row that the ops add, or has no rows if they add none.
fn is_repeat(old: &Family, new: &Family, ops: &[Op]) -> bool {
    if old.title() != new.title() {
        return false;
    }
    let mut added = Vec::new();
    for op in ops {
        if let Op::Plan(child) | Op::Spawn(child) = op {
            added.push(child);
        }
    }
    let is_unused = old.document.rows.is_empty() && old.folded_count() == 0 && old.doubts().is_empty();
    let has_row =
        |child: &&Assignment| old.get(&child.id).is_some_and(|row| row.brief() == child.brief.as_str());
    is_unused || (!added.is_empty() && added.iter().all(has_row))
}

/// Refuses a family in which hooks or `import` record. What they keep of each child is found by the family's path, so the
/// filed job would lose it and the new one would inherit it.
fn check_not_a_hosts(old: &Loaded) -> Result<()> {
    let sidecar = Sidecar::of(&old.real);
    let is_reported = |child| sidecar.note_of(child).conversation.is_some();
    if !old.family.all_rows().any(is_reported) {
        return Ok(());
    }
    let message =
        "a host has recorded children in this family, and their answers and receipts cannot be filed";
    Err(Error::new(ErrorKind::Refused, message)
        .hint("start a new conversation, or name another family with --thread"))
}

/// Refuses unless `check` would say that all children are closed, detached ones too.
fn check_finished(old: &Loaded) -> Result<()> {
    if old.family.document.kind() == FileKind::Archive {
        return Err(Error::usage("this is an archive, and not a job").hint("name the family file beside it"));
    }
    let verdict = old.family.verdict();
    if let Some(doubt) = verdict.doubts.first() {
        return Err(doubt.to_error().within("cannot tell whether the last job is finished"));
    }
    let unfinished = verdict.open.len() + verdict.detached.len();
    if unfinished > 0 {
        let advice =
            Advice::words("close, cancel or dismiss what ").call(Call::new("status", "")).and(" shows");
        let message = format!("a new job needs all children closed, and this one has {unfinished} open");
        return Err(Error::new(ErrorKind::Refused, message).advise(advice));
    }
    Ok(())
}

/// The text of `family`, with its summary's link pointing at `archive`.
fn linked_to(family: &Family, archive: &Path) -> Result<String> {
    let document = &family.document;
    let Some(old) = &document.summary else { return Ok(family.text().to_owned()) };
    let name = archive.file_name().unwrap_or_default().to_string_lossy();
    let edits = summary::write(document, summary::totals_line(old.totals, &name), &[], &[]);
    Ok(document.edited(edits)?.text().to_owned())
}

/// Copies the family and its archive to `destination`, moves the history there, and puts `new` in the family's place.
/// The caller holds the lock.
fn file(old: &Loaded, destination: &Destination, new: &Family) -> Result<()> {
    let archive = archive_path(&old.real);
    let filed_archive = archive_path(&destination.path);
    let history = history::path(&old.real);
    let filed_history = history::path(&destination.path);
    let archive_text = old.family.archive.text();
    let staged = StagedFile::write(&old.real, new.text().as_bytes(), old.metadata.as_ref())?;
    ignore_like(
        &old.real,
        &[(&old.real, &destination.path), (&archive, &filed_archive), (&history, &filed_history)],
    )?;
    if let Some(text) = archive_text {
        save_copy(&filed_archive, text, old.archive_metadata.as_ref())?;
    }
    save_copy(&destination.path, &destination.text, old.metadata.as_ref())?;
    // An editor takes no lock.
    if !holds(&old.real, old.family.text())? || !holds(&archive, archive_text.unwrap_or_default())? {
        return Err(keeps_changing(&old.real));
    }
    if may_exist(&history) {
        let moved = fault::point("rename").and_then(|()| fs::rename(&history, &filed_history));
        moved.map_err(|cause| Error::io("move the history", &history, &cause))?;
    }
    // The archive goes before the family is replaced, so that the new job can never adopt it. Until then the summary's
    // totals stand in for it.
    if archive_text.is_some() {
        let removed = fault::point("remove").and_then(|()| fs::remove_file(&archive));
        removed.map_err(|cause| Error::io("remove the file", &archive, &cause))?;
    }
    staged.rename()?;
    sync_folder(&old.real)
}

fn save_copy(path: &Path, text: &str, like: Option<&Metadata>) -> Result<()> {
    StagedFile::write(path, text.as_bytes(), like)?.rename()?;
    sync_folder(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::family::op::arguments::{Assignment, Closing, Outcome, Setup};
    use crate::store::fs::fault::inject;

    /// A finished family with one folded row and one live one.
    fn finished(folder: &Path) -> Store {
        let store =
            Store::at(folder.join("subagents.md")).with_clock("2026-03-10T09:00:00Z".parse().unwrap());
        for id in ["folded", "live"] {
            store.fold().ok();
            let closing = Closing::new(Outcome::Accepted, "ok".parse().unwrap());
            let ops =
                [Op::Spawn(Assignment::new(id.into(), id.parse().unwrap())), Op::Close(id.into(), closing)];
            store.update(|_| Ok(ops.to_vec())).unwrap();
        }
        store
    }

    fn start_next(store: &Store) -> Result<Update> {
        start_next_job(store, |_| {
            Ok(vec![Op::Init(Setup { title: Some("Next".parse()?), ..Setup::default() })])
        })
    }

    #[test]
    fn a_failure_at_any_step_loses_nothing_and_a_second_run_finishes() {
        let folder = tempfile::tempdir().unwrap();
        let store = finished(folder.path());
        let steps = inject(0..0, || start_next(&store).unwrap()).1;
        for step in 0..steps.len() {
            let folder = tempfile::tempdir().unwrap();
            let store = finished(folder.path());
            let history = std::fs::read(history::path(store.path())).unwrap();
            let _ = inject(step..usize::MAX, || start_next(&store));
            start_next(&store).unwrap();
            let new = store.read().unwrap();
            assert_eq!((new.title().unwrap().as_ref(), new.all_rows().count()), ("Next", 0), "{step}");
            let filed = folder.path().join("subagents.2026-03-10.md");
            assert_eq!(Store::at(&filed).read().unwrap().all_rows().count(), 2, "{step}");
            assert_eq!(std::fs::read(history::path(&filed)).unwrap(), history, "{step}");
            assert!(!folder.path().join("subagents.2026-03-10-2.md").exists(), "{step}");
            assert!(!archive_path(store.path()).exists(), "{step}");
        }
    }
}
