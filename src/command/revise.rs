//! `revise`: sends a submitted result back for another attempt.

use clap::Args;

use super::change::{Change, rerun};
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::markdown::read::id::Id;

/// Send a submitted result back for another attempt
#[derive(Args)]
pub struct ReviseArgs {
    /// The child
    id: Id,
    /// What to do differently
    feedback: String,
    /// The last attempt that is allowed [default: 3]
    #[arg(long, value_name = "N")]
    max_attempts: Option<u32>,
}

impl Change for ReviseArgs {
    const EXAMPLE: &str = r#"revise port "Cover partial refunds too""#;

    fn op(self, texts: TextSource) -> Result<Op> {
        Ok(Op::Revise(self.id, rerun(texts.read(&self.feedback)?, None, self.max_attempts)))
    }
}
