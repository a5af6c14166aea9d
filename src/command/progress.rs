//! `progress`: notes how far a running child has come.

use clap::Args;

use super::change::{Change, FenceArgs};
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::family::op::arguments;
use crate::markdown::read::id::Id;

/// Note how far a running child has come
#[derive(Args)]
pub struct ProgressArgs {
    /// The child
    id: Id,
    /// What it is doing
    text: Option<String>,
    /// From 0 to 100
    #[arg(long, value_name = "N")]
    percent: Option<u8>,
    #[command(flatten)]
    fence: FenceArgs,
}

impl Change for ProgressArgs {
    const EXAMPLE: &str = r#"progress port "reading schemas" --percent 40"#;

    fn op(self, texts: TextSource) -> Result<Op> {
        let progress = arguments::Progress {
            text: texts.optional(self.text)?,
            percent: self.percent,
            fence: self.fence.into(),
        };
        Ok(Op::Progress(self.id, progress))
    }
}
