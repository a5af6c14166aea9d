//! `plan`: records a child that is to start later.

use clap::Args;

use super::change::{Change, NewChild};
use super::input::{TextSource, ids};
use crate::base::error::Result;
use crate::family::op::Op;
use crate::family::op::arguments::Assignment;

/// Record a child that is to start later
#[derive(Args)]
pub struct PlanArgs {
    #[command(flatten)]
    child: NewChild,
    /// Children that must be accepted before it starts
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    after: Vec<String>,
}

impl Change for PlanArgs {
    const EXAMPLE: &str = r#"plan port "Port the refund job" --after map --owns src/refund"#;

    fn op(self, texts: TextSource) -> Result<Op> {
        Ok(Op::Plan(Assignment { after: ids(&self.after), ..self.child.assignment(texts)? }))
    }
}
