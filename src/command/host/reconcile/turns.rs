//! Lines up a row's attempts with its child's turns, to tell which turns the row does not show yet.

use super::author::Author;
use crate::family::Child;
use crate::family::note::Note;
use crate::family::op::observe::{Activity, ConversationRows};
use crate::host::account::{AccountedChild, TurnOutcome};
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;

/// Which of a child's turns its row does not show yet. A number is a turn's index among all its turns.
pub enum MissingTurns {
    Nothing,
    /// The ending of this turn, at which the row is, and all later turns.
    From(usize),
    /// This turn, which begins the row's next attempt, and all later ones.
    Resumed(usize),
    /// The row is at the last turn, and is to say what the account now says of that.
    Correction,
}

/// The time of the row's latest step in the history.
pub fn last_step(row: Child<'_>) -> Option<Timestamp> {
    row.row_history().map(|past| past.latest.at)
}

/// Which turns of `child` its `row` does not show yet. `author` is who last wrote the row, if that is known.
///
/// A row that a person has closed is reopened only by a turn that came later.
pub fn missing_turns(
    view: ConversationRows<'_>,
    child: &AccountedChild,
    row: Child<'_>,
    author: Option<Author>,
) -> MissingTurns {
    let note = view.note(row);
    if view.is_anothers(&note) || row.is_doubtful() {
        return MissingTurns::Nothing;
    }
    let turns = &child.turns;
    let present = present_turn(row, &note, turns);
    let is_last = present + 1 >= turns.len();
    if author == Some(Author::Import) && note.is_imported {
        // A transcript that has been deleted since is no reason to forget what it said.
        let has_lost_evidence =
            child.log.as_ref().is_none_or(|log| log.turns.is_empty()) && note.transcript.is_some();
        return match (is_last, row.is_open()) {
            (true, false) if has_lost_evidence => MissingTurns::Nothing,
            (true, _) => MissingTurns::Correction,
            (false, true) => MissingTurns::From(present),
            (false, false) => MissingTurns::Resumed(present + 1),
        };
    }
    let resumed_from = |first: Option<usize>| {
        first.filter(|&first| first < turns.len()).map_or(MissingTurns::Nothing, MissingTurns::Resumed)
    };
    let find_from = |first: usize, concerns_parent: &dyn Fn(&TurnOutcome) -> bool| {
        (first..turns.len()).find(|&place| concerns_parent(&turns[place]))
    };
    let is_awaited = matches!(row.state(), State::Running | State::Indeterminate | State::Submitted);
    if is_awaited && row.result_in_history().is_none() {
        let is_retried_by_a_command = row.attempt() > 1 && !note.attempt.has_child;
        return match last_step(row) {
            _ if !is_retried_by_a_command => MissingTurns::From(present),
            // Only a turn that began after the command can be the work that it asked for.
            Some(step) => resumed_from(find_from(1, &|turn| turn.began >= Some(step))),
            None => MissingTurns::Nothing,
        };
    }
    let has_ended_badly =
        |turn: &TurnOutcome| matches!(turn.activity, Some(Activity::Failed(_) | Activity::Partial(_)));
    if is_last && row.state() == State::Accepted && turns.get(present).is_some_and(has_ended_badly) {
        return MissingTurns::From(present);
    }
    if note.attempt.turn_number.is_some() {
        return resumed_from(Some(present + 1));
    }
    // Here the turns are lined up only by counting. One that was over before the row's last step was there to be seen
    // by whoever took that step, so it reopens nothing.
    let step = last_step(row);
    resumed_from(find_from(present + 1, &|turn| turn.activity.is_none() || turn.ended > step))
}

/// The index of the turn that is the row's present attempt. It can be past the last turn, if the transcript lags.
fn present_turn(row: Child<'_>, note: &Note, turns: &[TurnOutcome]) -> usize {
    if let Some(known) = note.attempt.turn_number {
        return known;
    }
    let resumes = row.attempt().saturating_sub(note.first_attempt.max(1)) as usize;
    // A child can have had turns before its row was made, as when hooks were installed later.
    let was_over =
        |turn: &TurnOutcome| turn.activity.is_some() && turn.ended.is_some() && turn.ended < row.spawned_at();
    let earlier = turns.iter().position(|turn| !was_over(turn));
    earlier.unwrap_or_else(|| turns.len().saturating_sub(resumes + 1)) + resumes
}
