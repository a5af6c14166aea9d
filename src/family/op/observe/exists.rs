//! Gives a host's child a row, and fills in details that its row lacks.
//!
//! Each child gets exactly one row, however often and under whichever ids it is reported. A later report replaces
//! only a placeholder, and never what a person has corrected.

use super::fact::{ChildInfo, ChildSelector};
use super::find::ConversationRows;
use super::planned;
use super::text::{gist, row_id};
use crate::base::error::Result;
use crate::base::names::fingerprint;
use crate::base::text::shorten;
use crate::family::Child;
use crate::family::event::Action;
use crate::family::note::Note;
use crate::family::op::decision::{Decision, moved};
use crate::family::op::spawn::new_record;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::State;

const PLACEHOLDER: &str = "(brief not reported)";

/// Whether the row still has a placeholder, because the host has not given its brief yet.
pub fn lacks_brief(child: Child<'_>) -> bool {
    child.markdown(&Column::Brief).ends_with(PLACEHOLDER)
}

/// Finds or makes the row for the child: its own, that of its other id, a planned row that it names, or a new one.
pub fn exists<'a>(
    decision: &mut Decision<'a>,
    view: ConversationRows<'a>,
    child_info: &ChildInfo,
) -> Result<()> {
    if view.by_id(&child_info.id).is_some() {
        described(decision, view, child_info);
        return Ok(());
    }
    if let Some(row) = same_child(view, child_info) {
        let conversation = view.conversation.map(str::to_owned);
        let second_id = Note { conversation, same_row: Some(row.id().to_string()), ..Note::default() };
        decision.keep_note(&row_id(&child_info.id), second_id);
        fill_in(decision, view, child_info, row, lacks_brief(row));
        return Ok(());
    }
    match free_planned_row(view, child_info).or_else(|| mentioned_row(view, child_info)) {
        Some(row) => take(decision, view, child_info, row, None),
        None => add(decision, view, child_info)?,
    }
    Ok(())
}

/// Fills in the child's row, if it has one. A row with a placeholder brief is merged into the planned row that the
/// real brief names.
pub fn described<'a>(decision: &mut Decision<'a>, view: ConversationRows<'a>, child_info: &ChildInfo) {
    let Some(child) = view.by_id(&child_info.id).filter(|child| !child.is_doubtful()) else { return };
    let is_provisional = lacks_brief(child) && !child.is_archived();
    if is_provisional
        && let Some(row) =
            free_planned_row(view, child_info).filter(|&row| row != child && !row.is_under(child))
    {
        take(decision, view, child_info, row, Some(child));
        return;
    }
    fill_in(decision, view, child_info, child, lacks_brief(child));
}

/// Replaces the brief that an earlier import gave the child.
pub fn corrected<'a>(decision: &mut Decision<'a>, view: ConversationRows<'a>, child_info: &ChildInfo) {
    if let Some(child) = view.by_id(&child_info.id).filter(|child| !child.is_doubtful()) {
        fill_in(decision, view, child_info, child, true);
    }
}

/// Removes the row `id`. Rows can be removed only from the live file, so a folded one is first reopened, and a second
/// `Withdrawn` removes it.
pub fn withdrawn<'a>(decision: &mut Decision<'a>, view: ConversationRows<'a>, id: &str) {
    let Some(child) = view.family.get(&id.into()).filter(|child| !child.is_doubtful()) else { return };
    decision.note("source", view.source());
    if child.is_archived() {
        decision.action = Action::Update;
        decision.put(child, moved(child, child.standing().moved_to(State::Running), Some("")));
    } else {
        decision.remove(child);
    }
}

/// Gives `child` the parent in `child_info` if it has none, and also the brief if `takes_brief`.
fn fill_in<'a>(
    decision: &mut Decision<'a>,
    view: ConversationRows<'a>,
    child_info: &ChildInfo,
    child: Child<'a>,
    takes_brief: bool,
) {
    let mut record = child.record();
    if takes_brief && let Some(brief) = gist(child_info.brief.as_deref()) {
        record.set_text(Column::Brief, &brief);
    }
    place_under_parent(decision, view, child_info, child, &mut record);
    decision.action = Action::Update;
    decision.note("source", view.source());
    decision.put(child, record);
    let mut note = view.note(child);
    // A child with two ids stays known by the first, under which its receipt is kept.
    let is_second_id =
        view.by_id(&child_info.id).is_none() || view.by_second_id(&row_id(&child_info.id)).is_some();
    if !is_second_id {
        note.host_id = None;
    }
    keep(decision, view, child.id(), note, child_info);
}

/// The open row that this conversation has made for the same child under another id.
fn same_child<'a>(view: ConversationRows<'a>, child_info: &ChildInfo) -> Option<Child<'a>> {
    let rows = view.open_named(child_info.same_as.as_deref()?);
    rows.into_iter().find(|&row| view.is_own(&view.note(row)) && !row.is_doubtful())
}

pub fn returned<'a>(
    decision: &mut Decision<'a>,
    view: ConversationRows<'a>,
    child_info: &ChildInfo,
) -> Result<()> {
    let Some(call) = child_info.aliases.first() else { return Ok(()) };
    if view.by_alias(&child_info.id).is_some() {
        return Ok(());
    }
    let Some(child) = view.by_alias(call) else {
        return exists(
            decision,
            view,
            &ChildInfo { aliases: vec![child_info.id.clone()], ..child_info.clone() },
        );
    };
    let mut note = view.note(child);
    note.aliases.retain(|alias| alias != call);
    note.aliases.push(child_info.id.clone());
    decision.keep_note(child.id(), note);
    Ok(())
}

pub fn mentioned<'a>(
    decision: &mut Decision<'a>,
    view: ConversationRows<'a>,
    child_info: &ChildInfo,
) -> Result<()> {
    let is_known = child_info.aliases.first().is_some_and(|alias| view.by_alias(alias).is_some());
    if is_known || view.family.notes.has_nameless_row {
        return Ok(());
    }
    exists(decision, view, child_info)
}

fn free_planned_row<'a>(view: ConversationRows<'a>, child_info: &ChildInfo) -> Option<Child<'a>> {
    view.conversation?;
    planned::named_row(view, child_info).filter(|&row| planned::is_free(view, row))
}

/// The running row that was made for this child when the host had given only its alias.
fn mentioned_row<'a>(view: ConversationRows<'a>, child_info: &ChildInfo) -> Option<Child<'a>> {
    let row = view.by_id(child_info.aliases.first()?)?;
    (row.state() == State::Running && !row.is_doubtful() && view.is_own(&view.note(row))).then_some(row)
}

/// Makes `row`, which is planned or was only mentioned, the child's row. `provisional` is a row that the child
/// already has, which is merged into it.
fn take<'a>(
    decision: &mut Decision<'a>,
    view: ConversationRows<'a>,
    child_info: &ChildInfo,
    row: Child<'a>,
    provisional: Option<Child<'a>>,
) {
    let (mut record, note) = planned::take(decision, view, row, &child_info.id, provisional);
    place_under_parent(decision, view, child_info, row, &mut record);
    decision.action = Action::Start;
    decision.put(row, record);
    keep(decision, view, row.id(), note, child_info);
    let conversation = view.conversation.map(str::to_owned);
    decision.keep_note(
        &row_id(&child_info.id),
        Note { conversation, planned_row: Some(row.id().to_string()), ..Note::default() },
    );
}

fn add<'a>(decision: &mut Decision<'a>, view: ConversationRows<'a>, child_info: &ChildInfo) -> Result<()> {
    let id = row_id(&child_info.id);
    let brief = gist(child_info.brief.as_deref()).unwrap_or_else(|| placeholder_brief(&id, child_info));
    let record = new_record(decision, &id, parent(view, child_info).map(Child::id), &brief, State::Running)?;
    decision.action = Action::Spawn;
    decision.add(record);
    let row = Some((decision.context.now.to_string(), fingerprint(&brief)));
    let mut note = Note { row, is_imported: view.is_import, ..Note::default() }.at_attempt(1);
    note.attempt.has_child = true;
    keep(decision, view, &id, note, child_info);
    Ok(())
}

/// The brief for a child whose real one is not known yet. It includes the end of `id`, so that two placeholders do
/// not look like repeated work.
fn placeholder_brief(id: &Id, child_info: &ChildInfo) -> String {
    let end = &id.as_str()[id.as_str().floor_char_boundary(id.as_str().len().saturating_sub(6))..];
    let kind = shorten(child_info.kind.as_deref().unwrap_or_default(), 40);
    format!("{} {end} {PLACEHOLDER}", if kind.is_empty() { "sub-agent" } else { &kind })
}

fn parent<'a>(view: ConversationRows<'a>, child_info: &ChildInfo) -> Option<Child<'a>> {
    let who: &ChildSelector = child_info.parent.as_ref()?;
    view.rows(who).first().copied()
}

/// Gives a top-level row the parent that the host names, unless the row would then wait for its own ancestor.
fn place_under_parent<'a>(
    decision: &mut Decision<'a>,
    view: ConversationRows<'a>,
    child_info: &ChildInfo,
    child: Child<'a>,
    record: &mut Record,
) {
    if child.parent_id().is_none()
        && let Some(parent) = parent(view, child_info)
        && parent != child
        && !parent.is_under(child)
        && !child.inputs().contains(parent.id())
    {
        decision.unfold(parent);
        record.parent = Some(parent.id().clone());
    }
}

/// Adds the details in `child_info` to `note`, marks it as this conversation's, and saves it under `id`.
fn keep(
    decision: &mut Decision<'_>,
    view: ConversationRows<'_>,
    id: &Id,
    mut note: Note,
    child_info: &ChildInfo,
) {
    let Some(conversation) = view.conversation else { return };
    note.conversation = Some(conversation.to_owned());
    note.host = view.host.map(str::to_owned).or(note.host);
    note.host_id.get_or_insert_with(|| child_info.id.clone());
    note.kind = child_info
        .kind
        .as_deref()
        .map(|kind| shorten(kind, 80))
        .filter(|kind| !kind.is_empty())
        .or(note.kind);
    note.outlives_parent |= child_info.outlives_parent;
    child_info.transcripts().for_each(|file| note.add_transcript(file));
    for alias in child_info.aliases.iter().chain(&child_info.same_as) {
        if !note.aliases.contains(alias) {
            note.aliases.push(alias.clone());
        }
    }
    decision.keep_note(id, note);
}
