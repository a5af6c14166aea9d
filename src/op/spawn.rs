//! Adding a row.

use super::Assignment;
use super::plan::{Plan, refusal};
use crate::error::{ErrorKind, Result};
use crate::family::Child;
use crate::sheet::column::Column;
use crate::sheet::marker::Standing;
use crate::sheet::record::Record;
use crate::sheet::status::State;
use crate::text::shorten;

pub fn spawn(plan: &mut Plan<'_>, assignment: &Assignment) -> Result<()> {
    let Assignment { id, parent, .. } = assignment;
    let brief = assignment.brief.required("brief")?;
    let above = plan.parent(parent.as_ref())?;
    if plan.family.get(id).is_some() {
        let child = plan.row(id)?;
        check_repeat(child, assignment)?;
        plan.put(child, with_options(child.record(), assignment));
        return Ok(());
    }
    id.check_new()?;
    if let Some(twin) = plan.family.twin_of(id, parent.as_ref(), brief) {
        plan.warnings
            .push(format!("{} is open with the same brief; is this the same work twice?", twin.id()));
    }
    if let Some(above) = above {
        plan.restore(above);
    }
    let mut record = Record::new(id.clone(), parent.clone());
    record.set(Column::Spawned, plan.context.now.to_string());
    record.set_text(Column::Brief, brief);
    record.set_standing(Standing::first(State::Running), "");
    plan.add(with_options(record, assignment));
    Ok(())
}

fn with_options(mut record: Record, assignment: &Assignment) -> Record {
    if let Some(role) = &assignment.role {
        record.set_text(Column::Role, role.as_str());
    }
    record
}

/// Refuses a taken id, unless its row is this very child and still open.
fn check_repeat(child: Child<'_>, assignment: &Assignment) -> Result<()> {
    let why = if child.brief() != assignment.brief.as_str() {
        format!("by `{}`", shorten(&child.brief(), 60))
    } else if child.parent_id() != assignment.parent.as_ref() {
        child
            .parent_id()
            .map_or("by a top-level child".to_owned(), |parent| format!("by a child of {parent}"))
    } else if !child.is_open() {
        format!("by a child that is {}", child.state())
    } else {
        return Ok(());
    };
    Err(refusal(ErrorKind::IdTaken, child, format!("the id `{}` is taken {why}", child.id()))
        .hint("choose another id"))
}
