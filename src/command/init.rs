//! `init`: creates the family file, sets its title or its review, or starts the next job.

use clap::Args;

use super::change::Change;
use super::input::TextSource;
use crate::base::error::Result;
use crate::family::op::Op;
use crate::family::op::arguments::Setup;

/// Create the family file, set its title or review, or start a new job
#[derive(Args)]
pub struct InitArgs {
    /// The family's name [default: the thread's or the folder's]
    title: Option<String>,
    /// Require an artifact, evidence and a reviewer for every result
    #[arg(long)]
    review: bool,
    /// End the last job, whose children must all be closed, and file it under a dated name
    #[arg(long, requires = "title")]
    new: bool,
}

impl Change for InitArgs {
    const EXAMPLE: &str = r#"init "Release 4.2""#;

    fn op(self, texts: TextSource) -> Result<Op> {
        Ok(Op::Init(Setup { title: texts.optional(self.title)?, review: self.review, is_new_job: self.new }))
    }
}
