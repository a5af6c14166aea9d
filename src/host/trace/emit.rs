//! `trace emit`: records one event, first in the family and then in the run file of the `subagent-trace` script.
//!
//! An event that is sent twice counts once, so a command that was cut off between the two saves can be run again.

use serde_json::{Value, json};

use super::event::TraceEvent;
use super::failure::{TraceError, TraceResult};
use super::flags::TraceFlags;
use super::kind::{TraceEnding, TraceEventKind};
use super::run_file::TraceRun;
use super::{entries, inbox, rows};
use crate::base::text::shorten;
use crate::family::Family;
use crate::family::op::Op;
use crate::family::op::arguments::Setup;
use crate::host::json_file::Object;
use crate::markdown::read::status::State;
use crate::store::Store;
use crate::store::fs::lock::Lock;

/// An event that is fit to record, and its run.
pub struct Emit<'a> {
    pub run: TraceRun,
    event: TraceEvent<'a>,
    notify_on_fail: bool,
}

/// How an event stands to what is known of its child.
enum EventStanding {
    New,
    /// A spawn that comes after the ending of the attempt that it began.
    LateSpawn,
    NextAttempt,
    /// A second spawn or a second ending of one attempt, with the warning for it.
    Repeat(String),
}

impl<'a> Emit<'a> {
    /// Checks `flags` in the script's order, so that a call with two mistakes fails with the same code as there.
    pub fn new(flags: &'a TraceFlags<'a>) -> TraceResult<Self> {
        if !matches!(flags.get("gate"), Some("agent" | "user" | "mission")) {
            return Err(TraceError::new(
                "workflow_gate_required",
                "emit needs --gate agent, user or mission",
            ));
        }
        let kind = TraceEventKind::of_flag(flags.get("event"))?;
        let run = TraceRun::find(flags, "no_active_run")?;
        Ok(Self { run, event: TraceEvent::new(kind, flags)?, notify_on_fail: flags.is_set("notify-on-fail") })
    }

    /// Records the event in the run and in the family at `store`, and gives the script's reply.
    pub fn record(&self, store: &Store) -> TraceResult<Value> {
        let Self { run, event, .. } = self;
        let _lock = Lock::acquire(&run.path, store.lock_timeout())?;
        let mut contents = run.read()?;
        let now = store.now();
        let recorded = event.json(&run.id, &now.to_the_millisecond());
        let novelty = self.novelty(&contents.object, store)?;
        let is_repeat = matches!(novelty, EventStanding::Repeat(_));
        if !is_repeat {
            entries::record(
                &mut contents.object,
                event,
                &recorded,
                matches!(novelty, EventStanding::NextAttempt),
            )
            .map_err(|error| run.invalid(error))?;
        }

        // The family is saved first and takes an event twice without harm, so running the command again repairs
        // a crash between the two saves.
        let update = store.update(|family| {
            let mut ops = Vec::new();
            if family.document.is_blank() && store.name() == run.thread() && run.thread() != run.id {
                ops.push(Op::Init(Setup { title: Some(shorten(&run.id, 80).parse()?), ..Setup::default() }));
            }
            ops.extend(rows::catch_up(family, &contents.object));
            if !(is_repeat && self.state_in(family) == Some(State::Submitted)) {
                ops.extend(rows::follow(event, matches!(novelty, EventStanding::LateSpawn)));
            }
            Ok(ops)
        })?;

        let mut reply = json!({"ok": true, "action": "emit", "event": recorded, "run_id": run.id});
        if !is_repeat && !store.is_dry() {
            if self.notify_on_fail && event.ending == Some(TraceEnding::Failed) {
                let message = inbox::notify(&run.id, &contents.object, event, now)?;
                reply["inbox_notified"] = message.path.to_string_lossy().into();
                reply["inbox_message_id"] = message.id.into();
            }
            run.save(&contents)?;
        }
        let mut warnings = update.warnings();
        if let EventStanding::Repeat(warning) = novelty {
            warnings.insert(0, warning);
        }
        if !warnings.is_empty() {
            reply["warning"] = warnings.join("; ").into();
        }
        Ok(reply)
    }

    /// How the event stands to what the `run` file, and the family in `store`, have of its child.
    fn novelty(&self, run: &Object, store: &Store) -> TraceResult<EventStanding> {
        let TraceEvent { id, kind, .. } = self.event;
        let Some(child) = entries::children(run).into_iter().find(|child| child.id == id) else {
            return Ok(EventStanding::New);
        };
        Ok(match (kind, child.role, child.ending) {
            (TraceEventKind::Spawned, None, Some(_)) => EventStanding::LateSpawn,
            (TraceEventKind::Spawned, Some(_), Some(_)) => EventStanding::NextAttempt,
            // A command or a hand edit may have ended the child, of which the run file knows nothing.
            (TraceEventKind::Spawned, Some(_), None) => match self.state_in(&store.load()?.family) {
                Some(state) if state == State::Submitted || state.status().is_closed() => {
                    EventStanding::NextAttempt
                }
                _ => EventStanding::Repeat(format!("{id} was spawned already")),
            },
            (TraceEventKind::Completed | TraceEventKind::Cancelled, _, Some(first)) => EventStanding::Repeat(
                format!("{id} has ended already, as {}, and the run file keeps that", first.word()),
            ),
            _ => EventStanding::New,
        })
    }

    /// The state of the event's child in `family`, if it has a row.
    fn state_in(&self, family: &Family) -> Option<State> {
        Some(rows::row(family, self.event.id)?.state())
    }
}
