//! `lost`: records that contact with a running child, or with all, was lost.

use clap::Args;

use super::change::Change;
use super::input::TextSource;
use crate::base::advice::{Advice, Call};
use crate::base::error::{Error, Result};
use crate::family::op::Op;
use crate::family::op::arguments::Fence;

/// Record that contact with a running child was lost
#[derive(Args)]
#[command(override_usage = "famfile lost <ID> <REASON>\n       famfile lost --all <REASON>")]
pub struct LostArgs {
    /// The child and why; with --all, only why
    #[arg(required = true, num_args = 1..=2, value_name = "WORDS")]
    words: Vec<String>,
    /// Every running child, after the parent's own restart; begins the next epoch
    #[arg(long)]
    all: bool,
    /// The attempt that was lost; it is refused if another has begun since
    #[arg(long, value_name = "N", conflicts_with = "all")]
    attempt: Option<u32>,
}

impl Change for LostArgs {
    const EXAMPLE: &str = r#"lost port "Connection dropped""#;

    fn op(self, texts: TextSource) -> Result<Op> {
        match (self.words.as_slice(), self.all) {
            ([reason], true) => Ok(Op::LostAll(texts.read(reason)?)),
            ([id, reason], false) => {
                let fence = Fence { attempt: self.attempt, epoch: None };
                Ok(Op::Lost(id.as_str().into(), texts.read(reason)?, fence))
            }
            _ => Err(Error::usage("`lost` needs a reason, and either an id or --all")
                .advise(Advice::words("run ").call(Call::new("lost", "ID REASON")))),
        }
    }
}
