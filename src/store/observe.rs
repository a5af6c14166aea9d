//! Records what a host reports.
//!
//! A hook must not lose a report or keep its host waiting. If the family cannot be written at once, the report is
//! queued beside it, and the gate cannot pass until a later write has applied it.

use std::time::Duration;

use super::save::Update;
use super::side::Side;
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

impl Store {
    /// It fails only if the observations could be neither saved nor queued.
    pub(crate) fn observe(&self, observations: &[Observation]) -> Result<Observed> {
        let at_once = self.clone().with_lock_timeout(Duration::ZERO);
        let error = match at_once.update(|_| Ok(observations.iter().cloned().map(Op::Observe).collect())) {
            Ok(update) => return Ok(Observed::Saved(Box::new(update))),
            // Nothing is put beside a file that is someone else's.
            Err(error) if self.is_dry || error.kind() == ErrorKind::ForeignFile => return Err(error),
            Err(error) => error,
        };
        // The report is queued before any wait for the lock. It then holds the gate at once, keeps its place among
        // other waiting reports, and outlives a hook that the host ends.
        if !observations.is_empty() {
            self.create_folder()?;
            Side::of(&fs::resolve(&self.path)?)
                .enqueue(observations, self.now())
                .map_err(|_| error.clone())?;
        }
        if error.kind() != ErrorKind::LockTimeout {
            return Ok(Observed::Queued(error));
        }
        Ok(self
            .update(|_| Ok(Vec::new()))
            .map_or_else(Observed::Queued, |update| Observed::Saved(Box::new(update))))
    }
}
