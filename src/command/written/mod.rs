//! The report of any command that changes rows.
//!
//! It says that all children are closed only if `check` would, and else gives the doubts that stand in the way.

mod text;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Report, Workspace, diff};
use crate::base::json;
use crate::family::event::{Action, Event};
use crate::family::inputs::Inputs;
use crate::family::op::{Op, ready_rows};
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::store::Store;
use crate::store::artifacts::Artifacts;
use crate::store::sidecar::Sidecar;
use crate::store::update::Update;
use crate::view::gate::doubt_warnings;
use crate::view::row::RowView;
use crate::view::stuck::Stuck;

#[derive(Debug, Serialize)]
pub struct WriteReport {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub changed: bool,
    pub created: bool,
    /// The rows that were named or changed, as they are now.
    pub rows: Vec<RowView>,
    pub attempt: Option<u32>,
    pub epoch: u32,
    pub open: usize,
    pub all_closed: bool,
    pub folded: usize,
    /// Where `init --new` has filed the last job.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filed: Option<String>,
    pub warnings: Vec<Warning>,
    /// Only a dry run has one.
    pub diff: Option<String>,
    /// The planned rows that could start now.
    pub ready: Vec<Id>,
    /// The columns that no table had before.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added_columns: Vec<String>,
    /// After `start --ready`, the planned rows that can never start as things stand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stuck: Option<Stuck>,
    /// Whether `start --ready --max-running` has left the ready rows unstarted.
    #[serde(skip)]
    pub is_at_cap: bool,
    /// Those of the ready rows that could not start before.
    #[serde(skip)]
    pub freed: Vec<Id>,
    #[serde(skip)]
    pub is_batch: bool,
    /// One for each op. A fold has none.
    #[serde(skip)]
    pub results: Vec<OpResult>,
    /// The phrase of `check`, if this write closed the last child.
    #[serde(skip)]
    pub closing_phrase: Option<String>,
    /// The text of a file that this write created.
    #[serde(skip)]
    pub new_text: Option<String>,
    #[serde(skip)]
    pub archive_name: String,
}

/// What one op did.
#[derive(Debug)]
pub struct OpResult {
    pub action: Action,
    /// The rows that it named, and any others that it changed.
    pub rows: Vec<RowView>,
    /// The ids that it named and that have no row. Only `dismiss` takes those.
    pub rowless: Vec<Id>,
    /// Whether its rows held already what it would write.
    pub is_repeat: bool,
    /// Whether it was for every row that it could apply to, and not for named ones.
    pub is_for_all: bool,
    /// The value of `--max-running`, if it is a `start --ready` that has one.
    pub max_running: Option<usize>,
    /// The last of its own events for each row. A later line of a batch may have moved the row on.
    pub steps: HashMap<Id, Event>,
    /// Where it begins an attempt, the inputs of each of its rows.
    pub inputs: Vec<Vec<RowView>>,
}

impl OpResult {
    /// What `op` did. `events` are its own among those of `update`, and `sidecar` gives the rows' usage.
    pub fn of(op: &Op, events: &[Event], update: &Update, sidecar: Option<&Sidecar>) -> Self {
        let mut seen = HashSet::new();
        // A retry also marks the rows that were built on its row, and those are not what it was about.
        let changed = events.iter().filter(|event| event.action == op.action());
        let steps = changed.clone().map(|event| (event.id.clone(), event.clone())).collect();
        let ids = op.named().iter().chain(changed.map(|event| &event.id));
        let children = ids.filter(|id| seen.insert(*id)).filter_map(|id| update.family.get(id));
        let children: Vec<Child<'_>> = children.collect();
        let inputs_of = |child: &Child<'_>| {
            child.inputs().iter().filter_map(|id| update.family.get(id)).map(RowView::from).collect()
        };
        Self {
            action: op.action(),
            steps,
            inputs: if matches!(op.action(), Action::Start | Action::Retry | Action::Revise) {
                children.iter().map(inputs_of).collect()
            } else {
                Vec::new()
            },
            rows: children.into_iter().map(|child| RowView::with_usage(child, sidecar)).collect(),
            rowless: op.named().iter().filter(|id| update.family.get(id).is_none()).cloned().collect(),
            is_repeat: if matches!(op, Op::Init(_)) { !update.changed } else { events.is_empty() },
            is_for_all: op.named().is_empty(),
            max_running: if let Op::StartReady(cap) = op { *cap } else { None },
        }
    }
}

impl WriteReport {
    /// The report of `update`, which was made to the family in `store`. `results` has one item for each op.
    pub fn of(workspace: &Workspace, store: &Store, mut update: Update, results: Vec<OpResult>) -> Self {
        workspace.add_unclosed_threads(&mut update.family);
        let update = &update;
        let family = &update.family;
        let path = store.path();
        let mut seen: HashSet<&Id> = HashSet::new();
        let rows: Vec<RowView> = results
            .iter()
            .flat_map(|applied| &applied.rows)
            .filter(|row| seen.insert(&row.id))
            .cloned()
            .collect();
        let created = update.changed && update.before.document.is_blank();
        let closing_phrase = closed_the_last(update);
        let ready = ready(family, &update.real);
        let mut freed = ready.clone();
        if !freed.is_empty() {
            let was_ready: HashSet<Id> = self::ready(&update.before, &update.real).into_iter().collect();
            freed.retain(|id| !was_ready.contains(id) && update.before.get(id).is_some());
        }
        let call_style = workspace.call_style(store);
        let mut warnings: Vec<Warning> =
            update.warnings.iter().map(|warning| warning.clone().with_call_style(&call_style)).collect();
        if created && !workspace.names_a_family() {
            warnings
                .extend(workspace.project.above().map(|other| Warning::FamilyAbove(other.path().to_owned())));
        }
        // A write that leaves nothing open must say why it does not call the family closed.
        let doubts = if family.holds_the_gate() { family.live_doubts() } else { family.doubts() };
        warnings.extend(doubt_warnings(&doubts, family, path, &call_style));
        let starts_all = results.iter().any(|applied| applied.action == Action::Start && applied.is_for_all);
        let running = family.rows().filter(|child| child.state() == State::Running).count();
        let cap = results.iter().rev().find_map(|applied| applied.max_running);
        Self {
            is_at_cap: !ready.is_empty() && cap.is_some_and(|cap| running >= cap),
            added_columns: if created { Vec::new() } else { added_columns(update) },
            stuck: starts_all.then(|| Stuck::of(family, &call_style, |_| true)),
            path: path.to_owned(),
            changed: update.changed,
            created,
            attempt: rows.first().map(|row| row.attempt),
            rows,
            epoch: family.document.epoch(),
            open: open_count(family),
            all_closed: closing_phrase.is_some(),
            folded: update.folded,
            filed: update.filed.as_ref().map(|path| path.display().to_string()),
            warnings,
            diff: store.is_dry().then(|| diff::of_update(path, update)),
            ready,
            freed,
            is_batch: false,
            results,
            closing_phrase,
            new_text: created.then(|| family.text().to_owned()),
            archive_name: family.archive.name.clone(),
        }
    }
}

/// The names of the optional columns that the tables have after `update` and lacked before it.
fn added_columns(update: &Update) -> Vec<String> {
    fn columns(family: &Family) -> impl Iterator<Item = &Column> {
        family.document.tables.iter().flat_map(|table| table.columns.list())
    }
    let mut known: HashSet<&Column> = columns(&update.before).collect();
    let added =
        columns(&update.family).filter(|column| !Column::FIVE.contains(column) && known.insert(column));
    added.map(|column| column.name().to_owned()).collect()
}

/// The planned rows that could start now, in the family whose file is `real`.
pub fn ready(family: &Family, real: &Path) -> Vec<Id> {
    crate::view::row::ids(&ready_rows(family, &Inputs::new(&Artifacts::beside(real))))
}

/// The verdict in words, if `update` closed the last open child and the gate now passes.
pub fn closed_the_last(update: &Update) -> Option<String> {
    let closes_a_row = |event: &Event| {
        event.to.status().is_closed() && !event.from.is_some_and(|from| from.status().is_closed())
    };
    if update.family.holds_the_gate()
        || !(update.before.holds_the_gate() || update.events.iter().any(closes_a_row))
    {
        return None;
    }
    let gate = update.family.verdict().gate();
    gate.is_closed().then(|| gate.to_string())
}

/// How many live rows are open, detached ones included.
pub fn open_count(family: &Family) -> usize {
    family.rows().filter(|child| child.is_open()).count()
}

impl Report for WriteReport {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn has_written(&self) -> bool {
        self.changed && self.diff.is_none()
    }
}
