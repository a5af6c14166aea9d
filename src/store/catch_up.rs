//! Applies the hosts' reports that wait in a family's queue. Every write does this before its own ops.
//!
//! A report counts once, even if a writer is killed before it has removed the report's file. One that cannot be
//! applied stays in the queue, where it keeps the gate from passing.

use std::path::PathBuf;

use super::sidecar::Sidecar;
use super::{Store, fs, recall};
use crate::family::Family;
use crate::family::artifact::ArtifactFiles;
use crate::family::note::NotesToSave;
use crate::family::op::{self, Applied, Op, OpContext};
use crate::family::warning::{SideTask, Warning};

/// Whether a report waits for the next writer of the family in `store`.
pub fn has_queue(store: &Store) -> bool {
    fs::resolve(store.path()).is_ok_and(|real| !Sidecar::of(&real).queued_files().is_empty())
}

/// Applies the reports in the queue of `sidecar` to `family`, and also gives the files of those that it applied. One that
/// still fails stays queued, and holds up neither the others nor the write.
///
/// `files` opens artifacts, and `name` is what a new family is called.
pub(super) fn apply_queue(
    store: &Store,
    mut family: Family,
    sidecar: &Sidecar,
    files: &dyn ArtifactFiles,
    name: &str,
) -> (Applied, Vec<PathBuf>) {
    let is_due = family.witnesses.queued > 0 && family.document.check_writable().is_ok();
    let mut reports = if is_due { sidecar.queued() } else { Vec::new() };
    let taken = if is_due { sidecar.taken(family.text()) } else { Vec::new() };
    // A writer was killed after it had saved these, and a second time they could end a later attempt.
    reports.retain(|report| !taken.contains(&report.path));
    family.witnesses.queued = family.witnesses.queued.saturating_sub(taken.len());
    if !store.is_dry {
        sidecar.dequeue(&taken);
    }
    let mut warnings = Vec::new();
    while !reports.is_empty() {
        let mut ops = Vec::new();
        let mut report_of_op = Vec::new();
        for (place, report) in reports.iter().enumerate() {
            for observation in &report.observations {
                ops.push((report.at, Op::Observe(observation.clone())));
                report_of_op.push(place);
            }
        }
        recall::for_ops(sidecar, &mut family, ops.iter().map(|(_, op)| op));
        match op::apply_late(&family, &ops, &OpContext { now: store.now(), name, files }) {
            Ok(mut applied) => {
                applied.family.witnesses.queued = family.witnesses.queued.saturating_sub(reports.len());
                applied.warnings.extend(warnings);
                return (applied, reports.into_iter().map(|report| report.path).collect());
            }
            Err(error) => match error.op().and_then(|op| report_of_op.get(op)) {
                Some(&place) => warnings
                    .push(Warning::Failed(SideTask::ApplyQueue, error.in_file(&reports.remove(place).path))),
                None => {
                    warnings.push(Warning::Failed(SideTask::ApplyQueue, error));
                    break;
                }
            },
        }
    }
    (Applied { family, events: Vec::new(), kept: NotesToSave::default(), warnings }, Vec::new())
}
