//! Finds the column that a person names in `list --where` or `list --columns`, however each table spells its heading.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::base::error::{Error, Result};
use crate::base::text::{shorten, some_of};
use crate::family::{Child, Family};
use crate::markdown::read::column::Column;
use crate::markdown::syntax::key;

pub struct NamedColumn {
    pub name: String,
    /// The columns that the name can mean. A table's own column of that name comes before one that famfile knows by it.
    columns: Vec<Column>,
}

impl NamedColumn {
    /// The column of `family` that is called `name`. An unknown name is an error, since an empty list would look like
    /// an answer.
    pub fn of(family: &Family, name: &str) -> Result<Self> {
        let tables = family
            .all_rows()
            .map(|child| &child.document.tables[child.row.table])
            .chain(&family.document.tables);
        let all: BTreeSet<&Column> = tables.flat_map(|table| table.columns.list()).collect();
        let own =
            all.iter().filter(|column| matches!(column, Column::Extra(_)) && key(column.name()) == key(name));
        let columns: Vec<Column> =
            own.map(|&column| column.clone()).chain(Column::known(name).map(|(column, _)| column)).collect();
        if columns.is_empty() {
            let names: Vec<&str> = all.iter().map(|column| column.name()).collect();
            return Err(Error::usage(format!("no table has a column `{}`", shorten(name, 60)))
                .hint(format!("there are {}", some_of(&names))));
        }
        Ok(Self { name: name.trim().to_owned(), columns })
    }

    /// The text of `child` in this column, which is empty if it has none.
    pub fn cell<'a>(&self, child: Child<'a>) -> Cow<'a, str> {
        let text = |column: &Column| match column {
            Column::Parent => child.parent_id().map(|id| id.as_str().into()),
            Column::Status => Some(child.status().name().into()),
            Column::Result => child.result(),
            other => child.optional(other),
        };
        self.columns.iter().find_map(text).unwrap_or_default()
    }

    /// Whether the cell is `value`, or a list with it among its items. Letter case and emphasis do not count.
    pub fn holds(&self, child: Child<'_>, value: &str) -> bool {
        let plain = |text: &str| text.trim().trim_matches(['*', '_', '`']).to_lowercase();
        let cell = self.cell(child);
        let value = plain(value);
        plain(&cell) == value || (!value.is_empty() && cell.split(',').any(|item| plain(item) == value))
    }
}
