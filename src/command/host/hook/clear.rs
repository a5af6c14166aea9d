//! A conversation that is cleared with work open goes on under a new session id, in the same family.
//!
//! The host does not say which session follows which. Its process tells, or else there being only one candidate,
//! or else a child that the new session reports. famfile never guesses between two.

use std::time::Duration;

use super::conversation::Conversation;
use super::report::HookReport;
use crate::base::error::Result;
use crate::family::op::observe::{ConversationRows, Fact};
use crate::host::hook_event::{HookEvent, SessionEvent};
use crate::store::catch_up::has_queue;
use crate::store::routes::{Cleared, Route, add_route, routes_folder, save_cleared};

/// The new session starts within moments of the old one's end.
const HANDOVER_TIME: Duration = Duration::from_secs(60);
/// After this long, none of a cleared conversation's children will report.
const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

/// Records that `conversation` was cleared, so that the session which takes its place can find its family. `process`
/// identifies the host's process, where that is known.
pub fn note_cleared(conversation: &Conversation, process: Option<String>) -> Result<()> {
    let store = &conversation.store;
    let has_open_work = has_queue(store)
        || (store.path().exists()
            && store.read().map_or(true, |family| !family.verdict().gate().is_finished()));
    // Even with nothing open, the record keeps this conversation's successor from being matched to another one.
    let may_be_confused =
        process.is_none() && routes_folder(store).parent().is_some_and(|folder| folder.is_dir());
    if has_open_work || may_be_confused {
        save_cleared(store, &Cleared::new(conversation.id.clone(), process, has_open_work))?;
    }
    Ok(())
}

/// The conversation that the session `new` belongs to: a cleared one that it continues, or else `new` itself.
///
/// Facts about an earlier conversation's children may be taken out of `hook_event` and recorded in that one's family.
pub fn continued(
    new: Conversation,
    hook_event: &mut HookEvent,
    report: &mut HookReport,
) -> Result<Conversation> {
    let follows_clear = matches!(hook_event.session_event, SessionEvent::Start { follows_clear: true, .. });
    if (!follows_clear && hook_event.facts.is_empty())
        || new.id != hook_event.conversation
        || new.store.is_dry()
    {
        return Ok(new);
    }
    let (mut waiting, expired): (Vec<Cleared>, Vec<Cleared>) = new
        .routes
        .cleared()
        .into_iter()
        .partition(|cleared| cleared.age < if cleared.has_open_work { WEEK } else { HANDOVER_TIME });
    expired.iter().for_each(Cleared::forget);
    waiting.retain(|cleared| cleared.conversation != new.id);
    let candidates: Vec<&Cleared> = waiting
        .iter()
        .filter(|cleared| cleared.process == hook_event.process && cleared.age < HANDOVER_TIME)
        .collect();
    if follows_clear && let [only] = candidates.as_slice() {
        return if only.has_open_work {
            continue_earlier(&new, only)
        } else {
            only.forget();
            Ok(new)
        };
    }
    for cleared in waiting.iter().filter(|cleared| cleared.has_open_work) {
        let earlier = new.other(&cleared.conversation)?;
        let is_about_earlier: Vec<bool> = earlier
            .ask(
                |notes| {
                    hook_event.facts.iter().filter_map(Fact::subject).for_each(|id| notes.for_host_id(id))
                },
                |view| hook_event.facts.iter().map(|fact| is_about_own_child(view, fact)).collect(),
            )
            .unwrap_or_default();
        if !is_about_earlier.contains(&true) {
            continue;
        }
        if !new.owns_family || !new.store.path().exists() {
            return continue_earlier(&new, cleared);
        }
        // The session has begun a family of its own meanwhile. The earlier children still keep their one row.
        let mut is_about_earlier = is_about_earlier.into_iter();
        earlier.record(
            hook_event.facts.extract_if(.., |_| is_about_earlier.next() == Some(true)).collect(),
            report,
        );
    }
    Ok(new)
}

fn is_about_own_child(view: ConversationRows<'_>, fact: &Fact) -> bool {
    fact.subject().and_then(|id| view.by_id(id)).is_some_and(|child| view.is_own(&view.note(child)))
}

/// Routes the session `new` to the family of the `cleared` conversation, and returns that conversation.
fn continue_earlier(new: &Conversation, cleared: &Cleared) -> Result<Conversation> {
    let earlier = new.other(&cleared.conversation)?;
    add_route(&earlier.store, &new.id, &Route { conversation: earlier.id.clone(), is_child: false })?;
    cleared.forget();
    Ok(earlier)
}
