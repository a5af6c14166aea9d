//! The ops `init` and `update`, which correct a family's title and fields or a row's cells.
//!
//! A correction never changes a row's status or state.

use super::arguments::{Correction, Setup};
use super::decision::Decision;
use super::guard;
use super::refusal::Refusal;
use crate::family::lookup;

use crate::base::advice::{Advice, Call};
use crate::base::error::{Error, Result};
use crate::base::text::{Text, shorten};
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::fields::{FieldLabel, REQUIRED};
use crate::markdown::read::id::Id;
use crate::markdown::read::record::Record;
use crate::markdown::read::signs::is_value;
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::timestamp::{Time, Timestamp};

use crate::family::claim::split_claims;
use crate::markdown::syntax::escape::{escape, unescape};
use crate::markdown::syntax::key;

pub fn init(decision: &mut Decision<'_>, setup: &Setup) -> Result<()> {
    if let Some(title) = &setup.title
        && decision.family.title().as_deref() != Some(title.required("title")?)
    {
        decision.changes.title = Some(title.to_string());
    }
    if setup.review && !decision.family.document.requires_review() {
        decision.changes.fields.push((FieldLabel::Review, REQUIRED.to_owned()));
    }
    Ok(())
}

pub fn update(decision: &mut Decision<'_>, id: &Id, correction: &Correction) -> Result<()> {
    let fixed: &[DoubtCause] =
        if correction.parent.is_some() { &[DoubtCause::UnknownParent, DoubtCause::ParentCycle] } else { &[] };
    let child = decision.row_despite(id, fixed)?;
    let mut record = child.record();
    if let Some(brief) = &correction.brief {
        set_text(&mut record, Column::Brief, brief.required("brief")?);
        if child.state() == State::Accepted && child.brief() != brief.as_str() {
            let built = lookup::dependants(child.family, id)
                .into_iter()
                .filter(|row| row.state() != State::Allocated && row.status() != Status::ClosedFailed);
            let built: Vec<Id> = built.map(|row| row.id().clone()).collect();
            decision
                .warnings
                .extend((!built.is_empty()).then(|| Warning::BuiltOnOldBrief { id: id.clone(), built }));
        }
    }
    if let Some(result) =
        correction.result.as_ref().filter(|result| child.result().unwrap_or_default() != result.as_str())
    {
        record.set(Column::Result, child.standing().cell(&escape(result.as_str())));
    }
    set_cells(decision, &mut record, &correction.cells)?;
    guard::correction(child, &record)?;
    if let Some(parent) = correction.parent.as_ref().filter(|parent| parent.as_ref() != child.parent_id()) {
        move_under(decision, child, parent.as_ref())?;
        record.parent = parent.clone();
    }
    decision.put(child, record);
    Ok(())
}

/// Sets the cells that `--set` names.
pub fn set_cells(decision: &Decision<'_>, record: &mut Record, cells: &[(Text, Text)]) -> Result<()> {
    for (name, text) in cells {
        let column = settable_column(decision.family, &record.id, name)?;
        let text = match column {
            Column::Owns => claims_cell(decision, [text.as_str()].into_iter()),
            Column::Spawned => time_cell(text.as_str(), decision.context.now)?,
            _ => text.to_string(),
        };
        set_text(record, column, &text);
    }
    Ok(())
}

/// The text of a `spawned_at` cell. A time of day is the latest one not after `now`.
fn time_cell(text: &str, now: Timestamp) -> Result<String> {
    let time = Time::parse(text).and_then(|time| time.resolve(Some(now)));
    time.map(|time| time.to_string()).ok_or_else(|| {
        Error::usage(format!("`{}` is not a time", shorten(text, 40))).hint(format!("write it like {now}"))
    })
}

/// The text of an `owns` cell. An absolute path in the project is written from its root, or it would never be seen to overlap.
pub fn claims_cell<'p>(decision: &Decision<'_>, lists: impl Iterator<Item = &'p str>) -> String {
    lists
        .flat_map(split_claims)
        .map(|path| decision.context.files.within_project(&path).unwrap_or(path))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Sets a cell, unless it reads as `text` already, however it is spelt.
pub fn set_text(record: &mut Record, column: Column, text: &str) {
    if unescape(record.get(&column)) != text {
        record.set_text(column, text);
    }
}

/// Checks that `child` can be moved under `parent` without making a cycle, and unfolds that parent.
pub fn move_under<'a>(decision: &mut Decision<'a>, child: Child<'a>, parent: Option<&Id>) -> Result<()> {
    let Some(parent) = decision.parent(parent)? else { return Ok(()) };
    if parent == child || parent.is_under(child) {
        return Err(Refusal::OwnAncestor { parent: parent.id().clone() }.of(child));
    }
    decision.unfold(parent);
    Ok(())
}

/// The column that `--set NAME=…` means: one that the row's table has, an optional one, or a new one.
fn settable_column(family: &Family, id: &Id, name: &Text) -> Result<Column> {
    let name = name.required("column's name")?;
    let wanted = key(name);
    // A row that the same transaction has changed shows only the columns that it fills, so the file's tables are asked too.
    let own_table = family.get(id).map(|child| &child.document.tables[child.row.table]);
    let tables = own_table.into_iter().chain(&family.document.tables);
    let columns = tables.flat_map(|table| table.columns.list());
    let extras = || columns.clone().filter(|column| matches!(column, Column::Extra(_)));
    let known = Column::known(name);
    let own = extras()
        .find(|column| column.name() == name)
        .or_else(|| extras().find(|column| key(column.name()) == wanted));
    match (own, known) {
        (Some(own), None | Some((_, 1..))) => Ok(own.clone()),
        (_, Some((Column::Spawned, _))) => Ok(Column::Spawned),
        (_, Some((column, _))) if column == Column::Parent || Column::FIVE.contains(&column) => Err(
            Error::usage(format!("`{name}` is the {} column, which --set does not change", column.name()))
                .advise(
                    Advice::words("use --brief, --result or --parent, or ")
                        .call(Call::on("close", id, "RESULT")),
                ),
        ),
        (_, Some((column, _))) => Ok(column),
        (None, None) if is_value(name) => {
            Err(Error::usage(format!("`{name}` cannot name a column: the header would read as a row"))
                .hint("choose a name that is not a status"))
        }
        (None, None) => Ok(Column::Extra(name.into())),
    }
}
