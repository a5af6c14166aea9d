//! `release`: gives up the claims of a closed child.

use clap::Args;

use super::change::Change;
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::markdown::read::id::Id;

/// Give up the claims of a closed child
#[derive(Args)]
pub struct ReleaseArgs {
    /// The child
    id: Id,
    /// Why others may now touch what it owned
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    evidence: String,
}

impl Change for ReleaseArgs {
    const EXAMPLE: &str = r#"release port --evidence "Its changes are rolled back""#;

    fn op(self, texts: TextSource) -> Result<Op> {
        Ok(Op::Release(self.id, texts.read(&self.evidence)?))
    }
}
