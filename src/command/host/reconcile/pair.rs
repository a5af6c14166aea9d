//! The facts that bring one row in line with one child of an account.

use std::time::Duration;

use super::author::Author;
use super::turns::{MissingTurns, last_step};
use super::{ReconcileMode, Reconciler};
use crate::family::Child;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, Fact, TurnPosition, lacks_brief};
use crate::host::account::{AccountedChild, TurnOutcome};
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Timestamp;

/// An imported child with no ending is taken for running until it has been silent for this long.
const FRESH: Duration = Duration::from_hours(1);

/// A child of the account, and its row if it has one.
pub struct RowReconciler<'a> {
    pub reconciler: &'a Reconciler<'a>,
    pub child: &'a AccountedChild,
    /// The child under the names that the family knows.
    pub child_info: ChildInfo,
    pub row: Option<Child<'a>>,
    pub last_sign: Timestamp,
}

impl RowReconciler<'_> {
    /// The time to record for a fact that a transcript dates to `time`. For an imported row it is never before the
    /// row's last step, since the history would then take the fact for an outdated one.
    fn at(&self, time: Option<Timestamp>) -> Timestamp {
        let time = time.unwrap_or(self.last_sign).min(self.reconciler.now);
        match self.row {
            Some(row) if self.reconciler.author(row) == Some(Author::Import) => {
                last_step(row).map_or(time, |step| step.max(time))
            }
            _ => time,
        }
    }

    fn activity(&self, activity: Activity) -> ChildActivity {
        ChildActivity {
            transcript: self.child_info.transcript.clone(),
            ..ChildActivity::of(&self.child_info.id, activity)
        }
    }

    /// The facts that add the row, or that fill in its brief and the place of its transcript.
    pub fn descriptions(&self, missing: &MissingTurns) -> Vec<(Timestamp, Fact)> {
        let first_turn =
            if let MissingTurns::From(first) = missing { self.child.turns.get(*first) } else { None };
        let began = self.at(first_turn.or(self.child.turns.first()).and_then(|turn| turn.began));
        let child_info = self.child_info.clone();
        let Some(row) = self.row else { return vec![(began, Fact::Exists(child_info))] };
        let note = self.reconciler.view.note(row);
        if self.reconciler.author(row) == Some(Author::Import) && note.is_imported {
            return vec![(began, Fact::Corrected(child_info))];
        }
        if (lacks_brief(row) && child_info.brief.is_some()) || (row.is_open() && note.host_id.is_none()) {
            return vec![(began, Fact::Described(child_info))];
        }
        let unknown_files =
            child_info.transcripts().filter(|file| !note.transcripts().any(|known| known == *file));
        let fact = |file: &String| {
            ChildActivity { transcript: Some(file.clone()), ..self.activity(Activity::Unchanged) }.into()
        };
        unknown_files.map(|file| (began, fact(file))).collect()
    }

    /// The facts that take the row through the `missing` turns: a start and an ending for each.
    pub fn steps(&self, missing: &MissingTurns) -> Vec<(Timestamp, Fact)> {
        let turns = &self.child.turns;
        let (first, is_begun) = match *missing {
            MissingTurns::Nothing => return self.late_figures(),
            MissingTurns::From(first) => (first, true),
            MissingTurns::Resumed(first) => (first, false),
            MissingTurns::Correction => (turns.len().saturating_sub(1), true),
        };
        let is_correction = matches!(missing, MissingTurns::Correction);
        let mut attempt = self.row.map_or(1, Child::attempt);
        let mut has_ended =
            self.row.is_some_and(|row| !matches!(row.state(), State::Running | State::Indeterminate));
        let mut facts = Vec::new();
        for (number, turn) in turns.iter().enumerate().skip(first) {
            // `import` decides under the family's lock, so only a hook can be overtaken.
            let position = |attempt: u32| TurnPosition {
                turn: number,
                attempt: matches!(self.reconciler.mode, ReconcileMode::Hook).then_some(attempt),
                is_correction,
            };
            let is_present = number == first && is_begun;
            if !is_present {
                let started = ChildActivity {
                    turn: turn.id.clone(),
                    position: Some(position(attempt)),
                    ..self.activity(Activity::Started)
                };
                facts.push((self.at(turn.began), started.into()));
                attempt += u32::from(has_ended);
            }
            has_ended = true;
            let ending =
                if is_present { self.present_ending(turn, is_correction) } else { turn.activity.clone() };
            let activity = ending.or_else(|| self.without_ending(turn, is_correction));
            facts.extend(activity.map(|activity| {
                let change = ChildActivity {
                    usage: turn.usage.clone(),
                    position: Some(position(attempt)),
                    ..self.activity(activity)
                };
                (self.at(turn.ended), change.into())
            }));
        }
        facts
    }

    /// The ending of `turn`, which is the row's present attempt. What the child's own hooks have said already outranks
    /// it.
    fn present_ending(&self, turn: &TurnOutcome, is_correction: bool) -> Option<Activity> {
        let activity = turn.activity.clone()?;
        let Some(row) = self.row else { return Some(activity) };
        if is_correction {
            return Some(activity);
        }
        let attempt = self.reconciler.view.note(row).attempt;
        let has_answered = row.state() == State::Submitted && attempt.answer.is_some();
        Some(match activity {
            Activity::Ended(_) if row.state() == State::Submitted || attempt.is_waiting => {
                Activity::Unchanged
            }
            // A host also tears down a child that is idle, whose answer stands.
            Activity::Cancelled(_) if has_answered => Activity::Unchanged,
            Activity::Delivered(_) if has_answered => Activity::Delivered(None),
            activity => activity,
        })
    }

    /// What to record for a last `turn` that has no ending. `import` takes a child that has long been silent for lost.
    fn without_ending(&self, turn: &TurnOutcome, is_correction: bool) -> Option<Activity> {
        let last_sign = self.row.and_then(last_step).map_or(self.last_sign, |step| step.max(self.last_sign));
        match self.reconciler.mode {
            ReconcileMode::Hook => self.has_new_figures(turn).then_some(Activity::Unchanged),
            ReconcileMode::Import { .. } if last_sign.age(self.reconciler.now) > FRESH => {
                let why = match &self.child.log {
                    None => "it has no transcript, and its parent was told of no ending",
                    Some(_) if self.child.is_recognised() => "its transcript has no ending",
                    Some(_) => "famfile does not recognise its transcript",
                };
                Some(Activity::Lost(why.to_owned()))
            }
            ReconcileMode::Import { .. } if is_correction => Some(Activity::Started),
            ReconcileMode::Import { .. } => Some(Activity::Unchanged),
        }
    }

    fn has_new_figures(&self, turn: &TurnOutcome) -> bool {
        let known = self.row.map(|row| self.reconciler.view.note(row).attempt.usage).unwrap_or_default();
        turn.usage.over(&known) != known
    }

    /// The fact that adds a closed child's cost, which a host may report only after the row has closed.
    fn late_figures(&self) -> Vec<(Timestamp, Fact)> {
        let is_last_attempt = self.row.is_some_and(|row| row.attempt() as usize == self.child.turns.len());
        let last = self.child.turns.last().filter(|turn| is_last_attempt && self.has_new_figures(turn));
        let fact = |turn: &TurnOutcome| {
            ChildActivity { usage: turn.usage.clone(), ..self.activity(Activity::Unchanged) }.into()
        };
        Vec::from_iter(last.map(|turn| (self.at(turn.ended), fact(turn))))
    }
}
