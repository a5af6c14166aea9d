//! Judges the family when the agent stops, and decides whether to hold the agent back.
//!
//! The verdict is the gate's own. The agent is held back only for children that the host will not wake it for.

use std::sync::Arc;

use super::conversation::Conversation;
use super::report::{HookReport, StopVerdict};
use crate::base::error::Result;
use crate::command::check::CheckReport;
use crate::family::op::observe::text::row_id;
use crate::family::op::observe::{ChildSelector, ConversationRows};
use crate::family::witness::{Leftovers, RunningInHosts};
use crate::store::Loaded;
use crate::store::save::{Rewrite, rewrite_family};
use crate::store::sidecar::gather::Gatherer;
use crate::view::row::RowView;

/// Puts the verdict in `report`. `running` is what the host says that it still runs, and `may_block` is whether the
/// agent may be held back. `earlier` is the family as the hook first read it, which is used if it is still current.
pub fn judge(
    conversation: &Conversation,
    earlier: Option<Loaded>,
    running: &[ChildSelector],
    may_block: bool,
    report: &mut HookReport,
) -> Result<()> {
    let store = &conversation.store;
    let elsewhere = recorded_elsewhere(conversation, running)?;
    if !elsewhere.is_empty() {
        // With these in the host's list, every later verdict on this family knows of them, until the next stop.
        rewrite_family(store, |loaded| {
            let mut family = loaded.family.clone();
            Arc::make_mut(&mut family.witnesses.listed).extend(elsewhere.clone());
            Ok(Rewrite::to(family))
        })?;
    }
    let mut family = earlier.filter(Loaded::is_current).map_or_else(|| store.load(), Ok)?.family;
    if family.witnesses.remains == Some(Leftovers::Nothing) {
        return Ok(());
    }
    Gatherer::new(&conversation.sidecar, &mut family, Some(&conversation.id)).for_open_rows();
    let verdict = family.verdict();
    let checked =
        CheckReport::of(&verdict, &family, store.path(), &conversation.workspace.call_style(store), false);

    // The host wakes the agent by itself when a background task ends, and that task answers for those below it.
    let view = ConversationRows::new(&family, Some(&conversation.id));
    let listed = running.iter().collect();
    let unwatched = verdict.open.into_iter().filter(|&child| {
        may_block && !view.is_listed(child, &listed) && !view.is_anothers(&view.note(child))
    });
    let has_child_without_row = family.witnesses.queued > 0 || !checked.vanished.is_empty();
    report.verdict = Some(StopVerdict {
        failed: checked.failed.clone(),
        checked,
        unwatched: unwatched.map(RowView::from).collect(),
        waits_for_queue: may_block && has_child_without_row && running.is_empty(),
    });
    Ok(())
}

/// The children among `running` whose rows are in the family of a conversation that was cleared, as after two terminals
/// clear at once. A host lists its shells too, so an id that no family knows is no child.
fn recorded_elsewhere(conversation: &Conversation, running: &[ChildSelector]) -> Result<RunningInHosts> {
    let host_ids: Vec<&str> = running
        .iter()
        .filter_map(|who| if let ChildSelector::Id(id) = who { Some(id.as_str()) } else { None })
        .collect();
    let mut elsewhere = RunningInHosts::new();
    if host_ids.is_empty() {
        return Ok(elsewhere);
    }
    for cleared in conversation.routes.cleared().iter().filter(|cleared| cleared.has_open_work) {
        let earlier = conversation.other(&cleared.conversation)?;
        if earlier.store.path() == conversation.store.path() {
            continue;
        }
        let known = earlier.ask(
            |notes| host_ids.iter().for_each(|id| notes.for_host_id(id)),
            |view| {
                host_ids
                    .iter()
                    .filter(|id| view.known_row(id).is_some())
                    .map(|id| row_id(id))
                    .collect::<Vec<_>>()
            },
        );
        elsewhere.extend(known.into_iter().flatten().map(|id| (id, conversation.id.clone())));
    }
    Ok(elsewhere)
}
