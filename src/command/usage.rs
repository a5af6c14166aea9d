//! `usage`: where did the tokens go, and what fails?

use clap::Args;
use serde::Serialize;

use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::overview::filter::Selection;
use super::ps::PsArgs;
use super::since::Since;
use super::{Report, Request, Workspace};
use crate::base::error::Result;
use crate::family::warning::Warning;
use crate::render::usage::{largest, screen_width, table};
use crate::render::{Output, Render, Terminal};
use crate::view::usage::{GroupBy, UsageSummary};

/// Where the tokens and the time went, and what fails
#[derive(Debug, Args)]
pub struct UsageArgs {
    /// What to group the children by
    #[arg(long, value_enum, default_value_t)]
    pub by: GroupBy,
    /// Only families that have changed since then, such as 3d or 2026-09-02 (UTC)
    #[arg(long, value_name = "DURATION|DATE")]
    pub since: Option<Since>,
    /// Also every other project in which a hook has recorded
    #[arg(long, conflicts_with_all = ["file", "thread"])]
    pub everywhere: bool,
}

impl Command for UsageArgs {
    const USAGE: CommandUsage = CommandUsage::reading("usage --by week --since 30d");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

#[derive(Debug, Serialize)]
pub struct UsageReport {
    #[serde(flatten)]
    summary: UsageSummary,
    #[serde(skip)]
    warnings: Vec<Warning>,
}

impl Request for UsageArgs {
    type Report = UsageReport;

    fn run(self, workspace: &Workspace) -> Result<UsageReport> {
        let selection =
            Selection { all: true, since: self.since, everywhere: self.everywhere, ..Selection::default() };
        let families = PsArgs { selection, ..PsArgs::default() }.run(workspace)?.families;
        let in_doubt = families.iter().filter(|family| family.is_in_doubt());
        let in_doubt: Vec<String> = in_doubt.map(|family| family.label()).collect();
        let mut warnings = Vec::new();
        if !in_doubt.is_empty() {
            warnings.push(Warning::MayLackChildren(in_doubt));
        }
        Ok(UsageReport { summary: UsageSummary::of(&families, self.by), warnings })
    }
}

impl Report for UsageReport {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl Render for UsageReport {
    fn render(&self, terminal: Terminal) -> Output {
        const MOST_GROUPS: usize = 14;
        if self.summary.groups.is_empty() {
            return Output::text("no child has run; `famfile import` adds past conversations\n".to_owned());
        }
        let width = screen_width(terminal);
        Output::text(table(&self.summary, MOST_GROUPS, width) + &largest(&self.summary, width))
    }
}
