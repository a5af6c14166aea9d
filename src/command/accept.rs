//! `accept`: accepts submitted results, all or none.

use clap::Args;

use super::change::{Change, FenceArgs};
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::family::op::arguments::Acceptance;
use crate::markdown::read::id::Id;

/// Accept submitted results, all or none
#[derive(Args)]
pub struct AcceptArgs {
    /// The children
    #[arg(required = true, value_name = "ID")]
    ids: Vec<Id>,
    /// The reviewer [default: the parent]
    #[arg(long, value_name = "WHO")]
    by: Option<String>,
    /// The submissions that were reviewed, as `wait --results` or `show` named them; any other is refused
    #[arg(long, value_name = "CANDIDATE,…", value_delimiter = ',')]
    candidate: Vec<String>,
    /// What the reviewer checked, for the history
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    evidence: Option<String>,
    #[command(flatten)]
    fence: FenceArgs,
}

impl Change for AcceptArgs {
    const EXAMPLE: &str = "accept map port";

    fn op(self, texts: TextSource) -> Result<Op> {
        let acceptance = Acceptance {
            by: texts.optional(self.by)?,
            candidates: self.candidate.iter().map(|name| name.trim().to_owned()).collect(),
            evidence: texts.optional(self.evidence)?,
            fence: self.fence.into(),
        };
        Ok(Op::Accept(self.ids, acceptance))
    }
}
