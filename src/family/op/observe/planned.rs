//! Lets a host's child take over a planned row, when its description starts with `[ID]` or its task has that name.
//!
//! The plan and the child then share one row. A row is taken by only one child in each attempt.

use super::fact::ChildInfo;
use super::find::ConversationRows;
use super::text::{as_task_name, planned_id, row_id};
use crate::family::Child;
use crate::family::event::Action;
use crate::family::inputs::Inputs;
use crate::family::note::Note;
use crate::family::op::decision::{Decision, moved};
use crate::family::op::guard::readiness;
use crate::family::op::refusal::Refusal;
use crate::family::op::start::note_start_time;
use crate::family::op::transition::TOOK_PLAN;
use crate::family::warning::Warning;
use crate::markdown::read::column::Column;
use crate::markdown::read::record::{Record, trim_remark};
use crate::markdown::read::status::State;
use crate::markdown::syntax::comment;

/// The row that a child's description or its task's name points to.
pub fn named_row<'a>(view: ConversationRows<'a>, child_info: &ChildInfo) -> Option<Child<'a>> {
    if let Some(id) = child_info.brief.as_deref().and_then(planned_id) {
        return view.family.get(&id.into());
    }
    let name = child_info.task_name.as_deref()?;
    let mut alike = view.candidates(name);
    alike.retain(|row| !row.is_archived() && as_task_name(row.id()) == name);
    let only_match = if let [only] = alike[..] { Some(only) } else { None };
    view.family.get(&name.into()).or(only_match)
}

/// Whether the row is open and no child has been put to work on its present attempt.
pub fn is_free(view: ConversationRows<'_>, row: Child<'_>) -> bool {
    TOOK_PLAN.allows(row.state())
        && !row.is_doubtful()
        && (row.state() == State::Allocated || !view.note(row).attempt.has_child)
}

/// Why the child that is about to start must not take the row that it names, if there is a reason. A hook uses it to
/// block the start.
pub fn objection(view: ConversationRows<'_>, inputs: &Inputs<'_>, child_info: &ChildInfo) -> Option<String> {
    let row = named_row(view, child_info).filter(|row| row.is_open())?;
    if row.state() == State::Allocated {
        return why_too_early(row, inputs);
    }
    // After `retry` or `revise` the row is running, and waits for the child that will do the work.
    let awaits_child = row.attempt() > 1 && is_free(view, row);
    (!awaits_child).then(|| format!("{} is already {}", row.id(), row.state()))
}

/// Why `row` cannot start yet. This leaves out the usual advice to run `start`, because under hooks the child starts the row.
fn why_too_early(row: Child<'_>, inputs: &Inputs<'_>) -> Option<String> {
    Some(match readiness(row, inputs).err()? {
        Refusal::Blocked(blocker) => format!("{} must wait for {blocker}", row.id()),
        Refusal::InputProblem(problem) => format!("{}: {problem}", row.id()),
        other => other.of(row).to_string(),
    })
}

/// Returns the record and the note of the planned `row` once the child `host_id` has taken it. The child's own
/// `provisional` row, if it has one, is merged in and removed.
pub fn take<'a>(
    decision: &mut Decision<'a>,
    view: ConversationRows<'a>,
    row: Child<'a>,
    host_id: &str,
    provisional: Option<Child<'a>>,
) -> (Record, Note) {
    if row.state() == State::Allocated
        && let Some(why) = why_too_early(row, decision.inputs)
    {
        decision.warnings.push(Warning::StartedEarly(why));
    }
    let mut record = match provisional {
        Some(provisional) => merge(decision, row, provisional),
        None => moved(row, row.standing().moved_to(State::Running), None),
    };
    let started = provisional.and_then(Child::spawned_at).unwrap_or(decision.context.now);
    note_start_time(row, started, &mut record);
    record.set_text(Column::Worker, row_id(host_id).as_str());
    let mut note = provisional.map(|provisional| view.note(provisional)).unwrap_or_default();
    note.row = view.note(row).row;
    note.first_attempt = row.attempt();
    note.attempt.number = row.attempt();
    note.attempt.has_child = true;
    (record, note)
}

/// `row` with the state and the result of `provisional`, whose children it takes over.
fn merge<'a>(decision: &mut Decision<'a>, row: Child<'a>, provisional: Child<'a>) -> Record {
    decision.action = Action::Update;
    for below in provisional.live_descendants().filter(|below| below.parent() == Some(provisional)) {
        decision.put(below, Record { parent: Some(row.id().clone()), ..below.record() });
    }
    decision.remove(provisional);
    let state = match provisional.state() {
        State::Accepted if row.needs_review() => State::Submitted,
        state => state,
    };
    let mut record = moved(row, row.standing().moved_to(state), provisional.result().as_deref());
    if let Some(artifact) = provisional.optional(&Column::Artifact) {
        record.set_text(Column::Artifact, &artifact);
    }
    // What a person has added to the provisional row moves with it.
    let typed = provisional.record();
    record.add_comments(&comment::wrapped(trim_remark(typed.remark())));
    for (column, cell) in &typed.cells {
        match column {
            Column::Comment => record.add_comments(cell),
            Column::Id
            | Column::Spawned
            | Column::Brief
            | Column::Status
            | Column::Result
            | Column::Artifact => {}
            _ if record.get(column).is_empty() => record.set(column.clone(), cell.clone()),
            _ => record.add_comments(&comment::wrapped(&format!("{}: {cell}", column.name()))),
        }
    }
    record
}
