//! Changes a row's state when its host reports an activity, and saves the answer and usage that came with it.
//!
//! The first ending of an attempt stands, so a repeated report changes nothing, and a late report of an earlier
//! attempt is ignored. The one exception is that a host may correct a success that it reported itself.

use super::answer::{says_it_failed, substance};
use super::fact::{Activity, ChildActivity};
use super::find::ConversationRows;
use crate::base::names::fingerprint;
use crate::family::Child;
use crate::family::artifact::Artifact;
use crate::family::child::NO_MESSAGE;
use crate::family::event::Action;
use crate::family::note::{KeptAnswer, Note, NotesToSave};
use crate::family::op::decision::{Decision, moved};
use crate::family::op::interrupt::ended;
use crate::family::op::start::{next_attempt, outdate_dependants};
use crate::family::op::transition::{
    BROKE_OFF, DELIVERED, FAILED_AFTER_ALL, FINISHED, FOUND, RESUMED, Step, VANISHED, WAITS, WORKS,
};
use crate::markdown::read::column::Column;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::State;
use crate::markdown::syntax::escape::unescape;

/// A row's next record, and the step's name in the history.
type RowMove = (Action, Record);

/// Applies `change` to the row `child` and to its note.
pub fn apply<'a>(
    decision: &mut Decision<'a>,
    view: ConversationRows<'a>,
    child: Child<'a>,
    change: &ChildActivity,
) {
    let mut row = ReportedRow { view, child, note: view.note(child), kept: &mut decision.changes.kept };
    let is_for_another_attempt = change
        .position
        .and_then(|position| position.attempt)
        .is_some_and(|attempt| attempt != child.attempt());
    if is_for_another_attempt || row.is_about_an_earlier_attempt(change) {
        return;
    }
    if row.note.conversation.is_none() {
        row.note.conversation = view.conversation.map(str::to_owned);
    }
    let step = match change.position {
        Some(position) if position.is_correction => row.correct(&change.activity),
        _ => row.step(change),
    };
    let mut note = row.note;
    note.attempt.turn_number = change.position.map(|position| position.turn).or(note.attempt.turn_number);
    match change.activity {
        // A list can lag behind the ending that the host has reported.
        Activity::Alive if !note.attempt.has_ended && note.attempt.answer.is_none() => {
            decision.changes.listed.push((child.id().clone(), view.conversation.map(str::to_owned)));
        }
        Activity::Ended(_)
        | Activity::Delivered(_)
        | Activity::Failed(_)
        | Activity::Partial(_)
        | Activity::Cancelled(_) => {
            note.attempt.has_ended = true;
            note.attempt.is_waiting = false;
            decision.changes.listed.push((child.id().clone(), None));
        }
        _ => {}
    }
    note.attempt.usage = change.usage.over(&note.attempt.usage);
    if let Some(file) = &change.transcript {
        note.add_transcript(file);
        note.host = view.host.map(str::to_owned).or(note.host);
    }
    if let (Activity::Started | Activity::Ended(_) | Activity::Failed(_), Some(turn)) =
        (&change.activity, &change.turn)
        && !note.attempt.turns.contains(turn)
    {
        note.attempt.turns.push(turn.clone());
    }
    decision.keep_note(child.id(), note);
    let Some((action, record)) = step else { return };
    let was_lost = child.state() == State::Indeterminate;
    decision.action = if was_lost { Action::Reconcile } else { action };
    decision.note(if was_lost || view.is_import { "evidence" } else { "source" }, view.source());
    if let Some(transcript) = &change.transcript {
        decision.note("transcript", transcript);
    }
    let is_run_again = record.standing().0.attempt > child.attempt();
    decision.put(child, record);
    if is_run_again && child.state() == State::Accepted {
        outdate_dependants(decision, child);
    }
}

/// The transition that an activity makes within one attempt.
fn step_for(activity: &Activity) -> Option<&'static Step> {
    Some(match activity {
        Activity::Started | Activity::Progressed(..) => &WORKS,
        Activity::Alive => &FOUND,
        Activity::Waiting(_) => &WAITS,
        Activity::Ended(_) | Activity::Reported(_) => &FINISHED,
        Activity::Delivered(_) => &DELIVERED,
        Activity::Failed(_) | Activity::Partial(_) | Activity::Cancelled(_) => &BROKE_OFF,
        Activity::Lost(_) => &VANISHED,
        Activity::Unchanged => return None,
    })
}

/// A row with its note, which the steps below bring up to date.
struct ReportedRow<'a> {
    view: ConversationRows<'a>,
    child: Child<'a>,
    note: Note,
    kept: &'a mut NotesToSave,
}

impl ReportedRow<'_> {
    fn has_ended(&self) -> bool {
        RESUMED.allows(self.child.state())
    }

    fn is_this_turn(&self, change: &ChildActivity) -> bool {
        change.turn.as_ref().is_some_and(|turn| self.note.attempt.turns.contains(turn))
    }

    /// Whether `change` is a late report about an earlier attempt.
    ///
    /// If the host gives a turn's id, that decides. Otherwise a report that may be late, about a child that was
    /// resumed, is trusted only if it delivers a result, the present attempt has ended, and no earlier attempt had
    /// that result.
    fn is_about_an_earlier_attempt(&self, change: &ChildActivity) -> bool {
        if change.turn.as_ref().is_some_and(|turn| self.note.earlier_turns.contains(turn)) {
            return true;
        }
        let is_resumed = self.child.attempt() > self.note.first_attempt.max(1);
        if !change.may_be_late || !is_resumed || self.is_this_turn(change) {
            return false;
        }
        let Activity::Delivered(text) = &change.activity else { return true };
        let is_earlier_result = substance(text.as_deref()).is_some_and(|result| {
            self.note.earlier_results.contains(&result) && self.child.result().as_deref() != Some(&result)
        });
        !self.has_ended() || is_earlier_result
    }

    /// Whether the row still has the success that the host's own report gave it.
    fn is_accepted_by_host(&self) -> bool {
        let result = self.note.attempt.accepted_as.as_deref();
        FAILED_AFTER_ALL.allows(self.child.state())
            && result.is_some()
            && result == self.child.result().as_deref()
    }

    /// The change that `change` makes to the row, if any. It may begin a new attempt.
    fn step(&mut self, change: &ChildActivity) -> Option<RowMove> {
        let child = self.child;
        let is_new_turn =
            change.turn.is_some() && !self.note.attempt.turns.is_empty() && !self.is_this_turn(change);
        match &change.activity {
            Activity::Started if self.has_ended() => {
                (!self.is_this_turn(change)).then(|| (Action::Retry, self.begin_next_attempt()))
            }
            // The start of this turn was never reported.
            Activity::Ended(text) if self.has_ended() && is_new_turn => {
                let standing = self.begin_next_attempt().standing().0.moved_to(State::Submitted);
                Some((Action::Submit, self.with_result(standing, text.as_deref(), None)))
            }
            Activity::Ended(Some(text)) | Activity::Delivered(Some(text)) | Activity::Reported(text)
                if !child.is_open() =>
            {
                if self.note.attempt.answer.is_none() {
                    self.keep_answer(text);
                }
                None
            }
            Activity::Failed(why) if self.is_accepted_by_host() => {
                Some((Action::Close, self.end_badly(State::Failed, why)))
            }
            Activity::Partial(why) if self.is_accepted_by_host() => {
                Some((Action::Close, self.end_badly(State::Partial, why)))
            }
            activity if step_for(activity).is_some_and(|step| step.allows(child.state())) => {
                self.move_by(activity)
            }
            _ => None,
        }
    }

    /// Applies an activity in place of what an earlier import made of the present attempt.
    fn correct(&mut self, activity: &Activity) -> Option<RowMove> {
        let attempt = &mut self.note.attempt;
        let summary = substance(activity.clone().text_mut().map(|text| text.as_str()));
        attempt.answer.take_if(|answer| Some(&answer.summary) != summary.as_ref());
        attempt.has_ended = false;
        attempt.accepted_as = None;
        self.move_by(activity)
    }

    /// The change that an activity makes within the present attempt.
    fn move_by(&mut self, activity: &Activity) -> Option<RowMove> {
        let child = self.child;
        let standing = child.standing();
        let running = standing.moved_to(State::Running);
        match activity {
            Activity::Waiting(text) => {
                let attempt = &mut self.note.attempt;
                attempt.is_waiting = true;
                attempt.has_ended = false;
                attempt.answer = None;
                let mut record = moved(child, running, Some(&substance(text.as_deref()).unwrap_or_default()));
                record.set(Column::Artifact, String::new());
                Some((Action::Progress, record))
            }
            Activity::Started => {
                self.note.attempt.has_child = true;
                self.note.attempt.is_waiting = false;
                (standing.state != State::Running).then(|| (Action::Start, moved(child, running, Some(""))))
            }
            Activity::Alive => Some((Action::Start, moved(child, running, Some("")))),
            Activity::Progressed(percent, text) => {
                let text = text.as_deref().or((standing.state != State::Running).then_some(""));
                let standing = Standing { percent: percent.or(standing.percent), ..running };
                Some((Action::Progress, moved(child, standing, text)))
            }
            Activity::Ended(text) => Some(self.receive(State::Submitted, text.as_deref())),
            Activity::Reported(text) => Some(self.receive_report(text)),
            Activity::Delivered(text) => Some(self.deliver(text.as_deref())),
            Activity::Failed(why) => Some((Action::Close, self.end_badly(State::Failed, why))),
            Activity::Partial(why) => Some((Action::Close, self.end_badly(State::Partial, why))),
            Activity::Cancelled(why) => Some((Action::Cancel, self.end_badly(State::Cancelled, why))),
            Activity::Lost(why) => {
                Some((Action::Lost, moved(child, standing.moved_to(State::Indeterminate), Some(why))))
            }
            Activity::Unchanged => None,
        }
    }

    fn begin_next_attempt(&mut self) -> Record {
        self.note = std::mem::take(&mut self.note).at_attempt(self.child.attempt().saturating_add(1));
        self.note.attempt.has_child = true;
        next_attempt(self.child, "")
    }

    /// The change for a result that has reached the parent. The row is accepted, or failed if the answer says that it
    /// failed. A row that needs review stays submitted, and keeps the answer that a reviewer may be reading.
    fn deliver(&mut self, text: Option<&str>) -> RowMove {
        if self.child.needs_review() {
            let first_answer = if self.note.attempt.answer.is_none() { text } else { None };
            return self.receive(State::Submitted, first_answer);
        }
        let has_failed = match (&self.note.attempt.answer, text) {
            (Some(kept), _) if kept.is_report => kept.says_it_failed,
            // What the host passes on may have lost its last line.
            (kept, _) if kept.as_ref().is_some_and(|kept| kept.says_it_failed) => true,
            (_, text) => text.is_some_and(says_it_failed),
        };
        if has_failed && self.view.conversation.is_some() {
            return (Action::Close, self.receive(State::Failed, text).1);
        }
        let step = self.receive(State::Accepted, text);
        self.note.attempt.accepted_as = Some(unescape(step.1.standing().1).into_owned());
        step
    }

    /// Submits `text` as the child's formal report, which its later words do not replace.
    fn receive_report(&mut self, text: &str) -> RowMove {
        if let Some(answer) = &mut self.note.attempt.answer {
            answer.is_report = false;
        }
        let step = self.receive(State::Submitted, Some(text));
        if let Some(answer) = &mut self.note.attempt.answer {
            answer.is_report = true;
        }
        step
    }

    fn receive(&mut self, state: State, text: Option<&str>) -> RowMove {
        let action = if state == State::Accepted { Action::Close } else { Action::Submit };
        (action, self.with_result(self.child.standing().moved_to(state), text, Artifact::of(self.child)))
    }

    /// The row's record in `standing`, with a summary of the answer `text` as its result. `artifact` is what the row
    /// already cites for this attempt.
    fn with_result(&mut self, standing: Standing, text: Option<&str>, artifact: Option<Artifact>) -> Record {
        let child = self.child;
        let notes = &self.view.family.notes;
        let kept = self.note.attempt.answer.as_ref();
        let is_workers_own = artifact
            .is_some_and(|artifact| kept.and_then(|answer| notes.path_of(answer)) != Some(artifact.path));
        let has_report = kept.is_some_and(|answer| answer.is_report);
        let text = if has_report { None } else { text };
        if let Some(text) = text {
            self.keep_answer(text);
        }
        let summary = substance(text);
        let answer = self.note.attempt.answer.as_ref();
        // A worker that has submitted an artifact of its own has given its own summary too.
        let was_submitted = child.state() == State::Submitted && child.attempt() == standing.attempt;
        let keeps_summary = was_submitted && (summary.is_none() || is_workers_own);
        let summary = summary.as_deref().or(answer.map(|answer| answer.summary.as_str()));
        let mut record = moved(child, standing, (!keeps_summary).then(|| summary.unwrap_or(NO_MESSAGE)));
        if !is_workers_own {
            let needs_citation = child.needs_review() || Artifact::of(child).is_some();
            let citation = match answer {
                Some(answer) if needs_citation => {
                    notes.path_of(answer).map(|path| Artifact { path, digest: Some(answer.digest.clone()) })
                }
                _ => None,
            };
            if citation.is_some() {
                self.kept.cited.extend(answer.map(|answer| answer.file.clone()));
            }
            record.set_text(
                Column::Artifact,
                &citation.map(|artifact| artifact.to_string()).unwrap_or_default(),
            );
        }
        record
    }

    /// The row's record closed in `state`, for the reason `why`.
    fn end_badly(&mut self, state: State, why: &str) -> Record {
        if state != State::Cancelled && self.note.attempt.answer.is_none() {
            self.keep_answer(why);
        }
        ended(self.child, state, substance(Some(why)).as_deref().unwrap_or("the host gave no reason"))
    }

    /// Saves `text` as the attempt's full answer. A host may shorten an answer on its way to the parent, so a shorter
    /// copy does not replace the one that is kept.
    fn keep_answer(&mut self, text: &str) {
        let is_copy = |kept: &KeptAnswer| {
            text.len() < kept.bytes && substance(Some(text)).as_ref() == Some(&kept.summary)
                || text.len() == kept.bytes && fingerprint(text) == kept.digest
        };
        if self.view.conversation.is_none() || self.note.attempt.answer.as_ref().is_some_and(is_copy) {
            return;
        }
        if let Some(summary) = substance(Some(text)) {
            let answer = self.kept.add_answer(self.child.id(), self.note.attempt.number, text, summary);
            self.note.attempt.answer = Some(KeptAnswer { says_it_failed: says_it_failed(text), ..answer });
        }
    }
}
