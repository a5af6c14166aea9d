//! The writes that the library offers: applying ops, folding and formatting.
//!
//! Each works out the new family in memory and has `save` write it. Folding moves closed rows to the archive when the
//! file grows too long, and unfolding brings back one that an op has changed. If either fails, the ops are still
//! saved.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::artifacts::Artifacts;
use super::catch_up::{apply_queue, has_queue};
pub use super::save::Update;
use super::save::{Rewrite, rewrite_family};
use super::sidecar::Sidecar;
use super::{Loaded, Store, family_of_archive, recall};
use crate::base::error::{Error, Result};
use crate::family::Family;
use crate::family::event::Action;
use crate::family::fold::{self, FoldableRows};
use crate::family::op::{self, Op, OpContext};
use crate::family::warning::{SideTask, Warning};
use crate::markdown::read::id::Id;
use crate::markdown::read::section::FileKind;
use crate::markdown::write::reflow::Style;
use crate::markdown::write::{self, Changes};
use crate::tidy::format::format;

impl Store {
    /// Applies the ops that `plan` makes of the family, folds if the file is then too long, and saves.
    ///
    /// `plan` runs under the lock, on a blank family if the file is missing. It runs again if an editor
    /// changes the file meanwhile, so it should do nothing but decide.
    ///
    /// # Errors
    ///
    /// If `plan` fails, an op is refused, or the file cannot be locked, read or saved. The family is then as it was.
    pub fn update(&self, mut plan: impl FnMut(&Family) -> Result<Vec<Op>>) -> Result<Update> {
        let name = self.name();
        let mut is_batch = false;
        let update = rewrite_family(self, |loaded| {
            let family = &loaded.family;
            // An op may make the file's first claims, so what they are measured by must be known even if it has none.
            let mut start = family.clone();
            start.project_paths.look_around(&loaded.real);
            let files = Artifacts::beside(&loaded.real).for_caller_in(self.caller_folder.as_deref());
            let sidecar = Sidecar::of(&loaded.real);
            let (mut earlier, dequeued) = apply_queue(self, start, &sidecar, &files, &name);
            let ops = plan(&earlier.family)?;
            is_batch = ops.iter().filter(|op| !matches!(op, Op::Observe(_))).count() > 1;
            recall::for_ops(&sidecar, &mut earlier.family, ops.iter());
            if loaded.metadata.is_none()
                && earlier.events.is_empty()
                && earlier.family.witnesses.past.rows.is_empty()
                && ops.first().is_some_and(Op::needs_family)
            {
                return Err(self.missing());
            }
            let context = OpContext { now: self.now(), name: &name, files: &files };
            let applied = op::apply_all(&earlier.family, &ops, &context)?;
            earlier.kept.extend(applied.kept);
            let mut rewrite = Rewrite {
                events: earlier.events.into_iter().chain(applied.events).collect(),
                warnings: [earlier.warnings, applied.warnings].concat(),
                kept: earlier.kept,
                dequeued,
                ..Rewrite::to(applied.family)
            };
            if rewrite.family.text() != family.text() {
                fold_if_long(self, &loaded.real, &mut rewrite);
                finish_unfolding(family, &mut rewrite);
                retime_copies(family, &mut rewrite);
            }
            Ok(rewrite)
        })?;
        Ok(if is_batch && update.changed { fold_after_batch(self, update) } else { update })
    }

    /// Rewrites the tables in the flat form. `Last updated` stays.
    pub(crate) fn format(&self, style: Option<Style>) -> Result<Update> {
        rewrite_family(self, |loaded| {
            loaded.metadata.as_ref().ok_or_else(|| self.missing())?;
            loaded.family.document.check_writable()?;
            Ok(Rewrite::to(format(&loaded.family, style)?))
        })
    }

    /// Folds every row that can be folded, at any length.
    ///
    /// # Errors
    ///
    /// As [`Self::update`], and if the archive is there but cannot be read, or the file is itself an archive.
    pub fn fold(&self) -> Result<Update> {
        if has_queue(self) && !self.is_dry {
            self.update(|_| Ok(Vec::new()))?;
        }
        rewrite_family(self, |loaded| {
            let family = &loaded.family;
            loaded.metadata.as_ref().ok_or_else(|| self.missing())?;
            if is_archive(loaded) {
                return Err(Error::usage("this is an archive, which is never folded")
                    .hint("name the family file beside it"));
            }
            let folded = FoldableRows::all(family).fold()?;
            if folded.text() == family.text() {
                return Ok(Rewrite::to(folded));
            }
            let fields = op::stamp(&folded.document, self.now()).into_iter().collect();
            let stamped = write::apply(&folded.document, Changes { fields, ..Changes::default() })?;
            Ok(Rewrite::to(folded.with_document(stamped)?))
        })
    }
}

/// The limit that the family in the file `real` is over, if a write may fold it.
fn exceeded_limit(store: &Store, family: &Family, real: &Path) -> Option<usize> {
    let limit = fold::limit(&family.document, store.max_lines)?;
    let may_fold = fold::is_automatic(&family.document) && family_of_archive(real).is_none();
    (may_fold && fold::line_past(family.text(), limit).is_some()).then_some(limit)
}

/// Folds a family that is over its limit. The rows that `rewrite` changed stay, so that its caller still sees them.
fn fold_if_long(store: &Store, real: &Path, rewrite: &mut Rewrite) {
    let Some(limit) = exceeded_limit(store, &rewrite.family, real) else { return };
    let changed: Vec<Id> = rewrite.events.iter().map(|event| event.id.clone()).collect();
    match FoldableRows::unasked(&rewrite.family, &changed).shorten(limit) {
        Ok(None) => {}
        Ok(Some(folded)) => rewrite.before_folding = Some(std::mem::replace(&mut rewrite.family, folded)),
        Err(error) => rewrite.warnings.push(Warning::Failed(SideTask::Fold, error)),
    }
}

/// Folds the batch's own rows too, if the file is still too long. That is a second save: a fold writes the archive
/// first, so within one save a failure could leave part of the batch there and the rest undone.
fn fold_after_batch(store: &Store, mut update: Update) -> Update {
    let has_failed =
        update.warnings.iter().any(|warning| matches!(warning, Warning::Failed(SideTask::Fold, _)));
    if has_failed || exceeded_limit(store, &update.family, &update.real).is_none() {
        return update;
    }
    let fold = |family: &Family| {
        let mut rewrite = Rewrite::to(family.clone());
        fold_if_long(store, &update.real, &mut rewrite);
        rewrite
    };
    let outcome = if store.is_dry {
        let Rewrite { family, warnings, .. } = fold(&update.family);
        Ok((update.family.document.rows.len().saturating_sub(family.document.rows.len()), family, warnings))
    } else {
        rewrite_family(store, |loaded| Ok(fold(&loaded.family)))
            .map(|fold| (fold.folded, fold.family, fold.warnings))
    };
    match outcome {
        Ok((folded, family, warnings)) => {
            update.warnings.extend(warnings);
            if folded > 0 {
                update.family = family;
                update.folded += folded;
            }
        }
        Err(error) => update.warnings.push(Warning::Failed(SideTask::Fold, error)),
    }
    update
}

fn is_archive(loaded: &Loaded) -> bool {
    loaded.family.document.kind() == FileKind::Archive || family_of_archive(&loaded.real).is_some()
}

/// Takes the rows that have come back since `before` out of the archive. If that fails they stay there as copies.
fn finish_unfolding(before: &Family, rewrite: &mut Rewrite) {
    let unfolded = fold::unfold(before, &rewrite.family);
    change_archive_last(rewrite, unfolded);
}

/// Carries a corrected `spawned_at` into the row's archived copy, if it has one.
fn retime_copies(before: &Family, rewrite: &mut Rewrite) {
    let corrections = rewrite.events.iter().filter(|event| event.action == Action::Update);
    let ids: HashSet<&Id> = corrections.map(|event| &event.id).collect();
    let retimed = fold::retime_copies(before, &rewrite.family, &ids);
    change_archive_last(rewrite, retimed);
}

/// Puts `changed`, a family whose archive has lost or corrected rows, into `rewrite`. That archive is saved only after
/// the family file, so that no row is ever in neither.
fn change_archive_last(rewrite: &mut Rewrite, changed: Result<Option<Family>>) {
    match changed {
        Ok(None) => {}
        Ok(Some(family)) => {
            rewrite.before_unfolding.get_or_insert_with(|| Arc::clone(&rewrite.family.archive));
            rewrite.family = family;
        }
        Err(error) => rewrite.warnings.push(Warning::Failed(SideTask::Unfold, error)),
    }
}
