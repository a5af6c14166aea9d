//! `detach`: lets an open child and its subtree stop holding the gate.

use clap::Args;

use super::change::Change;
use super::input::Texts;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::markdown::read::id::Id;

/// Let an open child and its subtree stop holding the gate
#[derive(Args)]
pub struct Detach {
    /// The child
    id: Id,
}

impl Change for Detach {
    const EXAMPLE: &str = "detach perf";

    fn op(self, _: Texts) -> Result<Op> {
        Ok(Op::Detach(self.id))
    }
}
