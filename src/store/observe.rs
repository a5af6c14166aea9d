//! Records what a host reports.
//!
//! A hook must not lose a report or keep its host waiting. If the family cannot be written at once, the report is
//! queued beside it, and the gate cannot pass until a later write has applied it.

use std::time::Duration;

use super::privacy::create_family_folder;
use super::save::Update;
use super::sidecar::Sidecar;
use super::{Store, fs};
use crate::base::error::{Error, ErrorKind, Result};
use crate::family::op::Op;
use crate::family::op::observe::Observation;

/// What became of a report.
pub enum Observed {
    Saved(Box<Update>),
    /// With the reason why it could not be saved.
    Queued(Error),
}

/// Applies `observations` to the family in `store`, or else queues them. It fails only if it can do neither.
pub fn save_or_queue(store: &Store, observations: &[Observation]) -> Result<Observed> {
    let at_once = store.clone().with_lock_timeout(Duration::ZERO);
    let error = match at_once.update(|_| Ok(observations.iter().cloned().map(Op::Observe).collect())) {
        Ok(update) => return Ok(Observed::Saved(Box::new(update))),
        // Nothing is put beside a file that is someone else's.
        Err(error) if store.is_dry || error.kind() == ErrorKind::ForeignFile => return Err(error),
        Err(error) => error,
    };
    // The report is queued before any wait for the lock. It then holds the gate at once, keeps its place among
    // other waiting reports, and outlives a hook that the host ends.
    if !observations.is_empty() {
        create_family_folder(store)?;
        Sidecar::of(&fs::resolve(&store.path)?)
            .enqueue(observations, store.now())
            .map_err(|_| error.clone())?;
    }
    if error.kind() != ErrorKind::LockTimeout {
        return Ok(Observed::Queued(error));
    }
    Ok(store
        .update(|_| Ok(Vec::new()))
        .map_or_else(Observed::Queued, |update| Observed::Saved(Box::new(update))))
}
