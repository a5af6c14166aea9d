//! `reconcile`: says what became of a lost child.

use std::path::PathBuf;

use clap::Args;

use super::change::Change;
use super::input::{TextSource, named};
use crate::base::error::Result;
use crate::family::op::Op;
use crate::family::op::arguments::Reconciliation;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

/// Say, with evidence, what became of a lost child
#[derive(Args)]
pub struct ReconcileArgs {
    /// The child
    id: Id,
    /// What it turned out to be
    #[arg(long = "as", value_name = "STATE", value_parser = named([State::Running, State::Submitted, State::Failed].map(|state| (state.name(), state)).into()))]
    state: State,
    /// How that is known
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    evidence: String,
    /// The result that was found
    #[arg(long, value_name = "PATH")]
    artifact: Option<PathBuf>,
}

impl Change for ReconcileArgs {
    const EXAMPLE: &str = r#"reconcile port --as failed --evidence "Its branch has no commit""#;

    fn op(self, texts: TextSource) -> Result<Op> {
        let evidence = texts.read(&self.evidence)?;
        Ok(Op::Reconcile(self.id, Reconciliation { state: self.state, evidence, artifact: self.artifact }))
    }
}
