//! `cancel`: records that a child was called off.

use clap::Args;

use super::change::Change;
use super::input::{TextSource, named};
use crate::base::error::Result;
use crate::family::op::Op;
use crate::family::op::arguments::Scope;
use crate::markdown::read::id::Id;

/// Record that a child was called off
#[derive(Args)]
pub struct CancelArgs {
    /// The child
    id: Id,
    /// Why
    reason: String,
    /// Which descendants go with it; attached spares detached branches
    #[arg(long, default_value = "only", value_parser = named(vec![("only", Scope::Only), ("attached", Scope::Attached), ("all", Scope::All)]))]
    scope: Scope,
}

impl Change for CancelArgs {
    const EXAMPLE: &str = r#"cancel port "No longer needed" --scope attached"#;

    fn op(self, texts: TextSource) -> Result<Op> {
        Ok(Op::Cancel(self.id, texts.read(&self.reason)?, self.scope))
    }
}
