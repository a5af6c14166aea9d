//! `spawn`: records a child that has been started.

use clap::Args;

use super::change::{Change, NewChild};
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;

/// Record a child that has been started
#[derive(Args)]
pub struct SpawnArgs {
    #[command(flatten)]
    child: NewChild,
}

impl Change for SpawnArgs {
    const EXAMPLE: &str = r#"spawn perf "Profile the importer""#;

    fn op(self, texts: TextSource) -> Result<Op> {
        Ok(Op::Spawn(self.child.assignment(texts)?))
    }
}
