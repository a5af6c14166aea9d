//! Removes, renames and reorders the columns of tables, for a merge.
//!
//! Cells are moved with their padding and are not otherwise changed.

use std::collections::HashMap;

use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::table::Cells;
use crate::markdown::syntax::cells::{self, escape_pipes};
use crate::markdown::syntax::comment;

/// A column that a table is to keep.
pub struct KeptColumn {
    /// Its position in the table as it is.
    pub from: usize,
    /// The Markdown of its new name, if it gets one.
    pub name: Option<String>,
}

/// The columns that each table is to have, in order. The key is the index of the table that has the header.
pub type Plans = HashMap<usize, Vec<KeptColumn>>;

/// The edits that carry out `plans`, in each table that shares one of those headers.
pub fn tables(document: &Document, plans: &Plans) -> Vec<Edit> {
    let text = document.text();
    let mut edits = Vec::new();
    for table in &document.tables {
        let Some(plan) = table.owner.and_then(|owner| plans.get(&owner)) else { continue };
        let slot = |cells: &Cells, kept: &KeptColumn, missing: &str| {
            cells
                .slots
                .get(kept.from)
                .map_or(missing.to_owned(), |slot| escape_pipes(slot.of(text)).into_owned())
        };
        if let Some(header) = &table.header {
            edits.push(rewrite(text, &header.names, plan, |kept| {
                let old = slot(&header.names, kept, " ");
                let renamed =
                    |name: &String| comment::spaced([&**name].into_iter().chain(comment::each(&old)));
                kept.name.as_ref().map_or(old.clone(), |name| format!(" {} ", renamed(name)))
            }));
            let delimiter = header.delimiter.iter();
            edits.extend(delimiter.map(|cells| rewrite(text, cells, plan, |kept| slot(cells, kept, "---"))));
        }
        edits.extend(
            document.body(table).map(|cells| rewrite(text, cells, plan, |kept| slot(cells, kept, " "))),
        );
    }
    edits
}

/// The edit that rewrites `line` with one cell for each column in `plan`. `slot` gives that cell's padded text.
fn rewrite(text: &str, line: &Cells, plan: &[KeptColumn], slot: impl Fn(&KeptColumn) -> String) -> Edit {
    let slots = plan.iter().fold(String::from("|"), |slots, kept| slots + &slot(kept) + "|");
    Edit::replace(cells::extent(text, line.line), slots)
}
