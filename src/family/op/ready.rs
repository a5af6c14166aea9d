//! Which planned rows `start --ready` need look at. A batch may ask thousands of times, so a row that was blocked is looked at
//! again only once its blocker has changed.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::guard;
use super::next::Blocker;
use super::refusal::Refusal;
use crate::family::event::Event;
use crate::family::inputs::Inputs;
use crate::family::{Child, Family};
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::status::State;

/// A row, after the places of its ancestors and itself among their siblings. These sort in the order of the tree.
type TreePosition = (Vec<usize>, Id);

/// A parent and an `owns` cell. Of the rows that share both, a claim blocks all or none.
type ClaimKey = (Option<Id>, String);

#[derive(Default)]
pub struct ReadyQueue {
    pub running: usize,
    /// Each live row's place in the tree when this was made. A row that is added later comes after its siblings.
    places: HashMap<RowIndex, usize>,
    due: BTreeSet<TreePosition>,
    /// Those held up by something that no single row's change shows. They are looked at each time.
    doubtful: Vec<TreePosition>,
    blocked_by_input: HashMap<Id, Vec<TreePosition>>,
    /// The rows that a claim has blocked stand in line, and only the first of a line is looked at.
    lines: HashMap<ClaimKey, BTreeSet<TreePosition>>,
    blocked_by_holder: HashMap<Id, HashSet<ClaimKey>>,
    /// The line from which a due row has come.
    queue_of: HashMap<Id, ClaimKey>,
}

impl ReadyQueue {
    pub fn of(family: &Family) -> Self {
        let mut candidates =
            Self { places: family.rows().map(|child| child.at).zip(0..).collect(), ..Self::default() };
        for child in family.rows() {
            candidates.running += usize::from(child.state() == State::Running);
            candidates.add(child);
        }
        candidates
    }

    fn add(&mut self, child: Child<'_>) {
        if child.state() == State::Allocated {
            let mut path: Vec<usize> = [child]
                .into_iter()
                .chain(child.ancestors())
                .map(|row| self.places.get(&row.at).copied().unwrap_or(row.at.into()))
                .collect();
            path.reverse();
            self.due.insert((path, child.id().clone()));
        }
    }

    /// Takes in a step that has neither moved a row nor changed its inputs or its claims.
    pub fn learn(&mut self, event: &Event, family: &Family) {
        self.running = (self.running + usize::from(event.to == State::Running))
            .saturating_sub(usize::from(event.from == Some(State::Running)));
        let Some(child) = family.get(&event.id) else { return };
        self.add(child);
        self.due.extend(self.blocked_by_input.remove(child.id()).into_iter().flatten());
        // A row holds its claim until all below it have ended too.
        for holder in [child].into_iter().chain(child.ancestors()) {
            for claim_key in self.blocked_by_holder.remove(holder.id()).into_iter().flatten() {
                self.advance(claim_key);
            }
        }
    }

    fn advance(&mut self, claim_key: ClaimKey) {
        if let Some(first) = self.lines.get_mut(&claim_key).and_then(BTreeSet::pop_first) {
            self.queue_of.insert(first.1.clone(), claim_key);
            self.due.insert(first);
        }
    }

    /// Begins one `start --ready`.
    pub fn begin(&mut self) {
        self.due.extend(self.doubtful.drain(..));
    }

    /// The next row that can start.
    pub fn next(&mut self, family: &Family, inputs: &Inputs<'_>) -> Option<Id> {
        while let Some(place) = self.due.pop_first() {
            let line = self.queue_of.remove(&place.1);
            let child = family
                .get(&place.1)
                .filter(|child| child.state() == State::Allocated && !child.is_doubtful());
            let readiness = child.map(|child| (child, guard::readiness(child, inputs)));
            if let Some((child, Err(Refusal::Blocked(Blocker::Claim(clash))))) = &readiness {
                let claim_key = (child.parent_id().cloned(), child.markdown(&Column::Owns).to_owned());
                self.blocked_by_holder
                    .entry(clash.holder.id().clone())
                    .or_default()
                    .insert(claim_key.clone());
                self.lines.entry(claim_key).or_default().insert(place);
                continue;
            }
            line.into_iter().for_each(|claim_key| self.advance(claim_key));
            match readiness {
                Some((_, Ok(_))) => return Some(place.1),
                Some((_, Err(Refusal::Blocked(Blocker::Input(input, _))))) => {
                    self.blocked_by_input.entry(input).or_default().push(place)
                }
                Some(_) => self.doubtful.push(place),
                None => {}
            }
        }
        None
    }
}
