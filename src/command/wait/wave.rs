//! Finds the children of the latest wave that ended before a wait began.
//!
//! A quick child may close between its start and its parent's `wait`. No wait leaves a record, so the history's order
//! stands in for one: a wave is a run of children whose times at work overlap, and the latest wave is the one to report.

use std::cmp::Reverse;
use std::ops::Range;

use crate::family::timeline::Offset;
use crate::family::{Child, Family};
use crate::markdown::read::status::State;

/// The closed children of the latest wave, in tree order, less those that their parent has accepted or dismissed.
pub fn closed_in_latest_wave(family: &Family) -> Vec<Child<'_>> {
    let mut runs: Vec<Range<Offset>> = family.all_rows().filter_map(lines_at_work).collect();
    runs.sort_by_key(|run| Reverse(run.end));
    let Some(mut wave_start) = runs.first().map(|run| run.start) else { return Vec::new() };
    for run in runs {
        if run.end < wave_start {
            break;
        }
        wave_start = wave_start.min(run.start);
    }
    let is_unread = |child: &Child<'_>| {
        let was_reviewed = child.timeline().is_some_and(|timeline| timeline.is_reviewed);
        child.status().is_closed() && !was_reviewed && !child.is_dismissed()
    };
    let is_in_wave = |child: &Child<'_>| lines_at_work(*child).is_some_and(|run| run.end >= wave_start);
    family.all_rows().filter(is_unread).filter(is_in_wave).collect()
}

/// The part of the history during which `child` last ran. A detached child belongs to no wave.
fn lines_at_work(child: Child<'_>) -> Option<Range<Offset>> {
    if child.is_detached() {
        return None;
    }
    let (start, end) = child.timeline()?.last_run?;
    // A row that was closed by hand has no line for its end.
    let unrecorded_end = if child.state() == State::Running { Offset::MAX } else { start };
    Some(start..end.unwrap_or(unrecorded_end))
}
