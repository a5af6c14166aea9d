//! Every change to a family, as a value. Applying one is pure: the clock is passed in.

mod close;
mod plan;
mod spawn;
mod update;

use self::plan::Plan;
use crate::error::Result;
use crate::family::Family;
use crate::layout::{self, head};
use crate::sheet::Sheet;
use crate::sheet::fields::Label;
use crate::sheet::id::Id;
use crate::sheet::stamp::Stamp;
use crate::sheet::status::State;
use crate::text::Text;

/// One change to a family. Each is safe to repeat: if the row already holds what it would write, nothing changes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Op {
    /// Creates the family, or sets what is given on one that exists.
    Init(Setup),
    /// Adds a running row.
    Spawn(Assignment),
    /// Closes a row.
    Close(Id, Closing),
    /// Corrects a row. It never changes the status or the state.
    Update(Id, Correction),
}

/// What [`Op::Init`] sets.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Setup {
    /// The family's name.
    pub title: Option<Text>,
}

/// A new child.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Assignment {
    /// An id that no other child has.
    pub id: Id,
    /// What it is to do.
    pub brief: Text,
    /// The child that starts it, unless it is top-level.
    pub parent: Option<Id>,
    /// What kind of worker it is.
    pub role: Option<Text>,
}

impl Assignment {
    /// A top-level child with nothing but a brief.
    pub fn new(id: Id, brief: Text) -> Self {
        Self { id, brief, parent: None, role: None }
    }
}

/// How a child ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It met its pass condition.
    Accepted,
    /// It missed it.
    Failed,
    /// It did part of the work.
    Partial,
}

impl Outcome {
    pub(crate) fn state(self) -> State {
        match self {
            Self::Accepted => State::Accepted,
            Self::Failed => State::Failed,
            Self::Partial => State::Partial,
        }
    }
}

/// What [`Op::Close`] records.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Closing {
    /// How the child ended.
    pub outcome: Outcome,
    /// Its result, in a line.
    pub result: Text,
    /// Whether this may replace the outcome of a row that is closed already.
    pub amend: bool,
}

impl Closing {
    /// The first closing of a row.
    pub fn new(outcome: Outcome, result: Text) -> Self {
        Self { outcome, result, amend: false }
    }
}

/// What [`Op::Update`] changes.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Correction {
    /// A new brief.
    pub brief: Option<Text>,
    /// A new result, which keeps its state marker.
    pub result: Option<Text>,
    /// A new parent; `Some(None)` makes the row top-level.
    pub parent: Option<Option<Id>>,
    /// Names of other columns than the convention's five, each with its new text.
    pub cells: Vec<(Text, Text)>,
}

/// What an [`Op`] needs of the world.
pub struct Context<'a> {
    pub now: Stamp,
    /// The title and the parent of a family that has to be created.
    pub name: &'a str,
}

/// A family after some ops.
pub struct Applied {
    pub family: Family,
    /// The rows that were changed or added.
    pub touched: Vec<Id>,
    pub warnings: Vec<String>,
}

impl Op {
    /// Whether it makes a family where there is none.
    pub(crate) fn creates(&self) -> bool {
        matches!(self, Self::Init(_) | Self::Spawn(_))
    }

    fn plan(&self, plan: &mut Plan<'_>) -> Result<()> {
        match self {
            Self::Init(setup) => update::init(plan, setup),
            Self::Spawn(assignment) => spawn::spawn(plan, assignment),
            Self::Close(id, closing) => close::close(plan, id, closing),
            Self::Update(id, correction) => update::update(plan, id, correction),
        }
    }
}

impl Family {
    /// The family after `op`, in memory and not folded. Only the row concerned and `Last updated` differ.
    ///
    /// # Errors
    ///
    /// If the family's state forbids the change, or a doubt stands in its way.
    pub fn apply(&self, op: &Op, now: Stamp) -> Result<Self> {
        Ok(apply_all(self, std::slice::from_ref(op), &Context { now, name: "untitled" })?.family)
    }
}

/// Applies `ops` in turn, each to the result of the last.
pub fn apply_all(family: &Family, ops: &[Op], context: &Context<'_>) -> Result<Applied> {
    let mut applied = Applied { family: family.clone(), touched: Vec::new(), warnings: Vec::new() };
    for op in ops {
        if op.creates() && applied.family.sheet.is_blank() {
            applied.family =
                applied.family.with_sheet(Sheet::parse(head::new_family(context.name, context.now))?)?;
        }
        applied.family.sheet.check_writable()?;
        let mut plan = Plan::new(&applied.family, context);
        op.plan(&mut plan)?;
        let Plan { mut changes, touched, warnings, .. } = plan;
        applied.touched.extend(touched);
        applied.warnings.extend(warnings);
        if !changes.is_empty() {
            changes.fields.extend(stamp(&applied.family.sheet, context.now));
            applied.family = applied.family.with_sheet(layout::apply(&applied.family.sheet, changes)?)?;
        }
    }
    Ok(applied)
}

/// The new value of `Last updated`, if the file has that field.
pub fn stamp(sheet: &Sheet, now: Stamp) -> Option<(Label, String)> {
    sheet.fields.get(Label::LastUpdated).map(|_| (Label::LastUpdated, now.to_string()))
}
