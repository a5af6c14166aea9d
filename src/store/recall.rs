//! Loads into a family what a verdict or an op needs to know of its past.
//!
//! The history can be very long, so whole events are read only for the rows that need them. If it has been wiped, the
//! state folder stands in for it.

use std::cell::LazyCell;
use std::cmp::Ordering;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::Loaded;
use super::history::{self, WHOLE};
use super::sidecar::Sidecar;
use super::sidecar::gather::Gatherer;
use crate::family::Family;
use crate::family::event::{Event, JOB_START};
use crate::family::op::Op;
use crate::family::op::observe::{ChildActivity, ChildSelector, ConversationRows, Fact, Observation};
use crate::family::past::RowHistories;
use crate::family::timeline::{Offset, Timeline};
use crate::family::witness;
use crate::markdown::read::id::Id;
use crate::markdown::read::timestamp::Timestamp;

/// A row that is at work was mostly added within this many bytes of the history's end, and so much is quick to read.
const RECENT: u64 = 32 << 10;

/// The past of the rows that have these `timelines`, read from their whole events.
pub fn read<'a>(real: &Path, timelines: impl IntoIterator<Item = &'a Timeline>) -> RowHistories {
    let mut past = RowHistories::default();
    history::for_each_event(real, timelines, |_, event| past.learn(&event));
    past
}

/// Gives `family` the timelines of its history up to the offset `end`, and the whole past of each row on which the
/// history and the file disagree.
pub fn for_verdict(real: &Path, sidecar: Option<&Sidecar>, end: Offset, family: &mut Family) {
    let timelines = history::timelines(real, 0..end, |_| true);
    let disagrees = |(id, Timeline { latest, .. }): &(&Id, &Timeline)| match family.get(id) {
        None => latest.is_open(),
        Some(child) => {
            child.attempt() < latest.attempt
                || (latest.state != child.state() && (child.is_open() || latest.is_open()))
        }
    };
    // Most ids of a long history are those of folded rows, and the archive is not searched for each.
    let live: LazyCell<HashSet<&Id>, _> =
        LazyCell::new(|| family.document.rows.iter().map(|row| &row.id).collect());
    let candidates = timelines
        .rows
        .iter()
        .filter(|(id, Timeline { latest, .. })| latest.is_open() || latest.attempt > 1 || live.contains(id));
    let recalled = read(real, candidates.filter(disagrees).map(|(_, timeline)| timeline));
    keep(family, recalled);
    family.witnesses.timelines = Arc::new(timelines);
    if let Some(sidecar) = sidecar {
        from_state_folder(sidecar, family, sidecar.remembered_open());
    }
}

/// Gives `family` what the state folder remembers of each of `ids` whose row it has lost, unless the history knows that id.
/// The history must have been asked already.
pub fn from_state_folder(sidecar: &Sidecar, family: &mut Family, ids: impl IntoIterator<Item = Id>) {
    for id in ids {
        let witnesses = &family.witnesses;
        if !witnesses.timelines.rows.contains_key(&id)
            && !witnesses.past.rows.contains_key(&id)
            && let Some(event) = sidecar.lost_row(family, &id)
        {
            Arc::make_mut(&mut family.witnesses.past).learn(&event);
            family.witnesses.only_in_state_folder.insert(id);
        }
    }
}

/// Adds to `family` the notes that `ops` need, and what its history says of the rows that they may change.
pub fn for_ops<'a>(sidecar: &Sidecar, family: &mut Family, ops: impl Iterator<Item = &'a Op> + Clone) {
    Gatherer::new(sidecar, family, None).for_ops(ops.clone());
    let view = ConversationRows::new(family, None);
    let mut ids = HashSet::new();
    let mut wants_open_rows = false;
    let mut new_ids = Vec::new();
    for op in ops {
        if let Op::Spawn(new) | Op::Plan(new) = op
            && family.get(&new.id).is_none()
        {
            new_ids.push(new.id.clone());
        }
        match op.rows_to_recall(view) {
            Some(own) => ids.extend(own),
            None => wants_open_rows = true,
        }
        // News of a child that is named by an alias may reopen a closed row.
        if let Op::Observe(Observation {
            conversation,
            fact: Fact::Did(activity @ ChildActivity { who: ChildSelector::Alias(_), .. }),
            ..
        }) = op
        {
            let rows = ConversationRows::new(family, conversation.as_deref()).rows(&activity.who);
            ids.extend(rows.into_iter().map(|row| row.id().clone()));
        }
        if !matches!(op, Op::Observe(_)) {
            ids.extend(op.rows_to_put_back(family));
        }
    }
    let remembered = sidecar.remembered_open();
    ids.extend(new_ids.extract_if(.., |id| remembered.contains(id)));
    ids.extend(used_before(sidecar.family(), new_ids));
    if wants_open_rows {
        ids.extend(family.rows().filter(|child| child.is_open()).map(|child| child.id().clone()));
    }
    let wanted: Vec<Id> = remembered.into_iter().filter(|id| wants_open_rows || ids.contains(id)).collect();
    ids.extend(wanted.iter().cloned());
    for_rows(sidecar.family(), family, ids);
    from_state_folder(sidecar, family, wanted);
}

/// Those of `new_ids` that the history may know. A few are each searched for, which is quicker than one reading of it.
fn used_before(real: &Path, mut new_ids: Vec<Id>) -> Vec<Id> {
    const FEW: usize = 8;
    if new_ids.len() <= FEW {
        new_ids.retain(|id| history::may_name(real, id));
    }
    new_ids
}

/// An event for each row of `loaded` that a person has closed since the history last heard of it.
///
/// A write saves the history after it has written the family file, so a file that is older has had no edit since.
/// The history is then not read, and a write's cost does not follow its length.
pub fn closings_by_hand(loaded: &Loaded, now: Timestamp) -> Vec<Event> {
    let may_be_edited = || {
        let history = history::path(&loaded.real).symlink_metadata().ok()?;
        Some(match loaded.metadata.as_ref()?.modified().ok()?.cmp(&history.modified().ok()?) {
            Ordering::Less => false,
            // The clock cannot tell. An edit that is missed only leaves a doubt if its row is deleted.
            Ordering::Equal => history.len() <= RECENT,
            Ordering::Greater => true,
        })
    };
    if may_be_edited() != Some(true) {
        return Vec::new();
    }
    let mut family = loaded.family.clone();
    let closed: HashSet<&str> = loaded
        .family
        .rows()
        .filter(|child| child.status().is_closed())
        .map(|child| child.id().as_str())
        .collect();
    if closed.is_empty() {
        return Vec::new();
    }
    let timelines = history::timelines(&loaded.real, WHOLE, |id| closed.contains(id) || id == JOB_START);
    keep(
        &mut family,
        read(&loaded.real, timelines.rows.values().filter(|timeline| timeline.latest.is_open())),
    );
    family.witnesses.timelines = Arc::new(timelines);
    witness::history::closings_by_hand(&family, now)
}

/// Gives `family` the timelines of its whole history, and the whole past of each of its rows.
pub fn for_all_rows(real: &Path, family: &mut Family) {
    family.witnesses.timelines = Arc::new(history::timelines(real, WHOLE, |_| true));
    let ids = family.all_rows().map(|row| row.id().clone()).collect();
    for_rows(real, family, ids);
}

/// Adds what the history says of `ids`, and of the ancestors that have left the file with them.
pub fn for_rows(real: &Path, family: &mut Family, mut ids: HashSet<Id>) {
    loop {
        ids.retain(|id| !family.witnesses.past.rows.contains_key(id));
        if ids.is_empty() {
            return;
        }
        let known = &family.witnesses.timelines;
        let past = if known.end > 0 { read(real, known.of(&ids)) } else { search(real, family, &ids) };
        let gone = past.rows.iter().filter(|(id, _)| family.get(id).is_none());
        ids =
            gone.filter_map(|(_, row)| row.parent()).filter(|parent| family.get(parent).is_none()).collect();
        keep(family, past);
    }
}

/// What the history recalls of `ids`, for a write, which has no timelines. It reads only the end if that is enough.
fn search(real: &Path, family: &Family, ids: &HashSet<Id>) -> RowHistories {
    let start = history::length(real).saturating_sub(RECENT);
    let mut timelines = history::timelines(real, start..WHOLE.end, |id| ids.contains(id));
    // A closed row that the history shows as open may have gone back to an ending of any age.
    let is_complete = |id: &Id| {
        timelines.rows.get(id).is_some_and(|timeline| {
            timeline.was_added
                && (!timeline.latest.is_open() || family.get(id).is_none_or(|child| child.is_open()))
        })
    };
    if start > 0 && !ids.iter().all(is_complete) {
        timelines = history::timelines(real, WHOLE, |id| ids.contains(id));
    }
    read(real, timelines.rows.values())
}

/// Adds `recalled` to the past of `family`. A row that it has already stays, since that may include steps which are
/// not saved yet.
fn keep(family: &mut Family, recalled: RowHistories) {
    for (id, row_history) in recalled.rows {
        Arc::make_mut(&mut family.witnesses.past).rows.entry(id).or_insert(row_history);
    }
}
