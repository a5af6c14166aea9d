//! `ReadyQueue` picks the planned rows for `start --ready`, in tree order.
//!
//! A batch may run `start --ready` thousands of times. To keep that linear, a row that was found blocked is put
//! aside, and is checked again only when the row that blocked it changes.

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

/// A row's id, after the sibling positions of its ancestors and itself. These sort in tree order.
type TreePosition = (Vec<usize>, Id);

/// A parent and an `owns` cell. A claim that blocks one row with this key blocks them all.
type ClaimKey = (Option<Id>, String);

/// The planned rows, sorted by what they wait for.
#[derive(Default)]
pub struct ReadyQueue {
    /// How many rows are running, for `--max-running`.
    pub running: usize,
    /// Each live row's place in the tree when this was made. A row that is added later comes after its siblings.
    places: HashMap<RowIndex, usize>,
    /// The rows to check next.
    due: BTreeSet<TreePosition>,
    /// The rows that are held up by something that no event would announce. They are checked at every `start
    /// --ready`.
    doubtful: Vec<TreePosition>,
    /// The rows that wait for an input, by that input's id.
    blocked_by_input: HashMap<Id, Vec<TreePosition>>,
    /// The rows that a claim has blocked, in a queue for each key. Only the first of a queue is checked.
    claim_queues: HashMap<ClaimKey, BTreeSet<TreePosition>>,
    /// The queues that each holder of a claim is blocking.
    blocked_by_holder: HashMap<Id, HashSet<ClaimKey>>,
    /// For a due row that came from a queue, that queue's key.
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

    /// Wakes the rows that `event` may have unblocked. The event must not have changed a row's parent, inputs or
    /// claims.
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

    /// Makes the first row in the queue `claim_key` due.
    fn advance(&mut self, claim_key: ClaimKey) {
        if let Some(first) = self.claim_queues.get_mut(&claim_key).and_then(BTreeSet::pop_first) {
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
            let queue = self.queue_of.remove(&place.1);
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
                self.claim_queues.entry(claim_key).or_default().insert(place);
                continue;
            }
            // No claim blocks this row, so the next one in its queue gets a turn.
            if let Some(claim_key) = queue {
                self.advance(claim_key);
            }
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
