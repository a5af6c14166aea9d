//! Finds the planned rows that can never start as things stand.
//!
//! Such a row waits, directly or through other rows, for work that has failed, for an input with no row, or for
//! itself. `wait` must report these, or it would wait for ever.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::next::{Blocker, blockers};
use crate::family::claims::{ClaimIndex, Claims};
use crate::family::{Family, cycles};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};

/// The rows that one thing holds up, directly or through others of them.
pub struct Blockage<'a> {
    pub rows: Vec<Id>,
    pub cause: StuckCause<'a>,
}

pub enum StuckCause<'a> {
    /// The `rows` wait for each other. Leaving an input out of `first` would end that.
    Cycle { first: &'a Id, rows: Vec<Id> },
    /// An input that failed or has no row, or a claim that failed work holds.
    Blocker(Blocker<'a>),
}

/// All that holds up planned rows for good. Each stuck row is in exactly one blockage.
pub fn blockages(family: &Family) -> Vec<Blockage<'_>> {
    let planned = || family.rows().filter(|child| child.state() == State::Allocated);
    // Any other claim ends by itself, and there may be thousands of those for each row.
    let of_failed_rows = ClaimIndex::of(family.rows().filter(|child| child.status() == Status::ClosedFailed));
    let claims = Claims::among(family, &of_failed_rows);
    // The key is the row that blocks, and whether it blocks with a claim.
    let mut by_cause: BTreeMap<(Id, bool), Blockage<'_>> = BTreeMap::new();
    let mut placed = HashSet::new();

    for cycle in cycles::among(planned()) {
        let first = cycle[0].id();
        let rows: Vec<Id> = cycle.iter().map(|row| row.id().clone()).collect();
        placed.extend(cycle.iter().map(|row| row.id()));
        let cause = StuckCause::Cycle { first, rows: rows.clone() };
        by_cause.insert((first.clone(), false), Blockage { rows, cause });
    }

    // The rows with no lasting blocker of their own, by each of their inputs.
    let mut waiting: HashMap<Id, Vec<&Id>> = HashMap::new();
    for child in planned().filter(|child| !placed.contains(child.id())) {
        let Some(blocker) = blockers(child, &claims).find(never_ends) else {
            child.inputs().into_iter().for_each(|input| waiting.entry(input).or_default().push(child.id()));
            continue;
        };
        let key = (blocker.id().clone(), matches!(blocker, Blocker::Claim(_)));
        let blockage = by_cause
            .entry(key)
            .or_insert(Blockage { rows: Vec::new(), cause: StuckCause::Blocker(blocker.in_family(family)) });
        blockage.rows.push(child.id().clone());
    }

    // A row that waits for a stuck row is stuck for the same cause.
    for Blockage { rows, .. } in by_cause.values_mut() {
        let mut next = 0;
        while let Some(stuck) = rows.get(next) {
            let behind = waiting.remove(stuck).unwrap_or_default();
            rows.extend(behind.into_iter().filter(|id| placed.insert(*id)).cloned());
            next += 1;
        }
    }
    by_cause.into_values().collect()
}

/// Whether no amount of waiting will remove `blocker`.
fn never_ends(blocker: &Blocker<'_>) -> bool {
    match blocker {
        Blocker::Input(_, input) => input.is_none_or(|input| input.status() == Status::ClosedFailed),
        Blocker::Claim(clash) => {
            clash.holder.status() == Status::ClosedFailed && !clash.holder.is_dismissed()
        }
    }
}
