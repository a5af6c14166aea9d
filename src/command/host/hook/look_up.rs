//! Adds to a hook's event what the host's transcripts say of the children that are open.
//!
//! Hosts send no event for some endings, and some events lack the brief or the parent.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::conversation::Conversation;
use crate::command::host::reconcile::{ReconcileMode, Reconciler};
use crate::family::Child;
use crate::family::note::Note;
use crate::family::op::observe::{ChildInfo, ChildSelector, ConversationRows, Fact, lacks_brief};
use crate::host::account::Account;
use crate::host::hook_event::{HookEvent, OpenChild, SessionEvent};
use crate::host::payload::HookInput;
use crate::host::transcript::reader::Reader;
use crate::host::transcript::search::{ChildSource, Session};
use crate::markdown::read::status::State;
use crate::store::Loaded;
use crate::store::sidecar::gather::Gatherer;
use crate::view::receipts::transcript_files;

/// The facts that the host's files add to the event `call`, of which `hook_event` is the reading.
pub fn facts(
    conversation: &Conversation,
    loaded: &Loaded,
    call: &HookInput,
    hook_event: &HookEvent,
) -> Vec<Fact> {
    if loaded.metadata.is_none() {
        return Vec::new();
    }
    let is_at_rest = matches!(hook_event.session_event, SessionEvent::Stop { .. } | SessionEvent::End(_));
    let mut family = loaded.family.clone();
    let mut notes = Gatherer::new(&conversation.sidecar, &mut family, Some(&conversation.id));
    if is_at_rest {
        notes.for_live_rows();
    } else {
        notes.for_open_rows();
    }
    let view = notes.view();
    let open: Vec<(Child<'_>, OpenChild)> =
        view.family.rows().filter_map(|row| Some((row, open_child(view, row)?))).collect();
    let asked = open.iter().filter(|(_, child)| conversation.host.asks_account(call, child));
    let mut asked: Vec<Child<'_>> = asked.map(|(row, _)| *row).collect();
    if is_at_rest {
        asked.extend(view.family.rows().filter(|&row| may_be_wrongly_accepted(conversation, view, row)));
    }
    let account = match conversation.reader() {
        Some(reader) if !asked.is_empty() || (is_at_rest && reader.host.is_shared()) => {
            account_of(reader, view, &asked, &hook_event.transcripts)
        }
        _ => Account::default(),
    };
    let open: Vec<OpenChild> = open.into_iter().map(|(_, child)| child).collect();
    let reconciler = Reconciler { view, now: conversation.workspace.now(), mode: ReconcileMode::Hook };
    let mut facts = conversation.host.look_up(call, &open, &account);
    facts.extend(reconciler.reconcile(&account).facts.into_iter().map(|(_, fact)| fact));
    facts
}

/// `row` in the host's terms, if it is open and belongs to this conversation. A row that no conversation has claimed
/// counts too while it lacks a brief.
fn open_child(view: ConversationRows<'_>, row: Child<'_>) -> Option<OpenChild> {
    let note = row.is_open().then(|| view.note(row))?;
    if !view.is_own(&note) && (view.is_anothers(&note) || !lacks_brief(row)) {
        return None;
    }
    Some(OpenChild {
        id: host_id(row, &note),
        state: row.state(),
        has_brief: !lacks_brief(row),
        has_parent: row.parent_id().is_some(),
        aliases: note.aliases,
    })
}

fn host_id(row: Child<'_>, note: &Note) -> String {
    note.host_id.clone().unwrap_or_else(|| row.id().to_string())
}

/// Whether the host called `row` completed, while its transcript did not end on an answer.
fn may_be_wrongly_accepted(conversation: &Conversation, view: ConversationRows<'_>, row: Child<'_>) -> bool {
    let lacks_answer = || {
        let parts = conversation.sidecar.receipt_parts(row.id());
        parts.last().is_some_and(|part| !part.receipt.has_final_words)
    };
    row.state() == State::Accepted && view.is_own(&view.note(row)) && lacks_answer()
}

/// The account of the children in `rows`. `named` are the transcripts that the event names.
fn account_of(
    reader: Reader<'_>,
    view: ConversationRows<'_>,
    rows: &[Child<'_>],
    named: &[PathBuf],
) -> Account {
    let mut parents: BTreeSet<PathBuf> = named.iter().filter(|file| file.is_file()).cloned().collect();
    let mut children = Vec::new();
    for &row in rows {
        let note = view.note(row);
        let mut files = transcript_files(&note);
        if reader.host.is_shared() {
            parents.extend(std::mem::take(&mut files));
        }
        let parent = row.parent().map(|parent| (parent, view.note(parent)));
        parents.extend(parent.iter().flat_map(|(_, note)| transcript_files(note)));
        let on_disk = reader.host.children(&Session { others: files.clone(), ..Session::default() });
        let on_disk = on_disk.into_iter().next().unwrap_or_default();
        let mut child_info = ChildInfo {
            parent: parent.map(|(parent, note)| ChildSelector::Id(host_id(parent, &note))),
            aliases: note.aliases.clone(),
            brief: on_disk.child_info.brief,
            ..ChildInfo::of(&host_id(row, &note))
        };
        on_disk.child_info.aliases.into_iter().for_each(|alias| child_info.add_alias(alias));
        children.push(ChildSource { child_info, files, noted: on_disk.noted, ..ChildSource::default() });
    }
    parents.retain(|parent| !children.iter().any(|child| child.files.contains(parent)));
    Account::of_children(reader, &Vec::from_iter(parents), children)
}
