//! `close`: records a child's result.

use std::path::PathBuf;

use clap::Args;

use super::change::{Change, FenceArgs};
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::family::op::arguments::{Closing, Outcome};
use crate::markdown::read::id::Id;

/// Record a child's result
#[derive(Args)]
pub struct CloseArgs {
    /// The child
    id: Id,
    /// Its result in a line; - reads standard input
    result: String,
    /// It missed its pass condition
    #[arg(long)]
    failed: bool,
    /// It did part of the work
    #[arg(long, conflicts_with = "failed")]
    partial: bool,
    /// Replace the outcome of a child that is closed already
    #[arg(long)]
    amend: bool,
    /// The file that holds its result in full
    #[arg(long, value_name = "PATH")]
    artifact: Option<PathBuf>,
    #[command(flatten)]
    fence: FenceArgs,
}

impl Change for CloseArgs {
    const EXAMPLE: &str = r#"close perf "Twice as fast; see reports/perf.md""#;

    fn op(self, texts: TextSource) -> Result<Op> {
        let outcome = match (self.failed, self.partial) {
            (true, _) => Outcome::Failed,
            (_, true) => Outcome::Partial,
            _ => Outcome::Accepted,
        };
        let closing = Closing {
            outcome,
            result: texts.read(&self.result)?,
            amend: self.amend,
            artifact: self.artifact,
            fence: self.fence.into(),
        };
        Ok(Op::Close(self.id, closing))
    }
}
