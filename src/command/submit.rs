//! `submit`: offers a child's result for review.

use std::path::PathBuf;

use clap::Args;

use super::change::{Change, FenceArgs};
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::family::op::arguments::Submission;
use crate::markdown::read::id::Id;

/// Offer a child's result for review
#[derive(Args)]
pub struct SubmitArgs {
    /// The child
    id: Id,
    /// Its result in a line; - reads standard input
    summary: String,
    /// The file that holds the result in full
    #[arg(long, value_name = "PATH")]
    artifact: Option<PathBuf>,
    /// Why the result should be believed
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    evidence: Option<String>,
    #[command(flatten)]
    fence: FenceArgs,
}

impl Change for SubmitArgs {
    const EXAMPLE: &str = r#"submit port "Ported" --artifact port.md --evidence "14 tests pass""#;

    fn op(self, texts: TextSource) -> Result<Op> {
        let submission = Submission {
            summary: texts.read(&self.summary)?,
            artifact: self.artifact,
            evidence: texts.optional(self.evidence)?,
            fence: self.fence.into(),
        };
        Ok(Op::Submit(self.id, submission))
    }
}
