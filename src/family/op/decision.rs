//! `Decision` collects the changes, events and warnings of one op while that op runs.
//!
//! The op reads the family as it was before it, and nothing is applied until it has succeeded. Every change to a row
//! goes through `put`, which logs it and keeps any text that a person typed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use serde_json::Value;

use super::OpContext;
use super::refusal::Refusal;
use crate::base::error::Result;
use crate::family::event::{Action, Event, cells_of};
use crate::family::inputs::Inputs;
use crate::family::note::{Note, NotesToSave};
use crate::family::past::RowHistory;
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::id::{Id, is_empty_or_dash};
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::record::Record;
use crate::markdown::syntax::comment;
use crate::markdown::syntax::escape::{escape, unescape};

/// The family that an op reads, and what the op has decided so far.
pub struct Decision<'a> {
    pub family: &'a Family,
    pub context: &'a OpContext<'a>,
    pub inputs: &'a Inputs<'a>,
    pub changes: PendingChanges,
    pub events: Vec<Event>,
    pub warnings: Vec<Warning>,
    /// The action that is recorded in the events that follow.
    pub action: Action,
    pub epoch: u32,
    /// Whether the row that the op is about has just been put back from the history.
    pub is_put_back: bool,
    /// Whether the op is meant to replace a row's text, so that a person's words need not be kept.
    pub amends: bool,
    /// Extra details for the events that follow, such as `evidence`.
    pub details: BTreeMap<String, Value>,
    /// Where each row that is to change stands in `changes.rows`.
    places: HashMap<RowIndex, usize>,
}

/// The changes that an op wants made.
#[derive(Default)]
pub struct PendingChanges {
    /// The new value of each row, with its index unless it is a new row. Parents come before their children.
    pub rows: Vec<(Option<RowIndex>, Record)>,
    pub remove: Vec<RowIndex>,
    pub fields: Vec<(FieldLabel, String)>,
    pub title: Option<String>,
    pub kept: NotesToSave,
    /// The rows that a conversation's host now lists as running, and with `None` those that it no longer does.
    pub listed: Vec<(Id, Option<String>)>,
}

impl<'a> Decision<'a> {
    pub fn new(
        family: &'a Family,
        context: &'a OpContext<'a>,
        inputs: &'a Inputs<'a>,
        action: Action,
    ) -> Self {
        Self {
            family,
            context,
            inputs,
            changes: PendingChanges::default(),
            events: Vec::new(),
            warnings: Vec::new(),
            action,
            epoch: family.document.epoch(),
            is_put_back: false,
            amends: false,
            details: BTreeMap::new(),
            places: HashMap::new(),
        }
    }

    /// The row `id`. It is an error if there is none, or if a doubt concerns that row.
    pub fn row(&self, id: &Id) -> Result<Child<'a>> {
        self.row_despite(id, &[])
    }

    /// As [`Self::row`], but doubts with one of the `fixed` causes are ignored, because the op fixes them.
    pub fn row_despite(&self, id: &Id, fixed: &[DoubtCause]) -> Result<Child<'a>> {
        let child = self.family.require(id)?;
        if !child.is_doubtful() {
            return Ok(child);
        }
        // An id on two rows is reported at the second, and a cycle at one of its rows.
        let namesakes = self.family.all_rows().filter(|other| other.id() == id);
        let lines: HashSet<(bool, usize)> = namesakes.map(|row| (row.is_archived(), row.line())).collect();
        let concerns = |cause: DoubtCause, place| {
            lines.contains(&place)
                || (cause == DoubtCause::ParentCycle && child.parent().is_some_and(Child::is_doubtful))
        };
        let doubts = self.family.doubts();
        let doubt = doubts.iter().find(|doubt| {
            !fixed.contains(&doubt.cause) && concerns(doubt.cause, (doubt.in_archive, doubt.line))
        });
        doubt.map_or(Ok(child), |doubt| Err(doubt.to_error()))
    }

    /// The row `id`, for use as a parent. A doubt about it is no obstacle, since it would be worse to leave a child
    /// unrecorded.
    pub fn parent(&self, id: Option<&Id>) -> Result<Option<Child<'a>>> {
        id.map(|id| self.family.require(id)).transpose()
    }

    /// Adds the detail `name` to the events that follow.
    pub fn note(&mut self, name: &str, text: impl Into<String>) {
        self.details.insert(name.to_owned(), Value::String(text.into()));
    }

    /// Has `note` saved under `id`, unless it is there already or no conversation has reported its row.
    pub fn keep_note(&mut self, id: &Id, note: Note) {
        if note.conversation.is_some() && self.family.notes.get(id) != Some(&note) {
            self.changes.kept.notes.insert(id.clone(), note.bounded());
        }
    }

    /// Changes `child` to `record` and logs an event, unless the two are equal. A folded row is unfolded.
    pub fn put(&mut self, child: Child<'a>, mut record: Record) {
        if record == child.record() {
            return;
        }
        if !self.amends {
            keep_typed_text(child, &mut record);
        }
        self.log(Some(child), &record);
        self.unfold(child);
        self.hold(child, record);
    }

    /// Changes `child` to `record`, without an event.
    pub fn hold(&mut self, child: Child<'a>, record: Record) {
        match self.places.get(&child.at) {
            Some(&place) => self.changes.rows[place].1 = record,
            None => {
                self.places.insert(child.at, self.changes.rows.len());
                self.changes.rows.push((Some(child.at), record));
            }
        }
    }

    /// Adds `record` as a new row, and logs an event.
    pub fn add(&mut self, record: Record) {
        self.log(None, &record);
        self.changes.rows.push((None, record));
    }

    /// Takes out a provisional row: one that a hook made for a child which turned out to have a planned row.
    pub fn remove(&mut self, child: Child<'a>) {
        let record = child.record();
        let action = std::mem::replace(&mut self.action, Action::Merged);
        self.log(Some(child), &record);
        self.action = action;
        self.changes.remove.push(child.at);
        self.changes.listed.push((child.id().clone(), None));
    }

    /// Logs the change of `child`, or of no row, to `new`. Each value that is overwritten goes into the event, so
    /// that it can be recovered.
    fn log(&mut self, child: Option<Child<'_>>, new: &Record) {
        let old = child.map(Child::record);
        let old = old.as_ref();
        let (standing, text) = new.standing();
        let mut details = self.details.clone();
        let mut detail = |name: &str, markdown: &str| {
            if !markdown.is_empty() {
                details.insert(name.to_owned(), unescape(markdown).into());
            }
        };
        let old_text = old.map_or("", |old| old.standing().1);
        if old_text != text {
            detail("text", text);
            detail("replaced", old_text);
        }
        for (column, cell) in
            old.iter().flat_map(|old| &old.cells).filter(|(column, cell)| new.get(column) != *cell)
        {
            if !matches!(column, Column::Status | Column::Result | Column::Comment) {
                detail(&format!("replaced_{}", column.name()), cell);
            }
        }
        for column in Column::CLEARED_BY_STEPS
            .iter()
            .filter(|column| old.is_none_or(|old| old.get(column) != new.get(column)))
        {
            detail(column.name(), new.get(column));
        }
        let known = child.and_then(Child::row_history).map(|row_history| &row_history.cells);
        self.events.push(Event {
            at: self.context.now,
            id: new.id.clone(),
            action: self.action.clone(),
            from: old.map(|old| old.standing().0.state),
            to: standing.state,
            attempt: standing.attempt.max(child.map_or(1, Child::attempt)),
            row: Some(cells_of(new, self.family.anchor)).filter(|cells| Some(cells) != known),
            epoch: self.epoch,
            op: None,
            details,
        });
    }

    /// Copies a folded row and its folded ancestors back into the live file.
    pub fn unfold(&mut self, child: Child<'a>) {
        let folded: Vec<Child<'_>> =
            [child].into_iter().chain(child.ancestors()).take_while(|row| row.is_archived()).collect();
        for row in folded.into_iter().rev() {
            if !self.places.contains_key(&row.at) {
                self.hold(row, row.record());
            }
        }
    }

    /// Cites the file at `path`, if one is given, in `record`.
    pub fn cite(&self, child: Child<'a>, record: &mut Record, path: Option<&PathBuf>) -> Result<()> {
        let Some(path) = path else { return Ok(()) };
        let unopened = |why| Refusal::ArtifactUnopened { path: path.clone(), why }.of(child);
        record.set_text(Column::Artifact, &self.context.files.cite(path).map_err(unopened)?.to_string());
        Ok(())
    }

    /// Warns of the descendants that closing `child` leaves open.
    pub fn warn_of_open_descendants(&mut self, child: Child<'a>) {
        let changed: HashSet<&str> = self.events.iter().map(|event| event.id.as_str()).collect();
        let open: Vec<Id> = child
            .live_descendants()
            .filter(|row| row.is_open() && !changed.contains(row.id().as_str()))
            .map(|row| row.id().clone())
            .collect();
        if !open.is_empty() {
            self.warnings.push(Warning::StillOpen { under: child.id().clone(), open });
        }
    }
}

/// The record of `child` with another `standing`, and with `text` as its result if that is given. If neither differs,
/// the row keeps its exact spelling.
pub fn moved(child: Child<'_>, standing: Standing, text: Option<&str>) -> Record {
    let mut record = child.record();
    if standing != child.standing() || text.is_some_and(|text| child.result().unwrap_or_default() != text) {
        let markdown = text.map_or_else(|| record.standing().1.to_owned(), escape);
        record.set_standing(standing, &markdown);
    }
    record
}

/// Adds to `record`, as comments, the text of `child` that it would overwrite. Text that the history shows a command
/// to have written is not kept, since the history has it.
pub fn keep_typed_text(child: Child<'_>, record: &mut Record) {
    let old = child.record();
    for column in [Column::Result].into_iter().chain(Column::CLEARED_BY_STEPS) {
        let words = |record: &Record| {
            let cell = if column == Column::Result { record.standing().1 } else { record.get(&column) };
            comment::without(cell).into_owned()
        };
        let typed = words(&old);
        let new = words(record);
        let is_from_a_command =
            |row_history: &RowHistory| row_history.has_written(&column, &unescape(&typed));
        if is_empty_or_dash(&typed)
            || unescape(&new).contains(&*unescape(&typed))
            || child.row_history().is_some_and(is_from_a_command)
        {
            continue;
        }
        let label = if column == Column::Result { String::new() } else { format!("{}: ", column.name()) };
        record.add_comments(&comment::wrapped(&(label + &typed)));
    }
}
