//! The planned rows that can never start as things stand, because work that they wait for has ended badly, or they wait for each other.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::next::{Blocker, blockers, break_cycle, step_call};
use super::transition::{RELEASE, RETRY};
use crate::base::advice::{Advice, Call};
use crate::base::text::some_of;
use crate::family::claims::{ClaimIndex, Claims};
use crate::family::{Child, Family, cycles};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};

/// The rows that one thing holds up, directly or through others of them.
#[derive(Debug, Clone)]
pub struct Blockage {
    pub rows: Vec<Id>,
    /// The cause, and the steps that would free them.
    pub advice: Advice,
}

/// Each stuck row is in one of them.
pub fn blockages(family: &Family) -> Vec<Blockage> {
    // Any other claim ends by itself, and there may be thousands of those for each row.
    let of_failed_rows = ClaimIndex::of(family.rows().filter(|child| child.status() == Status::ClosedFailed));
    let claims = Claims::among(family, &of_failed_rows);
    let mut by_cause: BTreeMap<(Id, bool), Blockage> = BTreeMap::new();
    let mut waiting: HashMap<Id, Vec<&Id>> = HashMap::new();
    let mut placed = HashSet::new();
    for cycle in planned_cycles(family) {
        let rows: Vec<Id> = cycle.iter().map(|row| row.id().clone()).collect();
        let cause = match rows.as_slice() {
            [only] => format!("{only} waits for itself, so "),
            _ => format!("{} wait for each other, so ", some_of(&rows)),
        };
        placed.extend(cycle.iter().map(|row| row.id()));
        let advice = Advice::words(cause).then(break_cycle(cycle[0]));
        by_cause.insert((cycle[0].id().clone(), false), Blockage { rows, advice });
    }
    for child in
        family.rows().filter(|child| child.state() == State::Allocated && !placed.contains(child.id()))
    {
        let Some((blocker, advice)) =
            blockers(child, &claims).find_map(|blocker| way_round(&blocker).map(|advice| (blocker, advice)))
        else {
            child.inputs().into_iter().for_each(|input| waiting.entry(input).or_default().push(child.id()));
            continue;
        };
        let cause = (blocker.id().clone(), matches!(blocker, Blocker::Claim(_)));
        by_cause.entry(cause).or_insert(Blockage { rows: Vec::new(), advice }).rows.push(child.id().clone());
    }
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

/// The cycles of inputs in which no row has started, so that none ever will.
pub fn planned_cycles(family: &Family) -> Vec<Vec<Child<'_>>> {
    cycles::among(family.rows().filter(|child| child.state() == State::Allocated))
}

/// What would remove `blocker`, if waiting never will.
fn way_round(blocker: &Blocker<'_>) -> Option<Advice> {
    let retry = |child: Child<'_>, words: String| Advice::words(words).call(step_call(&RETRY, child));
    let advice = match blocker {
        Blocker::Input(id, None) => Advice::words(format!("the input {id} has no row, so plan it")),
        Blocker::Input(id, Some(input)) if input.status() == Status::ClosedFailed && input.is_dismissed() => {
            let words = format!("the input {id} is dismissed, so name another with ");
            Advice::words(words).call(Call::new("update", "ID --set after=IDS"))
        }
        Blocker::Input(id, Some(input)) if input.status() == Status::ClosedFailed => {
            retry(*input, format!("the input {id} is {}, so ", input.state()))
        }
        Blocker::Claim(clash)
            if clash.holder.status() == Status::ClosedFailed && !clash.holder.is_dismissed() =>
        {
            let words =
                format!("{} is {} and holds {}, so ", clash.holder.id(), clash.holder.state(), clash.path);
            retry(clash.holder, words).and(" or ").call(step_call(&RELEASE, clash.holder))
        }
        _ => return None,
    };
    Some(advice.and(", or else `cancel` what is stuck"))
}
