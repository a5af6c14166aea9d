//! `wait`: returns once a child needs its parent.
//!
//! It polls the family's files, so it sees commands, hooks and editors alike. A reading that is missing or in doubt
//! never ends a wait. It writes nothing: a caller that must hear of each ending once passes the last wait's cursor.

pub mod cursor;
pub mod failures;
pub mod results;
mod text;
mod wave;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use serde::Serialize;

use self::cursor::WaitCursor;
use self::failures::EarlierFailure;
use self::results::{ChildResult, results};
use super::input::duration;
use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::workspace::Purpose;
use super::{Exit, Report, Request, Workspace, written};
use crate::base::advice::Advice;
use crate::base::error::Result;
use crate::base::json;
use crate::family::op::next::Next;
use crate::family::timeline::is_pending;
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;
use crate::store::sidecar::Sidecar;
use crate::store::watch::Watch;
use crate::store::{archive_path, fs};
use crate::view::life::Liveness;
use crate::view::row;
use crate::view::stuck::Stuck;
use crate::wording::next::advice;

/// The time between two looks at the files.
const PERIOD: Duration = Duration::from_millis(25);
/// The time between two looks for signs of life, each of which opens a note for each child.
const LIFE_PERIOD: Duration = Duration::from_secs(1);

/// Wait until a child is submitted, lost or closed; exit 1 on a time-out or a stuck plan
#[derive(Debug, Default, Args)]
pub struct WaitArgs {
    /// The children [default: the attached open ones]
    #[arg(value_name = "ID")]
    pub ids: Vec<Id>,
    /// Wait for each of them
    #[arg(long)]
    pub every: bool,
    /// How long to wait
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = duration)]
    pub timeout: Duration,
    /// Give what a review needs, and return once nothing runs
    #[arg(long)]
    pub results: bool,
    /// Report what has ended since the wait that gave this cursor
    #[arg(long, value_name = "CURSOR")]
    pub since: Option<WaitCursor>,
    /// Also return, with exit 1, once a watched child is stale: running with no sign of life for this long
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub stale_after: Option<Duration>,
    /// Another thread sets this to end the wait as if its time were up.
    #[arg(skip)]
    pub is_cancelled: Arc<AtomicBool>,
}

impl Command for WaitArgs {
    const USAGE: CommandUsage = CommandUsage::reading("wait --every --timeout 10m");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

/// Where the watched rows stand.
#[derive(Debug, Default, Serialize)]
pub struct WaitReport {
    pub timed_out: bool,
    pub review: Vec<Id>,
    pub closed: Vec<Id>,
    pub failed: Vec<Id>,
    #[serde(rename = "indeterminate")]
    pub lost: Vec<Id>,
    pub pending: Vec<Id>,
    /// Those of the pending rows that can never start as things stand.
    pub stuck: Stuck,
    /// Those that have been silent for too long.
    pub stale: Vec<Id>,
    /// With the results: the latest rows that had failed before the wait began.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_failures: Vec<EarlierFailure>,
    /// How many more of those there are.
    #[serde(skip)]
    pub older_failures: usize,
    /// The step to take if there is no telling whether a stale row still runs.
    #[serde(skip)]
    pub stale_advice: Advice,
    /// The command that lists all the failures.
    #[serde(skip)]
    list_failures: Advice,
    /// Whether it waited for each child, so that no ending is left for a cursor to find.
    #[serde(skip)]
    is_for_every: bool,
    /// Whether what was waited for has not come.
    #[serde(skip)]
    is_in_vain: bool,
    #[serde(serialize_with = "json::text")]
    pub cursor: WaitCursor,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub results: Option<Vec<ChildResult>>,
    /// The planned rows that could start now. They come with the results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready: Option<Vec<Id>>,
    #[serde(skip)]
    warnings: Vec<Warning>,
}

impl Request for WaitArgs {
    type Report = WaitReport;

    fn run(self, workspace: &Workspace) -> Result<WaitReport> {
        let store = workspace.family(Purpose::Use)?;
        let began = Instant::now();
        let real = fs::resolve(store.path())?;
        let mut watch = Watch::new([real.clone(), archive_path(&real), Sidecar::of(&real).queue_folder()]);
        let mut family = store.read()?;
        let watched = self.watched(&family).map_err(|error| error.in_file(store.path()))?;
        let start = self.since.clone().unwrap_or_else(|| WaitCursor::at(&family, Vec::new()));
        // These are reported too, but end no wait: they would end every later one as well.
        let closed_early = self.closed_early(&family);
        let reported: HashSet<&Id> = watched.iter().chain(&closed_early).collect();
        let mut failed = Vec::new();
        // The wait that gave the cursor has told of those that failed before it.
        if self.results && self.since.is_none() {
            let owed = family.all_rows().filter(|child| child.is_owed()).map(Child::id);
            failed = owed.filter(|id| !reported.contains(id)).cloned().collect();
        }
        let call_style = workspace.call_style(&store);
        let stuck_in = |family: &Family| Stuck::of(family, &call_style, |id| reported.contains(id));
        let mut stuck = stuck_in(&family);
        let mut end = self.end(&family, &watched, &stuck);
        let mut looked_for_life: Option<Instant> = None;
        while end.is_none() && !self.is_cancelled.load(Ordering::Relaxed) {
            if looked_for_life.is_none_or(|at| at.elapsed() >= LIFE_PERIOD) {
                looked_for_life = Some(Instant::now());
                if !self.stale(&family, &real, &watched, workspace.now()).is_empty() {
                    end = Some(WaitEnd::Stale);
                    break;
                }
            }
            let Some(left) = self.timeout.checked_sub(began.elapsed()) else { break };
            std::thread::sleep(left.min(PERIOD));
            if !watch.has_changed() {
                continue;
            }
            // A file that is missing or in doubt could hide a row, so it never ends the wait.
            if let Some(sound) = store.read().ok().filter(|family| !family.doubts().iter().any(hides_a_row)) {
                family = sound;
                stuck = stuck_in(&family);
                end = self.end(&family, &watched, &stuck);
            }
        }
        // A row that has ended meanwhile but was not watched is left for the next wait to report.
        let mut unreported = start.endings(&family);
        unreported.retain(|child| !reported.contains(child.id()));
        let cursor = WaitCursor::at(&family, unreported);
        let (earlier_failures, older_failures) = failures::latest(&family, &failed);
        let stale = self.stale(&family, &real, &watched, workspace.now());
        let first_stale = stale.first().and_then(|id| family.get(id));
        Ok(WaitReport {
            timed_out: end.is_none(),
            is_in_vain: end != Some(WaitEnd::Met),
            stale_advice: first_stale
                .map(|child| advice(&Next::FindOut, child).with_call_style(&call_style))
                .unwrap_or_default(),
            cursor,
            stuck,
            stale,
            earlier_failures,
            older_failures,
            is_for_every: self.every && self.since.is_none(),
            list_failures: call_style.call("list", "--owed"),
            ..self.report(&family, &real, [closed_early, watched].concat())
        })
    }
}

/// Why a wait returns before its time is up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum WaitEnd {
    /// What it waited for has come.
    Met,
    Stuck,
    Stale,
}

impl WaitArgs {
    /// The ids to wait for: those that were named, or else the attached open rows. A doubt that could hide a row is an
    /// error.
    fn watched(&self, family: &Family) -> Result<Vec<Id>> {
        let verdict = family.verdict();
        if let Some(doubt) = verdict.doubts.iter().find(|doubt| verdict.open.is_empty() || hides_a_row(doubt))
        {
            return Err(doubt.to_error());
        }
        let named = self.ids.iter().map(|id| family.require(id)).collect::<Result<Vec<_>>>()?;
        let mut children = if named.is_empty() { verdict.open } else { named };
        if let Some(since) = &self.since {
            children.retain(|child| is_pending(child.state()));
            let endings = since.endings(family).into_iter();
            children.extend(endings.filter(|child| self.ids.is_empty() || self.ids.contains(child.id())));
        }
        let mut seen = HashSet::new();
        Ok(children.into_iter().map(Child::id).filter(|id| seen.insert(*id)).cloned().collect())
    }

    /// The children whose results a wait for a whole wave gives, although they closed before it began.
    fn closed_early(&self, family: &Family) -> Vec<Id> {
        let is_for_a_wave = self.every && self.results && self.ids.is_empty() && self.since.is_none();
        if is_for_a_wave { row::ids(&wave::closed_in_latest_wave(family)) } else { Vec::new() }
    }

    /// The `watched` rows that are running and have given no sign of life for `--stale-after`.
    fn stale(&self, family: &Family, real: &Path, watched: &[Id], now: Timestamp) -> Vec<Id> {
        let Some(limit) = self.stale_after else { return Vec::new() };
        let sidecar = Sidecar::existing(real);
        let running =
            watched.iter().filter_map(|id| family.get(id)).filter(|child| child.state() == State::Running);
        let silent = running.filter(|&child| {
            Liveness::of(child, sidecar.as_ref()).is_some_and(|life| life.is_stale(now, limit))
        });
        silent.map(|child| child.id().clone()).collect()
    }

    /// Why the wait can return now, or `None` if it must go on.
    fn end(&self, family: &Family, watched: &[Id], stuck: &Stuck) -> Option<WaitEnd> {
        let states: Vec<State> =
            watched.iter().map(|id| family.get(id).map_or(State::Unknown, Child::state)).collect();
        let pending = states.iter().filter(|&&state| is_pending(state)).count();
        let is_idle = !states.iter().any(|state| matches!(state, State::Running | State::Unknown));
        let is_stuck = stuck.ids().count() == pending;
        let has_news = pending < watched.len();
        // With `--results`, the parent must act once nothing runs: it has results to review, or planned rows to start.
        let needs_parent = self.results && is_idle && (has_news || !is_stuck);
        if pending == 0 || (has_news && !self.every) || needs_parent {
            Some(WaitEnd::Met)
        } else if is_stuck {
            Some(WaitEnd::Stuck)
        } else {
            None
        }
    }

    /// A report with the `watched` rows sorted by state, and with their results if those were asked for.
    fn report(&self, family: &Family, real: &Path, watched: Vec<Id>) -> WaitReport {
        let mut waited = WaitReport::default();
        if self.results {
            let ended =
                watched.iter().filter_map(|id| family.get(id)).filter(|child| !is_pending(child.state()));
            waited.results = Some(results(&ended.collect::<Vec<_>>(), real, &mut waited.warnings));
            waited.ready = Some(written::ready(family, real));
        }
        for id in watched {
            match family.get(&id).map(Child::state) {
                Some(State::Submitted) => waited.review.push(id),
                Some(State::Accepted) => waited.closed.push(id),
                Some(State::Failed | State::Partial | State::Cancelled) => waited.failed.push(id),
                Some(State::Indeterminate) => waited.lost.push(id),
                Some(State::Allocated | State::Running | State::Unknown) | None => waited.pending.push(id),
            }
        }
        waited
    }
}

impl Report for WaitReport {
    fn exit(&self) -> Exit {
        if self.is_in_vain { Exit::No } else { Exit::Done }
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// Every doubt could hide a row, except that of a closed child which the host still runs.
fn hides_a_row(doubt: &Doubt) -> bool {
    doubt.cause != DoubtCause::StillRunning
}
