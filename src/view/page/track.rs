//! A child's attempts over time. The history gives the times, and the row has the last word: a hand edit leaves no
//! event, so whatever the events do not account for is inferred from the row and marked as such.

use std::time::Duration;

use crate::family::Child;
use crate::family::event::{Action, Event};
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;

#[derive(Debug)]
pub struct AttemptLane {
    pub number: u32,
    /// Its states in turn. There is at least one, and only the last can be a closed state.
    pub stretches: Vec<StateSpan>,
}

/// The time spent in one state. A closed state takes none.
#[derive(Debug)]
pub struct StateSpan {
    pub state: State,
    pub from: Timestamp,
    pub to: Timestamp,
    /// Whether no event tells when the state began, so that `from` is only the earliest that it can have been.
    pub is_inferred: bool,
}

impl AttemptLane {
    /// How long it has been running. There is no answer if it never ran, or if nothing tells when it ended.
    pub fn duration(&self) -> Option<Duration> {
        if self.stretches.last().is_some_and(|last| last.is_ending() && last.is_inferred) {
            return None;
        }
        let runs = self.stretches.iter().filter(|stretch| stretch.state == State::Running);
        runs.map(|run| run.from.age(run.to)).reduce(Duration::saturating_add)
    }
}

impl StateSpan {
    pub fn is_ending(&self) -> bool {
        self.state.status().is_closed()
    }
}

/// The attempts of `child`, from its events, oldest first. There are none if neither they nor the row give a time.
pub fn attempts(child: Child<'_>, events: &[Event], now: Timestamp) -> Vec<AttemptLane> {
    let mut track = LaneBuilder::default();
    for event in events {
        let at = event.at;
        let to = event.to;
        let number = event.attempt.max(1);
        match (event.from, track.latest()) {
            // The event added the row, so any earlier events are of a deleted row that had the same id.
            (None, _) => track = LaneBuilder::default(),
            // If the lane is not in the state that the event starts from, a hand edit moved the row in between.
            (Some(from), Some((earlier, since))) => track.infer(earlier, from, since),
            // The history begins in the middle of the child's life, so the state before this event is inferred.
            (Some(from), None) => {
                // The event of a `revise` or a `retry` has the new attempt's number, but leaves the attempt before it.
                let is_rerun =
                    to == State::Running && (from == State::Submitted || from.status().is_closed());
                let earlier = if is_rerun { (number - 1).max(1) } else { number };
                track.infer(earlier, from, child.spawned_at().map_or(at, |spawned| spawned.min(at)));
            }
        }
        // A hook or an import may notice a loss months later. The child was then lost from the last that was heard of it.
        // The `lost` command is another matter: its caller says that contact is lost now.
        let is_noticed_late =
            to == State::Indeterminate && event.from == Some(State::Running) && event.action != Action::Lost;
        let at = match track.latest() {
            Some((_, last_heard)) if is_noticed_late => last_heard,
            _ => at,
        };
        track.last_until(at);
        track.enter(number, StateSpan { state: to, from: at, to: at, is_inferred: false });
    }
    if let Some(since) = track.latest().map(|(_, since)| since).or(child.spawned_at()) {
        track.infer(child.attempt(), child.state(), since);
        track.last_until(now);
    }
    if let Some(spawned) = child.spawned_at() {
        track.begin_at(spawned);
    }
    track.0
}

#[derive(Default)]
struct LaneBuilder(Vec<AttemptLane>);

impl LaneBuilder {
    /// The latest attempt's number, and the latest time that is known.
    fn latest(&self) -> Option<(u32, Timestamp)> {
        let attempt = self.0.last()?;
        Some((attempt.number, attempt.stretches.last()?.to))
    }

    fn infer(&mut self, number: u32, state: State, since: Timestamp) {
        self.enter(number, StateSpan { state, from: since, to: since, is_inferred: true });
    }

    /// Adds `stretch` to the attempt `number`, unless that attempt is in its state already.
    fn enter(&mut self, number: u32, stretch: StateSpan) {
        let Some(attempt) = self.0.last_mut().filter(|attempt| attempt.number == number) else {
            self.0.push(AttemptLane { number, stretches: vec![stretch] });
            return;
        };
        if attempt.stretches.last().is_some_and(|last| last.state == stretch.state) {
            return;
        }
        // An attempt that was reopened or amended no longer has its first ending.
        attempt.stretches.pop_if(|last| last.is_ending());
        attempt.stretches.push(stretch);
    }

    /// Lets the latest state last until `at`, if it is an open one.
    fn last_until(&mut self, at: Timestamp) {
        let last = self.0.last_mut().and_then(|attempt| attempt.stretches.last_mut());
        if let Some(last) = last.filter(|last| !last.is_ending()) {
            last.to = last.to.max(at);
        }
    }

    /// Follows the row's `spawned_at`, which a person may have corrected.
    fn begin_at(&mut self, spawned: Timestamp) {
        let first = self.0.first_mut().and_then(|attempt| attempt.stretches.first_mut());
        if let Some(first) = first.filter(|first| !first.is_ending() && spawned < first.to) {
            first.from = spawned;
        }
    }
}
