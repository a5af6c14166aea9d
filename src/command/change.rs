//! What the commands that change rows share.
//!
//! Each turns its arguments into one [`Op`] and decides nothing itself, so that it does the same on the command line, in a
//! batch and over MCP.

use clap::{ArgMatches, Args};

use super::input::{TextSource, column_and_text};
use super::invocation::{CommandEntry, CommandUsage, parse};
use super::workspace::Purpose;
use super::written::{OpResult, WriteReport};
use super::{Request, Workspace};
use crate::base::error::Result;
use crate::base::text::Text;
use crate::family::Family;
use crate::family::op::Op;
use crate::family::op::arguments::{Assignment, Fence, Rerun};
use crate::markdown::read::id::Id;
use crate::store::filing::start_next_job;
use crate::store::sidecar::Sidecar;

/// The arguments of a command that changes rows. Their doc comments are its help.
pub trait Change: Args {
    /// A command line without the program's name. Its first word is the command's name.
    const EXAMPLE: &str;

    /// The op that these arguments ask for. `texts` says what `-` stands for.
    fn op(self, texts: TextSource) -> Result<Op>;
}

/// The entry of a [`Change`] in the list of commands.
pub const fn change<C: Change>() -> CommandEntry {
    fn op<C: Change>(matches: &mut ArgMatches, texts: TextSource) -> Result<Op> {
        parse::<C>(matches)?.op(texts)
    }
    CommandEntry {
        usage: CommandUsage::writing(C::EXAMPLE),
        arguments: C::augment_args,
        respond: |matches, cli| cli.respond(Apply(op::<C>(matches, TextSource::OnCommandLine)?)),
        op: Some(op::<C>),
    }
}

/// The request to apply one op, such as `spawn` or `close`, to the family in use.
#[derive(Debug)]
pub struct Apply(pub Op);

impl Request for Apply {
    type Report = WriteReport;

    fn run(self, workspace: &Workspace) -> Result<WriteReport> {
        let Self(op) = self;
        let store = workspace.family(Purpose::of_write(Some(&op)))?;
        let plan = |_: &Family| Ok(vec![op.clone()]);
        let update =
            if op.starts_a_new_job() { start_next_job(&store, plan)? } else { store.update(plan)? };
        let applied =
            OpResult::of(&op, update.own_events(), &update, Sidecar::existing(&update.real).as_ref());
        Ok(WriteReport::of(workspace, &store, update, vec![applied]))
    }
}

#[derive(Args)]
pub struct NewChild {
    /// An id that no other child has
    id: Id,
    /// What it is to do, in a line; - reads standard input
    brief: String,
    /// The child that started it
    #[arg(long, value_name = "ID")]
    parent: Option<Id>,
    /// What kind of worker it is
    #[arg(long)]
    role: Option<String>,
    /// Paths, globs or resources that it alone may touch
    #[arg(long, value_name = "PATH,…")]
    owns: Vec<String>,
    /// The one reviewer who may accept its result
    #[arg(long, value_name = "WHO")]
    reviewer: Option<String>,
    /// Set a cell in another column than the five
    #[arg(long, value_name = "COLUMN=TEXT", value_parser = column_and_text)]
    set: Vec<(String, String)>,
}

impl NewChild {
    /// The new row that these arguments describe.
    pub fn assignment(self, texts: TextSource) -> Result<Assignment> {
        Ok(Assignment {
            parent: self.parent,
            cells: texts.cells(&self.set)?,
            role: texts.optional(self.role)?,
            reviewer: texts.optional(self.reviewer)?,
            owns: self.owns.iter().map(|claims| claims.parse()).collect::<Result<_>>()?,
            ..Assignment::new(self.id, texts.read(&self.brief)?)
        })
    }
}

#[derive(Args)]
pub struct FenceArgs {
    /// The attempt that this is from
    #[arg(long, value_name = "N")]
    attempt: Option<u32>,
    /// The epoch that this is from
    #[arg(long, value_name = "N")]
    epoch: Option<u32>,
}

impl From<FenceArgs> for Fence {
    fn from(FenceArgs { attempt, epoch }: FenceArgs) -> Self {
        Self { attempt, epoch }
    }
}

/// The arguments of another attempt, for `revise` and `retry`. Without `max_attempts`, the usual limit holds.
pub fn rerun(reason: Text, worker: Option<Text>, max_attempts: Option<u32>) -> Rerun {
    let usual = Rerun::new(reason);
    Rerun { worker, max_attempts: max_attempts.unwrap_or(usual.max_attempts), ..usual }
}
