//! Judges a *foreign* table, which is any table that is not a family table.
//!
//! Its rows are never children. But someone may be tracking children in it under other column names, so a row that
//! looks like an open child must raise a doubt.

use crate::markdown::read::column::{self, Column};
use crate::markdown::read::marker::Marker;
use crate::markdown::read::signs;
use crate::markdown::read::status::{State, Status};
use crate::markdown::syntax::key;

pub const MESSAGE: &str = "this line may be an open child, but its table is not a family table";
pub const REMEDY: &str =
    "name the table's columns id, brief and status, or put `<!-- famfile: not children -->` above it";

/// What a foreign table's position in the file suggests about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableContext {
    /// It stands where a family table should: first in a `Children` section, or under the title with all but a status.
    InPlaceOfFamily,
    /// Its heading mentions children or agents.
    AboutChildren,
    Elsewhere,
    /// A comment says that it holds no children.
    Exempt,
}

/// What the header of a foreign table shows.
#[derive(Debug, Clone, Copy)]
pub struct ForeignTable {
    pub width: usize,
    pub context: TableContext,
    /// Whether its header or its context suggests that its rows are children.
    names_children: bool,
    /// Whether it has a status and two more columns that famfile knows.
    is_like_a_family_table: bool,
    /// The position of its status column.
    pub status: Option<usize>,
    /// The column that would hold a child's id.
    pub id: usize,
}

impl ForeignTable {
    /// The table whose header has `names`, and which stands in `context`.
    pub fn new(names: &[impl AsRef<str>], context: TableContext) -> Self {
        let named = || (0..names.len()).filter(|&at| names_status(names[at].as_ref()));
        let status = named().find(|&at| key(names[at].as_ref()) != "progress").or_else(|| named().next());
        let names_children = match context {
            TableContext::Exempt => false,
            TableContext::InPlaceOfFamily => true,
            TableContext::AboutChildren if status.is_some() => true,
            TableContext::AboutChildren | TableContext::Elsewhere => {
                names.iter().any(|name| names_child(name.as_ref()))
            }
        };
        let known = column::meanings(names);
        let is_like_a_family_table =
            context != TableContext::Exempt && status.is_some() && known.iter().flatten().count() >= 3;
        let id = known.iter().position(|meaning| matches!(meaning, Some((Column::Id, _)))).unwrap_or(0);
        Self { width: names.len(), context, names_children, is_like_a_family_table, status, id }
    }

    /// Whether its header has both a child and a status, so that each row is a child.
    pub fn tracks_children(self) -> bool {
        self.names_children && self.status.is_some()
    }

    /// Whether the row with `cells` says that a child is open.
    pub fn says_open(self, cells: &[impl AsRef<str>]) -> bool {
        let cells = || cells.iter().map(|cell| cell.as_ref().trim());
        let status =
            self.status.and_then(|at| cells().nth(at)).map(|cell| State::from_status_cell(cell).status());
        // `echo >>` can leave a family's row below, or glued to, a table that ends the file.
        let is_alien =
            cells().count() > self.width + 2 || (cells().count() != self.width && cells().any(Marker::opens));
        match status {
            _ if is_alien && cells().any(signs::says_open) => true,
            Some(Status::Open) => self.names_children || self.is_like_a_family_table,
            _ if !self.names_children => false,
            Some(_) => cells().any(|cell| signs::is_bare_open_status(cell) || Marker::opens(cell)),
            None => cells().any(signs::says_open),
        }
    }

    /// Whether the row with `cells` is about a child, and does not say that the child is closed.
    pub fn is_unclosed(self, cells: &[impl AsRef<str>]) -> bool {
        let cells = || cells.iter().map(|cell| cell.as_ref().trim());
        let is_closed = |cell: &str| State::from_status_cell(cell).status().is_closed();
        let is_closed = match self.status {
            Some(status) => cells().nth(status).is_some_and(is_closed),
            None => self.context != TableContext::InPlaceOfFamily || cells().any(is_closed),
        };
        self.names_children && !is_closed && !cells().all(signs::is_nothing)
    }
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase)
}

/// Whether a column called `name` holds a status.
pub fn names_status(name: &str) -> bool {
    name.contains("状态") || words(name).any(|word| matches!(word.as_str(), "status" | "state" | "progress"))
}

/// Whether a column called `name` suggests that the rows are children.
fn names_child(name: &str) -> bool {
    let whole = key(name);
    matches!(Column::known(name), Some((Column::Id, _) | (Column::Spawned | Column::Result, 0)))
        || ["agent", "worker", "child", "代理"].iter().any(|word| whole.contains(word))
        || words(name).any(|word| word == "id" || word == "ids")
}

/// The one column that a header with `names` lacks to be a family table's, if it lacks no more.
pub fn missing_column(names: &[&str]) -> Option<&'static str> {
    let known: Vec<Column> =
        column::meanings(names).into_iter().flatten().map(|(column, _)| column).collect();
    match (known.contains(&Column::Id), known.contains(&Column::Status)) {
        _ if known.len() < 2 => None,
        (true, true) if known.len() == 2 => Some("brief"),
        (true, false) => Some("status"),
        (false, true) => Some("id"),
        _ => None,
    }
}
