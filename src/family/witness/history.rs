//! The history as a witness: a child that it shows as open must have a row that is open too, or that a person has closed.
//!
//! An editor's old buffer, a `git stash` or a change of branch can drop a row, or bring back an earlier state of it.
//! A person's own edit looks much the same, so each rule here says how it tells the two apart.

use std::collections::{BTreeMap, HashSet};

use crate::base::advice::{Advice, Call};
use crate::base::text::shorten;
use crate::family::event::{Action, Event, JOB_START};
use crate::family::past::RowHistory;
use crate::family::timeline::Timeline;
use crate::family::witness::summary::ids_heading_a_summary_line;
use crate::family::{Child, Family};
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;
use crate::markdown::syntax::escape::unescape;

impl<'a> Child<'a> {
    /// The past of its id, if the history has any.
    pub(crate) fn timeline(self) -> Option<&'a Timeline> {
        self.family.witnesses.timelines.rows.get(self.id())
    }

    /// What the history recalls of this very child, and not of another that had its id.
    pub(crate) fn row_history(self) -> Option<&'a RowHistory> {
        let row_history = self.family.witnesses.past.rows.get(self.id())?;
        row_history
            .is_of(self.markdown(&Column::Brief), self.markdown(&Column::Spawned))
            .then_some(row_history)
    }

    /// Whether the row has reverted: the history has the child open, but the row shows an ending or a detachment from
    /// earlier on.
    pub(crate) fn has_reverted(self) -> bool {
        let Some(row_history) = self.family.witnesses.past.rows.get(self.id()) else { return false };
        if !row_history.latest.is_open() {
            return false;
        }
        let (written, _) = self.document.standing(self.row);
        let is_earlier_attempt = self.row_history().is_some() && written.attempt < row_history.latest.attempt;
        if self.is_open() {
            is_earlier_attempt && (written.detached || self.shows_a_recorded_ending())
        } else {
            // A person who closes a row often types over its marker, so a row without a number may be of any attempt.
            self.shows_a_recorded_ending() || (is_earlier_attempt && written.attempt > 1)
        }
    }

    /// Whether the history has an attempt that ended with just the state and the words which the row has now.
    pub(crate) fn shows_a_recorded_ending(self) -> bool {
        let (written, text) = self.document.standing(self.row);
        let row_history = self.family.witnesses.past.rows.get(self.id());
        row_history.is_some_and(|row_history| row_history.has_ended_as(written, &unescape(text)))
    }

    /// Whether this row is from before `init --new` began the present job, and the history's child with its id is from after.
    /// The brief does not tell the two apart where one job repeats the work of the last.
    fn is_of_an_earlier_job(self) -> bool {
        let Some(job) = self.family.witnesses.timelines.rows.get(JOB_START) else { return false };
        let exact = |cell: &str| cell.parse::<Timestamp>().ok();
        let Some(own) = exact(self.markdown(&Column::Spawned)) else { return false };
        let in_history = self.row_history().and_then(|row| exact(row.cell(&Column::Spawned)));
        own <= job.latest.at && in_history.is_some_and(|recorded| own < recorded)
    }

    /// Whether its submission has replaced another in the same attempt, which a reviewer may have read instead.
    pub(crate) fn is_resubmitted(self) -> bool {
        self.row_history().is_some_and(|row| row.submissions > 1 && row.latest.attempt == self.attempt())
    }

    /// The result that the history has, if this row is open and lacks it, as after an old copy was written back.
    /// A row that a person has given a later attempt lacks nothing.
    pub(crate) fn result_in_history(self) -> Option<&'a RowHistory> {
        self.row_history().filter(|row_history| {
            let state = row_history.latest.state;
            self.is_open()
                && self.attempt() <= row_history.latest.attempt.max(1)
                && (state.status().is_closed() || (state == State::Submitted && self.state() != state))
        })
    }
}

/// The ids that the history shows as open and that have no row, in order. One that a person has renamed, or moved
/// into the summary, is left out.
pub fn vanished(family: &Family) -> Vec<&Id> {
    let mut gone: Vec<(&Id, &RowHistory)> = family.witnesses.past.rows.iter().collect();
    gone.retain(|(id, row_history)| row_history.latest.is_open() && family.get(id).is_none());
    if gone.is_empty() {
        return Vec::new();
    }
    gone.sort_by_key(|(id, _)| *id);
    let summarised: HashSet<Id> = ids_heading_a_summary_line(family).collect();
    let mut typed_in: Vec<Child<'_>> = family
        .all_rows()
        .filter(|child| !child.timeline().is_some_and(|timeline| timeline.was_added))
        .collect();
    gone.retain(|(id, row_history)| {
        if summarised.contains(*id) && !may_have_an_older_entry(family, id, row_history) {
            return false;
        }
        let is_renamed = |child: &Child<'_>| {
            row_history.has_time(child.markdown(&Column::Spawned))
                && (row_history.cells.is_empty() || row_history.has_brief(child.markdown(&Column::Brief)))
        };
        // Each row that a person typed in can account for only one missing id.
        let Some(at) = typed_in.iter().position(is_renamed) else { return true };
        typed_in.swap_remove(at);
        false
    });
    gone.into_iter().map(|(id, _)| id).collect()
}

/// Whether the summary's entry for `id` could date from before the child's present run, and so say nothing of it.
fn may_have_an_older_entry(family: &Family, id: &Id, row_history: &RowHistory) -> bool {
    let mut bullets = family.document.summary.iter().flat_map(|summary| &summary.bullets);
    // A row that was run again may have been folded before.
    row_history.was_in_summary || (row_history.latest.attempt > 1 && bullets.any(|bullet| bullet.id == *id))
}

/// An event for each live row that a person has closed while the history shows it as open. Once that is in the
/// history, the row may be deleted without a doubt.
pub fn closings_by_hand(family: &Family, now: Timestamp) -> Vec<Event> {
    let closing = |child: Child<'_>| {
        let latest = child.row_history()?.latest;
        if !latest.is_open() || child.has_reverted() || child.is_of_an_earlier_job() {
            return None;
        }
        let text = child.result().unwrap_or_default().into_owned();
        Some(Event {
            at: now,
            id: child.id().clone(),
            action: Action::Seen,
            from: Some(latest.state),
            to: child.state(),
            attempt: child.attempt(),
            epoch: family.document.epoch(),
            details: BTreeMap::from([("text".to_owned(), text.into())]),
            row: None,
            op: None,
        })
    };
    family
        .rows()
        .filter(|child| child.status().is_closed() && !child.is_doubtful())
        .filter_map(closing)
        .collect()
}

pub fn doubts(family: &Family) -> Vec<Doubt> {
    let mut doubts: Vec<Doubt> =
        vanished(family).into_iter().map(|id| doubt_of_lost_row(family, id, "is gone")).collect();
    let mut recalled: Vec<(&Id, &RowHistory)> = family.witnesses.past.rows.iter().collect();
    recalled.sort_by_key(|(id, _)| *id);
    for (id, row_history) in recalled {
        doubts.extend(family.get(id).and_then(|child| doubt_of_row(family, child, row_history)));
    }
    doubts
}

/// The doubt about a row that is there. `row_history` is that of its id.
fn doubt_of_row(family: &Family, child: Child<'_>, row_history: &RowHistory) -> Option<Doubt> {
    let id = child.id();
    if child.has_reverted() {
        let what = if child.is_open() { "shows an earlier attempt" } else { "shows an earlier ending" };
        return Some(doubt_of_lost_row(family, id, what));
    }
    let is_another_child = child.row_history().is_none() || child.is_of_an_earlier_job();
    if row_history.latest.is_open() && is_another_child && !child.is_open() {
        let brief = shorten(&row_history.brief(), 60);
        let message = format!(
            "`{id}` is open in the history, as `{brief}`, but its row is about other work or an earlier child"
        );
        let advice = Advice::words("give that row another id; if it is the same child, say so with ")
            .call(Call::on("close", id, "RESULT --amend"));
        return Some(Doubt::of_file(DoubtCause::VanishedRow, message).with_advice(advice));
    }
    // A detachment ends with its row, and the rows below then hold the gate again.
    if child.standing().detached
        && child.row_history().is_some()
        && row_history.latest.state.status().is_closed()
        && child.descendants().any(Child::is_open)
    {
        let message =
            format!("`{id}` has ended in the history, but its row still detaches the open rows below it");
        let advice =
            Advice::words("give it its result again; ").call(Call::on("show", id, "")).and(" says how");
        return Some(Doubt::of_file(DoubtCause::VanishedRow, message).with_advice(advice));
    }
    None
}

/// The doubt about `id`, which is open in the history. `what` says what has happened to its row, such as "is
/// gone".
fn doubt_of_lost_row(family: &Family, id: &Id, what: &str) -> Doubt {
    let message = if family.witnesses.only_in_state_folder.contains(id) {
        format!("`{id}` was open when a hook last recorded it, but its row {what}, as after a `git clean`")
    } else {
        format!(
            "`{id}` is open in the history, but its row {what}, as after an old copy was saved, a `git stash` or a change of branch"
        )
    };
    Doubt::of_file(DoubtCause::VanishedRow, message).with_advice(advice_to_put_back(family, id))
}

/// The advice for a row that has vanished or reverted.
pub fn advice_to_put_back(family: &Family, id: &Id) -> Advice {
    let flags = if family.document.requires_review() { "RESULT --failed" } else { "RESULT" };
    let advice = Advice::words("once it has ended, ")
        .call(Call::on("close", id, flags))
        .and(" or `cancel` puts the row back and ends it");
    if family.get(id).is_some() {
        return advice;
    }
    advice.and("; if it was a mistake or is another branch's, ").call(Call::on(
        "dismiss",
        id,
        "--reason TEXT",
    ))
}
