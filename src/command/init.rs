//! `init`: creates the family file, or sets its title or its review.

use clap::Args;

use super::change::Change;
use super::input::Texts;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::family::op::arguments::Setup;

/// Create the family file, or set its title or review
#[derive(Args)]
pub struct Init {
    /// The family's name [default: the thread's or the folder's]
    title: Option<String>,
    /// Require an artifact, evidence and a reviewer for every result
    #[arg(long)]
    review: bool,
}

impl Change for Init {
    const EXAMPLE: &str = r#"init "Release 4.2""#;

    fn op(self, texts: Texts) -> Result<Op> {
        Ok(Op::Init(Setup { title: texts.optional(self.title)?, review: self.review }))
    }
}
