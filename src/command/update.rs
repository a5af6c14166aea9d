//! `update`: corrects a row, but never its status.

use clap::{ArgGroup, Args};

use super::change::Change;
use super::input::{TextSource, column_and_text};
use crate::base::error::Result;
use crate::family::op::Op;
use crate::family::op::arguments::Correction;
use crate::markdown::read::id::Id;

/// Correct a row, but not its status
#[derive(Args)]
#[command(group(ArgGroup::new("change").required(true).multiple(true)))]
pub struct UpdateArgs {
    /// The child
    id: Id,
    /// A new brief
    #[arg(long, group = "change", value_name = "TEXT", allow_hyphen_values = true)]
    brief: Option<String>,
    /// A new result; the state stays
    #[arg(long, group = "change", value_name = "TEXT", allow_hyphen_values = true)]
    result: Option<String>,
    /// Move it under this child
    #[arg(long, group = "change", value_name = "ID")]
    parent: Option<Id>,
    /// Move it to the top level
    #[arg(long, group = "change", conflicts_with = "parent")]
    top_level: bool,
    /// Set a cell in another column than the five
    #[arg(long, group = "change", value_name = "COLUMN=TEXT", value_parser = column_and_text)]
    set: Vec<(String, String)>,
}

impl Change for UpdateArgs {
    const EXAMPLE: &str = r#"update perf --brief "Profile the exporter" --set model=large"#;

    fn op(self, texts: TextSource) -> Result<Op> {
        let is_moved = self.top_level || self.parent.is_some();
        let correction = Correction {
            brief: texts.optional(self.brief)?,
            result: texts.optional(self.result)?,
            parent: is_moved.then_some(self.parent),
            cells: texts.cells(&self.set)?,
        };
        Ok(Op::Update(self.id, correction))
    }
}
