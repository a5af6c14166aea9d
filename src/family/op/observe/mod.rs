//! Applies what a host reports about its children, through hooks or `import`.
//!
//! Reports can repeat, race and arrive out of order, so each is an upsert that is safe to apply twice. What a host
//! reports has already happened, so the guards of commands do not apply, and a report that fits no transition is
//! ignored.

mod activity;
pub mod answer;
mod exists;
#[allow(missing_docs)]
mod fact;
mod find;
mod planned;
pub mod text;

use std::collections::HashSet;

pub use self::exists::lacks_brief;
pub use self::fact::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact, Observation, TurnPosition};
pub use self::find::{ConversationRows, FROM_HOOK, FROM_TRANSCRIPT};

pub use self::planned::objection;
use super::decision::{Decision, moved};
use super::transition::VANISHED;
use crate::base::advice::Call;
use crate::base::error::Result;
use crate::family::Child;
use crate::family::event::Action;
use crate::family::note::Note;
use crate::family::warning::Warning;
use crate::markdown::read::status::State;

pub fn observe<'a>(decision: &mut Decision<'a>, observation: &'a Observation) -> Result<()> {
    let view = ConversationRows {
        family: decision.family,
        conversation: observation.conversation.as_deref(),
        host: observation.host.as_deref(),
        is_import: observation.imported_at.is_some(),
    };
    match &observation.fact {
        Fact::Exists(child_info) => exists::exists(decision, view, child_info)?,
        Fact::Described(child_info) => exists::described(decision, view, child_info),
        Fact::Corrected(child_info) => exists::corrected(decision, view, child_info),
        Fact::Withdrawn(id) => exists::withdrawn(decision, view, id),
        Fact::Returned(child_info) => exists::returned(decision, view, child_info)?,
        Fact::Mentioned(child_info) => exists::mentioned(decision, view, child_info)?,
        Fact::Did(change) => did(decision, view, change)?,
        Fact::OnlyRunning(listed) => {
            note_list(decision, view, listed);
            let listed: HashSet<&ChildSelector> = listed.iter().collect();
            lose(decision, view, "the host no longer lists it", |child, note| {
                let waits_for_a_task = note.attempt.is_waiting && !listed.is_empty();
                view.is_own(note)
                    && note.attempt.has_child
                    && !waits_for_a_task
                    && !view.is_listed(child, &listed)
            });
        }
        Fact::SessionEnded { owns_family } => {
            note_list(decision, view, &[]);
            lose(decision, view, "the session ended while it ran", |_, note| {
                view.is_own(note) || (*owns_family && !view.is_anothers(note))
            })
        }
        Fact::Titled(title) => {
            if decision.family.title().as_deref() == Some(decision.context.name)
                && title != decision.context.name
            {
                decision.changes.title = Some(title.clone());
            }
        }
    }
    Ok(())
}

/// Applies `change` to each row that it selects.
fn did<'a>(decision: &mut Decision<'a>, view: ConversationRows<'a>, change: &ChildActivity) -> Result<()> {
    let rows = view.rows(&change.who);
    if let (ChildSelector::Only(name), []) = (&change.who, rows.as_slice()) {
        let candidates: Vec<_> = view.open_named(name).into_iter().map(|row| row.id().clone()).collect();
        if !candidates.is_empty() {
            decision
                .warnings
                .push(Warning::UnknownEnding { candidates, advice: Call::new("close", "ID RESULT").into() });
        }
    }
    for child in rows {
        let child = decision.row(child.id())?;
        activity::apply(decision, view, child, change);
    }
    Ok(())
}

/// Marks as lost, with `reason`, each running row for which `is_lost` holds.
fn lose<'a>(
    decision: &mut Decision<'a>,
    view: ConversationRows<'a>,
    reason: &str,
    is_lost: impl Fn(Child<'a>, &Note) -> bool,
) {
    decision.action = Action::Lost;
    decision.note("source", view.source());
    for child in view.family.rows().filter(|child| VANISHED.allows(child.state()) && !child.row.is_garbled) {
        if is_lost(child, &view.note(child)) {
            decision.put(child, moved(child, child.standing().moved_to(State::Indeterminate), Some(reason)));
        }
    }
}

/// Notes the children that the host names as running, in place of those that this conversation listed before.
fn note_list<'a>(decision: &mut Decision<'a>, view: ConversationRows<'a>, running: &[ChildSelector]) {
    let before = view.family.witnesses.listed.iter().filter(|(_, by)| Some(by.as_str()) == view.conversation);
    decision.changes.listed.extend(before.map(|(id, _)| (id.clone(), None)));
    let rows_of = |is_wanted: fn(&ChildSelector) -> bool| {
        running.iter().filter(move |who| is_wanted(who)).flat_map(|who| view.rows(who))
    };
    let mut rows: Vec<Child<'a>> = rows_of(|who| matches!(who, ChildSelector::Id(_))).collect();
    // An alias does not say which of its children runs, so it counts only where no open row accounts for the list.
    if !rows.iter().any(|child| child.is_open()) {
        rows.extend(rows_of(|who| matches!(who, ChildSelector::Alias(_))));
    }
    for child in rows {
        decision.changes.listed.push((child.id().clone(), view.conversation.map(str::to_owned)));
    }
}
