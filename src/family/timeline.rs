//! What has happened to each child, as one pass over the history tells it.
//!
//! Every question about a child's past starts here. A timeline holds the states and times, which are cheap to read, and the
//! places of the child's lines, from which the store reads whole events for the few children that need them.

use std::collections::HashMap;
use std::time::Duration;

use super::event::Action;
use crate::markdown::read::id::Id;
use crate::markdown::read::stamp::Stamp;
use crate::markdown::read::status::{State, Status};

/// A place in the history, in bytes from its start.
pub type Offset = u64;

/// The part of an event that says when it moved its row, and where to.
pub struct Move {
    pub at: Stamp,
    pub action: Action,
    /// `None` where the row was added.
    pub from: Option<State>,
    pub to: State,
    pub attempt: u32,
}

/// Where the latest event left a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Latest {
    pub at: Stamp,
    /// Unknown once the row has been taken out on purpose.
    pub state: State,
    pub attempt: u32,
}

impl Latest {
    pub fn after(action: &Action, at: Stamp, state: State, attempt: u32) -> Self {
        Self { at, state: if *action == Action::Merged { State::Unknown } else { state }, attempt }
    }

    pub fn is_open(&self) -> bool {
        self.state.status() == Status::Open
    }

    /// Whether `next`, which stands later in the history, also happened later. A merge by union puts one branch's lines
    /// after the other's, and clocks differ, so a step is out of date only if both its time and its direction say so.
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
    /// When its latest attempt began to run.
    pub started: Option<Stamp>,
    /// The latest of a start, a progress note and a submission.
    pub last_sign: Option<Stamp>,
    /// How long its latest attempt ran, if both its start and its end are known.
    pub time_taken: Option<Duration>,
    /// When it failed, if that was its last change of state.
    pub failed_at: Option<Stamp>,
    /// The last line that had news for a parent who waits.
    pub last_news: Option<Offset>,
    /// Each of its lines, in file order.
    pub lines: Vec<Offset>,
}

impl Timeline {
    fn before(latest: Latest) -> Self {
        Self {
            latest,
            was_added: false,
            was_closed_by_hand: false,
            started: None,
            last_sign: None,
            time_taken: None,
            failed_at: None,
            last_news: None,
            lines: Vec::new(),
        }
    }

    fn learn(&mut self, step: &Move, latest: Latest, line: Offset) {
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
        let has_begun_to_run = step.to == State::Running && step.from != Some(State::Running);
        // A child that was lost and is found running goes on with the attempt that it had.
        if has_begun_to_run && step.from != Some(State::Indeterminate) {
            self.started = self.started.max(Some(step.at));
        }
        if has_begun_to_run || matches!(step.action, Action::Progress | Action::Submit) {
            self.last_sign = self.last_sign.max(Some(step.at));
        }
        if step.to == State::Running {
            self.time_taken = None;
        } else if step.from == Some(State::Running) {
            self.time_taken = self.started.map(|started| started.age(step.at));
        }
        let has_moved = step.from != Some(step.to);
        if has_moved {
            self.failed_at = matches!(step.to, State::Failed | State::Partial).then_some(step.at);
        }
        // An acceptance or an amendment is the parent's own doing.
        let is_news = step.action != Action::Accept && (has_moved || step.action == Action::Submit);
        if is_news && !is_pending(step.to) {
            self.last_news = Some(line);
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
    /// Takes in the line at `line`. Lines come in file order.
    pub fn learn(&mut self, id: &str, step: &Move, line: Offset) {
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
