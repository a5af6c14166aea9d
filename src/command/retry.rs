//! `retry`: runs a closed child again, as its next attempt.

use clap::Args;

use super::change::{Change, rerun};
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::markdown::read::id::Id;

/// Run a closed child again, as its next attempt
#[derive(Args)]
pub struct RetryArgs {
    /// The child
    id: Id,
    /// Why
    reason: String,
    /// Who runs it
    #[arg(long, value_name = "WHO")]
    worker: Option<String>,
    /// The last attempt that is allowed [default: 3]
    #[arg(long, value_name = "N")]
    max_attempts: Option<u32>,
}

impl Change for RetryArgs {
    const EXAMPLE: &str = r#"retry port "Safe to repeat""#;

    fn op(self, texts: TextSource) -> Result<Op> {
        Ok(Op::Retry(
            self.id,
            rerun(texts.read(&self.reason)?, texts.optional(self.worker)?, self.max_attempts),
        ))
    }
}
