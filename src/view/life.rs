//! When a family, and each of its open children, last gave a sign of life.
//!
//! A sign is something that a child or a person did. It is looked for when a reader asks, so it costs a hook nothing.

use std::time::Duration;

use super::receipts::transcript_files;
use crate::family::Child;
use crate::host;
use crate::host::transcript;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;
use crate::store::Loaded;
use crate::store::sidecar::Sidecar;

/// The last sign of life in a family: a change to it, an event, a report that waits in its queue, or a sign
/// from a child that is open, or that a host lists as running.
pub fn last_sign(loaded: &Loaded) -> Option<Timestamp> {
    let family = &loaded.family;
    let in_history = family.witnesses.timelines.rows.values().map(|timeline| timeline.latest.at).max();
    let beside = loaded.sidecar.as_ref().and_then(|sidecar| {
        let queued =
            sidecar.queued_files().into_iter().map(|file| Timestamp::of_file(&file.metadata().ok()?));
        let at_work = family
            .all_rows()
            .filter(|child| child.is_open() || family.witnesses.listed.contains_key(child.id()));
        queued.chain(at_work.map(|child| last_written(sidecar, child))).max()?
    });
    loaded.last_change().max(in_history).max(beside)
}

/// The last sign of life of one child, open or closed. The ending of a closed one counts, but a loss of contact does not.
pub fn last_sign_of_row(child: Child<'_>, sidecar: Option<&Sidecar>) -> Option<Timestamp> {
    if let Some(life) = Liveness::of(child, sidecar) {
        return life.last_sign;
    }
    let last_event = child.timeline().map(|timeline| timeline.latest.at);
    child.spawned_at().max(last_event)
}

/// When the child last wrote to its transcript. Hosts and backups touch old files, so this goes by its last lines.
fn last_written(sidecar: &Sidecar, child: Child<'_>) -> Option<Timestamp> {
    let note = sidecar.note_of(child);
    let file = transcript_files(&note).pop()?;
    let host = note.host.or_else(|| sidecar.about().host);
    match host.and_then(|name| host::named(&name)?.transcripts()) {
        Some(host) => transcript::last_written(host, &file),
        None => Timestamp::of_file(&file.metadata().ok()?),
    }
}

/// What is known of a child that is under way.
#[derive(Debug, Clone, Copy)]
pub struct Liveness {
    /// The latest of a start, a progress note, a submission and a line in its transcript.
    pub last_sign: Option<Timestamp>,
}

impl Liveness {
    /// `None` for a child that is planned or closed. Where neither its timeline nor a transcript tells of it, its
    /// `spawned_at` cell is all there is.
    pub fn of(child: Child<'_>, sidecar: Option<&Sidecar>) -> Option<Self> {
        if !child.is_open() || child.state() == State::Allocated {
            return None;
        }
        let timeline = child.timeline();
        let reported = match timeline {
            Some(timeline) => timeline.last_sign,
            // That cell has the start of the first attempt. A later one may be as new as the file's last write.
            None if child.attempt() > 1 => child.family.document.last_updated(),
            None => None,
        };
        let written = sidecar.and_then(|sidecar| last_written(sidecar, child));
        Some(Self { last_sign: child.spawned_at().max(reported).max(written) })
    }

    /// Whether the child has given no sign of life for longer than `limit`.
    pub fn is_stale(&self, now: Timestamp, limit: Duration) -> bool {
        self.last_sign.is_some_and(|sign| sign.age(now) > limit)
    }
}
