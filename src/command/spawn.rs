//! `spawn`: records a child that has been started.

use clap::Args;

use super::change::{Change, NewChild};
use super::input::Texts;
use crate::base::error::Result;
use crate::family::op::Op;

/// Record a child that has been started
#[derive(Args)]
pub struct Spawn {
    #[command(flatten)]
    child: NewChild,
}

impl Change for Spawn {
    const EXAMPLE: &str = r#"spawn perf "Profile the importer""#;

    fn op(self, texts: Texts) -> Result<Op> {
        Ok(Op::Spawn(self.child.assignment(texts)?))
    }
}
