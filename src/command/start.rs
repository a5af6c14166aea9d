//! `start`: starts one planned child, or each that can start.

use clap::Args;

use super::change::Change;
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::markdown::read::id::Id;

/// Start a planned child, once its inputs are accepted and its claims are free
#[derive(Args)]
pub struct StartArgs {
    /// The child
    #[arg(required_unless_present = "ready")]
    id: Option<Id>,
    /// Who runs it
    #[arg(long, value_name = "WHO")]
    worker: Option<String>,
    /// Start each planned child that can start, in order
    #[arg(long, conflicts_with_all = ["id", "worker"])]
    ready: bool,
    /// With --ready, stop once this many children are running
    #[arg(long, value_name = "N", conflicts_with = "id")]
    max_running: Option<usize>,
}

impl Change for StartArgs {
    const EXAMPLE: &str = "start port --worker w2";

    fn op(self, texts: TextSource) -> Result<Op> {
        Ok(match self.id {
            Some(id) => Op::Start(id, texts.optional(self.worker)?),
            None => Op::StartReady(self.max_running),
        })
    }
}
