//! Checks a change to a row's parent, inputs or claims, by comparing the family before and after it.
//!
//! Only a problem that the change introduces is refused. One that was there already, as after a hand edit, does not
//! block a write.

use std::collections::HashSet;

use super::refusal::Refusal;
use crate::base::error::Result;
use crate::family::claims::Claims;
use crate::family::lookup;
use crate::family::{Child, Family};
use crate::markdown::read::id::Id;

/// A row's inputs, ancestors and clashing claims before a change.
#[derive(Default)]
pub struct Relations {
    inputs: HashSet<Id>,
    ancestors: HashSet<Id>,
    /// Each pair is a row of its subtree and the holder of a claim that overlaps that row's own.
    clashes: HashSet<(Id, Id)>,
}

impl Relations {
    pub fn of(child: Child<'_>) -> Self {
        let claims = Claims::of(child.family);
        let clashes = holders(child).flat_map(|row| {
            claims.clashes(row).map(move |clash| (row.id().clone(), clash.holder.id().clone()))
        });
        Self {
            inputs: child.inputs().into_iter().collect(),
            ancestors: child.ancestors().map(|ancestor| ancestor.id().clone()).collect(),
            clashes: clashes.collect(),
        }
    }

    /// Refuses the change if, in the changed `family`, the row `id` would wait for ever, or its subtree has a new
    /// clash of claims.
    pub fn check(&self, family: &Family, id: &Id) -> Result<()> {
        let child = family.require(id)?;
        for input in child.inputs() {
            self.check_input(child, input)?;
        }
        for row in holders(child) {
            let is_new = |holder: Child<'_>| !self.clashes.contains(&(row.id().clone(), holder.id().clone()));
            if let Some(clash) = Claims::of(family).clashes(row).find(|clash| is_new(clash.holder)) {
                return Err(Refusal::Overlap { row: row.id().clone(), clash }.of(child));
            }
        }
        Ok(())
    }

    /// Refuses an `input` of `child` that is new and has no row, is its ancestor, or would close a cycle.
    fn check_input(&self, child: Child<'_>, input: Id) -> Result<()> {
        let is_new = !self.inputs.contains(&input);
        let row = match child.family.get(&input) {
            Some(row) => row,
            None if is_new => child.family.require(&input)?,
            None => return Ok(()),
        };
        if child.is_under(row) && (is_new || !self.ancestors.contains(&input)) {
            return Err(Refusal::AfterAncestor { input }.of(child));
        }
        if is_new && is_waited_for_by(child, &input) {
            return Err(Refusal::MutualWait { input }.of(child));
        }
        Ok(())
    }
}

/// The rows of `top`'s subtree that hold a claim.
fn holders(top: Child<'_>) -> impl Iterator<Item = Child<'_>> {
    [top].into_iter().chain(top.live_descendants()).filter(|row| row.holds_claim())
}

/// Whether `other` is `child`, or waits for it through any chain of inputs. It follows the rows that wait for `child`,
/// of which a new row has none, so a long plan is not walked again for each of its rows.
fn is_waited_for_by(child: Child<'_>, other: &Id) -> bool {
    let mut seen = HashSet::from([child.id()]);
    let mut stack = vec![child.id()];
    while let Some(id) = stack.pop() {
        stack.extend(
            lookup::dependants(child.family, id).into_iter().map(Child::id).filter(|id| seen.insert(id)),
        );
    }
    seen.contains(other)
}
