//! What has happened to each child, as one pass over the history tells it.
//!
//! Every question about a child's past starts here. A timeline holds the states and times, which are cheap to read, and the
//! places of the child's lines, from which the store reads whole events for the few children that need them.

use std::collections::HashMap;
use std::time::Duration;

use super::event::Action;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::timestamp::Timestamp;

/// A place in the history, in bytes from its start.
pub type Offset = u64;

/// The part of an event that says when it moved its row, and where to.
pub struct StateChange {
    pub at: Timestamp,
    pub action: Action,
    /// `None` where the row was added.
    pub from: Option<State>,
    pub to: State,
    pub attempt: u32,
}

/// Where the latest event left a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Latest {
    pub at: Timestamp,
    /// Unknown once the row has been taken out on purpose.
    pub state: State,
    pub attempt: u32,
}

impl Latest {
    /// Where an event with this `action` leaves its row.
    pub fn after(action: &Action, at: Timestamp, state: State, attempt: u32) -> Self {
        Self { at, state: if *action == Action::Merged { State::Unknown } else { state }, attempt }
    }

    pub fn is_open(&self) -> bool {
        self.state.status() == Status::Open
    }

    /// Whether `next`, which comes later in the history file, also happened later.
    ///
    /// A union merge puts one branch's lines after the other's, and clocks differ. So a step counts as out of date
    /// only if it has an earlier time and also goes backwards, to an earlier attempt or from closed to open.
    pub fn is_followed_by(&self, next: &Self) -> bool {
        let reopens = self.state.status().is_closed() && !next.state.status().is_closed();
        next.at >= self.at || !(next.attempt < self.attempt || (next.attempt == self.attempt && reopens))
    }
}

/// The past of one id.
#[derive(Debug, Clone)]
pub struct Timeline {
    pub latest: Latest,
    /// Whether a command or a hook added the row, and not a person.
    pub was_added: bool,
    /// Whether a write has ever found the row closed by a person.
    pub was_closed_by_hand: bool,
    /// When it last began to run, or was found running after it had been lost.
    pub running_since: Option<Timestamp>,
    /// The line that last set it running, and the line that ended that run if one has.
    pub last_run: Option<(Offset, Option<Offset>)>,
    /// Whether its last step was `accept`, so that its parent has read its result.
    pub is_reviewed: bool,
    /// The latest of a start, a progress note and a submission.
    pub last_sign: Option<Timestamp>,
    /// How long its latest attempt has been running, not counting a run that is still going on.
    pub time_at_work: Option<Duration>,
    /// When it failed, if that was its last change of state.
    pub failed_at: Option<Timestamp>,
    /// The last line that a waiting parent should hear of: a submission, an ending or a loss of contact.
    pub last_update_for_parent: Option<Offset>,
    /// Each of its lines, in file order.
    pub lines: Vec<Offset>,
}

impl Timeline {
    fn before(latest: Latest) -> Self {
        Self {
            latest,
            was_added: false,
            was_closed_by_hand: false,
            running_since: None,
            last_run: None,
            is_reviewed: false,
            last_sign: None,
            time_at_work: None,
            failed_at: None,
            last_update_for_parent: None,
            lines: Vec::new(),
        }
    }

    /// Updates the timeline with `step`, which is at the offset `line` and leaves the row at `latest`.
    fn learn(&mut self, step: &StateChange, latest: Latest, line: Offset) {
        self.lines.push(line);
        self.was_closed_by_hand |= step.action == Action::Seen;
        if self.latest.is_followed_by(&latest) {
            self.latest = latest;
            self.was_added |= step.from.is_none();
        }
        // Such a line only says that a person closed the row at some earlier time.
        if step.action == Action::Seen {
            return;
        }
        self.is_reviewed = step.action == Action::Accept;
        self.count_time(step, line);
        let has_moved = step.from != Some(step.to);
        if has_moved {
            self.failed_at = matches!(step.to, State::Failed | State::Partial).then_some(step.at);
        }
        // An acceptance or an amendment is the parent's own doing.
        let concerns_parent = step.action != Action::Accept && (has_moved || step.action == Action::Submit);
        if concerns_parent && !is_pending(step.to) {
            self.last_update_for_parent = Some(line);
        }
    }

    /// Takes in what `step`, which is on `line`, says of when the child ran and when it gave a sign of life.
    fn count_time(&mut self, step: &StateChange, line: Offset) {
        let was_running = step.from == Some(State::Running);
        let is_running = step.to == State::Running;
        if is_running && !was_running {
            // A child that was lost and is found running goes on with the attempt that it had.
            if step.from != Some(State::Indeterminate) {
                self.time_at_work = None;
            }
            self.running_since = self.running_since.max(Some(step.at));
            self.last_sign = self.last_sign.max(Some(step.at));
            self.last_run = Some((line, None));
        } else if was_running && !is_running {
            // A hook or an import may notice a loss months later, so such a run ended with its last sign of life.
            let is_noticed_late = step.to == State::Indeterminate && step.action != Action::Lost;
            let end = if is_noticed_late { self.last_sign } else { Some(step.at) };
            if let Some((start, end)) = self.running_since.zip(end)
                && !(is_noticed_late && end <= start)
            {
                self.time_at_work = Some(self.time_at_work.unwrap_or_default() + start.age(end));
            }
            self.last_run = self.last_run.map(|(start, _)| (start, Some(line)));
        }
        if matches!(step.action, Action::Progress | Action::Submit) {
            self.last_sign = self.last_sign.max(Some(step.at));
        }
    }
}

/// Whether a row in this state has nothing for its parent yet.
pub fn is_pending(state: State) -> bool {
    matches!(state, State::Allocated | State::Running | State::Unknown)
}

/// The timeline of each id in a part of the history.
#[derive(Debug, Clone, Default)]
pub struct Timelines {
    pub rows: HashMap<Id, Timeline>,
    /// Where that part ends.
    pub end: Offset,
}

impl Timelines {
    /// Adds `step`, at the offset `line`, to the timeline of `id`. Lines must come in file order.
    pub fn learn(&mut self, id: &str, step: &StateChange, line: Offset) {
        let latest = Latest::after(&step.action, step.at, step.to, step.attempt);
        let timeline = match self.rows.get_mut(id) {
            Some(timeline) => timeline,
            None => self.rows.entry(id.into()).or_insert(Timeline::before(latest)),
        };
        timeline.learn(step, latest, line);
    }

    /// The timelines of those of `ids` that have one.
    pub fn of<'a>(&self, ids: impl IntoIterator<Item = &'a Id>) -> Vec<&Timeline> {
        ids.into_iter().filter_map(|id| self.rows.get(id)).collect()
    }
}
