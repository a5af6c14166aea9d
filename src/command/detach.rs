//! `detach`: lets an open child and its subtree stop holding the gate.

use clap::Args;

use super::change::Change;
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::markdown::read::id::Id;

/// Let an open child and its subtree stop holding the gate
#[derive(Args)]
pub struct DetachArgs {
    /// The child
    id: Id,
}

impl Change for DetachArgs {
    const EXAMPLE: &str = "detach perf";

    fn op(self, _: TextSource) -> Result<Op> {
        Ok(Op::Detach(self.id))
    }
}
