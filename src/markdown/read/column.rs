//! Works out which column each name in a table's header means.
//!
//! Columns are found by name, in any order. A *known* name such as `status` or `state` always means its column. A
//! *fallback* name such as `Output` means one only in a table that has no known name for it. Any other name is an
//! extra column, whose cells are kept as they are.

use std::collections::HashMap;
use std::sync::Arc;

use crate::markdown::syntax::escape::unescape;
use crate::markdown::syntax::{comment, key};

/// What a column of a family table holds.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Column {
    Id,
    Spawned,
    Brief,
    Status,
    Result,
    Parent,
    Role,
    Worker,
    After,
    Owns,
    Artifact,
    /// A column that the user added, with its name as plain text.
    Extra(Arc<str>),
    /// No table has this one. A record keeps its row's comments under it, and they are written after the result.
    Comment,
}

impl Column {
    /// The convention's five, in its order.
    pub const FIVE: [Self; 5] = [Self::Id, Self::Spawned, Self::Brief, Self::Status, Self::Result];

    /// The cells besides the result that a step may clear or write over as a side effect.
    pub const CLEARED_BY_STEPS: [Self; 3] = [Self::Worker, Self::Artifact, Self::Owns];

    pub fn name(&self) -> &str {
        match self {
            Self::Id => "id",
            Self::Spawned => "spawned_at",
            Self::Brief => "brief",
            Self::Status => "status",
            Self::Result => "result_summary",
            Self::Parent => "parent",
            Self::Role => "role",
            Self::Worker => "worker",
            Self::After => "after",
            Self::Owns => "owns",
            Self::Artifact => "artifact",
            Self::Extra(name) => name,
            Self::Comment => "comment",
        }
    }

    /// Its index in `Columns::known`, unless it is an extra column or the comment.
    #[inline]
    fn ordinal(&self) -> Option<usize> {
        Some(match self {
            Self::Id => 0,
            Self::Spawned => 1,
            Self::Brief => 2,
            Self::Status => 3,
            Self::Result => 4,
            Self::Parent => 5,
            Self::Role => 6,
            Self::Worker => 7,
            Self::After => 8,
            Self::Owns => 9,
            Self::Artifact => 10,
            Self::Extra(_) | Self::Comment => return None,
        })
    }

    /// The column that `name` means, and a rank by which to choose between two names for it: 0 for the usual name and
    /// 1 for an alias.
    pub fn known(name: &str) -> Option<(Self, u8)> {
        Some(match key(name).as_str() {
            "id" => (Self::Id, 0),
            "grandchildid" | "taskid" | "agentid" | "子代理" => (Self::Id, 1),
            "spawnedat" => (Self::Spawned, 0),
            "spawned" | "started" | "时间" => (Self::Spawned, 1),
            "brief" => (Self::Brief, 0),
            "task" | "description" | "任务" => (Self::Brief, 1),
            "status" => (Self::Status, 0),
            "state" | "状态" => (Self::Status, 1),
            "resultsummary" => (Self::Result, 0),
            "result" | "summary" | "结果" => (Self::Result, 1),
            "parent" => (Self::Parent, 0),
            "role" => (Self::Role, 0),
            "worker" => (Self::Worker, 0),
            "after" => (Self::After, 0),
            "owns" => (Self::Owns, 0),
            "artifact" => (Self::Artifact, 0),
            _ => return None,
        })
    }

    /// The column that the fallback name `name` means in a table that has no better name for it, and its rank among such names: 0 for the best.
    pub fn fallback(name: &str) -> Option<(Self, u8)> {
        Some(match key(name).as_str() {
            "subagentid" | "childid" | "workerid" => (Self::Id, 0),
            "agent" | "subagent" | "child" | "worker" | "agentname" | "代理" => (Self::Id, 1),
            "#" | "编号" => (Self::Id, 2),
            "date" | "start" | "startedat" | "starttime" | "startdate" | "created" | "createdat"
            | "launched" | "dispatched" | "timestamp" | "日期" | "开始时间" => (Self::Spawned, 0),
            "focus" | "title" | "tasktitle" | "taskname" | "taskdescription" | "mission" | "goal"
            | "objective" | "purpose" | "assignment" | "描述" | "标题" => (Self::Brief, 0),
            "taskstatus" | "agentstatus" | "currentstatus" => (Self::Status, 0),
            "output" | "outcome" | "results" | "findings" | "keyfindings" | "输出" => (Self::Result, 0),
            _ => return None,
        })
    }
}

/// For each of a header's `names`, the column that it means, if any, and whether it is only a fallback name.
///
/// No column is given twice. A known name beats a fallback, a lower rank beats a higher one, and after that the
/// leftmost wins.
pub fn meanings(names: &[impl AsRef<str>]) -> Vec<Option<(Column, bool)>> {
    let mut candidates = Vec::new();
    for (at, name) in names.iter().enumerate() {
        let name = comment::without(name.as_ref());
        if let Some((column, rank)) = Column::known(&name) {
            candidates.push((column, false, rank, at));
        }
        if let Some((column, rank)) = Column::fallback(&name) {
            candidates.push((column, true, rank, at));
        }
    }
    // In `# | Task | Agent` a row is a task, and its agent may have other rows too, so its number is the id.
    let first_brief =
        candidates.iter().filter(|(column, ..)| *column == Column::Brief).map(|&(.., at)| at).min();
    for (column, is_fallback, rank, at) in &mut candidates {
        if *column == Column::Id && *is_fallback && *rank > 0 && first_brief.is_some_and(|brief| brief < *at)
        {
            *rank = u8::MAX;
        }
    }
    // The id sorts first, so `worker` is the id in a table that has no other.
    candidates.sort();
    let mut meanings = vec![None; names.len()];
    let mut last_taken = None;
    for (column, is_fallback, _, at) in candidates {
        if meanings[at].is_none() && last_taken.as_ref() != Some(&column) {
            meanings[at] = Some((column.clone(), is_fallback));
            last_taken = Some(column);
        }
    }
    meanings
}

/// The columns of one header, each distinct.
#[derive(Debug)]
pub struct Columns {
    list: Vec<Column>,
    /// Positions in `list`: of the known columns by ordinal, and of the others by name.
    known: [Option<usize>; 11],
    extra: HashMap<Column, usize>,
    /// The position of an extra column whose name also means the status, as in a table with both `status` and
    /// `state`.
    pub second_status: Option<usize>,
    /// The positions that have fallback names, with those names.
    fallbacks: Vec<(usize, Arc<str>)>,
}

impl Columns {
    pub fn new(list: Vec<Column>) -> Self {
        let mut known = [None; 11];
        let mut extra = HashMap::new();
        for (at, column) in list.iter().enumerate() {
            match column.ordinal() {
                Some(ordinal) => known[ordinal] = Some(at),
                None => _ = extra.insert(column.clone(), at),
            }
        }
        let is_named_status = |column: &Column| matches!(column, Column::Extra(name) if matches!(Column::known(name), Some((Column::Status, _))));
        Self {
            second_status: list.iter().position(is_named_status),
            list,
            known,
            extra,
            fallbacks: Vec::new(),
        }
    }

    /// Reads a header's `names`. Returns `None` unless they include an id, a status and one more known column.
    pub fn from_header(names: &[&str]) -> Option<Self> {
        let meanings = meanings(names);
        if !makes_a_family_table(meanings.iter().flatten().map(|(column, _)| column)) {
            return None;
        }
        let mut list = Vec::with_capacity(names.len());
        let mut fallbacks = Vec::new();
        let mut seen = HashMap::new();
        for (at, meaning) in meanings.into_iter().enumerate() {
            match meaning {
                Some((column, false)) => list.push(column),
                Some((column, true)) => {
                    list.push(column);
                    fallbacks.push((at, distinct_name(names[at], at, &mut seen)));
                }
                None => list.push(Column::Extra(distinct_name(names[at], at, &mut seen))),
            }
        }
        Some(Self { fallbacks, ..Self::new(list) })
    }

    /// Whether the header is a family's only thanks to fallback names.
    pub fn relies_on_fallbacks(&self) -> bool {
        let is_named =
            |&(at, column): &(usize, &Column)| column.ordinal().is_some() && self.own_name(at).is_none();
        !makes_a_family_table(self.list.iter().enumerate().filter(is_named).map(|(_, column)| column))
    }

    /// The name of the column at `position`, if it is the table's own and not one of famfile's.
    pub fn own_name(&self, position: usize) -> Option<&str> {
        match self.list.get(position)? {
            Column::Extra(name) => Some(name),
            _ => self.fallbacks.iter().find(|(at, _)| *at == position).map(|(_, name)| &**name),
        }
    }

    /// The column that this header calls by the fallback name `name`.
    pub fn column_for_fallback_name(&self, name: &str) -> Option<&Column> {
        let wanted = key(name);
        self.fallbacks.iter().find(|(_, name)| key(name) == wanted).map(|&(at, _)| &self.list[at])
    }

    pub fn list(&self) -> &[Column] {
        &self.list
    }

    pub fn width(&self) -> usize {
        self.list.len()
    }

    #[inline]
    pub fn position(&self, column: &Column) -> Option<usize> {
        column.ordinal().map_or_else(|| self.extra.get(column).copied(), |ordinal| self.known[ordinal])
    }

    pub fn has(&self, column: &Column) -> bool {
        self.position(column).is_some()
    }
}

fn makes_a_family_table<'a>(known: impl Iterator<Item = &'a Column> + Clone) -> bool {
    let has = |wanted: Column| known.clone().any(|column| *column == wanted);
    has(Column::Id) && has(Column::Status) && known.clone().count() >= 3
}

/// The plain name for the extra column at `position`, whose header cell is `markdown`. If `seen` has that name
/// already, a number is added, as in `Goal (2)`.
fn distinct_name(markdown: &str, position: usize, seen: &mut HashMap<String, usize>) -> Arc<str> {
    let words = comment::without(markdown);
    let mut name = match (markdown, &*words) {
        ("", _) => format!("column {}", position + 1),
        (only_a_comment, "") => only_a_comment.to_owned(),
        (_, words) => unescape(words).into_owned(),
    };
    while let Some(times) = seen.get_mut(&name) {
        *times += 1;
        name = format!("{name} ({times})");
    }
    seen.insert(name.clone(), 1);
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn columns(header: &str) -> Option<String> {
        let columns = Columns::from_header(&header.split(" | ").collect::<Vec<_>>())?;
        Some(columns.list().iter().map(Column::name).collect::<Vec<_>>().join(" | "))
    }

    #[test]
    fn a_name_is_fallback_only_for_a_column_that_the_table_lacks() {
        for (header, meant) in [
            ("# | Agent | Focus | Status | Output", "# | id | brief | status | result_summary"),
            ("Agent | ID | Focus | Task | Status", "Agent | id | Focus | brief | status"),
            ("# | Task | Agent | Status", "id | brief | Agent | status"),
            ("Task | Agent | Status", "brief | id | status"),
            ("Worker | Task | State | worker", "id | brief | status | worker"),
            (
                "id <!-- short --> | Title | Goal | status | Goal | ",
                "id | brief | Goal | status | Goal (2) | column 6",
            ),
        ] {
            assert_eq!(columns(header).as_deref(), Some(meant));
        }
    }

    #[test]
    fn a_family_table_needs_an_id_a_status_and_one_more_column() {
        for header in ["Agent | Status | Notes", "Task | Status | Result", "ID | Task | Result"] {
            assert_eq!(columns(header), None, "{header}");
        }
    }
}
