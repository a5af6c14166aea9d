//! `ps --follow`: each change of a child's state from now on.
//!
//! The history gives the steps between two looks, however quick. The file gives those that were made by hand.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use serde::Serialize;

use super::scope;
use super::scope::is_narrowed;
use crate::base::error::Result;
use crate::base::json;
use crate::base::text::{one_line, shorten};
use crate::command::{Request, Workspace};
use crate::family::event::{Action, Event, state_named};
use crate::family::timeline::Offset;
use crate::family::verdict::Answer;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;
use crate::render::{Output, Render, Terminal};
use crate::store::history;
use crate::store::index::{Freshness, Location};
use crate::store::watch::Watch;
use crate::view::snapshot::Snapshot;

/// A child that has changed its state, or a family that has come into doubt or out of it.
#[derive(Debug, Serialize)]
pub struct Transition {
    pub thread: Option<String>,
    /// `None` where the change is the family's, and `from` and `to` are verdicts.
    pub id: Option<Id>,
    /// `None` where the row is new.
    pub from: Option<&'static str>,
    /// `None` where an open row has left the file.
    pub to: Option<&'static str>,
    #[serde(serialize_with = "json::text")]
    pub at: Timestamp,
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub title: Option<String>,
    pub brief: Option<String>,
    pub result: Option<String>,
}

impl Render for Transition {
    fn render(&self, _: Terminal) -> Output {
        let family = self.title.as_ref().or(self.thread.as_ref());
        let mut line = family.map_or_else(|| self.path.display().to_string(), |name| shorten(name, 80));
        let word = |name| state_named(name).word();
        line += &match (&self.id, self.from, self.to) {
            (None, _, Some("unknown")) => ": cannot tell".to_owned(),
            (None, ..) => ": no longer in doubt".to_owned(),
            (Some(id), Some(from), Some(to)) => format!(": {id} {} → {}", word(from), word(to)),
            (Some(id), None, Some(to)) => format!(": {id} {}", word(to)),
            (Some(id), _, None) => format!(": {id} is no longer in the file"),
        };
        if let Some(brief) = &self.brief {
            line += &format!(" ({})", shorten(brief, 60));
        }
        if let Some(result) = &self.result {
            line += &format!(": {}", shorten(result, 160));
        }
        let mut output = Output::default();
        output.line(one_line(&line));
        output
    }
}

/// The request to start following. The families as they are now are the baseline, and only later changes are reported.
pub struct Follow {
    pub everywhere: bool,
}

/// Reports the changes to the followed families each time that it is asked.
pub struct Follower {
    workspace: Workspace,
    everywhere: bool,
    families: HashMap<PathBuf, FollowedFamily>,
}

/// What has been reported of one family so far.
struct FollowedFamily {
    location: Location,
    states: BTreeMap<Id, State>,
    answer: Option<Answer>,
    /// How far the history has been gone through.
    history_end: Offset,
    watch: Watch,
}

impl Request for Follow {
    type Report = Follower;

    fn run(self, workspace: &Workspace) -> Result<Follower> {
        let mut follower =
            Follower { workspace: workspace.clone(), everywhere: self.everywhere, families: HashMap::new() };
        let locations = if is_narrowed(workspace) {
            vec![scope::current(workspace)?]
        } else {
            scope::index(workspace, self.everywhere, Freshness::Now)
        };
        for location in locations {
            let mut followed = FollowedFamily::new(&location);
            followed.watch.has_changed();
            followed.history_end = history::length(&location.real());
            followed.compare(
                &scope::read(workspace, &location, None).transpose(),
                &HashSet::new(),
                workspace.now(),
            );
            follower.families.insert(location.path().to_owned(), followed);
        }
        Ok(follower)
    }
}

impl Follower {
    /// The changes since the last call, oldest first.
    pub fn changes(&mut self) -> Result<Vec<Transition>> {
        // A name such as `@last` goes on meaning the family that it meant at the start.
        let locations = if is_narrowed(&self.workspace) {
            Vec::new()
        } else {
            scope::index(&self.workspace, self.everywhere, Freshness::Recent)
        };
        for location in locations {
            if !self.families.contains_key(location.path()) {
                self.families.insert(location.path().to_owned(), FollowedFamily::new(&location));
            }
        }
        let mut changes = Vec::new();
        for followed in self.families.values_mut() {
            if followed.watch.has_changed() {
                followed.catch_up(&self.workspace, &mut changes);
            }
        }
        changes.sort_by_key(|change| change.at.seconds());
        Ok(changes)
    }
}

impl FollowedFamily {
    fn new(location: &Location) -> Self {
        let watch = Watch::of_family(location.path());
        Self { location: location.clone(), states: BTreeMap::new(), answer: None, history_end: 0, watch }
    }

    /// Adds to `changes` all that has happened to this family since the last look.
    fn catch_up(&mut self, workspace: &Workspace, changes: &mut Vec<Transition>) {
        let reading = scope::read(workspace, &self.location, None).transpose();
        let snapshot = reading.as_ref().ok().and_then(Option::as_ref);
        if self.watch.may_be_mid_save(snapshot.is_none_or(|snapshot| snapshot.family.document.is_blank())) {
            return;
        }
        // The history is written just before the file, so a row with new events is compared at the next look.
        let mut just_moved = HashSet::new();
        for event in self.new_events() {
            if event.action == Action::Merged {
                self.states.remove(&event.id);
            } else if event.from == self.states.get(&event.id).copied() && event.from != Some(event.to) {
                let mut change = self.of_row(snapshot, &event.id, event.from, Some(event.to), event.at);
                if let Some(text) = event.details.get("text").and_then(|text| text.as_str()) {
                    change.result = Some(text.to_owned());
                }
                changes.push(change);
                self.states.insert(event.id.clone(), event.to);
                just_moved.insert(event.id);
            }
        }
        changes.extend(self.compare(&reading, &just_moved, workspace.now()));
        if !just_moved.is_empty() {
            self.watch.look_again();
        }
    }

    /// The events that have been added to the history since the last look.
    fn new_events(&mut self) -> Vec<Event> {
        let real = self.location.real();
        let timelines = history::timelines(&real, self.history_end..history::WHOLE.end, |_| true);
        self.history_end = timelines.end;
        let mut events = Vec::new();
        history::for_each_event(&real, timelines.rows.values(), |_, event| events.push(event));
        events
    }

    /// The differences between `reading` and what has been reported, apart from the rows in `skipped`. They then count
    /// as reported.
    fn compare(
        &mut self,
        reading: &Result<Option<Snapshot>>,
        skipped: &HashSet<Id>,
        now: Timestamp,
    ) -> Vec<Transition> {
        let snapshot = reading.as_ref().ok().and_then(Option::as_ref);
        let answer = match reading {
            Ok(snapshot) => snapshot.as_ref().map(|snapshot| snapshot.gate().answer()),
            Err(_) => Some(Answer::Unknown),
        };
        let mut changes = Vec::new();
        let is_in_doubt = answer == Some(Answer::Unknown);
        if is_in_doubt != (self.answer == Some(Answer::Unknown)) {
            let why = match reading {
                Ok(_) => snapshot.and_then(|snapshot| snapshot.warnings().first().map(ToString::to_string)),
                Err(error) => Some(error.to_string()),
            };
            let from = self.answer.map(Answer::name);
            let to = answer.map(Answer::name);
            changes.push(Transition { from, to, result: why, ..self.of_family(snapshot, now) });
        }
        self.answer = answer;
        let mut states = BTreeMap::new();
        if let Some(family) = snapshot.map(|snapshot| &snapshot.family) {
            let rows = family.all_rows().filter(|&child| family.get(child.id()) == Some(child));
            states.extend(rows.map(|child| (child.id().clone(), child.state())));
        }
        for (id, &state) in states.iter().filter(|(id, _)| !skipped.contains(*id)) {
            let before = self.states.insert(id.clone(), state);
            if before != Some(state) {
                changes.push(self.of_row(snapshot, id, before, Some(state), now));
            }
        }
        // While there is a doubt, a missing row may only be unreadable, so it is not reported as gone.
        if !is_in_doubt {
            let has_left = |id: &Id, _: &mut State| !states.contains_key(id) && !skipped.contains(id);
            let left: Vec<(Id, State)> = self.states.extract_if(.., has_left).collect();
            for (id, state) in left.into_iter().filter(|(_, state)| !state.status().is_closed()) {
                changes.push(self.of_row(snapshot, &id, Some(state), None, now));
            }
        }
        changes
    }

    /// A transition that names only this family. Callers fill in the rest.
    fn of_family(&self, snapshot: Option<&Snapshot>, at: Timestamp) -> Transition {
        Transition {
            thread: self.location.thread.clone(),
            id: None,
            from: None,
            to: None,
            at,
            path: self.location.path().to_owned(),
            title: snapshot.and_then(|snapshot| snapshot.family.title()).map(String::from),
            brief: None,
            result: None,
        }
    }

    /// The transition of the row `id`. It has the row's result only if the row is still in the state `to`.
    fn of_row(
        &self,
        snapshot: Option<&Snapshot>,
        id: &Id,
        from: Option<State>,
        to: Option<State>,
        at: Timestamp,
    ) -> Transition {
        let child = snapshot.and_then(|snapshot| snapshot.family.get(id));
        Transition {
            id: Some(id.clone()),
            from: from.map(State::name),
            to: to.map(State::name),
            brief: child.map(|child| child.brief().into_owned()),
            result: child
                .filter(|child| Some(child.state()) == to)
                .and_then(|child| child.result())
                .map(String::from),
            ..self.of_family(snapshot, at)
        }
    }
}
